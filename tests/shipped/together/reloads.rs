//! Files that are reloaded or exported again, and settings that change in a running game.

use super::*;
use fyrox::material::{Material, MaterialResource};

/// Does what the engine does to each scene after any model file has been reloaded.
fn reload_some_model(world: &mut World) {
    world.scene_mut().resolve();
}

#[test]
fn reloading_a_model_leaves_hidden_skin_hidden_in_every_frame() {
    let mut world = world_with_floor();
    let doll = world.character(DOLL);
    world.dress(doll, &OUTFIT);
    let before = drawn_vertex_count(&world, doll);

    reload_some_model(&mut world);

    assert_eq!(drawn_vertex_count(&world, doll), before);
    world.run(5);
    assert_eq!(drawn_vertex_count(&world, doll), before);
}

#[test]
fn reloading_a_model_does_not_double_a_packed_body() {
    let mut world = world_with_floor();
    let packing = Packing::of_all(&mut world);
    let doll = add_walker(&mut world);
    world.dress(doll, &OUTFIT);
    let hand = world.bone(doll, "LeftHand");
    let unpacked_node_count = world.node_count();
    run_until_packed(&mut world, doll);
    let before = drawn_vertex_count(&world, doll);

    // An export of several files reloads them on ticks that follow each other.
    for _ in 0..3 {
        reload_some_model(&mut world);
        world.run(1);
        assert_eq!(drawn_vertex_count(&world, doll), before);
    }

    reload_some_model(&mut world);
    packing.come_near(&mut world);
    assert_eq!(drawn_vertex_count(&world, doll), before);
    assert_eq!(world.node_count(), unpacked_node_count);
    assert_eq!(world.bone(doll, "LeftHand"), hand);
}

#[test]
fn reloading_a_model_leaves_a_shared_part_on_its_host() {
    let mut world = world_with_floor();
    let doll = world.character(DOLL);
    world.stop_clips(doll);
    world.place(doll, Vec3::x() * 10.0);
    let wings = world.add_shared_part(doll, "data/characters/doll/back/butterfly_wings.glb");
    world.run(2);
    let before = world.vertices(wings);

    reload_some_model(&mut world);
    world.run(1);

    assert_points_within_mm(&before, &world.vertices(wings), 1.0, "the wings");
}

#[test]
fn a_new_material_or_visibility_of_the_body_shows_by_itself() {
    let mut world = world_with_floor();
    let doll = world.character(DOLL);
    world.dress(doll, &OUTFIT);
    let body_mesh = world.body_meshes(doll)[0];
    let material = MaterialResource::new_embedded(Material::standard());
    let is_material_drawn = |world: &World| {
        let meshes = world.drawn_meshes(doll);
        let mut surfaces = meshes.iter().flat_map(|mesh| mesh.surfaces());
        surfaces.any(|surface| *surface.material() == material)
    };

    let surfaces = world.graph_mut()[body_mesh].as_mesh_mut().surfaces_mut();
    surfaces[0].set_material(material.clone());
    world.settle(doll);
    assert!(is_material_drawn(&world));

    world.graph_mut()[body_mesh].set_visibility(false);
    world.settle(doll);
    assert!(!is_material_drawn(&world));
}

#[test]
fn a_change_to_slots_shows_by_itself_even_while_another_item_loads() {
    let mut world = world_with_floor();
    let doll = world.character(DOLL);
    world.dress(doll, &["bob"]);
    let hoodie = world.load_model(HOODIE).unwrap();

    world.manager(doll).slots[1].item = Some(hoodie.clone());
    world.settle(doll);
    assert_eq!(world.look(doll), "doll; cloth=hoodie; hair=bob");

    let stalled = Stalled::new(&hoodie);
    world.manager(doll).equip(Slot::Pants, "jeans");
    world.run(2);
    world.manager(doll).slots[0].item = None;
    world.run(2);
    stalled.finish();
    world.settle(doll);
    assert_eq!(world.look(doll), "doll; cloth=hoodie; pants=jeans");
}

