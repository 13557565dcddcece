//! Gravity that is weak, slanted, upward or changing.

use super::*;

/// A world whose floor and gravity are both turned, with a doll that stands on that floor.
struct TurnedWorld {
    world: World,
    doll: Handle<Node>,
    /// The floor's normal.
    up: Vec3,
}

impl TurnedWorld {
    /// The angles that the tests turn a world by: a slant, a wall and a ceiling.
    const DEGREES: [f32; 3] = [40.0, 90.0, 180.0];

    fn by(degrees: f32) -> Self {
        let mut world = World::shipped();
        let rotation = Quat::new(Vec3::z() * degrees.to_radians());
        let up = rotation * Vec3::y();
        // The engine cannot read a rigid body's half turn, and a box needs none.
        let floor_rotation = Quat::new(Vec3::z() * (degrees % 180.0).to_radians());
        world.add_block(-up, Vec3::new(100.0, 1.0, 100.0), floor_rotation);
        *world.graph_mut().physics.gravity = up * -9.81;
        let doll = add_mortal(&mut world);
        world.graph_mut()[doll]
            .local_transform_mut()
            .set_rotation(rotation);
        world.add(doll, Locomotion::default());
        world.wait_for_files();
        world.run(30);
        Self { world, doll, up }
    }

    fn height_of(&self, bone: &str) -> f32 {
        self.world.position(self.doll, bone).dot(&self.up)
    }

    #[track_caller]
    fn assert_lies_on_the_floor(&self) {
        for bone in ["Hips", "Head"] {
            let height = self.height_of(bone);
            assert!((0.0..0.45).contains(&height), "its {bone} is at {height} m");
        }
    }
}

#[test]
fn in_a_turned_world_a_body_lies_on_its_floor_and_gets_up_square_to_it() {
    for degrees in TurnedWorld::DEGREES {
        let mut turned = TurnedWorld::by(degrees);
        for seed in 1..=4 {
            *turned.world.ragdoll(turned.doll).seed = seed;
            kill_and_let_freeze(&mut turned.world, turned.doll);
            turned.assert_lies_on_the_floor();

            turned.world.ragdoll(turned.doll).get_up();
            turned.world.run(240);

            let node = turned.world.graph()[turned.doll].global_transform();
            assert!(
                node.column(1).xyz().dot(&turned.up) > 0.999,
                "at {degrees}°"
            );
            assert!(math::position(&node).dot(&turned.up).abs() < 0.02);
            assert!((1.3..1.7).contains(&turned.height_of("Head")));
        }
    }
}

#[test]
fn in_a_turned_world_a_body_that_the_budget_interrupts_is_laid_on_its_floor() {
    for degrees in TurnedWorld::DEGREES {
        let mut turned = TurnedWorld::by(degrees);
        let world = &mut turned.world;
        let mut budget = RagdollBudget::default();
        *budget.max_falling = 1;
        world.add(turned.doll, budget);
        let other = add_mortal(world);
        world.place(other, turned.up * 50.0);

        world.ragdoll(turned.doll).kill();
        world.ragdoll(other).kill();
        world.run(40);

        turned.assert_lies_on_the_floor();
    }
}

#[test]
fn in_a_turned_world_a_stumble_and_a_walk_keep_to_the_floor() {
    for degrees in TurnedWorld::DEGREES {
        let mut turned = TurnedWorld::by(degrees);
        let along_floor = Vec3::z().cross(&turned.up);
        let shot = Shot {
            point: turned.up * 1.2,
            impulse: along_floor * 100.0,
        };
        turned.world.ragdoll(turned.doll).stumble(shot);
        turned.world.run(90);
        let place = turned.world.graph()[turned.doll].global_position();
        assert!(place.dot(&along_floor) > 0.2 && place.dot(&turned.up).abs() < 0.01);

        // A character that took this walk for a jump would lift both feet.
        for _ in 0..120 {
            move_by(&mut turned.world, turned.doll, along_floor * 1.3 * TICK);
            turned.world.run(1);
            let lower_foot = turned
                .height_of("LeftFoot")
                .min(turned.height_of("RightFoot"));
            assert!(lower_foot < 0.14, "at {degrees}°: {lower_foot} m");
        }
    }
}

#[test]
fn in_weak_gravity_a_body_does_not_freeze_in_flight() {
    for gravity in [1.62, 0.5] {
        let mut world = world_with_floor();
        *world.graph_mut().physics.gravity = Vec3::y() * -gravity;
        let doll = add_mortal(&mut world);
        for seed in 1..=4 {
            *world.ragdoll(doll).seed = seed;
            world.ragdoll(doll).kill_with(Blast {
                point: Vec3::zeros(),
                strength: 6.0,
                radius: 0.0,
                lift: 3.0,
            });
            world.run_until_frozen(doll);
            let height = lowest_y(&world, doll);
            assert!(height < 0.05, "at {gravity} m/s² it froze {height} m up");
            world.ragdoll(doll).reset();
            world.run(3);
        }
    }
}

#[test]
fn a_corpse_falls_when_gravity_turns_and_gets_up_on_its_new_floor() {
    let mut world = world_with_floor();
    let ceiling_height = 5.0;
    let half_size = Vec3::new(100.0, 1.0, 100.0);
    let ceiling_centre = Vec3::y() * (ceiling_height + half_size.y);
    world.add_block(ceiling_centre, half_size, Quat::identity());
    let doll = add_mortal(&mut world);
    kill_and_let_freeze(&mut world, doll);

    *world.graph_mut().physics.gravity = Vec3::y() * 9.81;
    world.run(2);
    world.run_until_frozen(doll);
    assert!(body_centre(&world, doll).y > ceiling_height - 0.4);

    world.ragdoll(doll).get_up();
    world.run(60);
    let head_depth = ceiling_height - world.position(doll, "Head").y;
    assert!((1.3..1.7).contains(&head_depth), "{head_depth} m");
}
