//! Keeps a rehearsal of the open scene, and shows it in the viewport.
//!
//! The rehearsal's nodes have the same handles as the scene's. The scene's meshes are masked only
//! while a frame is drawn, so no command, copy or save ever meets a changed node.
//!
//! A rehearsal runs the Dollworks scripts on a copy of a scene, in a second engine called the
//! stage. The mirror is a copy of the rehearsal's meshes that is added to the open scene. To mask a
//! mesh is to hide it by its render mask. A trial is a test hit or death.

use super::{holder, mirror::Mirror, open_scene::game_scene, overlay, trial::Trial};
use crate::{
    rehearsal,
    stage::{Stage, quietly},
};
use dollworks::tooling;
use dollworks::tooling::Masks;
use dollworks::{
    crowd::CrowdBudget,
    equipment::Outfit,
    math::{self, Quat, Vec3},
    ragdoll::{RagdollController, RagdollState},
    skeleton::{self, BoneAttachment, ClipPlayer, Play},
    springs::Springs,
};
use fyrox::{
    asset::{event::ResourceEvent, manager::ResourceManager},
    core::{pool::Handle, reflect::prelude::*, visitor::prelude::*},
    graph::SceneGraph,
    plugin::Plugin,
    resource::model::{Model, ModelResource},
    scene::{
        Scene, animation::AnimationPlayer, camera::Camera, collider::Collider, graph::Graph,
        mesh::Mesh, node::Node,
    },
    script::Script,
};
use fyroxed_base::Editor;
use std::sync::mpsc::{self, Receiver};

/// What moves in the preview.
#[derive(Clone, Default, PartialEq)]
pub(super) enum Motion {
    /// Nothing moves.
    #[default]
    Still,
    /// A character loops the clip with this name.
    Clip(Handle<Node>, String),
    /// A character takes a hit, or dies.
    Trial {
        character: Handle<Node>,
        trial: Trial,
        /// For how many ticks in a row the character has not been falling.
        ticks_at_rest: u32,
    },
}

/// The plugin of the preview's stage. It registers nothing, because a copied scene brings its
/// scripts along, and resources come from the editor.
#[derive(Debug, Visit, Reflect)]
#[reflect(non_cloneable)]
struct NoGame {}

impl Plugin for NoGame {}

/// A rehearsal of the open scene, and the copy of its meshes that the viewport shows.
pub(super) struct Preview {
    /// The engine that runs the rehearsal.
    pub stage: Stage,
    /// What is playing in the rehearsal.
    pub motion: Motion,
    /// The editor's scene that is being rehearsed.
    scene: Handle<Scene>,
    /// The nodes with a script that passes [`needs_mirror`].
    subjects: Vec<Handle<Node>>,
    /// The body that holds the item whose prefab is open. It is only in the rehearsal.
    holder: Option<Handle<Node>>,
    mirror: Mirror,
    /// Hides those of the scene's meshes that the mirror replaces.
    masks: Masks,
    resource_events: Receiver<ResourceEvent>,
    /// Whether the rehearsal must start again from a new copy of the scene.
    needs_restart: bool,
    /// Whether the rehearsal's scripts were all ready after its last step.
    scripts_ready: bool,
}

/// The handles that the preview needs from the editor's current scene. All `NONE` if there is none.
#[derive(Default)]
struct SceneHandles {
    scene: Handle<Scene>,
    /// The root of the scene as the user sees it.
    content_root: Handle<Node>,
    /// The root of the editor's nodes, which are never saved.
    editor_root: Handle<Node>,
    camera: Handle<Camera>,
}

impl SceneHandles {
    fn of(editor: &Editor) -> Self {
        let Some(scene) = game_scene(editor) else {
            return Self::default();
        };
        Self {
            scene: scene.scene,
            content_root: scene.scene_content_root,
            editor_root: scene.editor_objects_root.to_base(),
            camera: scene.camera_controller.camera,
        }
    }
}

impl Preview {
    /// A preview of no scene yet, which shares the editor's `resources`.
    pub fn new(resources: &ResourceManager) -> Self {
        let data_folder = None;
        let mut stage = Stage::quiet(NoGame {}, data_folder);
        stage.executor.resource_manager = resources.clone();
        let (sender, resource_events) = mpsc::channel();
        resources.state().event_broadcaster.add(sender);
        Self {
            stage,
            motion: Motion::Still,
            scene: Handle::NONE,
            subjects: Vec::new(),
            holder: None,
            mirror: Mirror::default(),
            masks: Masks::default(),
            resource_events,
            needs_restart: true,
            scripts_ready: false,
        }
    }

