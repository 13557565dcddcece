//! Which clips a stance takes, and where they put the head and the feet.

use super::*;
use tests::feet::Feet;

/// Walks for three seconds, and checks that the feet neither slide nor sink.
#[track_caller]
fn assert_feet_hold(hero: &mut Hero, velocity: Vec3, mut after_tick: impl FnMut(&Hero)) {
    hero.velocity = velocity;
    hero.run(0.7);
    let mut feet = Feet::new(&hero.world, hero.node, 0.0);
    hero.watch(3.0, |hero| {
        feet.watch(&hero.world);
        after_tick(hero);
    });
    let min_steps = 3;
    if let Err(figures) = feet.verdict(min_steps) {
        panic!("at {velocity:?} and {} Hz: {figures}", hero.dt.recip());
    }
}

fn assert_crouches_in_every_direction(body: impl AsRef<Path>) {
    println!("{:?}", body.as_ref());
    let mut hero = Hero::new(body);
    let standing_hips = hero.position("LeftThigh").y;
    let standing_head = hero.position("Head").y;
    hero.locomotion().set_stance("Crouching");
    for eighth in 0..8_u8 {
        hero.dt = RATES[usize::from(eighth) % 3].recip();
        let direction = Quat::new(Vec3::y() * f32::from(eighth) * 45_f32.to_radians()) * Vec3::z();
        // A blend of two directions may take one foot close by the other.
        let is_diagonal = eighth % 2 == 1;
        // The speed goes with the length of the legs.
        assert_feet_hold(&mut hero, direction * standing_hips, |hero| {
            assert!(
                hero.position("Head").y < 0.92 * standing_head,
                "{eighth}: {:?}",
                hero.position("Head")
            );
            let apart = (hero.position("LeftFoot") - hero.position("RightFoot")).norm();
            assert!(
                is_diagonal || apart > 0.08 * standing_hips,
                "the feet pass through each other: {eighth} {apart}"
            );
        });
    }
    assert_eq!(hero.problems(), [""; 0]);
}

