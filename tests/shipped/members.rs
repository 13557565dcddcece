//! Tests the members of a Crowd, by the limbs that they are drawn with.
//!
//! A member has no nodes. Summoning it puts a full character in its place, and `summon` with
//! `false` lets that go back to being a member.

use std::collections::HashSet;
use tests::prelude::*;

const WALK: Vec3 = Vec3::new(0.0, 0.0, 1.1);
const LOOK: &str = "doll; cloth=hoodie; hair=bob; pants=jeans";

/// A world with a floor, and a Crowd of dolls with no members.
fn with_crowd() -> (World, Handle<Node>) {
    let mut world = World::shipped();
    world.add_block(-Vec3::y(), Vec3::new(200.0, 1.0, 200.0), Quat::identity());
    let crowd = world.add_crowd(DOLL);
    (world, crowd)
}

/// Adds a member in [`LOOK`] at each position, and waits until all are ready.
fn add_members(
    world: &mut World,
    crowd: Handle<Node>,
    positions: impl IntoIterator<Item = Vec3>,
) -> Vec<Member> {
    let look: Look = LOOK.parse().unwrap();
    let members = positions
        .into_iter()
        .map(|position| world.crowd(crowd).add(position, &look))
        .collect();
    world.settle_crowd(crowd);
    world.run(2);
    assert_eq!(world.crowd(crowd).problems(), []);
    members
}

fn add_one(world: &mut World, crowd: Handle<Node>) -> Member {
    add_members(world, crowd, [Vec3::zeros()])[0]
}

fn row(count: usize) -> impl Iterator<Item = Vec3> {
    (0..count).map(|index| Vec3::x() * 2.0 * index as f32)
}

/// The centre of each limb, whether the member is a full character or not.
fn limb_centres(world: &mut World, crowd: Handle<Node>, member: Member) -> Vec<Vec3> {
    let limbs = match world.crowd(crowd).character(member) {
        Some(node) => {
            let ragdoll = world.graph()[node]
                .try_get_script::<RagdollController>()
                .unwrap();
            ragdoll
                .limb_shapes(world.graph())
                .into_iter()
                .map(|(_, limb)| limb)
                .collect()
        }
        None => world.crowd(crowd).limb_shapes(member),
    };
    assert!(limbs.len() > 10);
    limbs.iter().map(Capsule::centre).collect()
}

fn lowest_point(world: &mut World, crowd: Handle<Node>, member: Member) -> f32 {
    world
        .crowd(crowd)
        .limb_shapes(member)
        .iter()
        .map(Capsule::bottom)
        .fold(f32::MAX, f32::min)
}

/// Has a member become a character or stop being one. Returns how far any limb jumps then.
fn jump_at_change(world: &mut World, crowd: Handle<Node>, member: Member) -> f32 {
    let was_character = world.crowd(crowd).character(member).is_some();
    let mut history = vec![limb_centres(world, crowd, member)];
    world.run(1);
    history.push(limb_centres(world, crowd, member));
    world.crowd(crowd).summon(member, !was_character);
    world.wait_until(|world| {
        history.push(limb_centres(world, crowd, member));
        world.crowd(crowd).character(member).is_some() != was_character
    });
    let [.., earlier, before, after] = &history[..] else {
        unreachable!()
    };
    // Each limb would have gone on as it did in the tick before.
    let jumps =
        (0..after.len()).map(|limb| (after[limb] - 2.0 * before[limb] + earlier[limb]).norm());
    jumps.fold(0.0, f32::max)
}

fn blast_at(point: Vec3, strength: f32) -> Blast {
    Blast {
        point,
        strength,
        radius: 0.0,
        lift: 0.5,
    }
}

