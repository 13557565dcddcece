//! Skin tones.

use tests::{
    prelude::*,
    studio::{View, assert_alike, photo},
};

crate::list![a_tone_changes_the_skin_and_not_the_clothes];

fn a_tone_changes_the_skin_and_not_the_clothes(world: &mut World) {
    let doll = world.customer(DOLL);
    let (hand, chest) = (
        world.position(doll, "LeftForearm"),
        world.position(doll, "Chest"),
    );
    for combine in [false, true] {
        *world.manager(doll).combine = combine;
        let [pale, own, dark] = [-100, 0, 100].map(|tone| {
            world.wear(doll, &format!("cloth=tank_top; tone:{tone}"));
            let photo = photo(
                world,
                View {
                    centre: Vec3::y(),
                    width: 2.0,
                    side: 1.0,
                },
            );
            [hand, chest].map(|place| photo.at(place.x, place.y))
        });
        assert!(
            pale[0].z > own[0].z + 5.0 && dark[0].sum() < 0.6 * own[0].sum(),
            "{pale:?} {own:?} {dark:?}"
        );
        [pale, dark]
            .iter()
            .for_each(|other| assert_alike(other[1], own[1], 1.0, "the top"));
    }
}
