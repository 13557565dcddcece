//! Loads the game from `game_dylib`, and again whenever that is rebuilt.
//!
//! The engine's loader unloads the old library. But our importer, and every mesh that the game has
//! made, still point into its code. So each build is loaded from a separate copy, and is never
//! unloaded.

use fyrox::plugin::{DynamicPlugin, Plugin, dylib::DyLibDynamicPlugin};
use std::{
    env::consts::{DLL_PREFIX, DLL_SUFFIX},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

/// How old a new build must be before it is loaded, so that the linker has finished writing it.
const LINKER_GRACE: Duration = Duration::from_millis(500);

/// The game as a dynamic plugin. Give it to `Executor::add_dynamic_plugin_custom`.
pub struct Reloading {
    library: PathBuf,
    /// The library's modification time at the last attempt to load it.
    built_at: Option<SystemTime>,
    /// The number of attempts to reload, which gives each copy of the library a new name.
    reload_count: u32,
    loaded: DyLibDynamicPlugin,
}

fn modification_time(library: &Path) -> Option<SystemTime> {
    library.metadata().and_then(|file| file.modified()).ok()
}

/// Loads the library from a copy, which is named after this process and `copy_number`.
fn load(library: &Path, copy_number: u32) -> Result<DyLibDynamicPlugin, String> {
    let copy = library.with_extension(format!("{}-{copy_number}.module", std::process::id()));
    std::fs::copy(library, &copy).map_err(|error| {
        format!(
            "{} cannot be copied ({error}). Build game_dylib first.",
            library.display()
        )
    })?;
    let reload_when_changed = false;
    let use_relative_paths = false;
    let loaded = DyLibDynamicPlugin::new(copy.clone(), reload_when_changed, use_relative_paths);
    // Windows refuses to remove a library that is in use. There, the copy is left to `cargo clean`.
    std::fs::remove_file(copy).ok();
    loaded
}

impl Reloading {
    /// Loads the `game_dylib` library that lies beside the running program.
    pub fn new() -> Result<Self, String> {
        let executor = std::env::current_exe().map_err(|error| error.to_string())?;
        let library = executor.with_file_name(format!("{DLL_PREFIX}game_dylib{DLL_SUFFIX}"));
        let reload_count = 0;
        Ok(Self {
            built_at: modification_time(&library),
            reload_count,
            loaded: load(&library, reload_count)?,
            library,
        })
    }
}

impl DynamicPlugin for Reloading {
    fn display_name(&self) -> String {
        self.library.display().to_string()
    }

    fn is_reload_needed_now(&self) -> bool {
        let Some(built_at) = modification_time(&self.library) else {
            return false;
        };
        Some(built_at) != self.built_at && built_at.elapsed().is_ok_and(|age| age > LINKER_GRACE)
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

    /// Loads the new build. The engine has taken the scripts out of the scenes by now, so if the
    /// load fails, the old code is registered again for the engine to put them back.
    fn reload(
        &mut self,
        register: &mut dyn FnMut(&mut dyn Plugin) -> Result<(), String>,
    ) -> Result<(), String> {
        self.built_at = modification_time(&self.library);
        self.reload_count += 1;
        match load(&self.library, self.reload_count) {
            Ok(new) => {
                let old = std::mem::replace(&mut self.loaded, new);
                // Dropping it would unload code that is still in use.
                std::mem::forget(old);
                println!("Reloaded the game's code.");
            }
            Err(reason) => eprintln!("The game keeps its old code: {reason}"),
        }
        register(self.loaded.as_loaded_mut())
    }
}
