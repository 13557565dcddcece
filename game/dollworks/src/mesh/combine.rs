//! The last step: merges meshes into one, with one surface for each material.
//!
//! Vertices are not moved. A bone that two parts bind differently simply gets two entries in the list,
//! so the result is the same in every pose.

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

pub(super) fn combine(meshes: Vec<MeshPlan>) -> Vec<MeshPlan> {
    // Blend shapes go by vertex index and by mesh, so those meshes stay as they are.
    let (plain, mut result): (Vec<_>, Vec<_>) = meshes
        .into_iter()
        .partition(|mesh| mesh.blend_shapes.is_empty());
    let mut groups: Vec<MeshPlan> = Vec::new();
    for mesh in plain {
        match groups.iter_mut().find(|group| group.is_drawn_like(&mesh)) {
            Some(group) => {
                group.surfaces.extend(mesh.surfaces);
                group.chains.extend(mesh.chains);
            }
            None => groups.push(MeshPlan {
                name: "Combined".into(),
                ..mesh
            }),
        }
    }
    for group in groups {
        let (mut merged, mut known) = (Vec::new(), BTreeMap::new());
        for surface in &group.surfaces {
            let appearance = known
                .entry(surface.material.key())
                .or_insert_with(|| appearance(&surface.material));
            add(&mut merged, surface, appearance.clone());
        }
        let finish = |Merged {
                          material,
                          geometry,
                          anchors,
                          ..
                      }| SurfacePlan {
            data: geometry.into_data(),
            material,
            anchors,
            is_skin: false,
        };
        result.push(MeshPlan {
            surfaces: merged.into_iter().map(finish).collect(),
            ..group
        });
    }
    result
}

struct Merged {
    appearance: String,
    material: MaterialResource,
    geometry: Geometry,
    anchors: Vec<JointBinding>,
}

fn add(merged: &mut Vec<Merged>, surface: &SurfacePlan, appearance: String) {
    let source = Geometry::read(&surface.data);
    // A surface with no vertex colours gets white ones, so it can join one that has them.
    let has_vertex_colours = texels::uses_vertex_colour(&surface.material);
    let appearance = appearance
        + if source.has_vertex_colours() && !has_vertex_colours {
            " unpainted"
        } else {
            ""
        };
    let mut target = merged
        .iter()
        .rposition(|other| other.appearance == appearance);
    // Where each of the source's vertices and bones is in the target, once it is there.
    let (mut vertices, mut bones) = (
        vec![None; source.vertices.len()],
        [None; u8::MAX as usize + 1],
    );

    for triangle in &source.triangles {
        let joints = triangle
            .iter()
            .flat_map(|&index| influences(&source.vertices[index as usize]));
        let new_bones = joints.filter(|&(joint, _)| bones[joint].is_none()).count();
        let index = target
            .filter(|&index| merged[index].anchors.len() + new_bones <= MAX_BONES)
            .unwrap_or_else(|| {
                vertices.fill(None);
                bones.fill(None);
                merged.push(Merged {
                    appearance: appearance.clone(),
                    material: surface.material.clone(),
                    geometry: Geometry::default(),
                    anchors: Vec::new(),
                });
                merged.len() - 1
            });
        target = Some(index);

        let Merged {
            geometry,
            anchors,
            material,
            ..
        } = &mut merged[index];
        if has_vertex_colours && *material != surface.material {
            *material = surface.material.clone();
        }
        let mut place_bone = |anchor: &JointBinding| {
            anchors
                .iter()
                .position(|known| known.is_like(anchor))
                .unwrap_or_else(|| {
                    anchors.push(*anchor);
                    anchors.len() - 1
                })
        };
        let corners = triangle.map(|index| {
            *vertices[index as usize].get_or_insert_with(|| {
                let place = geometry.copy_vertex(&source, index);
                let vertex = &mut geometry.vertices[place as usize];
                for (joint, weight) in vertex.bone_indices.iter_mut().zip(vertex.bone_weights) {
                    let anchor = surface
                        .anchors
                        .get(*joint as usize)
                        .filter(|_| weight > 0.0);
                    *joint = anchor.map_or(0, |anchor| {
                        *bones[*joint as usize].get_or_insert_with(|| place_bone(anchor) as u8)
                    });
                }
                place
            })
        });
        geometry.triangles.push(corners);
    }
}

/// Equal for materials that draw alike, though each file has a copy of its own.
fn appearance(material: &MaterialResource) -> String {
    let Some(material) = material.data_ref().as_loaded_ref().cloned() else {
        return String::new();
    };
    let mut parts = BTreeMap::new();
    for (name, binding) in material.bindings() {
        match binding {
            MaterialResourceBinding::Texture(binding) => parts.extend(
                binding
                    .value
                    .iter()
                    .map(|texture| (name.to_string(), texels::fingerprint(texture))),
            ),
            MaterialResourceBinding::PropertyGroup(group) => {
                parts.extend(
                    group
                        .properties()
                        .iter()
                        .filter(|(property, _)| property.as_str() != shader::VERTEX_COLOUR)
                        .map(|(property, value)| {
                            (format!("{name}.{property}"), format!("{value:?}"))
                        }),
                );
            }
        }
    }
    format!("{} {parts:?}", material.shader().key())
}
