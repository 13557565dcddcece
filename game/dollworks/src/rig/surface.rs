//! Spreads points evenly over a body's surface. Its vertices crowd on the face, and are few on a thigh.

use super::bones::{Rig, Skin};
use crate::{
    geometry::{Geometry, strongest_joint},
    math::{self, Vec3},
};

impl Rig {
    /// About `count` points in the bind pose, in model space, each with the bone that moves it most.
    /// A rigid piece counts only on a bone that has no skin.
    pub(crate) fn surface_points(&self, count: usize) -> Vec<(usize, Vec3)> {
        let has_skin = |bone: usize| {
            let mut joints = self
                .skins
                .iter()
                .filter(|skin| !skin.rigid)
                .flat_map(|skin| &skin.joints);
            joints.any(|joint| joint.bone == bone && joint.weight > 0.0)
        };
        let skins = self
            .skins
            .iter()
            .filter(|skin| !skin.rigid || !has_skin(skin.joints[0].bone));
        let faces: Vec<_> = skins.flat_map(|skin| self.faces(skin)).collect();
        let area = |[a, b, c]: &[(usize, Vec3); 3]| (b.1 - a.1).cross(&(c.1 - a.1)).norm();
        let faces = faces.iter().filter(|face| area(face).is_normal());
        let step = faces.clone().map(area).sum::<f32>() / count as f32;

        let (mut points, mut owed) = (Vec::new(), 0.0);
        for face in faces {
            owed += area(face) / step;
            while owed >= 1.0 {
                owed -= 1.0;
                // The R2 sequence, folded into the triangle.
                let [u, v] =
                    [0.754_877_7, 0.569_840_3].map(|turn| (points.len() as f32 * turn).fract());
                let (u, v) = if u + v > 1.0 {
                    (1.0 - u, 1.0 - v)
                } else {
                    (u, v)
                };
                let shares = Vec3::new(1.0 - u - v, u, v);
                let point = face
                    .iter()
                    .zip(&shares)
                    .map(|(corner, &share)| corner.1 * share)
                    .sum();
                points.push((face[shares.imax()].0, point));
            }
        }
        points
    }

    fn faces(&self, skin: &Skin) -> Vec<[(usize, Vec3); 3]> {
        let Geometry {
            vertices,
            triangles,
            ..
        } = Geometry::read(&skin.data);
        let corner = |index: u32| {
            let vertex = vertices.get(index as usize)?;
            let joint = skin
                .joints
                .get(strongest_joint(vertex).filter(|_| !skin.rigid).unwrap_or(0))?;
            let position = math::point(&joint.inverse_bind, vertex.position);
            Some((
                joint.bone,
                math::point(&self.bones[joint.bone].bind, position),
            ))
        };
        triangles
            .iter()
            .filter_map(|&[a, b, c]| Some([corner(a)?, corner(b)?, corner(c)?]))
            .collect()
    }
}
