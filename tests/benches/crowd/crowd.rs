//! A crowd of walking dolls in an engine of its own, and ways to time it.

use fyrox::resource::model::ModelResourceExtension;
use std::time::Instant;
use tests::prelude::*;

pub const WALK: Vec3 = Vec3::new(0.0, 0.0, 1.1);

pub struct Crowd {
    pub world: World,
    pub members: Vec<Handle<Node>>,
    /// In metres per second. With none they walk on the spot.
    pub velocity: Option<Vec3>,
}

impl Crowd {
    /// On a grid, 3 m apart, with no scripts.
    pub fn bare(count: usize) -> Self {
        Self::placed(
            (0..count).map(|place| Vec3::new((place % 60) as f32, 0.0, (place / 60) as f32) * 3.0),
        )
    }

    /// The same on a square, walking ahead.
    pub fn field(count: usize) -> Self {
        let side = count.isqrt() + 1;
        let places = (0..count)
            .map(|place| Vec3::new((place % side) as f32, 0.0, (place / side) as f32) * 3.0);
        Self {
            velocity: Some(WALK),
            ..Self::placed(places)
        }
    }

    /// 16 piles of 10, each about to land on itself.
    pub fn piles() -> Self {
        Self::placed((0..160).map(|place| {
            let (pile, level) = (place / 10, (place % 10) as f32);
            let aside = Vec3::new((level * 2.4).sin(), 0.0, (level * 2.4).cos()) * 0.45;
            Vec3::new(
                (pile % 4) as f32 * 8.0,
                0.1 + level * 0.9,
                (pile / 4) as f32 * 8.0,
            ) + aside
        }))
    }

    fn placed(places: impl Iterator<Item = Vec3>) -> Self {
        let mut world = World::with_floor();
        let model = world.load_model(DOLL).unwrap();
        let add = |(index, place): (usize, Vec3)| {
            let member = model.instantiate(world.scene_mut());
            let graph = world.graph_mut();
            graph[member].local_transform_mut().set_position(place);
            let player = find_player(graph, member).unwrap();
            for clip in graph[player].animations_mut().iter_mut() {
                clip.set_enabled(clip.name() == "walk")
                    .set_time_position(index as f32 * 0.37);
            }
            member
        };
        let members = places.enumerate().map(add).collect();
        world.run(2);
        Self {
            world,
            members,
            velocity: None,
        }
    }

    pub fn dressed(mut self) -> Self {
        for &member in &self.members {
            let mut manager = EquipmentManager::default();
            Slot::DEFAULTS
                .into_iter()
                .zip(OUTFIT)
                .for_each(|(slot, item)| manager.equip(slot, item));
            self.world.add(member, manager);
        }
        self.settle();
        assert!(
            self.members
                .iter()
                .all(|&member| self.world.manager(member).look().items.len() == 4)
        );
        self
    }

    pub fn mortal(mut self, freeze: bool) -> Self {
        for (place, &member) in self.members.iter().enumerate() {
            let mut ragdoll = RagdollController::default();
            *ragdoll.seed = place as u64 + 1;
            if !freeze {
                (*ragdoll.freeze, *ragdoll.delay) = (Freeze::AfterDelay, 3600.0);
            }
            self.world.add(member, ragdoll);
        }
        self.world.run(2);
        self
    }

    /// They die a hundred at a time, as in a game, so that the graph has no more empty slots than a game's.
    pub fn dead(mut self) -> Self {
        self.members
            .iter()
            .for_each(|&member| self.world.stop_clips(member));
        for batch in self.members.clone().chunks(100) {
            batch
                .iter()
                .for_each(|&member| self.world.ragdoll(member).kill());
            // Long enough for all to get their bodies. How they lie does not change what they cost.
            self.world.run(11);
            batch
                .iter()
                .for_each(|&member| self.world.ragdoll(member).freeze_now());
            self.world.run(2);
        }
        assert!(self.all_are(RagdollState::Frozen));
        self
    }

    pub fn kill(&mut self) {
        self.members
            .iter()
            .for_each(|&member| self.world.ragdoll(member).kill());
    }

    pub fn all_are(&mut self, state: RagdollState) -> bool {
        self.members
            .iter()
            .all(|&member| self.world.ragdoll(member).state() == state)
    }

    pub fn is_ready(&mut self) -> bool {
        self.members
            .iter()
            .all(|&member| self.world.manager(member).is_ready())
    }

    pub fn settle(&mut self) {
        self.members.iter().for_each(|&member| {
            if !self.world.manager(member).is_ready() {
                self.world.settle(member);
            }
        });
    }

    /// In milliseconds: their move, and one whole update of the engine.
    pub fn tick(&mut self) -> f32 {
        milliseconds(|| {
            if let Some(velocity) = self.velocity {
                let graph = self.world.graph_mut();
                self.members
                    .iter()
                    .for_each(|&own| _ = graph[own].local_transform_mut().offset(velocity * TICK));
            }
            self.world.step(TICK)
        })
    }
}

pub fn milliseconds(act: impl FnOnce()) -> f32 {
    let start = Instant::now();
    act();
    start.elapsed().as_secs_f32() * 1000.0
}

pub fn median(mut values: Vec<f32>) -> f32 {
    math::percentile(&mut values, 0.5).unwrap()
}

/// The median tick of each crowd. They take turns, so that a busy moment of the machine hits all alike.
pub fn in_turn<const N: usize>(mut crowds: [&mut Crowd; N], ticks: usize) -> [f32; N] {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..ticks {
        crowds
            .iter_mut()
            .zip(&mut times)
            .for_each(|(crowd, times)| times.push(crowd.tick()));
    }
    times.map(median)
}
