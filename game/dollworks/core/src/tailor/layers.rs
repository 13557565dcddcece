//! Keeps each item under those of higher layers. The inner one is pressed in as far as the skin
//! lets it, and the outer one is let out for the rest.
//!
//! A *height* is a distance out from the skin, and a *clearance* is the same with a minus sign
//! inside the body. A *contact* is a plane that one location on the cloth must be in front of. A
//! *probe* is a location on the cloth that is kept at a distance from the skin. *Ease* is how far
//! the cloth was made to stand off the skin. More ease spreads a push over more of the cloth. The
//! *form* is the wearer's body.

use super::{
    barycentric::{BarycentricPoint, area_vector},
    body_part::BodyPart,
    contacts::{Contact, solve_contacts},
    dress_form::DressForm,
    garment::Garment,
    inflate::inflate,
    mesh_query::MeshQuery,
    probes::Probe,
    tuning::layers as tuning,
    welded_mesh::WeldedMesh,
};
use crate::{
    math::{self, Vec3},
    rig::SkinnedSurface,
};
use std::borrow::Cow;

/// A garment while it is being layered.
struct Item<'a> {
    garment: &'a Garment,
    layer: i32,
    /// The garment's mesh, which is copied when it first changes.
    mesh: Cow<'a, WeldedMesh>,
}

/// The indices of two items, of which one must lie under the other.
#[derive(Clone, Copy)]
struct Pair {
    inner: usize,
    outer: usize,
}

/// A ray out from the skin that meets both items of a pair.
struct Crossing {
    inner_location: BarycentricPoint,
    outer_location: BarycentricPoint,
    /// The ray's origin, on the skin.
    skin_position: Vec3,
    /// The ray's unit direction.
    direction: Vec3,
    /// The distance along the ray to the item that should be inside.
    inner_height: f32,
    /// The distance along the ray to the item that should be outside.
    outer_height: f32,
}

/// Layers one wearer's garments, each of which is given with its layer. Returns, in the same order,
/// new surfaces for those that had to change.
pub fn layer(garments: &[(&Garment, i32)]) -> Vec<Option<Vec<SkinnedSurface>>> {
    let mut items: Vec<Item<'_>> = garments
        .iter()
        .map(|&(garment, layer)| Item {
            garment,
            layer,
            mesh: Cow::Borrowed(&garment.cloth.mesh),
        })
        .collect();

    // Pressing goes from the outside in, since pressing one item can put it through the next.
    let mut overlapping = Vec::new();
    for pair in pairs_from_inside_out(&items, garments).into_iter().rev() {
        let inner = &items[pair.inner];
        let outer = &items[pair.outer];
        let crossings = find_crossings(&inner.garment.cloth.form, &inner.mesh, &outer.mesh);
        if crossings.is_empty() || are_made_to_match(inner, outer, &crossings) {
            continue;
        }
        press_in(&mut items[pair.inner], &crossings);
        overlapping.push(pair);
    }

    // Letting out goes from the inside out, for the same reason.
    for pair in overlapping.into_iter().rev() {
        let_out(&mut items, pair);
    }

    items
        .into_iter()
        .map(|item| match item.mesh {
            Cow::Owned(mesh) => item.garment.rebuild(&mesh).ok(),
            Cow::Borrowed(_) => None,
        })
        .collect()
}

/// Returns the pairs of garments that can touch: those on the same part of the body, with few
/// others between them there. Each garment is given with its layer. A pair has two indices, and the
/// first is of the lower layer, or else the earlier garment.
///
/// The number of pairs grows with the number of garments, and not with its square.
pub fn neighbouring_garments(garments: &[(&Garment, i32)]) -> Vec<[usize; 2]> {
    let mut inside_out: Vec<_> = garments.iter().enumerate().collect();
    inside_out.sort_by_key(|&(_, &(_, layer))| layer);

    let mut pairs = Vec::new();
    for part in BodyPart::ALL {
        let stack: Vec<usize> = inside_out
            .iter()
            .filter(|(_, (garment, _))| garment.is_on(part))
            .map(|&(index, _)| index)
            .collect();
        for (depth, &outer) in stack.iter().enumerate() {
            for &inner in stack[..depth]
                .iter()
                .rev()
                .take(tuning::NEIGHBOURING_LAYERS)
            {
                pairs.push([inner, outer]);
            }
        }
    }
    pairs.retain(|pair| {
        !pair
            .iter()
            .all(|&index| garments[index].0.is_of_first_outfit)
    });
    pairs.sort_by_key(|&[a, b]| (a.max(b), a.min(b)));
    pairs.dedup();
    pairs
}

