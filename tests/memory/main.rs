//! The caches stay within their bytes, however many looks a large body has worn.

use tests::{
    heap::{Counter, kibibytes, set_counting},
    prelude::*,
};

#[global_allocator]
static ALLOCATOR: Counter = Counter;

/// The doll, with a slab of 100,000 more triangles in her skin that no clothes cover.
fn large_body() -> Glb {
    const SIDE: usize = 225;
    let mut glb = Glb::read(DOLL);
    let primitive = glb.primitive(0).clone();
    let bytes = |glb: &Glb, accessor: &serde_json::Value| {
        let view = &glb.json["bufferViews"][glb.json["accessors"]
            [accessor.as_u64().unwrap() as usize]["bufferView"]
            .as_u64()
            .unwrap() as usize];
        glb.bin[view["byteOffset"].as_u64().unwrap_or(0) as usize..]
            [..view["byteLength"].as_u64().unwrap() as usize]
            .to_vec()
    };
    let mut count = 0;
    for (name, accessor) in primitive["attributes"].as_object().unwrap() {
        let (mut own, index) = (bytes(&glb, accessor), accessor.as_u64().unwrap() as usize);
        count = glb.json["accessors"][index]["count"].as_u64().unwrap() as usize;
        let first = own[..own.len() / count].to_vec();
        for at in 0..SIDE * SIDE {
            let position =
                [(at % SIDE) as f32 * 1e-3, (at / SIDE) as f32 * 1e-3, -1.0].map(f32::to_le_bytes);
            own.extend(if name == "POSITION" {
                position.as_flattened()
            } else {
                &first
            });
        }
        glb.json["accessors"][index]["bufferView"] = glb.view(&own).into();
        glb.json["accessors"][index]["count"] = (count + SIDE * SIDE).into();
    }
    let mut indices = bytes(&glb, &primitive["indices"]);
    for at in (0..SIDE * (SIDE - 1))
        .filter(|at| at % SIDE != SIDE - 1)
        .map(|at| at + count)
    {
        indices.extend(
            [at, at + 1, at + SIDE, at + 1, at + SIDE + 1, at + SIDE]
                .iter()
                .flat_map(|&index| u16::try_from(index).unwrap().to_le_bytes()),
        );
    }
    let accessor = json!({ "bufferView": glb.view(&indices), "componentType": 5123, "count": indices.len() / 2, "type": "SCALAR" });
    glb.primitive(0)["indices"] = glb.push("accessors", accessor).into();
    glb
}

#[test]
fn two_hundred_looks_on_a_large_body() {
    set_counting(true);
    let mut world = World::default();
    let character = world.character(large_body().write(world.path("large.glb")));
    assert!(world.triangles(character) > 100_000);
    world.dress(character, &[]);
    let catalog = Catalog::list(&world.executor.resource_manager, Catalog::DEFAULT_FOLDER);
    let (before, mut random) = (kibibytes(), StdRng::seed_from_u64(1));
    for (combine, most) in [(false, 150.0), (true, 400.0)] {
        *world.manager(character).combine = combine;
        let mut seen = std::collections::BTreeSet::new();
        while seen.len() < 200 {
            for slot in Slot::DEFAULTS {
                let item = catalog
                    .items("doll", &slot)
                    .choose(&mut random)
                    .unwrap()
                    .path
                    .clone();
                world.manager(character).equip(slot.clone(), item);
                (0..random.gen_range(0..3))
                    .for_each(|_| world.manager(character).next_variant(slot.clone()));
            }
            world.settle(character);
            seen.insert(world.look(character));
        }
        let megabytes = (kibibytes() - before) * 1024.0 / 1e6;
        println!("200 looks, combined {combine}: {megabytes:.0} MB");
        assert!(megabytes < most && world.manager(character).problems().is_empty());
    }
}
