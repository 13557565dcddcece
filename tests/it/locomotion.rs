//! Tests of `Locomotion`, which animates a character from the way that it moves. `tests/guests`
//! has more rigs.
//!
//! The library is the set of humanoid clips that is built into Dollworks. `Feet` measures how far
//! planted feet slide and sink. A tick is 1/60 s.

use tests::{feet::Feet, prelude::*};

/// The height of the floor of `World::with_floor`.
const FLOOR_HEIGHT: f32 = 0.0;

const BURLY: &str = "data/characters/burly/burly.glb";

/// Adds a character with a ragdoll and a `Locomotion` script, which `set_up` configures first.
fn walker(
    world: &mut World,
    model: impl AsRef<std::path::Path>,
    set_up: impl FnOnce(&mut Locomotion),
) -> Handle<Node> {
    let character = world.add_passive_ragdoll_character(model, Seed(1));
    let mut locomotion = Locomotion::default();
    set_up(&mut locomotion);
    world.add(character, locomotion);
    world.run(2);
    character
}

/// Moves the character's node at `velocity` for one tick of `dt` seconds.
fn travel(world: &mut World, character: Handle<Node>, velocity: Vec3, dt: f32) {
    world.graph_mut()[character]
        .local_transform_mut()
        .offset(velocity * dt);
    world.step(dt);
}

/// The name of the clip that the character plays for `motion`.
fn clip_name(world: &mut World, character: Handle<Node>, motion: Motion) -> String {
    let (_, name) = world
        .script::<Locomotion>(character)
        .clips()
        .find(|(candidate, _)| *candidate == motion)
        .unwrap();
    name.into()
}

/// Writes a copy of the model that has no clips, and returns its path.
fn without_clips(world: &World, model: &str) -> std::path::PathBuf {
    let mut glb = Glb::read(model);
    glb.json["animations"] = json!([]);
    glb.write(world.path("bare.glb"))
}

#[test]
fn feet_hold_at_any_speed_direction_and_frame_rate() {
    let mut world = World::with_floor();
    let body = walker(&mut world, DOLL, |_| {});
    for seed in 0..24 {
        let mut random = StdRng::seed_from_u64(seed);
        let speed = random.gen_range(0.4..5.0);
        let dt = 1.0 / [30.0, 60.0, 144.0][seed as usize % 3];
        let velocity = Quat::new(Vec3::y() * random.gen_range(0.0..6.3)) * Vec3::z() * speed;

        // Give the gait half a second to settle, then watch the feet for three seconds.
        for _ in 0..(0.5 / dt) as usize {
            travel(&mut world, body, velocity, dt);
        }
        let mut feet = Feet::new(&world, body, FLOOR_HEIGHT);
        for _ in 0..(3.0 / dt) as usize {
            travel(&mut world, body, velocity, dt);
            feet.watch(&world);
        }

        let min_steps = 3;
        // The verdict is an error if the feet took too few steps, or slid or sank too far.
        feet.verdict(min_steps)
            .unwrap_or_else(|reason| panic!("seed {seed}, {velocity:?}: {reason}"));
        // Up to 1.2 m/s it walks, so it spends almost no time with both feet off the ground.
        assert!(
            speed > 1.2 || (feet.ticks_aloft as f32) * dt < 0.15,
            "seed {seed}"
        );
    }
}

#[test]
fn one_who_turns_on_the_spot_takes_steps() {
    let mut world = World::with_floor();
    let body = walker(&mut world, DOLL, |_| {});
    let mut feet = Feet::new(&world, body, FLOOR_HEIGHT);
    // It turns at one radian a second for three seconds, and then stands for one.
    for tick in 0..240 {
        world.graph_mut()[body]
            .local_transform_mut()
            .set_rotation(Quat::new(Vec3::y() * tick.min(180) as f32 * TICK));
        world.run(1);
        feet.watch(&world);
    }
    let min_steps = 4;
    feet.verdict(min_steps).unwrap();
    // After nearly half a turn, the left foot has crossed from +X to -X.
    assert!(world.position(body, "LeftFoot").x < -0.03);
}

