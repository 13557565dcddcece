//! The parts that the members of one body are drawn with. Each is made once, and shared.
//!
//! A "part" is a surface with its levels of detail. A "garment" here is any part in one material, the
//! body's own included. An "overlay" has the hidden skin and the swapped colours of one use of a part.

use crate::{
    batch::{JointNumbers, Overlay, Part},
    equipment::resolver::ResolvedLook,
    geometry::{Geometry, GeometryExt},
    material::shader,
    mesh::{
        Derivation,
        pieces::{BodyPieces, Piece},
    },
    problem::{Problem, ProblemKind},
};
use dollworks_core::{crowd::FewBones, mesh::lod, tailor::BodyShape};
use fyrox::{
    core::{Uuid, parking_lot::Mutex},
    fxhash::{FxHashMap, FxHashSet},
    material::MaterialResource,
    resource::model::ModelResource,
    scene::{
        collider::BitMask,
        mesh::{RenderPath, surface::SurfaceResource},
    },
};
use smallvec::SmallVec;
use std::sync::{Arc, Weak};

/// What one member is drawn with.
pub(super) struct Costume {
    /// The index of its body in the crowd's list.
    pub body: u16,
    /// Its height, as a multiple of the body's own.
    pub scale: f32,
    /// Whether it has an item to drop at its death.
    pub has_loot: bool,
    /// The usual few are kept in place, since each render pass reads them for every member.
    pub worn: SmallVec<[WornGarment; 8]>,
    /// Keeps the overlays of those from being freed.
    _overlays: Box<[Arc<Overlay>]>,
}

/// One garment on one member.
pub(super) struct WornGarment {
    /// Its index in [`Wardrobe::garments`].
    pub garment: u32,
    /// The address of its overlay, if it has one.
    pub overlay_address: Option<u32>,
}

/// A part in one material.
#[derive(Clone)]
pub(super) struct Garment {
    pub shape: GarmentShape,
    pub material: MaterialResource,
    pub render_path: RenderPath,
    pub render_mask: BitMask,
    pub casts_shadows: bool,
    pub is_body: bool,
}

/// The geometry of a garment, skinned to the body's few bones.
#[derive(Clone)]
pub(super) enum GarmentShape {
    Batched(Arc<Part>),
    /// For a material with a shader of the game's own, which takes a draw call for each member.
    Plain(SurfaceResource),
}

/// The garments of one body.
pub(super) struct Wardrobe {
    pub garments: Vec<Garment>,
    index_by_key: FxHashMap<GarmentKey, u32>,
    /// Keeps the items loaded, so that a member's character is dressed quickly.
    models: FxHashSet<ModelResource>,
    /// Makes the garments, on any thread.
    pub workshop: Arc<Workshop>,
}

/// The id of a garment's part or plain surface, and all else about it.
#[derive(PartialEq, Eq, Hash)]
struct GarmentKey {
    shape: Uuid,
    material: MaterialResource,
    is_forward: bool,
    render_mask: u32,
    casts_shadows: bool,
}

/// A look that has been built, and whose garments the wardrobe has yet to number.
pub(super) struct BuiltLook {
    garments: Vec<(Garment, Option<Arc<Overlay>>)>,
    pub problems: Vec<Problem>,
}

impl Wardrobe {
    /// `metre` is the length of a metre in the body's model.
    pub fn new(body: Arc<BodyPieces>, bones: Arc<FewBones>, metre: f32) -> Self {
        Self {
            garments: Vec::new(),
            index_by_key: FxHashMap::default(),
            models: FxHashSet::default(),
            workshop: Arc::new(Workshop {
                body,
                bones,
                metre,
                made: Mutex::default(),
            }),
        }
    }

    /// Takes in the garments of a look, and returns the costume for a member of the body at index `body`.
    pub fn costume(&mut self, body: u16, look: ResolvedLook, built: BuiltLook) -> Costume {
        self.models.extend(look.models);
        let mut worn = SmallVec::new();
        let mut overlays = Vec::new();
        for (garment, overlay) in built.garments {
            worn.push(WornGarment {
                garment: self.index_of(garment),
                overlay_address: overlay.as_deref().map(Overlay::address),
            });
            overlays.extend(overlay);
        }
        Costume {
            body,
            scale: look.look.shape.scale(),
            has_loot: look.has_loot,
            worn,
            _overlays: overlays.into(),
        }
    }

    fn index_of(&mut self, garment: Garment) -> u32 {
        let BitMask(render_mask) = garment.render_mask;
        let key = GarmentKey {
            shape: match &garment.shape {
                GarmentShape::Batched(part) => part.id,
                GarmentShape::Plain(surface) => surface.resource_uuid(),
            },
            material: garment.material.clone(),
            is_forward: garment.render_path == RenderPath::Forward,
            render_mask,
            casts_shadows: garment.casts_shadows,
        };
        *self.index_by_key.entry(key).or_insert_with(|| {
            self.garments.push(garment);
            self.garments.len() as u32 - 1
        })
    }
}

/// Builds looks for one body.
pub(super) struct Workshop {
    body: Arc<BodyPieces>,
    bones: Arc<FewBones>,
    metre: f32,
    made: Mutex<Made>,
}

