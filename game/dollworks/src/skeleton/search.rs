//! [`Skeleton`], which ties a rig to its nodes, and the search for a character's bones in a scene.
//!
//! The search leaves out what the character wears or carries. If several skinned models remain, it
//! takes the least nested as the body.
//!
//! A "host" is a character that wears or carries things, and a "part" is a model that it wears. An
//! "attached" node is such a thing, or one that the library has generated. A rig's `bones` list has
//! an entry for every node of the model, its meshes too. A "role" is a humanoid's name for a bone,
//! such as Head. A body is "packed" while the crowd LOD has taken its bones out of the scene graph,
//! and one node draws it in their place.

use super::{
    nodes::{is_attached, is_generated, walk},
    origin, read,
};
use crate::{
    crowd::{
        lod::BodySphere,
        packed::{self, Packed},
    },
    math::{self, Mat4, Vec3},
    pose::clips,
    problem::{Problem, ProblemKind, listed},
};
use dollworks_core::{
    rig::{Rig, Role, RoleBone, role},
    simd,
    tailor::BodyShape,
};
use fyrox::{
    core::{log::Log, pool::Handle, variable::InheritableVariable},
    fxhash::FxHashSet,
    graph::SceneGraph,
    resource::model::ModelResource,
    scene::{graph::Graph, mesh::Mesh, node::Node},
};
use std::{cmp::Reverse, sync::Arc};

/// A [`Rig`], and the nodes in one graph that its bones stand for.
#[derive(Clone)]
#[non_exhaustive]
pub struct Skeleton {
    /// The bones and skins, which all instances of the model share.
    pub rig: Arc<Rig>,
    /// The node of each of `rig.bones`, in their order. The first is the model's root.
    pub nodes: Vec<Handle<Node>>,
}

impl Skeleton {
    /// Finds the skeleton of the body at or under `host`, whatever else it wears or carries.
    pub fn of_host(graph: &Graph, host: Handle<Node>) -> Result<Self, Problem> {
        let nothing_attached = Handle::NONE;
        Self::of_host_without(graph, host, nothing_attached)
    }

    /// Does the search of [`Self::of_host`], and also leaves out the subtree of `attached`.
    ///
    /// The engine takes a script out of its node while it runs, which hides the marker that would
    /// exclude the node. So a running script must name its node here.
    fn of_host_without(
        graph: &Graph,
        host: Handle<Node>,
        attached: Handle<Node>,
    ) -> Result<Self, Problem> {
        let Ok(host_node) = graph.try_get_node(host) else {
            return Err(Problem::new(
                ProblemKind::BadSetting,
                "the host",
                "its node no longer exists. Choose another.",
            ));
        };
        let candidates = unattached_nodes(graph, host, attached);
        let roles = candidates
            .iter()
            .find_map(|&node| roles_set_on(&graph[node]));
        let body = BodyChoice::among(graph, host, &candidates);

        let nodes = walk(graph, body.root, |node| {
            node == attached || body.excluded.contains(&node) || is_attached(&graph[node])
        });
        // `Some` marks the model as a character, even if no role is set by hand.
        let rig = read::read_rig(graph, &nodes, Some(roles.unwrap_or_default()))
            .map_err(|message| Problem::new(ProblemKind::BadSetting, host_node.name(), message))?;

        if rig.joints().next().is_none() {
            let is_packed = candidates
                .iter()
                .any(|&node| packed::under(graph, node).is_some());
            let message = if is_packed {
                "it is packed, so its bones are not in the scene. Call crowd::unpack first."
            } else {
                "it has no bones. Choose a node that has a rigged model at or under it."
            };
            return Err(Problem::new(
                ProblemKind::NoSkeleton,
                host_node.name(),
                message,
            ));
        }

        if rig.lacks_skin_weights() {
            return Err(Problem::new(
                ProblemKind::NoSkinWeights,
                host_node.name(),
                "its mesh has no skin weights, so its bones cannot move it. Bind the mesh to the skeleton, and export it with skinning.",
            ));
        }

        body.warn_of_unused_rigs(graph, &rig);
        Ok(Self { rig, nodes })
    }

