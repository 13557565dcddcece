//! What is seen of triangles from all round, with no renderer.

use crate::prelude::*;

/// Of the pixels that show `outer`, or would: the share in which `inner` is seen just in front of it, as skin that
/// pokes through cloth is. `others` can hide both. `size` is 1 for a body of human height.
pub fn shows_through([inner, outer, others]: [&[[Vec3; 3]]; 3], size: f32) -> f32 {
    const JUST: f32 = 0.015;
    let (mut wrong, mut all) = (0, 0);
    for side in 0..8 {
        let view = Quat::new(Vec3::y() * side as f32 * std::f32::consts::FRAC_PI_4);
        let centre = outer.iter().map(|face| face[0]).sum::<Vec3>() / outer.len() as f32;
        let [inner, outer, others] =
            [inner, outer, others].map(|own| nearest(own, |at| view * (at - centre) / size));
        for ((inner, outer), other) in inner.into_iter().zip(outer).zip(others) {
            all += usize::from(outer > other && inner < outer + JUST);
            wrong += usize::from(
                outer > f32::MIN && inner > other && inner > outer && inner < outer + JUST,
            );
        }
    }
    wrong as f32 / all as f32
}

/// For each pixel: the largest Z of the faces that are turned to +Z.
fn nearest(faces: &[[Vec3; 3]], place: impl Fn(Vec3) -> Vec3) -> Vec<f32> {
    const PIXELS: usize = 500;
    const PIXEL: f32 = 0.004;
    let mut depths = vec![f32::MIN; PIXELS * PIXELS];
    for face in faces {
        let [a, b, c] = face
            .map(&place)
            .map(|at| (at.xy() / PIXEL).add_scalar(PIXELS as f32 / 2.0).push(at.z));
        let (low, high, area) = (
            a.inf(&b).inf(&c),
            a.sup(&b).sup(&c),
            (b - a).cross(&(c - a)).z,
        );
        let span =
            |axis: usize| low[axis].ceil() as usize..(high[axis].ceil() as usize).min(PIXELS);
        for (x, y) in span(0)
            .flat_map(|x| span(1).map(move |y| (x, y)))
            .filter(|_| area > 0.0)
        {
            let at = Vec3::new(x as f32, y as f32, 0.0);
            let shares = Vec3::from(
                [[b, c], [c, a], [a, b]].map(|[p, q]| (p - at).cross(&(q - at)).z / area),
            );
            if shares.min() >= 0.0 {
                let depth = &mut depths[y * PIXELS + x];
                *depth = depth.max(shares.dot(&Vec3::new(a.z, b.z, c.z)));
            }
        }
    }
    depths
}
