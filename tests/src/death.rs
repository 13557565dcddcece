//! Watches deaths tick by tick, and measures both the bodies and the bones that are drawn.

use crate::{prelude::*, world::World};
use fyrox::{
    core::algebra::{Isometry3, Point3},
    scene::{graph::Graph, joint::Joint},
};
use std::ops::RangeInclusive;

/// The worst of each, in millimetres, degrees and seconds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Figures {
    /// Between the two bodies of a joint.
    pub gap: f32,
    pub gap_at_rest: f32,
    /// The change in the distance between two jointed bones.
    pub bone_stretch: f32,
    /// Between a limb as the bones draw it and its body.
    pub bone_drift: f32,
    /// Of knees and elbows, on the bones.
    pub past_straight: f32,
    pub past_straight_at_rest: f32,
    pub seconds: f32,
}

impl Figures {
    pub fn worst(self, o: Self) -> Self {
        Self {
            gap: self.gap.max(o.gap),
            gap_at_rest: self.gap_at_rest.max(o.gap_at_rest),
            bone_stretch: self.bone_stretch.max(o.bone_stretch),
            bone_drift: self.bone_drift.max(o.bone_drift),
            past_straight: self.past_straight.max(o.past_straight),
            past_straight_at_rest: self.past_straight_at_rest.max(o.past_straight_at_rest),
            seconds: self.seconds.max(o.seconds),
        }
    }

    pub fn fault(&self, gap: f32, past_straight: f32, seconds: f32) -> Option<&str> {
        let checks = [
            (
                self.gap <= gap && self.gap_at_rest <= 2.0,
                "joints came apart",
            ),
            (
                self.bone_stretch <= 0.1 && self.bone_drift <= gap,
                "the drawn bones strayed",
            ),
            (
                self.past_straight <= past_straight && self.past_straight_at_rest <= 1.0,
                "a hinge bent backwards",
            ),
            (self.seconds <= seconds, "it froze late"),
        ];
        checks
            .into_iter()
            .find(|(holds, _)| !holds)
            .map(|(_, fault)| fault)
    }

    #[track_caller]
    pub fn assert_within(&self, gap: f32, past_straight: f32, seconds: f32) {
        assert_eq!(self.fault(gap, past_straight, seconds), None, "{self:?}");
    }

    /// The limits that no death may pass, however rare.
    #[track_caller]
    pub fn assert_whole(&self) {
        assert!(self.gap_at_rest <= 5.0, "it rests torn: {self:?}");
        Self {
            gap_at_rest: 0.0,
            ..*self
        }
        .assert_within(100.0, 35.0, 12.0);
    }
}

struct WatchedJoint {
    pivots: [Handle<Node>; 2],
    /// The joint in each pivot's space.
    anchors: [Point3<f32>; 2],
    bones: [Handle<Node>; 2],
    length: f32,
}

pub struct Watch {
    character: Handle<Node>,
    skeleton: Skeleton,
    pivots: Vec<Handle<Node>>,
    joints: Vec<WatchedJoint>,
    pub figures: Figures,
}

fn pose(graph: &Graph, pivot: Handle<Node>) -> Isometry3<f32> {
    let transform = graph[pivot].local_transform();
    Isometry3::from_parts((**transform.position()).into(), **transform.rotation())
}

impl Watch {
    /// Call it after the tick on which the character fell.
    pub fn new(world: &World, character: Handle<Node>) -> Self {
        Self::once_built(world, character).expect("it did not fall")
    }