    /// Finds the host of a script on the node `attached`: `named_host` if that is assigned, or else
    /// the nearest rigged ancestor.
    pub(crate) fn for_attached(
        graph: &Graph,
        attached: Handle<Node>,
        named_host: Handle<Node>,
    ) -> Result<Self, Problem> {
        let refuse = |message| {
            Err(Problem::new(
                ProblemKind::BadSetting,
                graph[attached].name(),
                message,
            ))
        };

        if named_host.is_some() {
            if !graph.is_valid_handle(named_host) {
                return refuse("its Host no longer exists. Choose another in the Inspector.");
            }
            if math::ancestors(graph, named_host).any(|node| node == attached) {
                return refuse("its Host is itself, or inside it. Set Host to the character.");
            }
            return Self::of_host_without(graph, named_host, attached);
        }

        let Some(host) = nearest_host_above(graph, attached) else {
            return refuse(
                "it has no Host. Set Host in the Inspector, or put it under the character.",
            );
        };
        Self::of_host_without(graph, host, attached)
    }

    /// Reads everything at and under `root` as one part, apart from generated nodes.
    pub(crate) fn of_part(graph: &Graph, root: Handle<Node>) -> Result<Self, String> {
        let nodes = walk(graph, root, |node| is_generated(&graph[node]));
        let no_roles = None;
        Ok(Self {
            rig: read::read_rig(graph, &nodes, no_roles)?,
            nodes,
        })
    }

    /// Finds the skeleton that clips play on: that of [`Self::of_host`], or else all the nodes of
    /// an animated model with no bones, such as a door.
    pub(crate) fn of_animated(graph: &Graph, node: Handle<Node>) -> Result<Self, Problem> {
        let problem = match Self::of_host(graph, node) {
            Ok(skeleton) => return Ok(skeleton),
            Err(problem) => problem,
        };

        // A packed body only seems to have no bones, so its problem stands.
        let is_boneless_with_clips = problem.kind == ProblemKind::NoSkeleton
            && clips::find_player(graph, node).is_some()
            && packed::roots(graph, node).is_empty();
        if !is_boneless_with_clips {
            return Err(problem);
        }

        let nodes = walk(graph, node, |node| is_attached(&graph[node]));
        let no_roles = None;
        let rig = read::read_rig(graph, &nodes, no_roles).map_err(|_| problem)?;
        Ok(Self { rig, nodes })
    }

