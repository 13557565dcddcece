//! Chooses limbs for any skeleton, from the skin that each bone moves.
//!
//! Each such bone starts as a piece. The shortest piece is merged with a neighbour until all are long enough.

use super::{limb::Limb, shape::Capsule};
use crate::{
    math::{self, Quat, Vec3},
    rig::{BoneKind, Rig},
};

const POINTS: usize = 6000;
const MOST_LIMBS: usize = 22;
// As shares of the body's longest side.
const SHORTEST: f32 = 0.1;
const THINNEST: f32 = 0.018;
/// The least mass, as a share of the heaviest limb's. The body would press a lighter one into the floor.
const LIGHTEST: f32 = 0.14;

/// A limb, its bone, and its parent's place in the list.
pub(super) type Placed = (Limb, usize, Option<usize>);

struct Piece {
    bone: usize,
    joint: Vec3,
    /// The bone of the piece that it hangs from.
    parent: Option<usize>,
    skin: Vec<Vec3>,
}

impl Piece {
    fn centre(&self) -> Vec3 {
        self.skin.iter().sum::<Vec3>() / self.skin.len() as f32
    }
}

/// Parents come first. The first limb's frame has Y up and Z along the body.
pub(super) fn skin_limbs(rig: &Rig) -> Result<Vec<Placed>, String> {
    let mut points = rig.surface_points(POINTS);
    points.retain(|&(bone, _)| rig.bones[bone].kind == BoneKind::Joint);
    if points.is_empty() {
        points = around_bones(rig);
    }
    let (least, most) = math::bounds(points.iter().map(|point| point.1));
    let size = (most - least).max();
    let mut pieces = pieces(rig, points);
    if pieces.len() < 2 || !size.is_normal() {
        return Err(
            "it has nothing to join, since fewer than two bones move it. Rig it, or drop it as a rigid body."
                .into(),
        );
    }
    while pieces.len() > 2 && merge_shortest(&mut pieces, SHORTEST * size) {}

    let ahead = heading(&pieces);
    let mut placed: Vec<Placed> = Vec::new();
    for piece in &pieces {
        let parent = placed
            .iter()
            .position(|above| Some(above.1) == piece.parent);
        let axis = parent
            .and_then(|_| math::direction(piece.centre() - piece.joint))
            .unwrap_or(Vec3::y());
        // A neck, a back or a tail bends up and down.
        let bend_toward = if axis.dot(&ahead).abs() > 0.7 {
            Vec3::y()
        } else {
            ahead
        };
        let Capsule { ends, radius } =
            capsule(piece, math::frame(axis, bend_toward), THINNEST * size);
        let [bend, lean, twist] = match bend_toward == ahead {
            _ if has_fork(&pieces, piece.bone) => [12.0, 12.0, 10.0],
            true => [42.0, 20.0, 15.0],
            false => [24.0, 24.0, 12.0],
        };
        let limb = Limb {
            parent: parent
                .map(|parent| placed[parent].0.bone.clone())
                .unwrap_or_default(),
            radius,
            from: ends[0] - piece.joint,
            to: ends[1] - piece.joint,
            mass: (radius / size).powi(2) * Capsule { ends, radius }.length() / size,
            axis,
            bend_toward,
            bend: -bend..bend,
            lean: -lean..lean,
            twist: -twist..twist,
            ..Limb::on(&rig.bones[piece.bone].name)
        };
        placed.push((limb, piece.bone, parent));
    }
    let heaviest = placed.iter().map(|own| own.0.mass).fold(0.0, f32::max);
    placed
        .iter_mut()
        .for_each(|own| own.0.mass = (own.0.mass / heaviest).max(LIGHTEST));
    Ok(placed)
}

/// A skin for a skeleton that has none.
fn around_bones(rig: &Rig) -> Vec<(usize, Vec3)> {
    let links = rig
        .joints()
        .filter_map(|bone| Some((rig.bones[bone].parent?, bone)));
    let links = links.filter(|&(parent, _)| rig.bones[parent].kind == BoneKind::Joint);
    let along = |(parent, bone): (usize, usize)| {
        let [from, to] = [parent, bone].map(|end| rig.bind_position(end));
        (0..=10).map(move |step| (parent, from.lerp(&to, step as f32 / 10.0)))
    };
    links.flat_map(along).collect()
}

