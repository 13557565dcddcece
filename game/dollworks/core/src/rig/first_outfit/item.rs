//! One item of a first outfit, and its geometry.

use super::{kind::ItemKind, sorting::Label};
use crate::rig::{
    bones::{Rig, Skin},
    names,
};
use std::sync::OnceLock;

/// Something that a character's own model wears or holds.
#[non_exhaustive]
pub struct OwnItem {
    /// What it is.
    pub kind: ItemKind,
    /// The name that a look knows it by: that of its kind in lower case, or of a prop's mesh.
    pub name: String,
    /// The meshes that it is in, as indices into the rig's bones.
    pub meshes: Vec<usize>,
    /// Whether it has no skin weights.
    pub is_rigid: bool,
    /// Whether its meshes have nothing else in them.
    pub(super) is_whole_meshes: bool,
    /// The surfaces that it is in, as indices into the rig's skins.
    pub(super) surfaces: Vec<usize>,
    /// Its triangles of each of those, once they have been asked for.
    skins: OnceLock<Vec<Skin>>,
}

impl OwnItem {
    /// An item with no surfaces yet.
    pub(super) fn new(rig: &Rig, label: Label) -> Self {
        Self {
            kind: label.kind,
            name: label.name(rig),
            meshes: Vec::new(),
            is_rigid: true,
            is_whole_meshes: false,
            surfaces: Vec::new(),
            skins: OnceLock::new(),
        }
    }

    /// Whether it comes off by hiding its meshes, with nothing more to do.
    pub fn is_prop(&self) -> bool {
        let is_loose = self.is_rigid || self.kind.is_in_hand();
        // Even rigid hair may have no scalp under it.
        is_loose && self.is_whole_meshes && self.kind != ItemKind::Hair
    }

    /// Records that it has triangles in a surface. Call it in the order of the rig's skins.
    pub(super) fn add_surface(&mut self, rig: &Rig, surface: usize) {
        if self.surfaces.last() == Some(&surface) {
            return;
        }
        let skin = &rig.skins[surface];
        self.surfaces.push(surface);
        self.is_rigid &= skin.has_no_skin_weights;
        if self.meshes.last() != Some(&skin.mesh_node) {
            self.meshes.push(skin.mesh_node);
        }
    }

    /// Its surfaces, without the triangles of the body or of other items. `rig` must be the one
    /// that it was found in.
    pub fn skins(&self, rig: &Rig) -> &[Skin] {
        self.skins.get_or_init(|| {
            let outfit = rig.first_outfit();
            let index = (outfit.items.iter()).position(|item| std::ptr::eq(item, self));
            let cut_out = |&surface: &usize| {
                rig.skins[surface].with_only(|triangle| outfit.owner(surface, triangle) == index)
            };
            self.surfaces.iter().map(cut_out).collect()
        })
    }

    /// Where a designer finds it in the file: each mesh that it is in, with the materials if it has
    /// only some of them.
    pub fn sources(&self, rig: &Rig) -> Vec<String> {
        let mut sources = Vec::new();
        for &mesh in &self.meshes {
            let of_mesh = |surface: &usize| rig.skins[*surface].mesh_node == mesh;
            let materials: Vec<&str> = (self.surfaces.iter().copied().filter(of_mesh))
                .filter_map(|surface| Some(rig.appearances.get(surface)?.material_name.as_str()))
                .collect();
            let name = &rig.bones[mesh].name;
            let has_all_materials = materials.len() == (0..rig.skins.len()).filter(of_mesh).count();
            sources.push(if has_all_materials {
                name.clone()
            } else {
                format!("{name} ({})", materials.join(", "))
            });
        }
        // A mesh's see-through surfaces are in a child of the same name.
        sources.dedup_by(|a, b| names::key(a) == names::key(b));
        sources
    }
}
