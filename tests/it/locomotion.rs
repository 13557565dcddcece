//! A character that is animated from the way that it moves. `tests/guests` has more rigs.

use tests::{feet::Feet, prelude::*};

const BURLY: &str = "data/characters/burly/burly.glb";

fn walker(
    world: &mut World,
    model: impl AsRef<std::path::Path>,
    set_up: impl FnOnce(&mut Locomotion),
) -> Handle<Node> {
    let (character, mut locomotion) = (world.mortal(model, 1), Locomotion::default());
    set_up(&mut locomotion);
    world.add(character, locomotion);
    world.run(2);
    character
}

fn travel(world: &mut World, character: Handle<Node>, velocity: Vec3, dt: f32) {
    world.graph_mut()[character]
        .local_transform_mut()
        .offset(velocity * dt);
    world.step(dt);
}

fn clip(world: &mut World, character: Handle<Node>, motion: Motion) -> String {
    world
        .script::<Locomotion>(character)
        .clips()
        .find(|own| own.0 == motion)
        .unwrap()
        .1
        .into()
}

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
        let (speed, dt) = (
            random.gen_range(0.4..5.0),
            1.0 / [30.0, 60.0, 144.0][seed as usize % 3],
        );
        let velocity = Quat::new(Vec3::y() * random.gen_range(0.0..6.3)) * Vec3::z() * speed;
        (0..(0.5 / dt) as usize).for_each(|_| travel(&mut world, body, velocity, dt));
        let mut feet = Feet::new(&world, body, 0.0);
        for _ in 0..(3.0 / dt) as usize {
            travel(&mut world, body, velocity, dt);
            feet.watch(&world);
        }
        feet.verdict(3)
            .unwrap_or_else(|why| panic!("seed {seed}, {velocity:?}: {why}"));
        // A walk keeps a foot down.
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
    let mut feet = Feet::new(&world, body, 0.0);
    for tick in 0..240 {
        world.graph_mut()[body]
            .local_transform_mut()
            .set_rotation(Quat::new(Vec3::y() * tick.min(180) as f32 * TICK));
        world.run(1);
        feet.watch(&world);
    }
    feet.verdict(4).unwrap();
    assert!(world.position(body, "LeftFoot").x < -0.03);
}

#[test]
fn a_foot_stands_on_a_step_and_a_given_velocity_walks_on_the_spot() {
    let mut world = World::with_floor();
    let body = walker(&mut world, DOLL, |_| {});
    let [left, right] = ["LeftFoot", "RightFoot"].map(|foot| world.position(body, foot));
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
    let course: Vec<_> = (0..120)
        .map(|_| (world.run(1), world.position(body, "RightFoot").z).1)
        .collect();
    let mut speeds: Vec<_> = course
        .windows(2)
        .map(|pair| (pair[1] - pair[0]) / TICK)
        .collect();
    assert!((math::percentile(&mut speeds, 0.1).unwrap() + 1.1).abs() < 0.1);
}

#[test]
fn a_jump_is_noticed_from_the_way_that_it_moves() {
    let mut world = World::with_floor();
    let body = walker(&mut world, DOLL, |_| {});
    let above_node = |world: &World, bone| {
        world.position(body, bone).y - world.graph()[body].global_position().y
    };
    let (hips, hand) = (above_node(&world, "Hips"), above_node(&world, "LeftHand"));
    for tick in 0..61 {
        travel(&mut world, body, Vec3::y() * (30 - tick) as f32 / 6.0, TICK);
        assert!(
            tick != 20 || above_node(&world, "LeftFoot") > 0.25,
            "it tucks its legs"
        );
        assert!(
            tick != 58 || above_node(&world, "LeftHand") > hand + 0.2,
            "it falls with its arms out"
        );
    }
    world.run(6);
    assert!(above_node(&world, "Hips") < hips - 0.1, "it lands");
    world.run(40);
    assert!((above_node(&world, "Hips") - hips).abs() < 0.01);
}

#[test]
fn it_aims_where_it_is_told_while_it_runs() {
    let mut world = World::with_floor();
    let bare = without_clips(&world, BURLY);
    let body = walker(&mut world, bare, |_| {});
    for way in [Vec3::z(), Vec3::new(0.5, 0.5, 1.0)] {
        world.script::<Locomotion>(body).set_aim(Some(way));
        for tick in 0..60 {
            travel(&mut world, body, Vec3::z() * 3.0, TICK);
            // The guns fire along this axis.
            let barrel = world.graph()[world.bone(body, "RightHand")].up_vector();
            assert!(tick < 30 || barrel.angle(&way) < 0.1, "{barrel:?}");
        }
    }
}