#[test]
fn an_outfit_outlives_a_new_export_that_renames_its_meshes() {
    for names_its_mesh in [false, true] {
        let mut world = world_with_floor();
        let mut glb =
            Glb::read(std::path::absolute("data/characters/doll/cloth/robe.glb").unwrap());
        let nodes = glb.list("nodes");
        let mesh_node = nodes.iter().find(|node| node["mesh"].is_u64()).unwrap();
        let old_name = mesh_node["name"].as_str().unwrap().to_owned();
        let model = glb.write(world.path("gown.glb"));
        let mut outfit = Outfit::new(Slot::Cloth);
        *outfit.display_name = "Best gown".into();
        if names_its_mesh {
            *outfit.meshes = vec![old_name.clone()];
        }
        let prefab = world.prefab("gown.rgs", &model, outfit);

        glb.node(&old_name)["name"] = "Renamed".into();
        glb.write(model.clone());
        reload_and_wait(&mut world, &model);

        let doll = world.character(DOLL);
        world.dress(doll, &[]);
        world.equip(doll, Slot::Cloth, prefab);
        assert_eq!(world.manager(doll).problems(), []);
        let worn = world.manager(doll).worn(&Slot::Cloth).unwrap();
        assert_eq!(worn.display_name, "Best gown");
        let (_, item_meshes) = world.body_copies_and_item_meshes(doll);
        assert!(world.mesh_vertices(&item_meshes).len() > 100);
    }
}

/// Has the engine read a model's file again, and waits until it has the new contents.
fn reload_and_wait(world: &mut World, path: &std::path::Path) {
    let model = world.load_model(path).unwrap();
    let root_id = || {
        let data = model.data_ref();
        let graph = &data.get_scene().graph;
        graph[graph.get_root()].instance_id()
    };
    let old_root_id = root_id();
    let resources = &world.executor.resource_manager;
    resources
        .state()
        .reload_resource(model.clone().into_untyped());
    world.wait_until(|_| root_id() != old_root_id);
}

#[test]
fn a_dropped_in_body_is_freed_when_unused_and_can_be_worn_again_after_a_hot_reload() {
    let mut world = world_with_floor();
    let player = world.character(DOLL);
    world.dress(player, &[]);
    drop_in(&mut world, player, BURLY, "hero.glb");
    let is_loaded = |world: &World| {
        let resources = &world.executor.resource_manager;
        let path = std::path::Path::new("data/characters/hero/hero.glb");
        resources.state().find_by_path(path).is_some()
    };
    assert!(is_loaded(&world));

    // The engine frees a file that nobody has held for a minute.
    world.step(61.0);
    world.step(61.0);
    assert!(!is_loaded(&world));

    // A hot reload makes the engine list its files afresh.
    world.executor.resource_manager.update_or_load_registry();
    world.manager(player).set_character("hero");
    world.settle(player);
    assert_eq!(world.manager(player).character(), "hero");
    assert!(drawn_vertex_count(&world, player) > 1000);
}

#[test]
fn a_change_to_slots_neither_repeats_a_request_nor_holds_it_up() {
    let hair_after_next = |change_slots: fn(&mut [SlotSettings], usize)| {
        let mut world = world_with_floor();
        let doll = world.character(DOLL);
        world.dress(doll, &["bob", "hoodie", "jeans"]);
        let hoodie = Stalled::new(&world.load_model(HOODIE).unwrap());
        world.manager(doll).next(Slot::Hair);
        world.run(2);
        hoodie.finish();

        let mut tick = 0;
        world.wait_until(|world| {
            tick += 1;
            change_slots(&mut world.manager(doll).slots, tick);
            world.manager(doll).worn(&Slot::Hair).unwrap().name != "bob"
        });
        world.manager(doll).worn(&Slot::Hair).unwrap().name.clone()
    };

    let expected = hair_after_next(|_, _| {});
    assert_eq!(hair_after_next(|slots, _| slots[2].item = None), expected);
    assert_eq!(
        hair_after_next(|slots, tick| slots[1].layer = tick as i32),
        expected
    );
}
