//! Finds places and paths on the arena's navigation mesh.

use super::prelude::*;
use fyrox::{
    core::rand::{Rng, rngs::StdRng, seq::SliceRandom},
    scene::navmesh::NavigationalMesh,
    utils::navmesh::{Navmesh, NavmeshAgent},
};

/// A script provides this as a component, to mark its node as the mesh that opponents walk on.
#[derive(Clone, Debug)]
pub struct Walkable;

/// The corners of a walk from here to somewhere else. Empty if there is no way.
pub fn stroll(graph: &Graph, from: Vec3, random: &mut StdRng) -> Vec<Vec3> {
    let marked = graph.linear_iter().find(|node| node.try_get_script_component::<Walkable>().is_some());
    let Some(mesh) = marked.and_then(|node| node.cast::<NavigationalMesh>()) else { return Vec::new() };
    let (mesh, mut agent) = (mesh.navmesh_ref(), NavmeshAgent::new());
    let found = random_point(&mesh, random).is_some_and(|to| agent.calculate_path(&mesh, from, to).is_ok());
    if found { agent.path().to_vec() } else { Vec::new() }
}

/// Every square metre is as likely as any other.
pub fn random_point(mesh: &Navmesh, random: &mut StdRng) -> Option<Vec3> {
    let corners = |triangle: &fyrox::core::math::TriangleDefinition| {
        triangle.0.map(|corner| mesh.vertices()[corner as usize])
    };
    let area = |[a, b, c]: [Vec3; 3]| (b - a).cross(&(c - a)).norm();
    let [a, b, c] =
        corners(mesh.triangles().choose_weighted(random, |triangle| area(corners(triangle))).ok()?);
    Some(a.lerp(&b.lerp(&c, random.r#gen()), random.r#gen::<f32>().sqrt()))
}
