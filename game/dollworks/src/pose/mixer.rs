//! The clips that a character has been told to play, with their times and their fades.

use super::{
    flat::Flat,
    layers::{Layer, Part},
    repertoire::Repertoire,
};
use fyrox::script::ScriptMessagePayload;
use std::sync::Arc;

/// A clip, and how to play it. As a message to a character, it starts that.
#[derive(Clone, Debug, PartialEq, ScriptMessagePayload)]
pub struct Play {
    clip: String,
    ending: Ending,
    speed: f32,
    fade: f32,
    part: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Ending {
    Loop,
    FadeOut,
    Hold,
}

impl Play {
    pub fn looped(clip: &str) -> Self {
        Self {
            clip: clip.into(),
            ending: Ending::Loop,
            speed: 1.0,
            fade: 0.2,
            part: None,
        }
    }

    /// At its end it fades back to what is under it.
    pub fn once(clip: &str) -> Self {
        Self {
            ending: Ending::FadeOut,
            ..Self::looped(clip)
        }
    }

    /// It plays once, and stays in its last pose.
    pub fn held(clip: &str) -> Self {
        Self {
            ending: Ending::Hold,
            ..Self::looped(clip)
        }
    }

    /// 1 by default. Below 0 it plays backwards.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// The seconds that it takes to fade in and out. 0.2 by default.
    pub fn fade(self, seconds: f32) -> Self {
        Self {
            fade: seconds,
            ..self
        }
    }

    /// Plays it as an overlay, on one bone and those under it. It takes a role, or a bone's name.
    pub fn on(self, part: impl ToString) -> Self {
        Self {
            part: Some(part.to_string()),
            ..self
        }
    }
}

/// A new clip replaces the others of its lane. Later lanes cover earlier ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lane {
    /// The clip that a setting names.
    Setting,
    Action,
    /// There is one for each part.
    Overlay,
}

struct Playing {
    play: Play,
    lane: Lane,
    /// In this body's repertoire.
    found: Option<(Arc<Flat>, Part)>,
    time: Option<f32>,
    weight: f32,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Playing,
    /// In its last pose.
    Held,
    /// It stays until the next one has faded in.
    Replaced,
    Leaving,
}

/// The oldest first.
#[derive(Default)]
pub(crate) struct Mixer(Vec<Playing>);

impl Mixer {
    /// `is_setting` puts it under all others.
    pub fn start(&mut self, play: Play, is_setting: bool) {
        let lane = if is_setting {
            Lane::Setting
        } else if play.part.is_none() {
            Lane::Action
        } else {
            Lane::Overlay
        };
        self.0.push(Playing {
            play,
            lane,
            found: None,
            time: None,
            weight: 0.0,
            state: State::Playing,
        });
    }

    /// With a `part`, only that overlay.
    pub fn stop(&mut self, lane: Lane, part: Option<&str>) {
        let is_meant = |own: &&mut Playing| {
            own.lane == lane && part.is_none_or(|part| own.play.part.as_deref() == Some(part))
        };
        self.0
            .iter_mut()
            .filter(is_meant)
            .for_each(|own| own.state = State::Leaving);
    }

    /// Drops a lane with no fade.
    pub fn clear(&mut self, lane: Lane) {
        self.0.retain(|own| own.lane != lane);
    }

    pub fn set_speed(&mut self, is_meant: impl Fn(Lane, &str) -> bool, speed: f32) {
        self.0
            .iter_mut()
            .filter(|own| is_meant(own.lane, &own.play.clip))
            .for_each(|own| own.play.speed = speed);
    }

