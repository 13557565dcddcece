//! Makes a body heavier, stronger or larger in the head, with no authored shapes.
//!
//! A point's move depends only on its place and its parts. So skin and clothes go through the same
//! function, and stay in their order.

use super::{
    anatomy::{Anatomy, Bound, Kind, Parts, Weights, kind},
    morph::morphed,
    rebuild::rebuild,
    shape::{BodyShape, share},
    shell::{Shell, ramp},
};
use crate::{
    math::{self, Vec3},
    rig::Rig,
};
use std::sync::Arc;

/// `None` if the shape moves nothing.
pub(crate) fn reshape(body: &Anatomy, shape: &BodyShape, surfaces: &[Bound]) -> Option<Vec<Bound>> {
    shape.changes_build().then_some(())?;
    let mut shell = Shell::read(body, surfaces);
    let before = shell.points.clone();
    shell
        .points
        .iter_mut()
        .zip(&shell.parts)
        .for_each(|(at, parts)| *at = moved(body, shape, *at, parts));
    rebuild(body, surfaces, &before, &shell).ok()
}

/// As `Rig::bind_vertices`, for the shaped body.
pub(crate) fn shaped_skin(rig: &Arc<Rig>, shape: &BodyShape) -> Vec<(usize, Vec3)> {
    let mut skin = morphed(rig, shape).bind_vertices();
    if let Ok(body) = Anatomy::of(rig) {
        let back = math::inverse(&body.space);
        for (bone, at) in &mut skin {
            let parts = body.parts_of(&Weights::mix([((*bone as u32, 0), 1.0)]));
            *at = math::point(
                &back,
                moved(&body, shape, math::point(&body.space, *at), &parts),
            );
        }
    }
    skin
}

fn moved(body: &Anatomy, shape: &BodyShape, at: Vec3, parts: &Parts) -> Vec3 {
    // A body has less to lose than to gain.
    let [fat, muscle] = [shape.weight, shape.muscle]
        .map(share)
        .map(|own| own.max(0.5 * own));
    let shift = |part: usize| {
        let ([start, end], kind) = (body.axes[part], kind(part));
        if kind == Kind::Head {
            return (at - start) * 0.25 * share(shape.head);
        }
        let Some(way) = math::direction(end - start) else {
            return Vec3::zeros();
        };
        let along = (at - start).dot(&way) / (end - start).norm();
        // What stands far off, as wings and a skirt do, is moved and not blown up.
        let out = (at - start - way * (at - start).dot(&way)).cap_magnitude(1.6 * body.radii[part]);
        let bulge = |middle: f32, width: f32| ramp((along - middle).abs(), width, 0.0);
        let rest = 1.0 - along.clamp(0.0, 1.0);
        let growth = match kind {
            Kind::Trunk => {
                let (belly, chest) = (bulge(0.25, 0.65), bulge(0.8, 0.5));
                let deep = fat * (0.12 + if out.z > 0.0 { 0.6 } else { 0.2 } * belly)
                    + muscle * 0.24 * chest;
                return Vec3::new(
                    out.x * (fat * (0.08 + 0.24 * belly) + muscle * 0.18 * chest),
                    0.0,
                    out.z * deep,
                );
            }
            Kind::Neck => 0.2 * fat + 0.22 * muscle,
            Kind::UpperArm => {
                fat * (0.22 + 0.08 * rest) + muscle * (0.12 + 0.28 * bulge(0.4, 0.65))
            }
            Kind::Forearm => fat * (0.04 + 0.2 * rest) + muscle * 0.26 * bulge(0.25, 0.75),
            Kind::Thigh => fat * (0.2 + 0.12 * rest) + muscle * (0.04 + 0.16 * bulge(0.45, 0.65)),
            Kind::Shin => fat * (0.03 + 0.2 * rest) + muscle * 0.22 * bulge(0.3, 0.55),
            Kind::Head | Kind::Hand | Kind::Foot => 0.0,
        };
        out * growth
    };
    at + parts
        .iter()
        .map(|(part, share)| shift(part) * share)
        .sum::<Vec3>()
}
