//! Records real falls of a body, for those members of a Crowd that physics has no time for.
//!
//! Each fall runs the usual ragdoll in a graph of its own, on a level floor. That graph is in no scene,
//! so this may run on any thread.

use super::{controller::RagdollController, messages::RagdollState};
use crate::{
    character::{Tick, system},
    equipment::FirstOutfitMap,
    math::{self, Mat4, Quat, Vec3},
    scripts, showroom,
    skeleton::{HumanoidMap, Skeleton, nodes},
};
use dollworks_core::ragdoll::Blast;
use fyrox::{
    asset::manager::ResourceManager,
    core::{algebra::Vector2, pool::Handle},
    graph::NodeHandleMap,
    scene::{base::BaseBuilder, graph::Graph, node::Node, pivot::PivotBuilder},
};

/// The length of a tick, in seconds.
const TICK_SECONDS: f32 = 1.0 / 60.0;
/// The ticks from one recorded pose to the next.
const TICKS_PER_POSE: usize = 3;
/// The seconds from one recorded pose to the next.
pub(crate) const SECONDS_PER_POSE: f32 = TICKS_PER_POSE as f32 * TICK_SECONDS;
/// A body that has not come to rest after this many poses is recorded no further.
const MAX_POSES: usize = 100;

/// How far from the body the blast is, and how far under it, in metres. It throws the body up at about 20°.
const BLAST_DISTANCE: f32 = 2.0;
const BLAST_DEPTH: f32 = 0.7;

/// A copy of a standing body, which can be made to fall again and again.
pub(crate) struct StandIn {
    graph: Graph,
    /// The copy of the model's root.
    root: Handle<Node>,
    /// The copy of each of the original skeleton's nodes.
    bones: Vec<Handle<Node>>,
    ragdoll: RagdollController,
}

impl StandIn {
    /// Copies a body. `placement` stands its root at the origin, and `pose` has each bone's transform
    /// when it stands there.
    pub fn new(
        graph: &Graph,
        skeleton: &Skeleton,
        placement: &Mat4,
        pose: &[Mat4],
        ragdoll: &RagdollController,
    ) -> Self {
        let mut copy = Graph::new();
        let (root, handles) = copy_body(graph, skeleton.root(), &mut copy);
        math::set_local(&mut copy[root], placement);
        copy[root].set_visibility(true);

        // Parents come first. The body's own pose would differ from run to run, and so would its falls.
        let bones = mapped(&skeleton.nodes, &handles);
        for (&bone, transform) in bones.iter().zip(pose) {
            if bone.is_some() && bone != root {
                let parent_to_world = math::world_transform(&copy, copy[bone].parent());
                math::set_local(
                    &mut copy[bone],
                    &(math::inverse(&parent_to_world) * transform),
                );
            }
        }

        let mut ragdoll = ragdoll.clone();
        ragdoll.switch_off.clear();
        Self {
            graph: copy,
            root,
            bones,
            ragdoll,
        }
    }

    /// Throws the body in a horizontal unit direction, and returns each bone's transform in each pose
    /// until it lies still. Each `seed` gives another fall.
    pub fn record_fall(
        &self,
        direction: Vec3,
        speed: f32,
        seed: u64,
        resources: &ResourceManager,
    ) -> Vec<Vec<Mat4>> {
        let mut graph = Graph::new();
        graph
            .physics
            .integration_parameters
            .num_internal_pgs_iterations = *self.ragdoll.solver_passes as usize;
        showroom::add_block(
            &mut graph,
            -Vec3::y(),
            Vec3::new(100.0, 1.0, 100.0),
            Quat::identity(),
        );
        let (root, handles) = copy_body(&self.graph, self.root, &mut graph);
        let bones = mapped(&self.bones, &handles);

        let mut ragdoll = self.ragdoll.clone();
        *ragdoll.seed = seed;
        let character = PivotBuilder::new(BaseBuilder::new().with_script(ragdoll).with_child(root))
            .build(&mut graph)
            .to_base();
        graph.update(Vector2::repeat(1.0), TICK_SECONDS, Default::default());
        with_controller(&mut graph, character, resources, |ragdoll, tick| {
            ragdoll.start(tick, character);
            let point = Vec3::y() - direction * BLAST_DISTANCE;
            ragdoll.kill_with(Blast {
                point,
                strength: speed,
                radius: 0.0,
                lift: BLAST_DEPTH,
            });
        });

        let mut poses = Vec::new();
        loop {
            let transform_of = |&bone: &Handle<Node>| math::world_transform(&graph, bone);
            poses.push(bones.iter().map(transform_of).collect());
            let state = graph[character]
                .try_get_script()
                .map(RagdollController::state);
            if poses.len() == MAX_POSES || state == Some(RagdollState::Frozen) {
                return poses;
            }
            for _ in 0..TICKS_PER_POSE {
                step(&mut graph, character, resources);
            }
        }
    }
}

/// Copies a model without what the library has added, and with no script but its Humanoid Map.
fn copy_body(
    from: &Graph,
    root: Handle<Node>,
    to: &mut Graph,
) -> (Handle<Node>, NodeHandleMap<Node>) {
    let preserves_handles = false;
    from.copy_node(
        root,
        to,
        preserves_handles,
        &mut |_, node| !nodes::is_attached(node),
        &mut |_, node| {
            scripts::silence_scripts(node, |script| {
                script.cast::<HumanoidMap>().is_some() || script.cast::<FirstOutfitMap>().is_some()
            })
        },
        &mut |_, _, _| {},
    )
}

fn mapped(nodes: &[Handle<Node>], handles: &NodeHandleMap<Node>) -> Vec<Handle<Node>> {
    nodes
        .iter()
        .map(|node| handles.inner().get(node).copied().unwrap_or_default())
        .collect()
}

/// Runs one tick, as the engine would if the graph were a scene's.
fn step(graph: &mut Graph, character: Handle<Node>, resources: &ResourceManager) {
    system::state(graph).begin_tick(TICK_SECONDS);
    if let Ok(script) = graph.try_get_script_of_mut::<RagdollController>(character) {
        let mut ragdoll = std::mem::take(script);
        ragdoll.enrol(graph, character, TICK_SECONDS);
        if let Ok(script) = graph.try_get_script_of_mut(character) {
            *script = ragdoll;
        }
    }
    with_tick(graph, resources, system::run_pass);
    graph.update(Vector2::repeat(1.0), TICK_SECONDS, Default::default());
}

fn with_controller(
    graph: &mut Graph,
    character: Handle<Node>,
    resources: &ResourceManager,
    act: impl FnOnce(&mut RagdollController, &mut Tick),
) {
    with_tick(graph, resources, |tick| {
        _ = tick.with_script(character, act)
    });
}

fn with_tick(graph: &mut Graph, resources: &ResourceManager, act: impl FnOnce(&mut Tick)) {
    system::with_state(graph, |graph, shared| {
        act(&mut Tick {
            graph,
            shared,
            resources,
            sender: None,
            dt: TICK_SECONDS,
        })
    });
}
