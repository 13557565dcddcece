//! Runs the steps of the pipeline that follow fitting, on a background task. [`build_look`] has
//! them in order.
//!
//! The steps up to hiding each have a cache that is keyed on that step's inputs, so looks share
//! what they have in common. No key holds an item's model, so the caches keep no model loaded.
//!
//! A "look" is a body with all of its items, which have been "fitted": bound to its bones. To
//! "tailor" an item is to reshape it for the body, and to "layer" items is to move each clear of
//! those under it. To "cut" a surface is to remove the triangles that items hide. Hides is an
//! item's setting that names more bones and meshes to leave out. "Chains" are the bones that an
//! item has and its wearer lacks, such as those of a skirt.
//!
//! A rig's `bones` list has an entry for every node of the model, its meshes too. A rig's `skins`
//! list has one entry for each surface of each mesh.

use super::{
    atlas,
    body::{self, BodyMesh},
    combine, fit, hat_hair,
    hide::{self, Cut},
    item::FittedItem,
    paint::Paint,
    plan::{self, MeshPlan},
    shaping,
    tailoring::{self, TailorRequest, TailoredItem},
    tone::SkinTone,
    undressing::PreparedBody,
};
use crate::{geometry, material::atlas::Atlas, math, problem::Problem};
use dollworks_core::{
    cache::Cache,
    rig::{ItemKind, Rig, SkinnedSurface},
    springs::follow_tailoring,
    tailor::{
        self, Anatomy, BodyShape, Garment, Source, Undressed,
        cover::{self, Hidden, Opaque},
    },
};
use fyrox::fxhash::hash64;
use std::{ops::Range, sync::Arc};

/// Which of the optional steps run for a look.
#[derive(Clone, Copy, Default, PartialEq, Hash)]
pub(crate) struct LookOptions {
    /// Whether the skin and the inner clothes that items cover are left out.
    pub hide_skin: bool,
    /// Whether meshes are merged, to save draw calls.
    pub combine: bool,
    /// Whether garments are tailored to the body, and layered.
    pub tailor: bool,
    /// The side of the texture atlas in pixels, or 0 for no atlas.
    pub atlas_size: u32,
}

/// The output of the pipeline for one look, which is a body with its items.
pub(crate) struct LookMeshes {
    /// The meshes to add to the scene.
    pub meshes: Vec<MeshPlan>,
    /// The body's original meshes that must be hidden, as indices into the rig's bones.
    pub hidden_body_meshes: Vec<usize>,
    /// For each of the look's items, the indices of its meshes. It is empty if they are combined.
    pub(super) item_meshes: Vec<Range<usize>>,
    /// How far the body must rise for its soles to be on the floor, in the units of its model.
    pub lift: f32,
    /// What could not be done. The look is shown without it.
    pub problems: Vec<Problem>,
    /// The memory that the meshes and the atlas take.
    pub(super) memory_bytes: usize,
    /// Keeps the atlas in its cache, for other looks to find.
    _atlas: Option<Arc<Atlas>>,
}

/// An item that has been fitted and checked, and is to be drawn.
pub(super) struct ShownItem {
    /// The item on the wearer's bones.
    pub fitted: Arc<FittedItem>,
    /// The colours and textures of its variant.
    pub paint: Paint,
    /// Its order among the clothes. A higher layer goes over a lower one.
    pub layer: i32,
    /// What its slot is for, if that is a kind of thing that a body can come with.
    pub kind: Option<ItemKind>,
    /// The body that it was made for, if that is not the wearer.
    pub source_body: Option<SourceBody>,
}

/// The body that an item was made for.
pub(super) struct SourceBody {
    /// That body's rig.
    pub rig: Arc<Rig>,
    /// The item on that rig's bones, or `None` if it does not fit them.
    pub fitted: Option<Arc<FittedItem>>,
}

/// Identifies an item's geometry. Each step that changes the geometry makes a new id.
type GeometryId = u64;

/// Everything about an item that decides what it hides.
#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) struct CoverKey {
    geometry: GeometryId,
    /// A hash of its opaque triangles. Paints that leave those alone hide the same things.
    opaque_hash: u64,
}

