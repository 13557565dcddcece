//! The limits on a model file. A small file can use one list many times, so they are on totals, and each
//! is checked before its memory is taken.

use super::{
    document::{Document, LARGEST},
    nodes::Nodes,
    refusal::Refusal,
};
use gltf::Semantic;

pub(super) const MAX_FILE_MIB: usize = 256;
pub(super) const MAX_FILE_BYTES: u64 = (MAX_FILE_MIB as u64) << 20;
pub(super) const MAX_NODES: usize = 10_000;
/// The engine walks the scene by recursion.
pub(super) const MAX_DEPTH: usize = 128;
/// In one surface. The renderer panics past this.
pub(crate) const MAX_BONES: usize = 255;
/// On one mesh. The renderer panics past this.
pub(super) const MAX_BLEND_SHAPES: usize = 128;
const MAX_JOINTS: usize = 1_000_000;
pub(super) const MAX_SURFACES: usize = 20_000;
pub(super) const MAX_VERTICES: usize = 4_000_000;
pub(super) const MAX_OFFSETS: usize = 8 * MAX_VERTICES;
pub(super) const MAX_KEYS: usize = 8_000_000;
const MAX_KEYS_IN_A_TRACK: usize = 500_000;
/// Once decoded.
pub(super) const MAX_TEXTURE_MIB: usize = 1280;
/// The engine's decoder gives up past this, and blames the file's format.
pub(super) const MAX_ONE_TEXTURE_MIB: usize = 512;
/// A file near several limits at once must still load in a process of 4 GB.
const MAX_LOADING_MIB: usize = 3456;

pub(super) fn limit(what: &str, count: usize, most: usize) -> Result<(), Refusal> {
    if count > most {
        return Err(format!(
            "it has {count} {what}, and the limit is {most}. Export it with fewer."
        ));
    }
    Ok(())
}

pub(super) fn too_deep() -> Refusal {
    format!(
        "its nodes form a loop, or are nested past the depth limit of {MAX_DEPTH}. Flatten the hierarchy."
    )
}

/// Call it before adding `bytes` to the document's buffer.
pub(super) fn room_for(document: &Document, bytes: usize) -> Result<(), Refusal> {
    limit(
        "MiB of buffers",
        document.bin.len().saturating_add(bytes) >> 20,
        MAX_FILE_MIB,
    )
}

pub(super) fn are_numbers<'a>(values: impl IntoIterator<Item = &'a f32>) -> bool {
    values.into_iter().all(|x| x.abs() <= LARGEST)
}

/// Returns about how many bytes the meshes and clips take while they load. Each node gets a copy of its mesh,
/// so a mesh counts once for each.
pub(super) fn lists(parsed: &gltf::Document, nodes: &Nodes) -> Result<usize, Refusal> {
    let surfaces = nodes
        .meshes(parsed)
        .map(|(_, mesh)| mesh.primitives().len())
        .sum();
    limit("surfaces", surfaces, MAX_SURFACES)?;
    let (mut vertices, mut indices, mut weights, mut offsets) = (0, 0, 0, 0);
    for primitive in nodes.meshes(parsed).flat_map(|(_, mesh)| mesh.primitives()) {
        let (count, shapes) = (
            primitive
                .get(&Semantic::Positions)
                .map_or(0, |list| list.count()),
            primitive.morph_targets().len(),
        );
        limit("blend shapes on one mesh", shapes, MAX_BLEND_SHAPES)?;
        vertices += count;
        indices += primitive.indices().map_or(count, |list| list.count());
        weights += 4
            * count
            * primitive
                .attributes()
                .filter(|(kind, _)| matches!(kind, Semantic::Weights(_)))
                .count();
        offsets += count * shapes;
    }
    limit("vertices", vertices, MAX_VERTICES)?;
    limit("triangles", indices / 3, 2 * MAX_VERTICES)?;
    limit("skin weights", weights, 8 * MAX_VERTICES)?;
    limit("blend shape offsets", offsets, MAX_OFFSETS)?;
    limit(
        "joints in all skins",
        parsed.skins().map(|skin| skin.joints().len()).sum(),
        MAX_JOINTS,
    )?;
    for skin in parsed.skins() {
        limit("joints in one skin", skin.joints().len(), MAX_NODES)?;
        limit(
            "bind matrices in one skin",
            skin.inverse_bind_matrices().map_or(0, |list| list.count()),
            MAX_NODES,
        )?;
    }
    let mut keys = 0;
    for sampler in parsed
        .animations()
        .flat_map(|clip| clip.channels())
        .map(|channel| channel.sampler())
    {
        limit(
            "keys in one track",
            sampler.input().count(),
            MAX_KEYS_IN_A_TRACK,
        )?;
        keys += sampler.input().count().max(sampler.output().count());
    }
    limit("keys", keys, MAX_KEYS)?;
    // The bytes for each are from the peak memory of files at one limit.
    Ok(10_000 * surfaces + 200 * vertices + 8 * indices + 20 * offsets + 20 * keys)
}

/// All sizes are in bytes. The engine reserves twice a texture's size for its mipmaps, and holds three more
/// copies of the one that it is decoding.
pub(super) fn memory(lists: usize, textures: usize, largest_texture: usize) -> Result<(), Refusal> {
    let needed = (lists + 2 * textures + 3 * largest_texture) >> 20;
    if needed > MAX_LOADING_MIB {
        return Err(format!(
            "it needs about {needed} MiB of memory to load, and the limit is {MAX_LOADING_MIB}. Export it with smaller textures, or fewer vertices."
        ));
    }
    Ok(())
}
