//! No change of clip, stance or item makes a joint jump.
//!
//! A jump is a move in one tick that neither the tick before nor the one after goes on with. A clip's keys
//! change a joint's velocity too, but it then keeps that velocity.

use super::*;

/// The largest jump, in metres, at each of [`RATES`]. A smooth turn leaves a trace that grows with the tick.
const MAX_JUMPS: [f32; 3] = [0.2, 0.08, 0.04];
const SLOW_CLIPS: [&str; 3] = ["loot", "react_cloth", "react_shoes"];
/// A blow is over in two long ticks, and so could not be told from a jump. These play only in the shortest.
const FAST_CLIPS: [&str; 4] = ["library:roll", "sword_1", "sword_3", "library:punch"];

const JOINTS: [&str; 10] = [
    "Hips",
    "Head",
    "LeftHand",
    "RightHand",
    "LeftForearm",
    "RightForearm",
    "LeftShin",
    "RightShin",
    "LeftFoot",
    "RightFoot",
];

/// Follows the joints relative to the character's node.
struct Watch {
    nodes: [Handle<Node>; 10],
    last: [Vec3; 10],
    /// Each joint's move in the tick before the last, and in the last.
    moves: [[Vec3; 2]; 10],
    faults: Vec<String>,
}

impl Watch {
    fn new(hero: &mut Hero) -> Self {
        let mut watch = Self {
            nodes: JOINTS.map(|joint| hero.world.bone(hero.node, joint)),
            last: Default::default(),
            moves: Default::default(),
            faults: Vec::new(),
        };
        watch.run(hero, 0.5, "");
        watch.faults.clear();
        watch
    }

    /// Runs for some seconds after a `change`, and notes each joint that jumps.
    fn run(&mut self, hero: &mut Hero, seconds: f32, change: &str) {
        hero.watch(seconds, |hero| {
            let graph = hero.world.graph();
            let to_character = math::inverse(&graph[hero.node].global_transform());
            for (index, joint) in JOINTS.iter().enumerate() {
                let position =
                    math::point(&to_character, graph[self.nodes[index]].global_position());
                let [before, middle] = self.moves[index];
                let after = position - self.last[index];
                let jump = distance_to_segment(middle, before, after);
                let rate = RATES
                    .iter()
                    .position(|rate| rate.recip() == hero.dt)
                    .unwrap();
                if jump > MAX_JUMPS[rate] {
                    self.faults.push(format!(
                        "{} Hz, {change}: {joint} by {jump:.2} m",
                        RATES[rate]
                    ));
                }
                self.last[index] = position;
                self.moves[index] = [middle, after];
            }
        });
    }
}

fn distance_to_segment(point: Vec3, start: Vec3, end: Vec3) -> f32 {
    let along = (point - start).dot(&(end - start)) / (end - start).norm_squared().max(1e-12);
    (point - start.lerp(&end, along.clamp(0.0, 1.0))).norm()
}

/// Makes one change at random, and says what it was.
fn change_something(hero: &mut Hero, random: &mut StdRng) -> String {
    let clips = if hero.dt < 0.01 {
        &FAST_CLIPS[..]
    } else {
        &SLOW_CLIPS
    };
    let clip = *clips.choose(random).unwrap();
    let is_on: bool = random.r#gen();
    let direction = Quat::new(Vec3::y() * random.gen_range(0.0..6.3)) * Vec3::z();
    match random.gen_range(0..9) {
        0..=2 => {
            let stance = if hero.locomotion().stance.is_empty() {
                "crouch"
            } else {
                ""
            };
            hero.locomotion().set_stance(stance);
            format!("stance {stance}")
        }
        3 => {
            hero.clips().start(Play::once(clip).in_place());
            format!("start {clip}")
        }
        4 => {
            hero.clips().stop();
            "stop".into()
        }
        5 => {
            hero.locomotion()
                .set_aim(is_on.then_some(direction + Vec3::z()));
            format!("aim {is_on}")
        }
        6 => {
            let point = hero.position("Head") + direction * 5.0;
            hero.clips().look_at(is_on.then_some(point));
            format!("look {is_on}")
        }
        7 => {
            hero.clips().play(if is_on { "react_hair" } else { "" });
            format!("play {is_on}")
        }
        _ => {
            hero.locomotion().motions.idle = if is_on { "crouch" } else { "" }.into();
            format!("idle {is_on}")
        }
    }
}

