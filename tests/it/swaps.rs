//! A body keeps what the game has given it, through every change of clothes.

use fyrox::scene::{base::BaseBuilder, collider::BitMask, pivot::PivotBuilder};
use tests::prelude::*;

#[test]
fn a_character_stays_in_view_when_a_node_under_its_bones_goes() {
    for ticks in [None, Some(1)] {
        let mut world = World::default();
        let character = world.character(DOLL);
        let (trinket, hand) = (
            PivotBuilder::new(BaseBuilder::new()).build(world.graph_mut()),
            world.bone(character, "LeftHand"),
        );
        world.graph_mut().link_nodes(trinket, hand);
        world.dress(character, &OUTFIT);
        let (twin, least) = (world.character(DOLL), world.triangles(character) / 2);

        world.manager(character).equip(Slot::Cloth, "blazer");
        ticks.into_iter().for_each(|ticks| world.run(ticks));
        world.graph_mut().remove_node(trinket);
        world.wait_until(|world| {
            assert!(world.triangles(character) > least);
            world.manager(character).is_ready()
        });
        world.dress(twin, &["bob", "blazer", "jeans", "sneakers"]);
        [character, twin]
            .into_iter()
            .for_each(|one| world.play(one, "run", 0.2, 0.0));
        assert_same_points(
            &world.vertices(character),
            &world.vertices(twin),
            0.1,
            "after the swap",
        );
    }
}

#[test]
fn bodies_that_are_asked_for_and_never_shown_do_not_pile_up() {
    let mut world = World::default();
    let character = world.character(DOLL);
    world.dress(character, &[]);
    let _loaded = world.load_model("data/characters/burly/burly.glb").unwrap();
    let slow = Stalled::new(
        &world
            .load_model("data/characters/burly/hair/curls.rgs")
            .unwrap(),
    );
    let (before, mut counts) = (world.node_count(), Vec::new());
    for _ in 0..4 {
        for look in ["doll", "burly; hair=curls"] {
            world
                .manager(character)
                .request(EquipmentMessage::ApplyLook(look.parse().unwrap()));
        }
        world.run(2);
        counts.push(world.node_count());
    }
    slow.finish();
    world.settle(character);
    assert!(counts[0] > before, "no second body was waiting");
    assert_eq!(
        (counts[3], world.look(character)),
        (counts[0], "burly; hair=curls".into())
    );
}

#[test]
fn a_body_keeps_its_render_mask_when_cut_combined_copied_or_saved() {
    let hidden = BitMask::none().with(3);
    for (combine, is_set_first) in [(false, true), (true, true), (false, false)] {
        let mut world = World::default();
        let character = world.character(DOLL);
        let body: Vec<_> = world
            .drawn(character)
            .iter()
            .map(|mesh| mesh.handle())
            .collect();
        let set = |world: &mut World| {
            body.iter()
                .for_each(|&mesh| *world.graph_mut()[mesh].render_mask = hidden)
        };
        if is_set_first {
            set(&mut world);
        }
        world.dress(character, &OUTFIT);
        let all = world.triangles(character);
        if !is_set_first {
            set(&mut world);
        }
        *world.manager(character).combine = combine;
        world.manager(character).refresh();
        let twin = is_set_first.then(|| world.copy_node(character));
        let clothes: usize = ["hair/bob", "cloth/hoodie", "pants/jeans", "shoes/sneakers"]
            .map(|item| {
                let item = world.spawn(format!("data/characters/doll/{item}.glb"));
                world.triangles(item)
            })
            .iter()
            .sum();
        for is_saved in [false, true] {
            if is_saved {
                world.save_and_load();
            }
            for one in twin.into_iter().chain([character]) {
                world.settle(one);
                let seen = world
                    .drawn(one)
                    .into_iter()
                    .filter(|mesh| *mesh.render_mask != hidden);
                let seen: usize = seen
                    .flat_map(Mesh::surfaces)
                    .map(|surface| surface.data().data_ref().geometry_buffer.len())
                    .sum();
                assert_eq!(
                    (seen, world.triangles(one)),
                    (clothes, all),
                    "{combine} {is_set_first} {is_saved}"
                );
            }
        }
    }
}

#[test]
fn a_mesh_that_is_a_joint_of_its_own_skin_is_cut_and_combined_like_any_other() {
    let mut world = World::with_floor();
    let mut glb = Glb::read(case("body.glb"));
    let skinned = glb
        .list("nodes")
        .iter()
        .position(|node| node.get("skin").is_some())
        .unwrap();
    let hips = glb.json["skins"][0]["joints"][0].as_u64().unwrap() as usize;
    for key in ["mesh", "skin"] {
        glb.json["nodes"][hips][key] = glb.json["nodes"][skinned]
            .as_object_mut()
            .unwrap()
            .remove(key)
            .unwrap();
    }
    let pair =
        [glb.write(world.path("own.glb")), case("body.glb")].map(|body| world.mortal(body, 1));
    let bare = world.triangles(pair[0]);
    for combine in [false, true] {
        let [own, plain] = pair.map(|one| {
            if !combine {
                world.dress(one, &[]);
            }
            *world.manager(one).combine = combine;
            world.equip(one, Slot::Cloth, case("coat.glb"));
            (world.triangles(one), world.drawn(one).len())
        });
        let coat = world.spawn(case("coat.glb"));
        assert!(
            own == plain && own.0 < bare + world.triangles(coat),
            "{own:?} {plain:?}"
        );
    }
}

#[test]
fn each_kind_of_model_has_one_loader() {
    let world = World::default();
    let loaders = world.executor.resource_manager.state().loaders.clone();
    for extension in dollworks::import::MODEL_EXTENSIONS {
        assert_eq!(
            loaders
                .lock()
                .iter()
                .filter(|loader| loader.supports_extension(extension))
                .count(),
            1
        );
    }
}
