//! Watches deaths tick by tick, and measures both the bodies and the bones that are drawn.
//!
//! A limb is one piece of a ragdoll, with one rigid body. A corpse is frozen once it keeps its pose
//! with no physics.

use crate::{prelude::*, world::World};
use fyrox::{
    core::algebra::{Isometry3, Point3},
    scene::{graph::Graph, joint::Joint},
};
use std::ops::RangeInclusive;

// The limits of `Figures::fault` that are the same for every test.
const MAX_GAP_AT_REST_MM: f32 = 2.0;
const MAX_BONE_STRETCH_MM: f32 = 0.1;
const MAX_PAST_STRAIGHT_AT_REST_DEGREES: f32 = 1.0;

/// The worst of each measurement of a death.
#[derive(Clone, Copy, Debug, Default)]
pub struct Figures {
    /// The gap between the two bodies of a joint, in millimetres.
    pub gap: f32,
    /// That gap on the last tick before the corpse froze.
    pub gap_at_rest: f32,
    /// The change in the distance between two jointed bones, in millimetres.
    pub bone_stretch: f32,
    /// The distance between a limb as the bones draw it and its rigid body, in millimetres.
    pub bone_drift: f32,
    /// How far a knee or an elbow bent backwards, in degrees, measured on the bones.
    pub past_straight: f32,
    /// That angle in the frozen corpse.
    pub past_straight_at_rest: f32,
    /// The time that the corpse took to freeze.
    pub seconds: f32,
}

impl Figures {
    /// Returns the larger of each figure.
    pub fn worst(self, other: Self) -> Self {
        Self {
            gap: self.gap.max(other.gap),
            gap_at_rest: self.gap_at_rest.max(other.gap_at_rest),
            bone_stretch: self.bone_stretch.max(other.bone_stretch),
            bone_drift: self.bone_drift.max(other.bone_drift),
            past_straight: self.past_straight.max(other.past_straight),
            past_straight_at_rest: self.past_straight_at_rest.max(other.past_straight_at_rest),
            seconds: self.seconds.max(other.seconds),
        }
    }

    /// Describes the first limit that is exceeded, if any. `gap` is in millimetres, and also limits
    /// the bones' drift. `past_straight` is in degrees.
    pub fn fault(&self, gap: f32, past_straight: f32, seconds: f32) -> Option<&str> {
        let checks = [
            (
                self.gap <= gap && self.gap_at_rest <= MAX_GAP_AT_REST_MM,
                "joints came apart",
            ),
            (
                self.bone_stretch <= MAX_BONE_STRETCH_MM && self.bone_drift <= gap,
                "the drawn bones strayed",
            ),
            (
                self.past_straight <= past_straight
                    && self.past_straight_at_rest <= MAX_PAST_STRAIGHT_AT_REST_DEGREES,
                "a hinge bent backwards",
            ),
            (self.seconds <= seconds, "it froze late"),
        ];
        checks
            .into_iter()
            .find(|(holds, _)| !holds)
            .map(|(_, fault)| fault)
    }

    /// Asserts that [`Self::fault`] finds nothing.
    #[track_caller]
    pub fn assert_within(&self, gap: f32, past_straight: f32, seconds: f32) {
        assert_eq!(self.fault(gap, past_straight, seconds), None, "{self:?}");
    }

    /// Asserts the loose limits that no death may exceed, however rare.
    #[track_caller]
    pub fn assert_whole(&self) {
        let (resting_gap_mm, gap_mm, past_straight_degrees, seconds) = (5.0, 100.0, 35.0, 12.0);
        assert!(
            self.gap_at_rest <= resting_gap_mm,
            "it rests torn: {self:?}"
        );
        // The gap at rest is cleared, since `fault` would hold it to a tighter limit.
        Self {
            gap_at_rest: 0.0,
            ..*self
        }
        .assert_within(gap_mm, past_straight_degrees, seconds);
    }
}

/// A physics joint between two limbs, as it was when the watch began.
struct WatchedJoint {
    /// The parent node of each of the two rigid bodies.
    pivots: [Handle<Node>; 2],
    /// The joint's position in each pivot's space.
    anchors: [Point3<f32>; 2],
    /// The bone that each body moves.
    bones: [Handle<Node>; 2],
    /// The distance between the two bones, in metres.
    length: f32,
}

impl WatchedJoint {
    /// `limb_pivots` and `limbs` are in the same order.
    fn new(
        graph: &Graph,
        joint: &Joint,
        limb_pivots: &[Handle<Node>],
        limbs: &[(Handle<Node>, Capsule)],
    ) -> Self {
        let pivots = [joint.body1(), joint.body2()].map(|body| graph[body].parent());
        let bones = pivots.map(|pivot| {
            let index = limb_pivots
                .iter()
                .position(|&other| other == pivot)
                .unwrap();
            let (bone, _) = limbs[index];
            bone
        });
        // The joint sits at the second bone.
        let [first, second] = bones.map(|bone| graph[bone].global_position());
        Self {
            pivots,
            anchors: pivots.map(|pivot| pose(graph, pivot).inverse() * Point3::from(second)),
            bones,
            length: (second - first).norm(),
        }
    }