    /// Whether the rehearsal matches the scene, and its characters are dressed.
    pub fn is_ready(&self) -> bool {
        self.scripts_ready && !self.needs_restart
    }

    /// Whether a clip or a trial is playing.
    pub fn is_moving(&self) -> bool {
        self.motion != Motion::Still
    }

    /// Has the rehearsal start again, because the scene has changed.
    pub fn invalidate(&mut self) {
        self.needs_restart = true;
        // A clip plays on, but a trial stops, or the character would fall again at each edit.
        if matches!(self.motion, Motion::Trial { .. }) {
            self.motion = Motion::Still;
        }
    }

    /// Resumes stepping the rehearsal, because one of its scripts has been sent a request.
    pub fn expect_change(&mut self) {
        self.scripts_ready = false;
    }

    /// Has the rehearsal start again, and then play `motion`.
    pub fn set_motion(&mut self, motion: Motion) {
        self.motion = motion;
        self.needs_restart = true;
    }

    /// Unmasks the scene's meshes. Call it before the editor can change, copy or save the scene.
    pub fn before_editing(&mut self, editor: &mut Editor) {
        match editor.engine.scenes.try_get_mut(self.scene) {
            Ok(scene) => self.masks.show_all(&mut scene.graph),
            Err(_) => self.masks = Masks::default(),
        }
    }

    /// Advances the rehearsal, and shows it instead of the scene's meshes for this frame.
    ///
    /// Returns whether the rehearsal has just become ready.
    pub fn before_drawing(&mut self, editor: &mut Editor, selected: Handle<Node>) -> bool {
        self.handle_reloads(&editor.engine.resource_manager);
        let handles = SceneHandles::of(editor);
        if handles.scene != self.scene {
            self.switch_scene(editor, handles.scene);
        }
        let was_ready = self.is_ready();

        // The animation and state machine editors move the scene's bones, and not the rehearsal's.
        // So the scene's meshes must show while one of them is previewing.
        let shows_mirror = !is_other_preview_active(editor);

        let Ok(scene) = editor.engine.scenes.try_get_mut(handles.scene) else {
            if std::mem::take(&mut self.needs_restart) {
                self.stage.set_scene(Scene::new());
            }
            self.scripts_ready = true;
            return !was_ready;
        };
        if std::mem::take(&mut self.needs_restart) {
            self.restart(scene, handles.content_root);
        }

        let was_dragged = self.follow_dragging(&scene.graph);
        if !self.scripts_ready || was_dragged || self.is_moving() {
            self.step(&mut scene.graph, handles.editor_root);
        }

        self.mirror.show(&mut scene.graph, shows_mirror);
        if shows_mirror {
            self.mask_scene_meshes(&mut scene.graph);
        }
        overlay::draw(self.stage.graph(), selected, scene, handles.camera);
        self.is_ready() && !was_ready
    }

    /// Takes the mirror out of the last scene, and turns to another.
    fn switch_scene(&mut self, editor: &mut Editor, scene: Handle<Scene>) {
        let mirror = std::mem::take(&mut self.mirror);
        if let Ok(last_scene) = editor.engine.scenes.try_get_mut(self.scene) {
            mirror.remove(&mut last_scene.graph);
        }
        self.scene = scene;
        self.set_motion(Motion::Still);
    }

    /// Begins a new rehearsal on a copy of `scene`.
    fn restart(&mut self, scene: &Scene, content_root: Handle<Node>) {
        self.subjects = scene
            .graph
            .traverse_iter(content_root)
            .filter(|(_, node)| node.scripts().any(needs_mirror))
            .map(|(handle, _)| handle)
            .collect();
        let is_item = self.subjects.is_empty()
            && scene
                .graph
                .traverse_iter(content_root)
                .any(|(_, node)| node.has_script::<Outfit>());

        // The nodes of a scene with nothing to preview are not worth copying.
        let copies_nodes = is_item || !self.subjects.is_empty();
        let mut copy = copy_scene(scene, content_root, copies_nodes);

        self.holder = if is_item {
            holder::add(
                &mut copy,
                content_root,
                &self.stage.executor.resource_manager,
            )
        } else {
            None
        };
        rehearsal::begin(&mut self.stage, copy);
        self.scripts_ready = false;
    }

