//! An item as its maker left it, which the repair passes use as their reference.
//!
//! A *dress form* is a body's skin, prepared for spatial queries. *Form space* has a body in its
//! bind pose, upright, facing +Z, standing on Y = 0 and scaled to 1.7 m tall. A *piece* is a set of
//! points that triangles connect.

use super::{
    dress_form::{DressForm, NearestSkin},
    tuning,
    welded_mesh::WeldedMesh,
};
use crate::mesh::pieces;
use fxhash::FxHashSet;
use std::sync::Arc;

/// An unchanged item on the body that it was made for, or on its wearer if that body is unknown.
/// Its points have the same indices as those of the cloth that is being tailored.
pub struct Pattern {
    /// The dress form of that body.
    pub form: Arc<DressForm>,
    /// The item, in that body's form space.
    pub mesh: WeldedMesh,
    /// The skin that is nearest to each point.
    pub nearest_skin: Vec<NearestSkin>,
}

/// A small piece that its maker set partly into the skin, as a false nose is.
pub struct EmbeddedPiece<'a> {
    /// The indices of its points.
    pub points: &'a [usize],
    /// The fraction of those points that were inside the body.
    pub inside_fraction: f32,
}

impl Pattern {
    /// Measures an item against the body that it is on.
    pub fn new(form: Arc<DressForm>, mesh: WeldedMesh) -> Self {
        let mut nearest_skin: Vec<NearestSkin> = Vec::with_capacity(mesh.points.len());
        for &position in &mesh.points {
            // Consecutive points are mostly neighbours, so the last result is a good hint.
            let hint = nearest_skin.last().copied();
            nearest_skin.push(form.nearest_skin(position, hint));
        }
        Self {
            form,
            mesh,
            nearest_skin,
        }
    }

    /// Returns a point's signed distance from the skin, which is negative inside the body.
    pub fn clearance(&self, point: usize) -> f32 {
        self.nearest_skin[point].clearance
    }

    /// Tells whether over half of the points are deep inside the body.
    pub fn is_mostly_buried(&self) -> bool {
        let buried = self
            .nearest_skin
            .iter()
            .filter(|skin| skin.clearance < -tuning::garment::BURIED_DEPTH);
        2 * buried.count() > self.nearest_skin.len()
    }

    /// Returns the points of each small, unconnected piece, such as a button or a buckle.
    pub fn small_pieces(&self) -> Vec<Vec<usize>> {
        let positions = &self.mesh.points;
        let mut small_pieces = pieces(positions.len(), &self.mesh.triangles);
        small_pieces.retain(|piece| {
            piece.iter().all(|&point| {
                (positions[point] - positions[piece[0]]).norm() < tuning::small_pieces::MAX_SIZE
            })
        });
        small_pieces
    }

    /// Returns those of the small pieces that are partly in the skin, but not buried in it.
    pub fn embedded_pieces<'a>(&self, small_pieces: &'a [Vec<usize>]) -> Vec<EmbeddedPiece<'a>> {
        let mut embedded = Vec::new();
        for points in small_pieces {
            let inside = points.iter().filter(|&&point| self.clearance(point) < 0.0);
            let inside_fraction = inside.count() as f32 / points.len() as f32;
            if inside_fraction > 0.0 && inside_fraction < tuning::small_pieces::BURIED_FRACTION {
                embedded.push(EmbeddedPiece {
                    points: points.as_slice(),
                    inside_fraction,
                });
            }
        }
        embedded
    }

    /// Returns the points of each piece that is on one bone and mostly stands off the body, as a
    /// bag does. The skin under such a piece must not bend it.
    pub fn rigid_points(&self) -> FxHashSet<usize> {
        pieces(self.mesh.points.len(), &self.mesh.triangles)
            .into_iter()
            .filter(|piece| self.is_on_one_bone(piece) && self.mostly_stands_off(piece))
            .flatten()
            .collect()
    }

    fn is_on_one_bone(&self, piece: &[usize]) -> bool {
        let sole_bone = |point: usize| self.mesh.weights[point].sole_bone();
        piece
            .iter()
            .all(|&point| sole_bone(point).is_some() && sole_bone(point) == sole_bone(piece[0]))
    }

    fn mostly_stands_off(&self, piece: &[usize]) -> bool {
        let standing = piece
            .iter()
            .filter(|&&point| self.clearance(point) > tuning::standing_cloth::MIN_CLEARANCE);
        2 * standing.count() > piece.len()
    }
}