    /// Returns how far apart the two bodies hold the joint, in metres.
    fn gap(&self, graph: &Graph) -> f32 {
        let on_first = pose(graph, self.pivots[0]) * self.anchors[0];
        let on_second = pose(graph, self.pivots[1]) * self.anchors[1];
        (on_first - on_second).norm()
    }

    /// Returns how much the distance between the two bones has changed, in metres.
    fn stretch(&self, graph: &Graph) -> f32 {
        let [first, second] = self.bones.map(|bone| graph[bone].global_position());
        ((first - second).norm() - self.length).abs()
    }
}

/// Measures one character's ragdoll from its fall until it freezes.
pub struct Watch {
    character: Handle<Node>,
    skeleton: Skeleton,
    /// The parent node of each limb's rigid body, in the order of the limbs.
    pivots: Vec<Handle<Node>>,
    joints: Vec<WatchedJoint>,
    /// The measurements so far.
    pub figures: Figures,
}

/// Returns a pivot's local position and rotation, which are those of its limb.
fn pose(graph: &Graph, pivot: Handle<Node>) -> Isometry3<f32> {
    let transform = graph[pivot].local_transform();
    Isometry3::from_parts((**transform.position()).into(), **transform.rotation())
}

impl Watch {
    /// Starts watching. Call it after the tick on which the character fell.
    pub fn new(world: &World, character: Handle<Node>) -> Self {
        Self::once_built(world, character).expect("it did not fall")
    }

    /// Starts watching, or returns `None` while the ragdoll still waits to get its rigid bodies.
    pub fn once_built(world: &World, character: Handle<Node>) -> Option<Self> {
        let graph = world.graph();
        // The library keeps a ragdoll's nodes under one root with this tag. Its first children are
        // the limbs' pivots, and the joints are among the rest.
        let tag = format!("dollworks:ragdoll {character}");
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
            .map(|joint| WatchedJoint::new(graph, joint, &pivots, &limbs))
            .collect();
        Some(Self {
            character,
            skeleton: world.skeleton(character),
            joints,
            pivots,
            figures: Figures::default(),
        })
    }

    /// Measures one tick, and returns true once the corpse is frozen. Call it after each tick.
    pub fn measure_tick(&mut self, world: &World, dt: f32) -> bool {
        let graph = world.graph();
        let figures = &mut self.figures;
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

        // The figures "at rest" are those of the latest tick.
        figures.past_straight_at_rest = past_straight(graph, &self.skeleton);
        figures.past_straight = figures.past_straight.max(figures.past_straight_at_rest);
        if ragdoll.state() == RagdollState::Frozen {
            return true;
        }

        figures.seconds += dt;
        figures.gap_at_rest = 0.0;
        for joint in &self.joints {
            figures.gap_at_rest = figures.gap_at_rest.max(joint.gap(graph) * 1000.0);
            figures.bone_stretch = figures.bone_stretch.max(joint.stretch(graph) * 1000.0);
        }
        figures.gap = figures.gap.max(figures.gap_at_rest);

        for ((_, drawn), &pivot) in ragdoll.limb_shapes(graph).iter().zip(&self.pivots) {
            let drift = (drawn.centre() - pose(graph, pivot).translation.vector).norm();
            figures.bone_drift = figures.bone_drift.max(drift * 1000.0);
        }
        false
    }

    /// Steps the world by `dt` seconds at a time until the corpse is frozen, and returns the
    /// figures.
    pub fn until_frozen(mut self, world: &mut World, dt: f32) -> Figures {
        /// Turns a corpse that never rests into a failure instead of a hang.
        const MAX_SECONDS: f32 = 120.0;

        while !self.measure_tick(world, dt) {
            assert!(
                self.figures.seconds < MAX_SECONDS,
                "it never froze: {:?}",
                self.figures
            );
            world.step(dt);
        }
        self.figures
    }
}

/// Returns how far the worst knee or elbow is bent backwards, in degrees. It is worked out from the
/// bones alone: elbows bend ahead, and knees behind.
fn past_straight(graph: &Graph, skeleton: &Skeleton) -> f32 {
    let rig = &skeleton.rig;
    // The stance is the body's orientation in its model's space, with Z ahead.
    let ahead = rig.humanoid.stance(rig).unwrap() * Vec3::z();
    let arms = Role::ARMS.map(|[_, upper_arm, forearm, hand]| ([upper_arm, forearm, hand], ahead));
    let legs = Role::LEGS.map(|[thigh, shin, foot, _]| ([thigh, shin, foot], -ahead));

    let mut worst = 0.0_f32;
    for (roles, bend_direction) in arms.into_iter().chain(legs) {
        let [_, _, end] = roles;
        if rig.humanoid.bone(end).is_some() {
            let bones = roles.map(|role| rig.humanoid.bone(role).unwrap());
            worst = worst.max(hinge_past_straight(graph, skeleton, bones, bend_direction));
        }
    }
    worst
}

