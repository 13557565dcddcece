//! Makes plain skin for a body whose maker left it out under the clothes and the hair.
//!
//! The trunk, the head and each limb get a closed *shell*: rings of vertices round the bones, in a
//! human's proportions (`outline.rs`). A ray through each vertex finds the cloth or the skin that is
//! there. The shell is drawn in until it is under the cloth and meets the skin (`shell.rs`), and it is
//! kept only where there is no skin already.
//!
//! All of it works in form space: upright, facing +Z, standing on Y = 0 and 1.7 m tall.

mod dressed_body;
mod outline;
mod shell;

use super::{anatomy::Anatomy, barycentric::unit_point_normals, rebuild::bind_vertex};
use crate::{
    math::{self, Vec3},
    mesh::{Extra, Geometry, Vertex},
    rig::{Joint, Skin},
};
use dressed_body::DressedBody;
use shell::Shell;

/// The skin that a body lacks.
pub(super) struct MadeSkin {
    /// Its mesh node is the model's root. Each vertex has the texture coordinates and the colour of
    /// one point of the bare skin, so that it can be drawn with that point's material.
    pub skin: Skin,
    /// For each triangle: the item of the first outfit that lay over each of its corners.
    pub items_over: Vec<[Option<usize>; 3]>,
}

/// Makes the skin that is missing under a body's first outfit. `None` if it has all of its skin.
pub(super) fn make(anatomy: &Anatomy) -> Option<MadeSkin> {
    let rig = &anatomy.rig;
    let bare_skin = rig.first_outfit().skin?;
    let sample_surface = &rig.skins[bare_skin.surface].geometry;
    let (sample_vertex, sample_extra) = middle_of(&sample_surface.read(), bare_skin.triangle);

    let form_to_mesh = math::inverse(&(anatomy.model_to_form * anatomy.mesh_to_model));
    let normals_to_mesh = math::cofactors(&math::linear(&form_to_mesh));
    let body = DressedBody::new(anatomy);

    let mut geometry = Geometry::default();
    let mut bones = Vec::new();
    let mut items_over = Vec::new();
    for outline in outline::all(anatomy, &body) {
        let shell = Shell::fit(&outline, &body);
        let points: Vec<Vec3> = shell
            .vertices
            .iter()
            .map(|vertex| vertex.position())
            .collect();
        let triangles = shell.triangles();

        let first_vertex = geometry.vertices.len() as u32;
        let normals = unit_point_normals(&points, &triangles);
        for (source, normal) in shell.vertices.iter().zip(normals) {
            let normal = math::direction(normals_to_mesh * normal).unwrap_or(Vec3::y());
            let mut vertex = Vertex {
                position: math::point(&form_to_mesh, source.position()),
                normal,
                tangent: math::perpendicular(normal).push(1.0),
                ..sample_vertex
            };
            bind_vertex(&mut vertex, &source.weights, &mut bones);
            geometry.vertices.push(vertex);
        }
        for triangle in triangles {
            let items = triangle.map(|corner| shell.vertices[corner as usize].item_over);
            if items.iter().any(Option::is_some) {
                geometry
                    .triangles
                    .push(triangle.map(|corner| first_vertex + corner));
                items_over.push(items);
            }
        }
    }
    if items_over.is_empty() {
        return None;
    }
    if let Some(extra) = sample_extra {
        geometry.extras = vec![extra; geometry.vertices.len()];
    }

    let joint = |bone: usize| Joint {
        bone,
        inverse_bind: math::inverse(&rig.bones[bone].bind) * anatomy.mesh_to_model,
        total_skin_weight: 0.0,
    };
    let skin = Skin::skinned(
        sample_surface.store_alike(geometry.without_loose_vertices()),
        bones
            .iter()
            .map(|bone| joint(bone.host_bone as usize))
            .collect(),
    );
    Some(MadeSkin { skin, items_over })
}

/// A vertex with the texture coordinates of the middle of a triangle, and its other attributes.
fn middle_of(geometry: &Geometry, triangle: usize) -> (Vertex, Option<Extra>) {
    let corners = geometry.triangles[triangle].map(|corner| corner as usize);
    let [a, b, c] = corners.map(|corner| geometry.vertices[corner].tex_coord);
    let vertex = Vertex {
        tex_coord: (a + b + c) / 3.0,
        ..Vertex::default()
    };
    (vertex, geometry.extras.get(corners[0]).copied())
}
