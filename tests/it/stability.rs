//! Ragdolls hold together. The limits are those of `docs/ragdolls.md`, and `DEATHS` sets how many seeds each test runs.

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

pub fn seeds() -> std::ops::Range<u64> {
    let number = |name, unset| std::env::var(name).map_or(unset, |number| number.parse().unwrap());
    // Tune on seeds below this, so that these stay a fair sample.
    let first = number("FIRST_SEED", 9_000_000);
    first..first + number("DEATHS", 12)
}

/// Each seed, limp and then with muscle.
fn cases() -> impl Iterator<Item = (u64, f32)> {
    [0.0, 1.0]
        .into_iter()
        .flat_map(|muscle| seeds().map(move |seed| (seed, muscle)))
}

struct Deaths(Vec<Figures>);

impl Deaths {
    fn new(name: &str, deaths: impl Iterator<Item = Figures>) -> Self {
        let deaths: Vec<_> = deaths.collect();
        for (half, kind) in deaths.chunks(deaths.len() / 2).zip(["limp", "with muscle"]) {
            let worst = half.iter().copied().reduce(Figures::worst).unwrap();
            println!("{name}, {kind}, the worst of {}: {worst:.2?}", half.len());
        }
        Self(deaths)
    }

    /// None may be torn, and 99 in 100 must be within these limits. Of fewer than 100, that is all.
    #[track_caller]
    fn assert_within(&self, gap: f32, past_straight: f32, seconds: f32) {
        self.0.iter().for_each(Figures::assert_whole);
        for half in self.0.chunks(self.0.len() / 2) {
            let rare: Vec<_> = half
                .iter()
                .filter(|death| death.fault(gap, past_straight, seconds).is_some())
                .collect();
            assert!(rare.len() <= half.len() / 100, "{rare:?}");
        }
    }
}

fn on_a_floor(thickness: f32, speeds: RangeInclusive<f32>) -> Deaths {
    let mut world = World::default();
    world.add_floor(thickness);
    let name = format!("{speeds:?} m/s, floor of {thickness} m");
    Deaths::new(
        &name,
        cases().map(|case| death(&mut world, Vec3::zeros(), case, speeds.clone(), |_| 0.0)),
    )
}

#[test]
fn on_a_thick_floor() {
    on_a_floor(2.0, 3.0..=10.0).assert_within(50.0, 15.0, 6.0);
}

#[test]
fn on_a_thin_floor() {
    on_a_floor(0.05, 3.0..=10.0).assert_within(50.0, 15.0, 6.0);
}

#[test]
fn fast_on_a_thick_floor() {
    on_a_floor(2.0, 30.0..=30.0).assert_within(50.0, 35.0, 12.0);
}

#[test]
fn fast_on_a_thin_floor() {
    on_a_floor(0.05, 30.0..=30.0).assert_within(50.0, 35.0, 12.0);
}

#[test]
fn on_stairs() {
    // Square tiers of 18 cm, so that every direction leads down.
    let mut world = World::with_floor();
    for tier in 1..=10 {
        let half = 0.4 + 0.3 * (10 - tier) as f32;
        world.add_block(
            Vec3::y() * (0.18 * tier as f32 - 0.09),
            Vec3::new(half, 0.09, half),
            Quat::identity(),
        );
    }
    let ground = |at: Vec3| {
        0.18 * (10.0 - ((at.x.abs().max(at.z.abs()) - 0.4) / 0.3).ceil().max(0.0)).max(0.0)
    };
    Deaths::new(
        "stairs",
        cases().map(|case| death(&mut world, Vec3::y() * 1.8, case, 3.0..=10.0, ground)),
    )
    .assert_within(50.0, 15.0, 6.0);
}

