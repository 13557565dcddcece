//! Tests of how well the doll's items sit on other bodies.
//!
//! To tailor an item is to reshape it for the body that wears it. `add_wearer_of_doll_items` adds a
//! bare character that wears the doll's items, tailored. `sunk` measures an item against a body:
//! `share` is the fraction of its area that is inside, `showing` the fraction with skin seen over
//! it, and `gap` its median distance from the skin, in metres. `World::body_copies_and_item_meshes`
//! gives two lists of meshes: the altered copies of the body's, and the items'.

use super::{BURLY, doll_items};
use std::path::{Path, PathBuf};
use tests::{
    prelude::*,
    wardrobe::{UNARMOURED_RIGS, third_party_rig},
};

/// How one item sits on one body.
struct Measures {
    item: String,
    /// The percentage of the item that is inside the body, in the bind pose.
    at_rest: f32,
    /// The same percentage in a frame of the run.
    running: f32,
    /// The item's median distance from the skin in the bind pose, in body heights.
    gap: f32,
}

/// Puts each of the doll's items on `body` in turn, and measures how it sits.
fn measure(world: &mut World, body: &Path) -> Vec<Measures> {
    /// Takes every item off, and all that the body comes with.
    const BARE: &str =
        "hair=none; cloth=none; pants=none; shoes=none; hat=none; eyes=none; back=none";

    let [standing, running] = [(); 2].map(|()| world.add_wearer_with_held_slots(body));
    world.add(running, Springs::default());
    world.hold_in_bind_pose(standing);
    let clip_fraction = 0.25;
    world.hold_in_run(running, clip_fraction);
    let height = world.height(&world.body_meshes(standing));
    let mut measures = Vec::new();

    for (slot, item) in doll_items(world) {
        let [at_rest, running] = [standing, running].map(|character| {
            world.wear(character, BARE);
            world.equip(character, slot.clone(), item.path.clone());
            world.run(1);
            assert_eq!(world.manager(character).problems(), [], "{body:?}");
            world.measure_sinking(character)
        });
        measures.push(Measures {
            item: item.name,
            at_rest: at_rest.share * 100.0,
            running: running.share * 100.0,
            gap: at_rest.gap / height,
        });
    }

    world.graph_mut().remove_node(standing);
    world.graph_mut().remove_node(running);
    measures
}

