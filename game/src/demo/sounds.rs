//! The [`Sounds`] script.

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
use std::{collections::HashMap, path::PathBuf};

/// In seconds: the least time between two sounds of one name. A blast in a crowd asks for hundreds.
const PAUSE: f32 = 0.07;

/// Plays the demo's sounds. Put it on any node, and a Listener under the camera.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a413")]
#[visit(optional)]
pub struct Sounds {
    /// Where the sounds are. For a step, it plays one of step_1.wav, step_2.wav and so on.
    pub folder: InheritableVariable<String>,
    /// In percent. Once the player has set a volume, that one is used.
    #[reflect(min_value = 0.0, max_value = 100.0, step = 10.0)]
    pub volume: InheritableVariable<u32>,
    /// The file that keeps the player's volume. Empty uses the platform's folder for user data.
    pub volume_file: InheritableVariable<String>,
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Run>,
}

#[derive(Default)]
struct Run {
    /// For each name: its files, and when it was last played.
    sounds: HashMap<String, (Vec<SoundBufferResource>, f32)>,
    /// The name, the place and the gain.
    asked: Vec<(&'static str, Option<Vec3>, f32)>,
}

impl Default for Sounds {
    fn default() -> Self {
        Self {
            folder: "data/demo/sounds".to_owned().into(),
            volume: 70.into(),
            volume_file: String::new().into(),
            run: Runtime::default(),
        }
    }
}

impl Sounds {
    /// For a sound that comes from no place, such as a button's.
    pub(super) fn play(graph: &mut Graph, name: &'static str) {
        tell_first(graph, |own: &mut Self| {
            own.run.asked.push((name, None, 1.0))
        });
    }

    pub(super) fn play_at(graph: &mut Graph, name: &'static str, place: Vec3, gain: f32) {
        tell_first(graph, |own: &mut Self| {
            own.run.asked.push((name, Some(place), gain))
        });
    }

    pub(super) fn set_volume(&mut self, percent: u32) {
        *self.volume = percent.min(100);
        self.run.asked.push(("button", None, 1.0));
        let Some(file) = self.file() else { return };
        let folder = file.parent().map_or(Ok(()), std::fs::create_dir_all);
        if let Err(error) = folder.and_then(|()| std::fs::write(&file, self.volume.to_string())) {
            Log::warn(format!(
                "{}: the volume cannot be kept ({error}). Check the folder.",
                file.display()
            ));
        }
    }

    fn file(&self) -> Option<PathBuf> {
        match self.volume_file.as_str() {
            "" => Some(dollworks::user_folder(crate::project::NAME)?.join("volume.txt")),
            path => Some(path.into()),
        }
    }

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
            let name = stem.split('_').next().unwrap_or_default().into();
            let (files, _) = self
                .run
                .sounds
                .entry(name)
                .or_insert((Vec::new(), f32::MIN));
            files.extend(resources.try_request::<SoundBuffer>(&path));
        }
        if self.run.sounds.is_empty() {
            Log::err(format!(
                "Demo Sounds: {} has no sounds. Check its Folder.",
                *self.folder
            ));
        }
    }
}

impl ScriptTrait for Sounds {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        ctx.message_dispatcher
            .subscribe_to::<LimbImpact>(ctx.handle);
        self.load(ctx.resource_manager);
        let kept = self.file().and_then(|file| {
            std::fs::read_to_string(file)
                .ok()?
                .trim()
                .parse::<u32>()
                .ok()
        });
        kept.into_iter()
            .for_each(|percent| *self.volume = percent.min(100));
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let (graph, mut random) = (&mut ctx.scene.graph, rand::thread_rng());
        let louder = Controls::now(graph).louder;
        if louder != 0 {
            self.set_volume(self.volume.saturating_add_signed(10 * louder));
        }
        // Loudness is heard as about the root of the gain.
        let (volume, Run { sounds, asked }) =
            ((*self.volume as f32 / 100.0).powi(2), &mut *self.run);
        asked.sort_by(|a, b| b.2.total_cmp(&a.2));
        for (name, place, gain) in asked.drain(..).filter(|_| volume > 0.0) {
            let Some((files, last)) = sounds
                .get_mut(name)
                .filter(|own| ctx.elapsed_time - own.1 > PAUSE)
            else {
                continue;
            };
            let Some(file) = files.choose(&mut random).filter(|file| file.is_ok()) else {
                continue;
            };
            *last = ctx.elapsed_time;
            // With no audio device a sound never ends, so its node has a lifetime.
            let base = BaseBuilder::new()
                .with_name(name)
                .with_lifetime(1.2 * file.data_ref().duration().as_secs_f32())
                .with_local_transform(
                    TransformBuilder::new()
                        .with_local_position(place.unwrap_or_default())
                        .build(),
                );
            SoundBuilder::new(base)
                .with_buffer(Some(file.clone()))
                .with_status(Status::Playing)
                .with_gain(gain * volume)
                .with_spatial_blend_factor(f32::from(place.is_some()))
                .with_radius(7.0)
                .with_pitch(place.map_or(1.0, |_| random.gen_range(0.92..1.08)))
                .build(graph);
        }
        Ok(())
    }

    fn on_message(
        &mut self,
        message: &mut dyn ScriptMessagePayload,
        _: &mut ScriptMessageContext,
    ) -> GameResult {
        if let Some(impact) = message.downcast_ref::<LimbImpact>() {
            self.run
                .asked
                .push(("thud", Some(impact.point), (impact.speed / 5.0).min(1.0)));
        }
        Ok(())
    }
}
