//! Tests of humanoid mapping and fitting on seeded skeletons whose limbs are missing, doubled,
//! renamed and rotated.
//!
//! Mapping gives bones their roles, such as the left thigh. Fitting binds a part, such as a coat,
//! to the skeleton of a character, its host.

use std::{collections::HashSet, f32::consts::TAU};
use tests::prelude::*;

/// A bone of a generated skeleton. In a list of them, parents come before their children.
#[derive(Clone)]
struct BoneSpec {
    name: String,
    /// The parent's name, which is empty for a root.
    parent: String,
    /// The position in the model's space, in metres.
    position: Vec3,
}

/// A complete humanoid with Mixamo's names. It has toes, so that its shape tells its front.
fn full_skeleton() -> Vec<BoneSpec> {
    let mut bones: Vec<_> = Glb::mixamo()
        .into_iter()
        .map(|(name, parent, position)| BoneSpec {
            name,
            parent,
            position,
        })
        .collect();
    for (side, x) in [("Left", 0.1), ("Right", -0.1)] {
        bones.push(BoneSpec {
            name: format!("{side}ToeBase"),
            parent: format!("{side}Foot"),
            position: Vec3::new(x, 0.01, 0.14),
        });
    }
    bones
}

/// A model with these bones, and a lump of skin about each. A lump is a cluster of six vertices.
fn skinned_model(bones: &[BoneSpec]) -> Glb {
    let bones: Vec<_> = bones
        .iter()
        .map(|bone| (bone.name.clone(), bone.parent.clone(), bone.position))
        .collect();
    Glb::rig(&bones)
}

/// The roles of the trunk, the arms and the legs.
fn roles() -> impl Iterator<Item = Role> {
    [Role::Hips, Role::Spine, Role::Chest, Role::Neck, Role::Head]
        .into_iter()
        .chain(Role::ARMS.concat())
        .chain(Role::LEGS.concat())
}

/// The indices of the bone `top` and of all its descendants, in rising order.
fn subtree(bones: &[BoneSpec], top: usize) -> Vec<usize> {
    let mut indices = vec![top];
    for (index, bone) in bones.iter().enumerate().skip(top + 1) {
        if indices
            .iter()
            .any(|&above| bones[above].name == bone.parent)
        {
            indices.push(index);
        }
    }
    indices
}

/// Removes the named bone, if there is one. Its children move up to its parent.
fn remove_bone(bones: &mut Vec<BoneSpec>, name: &str) {
    let Some(index) = bones.iter().position(|bone| bone.name == name) else {
        return;
    };
    let removed = bones.remove(index);
    for bone in bones.iter_mut() {
        if bone.parent == name {
            bone.parent = removed.parent.clone();
        }
    }
}

/// Adds a copy of the limb under `top`, moved by `shift`, with `suffix` added to its names.
fn duplicate_limb(bones: &mut Vec<BoneSpec>, top: usize, shift: Vec3, suffix: &str) {
    for index in subtree(bones, top) {
        let mut copy = bones[index].clone();
        copy.name.push_str(suffix);
        if index != top {
            copy.parent.push_str(suffix);
        }
        copy.position += shift;
        bones.push(copy);
    }
}

/// Picks a bone, and removes it, or removes, duplicates, rotates or collapses the limb under it.
/// `change` numbers the calls, so that the names of duplicates stay unique.
fn mutate(bones: &mut Vec<BoneSpec>, change: i32, random: &mut StdRng) {
    let top = random.gen_range(0..bones.len());
    let limb = subtree(bones, top);
    let pivot = bones[top].position;
    match random.gen_range(0..5) {
        0 if top > 0 => {
            for index in limb.into_iter().rev() {
                bones.remove(index);
            }
        }
        1 if top > 0 => {
            let name = bones[top].name.clone();
            remove_bone(bones, &name);
        }
        2 => {
            // Half of the duplicates lie exactly on their originals.
            let offset = Vec3::from_fn(|_, _| random.gen_range(-0.2..0.2));
            let shift = offset * random.gen_range(0..2) as f32;
            duplicate_limb(bones, top, shift, &format!(".00{change}"));
        }
        3 => {
            let rotation = Quat::new(Vec3::from_fn(|_, _| random.gen_range(-2.0..2.0)));
            for index in limb {
                bones[index].position = pivot + rotation * (bones[index].position - pivot);
            }
        }
        _ => {
            for index in limb {
                bones[index].position = pivot;
            }
        }
    }
}

/// Rotates the skeleton about the vertical axis by a random angle, and returns that rotation.
fn apply_random_yaw(bones: &mut [BoneSpec], random: &mut StdRng) -> Quat {
    let yaw = Quat::new(Vec3::y() * random.gen_range(0.0..TAU));
    for bone in bones {
        bone.position = yaw * bone.position;
    }
    yaw
}