#[test]
fn a_foot_stands_on_a_step_and_a_given_velocity_walks_on_the_spot() {
    let mut world = World::with_floor();
    let body = walker(&mut world, DOLL, |_| {});
    let [left, right] = ["LeftFoot", "RightFoot"].map(|foot| world.position(body, foot));
    // A step 0.2 m high, under the left foot only. The arguments are its centre and half extents.
    world.add_block(
        Vec3::new(0.52, 0.1, 0.0),
        Vec3::new(0.5, 0.1, 0.5),
        Quat::identity(),
    );
    world.run(30);
    assert!((world.position(body, "LeftFoot") - left - Vec3::y() * 0.2).norm() < 0.01);
    assert!((world.position(body, "RightFoot") - right).norm() < 0.01);

    world
        .script::<Locomotion>(body)
        .set_velocity(Some(Vec3::z() * 1.1));
    let mut foot_z = Vec::new();
    for _ in 0..120 {
        world.run(1);
        foot_z.push(world.position(body, "RightFoot").z);
    }
    let mut speeds: Vec<_> = foot_z
        .windows(2)
        .map(|pair| (pair[1] - pair[0]) / TICK)
        .collect();
    // While the foot is planted, it slides backwards at the given speed.
    assert!((math::percentile(&mut speeds, 0.1).unwrap() + 1.1).abs() < 0.1);
}

#[test]
fn a_jump_is_noticed_from_the_way_that_it_moves() {
    let mut world = World::with_floor();
    let body = walker(&mut world, DOLL, |_| {});
    let height_above_node = |world: &World, bone| {
        world.position(body, bone).y - world.graph()[body].global_position().y
    };
    let standing_hips = height_above_node(&world, "Hips");
    let standing_hand = height_above_node(&world, "LeftHand");

    // The jump leaves the ground at 5 m/s, and peaks at tick 30.
    for tick in 0..61 {
        travel(&mut world, body, Vec3::y() * (30 - tick) as f32 / 6.0, TICK);
        assert!(
            tick != 20 || height_above_node(&world, "LeftFoot") > 0.25,
            "it tucks its legs"
        );
        assert!(
            tick != 58 || height_above_node(&world, "LeftHand") > standing_hand + 0.2,
            "it falls with its arms out"
        );
    }

    world.run(6);
    assert!(
        height_above_node(&world, "Hips") < standing_hips - 0.1,
        "it lands"
    );
    world.run(40);
    assert!((height_above_node(&world, "Hips") - standing_hips).abs() < 0.01);
}

#[test]
fn it_aims_where_it_is_told_while_it_runs() {
    let mut world = World::with_floor();
    let bare = without_clips(&world, BURLY);
    let body = walker(&mut world, bare, |_| {});
    for direction in [Vec3::z(), Vec3::new(0.5, 0.5, 1.0)] {
        world.script::<Locomotion>(body).set_aim(Some(direction));
        for tick in 0..60 {
            travel(&mut world, body, Vec3::z() * 3.0, TICK);
            // The guns fire along this axis.
            let barrel = world.graph()[world.bone(body, "RightHand")].up_vector();
            assert!(tick < 30 || barrel.angle(&direction) < 0.1, "{barrel:?}");
        }
    }
}

