//! The [`BoneAttachment`] script.

use super::nodes::{self, Attached};
use crate::{
    character::{bones, system},
    crowd::lod::BoneNeed,
    math::{self, Quat, Vec3},
    problem::{Problem, ProblemKind, Problems},
    runtime::Runtime,
};
use fyrox::{
    core::{
        pool::Handle, reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    graph::SceneGraph,
    plugin::error::GameResult,
    scene::{
        base::BaseBuilder, graph::Graph, node::Node, pivot::PivotBuilder,
        transform::TransformBuilder,
    },
    script::{ScriptContext, ScriptDeinitContext, ScriptTrait},
};

const SOCKET: &str = "dollworks:socket";

/// Holds a thing, such as a sword, a hat or a rider, on one of a host's bones. The thing becomes a
/// descendant of the bone, so it is never a frame behind and costs nothing to keep there.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a106")]
#[visit(optional)]
pub struct BoneAttachment {
    /// The character that holds this. If unassigned, the nearest rigged node above this one.
    pub host: InheritableVariable<Handle<Node>>,
    /// A bone's name, or a role such as RightHand, Head or Chest. Empty lets go.
    pub bone: InheritableVariable<String>,
    /// The offset from the bone, along the bone's axes, in metres.
    #[reflect(step = 0.01)]
    pub position: InheritableVariable<Vec3>,
    /// The turn from the bone's axes, in degrees.
    #[reflect(step = 1.0)]
    pub rotation: InheritableVariable<Quat>,
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Run>,
    #[component(include)]
    #[visit(skip)]
    #[reflect(hidden)]
    guest: Attached,
}

#[derive(Default)]
struct Run {
    /// The settings that were last tried.
    tried: Option<(Handle<Node>, String, Vec3, Quat)>,
    socket: Handle<Node>,
    host_root: Handle<Node>,
    problems: Problems,
}

impl Default for BoneAttachment {
    fn default() -> Self {
        Self::new(Handle::NONE, "RightHand")
    }
}

impl BoneAttachment {
    pub fn new(host: Handle<Node>, bone: &str) -> Self {
        Self {
            host: host.into(),
            bone: bone.to_owned().into(),
            position: Vec3::zeros().into(),
            rotation: Quat::identity().into(),
            run: Runtime::default(),
            guest: Attached,
        }
    }

    /// Lets go on the next tick, leaving the thing where it is in the world.
    pub fn detach(&mut self) {
        self.bone.clear();
    }

    pub fn problems(&self) -> &[Problem] {
        self.run.problems.list()
    }

    fn attach(&mut self, graph: &mut Graph, thing: Handle<Node>) -> Result<(), Problem> {
        let host = bones::open_host(graph, thing, *self.host);
        let refuse = |why| Problem::new(ProblemKind::BadSetting, graph[thing].name(), why);
        if !math::is_finite(&self.position) || !math::is_finite(&self.rotation.imag()) {
            return Err(refuse(
                "its Position or Rotation is not a number. Set them again.".into(),
            ));
        }
        let host = host?;
        let bone = host
            .rig
            .find(&self.bone)
            .map_err(|why| refuse(format!("its Bone is wrong: {why}")))?;

        // The socket undoes the armature's scale, so that the thing keeps its own.
        let unscale = 1.0 / math::scale(&host.rig.bones[bone].rest).max(1e-9);
        let transform = TransformBuilder::new()
            .with_local_position(*self.position * unscale)
            .with_local_rotation(*self.rotation)
            .with_local_scale(Vec3::repeat(unscale));
        let base = BaseBuilder::new()
            .with_name("Socket")
            .with_tag(SOCKET.into())
            .with_local_transform(transform.build());
        let socket = nodes::add_child(
            graph,
            host.nodes[bone],
            PivotBuilder::new(base).build_node(),
        );
        graph[thing]
            .local_transform_mut()
            .set_position(Vec3::zeros())
            .set_rotation(Quat::identity());
        move_to(graph, thing, socket);
        (self.run.socket, self.run.host_root) = (socket, host.root());
        Ok(())
    }
}

impl ScriptTrait for BoneAttachment {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let is_current = |(host, bone, position, rotation): &(Handle<Node>, String, Vec3, Quat)| {
            // By bits, so that a NaN is not tried again on every tick.
            let offset = position.map(f32::to_bits) == self.position.map(f32::to_bits);
            *host == *self.host
                && *bone == *self.bone
                && offset
                && rotation.coords.map(f32::to_bits) == self.rotation.coords.map(f32::to_bits)
        };
        if ctx.scene.graph.is_valid_handle(self.run.socket) {
            system::state(&mut ctx.scene.graph)
                .lod
                .require(self.run.host_root, BoneNeed::Posed);
        }
        // A change of body leaves the thing under the character, off its socket.
        let is_loose =
            self.run.socket.is_some() && ctx.scene.graph[ctx.handle].parent() != self.run.socket;
        if is_loose {
            remove_if_empty_socket(&mut ctx.scene.graph, std::mem::take(&mut self.run.socket));
        } else if self.run.tried.as_ref().is_some_and(is_current) {
            return Ok(());
        }
        self.run.tried = Some((
            *self.host,
            self.bone.to_string(),
            *self.position,
            *self.rotation,
        ));
        if self.bone.trim().is_empty() {
            let_go(&mut ctx.scene.graph, ctx.handle);
        } else {
            let result = self.attach(&mut ctx.scene.graph, ctx.handle);
            self.run.problems.check(result);
        }
        Ok(())
    }

    fn on_deinit(&mut self, ctx: &mut ScriptDeinitContext) -> GameResult {
        let_go(&mut ctx.scene.graph, ctx.node_handle);
        remove_if_empty_socket(&mut ctx.scene.graph, self.run.socket);
        Ok(())
    }
}

fn let_go(graph: &mut Graph, thing: Handle<Node>) {
    if graph
        .try_get_node(thing)
        .and_then(|node| graph.try_get_node(node.parent()))
        .is_ok_and(|parent| parent.tag() == SOCKET)
    {
        let world = math::world_transform(graph, thing);
        let scale = Vec3::from_fn(|axis, _| world.column(axis).norm());
        graph[thing].local_transform_mut().set_scale(scale);
        math::set_local(&mut graph[thing], &world);
        move_to(graph, thing, graph.get_root());
    }
}

fn move_to(graph: &mut Graph, thing: Handle<Node>, parent: Handle<Node>) {
    let old = graph[thing].parent();
    graph.link_nodes(thing, parent);
    graph.update_hierarchical_data_for_descendants(thing);
    remove_if_empty_socket(graph, old);
}

fn remove_if_empty_socket(graph: &mut Graph, node: Handle<Node>) {
    if graph
        .try_get_node(node)
        .is_ok_and(|node| node.tag() == SOCKET && node.children().is_empty())
    {
        graph.remove_node(node);
    }
}