/// The triangles that one item hides, of the body or of another item.
pub(super) struct Coverage {
    pub key: CoverKey,
    pub hidden: Arc<Hidden>,
}

/// Everything that decides how a body's surfaces are cut.
#[derive(PartialEq, Hash)]
struct BodyCutKey {
    rig: u64,
    /// The items that hide some of the body.
    covers: Vec<CoverKey>,
    /// The bones and meshes that items name under Hides.
    named_hides: Vec<usize>,
    /// The id of the made skin that is left out.
    unneeded_skin: Option<u64>,
}

/// An item's meshes with the paint of its variant.
struct PaintedItem {
    meshes: Vec<MeshPlan>,
    /// For each surface, the triangles that cannot be seen through.
    opaque: Opaque,
    /// A hash of that.
    opaque_hash: u64,
    /// The result of [`tailor::sole_height`].
    sole_height: Option<f32>,
    bytes: usize,
}

/// An item that has been tailored and painted, but not yet cut or shaped.
pub(super) struct PreparedItem<'a> {
    item: &'a ShownItem,
    /// Identifies its geometry before layering.
    geometry_id: GeometryId,
    /// `None` if it was not sent to the tailor.
    tailored: Option<TailoredItem>,
    /// Its painted meshes before layering.
    painted: Arc<PaintedItem>,
    /// The body's meshes that it stands in for.
    replaced_meshes: &'a [usize],
}

/// Painted items. `Cache::sized` takes a unique name, and a function for a value's size in bytes.
static PAINTED_ITEMS: Cache<(GeometryId, Paint), PaintedItem> =
    Cache::sized("mesh painted", |painted| painted.bytes);

/// What an item hides, by the item and by the id of the body or the item that is under it.
static HIDDEN_TRIANGLES: Cache<(CoverKey, u64), Hidden> =
    Cache::sized("mesh covers", |hidden| hidden.iter().map(Vec::len).sum());

static BODY_CUTS: Cache<BodyCutKey, Vec<Cut>> =
    Cache::sized("mesh cuts", |cuts| cuts.iter().map(Cut::bytes).sum());

/// Builds the meshes of a look from a body and its fitted items.
pub(super) fn build_look(
    wearer: PreparedBody,
    items: &[ShownItem],
    options: LookOptions,
    shape: &BodyShape,
) -> LookMeshes {
    let rig = &wearer.dressed_rig;
    let all_items: Vec<&ShownItem> = items.iter().chain(&wearer.kept_items).collect();
    let prepared = tailor_and_paint(&wearer, &all_items, options, shape);
    let mut problems = item_problems(rig, &prepared);

    // Work out what the items hide of the body.
    let hiding_items = if options.hide_skin {
        &prepared[..]
    } else {
        &[]
    };
    let named_hides = named_hides(hiding_items);
    let morphed_rig = morphed_rig(&wearer.rig, options, shape);
    let body_cuts = cut_body(&wearer, &morphed_rig, hiding_items, &named_hides);

    // A body mesh is rebuilt only if something changes it. Otherwise its original node draws it.
    let mut replaced = removed_body_meshes(&wearer, &prepared, &named_hides);
    // The height only scales the model's root, and changes no mesh.
    let shape_without_height = BodyShape {
        height: 0,
        ..shape.clone()
    };
    let rebuilds_all = options.combine || !shape_without_height.is_plain();
    let mut meshes = Vec::new();
    for mut mesh in wearer.meshes.iter().cloned() {
        if replaced.contains(&mesh.index) {
            continue;
        }
        mesh.apply_cuts(&wearer.rig, &body_cuts);
        if mesh.is_changed || (rebuilds_all && body::is_part_of_look(rig, mesh.index, shape)) {
            replaced.extend(Some(mesh.index).filter(|&index| index != BodyMesh::ROOT));
            meshes.push(mesh.plan);
        }
    }
    let tone = SkinTone::new(rig, shape);
    let is_body = true;
    if let Some(tone) = &tone
        && let Err(problem) = tone.apply(&mut meshes, is_body)
    {
        problems.push(problem);
    }

    meshes.retain(|mesh| !mesh.surfaces.is_empty());

    let mut item_ranges = Vec::new();
    let outer_layers = outer_layers(hiding_items);
    for (index, item) in prepared.iter().enumerate() {
        let mut item_meshes = item.meshes_among(&prepared, &wearer);
        item.move_chains(rig, shape, &mut item_meshes);
        if let Some(outer_items) = outer_layers.get(index) {
            item.cut_under(rig, outer_items, &mut item_meshes);
        }

        if let Some(tone) = &tone
            && let Err(problem) = tone.apply(&mut item_meshes, item.stands_in_for_body())
        {
            problems.push(problem);
        }
        item_meshes.retain(|mesh| !mesh.surfaces.is_empty());
        if index < items.len() && !options.combine {
            item_ranges.push(meshes.len()..meshes.len() + item_meshes.len());
        }
        meshes.extend(item_meshes);
    }

    // The last steps treat the body and the items alike.
    shaping::apply(rig, shape, &mut meshes);
    let atlas = if options.atlas_size > 0 {
        atlas::apply(&mut meshes, options.atlas_size)
    } else {
        None
    };
    if options.combine {
        meshes = combine::combine(meshes);
    }

    let bytes = plan::bytes(&meshes) + atlas.as_ref().map_or(0, |atlas| atlas.memory_bytes);
    LookMeshes {
        memory_bytes: bytes,
        meshes,
        hidden_body_meshes: replaced,
        item_meshes: item_ranges,
        lift: lift(&wearer, &prepared),
        problems,
        _atlas: atlas,
    }
}