#[test]
fn it_gets_up_from_either_side_with_no_jump() {
    for (push, face_up) in [(1.0, true), (-1.0, false)] {
        let mut world = World::with_floor();
        let body = walker(&mut world, fault("names_mmd_body.glb"), |_| {});
        let standing = world.position(body, "Head").y;
        world.ragdoll(body).kill_with(Blast {
            point: Vec3::new(0.0, 1.4, push),
            strength: 4.0,
            radius: 0.0,
            lift: 0.0,
        });
        world.run_until_frozen(body);
        assert_eq!(
            world.graph()[body]
                .try_get_script::<RagdollController>()
                .unwrap()
                .is_face_up(world.graph()),
            face_up
        );
        world.ragdoll(body).get_up();
        let mut heads = vec![world.position(body, "Head")];
        while heads.len() < 3 || world.script::<Locomotion>(body).is_getting_up() {
            world.run(1);
            heads.push(world.position(body, "Head"));
        }
        assert!(
            heads.len() > 100
                && heads[20].y < 0.5
                && heads
                    .windows(2)
                    .all(|pair| (pair[1] - pair[0]).norm() < 0.1)
        );
        assert!((world.position(body, "Head").y - standing).abs() < 0.02);
    }
}

#[test]
fn arms_stay_out_of_a_wider_trunk() {
    const WIDE: f32 = 0.3;
    let (mut world, bones) = (World::with_floor(), Glb::mixamo());
    let mut glb = Glb::rig(&bones);
    // A barrel on the hips, which are the first joint.
    let ring = |number: usize| {
        Quat::new(Vec3::y() * number as f32) * Vec3::x() * WIDE
            + Vec3::y() * (0.7 + number as f32 / 1000.0)
    };
    let barrel: Vec<f32> = (0..600).flat_map(|number| ring(number).data.0[0]).collect();
    let attributes = json!({
        "POSITION": glb.floats(3, &barrel),
        "JOINTS_0": glb.joints(&[0; 2400]),
        "WEIGHTS_0": glb.floats(4, &[1.0, 0.0, 0.0, 0.0].repeat(600)),
    });
    glb.json["meshes"][0]["primitives"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "attributes": attributes }));
    let (thin, wide) = (
        Glb::rig(&bones).write(world.path("thin.glb")),
        glb.write(world.path("wide.glb")),
    );
    let [thin, wide] = [thin, wide].map(|file| {
        let body = walker(&mut world, file, |_| {});
        let nearest = (0..120).map(|tick| {
            travel(
                &mut world,
                body,
                Vec3::z() * if tick < 30 { 0.0 } else { 1.1 },
                TICK,
            );
            let from_hips = |bone| {
                (world.position(body, bone) - world.position(body, "Hips"))
                    .xz()
                    .norm()
            };
            ["LeftForearm", "LeftHand", "RightForearm", "RightHand"]
                .map(from_hips)
                .into_iter()
                .fold(f32::MAX, f32::min)
        });
        nearest.fold(f32::MAX, f32::min)
    });
    assert!(thin < WIDE - 0.02 && wide > WIDE - 0.01, "{thin}, {wide}");
}