    /// `None` while the ragdoll waits for its turn to get bodies.
    pub fn once_built(world: &World, character: Handle<Node>) -> Option<Self> {
        let (graph, tag) = (world.graph(), format!("dollworks:ragdoll {character}"));
        let root = graph.linear_iter().find(|node| node.tag() == tag)?;
        let limbs = graph[character]
            .try_get_script::<RagdollController>()
            .unwrap()
            .limb_shapes(graph);
        let pivots = root.children()[..limbs.len()].to_vec();
        let joints = root
            .children()
            .iter()
            .filter_map(|&node| graph[node].cast::<Joint>())
            .map(|joint| {
                let ends = [joint.body1(), joint.body2()].map(|body| graph[body].parent());
                let bones =
                    ends.map(|end| limbs[pivots.iter().position(|&pivot| pivot == end).unwrap()].0);
                let at = bones.map(|bone| graph[bone].global_position());
                WatchedJoint {
                    pivots: ends,
                    anchors: ends.map(|end| pose(graph, end).inverse() * Point3::from(at[1])),
                    bones,
                    length: (at[1] - at[0]).norm(),
                }
            });
        Some(Self {
            character,
            skeleton: world.skeleton(character),
            joints: joints.collect(),
            pivots,
            figures: Figures::default(),
        })
    }

    /// Call it after each tick. True once the corpse is frozen.
    pub fn look(&mut self, world: &World, dt: f32) -> bool {
        let (graph, figures) = (world.graph(), &mut self.figures);
        let ragdoll = graph[self.character]
            .try_get_script::<RagdollController>()
            .unwrap();
        assert!(
            self.skeleton
                .nodes
                .iter()
                .all(|&bone| math::is_finite(&graph[bone].global_position())),
            "a bone is NaN"
        );
        figures.past_straight_at_rest = past_straight(graph, &self.skeleton);
        figures.past_straight = figures.past_straight.max(figures.past_straight_at_rest);
        if ragdoll.state() == RagdollState::Frozen {
            return true;
        }
        figures.seconds += dt;
        figures.gap_at_rest = 0.0;
        for WatchedJoint {
            pivots,
            anchors,
            bones,
            length,
        } in &self.joints
        {
            let gap =
                (pose(graph, pivots[0]) * anchors[0] - pose(graph, pivots[1]) * anchors[1]).norm();
            let stretch = ((graph[bones[0]].global_position() - graph[bones[1]].global_position())
                .norm()
                - length)
                .abs();
            figures.gap_at_rest = figures.gap_at_rest.max(gap * 1000.0);
            figures.bone_stretch = figures.bone_stretch.max(stretch * 1000.0);
        }
        figures.gap = figures.gap.max(figures.gap_at_rest);
        for ((_, drawn), &pivot) in ragdoll.limb_shapes(graph).iter().zip(&self.pivots) {
            figures.bone_drift = figures
                .bone_drift
                .max((drawn.centre() - pose(graph, pivot).translation.vector).norm() * 1000.0);
        }
        false
    }

    pub fn until_frozen(mut self, world: &mut World, dt: f32) -> Figures {
        while !self.look(world, dt) {
            world.step(dt);
        }
        self.figures
    }
}

/// Worked out from the bones alone: elbows bend ahead, and knees behind.
fn past_straight(graph: &Graph, skeleton: &Skeleton) -> f32 {
    let rig = &skeleton.rig;
    let ahead = rig.humanoid.stance(rig).unwrap() * Vec3::z();
    let arms = Role::ARMS.map(|[_, a, b, c]| ([a, b, c], ahead));
    let legs = Role::LEGS.map(|[a, b, c, _]| ([a, b, c], -ahead));
    let limbs = arms
        .into_iter()
        .chain(legs)
        .filter(|(roles, _)| rig.humanoid.bone(roles[2]).is_some());
    let angles = limbs.map(|(roles, toward)| {
        let bones = roles.map(|role| rig.humanoid.bone(role).unwrap());
        let to_world = graph[skeleton.nodes[bones[0]]].global_transform()
            * math::inverse(&rig.bones[bones[0]].bind);
        let axis = to_world
            .transform_vector(
                &(rig.bind_position(bones[1]) - rig.bind_position(bones[0])).cross(&toward),
            )
            .normalize();
        let [a, b, c] = bones.map(|bone| graph[skeleton.nodes[bone]].global_position());
        let bend = (b - a)
            .cross(&(c - b))
            .dot(&axis)
            .atan2((b - a).dot(&(c - b)))
            .to_degrees();
        // A fold that overshoots reads as a large negative bend.
        if bend < -150.0 { 0.0 } else { -bend }
    });
    angles.fold(0.0, f32::max)
}

