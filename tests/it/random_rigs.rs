//! Seeded skeletons with limbs missing, doubled, renamed and turned.

use std::{collections::HashSet, f32::consts::TAU};
use tests::prelude::*;

type Bones = Vec<(String, String, Vec3)>;

/// With toes, so that its shape tells its front.
fn whole() -> Bones {
    let mut bones = Glb::mixamo();
    for (side, x) in [("Left", 0.1), ("Right", -0.1)] {
        bones.push((
            format!("{side}ToeBase"),
            format!("{side}Foot"),
            Vec3::new(x, 0.01, 0.14),
        ));
    }
    bones
}

fn roles() -> impl Iterator<Item = Role> {
    [Role::Hips, Role::Spine, Role::Chest, Role::Neck, Role::Head]
        .into_iter()
        .chain(Role::ARMS.concat())
        .chain(Role::LEGS.concat())
}

/// The places of a bone and of all under it.
fn limb(bones: &Bones, top: usize) -> Vec<usize> {
    (top + 1..bones.len()).fold(vec![top], |mut limb, bone| {
        limb.extend(
            limb.iter()
                .any(|&above| bones[above].0 == bones[bone].1)
                .then_some(bone),
        );
        limb
    })
}

/// Its children move up to its parent.
fn remove(bones: &mut Bones, name: &str) {
    let Some(place) = bones.iter().position(|bone| bone.0 == name) else {
        return;
    };
    let (_, parent, _) = bones.remove(place);
    bones
        .iter_mut()
        .filter(|bone| bone.1 == name)
        .for_each(|bone| bone.1 = parent.clone());
}

fn renamed(glb: Glb, scheme: u32, random: &mut StdRng) -> Glb {
    let mut numbers: Vec<_> = (0..255).collect();
    numbers.shuffle(random);
    glb.renamed(|name| match (scheme, numbers.pop().unwrap()) {
        (0, _) => name.into(),
        (1, _) => format!("{name}_skin"),
        (2, _) => format!("x{}rig", name.to_lowercase()),
        (3, number) => format!("Hero_{name}_ctrl_{number}"),
        (4, number) => format!("Bone.{number:03}"),
        (5, number) => number.to_string(),
        (_, number) => {
            ["", "_", "Bone", "Head", "LeftLeg", "Hips", "左腕", name][number % 8].into()
        }
    })
}