/// The body as the clothes are tailored to it, with the look's blend shapes.
pub(super) fn morphed_rig(rig: &Arc<Rig>, options: LookOptions, shape: &BodyShape) -> Arc<Rig> {
    if options.tailor {
        tailor::morphed(rig, shape)
    } else {
        rig.clone()
    }
}

/// The bones and meshes that the items name under Hides.
pub(super) fn named_hides(items: &[PreparedItem]) -> Vec<usize> {
    items
        .iter()
        .flat_map(|hider| hider.item.fitted.bones_to_hide.clone())
        .collect()
}

pub(super) fn tailor_and_paint<'a>(
    wearer: &PreparedBody,
    items: &[&'a ShownItem],
    options: LookOptions,
    shape: &BodyShape,
) -> Vec<PreparedItem<'a>> {
    let rig = &wearer.dressed_rig;
    let requests = items
        .iter()
        .map(|item| item.tailor_request(rig, options, shape))
        .collect();
    let results = tailoring::tailor_all(&wearer.rig, shape, requests);
    items
        .iter()
        .zip(results)
        .map(|(item, tailored)| PreparedItem::new(rig, item, tailored, options))
        .collect()
}

/// How far the soles of the items raise the wearer, or how far it sinks without its own heels.
fn lift(wearer: &PreparedBody, items: &[PreparedItem]) -> f32 {
    let (Ok(dressed), Ok(bare)) = (Anatomy::of(&wearer.dressed_rig), Anatomy::of(&wearer.rig))
    else {
        return 0.0;
    };
    let bare_soles = math::point(&dressed.model_to_form, bare.floor_point()).y;
    let worn_soles = items.iter().filter_map(|item| item.painted.sole_height);
    tailor::lift(&dressed, worn_soles.chain([bare_soles]))
}

/// Returns, for each item, the garments of higher layers that lie close over it.
pub(super) fn outer_layers<'a, 'b>(
    items: &'a [PreparedItem<'b>],
) -> Vec<Vec<&'a PreparedItem<'b>>> {
    let mut item_indices = Vec::new();
    let mut garments = Vec::new();
    for (index, prepared) in items.iter().enumerate() {
        if let Some(garment) = prepared.garment() {
            item_indices.push(index);
            garments.push((garment, prepared.item.layer));
        }
    }

    let mut outer_layers = vec![Vec::new(); items.len()];
    for pair in tailor::neighbouring_garments(&garments) {
        let [inner, outer] = pair.map(|garment| item_indices[garment]);
        if items[outer].item.layer > items[inner].item.layer {
            outer_layers[inner].push(&items[outer]);
        }
    }
    outer_layers
}

