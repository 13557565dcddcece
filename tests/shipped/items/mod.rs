//! Tests of held items, items with scripts, and dropped items, on the art that ships.

mod dropping;
mod holding;
mod inventory;
mod living;

use fyrox::{
    core::{reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*},
    plugin::error::GameResult,
    scene::{base::BaseBuilder, light::BaseLightBuilder, light::point::PointLightBuilder},
    script::{ScriptContext, ScriptTrait},
};
use std::path::PathBuf;
use tests::prelude::*;

/// The body of a second character. The default one is called the doll.
const BURLY: &str = "data/characters/burly/burly.glb";
const SWORD: &str = "data/characters/shared/weapon/sword.glb";
const HAT: &str = "data/characters/shared/hat/straw_hat.glb";

fn weapon_slot() -> Slot {
    Slot::named("Weapon")
}

/// Stands for a script that a game puts on an item.
#[derive(Clone, Debug, Default, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a502")]
struct Torch {
    /// State that must last for as long as the item does.
    fuel: u32,
    /// How often the script has been updated.
    ticks: u32,
    /// A handle into the prefab, which must lead to the worn copy of that node.
    light: Handle<Node>,
}

impl ScriptTrait for Torch {
    fn on_update(&mut self, _: &mut ScriptContext) -> GameResult {
        self.ticks += 1;
        Ok(())
    }
}

/// A world with a floor, in which [`Torch`] can be saved and loaded.
fn world_for_items() -> World {
    let mut world = World::shipped();
    world
        .executor
        .serialization_context
        .script_constructors
        .add::<Torch>("Torch");
    let floor_thickness = 2.0;
    world.add_floor(floor_thickness);
    world
}

/// Writes a prefab of a sword with a [`Torch`] on its root, and a light called Flame.
fn write_torch_prefab(world: &World) -> PathBuf {
    world.prefab_with("torch.rgs", SWORD, |graph, root| {
        let light =
            PointLightBuilder::new(BaseLightBuilder::new(BaseBuilder::new().with_name("Flame")))
                .build(graph);
        // This is the grip of the doll's right hand, in the bone's space, which the sword is
        // modelled in.
        graph[light]
            .local_transform_mut()
            .set_position(Vec3::new(-0.029, 0.092, 0.0));
        graph.link_nodes(light, root);
        graph[root].add_script(Outfit::new(weapon_slot()));
        graph[root].add_script(Torch {
            fuel: 7,
            ticks: 0,
            light: light.to_base(),
        });
    })
}

/// Runs a tick, and returns the world-space vertices of the items that the character wears.
fn worn_points(world: &mut World, character: Handle<Node>) -> Vec<Vec3> {
    world.run(1);
    let (_, meshes) = world.body_copies_and_item_meshes(character);
    world.mesh_vertices(&meshes)
}

/// Waits for the character's requests to finish, and returns its manager's latest problem.
fn last_problem(world: &mut World, character: Handle<Node>) -> Problem {
    world.settle(character);
    world.manager(character).problems().last().unwrap().clone()
}

/// The nodes of all dropped items.
fn dropped_items(world: &World) -> Vec<Handle<Node>> {
    world
        .graph()
        .pair_iter()
        .filter(|(_, node)| node.has_script::<DroppedItem>())
        .map(|(handle, _)| handle)
        .collect()
}

/// Finds a node by name in the item that is worn in `slot`.
fn worn_item_node(
    world: &World,
    character: Handle<Node>,
    slot: &Slot,
    name: &str,
) -> Option<Handle<Node>> {
    world.graph()[character]
        .try_get_script::<EquipmentManager>()
        .unwrap()
        .node(world.graph(), slot, name)
}

/// The minimum and maximum corners of the box round the points.
fn bounds(points: &[Vec3]) -> (Vec3, Vec3) {
    points
        .iter()
        .fold((points[0], points[0]), |(min, max), point| {
            (min.inf(point), max.sup(point))
        })
}
