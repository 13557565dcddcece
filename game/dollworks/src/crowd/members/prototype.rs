//! Makes instances of a crowd's prefab: hidden ones to read a body from, and members' characters.

use crate::{
    equipment::{EquipmentManager, Look},
    locomotion::Locomotion,
    pose::clip_player::ClipPlayer,
    ragdoll::RagdollController,
    scripts,
    skeleton::nodes,
};
use fyrox::{
    core::{pool::Handle, visitor::prelude::*},
    graph::SceneGraph,
    resource::model::{ModelResource, ModelResourceExtension},
    scene::{
        Scene,
        base::SceneNodeId,
        collider::Collider,
        graph::Graph,
        node::Node,
        pivot::Pivot,
        rigidbody::{RigidBody, RigidBodyType},
        sound::Sound,
    },
    script::ScriptTrait,
};

/// One instance of the prefab.
#[derive(Clone, Copy, Debug, Default, PartialEq, Visit)]
pub(super) struct PrefabInstance {
    /// The node that is moved and removed.
    pub root: Handle<Node>,
    /// The node at or under that which has the character's scripts.
    pub character: Handle<Node>,
    /// Tells its root from the node that has the same handle in another graph.
    root_id: SceneNodeId,
}

impl PrefabInstance {
    /// Adds a hidden instance, and gives it those of a character's scripts that it lacks.
    pub fn spawn_hidden(scene: &mut Scene, prefab: &ModelResource) -> Self {
        let mut root = prefab.instantiate(scene);
        let graph = &mut scene.graph;
        if graph.find(root, &mut is_character).is_none() {
            // A manager can change the body only from a node above it.
            let model = root;
            root = graph.add_node(Node::new(Pivot::default()));
            let name = graph[model].name_owned();
            graph[root].set_name(name);
            graph.link_nodes(model, root);
        }
        let character = graph
            .find(root, &mut is_character)
            .map_or(root, |(node, _)| node);
        add_if_missing::<EquipmentManager>(graph, root, character);
        add_if_missing::<Locomotion>(graph, root, character);
        add_if_missing::<ClipPlayer>(graph, root, character);
        add_if_missing::<RagdollController>(graph, root, character);
        let instance = Self {
            root,
            character,
            root_id: graph[root].instance_id(),
        };
        instance.set_shown(graph, false);
        graph.update_hierarchical_data_for_descendants(root);
        instance
    }

    /// Shows it, or hides it from the eye and from shots and blasts.
    pub fn set_shown(&self, graph: &mut Graph, is_shown: bool) {
        graph[self.root].set_visibility(is_shown);
        if let Some(ragdoll) = self.script_mut::<RagdollController>(graph) {
            ragdoll.set_backstage(!is_shown);
        }
    }

    /// The first script of this type at or under its root.
    pub fn script<'a, T: ScriptTrait>(&self, graph: &'a Graph) -> Option<&'a T> {
        graph.try_get_script_of(self.node_with::<T>(graph)?).ok()
    }

    /// As [`Self::script`], for changing.
    pub fn script_mut<'a, T: ScriptTrait>(&self, graph: &'a mut Graph) -> Option<&'a mut T> {
        graph
            .try_get_script_of_mut(self.node_with::<T>(graph)?)
            .ok()
    }

    fn node_with<T: ScriptTrait>(&self, graph: &Graph) -> Option<Handle<Node>> {
        if graph.try_get_node(self.character).ok()?.has_script::<T>() {
            return Some(self.character);
        }
        let (node, _) = graph.find(self.root, &mut |node| node.has_script::<T>())?;
        Some(node)
    }

    /// Whether it is in this graph.
    pub fn is_in(&self, graph: &Graph) -> bool {
        let root = graph.try_get_node(self.root);
        root.is_ok_and(|root| root.instance_id() == self.root_id)
    }

    /// Whether it wears its look, and has its clips.
    pub fn is_ready(&self, graph: &Graph) -> bool {
        self.script(graph).is_some_and(EquipmentManager::is_ready)
            && self.script(graph).is_some_and(Locomotion::is_ready)
    }

    /// Takes it out of the scene, if it is still there.
    pub fn remove(&self, graph: &mut Graph) {
        nodes::remove_all(graph, [self.root]);
    }
}

fn is_character(node: &Node) -> bool {
    node.has_script::<EquipmentManager>()
        || node.has_script::<Locomotion>()
        || node.has_script::<RagdollController>()
}

fn add_if_missing<T: ScriptTrait + Default>(
    graph: &mut Graph,
    root: Handle<Node>,
    character: Handle<Node>,
) {
    if graph
        .find(root, &mut |node| node.has_script::<T>())
        .is_none()
    {
        graph[character].add_script(T::default());
    }
}

/// A hidden instance that takes on a body with nothing on, so that the body can be read.
pub(super) struct Prototype {
    pub instance: PrefabInstance,
    /// Its manager as the prefab has it.
    pub settings: EquipmentManager,
}

impl Prototype {
    /// The tag that marks one, so that one which was saved with its scene can be removed.
    pub const TAG: &str = "crowd prototype";

    /// `character` is the catalog's name for the body, or empty for the prefab's own.
    pub fn spawn(
        scene: &mut Scene,
        crowd: Handle<Node>,
        prefab: &ModelResource,
        character: &str,
    ) -> Self {
        let instance = PrefabInstance::spawn_hidden(scene, prefab);
        let graph = &mut scene.graph;
        graph.link_nodes(instance.root, crowd);
        graph[instance.root].set_tag(Self::TAG.into());

        // The game must not notice it.
        for handle in nodes::walk(graph, instance.root, |_| false) {
            let node = &mut graph[handle];
            scripts::silence_scripts(node, scripts::is_previewed);
            if node.cast::<Collider>().is_some() || node.cast::<Sound>().is_some() {
                node.set_enabled(false);
            } else if let Some(body) = node.cast_mut::<RigidBody>() {
                body.set_body_type(RigidBodyType::Static);
            }
        }

        let mut settings = EquipmentManager::default();
        if let Some(manager) = instance.script_mut::<EquipmentManager>(graph) {
            settings = manager.clone();
            // With Combine, the body's own meshes would be hidden.
            *manager.combine = false;
            *manager.atlas_size = 0;
            manager.slots.clear();
            manager.apply_look(Look::new(character));
        }
        Self { instance, settings }
    }
}
