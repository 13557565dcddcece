//! Fixed shapes in the place of a frozen corpse, for others to land on.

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

pub(in crate::ragdoll) struct Obstacle {
    root: Handle<Node>,
    /// The root's sweeper removes it once this is dropped.
    _owner: Arc<Handle<Node>>,
    shapes: Vec<Shape>,
    is_new: bool,
}

struct Shape {
    collider: Handle<Collider>,
    capsule: Capsule,
    /// A bit for each falling limb that passes through it. One that began inside would be thrown out.
    ignored: u32,
}

impl Obstacle {
    pub fn new(
        graph: &mut Graph,
        character: Handle<Node>,
        limbs: Vec<Capsule>,
        settings: &BodySettings,
    ) -> Self {
        let (free, owner) = (
            slots::lowest_first(graph, limbs.len() + 1),
            Arc::new(character),
        );
        let base = BaseBuilder::new()
            .with_name("Corpse")
            .with_tag("dollworks:obstacle".into())
            .with_script(Sweeper::new(&owner));
        graph.add_node_at_handle(
            RigidBodyBuilder::new(base)
                .with_body_type(RigidBodyType::Static)
                .build_node(),
            free[0],
        );
        let group = settings.groups.memberships;
        let shape = |(capsule, &handle): (Capsule, &Handle<Node>)| {
            let Capsule {
                ends: [begin, end],
                radius,
            } = capsule;
            let collider = ColliderBuilder::new(BaseBuilder::new().with_name("Corpse shape"))
                .with_shape(ColliderShape::Capsule(CapsuleShape { begin, end, radius }))
                .with_collision_groups(InteractionGroups::new(group, group));
            graph.add_node_at_handle(collider.build_node(), handle);
            graph.link_nodes(handle, free[0]);
            Shape {
                collider: handle.transmute(),
                capsule,
                ignored: 0,
            }
        };
        let shapes = limbs.into_iter().zip(&free[1..]).map(shape).collect();
        // The engine would miss a node that takes a slot which was freed during this tick.
        graph.update_hierarchical_data_for_descendants(free[0]);
        Self {
            root: free[0],
            _owner: owner,
            shapes,
            is_new: true,
        }
    }

    /// Call it on each tick, with the falls beside it.
    pub fn let_through<'a>(
        &mut self,
        graph: &mut Graph,
        falls: impl Iterator<Item = &'a Notice> + Clone,
    ) {
        let is_new = std::mem::take(&mut self.is_new);
        for shape in &mut self.shapes {
            let limbs = falls.clone().flat_map(|fall| {
                let may_be = if is_new || fall.kind == NoticeKind::BeginsToFall {
                    u32::MAX
                } else {
                    shape.ignored
                };
                fall.limbs
                    .iter()
                    .enumerate()
                    .filter(move |(limb, _)| may_be >> limb & 1 == 1)
            });
            let inside = limbs
                .filter(|(_, limb)| limb.sinks_into(&shape.capsule))
                .fold(0, |bits, (limb, _)| bits | 1 << limb);
            if std::mem::replace(&mut shape.ignored, inside) != inside
                && let Ok(collider) = graph.try_get_mut(shape.collider)
            {
                collider
                    .set_solver_groups(InteractionGroups::new(BitMask::all(), BitMask(!inside)));
            }
        }
    }

    /// Whether its nodes are gone, as after its corpse was disabled.
    pub fn is_lost(&self, graph: &Graph) -> bool {
        !graph.is_valid_handle(self.root)
    }

    pub fn remove(self, graph: &mut Graph) {
        sweeper::remove(graph, self.root);
    }
}
