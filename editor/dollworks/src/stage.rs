//! The real engine with one scene, stepped by hand, for tools and tests. It never writes a file.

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

pub const TICK: f32 = 1.0 / 60.0;

pub struct Stage {
    pub executor: Executor,
    pub scene: Handle<Scene>,
}

impl Stage {
    /// Lists the files under `data`, if given. With an event loop, running the executor opens a window.
    pub fn new(
        plugin: impl Plugin,
        data: Option<&Path>,
        event_loop: Option<EventLoop<()>>,
    ) -> Self {
        let mut executor = Executor::new(event_loop);
        executor.set_resource_hot_reloading_enabled(false);
        executor.add_plugin(plugin);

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

    /// With no window, and with nothing in the log about its start.
    pub(crate) fn quiet(plugin: impl Plugin, data: Option<&Path>) -> Self {
        quietly(|| Self::new(plugin, data, None))
    }

    pub fn set_scene(&mut self, scene: Scene) {
        if self.scene.is_some() {
            self.executor.scenes.remove(self.scene);
        }
        self.scene = self.executor.scenes.add(scene);
        self.executor.register_scripted_scene(self.scene);
    }

    pub fn scene_mut(&mut self) -> &mut Scene {
        &mut self.executor.scenes[self.scene]
    }

    pub fn graph(&self) -> &Graph {
        &self.executor.scenes[self.scene].graph
    }

    pub fn graph_mut(&mut self) -> &mut Graph {
        &mut self.scene_mut().graph
    }

    pub fn load_model(&self, path: impl AsRef<Path>) -> Result<ModelResource, Problem> {
        let resources = &self.executor.resource_manager;
        let model = import::request(resources, path.as_ref())?;
        block_on(model.clone()).ok();
        import::outcome(resources, &model)
            .transpose()
            .map(|_| model)
    }

    pub fn load_scene(&self, path: impl AsRef<Path>) -> Result<Scene, VisitError> {
        let (engine, io) = (&self.executor, ReadOnlyIo::default());
        let (types, constructors) = (
            engine.serialization_context.clone(),
            engine.dyn_type_constructors.clone(),
        );
        let (loader, _) = block_on(SceneLoader::from_file(
            path,
            &io,
            types,
            constructors,
            engine.resource_manager.clone(),
        ))?;
        Ok(block_on(loader.finish()))
    }

    /// One frame of `dt` seconds: scripts, then physics and animation.
    pub fn step(&mut self, dt: f32) {
        let running = Cell::new(true);
        self.executor.update(
            dt,
            ApplicationLoopController::Headless { running: &running },
            &mut 0.0,
            Default::default(),
        );
    }

    /// A fixed box for things to land on.
    pub fn add_block(&mut self, centre: Vec3, half_size: Vec3, rotation: Quat) -> Handle<Node> {
        dollworks::showroom::add_block(self.graph_mut(), centre, half_size, rotation)
    }
}

/// Runs `act` with the log switched off. The tools list the problems themselves.
pub(crate) fn quietly<T>(act: impl FnOnce() -> T) -> T {
    let set = |[info, warning, error]: [bool; 3]| {
        Log::set_log_info(info);
        Log::set_log_warning(warning);
        Log::set_log_error(error);
    };
    let before = [
        Log::is_logging_info(),
        Log::is_logging_warning(),
        Log::is_logging_error(),
    ];
    set([false; 3]);
    let result = act();
    set(before);
    result
}
