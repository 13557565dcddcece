//! Benchmarks of dressed, mortal crowds under a Crowd Budget, against bare crowds that the engine's
//! player animates.
//!
//! A budget animates small or unseen characters less often, and can pack them. A body is packed
//! when one node draws it, and its bones and meshes are out of the scene. A mortal doll is one with
//! a Ragdoll Controller. `median_ticks_in_turn` ticks crowds in turn for the given number of ticks,
//! and returns the milliseconds of each one's median tick. With `FREEZING`, a corpse leaves the
//! physics once it is at rest.

use crate::{
    crowd::{Crowd, FREEZING, WALK, median_ticks_in_turn},
    ratios::report,
};
use tests::prelude::*;

/// The camera stands at the corner of the field, and the crowd walks away from it.
const CAMERA_POSITION: Vec3 = Vec3::new(-2.0, 1.7, -2.0);
/// The direction from the camera along the field's diagonal.
pub const ALONG_DIAGONAL: Vec3 = Vec3::new(1.0, 0.0, 1.0);
/// How many characters the budget packs in one tick.
const PACKED_PER_TICK: usize = 10;

/// For [`crowd_under_budget`]: Locomotion animates the crowd.
const BY_LOCOMOTION: bool = true;
/// For [`crowd_under_budget`]: a Clip Player animates the crowd.
pub const BY_CLIP_PLAYER: bool = false;

/// Adjusts the world. The handle is that of the Crowd Budget's node.
type SetUp = fn(&mut World, Handle<Node>);

/// Dresses a bare crowd, makes it mortal, and puts it under a Crowd Budget with one camera.
///
/// Locomotion animates it if `has_locomotion` is set, and a Clip Player otherwise.
pub fn crowd_under_budget(
    bare: Crowd,
    view_direction: Vec3,
    has_locomotion: bool,
    set_up: SetUp,
) -> Crowd {
    let mut crowd = bare.dressed().mortal(FREEZING);
    let Crowd { world, members, .. } = &mut crowd;
    world.add_camera(CAMERA_POSITION, view_direction);
    // The seconds for which a corpse must lie still before it is packed.
    let never = 0.0;
    let budget = world.add_budget_packing_after(never);
    set_up(world, budget);

    // The batches start on different ticks, so that they are out of step.
    for batch in members.chunks(members.len() / 50) {
        for &member in batch {
            if has_locomotion {
                let mut locomotion = Locomotion::default();
                locomotion.set_velocity(Some(WALK));
                world.add(member, locomotion);
            } else {
                let mut clips = ClipPlayer::default();
                clips.play("walk");
                world.add(member, clips);
            }
        }
        world.run(1);
    }
    // This gives the budget time to pack all that it will.
    world.run(20 + members.len() / PACKED_PER_TICK);
    crowd
}

/// Makes the budget pack the characters that are small on the screen.
pub fn pack_small_characters(world: &mut World, budget: Handle<Node>) {
    // This fraction of the screen's height is a human at about 26 m.
    *world.script::<CrowdBudget>(budget).pack_below_size = 0.06;
}

/// Makes the three crowds to compare: with a Clip Player, with Locomotion, and the baseline.
fn compared_crowds(make: fn() -> Crowd, view_direction: Vec3, set_up: SetUp) -> [Crowd; 3] {
    [
        crowd_under_budget(make(), view_direction, BY_CLIP_PLAYER, set_up),
        crowd_under_budget(make(), view_direction, BY_LOCOMOTION, set_up),
        make(),
    ]
}

fn report_both(name: &str, [clips, locomotion, baseline]: [f32; 3]) {
    report(name, [clips, baseline]);
    report(&format!("{name}_locomotion"), [locomotion, baseline]);
}

/// Times a crowd in which everyone is seen and is animated on every tick.
pub fn near() {
    let set_up: SetUp = |world, budget| {
        // At 0, no character in view is too small for the full rate. The second camera stands back
        // from the middle of the rows, to see them all.
        *world.script::<CrowdBudget>(budget).full_rate_size = 0.0;
        world.add_camera(Vec3::new(90.0, 1.7, -100.0), Vec3::z());
    };
    let mut crowds = compared_crowds(|| Crowd::bare(300), Vec3::z(), set_up);
    report_both("near", median_ticks_in_turn(crowds.each_mut(), 400));

    // The figures count only if no character has skipped a tick.
    for crowd in &mut crowds {
        let before = left_feet(crowd);
        crowd.tick();
        let after = left_feet(crowd);
        assert!(after.iter().zip(&before).all(|(now, then)| now != then));
    }
}

fn left_feet(crowd: &Crowd) -> Vec<Vec3> {
    crowd
        .members
        .iter()
        .map(|&member| crowd.world.position(member, "LeftFoot"))
        .collect()
}

/// Times a field of walkers, seen from its corner.
pub fn field() {
    report_field("field", || Crowd::field(1000), ALONG_DIAGONAL);
}

/// Times a field of walkers that stay behind the camera.
pub fn unseen() {
    let on_the_spot = || Crowd {
        // Their nodes are not moved. Locomotion is told a velocity, so they still step.
        velocity: None,
        ..Crowd::field(1000)
    };
    report_field("unseen", on_the_spot, -ALONG_DIAGONAL);
}

fn report_field(name: &str, make: fn() -> Crowd, view_direction: Vec3) {
    let [mut clips, mut locomotion, mut baseline] =
        compared_crowds(make, view_direction, pack_small_characters);
    let mut unpacked = crowd_under_budget(make(), view_direction, BY_CLIP_PLAYER, |_, _| {});

    let crowds = [&mut clips, &mut locomotion, &mut baseline, &mut unpacked];
    let [clips_time, locomotion_time, baseline_time, unpacked_time] =
        median_ticks_in_turn(crowds, 150);
    report_both(name, [clips_time, locomotion_time, baseline_time]);
    report(&format!("{name}_unpacked"), [unpacked_time, baseline_time]);
}

/// Compares packed corpses, bare and dressed, with bare walkers.
pub fn corpse_packed() {
    let [mut bare, mut dressed] =
        [Crowd::bare(1000), Crowd::bare(1000).dressed()].map(into_packed_corpses);
    let [bare, dressed, living] =
        median_ticks_in_turn([&mut bare, &mut dressed, &mut Crowd::bare(1000)], 200);
    report("corpse_packed", [bare, living]);
    report("corpse_packed_dressed", [dressed, living]);
}

fn into_packed_corpses(living: Crowd) -> Crowd {
    let mut dead = living.mortal(FREEZING).dead();
    let still_seconds = 0.1;
    dead.world.add_budget_packing_after(still_seconds);
    dead.world.run(10 + dead.members.len() / PACKED_PER_TICK);
    for &member in &dead.members {
        assert!(is_packed(dead.world.graph(), member));
    }
    dead
}
