//! One character's springs through time: whole steps at any frame rate, no whip at a jump, and sleep.

use super::{
    plan::Plan,
    solver::{Plane, STEP, Step, Surroundings, Tail},
};
use crate::{
    math::{self, Vec3},
    pose::LocalPose,
    prefetch,
    rig::Skeleton,
    simd::{self, Affine, Vector},
};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};
use std::sync::Arc;

// In seconds.
/// Chains go through a longer tick without swinging.
const LONGEST_TICK: f32 = 8.5 * STEP;
/// On a still character, chains are damped from the first of these, and are asleep at the second.
const CALM: [f32; 2] = [0.9, 1.7];
const SLACKENING: f32 = 0.4;

pub(crate) struct Swing {
    plan: Arc<Plan>,
    /// One for each of the plan's frames, and one for each of its joints.
    frame_nodes: Vec<Handle<Node>>,
    nodes: Vec<Handle<Node>>,
    feet: Vec<Handle<Node>>,
    tails: Vec<Tail>,
    /// Each frame's world transform at the last tick, and at the last whole step. Empty until it has started.
    frames: Vec<Affine>,
    stepped: Vec<Affine>,
    /// Each carrier's velocity in the last tick.
    velocities: Vec<Vector>,
    /// The joints that it takes over from an earlier plan, by id.
    inherited: Vec<(u32, Tail)>,
    /// Whether the last tick was a jump, so that the speeds are not yet known.
    has_jumped: bool,
    around: Surroundings,
    slack: f32,
    // In seconds.
    since_step: f32,
    since_move: f32,
    clock: f32,
}

impl Swing {
    /// Joints that `old` has too go on as they were.
    pub fn new(
        plan: Arc<Plan>,
        host: &Skeleton,
        nodes: Vec<Handle<Node>>,
        old: Option<Self>,
    ) -> Self {
        let started = old.as_ref().filter(|old| !old.frames.is_empty());
        let tails = started
            .iter()
            .flat_map(|old| old.plan.joints.iter().zip(&old.tails));
        Self {
            frame_nodes: plan.frames.iter().map(|own| host.nodes[own.0]).collect(),
            nodes,
            feet: plan.feet.iter().map(|&own| host.nodes[own]).collect(),
            tails: vec![Tail::default(); plan.joints.len()],
            frames: Vec::new(),
            stepped: Vec::new(),
            velocities: vec![Vector::ZERO; plan.carriers.len()],
            inherited: tails
                .filter(|own| own.0.spring.is_some())
                .map(|(joint, &tail)| (joint.id, tail))
                .collect(),
            has_jumped: false,
            around: Surroundings::default(),
            slack: 0.0,
            since_step: 0.0,
            since_move: 0.0,
            clock: old.as_ref().map_or(0.0, |old| old.clock),
            plan,
        }
    }

    pub fn is_asleep(&self) -> bool {
        self.since_move >= CALM[1]
    }

    /// Whether it sleeps on a corpse that has not moved. This reads only one node for each carrier.
    pub fn lies_still(&self, graph: &Graph) -> bool {
        let is_there = |&carrier: &usize| {
            let node = graph.try_get_node(self.frame_nodes[carrier]);
            node.is_ok_and(|node| {
                self.is_near(
                    &simd::affine(&node.global_transform()),
                    &self.frames[carrier],
                )
            })
        };
        self.around.is_limp && self.is_asleep() && self.plan.carriers.iter().all(is_there)
    }

