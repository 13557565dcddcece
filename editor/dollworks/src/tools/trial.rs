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

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Trial {
    Flinch,
    Stumble,
    KnockDown,
    Shoot,
    /// A plain kill.
    Drop,
}

impl Trial {
    /// A hit comes from about ahead, on one of the upper limbs, and is another one each time.
    pub fn start(self, graph: &mut Graph, character: Handle<Node>) -> Option<()> {
        let ragdoll = graph
            .try_get_node(character)
            .ok()?
            .try_get_script::<RagdollController>()?;
        let (mut limbs, random) = (ragdoll.limb_shapes(graph), &mut rand::thread_rng());
        limbs.sort_by(|a, b| b.1.centre().y.total_cmp(&a.1.centre().y));
        let point = limbs[..limbs.len().div_ceil(3)]
            .choose(random)
            .map_or(Vec3::zeros(), |limb| limb.1.centre());
        let ahead = math::rotation(&math::world_transform(graph, character)) * Vec3::z();
        let way = Quat::new(Vec3::y() * random.gen_range(-0.8..0.8)) * -ahead * *ragdoll.mass;
        let shot = |speed: f32| Shot {
            point,
            impulse: way * speed,
        };

        let ragdoll = graph[character].try_get_script_mut::<RagdollController>()?;
        match self {
            Self::Flinch => ragdoll.flinch(shot(0.7)),
            Self::Stumble => ragdoll.stumble(shot(1.5)),
            Self::KnockDown => ragdoll.knock_down(shot(2.0)),
            Self::Shoot => ragdoll.shoot(shot(0.7)),
            Self::Drop => ragdoll.kill(),
        }
        Some(())
    }
}
