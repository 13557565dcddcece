//! Classifies an unknown model as a body or as an item, and finds an item's slot.
//!
//! A garment can have a whole skeleton just as a body does, so this goes by where the vertices are.
//!
//! A "slot" is a place for one item, such as Hair. A "role" is a humanoid's name for a bone, such
//! as Head, whatever its rig calls it.
//!
//! A host is a character's body, without what it wears or carries.

use super::{
    names::same_name,
    shelf::stem,
    slot::{Slot, SlotSettings},
};
use crate::{
    math::Vec3,
    problem::{ProblemKind, listed},
    skeleton::Skeleton,
};
use dollworks_core::rig::{ItemKind, Rig, Role};
use fyrox::scene::{graph::Graph, mesh::Mesh};
use std::path::Path;

/// A body has vertices below this height, where 0 is at the ankles and 1 is at the head's joint.
const FEET_HEIGHT: f32 = 0.03;
/// A body has vertices above this height, on the same scale. A collar or a lowered hood ends lower.
const HEAD_HEIGHT: f32 = 1.06;

/// An item is hair if more than this fraction of its vertices is on the head.
const HAIR_HEAD_FRACTION: f32 = 0.4;
/// An item is pants or shoes if more than this fraction of its vertices is on the hips and legs.
const LEGWEAR_LEG_FRACTION: f32 = 0.7;
/// Such an item is pants if more than this fraction of its vertices is on the hips and thighs.
const PANTS_SEAT_FRACTION: f32 = 0.2;

/// What a model turns out to be.
pub(super) enum ModelKind<'a> {
    /// A whole humanoid.
    Body,
    /// An item for this slot.
    Item(&'a SlotSettings),
}

/// Classifies the model whose graph is `graph`, for a character that has these `slots`. An error
/// has the kind and the message of a problem.
pub(super) fn kind<'a>(
    graph: &Graph,
    path: &Path,
    slots: &'a [SlotSettings],
) -> Result<ModelKind<'a>, (ProblemKind, String)> {
    let has_mesh = graph
        .linear_iter()
        .any(|node| node.cast::<Mesh>().is_some());
    if !has_mesh {
        let message = "it has no mesh, so it may hold only clips. Choose the file with the character or the garment.";
        return Err((ProblemKind::BadFile, message.into()));
    }

    let named_slot = slot_named_in_path(path, slots);
    let found = Skeleton::of_host(graph, graph.get_root());
    if let Err(problem) = &found
        && problem.kind == ProblemKind::NoSkinWeights
    {
        return Err((problem.kind, problem.message.clone()));
    }
    let Ok(Skeleton { rig, .. }) = found else {
        // A model with no bones is a rigid item, so it needs a slot that has a bone to hold it.
        return match named_slot {
            Some(settings) if has_bone(settings) => Ok(ModelKind::Item(settings)),
            _ => Err((ProblemKind::NoSkeleton, no_skeleton_message(slots))),
        };
    };

    let vertices = rig.bind_vertices();
    // An animal is a body too, although it does not stand upright. It is refused just below.
    if rig.humanoid.is_four_legged() || reaches_from_feet_to_head(&rig, &vertices) {
        if let Some(reason) = rig.humanoid.incomplete_reason() {
            let message =
                format!("it is not a humanoid: {reason}. Choose one with two arms and two legs.");
            return Err((ProblemKind::NotHumanoid, message));
        }
        return Ok(ModelKind::Body);
    }

    if let Some(settings) = named_slot {
        return Ok(ModelKind::Item(settings));
    }
    let slot = slot_by_coverage(&rig, &vertices);
    let Some(settings) = slots.iter().find(|settings| settings.slot == slot) else {
        let message = format!(
            "it is an item for {slot}, and the character has no such slot. Add one under Slots."
        );
        return Err((ProblemKind::WrongSlot, message));
    };
    Ok(ModelKind::Item(settings))
}

