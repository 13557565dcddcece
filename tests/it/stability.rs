//! Tests that ragdolls hold together over many seeded deaths. The limits are those of
//! `docs/ragdolls.md`.
//!
//! Muscle is how strongly a falling body moves its limbs before it goes limp.
//! `pose_and_queue_blast` picks a pose and queues a blast from a seed, and `run_blast_death` plays
//! a whole such fall. Both take a range of blast speeds in m/s. A corpse freezes when its fall
//! ends: it keeps its pose and loses its rigid bodies. `add_floor` takes a thickness in metres.
//! `add_block` takes a box's centre and half extents. A `Watch` measures one fall into `Figures`.

use crate::mortals::flat_ground;
use fyrox::scene::{
    base::BaseBuilder,
    collider::{ColliderBuilder, ColliderShape, GeometrySource},
    mesh::{
        MeshBuilder,
        surface::{SurfaceBuilder, SurfaceData, SurfaceResource},
    },
    rigidbody::{RigidBodyBuilder, RigidBodyType},
};
use std::ops::RangeInclusive;
use tests::{death::*, prelude::*};

/// The seeds that each test runs. The environment variable `DEATHS` sets how many there are, and
/// `FIRST_SEED` sets the first.
pub fn seeds() -> std::ops::Range<u64> {
    // The ragdoll's settings must be tuned on lower seeds only, so that these stay a fair sample.
    let first = env_number("FIRST_SEED", 9_000_000);
    first..first + env_number("DEATHS", 12)
}