#[test]
fn on_a_slope_of_triangles() {
    let mut world = World::default();
    let tilt = Quat::new(Vec3::x() * 20f32.to_radians());
    let graph = world.graph_mut();
    let tiles = (-30..30)
        .flat_map(|x| (-30..30).map(move |z| Vec3::new(x as f32, 0.0, z as f32) * 2.0))
        .map(|at| {
            let flat =
                Quat::new(Vec3::x() * 90f32.to_radians()).to_homogeneous() * Mat4::new_scaling(2.0);
            SurfaceBuilder::new(SurfaceResource::new_embedded(SurfaceData::make_quad(
                &(tilt.to_homogeneous() * flat.append_translation(&at)),
            )))
            .build()
        });
    let mesh = MeshBuilder::new(BaseBuilder::new())
        .with_surfaces(tiles.collect())
        .build(graph);
    let collider = ColliderBuilder::new(BaseBuilder::new())
        .with_shape(ColliderShape::trimesh(vec![GeometrySource(mesh.to_base())]))
        .build(graph);
    RigidBodyBuilder::new(BaseBuilder::new().with_child(collider))
        .with_body_type(RigidBodyType::Static)
        .build(graph);
    let ground = |at: Vec3| -at.z * 20f32.to_radians().tan();
    Deaths::new(
        "slope",
        cases().map(|case| death(&mut world, Vec3::y() * 0.2, case, 3.0..=10.0, ground)),
    )
    .assert_within(50.0, 15.0, 6.0);
}

#[test]
fn through_a_long_frame() {
    let mut world = World::default();
    world.add_floor(0.05);
    let deaths = cases().map(|(seed, muscle)| {
        let character = world.mortal(DOLL, seed + 1);
        *world.ragdoll(character).muscle = muscle;
        doom(&mut world, character, seed, 3.0..=10.0);
        world.step(TICK);
        let mut watch = Watch::new(&world, character);
        for dt in std::iter::repeat_n(TICK, (seed * 5 % 60) as usize).chain([0.2]) {
            world.step(dt);
            watch.look(&world, dt);
        }
        let figures = watch.until_frozen(&mut world, TICK);
        assert_above(&world, character, |_| 0.0, &format!("seed {seed}"));
        world.graph_mut().remove_node(character);
        figures
    });
    Deaths::new("200 ms frame", deaths).assert_within(50.0, 15.0, 6.0);
}

#[test]
fn ticks_that_skip_seconds_leave_no_corpse_in_the_air() {
    let mut world = World::with_floor();
    let character = world.mortal(DOLL, 1);
    world.ragdoll(character).blast(Blast {
        point: -Vec3::y(),
        strength: 10.0,
        radius: 0.0,
        lift: 0.0,
    });
    for _ in 0..12 {
        world.run(2);
        world.step(2.0);
    }
    assert!(world.position(character, "Hips").y > 2.0);
    world.run_until_frozen(character);
    let hips = world.position(character, "Hips");
    assert!((0.0..0.5).contains(&hips.y), "{hips:?}");
}

#[test]
fn in_a_heap_of_thirty() {
    let heaps = cases()
        .filter(|(seed, _)| (seed - seeds().start).is_multiple_of(40))
        .flat_map(|(seed, muscle)| {
            let mut world = World::with_floor();
            let crowd: Vec<_> = (0..30)
                .map(|i| world.mortal(DOLL, 100 * seed + i + 1))
                .collect();
            for (i, &character) in crowd.iter().enumerate() {
                let at = Vec3::new(
                    (i % 5) as f32 - 2.0,
                    (i / 15) as f32 * 2.2,
                    (i / 5 % 3) as f32 - 1.0,
                );
                world.place(character, at);
                (
                    *world.ragdoll(character).muscle,
                    *world.ragdoll(character).piles_up,
                ) = (muscle, muscle > 0.0);
                world.play(character, "walk", i as f32 * 0.13, 1.0);
            }
            for &character in &crowd {
                // From outside, so that all fall inwards.
                let point = world.graph()[character]
                    .global_position()
                    .component_mul(&Vec3::new(2.0, 1.0, 2.0))
                    + Vec3::y();
                world.ragdoll(character).kill_with(Blast {
                    point,
                    strength: 3.0,
                    radius: 0.0,
                    lift: 0.0,
                });
            }
            let (mut waiting, mut watches) = (crowd.clone(), Vec::<Watch>::new());
            while watches
                .iter_mut()
                .map(|watch| watch.look(&world, TICK))
                .filter(|frozen| !frozen)
                .count()
                + waiting.len()
                > 0
            {
                world.step(TICK);
                waiting.retain(|&one| {
                    Watch::once_built(&world, one)
                        .map(|watch| watches.push(watch))
                        .is_none()
                });
            }
            crowd
                .iter()
                .for_each(|&character| assert_above(&world, character, |_| 0.0, "the heap"));
            watches.into_iter().map(|watch| watch.figures)
        });
    Deaths::new("heap of 30", heaps).assert_within(50.0, 15.0, 6.0);
}
