//! Runs the real engine on one scene, a step at a time, for tools and tests.

use dollworks::{
    import::{self, ReadOnlyIo},
    math::{Quat, Vec3},
    problem::Problem,
};
use fyrox::{
    core::{futures::executor::block_on, log::Log, pool::Handle, visitor::error::VisitError},
    engine::{ApplicationLoopController, executor::Executor},
    event_loop::EventLoop,
    plugin::Plugin,
    resource::model::ModelResource,
    scene::{Scene, SceneLoader, graph::Graph, node::Node},
};
use std::{cell::Cell, path::Path};

/// The length of one fixed update, in seconds.
pub const TICK: f32 = 1.0 / 60.0;

/// An engine with one scene, which the caller steps by hand. Its file access is read-only.
pub struct Stage {
    /// The engine, with the plugin added.
    pub executor: Executor,
    /// The current scene, among the engine's scenes.
    pub scene: Handle<Scene>,
}

impl Stage {
    /// Starts an engine with `plugin` and an empty scene.
    ///
    /// The files under `data`, if it is given, are registered as resources. With an event loop,
    /// running the executor opens a window.
    pub fn new(
        plugin: impl Plugin,
        data: Option<&Path>,
        event_loop: Option<EventLoop<()>>,
    ) -> Self {
        let mut executor = Executor::new(event_loop);
        executor.set_resource_hot_reloading_enabled(false);
        executor.add_plugin(plugin);

        // With no `data`, the registry gets a folder that does not exist, and so lists no files.
        ReadOnlyIo::install(
            &executor.resource_manager,
            data.unwrap_or(Path::new("<no folder>")),
        );
        executor.resource_manager.update_or_load_registry();

        let mut stage = Self {
            executor,
            scene: Handle::NONE,
        };
        stage.set_scene(Scene::new());
        stage
    }

    /// Starts a stage with no window, and keeps the engine's start-up messages out of the log.
    pub(crate) fn quiet(plugin: impl Plugin, data: Option<&Path>) -> Self {
        quietly(|| Self::new(plugin, data, None))
    }

    /// Replaces the current scene. The new scene's scripts start at the next step.
    pub fn set_scene(&mut self, scene: Scene) {
        if self.scene.is_some() {
            self.executor.scenes.remove(self.scene);
        }
        self.scene = self.executor.scenes.add(scene);
        self.executor.register_scripted_scene(self.scene);
    }

    /// The current scene, for changing.
    pub fn scene_mut(&mut self) -> &mut Scene {
        &mut self.executor.scenes[self.scene]
    }

    /// The current scene's graph.
    pub fn graph(&self) -> &Graph {
        &self.executor.scenes[self.scene].graph
    }

    /// The current scene's graph, for changing.
    pub fn graph_mut(&mut self) -> &mut Graph {
        &mut self.scene_mut().graph
    }

    /// Loads a model or a prefab, and blocks until it has loaded or failed.
    pub fn load_model(&self, path: impl AsRef<Path>) -> Result<ModelResource, Problem> {
        let resources = &self.executor.resource_manager;
        let model = import::request(resources, path.as_ref())?;
        // A failure is ignored here, since `outcome` returns it as a problem that names the file.
        block_on(model.clone()).ok();
        import::outcome(resources, &model)
            .transpose()
            .map(|_| model)
    }

    /// Loads a scene file, and blocks until it is ready. The current scene stays as it is.
    pub fn load_scene(&self, path: impl AsRef<Path>) -> Result<Scene, VisitError> {
        let engine = &self.executor;
        let io = ReadOnlyIo::default();
        let (loader, _) = block_on(SceneLoader::from_file(
            path,
            &io,
            engine.serialization_context.clone(),
            engine.dyn_type_constructors.clone(),
            engine.resource_manager.clone(),
        ))?;
        Ok(block_on(loader.finish()))
    }

    /// Runs one frame of `dt` seconds: scripts, physics and animation.
    pub fn step(&mut self, dt: f32) {
        let running = Cell::new(true);
        let mut lag_seconds = 0.0;
        let update_switches = Default::default();
        self.executor.update(
            dt,
            ApplicationLoopController::Headless { running: &running },
            &mut lag_seconds,
            update_switches,
        );
    }

    /// Adds a static box for things to land on.
    pub fn add_block(&mut self, centre: Vec3, half_size: Vec3, rotation: Quat) -> Handle<Node> {
        dollworks::showroom::add_block(self.graph_mut(), centre, half_size, rotation)
    }
}

/// Runs `action` with the log switched off, for tools that list the problems themselves.
pub(crate) fn quietly<T>(action: impl FnOnce() -> T) -> T {
    let logged_info = Log::is_logging_info();
    let logged_warnings = Log::is_logging_warning();
    let logged_errors = Log::is_logging_error();
    Log::set_log_info(false);
    Log::set_log_warning(false);
    Log::set_log_error(false);

    let result = action();

    Log::set_log_info(logged_info);
    Log::set_log_warning(logged_warnings);
    Log::set_log_error(logged_errors);
    result
}