/// Guesses a garment's slot for no particular character: from its path, or else by what it covers.
pub(super) fn likely_slot(garment: &Rig, path: &Path) -> Slot {
    /// These go over other clothes, and take the place of nothing that a body comes with.
    const OUTER_SLOTS: [&str; 4] = ["Coat", "Armour", "Armor", "Face"];

    let kinds = [ItemKind::Hat, ItemKind::Glasses, ItemKind::Back].map(Slot::usual_for);
    let slots: Vec<SlotSettings> = (Slot::DEFAULTS.into_iter().chain(kinds))
        .chain(OUTER_SLOTS.map(Slot::named))
        .map(SlotSettings::new)
        .collect();
    match slot_named_in_path(path, &slots) {
        Some(settings) => settings.slot.clone(),
        None => slot_by_coverage(garment, &garment.bind_vertices()),
    }
}

fn has_bone(settings: &SlotSettings) -> bool {
    !settings.bone.trim().is_empty()
}

fn no_skeleton_message(slots: &[SlotSettings]) -> String {
    let with_bones = slots.iter().filter(|settings| has_bone(settings));
    let names = listed(with_bones.map(|settings| &settings.slot));
    format!(
        "it has no bones. Rig a character or a garment first. For a rigid thing, put its slot in the file's name: {names}."
    )
}

/// Finds the slot that the file's folder is named after, or else one that a word of the file's name
/// matches.
fn slot_named_in_path<'a>(path: &Path, slots: &'a [SlotSettings]) -> Option<&'a SlotSettings> {
    let folder_name = stem(path.parent()?);
    let file_name = stem(path);
    let file_words = file_name.split(|letter: char| !letter.is_alphabetic());

    let mut words = std::iter::once(folder_name.as_str()).chain(file_words);
    words.find_map(|word| {
        slots
            .iter()
            .find(|settings| same_name(settings.slot.name(), word))
    })
}

/// Tells whether the mesh spans the whole skeleton, as only a body does. Each of the `vertices` is
/// the bone that moves it most, and its position in the bind pose.
fn reaches_from_feet_to_head(rig: &Rig, vertices: &[(usize, Vec3)]) -> bool {
    let bind_position = |role| rig.humanoid.bone(role).map(|bone| rig.bind_position(bone));
    let (Some(head), Some(left_ankle), Some(right_ankle)) = (
        bind_position(Role::Head),
        bind_position(Role::LeftFoot),
        bind_position(Role::RightFoot),
    ) else {
        return false;
    };

    let ankles = left_ankle.lerp(&right_ankle, 0.5);
    let ankles_to_head = head - ankles;
    let mut heights = vertices.iter().map(|&(_, position)| {
        (position - ankles).dot(&ankles_to_head) / ankles_to_head.norm_squared()
    });
    heights.clone().any(|height| height < FEET_HEIGHT) && heights.any(|height| height > HEAD_HEIGHT)
}

/// Guesses a garment's slot from the parts of the body that its vertices are skinned to.
fn slot_by_coverage(rig: &Rig, vertices: &[(usize, Vec3)]) -> Slot {
    let head = fraction_on(rig, vertices, &[Role::Head]);
    let seat = fraction_on(
        rig,
        vertices,
        &[Role::Hips, Role::LeftThigh, Role::RightThigh],
    );
    let legs = fraction_on(rig, vertices, Role::LEGS.as_flattened())
        + fraction_on(rig, vertices, &[Role::Hips]);

    if head > HAIR_HEAD_FRACTION {
        Slot::Hair
    } else if legs > LEGWEAR_LEG_FRACTION && seat > PANTS_SEAT_FRACTION {
        Slot::Pants
    } else if legs > LEGWEAR_LEG_FRACTION {
        Slot::Shoes
    } else {
        Slot::Cloth
    }
}

/// Returns the fraction of the vertices whose bone has one of the `roles`. A bone with no role
/// counts as its nearest ancestor that has one.
fn fraction_on(rig: &Rig, vertices: &[(usize, Vec3)], roles: &[Role]) -> f32 {
    let count = vertices
        .iter()
        .filter_map(|&(bone, _)| rig.nearest_role(bone))
        .filter(|role| roles.contains(role))
        .count();
    count as f32 / vertices.len() as f32
}