    /// `ground` gives a point and a normal of what is under a place, within a distance. Returns false if a node is gone.
    pub fn advance(
        &mut self,
        graph: &mut Graph,
        around: Surroundings,
        ground: impl Fn(&Graph, Vec3, f32) -> Option<[Vec3; 2]>,
        dt: f32,
    ) -> bool {
        prefetch::value(&self.tails[..]);
        prefetch::value(&self.frames[..]);
        prefetch::transforms(graph, self.frame_nodes.iter().copied());
        let Some(frames) = self.read(graph) else {
            return false;
        };
        prefetch::transforms(graph, self.nodes.iter().copied());
        if !frames
            .iter()
            .all(|own| own.is_finite() && own.matrix3.determinant().abs() > 1e-30)
        {
            (self.frames, self.since_move) = (Vec::new(), 0.0);
            return true;
        }
        let plan = self.plan.clone();
        let plays = !around.is_limp && !plan.clips.is_empty();
        let is_same = !self.frames.is_empty()
            && frames
                .iter()
                .zip(&self.frames)
                .all(|(a, b)| self.is_near(a, b));
        let is_calm = is_same
            && !plays
            && around.wind == Vec3::zeros()
            && (around.gravity, around.is_limp) == (self.around.gravity, self.around.is_limp);
        self.since_move = if is_calm { self.since_move + dt } else { 0.0 };
        self.clock += if plays { dt } else { 0.0 };
        self.around = around;
        let played = self.played();
        if !self.is_asleep() && (dt > 0.0 || !is_same) {
            // A slow creep must add up until it counts.
            let frames = if is_same { self.frames.clone() } else { frames };
            let under = |&carrier: &usize| {
                let found = ground(
                    graph,
                    simd::vec3(frames[carrier].translation),
                    3.0 * self.metre(&frames),
                );
                found.map(|plane| plane.map(simd::vector))
            };
            let grounds = match around.is_limp {
                true => plan.carriers.iter().map(under).collect(),
                false => vec![self.floor(graph, &frames); plan.carriers.len()],
            };
            let change = dt / SLACKENING;
            self.slack += (f32::from(around.is_limp) - self.slack).clamp(-change, change);
            let step = Step {
                plan: &plan,
                frames: &frames,
                frames_before: &frames,
                played: &played,
                grounds: &grounds,
                around,
                slack: self.slack,
                liveliness: 1.0
                    - 0.5 * ((self.since_move - CALM[0]) / (CALM[1] - CALM[0])).clamp(0.0, 1.0),
                share: 1.0,
                haste: None,
            };
            self.go(step, dt);
            self.frames = frames;
        }
        self.write(graph, &played)
    }

    fn read(&self, graph: &Graph) -> Option<Vec<Affine>> {
        let mut frames = Vec::with_capacity(self.frame_nodes.len());
        graph.is_valid_handle(self.frame_nodes[0]).then_some(())?;
        frames.push(simd::affine(&math::world_transform(
            graph,
            self.frame_nodes[0],
        )));
        for (&node, &(_, parent)) in self.frame_nodes.iter().zip(&self.plan.frames).skip(1) {
            frames.push(
                frames[parent]
                    * simd::affine(&graph.try_get_node(node).ok()?.local_transform().matrix()),
            );
        }
        Some(frames)
    }

    /// The plane that a living character's model stands on. A rider has none, since its feet reach lower.
    fn floor(&self, graph: &Graph, frames: &[Affine]) -> Option<Plane> {
        let (root, [point, up], metre) = (&frames[0], self.plan.floor, self.metre(frames));
        let (point, up) = (
            root.transform_point3a(point),
            (root.matrix3 * up).try_normalize()?,
        );
        let is_under = |place: Vector, height: f32| (place - point).dot(up) < height * metre;
        let is_low = self
            .plan
            .carriers
            .iter()
            .any(|&own| is_under(frames[own].translation, 0.6));
        let mut feet = self
            .feet
            .iter()
            .map(|&foot| simd::affine(&math::world_transform(graph, foot)).translation);
        (!(is_low && feet.any(|foot| is_under(foot, -0.1)))).then_some([point, up])
    }

    /// A metre on a body of human size, in the world.
    fn metre(&self, frames: &[Affine]) -> f32 {
        self.plan.size * frames[0].matrix3.x_axis.length()
    }

    fn is_near(&self, a: &Affine, b: &Affine) -> bool {
        const STILL: f32 = 1e-4;
        let rounding = 1e-6 * b.translation.abs().max_element();
        a.translation
            .abs_diff_eq(b.translation, STILL * self.metre(&self.frames) + rounding)
            && a.matrix3
                .abs_diff_eq(b.matrix3, 2.0 * STILL * b.matrix3.x_axis.length())
    }

