//! The scenes of the release still find their files among today's.

use tests::{prelude::*, released};

#[test]
fn the_starter_and_the_demo_play() {
    released::assert_the_starter_plays(World::shipped());
    released::assert_the_demo_plays(World::shipped());
}
