//! Tests of the limbs that are fitted to a body of tubes, and of what moves and stops them.

use super::{
    Blast, Crumple, Limbs, Push, RagdollPlan, Shot, fit_limbs, jitter, rest::Rest,
    tuning::rest::REST_TIME,
};
use crate::{
    animation::Pose,
    math::{self, Mat4, Quat, Vec3},
    rig::Role,
    samples::{self, LEG_RADIUS, assert_near},
    simd::{self, Vector},
};
use nalgebra::Isometry3;
use rand::{SeedableRng, rngs::StdRng};

const MASS: f32 = 70.0;
const TICK: f32 = 1.0 / 60.0;
/// The girth of the sample body as it is modelled. A girth is a factor on the radii of its tubes.
const USUAL_GIRTH: f32 = 1.0;

/// The limbs of a body that stands still in its bind pose.
fn standing(girth: f32) -> Limbs {
    let body = samples::body(girth);
    // With an empty list of limbs, they are fitted to the body.
    let plan = RagdollPlan::shared(&body, &[], "sample").unwrap();
    Limbs::at_rest(plan, Pose::at_rest(body.clone()).all_in_world())
}

fn limb_index(limbs: &Limbs, role: Role) -> usize {
    limbs
        .plan
        .limbs
        .iter()
        .position(|limb| limb.role == Some(role))
        .unwrap()
}

/// Whether a body comes to rest in two seconds in which it moves at `speed` along X, over ground
/// that moves at `ground_speed`.
fn comes_to_rest(speed: f32, ground_speed: f32) -> bool {
    let mut limbs = standing(USUAL_GIRTH);
    let mut rest = Rest::default();
    // The body's physics is not slowed.
    let real_time_scale = 1.0;
    for _ in 0..120 {
        limbs.shift(&Isometry3::translation(speed * TICK, 0.0, 0.0));
        rest.move_with_ground(&Mat4::new_translation(&(Vec3::x() * ground_speed * TICK)));
        rest.advance_timers(&limbs, TICK, real_time_scale);
        if rest.seconds_still >= REST_TIME {
            return true;
        }
    }
    false
}

#[test]
fn fitted_limbs_cover_the_skin_and_are_as_thick_as_it() {
    for girth in [USUAL_GIRTH, 1.3] {
        let limbs = standing(girth);
        // A round end misses the rim of a tube by 0.41 radii, and the trunk is the widest.
        let max_distance = 0.5 * samples::TRUNK_RADIUS * girth;
        for (_, vertex) in samples::body(girth).bind_vertices() {
            let distances = limbs
                .states
                .iter()
                .map(|limb| limb.capsule.distance(vertex));
            let nearest = distances.fold(f32::MAX, f32::min);
            assert!(nearest < max_distance, "{vertex:?} is {nearest} outside");
        }

        let shin = limbs.states[limb_index(&limbs, Role::LeftShin)].capsule;
        assert!((shin.radius - LEG_RADIUS * girth).abs() < 0.003, "{shin:?}");
    }
}

#[test]
fn the_masses_of_fitted_limbs_add_up_to_that_of_the_body() {
    let limbs = fit_limbs(&samples::body(USUAL_GIRTH), MASS).unwrap();
    let mass_of = |bone: &str| limbs.iter().find(|limb| limb.bone == bone).unwrap().mass;

    let total: f32 = limbs.iter().map(|limb| limb.mass).sum();
    assert!((total - MASS).abs() < 1e-3, "{total}");
    assert!((mass_of("LeftUpLeg") - mass_of("RightUpLeg")).abs() < 1e-5);
    assert!(mass_of("LeftUpLeg") > mass_of("LeftArm"));
}

#[test]
fn a_knee_bends_backward_but_not_forward_or_sideways() {
    let limbs = standing(USUAL_GIRTH);
    let shin = &limbs.plan.limbs[limb_index(&limbs, Role::LeftShin)];
    // Where the shin points after as much of a rotation vector as its joint allows.
    let direction_after = |turn: Vec3| {
        // The shin's frame in the middle of the knee's range, and its frame before the turn.
        let middle = simd::rotation(shin.mid_range_axes);
        let current = simd::rotation(shin.bind_axes);
        let allowed = shin.clamp_rotation(middle, current, simd::rotation(Quat::new(turn)));
        simd::vec3(allowed * Vector::NEG_Y)
    };

    // Each turn is of 1 radian, and the body faces +Z.
    let backward = Vec3::new(0.0, -f32::cos(1.0), -f32::sin(1.0));
    assert_near(direction_after(Vec3::x()), backward, 1e-3);
    assert_near(direction_after(-Vec3::x()), -Vec3::y(), 1e-3);
    assert_near(direction_after(Vec3::z()), -Vec3::y(), 1e-3);
}

#[test]
fn a_shot_gives_the_body_all_its_momentum_wherever_it_lands() {
    let mut random = StdRng::seed_from_u64(1);
    let start = standing(USUAL_GIRTH);
    for strength in [5.0_f32, 100.0, 2000.0] {
        for capsule in &start.start_capsules {
            let mut limbs = Limbs::at_rest(start.plan.clone(), start.start_pose.clone());
            let shot = Shot {
                // `jitter` gives a random vector, with each coordinate from -1 to 1.
                point: capsule.centre() + jitter(&mut random) * 0.03,
                impulse: jitter(&mut random) * strength,
            };

            Push::Shot(shot).apply(&mut limbs, MASS);

            assert_near(limbs.velocity() * MASS, shot.impulse, 1e-4 * strength);
        }
    }
}

