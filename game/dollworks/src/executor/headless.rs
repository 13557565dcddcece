//! `--headless`: plays the first scene with no window, to see that a build works.

use crate::equipment::{Catalog, EquipmentManager};
use fyrox::{
    asset::manager::ResourceManager,
    core::{
        log::{Log, LogMessage, MessageKind},
        reflect::prelude::*,
        visitor::prelude::*,
    },
    engine::executor::Executor,
    plugin::{Plugin, PluginContext, error::GameResult},
};
use std::{error::Error, sync::mpsc};

/// How long the scene plays once it is loaded and its characters are dressed.
const PLAY_SECONDS: f32 = 2.0;
/// How long the whole run may take before it counts as a failure.
const TIMEOUT_SECONDS: f32 = 60.0;

/// The plugin that ends a headless run, and prints its report.
#[derive(Debug, Default, Visit, Reflect)]
#[reflect(non_cloneable)]
struct Watch {
    /// The seconds for which everything has been loaded and dressed.
    played: f32,
}

impl Plugin for Watch {
    fn update(&mut self, ctx: &mut PluginContext) -> GameResult {
        let nodes = ctx
            .scenes
            .iter()
            .flat_map(|scene| scene.graph.linear_iter());
        let managers: Vec<_> = nodes
            .filter(|node| node.is_globally_enabled())
            .filter_map(|node| Some((node.name(), node.try_get_script::<EquipmentManager>()?)))
            .collect();

        let has_loaded = ctx.scenes.iter().next().is_some()
            && ctx.resource_manager.state().count_pending_resources() == 0;
        if has_loaded && managers.iter().all(|(_, manager)| manager.is_ready()) {
            self.played += ctx.dt;
        }

        if ctx.loop_controller.exiting() {
            return Ok(());
        }
        if self.played > PLAY_SECONDS {
            for (name, manager) in &managers {
                println!("{name} wears {}", manager.look());
            }
            print_item_counts(ctx.resource_manager);
            ctx.loop_controller.exit();
        } else if ctx.elapsed_time > TIMEOUT_SECONDS {
            Log::err(format!(
                "The first scene did not load and dress its characters in {TIMEOUT_SECONDS} seconds."
            ));
            ctx.loop_controller.exit();
        }
        Ok(())
    }
}

/// Prints how many items each character of the default catalog has.
fn print_item_counts(resources: &ResourceManager) {
    let catalog = Catalog::list(resources, Catalog::DEFAULT_FOLDER);
    for character in catalog.characters().iter().map(|character| &character.name) {
        let items: usize = catalog
            .slots(character)
            .iter()
            .map(|slot| catalog.items(character, slot).len())
            .sum();
        println!("{character} has {items} items");
    }
}

/// Plays the first scene for two seconds once everyone is dressed, and prints what they wear.
///
/// Fails if the game logs an error. The executor must have no event loop.
pub fn play_headless(mut executor: Executor) -> Result<(), Box<dyn Error>> {
    let (sender, log) = mpsc::channel::<LogMessage>();
    Log::add_listener(sender);
    executor.add_plugin(Watch::default());
    executor.run();

    let error_count = log
        .try_iter()
        .filter(|message| message.kind == MessageKind::Error)
        .count();
    if error_count > 0 {
        return Err(format!("errors were logged: {error_count}").into());
    }
    Ok(())
}
