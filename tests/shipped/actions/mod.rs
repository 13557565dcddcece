//! Stances, items in both hands, aiming and faces.

mod faces;
mod hands;
mod smoothness;
mod stances;

use std::path::{Path, PathBuf};
use tests::{prelude::*, wardrobe::third_party_rig};

/// Ticks per second.
const RATES: [f32; 3] = [30.0, 60.0, 144.0];
const BURLY: &str = "data/characters/burly/burly.glb";
const KNIGHT: &str = "kaykit-adventurers/Knight.glb";
const QUATERNIUS_CLIPS: &str = "quaternius-animation-library/AnimationLibrary_Godot_Standard.gltf";
const SUPERHERO: &str = "quaternius-universal-gltf/Superhero_Male_FullBody.gltf";

/// Other people's bodies, of unlike builds, formats and bone axes.
fn downloads() -> [PathBuf; 6] {
    [
        SUPERHERO,
        KNIGHT,
        "godette-vrm/Godette.vrm",
        "kenney-animated/characterLargeMale.fbx",
        "valid-avatar/AIAN_F_1_Busi.glb",
        "quaternius-modular-women/Adventurer.gltf",
    ]
    .map(third_party_rig)
}

/// A character of 1.7 m on a floor, with all its scripts. It starts at the origin, and faces +Z.
struct Hero {
    world: World,
    node: Handle<Node>,
    /// The length of a tick.
    dt: f32,
    /// How its node is moved in each tick.
    velocity: Vec3,
}

impl Hero {
    fn new(body: impl AsRef<Path>) -> Self {
        let mut world = World::shipped();
        world.add_floor(2.0);
        let node = world.character(body);
        let resources = world.executor.resource_manager.clone();
        dollworks::make_character(world.graph_mut(), node, &resources).unwrap();
        let mut locomotion = Locomotion::default();
        *locomotion.height = 1.7;
        world.add(node, locomotion);
        world.settle(node);
        world.wait_until(|world| world.script::<Locomotion>(node).is_ready());
        Self {
            world,
            node,
            dt: TICK,
            velocity: Vec3::zeros(),
        }
    }

    fn locomotion(&mut self) -> &mut Locomotion {
        self.world.script(self.node)
    }

    fn clips(&mut self) -> &mut ClipPlayer {
        self.world.script(self.node)
    }

    /// Adds a file to its Clip Player's Files, and waits for that.
    fn list_file(&mut self, file: impl AsRef<Path>) {
        let model = self.world.load_model(file).ok();
        self.clips().files.push(model);
        self.run(0.1);
    }

    fn clip_of(&mut self, wanted: Motion) -> String {
        let mut clips = self.locomotion().clips();
        clips
            .find(|&(motion, _)| motion == wanted)
            .unwrap()
            .1
            .into()
    }

    fn position(&self, bone: &str) -> Vec3 {
        self.world.position(self.node, bone)
    }

    fn run(&mut self, seconds: f32) {
        self.watch(seconds, |_| {});
    }

    /// Runs for some seconds, and calls `after_tick` after each tick.
    fn watch(&mut self, seconds: f32, mut after_tick: impl FnMut(&mut Self)) {
        for _ in 0..(seconds / self.dt).round() as usize {
            let step = self.velocity * self.dt;
            self.world.graph_mut()[self.node]
                .local_transform_mut()
                .offset(step);
            self.world.step(self.dt);
            after_tick(self);
        }
    }

    fn wield(&mut self, item: impl Into<ItemRef>) {
        self.world.equip(self.node, weapon_slot(), item);
    }

    /// The messages of all its scripts' problems.
    fn problems(&self) -> Vec<String> {
        let problems = dollworks::tooling::problems(self.world.graph(), self.node);
        problems
            .into_iter()
            .map(|problem| problem.message)
            .collect()
    }
}

fn weapon_slot() -> Slot {
    Slot::named("Weapon")
}
