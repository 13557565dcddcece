//! Draws an item's icon. It needs no window and no GPU, so it runs in any build job.

use super::unworn::UnwornItem;
use crate::{
    geometry::GeometryExt,
    material::texels::{base_colour, byte, least_solid_alpha, with_texels},
    math::{self, Quat, Vec3},
};
use dollworks_core::{
    mesh::{Extra, Geometry},
    rig::Role,
};
use fyrox::core::algebra::Vector4;
use image::{Rgba, RgbaImage};

/// Samples along each side of a pixel.
const SAMPLES: u32 = 3;
/// The share of the picture that the item fills.
const FILL: f32 = 0.92;

/// `role` is that of the bone which holds a rigid item, if that is known.
pub(crate) fn draw(item: &UnwornItem, role: Option<Role>, pixels: u32) -> RgbaImage {
    let (triangles, side) = (item.triangles(), pixels * SAMPLES);
    let view = view(item, role.or(item.role), &triangles);
    let (least, most) = math::bounds(triangles.iter().flatten().map(|point| view * point));
    let zoom = FILL * side as f32 / (most - least).xy().max().max(f32::MIN_POSITIVE);
    let place =
        |point: Vec3| ((view * point - (least + most) / 2.0) * zoom).add_scalar(side as f32 / 2.0);
    let light = Vec3::new(-0.35, 0.6, 0.72);

    // Each sample's depth, and its colour.
    let mut samples = vec![(f32::MIN, Vector4::zeros()); (side * side) as usize];
    for surface in item.meshes.iter().flat_map(|mesh| &mesh.surfaces) {
        let Geometry {
            vertices,
            extras,
            triangles,
            ..
        } = Geometry::read(&surface.data);
        let (base, cutoff) = (
            base_colour(&surface.material).as_frgb(),
            least_solid_alpha(&surface.material),
        );
        with_texels(&surface.material, |texel| {
            for triangle in &triangles {
                let corners = triangle.map(|corner| vertices[corner as usize]);
                let [a, b, c] = corners.map(|corner| place(corner.position));
                let (area, (low, high)) = ((b - a).cross(&(c - a)).z, math::bounds([a, b, c]));
                let range = |axis: usize| low[axis] as u32..(high[axis] as u32 + 1).min(side);
                for (x, y) in range(1).flat_map(|y| range(0).map(move |x| (x, y))) {
                    let at = Vec3::new(x as f32 + 0.5, y as f32 + 0.5, 0.0);
                    let shares =
                        [(b, c), (c, a), (a, b)].map(|(p, q)| (q - p).cross(&(at - p)).z / area);
                    let mix = |values: [Vec3; 3]| {
                        values
                            .iter()
                            .zip(shares)
                            .map(|(own, share)| own * share)
                            .sum::<Vec3>()
                    };
                    let (depth, sample) = (mix([a, b, c]).z, &mut samples[(y * side + x) as usize]);
                    if !shares.iter().all(|&share| share >= 0.0) || depth <= sample.0 {
                        continue;
                    }
                    let texel = texel(mix(corners.map(|own| own.tex_coord.push(0.0))).xy());
                    let painted = triangle.map(|own| {
                        extras
                            .get(own as usize)
                            .unwrap_or(&Extra::PLAIN)
                            .colour
                            .xyz()
                    });
                    let normal = math::direction(view * mix(corners.map(|own| own.normal)))
                        .unwrap_or_default();
                    let shade = 0.55 + 0.5 * normal.dot(&light).max(0.0);
                    if texel.a >= cutoff.unwrap_or(1) {
                        let colour = texel
                            .as_frgb()
                            .component_mul(&base)
                            .component_mul(&mix(painted))
                            * shade;
                        *sample = (depth, colour.push(1.0));
                    }
                }
            }
        });
    }
    RgbaImage::from_fn(pixels, pixels, |x, y| {
        let (x, y) = (x * SAMPLES, (pixels - 1 - y) * SAMPLES);
        let own = (0..SAMPLES * SAMPLES)
            .map(|n| samples[((y + n / SAMPLES) * side + x + n % SAMPLES) as usize].1);
        let sum: Vector4<f32> = own.sum();
        let colour = (sum.xyz() / sum.w.max(1.0)).push(sum.w / (SAMPLES * SAMPLES) as f32);
        Rgba(colour.map(byte).into())
    })
}

/// From the item's space to one in which Z points at the viewer.
fn view(item: &UnwornItem, role: Option<Role>, triangles: &[[Vec3; 3]]) -> Quat {
    let (least, most) = math::bounds(triangles.iter().flatten().copied());
    let size = most - least;
    // A weapon is thin one way, and a hat is not.
    let is_round = role.is_none() && size.x.min(size.z) > 0.55 * size.max();
    if item.is_skinned || role == Some(Role::Head) || is_round {
        let is_behind =
            item.is_skinned && role != Some(Role::Head) && item.centre.z < -0.2 * size.z;
        let yaw = if size.x > 2.0 * size.z { -0.25 } else { -0.6 };
        return Quat::new(Vec3::x() * 0.25)
            * Quat::new(Vec3::y() * (yaw + if is_behind { std::f32::consts::PI } else { 0.0 }));
    }
    // A weapon shows its broad side, and points up and to the right.
    let tip = triangles.iter().flatten().max_by(|a, b| {
        (*a + item.centre)
            .norm()
            .total_cmp(&(*b + item.centre).norm())
    });
    let along = tip
        .and_then(|tip| math::direction(*tip))
        .unwrap_or(Vec3::y());
    let faces = triangles.iter().map(|[a, b, c]| (b - a).cross(&(c - a)));
    let seen = |turn: &Quat| {
        faces
            .clone()
            .map(|face| face.dot(&(turn * Vec3::z())).abs())
            .sum::<f32>()
    };
    let first = math::frame(along, -Vec3::ith(size.imin(), 1.0));
    let turns = (0..12)
        .map(|step| first * Quat::new(Vec3::y() * step as f32 * std::f32::consts::PI / 12.0));
    let turn = turns
        .reduce(|best, own| {
            if seen(&own) > 1.05 * seen(&best) {
                own
            } else {
                best
            }
        })
        .unwrap_or(first);
    // A gun's handle hangs down. It reaches further from the bulk than anything on top does.
    let area = |[a, b, c]: &[Vec3; 3]| (b - a).cross(&(c - a)).norm();
    let bulk = triangles
        .iter()
        .map(|own| own.iter().sum::<Vec3>() / 3.0 * area(own))
        .sum::<Vec3>()
        / triangles.iter().map(area).sum::<f32>();
    let mut top = bulk - (least + most) / 2.0;
    top[size.imax()] = 0.0;
    let is_upside_down = (turn.inverse() * top).x > 0.005 * size.max();
    let turn = if is_upside_down {
        turn * Quat::new(Vec3::y() * std::f32::consts::PI)
    } else {
        turn
    };
    Quat::new(Vec3::z() * -std::f32::consts::FRAC_PI_4) * turn.inverse()
}
