//! A crowd of walking dolls in an engine of its own, and functions that time it.

use fyrox::resource::model::ModelResourceExtension;
use std::time::Instant;
use tests::prelude::*;

/// The velocity of a walk, in metres per second.
pub const WALK: Vec3 = Vec3::new(0.0, 0.0, 1.1);
/// The number of piles in [`Crowd::piles`].
pub const PILE_COUNT: usize = 16;
/// The number of dolls in each pile.
pub const PILE_SIZE: usize = 10;
/// For [`Crowd::mortal`]: a corpse at rest freezes, and then keeps its pose with no physics.
pub const FREEZING: bool = true;
/// For [`Crowd::mortal`]: corpses go on being simulated.
pub const NEVER_FREEZING: bool = false;

/// The distance between neighbours on a grid, in metres.
const SPACING: f32 = 3.0;
/// Each doll starts its clip this much later than the last, so that they are out of step.
const CLIP_OFFSET_SECONDS: f32 = 0.37;

/// Dolls in a world that holds nothing else but a floor.
pub struct Crowd {
    /// The engine and the scene.
    pub world: World,
    /// The root node of each doll.
    pub members: Vec<Handle<Node>>,
    /// How fast they are moved, in metres per second. With `None` they walk on the spot.
    pub velocity: Option<Vec3>,
}

impl Crowd {
    /// Dolls with no scripts, in rows of 60, that walk on the spot.
    pub fn bare(count: usize) -> Self {
        Self::at_positions((0..count).map(|index| grid_position(index, 60)))
    }

    /// Dolls with no scripts, on a square, that walk ahead.
    pub fn field(count: usize) -> Self {
        let columns = count.isqrt() + 1;
        let mut crowd = Self::at_positions((0..count).map(|index| grid_position(index, columns)));
        crowd.velocity = Some(WALK);
        crowd
    }

    /// Dolls with no scripts, stacked in the air so that they land in piles when they fall.
    pub fn piles() -> Self {
        Self::at_positions((0..PILE_COUNT * PILE_SIZE).map(pile_position))
    }

    fn at_positions(positions: impl Iterator<Item = Vec3>) -> Self {
        let mut world = World::with_floor();
        let model = world.load_model(DOLL).unwrap();
        let mut members = Vec::new();
        for (index, position) in positions.enumerate() {
            let member = model.instantiate(world.scene_mut());
            let graph = world.graph_mut();
            graph[member].local_transform_mut().set_position(position);
            start_stock_walk(graph, member, index);
            members.push(member);
        }
        world.run(2);
        Self {
            world,
            members,
            velocity: None,
        }
    }

    /// Dresses each doll in the same four items, and waits until they are on.
    pub fn dressed(mut self) -> Self {
        for &member in &self.members {
            let mut manager = EquipmentManager::default();
            for (slot, item) in Slot::DEFAULTS.into_iter().zip(OUTFIT) {
                manager.equip(slot, item);
            }
            self.world.add(member, manager);
        }
        self.settle();
        for &member in &self.members {
            assert_eq!(self.world.manager(member).look().items.len(), 4);
        }
        self
    }

    /// Gives each doll a Ragdoll Controller. Unless `freeze` is set, corpses are simulated for an
    /// hour, which outlasts any benchmark.
    pub fn mortal(mut self, freeze: bool) -> Self {
        for (index, &member) in self.members.iter().enumerate() {
            // A passive ragdoll falls limp, as does the engine's ragdoll, which is the baseline.
            let mut ragdoll = passive_ragdoll();
            // A seed of 0 would give another death on each run.
            *ragdoll.seed = index as u64 + 1;
            if !freeze {
                *ragdoll.freeze = Freeze::AfterDelay;
                *ragdoll.delay = 3600.0;
            }
            self.world.add(member, ragdoll);
        }
        self.world.run(2);
        self
    }