fn env_number(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

/// Pairs of a seed and a muscle strength: every seed limp, and then every seed with muscle.
fn cases() -> impl Iterator<Item = (u64, f32)> {
    [0.0, 1.0]
        .into_iter()
        .flat_map(|muscle| seeds().map(move |seed| (seed, muscle)))
}

/// The worst that an ordinary death may measure.
#[derive(Clone, Copy)]
struct Limits {
    /// How far the two bodies of a joint may come apart.
    joint_gap_mm: f32,
    /// How far a knee or an elbow may bend backwards.
    past_straight_degrees: f32,
    seconds_to_freeze: f32,
}

/// The limits for blasts of up to 10 m/s.
const NORMAL: Limits = Limits {
    joint_gap_mm: 50.0,
    past_straight_degrees: 15.0,
    seconds_to_freeze: 6.0,
};

/// The limits for blasts of 30 m/s.
const FAST: Limits = Limits {
    joint_gap_mm: 50.0,
    past_straight_degrees: 35.0,
    seconds_to_freeze: 12.0,
};

/// The measurements of a scenario's deaths.
struct Deaths {
    /// The first half are limp, and the second half have muscle.
    figures: Vec<Figures>,
}

impl Deaths {
    /// Keeps the measurements, and prints the worst of each half under `name`.
    fn new(name: &str, figures: Vec<Figures>) -> Self {
        for (half, kind) in figures
            .chunks(figures.len() / 2)
            .zip(["limp", "with muscle"])
        {
            let worst = half.iter().copied().reduce(Figures::worst).unwrap();
            println!("{name}, {kind}, the worst of {}: {worst:.2?}", half.len());
        }
        Self { figures }
    }

    /// Plays one death for each of the [`cases`].
    fn of_each_case(name: &str, mut die: impl FnMut((u64, f32)) -> Figures) -> Self {
        let mut figures = Vec::new();
        for case in cases() {
            figures.push(die(case));
        }
        Self::new(name, figures)
    }

    /// Checks that no ragdoll is torn, and that 99 in 100 of each half are within the limits. In a
    /// half of fewer than 100, all must be.
    #[track_caller]
    fn assert_within(&self, limits: Limits) {
        for death in &self.figures {
            death.assert_whole();
        }
        for half in self.figures.chunks(self.figures.len() / 2) {
            let outliers: Vec<_> = half
                .iter()
                .filter(|death| {
                    death
                        .fault(
                            limits.joint_gap_mm,
                            limits.past_straight_degrees,
                            limits.seconds_to_freeze,
                        )
                        .is_some()
                })
                .collect();
            assert!(outliers.len() <= half.len() / 100, "{outliers:?}");
        }
    }
}

/// Plays the deaths on a flat floor `thickness` metres thick, with blasts of `speeds` in m/s.
fn on_a_floor(thickness: f32, speeds: RangeInclusive<f32>) -> Deaths {
    let mut world = World::default();
    world.add_floor(thickness);
    let name = format!("{speeds:?} m/s, floor of {thickness} m");
    Deaths::of_each_case(&name, |case| {
        run_blast_death(&mut world, Vec3::zeros(), case, speeds.clone(), flat_ground)
    })
}

#[test]
fn on_a_thick_floor() {
    on_a_floor(2.0, 3.0..=10.0).assert_within(NORMAL);
}

#[test]
fn on_a_thin_floor() {
    on_a_floor(0.05, 3.0..=10.0).assert_within(NORMAL);
}

#[test]
fn fast_on_a_thick_floor() {
    on_a_floor(2.0, 30.0..=30.0).assert_within(FAST);
}

#[test]
fn fast_on_a_thin_floor() {
    on_a_floor(0.05, 30.0..=30.0).assert_within(FAST);
}

#[test]
fn on_stairs() {
    // Ten square tiers, each 18 cm high and 30 cm deep, so that every direction leads down. The top
    // one is 80 cm wide, at a height of 1.8 m.
    let mut world = World::with_floor();
    for tier in 1..=10 {
        let half_width = 0.4 + 0.3 * (10 - tier) as f32;
        world.add_block(
            Vec3::y() * (0.18 * tier as f32 - 0.09),
            Vec3::new(half_width, 0.09, half_width),
            Quat::identity(),
        );
    }

    let ground = |position: Vec3| {
        let from_centre = position.x.abs().max(position.z.abs());
        let tiers_down = ((from_centre - 0.4) / 0.3).ceil().max(0.0);
        0.18 * (10.0 - tiers_down).max(0.0)
    };
    Deaths::of_each_case("stairs", |case| {
        run_blast_death(&mut world, Vec3::y() * 1.8, case, 3.0..=10.0, ground)
    })
    .assert_within(NORMAL);
}

const SLOPE_DEGREES: f32 = 20.0;

/// Adds a triangle mesh of 2 m tiles that passes through the origin and falls towards +Z.
fn add_slope(world: &mut World) {
    let tilt = Quat::new(Vec3::x() * SLOPE_DEGREES.to_radians());
    // The engine's quad is upright and 1 m wide.
    let flat_tile =
        Quat::new(Vec3::x() * 90f32.to_radians()).to_homogeneous() * Mat4::new_scaling(2.0);
    let mut tiles = Vec::new();
    for x in -30..30 {
        for z in -30..30 {
            let centre = Vec3::new(x as f32, 0.0, z as f32) * 2.0;
            let transform = tilt.to_homogeneous() * flat_tile.append_translation(&centre);
            let quad = SurfaceResource::new_embedded(SurfaceData::make_quad(&transform));
            tiles.push(SurfaceBuilder::new(quad).build());
        }
    }

    let graph = world.graph_mut();
    let mesh = MeshBuilder::new(BaseBuilder::new())
        .with_surfaces(tiles)
        .build(graph);
    let collider = ColliderBuilder::new(BaseBuilder::new())
        .with_shape(ColliderShape::trimesh(vec![GeometrySource(mesh.to_base())]))
        .build(graph);
    RigidBodyBuilder::new(BaseBuilder::new().with_child(collider))
        .with_body_type(RigidBodyType::Static)
        .build(graph);
}

#[test]
fn on_a_slope_of_triangles() {
    let mut world = World::default();
    add_slope(&mut world);
    let ground = |position: Vec3| -position.z * SLOPE_DEGREES.to_radians().tan();
    Deaths::of_each_case("slope", |case| {
        run_blast_death(&mut world, Vec3::y() * 0.2, case, 3.0..=10.0, ground)
    })
    .assert_within(NORMAL);
}

#[test]
fn through_a_long_frame() {
    let mut world = World::default();
    let floor_thickness = 0.05;
    world.add_floor(floor_thickness);
    let deaths = Deaths::of_each_case("200 ms frame", |(seed, muscle)| {
        // A seed of 0 would be another on each run. A passive ragdoll has no muscle.
        let character = world.add_passive_ragdoll_character(DOLL, Seed(seed + 1));
        *world.ragdoll(character).muscle = muscle;
        pose_and_queue_blast(&mut world, character, seed, 3.0..=10.0);
        world.step(TICK);

        // The seed decides how far into the fall the long frame comes.
        let ticks_before = (seed * 5 % 60) as usize;
        let mut watch = Watch::new(&world, character);
        for dt in std::iter::repeat_n(TICK, ticks_before).chain([0.2]) {
            world.step(dt);
            watch.measure_tick(&world, dt);
        }

        let figures = watch.until_frozen(&mut world, TICK);
        assert_above(&world, character, flat_ground, &format!("seed {seed}"));
        world.graph_mut().remove_node(character);
        figures
    });
    deaths.assert_within(NORMAL);
}

#[test]
fn ticks_that_skip_seconds_leave_no_corpse_in_the_air() {
    let mut world = World::with_floor();
    let character = world.add_passive_ragdoll_character(DOLL, Seed(1));
    // This throws it straight up at 10 m/s. A blast with a radius of 0 does not fade with distance.
    world.ragdoll(character).blast(Blast {
        point: -Vec3::y(),
        strength: 10.0,
        radius: 0.0,
        lift: 0.0,
    });
    // These ticks add up to 24 s, which is past the ragdoll's time limit of 15 s.
    for _ in 0..12 {
        world.run(2);
        world.step(2.0);
    }
    // The physics has skipped most of that time, so the body is still in flight.
    assert!(world.position(character, "Hips").y > 2.0);

    world.run_until_frozen(character);
    let hips = world.position(character, "Hips");
    assert!((0.0..0.5).contains(&hips.y), "{hips:?}");
}

/// Adds thirty walking dolls, in two layers of five by three.
fn add_stacked_crowd(world: &mut World, seed: u64, muscle: f32) -> Vec<Handle<Node>> {
    let mut crowd = Vec::new();
    for index in 0..30 {
        crowd.push(world.add_passive_ragdoll_character(DOLL, Seed(100 * seed + index + 1)));
    }
    for (index, &character) in crowd.iter().enumerate() {
        let position = Vec3::new(
            (index % 5) as f32 - 2.0,
            (index / 15) as f32 * 2.2,
            (index / 5 % 3) as f32 - 1.0,
        );
        world.place(character, position);
        *world.ragdoll(character).muscle = muscle;
        // Those with muscle also land on frozen corpses, as a default ragdoll does.
        *world.ragdoll(character).piles_up = muscle > 0.0;
        world.play_clip_from(character, "walk", index as f32 * 0.13);
    }
    crowd
}

/// Runs until the whole crowd is frozen, and measures each ragdoll from when it gets its bodies.
fn watch_until_all_frozen(world: &mut World, crowd: &[Handle<Node>]) -> Vec<Figures> {
    /// Turns a crowd that never rests into a failure instead of a hang. It is two minutes.
    const TICK_LIMIT: usize = 7200;

    let mut waiting = crowd.to_vec();
    let mut watches: Vec<Watch> = Vec::new();
    for _ in 0..TICK_LIMIT {
        let mut all_frozen = waiting.is_empty();
        for watch in &mut watches {
            let is_frozen = watch.measure_tick(world, TICK);
            all_frozen &= is_frozen;
        }
        if all_frozen {
            return watches.into_iter().map(|watch| watch.figures).collect();
        }

        world.step(TICK);
        for character in std::mem::take(&mut waiting) {
            match Watch::once_built(world, character) {
                Some(watch) => watches.push(watch),
                None => waiting.push(character),
            }
        }
    }
    panic!("the crowd never froze")
}

/// Kills a stacked crowd all at once, and returns the measurements of each death.
fn die_in_a_heap(seed: u64, muscle: f32) -> Vec<Figures> {
    let mut world = World::with_floor();
    let crowd = add_stacked_crowd(&mut world, seed, muscle);
    for &character in &crowd {
        // Each blast comes from outside, so that all fall inwards.
        let position = world.graph()[character].global_position();
        let point = position.component_mul(&Vec3::new(2.0, 1.0, 2.0)) + Vec3::y();
        world.ragdoll(character).kill_with(Blast {
            point,
            strength: 3.0,
            radius: 0.0,
            lift: 0.0,
        });
    }

    let figures = watch_until_all_frozen(&mut world, &crowd);
    for &character in &crowd {
        assert_above(&world, character, flat_ground, "the heap");
    }
    figures
}

#[test]
fn in_a_heap_of_thirty() {
    // A heap has thirty deaths, so only every fortieth seed makes one.
    let mut figures = Vec::new();
    for (seed, muscle) in cases() {
        if (seed - seeds().start).is_multiple_of(40) {
            figures.extend(die_in_a_heap(seed, muscle));
        }
    }
    Deaths::new("heap of 30", figures).assert_within(NORMAL);
}