#[test]
fn a_crowd_places_its_count_in_its_area_with_no_nodes() {
    let (mut world, crowd) = with_crowd();
    world.place(crowd, Vec3::new(50.0, 1.0, 0.0));
    *world.crowd(crowd).count = 200;
    *world.crowd(crowd).area = [40.0, 10.0].into();
    *world.crowd(crowd).characters = vec!["doll".into(), "Burly".into()];
    let nodes_before = world.node_count();
    world.settle_crowd(crowd);
    world.run(2);

    // The one more node draws them.
    assert_eq!(world.node_count(), nodes_before + 1);
    let crowd = world.crowd(crowd);
    assert_eq!((crowd.len(), crowd.problems()), (200, &[][..]));
    let (min, max) = math::bounds(
        crowd
            .members()
            .map(|member| crowd.position(member).unwrap()),
    );
    assert!(
        (min - Vec3::new(30.0, 0.0, -5.0)).norm() < 1.5
            && (max - Vec3::new(70.0, 0.0, 5.0)).norm() < 1.5,
        "{min} {max}"
    );

    let looks: Vec<Look> = crowd
        .members()
        .map(|member| crowd.look(member).unwrap())
        .collect();
    assert!(
        looks
            .iter()
            .map(Look::to_string)
            .collect::<HashSet<_>>()
            .len()
            > 190
    );
    assert_eq!(
        looks
            .iter()
            .filter(|look| look.character == "burly")
            .count(),
        100
    );
}

#[test]
fn a_random_member_wears_what_a_manager_would_for_that_seed() {
    let (mut world, crowd) = with_crowd();
    let member = world.crowd(crowd).add_random(Vec3::zeros(), 7);
    world.settle_crowd(crowd);

    let doll = world.character(DOLL);
    world.dress(doll, &[]);
    world.manager(doll).randomize(7, Some("doll"));
    world.settle(doll);
    assert_eq!(
        world.crowd(crowd).look(member),
        Some(world.manager(doll).look())
    );
}

#[test]
fn walkers_are_out_of_step_and_their_feet_do_not_slide() {
    let (mut world, crowd) = with_crowd();
    let members = add_members(&mut world, crowd, row(8));
    for speed in [0.7, 1.1, 3.0] {
        for &member in &members {
            world.crowd(crowd).set_velocity(member, Vec3::z() * speed);
        }
        world.run(60);

        let stride_of = |world: &mut World, member| {
            let ahead: Vec<f32> = limb_centres(world, crowd, member)
                .iter()
                .map(|centre| centre.z)
                .collect();
            ahead[ahead.len() - 1] - ahead[0]
        };
        let strides: Vec<f32> = members
            .iter()
            .map(|&member| stride_of(&mut world, member))
            .collect();
        assert!(
            strides.iter().any(|&stride| stride > 0.1)
                && strides.iter().any(|&stride| stride < -0.05),
            "{strides:?}"
        );

        let mut before = limb_centres(&mut world, crowd, members[0]);
        let mut slowest_speeds = Vec::new();
        for _ in 0..60 {
            world.run(1);
            let now = limb_centres(&mut world, crowd, members[0]);
            slowest_speeds.push(
                now.iter()
                    .zip(&before)
                    .map(|(now, before)| (now - before).z.abs() / TICK)
                    .fold(f32::MAX, f32::min),
            );
            before = now;
        }
        // A runner has no foot down for much of the time.
        assert!(
            math::percentile(&mut slowest_speeds, 0.25).unwrap() < 0.1 * speed,
            "at {speed} m/s"
        );
    }
}

#[test]
fn members_climb_a_ramp_stop_at_a_wall_and_keep_apart() {
    let (mut world, crowd) = with_crowd();
    let slope = 0.2_f32;
    let ramp_rotation = Quat::new(Vec3::x() * -slope);
    world.add_block(
        Vec3::z() * 2.0 + ramp_rotation * Vec3::new(0.0, -0.5, 10.0),
        Vec3::new(20.0, 0.5, 10.0),
        ramp_rotation,
    );
    world.add_block(
        Vec3::new(0.0, 3.0, 10.5),
        Vec3::new(20.0, 3.0, 0.5),
        Quat::identity(),
    );
    let members = add_members(&mut world, crowd, [Vec3::zeros(); 12]);
    for &member in &members {
        world.crowd(crowd).set_velocity(member, WALK);
    }
    world.run(700);
    for &member in &members {
        world.crowd(crowd).set_velocity(member, Vec3::zeros());
    }
    world.run(120);

    let positions: Vec<Vec3> = members
        .iter()
        .map(|&member| world.crowd(crowd).position(member).unwrap())
        .collect();
    for (index, position) in positions.iter().enumerate() {
        assert!((7.5..9.8).contains(&position.z), "{position}");
        assert!(
            (position.y - (position.z - 2.0) * slope.tan()).abs() < 0.02,
            "{position}"
        );
        assert!(
            positions[..index]
                .iter()
                .all(|other| (other - position).norm() > 0.5)
        );
    }
}

