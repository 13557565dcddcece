//! Small rigs with no skin, for unit tests.

use crate::{
    math::{Mat4, Vec3},
    rig::{Bone, BoneKind, Rig},
};
use std::sync::Arc;

/// A name, the index of the parent, and a position in the model.
pub type SampleBone = (String, Option<usize>, Vec3);

pub const MIXAMO: [&str; 10] = [
    "Hips", "Spine", "Neck", "Head", "*Arm", "*ForeArm", "*Hand", "*UpLeg", "*Leg", "*Foot",
];
pub const UNREAL: [&str; 10] = [
    "pelvis",
    "spine_01",
    "neck_01",
    "head",
    "upperarm_*",
    "lowerarm_*",
    "hand_*",
    "thigh_*",
    "calf_*",
    "foot_*",
];

/// A humanoid in a T-pose. Each side's word takes the place of the `*` in a name.
pub fn humanoid(names: [&str; 10], sides: [&str; 2]) -> Vec<SampleBone> {
    let trunk = [1.0, 1.2, 1.5, 1.6].into_iter().zip(0usize..);
    let mut bones: Vec<_> = trunk
        .map(|(y, i)| (names[i].to_owned(), i.checked_sub(1), Vec3::y() * y))
        .collect();
    let arm = (1, &names[4..7], [(0.2, 1.45), (0.5, 1.45), (0.75, 1.45)]);
    let leg = (0, &names[7..], [(0.1, 0.95), (0.1, 0.5), (0.1, 0.1)]);
    for (side, sign) in sides.into_iter().zip([1.0, -1.0]) {
        for (mut parent, names, places) in [arm, leg] {
            for (name, (x, y)) in names.iter().zip(places) {
                bones.push((
                    name.replace('*', side),
                    Some(parent),
                    Vec3::new(x * sign, y, 0.0),
                ));
                parent = bones.len() - 1;
            }
        }
    }
    bones
}

pub fn mixamo() -> Vec<SampleBone> {
    humanoid(MIXAMO, ["Left", "Right"])
}

/// A rig of these bones, under a root.
pub fn rig(bones: &[SampleBone]) -> Arc<Rig> {
    Rig::shared(under_root(bones), Vec::new(), None).unwrap()
}

fn under_root(bones: &[SampleBone]) -> Vec<Bone> {
    let mut all = vec![Bone::new(
        String::new(),
        BoneKind::Other,
        None,
        Mat4::identity(),
        None,
    )];
    for (name, parent, position) in bones {
        let parent = parent.map_or(0, |parent| parent + 1);
        all.push(Bone::new(
            name.clone(),
            BoneKind::Joint,
            Some(parent),
            Mat4::new_translation(position),
            None,
        ));
    }
    all
}
