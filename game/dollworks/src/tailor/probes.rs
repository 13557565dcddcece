//! Chooses the places on an item that must stay clear of the skin.

use super::{
    form::{Form, Near},
    let_out::{Probe, SUNK, shows_skin},
    shell::{Shell, area_vector},
    solid::Solid,
};
use crate::math::Vec3;
use fyrox::fxhash::FxHashSet;

/// An item fits if skin shows through less than this share of it, or less than this area.
const FITS: f32 = 0.01;
const UNNOTICED: f32 = 5e-4;
const LEAST_ROOM: f32 = 0.006;
/// Cloth also gets this if it is not known how much room it was made with.
pub(super) const MOST_ROOM: f32 = 0.012;
/// The share of the room that it was made with that cloth keeps at the least.
const KEPT_ROOM: f32 = 0.6;

/// The skin that is nearest to each point.
pub(super) fn survey(form: &Form, shell: &Shell) -> Vec<Near> {
    let mut last = None;
    let near = |&at: &Vec3| {
        let near = form.near(at, last);
        *last.insert(near)
    };
    shell.points.iter().map(near).collect()
}

/// The probes of an item on the body that it is on, and whether it fits that body.
pub(super) fn probes(form: &Form, shell: &Shell, nears: &[Near]) -> (Vec<Probe>, bool) {
    let Some(solid) = Solid::new(&shell.points, &shell.triangles) else {
        return (Vec::new(), true);
    };
    let (spots, normals) = (shell.probes(), shell.normals());
    let (mut found, mut buried, mut showing) = (Vec::new(), FxHashSet::default(), 0.0);
    for (number, &spot) in spots.iter().enumerate() {
        if shell.parts[spot.nearest_corner()].is_hand() {
            continue;
        }
        let (at, corner) = (spot.of(&shell.points), nears[spot.nearest_corner()]);
        let is_close = (at - corner.from).norm() <= 0.3 * corner.clearance.abs();
        let near = if is_close {
            corner
        } else {
            form.near(at, spot.iter().map(|corner| nears[corner.0]))
        };
        let is_on_face = number >= shell.points.len();
        let normal = if is_on_face {
            area_vector(&shell.points, &spot.corners)
        } else {
            normals[number]
        };
        let shows = near.clearance < 0.0 && shows_skin(&form.solid, &solid, at, normal);
        showing += f32::from(shows && is_on_face && near.clearance < -SUNK);
        if near.clearance < 0.0 && !shows {
            buried.insert(spot.corners);
        }
        found.push((spot, near, shows));
    }
    let share = showing / (spots.len() - shell.points.len()).max(1) as f32;
    let fits = share <= FITS || share * shell.area() < UNNOTICED;
    // A face that a maker sank on purpose, such as the root of a hair or the top of a sole, stays sunk.
    // Where it was near the surface, it sinks no deeper.
    let probes = found.into_iter().filter_map(
        |(
            spot,
            Near {
                from,
                skin,
                clearance,
            },
            shows,
        )| {
            // On a body that is too large, a hem that turns in is sunk by chance, unless more of the item covers it.
            let is_bare = || {
                shows_skin(
                    &form.solid,
                    &solid,
                    from,
                    skin.of(&form.shell.points) - from,
                )
            };
            let is_buried = match clearance > 0.0 {
                true => buried.contains(&spot.corners),
                false => fits || !(shows || is_bare()),
            };
            let room = match is_buried {
                true => (clearance > -2.0 * SUNK).then_some(clearance.min(0.0))?,
                false => {
                    (KEPT_ROOM * clearance).clamp(if fits { 0.0 } else { LEAST_ROOM }, MOST_ROOM)
                }
            };
            Some(Probe {
                spot,
                room,
                ease: clearance.clamp(0.0, Probe::MOST_EASE),
                is_buried,
            })
        },
    );
    (probes.collect(), fits)
}
