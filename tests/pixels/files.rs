//! Tests that the files of `fixtures/faults` are drawn as Blender draws them.
//!
//! A photo is read at a world X and Y. A colour's `x`, `y` and `z` are its red, green and blue,
//! from 0 to 255. `dominant_channels` names the channels that stand out, such as `gb` for cyan, and
//! none for grey. The number that `assert_alike` takes is the most that a channel may differ.

use fyrox::core::math::aabb::AxisAlignedBoundingBox;
use std::collections::BTreeSet;
use tests::prelude::*;
use tests::studio::{Photo, View, assert_alike, clear_scene, dominant_channels, photo};

crate::list![
    the_gltf_board,
    the_fbx_board,
    fbx_maps,
    every_encoding_is_green,
    a_cape_shows_from_behind_and_panes_are_see_through,
    vertex_colours_survive_cutting_and_combining,
    a_texture_in_another_letter_case_is_drawn,
];

/// A standing body, from the front.
pub const STANDING_BODY_VIEW: View = View {
    centre: Vec3::new(0.0, 0.9, 0.0),
    width: 2.4,
    side: 1.0, // From the front.
};

/// The colour at a point of one of the board's swatches, which are numbered in rows of four from
/// the top left. `across` and `up` go from -1 to 1 over the swatch. The swatches are:
///
/// - 0: red and two-sided. 1: vertex colours. 2 and 3: blue, with an alpha of 0.4 and 0.7.
/// - 4: an opaque material whose texture has alpha. 5: a cyan glow. 6: a second UV set.
/// - 7: a gold ball. 8: a dome in a normal map. 9: a real ball to compare it with.
/// - 10: stripes cut out by a texture's alpha. 11: a tiled texture of red and green stripes.
fn swatch(board: &Photo, number: usize, across: f32, up: f32) -> Vec3 {
    // In the file, swatch 0 is centred at (-1.65, 3), and the others are 1.1 m across and 1.15 m
    // down from each other.
    board.at(
        -1.65 + 1.1 * (number % 4) as f32 + 0.4 * across,
        3.0 - 1.15 * (number / 4) as f32 + 0.4 * up,
    )
}

/// Takes a photo of a board of swatches, and checks those that glTF and FBX must draw alike.
fn checked_board(world: &mut World, file: &str) -> Photo {
    world.spawn(fault_fixture(file));
    let view = View {
        centre: Vec3::y() * 1.8,
        width: 4.6,
        side: 1.0, // From the front.
    };
    let board = photo(world, view);

    let middle = |number| swatch(&board, number, 0.0, 0.0);
    assert_eq!(
        [0, 2, 3, 5].map(|number| dominant_channels(middle(number))),
        ["r", "b", "b", "gb"]
    );
    assert!(
        middle(0).x > 0.8 * swatch(&board, 11, -0.875, 0.0).x,
        "the back face is lit"
    );
    assert!(
        middle(2).z + 15.0 < middle(3).z && middle(2).x > middle(3).x + 5.0,
        "alpha 0.4 and 0.7"
    );
    assert!(middle(5).y > 200.0, "the glow");

    let highlight = swatch(&board, 7, 0.21, 0.38);
    let shade = swatch(&board, 7, -0.2, 0.6);
    assert!(
        shade.x > shade.z + 30.0 && highlight.x > shade.x + 80.0,
        "gold: {highlight:?}, {shade:?}"
    );

    for (across, up) in [(0.0, 0.6), (0.0, -0.6), (0.6, 0.0), (-0.6, 0.0)] {
        assert_alike(
            swatch(&board, 8, across, up),
            swatch(&board, 9, across, up),
            12.0,
            "the dome and the ball",
        );
    }
    assert!(
        swatch(&board, 8, 0.0, 0.6).x > swatch(&board, 8, 0.0, -0.6).x + 30.0,
        "the dome is lit from above"
    );
    for stripe in 0..8 {
        let colour = swatch(&board, 10, (stripe as f32 - 3.5) / 4.0, 0.0);
        assert_eq!(
            dominant_channels(colour),
            ["", "r"][stripe % 2],
            "stripe {stripe}"
        );
    }
    board
}

fn the_gltf_board(world: &mut World) {
    let board = checked_board(world, "board.glb");
    assert_eq!(
        [1, 6].map(|number| dominant_channels(swatch(&board, number, 0.0, 0.0))),
        ["g", "g"]
    );
    assert_eq!(
        [-0.5, 0.5].map(|across| dominant_channels(swatch(&board, 4, across, 0.0))),
        ["r", "r"]
    );
    for stripe in 0..8 {
        assert_eq!(
            dominant_channels(swatch(&board, 11, (stripe as f32 - 3.5) / 4.0, 0.0)),
            ["r", "g"][stripe % 2]
        );
    }
}

/// An FBX file does not say that a material uses vertex colours, a second UV set or tiling, or that
/// it ignores alpha. So those swatches differ from the glTF board's.
fn the_fbx_board(world: &mut World) {
    let board = checked_board(world, "board.fbx");
    assert_eq!(
        [1, 6, 11].map(|number| dominant_channels(swatch(&board, number, 0.3, 0.0))),
        ["", "r", "r"]
    );
    let [faint, solid] =
        [-0.5, 0.5].map(|across| swatch(&board, 4, across, 0.0).x - board.background().x);
    assert!(
        (0.15..0.35).contains(&(faint / solid)),
        "the texture's alpha of 0.2: {faint} of {solid}"
    );
    assert_eq!(
        log_lines_with(
            "board.fbx: in the material \"vcol\", the mesh's vertex colours are not shown"
        )
        .len(),
        1
    );
}

