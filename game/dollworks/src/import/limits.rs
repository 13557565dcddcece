//! The limits on a model file.
//!
//! A small file can use one accessor many times, so the limits are on totals. Each is checked
//! before its memory is taken.

use super::{
    document::{Document, LARGEST},
    nodes::Nodes,
    refusal::Refusal,
};
use gltf::Semantic;

/// The size limit of one file, in MiB.
pub(super) const MAX_FILE_MIB: usize = 256;
/// The size limit of one file, in bytes.
pub(super) const MAX_FILE_BYTES: u64 = (MAX_FILE_MIB as u64) << 20;
/// The most nodes in a model.
pub(super) const MAX_NODES: usize = 10_000;
/// The deepest nesting of nodes. The engine walks the scene by recursion.
pub(super) const MAX_DEPTH: usize = 128;
pub(super) use crate::workarounds::many_shapes::MAX_BLEND_SHAPES;
pub(super) use dollworks_core::mesh::MAX_BONES;
/// The most joints in all skins together.
const MAX_JOINTS: usize = 1_000_000;
/// The most surfaces in a model.
pub(super) const MAX_SURFACES: usize = 20_000;
/// The most vertices in a model.
pub(super) const MAX_VERTICES: usize = 4_000_000;
/// The most triangles in a model. A closed mesh has about two for each vertex.
pub(super) const MAX_TRIANGLES: usize = 2 * MAX_VERTICES;
/// The most skin weights in a model: eight for each vertex, at the limit on vertices.
const MAX_SKIN_WEIGHTS: usize = 8 * MAX_VERTICES;
/// The most blend shape offsets in a model. Each shape has one for each vertex of its mesh.
pub(super) const MAX_OFFSETS: usize = 8 * MAX_VERTICES;
/// The most vertices and offsets that are read. The primitives of a VRM mesh share one list, which
/// is read for each, so this can be far more than are kept.
const MAX_VALUES_READ: usize = 16 * MAX_OFFSETS;
/// The most keys in all clips together.
pub(super) const MAX_KEYS: usize = 8_000_000;
const MAX_KEYS_IN_A_TRACK: usize = 500_000;
/// The size limit of all of a model's textures once decoded, in MiB.
pub(super) const MAX_TEXTURE_MIB: usize = 1280;
/// The size limit of one decoded texture, in MiB. The engine's decoder gives up past this, and
/// blames the file's format.
pub(super) const MAX_ONE_TEXTURE_MIB: usize = 512;
/// The limit on peak memory while loading, in MiB. A file near several limits at once must still
/// load in a process of 4 GB.
const MAX_LOADING_MIB: usize = 3456;

// What each element costs while it loads. The figures come from the peak memory of files that reach
// one limit each.
const BYTES_PER_SURFACE: usize = 10_000;
const BYTES_PER_VERTEX: usize = 200;
const BYTES_PER_INDEX: usize = 8;
const BYTES_PER_OFFSET: usize = 20;
const BYTES_PER_KEY: usize = 20;

/// Refuses a model that has more than `max` of something. `what` names it, in the plural.
pub(super) fn check_limit(what: &str, count: usize, max: usize) -> Result<(), Refusal> {
    if count > max {
        return Err(format!(
            "it has {count} {what}, and the limit is {max}. Export it with fewer."
        ));
    }
    Ok(())
}

/// The refusal for a hierarchy that is deeper than [`MAX_DEPTH`].
pub(super) fn too_deep() -> Refusal {
    format!(
        "its nodes form a loop, or are nested past the depth limit of {MAX_DEPTH}. Flatten the hierarchy."
    )
}

/// Checks that the document's buffer can grow by `bytes`. Call it before adding them.
pub(super) fn check_buffer_room(document: &Document, bytes: usize) -> Result<(), Refusal> {
    check_limit(
        "MiB of buffers",
        document.bin.len().saturating_add(bytes) >> 20,
        MAX_FILE_MIB,
    )
}

/// Whether no value is NaN or of a magnitude over [`LARGEST`].
pub(super) fn are_valid_numbers<'a>(values: impl IntoIterator<Item = &'a f32>) -> bool {
    values.into_iter().all(|x| x.abs() <= LARGEST)
}

/// Checks the totals of the meshes, skins and clips. Returns about how many bytes the meshes and
/// clips take while they load.
pub(super) fn check_totals(parsed: &gltf::Document, nodes: &Nodes) -> Result<usize, Refusal> {
    let mesh_bytes = check_meshes(parsed, nodes)?;
    check_skins(parsed)?;
    let clip_bytes = check_clips(parsed)?;
    Ok(mesh_bytes + clip_bytes)
}

