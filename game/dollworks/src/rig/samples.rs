//! Small rigs with no skin, for unit tests.

use super::bones::Rig;
use crate::math::Vec3;
use fyrox::{
    graph::SceneGraph,
    scene::{base::BaseBuilder, graph::Graph, pivot::PivotBuilder, transform::TransformBuilder},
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

pub fn rig(bones: &[SampleBone]) -> Arc<Rig> {
    let mut graph = Graph::new();
    let mut nodes = vec![graph.get_root()];
    for (name, parent, position) in bones {
        let offset = position - parent.map_or(Vec3::zeros(), |parent| bones[parent].2);
        let transform = TransformBuilder::new().with_local_position(offset).build();
        let node = PivotBuilder::new(
            BaseBuilder::new()
                .with_name(name)
                .with_local_transform(transform),
        )
        .build(&mut graph);
        graph.link_nodes(node, nodes[parent.map_or(0, |parent| parent + 1)]);
        nodes.push(node.to_base());
    }
    Rig::read(&graph, &nodes, None).unwrap()
}
