//! Clips by name: fades, ends, speeds and overlays.

use fyrox::scene::base::BaseBuilder;
use tests::prelude::*;

/// The clips `left` and `right` slide the hips a metre in a second. `nod` slides the head up, and the hips ahead.
fn slider(world: &mut World, set_up: impl FnOnce(&mut ClipPlayer)) -> Handle<Node> {
    let mut glb = Glb::rig(&Glb::mixamo());
    let [hips, head] = ["Hips", "Head"].map(|name| {
        Vec3::from_fn(|axis, _| glb.node(name)["translation"][axis].as_f64().unwrap() as f32)
    });
    let slide = |from: Vec3, by: Vec3| [from.as_slice(), (from + by).as_slice()].concat();
    glb.clip("left", &[("Hips", "translation", &slide(hips, Vec3::x()))]);
    glb.clip(
        "right",
        &[("Hips", "translation", &slide(hips, -Vec3::x()))],
    );
    glb.clip(
        "nod",
        &[
            ("Head", "translation", &slide(head, Vec3::y())),
            ("Hips", "translation", &slide(hips, Vec3::z())),
        ],
    );
    let (character, mut clips) = (
        world.mortal(glb.write(world.path("slider.glb")), 1),
        ClipPlayer::default(),
    );
    set_up(&mut clips);
    world.add(character, clips);
    character
}

fn clips(world: &mut World, character: Handle<Node>) -> &mut ClipPlayer {
    world.script(character)
}

#[track_caller]
fn assert_near(found: f32, wanted: f32) {
    assert!((found - wanted).abs() < 0.025, "{found}, and not {wanted}");
}

#[test]
fn one_clip_fades_into_the_next_at_its_speed() {
    let mut world = World::default();
    let body = slider(&mut world, |clips| {
        (*clips.clip, *clips.fade, *clips.speed) = ("left".into(), 0.5, 0.5)
    });
    world.run(60);
    assert_near(world.position(body, "Hips").x, 0.5);
    clips(&mut world, body).play("RIGHT");
    world.run(15);
    assert_near(world.position(body, "Hips").x, (0.625 - 0.125) / 2.0);
    world.run(45);
    assert_near(world.position(body, "Hips").x, -0.5);
    assert!(
        clips(&mut world, body).is_playing("right") && !clips(&mut world, body).is_playing("left")
    );
    world.run(90);
    assert_near(world.position(body, "Hips").x, -0.25);
}

#[test]
fn a_clip_that_plays_once_says_so_and_holds_or_gives_way() {
    let mut world = World::default();
    let listener = world.listen();
    let body = slider(&mut world, |clips| {
        (*clips.clip, *clips.once) = ("left".into(), true)
    });
    world.run(90);
    assert_near(world.position(body, "Hips").x, 1.0);
    clips(&mut world, body).start(Play::once("right").speed(-2.0).fade(0.0));
    world.run(15);
    assert_near(world.position(body, "Hips").x, -0.5);
    world.run(20);
    assert_near(world.position(body, "Hips").x, 1.0);
    world.send(body, Play::held("right"));
    world.run(90);
    assert_near(world.position(body, "Hips").x, -1.0);
    let heard: Vec<_> = world
        .script::<Listener>(listener)
        .clips
        .iter()
        .map(|event| event.change.clone())
        .collect();
    let ended = |clip: &str| ClipChange::Ended(clip.into());
    assert_eq!(
        heard,
        [
            ClipChange::Ready,
            ended("left"),
            ended("right"),
            ended("right")
        ]
    );
}

#[test]
fn an_overlay_moves_only_its_part_over_the_engines_player_and_leaves_nothing_behind() {
    let mut world = World::default();
    let body = slider(&mut world, |clips| *clips.clip = "left".into());
    world.run(2);
    let (neck, nodes) = (
        world.position(body, "Head") - world.position(body, "Hips"),
        world.node_count(),
    );
    clips(&mut world, body).start(Play::looped("nod").on(Role::Spine).speed(0.0));
    world.run(1);
    clips(&mut world, body).set_speed("nod", 1.0);
    world.run(30);
    let (hips, head) = (world.position(body, "Hips"), world.position(body, "Head"));
    assert!(
        (0.45..0.6).contains(&hips.x) && hips.z.abs() < 1e-4,
        "{hips:?}"
    );
    assert_near((head - hips - neck).y, 0.5);
    clips(&mut world, body).stop_on(Role::Spine);
    world.run(20);
    assert!((world.position(body, "Head") - world.position(body, "Hips") - neck).norm() < 1e-5);
    assert_eq!(world.node_count(), nodes);
}

