//! Held, living and dropped items, on the art that ships.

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

const BURLY: &str = "data/characters/burly/burly.glb";
const SWORD: &str = "data/characters/shared/weapon/sword.glb";
const HAT: &str = "data/characters/shared/hat/straw_hat.glb";

fn weapon() -> Slot {
    Slot::named("Weapon")
}

/// A game's own script.
#[derive(Clone, Debug, Default, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a502")]
struct Torch {
    fuel: u32,
    ticks: u32,
    light: Handle<Node>,
}

impl ScriptTrait for Torch {
    fn on_update(&mut self, _: &mut ScriptContext) -> GameResult {
        self.ticks += 1;
        Ok(())
    }
}

fn stage() -> World {
    let mut world = World::shipped();
    world
        .executor
        .serialization_context
        .script_constructors
        .add::<Torch>("Torch");
    world.add_floor(2.0);
    world
}

/// A sword with a script on its root, and a light called Flame.
fn torch(world: &World) -> PathBuf {
    world.prefab_with("torch.rgs", SWORD, |graph, root| {
        let light =
            PointLightBuilder::new(BaseLightBuilder::new(BaseBuilder::new().with_name("Flame")))
                .build(graph);
        graph[light]
            .local_transform_mut()
            .set_position(Vec3::new(-0.029, 0.092, 0.0));
        graph.link_nodes(light, root);
        graph[root].add_script(Outfit::new(weapon()));
        graph[root].add_script(Torch {
            fuel: 7,
            ticks: 0,
            light: light.to_base(),
        });
    })
}

fn worn_points(world: &mut World, character: Handle<Node>) -> Vec<Vec3> {
    world.run(1);
    let meshes = world.worn(character).1;
    world.points(&meshes)
}

fn last_problem(world: &mut World, character: Handle<Node>) -> Problem {
    world.settle(character);
    world.manager(character).problems().last().unwrap().clone()
}

fn on_ground(world: &World) -> Vec<Handle<Node>> {
    world
        .graph()
        .pair_iter()
        .filter(|own| own.1.has_script::<DroppedItem>())
        .map(|own| own.0)
        .collect()
}

fn node_of(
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

fn bounds(points: &[Vec3]) -> (Vec3, Vec3) {
    points
        .iter()
        .fold((points[0], points[0]), |(least, most), point| {
            (least.inf(point), most.sup(point))
        })
}
