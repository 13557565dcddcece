//! Measures how much of an item is inside a body.

use super::{
    anatomy::HEIGHT,
    let_out::{SUNK, shows_skin},
    shell::{Spot, area_vector},
    solid::Solid,
};
use crate::math::{self, Vec3};

/// How an item sits on a body. The shares are of its area, from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sunk {
    /// What lies over 2 mm inside the body, for a body of human size.
    pub share: f32,
    /// The part of that where skin shows. A lining, or the root of a hair, can be sunk unseen.
    pub showing: f32,
    /// Its median distance from the skin, in metres.
    pub gap: f32,
}

impl Sunk {
    pub(crate) fn measure(body: &[[Vec3; 3]], item: &[[Vec3; 3]]) -> Self {
        const SAMPLES: usize = 4000;
        let (low, high) = math::bounds(body.as_flattened().iter().copied());
        let mesh = |triangles: &[[Vec3; 3]]| {
            let points = triangles
                .as_flattened()
                .iter()
                .map(|at| (at - low) * HEIGHT / (high - low).max());
            let indices =
                (0..triangles.len() as u32).map(|face| [0, 1, 2].map(|corner| 3 * face + corner));
            let (points, indices): (Vec<_>, Vec<_>) = (points.collect(), indices.collect());
            Some((Solid::new(&points, &indices)?, points, indices))
        };
        let Some(((body, ..), (item, points, triangles))) = mesh(body).zip(mesh(item)) else {
            return Self::default();
        };
        let spots = Spot::spread(&points, &triangles, |_| SAMPLES);
        let places = spots.iter().map(|spot| spot.of(&points));
        let mut gaps: Vec<_> = places.map(|at| (body.nearest(at).0 - at).norm()).collect();
        let deep = spots
            .iter()
            .zip(&gaps)
            .filter(|own| *own.1 > SUNK)
            .map(|own| own.0);
        let sunk: Vec<_> = deep
            .filter(|spot| body.contains(spot.of(&points)))
            .collect();
        let gap = math::percentile(&mut gaps, 0.5).unwrap_or(0.0) * (high - low).max() / HEIGHT;
        let shows = |spot: &Spot| {
            shows_skin(
                &body,
                &item,
                spot.of(&points),
                area_vector(&points, &spot.corners),
            )
        };
        let showing = sunk.iter().filter(|spot| shows(spot)).count();
        Self {
            share: sunk.len() as f32 / SAMPLES as f32,
            showing: showing as f32 / SAMPLES as f32,
            gap,
        }
    }
}
