//! The engine of one game, and how its time passes.

use crate::{arena::Arena, background::Background, referee::Referee};
use fyrox::scene::Scene;
use tests::prelude::*;

/// The lengths of the ticks that are not the usual one, in seconds.
const ODD_TICKS: [f32; 6] = [0.0, 1e-6, 1.0 / 240.0, 1.0 / 30.0, 0.1, 0.25];

/// Two scenes, and the seeded generator that chooses all that happens in them.
pub struct Game {
    /// Its current scene is that of `arena`.
    pub world: World,
    pub random: StdRng,
    pub background: Background,
    pub referee: Referee,
    /// The scene that operations act on.
    pub arena: Arena,
    other_arena: Arena,
}

impl Game {
    pub fn new(seed: u64) -> Self {
        // What an earlier game has left in the cache would make looks ready sooner.
        dollworks::forget_plans();
        let mut random = StdRng::seed_from_u64(seed);
        let mut world = World::shipped();
        let referee = Referee::new(&world);

        let other_arena = Arena::new(&mut world, &mut random);
        world.scene = world.add_scene(Scene::new());
        let arena = Arena::new(&mut world, &mut random);

        let mut background = Background::stopped(&world.executor.resource_manager);
        background.finish_all();
        Self {
            world,
            random,
            background,
            referee,
            arena,
            other_arena,
        }
    }

    /// Makes the other scene the one that operations act on.
    pub fn switch_arena(&mut self) {
        std::mem::swap(&mut self.arena, &mut self.other_arena);
        self.world.scene = self.arena.scene;
    }

    /// Runs for a random number of ticks, which is often zero. A few have odd lengths.
    pub fn run_for_a_while(&mut self) {
        let ticks = *[0, 0, 0, 0, 1, 1, 1, 2, 2, 5, 20, 70]
            .choose(&mut self.random)
            .unwrap();
        println!("{ticks} ticks");
        for _ in 0..ticks {
            if self.random.gen_bool(0.03) {
                let seconds = *ODD_TICKS.choose(&mut self.random).unwrap();
                println!("a tick of {seconds} s");
                self.step(seconds);
            } else {
                self.step(TICK);
            }
        }
    }

    /// Runs one tick, and has the referee look at both scenes. Chance decides whether the files and
    /// meshes that have been asked for are there by then.
    pub fn step(&mut self, seconds: f32) {
        if self.random.gen_bool(0.4) {
            self.background.finish_all();
        }
        self.world.step(seconds);
        for _each_scene in 0..2 {
            self.referee.check_frame(&self.world, &mut self.arena);
            self.switch_arena();
        }
    }

    /// A vector with each coordinate between `-max` and `max`.
    pub fn random_vector(&mut self, max: f32) -> Vec3 {
        Vec3::from_fn(|_, _| self.random.gen_range(-max..max))
    }

    /// One of these, at random.
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices.choose(&mut self.random).unwrap().clone()
    }
}
