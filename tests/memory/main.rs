//! Tests that the caches stay within their limits, however many looks a large body has worn.

use serde_json::Value;
use std::collections::BTreeSet;
use tests::{
    heap::{Counter, net_kibibytes, set_counting},
    prelude::*,
};

#[global_allocator]
static ALLOCATOR: Counter = Counter;

/// The vertices along each side of a square slab, which then has just over 100,000 triangles.
const SLAB_SIDE: usize = 225;
/// The distance between the slab's vertices, in metres.
const SLAB_SPACING: f32 = 1e-3;
/// glTF's component type for `u16`.
const UNSIGNED_SHORT: u32 = 5123;

fn as_usize(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

/// The bytes of the buffer view that an accessor reads.
fn accessor_bytes(glb: &Glb, accessor: usize) -> Vec<u8> {
    let view_index = as_usize(&glb.json["accessors"][accessor]["bufferView"]);
    let view = &glb.json["bufferViews"][view_index];
    let start = view["byteOffset"].as_u64().unwrap_or(0) as usize;
    let length = as_usize(&view["byteLength"]);
    glb.bin[start..start + length].to_vec()
}

/// Appends the slab's vertices to one attribute. All but the position copy the first vertex.
fn append_slab_vertices(glb: &mut Glb, attribute: &str, accessor: usize) {
    let mut bytes = accessor_bytes(glb, accessor);
    let count = as_usize(&glb.json["accessors"][accessor]["count"]);
    let first_vertex = bytes[..bytes.len() / count].to_vec();
    for vertex in 0..SLAB_SIDE * SLAB_SIDE {
        if attribute == "POSITION" {
            let x = (vertex % SLAB_SIDE) as f32 * SLAB_SPACING;
            let y = (vertex / SLAB_SIDE) as f32 * SLAB_SPACING;
            bytes.extend_from_slice([x, y, -1.0].map(f32::to_le_bytes).as_flattened());
        } else {
            bytes.extend_from_slice(&first_vertex);
        }
    }
    glb.json["accessors"][accessor]["bufferView"] = glb.view(&bytes).into();
    glb.json["accessors"][accessor]["count"] = (count + SLAB_SIDE * SLAB_SIDE).into();
}

/// Appends two triangles for each cell of the slab to a buffer of `u16` indices.
fn append_slab_triangles(indices: &mut Vec<u8>, first_vertex: usize) {
    for row in 0..SLAB_SIDE - 1 {
        for column in 0..SLAB_SIDE - 1 {
            let corner = first_vertex + row * SLAB_SIDE + column;
            let above = corner + SLAB_SIDE;
            for index in [corner, corner + 1, above, corner + 1, above + 1, above] {
                indices.extend(u16::try_from(index).unwrap().to_le_bytes());
            }
        }
    }
}

/// The doll, with a slab of 100,000 more triangles in her skin that no clothes cover.
fn large_body() -> Glb {
    let mut glb = Glb::read(DOLL);
    let primitive = glb.primitive(0).clone();
    let positions = as_usize(&primitive["attributes"]["POSITION"]);
    let vertex_count = as_usize(&glb.json["accessors"][positions]["count"]);

    for (attribute, accessor) in primitive["attributes"].as_object().unwrap() {
        append_slab_vertices(&mut glb, attribute, as_usize(accessor));
    }

    let mut indices = accessor_bytes(&glb, as_usize(&primitive["indices"]));
    append_slab_triangles(&mut indices, vertex_count);
    let accessor = json!({
        "bufferView": glb.view(&indices),
        "componentType": UNSIGNED_SHORT,
        "count": indices.len() / 2,
        "type": "SCALAR",
    });
    glb.primitive(0)["indices"] = glb.push("accessors", accessor).into();
    glb
}

#[test]
fn two_hundred_looks_on_a_large_body() {
    set_counting(true);
    let mut world = World::default();
    let character = world.character(large_body().write(world.path("large.glb")));
    assert!(world.triangles(character) > 100_000);
    // Clothes cannot be tailored to a body with a loose slab in it.
    let mut manager = EquipmentManager::default();
    *manager.tailor = false;
    world.dress_with(character, manager, &[]);
    let catalog = Catalog::list(&world.executor.resource_manager, Catalog::DEFAULT_FOLDER);

    let kibibytes_before = net_kibibytes();
    let mut random = StdRng::seed_from_u64(1);
    // The cache holds 134 MB at most. The rest is for the look that is worn. `combine` merges
    // the body and its clothes into one mesh.
    for (combine, max_megabytes) in [(false, 150.0), (true, 400.0)] {
        *world.manager(character).combine = combine;
        let mut seen = BTreeSet::new();
        while seen.len() < 200 {
            for slot in Slot::DEFAULTS {
                let items = catalog.items("doll", &slot);
                let item = items.choose(&mut random).unwrap().path.clone();
                world.manager(character).equip(slot.clone(), item);
                for _ in 0..random.gen_range(0..3) {
                    world.manager(character).next_variant(slot.clone());
                }
            }
            world.settle(character);
            seen.insert(world.look(character));
        }

        let megabytes = (net_kibibytes() - kibibytes_before) * 1024.0 / 1e6;
        println!("200 looks, combined {combine}: {megabytes:.0} MB");
        assert!(megabytes < max_megabytes);
        assert!(world.manager(character).problems().is_empty());
    }
}
