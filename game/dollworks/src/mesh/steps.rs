//! The steps of the pipeline that run in the background.
//!
//! Each step has a cache that is keyed on that step's own inputs, so looks share what they have in
//! common. No key holds an item's model, so the caches keep no file loaded.

use super::{
    atlas, body, combine, fit,
    hide::{self, Cut},
    item::FittedItem,
    paint::Paint,
    plan::{self, MeshPlan},
    shaping,
    tailoring::{self, TailorOrder, TailoredItem},
};
use crate::{geometry, material::atlas::Atlas, problem::Problem};
use dollworks_core::{
    cache::Cache,
    mesh::{
        SkinnedSurface,
        cover::{self, Hidden, Opaque},
    },
    rig::Rig,
    tailor::{self, Anatomy, BodyShape, Garment, Source},
};
use fyrox::fxhash::hash64;
use std::sync::Arc;

#[derive(Clone, Copy, Default, PartialEq, Hash)]
pub(crate) struct LookOptions {
    pub hide_skin: bool,
    pub combine: bool,
    pub tailor: bool,
    /// In pixels. 0 is for none.
    pub atlas_size: u32,
}

pub(crate) struct LookMeshes {
    pub meshes: Vec<MeshPlan>,
    /// The body's own meshes that are not to be drawn, as indices into the rig's bones.
    pub replaced: Vec<usize>,
    /// What could not be done. The look is shown without it.
    pub problems: Vec<Problem>,
    pub(super) bytes: usize,
    _atlas: Option<Arc<Atlas>>,
}

pub(super) struct ShownItem {
    pub fitted: Arc<FittedItem>,
    pub paint: Paint,
    pub layer: i32,
    /// The body that it was made for, if that is another one, and the item on it, if it goes on.
    pub source: Option<(Arc<Rig>, Option<Arc<FittedItem>>)>,
}

/// An id of an item's geometry, which each step that changes that changes.
type Version = u64;

/// A paint changes what an item covers only if it changes which triangles are opaque.
type CoverKey = (Version, u64);

#[derive(PartialEq, Hash)]
struct CutKey {
    rig: u64,
    /// Only those that hide something.
    covers: Vec<CoverKey>,
    named: Vec<usize>,
}

struct PaintedItem {
    meshes: Vec<MeshPlan>,
    opaque: Opaque,
    bytes: usize,
}

/// An item on its way through the steps.
struct Piece<'a> {
    item: &'a ShownItem,
    version: Version,
    tailored: Option<TailoredItem>,
    painted: Arc<PaintedItem>,
    /// The body's meshes that it stands in for.
    replaces: &'a [usize],
}

static PAINTED: Cache<(Version, Paint), PaintedItem> =
    Cache::sized("mesh painted", |painted| painted.bytes);
/// What an item hides of the body, or of another item.
static COVERS: Cache<(CoverKey, u64), Hidden> =
    Cache::sized("mesh covers", |hidden| hidden.iter().map(Vec::len).sum());
static CUTS: Cache<CutKey, Vec<Cut>> = Cache::sized("mesh cuts", |cuts| {
    cuts.iter()
        .map(|cut| {
            if let Cut::Part(data) = cut {
                geometry::bytes(data)
            } else {
                0
            }
        })
        .sum()
});

