//! Finds positions and paths on the arena's navigation mesh.

use super::prelude::*;
use fyrox::{
    core::{
        math::TriangleDefinition,
        rand::{Rng, rngs::StdRng, seq::SliceRandom},
    },
    fxhash::FxHashMap,
    scene::navmesh::NavigationalMesh,
    utils::navmesh::{Navmesh, NavmeshAgent},
};

/// Marks a node as the navigation mesh that opponents walk on. A script provides it as a component.
#[derive(Clone, Debug)]
pub struct Walkable;

/// Returns the corners of a path from `start` to a random point. It is empty if none is found.
pub fn random_path(graph: &Graph, start: Vec3, random: &mut StdRng) -> Vec<Vec3> {
    let marked = graph
        .linear_iter()
        .find(|node| node.try_get_script_component::<Walkable>().is_some());
    let Some(mesh_node) = marked.and_then(|node| node.cast::<NavigationalMesh>()) else {
        return Vec::new();
    };

    let mesh = mesh_node.navmesh_ref();
    let mut agent = NavmeshAgent::new();
    let Some(goal) = random_point(&mesh, random) else {
        return Vec::new();
    };
    if agent.calculate_path(&mesh, start, goal).is_err() {
        return Vec::new();
    }
    agent.path().to_vec()
}

/// Returns a random point on the mesh. Every square metre is as likely as any other.
pub fn random_point(mesh: &Navmesh, random: &mut StdRng) -> Option<Vec3> {
    let twice_area = |triangle: &TriangleDefinition| {
        let [a, b, c] = corners(mesh, triangle);
        (b - a).cross(&(c - a)).norm()
    };
    let triangle = mesh.triangles().choose_weighted(random, twice_area).ok()?;

    // The triangle widens from `a` to the far edge. The square root makes up for that.
    let [a, b, c] = corners(mesh, triangle);
    let on_far_edge = b.lerp(&c, random.r#gen::<f32>());
    Some(a.lerp(&on_far_edge, random.r#gen::<f32>().sqrt()))
}

/// The navigation mesh as a grid of heights, which is quick to look up.
#[derive(Default)]
pub struct Floor {
    /// The height of each cell that the mesh covers, by the cell's X and Z index.
    heights: FxHashMap<[i32; 2], f32>,
}

impl Floor {
    /// The side of a cell, in metres.
    const CELL_SIZE: f32 = 0.2;

    /// Samples each triangle of the mesh, with two samples to the side of a cell.
    pub fn of(mesh: &Navmesh) -> Self {
        let mut heights = FxHashMap::default();
        for triangle in mesh.triangles() {
            let [a, b, c] = corners(mesh, triangle);
            let longer_edge = (b - a).norm().max((c - a).norm());
            let steps = (2.0 * longer_edge / Self::CELL_SIZE) as usize + 1;
            for i in 0..=steps {
                for j in 0..=steps - i {
                    let point = a + ((b - a) * i as f32 + (c - a) * j as f32) / steps as f32;
                    heights.insert(Self::cell(point), point.y);
                }
            }
        }
        Self { heights }
    }

    fn cell(position: Vec3) -> [i32; 2] {
        [position.x, position.z].map(|metres| (metres / Self::CELL_SIZE).floor() as i32)
    }

    /// Returns the height of the mesh above or below a position, or `None` off the mesh.
    pub fn height(&self, position: Vec3) -> Option<f32> {
        self.heights.get(&Self::cell(position)).copied()
    }
}

fn corners(mesh: &Navmesh, triangle: &TriangleDefinition) -> [Vec3; 3] {
    triangle.0.map(|index| mesh.vertices()[index as usize])
}
