//! The [`BoneAttachment`] script, which holds a rigid object on one bone of a host character.
//!
//! The script adds a socket, which is a pivot under the bone that carries the offset, and makes the
//! object a child of that socket.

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

/// The tag of the pivot between a bone and the object that it holds.
const SOCKET: &str = "dollworks:socket";

/// The smallest scale of a bone that is divided by, so that a bone of no size gives no infinity.
const MIN_BONE_SCALE: f32 = 1e-9;

/// Holds an object, such as a sword, a hat or a rider, on one of a host's bones. The object becomes
/// a descendant of the bone, so it is never a frame behind and costs nothing to keep there.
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
    /// The rotation from the bone's axes. The Inspector shows it in degrees.
    #[reflect(step = 1.0)]
    pub rotation: InheritableVariable<Quat>,
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    state: Runtime<AttachmentState>,
    /// Marks the node as no part of the body of a character that it may be under.
    #[component(include)]
    #[visit(skip)]
    #[reflect(hidden)]
    attached: Attached,
}

#[derive(Default)]
struct AttachmentState {
    /// The settings of the last attempt to attach or detach, whether or not it worked.
    tried: Option<TriedSettings>,
    /// The socket that the object was last put on.
    socket: Handle<Node>,
    /// The root of the host's model.
    host_root: Handle<Node>,
    problems: Problems,
}

/// A copy of the script's settings, by which a change to them is noticed.
struct TriedSettings {
    host: Handle<Node>,
    bone: String,
    position: Vec3,
    rotation: Quat,
}

impl Default for BoneAttachment {
    fn default() -> Self {
        Self::new(Handle::NONE, "RightHand")
    }
}

impl BoneAttachment {
    /// Makes a script that holds its node on `bone` of `host`, with no offset. `bone` is a name or
    /// a role.
    pub fn new(host: Handle<Node>, bone: &str) -> Self {
        Self {
            host: host.into(),
            bone: bone.to_owned().into(),
            position: Vec3::zeros().into(),
            rotation: Quat::identity().into(),
            state: Runtime::default(),
            attached: Attached,
        }
    }

    /// Lets go on the next tick, leaving the object where it is in the world.
    pub fn detach(&mut self) {
        self.bone.clear();
    }

    /// What has gone wrong in attaching the object.
    pub fn problems(&self) -> &[Problem] {
        self.state.problems.list()
    }

    fn copy_settings(&self) -> TriedSettings {
        TriedSettings {
            host: *self.host,
            bone: self.bone.to_string(),
            position: *self.position,
            rotation: *self.rotation,
        }
    }

    fn has_tried_current_settings(&self) -> bool {
        // Floats are compared by their bits, so that a NaN is not tried again on every tick.
        self.state.tried.as_ref().is_some_and(|tried| {
            tried.host == *self.host
                && tried.bone == *self.bone
                && tried.position.map(f32::to_bits) == self.position.map(f32::to_bits)
                && tried.rotation.coords.map(f32::to_bits) == self.rotation.coords.map(f32::to_bits)
        })
    }

    /// Puts `object` on a new socket under the host's bone.
    fn attach(&mut self, graph: &mut Graph, object: Handle<Node>) -> Result<(), Problem> {
        // Find the host's skeleton, and bring its bones back into the scene if they are packed.
        let host = bones::open_host(graph, object, *self.host);
        let refuse =
            |reason: String| Problem::new(ProblemKind::BadSetting, graph[object].name(), reason);
        if !math::is_finite(&self.position) || !self.rotation.norm().is_finite() {
            return Err(refuse(
                "its Position or Rotation is not a number. Set them again.".into(),
            ));
        }
        let host = host?;
        let bone = host
            .rig
            .find(&self.bone)
            .map_err(|error| refuse(format!("its Bone is wrong: {error}")))?;

        let bone_to_model = &host.rig.bones[bone].rest;
        let socket = self.build_socket(math::scale(bone_to_model));
        let socket = nodes::add_child(graph, host.nodes[bone], socket);
        graph[object]
            .local_transform_mut()
            .set_position(Vec3::zeros())
            .set_rotation(Quat::identity());
        reparent(graph, object, socket);

        self.state.socket = socket;
        self.state.host_root = host.root();
        Ok(())
    }

    /// Builds a socket with the script's offset. It undoes `bone_scale`, the bone's scale within
    /// its model, so that the object keeps its size on a scaled armature.
    fn build_socket(&self, bone_scale: f32) -> Node {
        let inverse_scale = 1.0 / bone_scale.max(MIN_BONE_SCALE);
        let transform = TransformBuilder::new()
            .with_local_position(*self.position * inverse_scale)
            .with_local_rotation(*self.rotation)
            .with_local_scale(Vec3::repeat(inverse_scale));
        let base = BaseBuilder::new()
            .with_name("Socket")
            .with_tag(SOCKET.into())
            .with_local_transform(transform.build());
        PivotBuilder::new(base).build_node()
    }
}

impl ScriptTrait for BoneAttachment {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;

        // The crowd LOD must pose a host that holds an object on every tick, and must not pack it,
        // which would take its bones out of the scene.
        if graph.is_valid_handle(self.state.socket) {
            system::state(graph)
                .lod
                .require(self.state.host_root, BoneNeed::Posed);
        }

        // A change of body leaves the object under the character, off its socket. It is then
        // attached again, even though no setting has changed.
        let is_off_socket =
            self.state.socket.is_some() && graph[ctx.handle].parent() != self.state.socket;
        if is_off_socket {
            remove_if_empty_socket(graph, self.state.socket);
            self.state.socket = Handle::NONE;
        } else if self.has_tried_current_settings() {
            return Ok(());
        }

        self.state.tried = Some(self.copy_settings());
        self.state.problems.clear();
        if self.bone.trim().is_empty() {
            release(graph, ctx.handle);
        } else {
            let result = self.attach(graph, ctx.handle);
            self.state.problems.check(result);
        }
        Ok(())
    }

    fn on_deinit(&mut self, ctx: &mut ScriptDeinitContext) -> GameResult {
        release(&mut ctx.scene.graph, ctx.node_handle);
        remove_if_empty_socket(&mut ctx.scene.graph, self.state.socket);
        Ok(())
    }
}

/// Moves an object that is on a socket to the scene's root, and keeps its world transform.
fn release(graph: &mut Graph, object: Handle<Node>) {
    let is_on_socket = graph
        .try_get_node(object)
        .and_then(|node| graph.try_get_node(node.parent()))
        .is_ok_and(|parent| parent.tag() == SOCKET);
    if !is_on_socket {
        return;
    }

    let root = graph.get_root();
    let in_root =
        math::inverse(&math::world_transform(graph, root)) * math::world_transform(graph, object);
    let scale = Vec3::from_fn(|axis, _| in_root.column(axis).norm());
    graph[object].local_transform_mut().set_scale(scale);
    math::set_local(&mut graph[object], &in_root);
    reparent(graph, object, root);
}

/// Makes `object` a child of `parent`, and removes the socket that it leaves empty, if any.
fn reparent(graph: &mut Graph, object: Handle<Node>, parent: Handle<Node>) {
    let old_parent = graph[object].parent();
    graph.link_nodes(object, parent);
    graph.update_hierarchical_data_for_descendants(object);
    remove_if_empty_socket(graph, old_parent);
}

fn remove_if_empty_socket(graph: &mut Graph, node: Handle<Node>) {
    let is_empty_socket = graph
        .try_get_node(node)
        .is_ok_and(|node| node.tag() == SOCKET && node.children().is_empty());
    if is_empty_socket {
        graph.remove_node(node);
    }
}