    /// Each joint that an item's clip turns. What the clip adds to the item's own rest is added to the host's.
    fn played(&self) -> Vec<(usize, LocalPose)> {
        let mut played = Vec::new();
        for playing in &self.plan.clips {
            let mut locals = playing.made.clone();
            playing
                .clip
                .pose(self.clock % playing.clip.length().max(STEP), &mut locals);
            for &(joint, bone) in &playing.joints {
                let (rest, made, now) = (
                    self.plan.joints[joint].rest,
                    playing.made[bone],
                    locals[bone],
                );
                let (turn, growth) = (
                    rest.rotation * made.rotation.inverse(),
                    rest.scale.component_div(&made.scale),
                );
                let local = LocalPose {
                    position: rest.position
                        + turn * (now.position - made.position) * growth.abs().mean(),
                    rotation: turn * now.rotation,
                    scale: now.scale.component_mul(&growth),
                };
                played.push((joint, if local.is_finite() { local } else { rest }));
            }
        }
        played
    }

    fn go(&mut self, step: Step, dt: f32) {
        /// In radians. A joint that is carried through a larger change of its lean is far from its rest.
        const UPSET: f32 = 0.5;
        if self.frames.is_empty() {
            return self.settle(step);
        }
        let (jumps, down) = (
            self.jumps(step.frames, dt),
            simd::vector(step.around.gravity),
        );
        if !std::mem::replace(&mut self.has_jumped, jumps) && !jumps {
            return self.run(step, dt);
        }
        let is_upset = |&own: &usize| {
            let [a, b] = [&self.frames[own], &step.frames[own]]
                .map(|frame| frame.matrix3.transpose().mul_vec3a(down));
            a.dot(b) < UPSET.cos() * a.length() * b.length()
        };
        if jumps && step.plan.carriers.iter().any(is_upset) {
            return self.settle(step);
        }
        for (joint, tail) in step.plan.joints.iter().zip(&mut self.tails) {
            let Some(spring) = &joint.spring else {
                continue;
            };
            let [before, now] =
                [&self.frames, step.frames].map(|frames| frames[step.plan.carriers[joint.carrier]]);
            let rigid = now.transform_point3a(spring.tail);
            let offset = now.matrix3 * (before.matrix3.inverse() * (tail.place - tail.rigid));
            let velocity = (rigid - before.transform_point3a(spring.tail))
                * if dt > 0.0 { STEP / dt } else { 0.0 };
            (tail.place, tail.rigid, tail.velocity) = (rigid + offset, rigid, velocity);
        }
        self.resume(step);
    }

    /// Whether a carrier has moved as no body does.
    fn jumps(&mut self, frames: &[Affine], dt: f32) -> bool {
        // In metres and radians: the most in one second, and what is allowed in any tick.
        let (surprise, turn) = (
            (9.0 * dt).max(0.1) * self.metre(frames),
            (25.0 * dt).clamp(0.6, 1.5),
        );
        let (least_cos, mut jumps) = (turn.cos(), !(f32::MIN_POSITIVE..LONGEST_TICK).contains(&dt));
        for (&carrier, velocity) in self.plan.carriers.iter().zip(&mut self.velocities) {
            let (before, now) = (&self.frames[carrier], &frames[carrier]);
            let moved = now.translation - before.translation;
            let turns = |axis: usize| {
                let (a, b) = (before.matrix3.col(axis), now.matrix3.col(axis));
                a.dot(b) < least_cos * a.length_squared().max(b.length_squared())
            };
            jumps |= (moved - *velocity * dt).length() > surprise || turns(0) || turns(1);
            *velocity = if dt > 0.0 { moved / dt } else { Vector::ZERO };
        }
        jumps
    }

