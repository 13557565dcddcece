//! What is over is forgotten: a stumble after a reset, and a problem that has been mended.

use super::*;

#[test]
fn a_stumble_does_not_go_on_after_a_reset() {
    for ticks_before_pooling in [0, 1] {
        let mut world = world_with_floor();
        let doll = add_mortal(&mut world);
        world.ragdoll(doll).stumble(Shot {
            point: Vec3::y() * 1.2,
            impulse: Vec3::x() * 100.0,
        });
        world.run(10);

        world.ragdoll(doll).reset();
        world.run(ticks_before_pooling);
        world.graph_mut()[doll].set_enabled(false);
        world.run(10);
        world.place(doll, Vec3::zeros());
        world.graph_mut()[doll].set_enabled(true);
        world.run(60);

        let distance = world.graph()[doll].global_position().norm();
        assert!(
            distance < 0.01,
            "it walked {distance} m from its spawn point"
        );
    }
}

#[test]
fn each_script_forgets_a_problem_once_it_is_mended() {
    /// Makes one mistake if `is_wrong`, and otherwise mends it.
    type Edit = fn(&mut World, Handle<Node>, bool);
    fn name(is_wrong: bool, right: &str) -> String {
        if is_wrong { "nothing" } else { right }.into()
    }
    fn number(is_wrong: bool, right: f32) -> f32 {
        if is_wrong { f32::NAN } else { right }
    }
    let edits: [Edit; 12] = [
        |world, doll, is_wrong| {
            let wrong_entry = is_wrong.then(|| LimbStrength::new("nothing", 0.5));
            *world.ragdoll(doll).strengths = Vec::from_iter(wrong_entry);
        },
        |world, doll, is_wrong| *world.ragdoll(doll).death_clip = name(is_wrong, ""),
        |world, doll, is_wrong| {
            *world.ragdoll(doll).mass = number(is_wrong, 70.0);
            if is_wrong {
                world.ragdoll(doll).kill();
            }
        },
        |world, doll, is_wrong| {
            let point = Vec3::y() * number(is_wrong, 1.0);
            let impulse = Vec3::x();
            world.ragdoll(doll).flinch(Shot { point, impulse });
        },
        |world, doll, is_wrong| {
            let item = name(is_wrong, "bob");
            world.manager(doll).equip(Slot::Hair, item.as_str());
        },
        |world, doll, is_wrong| world.manager(doll).set_character(&name(is_wrong, "doll")),
        |world, doll, is_wrong| *world.manager(doll).borrow_from = vec![name(is_wrong, "*")],
        |world, doll, is_wrong| *world.manager(doll).atlas_size = u32::from(is_wrong),
        |world, doll, is_wrong| {
            world
                .script::<ClipPlayer>(doll)
                .play(&name(is_wrong, "run"))
        },
        |world, doll, is_wrong| *world.script::<Locomotion>(doll).height = number(is_wrong, 0.0),
        |world, doll, is_wrong| world.springs(doll).wind.x = number(is_wrong, 0.0),
        |world, doll, is_wrong| {
            *world.script::<CrowdBudget>(doll).pack_after = number(is_wrong, 0.0);
        },
    ];

    let mut world = world_with_floor();
    for (index, edit) in edits.into_iter().enumerate() {
        let doll = world.add_character_with_springs(DOLL, "");
        world.add(doll, CrowdBudget::default());
        for is_wrong in [true, false] {
            edit(&mut world, doll, is_wrong);
            // Under a Crowd Budget, a manager looks at its settings only once in 8 ticks.
            world.run(8);
            world.settle(doll);
            world.run(2);
            let problems = dollworks::tooling::problems(world.graph(), doll);
            assert_eq!(
                problems.len(),
                usize::from(is_wrong),
                "{index}: {problems:?}"
            );
        }
        world.graph_mut().remove_node(doll);
    }
}

#[test]
fn a_part_and_an_attachment_forget_a_problem_once_it_is_mended() {
    let mut world = world_with_floor();
    let doll = world.character(DOLL);
    let sword = world.spawn("data/characters/shared/weapon/sword.glb");
    world.add(sword, BoneAttachment::new(doll, "nothing"));
    let wings = world.add_shared_part(
        Handle::NONE,
        "data/characters/doll/back/butterfly_wings.glb",
    );
    let problem_counts = |world: &World| {
        [sword, wings].map(|node| dollworks::tooling::problems(world.graph(), node).len())
    };
    assert_eq!(problem_counts(&world), [1, 1]);

    *world.script::<BoneAttachment>(sword).bone = "RightHand".into();
    *world.script::<SharedSkeleton>(wings).host = doll;
    world.run(1);

    assert_eq!(problem_counts(&world), [0, 0]);
}

#[test]
fn locomotion_erases_no_clip_and_walks_under_a_plain_idle_one() {
    let mut world = world_with_floor();
    let doll = world.character(DOLL);
    let mut clips = ClipPlayer::default();
    // The editor's Make Character sets this.
    *clips.clip = "idle".into();
    world.add(doll, clips);
    world.add(doll, Locomotion::default());

    let mut widest_stride = 0.0_f32;
    for _ in 0..120 {
        move_by(&mut world, doll, Vec3::z() * 1.3 * TICK);
        world.run(1);
        let stride = world.position(doll, "LeftFoot").z - world.position(doll, "RightFoot").z;
        widest_stride = widest_stride.max(stride);
    }

    assert!(
        widest_stride > 0.3,
        "it slides, with strides of {widest_stride} m"
    );
    assert_eq!(*world.script::<ClipPlayer>(doll).clip, "idle");
}

#[test]
fn a_wrong_slider_at_the_start_of_a_look_is_not_taken_for_a_body() {
    for text in ["weight:400; cloth=hoodie", "height:tall", "blend smile:x"] {
        assert!(text.parse::<Look>().is_err(), "{text}");
    }
}

#[test]
fn a_scale_that_the_game_sets_on_a_bone_outlasts_an_edit_and_getting_up() {
    let mut world = world_with_floor();
    let doll = add_mortal(&mut world);
    world.stop_clips(doll);
    let head = world.bone(doll, "Head");
    let scale_of_head = |world: &World| world.graph()[head].local_transform().scale().x;

    for tick in 0..4 {
        let nod = |pose: &mut dollworks::pose::Pose| {
            pose.find("Head")
                .map(|bone| pose.turn(bone, Quat::new(Vec3::x())))
        };
        dollworks::pose::edit(world.graph_mut(), doll, nod).unwrap();
        if tick == 2 {
            world.graph_mut()[head]
                .local_transform_mut()
                .set_scale(Vec3::repeat(2.0));
        }
        world.run(1);
    }
    world.run(2);
    assert_eq!(scale_of_head(&world), 2.0);

    kill_and_let_freeze(&mut world, doll);
    world.ragdoll(doll).get_up();
    world.run(5);
    world.graph_mut()[head]
        .local_transform_mut()
        .set_scale(Vec3::repeat(0.5));
    world.run(120);
    assert_eq!(scale_of_head(&world), 0.5);
}
