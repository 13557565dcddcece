//! Keeps a rehearsal of the open scene, and shows it in the viewport.
//!
//! The rehearsal's nodes have the same handles as the scene's. The scene's own meshes are masked only
//! while a frame is drawn, so no command, copy or save ever meets a changed node.

use super::{holder, mirror::Mirror, open_scene::game_scene, overlay, trial::Trial};
use crate::{
    rehearsal,
    stage::{Stage, quietly},
};
use dollworks::{
    crowd::CrowdBudget,
    equipment::{Masks, Outfit},
    math::{self, Quat, Vec3},
    ragdoll::{RagdollController, RagdollState},
    scripts,
    skeleton::{self, BoneAttachment, ClipPlayer, Play},
    springs::Springs,
};
use fyrox::{
    asset::{event::ResourceEvent, manager::ResourceManager},
    core::{pool::Handle, reflect::prelude::*, visitor::prelude::*},
    graph::SceneGraph,
    plugin::Plugin,
    resource::model::{Model, ModelResource},
    scene::{Scene, collider::Collider, graph::Graph, mesh::Mesh, node::Node},
    script::Script,
};
use fyroxed_base::Editor;
use std::sync::mpsc::{self, Receiver};

#[derive(Clone, Default, PartialEq)]
pub(super) enum Motion {
    #[default]
    Still,
    Clip(Handle<Node>, String),
    /// A character, and the ticks for which it has not been falling.
    Trial(Handle<Node>, Trial, u32),
}

/// A copy of a scene brings its scripts along, and files come from the editor. So nothing is registered.
#[derive(Debug, Visit, Reflect)]
#[reflect(non_cloneable)]
struct NoGame {}

impl Plugin for NoGame {}

pub(super) struct Preview {
    pub stage: Stage,
    pub motion: Motion,
    scene: Handle<Scene>,
    /// The nodes that have our scripts.
    subjects: Vec<Handle<Node>>,
    /// The body that holds the open item. It is only in the rehearsal.
    holder: Option<Handle<Node>>,
    mirror: Mirror,
    masks: Masks,
    reloads: Receiver<ResourceEvent>,
    outdated: bool,
    ready: bool,
}

impl Preview {
    pub fn new(resources: &ResourceManager) -> Self {
        let mut stage = Stage::quiet(NoGame {}, None);
        stage.executor.resource_manager = resources.clone();
        let (sender, reloads) = mpsc::channel();
        resources.state().event_broadcaster.add(sender);
        Self {
            stage,
            motion: Motion::Still,
            scene: Handle::NONE,
            subjects: Vec::new(),
            holder: None,
            mirror: Mirror::default(),
            masks: Masks::default(),
            reloads,
            outdated: true,
            ready: false,
        }
    }

    pub fn is_ready(&self) -> bool {
        self.ready && !self.outdated
    }

    pub fn is_moving(&self) -> bool {
        self.motion != Motion::Still
    }

    /// The scene has changed, so the rehearsal starts afresh.
    pub fn invalidate(&mut self) {
        self.outdated = true;
        // A clip goes on. A fall would begin again at each edit.
        if matches!(self.motion, Motion::Trial(..)) {
            self.motion = Motion::Still;
        }
    }

    /// A script in the rehearsal has been given something to do.
    pub fn expect_change(&mut self) {
        self.ready = false;
    }

    pub fn set_motion(&mut self, motion: Motion) {
        (self.motion, self.outdated) = (motion, true);
    }

    pub fn before_editing(&mut self, editor: &mut Editor) {
        match editor.engine.scenes.try_get_mut(self.scene) {
            Ok(scene) => self.masks.show_all(&mut scene.graph),
            Err(_) => self.masks = Masks::default(),
        }
    }