#[test]
fn clips_come_from_the_settings_the_body_the_files_beside_it_and_the_library() {
    let mut world = World::with_floor();
    let renamed = |names: &[(&str, &str)]| {
        let mut glb = Glb::read(DOLL);
        glb.list("animations").retain_mut(|clip| {
            names
                .iter()
                .find(|name| clip["name"] == name.0)
                .map(|name| clip["name"] = name.1.into())
                .is_some()
        });
        glb
    };
    // A death that is called Fall, and a walk that goes nowhere.
    let own = [
        ("get_up_back", "Fall"),
        ("loot", "Walking"),
        ("idle", "Rig|Happy_Idle"),
        ("run", "Dash"),
        ("ride", "Sit"),
    ];
    let body = renamed(&own).write(world.path("characters/hero/hero.glb"));
    renamed(&[("walk_back", "x")]).write(world.path("characters/hero/hero@Walking Backwards.glb"));
    world.rescan();
    let character = world.character(body);
    let (mut manager, mut locomotion) = (EquipmentManager::default(), Locomotion::default());
    *manager.folder = world.path("characters").display().to_string();
    (
        locomotion.motions.run,
        locomotion.motions.jump,
        locomotion.motions.run_left,
    ) = ("dash".into(), "Hop".into(), "Sit".into());
    world.add(character, manager);
    world.add(character, locomotion);
    world.wait_until(|world| world.script::<Locomotion>(character).is_ready());
    let found = [
        Motion::Idle,
        Motion::Walk,
        Motion::WalkBack,
        Motion::Run,
        Motion::Jump,
        Motion::Fall,
    ];
    assert_eq!(
        found.map(|motion| clip(&mut world, character, motion)),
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
    let (mut world, mut glb) = (World::with_floor(), Glb::read(DOLL));
    let walk = glb
        .list("animations")
        .iter()
        .position(|clip| clip["name"] == "walk")
        .unwrap();
    let sampler = json!({ "input": glb.floats(1, &[0.0, 1.0]), "output": glb.floats(3, &[0.0, 0.0, 0.0, 0.0, 0.0, 1.1]) });
    let (node, clip) = (glb.index_of("Armature"), &mut glb.json["animations"][walk]);
    let place = clip["samplers"].as_array().unwrap().len();
    clip["samplers"].as_array_mut().unwrap().push(sampler);
    clip["channels"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "sampler": place, "target": { "node": node, "path": "translation" } }));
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
    let (mut world, mut glb) = (World::with_floor(), Glb::read(DOLL));
    let roots = std::mem::replace(&mut glb.json["scenes"][0]["nodes"], json!([]));
    let turned = Quat::new(Vec3::y() * 2.0);
    glb.add_node(None, json!({ "scale": [4, 4, 4], "translation": [9, -4, 0], "rotation": turned.coords.as_slice(), "children": roots }));
    let file = glb.write(world.path("zombie.glb"));
    let body = walker(&mut world, file, |locomotion| *locomotion.height = 2.0);
    let burly = walker(&mut world, BURLY, |locomotion| {
        (*locomotion.height, *locomotion.height_leeway) = (1.75, 0.15)
    });
    for _ in 0..2 {
        let heights: Vec<_> = world.vertices(body).iter().map(|vertex| vertex.y).collect();
        assert!(
            heights.iter().all(|y| (-0.01..2.01).contains(y)) && heights.iter().any(|&y| y > 1.95)
        );
        let (left, hips) = (
            world.position(body, "LeftThigh") - world.position(body, "RightThigh"),
            world.position(body, "Hips"),
        );
        assert!(left.normalize().x > 0.99 && hips.xz().norm() < 0.1);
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
    let armless = walker(&mut world, fault("armless_body.glb"), |_| {});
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
    let (mut world, mut pack) = (World::with_floor(), Glb::read(DOLL));
    pack.list("animations")
        .retain(|clip| clip["name"] == "walk");
    let path = pack.write(world.path("Walk_Loop.glb"));
    let files = [(world.load_model(&path).unwrap(), path)];
    let [stock, flat] = [(); 2].map(|()| world.character(BURLY));
    let bare = world.character(without_clips(&world, BURLY));
    let added = missing_clips(world.graph(), &world.skeleton(bare), &files);
    let has = |name| added.iter().any(|clip| clip.name() == name);
    assert!(has("Walk_Loop") && has("run") && !has("walk"));

    let added = missing_clips(world.graph(), &world.skeleton(stock), &[]);
    let fall = added
        .into_iter()
        .find(|clip| clip.name() == "fall")
        .unwrap();
    let keys: Vec<_> = fall
        .tracks_data()
        .data_ref()
        .tracks()
        .iter()
        .map(|track| track.data_container().curves_ref()[0].keys().len())
        .collect();
    assert!(keys.iter().sum::<usize>() < keys.len() * 25 / 2, "{keys:?}");
    let player = find_player(world.graph(), stock).unwrap();
    world.graph_mut()[player].animations_mut().add(fall);
    world.add(flat, ClipPlayer::default());
    world
        .script::<ClipPlayer>(flat)
        .start(Play::held("fall").fade(0.0));
    world.run(17);
    world.script::<ClipPlayer>(flat).set_speed("fall", 0.0);
    world.play(stock, "fall", 17.0 * TICK, 0.0);
    let hand = |body| world.position(body, "LeftHand");
    assert!((hand(stock) - hand(flat)).norm() < 0.01);
}