/// Collects the problems of items that are shown all the same.
pub(super) fn item_problems(rig: &Rig, items: &[PreparedItem]) -> Vec<Problem> {
    let mut problems: Vec<_> = items
        .iter()
        .filter_map(PreparedItem::tailoring_problem)
        .collect();
    for prepared in items {
        let fitted = &prepared.item.fitted;
        problems.extend(fit::far_from_bone(rig, &fitted.fit, &fitted.settings.name));
        if fitted.has_no_holster {
            problems.push(fit::not_in_hand(&fitted.settings.name));
        }
    }
    for prepared in items {
        problems.extend_from_slice(&prepared.item.fitted.spring_problems);
    }
    problems
}

/// Returns the body's meshes that are left out whole: those that items name under Hides, those that
/// they stand in for, and the props that are taken off or that held items displace.
pub(super) fn removed_body_meshes(
    wearer: &PreparedBody,
    items: &[PreparedItem],
    named_hides: &[usize],
) -> Vec<usize> {
    let is_mesh = |node: &usize| wearer.dressed_rig.meshes().any(|mesh| mesh == *node);
    let mut removed: Vec<usize> = named_hides.iter().copied().filter(is_mesh).collect();
    removed.extend(&wearer.hidden_meshes);
    for prepared in items {
        removed.extend_from_slice(prepared.replaced_meshes);
    }
    for prepared in items {
        // A held item is a rigid one on a single bone. A sword displaces the one that the body was
        // modelled with in that hand.
        if let Some(held) = &prepared.item.fitted.fit.held {
            removed.extend(&held.replaced_host_meshes);
        }
    }
    removed
}

/// Returns what is left of each of the rig's skins, without the triangles that the items cover or
/// that are on the bones in `named_hides`.
fn cut_body(
    wearer: &PreparedBody,
    morphed_rig: &Rig,
    items: &[PreparedItem],
    named_hides: &[usize],
) -> Arc<Vec<Cut>> {
    let rig = &wearer.rig;
    let (unneeded_skin_id, unneeded_skin) = wearer.unneeded_skin.clone().unzip();
    let mut covers = Vec::new();
    let mut hidden = Vec::from_iter(unneeded_skin);
    for item in items {
        if let Some(coverage) = item.coverage_of_body(rig, morphed_rig) {
            covers.push(coverage.key);
            hidden.push(coverage.hidden);
        }
    }

    let key = BodyCutKey {
        rig: morphed_rig.id,
        covers,
        named_hides: named_hides.into(),
        unneeded_skin: unneeded_skin_id,
    };
    BODY_CUTS.get_or_make(key, || {
        let hidden_by_name =
            cover::triangles_on_bones(rig, &body::skinned_surfaces(rig), named_hides);
        hidden.push(Arc::new(hidden_by_name));
        rig.skins
            .iter()
            .enumerate()
            .map(|(index, skin)| Cut::new(&geometry::to_surface(&skin.geometry), index, &hidden))
            .collect()
    })
}

impl ShownItem {
    fn may_be_tailored(&self, rig: &Rig, options: LookOptions) -> bool {
        options.tailor && self.fitted.can_be_tailored && rig.humanoid.is_complete()
    }

    /// Returns the body's meshes that it stands in for.
    pub fn replaced_meshes(&self, rig: &Arc<Rig>, options: LookOptions) -> &[usize] {
        if options.hide_skin && self.may_be_tailored(rig, options) {
            self.fitted.replaced_meshes(rig)
        } else {
            &[]
        }
    }

