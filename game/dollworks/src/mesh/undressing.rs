//! The pipeline's step for a body that comes dressed: it takes off what a look leaves out of the
//! body's first outfit, which is the hair, clothes and props in its own model.
//!
//! A rigid prop is a mesh by itself, and is only hidden. Once anything else has to come off, the
//! pipeline goes on with the undressed body, and the own items that stay on join the look's items.
//!
//! A mesh goes by its index in the rig's bones, and a rig's `skins` are its surfaces.

use super::{
    body::{self, BodyMesh},
    item::FittedItem,
    paint::Paint,
    plan::MeshPlan,
    steps::{LookOptions, ShownItem},
};
use crate::geometry;
use dollworks_core::{
    cache::Cache,
    rig::{ItemKind, OwnItem, Rig, Role, Skin, SkinnedSurface},
    tailor::{BodyShape, Undressed, cover::Hidden},
};
use std::sync::Arc;

/// An item of the first outfit that a look keeps on.
#[derive(Clone, Copy, PartialEq, Hash)]
pub(crate) struct KeptItem {
    /// Its index in the first outfit.
    pub index: usize,
    /// Its order among the clothes. A higher layer goes over a lower one.
    pub layer: i32,
}

/// A body as the rest of the pipeline sees it.
pub(super) struct PreparedBody {
    /// The rig that the character has.
    pub dressed_rig: Arc<Rig>,
    /// The rig that items are tailored to, and whose skins they hide.
    pub rig: Arc<Rig>,
    /// The meshes that draw the skins of `rig`.
    pub meshes: Vec<BodyMesh>,
    /// The character's meshes that must be hidden, whatever the later steps do.
    pub hidden_meshes: Vec<usize>,
    /// The own items that have been split from the body, and stay on.
    pub kept_items: Vec<ShownItem>,
    /// The made skin that own items still cover, and an id for that.
    pub unneeded_skin: Option<(u64, Arc<Hidden>)>,
    /// The surfaces of the hat that the body comes with, if it stays on.
    pub kept_hat: Vec<SkinnedSurface>,
}

/// The results of [`Undressed::unneeded_skin`], by their ids.
static UNNEEDED_SKIN: Cache<u64, Hidden> = Cache::sized("mesh unneeded skin", |hidden| {
    hidden.iter().map(Vec::len).sum()
});

impl PreparedBody {
    /// Takes off the own items that are not `kept`. `meshes` are the body's visible ones, and
    /// `items` are the look's.
    pub fn new(
        rig: &Arc<Rig>,
        meshes: Vec<BodyMesh>,
        kept: &[KeptItem],
        items: &[ShownItem],
        options: LookOptions,
        shape: &BodyShape,
    ) -> Self {
        let outfit = rig.first_outfit();
        // An item from the body's own pack may take the place of whole meshes, skin and all.
        let replaced: Vec<usize> = (items.iter())
            .flat_map(|item| item.replaced_meshes(rig, options))
            .copied()
            .collect();
        let mut kept = kept.to_vec();
        kept.extend(partly_replaced(rig, items, options));
        kept.sort_by_key(|item| item.index);
        kept.dedup_by_key(|item| item.index);
        let is_drawn = |index: usize| {
            let mut item_meshes = outfit.items[index].meshes.iter();
            item_meshes.any(|mesh| {
                !replaced.contains(mesh) && meshes.iter().any(|visible| visible.index == *mesh)
            })
        };
        let is_kept = |index: usize| kept.iter().any(|item| item.index == index);
        let (on, off): (Vec<usize>, Vec<usize>) = (0..outfit.items.len())
            .filter(|&index| is_drawn(index))
            .partition(|&index| is_kept(index));
        let own_items = |indices: &[usize]| -> Vec<&OwnItem> {
            indices.iter().map(|&index| &outfit.items[index]).collect()
        };

        let has_item_on_head = items
            .iter()
            .any(|item| item.kind == Some(ItemKind::Hat) || is_on_face(rig, item));
        let must_split = own_items(&off).into_iter().any(|item| !item.is_prop())
            || own_items(&on).into_iter().any(|item| {
                // A tone must spare the clothes, and what is worn on the head goes by the skull, not the hair.
                (shape.tone != 0 && !item.is_prop())
                    || (has_item_on_head && item.kind == ItemKind::Hair)
            });
        let hats = own_items(&on)
            .into_iter()
            .filter(|item| item.kind == ItemKind::Hat);
        let kept_hat = hats
            .flat_map(|hat| hat.skins(rig))
            .map(Skin::to_skinned_surface);

        let mut wearer = Self {
            dressed_rig: rig.clone(),
            rig: rig.clone(),
            meshes,
            hidden_meshes: Vec::new(),
            kept_items: Vec::new(),
            unneeded_skin: None,
            kept_hat: kept_hat.collect(),
        };
        for prop in own_items(&off).into_iter().filter(|item| item.is_prop()) {
            wearer.hidden_meshes.extend(&prop.meshes);
        }
        let hidden = &wearer.hidden_meshes;
        wearer.meshes.retain(|mesh| !hidden.contains(&mesh.index));

        if must_split {
            for item in kept.iter().filter(|item| on.contains(&item.index)) {
                wearer.split_off(*item, &replaced);
            }
            wearer.undress(&off);
        }
        wearer
    }