#[test]
fn a_member_becomes_a_character_and_goes_back_with_no_jump() {
    type Order = fn(&mut Crowd, Member);
    let orders: [Order; 4] = [
        |_, _| {},
        |crowd, member| crowd.set_velocity(member, Vec3::x() * 1.1),
        |crowd, member| crowd.set_velocity(member, Vec3::z() * -3.0),
        |crowd, member| crowd.play(member, "wave"),
    ];
    let (mut world, crowd) = with_crowd();
    let listener = world.listen();
    let member = add_one(&mut world, crowd);
    let node_count = world.node_count();
    for (index, order) in orders.into_iter().enumerate() {
        world.crowd(crowd).set_velocity(member, Vec3::zeros());
        order(world.crowd(crowd), member);
        world.run(70);

        let jump = jump_at_change(&mut world, crowd, member);
        assert!(jump < 0.06, "order {index}: a limb jumps by {jump} m");
        let character = world.crowd(crowd).character(member).unwrap();
        assert_eq!(world.manager(character).look().to_string(), LOOK);
        assert_eq!(world.crowd(crowd).member_of(character), Some(member));

        world.run(47);
        let jump = jump_at_change(&mut world, crowd, member);
        assert!(jump < 0.06, "order {index}: a limb jumps back by {jump} m");
        world.run(2);
        assert_eq!(world.node_count(), node_count);
    }
    assert_eq!(
        world.script::<Listener>(listener).crowds.len(),
        2 * orders.len()
    );
}

#[test]
fn the_nearest_are_characters_up_to_the_limit() {
    let (mut world, crowd) = with_crowd();
    *world.crowd(crowd).max_near = 3;
    let members = add_members(&mut world, crowd, row(20));
    let characters = |world: &mut World| -> Vec<usize> {
        (0..20)
            .filter(|&index| world.crowd(crowd).character(members[index]).is_some())
            .collect()
    };

    let camera = world.add_camera(Vec3::new(-1.0, 1.0, 0.0), Vec3::x());
    world.wait_until(|world| characters(world) == [0, 1, 2]);
    world.place(camera, Vec3::new(45.0, 1.0, 0.0));
    world.wait_until(|world| characters(world) == [18, 19]);
    world.run(100);
    assert_eq!(characters(&mut world), [18, 19]);
}

#[test]
fn what_the_game_does_to_a_character_stays_with_its_member() {
    let (mut world, crowd) = with_crowd();
    let member = add_one(&mut world, crowd);
    let character = world.summon(crowd, member);
    world.manager(character).equip(Slot::Cloth, "blazer");
    world.place(character, Vec3::new(5.0, 0.0, 2.0));
    world.run(1);

    world.crowd(crowd).summon(member, false);
    world.wait_until(|world| world.crowd(crowd).character(member).is_none());
    assert_eq!(
        world
            .crowd(crowd)
            .look(member)
            .unwrap()
            .item(&Slot::Cloth)
            .unwrap()
            .item,
        "blazer"
    );
    assert!(
        (world.crowd(crowd).position(member).unwrap() - Vec3::new(5.0, 0.0, 2.0)).norm() < 0.01
    );

    let character = world.summon(crowd, member);
    world.graph_mut().remove_node(character);
    world.run(1);
    assert!(world.crowd(crowd).is_empty());
}

#[test]
fn a_ray_hits_the_nearest_member_by_limb_and_no_wall_is_shot_through() {
    let (mut world, crowd) = with_crowd();
    let members = add_members(&mut world, crowd, [Vec3::z() * 5.0, Vec3::z() * 3.0]);
    let cast = |world: &World, height: f32| {
        let crowd = world.graph()[crowd].try_get_script::<Crowd>().unwrap();
        crowd
            .cast_ray(world.graph(), Vec3::y() * height, Vec3::z(), 100.0)
            .map(|hit| (hit.member, hit.role))
    };
    assert_eq!(cast(&world, 1.55), Some((members[1], Some(Role::Head))));
    assert_eq!(cast(&world, 2.5), None);

    world.summon(crowd, members[1]);
    assert_eq!(cast(&world, 1.55), Some((members[1], Some(Role::Head))));
    world.add_block(
        Vec3::new(0.0, 1.0, 1.0),
        Vec3::new(1.0, 1.0, 0.1),
        Quat::identity(),
    );
    world.run(2);
    assert_eq!(cast(&world, 1.55), None);
}