/// Returns the pairs of items that can touch, sorted by their layers.
fn pairs_from_inside_out(items: &[Item<'_>], garments: &[(&Garment, i32)]) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for [inner, outer] in neighbouring_garments(garments) {
        let is_swapped = items[inner].layer == items[outer].layer
            && is_mostly_outside(&items[inner], &items[outer]);
        pairs.push(if is_swapped {
            Pair {
                inner: outer,
                outer: inner,
            }
        } else {
            Pair { inner, outer }
        });
    }
    pairs.sort_by_key(|pair| [items[pair.inner].layer, items[pair.outer].layer]);
    pairs
}

/// Tells whether most of an item is outside another already, where the two overlap.
fn is_mostly_outside(item: &Item<'_>, other: &Item<'_>) -> bool {
    let crossings = find_crossings(&item.garment.cloth.form, &item.mesh, &other.mesh);
    inverted_fraction(&crossings) >= tuning::SWAP_FRACTION
}

/// Tells whether both items fit as they were made, and are almost wholly in the right order.
fn are_made_to_match(inner: &Item<'_>, outer: &Item<'_>, crossings: &[Crossing]) -> bool {
    // A garment has `surfaces` only if tailoring has changed it.
    let are_untailored = inner.garment.surfaces.is_none() && outer.garment.surfaces.is_none();
    are_untailored && inverted_fraction(crossings) <= tuning::MAX_HARMLESS_FRACTION
}

/// Returns the fraction of the crossings at which the inner item is outside the outer one.
fn inverted_fraction(crossings: &[Crossing]) -> f32 {
    let inverted = crossings
        .iter()
        .filter(|crossing| crossing.inner_height > crossing.outer_height);
    inverted.count() as f32 / crossings.len().max(1) as f32
}

/// Presses the inner item until it is a gap below the outer one, or close to the skin.
fn press_in(inner: &mut Item<'_>, crossings: &[Crossing]) {
    let contact = |crossing: &Crossing| {
        let max_height = (crossing.outer_height - tuning::GAP).max(tuning::MIN_PRESSED_CLEARANCE);
        // The plane faces the skin, so heights count negatively along its normal.
        let plane_offset = -crossing.skin_position.dot(&crossing.direction) - max_height;
        let ease = 0.0;
        Contact::new(
            crossing.inner_location,
            -crossing.direction,
            plane_offset,
            ease,
        )
    };
    let mut contacts: Vec<Contact> = crossings.iter().map(contact).collect();

    let cloth = &inner.garment.cloth;
    let mut pressed = WeldedMesh::clone(&inner.mesh);
    if solve_contacts(&mut pressed, &cloth.outward_directions, &mut contacts) {
        restore_clearance(
            &cloth.form,
            &inner.mesh,
            &mut pressed,
            &cloth.outward_directions,
        );
        inner.mesh = Cow::Owned(pressed);
    }
}

