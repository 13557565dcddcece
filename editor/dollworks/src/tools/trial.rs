//! The hits and deaths that the Character panel can try on a character.

use dollworks::{
    math::{self, Quat, Vec3},
    ragdoll::{RagdollController, Shot},
};
use fyrox::{
    core::{
        pool::Handle,
        rand::{self, Rng, seq::SliceRandom},
    },
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

// The impulse of each kind of hit, per kilogram of the body, in metres per second.
const FLINCH_SPEED: f32 = 0.7;
const STUMBLE_SPEED: f32 = 1.5;
const KNOCK_DOWN_SPEED: f32 = 2.0;
const SHOT_SPEED: f32 = 0.7;

/// How far to either side of straight ahead a hit can come from, in radians.
const MAX_HIT_YAW: f32 = 0.8;

/// A ragdoll reaction to try in the preview.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Trial {
    /// A hit that the character takes standing.
    Flinch,
    /// A hit that makes the character stumble.
    Stumble,
    /// A hit that fells the character, which braces for the ground if it has Muscle.
    KnockDown,
    /// A hit that kills the character.
    Shoot,
    /// A kill with no hit.
    Drop,
}

impl Trial {
    /// Starts the reaction, if `character` has a ragdoll controller.
    ///
    /// A hit comes from a random direction in front, and lands on a random limb among the highest
    /// third.
    pub fn start(self, graph: &mut Graph, character: Handle<Node>) {
        let node = graph.try_get_node(character).ok();
        let Some(ragdoll) = node.and_then(|node| node.try_get_script::<RagdollController>()) else {
            return;
        };
        let mut random = rand::thread_rng();

        let mut limb_centres: Vec<Vec3> = ragdoll
            .limb_shapes(graph)
            .iter()
            .map(|(_, capsule)| capsule.centre())
            .collect();
        limb_centres.sort_by(|a, b| b.y.total_cmp(&a.y));
        let highest = &limb_centres[..limb_centres.len().div_ceil(3)];
        let point = highest
            .choose(&mut random)
            .copied()
            .unwrap_or(Vec3::zeros());

        let forward = math::rotation(&math::world_transform(graph, character)) * Vec3::z();
        let yaw: f32 = random.gen_range(-MAX_HIT_YAW..MAX_HIT_YAW);
        let impulse_per_speed = Quat::new(Vec3::y() * yaw) * -forward * *ragdoll.mass;
        let shot = |speed: f32| Shot {
            point,
            impulse: impulse_per_speed * speed,
        };

        let Some(ragdoll) = graph[character].try_get_script_mut::<RagdollController>() else {
            return;
        };
        match self {
            Self::Flinch => ragdoll.flinch(shot(FLINCH_SPEED)),
            Self::Stumble => ragdoll.stumble(shot(STUMBLE_SPEED)),
            Self::KnockDown => ragdoll.knock_down(shot(KNOCK_DOWN_SPEED)),
            Self::Shoot => ragdoll.shoot(shot(SHOT_SPEED)),
            Self::Drop => ragdoll.kill(),
        }
    }
}