#[test]
fn no_skeleton_panics_or_gives_a_bone_two_roles() {
    let (mut world, mut complete) = (World::default(), 0);
    let coat = world.load_model(case("coat.glb")).unwrap();
    let clips = world.load_model(case("body.glb")).unwrap();
    for seed in 0..400 {
        let (mut random, mut bones) = (StdRng::seed_from_u64(seed), whole());
        for change in 0..random.gen_range(0..5) {
            let top = random.gen_range(0..bones.len());
            let (limb, name) = (limb(&bones, top), bones[top].0.clone());
            match random.gen_range(0..5) {
                0 if top > 0 => limb
                    .into_iter()
                    .rev()
                    .for_each(|bone| drop(bones.remove(bone))),
                1 if top > 0 => remove(&mut bones, &name),
                2 => {
                    let shift = Vec3::from_fn(|_, _| random.gen_range(-0.2..0.2))
                        * random.gen_range(0..2) as f32;
                    for bone in limb {
                        let (name, parent, at) = bones[bone].clone();
                        let parent = if bone == top {
                            parent
                        } else {
                            format!("{parent}.00{change}")
                        };
                        bones.push((format!("{name}.00{change}"), parent, at + shift));
                    }
                }
                3 => {
                    let (turn, pivot) = (
                        Quat::new(Vec3::from_fn(|_, _| random.gen_range(-2.0..2.0))),
                        bones[top].2,
                    );
                    limb.into_iter()
                        .for_each(|bone| bones[bone].2 = pivot + turn * (bones[bone].2 - pivot));
                }
                _ => limb
                    .into_iter()
                    .for_each(|bone| bones[bone].2 = bones[top].2),
            }
        }
        let yaw = Quat::new(Vec3::y() * random.gen_range(0.0..TAU));
        bones.iter_mut().for_each(|bone| bone.2 = yaw * bone.2);
        let glb = renamed(Glb::rig(&bones), random.gen_range(0..7), &mut random);
        let host = world.character(glb.write(world.path(&format!("{seed}.glb"))));
        let skeleton = world.skeleton(host);
        let (rig, humanoid) = (&skeleton.rig, &skeleton.rig.humanoid);

        let found: Vec<_> = roles().filter_map(|role| humanoid.bone(role)).collect();
        assert!(
            humanoid.spine().is_empty() || rig.find("Chest").is_ok(),
            "seed {seed}"
        );
        assert_eq!(
            found.iter().collect::<HashSet<_>>().len(),
            found.len(),
            "seed {seed}: {humanoid:?}"
        );
        let in_spine = |role| {
            humanoid
                .bone(role)
                .is_some_and(|bone| humanoid.spine().contains(&bone))
        };
        assert!(
            roles().all(|role| !in_spine(role) || [Role::Spine, Role::Chest].contains(&role)),
            "seed {seed}"
        );

        let has_knees = fit_limbs(rig, 1.0)
            .is_ok_and(|limbs| limbs.iter().any(|limb| limb.joint == JointKind::Hinge));
        assert!(humanoid.is_complete() || !has_knees, "seed {seed}");
        complete += usize::from(has_knees);
        wear(
            world.graph_mut(),
            &skeleton,
            &coat,
            "coat",
            &FitOptions::default(),
        )
        .ok();
        if add_clips(world.graph_mut(), &skeleton, &clips, "body".as_ref()).is_ok() {
            world.play(host, "body", 0.5, 0.0);
        }
        assert!(
            world.vertices(host).iter().all(math::is_finite),
            "seed {seed}"
        );
        world.graph_mut().remove_node(host);
    }
    assert!(
        (100..380).contains(&complete),
        "{complete} are humanoids, so one side is hardly tested"
    );
}

#[test]
fn any_facing_and_naming_is_mapped_with_or_without_hands_neck_and_toes() {
    let (mut world, reference) = (World::default(), whole());
    let plain = world.character(Glb::rig(&reference).write(world.path("plain.glb")));
    let plain = world.skeleton(plain).rig;
    for seed in 0..200 {
        let (mut random, mut bones) = (StdRng::seed_from_u64(seed), whole());
        let scheme = random.gen_range(0..6);
        // With no names and no toes, nothing tells these lumps' front.
        let optional = [
            &["LeftHand", "RightHand"][..],
            &["Neck"],
            &["LeftToeBase", "RightToeBase"],
        ];
        for names in optional
            .into_iter()
            .take(if scheme < 4 { 3 } else { 2 })
            .filter(|_| random.gen_bool(0.3))
        {
            names.iter().for_each(|name| remove(&mut bones, name));
        }
        let yaw = Quat::new(Vec3::y() * random.gen_range(0.0..TAU));
        let turned: Bones = bones
            .iter()
            .map(|(name, parent, at)| (name.clone(), parent.clone(), yaw * at))
            .collect();
        let mut glb = Glb::rig(&turned);
        give_forearms_their_length(&mut glb, &turned, yaw);
        let host = world
            .character(renamed(glb, scheme, &mut random).write(world.path(&format!("{seed}.glb"))));
        let rig = world.skeleton(host).rig;
        for role in roles() {
            let name = &plain.bones[plain.humanoid.bone(role).unwrap()].name;
            let wanted = turned
                .iter()
                .find(|bone| bone.0 == *name)
                .map(|bone| bone.2);
            let found = rig.humanoid.bone(role).map(|bone| rig.bind_position(bone));
            let is_right = wanted
                .zip(found)
                .map_or(wanted == found, |(a, b)| (a - b).norm() < 1e-4);
            assert!(
                is_right,
                "seed {seed}, scheme {scheme}: {role} is at {found:?}, not {wanted:?}"
            );
        }
        assert!(
            rig.humanoid.stance(&rig).unwrap().angle_to(&yaw) < 0.03,
            "seed {seed}"
        );
    }
}

