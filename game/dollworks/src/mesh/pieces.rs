//! Builds a look as separate pieces that other looks share, for the members of a Crowd.
//!
//! The usual pipeline makes new meshes for each set of items, which thousands of looks cannot afford.
//! Here each item is tailored by itself and is not layered, and nothing is cut. A piece instead lists
//! what the other items hide of it.

use super::{
    body::{self, BodyMesh},
    item::LoadedItem,
    pipeline::{self, NotStarted},
    plan::{self, MeshPlan, SurfacePlan},
    shaping,
    steps::{self, Coverage, LookOptions, PreparedItem, ShownItem},
    tone::SkinTone,
    undressing::{KeptItem, PreparedBody},
};
use crate::{geometry, problem::Problem, skeleton::Skeleton};
use dollworks_core::{
    cache::Cache,
    rig::Rig,
    tailor::{
        BodyShape,
        cover::{self, Hidden},
    },
};
use fyrox::{
    core::Uuid,
    fxhash::hash64,
    material::MaterialResource,
    scene::{collider::BitMask, graph::Graph, mesh::RenderPath},
};
use std::sync::Arc;

/// One surface of a look.
pub(crate) struct Piece {
    /// Its geometry, its material and its bones.
    pub surface: SurfacePlan,
    /// Whether the deferred or the forward renderer draws it.
    pub render_path: RenderPath,
    /// Which cameras draw it.
    pub render_mask: BitMask,
    /// Whether it casts shadows.
    pub casts_shadows: bool,
    /// Whether it is one of the body's own, and not an item's.
    pub is_body: bool,
    /// Each thing that hides some of it.
    covers: Vec<Cover>,
    /// Its index in each of those.
    index_in_covers: usize,
}

/// The triangles that one item hides, of the body or of another item.
#[derive(Clone)]
struct Cover {
    id: u64,
    hidden: Arc<Hidden>,
}

impl From<Coverage> for Cover {
    fn from(coverage: Coverage) -> Self {
        Self {
            id: hash64(&coverage.key),
            hidden: coverage.hidden,
        }
    }
}

impl Piece {
    /// Identifies what is hidden of it.
    pub fn cover_ids(&self) -> Vec<u64> {
        self.covers.iter().map(|cover| cover.id).collect()
    }

    /// Whether the triangle at this index is hidden.
    pub fn hides(&self, triangle: usize) -> bool {
        self.covers
            .iter()
            .any(|cover| cover.hidden[self.index_in_covers].get(triangle) == Some(&true))
    }
}

/// The items of a look, fitted to a body's bones.
pub(crate) struct FittedItems {
    items: Vec<ShownItem>,
    /// What stays on of the things that the body comes with.
    kept: Vec<KeptItem>,
}

/// Meshes in a body shape.
#[derive(PartialEq, Hash)]
struct ShapedKey {
    rig: u64,
    surfaces: Vec<(Uuid, MaterialResource)>,
    shape: BodyShape,
}

struct Shaped {
    meshes: Vec<MeshPlan>,
    problem: Option<Problem>,
}

static SHAPED: Cache<ShapedKey, Shaped> =
    Cache::sized("mesh shaped pieces", |shaped| plan::bytes(&shaped.meshes));

/// The triangles that items name under Hides, by the rig's id and those bones.
static HIDDEN_BY_NAME: Cache<(u64, Vec<usize>), Hidden> =
    Cache::sized("mesh named hides", |hidden| {
        hidden.iter().map(Vec::len).sum()
    });

/// A body that looks are built on.
pub(crate) struct BodyPieces {
    rig: Arc<Rig>,
    meshes: Vec<BodyMesh>,
    options: LookOptions,
}

impl BodyPieces {
    /// Reads the visible meshes of a body that wears nothing.
    pub fn new(graph: &Graph, host: &Skeleton, options: LookOptions) -> Self {
        let meshes = (body::meshes(graph, host).into_iter())
            .map(|(index, mesh)| BodyMesh::new(&host.rig, index, mesh, *mesh.render_mask))
            .collect();
        Self {
            rig: host.rig.clone(),
            meshes,
            options,
        }
    }

    /// Fits items to the body. The error has the index of one that is refused.
    pub fn fit(&self, items: &[LoadedItem], kept: &[KeptItem]) -> Result<FittedItems, NotStarted> {
        Ok(FittedItems {
            items: pipeline::fit_shown_items(&self.rig, items)?,
            kept: kept.into(),
        })
    }

