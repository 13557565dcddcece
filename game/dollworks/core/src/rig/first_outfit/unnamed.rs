//! Sorts the faces whose names say nothing, by their colour and their place on the body.
//!
//! A UV island that is not the colour of the skin is cloth or hair. Those that are joined make a
//! piece, and the zones that the piece covers say what it is.

use super::{
    figure::{Extent, Face, Figure, Zone},
    kind::ItemKind,
    skin_colour,
    sorting::Kinds,
    words::{self, Meaning},
};
use crate::{
    math::{self, Vec3},
    rig::Rig,
};
use Zone::*;

/// An island with this much of its area in the skin's colour is skin. The rest of it may be lips,
/// brows or painted clothes.
const MIN_SKIN_FRACTION: f32 = 0.3;
/// A piece with this much of its area in a region of the body has a part in that region.
const MIN_REGION_SHARE: f32 = 0.15;

/// For each garment: the zone that it must cover, and the least area that it must have there, as a
/// fraction of the body's area in that zone. Less is underwear, a pattern or a robot's trim.
const MIN_COVERAGE: [(ItemKind, Zone, f32); 4] = [
    (ItemKind::Hair, Head, 0.15),
    (ItemKind::Top, Chest, 0.7),
    (ItemKind::Trousers, Thigh, 0.35),
    (ItemKind::Shoes, Foot, 0.5),
];

/// Fills in the open entries of `kinds` that are items. `skin` is the colour of the body's skin.
pub(super) fn sort(rig: &Rig, figure: &Figure, skin: Vec3, kinds: &mut Kinds) {
    let is_skin_coloured = |face: &Face| skin_colour::is_same(face.albedo.colour(), skin);
    let is_of_body = |face: usize| matches!(kinds[face], None | Some(ItemKind::Body));
    let bare = figure.faces_where(|index, face| is_of_body(index) && is_skin_coloured(face));
    let Some(head) = BareHead::measure(figure, &bare) else {
        return;
    };
    // A model with shoes or a garment by name is a dressed person, whatever colour its skin is.
    let has_named_clothes = (kinds.iter().flatten())
        .any(|kind| matches!(kind, ItemKind::Top | ItemKind::Trousers | ItemKind::Shoes));
    let has_skin =
        has_named_clothes || skin_colour::is_warm(skin) || is_coloured_skin(figure, skin, &bare);

    keep_brows_on(rig, figure, &head, kinds);
    if !has_skin {
        return;
    }

    let open = figure.faces_where(|index, _| kinds[index].is_none());
    let mut cloth = Vec::new();
    for island in figure.islands(&open) {
        if figure.fraction(&island, is_skin_coloured) < MIN_SKIN_FRACTION {
            cloth.extend(island);
        }
    }
    for piece in figure.pieces(&cloth) {
        sort_piece(figure, &head, &piece, kinds);
    }

    for (kind, zone, min_coverage) in MIN_COVERAGE {
        let area_of = |wanted: ItemKind| {
            let is_wanted = |index: usize, _: &Face| kinds[index].unwrap_or_default() == wanted;
            figure.measure(&figure.faces_where(is_wanted))[zone]
        };
        if area_of(kind) < min_coverage * area_of(ItemKind::Body) {
            for &face in &cloth {
                kinds[face].take_if(|found| *found == kind);
            }
        }
    }
    join_cuffs_to_trousers(figure, &cloth, kinds);
    keep_underwear_on(figure, &cloth, kinds);
    keep_head_without_hair(figure, &head, &cloth, kinds);
    join_pockets_to_pack(figure, &cloth, kinds);
    join_trimmings_to_clothes(figure, kinds);
}

/// Gives trousers the loose pieces of cloth round the shins that have turned out to be no shoes.
fn join_cuffs_to_trousers(figure: &Figure, cloth: &[usize], kinds: &mut Kinds) {
    if !kinds.contains(&Some(ItemKind::Trousers)) {
        return;
    }
    let mut open = cloth.to_vec();
    open.retain(|&face| kinds[face].is_none());
    for piece in figure.pieces(&open) {
        if figure.measure(&piece).share(&[Shin]) > 1.0 - MIN_REGION_SHARE {
            set_all(kinds, &piece, ItemKind::Trousers);
        }
    }
}

