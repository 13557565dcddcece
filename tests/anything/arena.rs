//! One of a game's two scenes, with the characters in it.

use fyrox::scene::{Scene, base::BaseBuilder, graph::Graph, pivot::PivotBuilder};
use tests::prelude::*;

/// The slot of the swords that are counted. They change hands only by being dropped and picked up.
pub fn weapon_slot() -> Slot {
    Slot::named("Weapon")
}

/// A character that the game has made.
pub struct Member {
    pub node: Handle<Node>,
    /// Whether it has been drawn, fully dressed, since it was made, copied or loaded. Until then it
    /// may hide, so as not to be seen naked.
    pub was_seen: bool,
    /// For how many ticks in a row it has been enabled. Its scripts do not run in the first.
    pub ticks_enabled: u32,
}

impl Member {
    pub fn new(node: Handle<Node>) -> Self {
        Self {
            node,
            was_seen: false,
            ticks_enabled: 0,
        }
    }
}

/// A scene with a floor, a camera and both budgets.
pub struct Arena {
    pub scene: Handle<Scene>,
    pub members: Vec<Member>,
    /// Plain nodes that were linked under bones, and attachments that were detached.
    pub trinkets: Vec<Handle<Node>>,
    /// A node that characters can be linked under.
    pub cart: Handle<Node>,
    pub camera: Handle<Node>,
    /// The node that has the [`RagdollBudget`] and the [`CrowdBudget`].
    pub budgets: Handle<Node>,
    /// How many swords must be in hands or on the ground.
    pub sword_count: usize,
    pub nodes_at_start: usize,
    /// A node on the middle of the floor, which goes along with each shift of the origin.
    landmark: Handle<Node>,
}

impl Arena {
    /// Furnishes the world's current scene. Each limit of the budgets is random, and 0 is no limit.
    pub fn new(world: &mut World, random: &mut StdRng) -> Self {
        let floor_thickness = 2.0;
        world.add_floor(floor_thickness);
        // The engine's physics panics if a scene is left with one collider.
        world.add_block(Vec3::y() * -50.0, Vec3::repeat(1.0), Quat::identity());

        let mut ragdoll_budget = RagdollBudget::default();
        *ragdoll_budget.max_falling = random.gen_range(0..3);
        *ragdoll_budget.max_corpses = random.gen_range(0..3);
        *ragdoll_budget.grace_time = random.gen_range(0.0..1.0);
        *ragdoll_budget.old_corpse = *[OldCorpse::Disable, OldCorpse::Remove]
            .choose(random)
            .unwrap();
        let pack_after_seconds = 0.1;
        let budgets = world.add_budget_packing_after(pack_after_seconds);
        let crowd_budget = world.script::<CrowdBudget>(budgets);
        // This fraction of the screen's height is a human at about 26 m.
        *crowd_budget.pack_below_size = 0.06;
        *crowd_budget.max_animated = random.gen_range(0..3);
        world.add(budgets, ragdoll_budget);

        Self {
            scene: world.scene,
            members: Vec::new(),
            trinkets: Vec::new(),
            cart: add_pivot(world.graph_mut()),
            camera: world.add_camera(Vec3::new(0.0, 1.7, -80.0), Vec3::z()),
            budgets,
            sword_count: 0,
            landmark: add_pivot(world.graph_mut()),
            nodes_at_start: world.node_count(),
        }
    }

    /// The middle of the floor's top, in the world.
    pub fn centre(&self, graph: &Graph) -> Vec3 {
        math::position(&math::world_transform(graph, self.landmark))
    }

    /// Puts a node at `offset` from the middle of the floor, whatever its parent is.
    pub fn place(&self, graph: &mut Graph, node: Handle<Node>, offset: Vec3) {
        let world_to_parent = math::inverse(&math::world_transform(graph, graph[node].parent()));
        let position = math::point(&world_to_parent, self.centre(graph) + offset);
        graph[node].local_transform_mut().set_position(position);
    }

    /// The nodes of the characters that are still in the scene.
    pub fn characters(&self, graph: &Graph) -> Vec<Handle<Node>> {
        let nodes = self.members.iter().map(|member| member.node);
        nodes.filter(|&node| graph.is_valid_handle(node)).collect()
    }

    pub fn remove_trinkets(&mut self, graph: &mut Graph) {
        for trinket in self.trinkets.drain(..) {
            if graph.is_valid_handle(trinket) {
                graph.remove_node(trinket);
            }
        }
    }
}

pub fn add_pivot(graph: &mut Graph) -> Handle<Node> {
    PivotBuilder::new(BaseBuilder::new()).build(graph).to_base()
}

/// Whether the node is a skinned part that shares a character's skeleton, or an attachment on a bone.
pub fn is_attached(node: &Node) -> bool {
    node.has_script::<SharedSkeleton>() || node.has_script::<BoneAttachment>()
}

/// Counts the swords that characters have in their slots, and those that lie about.
pub fn count_swords(graph: &Graph) -> usize {
    let is_sword_slot =
        |settings: &SlotSettings| settings.slot == weapon_slot() && settings.item.is_some();
    let mut count = 0;
    for node in graph.linear_iter() {
        if let Some(manager) = node.try_get_script::<EquipmentManager>() {
            count += usize::from(manager.slots.iter().any(is_sword_slot));
        } else if let Some(dropped) = node.try_get_script::<DroppedItem>() {
            count += usize::from(*dropped.slot == weapon_slot());
        }
    }
    count
}
