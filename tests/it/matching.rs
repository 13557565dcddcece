//! Tests of bone matching: which bone of the host each bone of a part is bound to.
//!
//! A part is a skinned model, such as a coat, that is bound to the skeleton of a character, its
//! host. A role is a bone's place in a humanoid, such as the left thigh. A part's fit holds its
//! rig, as `fit.part`, and the host's bone for each of its bones, as `fit.matching`.
//! `blender_vertices` returns the vertices that Blender has recorded for a fixture, at 0.5 s of the
//! body's clip.

use crate::binding::spawn_in_blender_pose;
use tests::prelude::*;

/// Mixamo's bone names without their side, and the same bones' names in Unreal's mannequin.
const UNREAL_NAMES: [(&str, &str); 18] = [
    ("Hips", "pelvis"),
    ("Spine", "spine_01"),
    ("Spine1", "spine_02"),
    ("Spine2", "spine_03"),
    ("Neck", "neck_01"),
    ("Head", "head"),
    ("Shoulder", "clavicle"),
    ("Arm", "upperarm"),
    ("ForeArm", "lowerarm"),
    ("Hand", "hand"),
    ("UpLeg", "thigh"),
    ("Leg", "calf"),
    ("Foot", "foot"),
    ("ToeBase", "ball"),
    ("HandIndex1", "index_01"),
    ("HandIndex2", "index_02"),
    ("HandThumb1", "thumb_01"),
    ("HandThumb2", "thumb_02"),
];

/// Translates a Mixamo bone name to Unreal's: `LeftUpLeg` becomes `thigh_l`.
fn unreal(name: &str) -> String {
    let (stem, suffix) = if let Some(stem) = name.strip_prefix("Left") {
        (stem, "_l")
    } else if let Some(stem) = name.strip_prefix("Right") {
        (stem, "_r")
    } else {
        (name, "")
    };
    let translated = UNREAL_NAMES
        .into_iter()
        .find(|&(mixamo, _)| mixamo == stem)
        .map_or(stem, |(_, translated)| translated);
    format!("{translated}{suffix}")
}

/// The name of the host's bone that the part's `bone` is matched to, and how it was matched.
fn host_bone(
    world: &mut World,
    host: Handle<Node>,
    part: Handle<Node>,
    bone: &str,
) -> Option<(String, MatchKind)> {
    let rig = world.skeleton(host).rig;
    let fit = world.script::<SharedSkeleton>(part).fit().unwrap();
    fit.matching.bones[fit.part.find(bone).unwrap()]
        .map(|(bone, kind)| (rig.bones[bone].name.clone(), kind))
}

#[test]
fn unreal_names_fit_a_mixamo_body_and_the_other_way_round() {
    for name in ["coat.glb", "coat_apose.glb", "trousers_reordered.glb"] {
        let mut world = World::default();
        let host = spawn_in_blender_pose(&mut world, case_fixture("body.fbx"));
        let part = world.add_shared_part(
            host,
            Glb::read(case_fixture(name))
                .renamed(unreal)
                .write(world.path("part.glb")),
        );
        assert_points_within_mm(&world.vertices(part), &blender_vertices(name), 5.0, name);
        assert_eq!(
            host_bone(&mut world, host, part, "pelvis"),
            Some(("Hips".into(), MatchKind::Role))
        );

        let body = Glb::read(case_fixture("body.glb"))
            .renamed(unreal)
            .write(world.path("body.glb"));
        let host = spawn_in_blender_pose(&mut world, body);
        let part = world.add_shared_part(host, case_fixture(name));
        assert_points_within_mm(&world.vertices(part), &blender_vertices(name), 5.0, name);
    }
}

