//! Puts an item that is in a hand on the back or the hip, flat against the skin.
//!
//! It works in "body space": the model's units, with X to the body's left, Y up and Z ahead.

use super::{bones::Rig, role::Role, weapon::Holster};
use crate::math::{self, Mat4, Quat, Vec3};
use std::f32::consts::PI;

/// An item that is shorter than this fraction of the body's height is short.
const SHORT_ITEM: f32 = 0.27;
/// An item ends at least this fraction of the body's height above the soles.
const FLOOR_CLEARANCE: f32 = 0.14;
/// The room for clothes between the skin and the item, as a fraction of the body's height.
const CLOTHES_ROOM: f32 = 0.012;
/// How far a grip on the hip is above the hip joints, as a fraction of the body's height.
const BELT_RISE: f32 = 0.03;
/// How far ahead of those it is, likewise, for an item that lies level.
const HILT_AHEAD: f32 = 0.06;
/// How far an item on the back reaches above the shoulders, likewise.
const SHOULDER_RISE: f32 = 0.05;
/// Skin counts down to this fraction of the body's height below the hip joints.
const HIP_DEPTH: f32 = 0.06;
/// How far an item on the back, or a long one on the hip, leans from the vertical at least, in radians.
const MIN_LEAN: f32 = 0.55;

/// Where an item hangs.
pub(super) struct Holstered {
    /// The bone that carries it.
    pub bone: usize,
    /// Takes it there from the hand, in model space.
    pub from_hand: Mat4,
}

/// Finds the place for an item. `points` are its vertices and `grip` the middle of its handle, both in the
/// model space of a body that holds it in `hand`. `None` if the body is no humanoid.
pub(super) fn place(
    rig: &Rig,
    holster: Holster,
    hand: Role,
    grip: Vec3,
    points: &[Vec3],
) -> Option<Holstered> {
    let model_to_body = rig.humanoid.stance(rig)?.inverse();
    let joint = |role: Role| Some(model_to_body * rig.bind_position(rig.humanoid.bone(role)?));
    let skin: Vec<(usize, Vec3)> = (rig.bare_vertices().into_iter())
        .map(|(bone, position)| (bone, model_to_body * position))
        .collect();
    let landmarks = [joint(Role::Head)?, joint(Role::LeftFoot)?];
    let (soles, top) = math::bounds(skin.iter().map(|&(_, point)| point).chain(landmarks));
    let height = top.y - soles.y;
    let hips = joint(Role::LeftThigh)?.lerp(&joint(Role::RightThigh)?, 0.5);
    // How far the skin of some parts of the body reaches along a direction, or else the joint `inner`.
    let skin_reach = |roles: &[Role], direction: Vec3, inner: Vec3| {
        let mut reaches: Vec<f32> = (skin.iter())
            // The knees of an A-pose are far out, and a hip holster does not go down to those.
            .filter(|(_, point)| point.y > hips.y - HIP_DEPTH * height)
            .filter(|&&(bone, _)| {
                rig.nearest_role(bone)
                    .is_some_and(|role| roles.contains(&role))
            })
            .map(|(_, point)| point.dot(&direction))
            .collect();
        // The last hundredth may be a tail or a pouch.
        math::percentile(&mut reaches, 0.99).unwrap_or(inner.dot(&direction))
            + CLOTHES_ROOM * height
    };

    let item = ItemBox::fit(grip, points)?;
    let length = item.max.y - item.min.y;
    let is_short = length < SHORT_ITEM * height;
    let hand_side = if hand == Role::LeftHand { 1.0 } else { -1.0 };
    // The lean at which `extent` of the item, hung from a height, stays clear of the floor.
    let lean_for = |extent: f32, from_height: f32| {
        let room = from_height - soles.y - FLOOR_CLEARANCE * height;
        (room / extent).clamp(0.0, 1.0).acos()
    };

    let is_on_hip = holster == Holster::Hip || (holster == Holster::Automatic && is_short);
    let (bone, along, outward, grip_place) = if is_on_hip {
        let outward = Vec3::x() * if is_short { hand_side } else { -hand_side };
        let belt = hips.y + BELT_RISE * height;
        let lean = lean_for(item.max.y, belt).max(if is_short { 0.0 } else { MIN_LEAN });
        let side = skin_reach(
            &[Role::Hips, Role::LeftThigh, Role::RightThigh],
            outward,
            hips,
        );
        let grip_place = Vec3::new(0.0, belt, hips.z + HILT_AHEAD * height * lean.sin())
            + outward * (side - item.min.z);
        let along = Vec3::new(0.0, -lean.cos(), -lean.sin());
        (rig.humanoid.bone(Role::Hips)?, along, outward, grip_place)
    } else {
        let outward = -Vec3::z();
        let shoulders = joint(Role::LeftUpperArm)?.lerp(&joint(Role::RightUpperArm)?, 0.5);
        let item_top = shoulders.y + SHOULDER_RISE * height;
        let lean = lean_for(length, item_top).max(MIN_LEAN);
        // The handle is over the shoulder of its hand.
        let along = Vec3::new(-hand_side * lean.sin(), -lean.cos(), 0.0);
        let back = skin_reach(&[Role::Spine, Role::Hips], outward, shoulders);
        let middle = Vec3::new(shoulders.x, item_top - lean.cos() * length / 2.0, 0.0);
        let grip_place =
            middle - along * (item.min.y + item.max.y) / 2.0 + outward * (back - item.min.z);
        (*rig.humanoid.spine().last()?, along, outward, grip_place)
    };

    let turn = model_to_body.inverse() * math::frame(along, outward) * item.axes.inverse();
    let from_hand = (turn.to_homogeneous().prepend_translation(&-grip))
        .append_translation(&(model_to_body.inverse() * grip_place));
    Some(Holstered { bone, from_hand })
}

/// A box round an item, with its grip as the origin.
struct ItemBox {
    /// Y is along the item, toward its far end. Z is where it is thinnest, toward the side with more of it.
    axes: Quat,
    min: Vec3,
    max: Vec3,
}

impl ItemBox {
    fn fit(grip: Vec3, points: &[Vec3]) -> Option<Self> {
        /// How many rolls about the item's length are tried, over a whole turn.
        const ROLLS: u8 = 48;

        let furthest_from = |origin: Vec3| {
            let distance = |point: &&Vec3| (*point - origin).norm();
            points
                .iter()
                .max_by(|a, b| distance(a).total_cmp(&distance(b)))
        };
        let tip = *furthest_from(grip)?;
        let along = math::direction(tip - furthest_from(tip)?)?;
        let unrolled = math::frame(along, math::perpendicular(along));
        let boxes = (0..ROLLS).map(|step| {
            let axes =
                unrolled * Quat::new(Vec3::y() * 2.0 * PI * f32::from(step) / f32::from(ROLLS));
            let (min, max) =
                math::bounds(points.iter().map(|point| axes.inverse() * (point - grip)));
            Self { axes, min, max }
        });
        // The part behind the grip counts a little more, so a shield turns its handle to the body.
        let thickness = |item: &Self| item.max.z - 1.1 * item.min.z;
        boxes.min_by(|a, b| thickness(a).total_cmp(&thickness(b)))
    }
}
