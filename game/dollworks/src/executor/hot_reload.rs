//! Loads the game from `game_dylib`, and again whenever that is rebuilt.
//!
//! The engine's own loader unloads the old library. But our importer, and every mesh that the game has
//! made, still point into its code. So each build is loaded from a copy of its own, and stays.

use fyrox::plugin::{DynamicPlugin, Plugin, dylib::DyLibDynamicPlugin};
use std::{
    env::consts::{DLL_PREFIX, DLL_SUFFIX},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

/// The game as a dynamic plugin. Give it to `Executor::add_dynamic_plugin_custom`.
pub struct Reloading {
    library: PathBuf,
    built: Option<SystemTime>,
    count: u32,
    loaded: DyLibDynamicPlugin,
}

fn built(library: &Path) -> Option<SystemTime> {
    library.metadata().and_then(|file| file.modified()).ok()
}

fn load(library: &Path, count: u32) -> Result<DyLibDynamicPlugin, String> {
    let copy = library.with_extension(format!("{}-{count}.module", std::process::id()));
    std::fs::copy(library, &copy).map_err(|error| {
        format!(
            "{} cannot be copied ({error}). Build game_dylib first.",
            library.display()
        )
    })?;
    let loaded = DyLibDynamicPlugin::new(copy.clone(), false, false);
    // Windows refuses this while the library is in use, and `cargo clean` gets it there.
    std::fs::remove_file(copy).ok();
    loaded
}

impl Reloading {
    pub fn new() -> Result<Self, String> {
        let executor = std::env::current_exe().map_err(|error| error.to_string())?;
        let library = executor.with_file_name(format!("{DLL_PREFIX}game_dylib{DLL_SUFFIX}"));
        Ok(Self {
            built: built(&library),
            count: 0,
            loaded: load(&library, 0)?,
            library,
        })
    }
}

impl DynamicPlugin for Reloading {
    fn display_name(&self) -> String {
        self.library.display().to_string()
    }

    /// It waits a moment, for the linker to finish.
    fn is_reload_needed_now(&self) -> bool {
        let is_settled = |time: SystemTime| {
            time.elapsed()
                .is_ok_and(|age| age > Duration::from_millis(500))
        };
        built(&self.library).is_some_and(|time| Some(time) != self.built && is_settled(time))
    }

    fn as_loaded_ref(&self) -> &dyn Plugin {
        self.loaded.as_loaded_ref()
    }

    fn as_loaded_mut(&mut self) -> &mut dyn Plugin {
        self.loaded.as_loaded_mut()
    }

    fn is_loaded(&self) -> bool {
        true
    }

    /// The engine has taken the scripts out by now, so after a failure the old code must put them back.
    fn reload(
        &mut self,
        register: &mut dyn FnMut(&mut dyn Plugin) -> Result<(), String>,
    ) -> Result<(), String> {
        (self.built, self.count) = (built(&self.library), self.count + 1);
        match load(&self.library, self.count) {
            Ok(new) => {
                std::mem::forget(std::mem::replace(&mut self.loaded, new));
                println!("Reloaded the game's code.");
            }
            Err(why) => eprintln!("The game keeps its old code: {why}"),
        }
        register(self.loaded.as_loaded_mut())
    }
}