impl World {
    /// A started character with a seeded ragdoll that has muscle, and piles up.
    pub fn lifelike(&mut self, model: impl AsRef<std::path::Path>, seed: u64) -> Handle<Node> {
        let character = self.character(model);
        let mut ragdoll = RagdollController::lifelike();
        *ragdoll.seed = seed;
        self.add(character, ragdoll);
        self.run(2);
        character
    }

    pub fn controller(&self, character: Handle<Node>) -> &RagdollController {
        self.graph()[character].try_get_script().unwrap()
    }

    pub fn limbs(&self, character: Handle<Node>) -> Vec<Capsule> {
        self.controller(character)
            .limb_shapes(self.graph())
            .into_iter()
            .map(|limb| limb.1)
            .collect()
    }

    /// On the skin of the limb that a bone moves.
    pub fn shot(&self, character: Handle<Node>, bone: &str, impulse: Vec3) -> Shot {
        let (bone, limbs) = (
            self.bone(character, bone),
            self.controller(character).limb_shapes(self.graph()),
        );
        let limb = math::ancestors(self.graph(), bone)
            .find_map(|bone| limbs.iter().find(|limb| limb.0 == bone));
        let capsule = limb.unwrap().1;
        Shot {
            point: capsule.centre() - impulse.normalize() * 0.8 * capsule.radius,
            impulse,
        }
    }
}

/// Puts the character in a seeded frame of a clip, and queues a seeded blast from 1 to 2.5 m away.
pub fn doom(world: &mut World, character: Handle<Node>, seed: u64, speeds: RangeInclusive<f32>) {
    let mut random = StdRng::seed_from_u64(seed);
    let mut yaw = || Quat::new(Vec3::y() * random.gen_range(0.0..std::f32::consts::TAU));
    let (facing, side) = (yaw(), yaw() * Vec3::z());
    world.graph_mut()[character]
        .local_transform_mut()
        .set_rotation(facing);
    world.play(
        character,
        ["idle", "walk", "run"].choose(&mut random).unwrap(),
        random.gen_range(0.0..4.0),
        1.0,
    );
    let point = world.graph()[character].global_position()
        + side * random.gen_range(1.0..2.5)
        + Vec3::y() * random.gen_range(0.0..2.5);
    world.ragdoll(character).kill_with(Blast {
        point,
        strength: random.gen_range(speeds),
        radius: 0.0,
        lift: 0.0,
    });
}

/// One whole death of the doll at `at`. No end of a limb may finish below `ground`.
pub fn death(
    world: &mut World,
    at: Vec3,
    (seed, muscle): (u64, f32),
    speeds: RangeInclusive<f32>,
    ground: impl Fn(Vec3) -> f32,
) -> Figures {
    let character = world.mortal(DOLL, seed + 1);
    *world.ragdoll(character).muscle = muscle;
    world.place(character, at);
    doom(world, character, seed, speeds);
    world.step(TICK);
    let figures = Watch::new(world, character).until_frozen(world, TICK);
    assert_above(world, character, ground, &format!("seed {seed}"));
    world.graph_mut().remove_node(character);
    figures
}

#[track_caller]
pub fn assert_above(
    world: &World,
    character: Handle<Node>,
    ground: impl Fn(Vec3) -> f32,
    what: &str,
) {
    let limbs = world.graph()[character]
        .try_get_script::<RagdollController>()
        .unwrap()
        .limb_shapes(world.graph());
    assert!(!limbs.is_empty());
    for (bone, capsule) in limbs {
        assert!(
            capsule.ends.iter().all(|&end| end.y > ground(end)),
            "{what}: {} is under the ground: {capsule:?}",
            world.graph()[bone].name()
        );
    }
}
