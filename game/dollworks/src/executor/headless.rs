//! `--headless`: plays the first scene with no window, to see that a build works.

use crate::equipment::{Catalog, EquipmentManager};
use fyrox::{
    core::{
        log::{Log, LogMessage, MessageKind},
        reflect::prelude::*,
        visitor::prelude::*,
    },
    engine::executor::Executor,
    plugin::{Plugin, PluginContext, error::GameResult},
};
use std::{error::Error, sync::mpsc};

// In seconds.
const PLAY_TIME: f32 = 2.0;
const PATIENCE: f32 = 60.0;

#[derive(Debug, Default, Visit, Reflect)]
#[reflect(non_cloneable)]
struct Watch {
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
        } else if self.played > PLAY_TIME {
            managers
                .iter()
                .for_each(|(name, manager)| println!("{name} wears {}", manager.look()));
            let catalog = Catalog::list(ctx.resource_manager, Catalog::DEFAULT_FOLDER);
            for character in catalog.characters().iter().map(|character| &character.name) {
                let items: usize = catalog
                    .slots(character)
                    .iter()
                    .map(|slot| catalog.items(character, slot).len())
                    .sum();
                println!("{character} has {items} items");
            }
        } else if ctx.elapsed_time > PATIENCE {
            Log::err(format!(
                "The first scene did not load and dress its characters in {PATIENCE} seconds."
            ));
        } else {
            return Ok(());
        }
        ctx.loop_controller.exit();
        Ok(())
    }
}

/// Plays the first scene for two seconds once everyone is dressed, and prints what they wear. Fails if
/// the game logs an error. The executor must have no event loop.
pub fn play_headless(mut executor: Executor) -> Result<(), Box<dyn Error>> {
    let (sender, log) = mpsc::channel::<LogMessage>();
    Log::add_listener(sender);
    executor.add_plugin(Watch::default());
    executor.run();
    match log
        .try_iter()
        .filter(|message| message.kind == MessageKind::Error)
        .count()
    {
        0 => Ok(()),
        count => Err(format!("errors were logged: {count}").into()),
    }
}