    /// Takes the whole steps that are due, and looks ahead for the rest of the tick.
    fn run(&mut self, step: Step, dt: f32) {
        const ROUNDING: f32 = 1e-3;
        // At the steps' own rate there is no need to look ahead, once the two are in time again.
        if (dt / STEP - (dt / STEP).round().max(1.0)).abs() < ROUNDING {
            self.since_step = 0.0;
        }
        let steps = (self.since_step + dt) / STEP;
        let whole = (steps + ROUNDING).floor();
        for count in 1..=whole as u32 {
            let share = (count as f32 * STEP - self.since_step) / dt;
            let between = |(a, b): (&Affine, &Affine)| Affine {
                matrix3: a.matrix3 * (1.0 - share) + b.matrix3 * share,
                translation: a.translation.lerp(b.translation, share),
            };
            let frames: Vec<_> = match share < 1.0 - ROUNDING {
                true => self.frames.iter().zip(step.frames).map(between).collect(),
                false => step.frames.into(),
            };
            Step {
                frames: &frames,
                frames_before: &self.stepped,
                ..step
            }
            .take(&mut self.tails);
            self.stepped = frames;
        }
        self.since_step = if steps - whole > ROUNDING {
            (steps - whole) * STEP
        } else {
            0.0
        };
        if self.since_step > 0.0 {
            Step {
                frames_before: &self.stepped,
                share: steps - whole,
                ..step
            }
            .take(&mut self.tails);
        }
    }

    /// Puts each joint where it would come to rest.
    fn settle(&mut self, step: Step) {
        const STEPS: usize = 40;
        const HASTE: f32 = 6.0;
        self.slack = f32::from(step.around.is_limp);
        for (joint, tail) in step.plan.joints.iter().zip(&mut self.tails) {
            let carrier = &step.frames[step.plan.carriers[joint.carrier]];
            let rigid = joint
                .spring
                .as_ref()
                .map_or(Vector::ZERO, |own| carrier.transform_point3a(own.tail));
            *tail = Tail {
                place: rigid,
                rigid,
                stepped: simd::rotation(joint.rest.rotation),
                ..Tail::default()
            };
        }
        let step = Step {
            slack: self.slack,
            ..step
        };
        (0..STEPS).for_each(|_| {
            Step {
                haste: Some(HASTE),
                ..step
            }
            .take(&mut self.tails)
        });
        for (id, old) in std::mem::take(&mut self.inherited) {
            if let Some((_, tail)) = step
                .plan
                .joints
                .iter()
                .zip(&mut self.tails)
                .find(|own| own.0.id == id)
            {
                tail.place = tail.rigid + old.place - old.rigid;
            }
        }
        self.has_jumped = true;
        self.resume(step);
    }

    fn resume(&mut self, step: Step) {
        (self.since_step, self.stepped) = (0.0, step.frames.into());
        Step { share: 0.0, ..step }.take(&mut self.tails);
    }

    /// A clip that keys a still bone puts it back on each tick, so sleeping joints are written too.
    fn write(&mut self, graph: &mut Graph, played: &[(usize, LocalPose)]) -> bool {
        let mut played = played.iter().peekable();
        for (place, ((joint, tail), &node)) in self
            .plan
            .joints
            .iter()
            .zip(&self.tails)
            .zip(&self.nodes)
            .enumerate()
        {
            let Ok(node) = graph.try_get_node_mut(node) else {
                return false;
            };
            if let Some((_, local)) = played.next_if(|own| own.0 == place) {
                if LocalPose::of(node.local_transform()) != *local {
                    local.apply(node.local_transform_mut());
                }
            } else if !tail.rotation.is_finite() {
                self.frames.clear();
            } else if joint.spring.is_some()
                && **node.local_transform().rotation() != simd::quat(tail.rotation)
            {
                // The engine keeps the matrix, which is quicker to work out while the node is at hand.
                node.local_transform_mut()
                    .set_rotation(simd::quat(tail.rotation))
                    .matrix();
            }
        }
        self.since_move *= f32::from(!self.frames.is_empty());
        true
    }

    /// Puts the joints back as they were modelled.
    pub fn put_back(&self, graph: &mut Graph) {
        for (joint, &node) in self.plan.joints.iter().zip(&self.nodes) {
            graph
                .try_get_node_mut(node)
                .into_iter()
                .for_each(|node| joint.rest.apply(node.local_transform_mut()));
        }
    }
}