/// Each of the doll's items must sit on each body nearly as well as it does on her.
fn all_fit(world: &mut World, bodies: impl IntoIterator<Item = PathBuf>) {
    let hers = measure(world, DOLL.as_ref());
    let mut faults = Vec::new();
    // This guards against a catalog that lists too little to prove anything.
    assert!(hers.len() > 25);

    for body in bodies {
        for (theirs, hers) in measure(world, &body).iter().zip(&hers) {
            let rest_excess = theirs.at_rest - hers.at_rest;
            let run_excess = theirs.running - hers.running;
            let gap_ratio = theirs.gap / hers.gap;
            let line = format!(
                "{:?} {}: rest {rest_excess:+.1}, run {run_excess:+.1}, gap {gap_ratio:.2}",
                body.file_name().unwrap(),
                theirs.item
            );
            println!("{line}");
            // The excesses are in percentage points.
            if rest_excess > 2.0 || run_excess > 8.0 || gap_ratio > 2.0 {
                faults.push(line);
            }
        }
    }

    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn her_wardrobe_fits_our_other_body_in_any_size_and_with_any_names() {
    let mut world = World::shipped();
    let mut count = 0;
    let mut giant = Glb::read(std::path::absolute(BURLY).unwrap()).renamed(|_| {
        count += 1;
        format!("Bone.{count:03}")
    });

    giant.json["animations"] = json!([]);
    let roots = std::mem::replace(&mut giant.json["scenes"][0]["nodes"], json!([]));
    // The new root makes it four times as large, and turns it half round.
    giant.add_node(
        None,
        json!({ "scale": [4, 4, 4], "rotation": [0, 1, 0, 0], "children": roots }),
    );
    let giant = giant.write(world.path("giant.glb"));
    all_fit(&mut world, [BURLY.into(), giant]);
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn her_wardrobe_fits_other_peoples_bodies() {
    all_fit(&mut World::shipped(), UNARMOURED_RIGS.map(third_party_rig));
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn her_wardrobe_fits_the_skin_that_is_made_under_other_peoples_clothes() {
    let bodies = [
        "godette-vrm/Godette.vrm",
        "quaternius-modular-women/Adventurer.gltf",
    ];
    all_fit(&mut World::shipped(), bodies.map(third_party_rig));
}

/// Those of the doll's items of which `character` has a model of its own.
fn modelled_for(world: &World, character: &str) -> Vec<(Slot, Item)> {
    let catalog = Catalog::list(&world.executor.resource_manager, Catalog::DEFAULT_FOLDER);
    let mut items = doll_items(world);
    items.retain(|(slot, item)| catalog.item(character, slot, &item.name).is_some());
    // This guards against a catalog that lists too little to prove anything.
    assert!(items.len() > 25);
    items
}

#[test]
fn on_burly_her_items_are_where_his_own_are() {
    let mut world = World::shipped();
    let [hers, his] = [(); 2].map(|()| world.add_wearer_of_doll_items(BURLY));
    *world.manager(his).tailor = false;
    let mut faults = Vec::new();

    for (slot, item) in modelled_for(&world, "burly") {
        world.wear(hers, "");
        world.wear(his, "");
        world.equip(hers, slot.clone(), item.path);
        world.equip(his, slot, item.name.as_str());
        world.run(1);
        let (_, her_meshes) = world.body_copies_and_item_meshes(hers);
        let (_, his_meshes) = world.body_copies_and_item_meshes(his);
        // His item stands in for the body, so the gap is the distance between the two items.
        let apart_mm = sunk(world.graph(), &his_meshes, &her_meshes).gap * 1000.0;
        println!("{}: {apart_mm:.1} mm", item.name);
        if apart_mm > 4.0 {
            faults.push((item.name, apart_mm));
        }
    }

    assert_eq!(faults, []);
}

#[test]
fn an_item_that_fits_is_left_as_it_was_made() {
    let mut world = World::shipped();
    let twin = world.copy_file(DOLL, "twin.glb");
    for (body, name) in [
        (DOLL.into(), "doll"),
        (BURLY.into(), "burly"),
        (twin, "doll"),
    ] {
        let [tailored, plain] = [(); 2].map(|()| world.add_wearer_of_doll_items(&body));
        *world.manager(plain).tailor = false;
        let mut looks: Vec<_> = modelled_for(&world, name)
            .iter()
            .map(|(slot, item)| format!("{slot}={}", item.name))
            .collect();
        looks.extend(
            [
                "hair=bob; cloth=hoodie; pants=jeans; shoes=sneakers",
                "cloth=blazer; pants=cargo_pants",
            ]
            .map(String::from),
        );

        let mut changed: Vec<String> = Vec::new();
        for look in looks {
            let [tailored_points, plain_points] = [tailored, plain].map(|character| {
                world.wear(character, &look);
                world.vertices(character)
            });
            if tailored_points != plain_points {
                changed.push(look);
            }
        }
        assert_eq!(changed, [""; 0], "{body:?}");
    }
}

#[test]
fn with_no_body_to_go_by_an_item_is_let_out() {
    let mut world = World::shipped();
    let burly = world.add_wearer_of_doll_items(BURLY);
    for (slot, file) in [
        (Slot::Cloth, "cloth/hoodie.glb"),
        (Slot::Pants, "pants/jeans.glb"),
    ] {
        // Outside the doll's folder, nothing says which body the item was modelled on.
        let stray = world.copy_file(format!("data/characters/doll/{file}"), file);
        let [before, after] = [false, true].map(|tailor| {
            *world.manager(burly).tailor = tailor;
            world.wear(burly, "");
            world.equip(burly, slot.clone(), stray.clone());
            world.run(1);
            world.measure_sinking(burly).showing
        });
        assert!(
            before > 0.4 && after < 0.01,
            "{file}: from {before} to {after}"
        );
    }
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn a_packs_own_outfit_clears_its_larger_body() {
    let mut world = World::shipped();
    // The first of these bodies is the superhero from the peasant outfit's pack.
    let hero = world.add_wearer_of_doll_items(third_party_rig(UNARMOURED_RIGS[0]));
    for (slot, part) in [
        (Slot::Cloth, "Body"),
        (Slot::Pants, "Legs"),
        (Slot::Shoes, "Feet"),
    ] {
        world.equip(
            hero,
            slot,
            third_party_rig(&format!(
                "quaternius-universal-gltf/Male_Peasant_{part}.gltf"
            )),
        );
    }

    for phase in [0.0, 0.25, 0.5, 0.75] {
        world.hold_in_run(hero, phase);
        let sunk = world.measure_sinking(hero);
        let skin = world.body_meshes(hero);
        let (_, items) = world.body_copies_and_item_meshes(hero);
        let human_size = 1.0;
        // `seen` is the fraction of the items' pixels in which skin pokes through. The third list
        // is for other faces that could hide both.
        let seen = tests::views::shows_through(
            [
                &world.mesh_triangles(&skin),
                &world.mesh_triangles(&items),
                &[],
            ],
            human_size,
        );
        println!("{sunk:?}, seen {seen}");
        assert!(
            sunk.showing < 0.005 && seen < 0.0003,
            "{phase}: {sunk:?}, {seen}"
        );
    }

    assert_eq!(world.manager(hero).problems(), []);
}

#[test]
fn sunk_is_what_a_plain_winding_number_gives() {
    let mut world = World::shipped();
    let burly = world.add_wearer_of_doll_items(BURLY);
    *world.manager(burly).tailor = false;
    world.equip(burly, Slot::Cloth, "data/characters/doll/cloth/hoodie.glb");
    world.run(1);
    let body = world.mesh_triangles(&world.body_meshes(burly));
    let (_, item_meshes) = world.body_copies_and_item_meshes(burly);
    let item = world.mesh_triangles(&item_meshes);

    // Seen from inside a closed mesh, its faces' solid angles sum to 4 pi. From outside, to 0.
    let is_inside = |point: Vec3| {
        let solid_angle = |face: &[Vec3; 3]| {
            let [a, b, c] = face.map(|corner| (corner - point).normalize());
            2.0 * a
                .dot(&b.cross(&c))
                .atan2(1.0 + a.dot(&b) + b.dot(&c) + c.dot(&a))
        };
        body.iter().map(solid_angle).sum::<f32>() > std::f32::consts::TAU
    };

    let mut inside = 0.0;
    let mut all = 0.0;
    for [a, b, c] in item {
        let area = (b - a).cross(&(c - a));
        all += area.norm();
        // `Sunk` counts only what is over 2 mm deep, so the sample is moved out by that much.
        let sample = (a + b + c) / 3.0 + area.normalize() * 0.002;
        if is_inside(sample) {
            inside += area.norm();
        }
    }

    let measured = world.measure_sinking(burly).share;
    assert!(
        measured > 0.4 && (measured - inside / all).abs() < 0.04,
        "{measured} and {}",
        inside / all
    );
}
