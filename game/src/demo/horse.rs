//! The [`Horse`] script: riding, mounting and trampling.
//!
//! The horse and its rider are each the child of a capsule, the rigid body that moves them. `tell`
//! calls a closure with a node's script of the closure's type, and does nothing if there is none.
//! `ease(rate, dt)` is the fraction of the way to a goal to cover in one tick, for exponential
//! smoothing.

use super::{
    acting::Motion, animator::Animator, fighter::Fighter, level, opponent::Opponent, prelude::*,
    steps::Steps, throng::Throng,
};
use dollworks::skeleton::BoneAttachment;
use fyrox::scene::{
    collider::Collider,
    rigidbody::{RigidBody, RigidBodyType},
};

/// How quickly the horse turns and gathers speed, per second.
const RESPONSE_RATE: f32 = 3.5;
/// How far ahead of the horse's origin its chest is, in metres.
const CHEST_OFFSET: f32 = 0.6;
/// How far ahead of the horse's origin its rump is, in metres.
const RUMP_OFFSET: f32 = -0.4;

/// How far to the horse's left a rider steps down, in metres.
const DISMOUNT_DISTANCE: f32 = 1.0;
/// How high above the hooves a rider is let go, in metres.
const DISMOUNT_HEIGHT: f32 = 0.6;
/// The room that a rider who steps down needs from a wall, in metres.
const DISMOUNT_CLEARANCE: f32 = 0.35;

/// The horse tramples at more than this many times its walking speed.
const TRAMPLE_SPEED_FACTOR: f32 = 2.0;
/// How far ahead of the horse's origin the trampled area is centred, in metres.
const TRAMPLE_OFFSET: f32 = 0.8;
/// The radius of the trampled area, in metres.
const TRAMPLE_RADIUS: f32 = 0.9;
/// The push comes from where that area was this many seconds ago, so victims fly forwards.
const TRAMPLE_LAG_SECONDS: f32 = 0.15;
/// The strength of the push is the horse's speed, up to this.
const MAX_TRAMPLE_STRENGTH: f32 = 12.0;

/// Carries the player, and knocks down whoever it gallops into. Put it above the model, under a
/// capsule.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a407")]
#[visit(optional)]
pub struct Horse {
    /// The speed of walking, in metres per second.
    #[reflect(min_value = 0.0, max_value = 30.0, step = 0.1)]
    pub walk_speed: InheritableVariable<f32>,
    /// The speed of galloping, in metres per second.
    #[reflect(min_value = 0.0, max_value = 30.0, step = 0.1)]
    pub gallop_speed: InheritableVariable<f32>,
    /// The upward speed of a jump, in metres per second.
    #[reflect(min_value = 0.0, max_value = 30.0, step = 0.1)]
    pub jump_speed: InheritableVariable<f32>,
    /// The bone that the rider sits on.
    pub saddle: InheritableVariable<String>,
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    state: Runtime<HorseState>,
}

/// What a [`Horse`] works out while the game runs.
#[derive(Default)]
struct HorseState {
    walker: Walker,
    /// The velocity that the rider asks for in this tick.
    wanted_velocity: Vec3,
    /// The upward speed of a jump that the rider asks for in this tick, or 0.
    wanted_jump_speed: f32,
    /// The forward speed, which eases towards the wanted one, in metres per second.
    speed: f32,
    steps: Steps,
}

impl Default for Horse {
    fn default() -> Self {
        Self {
            walk_speed: 1.6.into(),
            gallop_speed: 7.0.into(),
            jump_speed: 5.0.into(),
            saddle: "Saddle".to_owned().into(),
            state: Runtime::default(),
        }
    }
}

impl Horse {
    /// Steers the horse for one tick. A `movement` of length 1 asks for full speed.
    pub(super) fn urge(&mut self, movement: Vec3, slowly: bool, jump: bool) {
        let speed = if slowly {
            *self.walk_speed
        } else {
            *self.gallop_speed
        };
        self.state.wanted_velocity = movement * speed;
        self.state.wanted_jump_speed = if jump { *self.jump_speed } else { 0.0 };
    }

    /// Seats a rider. The Bone Attachment on the rider's capsule then holds it in the saddle.
    pub(super) fn mount(graph: &mut Graph, horse: Handle<Node>, rider: Handle<Node>) {
        let Some(saddle) = script::<Self>(graph, horse).map(|horse| horse.saddle.to_string())
        else {
            return;
        };
        let capsule = graph[rider].parent();
        tell(graph, capsule, |seat: &mut BoneAttachment| {
            // The host is the character whose bone the attachment follows.
            *seat.host = horse;
            *seat.bone = saddle;
        });
        graph[rider]
            .local_transform_mut()
            .set_rotation(Quat::identity());

        let collides = false;
        enable_colliders(graph, capsule, collides);
        if let Ok(body) = graph.try_get_mut_of_type::<RigidBody>(capsule) {
            body.set_body_type(RigidBodyType::Static);
            body.set_lin_vel(Vec3::zeros());
        }
    }

