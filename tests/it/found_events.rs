//! Footsteps and strikes in other people's clips, against labels that a model made from filmstrips.

use crate::planted_feet::HOSTS;
use tests::{prelude::*, wardrobe::third_party_rig};

const FRAMES_PER_SECOND: f32 = 30.0;
/// An event counts as found if it comes within this many frames of its label.
const MAX_FRAMES_OFF: f32 = 2.0;
/// One that comes within this many of an uncertain label, or of one that it was too late for, is not false.
const NEAR_FRAMES: f32 = 6.0;

/// A footstep (`L` or `R`) or a strike (`S`).
struct Event {
    kind: char,
    frame: f32,
    is_certain: bool,
}

impl Event {
    fn parse(label: &str) -> Self {
        Self {
            kind: label.chars().next().unwrap(),
            frame: label[1..].trim_end_matches('?').parse().unwrap(),
            is_certain: !label.ends_with('?'),
        }
    }

    /// Whether another event of its kind is this near, either way round a clip that has `frame_count`.
    fn is_near(&self, other: &Self, frames: f32, frame_count: f32) -> bool {
        let gap = (self.frame - other.frame).abs();
        self.kind == other.kind && gap.min(frame_count - gap) <= frames + 1e-3
    }
}

/// How the events of one sort compare with their labels.
#[derive(Default)]
struct Score {
    labelled: usize,
    missed: Vec<String>,
    false_ones: Vec<String>,
}

impl Score {
    fn found_fraction(&self) -> f32 {
        1.0 - self.missed.len() as f32 / self.labelled as f32
    }

    fn false_fraction(&self) -> f32 {
        self.false_ones.len() as f32 / self.labelled as f32
    }
}

/// Plays a clip once, and returns what the game hears.
fn events_in(
    world: &mut World,
    character: Handle<Node>,
    listener: Handle<Node>,
    clip: &str,
) -> Vec<Event> {
    world
        .script::<ClipPlayer>(character)
        .start(Play::held(clip).in_place());
    let mut events = Vec::new();
    for tick in 0_u16.. {
        world.step(TICK);
        let heard = std::mem::take(world.script::<Listener>(listener));
        let feet = heard.footsteps.iter().map(|step| {
            if step.foot == Role::LeftFoot {
                'L'
            } else {
                'R'
            }
        });
        let strikes = heard
            .clips
            .iter()
            .filter(|event| matches!(event.change, ClipChange::Signal { .. }));
        events.extend(feet.chain(strikes.map(|_| 'S')).map(|kind| Event {
            kind,
            frame: f32::from(tick) * TICK * FRAMES_PER_SECOND,
            is_certain: true,
        }));
        if !world.script::<ClipPlayer>(character).is_playing(clip) {
            break;
        }
    }
    events
}

/// Adds the results of one file's clips on one body to the scores of footsteps and of strikes.
fn compare(body: &str, file: &str, labels: &str, [footsteps, strikes]: &mut [Score; 2]) {
    let mut world = World::default();
    let listener = world.listen();
    let character = world.character(third_party_rig(body));
    let mut player = ClipPlayer::default();
    player
        .files
        .push(world.load_model(third_party_rig(file)).ok());
    world.add(character, player);
    world.wait_until(|world| world.script::<ClipPlayer>(character).is_ready());

    for line in labels.lines() {
        let mut words = line.split_whitespace();
        let clip = words.next().unwrap();
        let labels: Vec<Event> = words.map(Event::parse).collect();
        let heard = events_in(&mut world, character, listener, clip);
        let frame_count =
            world.script::<ClipPlayer>(character).length(clip).unwrap() * FRAMES_PER_SECOND;
        let describe = |event: &Event| format!("{clip} {}{:.1} on {body}", event.kind, event.frame);

        for label in labels.iter().filter(|label| label.is_certain) {
            let score = if label.kind == 'S' {
                &mut *strikes
            } else {
                &mut *footsteps
            };
            score.labelled += 1;
            if !heard
                .iter()
                .any(|event| event.is_near(label, MAX_FRAMES_OFF, frame_count))
            {
                score.missed.push(describe(label));
            }
        }
        // Each label accounts for one event, so a step that is heard twice is false once.
        let mut unclaimed: Vec<&Event> = labels.iter().collect();
        for event in &heard {
            let score = if event.kind == 'S' {
                &mut *strikes
            } else {
                &mut *footsteps
            };
            match unclaimed
                .iter()
                .position(|label| event.is_near(label, NEAR_FRAMES, frame_count))
            {
                Some(index) => _ = unclaimed.remove(index),
                None => score.false_ones.push(describe(event)),
            }
        }
    }
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn footsteps_and_strikes_are_where_filmstrips_show_them_on_six_bodies() {
    let mut scores: [Score; 2] = Default::default();
    for (file, labels) in [
        (
            "quaternius-animation-library/AnimationLibrary_Godot_Standard.gltf",
            include_str!("../fixtures/labels/quaternius.txt"),
        ),
        (
            "kaykit-adventurers/Knight.glb",
            include_str!("../fixtures/labels/kaykit.txt"),
        ),
    ] {
        for body in HOSTS {
            compare(body, file, labels, &mut scores);
        }
    }

    for (sort, score) in ["footsteps", "strikes"].iter().zip(&scores) {
        println!(
            "{} {sort}. Missed: {:#?}\nFalse: {:#?}",
            score.labelled, score.missed, score.false_ones
        );
    }
    let [footsteps, strikes] = scores;
    assert!(footsteps.found_fraction() >= 0.95 && strikes.found_fraction() >= 0.9);
    assert!(footsteps.false_fraction() <= 0.1 && strikes.false_fraction() <= 0.1);
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn a_walk_that_hardly_lifts_its_feet_has_both_of_its_steps() {
    let mut scores: [Score; 2] = Default::default();
    for (file, labels) in [
        (
            "quaternius-modular-women/Adventurer.gltf",
            include_str!("../fixtures/labels/adventurer.txt"),
        ),
        (
            "gdquest-mannequin/mannequiny-0.3.0.glb",
            include_str!("../fixtures/labels/mannequin.txt"),
        ),
    ] {
        for body in HOSTS {
            compare(body, file, labels, &mut scores);
        }
    }
    for score in &scores {
        println!(
            "{} labels. Missed: {:#?}\nFalse: {:#?}",
            score.labelled, score.missed, score.false_ones
        );
    }
    let [footsteps, _] = scores;
    assert!(!footsteps.missed.iter().any(|step| step.starts_with("Walk")));
}
