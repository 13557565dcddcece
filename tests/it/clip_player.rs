//! Tests `ClipPlayer`, which plays clips by name: fades, endings, speeds and overlays.
//!
//! An overlay is a clip that plays on one bone and those under it. A held clip plays once and stays
//! in its last pose. The library is the set of humanoid clips that is built into Dollworks. A tick
//! is 1/60 s.

use fyrox::{
    core::{
        Uuid,
        math::curve::{Curve, CurveKey, CurveKeyKind},
    },
    generic_animation::{
        AnimationSignal, RootMotionSettings,
        track::{Track, TrackBinding},
    },
    scene::{animation::Animation, base::BaseBuilder, pivot::PivotBuilder},
};
use tests::prelude::*;

/// The number of clips in the library, `game/dollworks/clips.glb`.
const LIBRARY_CLIP_COUNT: usize = 34;

/// Spawns a character whose clips are easy to measure. Each moves bones one metre in one second:
/// `left` and `right` move the hips along +X and -X, and `nod` moves the head up and the hips
/// along +Z.
fn spawn_slider(world: &mut World, set_up: impl FnOnce(&mut ClipPlayer)) -> Handle<Node> {
    let mut glb = Glb::rig(&Glb::mixamo());
    let [hips, head] = ["Hips", "Head"].map(|name| {
        Vec3::from_fn(|axis, _| glb.node(name)["translation"][axis].as_f64().unwrap() as f32)
    });
    let slide = |from: Vec3, offset: Vec3| [from.as_slice(), (from + offset).as_slice()].concat();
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
    let character =
        world.add_passive_ragdoll_character(glb.write(world.path("slider.glb")), Seed(1));
    let mut clips = ClipPlayer::default();
    set_up(&mut clips);
    world.add(character, clips);
    character
}

fn clip_player(world: &mut World, character: Handle<Node>) -> &mut ClipPlayer {
    world.script(character)
}

#[track_caller]
fn assert_near(found: f32, wanted: f32) {
    assert!((found - wanted).abs() < 0.025, "{found}, and not {wanted}");
}

#[test]
fn one_clip_fades_into_the_next_at_its_speed() {
    let mut world = World::default();
    let body = spawn_slider(&mut world, |clips| {
        *clips.clip = "left".into();
        *clips.fade = 0.5;
        *clips.speed = 0.5;
    });
    world.run(60);
    assert_near(world.position(body, "Hips").x, 0.5);

    clip_player(&mut world, body).play("RIGHT");
    world.run(15);
    // Halfway through the fade, `left` is at 0.625 m and `right` is at -0.125 m.
    assert_near(world.position(body, "Hips").x, (0.625 - 0.125) / 2.0);

    world.run(45);
    assert_near(world.position(body, "Hips").x, -0.5);
    assert!(
        clip_player(&mut world, body).is_playing("right")
            && !clip_player(&mut world, body).is_playing("left")
    );

    // After 2.5 s at half speed, `right` is a quarter into its second loop.
    world.run(90);
    assert_near(world.position(body, "Hips").x, -0.25);
}

