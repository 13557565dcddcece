//! How well the doll's items sit on other bodies.

use super::{BURLY, wardrobe};
use std::path::{Path, PathBuf};
use tests::{
    prelude::*,
    wardrobe::{UNARMOURED, rig},
};

struct Measures {
    item: String,
    /// In points of a hundred.
    at_rest: f32,
    running: f32,
    /// In body heights.
    gap: f32,
}

fn measure(world: &mut World, body: &Path) -> Vec<Measures> {
    let [standing, running] = [(); 2].map(|()| world.customer(body));
    world.add(running, Springs::default());
    world.hold_in_bind_pose(standing);
    world.hold_in_run(running, 0.25);
    let height = world.height(&world.skin(standing));
    let measures = wardrobe(world).into_iter().map(|(slot, item)| {
        let [at_rest, running] = [standing, running].map(|character| {
            world.wear(character, "");
            world.equip(character, slot.clone(), item.path.clone());
            world.run(1);
            assert_eq!(world.manager(character).problems(), [], "{body:?}");
            world.sunk(character)
        });
        Measures {
            item: item.name,
            at_rest: at_rest.share * 100.0,
            running: running.share * 100.0,
            gap: at_rest.gap / height,
        }
    });
    let measures = measures.collect();
    [standing, running]
        .into_iter()
        .for_each(|character| world.graph_mut().remove_node(character));
    measures
}

fn all_fit(world: &mut World, bodies: impl IntoIterator<Item = PathBuf>) {
    let (hers, mut faults) = (measure(world, DOLL.as_ref()), Vec::new());
    assert!(hers.len() > 25);
    for body in bodies {
        for (own, hers) in measure(world, &body).iter().zip(&hers) {
            let (rest, run, gap) = (
                own.at_rest - hers.at_rest,
                own.running - hers.running,
                own.gap / hers.gap,
            );
            let line = format!(
                "{:?} {}: rest {rest:+.1}, run {run:+.1}, gap {gap:.2}",
                body.file_name().unwrap(),
                own.item
            );
            println!("{line}");
            faults.extend((rest > 2.0 || run > 8.0 || gap > 2.0).then_some(line));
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
    all_fit(&mut World::shipped(), UNARMOURED.map(rig));
}

/// Those of her items of which a character has a model of its own.
fn modelled_for(world: &World, character: &str) -> Vec<(Slot, Item)> {
    let catalog = Catalog::list(&world.executor.resource_manager, Catalog::DEFAULT_FOLDER);
    let mut items = wardrobe(world);
    items.retain(|(slot, item)| catalog.item(character, slot, &item.name).is_some());
    assert!(items.len() > 25);
    items
}

#[test]
fn on_burly_her_items_are_where_his_own_are() {
    let mut world = World::shipped();
    let [hers, his] = [(); 2].map(|()| world.customer(BURLY));
    *world.manager(his).tailor = false;
    let mut faults = Vec::new();
    for (slot, item) in modelled_for(&world, "burly") {
        [hers, his]
            .into_iter()
            .for_each(|character| world.wear(character, ""));
        world.equip(hers, slot.clone(), item.path);
        world.equip(his, slot, item.name.as_str());
        world.run(1);
        let (hers, his) = (world.worn(hers).1, world.worn(his).1);
        let apart = sunk(world.graph(), &his, &hers).gap * 1000.0;
        println!("{}: {apart:.1} mm", item.name);
        faults.extend((apart > 4.0).then_some((item.name, apart)));
    }
    assert_eq!(faults, []);
}

#[test]
fn an_item_that_fits_is_left_as_it_was_made() {
    let mut world = World::shipped();
    let twin = world.copy(DOLL, "twin.glb");
    for (body, name) in [
        (DOLL.into(), "doll"),
        (BURLY.into(), "burly"),
        (twin, "doll"),
    ] {
        let [tailored, plain] = [(); 2].map(|()| world.customer(&body));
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
        let changed = looks.into_iter().filter(|look| {
            let [tailored, plain] = [tailored, plain].map(|character| {
                world.wear(character, look);
                world.vertices(character)
            });
            tailored != plain
        });
        assert_eq!(changed.collect::<Vec<_>>(), [""; 0], "{body:?}");
    }
}

#[test]
fn with_no_body_to_go_by_an_item_is_let_out() {
    let mut world = World::shipped();
    let burly = world.customer(BURLY);
    for (slot, file) in [
        (Slot::Cloth, "cloth/hoodie.glb"),
        (Slot::Pants, "pants/jeans.glb"),
    ] {
        let stray = world.copy(format!("data/characters/doll/{file}"), file);
        let [before, after] = [false, true].map(|tailor| {
            *world.manager(burly).tailor = tailor;
            world.wear(burly, "");
            world.equip(burly, slot.clone(), stray.clone());
            world.run(1);
            world.sunk(burly).showing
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
    let hero = world.customer(rig(UNARMOURED[0]));
    for (slot, part) in [
        (Slot::Cloth, "Body"),
        (Slot::Pants, "Legs"),
        (Slot::Shoes, "Feet"),
    ] {
        world.equip(
            hero,
            slot,
            rig(&format!(
                "quaternius-universal-gltf/Male_Peasant_{part}.gltf"
            )),
        );
    }
    for share in [0.0, 0.25, 0.5, 0.75] {
        world.hold_in_run(hero, share);
        let sunk = world.sunk(hero);
        let (skin, items) = (world.skin(hero), world.worn(hero).1);
        let seen =
            tests::views::shows_through([&world.faces(&skin), &world.faces(&items), &[]], 1.0);
        println!("{sunk:?}, seen {seen}");
        assert!(
            sunk.showing < 0.005 && seen < 0.0003,
            "{share}: {sunk:?}, {seen}"
        );
    }
    assert_eq!(world.manager(hero).problems(), []);
}

#[test]
fn sunk_is_what_a_plain_winding_number_gives() {
    let mut world = World::shipped();
    let burly = world.customer(BURLY);
    *world.manager(burly).tailor = false;
    world.equip(burly, Slot::Cloth, "data/characters/doll/cloth/hoodie.glb");
    world.run(1);
    let (body, item) = (world.skin(burly), world.worn(burly).1);
    let (body, item) = (world.faces(&body), world.faces(&item));
    let is_inside = |at: Vec3| {
        let angle = |face: &[Vec3; 3]| {
            let [a, b, c] = face.map(|corner| (corner - at).normalize());
            2.0 * a
                .dot(&b.cross(&c))
                .atan2(1.0 + a.dot(&b) + b.dot(&c) + c.dot(&a))
        };
        body.iter().map(angle).sum::<f32>() > std::f32::consts::TAU
    };
    let (mut inside, mut all) = (0.0, 0.0);
    for [a, b, c] in item {
        let area = (b - a).cross(&(c - a));
        all += area.norm();
        inside += area.norm() * f32::from(is_inside((a + b + c) / 3.0 + area.normalize() * 0.002));
    }
    let measured = world.sunk(burly).share;
    assert!(
        measured > 0.4 && (measured - inside / all).abs() < 0.04,
        "{measured} and {}",
        inside / all
    );
}
