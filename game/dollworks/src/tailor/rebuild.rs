//! Makes surfaces again from a shell whose points have moved.

use super::{
    anatomy::{Anatomy, Bound, Mover},
    shell::{Palette, Shell, area_vector},
};
use crate::{
    geometry::Geometry,
    import::MAX_BONES,
    math::{self, Vec3},
    rig::Anchor,
};

/// `before` has the shell's points where `surfaces` put them. Normals, tangents and blend shapes turn with the
/// faces round them, so the shading that the maker chose is kept.
pub(super) fn rebuild(
    body: &Anatomy,
    surfaces: &[Bound],
    before: &[Vec3],
    shell: &Shell,
) -> Result<Vec<Bound>, String> {
    let mut faces = vec![Vec::new(); before.len()];
    for triangle in &shell.triangles {
        let both = [
            area_vector(before, triangle),
            area_vector(&shell.points, triangle),
        ];
        triangle
            .iter()
            .for_each(|&corner| faces[corner as usize].push(both));
    }
    let to_mesh = math::inverse(&(body.space * body.mesh_to_model));
    let (back, normals_back) = (
        math::linear(&to_mesh),
        math::cofactors(&math::linear(&to_mesh)),
    );

    let one = |((data, anchors), places): (&Bound, &Vec<u32>)| {
        let (mut geometry, palette) = (Geometry::read(data), Palette::new(body, anchors));
        let (mut bones, mut maps) = (Vec::new(), Vec::new());
        for (vertex, place) in geometry
            .vertices
            .iter_mut()
            .zip(places.iter().map(|&place| place as usize))
        {
            let placed = math::linear(&palette.matrix(vertex));
            let normal = math::cofactors(&placed) * vertex.normal;
            // Only the faces on its own side of a sharp edge.
            let is_own =
                |face: &&[Vec3; 2]| face[0].dot(&normal) > 0.5 * face[0].norm() * normal.norm();
            let sum = |which: usize| {
                faces[place]
                    .iter()
                    .filter(is_own)
                    .map(|own| own[which])
                    .sum::<Vec3>()
            };
            let (old, new) = (sum(0) * 1e6, sum(1) * 1e6);
            let turn = math::arc(old, new).to_rotation_matrix().into_inner();
            let growth = if old.norm() > 1e-6 {
                (new.norm() / old.norm()).sqrt()
            } else {
                1.0
            };

            let (lines, normals) = (
                back * turn * placed,
                normals_back * turn * math::cofactors(&placed),
            );
            let normals = normals / (normals * vertex.normal).norm().max(f32::MIN_POSITIVE);
            let tangents = lines / (lines * vertex.tangent.xyz()).norm().max(f32::MIN_POSITIVE);
            vertex.position = math::point(&to_mesh, shell.points[place]);
            vertex.normal = normals * vertex.normal;
            vertex.tangent = (tangents * vertex.tangent.xyz())
                .push(vertex.tangent.w * lines.determinant().signum());
            maps.extend(
                geometry
                    .shapes
                    .is_some()
                    .then(|| [lines * growth, normals, tangents]),
            );

            (vertex.bone_indices, vertex.bone_weights) = ([0; 4], [0.0; 4]);
            for (slot, (bone, weight)) in shell.weights[place].times(1.0).enumerate() {
                let known = bones
                    .iter()
                    .position(|&own| own == bone)
                    .unwrap_or(bones.len());
                bones.extend((known == bones.len()).then_some(bone));
                (vertex.bone_indices[slot], vertex.bone_weights[slot]) = (known as u8, weight);
            }
        }
        if bones.len() > MAX_BONES {
            return Err(format!(
                "one of its surfaces would need over {MAX_BONES} bones"
            ));
        }
        geometry.edit_shapes(
            |_| true,
            |vertex, offsets| std::array::from_fn(|kind| maps[vertex][kind] * offsets[kind]),
        );
        let anchor = |(host_bone, own_bone): Mover| Anchor {
            host_bone: host_bone as usize,
            own_bone,
            inverse_bind: Some(
                math::inverse(&body.rig.bones[host_bone as usize].bind) * body.mesh_to_model,
            ),
        };
        Ok((
            geometry.into_data(),
            bones.into_iter().map(anchor).collect(),
        ))
    };
    surfaces.iter().zip(&shell.places).map(one).collect()
}
