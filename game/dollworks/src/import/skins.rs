//! Reads skins, and ties a primitive's vertices to their bones.

use super::{
    accessors::floats,
    limits::{MAX_BONES, are_valid_numbers, check_limit},
    refusal::{Refusal, damaged, not_a_number},
};
use crate::geometry::Vertex;
use crate::math::Mat4;
use gltf::Semantic;

/// Blender's exporter binds each vertex that has no weights to a bone of this name, which never moves.
const NEUTRAL_BONE: &str = "neutral_bone";

/// One bone of a skin.
pub(super) struct Joint<'a> {
    /// The index of the bone's node in the document.
    pub node: usize,
    /// The name of the bone's node.
    pub name: &'a str,
    /// The transform from the mesh's space to the bone's, in the bind pose.
    pub inverse_bind: Mat4,
    /// Whether the joint turns its vertices inside out in the rest pose.
    pub mirrors: bool,
    /// Whether `inverse_bind` has a scale of zero, which would collapse its vertices.
    is_singular: bool,
}

/// A vertex's influences, each a joint's index in the skin and its weight.
pub(super) type Influences = Vec<(u16, f32)>;

/// Reads a skin's joints. `rest` has each node's rest transform, in model space.
pub(super) fn read<'a>(
    skin: &gltf::Skin<'a>,
    bin: &[u8],
    rest: &[Mat4],
) -> Result<Vec<Joint<'a>>, Refusal> {
    let stored = skin.reader(|_| Some(bin)).read_inverse_bind_matrices();
    // glTF takes a missing matrix for the identity.
    let inverse_binds = stored
        .into_iter()
        .flatten()
        .map(Mat4::from)
        .chain(std::iter::repeat(Mat4::identity()));

    let mut joints = Vec::new();
    for (node, inverse_bind) in skin.joints().zip(inverse_binds) {
        let name = node.name().unwrap_or_default();
        if !are_valid_numbers(&inverse_bind) {
            return Err(not_a_number(&format!("the bind pose of \"{name}\"")));
        }
        joints.push(Joint {
            node: node.index(),
            name,
            inverse_bind,
            mirrors: mirrors(&(rest[node.index()] * inverse_bind)),
            is_singular: !inverse_bind.is_invertible(),
        });
    }
    Ok(joints)
}

/// Whether a transform is a reflection, which reverses the winding of triangles.
pub(super) fn mirrors(transform: &Mat4) -> bool {
    transform.fixed_view::<3, 3>(0, 0).determinant() < 0.0
}

/// The four largest influences, strongest first, scaled to sum to one.
pub(super) fn strongest(mut influences: Influences) -> [(u16, f32); 4] {
    influences.retain(|&(_, weight)| weight > 0.0);
    influences.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    influences.truncate(4);
    if influences.is_empty() {
        // With no weight at all, the vertex would be drawn at the world's origin. So it follows the
        // skin's first joint.
        influences.push((0, 1.0));
    }
    let sum: f32 = influences.iter().map(|&(_, weight)| weight).sum();
    std::array::from_fn(|i| {
        influences
            .get(i)
            .map_or((0, 0.0), |&(joint, weight)| (joint, weight / sum))
    })
}

