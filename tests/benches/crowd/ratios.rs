//! Our cost, divided by a baseline's.

use crate::{
    crowd::{Crowd, in_turn, median, milliseconds},
    stock,
};
use fyrox::scene::rigidbody::RigidBody;
use tests::prelude::*;

pub fn report(name: &str, [ours, baseline]: [f32; 2]) {
    println!("{name}: {ours:.4} ms against {baseline:.4} ms");
    println!("ratio {name} {:.3}", ours / baseline);
}

pub fn dressed() {
    let (mut apart, mut combined) = (Crowd::bare(300).dressed(), Crowd::bare(300).dressed());
    combined
        .members
        .iter()
        .for_each(|&member| *combined.world.manager(member).combine = true);
    combined.world.run(1);
    combined.settle();
    let [apart, combined, bare] = in_turn([&mut apart, &mut combined, &mut Crowd::bare(300)], 400);
    report("dressed", [apart, bare]);
    report("dressed_combined", [combined, bare]);
}

pub fn mortal() {
    report(
        "mortal",
        in_turn(
            [&mut Crowd::bare(200).mortal(true), &mut Crowd::bare(200)],
            600,
        ),
    );
}

pub fn corpse() {
    // What the engine takes for the same nodes, with no script and no clip.
    let mut statues = Crowd::bare(1000);
    for &member in &statues.members {
        let player = find_player(statues.world.graph(), member).unwrap();
        statues.world.graph_mut()[player].set_enabled(false);
    }
    let (mut dead, mut living) = (
        Crowd::bare(1000).mortal(true).dead(),
        Crowd::bare(1000).mortal(true),
    );
    let [dead, living, statues] = in_turn([&mut dead, &mut living, &mut statues], 200);
    report("corpse", [dead, living]);
    report("corpse_engine_alone", [statues, living]);
}

pub fn scale() {
    report(
        "scale",
        for_each_at_two_sizes(|count| Crowd::bare(count).dressed().mortal(true)),
    );
    report("scale_engine_alone", for_each_at_two_sizes(Crowd::bare));
}

fn for_each_at_two_sizes(make: fn(usize) -> Crowd) -> [f32; 2] {
    let (mut large, mut small, mut times) = (make(3000), make(300), [Vec::new(), Vec::new()]);
    for _ in 0..40 {
        times[0].push(large.tick() / 3000.0);
        // Ten ticks in a row, as it would get in a game, with its own data in the caches.
        times[1].push(median((0..10).map(|_| small.tick()).collect()) / 300.0);
    }
    times.map(median)
}

pub fn swap() {
    let items = ["blazer", "hoodie"];
    let files = items.map(|item| format!("data/characters/doll/cloth/{item}.glb").into());
    report(
        "swap",
        swaps([Crowd::bare(100).dressed(), Crowd::bare(100)], items, files),
    );
}

/// The coats were modelled in another pose than the body.
pub fn swap_any() {
    let sides = [true, false].map(|is_ours| {
        let mut world = World::default();
        let body = world.copy(case("body.glb"), "hero/hero.glb");
        for number in 0..if is_ours { 5000 } else { 0 } {
            world.copy(
                case("coat_apose.glb"),
                &format!("hero/cloth/coat{number}.glb"),
            );
        }
        world.rescan();
        let members: Vec<_> = (0..100).map(|_| world.spawn(&body)).collect();
        for &member in members.iter().filter(|_| is_ours) {
            let mut manager = EquipmentManager::default();
            *manager.folder = world.folder.path().display().to_string();
            manager.equip(Slot::Cloth, "coat2500");
            world.add(member, manager);
            world.settle(member);
            assert!(world.graph().find_by_name(member, "Bind pose").is_some());
        }
        Crowd {
            world,
            members,
            velocity: None,
        }
    });
    report(
        "swap_any",
        swaps(
            sides,
            ["coat2500", "coat2501"],
            ["coat_apose.glb"; 2].map(case),
        ),
    );
}

/// Each side's time is that of its calls and the tick after them, less an idle tick, for one character.
fn swaps(
    [mut ours, mut theirs]: [Crowd; 2],
    items: [&str; 2],
    files: [std::path::PathBuf; 2],
) -> [f32; 2] {
    let (count, parts) = (
        ours.members.len(),
        files.map(|file| theirs.world.load_model(file).unwrap()),
    );
    let mut worn = vec![Vec::new(); count];
    let mut times = [Vec::new(), Vec::new()];
    for round in 0..204 {
        let (item, part) = (items[round % 2], &parts[round % 2]);
        let idle = ours.tick().min(ours.tick());
        let calls = milliseconds(|| {
            ours.members
                .iter()
                .for_each(|&member| ours.world.manager(member).equip(Slot::Cloth, item))
        });
        times[0].push((calls + ours.tick() - idle) / count as f32);
        // The first rounds warm the caches.
        if round < 4 {
            ours.settle();
        }
        assert!(
            ours.members.iter().all(|&member| ours
                .world
                .manager(member)
                .worn(&Slot::Cloth)
                .unwrap()
                .name
                == item)
        );

        let idle = theirs.tick().min(theirs.tick());
        let calls = milliseconds(|| {
            for (&member, worn) in theirs.members.iter().zip(&mut worn) {
                worn.drain(..)
                    .for_each(|mesh| theirs.world.graph_mut().remove_node(mesh));
                *worn = stock::wear(theirs.world.scene_mut(), member, part);
            }
        });
        times[1].push((calls + theirs.tick() - idle) / count as f32);
    }
    times.map(|times| median(times[4..].to_vec()))
}