/// Gives a barefoot body the vest and the shorts that are in one piece with its skin. A base mesh that
/// is meant to be dressed has such underwear, and the clothes that are made for it go over that.
fn keep_underwear_on(figure: &Figure, cloth: &[usize], kinds: &mut Kinds) {
    /// For each garment: the limbs that its underwear leaves bare.
    const BARE_LIMBS: [(ItemKind, Zone); 2] = [(ItemKind::Top, Arm), (ItemKind::Trousers, Shin)];
    /// The most of those limbs' area that underwear covers.
    const MAX_COVERAGE: f32 = 0.1;

    if kinds.contains(&Some(ItemKind::Shoes)) {
        return;
    }
    let open_or_cloth: Vec<usize> = (figure
        .faces_where(|index, _| kinds[index].is_none())
        .into_iter())
    .chain(cloth.iter().copied().filter(|&face| kinds[face].is_some()))
    .collect();
    for piece in figure.pieces(&open_or_cloth) {
        for (kind, limbs) in BARE_LIMBS {
            let (garment, rest): (Vec<usize>, Vec<usize>) =
                piece.iter().partition(|&&face| kinds[face] == Some(kind));
            let bare: Vec<usize> = rest
                .into_iter()
                .filter(|&face| kinds[face].is_none())
                .collect();
            let [covered, uncovered] = [&garment, &bare].map(|faces| figure.measure(faces)[limbs]);
            if covered < MAX_COVERAGE * (covered + uncovered) {
                set_all(kinds, &garment, ItemKind::Body);
            }
        }
    }
}

/// Gives the body the unnamed "hair" that does not reach the top of the head. It is a mask or a visor.
fn keep_head_without_hair(figure: &Figure, head: &BareHead, cloth: &[usize], kinds: &mut Kinds) {
    let hair = figure.faces_where(|index, _| kinds[index] == Some(ItemKind::Hair));
    if figure.measure(&hair).top < head.max.y {
        for &face in cloth {
            kinds[face].take_if(|kind| *kind == ItemKind::Hair);
        }
    }
}

/// Whether a colour that no human has is skin, as an orc's green is. It must have a hue, and be on
/// the hands too. A grey robot or a masked knight has no skin to tell its clothes from.
fn is_coloured_skin(figure: &Figure, colour: Vec3, bare: &[usize]) -> bool {
    /// The least difference between the strongest and the weakest channel.
    const MIN_CHROMA: f32 = 0.12;
    /// The least fraction of the hands that has the colour.
    const MIN_HAND_FRACTION: f32 = 0.3;

    let hands = figure.measure(&figure.faces_where(|_, face| face.zone == Hand));
    colour.max() - colour.min() > MIN_CHROMA
        && figure.measure(bare)[Hand] > MIN_HAND_FRACTION * hands.area
}

/// The bare skin of the head. It may be only the face, if the hair has no scalp under it.
struct BareHead {
    area: f32,
    /// The corners of the box round it.
    min: Vec3,
    max: Vec3,
}

impl BareHead {
    fn measure(figure: &Figure, bare: &[usize]) -> Option<Self> {
        let mut faces = bare.to_vec();
        faces.retain(|&face| figure.faces[face].zone == Head);
        let extent = figure.measure(&faces);
        let (min, mut max) = math::bounds(faces.iter().map(|&face| figure.faces[face].centre));
        max.y = extent.top;
        (extent.area > 0.0).then_some(Self {
            area: extent.area,
            min,
            max,
        })
    }

    /// Whether a piece is a part of the face, such as an eye, a brow or a beard.
    fn has_feature(&self, piece: &Extent) -> bool {
        /// The largest area of an eye or a brow, as a fraction of that of the bare head.
        const MAX_SMALL_AREA: f32 = 0.1;
        /// The highest that a beard reaches, as a fraction of the bare head's height.
        const BEARD_LEVEL: f32 = 0.6;
        /// How far forward a feature is at least, as a fraction of the bare head's depth.
        const MIN_DEPTH: f32 = 0.35;

        let size = self.max - self.min;
        let is_in_front = piece.centre.z > self.min.z + MIN_DEPTH * size.z;
        let is_small = piece.area < MAX_SMALL_AREA * self.area && piece.top < self.max.y;
        is_in_front && (is_small || piece.top < self.min.y + BEARD_LEVEL * size.y)
    }
}

