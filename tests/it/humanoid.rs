//! Checks that bones are given their humanoid roles under every common naming scheme.
//!
//! A role is a bone's place in a humanoid, such as the left thigh.
//!
//! A host is a character's body, without what it wears or carries.

use tests::prelude::*;

const L_AND_R: [&str; 2] = ["L", "R"];

/// The arguments of [`Glb::humanoid`] for each scheme: the names of the trunk's bones, the names of
/// the limbs' bones, and the words for left and right that replace each `*`.
const SCHEMES: [(&str, &str, [&str; 2]); 11] = [
    (
        "m:Hips,m:Spine,m:Spine1,m:Spine2,m:Neck,m:Head",
        "m:*Shoulder,m:*Arm,m:*ForeArm,m:*Hand,m:*UpLeg,m:*Leg,m:*Foot",
        ["Left", "Right"],
    ),
    (
        "pelvis,spine_01,spine_02,spine_03,neck_01,head",
        "clavicle_*,upperarm_*,lowerarm_*,hand_*,thigh_*,calf_*,foot_*",
        ["l", "r"],
    ),
    (
        "pelvis,spine_01,spine_02,spine_03,spine_04,spine_05,neck_01,head",
        "clavicle_*,upperarm_*,lowerarm_*,hand_*,thigh_*,calf_*,foot_*",
        ["l", "r"],
    ),
    (
        "DEF-spine,DEF-spine.001,DEF-spine.002,DEF-spine.003,DEF-spine.004,DEF-spine.006",
        "DEF-shoulder.*,DEF-upper_arm.*,DEF-forearm.*,DEF-hand.*,DEF-thigh.*,DEF-shin.*,DEF-foot.*",
        L_AND_R,
    ),
    (
        "J_Bip_C_Hips,J_Bip_C_Spine,J_Bip_C_Chest,J_Bip_C_UpperChest,J_Bip_C_Neck,J_Bip_C_Head",
        "J_Bip_*_Shoulder,J_Bip_*_UpperArm,J_Bip_*_LowerArm,J_Bip_*_Hand,J_Bip_*_UpperLeg,J_Bip_*_LowerLeg,J_Bip_*_Foot",
        L_AND_R,
    ),
    (
        "Bip001 Pelvis,Bip001 Spine,Bip001 Spine1,Bip001 Neck,Bip001 Head",
        "Bip001 * Clavicle,Bip001 * UpperArm,Bip001 * Forearm,Bip001 * Hand,Bip001 * Thigh,Bip001 * Calf,Bip001 * Foot",
        L_AND_R,
    ),
    (
        "CC_Base_Hip,CC_Base_Waist,CC_Base_Spine01,CC_Base_Spine02,CC_Base_NeckTwist01,CC_Base_Head",
        "CC_Base_*_Clavicle,CC_Base_*_Upperarm,CC_Base_*_Forearm,CC_Base_*_Hand,CC_Base_*_Thigh,CC_Base_*_Calf,CC_Base_*_Foot",
        L_AND_R,
    ),
    (
        "Hips,Spine_01,Spine_02,Spine_03,Neck,Head",
        "Clavicle_*,Shoulder_*,Elbow_*,Hand_*,UpperLeg_*,LowerLeg_*,Ankle_*",
        L_AND_R,
    ),
    (
        "hips,spine,chest,neck,head",
        "collar.*,upperarm.*,lowerarm.*,hand.*,upperleg.*,lowerleg.*,foot.*",
        ["l", "r"],
    ),
    (
        "Hips,Abdomen,Torso,Neck,Head",
        "Shoulder.*,UpperArm.*,LowerArm.*,Fist.*,UpperLeg.*,LowerLeg.*,Foot.*",
        L_AND_R,
    ),
    // These names mean nothing, so the roles must come from the skeleton's shape alone.
    ("n0,n1,n2,n3,n4", "*0,*1,*2,*3,*4,*5,*6", ["p", "q"]),
];

/// Builds a rig from `bones`, and returns the name of the bone that has each wanted role, or
/// "none" where no bone has it.
fn bone_names(bones: &[(String, String, Vec3)], wanted: &[Role]) -> Vec<String> {
    let mut world = World::default();
    let host = world.character(Glb::rig(bones).write(world.path("rig.glb")));
    let rig = world.skeleton(host).rig;
    wanted
        .iter()
        .map(|&role| {
            rig.humanoid
                .bone(role)
                .map_or("none".into(), |bone| rig.bones[bone].name.clone())
        })
        .collect()
}

