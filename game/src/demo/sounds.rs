//! The [`Sounds`] script, which plays sounds by name and keeps the player's volume.
//!
//! `tell_first` calls a closure with the scene's first script of a type, and does nothing if there
//! is none.

use super::{controls::Controls, prelude::*};
use dollworks::ragdoll::LimbImpact;
use fyrox::{
    asset::manager::ResourceManager,
    core::{
        log::Log,
        rand::{self, Rng, seq::SliceRandom},
    },
    scene::{
        base::BaseBuilder,
        sound::{SoundBuffer, SoundBufferResource, SoundBuilder, Status},
        transform::TransformBuilder,
    },
    script::{ScriptMessageContext, ScriptMessagePayload},
};
use std::{collections::HashMap, ops::Range, path::PathBuf};

/// The shortest time between two sounds of one name, in seconds. A blast in a crowd asks for
/// hundreds.
const MIN_INTERVAL_SECONDS: f32 = 0.07;
/// How far one press of a key changes the volume, in percent.
const VOLUME_STEP: i32 = 10;
/// A sound's node lives for this many times the file's length, which covers the lowest pitch.
const LIFETIME_FACTOR: f32 = 1.2;
/// A sound in the world is at full volume within this distance, in metres.
const FULL_VOLUME_RADIUS: f32 = 7.0;
/// A sound in the world gets a random pitch from this range, so that repeats differ.
const PITCH_RANGE: Range<f64> = 0.92..1.08;
/// A limb that lands at this speed or more thuds at full gain, in metres per second.
const LOUDEST_IMPACT_SPEED: f32 = 5.0;

/// Plays the demo's sounds. Put it on any node, and a Listener under the camera.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a413")]
#[visit(optional)]
pub struct Sounds {
    /// The folder with the sounds. For a step, it plays one of step_1.wav, step_2.wav and so on.
    pub folder: InheritableVariable<String>,
    /// The volume, in percent. Once the player has set a volume, that one is used.
    #[reflect(min_value = 0.0, max_value = 100.0, step = 10.0)]
    pub volume: InheritableVariable<u32>,
    /// The file that keeps the player's volume. Empty uses the platform's folder for user data.
    pub volume_file: InheritableVariable<String>,
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    state: Runtime<SoundsState>,
}

/// What [`Sounds`] works out while the game runs.
#[derive(Default)]
struct SoundsState {
    /// The sounds by name.
    sounds: HashMap<String, SoundSet>,
    /// The sounds to play in the next update.
    requests: Vec<Request>,
}

/// The files of one sound, of which a random one is played.
struct SoundSet {
    files: Vec<SoundBufferResource>,
    /// When one of them was last played, in seconds of game time.
    last_played: f32,
}

/// A sound that has been asked for.
struct Request {
    name: &'static str,
    /// Where in the world it comes from. `None` for a sound of the UI.
    position: Option<Vec3>,
    gain: f32,
}

impl Default for Sounds {
    fn default() -> Self {
        Self {
            folder: "data/demo/sounds".to_owned().into(),
            volume: 70.into(),
            volume_file: String::new().into(),
            state: Runtime::default(),
        }
    }
}

impl Sounds {
    /// The gain of a sound that is as loud as the volume allows.
    pub(super) const FULL_GAIN: f32 = 1.0;

    /// Plays a sound that has no position, such as a button's.
    pub(super) fn play(graph: &mut Graph, name: &'static str) {
        tell_first(graph, |sounds: &mut Self| {
            sounds.request(name, None, Self::FULL_GAIN)
        });
    }

    /// Plays a sound at a position in the world. `gain` goes from 0 to 1.
    pub(super) fn play_at(graph: &mut Graph, name: &'static str, position: Vec3, gain: f32) {
        tell_first(graph, |sounds: &mut Self| {
            sounds.request(name, Some(position), gain)
        });
    }

    fn request(&mut self, name: &'static str, position: Option<Vec3>, gain: f32) {
        self.state.requests.push(Request {
            name,
            position,
            gain,
        });
    }

    /// Sets the volume, plays a click to judge it by, and saves it for the next run.
    pub(super) fn set_volume(&mut self, percent: u32) {
        *self.volume = percent.min(100);
        self.request("button", None, Self::FULL_GAIN);

        let Some(file) = self.volume_path() else {
            return;
        };
        let folder_made = file.parent().map_or(Ok(()), std::fs::create_dir_all);
        let written = folder_made.and_then(|()| std::fs::write(&file, self.volume.to_string()));
        if let Err(error) = written {
            Log::warn(format!(
                "{}: the volume cannot be kept ({error}). Check the folder.",
                file.display()
            ));
        }
    }