#[test]
fn a_blast_throws_the_limbs_in_its_radius_away_and_leaves_the_others() {
    let mut limbs = standing(USUAL_GIRTH);
    let blast = Blast {
        point: Vec3::new(0.0, 1.7, 0.5),
        strength: 10.0,
        radius: 1.0,
        lift: 0.0,
    };
    let mut random = StdRng::seed_from_u64(2);

    let push = Push::Blast {
        blast,
        variety: 0.0, // No random tumbling or scatter.
        random: &mut random,
    };
    push.apply(&mut limbs, MASS);

    // The head's radius is 0.09, so the face is 0.41 from the blast and gets 59% of the strength.
    let head = limbs.states[limb_index(&limbs, Role::Head)];
    let foot = limbs.states[limb_index(&limbs, Role::LeftFoot)];
    assert_near(head.velocity, Vec3::new(0.0, 0.0, -5.9), 0.3);
    assert_near(foot.velocity, Vec3::zeros(), 1e-6);
}

#[test]
fn a_runner_falls_at_its_speed_and_a_teleported_body_from_rest() {
    // The distance covered in one tick: a run at 5 m/s, and then a jump of 20 m.
    for (step, expected_speed) in [(5.0 * TICK, 5.0_f32), (20.0, 0.0)] {
        let mut limbs = standing(USUAL_GIRTH);
        let before = limbs.start_pose.clone();
        limbs.shift(&Isometry3::translation(0.0, 0.0, step));

        let push = Push::Momentum {
            before: &before,
            dt: TICK,
            instead: None, // No velocity is given for a body that has been teleported.
        };
        push.apply(&mut limbs, MASS);

        for limb in &limbs.states {
            assert_near(limb.velocity, Vec3::z() * expected_speed, 1e-2);
            assert_near(limb.spin, Vec3::zeros(), 1e-2);
        }
    }
}

#[test]
fn bones_keep_their_lengths_when_the_physics_pulls_the_limbs_apart() {
    let mut random = StdRng::seed_from_u64(3);
    let mut limbs = standing(USUAL_GIRTH);
    for limb in &mut limbs.states {
        let drift = Mat4::new_translation(&jitter(&mut random));
        limb.capsule = limb.capsule.transformed(&drift);
        limb.rotation_since_start = Quat::new(jitter(&mut random));
    }

    let targets = limbs.bone_targets();

    let joint = |bone: usize| math::position(&targets[bone].unwrap());
    // The first limb is the hips, which have no parent.
    for limb in &limbs.plan.limbs[1..] {
        let parent = &limbs.plan.limbs[limb.parent.unwrap()];
        let bind_length = (limb.joint_position - parent.joint_position).norm();
        let length = (joint(limb.bone) - joint(parent.bone)).norm();
        assert!((length - bind_length).abs() < 1e-4, "{:?}", limb.role);
    }
}

#[test]
fn a_still_body_comes_to_rest_and_a_sliding_one_does_not() {
    let ground_speed = 0.0;
    assert!(comes_to_rest(0.0, ground_speed));
    assert!(!comes_to_rest(0.3, ground_speed));
}

#[test]
fn a_body_comes_to_rest_on_a_moving_platform() {
    let platform_speed = 2.0;
    assert!(comes_to_rest(platform_speed, platform_speed));
}

#[test]
fn a_body_that_crumples_squats_and_bows_with_its_feet_on_the_floor() {
    let limbs = standing(USUAL_GIRTH);
    // A crumple bends the knees and the back of a body that is laid down with no physics.
    let in_place = Mat4::identity();
    let full_crumple = 1.0;
    let targets = Crumple::of(&limbs).bone_targets(&in_place, full_crumple);
    let movement_of = |role| {
        let bone = limbs.plan.limbs[limb_index(&limbs, role)].bone;
        math::position(&targets[bone].unwrap()) - math::position(&limbs.start_pose[bone])
    };

    assert!(movement_of(Role::Hips).y < -0.2);
    assert!(movement_of(Role::LeftShin).z > 0.2);
    assert!(movement_of(Role::Head).z > 0.1);
    assert!(movement_of(Role::LeftFoot).norm() < 0.15);
}

#[test]
fn a_push_on_a_slowed_body_is_not_multiplied_by_its_slowness() {
    let mut limbs = standing(USUAL_GIRTH);
    let before = limbs.states.clone();
    let time_scale = 0.1;
    // The physics has given it 3 m/s. A slowed body's velocities are divided by its time scale
    // after each step, which makes that push ten times as large.
    for limb in &mut limbs.states {
        limb.velocity = Vec3::x() * 3.0 / time_scale;
    }

    limbs.undo_amplified_push(&before, time_scale);

    assert!(
        (3.0..3.5).contains(&limbs.velocity().x),
        "{}",
        limbs.velocity()
    );
}
