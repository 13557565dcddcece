//! Lets cloth out until it clears the skin.

use super::{
    form::{Form, Near},
    press::{Contact, press},
    shell::{Shell, Spot, face_normal},
    solid::Solid,
    stride::Stride,
};
use crate::math::{self, Vec3};

/// How far inside the body cloth must be to count as sunk.
pub(super) const SUNK: f32 = 0.002;

/// A place on the cloth, and how far from the skin it should at least be.
#[derive(Clone, Copy)]
pub(super) struct Probe {
    pub spot: Spot,
    pub room: f32,
    /// See [`Contact::ease`].
    pub ease: f32,
    /// Whether its maker sank its face on purpose, as the root of a hair. It makes no broad push.
    pub is_buried: bool,
}

impl Probe {
    /// Cloth that was made to stand further off counts as this.
    pub const MOST_EASE: f32 = 0.06;
}

/// What was found where a probe last looked.
#[derive(Clone, Copy)]
pub(super) struct Sight {
    pub near: Near,
    pub contact: Option<Contact>,
}

/// `outwards` has, for each point, the way out of the body. Returns what each probe saw last.
pub(super) fn let_out(
    form: &Form,
    shell: &mut Shell,
    outwards: &[Vec3],
    probes: &[Probe],
    rounds: usize,
) -> Vec<Sight> {
    /// A plane stands in for the skin until its probe has moved this far.
    const STALE: f32 = 0.003;
    let mut sights: Vec<Option<Sight>> = vec![None; probes.len()];
    let mut corners: Vec<Option<Near>> = vec![None; shell.points.len()];
    for round in 0..=rounds {
        for (probe, sight) in probes.iter().zip(&mut sights) {
            let (at, corner) = (probe.spot.of(&shell.points), probe.spot.nearest_corner());
            let old = sight.map(|old| old.near);
            if old
                .is_none_or(|old| (at - old.from).norm() > (old.clearance - probe.room).max(STALE))
            {
                let near = form.near(at, old.into_iter().chain(corners[corner]));
                let tried = sight
                    .and_then(|old| old.contact)
                    .map_or(f32::INFINITY, |old| old.tried);
                let contact = contact(form, shell, probe, probe.spot.of(outwards), near);
                *sight = Some(Sight {
                    near,
                    contact: contact.map(|new| Contact { tried, ..new }),
                });
                corners[corner] = Some(near);
            }
        }
        let pushing = sights
            .iter_mut()
            .flatten()
            .zip(probes)
            .filter(|own| !own.1.is_buried);
        let old: Vec<_> = pushing.filter_map(|own| own.0.contact.as_mut()).collect();
        let mut contacts: Vec<_> = old.iter().map(|old| **old).collect();
        if round == rounds || !press(shell, outwards, &mut contacts) {
            break;
        }
        old.into_iter()
            .zip(contacts)
            .for_each(|(old, new)| *old = new);
    }
    sights.into_iter().flatten().collect()
}

fn contact(form: &Form, shell: &Shell, probe: &Probe, out: Vec3, near: Near) -> Option<Contact> {
    let (at, skin, clearance) = (near.from, near.skin.of(&form.shell.points), near.clearance);
    // Skin that faces the cloth from outside is another limb's. Giving way to it would sink the cloth in its own.
    let way = math::direction((at - skin) / clearance).filter(|way| way.dot(&out) > -0.3);
    let mut plane = way.map(|way| (way, skin));
    if let Some(own) = (clearance < 0.0)
        .then(|| form.under(at, out, &shell.parts_at(&probe.spot)))
        .flatten()
    {
        // The nearest face may be a buried one, or on the far side.
        let depth = (own.at - at).dot(&own.normal);
        let is_buried =
            |way: Vec3| depth > 0.004 - clearance && form.solid.contains(skin + way * 0.003);
        if depth > 0.0 && way.is_none_or(|way| way.dot(&own.normal) < 0.0 || is_buried(way)) {
            plane = Some((own.normal, own.at));
        }
    }
    let Probe {
        spot, room, ease, ..
    } = *probe;
    plane.map(|(way, skin)| Contact::new(spot, way, skin.dot(&way) + room, ease))
}

/// Lets cloth out where the skin right under it would come through in a stride.
pub(super) fn make_room(form: &Form, shell: &mut Shell, outwards: &[Vec3], sights: &[Sight]) {
    const LOOSE: f32 = 0.03;
    const ROOM: f32 = 0.002;
    const MOST: f32 = 0.02;
    let posed = form.strides.each_ref().map(|stride| stride.pose(shell));
    let contact = |sight: &Sight| {
        let Contact { spot, way, .. } = sight
            .contact
            .filter(|_| (0.0..LOOSE).contains(&sight.near.clearance))?;
        let facing = face_normal(&form.shell.points, &sight.near.skin.corners)?.dot(&way);
        let clearance = |(stride, cloth): (&Stride, &Vec<Vec3>)| {
            let normal = face_normal(&stride.skin, &sight.near.skin.corners)?;
            Some((spot.of(cloth) - sight.near.skin.of(&stride.skin)).dot(&normal))
        };
        let least = form
            .strides
            .iter()
            .zip(&posed)
            .filter_map(clearance)
            .reduce(f32::min)?;
        let level = spot.of(&shell.points).dot(&way)
            + (ROOM - least)
                .min(MOST)
                .min(ROOM + 2.0 * sight.near.clearance);
        (least < ROOM && facing > 0.5).then_some(Contact::new(spot, way, level, 0.0))
    };
    let mut contacts: Vec<_> = sights.iter().filter_map(contact).collect();
    press(shell, outwards, &mut contacts);
}

/// Whether skin shows at a spot that is sunk, and faces along `normal`. It does not where more of the item lies
/// over it, as over a lining, nor where the item runs into the body, as the root of a hair does.
pub(super) fn shows_skin(body: &Solid, item: &Solid, at: Vec3, normal: Vec3) -> bool {
    const REACH: f32 = 0.08;
    let skin = body.nearest(at).0;
    let way = math::direction(skin - at).filter(|way| way.dot(&normal) > 0.5 * normal.norm());
    way.is_some_and(|way| {
        item.hits(skin - way * SUNK / 2.0, way, REACH)
            .all(|hit| hit.normal.dot(&way) < 0.0)
    })
}