#[test]
fn a_blast_throws_each_in_a_fall_of_its_own_to_lie_on_the_ground() {
    let (mut world, crowd) = with_crowd();
    let listener = world.listen();
    let ring = (0..60).map(|index| {
        Quat::new(Vec3::y() * 2.4 * index as f32) * Vec3::z() * (2.0 + 0.15 * index as f32)
    });
    let members = add_members(&mut world, crowd, ring);
    let starts: Vec<Vec3> = members
        .iter()
        .map(|&member| world.crowd(crowd).position(member).unwrap())
        .collect();
    blast_all(
        world.graph_mut(),
        Blast {
            radius: 12.0,
            ..blast_at(Vec3::y(), 10.0)
        },
    );

    let mut most_bent = vec![0.0_f32; members.len()];
    let span = |centres: &[Vec3]| {
        centres
            .iter()
            .map(|centre| (centre - centres[0]).norm())
            .sum::<f32>()
    };
    let standing_span = span(&limb_centres(&mut world, crowd, members[0]));
    for _ in 0..36 {
        world.run(10);
        for (&member, most_bent) in members.iter().zip(&mut most_bent) {
            let change =
                (span(&limb_centres(&mut world, crowd, member)) / standing_span - 1.0).abs();
            *most_bent = most_bent.max(change);
            assert!(lowest_point(&mut world, crowd, member) > -0.08);
        }
    }
    assert!(
        most_bent.iter().all(|&change| change > 0.03),
        "a plank: {most_bent:?}"
    );

    let mut poses = HashSet::new();
    for (&member, start) in members.iter().zip(starts) {
        let centres = limb_centres(&mut world, crowd, member);
        assert!(centres.iter().all(|centre| centre.y < 0.7), "{centres:?}");
        assert!(lowest_point(&mut world, crowd, member).abs() < 0.03);
        assert!(start.norm() > 7.0 || centres[0].xz().norm() > start.norm() + 1.0);
        poses.insert((span(&centres) * 1000.0) as i32);
    }
    assert!(poses.len() >= 15);
    let events = &world.script::<Listener>(listener).crowds;
    assert_eq!(
        events
            .iter()
            .filter(|event| event.change == CrowdChange::Died)
            .count(),
        members.len()
    );
}

#[test]
fn a_wall_stops_a_thrown_member_and_a_second_blast_throws_its_corpse() {
    let (mut world, crowd) = with_crowd();
    world.add_block(
        Vec3::new(0.0, 3.0, 2.5),
        Vec3::new(9.0, 3.0, 0.5),
        Quat::identity(),
    );
    let member = add_one(&mut world, crowd);
    blast_all(world.graph_mut(), blast_at(Vec3::new(0.0, 1.0, -2.0), 9.0));
    world.run(320);
    let at_wall = limb_centres(&mut world, crowd, member);
    assert!(at_wall.iter().all(|centre| centre.z < 2.1), "{at_wall:?}");

    blast_all(world.graph_mut(), blast_at(at_wall[0] + Vec3::x(), 9.0));
    world.run(200);
    assert!(limb_centres(&mut world, crowd, member)[0].x < at_wall[0].x - 1.0);
    assert!(lowest_point(&mut world, crowd, member).abs() < 0.03);
}

#[test]
fn a_corpse_keeps_its_pose_as_a_member_and_as_a_character() {
    let (mut world, crowd) = with_crowd();
    let member = add_one(&mut world, crowd);
    let character = world.summon(crowd, member);
    world.crowd(crowd).shoot(
        member,
        Shot {
            point: Vec3::y() * 1.3,
            impulse: Vec3::x() * 100.0,
        },
    );
    world.run(2);
    world.run_until_frozen(character);
    world.run(2);
    assert!(world.crowd(crowd).is_dead(member));

    // It goes back, and then becomes a character again.
    for _ in 0..2 {
        let jump = jump_at_change(&mut world, crowd, member);
        assert!(jump < 0.02, "a limb jumps by {jump} m");
    }
}

