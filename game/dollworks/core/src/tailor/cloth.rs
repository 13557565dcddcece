//! The working state of an item that is being tailored, which the repair passes change.
//!
//! A *dress form* is a body's skin, prepared for spatial queries. *Form space* has a body in its
//! bind pose, upright, facing +Z, standing on Y = 0 and scaled to 1.7 m tall. A point's
//! `part_weights` are its skin weights summed by region of the body, such as the left shin.

use super::{dress_form::DressForm, welded_mesh::WeldedMesh};
use crate::{math::Vec3, rig::SkinnedSurface};
use std::sync::Arc;

/// An item on its wearer.
pub struct Cloth {
    /// The wearer's dress form.
    pub form: Arc<DressForm>,
    /// The item, in the wearer's form space.
    pub mesh: WeldedMesh,
    /// The direction out of the body at each point, or zero where that is not known.
    pub outward_directions: Vec<Vec3>,
}

impl Cloth {
    /// Welds surfaces that are bound to the wearer's bones. No outward direction is known yet.
    pub fn new(form: Arc<DressForm>, surfaces: &[SkinnedSurface]) -> Self {
        let mesh = WeldedMesh::weld(&form.anatomy, surfaces);
        let outwards = vec![Vec3::zeros(); mesh.points.len()];
        Self {
            form,
            mesh,
            outward_directions: outwards,
        }
    }

    /// Sets each outward direction to the normal of the skin under the point. The previous
    /// direction helps to choose that skin.
    pub fn update_outwards(&mut self) {
        let points = self.mesh.points.iter().zip(&self.mesh.part_weights);
        for (outward, (&position, parts)) in self.outward_directions.iter_mut().zip(points) {
            if let Some(skin) = self.form.skin_under(position, *outward, parts) {
                *outward = skin.normal;
            }
        }
    }
}