/// The three seconds in which the piles fall and settle.
pub fn falling() {
    let (mut ours, mut theirs) = (Crowd::piles().mortal(false), Crowd::piles());
    // Ours get their bodies ten in a tick, so the baseline's do too.
    for pile in 0..16 {
        for place in pile * 10..(pile + 1) * 10 {
            ours.world
                .ragdoll(ours.members[place])
                .kill_with(Blast::default());
            theirs.world.stop_clips(theirs.members[place]);
            stock::add_ragdoll(theirs.world.graph_mut(), theirs.members[place]);
        }
        in_turn([&mut ours, &mut theirs], 1);
    }
    let times = in_turn([&mut ours, &mut theirs], 180);
    assert!(ours.all_are(RagdollState::Falling));
    for (crowd, bodies) in [(&ours, 14), (&theirs, 20)] {
        assert_eq!(crowd.world.count::<RigidBody>(), 160 * bodies + 1);
        let heads = crowd
            .members
            .iter()
            .map(|&member| crowd.world.position(member, "Head").y);
        assert!(
            (0.0..1.2).contains(&median(heads.collect())),
            "the piles did not land"
        );
    }
    report("falling", times);
    report("falling_body", [times[0] / 14.0, times[1] / 20.0]);
}

pub fn locomotion() {
    let mut ours = Crowd::bare(300);
    for &member in &ours.members {
        let mut locomotion = Locomotion::default();
        locomotion.set_velocity(Some(Vec3::z() * 1.1));
        ours.world.add(member, locomotion);
    }
    ours.world.run(30);
    report(
        "locomotion",
        in_turn([&mut ours, &mut Crowd::bare(300)], 400),
    );
}

/// Dressed walkers. Each is hit twice a second, so none is ever at rest. Two like crowds differ by up to a tenth, so
/// they change sides halfway.
pub fn flinch() {
    for (name, has_locomotion) in [("flinch", false), ("flinch_locomotion", true)] {
        let mut crowds = [(); 2].map(|()| {
            let mut crowd = Crowd::bare(300).dressed().mortal(true);
            for &member in crowd.members.iter().filter(|_| has_locomotion) {
                let mut locomotion = Locomotion::default();
                locomotion.set_velocity(Some(Vec3::z() * 1.1));
                crowd.world.add(member, locomotion);
            }
            crowd
        });
        let [first, second] = [(); 2].map(|()| {
            crowds.reverse();
            hit_and_calm(&mut crowds)
        });
        report(name, [0, 1].map(|side| (first[side] + second[side]) / 2.0));
    }
}

fn hit_and_calm([hit, calm]: &mut [Crowd; 2]) -> [f32; 2] {
    /// The ticks in which the last flinches of the calm side end.
    const WARM_UP: usize = 60;
    let aim = |&member| {
        ["Chest", "Head", "LeftForearm"].map(|bone| hit.world.shot(member, bone, Vec3::z() * -40.0))
    };
    let (shots, mut times): (Vec<_>, _) = (
        hit.members.iter().map(aim).collect(),
        [Vec::new(), Vec::new()],
    );
    for tick in 0..WARM_UP + 270 {
        for (&member, shots) in hit.members.iter().zip(&shots).skip(tick % 30).step_by(30) {
            hit.world.ragdoll(member).flinch(shots[tick / 30 % 3]);
        }
        times[0].push(hit.tick());
        times[1].push(calm.tick());
    }
    times.map(|times| median(times[WARM_UP..].to_vec()))
}

/// Dressed walkers with a ponytail and a skirt. Rigid chains keep their nodes.
pub fn springs() {
    let [mut swinging, mut rigid] = [SpringPreset::Automatic, SpringPreset::Rigid].map(|preset| {
        let mut crowd = Crowd::bare(300).dressed();
        let items = [
            (Slot::Hair, "hair/ponytail"),
            (Slot::Pants, "pants/pleated_skirt"),
        ]
        .map(|(slot, file)| {
            let mut outfit = Outfit::new(slot.clone());
            outfit.springs.push(Spring::new("", preset));
            let model =
                std::fs::canonicalize(format!("../../data/characters/doll/{file}.glb")).unwrap();
            (
                slot,
                crowd.world.prefab(&format!("{file}.rgs"), model, outfit),
            )
        });
        for &member in &crowd.members {
            items.iter().for_each(|(slot, item)| {
                crowd
                    .world
                    .manager(member)
                    .equip(slot.clone(), item.clone())
            });
            crowd.world.add(member, Springs::default());
        }
        crowd.settle();
        crowd.world.run(10);
        crowd
    });
    let times = in_turn([&mut swinging, &mut rigid], 400);
    for &member in &swinging.members {
        let springs = swinging.world.script::<Springs>(member);
        assert!(
            !springs.is_asleep()
                && springs
                    .list()
                    .iter()
                    .map(|own| own.bones.len())
                    .sum::<usize>()
                    == 20
        );
    }
    report("springs", times);
    println!(
        "springs: {:.2} µs for each joint",
        (times[0] - times[1]) * 1000.0 / (300.0 * 20.0)
    );
}