/// One for each bone that has skin, parents first. A bone with none above it joins the nearest skin.
fn pieces(rig: &Rig, points: Vec<(usize, Vec3)>) -> Vec<Piece> {
    let mut skins = vec![Vec::new(); rig.bones.len()];
    points
        .into_iter()
        .for_each(|(bone, point)| skins[bone].push(point));
    let skins = &skins;
    let top = move |bone: usize| {
        rig.upwards(bone)
            .filter(|&own| !skins[own].is_empty())
            .last()
    };
    let under = |own: usize| {
        (0..skins.len()).filter(move |&bone| !skins[bone].is_empty() && top(bone) == Some(own))
    };
    let mut tops: Vec<_> = (0..skins.len())
        .filter(|&bone| top(bone) == Some(bone))
        .collect();
    let mut pieces: Vec<Piece> = Vec::new();
    while !tops.is_empty() {
        // The largest comes first, and then the nearest to those that are placed.
        let join = |(place, &bone): (usize, &usize)| {
            let skin = pieces
                .iter()
                .flat_map(|piece| piece.skin.iter().map(|point| (point, piece.bone)));
            let gaps =
                skin.map(|(point, other)| ((point - rig.bind_position(bone)).norm(), Some(other)));
            let largest = || {
                (
                    -(under(bone).map(|own| skins[own].len()).sum::<usize>() as f32),
                    None,
                )
            };
            (
                place,
                gaps.min_by(|a, b| a.0.total_cmp(&b.0))
                    .unwrap_or_else(largest),
            )
        };
        let next = tops
            .iter()
            .enumerate()
            .map(join)
            .min_by(|a, b| a.1.0.total_cmp(&b.1.0));
        let Some((place, (_, joined_to))) = next else {
            break;
        };
        pieces.extend(under(tops.remove(place)).map(|bone| {
            Piece {
                bone,
                joint: rig.bind_position(bone),
                parent: rig
                    .above(bone)
                    .find(|&above| !skins[above].is_empty())
                    .or(joined_to),
                skin: skins[bone].clone(),
            }
        }));
    }
    pieces
}

fn children(pieces: &[Piece], bone: usize) -> impl Iterator<Item = usize> + Clone {
    (0..pieces.len()).filter(move |&child| pieces[child].parent == Some(bone))
}

/// Whether several limbs hang from a piece, or from one under it, as they do from a trunk.
fn has_fork(pieces: &[Piece], bone: usize) -> bool {
    children(pieces, bone).count() > 1
        || children(pieces, bone).any(|child| has_fork(pieces, pieces[child].bone))
}

/// From its joint to where it ends. The first piece has no joint, so its skin alone counts.
fn length(pieces: &[Piece], piece: &Piece) -> f32 {
    /// A piece with less of the skin is a whisker or a helper, however far it reaches.
    const FEWEST_POINTS: f32 = 0.004;
    let (least, most) = math::bounds(piece.skin.iter().copied());
    let reach =
        children(pieces, piece.bone).map(|child| (pieces[child].joint - piece.joint).norm());
    let reach = reach.fold(2.0 * (piece.centre() - piece.joint).norm(), f32::max);
    let all: usize = pieces.iter().map(|own| own.skin.len()).sum();
    let fullness = (piece.skin.len() as f32 / all as f32 / FEWEST_POINTS).min(1.0);
    fullness
        * if piece.parent.is_some() {
            reach.min(1.5 * (most - least).norm())
        } else {
            (most - least).max()
        }
}

/// False if there is no need.
fn merge_shortest(pieces: &mut Vec<Piece>, shortest: f32) -> bool {
    let lengths: Vec<_> = pieces.iter().map(|piece| length(pieces, piece)).collect();
    let short = (0..pieces.len())
        .min_by(|&a, &b| lengths[a].total_cmp(&lengths[b]))
        .unwrap_or(0);
    if lengths[short] >= shortest && pieces.len() <= MOST_LIMBS {
        return false;
    }
    let below: Vec<_> = children(pieces, pieces[short].bone).collect();
    let gone = match (pieces[short].parent, &below[..]) {
        (None, _) => below
            .iter()
            .copied()
            .max_by_key(|&child| pieces[child].skin.len())
            .unwrap_or(1),
        // Otherwise a long chain of short bones would all go to its first.
        (_, &[child]) if lengths[child] < shortest => child,
        _ => short,
    };
    let gone = pieces.remove(gone);
    for piece in pieces {
        if Some(piece.bone) == gone.parent {
            piece.skin.extend(&gone.skin);
        } else if piece.parent == Some(gone.bone) {
            piece.parent = gone.parent;
        }
    }
    true
}

/// The level axis that lies in the body's mirror plane.
fn heading(pieces: &[Piece]) -> Vec3 {
    let centres: Vec<_> = pieces.iter().map(Piece::centre).collect();
    let middle = centres.iter().sum::<Vec3>() / centres.len() as f32;
    let unlike = |side: Vec3| {
        let mirrored = centres
            .iter()
            .map(|own| own - side * 2.0 * (own - middle).dot(&side));
        mirrored
            .map(|own| {
                centres
                    .iter()
                    .map(|other| (other - own).norm())
                    .fold(f32::MAX, f32::min)
            })
            .sum::<f32>()
    };
    // A figure that stands is nearly the same from the front and from behind.
    let (least, most) = math::bounds(centres.iter().copied());
    let is_long = most.x - least.x > most.y - least.y;
    if is_long && unlike(Vec3::z()) < 0.5 * unlike(Vec3::x()) {
        Vec3::x()
    } else {
        Vec3::z()
    }
}

fn capsule(piece: &Piece, frame: Quat, thinnest: f32) -> Capsule {
    let own = Capsule::around(&piece.skin, frame).unwrap_or(Capsule {
        ends: [piece.centre(); 2],
        radius: 0.0,
    });
    Capsule {
        radius: own.radius.max(thinnest),
        ..own
    }
}