fn fbx_maps(world: &mut World) {
    world.spawn(fault_fixture("maps.fbx"));
    let view = View {
        centre: Vec3::x() * 1.5,
        width: 4.0,
        side: 1.0, // From the front.
    };
    let maps = photo(world, view);

    // The file has four squares, centred at X = 0 to 3: an opacity map, a moved texture, a metal
    // map, and vertex colours with no material.
    let [clear, half, solid] = [-0.27, 0.0, 0.27].map(|x| maps.at(x, 0.0));
    assert_eq!(clear, maps.background());
    assert!(
        clear.x + 30.0 < half.x && half.x + 20.0 < solid.x,
        "{half:?}, {solid:?}"
    );
    assert_eq!(
        [0.7, 0.9, 1.1, 1.3].map(|x| dominant_channels(maps.at(x, 0.0))),
        ["g", "r", "g", "r"]
    );
    assert!(
        (maps.at(1.8, 0.0).x - maps.at(2.2, 0.0).x).abs() > 10.0,
        "half is metal"
    );
    assert_eq!(dominant_channels(maps.at(3.0, 0.0)), "b");
}

fn every_encoding_is_green(world: &mut World) {
    let mut chest = |kind| {
        clear_scene(world);
        world.spawn(fault_fixture(&format!("{kind}_body.glb")));
        photo(world, STANDING_BODY_VIEW).at(0.0, 1.2)
    };
    let green = chest("green");
    assert_eq!([green, chest("unlit")].map(dominant_channels), ["g", "g"]);
    for kind in ["specgloss", "gltfpack", "webp", "draco"] {
        assert_alike(chest(kind), green, 15.0, kind);
    }
}

fn a_cape_shows_from_behind_and_panes_are_see_through(world: &mut World) {
    let model = world.spawn(fault_fixture("alpha_body.glb"));
    world.run(1);
    let centre_of = |name: &str| {
        let (mesh, _) = world.graph().find_by_name(model, name).unwrap();
        let corners = world.vertices(mesh);
        corners.iter().sum::<Vec3>() / corners.len() as f32
    };
    let cape = centre_of("Cape");
    let thin_pane = centre_of("Lens25");
    let thick_pane = centre_of("Lens75");
    let from_behind = photo(
        world,
        View {
            side: -1.0,
            ..STANDING_BODY_VIEW
        },
    );
    assert_eq!(dominant_channels(from_behind.at(cape.x, cape.y)), "g");

    let with_panes = photo(world, STANDING_BODY_VIEW);
    for name in ["Lens25", "Lens75"] {
        let (pane, _) = world.graph().find_by_name(model, name).unwrap();
        world.graph_mut()[pane].set_visibility(false);
    }
    let without_panes = photo(world, STANDING_BODY_VIEW);

    let thin = with_panes.at(thin_pane.x, thin_pane.y);
    let thick = with_panes.at(thick_pane.x, thick_pane.y);
    let behind = without_panes.at(thin_pane.x, thin_pane.y);
    assert!(
        behind.z + 20.0 < thin.z && thin.z + 20.0 < thick.z,
        "{behind:?}, {thin:?}, {thick:?}"
    );
    assert!(
        thick.xy().max() > 20.0 && thin.xy().max() > thick.xy().max(),
        "what is behind shows: {thin:?}, {thick:?}"
    );
}

fn vertex_colours_survive_cutting_and_combining(world: &mut World) {
    let body = world.character(fault_fixture("vertexcolour_body.glb"));
    let colours = |world: &mut World| {
        let photo = photo(world, STANDING_BODY_VIEW);
        // The head, the chest and a shin.
        [(0.0, 1.65), (0.0, 1.2), (0.1, 0.3)].map(|(x, y)| dominant_channels(photo.at(x, y)))
    };
    assert_eq!(colours(world), ["r", "r", "b"]);

    // This adds an equipment manager, with nothing on.
    world.dress(body, &[]);
    let mut coat = Glb::read(case_fixture("coat.glb"));
    let green = json!({
        "pbrMetallicRoughness": { "baseColorFactor": [0, 1, 0, 1], "metallicFactor": 0 },
    });
    coat.primitive(0)["material"] = coat.push("materials", green).into();
    let coat = coat.write(world.path("green coat.glb"));
    world.equip(body, Slot::Cloth, coat);
    for combine in [false, true] {
        *world.manager(body).combine = combine;
        world.settle(body);
        assert_eq!(colours(world), ["r", "g", "b"]);
    }
}

fn a_texture_in_another_letter_case_is_drawn(world: &mut World) {
    let model = world.spawn(fault_fixture("texture_case.fbx"));
    world.run(1);
    let bounds = AxisAlignedBoundingBox::from_points(&world.vertices(model));
    let view = View {
        centre: bounds.center(),
        width: (bounds.max - bounds.min).max(),
        side: 1.0, // From the front.
    };
    let photo = photo(world, view);
    let hues: BTreeSet<_> = photo
        .image
        .pixels()
        .map(|pixel| dominant_channels(Vec3::from_fn(|channel, _| pixel[channel].into())))
        .collect();
    assert!(hues.contains("r") && hues.len() > 2, "{hues:?}");
}
