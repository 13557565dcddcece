//! Tells a body from a garment, and finds a garment's slot. Both can have a whole skeleton, so it goes by the mesh.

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
use dollworks_core::rig::{Rig, Role};
use fyrox::scene::{graph::Graph, mesh::Mesh};
use std::path::Path;

pub(super) enum Kind<'a> {
    Body,
    Item(&'a SlotSettings),
}

/// `graph` is the model's own.
pub(super) fn kind<'a>(
    graph: &Graph,
    path: &Path,
    slots: &'a [SlotSettings],
) -> Result<Kind<'a>, (ProblemKind, String)> {
    if !graph
        .linear_iter()
        .any(|node| node.cast::<Mesh>().is_some())
    {
        let why = "it has no mesh, so it may hold only clips. Choose the file with the character or the garment.";
        return Err((ProblemKind::BadFile, why.into()));
    }
    let named = named_slot(path, slots);
    let Ok(Skeleton { rig, .. }) = Skeleton::of_host(graph, graph.get_root()) else {
        return named.filter(|own| !own.bone.trim().is_empty()).map(Kind::Item).ok_or_else(|| {
            let holders = listed(slots.iter().filter(|own| !own.bone.trim().is_empty()).map(|own| &own.slot));
            let why = format!(
                "it has no bones. Rig a character or a garment first. For a rigid thing, put its slot in the file's name: {holders}."
            );
            (ProblemKind::NoSkeleton, why)
        });
    };
    let vertices = rig.bind_vertices();
    if rig.humanoid.is_four_legged() || reaches_from_feet_to_head(&rig, &vertices) {
        return rig
            .humanoid
            .incomplete_reason()
            .map_or(Ok(Kind::Body), |why| {
                Err((
                    ProblemKind::NotHumanoid,
                    format!("it is not a humanoid: {why}. Choose one with two arms and two legs."),
                ))
            });
    }
    let slot = covered_slot(&rig, &vertices);
    named.or_else(|| slots.iter().find(|own| own.slot == slot)).map(Kind::Item).ok_or_else(|| {
        (
            ProblemKind::WrongSlot,
            format!("it is an item for {slot}, and the character has no such slot. Add one under Slots."),
        )
    })
}

/// The slot that its folder is named after, or else a word of its own name.
fn named_slot<'a>(path: &Path, slots: &'a [SlotSettings]) -> Option<&'a SlotSettings> {
    let (folder, name) = (stem(path.parent()?), stem(path));
    let mut words =
        std::iter::once(&*folder).chain(name.split(|letter: char| !letter.is_alphabetic()));
    words.find_map(|word| slots.iter().find(|own| same_name(own.slot.name(), word)))
}

fn reaches_from_feet_to_head(rig: &Rig, vertices: &[(usize, Vec3)]) -> bool {
    let place = |role| rig.humanoid.bone(role).map(|bone| rig.bind_position(bone));
    let (Some(head), Some(left), Some(right)) = (
        place(Role::Head),
        place(Role::LeftFoot),
        place(Role::RightFoot),
    ) else {
        return false;
    };
    let (ankles, up) = (left.lerp(&right, 0.5), head - left.lerp(&right, 0.5));
    // 0 at the ankles, and 1 at the joint of the head. A collar or a lowered hood ends soon above that.
    let mut heights = vertices
        .iter()
        .map(|own| (own.1 - ankles).dot(&up) / up.norm_squared());
    heights.clone().any(|height| height < 0.03) && heights.any(|height| height > 1.06)
}

fn covered_slot(rig: &Rig, vertices: &[(usize, Vec3)]) -> Slot {
    use Role::*;
    let role = |bone| {
        std::iter::once(bone)
            .chain(rig.above(bone))
            .find_map(|own| rig.humanoid.role(own))
    };
    let share = |roles: &[Role]| {
        let count = vertices
            .iter()
            .filter(|own| role(own.0).is_some_and(|role| roles.contains(&role)))
            .count();
        count as f32 / vertices.len() as f32
    };
    let (seat, legs) = (
        share(&[Hips, LeftThigh, RightThigh]),
        share(Role::LEGS.as_flattened()) + share(&[Hips]),
    );
    match () {
        _ if share(&[Head]) > 0.4 => Slot::Hair,
        _ if legs > 0.7 && seat > 0.2 => Slot::Pants,
        _ if legs > 0.7 => Slot::Shoes,
        _ => Slot::Cloth,
    }
}