    /// Turns the dolls into frozen corpses. They die a hundred at a time, so that the graph ends
    /// up with no more empty slots than a game's would.
    pub fn dead(mut self) -> Self {
        for &member in &self.members {
            self.world.stop_clips(member);
        }
        for batch in self.members.chunks(100) {
            for &member in batch {
                self.world.ragdoll(member).kill();
            }
            // The library builds at most ten ragdolls in a tick, so 11 ticks are enough for all.
            // They need not land, since a corpse costs the same in any pose.
            self.world.run(11);
            for &member in batch {
                self.world.ragdoll(member).freeze_now();
            }
            self.world.run(2);
        }
        assert!(self.all_are(RagdollState::Frozen));
        self
    }

    /// Asks every doll to die. No tick is run.
    pub fn kill(&mut self) {
        for &member in &self.members {
            self.world.ragdoll(member).kill();
        }
    }

    /// Whether every doll's ragdoll is in `state`.
    pub fn all_are(&mut self, state: RagdollState) -> bool {
        self.members
            .iter()
            .all(|&member| self.world.ragdoll(member).state() == state)
    }

    /// Whether every doll wears what it was asked to.
    pub fn is_ready(&mut self) -> bool {
        self.members
            .iter()
            .all(|&member| self.world.manager(member).is_ready())
    }

    /// Runs the engine until every doll wears what it was asked to.
    pub fn settle(&mut self) {
        for &member in &self.members {
            if !self.world.manager(member).is_ready() {
                self.world.settle(member);
            }
        }
    }

    /// Moves the dolls and updates the engine once. Returns the milliseconds that both took.
    pub fn tick(&mut self) -> f32 {
        milliseconds(|| {
            if let Some(velocity) = self.velocity {
                let graph = self.world.graph_mut();
                for &member in &self.members {
                    graph[member].local_transform_mut().offset(velocity * TICK);
                }
            }
            self.world.step(TICK)
        })
    }

    /// Runs some ticks, and returns the milliseconds of the median one.
    pub fn median_tick(&mut self, ticks: usize) -> f32 {
        let mut times = Vec::with_capacity(ticks);
        for _ in 0..ticks {
            times.push(self.tick());
        }
        median(times)
    }
}

/// Plays the walk clip on the doll's own `AnimationPlayer`, with none of our scripts. `index` is
/// the doll's place in its crowd, and sets how far into the clip it starts.
pub fn start_stock_walk(graph: &mut fyrox::scene::graph::Graph, doll: Handle<Node>, index: usize) {
    let player = find_player(graph, doll).unwrap();
    for clip in graph[player].animations_mut().iter_mut() {
        clip.set_enabled(clip.name() == "walk")
            .set_time_position(index as f32 * CLIP_OFFSET_SECONDS);
    }
}

fn grid_position(index: usize, columns: usize) -> Vec3 {
    Vec3::new((index % columns) as f32, 0.0, (index / columns) as f32) * SPACING
}

/// The piles stand 8 m apart in rows of four. Each is a spiral that rises 0.9 m for each doll.
fn pile_position(index: usize) -> Vec3 {
    let pile = index / PILE_SIZE;
    let level = (index % PILE_SIZE) as f32;
    let on_axis = Vec3::new(
        (pile % 4) as f32 * 8.0,
        0.1 + level * 0.9,
        (pile / 4) as f32 * 8.0,
    );
    // This is the golden angle, in radians, so no doll is straight above another.
    let angle = level * 2.4;
    on_axis + Vec3::new(angle.sin(), 0.0, angle.cos()) * 0.45
}

/// Calls `work`, and returns the milliseconds that it took.
pub fn milliseconds(work: impl FnOnce()) -> f32 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f32() * 1000.0
}

/// Returns the median. Panics if there are no values.
pub fn median(mut values: Vec<f32>) -> f32 {
    math::percentile(&mut values, 0.5).unwrap()
}

/// Returns the milliseconds of each crowd's median tick. The crowds tick in turn, so that a busy
/// moment of the machine slows all of them alike.
pub fn median_ticks_in_turn<const N: usize>(mut crowds: [&mut Crowd; N], ticks: usize) -> [f32; N] {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..ticks {
        for (crowd, crowd_times) in crowds.iter_mut().zip(&mut times) {
            crowd_times.push(crowd.tick());
        }
    }
    times.map(median)
}
