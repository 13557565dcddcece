//! Keeps each item under those of higher layers. The inner one is pressed in as far as the skin lets it,
//! and the outer one is let out for the rest.

use super::{
    anatomy::Bound,
    form::Form,
    garment::Garment,
    let_out::{Probe, let_out},
    press::{Contact, press},
    shell::{Shell, Spot, area_vector},
    solid::Solid,
};
use crate::math::{self, Vec3};
use std::{borrow::Cow, cmp::Ordering};

/// Between two layers. They bend differently, so with less the inner one comes through in a run.
const GAP: f32 = 0.01;
/// Between the skin and cloth that is pressed onto it.
const LEAST_ROOM: f32 = 0.005;
/// Two items that were made to go together are in the wrong order on less of their overlap than this.
const FITS: f32 = 0.03;
/// Of two items on one layer the later is outside, unless it is inside on more of their overlap than this.
const MOSTLY: f32 = 0.65;

/// A line out from the skin that meets both items.
struct Crossing {
    inner: Spot,
    outer: Spot,
    skin: Vec3,
    way: Vec3,
    /// Of the inner item and the outer one, above the skin.
    heights: [f32; 2],
}

/// Takes each garment with its layer. Returns new surfaces for those that had to change.
pub(crate) fn layer(garments: &[(&Garment, i32)]) -> Vec<Option<Vec<Bound>>> {
    let mut shells: Vec<_> = garments
        .iter()
        .map(|own| Cow::Borrowed(&own.0.shell))
        .collect();
    let is_inner = |a: usize, b: usize| match garments[a].1.cmp(&garments[b].1) {
        Ordering::Equal => {
            wrong_share(&crossings(&garments[a].0.form, &shells[a], &shells[b])) < MOSTLY
        }
        order => order.is_lt(),
    };
    let pairs =
        (0..garments.len()).flat_map(|later| (0..later).map(move |earlier| [earlier, later]));
    let pairs = pairs.filter(|&[a, b]| garments[a].0.shares_parts(garments[b].0));
    let mut pairs: Vec<_> = pairs
        .map(|[a, b]| if is_inner(a, b) { [a, b] } else { [b, a] })
        .collect();
    pairs.sort_by_key(|pair| pair.map(|own| garments[own].1));

    // From the outside in, since pressing one item can put it through the next.
    pairs.reverse();
    pairs.retain(|&[inner, outer]| {
        let Garment {
            form,
            outwards,
            surfaces,
            ..
        } = garments[inner].0;
        let crossings = crossings(form, &shells[inner], &shells[outer]);
        let is_as_made = surfaces.is_none() && garments[outer].0.surfaces.is_none();
        if crossings.is_empty() || is_as_made && wrong_share(&crossings) <= FITS {
            return false;
        }
        let contact = |own: &Crossing| {
            let level = -own.skin.dot(&own.way) - (own.heights[1] - GAP).max(LEAST_ROOM);
            Contact::new(own.inner, -own.way, level, 0.0)
        };
        let mut pressed = shells[inner].clone().into_owned();
        if press(
            &mut pressed,
            outwards,
            &mut crossings.iter().map(contact).collect::<Vec<_>>(),
        ) {
            clear_skin(form, &shells[inner], &mut pressed, outwards);
            shells[inner] = Cow::Owned(pressed);
        }
        true
    });
    for &[inner, outer] in pairs.iter().rev() {
        let Garment { form, outwards, .. } = garments[outer].0;
        for _ in 0..2 {
            let contact = |own: Crossing| {
                let level = own.skin.dot(&own.way) + own.heights[0] + GAP;
                Contact::new(own.outer, own.way, level, 0.01)
            };
            let mut contacts: Vec<_> = crossings(form, &shells[inner], &shells[outer])
                .into_iter()
                .map(contact)
                .collect();
            let mut wider = shells[outer].clone().into_owned();
            if !press(&mut wider, outwards, &mut contacts) {
                break;
            }
            shells[outer] = Cow::Owned(wider);
        }
    }
    let changed = |(shell, (garment, _)): (Cow<Shell>, &(&Garment, _))| match shell {
        Cow::Owned(shell) => garment.rebuild(&shell).ok(),
        Cow::Borrowed(_) => None,
    };
    shells.into_iter().zip(garments).map(changed).collect()
}

fn wrong_share(crossings: &[Crossing]) -> f32 {
    crossings
        .iter()
        .filter(|own| own.heights[0] > own.heights[1])
        .count() as f32
        / crossings.len().max(1) as f32
}

/// A push takes the cloth round it along, and some of that had less room to give.
fn clear_skin(form: &Form, before: &Shell, shell: &mut Shell, outwards: &[Vec3]) {
    let probes = before.probes().into_iter().filter_map(|spot| {
        let at = spot.of(&before.points);
        let room = (at != spot.of(&shell.points)).then(|| form.near(at, None).clearance)?;
        (room > 0.0).then_some(Probe {
            spot,
            room: room.min(0.7 * LEAST_ROOM),
            ease: 0.0,
            is_buried: false,
        })
    });
    let probes: Vec<_> = probes.collect();
    let_out(form, shell, outwards, &probes, 3);
}

fn crossings(form: &Form, inner: &Shell, outer: &Shell) -> Vec<Crossing> {
    /// An outer item that is further than this above the inner one is no concern of it.
    const ABOVE: f32 = 0.03;
    /// Cloth that stands further than this off an outer item is not tucked into it.
    const BULK: f32 = 0.2;
    let Some(solid) = Solid::new(&outer.points, &outer.triangles) else {
        return Vec::new();
    };
    let near = inner
        .points
        .iter()
        .map(|&at| (solid.nearest(at).0 - at).norm() < BULK);
    let near: Vec<_> = near.collect();
    let cross = |spot: Spot| {
        let (at, parts) = (spot.of(&inner.points), inner.parts_at(&spot));
        let (skin, under) = form.solid.nearest(at);
        let (way, height) = (math::direction(at - skin)?, (at - skin).norm());
        let normal = area_vector(&form.shell.points, &under.corners);
        (normal.dot(&way) > 0.0).then_some(())?;
        let hit = solid
            .hits(skin, way, height + ABOVE)
            .find(|hit| hit.normal.dot(&way) > 0.5)?;
        (outer.parts_at(&hit.spot).likeness(&parts) > 0.3 && height - hit.distance < BULK)
            .then_some(Crossing {
                inner: spot,
                outer: hit.spot,
                skin,
                way,
                heights: [height, hit.distance],
            })
    };
    inner
        .probes()
        .into_iter()
        .filter(|spot| near[spot.nearest_corner()])
        .filter_map(cross)
        .collect()
}
