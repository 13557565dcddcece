//! Tests of bodies that come dressed, and of the awkward bodies and items that downloads have.
//!
//! A body's first outfit is the hair, clothes and props in its own model. The `traveller` is the doll
//! with hers, and with no skin under it.

mod awkward;
mod heads;
mod lending;
mod replacing;
mod tone;

use tests::prelude::*;

/// How the traveller's meshes are named.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Naming {
    /// After what they are, such as `Jeans`.
    Telling,
    /// `Mesh1`, `Mesh2` and so on.
    Numbered,
}

/// The absolute path of one of the awkward files, which this program's working directory lacks.
fn fault_file(name: &str) -> std::path::PathBuf {
    tests::stored::fixture(&format!("faults/{name}"))
}

/// A world whose catalog has the doll with a few items, and the traveller.
fn world_with_traveller(naming: Naming) -> World {
    let mut world = World::shipped();
    for file in [
        "doll/doll",
        "doll/hair/bob",
        "doll/cloth/tank_top",
        "doll/pants/shorts",
        "doll/shoes/sandals",
        "shared/hat/straw_hat",
        "shared/weapon/blaster",
    ] {
        world.copy_file(
            format!("data/characters/{file}.glb"),
            &format!("characters/{file}.glb"),
        );
    }
    let mut traveller = Glb::read(fault_file("traveller.glb"));
    if naming == Naming::Numbered {
        for (number, mesh) in [
            "Hair", "Hoodie", "Jeans", "Sneakers", "Helmet", "Sword", "Staff",
        ]
        .into_iter()
        .enumerate()
        {
            traveller.node(mesh)["name"] = format!("Mesh{number}").into();
        }
    }
    traveller.write(world.path("characters/traveller/traveller.glb"));
    world.rescan();
    world
}

/// Adds the named character of that catalog, in its rest pose. It borrows from all.
fn add_character(world: &mut World, name: &str) -> Handle<Node> {
    let character = world.character(world.path(&format!("characters/{name}/{name}.glb")));
    world.stop_clips(character);
    let mut manager = EquipmentManager::default();
    *manager.folder = world.path("characters").display().to_string();
    *manager.borrow_from = vec!["*".into()];
    for (slot, bone) in [("Hat", "Head"), ("Weapon", "RightHand")] {
        let mut settings = SlotSettings::new(Slot::named(slot));
        settings.bone = bone.into();
        manager.slots.push(settings);
    }
    world.add(character, manager);
    world.settle(character);
    world.run(1);
    character
}

/// The triangles that are drawn at or under a node, by the meshes whose names `is_wanted` accepts.
fn drawn_triangles(
    world: &World,
    root: Handle<Node>,
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<[Vec3; 3]> {
    let meshes = world.drawn_meshes(root).into_iter();
    let wanted: Vec<_> = meshes
        .filter(|mesh| is_wanted(mesh.name().trim_start_matches("Worn ")))
        .map(|mesh| mesh.handle())
        .collect();
    world.mesh_triangles(&wanted)
}

/// Whether a mesh of this name is drawn, as it is or as a worn copy.
fn draws(world: &World, root: Handle<Node>, mesh: &str) -> bool {
    !drawn_triangles(world, root, |name| name == mesh).is_empty()
}

/// How far a ray goes before it meets a triangle from either side.
fn distance_along(triangles: &[[Vec3; 3]], origin: Vec3, direction: Vec3) -> Option<f32> {
    let ray = fyrox::core::math::ray::Ray::new(origin, direction);
    let hits = triangles
        .iter()
        .filter_map(|triangle| ray.triangle_intersection_point(triangle));
    hits.map(|hit| (hit - origin).norm()).reduce(f32::min)
}

/// The corners of the box round some triangles.
fn bounds(triangles: &[[Vec3; 3]]) -> (Vec3, Vec3) {
    assert!(!triangles.is_empty());
    math::bounds(triangles.as_flattened().iter().copied())
}