#[test]
fn a_far_member_drops_its_loot_once() {
    let (mut world, _) = with_crowd();
    let mut manager = EquipmentManager::default();
    for slot in manager.slots.iter_mut() {
        slot.drop_at_death = slot.slot == Slot::Cloth;
    }
    let prefab = world.character_prefab(DOLL, manager);
    let crowd = world.add_crowd(prefab);
    let members = add_members(&mut world, crowd, row(6));

    blast_all(world.graph_mut(), blast_at(-Vec3::z(), 3.0));
    let is_looted = |crowd: &Crowd, member: Member| {
        crowd.look(member).unwrap().item(&Slot::Cloth).is_none()
            && crowd.character(member).is_none()
    };
    world.wait_until(|world| {
        members
            .iter()
            .all(|&member| is_looted(world.crowd(crowd), member))
    });
    world.run(60);
    assert_eq!(
        world
            .graph()
            .linear_iter()
            .filter(|node| node.has_script::<DroppedItem>())
            .count(),
        members.len()
    );
}

#[test]
fn a_saved_crowd_comes_back_as_it_was() {
    let (mut world, crowd) = with_crowd();
    let members = add_members(&mut world, crowd, row(5));
    let [removed, corpse, summoned, walker, half_summoned] = members[..] else {
        unreachable!()
    };
    world.crowd(crowd).remove(removed);
    world.crowd(crowd).shoot(
        corpse,
        Shot {
            point: Vec3::y(),
            impulse: Vec3::z() * 100.0,
        },
    );
    let character = world.summon(crowd, summoned);
    world.run(320);
    let lying = limb_centres(&mut world, crowd, corpse);
    world.crowd(crowd).set_velocity(walker, WALK);
    world.crowd(crowd).summon(half_summoned, true);
    world.run(3);

    world.save_and_load();
    world.settle_crowd(crowd);
    world.wait_until(|world| world.crowd(crowd).character(half_summoned).is_some());
    assert!(
        world
            .crowd(crowd)
            .members()
            .eq(members[1..].iter().copied())
    );
    assert_eq!(world.crowd(crowd).character(summoned), Some(character));
    assert_eq!(world.crowd(crowd).velocity(walker), Some(WALK));
    assert_eq!(world.crowd(crowd).look(walker).unwrap().to_string(), LOOK);
    assert!(max_pairwise_gap(&limb_centres(&mut world, crowd, corpse), &lying) < 0.02);
    assert_eq!(
        world
            .graph()
            .linear_iter()
            .filter(|node| node.has_script::<EquipmentManager>())
            .count(),
        2
    );
}

#[test]
fn members_follow_a_shift_of_the_origin() {
    let (mut world, crowd) = with_crowd();
    let members = add_members(&mut world, crowd, row(2));
    world.summon(crowd, members[1]);
    let shift = Vec3::new(-100.0, 5.0, 30.0);
    let root = world.graph().get_root();
    world.place(root, shift);
    world.run(30);
    for (member, start) in members.into_iter().zip(row(2)) {
        assert!(
            (limb_centres(&mut world, crowd, member)[0] - start - shift - Vec3::y() * 0.9).norm()
                < 0.2
        );
    }
}

#[test]
fn bad_input_is_named_and_loses_nobody() {
    let (mut world, crowd) = with_crowd();
    let member = add_one(&mut world, crowd);
    let misspelt = world.crowd(crowd).add(
        Vec3::x() * 3.0,
        &"doll; cloth=hoody; hair=bob".parse().unwrap(),
    );

    let nobody = world
        .crowd(crowd)
        .add(Vec3::x() * 9.0, &Look::new("nobody"));
    world
        .crowd(crowd)
        .set_velocity(member, Vec3::repeat(f32::NAN));
    world.crowd(crowd).play(member, "moonwalk");
    world.settle_crowd(crowd);
    world.run(5);

    let said = format!("{:?}", world.crowd(crowd).problems());
    for words in [
        "velocity is not a number",
        "moonwalk",
        "hoody",
        "no character \\\"nobody",
    ] {
        assert!(said.contains(words), "no \"{words}\" in {said}");
    }
    assert_eq!(
        world.crowd(crowd).look(misspelt).unwrap().to_string(),
        "doll; hair=bob"
    );
    for drawn in [member, misspelt, nobody] {
        assert!(lowest_point(&mut world, crowd, drawn).abs() < 0.05);
    }

    *world.crowd(crowd).prefab = world.load_model("data/demo/horse.glb").ok();
    world.crowd(crowd).add(Vec3::x() * 6.0, &Look::default());
    world.run(1);
    world.settle_crowd(crowd);
    let said = format!("{:?}", world.crowd(crowd).problems());
    assert!(said.contains("no humanoid"), "{said}");
    assert_eq!(world.crowd(crowd).len(), 4);

    *world.crowd(crowd).prefab = None;
    world.run(1);
    assert!(
        world.crowd(crowd).problems()[0]
            .message
            .contains("has no Prefab")
    );
}

