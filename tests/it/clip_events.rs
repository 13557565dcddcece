//! What a game hears from clips and from Locomotion: footsteps, strikes, its own marks, and ends.

use tests::prelude::*;

/// A world with a floor, the plain body, and a script that listens to it.
struct Theatre {
    world: World,
    character: Handle<Node>,
    listener: Handle<Node>,
    floor: Handle<Node>,
}

impl Theatre {
    fn new() -> Self {
        let mut world = World::default();
        let floor = world.add_floor(2.0);
        let listener = world.listen();
        let character = world.character(fault_fixture("plain.glb"));
        world.add(character, player_in_step());
        world.add(character, Locomotion::default());
        world.add(character, RagdollController::default());
        world.run(20);
        let mut theatre = Self {
            world,
            character,
            listener,
            floor,
        };
        assert_eq!(theatre.take_words(), "ready");
        theatre
    }

    fn player(&mut self) -> &mut ClipPlayer {
        self.world.script(self.character)
    }

    /// The clip events since the last call. A range begins with `+`, and ends with `-`.
    fn take_words(&mut self) -> String {
        let events = std::mem::take(&mut self.world.script::<Listener>(self.listener).clips);
        let word = |event: ClipEvent| match event.change {
            ClipChange::Ended(clip) => format!("ended:{clip}"),
            ClipChange::Interrupted(clip) => format!("interrupted:{clip}"),
            ClipChange::Signal { signal, .. } => signal,
            ClipChange::RangeBegan { range, .. } => format!("+{range}"),
            ClipChange::RangeEnded { range, .. } => format!("-{range}"),
            _ => "ready".into(),
        };
        Vec::from_iter(events.into_iter().map(word)).join(" ")
    }

    fn take_footsteps(&mut self) -> Vec<Footstep> {
        std::mem::take(&mut self.world.script::<Listener>(self.listener).footsteps)
    }

    /// Moves the character for one tick, and returns the footsteps of that.
    fn walk(&mut self, velocity: Vec3, dt: f32) -> Vec<Footstep> {
        self.world.graph_mut()[self.character]
            .local_transform_mut()
            .offset(velocity * dt);
        self.world.step(dt);
        self.take_footsteps()
    }

    fn run_until_striking(&mut self) {
        self.player().start(Play::once("sword_1"));
        for _ in 0..120 {
            self.world.run(1);
            if self.take_words().starts_with("+strike") {
                return;
            }
        }
        panic!("it does not strike");
    }
}

#[test]
fn of_the_librarys_clips_only_the_attacks_strike_and_each_once() {
    let mut theatre = Theatre::new();
    let mut attacks = Vec::new();
    for clip in theatre.player().names() {
        let seconds = theatre.player().length(&clip).unwrap();
        theatre
            .player()
            .start(Play::once(&clip).speed(seconds * 10.0));
        theatre.world.run(10);
        let words = theatre.take_words();
        if words != format!("ended:{clip}") {
            assert_eq!(words, format!("+strike strike -strike ended:{clip}"));
            attacks.push(clip);
        }
    }
    assert_eq!(attacks, ["sword_1", "sword_2", "sword_3", "punch"]);
}

#[test]
fn a_blow_that_is_stopped_replaced_or_killed_says_so_and_ends_its_strike() {
    let ways: [fn(&mut Theatre); 3] = [
        |theatre| theatre.player().stop(),
        |theatre| theatre.player().start(Play::looped("crouch")),
        |theatre| theatre.world.ragdoll(theatre.character).kill(),
    ];
    for cut_short in ways {
        let mut theatre = Theatre::new();
        theatre.run_until_striking();
        cut_short(&mut theatre);
        theatre.world.run(90);
        let words = theatre.take_words();
        assert!(words.ends_with("-strike interrupted:sword_1"), "{words}");
    }
}

#[test]
fn a_clip_that_is_not_there_is_interrupted_so_that_nobody_waits_for_it() {
    let mut theatre = Theatre::new();
    theatre.player().start(Play::once("atack"));
    theatre.world.run(1);
    assert_eq!(theatre.take_words(), "interrupted:atack");
}

#[test]
fn marks_are_saved_and_a_marked_strike_replaces_the_found_one() {
    let mut theatre = Theatre::new();
    *theatre.player().marks = vec![
        // It spells the clip in another case, and lasts past its end.
        ClipMark::range("Sword_1", "combo", 0.4..9.0),
        ClipMark::signal("sword_1", "strike", 0.1),
        ClipMark::signal("punch", "shout", 0.1),
    ];
    theatre.world.save_and_load();
    theatre.world.run(5);
    theatre.take_words();

    theatre
        .player()
        .start(Play::once("sword_1").on(Role::Spine));
    theatre.world.run(90);
    assert_eq!(
        theatre.take_words(),
        "+strike strike -strike +combo -combo ended:sword_1"
    );
    assert_eq!(theatre.player().problems(), []);
}

#[test]
fn a_clip_that_is_playing_takes_a_new_mark() {
    let mut theatre = Theatre::new();
    theatre.player().start(Play::looped("walk"));
    theatre.world.run(10);
    theatre
        .player()
        .marks
        .push(ClipMark::signal("walk", "creak", 0.5));
    theatre.world.run(60);
    assert_eq!(theatre.take_words(), "creak");
}

