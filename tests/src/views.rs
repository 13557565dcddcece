//! Measures what is seen of triangles from all round, with a small software rasteriser.

use crate::prelude::*;

/// Returns the fraction of the pixels of `outer` in which `inner` is seen just in front of it, as
/// skin that pokes through cloth is. It looks from eight sides. `others` can hide both. `size` is 1
/// for a body of human height.
pub fn shows_through([inner, outer, others]: [&[[Vec3; 3]]; 3], size: f32) -> f32 {
    /// In metres. What is further in front than this is another part of the body, such as an arm.
    const MAX_POKE_DEPTH: f32 = 0.015;

    let centre = outer.iter().map(|face| face[0]).sum::<Vec3>() / outer.len() as f32;
    let mut poking_pixels = 0_usize;
    let mut outer_pixels = 0_usize;
    for side in 0..8 {
        let view = Quat::new(Vec3::y() * side as f32 * std::f32::consts::FRAC_PI_4);
        let to_view = |point: Vec3| view * (point - centre) / size;
        let [inner_depths, outer_depths, other_depths] =
            [inner, outer, others].map(|faces| depth_buffer(faces, to_view));

        // A larger Z is nearer to the viewer.
        let pixels = inner_depths.into_iter().zip(outer_depths).zip(other_depths);
        for ((inner_z, outer_z), other_z) in pixels {
            let is_inner_close_or_behind = inner_z < outer_z + MAX_POKE_DEPTH;
            if outer_z > other_z && is_inner_close_or_behind {
                outer_pixels += 1;
            }
            let is_inner_in_front = inner_z > other_z && inner_z > outer_z;
            if outer_z > f32::MIN && is_inner_in_front && is_inner_close_or_behind {
                poking_pixels += 1;
            }
        }
    }
    poking_pixels as f32 / outer_pixels as f32
}

/// Returns for each pixel the largest Z, in view space, of the faces that are turned to +Z. A pixel
/// that none covers has `f32::MIN`.
fn depth_buffer(faces: &[[Vec3; 3]], to_view: impl Fn(Vec3) -> Vec3) -> Vec<f32> {
    /// The image is this many pixels across, which makes 2 m.
    const PIXELS: usize = 500;
    const PIXEL_METRES: f32 = 0.004;

    let to_pixels = |point: Vec3| {
        (point.xy() / PIXEL_METRES)
            .add_scalar(PIXELS as f32 / 2.0)
            .push(point.z)
    };
    let mut depths = vec![f32::MIN; PIXELS * PIXELS];
    for face in faces {
        let [a, b, c] = face.map(&to_view).map(to_pixels);
        let double_area = (b - a).cross(&(c - a)).z;
        let is_front_facing = double_area > 0.0;
        if !is_front_facing {
            continue;
        }

        let min = a.inf(&b).inf(&c);
        let max = a.sup(&b).sup(&c);
        let span = |axis: usize| min[axis].ceil() as usize..(max[axis].ceil() as usize).min(PIXELS);
        for x in span(0) {
            for y in span(1) {
                let pixel = Vec3::new(x as f32, y as f32, 0.0);
                let barycentric = Vec3::from(
                    [[b, c], [c, a], [a, b]]
                        .map(|[p, q]| (p - pixel).cross(&(q - pixel)).z / double_area),
                );
                if barycentric.min() >= 0.0 {
                    let depth = &mut depths[y * PIXELS + x];
                    *depth = depth.max(barycentric.dot(&Vec3::new(a.z, b.z, c.z)));
                }
            }
        }
    }
    depths
}