/// `Glb::rig` gives a bone with no child only a lump at its joint. This moves a forearm's second lump to the wrist.
fn give_forearms_their_length(glb: &mut Glb, bones: &Bones, yaw: Quat) {
    for (side, x) in [("Left", 0.73), ("Right", -0.73)] {
        let place = bones
            .iter()
            .position(|bone| bone.0 == format!("{side}ForeArm"))
            .unwrap();
        let wrist = yaw * Vec3::new(x, 1.43, 0.0);
        let bytes: Vec<_> = wrist.iter().flat_map(|x| x.to_le_bytes()).collect();
        glb.bin[(12 * place + 6) * 12..][..12].copy_from_slice(&bytes);
    }
}

#[test]
fn a_body_that_faces_anywhere_wears_the_coat_and_plays_the_clip() {
    for degrees in [10.0f32, 40.0, 90.0, 200.0] {
        let (mut world, mut glb, yaw) = (
            World::default(),
            Glb::read(case("body.glb")),
            Quat::new(Vec3::y() * degrees.to_radians()),
        );
        glb.node("Armature")["rotation"] = yaw.coords.as_slice().into();
        glb.list("animations").clear();
        let (host, clips) = (
            world.character(glb.write(world.path("a.glb"))),
            world.load_model(case("body.glb")).unwrap(),
        );
        let skeleton = world.skeleton(host);
        add_clips(world.graph_mut(), &skeleton, &clips, "body".as_ref()).unwrap();
        world.play(host, "body", 0.5, 0.0);
        let coat = world.share(host, case("coat.glb"));
        let wanted: Vec<_> = expected("coat.glb")
            .iter()
            .map(|point| yaw * point)
            .collect();
        assert_same_points(
            &world.vertices(coat),
            &wanted,
            5.0,
            &format!("at {degrees} degrees"),
        );
    }
}

#[test]
fn a_chance_namesake_does_not_set_the_scale_or_beat_the_hierarchy() {
    for name in ["Bone", "_", "Tail"] {
        for (parent, is_matched) in [("Head", true), ("Hips", false)] {
            let (mut world, mut body) = (World::default(), Glb::mixamo());
            body.push((name.into(), parent.into(), Vec3::new(0.0, 1.6, -0.5)));
            let cap = [
                ("Head".into(), String::new(), Vec3::y() * 1.6),
                (name.into(), "Head".into(), Vec3::y() * 1.7),
            ];
            let host = world.character(Glb::rig(&body).write(world.path("body.glb")));
            let cap = world
                .load_model(Glb::rig(&cap).write(world.path("cap.glb")))
                .unwrap();
            let fit = plan_fit(
                &world.skeleton(host).rig,
                &cap,
                "cap",
                &FitOptions::default(),
            )
            .unwrap();
            assert_eq!(
                fit.riders().count(),
                usize::from(!is_matched),
                "{name} on {parent}"
            );
            assert!(
                fit.scale == 1.0 || name == "Tail" && is_matched,
                "{name} on {parent}: {}",
                fit.scale
            );
        }
    }
}

#[test]
fn two_rigs_that_number_their_bones_in_other_orders_fit_by_role() {
    let (mut world, mut random) = (World::default(), StdRng::seed_from_u64(1));
    let files = ["a.glb", "b.glb"].map(|name| {
        let mut numbers: Vec<_> = (0..whole().len()).collect();
        numbers.shuffle(&mut random);
        Glb::rig(&whole())
            .renamed(|_| format!("Bone.{:03}", numbers.pop().unwrap()))
            .write(world.path(name))
    });
    let host = world.character(&files[0]);
    let part = world.share(host, &files[1]);
    assert_eq!(world.vertices(part).len(), world.vertices(host).len());
    assert!(
        world
            .vertices(part)
            .iter()
            .zip(world.vertices(host))
            .all(|(a, b)| (a - b).norm() < 1e-4)
    );
}