fn assert_no_change_jumps(body: impl AsRef<Path>) {
    let mut faults = Vec::new();
    for (seed, rate) in (0..).zip(RATES) {
        for (weapon, speed) in [
            ("sword", 0.0),
            ("sword", 0.9),
            ("cork_gun", 0.0),
            ("cork_gun", 0.9),
        ] {
            let mut hero = Hero::new(&body);
            hero.wield(weapon);
            hero.dt = rate.recip();
            hero.velocity = Vec3::z() * speed;
            let mut watch = Watch::new(&mut hero);
            let mut random = StdRng::seed_from_u64(seed);
            let mut last = String::new();
            for _ in 0..80 {
                let change = change_something(&mut hero, &mut random);
                let story = format!("{weapon} at {speed}, {last} then {change}");
                // Many changes come before the last one is over.
                watch.run(&mut hero, random.gen_range(0.04..0.5), &story);
                last = change;
            }
            faults.append(&mut watch.faults);
        }
    }
    assert!(
        faults.is_empty(),
        "{:?}: {} {faults:#?}",
        body.as_ref(),
        faults.len()
    );
}

#[test]
fn no_run_of_changes_makes_a_joint_jump() {
    assert_no_change_jumps(DOLL);
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn no_run_of_changes_makes_a_downloads_joint_jump() {
    for body in &downloads()[..3] {
        assert_no_change_jumps(body);
    }
}

#[test]
fn a_roll_that_is_stopped_at_any_moment_unwinds_with_no_jump() {
    let mut hero = Hero::new(DOLL);
    hero.dt = 144_f32.recip();
    let mut watch = Watch::new(&mut hero);
    for twentieths in 1..20_u8 {
        hero.clips().start(Play::once("roll").in_place());
        watch.run(&mut hero, f32::from(twentieths) / 20.0, "roll");
        hero.clips().stop();
        watch.run(&mut hero, 1.0, &format!("stop at {twentieths}"));
    }
    assert!(watch.faults.is_empty(), "{:#?}", watch.faults);
}

#[test]
fn the_hands_do_not_jump_from_one_item_to_the_next_or_the_head_in_a_roll_that_is_the_setting_clip()
{
    let mut hero = Hero::new(DOLL);
    let mut outfit = Outfit::new(weapon_slot());
    *outfit.second_grip = SecondGrip::at(Vec3::y() * -0.1);
    let staff = hero.world.prefab(
        "staff.rgs",
        "data/characters/shared/weapon/staff.glb",
        outfit,
    );
    let items: [ItemRef; 4] = [
        "cork_gun".into(),
        staff.into(),
        "blaster".into(),
        "cork_gun".into(),
    ];
    // Each is put on once before, so that none is still loading while the joints are watched.
    for item in &items {
        hero.wield(item.clone());
    }
    hero.dt = 144_f32.recip();
    let mut watch = Watch::new(&mut hero);
    for aim in [None, Some(Vec3::z())] {
        hero.locomotion().set_aim(aim);
        for item in &items {
            hero.world
                .manager(hero.node)
                .equip(weapon_slot(), item.clone());
            watch.run(&mut hero, 1.5, &format!("{item:?}"));
        }
    }
    hero.locomotion().set_aim(None);
    hero.world.manager(hero.node).unequip(weapon_slot());
    hero.clips().look_at(Some(Vec3::new(3.0, 1.5, 3.0)));
    hero.clips().play("roll");
    watch.run(&mut hero, 1.0, "roll");
    assert!(watch.faults.is_empty(), "{:#?}", watch.faults);
}

#[test]
fn a_clip_with_no_fade_is_a_cut_that_the_watch_sees() {
    for rate in RATES {
        let mut hero = Hero::new(DOLL);
        hero.dt = rate.recip();
        let mut watch = Watch::new(&mut hero);
        hero.clips().start(Play::once("get_up_back").fade(0.0));
        watch.run(&mut hero, 0.1, "cut");
        assert!(!watch.faults.is_empty(), "{rate}");
    }
}
