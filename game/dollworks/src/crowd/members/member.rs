//! One member of a crowd: what is saved of it, and what is worked out while the game runs.

use super::{
    body::Body,
    falls::Fall,
    playhead::{Playhead, Showing},
    wardrobe::Costume,
};
use crate::{
    equipment::Look,
    math::{Quat, Vec3},
    stored,
};
use dollworks_core::{
    crowd::{Footing, Steering},
    ragdoll::{Hit, MAX_SPEED},
    rig::Role,
    simd::{self, Affine},
};
use fyrox::{
    core::{pool::Handle, visitor::prelude::*},
    scene::node::Node,
};
use serde::{Deserialize, Serialize};

/// Names one member of a [`Crowd`](super::Crowd). It stays valid in a saved game, and while the member
/// is a full character. Once the member has been removed, it names nobody.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct Member {
    pub(super) index: u32,
    /// Tells it from earlier members that had the same index. It is never 0 for a real one.
    pub(super) generation: u32,
}

impl Member {
    /// A number from 0 to 1 that is its own. Those of members that were added in turn lie far apart.
    pub(super) fn variation(self) -> f32 {
        /// The fractional part of the golden ratio.
        const GOLDEN_STEP: f64 = 0.618_033_988_749_895;

        (f64::from(self.index) * GOLDEN_STEP).fract() as f32
    }
}

impl Visit for Member {
    fn visit(&mut self, name: &str, visitor: &mut Visitor) -> VisitResult {
        stored::visit_as_json(self, name, visitor)
    }
}

/// Where a ray hits a member's limb.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MemberHit {
    /// Who is hit.
    pub member: Member,
    /// The part of the body.
    pub role: Option<Role>,
    /// The distance from the ray's origin, in metres.
    pub distance: f32,
    /// The point on the limb, in the world.
    pub point: Vec3,
}

impl Hit for MemberHit {
    fn point(&self) -> Vec3 {
        self.point
    }
}

/// What a member is to wear.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum LookOrder {
    /// The text form of a look, which takes a tenth of the memory of a `Look`.
    Exact(Box<str>),
    /// A random look from this seed. It becomes an exact one once its items have been chosen.
    Random(u64),
}

/// What a member is doing.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) enum Action {
    /// It stands, walks or runs, by its velocity.
    #[default]
    Moving,
    /// It loops the clip of this name.
    Playing(Box<str>),
    /// It has been killed, and starts to fall as soon as its body's falls have been recorded.
    Struck { velocity: [f32; 3] },
    /// It plays a recorded fall, or lies in the last pose of that.
    Fallen(Fall),
    /// It lies as its character did. This is a matrix for each bone, in the member's own space.
    Lying(Box<[[f32; 12]]>),
    /// It is dead, and its character has the pose.
    DeadAsCharacter,
}

impl Action {
    pub fn is_dead(&self) -> bool {
        !matches!(self, Self::Moving | Self::Playing(_))
    }
}

/// All that there is to a member.
#[derive(Serialize, Deserialize)]
pub(super) struct MemberState {
    /// The place of its feet, in the world.
    #[serde(with = "as_array")]
    pub position: Vec3,
    /// The angle about Y from the world's +Z to its front, in radians.
    pub yaw: f32,
    /// The yaw that it is turning to.
    pub wanted_yaw: f32,
    /// The horizontal velocity that the game has given it, or that a blast has given its corpse.
    #[serde(with = "as_array")]
    pub velocity: Vec3,
    pub look: LookOrder,
    pub action: Action,
    /// Whether the game wants it as a full character, however far away it is.
    pub is_summoned: bool,
    /// What it is drawn with. `None` until its look has been built.
    #[serde(skip)]
    pub costume: Option<Costume>,
    /// Whether its look has changed since its costume was ordered.
    #[serde(skip, default = "yes")]
    pub needs_dressing: bool,
    /// Its character, while that is drawn in its place.
    #[serde(skip)]
    pub character: Handle<Node>,
    #[serde(skip)]
    pub playhead: Playhead,
    #[serde(skip)]
    pub footing: Footing,
    #[serde(skip)]
    pub steering: Steering,
    /// How it moved in the last tick, alive.
    #[serde(skip)]
    pub real_velocity: Vec3,
    /// How far it has come to lie along its ground, as a rotation in the world.
    #[serde(skip)]
    pub tilt: Quat,
}

fn yes() -> bool {
    true
}

