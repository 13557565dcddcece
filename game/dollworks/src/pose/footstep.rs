//! The [`Footstep`] event, which says where a foot has come down, and on what.

use super::standing::Standing;
use crate::{
    character::Tick,
    math::{self, Vec3},
};
use dollworks_core::{animation::Footfall, rig::Role};
use fyrox::{
    core::pool::Handle,
    scene::{collider::Collider, node::Node},
    script::ScriptMessagePayload,
};

/// Tells that a humanoid has put a foot down, in a clip or by its Locomotion. It is sent to every
/// script that subscribes to it.
#[derive(Clone, Copy, Debug, PartialEq, ScriptMessagePayload)]
#[non_exhaustive]
pub struct Footstep {
    /// The node of the Clip Player or the Locomotion.
    pub character: Handle<Node>,
    /// [`Role::LeftFoot`] or [`Role::RightFoot`].
    pub foot: Role,
    /// The point on the ground under the foot, in the world.
    pub point: Vec3,
    /// What the foot stands on. `None` if there is no collider under it.
    pub ground: Option<Handle<Collider>>,
}

/// The role of the foot that has made a footfall.
pub(super) fn foot_of(footfall: Footfall) -> Role {
    let [_, _, foot, _] = Role::LEGS[footfall.side];
    foot
}

/// Finds the ground under a foot that has come down, and sends the event.
pub(super) fn announce(tick: &Tick, standing: &Standing, footfall: Footfall) {
    let under_ankle = math::perpendicular_part(footfall.upright_ankle, Vec3::y());
    let on_floor = math::point(&standing.upright_to_world, under_ankle);
    let hit = standing.ground_at(tick.graph, on_floor);
    tick.announce(Footstep {
        character: standing.character,
        foot: foot_of(footfall),
        point: hit.as_ref().map_or(on_floor, |hit| hit.position.coords),
        ground: hit.map(|hit| hit.collider),
    });
}
