//! Benchmarks that divide the cost of one of our features by the cost of a baseline.
//!
//! A bare crowd is dolls with no scripts, which the engine's player animates. A mortal doll is one
//! with a Ragdoll Controller. Combine merges a body and its clothes into one mesh.
//! `median_ticks_in_turn` ticks crowds in turn for the given number of ticks, and returns the
//! milliseconds of each one's median tick. The wizard is the Fyrox editor's tool that builds a
//! ragdoll. With `FREEZING`, a corpse at rest keeps its pose and is no longer simulated.

use crate::{
    crowd::{
        Crowd, FREEZING, NEVER_FREEZING, PILE_COUNT, PILE_SIZE, median, median_ticks_in_turn,
        milliseconds,
    },
    stock,
};
use fyrox::{resource::model::ModelResource, scene::rigidbody::RigidBody};
use std::path::PathBuf;
use tests::prelude::*;

/// Prints two times in milliseconds, and their ratio.
pub fn report(name: &str, [ours, baseline]: [f32; 2]) {
    println!("{name}: {ours:.4} ms against {baseline:.4} ms");
    println!("ratio {name} {:.3}", ours / baseline);
}

/// Compares dressed walkers with bare ones, with Combine off and on.
pub fn dressed() {
    let mut apart = Crowd::bare(300).dressed();
    let mut combined = Crowd::bare(300).dressed();
    for &member in &combined.members {
        *combined.world.manager(member).combine = true;
    }
    combined.world.run(1);
    combined.settle();

    let [apart, combined, bare] =
        median_ticks_in_turn([&mut apart, &mut combined, &mut Crowd::bare(300)], 400);
    report("dressed", [apart, bare]);
    report("dressed_combined", [combined, bare]);
}

/// Compares living walkers that have a Ragdoll Controller with bare ones.
pub fn mortal() {
    let mut ours = Crowd::bare(200).mortal(FREEZING);
    let mut bare = Crowd::bare(200);
    report("mortal", median_ticks_in_turn([&mut ours, &mut bare], 600));
}

/// Compares frozen corpses with living walkers.
pub fn corpse() {
    // The statues show what the engine takes for the same nodes, with no script and no clip.
    let mut statues = Crowd::bare(1000);
    for &member in &statues.members {
        let player = find_player(statues.world.graph(), member).unwrap();
        statues.world.graph_mut()[player].set_enabled(false);
    }
    let mut dead = Crowd::bare(1000).mortal(FREEZING).dead();
    let mut living = Crowd::bare(1000).mortal(FREEZING);

    let [dead, living, statues] = median_ticks_in_turn([&mut dead, &mut living, &mut statues], 200);
    report("corpse", [dead, living]);
    report("corpse_engine_alone", [statues, living]);
}

/// Compares the cost of one character among 3,000 with its cost among 300.
pub fn scale() {
    report(
        "scale",
        cost_per_character(|count| Crowd::bare(count).dressed().mortal(FREEZING)),
    );
    report("scale_engine_alone", cost_per_character(Crowd::bare));
}

/// Returns the milliseconds for each character, in a large crowd and in a small one.
fn cost_per_character(make: fn(usize) -> Crowd) -> [f32; 2] {
    let mut large = make(3000);
    let mut small = make(300);
    let mut large_times = Vec::new();
    let mut small_times = Vec::new();
    for _ in 0..40 {
        large_times.push(large.tick() / 3000.0);
        // The small crowd gets ten ticks in a row, so that its data is in the processor's caches,
        // as it would be in a game.
        small_times.push(small.median_tick(10) / 300.0);
    }
    [median(large_times), median(small_times)]
}

/// Compares a change of clothes with instantiating the item and binding it by hand.
pub fn swap() {
    let items = ["blazer", "hoodie"];
    let files = items.map(|item| PathBuf::from(format!("data/characters/doll/cloth/{item}.glb")));
    let ours = Crowd::bare(100).dressed();
    let baseline = Crowd::bare(100);
    report("swap", time_swaps(ours, baseline, items, files));
}

/// Like [`swap`], among 5,000 coats that were modelled in another pose than the body.
pub fn swap_any() {
    let mut ours = heroes(5000);
    for &member in &ours.members {
        let world = &mut ours.world;
        let mut manager = EquipmentManager::default();
        *manager.folder = world.folder.path().display().to_string();
        manager.equip(Slot::Cloth, "coat2500");
        world.add(member, manager);
        world.settle(member);
        // The library adds such a node for an item whose bind pose differs from the body's.
        assert!(world.graph().find_by_name(member, "Bind pose").is_some());
    }
    let baseline = heroes(0);

    let items = ["coat2500", "coat2501"];
    let files = ["coat_apose.glb"; 2].map(case_fixture);
    report("swap_any", time_swaps(ours, baseline, items, files));
}

