//! Moves the members of a crowd on by one tick.

use super::{
    body::Body,
    characters::{NearMember, NearRules},
    falls::Fall,
    member::{Action, Member, MemberState},
    playhead::Showing,
    roster::Roster,
    script::{CrowdChange, CrowdEvent},
};
use crate::{
    character::SceneState,
    math::{self, Quat, Vec3},
    problem::{Problem, ProblemKind, Problems},
    ray,
};
use dollworks_core::{
    crowd::{Neighbourhood, Steering, Walker},
    ray::CastRay,
};
use fyrox::{
    asset::manager::ResourceManager,
    core::pool::Handle,
    scene::{Scene, collider::BitMask, node::Node},
    script::ScriptMessageSender,
};
use std::f32::consts::{PI, TAU};

/// How fast a member turns, in radians per second.
const TURN_SPEED: f32 = 7.0;
/// A member looks at its neighbours once in this many ticks. They take turns, or a dense horde would make
/// every such tick a long one.
const SEPARATION_TICKS: usize = 6;
/// How quickly a thrown corpse slows on the ground, in metres per second squared.
const SLIDING_FRICTION: f32 = 8.0;
/// How quickly a corpse comes to lie along a slope, per second.
const TILT_EASE_RATE: f32 = 4.0;

/// How far a member goes between two probes of the level, as a fraction of its distance from the
/// camera. What it misses then covers about as many pixels anywhere.
const PROBE_DISTANCE_FRACTION: f32 = 0.03;
/// The limits of that distance, in metres.
const MIN_PROBE_DISTANCE: f32 = 0.25;
const MAX_PROBE_DISTANCE: f32 = 2.5;

/// The scene and its shared state, lent to a crowd for its update.
pub(super) struct CrowdTick<'a> {
    pub scene: &'a mut Scene,
    pub shared: &'a mut SceneState,
    pub resources: &'a ResourceManager,
    pub sender: &'a ScriptMessageSender,
    /// The node of the Crowd script.
    pub crowd: Handle<Node>,
    /// The length of the tick, in seconds.
    pub dt: f32,
}

impl CrowdTick<'_> {
    /// Sends an event to the game.
    pub fn announce(&self, member: Member, change: CrowdChange) {
        self.sender.send_global(CrowdEvent {
            crowd: self.crowd,
            member,
            change,
        });
    }
}

/// What the members move among.
pub(super) struct Surroundings<'a> {
    /// The position of each enabled camera.
    pub eyes: &'a [Vec3],
    /// The collision groups of the level.
    pub level: BitMask,
    pub near_rules: &'a NearRules,
}

/// The members that should be full characters.
#[derive(Default)]
pub(super) struct Wanted {
    pub near: Vec<NearMember>,
    pub summoned: Vec<Member>,
    /// The corpses that have loot to drop.
    pub owing_loot: Vec<Member>,
}

/// Works out how the living members whose turn it is should give way to the others.
pub(super) fn keep_apart(
    roster: &mut Roster,
    neighbourhood: &mut Neighbourhood,
    spacing: f32,
    tick_number: u64,
) {
    let is_alive = |state: &MemberState| !state.action.is_dead();
    if spacing > 0.0 {
        neighbourhood.fill(
            spacing,
            roster
                .iter()
                .filter(|(_, state)| is_alive(state))
                .map(|(_, state)| Walker {
                    position: state.position,
                    velocity: state.real_velocity,
                }),
        );
    }
    for (index, (_, state)) in roster
        .iter_mut()
        .filter(|(_, state)| is_alive(state))
        .enumerate()
        .skip((tick_number % SEPARATION_TICKS as u64) as usize)
        .step_by(SEPARATION_TICKS)
    {
        state.steering = if spacing > 0.0 {
            neighbourhood.steer(index, state.velocity)
        } else {
            Steering::default()
        };
    }
}

/// Moves and animates every member that has a costume, and lists those that should be characters.
pub(super) fn advance(
    tick: &CrowdTick,
    roster: &mut Roster,
    bodies: &mut [Body],
    surroundings: &Surroundings,
    clip_problems: &mut Problems,
) -> Wanted {
    let graph = &tick.scene.graph;
    let cast_ray = |origin, direction, length| {
        ray::level_hit(graph, origin, direction, length, surroundings.level)
    };

    let mut wanted = Wanted::default();
    let mut clip_refusals = Vec::new();
    for (member, state) in roster.iter_mut() {
        let Some(costume) = &state.costume else {
            continue;
        };
        let (scale, has_loot) = (costume.scale, costume.has_loot);
        let body = &mut bodies[usize::from(costume.body)];
        let distances = surroundings
            .eyes
            .iter()
            .map(|eye| (eye - state.position).norm());
        let distance = distances.reduce(f32::min);
        let mover = Mover {
            dt: tick.dt,
            probe_distance: distance
                .map_or(0.0, |distance| distance * PROBE_DISTANCE_FRACTION)
                .clamp(MIN_PROBE_DISTANCE, MAX_PROBE_DISTANCE),
            cast_ray: &cast_ray,
        };

        if !state.action.is_dead() {
            let speed = mover.walk(state) / scale;
            if let Err(reason) = choose_loop(state, body, speed)
                && !clip_refusals.contains(&reason)
            {
                clip_refusals.push(reason);
            }
            state.playhead.advance(body, speed, tick.dt);
        } else if state.character.is_none() {
            mover.fall(member, state, body);
        }

        let owes_loot = has_loot && state.action.is_dead() && state.character.is_none();
        let may_be_character = || state.character.is_some() || state.is_settled(bodies);
        if state.is_summoned && may_be_character() {
            wanted.summoned.push(member);
        } else if owes_loot && may_be_character() {
            wanted.owing_loot.push(member);
        } else if let Some(distance) = distance {
            wanted
                .near
                .extend(surroundings.near_rules.candidate(member, state, distance));
        }
    }

    let as_problem = |reason: &String| {
        let message = format!("a member cannot play a clip: {reason}");
        Problem::new(ProblemKind::BadSetting, graph[tick.crowd].name(), message)
    };
    clip_problems.replace((), &Vec::from_iter(clip_refusals.iter().map(as_problem)));
    wanted
}