#[test]
fn it_gets_up_from_either_side_with_no_jump() {
    for (blast_z, face_up) in [(1.0, true), (-1.0, false)] {
        let mut world = World::with_floor();
        // This body has MikuMikuDance's bone names.
        let body = walker(&mut world, fault_fixture("names_mmd_body.glb"), |_| {});
        let standing_height = world.position(body, "Head").y;
        // `strength` is in m/s, and a radius of zero never fades.
        world.ragdoll(body).kill_with(Blast {
            point: Vec3::new(0.0, 1.4, blast_z),
            strength: 4.0,
            radius: 0.0,
            lift: 0.0,
        });
        world.run_until_frozen(body);
        assert_eq!(world.controller(body).is_face_up(world.graph()), face_up);

        world.ragdoll(body).get_up();
        let mut head_path = vec![world.position(body, "Head")];
        // Turns a body that never stands into a failure instead of a hang.
        let tick_limit = 3000;
        while head_path.len() < 3 || world.script::<Locomotion>(body).is_getting_up() {
            assert!(head_path.len() < tick_limit, "it never got up");
            world.run(1);
            head_path.push(world.position(body, "Head"));
        }
        // Getting up takes over 100 ticks, starts from lying, and never moves the head 10 cm in a
        // tick.
        assert!(
            head_path.len() > 100
                && head_path[20].y < 0.5
                && head_path
                    .windows(2)
                    .all(|pair| (pair[1] - pair[0]).norm() < 0.1)
        );
        assert!((world.position(body, "Head").y - standing_height).abs() < 0.02);
    }
}

/// The radius of the trunk of [`barrel_body`], in metres.
const BARREL_RADIUS: f32 = 0.3;

/// A humanoid with a barrel round its trunk: a spiral of vertices skinned to the hips.
fn barrel_body() -> Glb {
    const VERTICES: usize = 600;
    let mut positions: Vec<f32> = Vec::new();
    for index in 0..VERTICES {
        let outward = Quat::new(Vec3::y() * index as f32) * Vec3::x() * BARREL_RADIUS;
        let vertex = outward + Vec3::y() * (0.7 + index as f32 / 1000.0);
        positions.extend_from_slice(vertex.as_slice());
    }

    // The hips are joint 0.
    let mut glb = Glb::rig(&Glb::mixamo());
    let attributes = json!({
        "POSITION": glb.floats(3, &positions),
        "JOINTS_0": glb.joints(&[0; 4 * VERTICES]),
        "WEIGHTS_0": glb.floats(4, &[1.0, 0.0, 0.0, 0.0].repeat(VERTICES)),
    });
    glb.json["meshes"][0]["primitives"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "attributes": attributes }));
    glb
}

/// Lets the model stand and then walk. Returns the nearest that an elbow or a wrist came to the
/// vertical line through the hips, in metres.
fn min_arm_distance(world: &mut World, model: std::path::PathBuf) -> f32 {
    let body = walker(world, model, |_| {});
    let mut nearest = f32::MAX;
    for tick in 0..120 {
        let speed = if tick < 30 { 0.0 } else { 1.1 };
        travel(world, body, Vec3::z() * speed, TICK);
        for bone in ["LeftForearm", "LeftHand", "RightForearm", "RightHand"] {
            let from_hips = world.position(body, bone) - world.position(body, "Hips");
            nearest = nearest.min(from_hips.xz().norm());
        }
    }
    nearest
}

#[test]
fn arms_stay_out_of_a_wider_trunk() {
    let mut world = World::with_floor();
    let thin_model = Glb::rig(&Glb::mixamo()).write(world.path("thin.glb"));
    let wide_model = barrel_body().write(world.path("wide.glb"));
    let thin = min_arm_distance(&mut world, thin_model);
    let wide = min_arm_distance(&mut world, wide_model);
    assert!(
        thin < BARREL_RADIUS - 0.02 && wide > BARREL_RADIUS - 0.01,
        "{thin}, {wide}"
    );
}

/// The doll with only the listed clips. Each pair is a clip's name in the doll and its new name.
fn doll_with_clips(renames: &[(&str, &str)]) -> Glb {
    let mut glb = Glb::read(DOLL);
    for mut clip in std::mem::take(glb.list("animations")) {
        if let Some(&(_, new_name)) = renames.iter().find(|(name, _)| clip["name"] == *name) {
            clip["name"] = new_name.into();
            glb.list("animations").push(clip);
        }
    }
    glb
}