/// Renames the model's bones. Scheme 0 keeps the names, 1 to 3 decorate them, 4 and 5 replace them
/// with shuffled numbers, and any higher scheme gives empty, repeated and misleading names.
fn renamed(glb: Glb, scheme: u32, random: &mut StdRng) -> Glb {
    // A skin has at most 255 bones, so each gets a number to itself.
    let mut numbers: Vec<usize> = (0..255).collect();
    numbers.shuffle(random);
    glb.renamed(|name| {
        let number = numbers.pop().unwrap();
        match scheme {
            0 => name.into(),
            1 => format!("{name}_skin"),
            2 => format!("x{}rig", name.to_lowercase()),
            3 => format!("Hero_{name}_ctrl_{number}"),
            4 => format!("Bone.{number:03}"),
            5 => number.to_string(),
            _ => ["", "_", "Bone", "Head", "LeftLeg", "Hips", "左腕", name][number % 8].into(),
        }
    })
}

#[test]
fn no_skeleton_panics_or_gives_a_bone_two_roles() {
    let mut world = World::default();
    let mut complete = 0;
    let coat = world.load_model(case_fixture("coat.glb")).unwrap();
    let clips = world.load_model(case_fixture("body.glb")).unwrap();
    for seed in 0..400 {
        let mut random = StdRng::seed_from_u64(seed);
        let mut bones = full_skeleton();
        for change in 0..random.gen_range(0..5) {
            mutate(&mut bones, change, &mut random);
        }
        apply_random_yaw(&mut bones, &mut random);
        let scheme = random.gen_range(0..7);
        let glb = renamed(skinned_model(&bones), scheme, &mut random);
        let host = world.character(glb.write(world.path(&format!("{seed}.glb"))));
        let skeleton = world.skeleton(host);
        let rig = &skeleton.rig;
        let humanoid = &rig.humanoid;

        let found: Vec<_> = roles().filter_map(|role| humanoid.bone(role)).collect();
        // `find` takes a role as well as a name, so any spine must have a chest.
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

        // Only a complete humanoid may get hinges, which are its knees and elbows.
        let any_mass_kg = 1.0;
        let has_knees = fit_limbs(rig, any_mass_kg)
            .is_ok_and(|limbs| limbs.iter().any(|limb| limb.joint == JointKind::Hinge));
        assert!(humanoid.is_complete() || !has_knees, "seed {seed}");
        if has_knees {
            complete += 1;
        }

        // The coat and the clips may be refused, but must not panic or give a vertex a NaN.
        wear(
            world.graph_mut(),
            &skeleton,
            &coat,
            "coat",
            &FitOptions::default(),
        )
        .ok();
        if add_clips(world.graph_mut(), &skeleton, &clips, "body".as_ref()).is_ok() {
            world.hold_clip_at(host, "body", 0.5);
        }
        assert!(
            world.vertices(host).iter().all(math::is_finite),
            "seed {seed}"
        );
        world.graph_mut().remove_node(host);
    }
    // Of the 400 skeletons, a fair share must be humanoids, and some must not.
    assert!(
        (100..380).contains(&complete),
        "{complete} are humanoids, so one side is hardly tested"
    );
}

#[test]
fn any_facing_and_naming_is_mapped_with_or_without_hands_neck_and_toes() {
    let mut world = World::default();
    let plain = world.character(skinned_model(&full_skeleton()).write(world.path("plain.glb")));
    let plain = world.skeleton(plain).rig;
    for seed in 0..200 {
        let mut random = StdRng::seed_from_u64(seed);
        let mut bones = full_skeleton();
        let scheme = random.gen_range(0..6);
        let mut optional: Vec<&[&str]> = vec![&["LeftHand", "RightHand"], &["Neck"]];
        // Where the names are only numbers, the toes must stay: nothing else tells the front.
        if scheme < 4 {
            optional.push(&["LeftToeBase", "RightToeBase"]);
        }
        for names in optional {
            if random.gen_bool(0.3) {
                for name in names {
                    remove_bone(&mut bones, name);
                }
            }
        }

        let yaw = apply_random_yaw(&mut bones, &mut random);
        let mut glb = skinned_model(&bones);
        give_forearms_their_length(&mut glb, &bones, yaw);
        let glb = renamed(glb, scheme, &mut random);
        let host = world.character(glb.write(world.path(&format!("{seed}.glb"))));

        let rig = world.skeleton(host).rig;
        for role in roles() {
            let name = &plain.bones[plain.humanoid.bone(role).unwrap()].name;
            let wanted = bones
                .iter()
                .find(|bone| bone.name == *name)
                .map(|bone| bone.position);
            let found = rig.humanoid.bone(role).map(|bone| rig.bind_position(bone));
            let is_right = match (wanted, found) {
                (Some(wanted), Some(found)) => (wanted - found).norm() < 1e-4,
                _ => wanted == found,
            };
            assert!(
                is_right,
                "seed {seed}, scheme {scheme}: {role} is at {found:?}, not {wanted:?}"
            );
        }
        // The stance is the orientation that the mapping has found for the body.
        assert!(
            rig.humanoid.stance(&rig).unwrap().angle_to(&yaw) < 0.03,
            "seed {seed}"
        );
    }
}