    /// Runs one tick of the rehearsal. If that is then ready, updates its mirror in `scene`.
    fn step(&mut self, scene: &mut Graph, editor_root: Handle<Node>) {
        let is_ready = rehearsal::step(&mut self.stage);
        if is_ready && !self.scripts_ready {
            // The old mirror has stayed up until now, so that nothing flickers.
            self.mirror.remove(scene);
            self.mirror = Mirror::new(
                self.stage.graph(),
                &self.subjects,
                self.holder,
                scene,
                editor_root,
                &self.stage.executor.resource_manager,
            );
            self.start_motion();
        }

        self.scripts_ready = is_ready;
        if is_ready {
            self.mirror.follow(self.stage.graph(), scene);
            self.watch_trial();
        }
    }

    fn start_motion(&mut self) {
        match self.motion.clone() {
            Motion::Still => {}
            Motion::Clip(character, name) => {
                self.release_springs(character);
                self.start_clip(character, name);
            }
            Motion::Trial {
                character, trial, ..
            } => {
                self.release_springs(character);
                self.start_trial(character, trial);
            }
        }
    }

    /// Lets the character's spring bones swing. A rehearsal begins with them held still.
    fn release_springs(&mut self, character: Handle<Node>) {
        if let Ok(node) = self.stage.graph_mut().try_get_node_mut(character)
            && let Some(springs) = node.try_get_script_mut::<Springs>()
        {
            springs.set_still(false);
        }
    }

    /// Plays a clip through the character's Clip Player, or else through its animation player.
    fn start_clip(&mut self, character: Handle<Node>, name: String) {
        let graph = self.stage.graph_mut();
        if let Ok(node) = graph.try_get_node_mut(character)
            && let Some(clip_player) = node.try_get_script_mut::<ClipPlayer>()
        {
            clip_player.set_still(false);
            clip_player.start(Play::looped(&name).fade(0.0).in_place());
            return;
        }

        let Some(player) = skeleton::find_player(graph, character) else {
            self.motion = Motion::Still;
            return;
        };
        let player = &mut graph[player];
        player.set_auto_apply(true);
        let clip = skeleton::find_clip(player.animations(), &name).unwrap_or_default();
        skeleton::play_only(player.animations_mut(), clip);
    }

    /// Switches physics on and starts a trial. A scene with no collider gets a floor to land on.
    fn start_trial(&mut self, character: Handle<Node>, trial: Trial) {
        /// Half the width of the floor, in metres.
        const FLOOR_HALF_WIDTH: f32 = 100.0;

        let graph = self.stage.graph_mut();
        *graph.physics.enabled = true;
        let position = math::position(&math::world_transform(graph, character));
        let has_ground = graph
            .linear_iter()
            .any(|node| node.cast::<Collider>().is_some());
        trial.start(graph, character);

        if !has_ground {
            // The block is 2 m thick, and its top is at the character's feet.
            self.stage.add_block(
                position - Vec3::y(),
                Vec3::new(FLOOR_HALF_WIDTH, 1.0, FLOOR_HALF_WIDTH),
                Quat::identity(),
            );
        }
    }

    /// Ends a trial a while after the ragdoll has stopped falling, or if it never fell.
    fn watch_trial(&mut self) {
        /// How long the result of a trial stays on show: 1.5 seconds.
        const MAX_TICKS_AT_REST: u32 = 90;

        let Motion::Trial {
            character,
            ticks_at_rest,
            ..
        } = &mut self.motion
        else {
            return;
        };
        let is_falling = self
            .stage
            .graph()
            .try_get_node(*character)
            .ok()
            .and_then(|node| node.try_get_script::<RagdollController>())
            .is_some_and(|ragdoll| ragdoll.state() == RagdollState::Falling);
        if is_falling {
            *ticks_at_rest = 0;
        } else {
            *ticks_at_rest += 1;
        }

        if *ticks_at_rest > MAX_TICKS_AT_REST {
            self.set_motion(Motion::Still);
        }
    }