#[test]
fn clips_come_from_the_settings_the_body_the_files_beside_it_and_the_library() {
    let mut world = World::with_floor();
    // The clips that are named Fall and Walking are not what their names say, and must be passed
    // over: one is no fall through the air, and the other goes nowhere.
    let body_clips = [
        ("get_up_back", "Fall"),
        ("loot", "Walking"),
        ("idle", "Rig|Happy_Idle"),
        ("run", "Dash"),
        ("ride", "Sit"),
    ];
    let body = doll_with_clips(&body_clips).write(world.path("characters/hero/hero.glb"));
    doll_with_clips(&[("walk_back", "x")])
        .write(world.path("characters/hero/hero@Walking Backwards.glb"));
    // Make the resource registry list the test's files.
    world.rescan();

    let character = world.character(body);
    let mut manager = EquipmentManager::default();
    *manager.folder = world.path("characters").display().to_string();
    let mut locomotion = Locomotion::default();
    locomotion.motions.run = "dash".into();
    locomotion.motions.jump = "Hop".into();
    locomotion.motions.run_left = "Sit".into();
    world.add(character, manager);
    world.add(character, locomotion);
    world.wait_until(|world| world.script::<Locomotion>(character).is_ready());

    let motions = [
        Motion::Idle,
        Motion::Walk,
        Motion::WalkBack,
        Motion::Run,
        Motion::Jump,
        Motion::Fall,
    ];
    assert_eq!(
        motions.map(|motion| clip_name(&mut world, character, motion)),
        [
            "Rig|Happy_Idle",
            "walk",
            "Walking Backwards",
            "dash",
            "jump",
            "fall"
        ]
    );

    let problems = world.script::<Locomotion>(character).problems();
    assert!(
        problems.len() == 2
            && problems[0]
                .message
                .contains("its Run Left is wrong: \"Sit\" will not do"),
        "{problems:?}"
    );
    assert!(
        problems[1]
            .message
            .contains("its Jump is wrong: there is no clip \"Hop\"")
    );
}

#[test]
fn a_walk_that_travels_is_played_on_the_spot() {
    let mut world = World::with_floor();
    let mut glb = Glb::read(DOLL);
    let walk = glb
        .list("animations")
        .iter()
        .position(|clip| clip["name"] == "walk")
        .unwrap();

    // Give the walk root motion: 1.1 m forwards in its one second.
    let times = glb.floats(1, &[0.0, 1.0]);
    let translations = glb.floats(3, &[0.0, 0.0, 0.0, 0.0, 0.0, 1.1]);
    let sampler = json!({ "input": times, "output": translations });
    let node = glb.index_of("Armature");
    let clip = &mut glb.json["animations"][walk];
    let index = clip["samplers"].as_array().unwrap().len();
    clip["samplers"].as_array_mut().unwrap().push(sampler);
    clip["channels"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "sampler": index, "target": { "node": node, "path": "translation" } }));

    let file = glb.write(world.path("a.glb"));
    let body = walker(&mut world, file, |locomotion| {
        locomotion.motions.walk = "walk".into()
    });
    for _ in 0..90 {
        travel(&mut world, body, Vec3::z() * 1.1, TICK);
        assert!(
            (world.position(body, "Hips") - world.graph()[body].global_position())
                .xz()
                .norm()
                < 0.1
        );
    }
    assert_eq!(world.script::<Locomotion>(body).problems(), []);
}

