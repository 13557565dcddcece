//! Tests that a skin tone changes the drawn skin and nothing else.
//!
//! A photo is read at a world X and Y. A colour's `x`, `y` and `z` are its red, green and blue,
//! from 0 to 255. The tone slider goes from -100 for pale to 100 for dark.

use tests::{
    prelude::*,
    studio::{View, assert_alike, photo},
};

crate::list![a_tone_changes_the_skin_and_not_the_clothes];

fn a_tone_changes_the_skin_and_not_the_clothes(world: &mut World) {
    let doll = world.add_wearer_of_doll_items(DOLL);
    let forearm = world.position(doll, "LeftForearm");
    let chest = world.position(doll, "Chest");
    let view = View {
        centre: Vec3::y(),
        width: 2.0,
        side: 1.0, // From the front.
    };
    // `combine` merges the body and its clothes into one mesh.
    for combine in [false, true] {
        *world.manager(doll).combine = combine;
        let mut skin_and_top = |tone: i32| {
            world.wear(doll, &format!("cloth=tank_top; tone:{tone}"));
            let photo = photo(world, view);
            [forearm, chest].map(|point| photo.at(point.x, point.y))
        };
        let pale @ [pale_skin, pale_top] = skin_and_top(-100);
        let plain @ [plain_skin, plain_top] = skin_and_top(0);
        let dark @ [dark_skin, dark_top] = skin_and_top(100);

        assert!(
            pale_skin.z > plain_skin.z + 5.0 && dark_skin.sum() < 0.6 * plain_skin.sum(),
            "{pale:?} {plain:?} {dark:?}"
        );
        // The most that a colour channel may differ by, out of 255.
        let max_levels = 1.0;
        assert_alike(pale_top, plain_top, max_levels, "the top");
        assert_alike(dark_top, plain_top, max_levels, "the top");
    }
}