    /// The names of those that have not ended, been stopped or been replaced.
    pub fn playing(&self) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter(|own| own.state == State::Playing)
            .map(|own| own.play.clip.as_str())
    }

    /// For another body, or other files.
    pub fn forget_clips(&mut self) {
        self.0.iter_mut().for_each(|own| own.found = None);
    }

    /// Finds the clips that are new. One that is not there is dropped with its reason, unless files are `loading`.
    /// `is_bare` says that nothing is under the first, which then needs no fade.
    pub fn find_clips(
        &mut self,
        repertoire: &Repertoire,
        loading: bool,
        is_bare: bool,
    ) -> Vec<String> {
        let mut refusals = Vec::new();
        let mut index = 0;
        while let Some(own) = self.0.get(index) {
            let waits = loading && own.time.is_none();
            if own.found.is_some() || waits {
                index += 1;
                continue;
            }
            match find(&own.play, repertoire) {
                Ok(found) => self.take_up(index, found, is_bare),
                Err(_) if loading => {}
                Err(why) => {
                    refusals.push(why);
                    self.0.remove(index);
                    continue;
                }
            }
            index += 1;
        }
        refusals
    }

    fn take_up(&mut self, index: usize, (clip, part): (Arc<Flat>, Part), is_bare: bool) {
        let (older, [own, ..]) = self.0.split_at_mut(index) else {
            return;
        };
        if own.time.is_none() && own.state == State::Playing {
            let is_rival = |other: &&mut Playing| {
                other.lane == own.lane
                    && other.state != State::Leaving
                    && other.found.as_ref().is_some_and(|found| found.1 == part)
            };
            for other in older.iter_mut().filter(is_rival) {
                // An overlay may not key all that the last one did, so it cannot hide that one's end.
                (other.state, other.play.fade) = match own.lane {
                    Lane::Overlay => (State::Leaving, own.play.fade),
                    _ => (State::Replaced, other.play.fade),
                };
            }
            own.weight = f32::from(
                is_bare
                    && own.lane == Lane::Setting
                    && older.iter().all(|other| other.lane != own.lane),
            );
        }
        own.time.get_or_insert(if own.play.speed < 0.0 {
            clip.length()
        } else {
            0.0
        });
        own.found = Some((clip, part));
    }

    /// Returns the names of those that have reached their end.
    pub fn advance(&mut self, dt: f32) -> Vec<String> {
        let mut ended = Vec::new();
        for own in &mut self.0 {
            let (Some((clip, _)), Some(time)) = (&own.found, &mut own.time) else {
                continue;
            };
            let change = if own.play.fade > 0.0 {
                dt / own.play.fade
            } else {
                1.0
            };
            own.weight = (own.weight
                + if own.state == State::Leaving {
                    -change
                } else {
                    change
                })
            .clamp(0.0, 1.0);
            let next = *time
                + if own.play.speed.is_finite() {
                    own.play.speed * dt
                } else {
                    0.0
                };
            if own.play.ending == Ending::Loop {
                *time = next.rem_euclid(clip.length().max(1e-6));
                continue;
            }
            *time = next.clamp(0.0, clip.length());
            if *time != next && own.state == State::Playing {
                own.state = if own.play.ending == Ending::Hold {
                    State::Held
                } else {
                    State::Leaving
                };
                ended.push(own.play.clip.clone());
            }
        }
        for lane in [Lane::Setting, Lane::Action] {
            // What a clip has replaced goes once it is hidden, or else fades out with it.
            let Some(last) = self
                .0
                .iter()
                .rposition(|own| own.lane == lane && own.found.is_some())
            else {
                continue;
            };
            let hider = self
                .0
                .iter()
                .rposition(|own| own.lane == lane && own.weight >= 1.0)
                .unwrap_or(0);
            let is_left = self.0[last].state == State::Leaving;
            for (index, own) in self.0[..last]
                .iter_mut()
                .enumerate()
                .filter(|(_, own)| own.lane == lane)
            {
                if index < hider || is_left {
                    (own.state, own.weight) =
                        (State::Leaving, if index < hider { 0.0 } else { own.weight });
                }
            }
        }
        self.0
            .retain(|own| own.state != State::Leaving || own.weight > 0.0);
        ended
    }

    pub fn layers(&self, lane: Lane) -> impl Iterator<Item = Layer> {
        self.0
            .iter()
            .filter(move |own| own.lane == lane)
            .filter_map(|own| {
                let (clip, part) = own.found.clone()?;
                Some(Layer {
                    clip,
                    time: own.time?,
                    weight: own.weight * own.weight * (3.0 - 2.0 * own.weight),
                    part,
                })
            })
    }
}

fn find(play: &Play, repertoire: &Repertoire) -> Result<(Arc<Flat>, Part), String> {
    if !play.speed.is_finite() || !(0.0..=3600.0).contains(&play.fade) {
        let Play {
            clip, speed, fade, ..
        } = play;
        return Err(format!(
            "\"{clip}\" has a speed of {speed} and a fade of {fade}. Use any speed, and a fade from 0 to 3600."
        ));
    }
    let part = play
        .part
        .as_ref()
        .map(|part| repertoire.host.rig.find(part))
        .transpose()?;
    Ok((
        repertoire.find(&play.clip)?,
        part.map_or(Part::Whole, Part::From),
    ))
}