/// Gives the body the brows and the beard that share the hair's material, in a mesh that is not
/// itself named as hair.
fn keep_brows_on(rig: &Rig, figure: &Figure, head: &BareHead, kinds: &mut Kinds) {
    let is_hair_mesh: Vec<bool> = (rig.skins.iter())
        .map(|skin| words::meaning(&rig.bones[skin.mesh_node].name, ""))
        .map(|meaning| meaning == Some(Meaning::Item(ItemKind::Hair)))
        .collect();
    let hair = figure.faces_where(|index, face| {
        kinds[index] == Some(ItemKind::Hair) && !is_hair_mesh[face.surface]
    });
    for piece in figure.pieces(&hair) {
        if head.has_feature(&figure.measure(&piece)) {
            set_all(kinds, &piece, ItemKind::Body);
        }
    }
}

pub(super) fn set_all(kinds: &mut Kinds, faces: &[usize], kind: ItemKind) {
    for &face in faces {
        kinds[face] = Some(kind);
    }
}

/// Sorts one loose piece. One that is several garments joined together is split along its seams.
fn sort_piece(figure: &Figure, head: &BareHead, piece: &[usize], kinds: &mut Kinds) {
    /// A top has half of its area in front. A pack has at most this much there, in its straps.
    const MAX_FRONT_FRACTION: f32 = 0.2;
    /// The least area of a cape or a pack, as a fraction of the whole figure's.
    const MIN_BACK_AREA: f32 = 0.03;

    let extent = figure.measure(piece);
    let front_fraction = figure.fraction(piece, |face| face.centre.z > figure.shoulders.z);
    if is_on_back(figure, &extent)
        && front_fraction < MAX_FRONT_FRACTION
        && extent.area > MIN_BACK_AREA * figure.area
    {
        return set_all(kinds, piece, ItemKind::Back);
    }
    if !is_several_garments(&extent) {
        return set_all(kinds, piece, kind_by_zones(head, &extent));
    }

    let colour_on = |zone: Zone| {
        let mut faces = piece.to_vec();
        faces.retain(|&face| figure.faces[face].zone == zone);
        Some(figure.measure(&faces)).filter(|extent| extent.area > 0.0)
    };
    let thighs_and_feet = colour_on(Thigh).zip(colour_on(Foot));
    for island in figure.islands(piece) {
        let extent = figure.measure(&island);
        if has_legs_and_feet(&extent) || is_suit(&extent) {
            for face in island {
                kinds[face] = Some(usual_kind(figure.faces[face].zone));
            }
            continue;
        }

        let mut kind = kind_by_zones(head, &extent);
        // The leg of a boot has the colour of its foot, and a trouser leg that of the thigh.
        if let Some((thighs, feet)) = &thighs_and_feet
            && extent.share(&[Shin]) > 1.0 - MIN_REGION_SHARE
        {
            let difference = |other: &Extent| (other.colour - extent.colour).norm();
            let is_boot = difference(feet) < difference(thighs);
            kind = usual_kind(if is_boot { Foot } else { Thigh });
        }
        set_all(kinds, &island, kind);
    }
}

/// Whether faces hang behind the trunk, as a cape or a pack does.
pub(super) fn is_on_back(figure: &Figure, extent: &Extent) -> bool {
    /// How far behind the shoulder joints its middle is at least, as a fraction of the height.
    const MIN_DISTANCE: f32 = 0.04;

    extent.centre.z < figure.shoulders.z - MIN_DISTANCE
        && extent.share(&[Chest]) > MIN_REGION_SHARE
        && extent.share(&[Head, Arm]) < MIN_REGION_SHARE
}

fn is_several_garments(extent: &Extent) -> bool {
    let regions = [&[Head][..], &[Chest, Arm], &[Thigh, Shin]];
    let covered = (regions.iter()).filter(|zones| extent.share(zones) > MIN_REGION_SHARE);
    covered.count() > 1 || has_legs_and_feet(extent)
}

/// Whether faces reach from the chest to below the knees.
fn is_suit(extent: &Extent) -> bool {
    /// A long coat or a dress has less than this on the shins.
    const MIN_SHIN_SHARE: f32 = 0.08;

    extent.share(&[Chest]) > MIN_REGION_SHARE && extent.share(&[Shin]) > MIN_SHIN_SHARE
}