    /// Returns whether the rehearsal has just become ready.
    pub fn before_drawing(&mut self, editor: &mut Editor, selected: Handle<Node>) -> bool {
        self.notice_reloads(&editor.engine.resource_manager);
        let current = game_scene(editor).map(|scene| {
            (
                scene.scene,
                scene.scene_content_root,
                scene.editor_objects_root.to_base(),
            )
        });
        let (handle, content, editor_root) = current.unwrap_or_default();
        let camera = game_scene(editor)
            .map(|scene| scene.camera_controller.camera)
            .unwrap_or_default();
        if handle != self.scene {
            let mirror = std::mem::take(&mut self.mirror);
            editor
                .engine
                .scenes
                .try_get_mut(self.scene)
                .into_iter()
                .for_each(|old| mirror.remove(&mut old.graph));
            self.scene = handle;
            self.set_motion(Motion::Still);
        }
        let was_ready = self.is_ready();
        // The Animation and state machine editors move the scene's own bones, so the scene's own meshes must show.
        let gives_way = editor
            .plugins
            .0
            .iter()
            .flatten()
            .any(|plugin| plugin.is_in_preview_mode(editor));
        let Ok(scene) = editor.engine.scenes.try_get_mut(handle) else {
            if std::mem::take(&mut self.outdated) {
                self.stage.set_scene(Scene::new());
            }
            self.ready = true;
            return !was_ready;
        };
        if std::mem::take(&mut self.outdated) {
            self.restart(scene, content);
        }
        let moved = self.follow_dragging(&scene.graph);
        if !self.ready || moved || self.is_moving() {
            let ready = rehearsal::step(&mut self.stage);
            if ready && !self.ready {
                // Until now the last picture has stayed up, so that nothing flickers.
                self.mirror.remove(&mut scene.graph);
                self.mirror = Mirror::new(
                    self.stage.graph(),
                    &self.subjects,
                    self.holder,
                    &mut scene.graph,
                    editor_root,
                );
                self.start_motion();
            }
            self.ready = ready;
            if ready {
                self.mirror.follow(self.stage.graph(), &mut scene.graph);
                self.watch_trial();
            }
        }
        self.mirror.show(&mut scene.graph, !gives_way);
        if !gives_way {
            self.mask(&mut scene.graph);
        }
        overlay::draw(self.stage.graph(), selected, scene, camera);
        self.is_ready() && !was_ready
    }

    fn restart(&mut self, scene: &Scene, content: Handle<Node>) {
        // A Crowd Budget runs only to check its settings, so what is under its node needs no mirror.
        let shows = |script: &Script| {
            scripts::is_previewed(script) && script.cast::<CrowdBudget>().is_none()
        };
        let subjects = scene
            .graph
            .traverse_iter(content)
            .filter(|(_, node)| node.scripts().any(shows));
        self.subjects = subjects.map(|(handle, _)| handle).collect();
        // A scene with none of our scripts is not worth copying.
        let has_outfit = || {
            scene
                .graph
                .traverse_iter(content)
                .any(|(_, node)| node.has_script::<Outfit>())
        };
        let is_item = self.subjects.is_empty() && has_outfit();
        let wanted = is_item || !self.subjects.is_empty();
        let (mut copy, _) = quietly(|| {
            scene.clone_ex(
                content,
                true,
                &mut |_, _| wanted,
                &mut |_, _| {},
                &mut |_, _, _| {},
            )
        });
        self.holder = is_item
            .then(|| holder::add(&mut copy, content, &self.stage.executor.resource_manager))
            .flatten();
        rehearsal::begin(&mut self.stage, copy);
        self.ready = false;
    }