/// What a workshop has made so far. Each `Uuid` is that of the surface that a thing was made from.
#[derive(Default)]
struct Made {
    parts: FxHashMap<Uuid, Arc<SourcePart>>,
    /// Also by what hides it. An overlay lasts only while a member has it.
    overlays: FxHashMap<(Uuid, Vec<u64>), Weak<Overlay>>,
    /// The number of overlays at which those that are gone are next forgotten.
    prune_at: usize,
    plain_surfaces: FxHashMap<(Uuid, Vec<u64>), SurfaceResource>,
}

/// A part, with the triangles of the surface that it was made from.
struct SourcePart {
    /// `None` if the surface is too large.
    part: Option<Arc<Part>>,
    vertex_count: usize,
    triangles: Vec<[u32; 3]>,
}

impl Workshop {
    /// Makes or finds each garment of a look.
    pub fn build(&self, look: &ResolvedLook) -> BuiltLook {
        // The height only scales the member.
        let shape = BodyShape {
            height: 0,
            ..look.look.shape.clone()
        };
        let (pieces, mut problems) = self.body.build(&look.items, &shape);
        let mut made = self.made.lock();

        let mut garments = Vec::new();
        for piece in &pieces {
            let (shape, overlay) = if !shader::is_ours(&piece.surface.material) {
                (
                    GarmentShape::Plain(self.plain_surface(piece, &mut made)),
                    None,
                )
            } else if let Some((part, overlay)) = self.part(piece, &pieces, &mut made) {
                (GarmentShape::Batched(part), overlay)
            } else {
                let message = "it has a mesh that is too large for a Crowd, and is left out. Use a simpler one.";
                problems.push(Problem::new(ProblemKind::BadFile, &look.look, message));
                continue;
            };
            let garment = Garment {
                shape,
                material: piece.surface.material.clone(),
                render_path: piece.render_path,
                render_mask: piece.render_mask,
                casts_shadows: piece.casts_shadows,
                is_body: piece.is_body,
            };
            garments.push((garment, overlay));
        }
        BuiltLook { garments, problems }
    }

    /// The part that draws one of a look's pieces, and its overlay if it needs one.
    fn part(
        &self,
        piece: &Piece,
        pieces: &[Piece],
        made: &mut Made,
    ) -> Option<(Arc<Part>, Option<Arc<Overlay>>)> {
        let derivation = Derivation::of(&piece.surface.data);
        let source = made
            .parts
            .entry(derivation.base.resource_uuid())
            .or_insert_with(|| Arc::new(self.make_part(piece, &derivation.base, pieces)));
        let source = source.clone();
        let part = source.part.clone()?;

        let key = (piece.surface.data.resource_uuid(), piece.cover_ids());
        let (_, cover_ids) = &key;
        if cover_ids.is_empty() && derivation.cell_swaps.is_empty() {
            return Some((part, None));
        }
        if let Some(overlay) = made.overlays.get(&key).and_then(Weak::upgrade) {
            return Some((part, Some(overlay)));
        }

        let hidden_vertices =
            lod::hidden_vertices(source.vertex_count, &source.triangles, |triangle| {
                piece.hides(triangle)
            });
        let overlay = Overlay::new(
            &part,
            &Derivation {
                hidden_vertices,
                ..Derivation::clone(&derivation)
            },
        )
        .map(Arc::new);
        // Waiting until the map has doubled keeps the cost of pruning constant for each entry.
        if made.overlays.len() >= made.prune_at {
            made.overlays
                .retain(|_, overlay| overlay.strong_count() > 0);
            made.prune_at = 2 * made.overlays.len() + 1;
        }
        made.overlays.extend(
            overlay
                .as_ref()
                .map(|overlay| (key, Arc::downgrade(overlay))),
        );
        Some((part, overlay))
    }

    fn make_part(&self, piece: &Piece, base: &SurfaceResource, pieces: &[Piece]) -> SourcePart {
        let geometry = self.rebound(piece, base);
        let others = pieces
            .iter()
            .filter(|other| Derivation::of(&other.surface.data).base != *base);
        let neighbours: Vec<Geometry> = others
            .map(|other| self.rebound(other, &other.surface.data))
            .collect();
        SourcePart {
            part: Part::new(&geometry, self.metre, &neighbours, JointNumbers::Unchanged)
                .map(Arc::new),
            vertex_count: geometry.vertices.len(),
            triangles: geometry.triangles,
        }
    }

    /// A piece with its hidden triangles cut out, for the engine's own way of drawing.
    fn plain_surface(&self, piece: &Piece, made: &mut Made) -> SurfaceResource {
        let key = (piece.surface.data.resource_uuid(), piece.cover_ids());
        let surface = made.plain_surfaces.entry(key).or_insert_with(|| {
            let mut geometry = self.rebound(piece, &piece.surface.data);
            let mut indices = 0..;
            geometry
                .triangles
                .retain(|_| !indices.next().is_some_and(|triangle| piece.hides(triangle)));
            geometry.without_loose_vertices().into_data()
        });
        surface.clone()
    }

    /// Reads a surface that has the piece's bones, and skins it to the body's few bones.
    fn rebound(&self, piece: &Piece, surface: &SurfaceResource) -> Geometry {
        let mut geometry = Geometry::read(surface);
        self.bones
            .rebind(&mut geometry, &piece.surface.joint_bindings);
        geometry
    }
}