    fn volume_path(&self) -> Option<PathBuf> {
        match self.volume_file.as_str() {
            "" => Some(dollworks::user_folder(crate::project::NAME)?.join("volume.txt")),
            path => Some(path.into()),
        }
    }

    fn saved_volume(&self) -> Option<u32> {
        let text = std::fs::read_to_string(self.volume_path()?).ok()?;
        text.trim().parse::<u32>().ok()
    }

    /// Requests every file in the folder, grouped by the part of its name before an underscore.
    fn load(&mut self, resources: &ResourceManager) {
        let registry = resources.state().resource_registry.clone();
        let paths: Vec<_> = registry
            .lock()
            .inner()
            .values()
            .filter(|path| path.starts_with(&*self.folder))
            .cloned()
            .collect();

        for path in paths {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let name = stem.split('_').next().unwrap_or_default().to_owned();
            let set = self.state.sounds.entry(name).or_insert(SoundSet {
                files: Vec::new(),
                last_played: f32::MIN,
            });
            if let Some(file) = resources.try_request::<SoundBuffer>(&path) {
                set.files.push(file);
            }
        }

        if self.state.sounds.is_empty() {
            Log::err(format!(
                "Demo Sounds: {} has no sounds. Check its Folder.",
                *self.folder
            ));
        }
    }

    /// Plays the sounds that were asked for. `now` is the game time, in seconds.
    fn play_requests(&mut self, graph: &mut Graph, now: f32) {
        // Loudness is heard as about the square root of the gain.
        let master_gain = (*self.volume as f32 / 100.0).powi(2);
        let SoundsState { sounds, requests } = &mut *self.state;
        if master_gain == 0.0 {
            requests.clear();
            return;
        }

        // Only the first request of each name is played, so the loudest goes first.
        requests.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        for request in requests.drain(..) {
            if let Some(set) = sounds.get_mut(request.name)
                && now - set.last_played > MIN_INTERVAL_SECONDS
                && let Some(file) = set.files.choose(&mut rand::thread_rng())
                && file.is_ok()
            {
                set.last_played = now;
                spawn_sound(graph, file, &request, master_gain);
            }
        }
    }
}

/// Adds a node that plays `file` once.
fn spawn_sound(graph: &mut Graph, file: &SoundBufferResource, request: &Request, master_gain: f32) {
    // With no audio device a sound never ends, so its node is removed by a lifetime.
    let seconds = file.data_ref().duration().as_secs_f32();
    let transform = TransformBuilder::new()
        .with_local_position(request.position.unwrap_or_default())
        .build();
    let base = BaseBuilder::new()
        .with_name(request.name)
        .with_lifetime(LIFETIME_FACTOR * seconds)
        .with_local_transform(transform);

    let is_in_world = request.position.is_some();
    let spatial_blend = if is_in_world { 1.0 } else { 0.0 };
    let pitch = if is_in_world {
        rand::thread_rng().gen_range(PITCH_RANGE)
    } else {
        1.0
    };
    SoundBuilder::new(base)
        .with_buffer(Some(file.clone()))
        .with_status(Status::Playing)
        .with_gain(request.gain * master_gain)
        .with_spatial_blend_factor(spatial_blend)
        .with_radius(FULL_VOLUME_RADIUS)
        .with_pitch(pitch)
        .build(graph);
}

impl ScriptTrait for Sounds {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        ctx.message_dispatcher
            .subscribe_to::<LimbImpact>(ctx.handle);
        self.load(ctx.resource_manager);
        if let Some(percent) = self.saved_volume() {
            *self.volume = percent.min(100);
        }
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        // This counts the presses of the volume keys. It is negative for quieter.
        let steps = Controls::now(&ctx.scene.graph).louder;
        if steps != 0 {
            self.set_volume(self.volume.saturating_add_signed(VOLUME_STEP * steps));
        }
        self.play_requests(&mut ctx.scene.graph, ctx.elapsed_time);
        Ok(())
    }

    fn on_message(
        &mut self,
        message: &mut dyn ScriptMessagePayload,
        _: &mut ScriptMessageContext,
    ) -> GameResult {
        // The library sends this when a ragdoll's limb hits something.
        if let Some(impact) = message.downcast_ref::<LimbImpact>() {
            let gain = (impact.speed / LOUDEST_IMPACT_SPEED).min(1.0);
            self.request("thud", Some(impact.point), gain);
        }
        Ok(())
    }
}
