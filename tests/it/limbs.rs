//! Tests of fitting a ragdoll's limbs to a body, and of listing the limbs by hand.
//!
//! A limb is one capsule of a ragdoll. A mortal is a character with a ragdoll, and a passive one
//! has no muscle, so physics alone moves it. In a fall's figures, `gap` is the widest that a joint
//! came apart and `bone_stretch` the most that a bone's length changed, both in millimetres.
//! `past_straight` is how far a knee or an elbow bent backwards, in degrees.
//!
//! `uniform_blast` gives every limb nearly the same velocity, which it takes in m/s.

use crate::mortals::{
    add_predictable_doll, flat_ground, limb_bodies, local_bone_transforms, uniform_blast,
};
use fyrox::scene::rigidbody::RigidBody;
use tests::{death::*, prelude::*};

fn limb_radii(world: &World, character: Handle<Node>) -> Vec<f32> {
    let capsules = world.limb_capsules(character);
    capsules.iter().map(|capsule| capsule.radius).collect()
}

#[test]
fn shapes_masses_and_lengths_suit_any_scale_and_pose() {
    for (model, scale) in [
        (DOLL.into(), 0.1),
        (DOLL.into(), 2.0),
        (case_fixture("body.fbx"), 1.0),
        // This has its bones in centimetres, and the next has its arms 45 degrees down.
        (case_fixture("coat_cm.glb"), 1.0),
        (case_fixture("coat_apose.glb"), 1.0),
    ] {
        let mut world = World::with_floor();
        let character = world.character(&model);
        world.stop_clips(character);
        world.add(character, RagdollController::default());
        *world.ragdoll(character).seed = 3;
        world.run(1);

        let unscaled = limb_radii(&world, character);
        assert!(
            unscaled.iter().all(|radius| (0.02..0.25).contains(radius)),
            "{}: {unscaled:?}",
            model.display()
        );

        world.graph_mut()[character]
            .local_transform_mut()
            .set_scale(Vec3::repeat(scale));
        world.run(2);
        assert!(
            limb_radii(&world, character)
                .iter()
                .zip(unscaled)
                .all(|(scaled, original)| (scaled / original - scale).abs() < 1e-3)
        );

        let local_scales = |world: &World| {
            local_bone_transforms(world, character)
                .iter()
                .map(math::scale)
                .collect::<Vec<_>>()
        };
        let scales_before = local_scales(&world);
        *world.ragdoll(character).mass = 90.0;
        world.ragdoll(character).kill();
        world.step(TICK);
        assert!((limb_bodies(&world).map(RigidBody::mass).sum::<f32>() - 90.0).abs() < 0.01);

        let figures = Watch::new(&world, character).until_frozen(&mut world, TICK);
        assert!(
            figures.bone_stretch < 0.1 && figures.past_straight < 15.0 && figures.seconds < 10.0,
            "{}: {figures:?}",
            model.display()
        );
        let rig = world.skeleton(character).rig;
        assert!(
            rig.joints()
                .all(|bone| (local_scales(&world)[bone] / scales_before[bone] - 1.0).abs() < 1e-4)
        );
        assert!(world.position(character, "Head").y < 0.6 * scale);
    }
}

#[test]
fn feet_and_thighs_that_hang_elsewhere_stay_on() {
    let mut world = World::with_floor();
    // The thighs are siblings of the hips, and the feet are roots, as in a rig made for IK.
    let mut bones = Glb::mixamo();
    bones.insert(0, ("Body".into(), String::new(), Vec3::y() * 0.9));
    for (name, parent, _) in &mut bones[1..] {
        if name == "Hips" || name.ends_with("UpLeg") {
            *parent = "Body".into();
        } else if name.ends_with("Foot") {
            parent.clear();
        }
    }
    let character = world
        .add_passive_ragdoll_character(Glb::rig(&bones).write(world.path("loose.glb")), Seed(1));

    world
        .ragdoll(character)
        .kill_with(uniform_blast(Vec3::new(8.0, 3.0, 0.0)));
    world.step(TICK);
    let figures = Watch::new(&world, character).until_frozen(&mut world, TICK);
    assert!(figures.bone_stretch < 0.1);
    let hips = world.position(character, "Hips");
    assert!(
        hips.x > 3.0
            && world
                .vertices(character)
                .iter()
                .all(|vertex| (vertex - hips).norm() < 1.3)
    );
}