#[test]
fn a_mark_outside_any_clip_is_a_problem_until_it_is_mended() {
    let mut theatre = Theatre::new();
    for (mark, cause) in [
        (ClipMark::signal("pnuch", "shout", 0.1), "pnuch"),
        (
            ClipMark::signal("punch", "shout", 12.0),
            "Use a Time from 0 to",
        ),
        (
            ClipMark::signal("punch", "shout", f32::NAN),
            "Use a Time from 0 to",
        ),
    ] {
        *theatre.player().marks = vec![mark];
        theatre.player().start(Play::once("punch"));
        theatre.world.run(2);
        let problems = theatre.player().problems();
        assert!(
            problems.len() == 1 && problems[0].message.contains(cause),
            "{problems:?}"
        );
    }
    theatre.player().marks.clear();
    theatre.world.run(1);
    assert_eq!(theatre.player().problems(), []);
}

#[test]
fn the_playhead_can_be_read_and_set() {
    let mut theatre = Theatre::new();
    theatre.player().start(Play::held("roll").fade(0.0));
    theatre.world.run(30);
    assert!((theatre.player().time("Roll").unwrap() - 0.5).abs() < 1e-4);
    let upside_down = theatre.world.head_position(theatre.character).y;
    let place = theatre.world.graph()[theatre.character].global_position();

    theatre.player().set_time("roll", 0.0);
    theatre.world.run(1);
    assert!((theatre.player().time("roll").unwrap() - TICK).abs() < 1e-4);
    assert!(theatre.world.head_position(theatre.character).y > upside_down + 0.5);
    assert!((theatre.world.graph()[theatre.character].global_position() - place).norm() < 0.02);
    assert_eq!(theatre.player().time("punch"), None);
}

#[test]
fn locomotion_tells_each_step_when_and_where_the_foot_lands() {
    for velocity in [
        Vec3::z() * 1.1,
        Vec3::z() * 4.0,
        Vec3::x() * 0.8,
        Vec3::new(1.5, 0.0, -2.0),
    ] {
        let mut counts = Vec::new();
        for rate in [30_u8, 60, 144] {
            let mut theatre = Theatre::new();
            let dt = 1.0 / f32::from(rate);
            let mut feet = Vec::new();
            for tick in 0..4 * usize::from(rate) {
                for step in theatre.walk(velocity, dt) {
                    feet.push(step.foot);
                    assert_eq!(
                        theatre.world.graph()[step.ground.unwrap()].parent(),
                        theatre.floor
                    );
                    // The gait takes some ticks to fade in.
                    if tick > usize::from(rate) / 2 {
                        let ankle = theatre
                            .world
                            .position(theatre.character, step.foot.as_ref());
                        let ball = if step.foot == Role::LeftFoot {
                            "LeftToes"
                        } else {
                            "RightToes"
                        };
                        let ball = theatre.world.position(theatre.character, ball);
                        let gap = ankle.lerp(&ball, 0.5) - step.point;
                        assert!(gap.xz().norm() < 0.1 && gap.y < 0.12, "{velocity}: {gap}");
                    }
                }
            }
            assert!(
                feet.len() >= 6 && feet.windows(2).all(|pair| pair[0] != pair[1]),
                "{feet:?}"
            );
            counts.push(feet.len());
        }
        assert!(
            counts.iter().all(|count| count.abs_diff(counts[0]) <= 1),
            "{counts:?}"
        );
    }
}

#[test]
fn a_character_that_nobody_sees_takes_the_same_steps() {
    let [seen, unseen] = [false, true].map(|is_unseen| {
        let mut theatre = Theatre::new();
        if is_unseen {
            theatre.world.add_camera(Vec3::z() * -100.0, -Vec3::z());
            theatre.world.add_budget_packing_after(0.1);
        }
        let steps = (0..300).flat_map(|_| theatre.walk(Vec3::z() * 2.5, TICK));
        Vec::from_iter(steps.map(|step| (step.foot, step.point)))
    });
    assert!(seen.len() > 10);
    assert_eq!(seen, unseen);
}

#[test]
fn standing_and_flying_make_no_steps_and_landing_makes_two() {
    let mut theatre = Theatre::new();
    theatre.world.run(120);
    theatre
        .world
        .script::<Locomotion>(theatre.character)
        .set_airborne(Some(true));
    for _ in 0..60 {
        assert_eq!(theatre.walk(Vec3::z() * 3.0, TICK), []);
    }
    theatre
        .world
        .script::<Locomotion>(theatre.character)
        .set_airborne(Some(false));
    assert_eq!(theatre.walk(Vec3::z() * 3.0, TICK).len(), 2);
}

#[test]
fn only_what_shows_on_the_legs_is_heard() {
    let count_steps = |play: Option<Play>| {
        let mut theatre = Theatre::new();
        if let Some(play) = play {
            theatre.player().start(play);
        }
        (0..230)
            .flat_map(|_| theatre.walk(Vec3::z() * 3.0, TICK))
            .count()
    };
    let running = count_steps(None);
    assert_eq!(
        count_steps(Some(Play::looped("walk").on(Role::Spine))),
        running
    );
    assert_eq!(count_steps(Some(Play::looped("crouch"))), 0);
    // A walk of one second has two steps.
    assert_eq!(count_steps(Some(Play::looped("walk"))), 8);
}