    /// Frees a rider from the saddle. With `step_down`, the rider is put on the horse's left.
    /// Without it, as for a rider who is thrown off, the rider stays where the fall began.
    pub(super) fn dismount(
        graph: &mut Graph,
        horse: Handle<Node>,
        rider: Handle<Node>,
        step_down: bool,
    ) {
        let capsule = graph[rider].parent();
        tell(graph, capsule, BoneAttachment::detach);
        let collides = true;
        enable_colliders(graph, capsule, collides);
        if !step_down {
            return;
        }

        let start = place_of(graph, horse) + Vec3::y() * DISMOUNT_HEIGHT;
        let left = Vec3::y().cross(&walker::facing(graph, horse));
        let room =
            level::clear_distance(graph, start, left, DISMOUNT_DISTANCE + DISMOUNT_CLEARANCE);
        let world_position = start + left * (room - DISMOUNT_CLEARANCE);

        // The capsule stays under the saddle until the attachment's next update.
        let world_to_parent = math::inverse(&math::world_transform(graph, graph[capsule].parent()));
        graph[capsule]
            .local_transform_mut()
            .set_position(math::point(&world_to_parent, world_position));
    }

    /// Returns the points on the ground under the horse's chest and under its rump.
    pub(super) fn chest_and_rump(graph: &Graph, horse: Handle<Node>) -> [Vec3; 2] {
        // `place_of` gives a node's world position, which for the horse is on the ground.
        let position = place_of(graph, horse);
        let ahead = walker::facing(graph, horse);
        [CHEST_OFFSET, RUMP_OFFSET].map(|offset| position + ahead * offset)
    }

    /// Knocks down the opponents who stand near `centre`.
    fn trample(&self, graph: &mut Graph, centre: Vec3) {
        let victims: Vec<_> = Opponent::all(graph)
            .filter(|&opponent| {
                Fighter::is_up(graph, opponent)
                    && (place_of(graph, opponent) - centre).norm() < TRAMPLE_RADIUS
            })
            .collect();
        let blast = Blast {
            point: centre - self.state.walker.velocity * TRAMPLE_LAG_SECONDS,
            strength: self.state.speed.min(MAX_TRAMPLE_STRENGTH),
            // With no radius, the push does not fade with distance.
            radius: 0.0,
            lift: 0.0,
        };
        for victim in victims {
            tell(graph, victim, |ragdoll: &mut RagdollController| {
                ragdoll.knock_down_with(blast)
            });
        }
    }
}

fn enable_colliders(graph: &mut Graph, capsule: Handle<Node>, enable: bool) {
    for child in graph[capsule].children().to_vec() {
        if graph[child].cast::<Collider>().is_some() {
            graph[child].set_enabled(enable);
        }
    }
}

impl ScriptTrait for Horse {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        let horse = ctx.handle;
        let dt = ctx.dt;
        let state = &mut *self.state;
        let wanted_velocity = std::mem::take(&mut state.wanted_velocity);
        let jump_speed = std::mem::take(&mut state.wanted_jump_speed);

        // A horse goes where it faces, and takes a while to turn and to gather speed.
        walker::turn_towards(graph, horse, wanted_velocity, ease(RESPONSE_RATE, dt));
        state.speed += (wanted_velocity.norm() - state.speed) * ease(RESPONSE_RATE, dt);
        let ahead = walker::facing(graph, horse);
        // The walker drives the capsule. `FLOORS` has the collision groups that it walks on.
        let velocity = ahead * state.speed;
        state
            .walker
            .walk(graph, horse, velocity, jump_speed, level::FLOORS, dt);
        let [chest, _] = Self::chest_and_rump(graph, horse);
        // Keep the chest from walking into an opponent.
        Throng::hold_back(graph, horse, chest, dt);

        // Play the sound "hoof" whenever one of these bones lands.
        let hooves = ["LeftForeHoof", "RightForeHoof"];
        state
            .steps
            .listen(graph, horse, hooves, &state.walker, "hoof");
        let motion = Motion {
            velocity: state.walker.velocity,
            ..Motion::default()
        };
        tell(graph, horse, |animator: &mut Animator| {
            animator.set_motion(motion)
        });

        if motion.velocity.norm() > TRAMPLE_SPEED_FACTOR * *self.walk_speed {
            let centre = place_of(graph, horse) + ahead * TRAMPLE_OFFSET;
            self.trample(graph, centre);
        }
        Ok(())
    }
}
