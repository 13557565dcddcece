//! Static colliders that stand in for a frozen corpse, so that falling bodies can land on it.
//!
//! A [`Notice`] says where the limbs of a falling body are. Each falling limb is in the solver
//! group of its index, so a collider can let single limbs through by its solver groups.

use super::bodies::BodySettings;
use crate::{
    character::sweeper::{self, Sweeper},
    ragdoll::fall_broadphase::{Notice, NoticeKind},
    workarounds::slots,
};
use dollworks_core::ragdoll::Capsule;
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{
        base::BaseBuilder,
        collider::{
            BitMask, CapsuleShape, Collider, ColliderBuilder, ColliderShape, InteractionGroups,
        },
        graph::Graph,
        node::Node,
        rigidbody::{RigidBodyBuilder, RigidBodyType},
    },
};
use std::sync::Arc;

/// One static rigid body, with a capsule for each limb of a corpse. Only falling limbs hit it.
pub(in crate::ragdoll) struct Obstacle {
    root: Handle<Node>,
    /// The corpse's character. The root's [`Sweeper`] script removes the root once this is dropped.
    _owner: Arc<Handle<Node>>,
    limbs: Vec<StaticLimb>,
    /// Whether [`Self::ignore_initial_overlaps`] has yet to be called.
    is_new: bool,
}

/// One limb of the corpse.
struct StaticLimb {
    collider: Handle<Collider>,
    world_capsule: Capsule,
    /// A bit for each falling limb that passes through it, by that limb's index. The limbs of
    /// different ragdolls share these bits, as they share solver groups.
    ignored_limbs: u32,
}

impl Obstacle {
    /// Adds it to the scene. `capsules` has each limb of the corpse of `character`, in the world.
    pub fn new(
        graph: &mut Graph,
        character: Handle<Node>,
        capsules: Vec<Capsule>,
        settings: &BodySettings,
    ) -> Self {
        // One slot of the graph's pool is for the body, and the rest for its colliders. The body
        // takes the lowest, or its colliders would join the physics a tick late.
        let free_slots = slots::lowest_first(graph, capsules.len() + 1);
        let root = free_slots[0];
        let owner = Arc::new(character);
        let base = BaseBuilder::new()
            .with_name("Corpse")
            .with_tag("dollworks:obstacle".into())
            .with_script(Sweeper::new(&owner));
        let body = RigidBodyBuilder::new(base)
            .with_body_type(RigidBodyType::Static)
            .build_node();
        graph.add_node_at_handle(body, root);
        // The capsules are in the world, wherever the scene's root is.
        graph.isolate_node(root);

        let mut limbs = Vec::with_capacity(capsules.len());
        for (capsule, &slot) in capsules.into_iter().zip(&free_slots[1..]) {
            graph.add_node_at_handle(
                make_collider(&capsule, settings.limb_collision_groups.memberships),
                slot,
            );
            graph.link_nodes(slot, root);
            limbs.push(StaticLimb {
                collider: slot.transmute(),
                world_capsule: capsule,
                ignored_limbs: 0,
            });
        }

        // The engine's own update of global transforms would miss a node that takes a pool slot
        // which was freed during this tick.
        graph.update_hierarchical_data_for_descendants(root);
        Self {
            root,
            _owner: owner,
            limbs,
            is_new: true,
        }
    }

    /// Lets falling limbs that began inside the corpse pass through it, until they are out. The
    /// physics would otherwise throw them out. Call it on each tick, with the falls near it.
    pub fn ignore_initial_overlaps<'a>(
        &mut self,
        graph: &mut Graph,
        falls: impl Iterator<Item = &'a Notice> + Clone,
    ) {
        let is_new = std::mem::take(&mut self.is_new);
        for limb in &mut self.limbs {
            let mut ignored_limbs = 0;
            for fall in falls.clone() {
                // Later on, a limb that sinks in has landed on the corpse, and must be held up.
                let is_first_meeting = is_new || fall.kind == NoticeKind::BeginsToFall;
                let candidates = if is_first_meeting {
                    u32::MAX
                } else {
                    limb.ignored_limbs
                };
                ignored_limbs |= limbs_inside(&limb.world_capsule, &fall.limbs, candidates);
            }

            if ignored_limbs == limb.ignored_limbs {
                continue;
            }
            limb.ignored_limbs = ignored_limbs;
            if let Ok(collider) = graph.try_get_mut(limb.collider) {
                let groups = InteractionGroups::new(BitMask::all(), BitMask(!ignored_limbs));
                collider.set_solver_groups(groups);
            }
        }
    }

    /// Whether its nodes are gone, as after its corpse was disabled.
    pub fn is_lost(&self, graph: &Graph) -> bool {
        !graph.is_valid_handle(self.root)
    }

    /// Takes its nodes out of the scene.
    pub fn remove(self, graph: &mut Graph) {
        sweeper::remove(graph, self.root);
    }
}

fn make_collider(capsule: &Capsule, limb_group: BitMask) -> Node {
    let [begin, end] = capsule.ends;
    let radius = capsule.radius;
    ColliderBuilder::new(BaseBuilder::new().with_name("Corpse shape"))
        .with_shape(ColliderShape::Capsule(CapsuleShape { begin, end, radius }))
        .with_collision_groups(InteractionGroups::new(limb_group, limb_group))
        .build_node()
}

/// Of the `falling_limbs` that have a bit in `candidates`, the bits of those inside `capsule`.
fn limbs_inside(capsule: &Capsule, falling_limbs: &[Capsule], candidates: u32) -> u32 {
    let mut inside = 0;
    for (index, falling) in falling_limbs.iter().enumerate() {
        let bit: u32 = 1 << index;
        if (candidates & bit) != 0 && falling.sinks_into(capsule) {
            inside |= bit;
        }
    }
    inside
}