#[test]
fn flat_clips_play_as_the_engine_plays_them() {
    let mut world = World::default();
    let [ours, stock] = [(); 2].map(|()| world.character(DOLL));
    world.add(ours, ClipPlayer::default());
    for clip in ["run", "get_up_front", "react_hair"] {
        clips(&mut world, ours).start(Play::held(clip).fade(0.0));
        world.run(23);
        clips(&mut world, ours).set_speed(clip, 0.0);
        world.play(stock, clip, 23.0 * TICK, 0.0);
        assert_same_points(&world.vertices(ours), &world.vertices(stock), 0.5, clip);
    }
}

#[test]
fn blend_shapes_fade_and_go_back() {
    let (mut world, mut glb) = (
        World::default(),
        Glb::rig(&Glb::mixamo()).with_shape("Stout", Vec3::z()),
    );
    glb.clip("still", &[("Head", "scale", &[1.0; 6])]);
    glb.clip("swell", &[("Skin", "weights", &[1.0, 1.0])]);
    let body = world.character(glb.write(world.path("a.glb")));
    world.add(body, ClipPlayer::default());
    let weight = |world: &World| world.drawn(body)[0].blend_shapes()[0].weight;
    clips(&mut world, body).start(Play::looped("swell").fade(1.0));
    world.run(30);
    assert_near(weight(&world) / 100.0, 0.5);
    clips(&mut world, body).stop();
    world.run(40);
    assert_eq!(weight(&world), 0.0);
}

#[test]
fn a_clip_goes_on_through_a_change_of_body_with_no_frame_at_rest() {
    let mut world = World::default();
    let body = world.character(DOLL);
    world.dress(body, &[]);
    world.add(body, ClipPlayer::default());
    clips(&mut world, body).start(Play::held("ride").speed(0.0).fade(0.0));
    world.run(2);
    world.manager(body).set_character("burly");
    world.wait_until(|world| {
        assert!(world.position(body, "Hips").y < 0.3);
        world.manager(body).character() == "burly"
    });
    assert!(clips(&mut world, body).is_playing("ride"));
}

#[test]
fn a_corpse_lies_still_and_comes_back_in_its_clip() {
    let mut world = World::with_floor();
    let body = slider(&mut world, |clips| {
        (*clips.clip, *clips.once) = ("left".into(), true)
    });
    world.run(70);
    world.ragdoll(body).kill();
    world.run_until_frozen(body);
    let lying = world.bone_positions(body);
    world.run(10);
    assert_eq!(world.bone_positions(body), lying);
    world.ragdoll(body).reset();
    world.run(1);
    assert_near(world.position(body, "Hips").x, 1.0);
}

#[test]
fn any_humanoid_has_the_librarys_clips_and_nothing_else_has() {
    let mut world = World::default();
    let [human, other] =
        [fault("names_mmd_body.glb"), fault("armless_body.glb")].map(|file| world.character(file));
    let empty = fyrox::scene::pivot::PivotBuilder::new(BaseBuilder::new())
        .build(world.graph_mut())
        .to_base();
    for body in [human, other, empty] {
        world.add(body, ClipPlayer::default());
        clips(&mut world, body).play("ride");
    }
    world.run(2);
    assert!(
        world.position(human, "LeftFoot").y < -0.2
            && clips(&mut world, human).problems().is_empty()
    );
    assert_eq!(
        (
            clips(&mut world, human).names().len(),
            clips(&mut world, human).length("ride")
        ),
        (25, Some(1.0))
    );
    assert!(
        clips(&mut world, other).problems()[0]
            .message
            .contains("there is no clip \"ride\"")
    );
    assert!(
        clips(&mut world, empty).problems()[0]
            .message
            .contains("it has no clips")
    );
}

#[test]
fn what_cannot_be_played_is_named() {
    let mut world = World::default();
    let body = slider(&mut world, |_| {});
    for (play, says) in [
        (
            Play::once("trow"),
            "there is no clip \"trow\". Choose from throw, ",
        ),
        (Play::once("nod").on("Tail"), "there is no bone \"Tail\""),
        (Play::once("nod").speed(f32::NAN), "a speed of NaN"),
        (Play::once("nod").fade(-1.0), "a fade of -1"),
    ] {
        clips(&mut world, body).start(play);
        world.run(1);
        assert!(
            clips(&mut world, body)
                .problems()
                .last()
                .unwrap()
                .message
                .contains(says),
            "{says}"
        );
        assert!(!clips(&mut world, body).is_playing("nod"));
    }
}