#[test]
fn a_clip_that_plays_once_says_so_and_holds_or_gives_way() {
    let mut world = World::default();
    let listener = world.listen();
    let body = spawn_slider(&mut world, |clips| {
        *clips.clip = "left".into();
        *clips.once = true;
    });
    world.run(90);
    assert_near(world.position(body, "Hips").x, 1.0);

    // Backwards at double speed, `right` takes 30 ticks. Then the last pose of `left` returns. As an
    // overlay it moves the hips, and not the character.
    clip_player(&mut world, body).start(Play::once("right").speed(-2.0).fade(0.0).on("Hips"));
    world.run(15);
    assert_near(world.position(body, "Hips").x, -0.5);

    world.run(20);
    assert_near(world.position(body, "Hips").x, 1.0);

    world.send(body, Play::held("right"));
    world.run(90);
    assert_near(world.position(body, "Hips").x, -1.0);

    let changes: Vec<_> = world
        .script::<Listener>(listener)
        .clips
        .iter()
        .map(|event| event.change.clone())
        .collect();
    let ended = |clip: &str| ClipChange::Ended(clip.into());
    assert_eq!(
        changes,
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
    let body = spawn_slider(&mut world, |clips| *clips.clip = "left".into());
    world.run(2);
    let hips_to_head = world.position(body, "Head") - world.position(body, "Hips");
    let nodes = world.node_count();
    clip_player(&mut world, body).start(Play::looped("nod").on(Role::Spine).speed(0.0));
    world.run(1);
    clip_player(&mut world, body).set_speed("nod", 1.0);
    world.run(30);
    let hips = world.position(body, "Hips");
    let head = world.position(body, "Head");
    assert!(
        (0.45..0.6).contains(&hips.x) && hips.z.abs() < 1e-4,
        "{hips:?}"
    );
    assert_near((head - hips - hips_to_head).y, 0.5);

    clip_player(&mut world, body).stop_on(Role::Spine);
    world.run(20);
    assert!(
        (world.position(body, "Head") - world.position(body, "Hips") - hips_to_head).norm() < 1e-5
    );
    assert_eq!(world.node_count(), nodes);
}

#[test]
fn flat_clips_play_as_the_engine_plays_them() {
    let mut world = World::default();
    // `ours` is played by `ClipPlayer`, from its flat copy of each clip, and `stock` by the
    // engine. Both are stopped at the same arbitrary tick, the 23rd.
    let [ours, stock] = [(); 2].map(|()| world.character(DOLL));
    world.add(ours, ClipPlayer::default());
    for clip in ["run", "get_up_front", "react_hair"] {
        clip_player(&mut world, ours).start(Play::held(clip).fade(0.0));
        world.run(23);
        clip_player(&mut world, ours).set_speed(clip, 0.0);
        world.hold_clip_at(stock, clip, 23.0 * TICK);
        assert_points_within_mm(&world.vertices(ours), &world.vertices(stock), 0.5, clip);
    }
}

#[test]
fn blend_shapes_fade_and_go_back() {
    let mut world = World::default();
    let mut glb = Glb::rig(&Glb::mixamo()).with_shape("Stout", Vec3::z());
    glb.clip("still", &[("Head", "scale", &[1.0; 6])]);
    glb.clip("swell", &[("Skin", "weights", &[1.0, 1.0])]);
    let body = world.character(glb.write(world.path("a.glb")));
    world.add(body, ClipPlayer::default());
    let weight = |world: &World| world.drawn_meshes(body)[0].blend_shapes()[0].weight;
    clip_player(&mut world, body).start(Play::looped("swell").fade(1.0));
    world.run(30);
    // The engine's weights are percentages.
    assert_near(weight(&world) / 100.0, 0.5);

    clip_player(&mut world, body).stop();
    world.run(40);
    assert_eq!(weight(&world), 0.0);
}

#[test]
fn a_clip_goes_on_through_a_change_of_body_with_no_frame_at_rest() {
    let mut world = World::default();
    let body = world.character(DOLL);
    world.dress(body, &[]);
    world.add(body, ClipPlayer::default());
    clip_player(&mut world, body).start(Play::held("ride").speed(0.0).fade(0.0));
    world.run(2);
    world.manager(body).set_character("burly");
    world.wait_until(|world| {
        // The clip `ride` holds the hips low, and the rest pose does not.
        assert!(world.position(body, "Hips").y < 0.3);

        world.manager(body).character() == "burly"
    });
    assert!(clip_player(&mut world, body).is_playing("ride"));
}

#[test]
fn a_corpse_lies_still_and_comes_back_in_its_clip() {
    let mut world = World::with_floor();
    let body = spawn_slider(&mut world, |clips| {
        *clips.clip = "left".into();
        *clips.once = true;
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
    // The first has MikuMikuDance's bone names. The second is no humanoid, since it has no arms.
    let [human, other] = [
        fault_fixture("names_mmd_body.glb"),
        fault_fixture("armless_body.glb"),
    ]
    .map(|file| world.character(file));
    let empty = fyrox::scene::pivot::PivotBuilder::new(BaseBuilder::new())
        .build(world.graph_mut())
        .to_base();
    for body in [human, other, empty] {
        world.add(body, ClipPlayer::default());
        clip_player(&mut world, body).play("ride");
    }
    world.run(2);
    // The clip `ride` lasts a second, and hangs the feet below the character's node.
    assert!(
        world.position(human, "LeftFoot").y < -0.2
            && clip_player(&mut world, human).problems().is_empty()
    );
    assert_eq!(
        (
            clip_player(&mut world, human).names().len(),
            clip_player(&mut world, human).length("ride")
        ),
        (LIBRARY_CLIP_COUNT, Some(1.0))
    );
    assert!(
        clip_player(&mut world, other).problems()[0]
            .message
            .contains("there is no clip \"ride\"")
    );
    assert!(
        clip_player(&mut world, empty).problems()[0]
            .message
            .contains("it has no clips")
    );
}

#[test]
fn what_cannot_be_played_is_named() {
    let mut world = World::default();
    let body = spawn_slider(&mut world, |_| {});
    for (play, expected_text) in [
        (
            Play::once("trow"),
            "there is no clip \"trow\". Choose from throw, ",
        ),
        (Play::once("nod").on("Tail"), "there is no bone \"Tail\""),
        (Play::once("nod").speed(f32::NAN), "a speed of NaN"),
        (Play::once("nod").fade(-1.0), "a fade of -1"),
    ] {
        clip_player(&mut world, body).start(play);
        world.run(1);
        assert!(
            clip_player(&mut world, body)
                .problems()
                .last()
                .unwrap()
                .message
                .contains(expected_text),
            "{expected_text}"
        );
        assert!(!clip_player(&mut world, body).is_playing("nod"));
    }
}

/// Changes the engine's copy of the clip `left`, as the Animation Editor would.
fn edit_left(world: &mut World, body: Handle<Node>, edit: impl FnOnce(&mut Animation)) {
    let player = find_player(world.graph(), body).unwrap();
    let clips = world.graph_mut()[player].animations_mut();
    let clip = find_clip(clips, "left").unwrap();
    edit(&mut clips[clip]);
}

#[test]
fn a_clip_sends_its_signals_once_in_each_loop() {
    let mut world = World::default();
    let listener = world.listen();
    let body = spawn_slider(&mut world, |clips| *clips.clip = "left".into());
    edit_left(&mut world, body, |clip| {
        clip.add_signal(AnimationSignal::new(Uuid::new_v4(), "step", 0.5));
    });
    let step = ClipChange::Signal {
        clip: "left".into(),
        signal: "step".into(),
    };

    for (ticks, expected_steps) in [(25, 0), (15, 1), (60, 2)] {
        world.run(ticks);
        let events = &world.script::<Listener>(listener).clips;
        assert_eq!(
            events.iter().filter(|event| event.change == step).count(),
            expected_steps
        );
    }

    // A game that reads the engine's queue hears them too.
    edit_left(&mut world, body, |clip| {
        assert_eq!(clip.events_ref().len(), 2)
    });
}

#[test]
fn a_clip_moves_nodes_that_are_not_bones() {
    let mut world = World::default();
    let lamp = PivotBuilder::new(BaseBuilder::new())
        .build(world.graph_mut())
        .to_base();
    let body = spawn_slider(&mut world, |clips| *clips.clip = "left".into());
    edit_left(&mut world, body, |clip| {
        let mut rise = Track::new_position();
        let keys = [0.0, 1.0].map(|time| CurveKey::new(time, time * 2.0, CurveKeyKind::Linear));
        for (axis, curve) in rise
            .data_container_mut()
            .curves_mut()
            .iter_mut()
            .enumerate()
        {
            // The other axes get only the first key, so they stay at zero.
            let is_height = axis == 1;
            *curve = Curve::from(keys[..if is_height { 2 } else { 1 }].to_vec());
        }
        clip.add_track_with_binding(TrackBinding::new(lamp), rise);
    });

    world.run(30);
    let hips_travel = world.position(body, "Hips").x;
    assert_near(hips_travel, 0.5);
    assert_near(world.graph()[lamp].global_position().y, 2.0 * hips_travel);
}

#[test]
fn root_motion_goes_to_the_game_and_not_to_the_bone() {
    let mut world = World::default();
    let body = spawn_slider(&mut world, |clips| *clips.clip = "left".into());
    let hips = world.bone(body, "Hips");
    edit_left(&mut world, body, |clip| {
        clip.set_root_motion_settings(Some(RootMotionSettings {
            node: hips,
            ..Default::default()
        }));
    });

    // The clip moves one metre in each second, and loops twice in this time.
    let mut travel = Vec3::zeros();
    for _ in 0..150 {
        world.run(1);
        edit_left(&mut world, body, |clip| {
            travel += clip.root_motion().unwrap().delta_position
        });
        assert_near(world.position(body, "Hips").x, 0.0);
    }
    assert_near(travel.x, 2.5);
}