#[test]
fn a_crouch_that_only_goes_ahead_gets_the_other_directions() {
    assert_crouches_in_every_direction(DOLL);
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn downloads_crouch_in_every_direction() {
    for body in downloads() {
        assert_crouches_in_every_direction(body);
    }
}

#[test]
fn feet_stay_planted_while_it_crouches_and_stands() {
    for rate in RATES {
        let mut hero = Hero::new(DOLL);
        hero.dt = rate.recip();
        hero.run(0.5);
        let soles = |hero: &Hero| ["LeftToes", "RightToes"].map(|toes| hero.position(toes).y);
        let start = soles(&hero);
        for stance in ["crouch", ""] {
            hero.locomotion().set_stance(stance);
            hero.watch(1.0, |hero| {
                let [left, right] = soles(hero);
                let lifts = [left - start[0], right - start[1]];
                // One foot at a time may step to its new place.
                assert!(lifts[0].min(lifts[1]).abs() < 0.02, "{lifts:?}");
            });
        }
    }
}

/// The steps that the hero takes in four seconds.
fn count_steps(hero: &mut Hero, speed: f32) -> usize {
    let listener = hero.world.listen();
    hero.velocity = Vec3::z() * speed;
    hero.run(2.0);
    hero.world.script::<Listener>(listener).footsteps.clear();
    hero.run(4.0);
    hero.world.script::<Listener>(listener).footsteps.len()
}

#[test]
fn each_gait_plays_at_its_own_speed_however_many_there_are() {
    let mut hero = Hero::new(DOLL);
    // With one gait, the steps would be as much quicker as the speed is higher: 2.7 times, and then 1.8.
    let [walk, run, sprint] = [1.1, 3.0, 5.5].map(|speed| count_steps(&mut hero, speed) as f32);
    assert!(
        (1.2..1.8).contains(&(run / walk)) && (1.05..1.4).contains(&(sprint / run)),
        "{walk} {run} {sprint}"
    );
    assert_feet_hold(&mut hero, Vec3::z() * 6.0, |_| {});

    // The crouched walk is the slowest gait, and so takes the lowest speeds.
    hero.locomotion().motions.more_gaits = vec!["crouch_walk".into(), "idle".into()];
    for (speed, is_crouched) in [(0.8, true), (1.5, false), (0.8, true)] {
        assert_feet_hold(&mut hero, Vec3::z() * speed, |hero| {
            assert_eq!(hero.position("Head").y < 1.2, is_crouched, "{speed}");
        });
    }
    assert_eq!(
        hero.problems(),
        [
            "its More Gaits is wrong: \"idle\" will not do, since its feet take no steps. Choose another clip."
        ]
    );
}

#[test]
fn a_listed_stance_has_its_clips_and_the_rest_of_standing_and_survives_a_save() {
    let mut hero = Hero::new(DOLL);
    let mut guard = Stance::named("On guard");
    guard.motions.idle = "crouch".into();
    hero.locomotion().stances.push(guard);
    hero.locomotion().set_stance("on_guard");
    hero.run(1.0);
    assert_eq!(
        [Motion::Idle, Motion::Walk].map(|motion| hero.clip_of(motion)),
        ["crouch", "walk"]
    );

    hero.world.save_and_load();
    hero.world.settle(hero.node);
    hero.run(0.1);
    assert!(hero.position("Head").y < 1.1);
    assert_eq!(hero.problems(), [""; 0]);
}

#[test]
fn a_file_with_a_stances_walk_leaves_the_standing_one_alone() {
    let mut hero = Hero::new(DOLL);
    let mut glb = Glb::read(std::path::absolute(DOLL).unwrap());
    glb.list("animations").retain(|clip| clip["name"] == "walk");
    let file = glb.write(hero.world.path("hero@hurt_walk.glb"));
    hero.list_file(&file);
    assert_eq!(hero.clip_of(Motion::Walk), "walk");

    // This body has no walk of its own.
    let mut critter = Hero::new("data/characters/critter/critter.glb");
    critter.locomotion().stances.push(Stance::named("hurt"));
    critter.list_file(&file);
    for (stance, walk) in [("", "walk"), ("hurt", "hurt_walk")] {
        critter.locomotion().set_stance(stance);
        critter.run(0.1);
        assert_eq!(critter.clip_of(Motion::Walk), walk);
    }
}

#[test]
fn a_stance_that_is_not_there_is_a_problem_until_another_is_set() {
    let mut hero = Hero::new(DOLL);
    hero.locomotion().set_stance("prone");
    hero.run(0.1);
    assert!(hero.problems()[0].starts_with("it has no stance \"prone\""));
    assert_eq!(hero.clip_of(Motion::Idle), "idle");

    hero.locomotion().set_stance("standing");
    hero.run(0.1);
    assert_eq!(hero.problems(), [""; 0]);
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn a_packs_stances_are_found_by_their_names() {
    let mut hero = Hero::new(third_party_rig(SUPERHERO));
    hero.list_file(third_party_rig(QUATERNIUS_CLIPS));
    for (stance, idle, walk) in [
        ("crouch", "Crouch_Idle_Loop", "Crouch_Fwd_Loop"),
        ("sword", "Sword_Idle", "Walk_Loop"),
        ("formal", "Idle_Loop", "Walk_Formal_Loop"),
    ] {
        hero.locomotion().set_stance(stance);
        for direction in [Vec3::z(), -Vec3::z(), Vec3::x()] {
            assert_feet_hold(&mut hero, direction * 0.8, |_| {});
        }
        assert_eq!(
            [Motion::Idle, Motion::Walk].map(|motion| hero.clip_of(motion)),
            [idle, walk]
        );
    }
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn a_file_that_is_listed_for_its_attacks_leaves_the_walk_alone() {
    let adventurer = third_party_rig("quaternius-modular-women/Adventurer.gltf");
    let superhero = third_party_rig(SUPERHERO);
    for (body, first_file) in [
        (Path::new(DOLL), None),
        (&adventurer, None),
        (&superhero, None),
        (&superhero, Some(QUATERNIUS_CLIPS)),
    ] {
        // Twins in step, of which one lists two more files.
        let [mut plain, mut armed] = [0, 1].map(|_| Hero::new(body));
        for hero in [&mut plain, &mut armed] {
            if let Some(file) = first_file {
                hero.list_file(third_party_rig(file));
            }
        }
        armed.list_file(third_party_rig(KNIGHT));
        armed.list_file(third_party_rig("kaykit-adventurers/Mage.glb"));
        for motion in [Motion::Idle, Motion::Walk, Motion::Run] {
            assert_eq!(armed.clip_of(motion), plain.clip_of(motion), "{body:?}");
        }
        // The knight's Idle has the name of the adventurer's, so the hands must tell them apart.
        for hero in [&mut plain, &mut armed] {
            hero.run(1.5);
        }
        assert!(
            (armed.position("LeftHand") - plain.position("LeftHand")).norm() < 0.04,
            "{body:?}"
        );
        assert!(armed.clips().length("1H_Melee_Attack_Chop").is_some());
    }
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn no_body_refuses_a_good_walk() {
    let mut refusals = Vec::new();
    for body in downloads() {
        let mut hero = Hero::new(&body);
        hero.list_file(third_party_rig(QUATERNIUS_CLIPS));
        hero.list_file(third_party_rig(KNIGHT));
        for walk in [
            "Walk_Loop",
            "Walk_Formal_Loop",
            "Crouch_Fwd_Loop",
            "Jog_Fwd_Loop",
            "Sprint_Loop",
            "Walking_A",
            "Walking_B",
            "Walking_C",
            "Running_A",
            "Running_B",
        ] {
            let motions = &mut hero.locomotion().motions;
            motions.walk = walk.into();
            motions.walk_back = "Walking_Backwards".into();
            // No walk ahead may pass for one in another direction.
            motions.walk_left = walk.into();
            motions.run_back = walk.into();
            hero.run(TICK);
            let problems = hero.problems();
            let wrong: Vec<_> = problems
                .iter()
                .filter_map(|problem| problem.split(" is wrong").next())
                .collect();
            if wrong != ["its Walk Left", "its Run Back"] {
                refusals.push(format!("{:?} {walk}: {wrong:?}", body.file_name().unwrap()));
            }
        }
    }
    assert!(refusals.is_empty(), "{refusals:#?}");
}