/// Stretches each forearm's skin to the wrist, by moving one vertex there. `Glb::rig` gives a
/// forearm with no hand only skin at its elbow.
fn give_forearms_their_length(glb: &mut Glb, bones: &[BoneSpec], yaw: Quat) {
    // The buffer starts with the vertices' positions, with two lumps for each bone.
    const VERTICES_PER_LUMP: usize = 6;
    const BYTES_PER_VERTEX: usize = 12;

    // `Glb::mixamo` has its wrists at X = ±0.73 and Y = 1.43.
    for (side, x) in [("Left", 0.73), ("Right", -0.73)] {
        let forearm = bones
            .iter()
            .position(|bone| bone.name == format!("{side}ForeArm"))
            .unwrap();
        let wrist = yaw * Vec3::new(x, 1.43, 0.0);
        let bytes: Vec<_> = wrist.iter().flat_map(|x| x.to_le_bytes()).collect();
        let first_vertex = (2 * forearm + 1) * VERTICES_PER_LUMP;
        glb.bin[first_vertex * BYTES_PER_VERTEX..][..BYTES_PER_VERTEX].copy_from_slice(&bytes);
    }
}

#[test]
fn a_body_that_faces_anywhere_wears_the_coat_and_plays_the_clip() {
    for degrees in [10.0f32, 40.0, 90.0, 200.0] {
        let mut world = World::default();
        let mut glb = Glb::read(case_fixture("body.glb"));
        let yaw = Quat::new(Vec3::y() * degrees.to_radians());
        glb.node("Armature")["rotation"] = yaw.coords.as_slice().into();
        glb.list("animations").clear();
        let host = world.character(glb.write(world.path("a.glb")));
        let clips = world.load_model(case_fixture("body.glb")).unwrap();
        let skeleton = world.skeleton(host);
        add_clips(world.graph_mut(), &skeleton, &clips, "body".as_ref()).unwrap();
        world.hold_clip_at(host, "body", 0.5);

        let coat = world.add_shared_part(host, case_fixture("coat.glb"));
        // These are where Blender puts the coat's vertices at 0.5 s of the body's clip.
        let wanted: Vec<_> = blender_vertices("coat.glb")
            .iter()
            .map(|point| yaw * point)
            .collect();
        assert_points_within_mm(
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
            let mut world = World::default();
            let mut body = Glb::mixamo();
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
            let unmatched_bones = if is_matched { 0 } else { 1 };
            assert_eq!(
                fit.unmatched_bones().count(),
                unmatched_bones,
                "{name} on {parent}"
            );
            // The scale is the body's size over the cap's. Only a bone with both a meaningful name,
            // as `Tail` is, and the same parent may change it.
            assert!(
                fit.scale == 1.0 || name == "Tail" && is_matched,
                "{name} on {parent}: {}",
                fit.scale
            );
        }
    }
}

/// The full skeleton, with its bones named `Bone.000` and so on in a shuffled order.
fn numbered_model(random: &mut StdRng) -> Glb {
    let bones = full_skeleton();
    let mut numbers: Vec<_> = (0..bones.len()).collect();
    numbers.shuffle(random);
    skinned_model(&bones).renamed(|_| format!("Bone.{:03}", numbers.pop().unwrap()))
}

#[test]
fn two_rigs_that_number_their_bones_in_other_orders_fit_by_role() {
    let mut world = World::default();
    let mut random = StdRng::seed_from_u64(1);
    let host_file = numbered_model(&mut random).write(world.path("a.glb"));
    let part_file = numbered_model(&mut random).write(world.path("b.glb"));
    let host = world.character(&host_file);
    let part = world.add_shared_part(host, &part_file);
    assert_eq!(world.vertices(part).len(), world.vertices(host).len());
    assert!(
        world
            .vertices(part)
            .iter()
            .zip(world.vertices(host))
            .all(|(a, b)| (a - b).norm() < 1e-4)
    );
}