pub(super) fn finish(
    rig: &Arc<Rig>,
    mut body: Vec<(usize, MeshPlan)>,
    items: &[ShownItem],
    options: LookOptions,
    shape: &BodyShape,
) -> LookMeshes {
    let wearer = if options.tailor {
        tailor::morphed(rig, shape)
    } else {
        rig.clone()
    };
    let orders = items
        .iter()
        .map(|item| item.tailor_order(rig, options, shape))
        .collect();
    let tailored = tailoring::tailor_all(rig, shape, orders);
    let pieces: Vec<_> = items
        .iter()
        .zip(tailored)
        .map(|(item, tailored)| Piece::new(rig, item, tailored, options))
        .collect();
    let mut problems: Vec<_> = pieces.iter().filter_map(Piece::problem).collect();
    let fits = || {
        items
            .iter()
            .map(|item| (&*item.fitted.fit, &item.fitted.settings.name))
    };
    problems.extend(fits().filter_map(|(fit, name)| fit::far_from_bone(rig, fit, name)));
    problems.extend(
        items
            .iter()
            .flat_map(|item| item.fitted.wrong_springs.clone()),
    );

    let hiding = if options.hide_skin { &pieces[..] } else { &[] };
    let named: Vec<usize> = hiding
        .iter()
        .flat_map(|piece| piece.item.fitted.hides.clone())
        .collect();
    let cuts = cut(rig, &wearer, hiding, &named);
    let tone = shaping::Tone::new(rig, &body, shape);

    let is_mesh = |node: &usize| rig.skins.iter().any(|skin| skin.mesh == *node);
    let mut replaced: Vec<_> = named.into_iter().filter(is_mesh).collect();
    replaced.extend(pieces.iter().flat_map(|piece| piece.replaces));
    replaced.extend(
        fits()
            .flat_map(|(fit, _)| &fit.held)
            .flat_map(|held| &held.displaces),
    );
    let is_shaped = !BodyShape {
        height: 0,
        ..shape.clone()
    }
    .is_plain();
    body.retain_mut(|(index, mesh)| {
        !replaced.contains(index)
            && (body::apply_cuts(rig, *index, mesh, &cuts) || options.combine || is_shaped)
    });
    replaced.extend(body.iter().map(|own| own.0));

    let mut meshes: Vec<_> = body.into_iter().map(|own| own.1).collect();
    problems.extend(
        tone.as_ref()
            .and_then(|tone| tone.apply(&mut meshes, true).err()),
    );
    for piece in &pieces {
        let mut own = piece.layered_meshes();
        let outer = hiding
            .iter()
            .filter(|outer| outer.item.layer > piece.item.layer);
        piece.place_chains(rig, shape, &mut own);
        piece.cut_under(rig, outer, &mut own);
        problems.extend(
            tone.as_ref()
                .and_then(|tone| tone.apply(&mut own, !piece.replaces.is_empty()).err()),
        );
        meshes.extend(own);
    }
    meshes.retain(|mesh| !mesh.surfaces.is_empty());
    shaping::apply(rig, shape, &mut meshes);
    let atlas = (options.atlas_size > 0)
        .then(|| atlas::apply(&mut meshes, options.atlas_size))
        .flatten();
    let meshes = if options.combine {
        combine::combine(meshes)
    } else {
        meshes
    };
    let bytes = plan::bytes(&meshes) + atlas.as_ref().map_or(0, |atlas| atlas.bytes);
    LookMeshes {
        bytes,
        meshes,
        replaced,
        problems,
        _atlas: atlas,
    }
}

impl ShownItem {
    fn may_be_tailored(&self, rig: &Rig, options: LookOptions) -> bool {
        options.tailor && self.fitted.can_be_tailored && rig.humanoid.is_complete()
    }

    /// The body's meshes that it stands in for.
    fn replaces(&self, rig: &Arc<Rig>, options: LookOptions) -> &[usize] {
        if options.hide_skin && self.may_be_tailored(rig, options) {
            self.fitted.replaces(rig)
        } else {
            &[]
        }
    }

    /// `None` for an item that is worn as it was made, as one is that stands in for a part of the body.
    fn tailor_order(
        &self,
        rig: &Arc<Rig>,
        options: LookOptions,
        shape: &BodyShape,
    ) -> Option<TailorOrder> {
        if !self.may_be_tailored(rig, options) || !self.replaces(rig, options).is_empty() {
            return None;
        }
        let mut blend_shapes = self
            .fitted
            .meshes
            .iter()
            .flat_map(|mesh| &mesh.blend_shapes);
        let source = self.source.as_ref().map(|(body, on_body)| Source {
            rig: body.clone(),
            surfaces: on_body.as_ref().map(|fitted| plan::bound(&fitted.meshes)),
        });
        Some(TailorOrder {
            id: tailoring::id_of(&self.fitted.key),
            surfaces: plan::bound(&self.fitted.meshes),
            source,
            has_body_shapes: blend_shapes
                .any(|blend_shape| shape.blend_shape(&blend_shape.name).is_some()),
            layer: self.layer,
        })
    }
}

impl<'a> Piece<'a> {
    fn new(
        rig: &Arc<Rig>,
        item: &'a ShownItem,
        tailored: Option<TailoredItem>,
        options: LookOptions,
    ) -> Self {
        let version = tailored.as_ref().map_or_else(
            || tailoring::id_of(&item.fitted.key),
            |tailored| tailored.id,
        );
        let painted = paint(
            item,
            version,
            tailored.as_ref().and_then(TailoredItem::unlayered),
        );
        Self {
            item,
            version,
            tailored,
            painted,
            replaces: item.replaces(rig, options),
        }
    }

