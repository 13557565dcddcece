//! Pairs up the nodes of two files that have the same rig.
//!
//! A host node and a source node are twins if they sit at the same point of the hierarchy, so that
//! their local transforms mean the same. A twin's tracks can be copied without resampling.
//!
//! The "source" is the file that a clip was made for, and the "host" is the character that is to
//! play it. A rig's `bones` list has every node of its model, meshes included, with the root at
//! index 0. A bone's `rest` is in the model's space.

use crate::{
    math::{self, Vec3},
    rig::{Bone, Rig},
};

/// Two rest transforms are the same within this fraction of the host's largest matrix element.
const SAME_REST_TOLERANCE: f32 = 1e-4;
/// Two bones are equally long within this fraction of the host bone's length.
const SAME_LENGTH_TOLERANCE: f32 = 0.01;

/// The source's counterpart of a host node. The parents of the two have the same axes.
#[derive(Clone, Copy)]
pub struct Twin {
    /// The node's index in the source rig.
    pub source: usize,
    /// The factor from the source parent's units to the host parent's.
    pub source_to_host_scale: f32,
}

/// Finds the twin of each of the host's nodes, from the top of the hierarchy down.
///
/// `follows` has the source bone of each host bone that is already matched, and `scale` is the
/// host's size divided by the source's. Other nodes are paired by name under paired parents. With
/// `from_root` the two roots count as a pair, so the nodes above the bones can be twins too.
pub fn find(
    host: &Rig,
    source: &Rig,
    follows: &[Option<usize>],
    scale: f32,
    from_root: bool,
) -> Vec<Option<Twin>> {
    let mut twins = vec![None; host.bones.len()];
    // A matched bone that has no twin is still paired, so that its children can be twins.
    let mut paired_sources = follows.to_vec();
    paired_sources[0] = from_root.then_some(0);

    for (index, bone) in host.bones.iter().enumerate() {
        let Some(host_parent) = bone.parent else {
            continue;
        };
        let Some(source_parent) = paired_sources[host_parent] else {
            continue;
        };

        let is_under_paired_parent =
            |&node: &usize| source.bones[node].parent == Some(source_parent);
        let counterpart = match follows[index] {
            Some(followed) => Some(followed).filter(is_under_paired_parent),
            None => (0..source.bones.len())
                .filter(is_under_paired_parent)
                .find(|&node| is_same_node(bone, &source.bones[node])),
        };
        paired_sources[index] = paired_sources[index].or(counterpart);

        let unit = scale * math::scale(&source.bones[source_parent].rest)
            / math::scale(&host.bones[host_parent].rest);
        if let Some(source) = counterpart
            && unit.is_finite()
        {
            twins[index] = Some(Twin {
                source,
                source_to_host_scale: unit,
            });
        }
    }
    twins
}

/// Whether two nodes have the same kind and name. A node that moves skin, itself or through the
/// bones under it, must have the same rest transform too. Any other may rest anywhere.
fn is_same_node(host: &Bone, source: &Bone) -> bool {
    // `carries` is true if the node, or a bone under it, moves any vertex.
    let rests_alike = || (source.rest - host.rest).amax() < SAME_REST_TOLERANCE * host.rest.amax();
    source.kind == host.kind
        && source.normalized_name == host.normalized_name
        && (!host.carries || rests_alike())
}

/// Whether at least four in five twinned bones are equally long in both rigs. The others may
/// differ, since a file can rest in the middle of a pose.
pub fn have_same_build(host: &Rig, source: &Rig, twins: &[Option<Twin>]) -> bool {
    let mut compared: usize = 0;
    let mut equally_long: usize = 0;
    for bone in host.joints() {
        let Some(twin) = twins[bone] else {
            continue;
        };
        let host_length = offset(host, bone).norm();
        let source_length = offset(source, twin.source).norm() * twin.source_to_host_scale;
        compared += 1;
        if (host_length - source_length).abs() <= SAME_LENGTH_TOLERANCE * host_length + 1e-6 {
            equally_long += 1;
        }
    }
    equally_long > 0 && equally_long * 5 >= compared * 4
}

/// A bone's rest position in the space of its parent.
pub fn offset(rig: &Rig, bone: usize) -> Vec3 {
    math::position(&rig.local_rest(bone))
}