#[test]
fn removing_a_crowd_removes_its_characters() {
    let mut world = World::shipped();
    world.run(1);
    let node_count = world.node_count();
    let crowd = world.add_crowd(DOLL);
    let member = add_one(&mut world, crowd);
    world.summon(crowd, member);
    world.graph_mut().remove_node(crowd);
    world.run(3);
    assert_eq!(world.node_count(), node_count);
}

/// A shot that throws a member along +X.
const SHOT: Shot = Shot {
    point: Vec3::new(0.0, 1.3, 0.0),
    impulse: Vec3::new(100.0, 0.0, 0.0),
};

fn character_count(world: &World) -> usize {
    let nodes = world.graph().linear_iter();
    nodes
        .filter(|node| node.has_script::<EquipmentManager>())
        .count()
}

#[track_caller]
fn assert_lies_on_floor(world: &mut World, crowd: Handle<Node>, member: Member) {
    assert!(
        limb_centres(world, crowd, member)
            .iter()
            .all(|limb| limb.y < 0.5)
    );
    assert!(lowest_point(world, crowd, member).abs() < 0.05);
}

#[test]
fn members_that_press_into_a_corner_stay_in_it() {
    let (mut world, crowd) = with_crowd();
    world.add_camera(Vec3::new(-60.0, 2.0, 0.0), Vec3::x());
    world.add_block(Vec3::x() * 8.1, Vec3::new(0.1, 3.0, 30.0), Quat::identity());
    world.add_block(Vec3::z() * 5.1, Vec3::new(30.0, 3.0, 0.1), Quat::identity());
    let places = (0..40).map(|index| Vec3::new((index % 8) as f32, 0.0, (index / 8) as f32));
    let members = add_members(&mut world, crowd, places);
    for &member in &members {
        world
            .crowd(crowd)
            .set_velocity(member, Vec3::new(1.0, 0.0, 1.0));
    }
    world.run(1200);
    for member in members {
        let position = world.crowd(crowd).position(member).unwrap();
        assert!(position.x < 8.0 && position.z < 5.0, "{position}");
    }
}

#[test]
fn a_member_stays_on_the_ground_that_its_character_was_taken_to() {
    let (mut world, crowd) = with_crowd();
    let roof = Vec3::new(10.0, 3.0, 0.0);
    world.add_block(
        roof - Vec3::y() * 0.1,
        Vec3::new(2.0, 0.1, 2.0),
        Quat::identity(),
    );
    let member = add_one(&mut world, crowd);
    let character = world.summon(crowd, member);
    world.place(character, roof);
    world.crowd(crowd).summon(member, false);
    world.run(180);
    assert_eq!(world.crowd(crowd).character(member), None);
    assert!((world.crowd(crowd).position(member).unwrap() - roof).norm() < 0.01);
}

#[test]
fn a_corpse_whose_item_cannot_be_dropped_stays_a_member() {
    let (mut world, _) = with_crowd();
    let mut manager = EquipmentManager::default();
    for slot in manager.slots.iter_mut() {
        slot.drop_at_death = slot.slot == Slot::Cloth;
        slot.may_be_empty = slot.slot != Slot::Cloth;
    }
    let prefab = world.character_prefab(DOLL, manager);
    let crowd = world.add_crowd(prefab);
    let member = add_one(&mut world, crowd);
    world.crowd(crowd).shoot(member, SHOT);
    for _ in 0..500 {
        world.run(1);
        assert_eq!(character_count(&world), 0);
    }
}

#[test]
fn a_character_that_is_still_hidden_is_not_shot() {
    let (mut world, crowd) = with_crowd();
    let member = add_one(&mut world, crowd);
    let is_hit = |world: &World| {
        let origin = Vec3::new(0.0, 1.1, -3.0);
        cast_ray_all(world.graph(), origin, Vec3::z(), 10.0, Handle::NONE).is_some()
    };
    world.crowd(crowd).summon(member, true);
    world.run(5);
    assert_eq!(character_count(&world), 1);
    assert!(!is_hit(&world));
    world.summon(crowd, member);
    assert!(is_hit(&world));
}