#[test]
fn fingers_are_matched_by_role_or_reported() {
    let mut world = World::default();
    let host = spawn_in_blender_pose(&mut world, case_fixture("body.glb"));
    // The body has no little fingers, so the renamed thumbs can match nothing.
    let gloves =
        Glb::read(case_fixture("body.glb")).renamed(|bone| unreal(bone).replace("thumb", "pinky"));
    let part = world.add_shared_part(host, gloves.write(world.path("gloves.glb")));
    assert_eq!(
        host_bone(&mut world, host, part, "index_02_l"),
        Some(("LeftHandIndex2".into(), MatchKind::Role))
    );

    let fit = world.script::<SharedSkeleton>(part).fit().unwrap();
    let unmatched: Vec<_> = fit
        .unmatched_bones()
        .map(|bone| fit.part.bones[bone].name.as_str())
        .collect();
    assert!(
        unmatched.contains(&"pinky_01_l") && unmatched.iter().all(|name| name.starts_with("pinky")),
        "{unmatched:?}"
    );
}

#[test]
fn all_spellings_of_the_hips_are_one_bone() {
    let mut world = World::default();
    let body = Glb::read(case_fixture("body.glb"))
        .renamed(|bone| format!("mixamorig:{bone}"))
        .write(world.path("body.glb"));
    let host = spawn_in_blender_pose(&mut world, body);
    let spellings = [
        "mixamorig1:Hips",
        "mixamorig_Hips",
        "mixamorigHips",
        "Hips",
        "Hips:1",
        "HIPS",
    ];
    for (number, name) in spellings.into_iter().enumerate() {
        let skirt = Glb::read(case_fixture("skirt_extra.glb"))
            .renamed(|bone| if bone == "Hips" { name } else { bone }.into());
        let part = world.add_shared_part(host, skirt.write(world.path(&format!("{number}.glb"))));
        assert_eq!(
            host_bone(&mut world, host, part, name),
            Some(("mixamorig:Hips".into(), MatchKind::SimilarName))
        );
        assert_points_within_mm(
            &world.vertices(part),
            &blender_vertices("skirt_extra.glb"),
            1.0,
            name,
        );
    }
}

#[test]
fn renames_override_and_are_checked() {
    let mut world = World::default();
    let host = spawn_in_blender_pose(&mut world, case_fixture("body.glb"));
    let skirt =
        Glb::read(case_fixture("skirt_extra.glb")).renamed(|bone| bone.replace("Hips", "Head"));
    let part = world.add_shared_part(host, skirt.write(world.path("skirt.glb")));
    // The skirt's hips are named Head, so it is bound to the head, over 0.1 m out of place.
    assert!(cloud_distance(&world.vertices(part), &blender_vertices("skirt_extra.glb")) > 0.1);

    world
        .script::<SharedSkeleton>(part)
        .renames
        .push(BoneRename {
            part_bone: "Head".into(),
            host_bone: "Hips".into(),
        });
    world.run(1);
    assert_points_within_mm(
        &world.vertices(part),
        &blender_vertices("skirt_extra.glb"),
        1.0,
        "renamed",
    );

    world.script::<SharedSkeleton>(part).renames[0].host_bone = "Hisp".into();
    world.run(1);
    assert!(
        world.script::<SharedSkeleton>(part).problems()[0]
            .message
            .contains("no bone \"Hisp\". The nearest names are Hips")
    );
    assert_points_within_mm(
        &world.vertices(part),
        &blender_vertices("skirt_extra.glb"),
        1.0,
        "a refused change changes nothing",
    );
}

#[test]
fn namesakes_are_settled_by_the_hierarchy_and_never_guessed() {
    let mut world = World::default();
    // A bone's name, its parent's name, and its position.
    let bone = |name: &str, parent: &str, x: f32, y: f32| {
        (name.to_string(), parent.to_string(), Vec3::new(x, y, 0.0))
    };
    let bones = [
        bone("Root", "", 0.0, 0.0),
        bone("Port", "Root", 1.0, 0.0),
        bone("Fin a", "Port", 1.0, 1.0),
        bone("Aft", "Root", -1.0, 0.0),
        bone("Fin b", "Aft", -1.0, 1.0),
    ];
    // Both fins are named "Fin" in the file.
    let host = world.character(
        Glb::rig(&bones)
            .renamed(|name| name.split(' ').next().unwrap().into())
            .write(world.path("fish.glb")),
    );

    let settled = world.add_shared_part(
        host,
        Glb::rig(&[bone("Aft", "", -1.0, 0.0), bone("Fin", "Aft", -1.0, 1.0)])
            .write(world.path("a.glb")),
    );
    assert!(world.vertices(settled).iter().all(|vertex| vertex.x < -0.9));
    assert!(host_bone(&mut world, host, settled, "Fin").is_some());

    let doubtful = world.add_shared_part(
        host,
        Glb::rig(&[bone("Fin", "", 1.0, 1.0)]).write(world.path("b.glb")),
    );
    assert!(
        world.script::<SharedSkeleton>(doubtful).problems()[0]
            .message
            .contains("Fin (the host has 2 of that name)")
    );
}