    /// The body shape that a script at or above the model provides as a component.
    pub(crate) fn body_shape<'a>(&self, graph: &'a Graph) -> Option<&'a BodyShape> {
        let shape_on = |node: Handle<Node>| {
            graph[node].try_get_script_component::<InheritableVariable<BodyShape>>()
        };
        math::ancestors(graph, self.root())
            .find_map(shape_on)
            .map(|shape| &**shape)
    }

    /// The model's root node.
    pub fn root(&self) -> Handle<Node> {
        self.nodes[0]
    }

    /// The model file that the body came from. `None` for a body that was made in the scene.
    pub fn model(&self, graph: &Graph) -> Option<ModelResource> {
        let root = graph.try_get_node(self.root()).ok()?;
        // `origin::with` passes the node's model file, that file's graph, and the node's handle in
        // it.
        origin::with(root, |model, _, _| model.clone())
    }

    /// Whether all of its nodes are in the scene. It is false once one is removed, and while the
    /// body is packed.
    pub fn is_intact(&self, graph: &Graph) -> bool {
        self.nodes.iter().all(|&node| graph.is_valid_handle(node))
    }

    /// The node at the centre of the body's bounding sphere. For a humanoid, that is the hips.
    pub(crate) fn centre_node(&self) -> Handle<Node> {
        let (centre_bone, _) = self.rig.reach();
        self.nodes[centre_bone]
    }

    /// The node that holds the body's nodes while they are packed. `None` if they are not.
    pub(crate) fn packed<'a>(&self, graph: &'a Graph) -> Option<&'a Packed> {
        if graph.is_valid_handle(self.centre_node()) {
            return None;
        }
        // A packed body's `drawing` has a model-space transform for each node. A "stowed" model,
        // which is packed but not drawn, has none and does not count.
        packed::under(graph, self.root())
            .filter(|packed| packed.drawing.bones().len() == self.nodes.len())
    }

    /// Whether it still has all of its nodes, in the scene or packed.
    pub(crate) fn is_intact_or_packed(&self, graph: &Graph) -> bool {
        self.packed(graph).is_some() || self.is_intact(graph)
    }

    /// Packs the body into one node, unless it carries anything that must stay in the scene.
    pub(crate) fn pack(&self, graph: &mut Graph) {
        if !self.is_intact(graph) {
            return;
        }
        // Bone 0 is the model's root, which stays in the scene.
        let required_nodes = self
            .rig
            .joints()
            .chain(self.rig.meshes())
            .filter(|&bone| bone != 0)
            .map(|bone| self.nodes[bone])
            .chain([self.centre_node()]);
        packed::pack(graph, &self.nodes, required_nodes);
    }

    /// The body's bounding sphere in the bind pose, by which the animation LOD measures it.
    pub(crate) fn body_sphere(&self) -> BodySphere {
        let (centre_bone, radius) = self.rig.reach();
        BodySphere {
            root: self.root(),
            centre: self.rig.bind_position(centre_bone),
            radius,
        }
    }

    /// Each bone's world transform as of now, which is a tick ahead of `global_transform`.
    pub fn world_pose(&self, graph: &Graph) -> Vec<Mat4> {
        if let Some(packed) = self.packed(graph) {
            let model_to_world = math::world_transform(graph, self.root());
            let model_pose = packed.drawing.bones();
            return model_pose
                .iter()
                .map(|&bone| model_to_world * simd::matrix(bone))
                .collect();
        }

        let mut pose: Vec<Mat4> = Vec::with_capacity(self.nodes.len());
        for (bone, &handle) in self.rig.bones.iter().zip(&self.nodes) {
            let world_transform = match (bone.parent, graph.try_get_node(handle)) {
                (Some(parent), Ok(node)) => pose[parent] * node.local_transform().matrix(),
                _ => math::world_transform(graph, handle),
            };
            pose.push(world_transform);
        }
        pose
    }

    /// The centre and radius, in the world, of a sphere that holds the dressed body in any pose.
    pub(crate) fn world_bounding_sphere(&self, graph: &Graph) -> (Vec3, f32) {
        /// The factor on the radius, since the rig measures only the bare body.
        const ROOM_FOR_CLOTHES: f32 = 1.2;

        let (centre_bone, model_radius) = self.rig.reach();
        let centre_to_world = match self.packed(graph) {
            Some(packed) => {
                math::world_transform(graph, self.root())
                    * simd::matrix(packed.drawing.bones()[centre_bone])
            }
            None => math::world_transform(graph, self.centre_node()),
        };
        let scale = math::scale(&centre_to_world) / math::scale(&self.rig.bones[centre_bone].bind);
        (
            math::position(&centre_to_world),
            model_radius * scale * ROOM_FOR_CLOTHES,
        )
    }
}

/// The bones of one skinned mesh.
struct Armature<'a> {
    /// The lowest node that has both the mesh and its first bone at or under it.
    top: Handle<Node>,
    /// The longest bone palette among the mesh's surfaces. It is never empty.
    bones: &'a [Handle<Node>],
}

impl<'a> Armature<'a> {
    /// Returns `None` unless `mesh` is a skinned mesh whose first bone is at or under `host`.
    fn of_mesh(graph: &'a Graph, mesh: Handle<Node>, host: Handle<Node>) -> Option<Self> {
        let surfaces = graph[mesh].cast::<Mesh>()?.surfaces();
        if read::is_unused_mesh(graph, mesh) {
            return None;
        }
        let bones = surfaces
            .iter()
            .map(|surface| surface.bones())
            .max_by_key(|bones| bones.len())?;
        let first_bone = *bones.first()?;
        let top =
            math::ancestors(graph, mesh).find(|&node| is_at_or_under(graph, first_bone, node))?;
        is_at_or_under(graph, top, host).then_some(Self { top, bones })
    }
}