/// Whether faces are on the thighs and go round the feet. The hem of long trousers does not.
fn has_legs_and_feet(extent: &Extent) -> bool {
    /// The least area on the feet, as a fraction of that on the shins.
    const MIN_FOOT_AREA: f32 = 0.3;
    /// The least share on the thighs. The top of a tall boot has less.
    const MIN_THIGH_SHARE: f32 = 0.08;

    extent.share(&[Thigh]) > MIN_THIGH_SHARE && extent[Foot] > MIN_FOOT_AREA * extent[Shin]
}

/// What is usually worn in a zone.
fn usual_kind(zone: Zone) -> ItemKind {
    match zone {
        Head => ItemKind::Hair,
        Neck | Chest | Arm => ItemKind::Top,
        Hand => ItemKind::Body,
        Pelvis | Thigh | Shin => ItemKind::Trousers,
        Foot => ItemKind::Shoes,
    }
}

/// What the faces of one garment are, by the zones that they cover.
fn kind_by_zones(head: &BareHead, extent: &Extent) -> ItemKind {
    /// Hair and tops hang far down, so this much of either in its own zones is enough.
    const MIN_HANGING_SHARE: f32 = 0.35;

    if extent.share(&[Head]) > MIN_HANGING_SHARE && extent.share(&[Arm]) < MIN_REGION_SHARE {
        if head.has_feature(extent) {
            ItemKind::Body
        } else {
            ItemKind::Hair
        }
    } else if extent.share(&[Hand]) > 0.5 {
        ItemKind::Body
    } else if extent.share(&[Head, Neck, Chest, Arm]) > MIN_HANGING_SHARE {
        ItemKind::Top
    } else if extent.share(&[Pelvis, Thigh]) < MIN_REGION_SHARE {
        ItemKind::Shoes
    } else {
        ItemKind::Trousers
    }
}

/// Gives a pack the loose pieces that sit on it.
fn join_pockets_to_pack(figure: &Figure, cloth: &[usize], kinds: &mut Kinds) {
    /// A pocket has at most this fraction of the pack's area.
    const MAX_AREA: f32 = 0.5;

    let pack = figure.faces_where(|index, _| kinds[index] == Some(ItemKind::Back));
    let pack = figure.measure(&pack);
    for piece in figure.pieces(cloth) {
        let extent = figure.measure(&piece);
        let halfway_to_pack = (pack.centre.z + figure.shoulders.z) / 2.0;
        if extent.area < MAX_AREA * pack.area
            && extent.centre.z < halfway_to_pack
            && extent.share(&[Neck, Chest, Arm]) > 0.5
        {
            set_all(kinds, &piece, ItemKind::Back);
        }
    }
}

/// Gives the clothes the small scraps that are left on them, such as a buckle in the skin's colour.
fn join_trimmings_to_clothes(figure: &Figure, kinds: &mut Kinds) {
    /// The largest area of a trimming, as a fraction of the whole figure's.
    const MAX_AREA: f32 = 0.004;
    /// How far its middle may be from that of a face of the clothes, as a fraction of the height.
    const MAX_DISTANCE: f32 = 0.05;
    /// The most faces of the clothes that are searched, which bounds the time.
    const MAX_SEARCHED: usize = 4000;

    let clothes = figure.faces_where(|index, _| {
        use ItemKind::*;
        matches!(kinds[index], Some(Top | Trousers | Shoes | Back))
    });
    let step = clothes.len().div_ceil(MAX_SEARCHED).max(1);

    let open = figure.faces_where(|index, _| kinds[index].is_none());
    for piece in figure.pieces(&open) {
        let extent = figure.measure(&piece);
        if extent.area > MAX_AREA * figure.area || extent.share(&[Head, Neck, Hand]) > 0.0 {
            continue;
        }
        let distance = |face: usize| (figure.faces[face].centre - extent.centre).norm();
        let nearest = (clothes.iter().copied().step_by(step))
            .min_by(|&a, &b| distance(a).total_cmp(&distance(b)))
            .filter(|&face| distance(face) < MAX_DISTANCE);
        if let Some(kind) = nearest.and_then(|face| kinds[face]) {
            set_all(kinds, &piece, kind);
        }
    }
}