    /// Its painted meshes, clear of the layers under it.
    fn layered_meshes(&self) -> Vec<MeshPlan> {
        match self
            .tailored
            .as_ref()
            .and_then(|tailored| tailored.layered.as_ref())
        {
            Some(layered) => paint(self.item, layered.id, Some(&layered.surfaces))
                .meshes
                .clone(),
            None => self.painted.meshes.clone(),
        }
    }

    fn garment(&self) -> Option<&Garment> {
        self.tailored.as_ref()?.garment()
    }

    fn problem(&self) -> Option<Problem> {
        Some(tailor::refusal(
            &self.item.fitted.settings.name,
            self.tailored.as_ref()?.refusal()?,
        ))
    }

    /// What it hides of some surfaces, which `id` stands for.
    fn cover(
        &self,
        rig: &Rig,
        id: u64,
        under: impl FnOnce() -> Vec<Option<SkinnedSurface>>,
    ) -> Option<(CoverKey, Arc<Hidden>)> {
        let (key, PaintedItem { meshes, opaque, .. }) =
            ((self.version, hash64(&self.painted.opaque)), &*self.painted);
        self.item.fitted.settings.hides_skin.then_some(())?;
        let hidden = COVERS.get_or_make((key, id), || {
            cover::under(rig, &under(), &plan::bound(meshes), opaque)
        });
        hidden
            .iter()
            .any(|surface| surface.contains(&true))
            .then_some((key, hidden))
    }

    /// Moves its own bones with its `meshes`, which still have all of their vertices and have no shape yet.
    fn place_chains(&self, rig: &Arc<Rig>, shape: &BodyShape, meshes: &mut [MeshPlan]) {
        let fitted = &self.item.fitted;
        if !fitted.chains.is_empty() {
            let now = plan::bound(meshes);
            let now = Anatomy::of(rig)
                .ok()
                .and_then(|body| tailor::reshape(&body, shape, &now))
                .unwrap_or(now);
            plan::set_chains(
                meshes,
                &dollworks_core::springs::follow_tailoring(
                    &fitted.chains,
                    rig,
                    &plan::bound(&fitted.meshes),
                    &now,
                ),
            );
        }
    }

    /// Leaves out of its `meshes` what the outer items hide.
    fn cut_under(&self, rig: &Rig, outer: impl Iterator<Item = &'a Self>, meshes: &mut [MeshPlan]) {
        let outer = outer.filter(|outer| {
            self.garment()
                .zip(outer.garment())
                .is_some_and(|(a, b)| a.shares_parts(b))
        });
        let own = || {
            plan::bound(&self.painted.meshes)
                .into_iter()
                .map(Some)
                .collect()
        };
        let hidden: Vec<_> = outer
            .filter_map(|outer| Some(outer.cover(rig, self.version, own)?.1))
            .collect();
        let mut places = 0..;
        for mesh in meshes {
            mesh.surfaces.retain_mut(|surface| {
                hide::cut(&surface.data, places.next().unwrap_or_default(), &hidden).apply(surface)
            });
        }
    }
}

fn paint(
    item: &ShownItem,
    version: Version,
    surfaces: Option<&[SkinnedSurface]>,
) -> Arc<PaintedItem> {
    PAINTED.get_or_make((version, item.paint.clone()), || {
        let mut meshes = item.fitted.meshes.clone();
        plan::rebind(&mut meshes, surfaces.unwrap_or_default());
        let surfaces = meshes.iter_mut().flat_map(|mesh| &mut mesh.surfaces);
        surfaces
            .filter(|surface| !surface.is_skin)
            .for_each(|surface| item.paint.apply(surface));
        PaintedItem {
            opaque: hide::opaque_triangles(&meshes),
            bytes: plan::bytes(&meshes),
            meshes,
        }
    })
}

fn cut(rig: &Rig, wearer: &Rig, pieces: &[Piece], named: &[usize]) -> Arc<Vec<Cut>> {
    let covers = pieces
        .iter()
        .filter_map(|piece| piece.cover(rig, wearer.id, || body::skins(wearer)));
    let (covers, mut hidden): (Vec<_>, Vec<_>) = covers.unzip();
    CUTS.get_or_make(
        CutKey {
            rig: wearer.id,
            covers,
            named: named.into(),
        },
        || {
            hidden.push(Arc::new(cover::on_bones(rig, &body::skins(rig), named)));
            rig.skins
                .iter()
                .enumerate()
                .map(|(place, skin)| hide::cut(&geometry::to_surface(&skin.data), place, &hidden))
                .collect()
        },
    )
}