#[test]
fn a_copy_of_a_crowd_has_each_member_once() {
    let (mut world, crowd) = with_crowd();
    let members = add_members(&mut world, crowd, row(2));
    let characters = [0, 1].map(|index| world.summon(crowd, members[index]));
    world.crowd(crowd).shoot(members[1], SHOT);
    world.run(2);
    world.run_until_frozen(characters[1]);

    // A clone of the scene has the characters too.
    let clone = world.scene_mut().clone();
    world.set_scene(clone);
    world.settle_crowd(crowd);
    world.run(60);
    assert_eq!(character_count(&world), 2);
    assert_eq!(
        world.crowd(crowd).character(members[0]),
        Some(characters[0])
    );

    // A copy of the node does not, and leaves them to its original.
    let copy = world.copy_node(crowd);
    for &member in &members {
        world.crowd(copy).summon(member, false);
    }
    world.settle_crowd(copy);
    world.run(5);
    assert_lies_on_floor(&mut world, copy, members[1]);
    world.graph_mut().remove_node(copy);
    world.run(5);
    assert_eq!(character_count(&world), 2);
}

#[test]
fn a_corpse_that_gets_another_body_still_lies() {
    let (mut world, crowd) = with_crowd();
    let member = add_one(&mut world, crowd);
    world.summon(crowd, member);
    world.crowd(crowd).shoot(member, SHOT);
    world.crowd(crowd).summon(member, false);
    world.wait_until(|world| world.crowd(crowd).character(member).is_none());

    world.crowd(crowd).set_look(member, &Look::new("burly"));
    world.settle_crowd(crowd);
    world.run(5);
    assert_lies_on_floor(&mut world, crowd, member);
}

#[test]
fn a_horde_that_runs_at_a_wall_queues_up_before_it() {
    let (mut world, crowd) = with_crowd();
    world.add_block(
        Vec3::z() * 16.0,
        Vec3::new(50.0, 3.0, 0.1),
        Quat::identity(),
    );
    let places = (0..300).map(|index| Vec3::new((index % 15) as f32, 0.0, -(index / 15) as f32));
    let members = add_members(&mut world, crowd, places);
    for &member in &members {
        world.crowd(crowd).set_velocity(member, Vec3::z() * 3.0);
    }
    world.run(1200);

    let positions: Vec<Vec3> = members
        .iter()
        .map(|&member| world.crowd(crowd).position(member).unwrap())
        .collect();
    for (index, position) in positions.iter().enumerate().skip(1) {
        let gap = max_gap_to_nearest(&[*position], &positions[..index]);
        assert!(
            gap > 0.45 && (5.0..16.0).contains(&position.z),
            "{gap} m at {position}"
        );
    }
}

#[test]
fn a_member_goes_on_from_where_its_character_has_got_up() {
    let (mut world, _) = with_crowd();
    // The scripts are on a child of this prefab's root.
    let prefab = world.character_prefab(DOLL, EquipmentManager::default());
    let crowd = world.add_crowd(prefab);
    let member = add_one(&mut world, crowd);
    let character = world.summon(crowd, member);
    let gap_to_hips = |world: &mut World| {
        (limb_centres(world, crowd, member)[0] - world.crowd(crowd).position(member).unwrap())
            .xz()
            .norm()
    };

    world.ragdoll(character).knock_down(Shot {
        impulse: Vec3::x() * 200.0,
        ..SHOT
    });
    world.run_until_frozen(character);
    world.run(2);
    assert!(gap_to_hips(&mut world) < 0.3);
    world.ragdoll(character).get_up();
    world.run(400);
    assert!(world.crowd(crowd).position(member).unwrap().x > 0.5);

    world.crowd(crowd).set_velocity(member, WALK);
    world.run(60);
    assert!(gap_to_hips(&mut world) < 0.2);
    world.crowd(crowd).set_velocity(member, Vec3::zeros());
    world.run(90);
    assert!(jump_at_change(&mut world, crowd, member) < 0.1);
}

#[test]
fn a_wrong_clip_is_a_problem_only_while_a_member_is_told_to_play_it() {
    let (mut world, crowd) = with_crowd();
    let member = add_one(&mut world, crowd);
    world.crowd(crowd).play(member, "atack");
    world.run(5);
    assert_eq!(world.crowd(crowd).problems().len(), 1);
    world.crowd(crowd).stop(member);
    world.run(1);
    assert_eq!(world.crowd(crowd).problems(), []);
}