    /// Returns the request to tailor it, or `None` if it is worn as it was made. An item that
    /// stands in for a part of the body is never tailored.
    fn tailor_request(
        &self,
        rig: &Arc<Rig>,
        options: LookOptions,
        shape: &BodyShape,
    ) -> Option<TailorRequest> {
        if !self.may_be_tailored(rig, options) || !self.replaced_meshes(rig, options).is_empty() {
            return None;
        }

        // What another body comes with was made for the skin under it.
        let is_lent = !self.fitted.settings.fit.own_item.is_empty();
        let source = self.source_body.as_ref().map(|source| Source {
            rig: if is_lent {
                Undressed::of(&source.rig).rig.clone()
            } else {
                source.rig.clone()
            },
            surfaces: source
                .fitted
                .as_ref()
                .map(|fitted| plan::skinned_surfaces(&fitted.meshes)),
        });
        let meshes = &self.fitted.meshes;
        let has_body_shapes =
            meshes
                .iter()
                .flat_map(|mesh| &mesh.blend_shapes)
                .any(|blend_shape| {
                    shape.blend_shape(&blend_shape.name).is_some()
                        || rig.has_default_shape(&blend_shape.name)
                });
        Some(TailorRequest {
            id: tailoring::geometry_id(&self.fitted.key),
            surfaces: plan::skinned_surfaces(meshes),
            source_body: source,
            has_body_shapes,
            is_of_first_outfit: self.fitted.is_kept,
            layer: self.layer,
        })
    }

    /// Returns its painted meshes, with `new_surfaces` for their geometry if the tailor has changed
    /// it. `geometry_id` must identify that geometry.
    fn painted(
        &self,
        rig: &Arc<Rig>,
        geometry_id: GeometryId,
        new_surfaces: Option<&[SkinnedSurface]>,
    ) -> Arc<PaintedItem> {
        PAINTED_ITEMS.get_or_make((geometry_id, self.paint.clone()), || {
            let mut meshes = self.fitted.meshes.clone();
            if let Some(surfaces) = new_surfaces {
                plan::set_skinned_surfaces(&mut meshes, surfaces);
            }
            for surface in meshes.iter_mut().flat_map(|mesh| &mut mesh.surfaces) {
                if !surface.is_skin {
                    self.paint.apply(surface);
                }
            }
            let opaque = hide::opaque_triangles(&meshes);
            PaintedItem {
                opaque_hash: hash64(&opaque),
                opaque,
                sole_height: (Anatomy::of(rig).ok())
                    .and_then(|body| tailor::sole_height(&body, &plan::skinned_surfaces(&meshes))),
                bytes: plan::bytes(&meshes),
                meshes,
            }
        })
    }
}

impl<'a> PreparedItem<'a> {
    fn new(
        rig: &Arc<Rig>,
        item: &'a ShownItem,
        tailored: Option<TailoredItem>,
        options: LookOptions,
    ) -> Self {
        let geometry_id = match &tailored {
            Some(tailored) => tailored.id,
            None => tailoring::geometry_id(&item.fitted.key),
        };
        let painted = item.painted(
            rig,
            geometry_id,
            tailored.as_ref().and_then(TailoredItem::unlayered),
        );
        Self {
            item,
            geometry_id,
            tailored,
            painted,
            replaced_meshes: item.replaced_meshes(rig, options),
        }
    }

    /// Returns its meshes as they lie among all of a look's `items`: hair is pressed under the hat.
    pub fn meshes_among(&self, items: &[PreparedItem], wearer: &PreparedBody) -> Vec<MeshPlan> {
        let rig = &wearer.dressed_rig;
        let mut meshes = self.layered_meshes(rig);
        if self.item.kind != Some(ItemKind::Hair) {
            return meshes;
        }

        // The body's own hair and hat already lie as their maker meant.
        let mut hat = Vec::new();
        if !self.item.fitted.is_kept {
            hat.clone_from(&wearer.kept_hat);
        }
        for other in items {
            if other.item.kind == Some(ItemKind::Hat) && !other.item.fitted.is_kept {
                hat.extend(plan::skinned_surfaces(&other.layered_meshes(rig)));
            }
        }
        hat_hair::press(rig, &mut meshes, &hat);
        meshes
    }

    /// Returns its painted meshes, clear of the layers under it.
    fn layered_meshes(&self, rig: &Arc<Rig>) -> Vec<MeshPlan> {
        let layered = self
            .tailored
            .as_ref()
            .and_then(|tailored| tailored.layered.as_ref());
        match layered {
            Some(layered) => self
                .item
                .painted(rig, layered.id, Some(&layered.surfaces))
                .meshes
                .clone(),
            None => self.painted.meshes.clone(),
        }
    }

