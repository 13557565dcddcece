//! The last step: merges meshes to save draw calls, with one surface for each material.
//!
//! Vertices are not moved. A bone that two meshes bind differently gets two entries in the merged
//! surface's bone list, so the result is the same in every pose.
//!
//! A "plan" describes a mesh or a surface that is not yet in a scene. An "anchor" is one entry in a
//! surface's bone list: a bone of the wearer, and an inverse bind matrix.

use super::plan::{MeshPlan, SurfacePlan};
use crate::{
    geometry::GeometryExt,
    material::{shader, texels},
};
use dollworks_core::{
    mesh::{Geometry, MAX_BONES, influences},
    rig::JointBinding,
};
use fyrox::material::{MaterialResource, MaterialResourceBinding};
use std::collections::BTreeMap;

/// A merged surface that is being built, from surfaces whose materials draw alike.
struct Batch {
    /// The [`appearance_key`] that those materials have in common.
    appearance: String,
    material: MaterialResource,
    geometry: Geometry,
    /// The bone list, which the vertices index.
    anchors: Vec<JointBinding>,
}

/// For each vertex and joint of a source surface, its index in the current batch once it is there.
struct IndexRemap {
    vertices: Vec<Option<u32>>,
    joints: [Option<u8>; u8::MAX as usize + 1],
}

/// Merges the meshes that one node could draw, and in each the surfaces whose materials draw alike.
pub(super) fn combine(meshes: Vec<MeshPlan>) -> Vec<MeshPlan> {
    // Blend shapes belong to one mesh and go by vertex index, so such meshes stay as they are.
    let (mergeable, mut result): (Vec<_>, Vec<_>) = meshes
        .into_iter()
        .partition(|mesh| mesh.blend_shapes.is_empty());

    let mut groups: Vec<MeshPlan> = Vec::new();
    for mesh in mergeable {
        match groups.iter_mut().find(|group| group.is_drawn_like(&mesh)) {
            Some(group) => {
                group.surfaces.extend(mesh.surfaces);
                // The chains are an item's own bones, such as a skirt's, which the wearer lacks.
                group.chains.extend(mesh.chains);
            }
            None => groups.push(MeshPlan {
                name: "Combined".into(),
                ..mesh
            }),
        }
    }

    for mut group in groups {
        group.surfaces = merge_surfaces(&group.surfaces);
        result.push(group);
    }
    result
}

/// Merges the surfaces whose materials draw alike.
fn merge_surfaces(surfaces: &[SurfacePlan]) -> Vec<SurfacePlan> {
    let mut batches = Vec::new();
    let mut appearance_by_material = BTreeMap::new();
    for surface in surfaces {
        let appearance = appearance_by_material
            .entry(surface.material.resource_uuid())
            .or_insert_with(|| appearance_key(&surface.material));
        append_surface(&mut batches, surface, appearance.clone());
    }
    batches.into_iter().map(Batch::into_surface).collect()
}

/// Copies a surface's triangles into the last batch with its appearance. A new batch starts if
/// there is none, and whenever a triangle could take the bone list past [`MAX_BONES`].
fn append_surface(batches: &mut Vec<Batch>, surface: &SurfacePlan, mut appearance: String) {
    let source = Geometry::read(&surface.data);

    // A surface with no vertex colours gets white ones, so it can join one that shows them. One
    // whose material ignores the colours that it has must stay apart, or they would show.
    let shows_vertex_colours = texels::uses_vertex_colour(&surface.material);
    if source.has_vertex_colours() && !shows_vertex_colours {
        appearance.push_str(" unpainted");
    }

    let mut current = batches
        .iter()
        .rposition(|batch| batch.appearance == appearance);
    let mut remap = IndexRemap {
        vertices: vec![None; source.vertices.len()],
        joints: [None; u8::MAX as usize + 1],
    };

    for triangle in &source.triangles {
        // This is an upper limit: a joint that several corners share is counted for each.
        let max_new_bones = triangle
            .iter()
            .flat_map(|&index| influences(&source.vertices[index as usize]))
            .filter(|&(joint, _)| remap.joints[joint].is_none())
            .count();
        let batch_index = match current {
            Some(index) if batches[index].anchors.len() + max_new_bones <= MAX_BONES => index,
            _ => {
                remap.vertices.fill(None);
                remap.joints.fill(None);
                batches.push(Batch {
                    appearance: appearance.clone(),
                    material: surface.material.clone(),
                    geometry: Geometry::default(),
                    anchors: Vec::new(),
                });
                batches.len() - 1
            }
        };
        current = Some(batch_index);

        let batch = &mut batches[batch_index];
        // The batch's material must show vertex colours if that of any of its surfaces does.
        if shows_vertex_colours && batch.material != surface.material {
            batch.material = surface.material.clone();
        }

        let mut corners = *triangle;
        for corner in &mut corners {
            *corner =
                batch.find_or_add_vertex(&source, &surface.joint_bindings, *corner, &mut remap);
        }
        batch.geometry.triangles.push(corners);
    }
}

impl Batch {
    /// Returns the index in the batch of a source vertex. On its first use, the vertex is copied,
    /// and its bone indices are changed to point into the batch's bone list.
    fn find_or_add_vertex(
        &mut self,
        source: &Geometry,
        source_anchors: &[JointBinding],
        source_index: u32,
        remap: &mut IndexRemap,
    ) -> u32 {
        if let Some(index) = remap.vertices[source_index as usize] {
            return index;
        }

        let index = self.geometry.copy_vertex(source, source_index);
        let vertex = &mut self.geometry.vertices[index as usize];
        for (joint, weight) in vertex.bone_indices.iter_mut().zip(vertex.bone_weights) {
            let source_joint = *joint as usize;
            *joint = match source_anchors.get(source_joint) {
                Some(anchor) if weight > 0.0 => *remap.joints[source_joint]
                    .get_or_insert_with(|| find_or_add_anchor(&mut self.anchors, anchor) as u8),
                _ => 0,
            };
        }
        remap.vertices[source_index as usize] = Some(index);
        index
    }

    fn into_surface(self) -> SurfacePlan {
        SurfacePlan {
            data: self.geometry.into_data(),
            material: self.material,
            joint_bindings: self.anchors,
            // This flag marks bare skin that comes with an item. Only earlier steps read it.
            is_skin: false,
            derivation: None,
        }
    }
}

/// Returns the index of the entry in a bone list that moves vertices as `anchor` does.
fn find_or_add_anchor(anchors: &mut Vec<JointBinding>, anchor: &JointBinding) -> usize {
    if let Some(index) = anchors.iter().position(|known| known.approx_eq(anchor)) {
        return index;
    }
    anchors.push(*anchor);
    anchors.len() - 1
}

/// Returns a key that is equal for materials that draw alike, whether or not they show vertex
/// colours. Each model file loads a separate copy of a material, so its identity would not do.
fn appearance_key(material: &MaterialResource) -> String {
    let Some(material) = material.data_ref().as_loaded_ref().cloned() else {
        return String::new();
    };

    let mut settings = BTreeMap::new();
    for (name, binding) in material.bindings() {
        match binding {
            MaterialResourceBinding::Texture(binding) => {
                if let Some(texture) = &binding.value {
                    settings.insert(name.to_string(), texels::fingerprint(texture));
                }
            }
            MaterialResourceBinding::PropertyGroup(group) => {
                for (property, value) in group.properties() {
                    if property.as_str() != shader::VERTEX_COLOUR {
                        settings.insert(format!("{name}.{property}"), format!("{value:?}"));
                    }
                }
            }
        }
    }
    format!("{} {settings:?}", material.shader().resource_uuid())
}