    fn start_motion(&mut self) {
        if let Motion::Clip(character, _) | Motion::Trial(character, ..) = self.motion {
            let node = self.stage.graph_mut().try_get_node_mut(character).ok();
            node.and_then(|node| node.try_get_script_mut::<Springs>())
                .into_iter()
                .for_each(|own| own.set_still(false));
        }
        match self.motion.clone() {
            Motion::Still => {}
            Motion::Clip(character, name) => {
                let graph = self.stage.graph_mut();
                let node = graph.try_get_node_mut(character).ok();
                if let Some(clips) = node.and_then(|node| node.try_get_script_mut::<ClipPlayer>()) {
                    clips.set_still(false);
                    return clips.start(Play::looped(&name).fade(0.0));
                }
                let player =
                    skeleton::find_player(graph, character).map(|player| &mut graph[player]);
                let Some(player) = player else {
                    return self.motion = Motion::Still;
                };
                player.set_auto_apply(true);
                let clip = skeleton::find_clip(player.animations(), &name).unwrap_or_default();
                skeleton::play_only(player.animations_mut(), clip);
            }
            Motion::Trial(character, trial, _) => {
                let graph = self.stage.graph_mut();
                *graph.physics.enabled = true;
                let (at, has_ground) = (
                    math::position(&math::world_transform(graph, character)),
                    graph
                        .linear_iter()
                        .any(|node| node.cast::<Collider>().is_some()),
                );
                trial.start(graph, character);
                if !has_ground {
                    self.stage.add_block(
                        at - Vec3::y(),
                        Vec3::new(100.0, 1.0, 100.0),
                        Quat::identity(),
                    );
                }
            }
        }
    }

    /// Puts everything back a while after the ragdoll has stopped, or if it was refused.
    fn watch_trial(&mut self) {
        const TICKS_ON_SHOW: u32 = 90;
        let Motion::Trial(character, _, ticks) = &mut self.motion else {
            return;
        };
        let ragdoll = self
            .stage
            .graph()
            .try_get_node(*character)
            .ok()
            .and_then(|node| node.try_get_script::<RagdollController>());
        *ticks = if ragdoll.is_some_and(|ragdoll| ragdoll.state() == RagdollState::Falling) {
            0
        } else {
            *ticks + 1
        };
        if *ticks > TICKS_ON_SHOW {
            self.set_motion(Motion::Still);
        }
    }

    /// A gizmo moves its node long before it issues a command.
    fn follow_dragging(&mut self, scene: &Graph) -> bool {
        if matches!(self.motion, Motion::Trial(..)) {
            return false;
        }
        let (copy, mut moved) = (self.stage.graph_mut(), false);
        for node in self
            .subjects
            .iter()
            .flat_map(|&subject| math::ancestors(scene, subject))
        {
            let wanted = scene[node].local_transform();
            let Ok(own) = copy.try_get_node_mut(node) else {
                continue;
            };
            let taller = skeleton::height_factor(own) / skeleton::height_factor(&scene[node]);
            let mut wanted = wanted.clone();
            wanted.set_scale(**wanted.scale() * taller);
            if !own.has_script::<BoneAttachment>()
                && own.local_transform().matrix().map(f32::to_bits)
                    != wanted.matrix().map(f32::to_bits)
            {
                (*own.local_transform_mut(), moved) = (wanted, true);
            }
        }
        moved
    }

    fn mask(&mut self, scene: &mut Graph) {
        for &subject in self.mirror.subjects() {
            if scene.is_valid_handle(subject) {
                let meshes: Vec<_> = scene
                    .traverse_iter(subject)
                    .filter(|(_, node)| node.cast::<Mesh>().is_some())
                    .map(|(mesh, _)| mesh)
                    .collect();
                meshes
                    .into_iter()
                    .for_each(|mesh| self.masks.hide(scene, mesh));
            }
        }
    }

    fn notice_reloads(&mut self, resources: &ResourceManager) {
        for event in self.reloads.try_iter().collect::<Vec<_>>() {
            let ResourceEvent::Reloaded(resource) = event else {
                continue;
            };
            dollworks::forget_plans();
            self.outdated = true;
            // The engine updates scenes from a changed model, but not the prefabs that hold it.
            let Some(model) = resource.try_cast::<Model>() else {
                continue;
            };
            let holds = |prefab: &ModelResource| {
                let prefab = prefab.data_ref();
                prefab.as_loaded_ref().is_some_and(|prefab| {
                    prefab
                        .get_scene()
                        .graph
                        .linear_iter()
                        .any(|node| node.resource().as_ref() == Some(&model))
                })
            };
            let loaded = resources.state().resources();
            for prefab in loaded
                .iter()
                .filter_map(|other| other.try_cast::<Model>())
                .filter(|other| *other != model && holds(other))
            {
                resources.state().reload_resource(prefab.into_untyped());
            }
        }
    }
}
