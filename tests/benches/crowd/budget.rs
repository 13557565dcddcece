//! Dressed, mortal crowds under a Crowd Budget, divided by bare ones on the engine's player.

use crate::{
    crowd::{Crowd, WALK, in_turn},
    ratios::report,
};
use tests::prelude::*;

/// At the corner of the field from which they walk away.
const EYE: Vec3 = Vec3::new(-2.0, 1.7, -2.0);
pub const ACROSS: Vec3 = Vec3::new(1.0, 0.0, 1.0);

type SetUp = fn(&mut World, Handle<Node>);

/// `set_up` gets the budget's node.
pub fn ours(bare: Crowd, ahead: Vec3, has_locomotion: bool, set_up: SetUp) -> Crowd {
    let mut crowd = bare.dressed().mortal(true);
    let Crowd { world, members, .. } = &mut crowd;
    world.add_camera(EYE, ahead);
    let budget = world.add_budget(0.0);
    set_up(world, budget);
    // On different ticks, so that they are out of step.
    for batch in members.chunks(members.len() / 50) {
        for &member in batch {
            let (mut clips, mut locomotion) = (ClipPlayer::default(), Locomotion::default());
            clips.play("walk");
            locomotion.set_velocity(Some(WALK));
            if has_locomotion {
                world.add(member, locomotion)
            } else {
                world.add(member, clips)
            }
        }
        world.run(1);
    }
    // Ten are packed in a tick.
    world.run(20 + members.len() / 10);
    crowd
}

fn packed(mut dead: Crowd) -> Crowd {
    dead.world.add_budget(0.1);
    dead.world.run(10 + dead.members.len() / 10);
    assert!(
        dead.members
            .iter()
            .all(|&own| is_packed(dead.world.graph(), own))
    );
    dead
}

/// With a Clip Player, with Locomotion, and the baseline.
fn sides(make: fn() -> Crowd, ahead: Vec3, set_up: SetUp) -> [Crowd; 3] {
    [
        ours(make(), ahead, false, set_up),
        ours(make(), ahead, true, set_up),
        make(),
    ]
}

fn report_sides(name: &str, [clips, locomotion, stock]: [f32; 3]) {
    report(name, [clips, stock]);
    report(&format!("{name}_locomotion"), [locomotion, stock]);
}

pub fn near() {
    let mut sides = sides(
        || Crowd::bare(300),
        Vec3::z(),
        |world, budget| {
            *world.script::<CrowdBudget>(budget).full_rate_size = 0.0;
            world.add_camera(Vec3::new(90.0, 1.7, -100.0), Vec3::z());
        },
    );
    report_sides("near", in_turn(sides.each_mut(), 400));
    for crowd in &mut sides {
        let feet = |crowd: &Crowd| {
            Vec::from_iter(
                crowd
                    .members
                    .iter()
                    .map(|&own| crowd.world.position(own, "LeftFoot")),
            )
        };
        let before = feet(crowd);
        crowd.tick();
        assert!(
            feet(crowd)
                .iter()
                .zip(before)
                .all(|(now, before)| *now != before)
        );
    }
}

pub const PACKING: SetUp =
    |world, budget| *world.script::<CrowdBudget>(budget).pack_below_size = 0.06;

pub fn field() {
    report_field("field", || Crowd::field(1000), ACROSS);
}

pub fn unseen() {
    report_field(
        "unseen",
        || Crowd {
            velocity: None,
            ..Crowd::field(1000)
        },
        -ACROSS,
    );
}

fn report_field(name: &str, make: fn() -> Crowd, ahead: Vec3) {
    let ([a, b, c], d) = (
        &mut sides(make, ahead, PACKING),
        &mut ours(make(), ahead, false, |_, _| {}),
    );
    let [clips, locomotion, stock, unpacked] = in_turn([a, b, c, d], 150);
    report_sides(name, [clips, locomotion, stock]);
    report(&format!("{name}_unpacked"), [unpacked, stock]);
}

pub fn corpse_packed() {
    let [mut bare, mut dressed] = [Crowd::bare(1000), Crowd::bare(1000).dressed()]
        .map(|crowd| packed(crowd.mortal(true).dead()));
    let [bare, dressed, living] = in_turn([&mut bare, &mut dressed, &mut Crowd::bare(1000)], 200);
    report("corpse_packed", [bare, living]);
    report("corpse_packed_dressed", [dressed, living]);
}