/// Returns how far the middle one of three bones is bent backwards, in degrees. It is negative for
/// a natural bend, which moves the last bone along `bend_direction` of the bind pose.
fn hinge_past_straight(
    graph: &Graph,
    skeleton: &Skeleton,
    bones: [usize; 3],
    bend_direction: Vec3,
) -> f32 {
    /// A limb that folds past 180 degrees reads as a bend below this, and is not bent backwards.
    const OVERSHOT_FOLD_DEGREES: f32 = -150.0;

    let rig = &skeleton.rig;
    let [upper, hinge, _] = bones;
    let bind_to_world =
        graph[skeleton.nodes[upper]].global_transform() * math::inverse(&rig.bones[upper].bind);
    let bind_axis = (rig.bind_position(hinge) - rig.bind_position(upper)).cross(&bend_direction);
    let world_axis = bind_to_world.transform_vector(&bind_axis).normalize();

    let [start, middle, end] = bones.map(|bone| graph[skeleton.nodes[bone]].global_position());
    let upper_segment = middle - start;
    let lower_segment = end - middle;
    let sine = upper_segment.cross(&lower_segment).dot(&world_axis);
    let cosine = upper_segment.dot(&lower_segment);
    let bend = sine.atan2(cosine).to_degrees();
    if bend < OVERSHOT_FOLD_DEGREES {
        0.0
    } else {
        -bend
    }
}

impl World {
    /// Adds a character with a seeded ragdoll of default settings, and lets its scripts start.
    pub fn add_ragdoll_character(
        &mut self,
        model: impl AsRef<std::path::Path>,
        Seed(seed): Seed,
    ) -> Handle<Node> {
        let character = self.character(model);
        let mut ragdoll = RagdollController::default();
        *ragdoll.seed = seed;
        self.add(character, ragdoll);
        self.run(2);
        character
    }

    /// Returns the character's ragdoll controller, for reading.
    pub fn controller(&self, character: Handle<Node>) -> &RagdollController {
        self.graph()[character].try_get_script().unwrap()
    }

    /// Returns the capsule of each of the character's limbs, in world space.
    pub fn limb_capsules(&self, character: Handle<Node>) -> Vec<Capsule> {
        self.controller(character)
            .limb_shapes(self.graph())
            .into_iter()
            .map(|(_, capsule)| capsule)
            .collect()
    }

    /// Returns a shot that hits the limb which a bone moves, just under the capsule's surface.
    pub fn shot_at_bone(&self, character: Handle<Node>, bone: &str, impulse: Vec3) -> Shot {
        let bone = self.bone(character, bone);
        let limbs = self.controller(character).limb_shapes(self.graph());
        let (_, capsule) = math::ancestors(self.graph(), bone)
            .find_map(|ancestor| limbs.iter().find(|(limb_bone, _)| *limb_bone == ancestor))
            .unwrap();
        Shot {
            point: capsule.centre() - impulse.normalize() * 0.8 * capsule.radius,
            impulse,
        }
    }
}

/// Puts the character in a seeded frame of a clip, and queues a seeded blast from 1 to 2.5 m away.
/// `speeds` is the range of the speed that the blast gives the limbs, in metres per second.
pub fn pose_and_queue_blast(
    world: &mut World,
    character: Handle<Node>,
    seed: u64,
    speeds: RangeInclusive<f32>,
) {
    let mut random = StdRng::seed_from_u64(seed);
    let mut yaw = || Quat::new(Vec3::y() * random.gen_range(0.0..std::f32::consts::TAU));
    let facing = yaw();
    let to_blast = yaw() * Vec3::z();
    world.graph_mut()[character]
        .local_transform_mut()
        .set_rotation(facing);
    let clip = *["idle", "walk", "run"].choose(&mut random).unwrap();
    let start_seconds = random.gen_range(0.0..4.0);
    world.play_clip_from(character, clip, start_seconds);

    let point = world.graph()[character].global_position()
        + to_blast * random.gen_range(1.0..2.5)
        + Vec3::y() * random.gen_range(0.0..2.5);
    world.ragdoll(character).kill_with(Blast {
        point,
        strength: random.gen_range(speeds),
        radius: 0.0, // The blast does not fade with distance.
        lift: 0.0,
    });
}

/// Runs one whole death of the doll at `position`, and removes the corpse. No end of a limb may
/// finish below the height that `ground` gives for it.
///
/// `muscle` is how strongly the body braces as it falls, from 0 to 1. `speeds` is as in
/// [`pose_and_queue_blast`].
pub fn run_blast_death(
    world: &mut World,
    position: Vec3,
    (seed, muscle): (u64, f32),
    speeds: RangeInclusive<f32>,
    ground: impl Fn(Vec3) -> f32,
) -> Figures {
    // A seed of 0 would give another death on each run.
    let character = world.add_passive_ragdoll_character(DOLL, Seed(seed + 1));
    *world.ragdoll(character).muscle = muscle;
    world.place(character, position);
    pose_and_queue_blast(world, character, seed, speeds);
    world.step(TICK);
    let figures = Watch::new(world, character).until_frozen(world, TICK);
    assert_above(world, character, ground, &format!("seed {seed}"));
    world.graph_mut().remove_node(character);
    figures
}

/// Asserts that both ends of every limb are above the height that `ground` gives for them.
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
