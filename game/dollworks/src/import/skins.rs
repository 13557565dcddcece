//! Reads skins, and ties a primitive's vertices to their bones.

use super::{
    accessors::floats,
    limits::{MAX_BONES, are_numbers, limit},
    refusal::{Refusal, damaged, not_a_number},
};
use crate::math::Mat4;
use fyrox::scene::mesh::vertex::AnimatedVertex;
use gltf::Semantic;

pub(super) struct Joint<'a> {
    pub node: usize,
    pub name: &'a str,
    pub inverse_bind: Mat4,
    /// Whether it turns its vertices inside out in the rest pose.
    pub mirrors: bool,
    is_flat: bool,
}

/// A vertex's joints and weights.
pub(super) type Influences = Vec<(u16, f32)>;

/// `rest` places each node in model space.
pub(super) fn read<'a>(
    skin: &gltf::Skin<'a>,
    bin: &[u8],
    rest: &[Mat4],
) -> Result<Vec<Joint<'a>>, Refusal> {
    let binds = skin.reader(|_| Some(bin)).read_inverse_bind_matrices();
    let binds = binds
        .into_iter()
        .flatten()
        .map(Mat4::from)
        .chain(std::iter::repeat(Mat4::identity()));
    let joints = skin.joints().zip(binds).map(|(node, inverse_bind)| {
        let name = node.name().unwrap_or_default();
        if !are_numbers(&inverse_bind) {
            return Err(not_a_number(&format!("the bind pose of \"{name}\"")));
        }
        let mirrors = mirrors(&(rest[node.index()] * inverse_bind));
        Ok(Joint {
            node: node.index(),
            name,
            inverse_bind,
            mirrors,
            is_flat: !inverse_bind.is_invertible(),
        })
    });
    joints.collect()
}

pub(super) fn mirrors(transform: &Mat4) -> bool {
    transform.fixed_view::<3, 3>(0, 0).determinant() < 0.0
}

/// The four largest, strongest first, scaled to sum to one.
pub(super) fn strongest(mut influences: Influences) -> [(u16, f32); 4] {
    influences.retain(|&(_, weight)| weight > 0.0);
    influences.sort_by(|a, b| b.1.total_cmp(&a.1));
    influences.truncate(4);
    if influences.is_empty() {
        // With no weight at all, the vertex would be drawn at the world's origin.
        influences.push((0, 1.0));
    }
    let sum: f32 = influences.iter().map(|&(_, weight)| weight).sum();
    std::array::from_fn(|i| {
        influences
            .get(i)
            .map_or((0, 0.0), |&(joint, weight)| (joint, weight / sum))
    })
}

/// Sets the weights of `vertices`, which are the primitive's at the places `sources`. Returns the joints
/// that their bone indices stand for.
pub(super) fn weigh(
    vertices: &mut [AnimatedVertex],
    sources: &[u32],
    primitive: &gltf::Primitive,
    joints: &[Joint],
    bin: &[u8],
    mesh: &str,
) -> Result<Vec<usize>, Refusal> {
    let lists = |set| {
        primitive
            .get(&Semantic::Joints(set))
            .zip(primitive.get(&Semantic::Weights(set)))
    };
    let sets: Vec<_> = (0..)
        .map_while(lists)
        .map(|(a, b)| (floats::<4>(&a, bin), floats::<4>(&b, bin)))
        .collect();
    let read = |&source: &u32| {
        let all = sets.iter().flat_map(|set| {
            set.0[source as usize]
                .into_iter()
                .zip(set.1[source as usize])
        });
        let checked = all.filter(|&(_, weight)| weight != 0.0).map(|(joint, weight)| match joints.get(joint as usize) {
            None => Err(damaged(format!("\"{mesh}\" is weighted to a bone that is not there"))),
            Some(_) if !are_numbers(&[weight]) => Err(not_a_number(&format!("a skin weight of \"{mesh}\""))),
            Some(Joint { is_flat: true, name, .. }) => Err(format!(
                "the bind pose of \"{name}\" has a scale of zero, so \"{mesh}\" would be invisible. Apply the armature's scale, and export again."
            )),
            Some(_) => Ok((joint as u16, weight)),
        });
        checked.collect::<Result<_, _>>().map(strongest)
    };
    let influences: Vec<_> = sources.iter().map(read).collect::<Result<_, _>>()?;

    // A joint with no weight still tells its bind pose, so it is kept while there is room.
    let mut is_used = vec![joints.len() <= MAX_BONES; joints.len()];
    for &(joint, _) in influences
        .iter()
        .flatten()
        .filter(|influence| influence.1 > 0.0)
    {
        is_used[joint as usize] = true;
    }
    let used: Vec<_> = (0..joints.len()).filter(|&joint| is_used[joint]).collect();
    limit("bones with weights in one surface", used.len(), MAX_BONES)?;
    for (vertex, influences) in vertices.iter_mut().zip(influences) {
        vertex.bone_indices =
            influences.map(|(joint, _)| used.binary_search(&joint.into()).unwrap_or(0) as u8);
        vertex.bone_weights = influences.map(|(_, weight)| weight);
    }
    Ok(used)
}