/// Which of the skinned models under a host is its body.
struct BodyChoice {
    /// The root of the body's model, or else the host itself.
    root: Handle<Node>,
    /// The top nodes of the other models and rigs, which the skeleton leaves out.
    excluded: FxHashSet<Handle<Node>>,
    /// If the body's file has several rigs, the top node of each, starting with the body's.
    rigs_in_file: Vec<Handle<Node>>,
}

impl BodyChoice {
    /// Chooses among the meshes in `candidates`: the least nested armature wins, and then the one
    /// with the most bones.
    fn among(graph: &Graph, host: Handle<Node>, candidates: &[Handle<Node>]) -> Self {
        let mut armatures: Vec<_> = candidates
            .iter()
            .filter_map(|&node| Armature::of_mesh(graph, node, host))
            .collect();
        armatures.sort_by_cached_key(|armature| {
            let depth = math::ancestors(graph, armature.top).count();
            (depth, Reverse(armature.bones.len()))
        });
        let Some(body) = armatures.first() else {
            return Self {
                root: host,
                excluded: FxHashSet::default(),
                rigs_in_file: Vec::new(),
            };
        };

        let root = math::ancestors(graph, body.top)
            .take_while(|&node| node != host)
            .find(|&node| origin::is_model_root(&graph[node]))
            .unwrap_or(host);

        // Leave out each other armature, with its whole model if that has none of the body's bones.
        let body_nodes = with_ancestors(graph, body.bones);
        let mut excluded = FxHashSet::default();
        for armature in &armatures {
            let top = model_root(graph, armature.top)
                .filter(|root| !body_nodes.contains(root))
                .unwrap_or(armature.top);
            if !body_nodes.contains(&top) {
                excluded.insert(top);
            }
        }

        let rigs_in_file = rigs_in_same_file(graph, body, &armatures);
        excluded.extend(rigs_in_file.iter().skip(1).copied());

        Self {
            root,
            excluded,
            rigs_in_file,
        }
    }

    /// Logs a warning, once for each `rig`, if the body's file has other rigs that go unused.
    fn warn_of_unused_rigs(&self, graph: &Graph, rig: &Rig) {
        let Some((&used, unused)) = self.rigs_in_file.split_first() else {
            return;
        };
        if unused.is_empty() {
            return;
        }
        rig.reported.call_once(|| {
            let count = self.rigs_in_file.len();
            let quoted_names = unused.iter().map(|&top| format!("\"{}\"", graph[top].name()));
            let others = listed(quoted_names);
            Log::warn(format!(
                "{}: it holds {count} rigs. \"{}\" is used, and not {others}. To use another, export it alone.",
                graph[self.root].name(),
                graph[used].name(),
            ));
        });
    }
}

/// Lists the top node of the body's rig, and then of each separate rig in the same model file. The
/// list is empty if the file has no other rig.
fn rigs_in_same_file(graph: &Graph, body: &Armature, armatures: &[Armature]) -> Vec<Handle<Node>> {
    /// An armature with fewer bones than this may be a piece of the body, such as a loose hand.
    const MIN_BONES: usize = 8;

    let body_model = model_root(graph, body.top);
    let mut tops = Vec::new();
    for other in armatures {
        if other.bones.len() < MIN_BONES || are_of_one_body(graph, body.bones, other.bones) {
            continue;
        }
        let Some(body_top) = separate_top(graph, body.bones, other.bones) else {
            continue;
        };
        let Some(other_top) = separate_top(graph, other.bones, body.bones) else {
            continue;
        };
        if body_model.is_none() || model_root(graph, other.top) != body_model {
            continue;
        }

        if tops.is_empty() {
            tops.push(body_top);
        }
        if !tops.contains(&other_top) {
            tops.push(other_top);
        }
    }
    tops
}