/// Returns about how many bytes the meshes take while they load. Each node gets a copy of its mesh,
/// so a mesh counts once for each node that shows it.
fn check_meshes(parsed: &gltf::Document, nodes: &Nodes) -> Result<usize, Refusal> {
    let surfaces: usize = nodes
        .meshes(parsed)
        .map(|(_, mesh)| mesh.primitives().len())
        .sum();
    check_limit("surfaces", surfaces, MAX_SURFACES)?;

    let mut vertices = 0;
    let mut indices = 0;
    let mut weights = 0;
    let mut offsets = 0;
    let mut values_read = 0;
    for primitive in nodes.meshes(parsed).flat_map(|(_, mesh)| mesh.primitives()) {
        let shape_count = primitive.morph_targets().len();
        check_limit("blend shapes on one mesh", shape_count, MAX_BLEND_SHAPES)?;

        let listed_count = primitive
            .get(&Semantic::Positions)
            .map_or(0, |list| list.count());
        let index_count = primitive
            .indices()
            .map_or(listed_count, |list| list.count());
        // Only the vertices that triangles use are kept. Flat shading may give each corner its own.
        let vertex_count = match primitive.get(&Semantic::Normals) {
            Some(_) => listed_count.min(index_count),
            None => index_count,
        };
        let weight_sets = primitive
            .attributes()
            .filter(|(semantic, _)| matches!(semantic, Semantic::Weights(_)))
            .count();
        vertices += vertex_count;
        indices += index_count;
        values_read += listed_count * (1 + weight_sets + shape_count);
        // Each set holds four weights for each vertex.
        weights += 4 * vertex_count * weight_sets;
        offsets += vertex_count * shape_count;
    }
    check_limit("triangles", indices / 3, MAX_TRIANGLES)?;
    check_limit("vertices", vertices, MAX_VERTICES)?;
    check_limit("skin weights", weights, MAX_SKIN_WEIGHTS)?;
    check_limit("blend shape offsets", offsets, MAX_OFFSETS)?;
    check_limit("listed vertices and offsets", values_read, MAX_VALUES_READ)?;

    Ok(BYTES_PER_SURFACE * surfaces
        + BYTES_PER_VERTEX * vertices
        + BYTES_PER_INDEX * indices
        + BYTES_PER_OFFSET * offsets)
}

fn check_skins(parsed: &gltf::Document) -> Result<(), Refusal> {
    let joints = parsed.skins().map(|skin| skin.joints().len()).sum();
    check_limit("joints in all skins", joints, MAX_JOINTS)?;
    for skin in parsed.skins() {
        check_limit("joints in one skin", skin.joints().len(), MAX_NODES)?;
        let matrices = skin.inverse_bind_matrices().map_or(0, |list| list.count());
        check_limit("bind matrices in one skin", matrices, MAX_NODES)?;
    }
    Ok(())
}

/// Returns about how many bytes the clips take while they load.
fn check_clips(parsed: &gltf::Document) -> Result<usize, Refusal> {
    let mut keys = 0;
    for channel in parsed.animations().flat_map(|clip| clip.channels()) {
        let sampler = channel.sampler();
        let time_count = sampler.input().count();
        check_limit("keys in one track", time_count, MAX_KEYS_IN_A_TRACK)?;
        // A track of blend shape weights, or a cubic one, has several values for each time.
        keys += time_count.max(sampler.output().count());
    }
    check_limit("keys", keys, MAX_KEYS)?;
    Ok(BYTES_PER_KEY * keys)
}

/// Refuses a model whose peak memory while loading would be too high.
pub(super) fn check_memory(
    mesh_and_clip_bytes: usize,
    texture_bytes: usize,
    largest_texture_bytes: usize,
) -> Result<(), Refusal> {
    // The engine reserves twice a texture's size for its mipmaps, and holds three more copies of
    // the one that it is decoding.
    let needed = (mesh_and_clip_bytes + 2 * texture_bytes + 3 * largest_texture_bytes) >> 20;
    if needed > MAX_LOADING_MIB {
        return Err(format!(
            "it needs about {needed} MiB of memory to load, and the limit is {MAX_LOADING_MIB}. Export it with smaller textures, or fewer vertices."
        ));
    }
    Ok(())
}
