//! Tests of the skin tone, on the vertex colours that multiply what is drawn.

use super::*;
use fyrox::scene::mesh::buffer::{VertexAttributeUsage, VertexReadTrait};
use tests::wardrobe::third_party_rig;

/// The world position and the colour of each vertex of a character's meshes with this name.
fn vertex_colours(world: &World, character: Handle<Node>, name: &str) -> Vec<(Vec3, Vec3)> {
    let mut vertices = Vec::new();
    for mesh in world.drawn_meshes(character) {
        if mesh.name().trim_start_matches("Worn ") != name {
            continue;
        }
        for surface in mesh.surfaces() {
            let positions = world_vertices(world.graph(), mesh, surface);
            let data = surface.data_ref().data_ref();
            let colours = data.vertex_buffer.iter().map(|vertex| {
                let colour = vertex.read_4_f32(VertexAttributeUsage::Color);
                colour.map_or(Vec3::repeat(1.0), |colour| colour.xyz())
            });
            vertices.extend(positions.into_iter().zip(colours));
        }
    }
    assert!(!vertices.is_empty(), "{name}");
    vertices
}

fn is_untoned(&(_, colour): &(Vec3, Vec3)) -> bool {
    colour == Vec3::repeat(1.0)
}

#[test]
fn it_spares_a_bodys_own_clothes_and_reaches_made_skin() {
    let mut world = world_with_traveller(Naming::Telling);
    let traveller = add_character(&mut world, "traveller");
    world.wear(traveller, "pants=shorts; tone:100");
    for mesh in ["Hoodie", "Sneakers", "Hair", "shorts"] {
        assert!(
            vertex_colours(&world, traveller, mesh)
                .iter()
                .all(is_untoned),
            "{mesh}"
        );
    }

    let face = vertex_colours(&world, traveller, "Body");
    let (_, face_colour) = face.iter().find(|vertex| !is_untoned(vertex)).unwrap();
    let legs = vertex_colours(&world, traveller, "Made skin");
    assert!(face_colour.max() < 0.7 && legs.iter().all(|(_, colour)| colour == face_colour));
}

#[test]
fn a_green_body_stays_green() {
    let mut world = World::shipped();
    let mut orc = Glb::read(fault_file("plain.glb"));
    orc.json["materials"][0]["pbrMetallicRoughness"] =
        json!({ "baseColorFactor": [0.1, 0.4, 0.05, 1.0] });
    // The same colour in sRGB.
    let green = Vec3::new(0.35, 0.67, 0.25);
    let orc = world.add_wearer_of_doll_items(orc.write(world.path("orc.glb")));

    let [pale, dark] = [-100, 100].map(|tone| {
        world.wear(orc, &format!("tone:{tone}"));
        let (_, multiplier) = vertex_colours(&world, orc, "Body")[0];
        green.component_mul(&multiplier)
    });
    assert!(
        pale.sum() > 1.3 * green.sum() && dark.sum() < 0.7 * green.sum(),
        "{pale} {dark}"
    );
    for colour in [pale, dark] {
        assert!(
            colour.y > 1.15 * colour.x && colour.y > 1.15 * colour.z,
            "{colour}"
        );
    }
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn a_textured_face_is_toned_evenly() {
    let mut world = World::shipped();
    let woman = world.add_wearer_of_doll_items(third_party_rig("valid-avatar/AIAN_F_1_Busi.glb"));
    world.hold_in_bind_pose(woman);
    world.wear(woman, "tone:-100");
    let head = world.head_position(woman);

    let mut face = vertex_colours(&world, woman, "H_DDS_HighRes");
    face.retain(|(position, _)| position.y > head.y && position.z > head.z + 0.04);
    let untoned = face.iter().filter(|vertex| is_untoned(vertex)).count();
    assert!(
        face.len() > 1000 && untoned * 20 < face.len(),
        "{untoned} of {}",
        face.len()
    );
    assert!(
        vertex_colours(&world, woman, "h_L_eye")
            .iter()
            .all(is_untoned)
    );
}