    fn garment(&self) -> Option<&Garment> {
        self.tailored.as_ref()?.garment()
    }

    /// Returns a problem if the tailor refused the item.
    fn tailoring_problem(&self) -> Option<Problem> {
        let tailored = self.tailored.as_ref().filter(|_| !self.item.fitted.is_kept);
        let reason = tailored?.refusal()?;
        Some(tailor::refusal(&self.item.fitted.settings.name, reason))
    }

    /// Returns which triangles it hides of some inner surfaces, or `None` if it hides none.
    /// `inner_id` identifies those surfaces, which are read only if the answer is not cached.
    fn coverage(
        &self,
        rig: &Rig,
        inner_id: u64,
        inner_surfaces: impl FnOnce() -> Vec<Option<SkinnedSurface>>,
    ) -> Option<Coverage> {
        if !self.item.fitted.settings.hides_skin {
            return None;
        }

        let PaintedItem { meshes, opaque, .. } = &*self.painted;
        let key = CoverKey {
            geometry: self.geometry_id,
            opaque_hash: self.painted.opaque_hash,
        };
        let hidden = HIDDEN_TRIANGLES.get_or_make((key, inner_id), || {
            cover::covered_triangles(
                rig,
                &inner_surfaces(),
                &plan::skinned_surfaces(meshes),
                opaque,
            )
        });
        let hides_any = hidden.iter().any(|surface| surface.contains(&true));
        hides_any.then_some(Coverage { key, hidden })
    }

    /// Moves the bones that the item brings to where tailoring and the body shape take its cloth.
    /// `meshes` must still have all of their vertices, and must not have been shaped yet.
    fn move_chains(&self, rig: &Arc<Rig>, shape: &BodyShape, meshes: &mut [MeshPlan]) {
        let fitted = &self.item.fitted;
        if fitted.chains.is_empty() {
            return;
        }

        let tailored = plan::skinned_surfaces(meshes);
        let shaped = Anatomy::of(rig)
            .ok()
            .and_then(|anatomy| tailor::reshape(&anatomy, shape, &tailored))
            .unwrap_or(tailored);
        let original = plan::skinned_surfaces(&fitted.meshes);
        let chains = follow_tailoring(&fitted.chains, rig, &original, &shaped);
        plan::set_chains(meshes, &chains);
    }

    /// Whether it takes the place of some of the body's meshes.
    pub fn stands_in_for_body(&self) -> bool {
        !self.replaced_meshes.is_empty()
    }

    /// Returns which of the body's triangles it hides, if any.
    pub fn coverage_of_body(&self, rig: &Rig, morphed_rig: &Rig) -> Option<Coverage> {
        // The maker of an own item has already left out whatever skin it should hide.
        if self.item.fitted.is_kept {
            return None;
        }
        self.coverage(rig, morphed_rig.id, || body::skinned_surfaces(morphed_rig))
    }

    /// Returns which of its triangles are hidden, for each of `outer_items` that hides any.
    pub fn coverage_by(&self, rig: &Rig, outer_items: &[&PreparedItem]) -> Vec<Coverage> {
        let inner_surfaces = || {
            plan::skinned_surfaces(&self.painted.meshes)
                .into_iter()
                .map(Some)
                .collect()
        };
        outer_items
            .iter()
            .filter_map(|outer| outer.coverage(rig, self.geometry_id, inner_surfaces))
            .collect()
    }

    /// Removes from its `meshes` the triangles that `outer_items` hide.
    fn cut_under(&self, rig: &Rig, outer_items: &[&PreparedItem], meshes: &mut [MeshPlan]) {
        let coverages = self.coverage_by(rig, outer_items).into_iter();
        let hidden: Vec<_> = coverages.map(|coverage| coverage.hidden).collect();

        // Surfaces are numbered through all of the item's meshes.
        let mut surface_index = 0;
        for mesh in meshes {
            mesh.surfaces.retain_mut(|surface| {
                let cut = Cut::new(&surface.data, surface_index, &hidden);
                surface_index += 1;
                cut.apply(surface)
            });
        }
    }
}