#[test]
fn a_similar_name_with_another_role_is_not_taken() {
    let mut world = World::default();
    // "Shoulder" is the clavicle in the first scheme, and the upper arm in the second.
    let quaternius = Glb::humanoid(
        "Hips,Abdomen,Torso,Neck,Head",
        "Shoulder.*,UpperArm.*,LowerArm.*,Palm.*,UpperLeg.*,LowerLeg.*,Foot.*",
        ["L", "R"],
    );
    let synty = Glb::humanoid(
        "Hips,Spine_01,Spine_02,Spine_03,Neck,Head",
        "Clavicle_*,Shoulder_*,Elbow_*,Hand_*,UpperLeg_*,LowerLeg_*,Ankle_*",
        ["L", "R"],
    );
    let host = world.character(Glb::rig(&quaternius).write(world.path("host.glb")));
    let part = world.add_shared_part(host, Glb::rig(&synty).write(world.path("part.glb")));
    assert_eq!(
        host_bone(&mut world, host, part, "Shoulder_L"),
        Some(("UpperArm.L".into(), MatchKind::Role))
    );
}

#[test]
fn a_part_for_another_rig_is_refused_with_its_bones_and_the_nearest_names() {
    let mut world = World::default();
    let host = spawn_in_blender_pose(&mut world, case_fixture("body.glb"));
    let part = world.add_shared_part(host, case_fixture("wrong_rig.glb"));
    let problem = &world.script::<SharedSkeleton>(part).problems()[0];
    assert_eq!(
        (problem.kind, problem.subject.as_str()),
        (ProblemKind::BonesDoNotMatch, "wrong_rig.glb")
    );
    assert!(
        problem.message.contains("Tail1 (nearest: ") && problem.message.contains("Tail2"),
        "{problem}"
    );
}

#[test]
fn a_rigify_hat_with_one_bone_goes_on_the_head() {
    let mut world = World::default();
    let host = spawn_in_blender_pose(&mut world, case_fixture("body.glb"));
    let hat = Glb::rig(&[("DEF-spine.006".into(), String::new(), Vec3::y() * 1.6)]);
    let part = world.add_shared_part(host, hat.write(world.path("hat.glb")));
    assert_eq!(
        host_bone(&mut world, host, part, "DEF-spine.006"),
        Some(("Head".into(), MatchKind::Role))
    );
}

/// Gives the left thumb and index finger the names of 3ds Max's Biped, which numbers its fingers.
fn biped(bone: &str) -> String {
    let number = match bone {
        "LeftHandThumb1" => "0",
        "LeftHandThumb2" => "01",
        "LeftHandIndex1" => "1",
        "LeftHandIndex2" => "11",
        _ => return bone.into(),
    };
    format!("Bip01 L Finger{number}")
}

#[test]
fn bipeds_numbered_fingers_are_matched() {
    let mut world = World::default();
    let host = spawn_in_blender_pose(&mut world, case_fixture("body.glb"));

    let part = world.add_shared_part(
        host,
        Glb::read(case_fixture("body.glb"))
            .renamed(biped)
            .write(world.path("gloves.glb")),
    );
    let (index_finger, _) = host_bone(&mut world, host, part, "Bip01 L Finger11").unwrap();
    assert_eq!(index_finger, "LeftHandIndex2");
    let (thumb, _) = host_bone(&mut world, host, part, "Bip01 L Finger01").unwrap();
    assert_eq!(thumb, "LeftHandThumb2");
}