#[test]
fn every_scheme_is_mapped() {
    for (trunk, limbs, sides) in SCHEMES {
        let bones = Glb::humanoid(trunk, limbs, sides);
        let trunk: Vec<_> = trunk.split(',').collect();
        let head_index = trunk.len() - 1;
        assert_eq!(
            bone_names(
                &bones,
                &[Role::Hips, Role::Spine, Role::Chest, Role::Neck, Role::Head]
            ),
            [0, 1, head_index - 2, head_index - 1, head_index].map(|i| trunk[i])
        );

        for (side, letter) in sides.into_iter().enumerate() {
            // An arm's roles start with the clavicle, and a leg's end with the toes. Both are left
            // out.
            let wanted = [&Role::ARMS[side][1..], &Role::LEGS[side][..3]].concat();
            assert_eq!(
                bone_names(&bones, &wanted),
                limbs
                    .split(',')
                    .skip(1)
                    .map(|name| name.replace('*', letter))
                    .collect::<Vec<_>>()
            );
        }
    }
}

#[test]
fn decoys_twist_bones_a_missing_neck_and_loose_feet_do_not_mislead() {
    // This is the scheme of Unreal's mannequin.
    let (trunk, limbs, sides) = SCHEMES[1];
    let mut bones = Glb::humanoid(trunk, limbs, sides);
    // Each bone has a name, its parent's name and a position. An empty parent means no parent bone.
    bones.retain(|(name, _, _)| name != "neck_01");
    for (name, parent, _) in &mut bones {
        match name.as_str() {
            "head" => *parent = "spine_03".into(),
            "foot_l" | "foot_r" => parent.clear(),
            _ => {}
        }
    }
    for (name, parent) in [
        ("ik_hand_l", ""),
        ("ik_foot_l", ""),
        ("hand_ctrl_l", ""),
        ("upperarm_twist_01_l", "upperarm_l"),
        ("calf_twist_01_l", "calf_l"),
    ] {
        bones.push((name.into(), parent.into(), Vec3::new(0.3, 1.0, 0.2)));
    }
    let wanted = [
        Role::Chest,
        Role::Neck,
        Role::Head,
        Role::LeftUpperArm,
        Role::LeftHand,
        Role::LeftShin,
        Role::LeftFoot,
    ];
    assert_eq!(
        bone_names(&bones, &wanted),
        [
            "spine_03",
            "none",
            "head",
            "upperarm_l",
            "hand_l",
            "calf_l",
            "foot_l"
        ]
    );
}

#[test]
fn a_beast_is_no_humanoid_but_can_share_its_skeleton() {
    let mut world = World::default();
    let file = Glb::beast().write(world.path("beast.glb"));
    let host = world.character(&file);
    assert!(
        world
            .skeleton(host)
            .rig
            .humanoid
            .incomplete_reason()
            .unwrap()
            .contains("does not stand upright")
    );

    // A second copy of the beast is worn on the first one's bones, as a saddle would be. It must
    // move with them.
    let part = world.add_shared_part(host, &file);
    world.place(host, Vec3::x());
    world.run(1);
    assert_points_within_mm(&world.vertices(part), &world.vertices(host), 0.1, "saddle");
}

#[test]
fn any_role_can_be_set_by_hand() {
    let mut world = World::default();
    let host = world.character(Glb::rig(&Glb::mixamo()).write(world.path("rig.glb")));
    let role_bone = |role, bone: &str| RoleBone {
        role,
        bone: bone.into(),
    };
    world.add(
        host,
        HumanoidMap {
            roles: vec![
                role_bone(Role::Chest, "Spine1"),
                role_bone(Role::Head, "Neck"),
                role_bone(Role::LeftHand, ""),
            ]
            .into(),
        },
    );
    let rig = world.skeleton(host).rig;
    let name = |role| {
        rig.humanoid
            .bone(role)
            .map(|bone| rig.bones[bone].name.as_str())
    };
    // The bone called Neck now has the head's role, so no bone has the neck's.
    assert_eq!(
        [Role::Spine, Role::Chest, Role::Neck, Role::Head].map(name),
        [Some("Spine"), Some("Spine1"), None, Some("Neck")]
    );
    // An empty name clears a role, and a humanoid needs no hands to be complete.
    assert_eq!(
        (name(Role::LeftHand), rig.humanoid.missing()),
        (None, vec![])
    );

    world.script::<HumanoidMap>(host).roles[0].bone = "Spien".into();
    assert!(
        Skeleton::of_host(world.graph(), host)
            .err()
            .unwrap()
            .message
            .contains("sets Chest, but there is no bone \"Spien\"")
    );
}