/// Whether two bone palettes belong to one body: they share a bone, or they are different parts of a
/// humanoid. An exporter may list only the bones that a mesh uses, such as the legs for trousers.
fn are_of_one_body(graph: &Graph, bones: &[Handle<Node>], other_bones: &[Handle<Node>]) -> bool {
    let true_bone = |&bone: &Handle<Node>| read::aliased_node(graph, bone).unwrap_or(bone);
    let true_bones: FxHashSet<_> = bones.iter().map(true_bone).collect();
    if other_bones
        .iter()
        .any(|bone| true_bones.contains(&true_bone(bone)))
    {
        return true;
    }
    let roles_of = |bones: &[Handle<Node>]| -> FxHashSet<Role> {
        bones
            .iter()
            .filter_map(|&bone| {
                Some(role::suggested_by(graph.try_get_node(bone).ok()?.name())?.role)
            })
            .collect()
    };
    let (roles, other_roles) = (roles_of(bones), roles_of(other_bones));
    !roles.is_empty() && !other_roles.is_empty() && roles.is_disjoint(&other_roles)
}

/// Finds the highest node at or above the first of `bones` that has none of `other_bones` under it.
///
/// Returns `None` if the two are not separate rigs. One that hangs from a bone of the other is a
/// piece of it.
fn separate_top(
    graph: &Graph,
    bones: &[Handle<Node>],
    other_bones: &[Handle<Node>],
) -> Option<Handle<Node>> {
    let other_nodes = with_ancestors(graph, other_bones);
    let top = math::ancestors(graph, bones[0])
        .take_while(|node| !other_nodes.contains(node))
        .last()?;
    let hangs_from_other = math::ancestors(graph, top).any(|node| other_bones.contains(&node));
    (!hangs_from_other).then_some(top)
}

/// Finds the node to search from for the nearest rigged model above `attached`. The scene's root
/// does not count, since every character is under it.
fn nearest_host_above(graph: &Graph, attached: Handle<Node>) -> Option<Handle<Node>> {
    let has_armature = |&ancestor: &Handle<Node>| {
        unattached_nodes(graph, ancestor, attached)
            .iter()
            .any(|&node| Armature::of_mesh(graph, node, ancestor).is_some())
    };
    let rigged = math::ancestors(graph, attached)
        .skip(1)
        .take_while(|&node| node != graph.get_root())
        .find(has_armature)?;

    let model = math::ancestors(graph, rigged)
        .find(|&node| node != graph.get_root() && origin::is_model_root(&graph[node]))
        .unwrap_or(rigged);

    // The search starts at the model's root, or at its parent if that is what sets the roles.
    let role_holder = math::ancestors(graph, model)
        .take(2)
        .find(|&node| roles_set_on(&graph[node]).is_some());
    Some(role_holder.unwrap_or(model))
}

/// Lists `top` and its descendants, without the subtrees of `attached` and of other attached nodes.
fn unattached_nodes(graph: &Graph, top: Handle<Node>, attached: Handle<Node>) -> Vec<Handle<Node>> {
    walk(graph, top, |node| {
        node == attached || is_attached(&graph[node])
    })
}

/// The roles that a script on the node sets by hand, and provides as a component.
fn roles_set_on(node: &Node) -> Option<&[RoleBone]> {
    node.try_get_script_component::<InheritableVariable<Vec<RoleBone>>>()
        .map(|roles| roles.as_slice())
}

/// The root of the model file or prefab that a node is in.
fn model_root(graph: &Graph, node: Handle<Node>) -> Option<Handle<Node>> {
    math::ancestors(graph, node).find(|&node| origin::is_model_root(&graph[node]))
}

/// The set of `nodes` and of all their ancestors.
fn with_ancestors(graph: &Graph, nodes: &[Handle<Node>]) -> FxHashSet<Handle<Node>> {
    nodes
        .iter()
        .flat_map(|&node| math::ancestors(graph, node))
        .collect()
}

fn is_at_or_under(graph: &Graph, node: Handle<Node>, top: Handle<Node>) -> bool {
    math::ancestors(graph, node).any(|ancestor| ancestor == top)
}