    /// Makes an own item one of the look's items, with the materials that the character has now.
    fn split_off(&mut self, kept: KeptItem, replaced_meshes: &[usize]) {
        let rig = &self.dressed_rig;
        let item = &rig.first_outfit().items[kept.index];
        if item.is_prop() {
            return;
        }

        let mut plans = Vec::new();
        for mesh in self.meshes.iter().filter(|mesh| {
            item.meshes.contains(&mesh.index) && !replaced_meshes.contains(&mesh.index)
        }) {
            let skins = item
                .skins(rig)
                .iter()
                .filter(|skin| skin.mesh_node == mesh.index);
            plans.push(with_skins(&mesh.plan, skins));
        }
        self.kept_items
            .extend(FittedItem::kept(rig, item, plans).map(|fitted| ShownItem {
                fitted,
                paint: Paint::default(),
                layer: kept.layer,
                kind: Some(item.kind),
                source_body: None,
            }));
    }

    /// Goes over to the undressed body, with made skin under the own items that are `off`.
    fn undress(&mut self, off: &[usize]) {
        let dressed = &self.dressed_rig;
        let outfit = dressed.first_outfit();
        let undressed = Undressed::of(dressed);
        self.rig = undressed.rig.clone();

        if let Some(made_skin) = undressed.made_skin()
            && let Some(sample) = outfit.skin.map(|skin| &dressed.skins[skin.surface])
            && let Some(mesh) = self
                .meshes
                .iter()
                .find(|mesh| mesh.index == sample.mesh_node)
        {
            let skin = Skin {
                index_in_mesh: sample.index_in_mesh,
                ..self.rig.skins[made_skin].clone()
            };
            let mut plan = with_skins(&mesh.plan, [&skin]);
            plan.name = "Made skin".into();
            plan.surfaces[0].is_skin = true;
            self.meshes.push(BodyMesh::made(plan));

            let id = fyrox::fxhash::hash64(&(dressed.id, off));
            let hidden = UNNEEDED_SKIN.get_or_make(id, || undressed.unneeded_skin(off));
            self.unneeded_skin = Some((id, hidden));
        }

        let split_items = outfit.items.iter().filter(|item| !item.is_prop());
        let split_meshes: Vec<usize> = split_items.flat_map(|item| item.meshes.clone()).collect();
        for mesh in self
            .meshes
            .iter_mut()
            .filter(|mesh| split_meshes.contains(&mesh.index))
        {
            mesh.plan = with_skins(&mesh.plan, body::skins_of(&self.rig, mesh.index));
            mesh.is_changed = true;
        }
    }
}

/// The own items of a modular body that an item from its pack replaces a mesh of. The rest of them
/// stays on: a torso from the pack is meant to go with the body's own arms.
fn partly_replaced(rig: &Arc<Rig>, items: &[ShownItem], options: LookOptions) -> Vec<KeptItem> {
    let mut kept = Vec::new();
    for item in items {
        let replaced = item.replaced_meshes(rig, options);
        for (index, own_item) in rig.first_outfit().items.iter().enumerate() {
            let is_for_its_slot = item.kind == Some(own_item.kind);
            if is_for_its_slot && own_item.meshes.iter().any(|mesh| replaced.contains(mesh)) {
                let layer = item.layer;
                kept.push(KeptItem { index, layer });
            }
        }
    }
    kept
}

/// Whether an item is skinned mostly to the head, as a moustache is.
fn is_on_face(rig: &Rig, item: &ShownItem) -> bool {
    let fit = &item.fitted.fit;
    let weight = |bone: usize| fit.part.bones[bone].weight;
    let on_head = |&bone: &usize| rig.nearest_role(fit.carriers[bone]) == Some(Role::Head);
    let joints = || fit.part.joints();
    fit.is_skinned
        && 2.0 * joints().filter(on_head).map(weight).sum::<f32>() > joints().map(weight).sum()
}

/// A plan that draws these skins, each with the material of the surface that it was cut from.
fn with_skins<'a>(whole: &MeshPlan, skins: impl IntoIterator<Item = &'a Skin>) -> MeshPlan {
    let mut plan = MeshPlan {
        surfaces: Vec::new(),
        ..whole.clone()
    };
    for skin in skins {
        let mut surface = whole.surfaces[skin.index_in_mesh].clone();
        surface.data = geometry::to_surface(&skin.skinned_geometry());
        surface.joint_bindings = skin.to_skinned_surface().joint_bindings;
        plan.surfaces.push(surface);
    }
    plan.drop_unused_blend_shapes();
    plan
}