    /// Copies the transforms of the subjects and their ancestors from the scene to the rehearsal.
    /// Returns whether any had changed.
    ///
    /// A gizmo moves its node throughout a drag, but only issues a command at the end.
    fn follow_dragging(&mut self, scene: &Graph) -> bool {
        if matches!(self.motion, Motion::Trial { .. }) {
            return false;
        }

        let rehearsed = self.stage.graph_mut();
        let mut moved = false;
        for handle in self
            .subjects
            .iter()
            .flat_map(|&subject| math::ancestors(scene, subject))
        {
            let original = &scene[handle];
            let Ok(copy) = rehearsed.try_get_node_mut(handle) else {
                continue;
            };

            // The copy keeps the scale that its body shape's height has given it, and the lift of its soles.
            let height_ratio = tooling::height_factor(copy) / tooling::height_factor(original);
            let mut transform = original.local_transform().clone();
            transform.set_scale(**transform.scale() * height_ratio);
            transform.offset(tooling::lift_offset(copy) - tooling::lift_offset(original));

            // A Bone Attachment positions its node itself. Bits are compared so that a NaN does not
            // count as a change on every frame.
            if !copy.has_script::<BoneAttachment>()
                && copy.local_transform().matrix().map(f32::to_bits)
                    != transform.matrix().map(f32::to_bits)
            {
                *copy.local_transform_mut() = transform;
                moved = true;
            }
        }
        moved
    }

    /// Hides the scene's meshes at and under the mirror's subjects, until `before_editing`.
    fn mask_scene_meshes(&mut self, scene: &mut Graph) {
        for &subject in self.mirror.subjects() {
            if !scene.is_valid_handle(subject) {
                continue;
            }
            let meshes: Vec<_> = scene
                .traverse_iter(subject)
                .filter(|(_, node)| node.cast::<Mesh>().is_some())
                .map(|(mesh, _)| mesh)
                .collect();
            for mesh in meshes {
                self.masks.hide(scene, mesh);
            }
        }
    }

    /// Has the rehearsal start again if any resource has been reloaded.
    fn handle_reloads(&mut self, resources: &ResourceManager) {
        // Collected first, because reloading prefabs below can send more events.
        let events: Vec<_> = self.resource_events.try_iter().collect();
        for event in events {
            let ResourceEvent::Reloaded(resource) = event else {
                continue;
            };
            // The library's cached meshes and fits may have been made from the old file.
            dollworks::forget_plans();
            self.needs_restart = true;
            if let Some(model) = resource.try_cast::<Model>() {
                reload_prefabs_of(&model, resources);
            }
        }
    }
}

/// Copies a scene from `root` down, with the same handles. Without `copies_nodes`, only the root is copied.
fn copy_scene(scene: &Scene, root: Handle<Node>, copies_nodes: bool) -> Scene {
    // The engine searches each copied node for handles to change, though none changes here. That search
    // spends most of its time in animations, so they are set aside until it is over.
    let mut animations = Vec::new();
    let mut set_animations_aside = |handle, node: &mut Node| {
        if let Some(player) = node.cast_mut::<AnimationPlayer>() {
            animations.push((handle, std::mem::take(player.animations_mut())));
        }
    };

    let preserve_handles = true;
    // `quietly` switches the log off while the scene is copied.
    let (mut copy, _) = quietly(|| {
        scene.clone_ex(
            root,
            preserve_handles,
            &mut |_, _| copies_nodes,
            &mut set_animations_aside,
            &mut |_, _, _| {},
        )
    });
    for (handle, animations) in animations {
        if let Some(player) = copy.graph[handle].cast_mut::<AnimationPlayer>() {
            *player.animations_mut() = animations;
        }
    }
    copy
}

/// Whether another of the editor's plugins is in preview mode.
fn is_other_preview_active(editor: &Editor) -> bool {
    // The editor takes a plugin out of this list while it calls it, so this one is not asked.
    let mut plugins = editor.plugins.0.iter().flatten();
    plugins.any(|plugin| plugin.is_in_preview_mode(editor))
}

/// Whether the meshes under a node with this script must be shown from the rehearsal.
///
/// A Crowd Budget is rehearsed only to check its settings, so it does not count.
fn needs_mirror(script: &Script) -> bool {
    tooling::is_previewed(script) && script.cast::<CrowdBudget>().is_none()
}

/// Reloads the prefabs that hold `model`. When a model changes, the engine updates only scenes.
fn reload_prefabs_of(model: &ModelResource, resources: &ResourceManager) {
    let loaded = resources.state().resources();
    for prefab in loaded.iter().filter_map(|other| other.try_cast::<Model>()) {
        if prefab != *model && holds_instance_of(&prefab, model) {
            resources.state().reload_resource(prefab.into_untyped());
        }
    }
}

fn holds_instance_of(prefab: &ModelResource, model: &ModelResource) -> bool {
    let data = prefab.data_ref();
    data.as_loaded_ref().is_some_and(|prefab| {
        prefab
            .get_scene()
            .graph
            .linear_iter()
            .any(|node| node.resource().as_ref() == Some(model))
    })
}
