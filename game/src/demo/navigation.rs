//! Finds places and paths on the arena's navigation mesh.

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

/// A script provides this as a component, to mark its node as the mesh that opponents walk on.
#[derive(Clone, Debug)]
pub struct Walkable;

/// The corners of a walk from here to somewhere else. Empty if there is no way.
pub fn stroll(graph: &Graph, from: Vec3, random: &mut StdRng) -> Vec<Vec3> {
    let marked = graph
        .linear_iter()
        .find(|node| node.try_get_script_component::<Walkable>().is_some());
    let Some(mesh) = marked.and_then(|node| node.cast::<NavigationalMesh>()) else {
        return Vec::new();
    };
    let (mesh, mut agent) = (mesh.navmesh_ref(), NavmeshAgent::new());
    let found =
        random_point(&mesh, random).is_some_and(|to| agent.calculate_path(&mesh, from, to).is_ok());
    if found {
        agent.path().to_vec()
    } else {
        Vec::new()
    }
}

/// Every square metre is as likely as any other.
pub fn random_point(mesh: &Navmesh, random: &mut StdRng) -> Option<Vec3> {
    let corners = |triangle: &TriangleDefinition| corners(mesh, triangle);
    let area = |[a, b, c]: [Vec3; 3]| (b - a).cross(&(c - a)).norm();
    let [a, b, c] = corners(
        mesh.triangles()
            .choose_weighted(random, |triangle| area(corners(triangle)))
            .ok()?,
    );
    Some(a.lerp(&b.lerp(&c, random.r#gen()), random.r#gen::<f32>().sqrt()))
}

/// The mesh as a grid of heights, which is quick to ask.
#[derive(Default)]
pub struct Floor(FxHashMap<[i32; 2], f32>);

impl Floor {
    /// In metres.
    const CELL: f32 = 0.2;

    pub fn of(mesh: &Navmesh) -> Self {
        let mut heights = FxHashMap::default();
        for [a, b, c] in mesh
            .triangles()
            .iter()
            .map(|triangle| corners(mesh, triangle))
        {
            let steps = (2.0 * (b - a).norm().max((c - a).norm()) / Self::CELL) as usize + 1;
            for (i, j) in (0..=steps).flat_map(|i| (0..=steps - i).map(move |j| (i, j))) {
                let point = a + ((b - a) * i as f32 + (c - a) * j as f32) / steps as f32;
                heights.insert(Self::cell(point), point.y);
            }
        }
        Self(heights)
    }

    fn cell(place: Vec3) -> [i32; 2] {
        [place.x, place.z].map(|own| (own / Self::CELL).floor() as i32)
    }

    /// `None` off the mesh.
    pub fn height(&self, place: Vec3) -> Option<f32> {
        self.0.get(&Self::cell(place)).copied()
    }
}

fn corners(mesh: &Navmesh, triangle: &TriangleDefinition) -> [Vec3; 3] {
    triangle.0.map(|corner| mesh.vertices()[corner as usize])
}