/// Makes 100 copies of the test body, with no scripts, beside a catalog of `coat_count` coats.
fn heroes(coat_count: usize) -> Crowd {
    let mut world = World::default();
    let body = world.copy_file(case_fixture("body.glb"), "hero/hero.glb");
    for number in 0..coat_count {
        let name = format!("hero/cloth/coat{number}.glb");
        world.copy_file(case_fixture("coat_apose.glb"), &name);
    }
    world.rescan();

    let mut members = Vec::new();
    for _ in 0..100 {
        members.push(world.spawn(&body));
    }
    Crowd {
        world,
        members,
        velocity: None,
    }
}

/// Swaps back and forth between two items, and returns each side's milliseconds for one character.
/// Our side knows the items by name, and the baseline by file.
fn time_swaps(
    mut ours: Crowd,
    mut baseline: Crowd,
    items: [&str; 2],
    files: [PathBuf; 2],
) -> [f32; 2] {
    /// The first rounds fill the caches, and are not counted.
    const WARM_UP_ROUNDS: usize = 4;

    let count = ours.members.len();
    let parts = files.map(|file| baseline.world.load_model(file).unwrap());
    let mut worn_meshes = vec![Vec::new(); count];
    let mut our_times = Vec::new();
    let mut baseline_times = Vec::new();
    for round in 0..WARM_UP_ROUNDS + 200 {
        let item = items[round % 2];
        let time = time_change(&mut ours, |crowd| {
            for &member in &crowd.members {
                crowd.world.manager(member).equip(Slot::Cloth, item);
            }
        });
        our_times.push(time / count as f32);
        if round < WARM_UP_ROUNDS {
            ours.settle();
        }
        for &member in &ours.members {
            let manager = ours.world.manager(member);
            assert!(manager.worn(&Slot::Cloth).unwrap().name == item);
        }

        let time = time_change(&mut baseline, |crowd| {
            swap_by_hand(crowd, &mut worn_meshes, &parts[round % 2]);
        });
        baseline_times.push(time / count as f32);
    }
    [our_times, baseline_times].map(|times| median(times[WARM_UP_ROUNDS..].to_vec()))
}

/// Returns the milliseconds of `change` and the tick after it, less those of an idle tick.
fn time_change(crowd: &mut Crowd, change: impl FnOnce(&mut Crowd)) -> f32 {
    // The quicker of two ticks is the less disturbed.
    let idle = crowd.tick().min(crowd.tick());
    let calls = milliseconds(|| change(&mut *crowd));
    calls + crowd.tick() - idle
}

/// Replaces the meshes that each member wears with those of `part`, with the engine alone.
fn swap_by_hand(crowd: &mut Crowd, worn_meshes: &mut [Vec<Handle<Node>>], part: &ModelResource) {
    for (&member, meshes) in crowd.members.iter().zip(worn_meshes) {
        for &mesh in meshes.iter() {
            crowd.world.graph_mut().remove_node(mesh);
        }
        *meshes = stock::wear(crowd.world.scene_mut(), member, part);
    }
}

/// Compares our ragdolls with the wizard's, over the three seconds in which piles fall and settle.
pub fn falling() {
    // The rigid bodies in one ragdoll of each kind.
    const OUR_BODIES: usize = 14;
    const WIZARD_BODIES: usize = 20;

    let mut ours = Crowd::piles().mortal(NEVER_FREEZING);
    let mut baseline = Crowd::piles();
    // Ten of our ragdolls are built in a tick, so the baseline's are built at that rate too.
    for pile in 0..PILE_COUNT {
        for index in pile * PILE_SIZE..(pile + 1) * PILE_SIZE {
            ours.world
                .ragdoll(ours.members[index])
                .kill_with(Blast::default());
            let member = baseline.members[index];
            baseline.world.stop_clips(member);
            stock::add_ragdoll(baseline.world.graph_mut(), member);
        }
        median_ticks_in_turn([&mut ours, &mut baseline], 1);
    }
    let [our_time, baseline_time] = median_ticks_in_turn([&mut ours, &mut baseline], 180);

    assert!(ours.all_are(RagdollState::Falling));
    assert_landed(&ours, OUR_BODIES);
    assert_landed(&baseline, WIZARD_BODIES);
    report("falling", [our_time, baseline_time]);
    report(
        "falling_body",
        [
            our_time / OUR_BODIES as f32,
            baseline_time / WIZARD_BODIES as f32,
        ],
    );
}

fn assert_landed(piles: &Crowd, bodies_per_doll: usize) {
    // The one more is the floor.
    assert_eq!(
        piles.world.count::<RigidBody>(),
        PILE_COUNT * PILE_SIZE * bodies_per_doll + 1
    );
    let head_heights = piles
        .members
        .iter()
        .map(|&member| piles.world.position(member, "Head").y);
    // The median head is above the floor, and well under a standing height.
    assert!(
        (0.0..1.2).contains(&median(head_heights.collect())),
        "the piles did not land"
    );
}

/// Compares walkers that Locomotion animates with those that the engine's player does.
pub fn locomotion() {
    let mut ours = Crowd::bare(300);
    add_locomotion(&mut ours);
    ours.world.run(30);
    let mut bare = Crowd::bare(300);
    report(
        "locomotion",
        median_ticks_in_turn([&mut ours, &mut bare], 400),
    );
}