#[test]
fn height_sizes_a_model_stands_it_on_its_node_and_survives_saving() {
    let mut world = World::with_floor();
    let mut glb = Glb::read(DOLL);
    let roots = std::mem::replace(&mut glb.json["scenes"][0]["nodes"], json!([]));
    let rotation = Quat::new(Vec3::y() * 2.0);
    let misplaced_root = json!({
        "scale": [4, 4, 4],
        "translation": [9, -4, 0],
        "rotation": rotation.coords.as_slice(),
        "children": roots,
    });
    glb.add_node(None, misplaced_root);

    let file = glb.write(world.path("zombie.glb"));
    let body = walker(&mut world, file, |locomotion| *locomotion.height = 2.0);
    let burly = walker(&mut world, BURLY, |locomotion| {
        *locomotion.height = 1.75;
        *locomotion.height_leeway = 0.15;
    });

    // The second round checks the scene after it has been saved and loaded.
    for _ in 0..2 {
        let heights: Vec<_> = world.vertices(body).iter().map(|vertex| vertex.y).collect();
        assert!(
            heights.iter().all(|y| (-0.01..2.01).contains(y)) && heights.iter().any(|&y| y > 1.95)
        );
        let left = world.position(body, "LeftThigh") - world.position(body, "RightThigh");
        let hips = world.position(body, "Hips");
        assert!(left.normalize().x > 0.99 && hips.xz().norm() < 0.1);

        // Burly's height is within its leeway, so it is not scaled.
        assert_eq!(
            **world.graph()[world.skeleton(burly).root()]
                .local_transform()
                .scale(),
            Vec3::repeat(1.0)
        );
        world.save_and_load();
        world.wait_for_files();
        world.run(2);
    }
}

#[test]
fn what_is_no_humanoid_or_no_height_is_a_problem() {
    let mut world = World::default();
    let armless = walker(&mut world, fault_fixture("armless_body.glb"), |_| {});
    assert_eq!(
        world.script::<Locomotion>(armless).problems()[0].kind,
        ProblemKind::NotHumanoid
    );

    let doll = walker(&mut world, DOLL, |locomotion| *locomotion.height = f32::NAN);
    assert!(
        world.script::<Locomotion>(doll).problems()[0]
            .message
            .contains("its Height is NaN")
    );
    assert!(world.vertices(doll).iter().all(math::is_finite));
}

#[test]
fn clips_for_the_engines_player_play_alike_with_fewer_keys_and_leave_a_packs_motions_alone() {
    let mut world = World::with_floor();
    let mut pack = Glb::read(DOLL);
    pack.list("animations")
        .retain(|clip| clip["name"] == "walk");
    let path = pack.write(world.path("Walk_Loop.glb"));
    let files = [(world.load_model(&path).unwrap(), path)];

    // One is animated by the engine's player, and the other by `ClipPlayer`.
    let engine_played = world.character(BURLY);
    let script_played = world.character(BURLY);
    let bare = world.character(without_clips(&world, BURLY));
    // `missing_clips` gives the clips that a body lacks. The pack's walk stands in for the
    // library's.
    let added = missing_clips(world.graph(), &world.skeleton(bare), &files);
    let was_added = |name| added.iter().any(|clip| clip.name() == name);
    assert!(was_added("Walk_Loop") && was_added("run") && !was_added("walk"));

    let added = missing_clips(world.graph(), &world.skeleton(engine_played), &[]);
    let fall = added
        .into_iter()
        .find(|clip| clip.name() == "fall")
        .unwrap();
    let key_counts: Vec<_> = fall
        .tracks_data()
        .data_ref()
        .tracks()
        .iter()
        .map(|track| track.data_container().curves_ref()[0].keys().len())
        .collect();
    // The library has 25 keys in a moving track of `fall`. On average, under half may be left.
    assert!(
        key_counts.iter().sum::<usize>() < key_counts.len() * 25 / 2,
        "{key_counts:?}"
    );

    let player = find_player(world.graph(), engine_played).unwrap();
    world.graph_mut()[player].animations_mut().add(fall);
    world.add(script_played, ClipPlayer::default());
    world
        .script::<ClipPlayer>(script_played)
        .start(Play::held("fall").fade(0.0));
    // Both are stopped at the same arbitrary tick.
    world.run(17);
    world
        .script::<ClipPlayer>(script_played)
        .set_speed("fall", 0.0);

    world.hold_clip_at(engine_played, "fall", 17.0 * TICK);
    let hand = |body| world.position(body, "LeftHand");
    assert!((hand(engine_played) - hand(script_played)).norm() < 0.01);
}
