//! The steps of the pipeline that run in the background.
//!
//! Each step has a cache that is keyed on that step's own inputs, so looks share what they have in
//! common. No key holds an item's model, so the caches keep no file loaded.

use super::{
    atlas, body, combine, fit,
    hide::{self, Cut, Hidden, Opaque},
    item::{FitKey, FittedItem},
    paint::Paint,
    plan::{self, MeshPlan},
    shaping,
};
use crate::{
    cache::{Cache, Keep},
    chains, geometry,
    material::atlas::{ATLASES, Atlas},
    problem::Problem,
    rig::Rig,
    tailor::{self, Anatomy, BodyShape, Garment, Source},
};
use fyrox::fxhash::hash64;
use std::sync::Arc;

#[derive(Clone, Copy, Default, PartialEq)]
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

/// An item's geometry. The number is a hash of all that has changed it since it was fitted.
type Version = (FitKey, u64);

/// A paint changes what an item covers only if it changes which triangles are opaque.
type CoverKey = (Version, u64);

#[derive(PartialEq)]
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
    tailored: Option<Arc<Tailored>>,
    painted: Arc<PaintedItem>,
    /// The body's meshes that it stands in for.
    replaces: &'a [usize],
}

type Tailored = Result<Garment, String>;
type Layered = Vec<Option<Vec<tailor::Bound>>>;

static TAILORED: Cache<Version, Tailored> = Cache::bounded(32 << 20, |tailored| {
    tailored.as_ref().map_or(0, Garment::bytes)
});
static LAYERED: Cache<Vec<(Version, i32)>, Layered> = Cache::bounded(16 << 20, |layered| {
    layered
        .iter()
        .flatten()
        .flatten()
        .map(|surface| geometry::bytes(&surface.0))
        .sum()
});
static PAINTED: Cache<(Version, Paint), PaintedItem> =
    Cache::bounded(16 << 20, |painted| painted.bytes);
/// What an item hides of the body, or of another item.
static COVERS: Cache<(CoverKey, u64), Hidden> =
    Cache::bounded(8 << 20, |hidden| hidden.iter().map(Vec::len).sum());
static CUTS: Cache<CutKey, Vec<Cut>> = Cache::bounded(24 << 20, |cuts| {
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

pub(super) fn trim_caches(keep: Keep) {
    ATLASES.trim(keep);
    CUTS.trim(keep);
    COVERS.trim(keep);
    PAINTED.trim(keep);
    LAYERED.trim(keep);
    TAILORED.trim(keep);
}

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
    let pieces: Vec<_> = items
        .iter()
        .map(|item| Piece::new(rig, &wearer, item, options, shape))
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
    for (piece, mut own) in pieces.iter().zip(layered(&pieces)) {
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

impl<'a> Piece<'a> {
    /// `wearer` is the rig with the look's blend shapes.
    fn new(
        rig: &Arc<Rig>,
        wearer: &Arc<Rig>,
        item: &'a ShownItem,
        options: LookOptions,
        shape: &BodyShape,
    ) -> Self {
        let fitted = &*item.fitted;
        let is_tailored = options.tailor && fitted.can_be_tailored && rig.humanoid.is_complete();
        let replaces = if is_tailored && options.hide_skin {
            fitted.replaces(rig)
        } else {
            &[]
        };
        let mut version = (fitted.key.clone(), 0);
        let tailored = (is_tailored && replaces.is_empty()).then(|| {
            // An item that has the body's blend shapes follows them by itself.
            let mut own = fitted.meshes.iter().flat_map(|mesh| &mesh.blend_shapes);
            let wearer = if own.any(|own| shape.blend_shape(&own.name).is_some()) {
                rig
            } else {
                wearer
            };
            let source = item
                .source
                .as_ref()
                .map(|(rig, on_it)| (rig, on_it.as_deref()));
            let source = source.or((wearer.id != rig.id).then_some((rig, Some(fitted))));
            version.1 = hash64(&(wearer.id, source.map(|source| source.0.id)));
            TAILORED.get_or_make(version.clone(), || {
                let source = source.map(|(rig, on_it)| Source {
                    rig: rig.clone(),
                    surfaces: on_it.map(|own| plan::bound(&own.meshes)),
                });
                Garment::tailor(wearer, plan::bound(&fitted.meshes), source.as_ref())
            })
        });
        let surfaces = tailored
            .as_deref()
            .and_then(|own| own.as_ref().ok()?.surfaces.as_deref());
        Self {
            painted: paint(item, &version, surfaces),
            item,
            version,
            tailored,
            replaces,
        }
    }

    fn garment(&self) -> Option<&Garment> {
        self.tailored.as_deref()?.as_ref().ok()
    }

    fn problem(&self) -> Option<Problem> {
        Some(tailor::refusal(
            &self.item.fitted.settings.name,
            self.tailored.as_deref()?.as_ref().err()?,
        ))
    }

    /// What it hides of some surfaces, which `id` stands for.
    fn cover(
        &self,
        rig: &Rig,
        id: u64,
        under: impl FnOnce() -> Vec<Option<tailor::Bound>>,
    ) -> Option<(CoverKey, Arc<Hidden>)> {
        let (key, PaintedItem { meshes, opaque, .. }) = (
            (self.version.clone(), hash64(&self.painted.opaque)),
            &*self.painted,
        );
        self.item.fitted.settings.hides_skin.then_some(())?;
        let hidden = COVERS.get_or_make((key.clone(), id), || {
            hide::under(rig, &under(), meshes, opaque)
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
                &chains::follow_tailoring(&fitted.chains, rig, &plan::bound(&fitted.meshes), &now),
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
            .filter_map(|outer| Some(outer.cover(rig, hash64(&self.version), own)?.1))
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
    version: &Version,
    surfaces: Option<&[tailor::Bound]>,
) -> Arc<PaintedItem> {
    PAINTED.get_or_make((version.clone(), item.paint.clone()), || {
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

/// Each piece's meshes, clear of the layers under it.
fn layered(pieces: &[Piece]) -> Vec<Vec<MeshPlan>> {
    let garments = || {
        pieces
            .iter()
            .filter_map(|piece| Some((piece, piece.garment()?)))
    };
    let key: Vec<_> = garments()
        .map(|(piece, _)| (piece.version.clone(), piece.item.layer))
        .collect();
    let id = hash64(&key);
    let layered = LAYERED.get_or_make(key, || {
        tailor::layer(
            &garments()
                .map(|(piece, garment)| (garment, piece.item.layer))
                .collect::<Vec<_>>(),
        )
    });
    let mut changes = layered.iter();
    let meshes = |piece: &Piece| match piece.garment().and_then(|_| changes.next()?.as_deref()) {
        Some(surfaces) => {
            let version = (piece.version.0.clone(), hash64(&(id, piece.item.layer)));
            paint(piece.item, &version, Some(surfaces)).meshes.clone()
        }
        None => piece.painted.meshes.clone(),
    };
    pieces.iter().map(meshes).collect()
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
            hidden.push(Arc::new(hide::on_bones(rig, &body::skins(rig), named)));
            rig.skins
                .iter()
                .enumerate()
                .map(|(place, skin)| hide::cut(&skin.data, place, &hidden))
                .collect()
        },
    )
}