fn add_locomotion(crowd: &mut Crowd) {
    for &member in &crowd.members {
        let mut locomotion = Locomotion::default();
        locomotion.set_velocity(Some(Vec3::z() * 1.1));
        crowd.world.add(member, locomotion);
    }
}

/// Compares dressed walkers that flinch all the time with calm ones.
///
/// Two crowds that are built alike differ in cost by up to a tenth, so they swap roles halfway.
pub fn flinch() {
    for (name, has_locomotion) in [("flinch", false), ("flinch_locomotion", true)] {
        let make = || {
            let mut crowd = Crowd::bare(300).dressed().mortal(FREEZING);
            if has_locomotion {
                add_locomotion(&mut crowd);
            }
            crowd
        };
        let mut first = make();
        let mut second = make();

        let [second_hit, first_calm] = time_hit_and_calm(&mut second, &mut first);
        let [first_hit, second_calm] = time_hit_and_calm(&mut first, &mut second);
        let hit = (second_hit + first_hit) / 2.0;
        let calm = (first_calm + second_calm) / 2.0;
        report(name, [hit, calm]);
    }
}

/// Returns the milliseconds of a tick of each crowd, while only the first is being hit.
fn time_hit_and_calm(hit: &mut Crowd, calm: &mut Crowd) -> [f32; 2] {
    /// The ticks in which the last flinches of the calm side end.
    const WARM_UP_TICKS: usize = 60;
    /// Each character is hit twice a second, so none is ever at rest.
    const TICKS_BETWEEN_HITS: usize = 30;

    let aim_at = |&member: &Handle<Node>| {
        ["Chest", "Head", "LeftForearm"]
            .map(|bone| hit.world.shot_at_bone(member, bone, Vec3::z() * -40.0))
    };
    let shots: Vec<[Shot; 3]> = hit.members.iter().map(aim_at).collect();

    let mut hit_times = Vec::new();
    let mut calm_times = Vec::new();
    for tick in 0..WARM_UP_TICKS + 270 {
        let targets = hit
            .members
            .iter()
            .zip(&shots)
            .skip(tick % TICKS_BETWEEN_HITS)
            .step_by(TICKS_BETWEEN_HITS);
        for (&member, member_shots) in targets {
            let shot = member_shots[tick / TICKS_BETWEEN_HITS % 3];
            hit.world.ragdoll(member).flinch(shot);
        }
        hit_times.push(hit.tick());
        calm_times.push(calm.tick());
    }
    [hit_times, calm_times].map(|times| median(times[WARM_UP_TICKS..].to_vec()))
}

/// Compares walkers whose ponytail and skirt swing with those whose chains are rigid. Rigid chains
/// keep their nodes, so the difference is the simulation alone.
pub fn springs() {
    /// The swinging bones of the ponytail and the skirt together.
    const JOINTS_PER_DOLL: usize = 20;

    let mut swinging = with_ponytail_and_skirt(SpringPreset::Automatic);
    let mut rigid = with_ponytail_and_skirt(SpringPreset::Rigid);
    let [swinging_time, rigid_time] = median_ticks_in_turn([&mut swinging, &mut rigid], 400);

    for &member in &swinging.members {
        let springs = swinging.world.script::<Springs>(member);
        assert!(!springs.is_asleep());
        let joints: usize = springs.list().iter().map(|chain| chain.bones.len()).sum();
        assert_eq!(joints, JOINTS_PER_DOLL);
    }
    report("springs", [swinging_time, rigid_time]);
    println!(
        "springs: {:.2} µs for each joint",
        (swinging_time - rigid_time) * 1000.0 / (300.0 * JOINTS_PER_DOLL as f32)
    );
}

/// Makes 300 dressed walkers with Springs, whose chains all have `preset`.
fn with_ponytail_and_skirt(preset: SpringPreset) -> Crowd {
    let mut crowd = Crowd::bare(300).dressed();
    let mut items = Vec::new();
    for (slot, file) in [
        (Slot::Hair, "hair/ponytail"),
        (Slot::Pants, "pants/pleated_skirt"),
    ] {
        let mut outfit = Outfit::new(slot.clone());
        // With no bone named, the setting applies to all chains.
        outfit.springs.push(Spring::new("", preset));
        // The working directory is `tests/fixtures`, and these two items come from the art that
        // ships.
        let model =
            std::fs::canonicalize(format!("../../data/characters/doll/{file}.glb")).unwrap();
        let prefab = crowd.world.prefab(&format!("{file}.rgs"), model, outfit);
        items.push((slot, prefab));
    }

    for &member in &crowd.members {
        for (slot, prefab) in &items {
            crowd
                .world
                .manager(member)
                .equip(slot.clone(), prefab.clone());
        }
        crowd.world.add(member, Springs::default());
    }
    crowd.settle();
    crowd.world.run(10);
    crowd
}
