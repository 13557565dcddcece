//! Benchmarks of a Crowd's members, as whole frames. `frames.rs` has the method and the baseline.

use crate::{
    crowd::{WALK, median, milliseconds},
    frames::{FRAMES, Field, SPACING, grid_position, median_frames_in_turn},
    ratios::report,
};
use std::{collections::HashSet, time::Instant};
use tests::{heap, prelude::*};

const MEMBER_COUNT: usize = 10_000;
const KILLED_COUNT: usize = 1000;
/// The frames after the blast in which the worst is looked for. The last fall ends within them.
const MASSACRE_FRAMES: usize = 330;

/// A field of members that walk ahead, and the node of their Crowd.
struct Horde {
    field: Field,
    crowd: Handle<Node>,
}

impl Horde {
    /// The members are of three bodies, and each is dressed at random.
    fn new(world: &mut World, count: usize) -> Self {
        let field = Field::empty(world);
        let mut manager = EquipmentManager::default();
        manager.slots.push(SlotSettings::new(Slot::named("shoes")));
        *manager.borrow_from = vec!["doll".into()];
        // The prefab's own body is a copy of the doll's file, and so shares no part with that.
        let third_body = world.copy_file(DOLL, "third.glb");
        let prefab = world.character_prefab(third_body, manager);
        let crowd = world.add_crowd(prefab);
        *world.crowd(crowd).characters = ["doll", "burly", ""].map(String::from).into();

        let start = Instant::now();
        let members: Vec<Member> = (0..count)
            .map(|index| {
                world
                    .crowd(crowd)
                    .add_random(grid_position(index, count), index as u64)
            })
            .collect();
        world.settle_crowd(crowd);
        assert_eq!(world.crowd(crowd).problems(), []);
        let looks: HashSet<String> = members
            .iter()
            .map(|&member| world.crowd(crowd).look(member).unwrap().to_string())
            .collect();
        println!(
            "{count} members in {} looks were ready in {:.1} s.",
            looks.len(),
            start.elapsed().as_secs_f32()
        );

        for member in members {
            world.crowd(crowd).set_velocity(member, WALK);
        }
        world.run(60);
        Self { field, crowd }
    }
}

/// Times a horde that walks, and then the worst frame after a blast in its nearest corner.
pub fn walking_and_blasted(world: &mut World) {
    let stock = Field::stock(world);
    let Horde { field, crowd } = Horde::new(world, MEMBER_COUNT);
    let [walking, baseline] = median_frames_in_turn(world, [&field, &stock], FRAMES);
    report("horde", [walking, baseline]);

    // A quarter of a circle of this radius holds that many, and a few more are caught at its edge.
    let radius = SPACING * (4.0 * KILLED_COUNT as f32 / std::f32::consts::PI).sqrt();
    field.frame(world);
    let first = world.crowd(crowd).members().next().unwrap();
    let corner = world.crowd(crowd).position(first).unwrap();
    let blast = Blast {
        point: corner + Vec3::new(-0.5, 1.0, -0.5),
        strength: 10.0,
        radius,
        lift: 1.0,
    };
    let call = milliseconds(|| blast_all(world.graph_mut(), blast));

    let mut frames: Vec<f32> = (0..MASSACRE_FRAMES)
        .map(|_| field.frame(world).milliseconds())
        .collect();
    frames[0] += call;
    let members = world.crowd(crowd);
    let killed = members
        .members()
        .filter(|&member| members.is_dead(member))
        .count();
    assert!(killed >= KILLED_COUNT, "only {killed} have died");
    println!(
        "{killed} have died. The call took {call:.2} ms, and the median frame {:.1} ms.",
        median(frames.clone())
    );
    report(
        "massacre",
        [frames.into_iter().fold(0.0, f32::max), baseline],
    );
}

/// Prints the time and the memory for ever more members, and the time of a ray through them.
pub fn scale(world: &mut World) {
    for count in [1000, 10_000, 100_000] {
        heap::set_counting(true);
        let before = heap::net_kibibytes();
        let Horde { field, crowd } = Horde::new(world, count);
        let mebibytes = (heap::net_kibibytes() - before) / 1024.0;
        heap::set_counting(false);
        let [frame] = median_frames_in_turn(world, [&field], FRAMES);

        let graph = world.graph();
        let members = graph[crowd].try_get_script::<Crowd>().unwrap();
        let ray = milliseconds(|| {
            _ = members.cast_ray(
                graph,
                Vec3::new(-2.0, 2.2, -2.0),
                Vec3::new(1.0, 0.0, 1.1),
                1000.0,
            )
        });

        println!(
            "horde_scale {count}: a frame takes {frame:.1} ms, a ray over their heads {ray:.2} ms, and all of it {mebibytes:.1} MiB"
        );
    }
}
