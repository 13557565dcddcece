//! Files whose colours or shapes importers draw wrongly. Most have two squares, side by side, that
//! must look alike.

use crate::materials::write_temporary;
use tests::prelude::*;
use tests::studio::{Photo, View, assert_alike, clear_scene, dominant_channels, photo};

crate::list![
    an_opaque_texture_keeps_the_colour_of_its_clear_texels_from_afar,
    mtoon_ignores_vertex_colours,
    an_unlit_vrm_cutout_has_its_holes,
    a_painted_model_does_not_wear_its_preview,
    sixteen_bit_rows_of_an_odd_width_line_up,
    colours_multiply_in_linear_space,
    blend_shapes_of_an_odd_number_of_vertices_line_up,
    any_of_hundreds_of_blend_shapes_is_drawn,
];

/// The X of the middle of the left square and of the right one. Their middles are 0.5 m up.
const MIDDLES: [f32; 2] = [-0.55, 0.55];

fn photo_of(world: &mut World, file: &str, width: f32) -> Photo {
    clear_scene(world);
    world.spawn(fault_fixture(file));
    photo(
        world,
        View {
            centre: Vec3::y() * 0.5,
            width,
            side: 1.0,
        },
    )
}

/// Asserts that both squares have one colour, and returns it.
#[track_caller]
fn colour_of_both(photo: &Photo) -> Vec3 {
    let [left, right] = MIDDLES.map(|x| photo.at(x, 0.5));
    assert_alike(left, right, 2.0, "the squares");
    assert_ne!(left, photo.background());
    left
}

fn an_opaque_texture_keeps_the_colour_of_its_clear_texels_from_afar(world: &mut World) {
    for width in [2.4, 12.0] {
        let colour = colour_of_both(&photo_of(world, "opaque_alpha_0.glb", width));
        assert_eq!(dominant_channels(colour), "g");
    }
}

fn mtoon_ignores_vertex_colours(world: &mut World) {
    colour_of_both(&photo_of(world, "mtoon_vertex_colours.vrm", 2.4));
}

fn an_unlit_vrm_cutout_has_its_holes(world: &mut World) {
    let photo = photo_of(world, "vrm0_unlit_cutout.vrm", 2.4);
    for x in MIDDLES {
        assert_eq!(dominant_channels(photo.at(x, 0.5)), "r");
        assert_eq!(photo.at(x + 0.46, 0.96), photo.background());
    }
}

fn a_painted_model_does_not_wear_its_preview(world: &mut World) {
    let photo = photo_of(world, "painted.glb", 2.4);
    assert_eq!(dominant_channels(photo.at(0.0, 0.5)), "r");
    for (x, y) in [(-0.45, 0.05), (0.45, 0.95), (0.2, 0.3), (-0.3, 0.8)] {
        assert_alike(photo.at(x, y), photo.at(0.0, 0.5), 2.0, "the paint");
    }
}

fn sixteen_bit_rows_of_an_odd_width_line_up(world: &mut World) {
    let photo = photo_of(world, "rgb16_odd.glb", 2.4);
    for x in MIDDLES {
        for y in [0.1, 0.33, 0.61, 0.9] {
            assert_eq!(
                [-0.25, 0.25].map(|side| dominant_channels(photo.at(x + side, y))),
                ["r", "b"]
            );
        }
    }
}

fn colours_multiply_in_linear_space(world: &mut World) {
    colour_of_both(&photo_of(world, "factor_times_texture.glb", 2.4));
}

fn blend_shapes_of_an_odd_number_of_vertices_line_up(world: &mut World) {
    let [even, odd] = ["shapes_4_vertices.glb", "shapes_5_vertices.glb"]
        .map(|file| photo_of(world, file, 3.0).image);
    let differing = even
        .pixels()
        .zip(odd.pixels())
        .filter(|(a, b)| a[0].abs_diff(b[0]) > 8)
        .count();
    assert!(differing < 50, "{differing} pixels differ");
}

fn any_of_hundreds_of_blend_shapes_is_drawn(world: &mut World) {
    // The face is a small ball. The shape with the index 149 moves it by 15 mm along each axis.
    let view = View {
        centre: Vec3::y() * 1.55,
        width: 0.3,
        side: 1.0,
    };
    let mut glb = Glb::read(fault_fixture("shapes150.glb"));
    glb.json["meshes"][0]["primitives"][0]["attributes"]["POSITION"] =
        glb.floats(3, &[0.0; 3 * 1589]).into();
    let character = world.character(write_temporary(world, &glb, "glb"));
    let (face, _) = world.graph().find_by_name(character, "Face").unwrap();
    let shows_face_at = |world: &mut World| {
        let photo = photo(world, view);
        [0.0, 0.045].map(|offset| photo.at(offset, 1.55 + offset) != photo.background())
    };
    assert_eq!(shows_face_at(world), [true, false]);

    world.graph_mut()[face].as_mesh_mut().blend_shapes_mut()[149].weight = 300.0;
    assert_eq!(shows_face_at(world), [false, true]);

    // A body shape has the manager draw a copy of the face, which still has too many shapes.
    world.dress(character, &[]);
    world
        .manager(character)
        .set_shape(BodyShape::default().with_blend_shape("shape0", 1));
    world.settle(character);
    assert_eq!(shows_face_at(world), [false, true]);
}