#[test]
fn a_body_of_rigid_pieces_or_of_bare_bones_falls_soundly() {
    for has_pieces in [true, false] {
        let mut world = World::with_floor();
        let mut glb = Glb::rig(&Glb::mixamo());
        // This takes the skinned mesh off its node, and leaves bare bones.
        *glb.node("Skin") = json!({ "name": "Skin" });
        glb.list("skins").clear();

        // Each piece is four triangles between the corners of a 12 cm cube.
        let corners: Vec<_> = (0..12)
            .map(|i| {
                Vec3::new(
                    (i % 2) as f32 - 0.5,
                    (i / 2 % 2) as f32 - 0.5,
                    (i / 4 % 2) as f32 - 0.5,
                ) * 0.12
            })
            .collect();
        let mesh = glb.mesh(&corners);
        if has_pieces {
            for (name, ..) in &Glb::mixamo() {
                glb.add_node(
                    Some(name),
                    json!({ "name": format!("{name} plate"), "mesh": mesh }),
                );
            }
        }

        let character =
            world.add_passive_ragdoll_character(glb.write(world.path("robot.glb")), Seed(1));
        world.ragdoll(character).kill();
        world.step(TICK);
        let figures = Watch::new(&world, character).until_frozen(&mut world, TICK);
        assert!(
            figures.gap < 50.0 && world.position(character, "Hips").norm() < 5.0,
            "{figures:?}"
        );
    }
}

#[test]
fn a_beast_falls_by_the_limbs_that_are_listed() {
    let mut world = World::with_floor();
    let character =
        world.add_passive_ragdoll_character(Glb::beast().write(world.path("beast.glb")), Seed(1));
    let ragdoll = world.ragdoll(character);
    *ragdoll.limbs = [
        "Head",
        "Hips",
        "Spine2",
        "LeftArm",
        "RightArm",
        "LeftUpLeg",
        "RightUpLeg",
        "LeftLeg",
        "RightLeg",
    ]
    .map(Limb::on)
    .into();
    ragdoll.kill_with(uniform_blast(Vec3::x() * 4.0));
    world.run_until_frozen(character);
    // It has exactly the nine limbs that are listed.
    assert!(world.position(character, "Hips").y < 0.5 && world.limb_capsules(character).len() == 9);
    assert_above(&world, character, flat_ground, "beast");
}

#[test]
fn the_fitted_list_can_be_edited() {
    let mut world = World::default();
    let character = add_predictable_doll(&mut world);
    let fitted = world.limb_capsules(character);
    let mass_kg = 70.0;
    let mut limbs = fit_limbs(&world.skeleton(character).rig, mass_kg).unwrap();
    assert!((limbs.iter().map(|limb| limb.mass).sum::<f32>() - mass_kg).abs() < 0.01);
    assert_eq!(
        limbs
            .iter()
            .filter(|limb| limb.joint == JointKind::Hinge)
            .map(|limb| &limb.bone)
            .collect::<Vec<_>>(),
        ["LeftForeArm", "LeftLeg", "RightForeArm", "RightLeg"]
    );

    // Any limb will do.
    let edited_limb = 3;
    limbs[edited_limb].radius = 0.3;
    *world.ragdoll(character).limbs = limbs;
    let edited = world.limb_capsules(character);
    for (index, (after, before)) in edited.into_iter().zip(fitted).enumerate() {
        let expected_radius = if index == edited_limb {
            0.3
        } else {
            before.radius
        };
        assert!(
            (after.centre() - before.centre()).norm() < 1e-5
                && (after.radius - expected_radius).abs() < 1e-5
        );
    }
}