/// Sets the bone indices and weights of `vertices`. `sources` has the index of each in the
/// primitive's accessors. Returns the joints that the bone indices stand for.
pub(super) fn set_weights(
    vertices: &mut [Vertex],
    sources: &[u32],
    primitive: &gltf::Primitive,
    joints: &[Joint],
    bin: &[u8],
    mesh_name: &str,
) -> Result<Vec<usize>, Refusal> {
    let sets = read_weight_sets(primitive, bin);
    let mut influences = Vec::with_capacity(sources.len());
    let mut strays = Vec::new();
    for (vertex, &source) in sources.iter().enumerate() {
        let all = vertex_influences(&sets, source as usize, joints, mesh_name)?;
        if all
            .iter()
            .all(|&(joint, _)| joints[usize::from(joint)].name == NEUTRAL_BONE)
        {
            strays.push(vertex);
        }
        influences.push(strongest(all));
    }
    adopt_strays(vertices, &strays, &mut influences);

    // A joint with no weight still gives its bone's bind pose, so all are kept if there is room.
    let mut is_used = vec![joints.len() <= MAX_BONES; joints.len()];
    for &(joint, weight) in influences.iter().flatten() {
        if weight > 0.0 {
            is_used[joint as usize] = true;
        }
    }
    let used: Vec<_> = (0..joints.len()).filter(|&joint| is_used[joint]).collect();
    check_limit("bones with weights in one surface", used.len(), MAX_BONES)?;

    for (vertex, influences) in vertices.iter_mut().zip(influences) {
        vertex.bone_indices =
            influences.map(|(joint, _)| used.binary_search(&joint.into()).unwrap_or(0) as u8);
        vertex.bone_weights = influences.map(|(_, weight)| weight);
    }
    Ok(used)
}

/// Gives each of the `strays`, which are vertices with no weights, those of the nearest vertex that
/// has some. They would otherwise stay behind, as spikes. If there are many, they are meant to.
fn adopt_strays(vertices: &[Vertex], strays: &[usize], influences: &mut [[(u16, f32); 4]]) {
    /// The largest percentage of the vertices that counts as strays.
    const MAX_PERCENT: usize = 5;
    /// The most distances that are measured. Past this, only some vertices are tried.
    const MAX_COMPARISONS: usize = 50_000_000;

    if strays.is_empty() || strays.len() * 100 > vertices.len() * MAX_PERCENT {
        return;
    }
    let weighted: Vec<usize> = (0..vertices.len())
        .filter(|vertex| strays.binary_search(vertex).is_err())
        .step_by((strays.len() * vertices.len()).div_ceil(MAX_COMPARISONS))
        .collect();
    for &stray in strays {
        let distance =
            |vertex: usize| (vertices[vertex].position - vertices[stray].position).norm_squared();
        if let Some(&nearest) = weighted
            .iter()
            .min_by(|&&a, &&b| distance(a).total_cmp(&distance(b)))
        {
            influences[stray] = influences[nearest];
        }
    }
}

/// One `JOINTS_n` and `WEIGHTS_n` pair of attributes: four influences for each vertex.
struct WeightSet {
    joints: Vec<[f32; 4]>,
    weights: Vec<[f32; 4]>,
}

fn read_weight_sets(primitive: &gltf::Primitive, bin: &[u8]) -> Vec<WeightSet> {
    let mut sets = Vec::new();
    let mut set = 0;
    while let Some(joints) = primitive.get(&Semantic::Joints(set))
        && let Some(weights) = primitive.get(&Semantic::Weights(set))
    {
        sets.push(WeightSet {
            joints: floats::<4>(&joints, bin),
            weights: floats::<4>(&weights, bin),
        });
        set += 1;
    }
    sets
}

/// Gathers a vertex's non-zero influences from all sets, and refuses any that cannot be drawn.
fn vertex_influences(
    sets: &[WeightSet],
    vertex: usize,
    joints: &[Joint],
    mesh_name: &str,
) -> Result<Influences, Refusal> {
    let mut influences = Influences::new();
    for set in sets {
        for (joint_index, weight) in set.joints[vertex].into_iter().zip(set.weights[vertex]) {
            if weight == 0.0 {
                continue;
            }
            let Some(joint) = joints.get(joint_index as usize) else {
                return Err(damaged(format!(
                    "\"{mesh_name}\" is weighted to a bone that is not there"
                )));
            };
            if !are_valid_numbers(&[weight]) {
                return Err(not_a_number(&format!("a skin weight of \"{mesh_name}\"")));
            }
            if joint.is_singular {
                let name = joint.name;
                return Err(format!(
                    "the bind pose of \"{name}\" has a scale of zero, so \"{mesh_name}\" would be invisible. Apply the armature's scale, and export again."
                ));
            }
            influences.push((joint_index as u16, weight));
        }
    }
    Ok(influences)
}