/// Has a living member show its clip, or else the gait for its speed.
fn choose_loop(state: &mut MemberState, body: &mut Body, speed: f32) -> Result<(), String> {
    let Action::Playing(name) = &state.action else {
        state.playhead.follow_speed(body, speed);
        return Ok(());
    };
    match body.clip_index(name) {
        Ok(clip) => {
            state.playhead.show(Showing::Clip(clip));
            Ok(())
        }
        Err(reason) => {
            state.playhead.follow_speed(body, speed);
            Err(reason)
        }
    }
}

/// Moves one member through the level.
struct Mover<'a> {
    dt: f32,
    probe_distance: f32,
    cast_ray: CastRay<'a>,
}

impl Mover<'_> {
    /// Moves and turns a living member, and returns the speed at which its feet should go.
    fn walk(&self, state: &mut MemberState) -> f32 {
        self.turn(state);
        let velocity = state.steering.velocity(state.velocity);
        state.real_velocity = Vec3::zeros();
        if state.character.is_some() && velocity == Vec3::zeros() {
            // The game may be moving the character by itself, away from the ground that is known.
            state.teleport(state.position);
            return 0.0;
        }

        let before = state.position;
        self.step(state, velocity * self.dt);
        if self.dt > 0.0 {
            state.real_velocity = (state.position - before) / self.dt;
        }
        let is_walking = state.velocity != Vec3::zeros();
        if is_walking {
            state.real_velocity.xz().norm()
        } else {
            0.0
        }
    }

    /// Moves a dead member on through its fall, or along the ground if its corpse has been thrown.
    fn fall(&self, member: Member, state: &mut MemberState, body: &Body) {
        if let Action::Struck { velocity } = state.action {
            if body.falls.is_empty() {
                return;
            }
            let (fall, yaw) =
                Fall::choose(state.yaw, velocity.into(), 2.0 * member.variation() - 1.0);
            state.action = Action::Fallen(fall);
            state.wanted_yaw = yaw;
            state.playhead.show(Showing::Death);
        }
        // A copy of a crowd lacks its characters, and a body's file may have got other bones since a save.
        let has_lost_pose = match &state.action {
            Action::DeadAsCharacter => true,
            Action::Lying(matrices) => matrices.len() != body.baked.bones.count(),
            _ => false,
        };
        if has_lost_pose {
            state.lie_in_recorded_pose();
        }
        let speed = 0.0;
        state.playhead.advance(body, speed, self.dt);
        self.turn(state);

        let is_sliding = state.is_sliding();
        let mut step = state.velocity * self.dt;
        if !state.footing.is_airborne() {
            state.velocity -= state.velocity.cap_magnitude(SLIDING_FRICTION * self.dt);
        }
        match &mut state.action {
            Action::Fallen(fall) => {
                let travel = fall.advance(&body.falls, self.dt);
                if travel != Vec3::zeros() {
                    step += Quat::new(Vec3::y() * state.wanted_yaw) * travel;
                }
                let normal = state.footing.ground_normal();
                if normal != Vec3::y() || state.tilt != Quat::identity() {
                    state.tilt = math::blend(
                        state.tilt,
                        math::arc(Vec3::y(), normal),
                        math::ease(TILT_EASE_RATE, self.dt),
                    );
                }
            }
            // It lies as physics left it, perhaps on other corpses, and stays there until it is thrown.
            _ if !is_sliding => return,
            _ => {}
        }
        // A body that lies reaches further from its hips than one that stands.
        let reach = body.height / 2.0;
        state.position = state.footing.advance(
            state.position,
            step,
            reach,
            self.dt,
            self.probe_distance,
            self.cast_ray,
        );
    }

    fn step(&self, state: &mut MemberState, step: Vec3) {
        /// How far a living member stays from a wall, in metres.
        const RADIUS: f32 = 0.3;

        state.position = state.footing.advance(
            state.position,
            step,
            RADIUS,
            self.dt,
            self.probe_distance,
            self.cast_ray,
        );
    }

    fn turn(&self, state: &mut MemberState) {
        if state.yaw == state.wanted_yaw {
            return;
        }
        let remaining = (state.wanted_yaw - state.yaw + PI).rem_euclid(TAU) - PI;
        let max_turn = TURN_SPEED * self.dt;
        state.yaw = if remaining.abs() <= max_turn {
            state.wanted_yaw
        } else {
            state.yaw + max_turn.copysign(remaining)
        };
    }
}
