//! Ordinary game code at the places where features meet: nothing may fly away, vanish or be lost.

mod budgets;
mod first_frames;
mod floors;
mod gravity;
mod loot;
mod mending;
mod packing;
mod reloads;
mod saves;
mod shots;
mod space;
mod time;

use fyrox::scene::{base::BaseBuilder, pivot::PivotBuilder};
use tests::prelude::*;

/// A second body, which is broader than the doll.
const BURLY: &str = "data/characters/burly/burly.glb";
/// The prefab of the item "hoodie".
const HOODIE: &str = "data/characters/doll/cloth/hoodie.rgs";

/// Returns a world with a floor at height 0, and that floor's rigid body.
fn world_and_floor() -> (World, Handle<Node>) {
    let mut world = World::shipped();
    let thickness_metres = 2.0;
    let floor = world.add_floor(thickness_metres);
    (world, floor)
}

fn world_with_floor() -> World {
    let (world, _floor) = world_and_floor();
    world
}

fn add_pivot(world: &mut World) -> Handle<Node> {
    PivotBuilder::new(BaseBuilder::new())
        .build(world.graph_mut())
        .to_base()
}

/// Adds a doll with a default ragdoll.
fn add_mortal(world: &mut World) -> Handle<Node> {
    world.add_ragdoll_character(DOLL, Seed(1))
}

/// Adds a doll that Locomotion animates.
fn add_walker(world: &mut World) -> Handle<Node> {
    let character = world.character(DOLL);
    world.add(character, Locomotion::default());
    character
}

fn move_by(world: &mut World, node: Handle<Node>, offset: Vec3) {
    world.graph_mut()[node].local_transform_mut().offset(offset);
}

/// The middle of a body that has a ragdoll, in the world.
fn body_centre(world: &World, character: Handle<Node>) -> Vec3 {
    world.controller(character).centre(world.graph())
}

/// The Y of the lowest point of any limb.
fn lowest_y(world: &World, character: Handle<Node>) -> f32 {
    let limbs = world.limb_capsules(character);
    limbs.iter().map(Capsule::bottom).fold(f32::MAX, f32::min)
}

fn drawn_vertex_count(world: &World, character: Handle<Node>) -> usize {
    world.draw_calls(character).iter().map(Vec::len).sum()
}

fn kill_and_let_freeze(world: &mut World, character: Handle<Node>) {
    world.ragdoll(character).kill();
    world.run_until_frozen(character);
}

/// A Crowd Budget that packs, and the camera that it goes by.
struct Packing {
    camera: Handle<Node>,
    budget: Handle<Node>,
}

impl Packing {
    /// Adds both. The camera is 100 m from the origin, so every body there gets packed.
    fn of_all(world: &mut World) -> Self {
        let camera = world.add_camera(Vec3::new(0.0, 1.7, -100.0), Vec3::z());
        let budget = world.add_budget_packing_after(0.5);
        *world.script::<CrowdBudget>(budget).pack_below_size = 0.06;
        Self { camera, budget }
    }

    /// Brings the camera so near that the living are unpacked.
    fn come_near(&self, world: &mut World) {
        world.place(self.camera, Vec3::new(0.0, 1.7, -4.0));
        world.run(10);
    }
}

#[track_caller]
fn run_until_packed(world: &mut World, character: Handle<Node>) {
    world.wait_for_files();
    world.run(100);
    assert!(is_packed(world.graph(), character), "it is not packed");
}

/// Copies a model out of the project under a new name, and adds it to the character's catalog.
fn drop_in(world: &mut World, character: Handle<Node>, model: &str, name: &str) -> Arrival {
    let file = DropIn::open(
        &world.executor.resource_manager,
        world.copy_file(model, name),
    );
    let mut arrival = None;
    world.wait_until(|world| {
        let resources = &world.executor.resource_manager;
        if let std::task::Poll::Ready(result) = file.add_for(world.graph(), character, resources) {
            arrival = Some(result.unwrap());
        }
        arrival.is_some()
    });
    arrival.unwrap()
}

/// Two frozen corpses, of which one lies on the other.
struct Pile {
    lower: Handle<Node>,
    upper: Handle<Node>,
}

impl Pile {
    fn add(world: &mut World) -> Self {
        let lower = world.add_ragdoll_character(DOLL, Seed(1));
        let upper = world.add_ragdoll_character(DOLL, Seed(2));
        world.ragdoll(lower).kill_with(Blast::default());
        world.run_until_frozen(lower);

        let mut posture = world.controller(lower).posture(world.graph()).unwrap();
        posture.centre[1] += 0.8;
        world.ragdoll(upper).set_posture(posture);
        world.run(3);
        world.ragdoll(upper).wake();
        world.run_until_frozen(upper);
        Self { lower, upper }
    }
}