    /// Returns the pieces of the body and of the items, and what could not be done. It can take a
    /// second for items that are new to the body, and takes microseconds otherwise.
    pub fn build(
        &self,
        FittedItems { items, kept }: &FittedItems,
        shape: &BodyShape,
    ) -> (Vec<Piece>, Vec<Problem>) {
        let rig = &self.rig;
        let wearer = PreparedBody::new(rig, self.meshes.clone(), kept, items, self.options, shape);
        let prepared: Vec<PreparedItem> = (items.iter().chain(&wearer.kept_items))
            .flat_map(|alone| steps::tailor_and_paint(&wearer, &[alone], self.options, shape))
            .collect();
        let mut problems = steps::item_problems(rig, &prepared);
        let hiding_items = if self.options.hide_skin {
            &prepared[..]
        } else {
            &[]
        };
        let named_hides = steps::named_hides(hiding_items);

        let mut pieces = Vec::new();
        let removed = steps::removed_body_meshes(&wearer, &prepared, &named_hides);
        let covers = self.covers_of_body(&wearer, hiding_items, named_hides, shape);
        for mesh in wearer
            .meshes
            .iter()
            .filter(|mesh| !removed.contains(&mesh.index))
        {
            let is_body = true;
            let shaped = self.shaped(vec![mesh.plan.clone()], is_body, shape);
            let first_skin = wearer
                .rig
                .skins
                .iter()
                .position(|skin| skin.mesh_node == mesh.index);
            add_pieces(
                &shaped.meshes,
                &covers,
                first_skin.unwrap_or(0),
                &mut pieces,
            );
            problems.extend(shaped.problem.clone());
        }

        for piece in &mut pieces {
            piece.is_body = true;
        }

        let outer_layers = steps::outer_layers(hiding_items);
        for (index, item) in prepared.iter().enumerate() {
            let outer_items = outer_layers.get(index).map_or(&[][..], Vec::as_slice);
            let covers: Vec<Cover> = item
                .coverage_by(rig, outer_items)
                .into_iter()
                .map(Cover::from)
                .collect();
            let shaped = self.shaped(
                item.meshes_among(&prepared, &wearer),
                item.stands_in_for_body(),
                shape,
            );
            add_pieces(&shaped.meshes, &covers, 0, &mut pieces);
            problems.extend(shaped.problem.clone());
        }
        (pieces, problems)
    }

    fn covers_of_body(
        &self,
        wearer: &PreparedBody,
        items: &[PreparedItem],
        named_hides: Vec<usize>,
        shape: &BodyShape,
    ) -> Vec<Cover> {
        let rig = &wearer.rig;
        let morphed_rig = steps::morphed_rig(rig, self.options, shape);
        let mut covers: Vec<Cover> = items
            .iter()
            .filter_map(|item| item.coverage_of_body(rig, &morphed_rig))
            .map(Cover::from)
            .collect();
        covers.extend((wearer.unneeded_skin.clone()).map(|(id, hidden)| Cover { id, hidden }));

        if !named_hides.is_empty() {
            let key = (rig.id, named_hides.clone());
            covers.push(Cover {
                id: hash64(&key),
                hidden: HIDDEN_BY_NAME.get_or_make(key, || {
                    cover::triangles_on_bones(rig, &body::skinned_surfaces(rig), &named_hides)
                }),
            });
        }
        covers
    }

    /// Gives meshes the shape's physique and skin tone. With `is_body`, any surface may have skin.
    fn shaped(&self, mut meshes: Vec<MeshPlan>, is_body: bool, shape: &BodyShape) -> Arc<Shaped> {
        if shape.is_plain() {
            return Arc::new(Shaped {
                meshes,
                problem: None,
            });
        }
        let surfaces = meshes.iter().flat_map(|mesh| &mesh.surfaces);
        let has_skin = is_body || surfaces.clone().any(|surface| surface.is_skin);
        let shape = if has_skin {
            shape.clone()
        } else {
            shape.without_height_and_tone()
        };
        let key = ShapedKey {
            rig: self.rig.id,
            surfaces: surfaces
                .map(|surface| (surface.data.resource_uuid(), surface.material.clone()))
                .collect(),
            shape: shape.clone(),
        };
        SHAPED.get_or_make(key, || {
            let tone = SkinTone::new(&self.rig, &shape);
            let problem = tone.and_then(|tone| tone.apply(&mut meshes, is_body).err());
            shaping::apply(&self.rig, &shape, &mut meshes);
            Shaped { meshes, problem }
        })
    }
}

/// Adds a piece for each surface of the meshes. In each of the `covers`, the first has this index.
fn add_pieces(meshes: &[MeshPlan], covers: &[Cover], first_index: usize, pieces: &mut Vec<Piece>) {
    let surfaces = meshes
        .iter()
        .flat_map(|mesh| mesh.surfaces.iter().map(move |surface| (mesh, surface)));
    for (index, (mesh, surface)) in (first_index..).zip(surfaces) {
        if geometry::has_no_triangles(&surface.data) {
            continue;
        }
        let hides_any = |cover: &&Cover| {
            cover
                .hidden
                .get(index)
                .is_some_and(|mask| mask.contains(&true))
        };
        pieces.push(Piece {
            surface: surface.clone(),
            render_path: mesh.render_path,
            render_mask: mesh.render_mask,
            casts_shadows: mesh.cast_shadows,
            is_body: false,
            covers: covers.iter().filter(hides_any).cloned().collect(),
            index_in_covers: index,
        });
    }
}