/// Pushes pressed cloth back out of the skin, wherever it was clear of it before. A push takes the
/// cloth round it along, and some of that had less room to give.
fn restore_clearance(
    form: &DressForm,
    before: &WeldedMesh,
    pressed: &mut WeldedMesh,
    outwards: &[Vec3],
) {
    let mut probes = Vec::new();
    for location in before.probe_locations() {
        let old_position = location.interpolate(&before.points);
        if old_position == location.interpolate(&pressed.points) {
            continue;
        }
        let old_clearance = form.clearance(old_position);
        if old_clearance > 0.0 {
            // `designed_clearance` is the ease. `is_buried` marks cloth that its maker sank into
            // the body on purpose.
            probes.push(Probe {
                location,
                min_clearance: old_clearance.min(tuning::RESTORED_CLEARANCE),
                designed_clearance: 0.0,
                is_buried: false,
            });
        }
    }
    inflate(form, pressed, outwards, &probes, tuning::RESTORE_ROUNDS);
}

/// Lets the outer item of a pair out until it is a gap above the inner one.
fn let_out(items: &mut [Item<'_>], pair: Pair) {
    let contact = |crossing: &Crossing| {
        let skin_offset = crossing.skin_position.dot(&crossing.direction);
        let plane_offset = skin_offset + crossing.inner_height + tuning::GAP;
        Contact::new(
            crossing.outer_location,
            crossing.direction,
            plane_offset,
            tuning::LET_OUT_EASE,
        )
    };
    for _ in 0..tuning::LET_OUT_ROUNDS {
        let inner = &items[pair.inner];
        let outer = &items[pair.outer];
        let cloth = &outer.garment.cloth;
        let crossings = find_crossings(&cloth.form, &inner.mesh, &outer.mesh);
        let mut contacts: Vec<Contact> = crossings.iter().map(contact).collect();

        let mut widened = WeldedMesh::clone(&outer.mesh);
        if !solve_contacts(&mut widened, &cloth.outward_directions, &mut contacts) {
            break;
        }
        items[pair.outer].mesh = Cow::Owned(widened);
    }
}

/// Finds where two items overlap, by casting a ray from the skin through each probe location of the
/// inner item that is near the outer one.
fn find_crossings(form: &DressForm, inner: &WeldedMesh, outer: &WeldedMesh) -> Vec<Crossing> {
    let Some(outer_query) = MeshQuery::new(&outer.points, &outer.triangles) else {
        return Vec::new();
    };
    let is_near_outer: Vec<bool> = inner
        .points
        .iter()
        .map(|&position| outer_query.distance(position) < tuning::MAX_TUCK_DISTANCE)
        .collect();
    inner
        .probe_locations()
        .into_iter()
        .filter(|location| is_near_outer[location.nearest_corner()])
        .filter_map(|location| crossing_at(form, inner, outer, &outer_query, location))
        .collect()
}

/// Casts a ray from the nearest skin through one location on the inner item. Returns `None` if the
/// location is under the skin, or the ray does not meet the outer item on the same body part.
fn crossing_at(
    form: &DressForm,
    inner: &WeldedMesh,
    outer: &WeldedMesh,
    outer_query: &MeshQuery,
    inner_location: BarycentricPoint,
) -> Option<Crossing> {
    let position = inner_location.interpolate(&inner.points);
    let (skin_position, skin_location) = form.query.nearest(position);
    let direction = math::direction(position - skin_position)?;
    let inner_height = (position - skin_position).norm();

    let skin_normal = area_vector(&form.mesh.points, &skin_location.corners);
    let is_above_skin = skin_normal.dot(&direction) > 0.0;
    if !is_above_skin {
        return None;
    }

    let hit = outer_query
        .hits(
            skin_position,
            direction,
            inner_height + tuning::MAX_HEIGHT_ABOVE,
        )
        .find(|hit| hit.normal.dot(&direction) > tuning::MIN_FACING_COSINE)?;
    // How much skin weight the two locations have on the same parts of the body, from 0 to 1.
    let likeness = outer
        .part_weights_at(&hit.location)
        .likeness(&inner.part_weights_at(&inner_location));
    let can_tuck_in = inner_height - hit.distance < tuning::MAX_TUCK_DISTANCE;
    (likeness > tuning::MIN_LIKENESS && can_tuck_in).then_some(Crossing {
        inner_location,
        outer_location: hit.location,
        skin_position,
        direction,
        inner_height,
        outer_height: hit.distance,
    })
}