impl MemberState {
    pub fn new(position: Vec3, look: LookOrder) -> Self {
        Self {
            position,
            yaw: 0.0,
            wanted_yaw: 0.0,
            velocity: Vec3::zeros(),
            look,
            action: Action::Moving,
            is_summoned: false,
            costume: None,
            needs_dressing: true,
            character: Handle::NONE,
            playhead: Playhead::default(),
            footing: Footing::default(),
            steering: Steering::default(),
            real_velocity: Vec3::zeros(),
            tilt: Quat::identity(),
        }
    }

    /// Its look, once that has been chosen.
    pub fn exact_look(&self) -> Option<Look> {
        match &self.look {
            LookOrder::Exact(text) => text.parse().ok(),
            LookOrder::Random(_) => None,
        }
    }

    /// Its body among those of its crowd, once it has a costume.
    pub fn body<'a>(&self, bodies: &'a [Body]) -> Option<&'a Body> {
        bodies.get(usize::from(self.costume.as_ref()?.body))
    }

    /// Whether a character could take its place: it is dressed, and is alive or lies still.
    pub fn is_settled(&self, bodies: &[Body]) -> bool {
        self.body(bodies).is_some_and(|body| match &self.action {
            Action::Moving | Action::Playing(_) => true,
            Action::Struck { .. } => false,
            Action::Fallen(fall) => fall.is_over(&body.falls) && !self.is_sliding(),
            Action::Lying(_) | Action::DeadAsCharacter => !self.is_sliding(),
        })
    }

    /// Whether its corpse has been thrown, and has not come to rest.
    pub fn is_sliding(&self) -> bool {
        self.velocity != Vec3::zeros() || self.footing.is_airborne()
    }

    /// Its costume, if it is drawn as a member now.
    pub fn shown_costume(&self) -> Option<&Costume> {
        self.costume.as_ref().filter(|_| self.character.is_none())
    }

    /// The transform from its own space to the world, for a body of its usual height.
    pub fn placement(&self) -> Affine {
        let rotation = simd::rotation(self.tilt) * simd::Rotation::from_rotation_y(self.yaw);
        Affine::from_rotation_translation(rotation, simd::vector(self.position).into())
    }

    /// The same, scaled to the height of its look.
    pub fn transform(&self, costume: &Costume) -> Affine {
        let mut transform = self.placement();
        transform.matrix3 *= costume.scale;
        transform
    }

    /// Kills it with a push of this velocity, or throws its corpse. Returns whether it was alive.
    pub fn strike(&mut self, push: Vec3) -> bool {
        /// A corpse takes this fraction of a push, since it lies on the ground.
        const CORPSE_FRACTION: f32 = 0.5;

        let was_alive = !self.action.is_dead();
        if was_alive {
            let velocity = (push + std::mem::take(&mut self.velocity)).cap_magnitude(MAX_SPEED);
            self.action = Action::Struck {
                velocity: velocity.into(),
            };
        } else if !matches!(self.action, Action::Struck { .. }) {
            let push = push.cap_magnitude(MAX_SPEED) * CORPSE_FRACTION;
            self.velocity = Vec3::new(push.x, 0.0, push.z);
            self.footing.launch(push.y);
        }
        was_alive
    }

    /// Has a corpse lie on the ground under it, in the last pose of a recorded fall.
    pub fn lie_in_recorded_pose(&mut self) {
        self.action = Action::Fallen(Fall::over());
        self.playhead.show(Showing::Death);
        self.playhead.cut();
        self.teleport(self.position);
    }

    /// Puts it somewhere else, where it knows nothing of the level.
    pub fn teleport(&mut self, position: Vec3) {
        self.position = position;
        self.footing = Footing::default();
    }

    /// Has it turn toward a direction, unless that is vertical or zero. One that has yet to be drawn
    /// faces it at once.
    pub fn turn_toward(&mut self, direction: Vec3) {
        if direction.xz().norm_squared() > 0.0 {
            self.wanted_yaw = direction.x.atan2(direction.z);
        }
        if self.costume.is_none() {
            self.yaw = self.wanted_yaw;
        }
    }
}

/// A copy has only what is saved, as after a load.
impl Clone for MemberState {
    fn clone(&self) -> Self {
        Self {
            yaw: self.yaw,
            wanted_yaw: self.wanted_yaw,
            velocity: self.velocity,
            action: self.action.clone(),
            is_summoned: self.is_summoned,
            ..Self::new(self.position, self.look.clone())
        }
    }
}

/// Stores a vector as three numbers.
mod as_array {
    use crate::math::Vec3;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(vector: &Vec3, serializer: S) -> Result<S::Ok, S::Error> {
        <[f32; 3]>::from(*vector).serialize(serializer)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Vec3, D::Error> {
        <[f32; 3]>::deserialize(deserializer).map(Vec3::from)
    }
}
