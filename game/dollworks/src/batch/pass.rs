//! What one render pass of a view needs: which things, and in how much detail.
//!
//! A sun's shadow has a pass for each *cascade*, which serves one range of depths of the camera's
//! picture. The engine draws all that is in a large box around that range, and most of it shades
//! nothing there.

use super::view::View;
use crate::math::Vec3;
use fyrox::{
    core::math::{aabb::AxisAlignedBoundingBox, plane::Plane},
    renderer::{self, bundle::RenderContext},
    scene::collider::BitMask,
};
use std::array;

/// A shadow may err this many times as far as what casts it, since its edge is blurred. That is one
/// level of detail.
const SHADOW_COARSENESS: f32 = 2.5;

/// The texels along a cascade's side, at the engine's highest quality.
const CASCADE_TEXELS: f32 = 2048.0;
/// An error of this many of those is lost in the blur of a shadow's edge.
const MAX_ERROR_TEXELS: f32 = 2.0;

/// One render pass.
pub(crate) struct Pass {
    view: View,
    /// The sides of its frustum.
    sides: Planes,
    render_mask: BitMask,
    /// Whether it draws a shadow map.
    pub is_shadow: bool,
    /// An error of this size, in metres, goes unnoticed however near the camera is.
    pub error_hidden_by_blur: f32,
    cascade: Option<Cascade>,
}

/// The part of the camera's frustum that a cascade shades.
struct Cascade {
    /// The sides of that part.
    sides: Planes,
    /// For each of those, how far the light goes while it gets one metre deeper inside.
    light_lengths: [f32; LANES],
}

/// The number of planes that are tested at once. A frustum's six are padded to fill whole SIMD registers.
const LANES: usize = 8;

/// Planes that face inward, with one array for each coefficient. A crowd tests them for each member in
/// each pass, and in this form that takes no branch.
struct Planes {
    normal_x: [f32; LANES],
    normal_y: [f32; LANES],
    normal_z: [f32; LANES],
    offset: [f32; LANES],
}

impl Planes {
    /// The padding repeats the first plane. With no planes, everything is inside.
    fn new(planes: &[Plane]) -> Self {
        let lanes = |coefficient: fn(&Plane) -> f32, with_none: f32| {
            array::from_fn(|lane| {
                planes
                    .get(lane)
                    .or(planes.first())
                    .map_or(with_none, coefficient)
            })
        };
        Self {
            normal_x: lanes(|plane| plane.normal.x, 0.0),
            normal_y: lanes(|plane| plane.normal.y, 0.0),
            normal_z: lanes(|plane| plane.normal.z, 0.0),
            offset: lanes(|plane| plane.d, f32::INFINITY),
        }
    }

    #[inline]
    fn normal(&self, lane: usize) -> Vec3 {
        Vec3::new(
            self.normal_x[lane],
            self.normal_y[lane],
            self.normal_z[lane],
        )
    }

    /// How far a point is inside one of them.
    #[inline]
    fn depth(&self, lane: usize, point: Vec3) -> f32 {
        self.normal(lane).dot(&point) + self.offset[lane]
    }
}

impl Pass {
    /// The pass that the engine is collecting for.
    pub fn new(view: View, ctx: &RenderContext) -> Self {
        let observer = ctx.observer_position;
        let mut pass = Self {
            view,
            sides: Planes::new(ctx.frustum.map_or(&[], |frustum| &frustum.planes)),
            render_mask: ctx.render_mask,
            is_shadow: renderer::is_shadow_pass(ctx.render_pass_name),
            error_hidden_by_blur: 0.0,
            cascade: None,
        };
        if ctx.render_pass_name.as_str() == "DirectionalShadow" {
            // An orthographic matrix scales each side of its box to a length of 2.
            let projection = &observer.projection_matrix;
            let shorter_side = 2.0 / projection.m11.abs().max(projection.m22.abs());
            pass.error_hidden_by_blur = MAX_ERROR_TEXELS * shorter_side / CASCADE_TEXELS;

            let depth_row = observer.view_projection_matrix.row(2).transpose();
            let light = depth_row.xyz().normalize();
            // The engine gives a cascade's observer the camera's depths that it serves.
            let sides = Planes::new(&view.planes_between(observer.z_near, observer.z_far));
            pass.cascade = Some(Cascade {
                light_lengths: array::from_fn(|lane| sides.normal(lane).dot(&light).recip()),
                sides,
            });
        }
        pass
    }

    /// Whether it draws a thing with these settings.
    #[inline]
    pub fn includes(&self, render_mask: BitMask, casts_shadows: bool) -> bool {
        render_mask & self.render_mask != BitMask::none() && (casts_shadows || !self.is_shadow)
    }

    /// Whether anything in a sphere may show. The engine's own test accepts far more.
    #[inline]
    pub fn sees_sphere(&self, centre: Vec3, radius: f32) -> bool {
        let mut is_inside = true;
        for lane in 0..LANES {
            is_inside &= self.sides.depth(lane, centre) > -radius;
        }
        is_inside && self.shades(centre, radius)
    }

    /// Whether anything in a box may show.
    pub fn sees_box(&self, bounds: &AxisAlignedBoundingBox) -> bool {
        let (centre, half_size) = (bounds.center(), bounds.half_extents());
        let mut is_inside = true;
        for lane in 0..LANES {
            let reach = self.sides.normal(lane).abs().dot(&half_size);
            is_inside &= self.sides.depth(lane, centre) >= -reach;
        }
        is_inside && self.shades(centre, half_size.norm())
    }

    /// The tolerance, in metres, by which the level of detail of a thing at this point is chosen.
    #[inline]
    pub fn tolerance_at(&self, point: Vec3) -> f32 {
        let coarseness = if self.is_shadow {
            SHADOW_COARSENESS
        } else {
            1.0
        };
        coarseness * self.view.tolerance_at(point)
    }

    /// False if this is a cascade, and a sphere's shadow misses all that it serves.
    #[inline]
    fn shades(&self, centre: Vec3, radius: f32) -> bool {
        let Some(Cascade {
            sides,
            light_lengths,
        }) = &self.cascade
        else {
            return true;
        };
        // The shadow is a ray. Each plane cuts one of its ends off.
        let mut enters_at = 0.0f32;
        let mut leaves_at = f32::INFINITY;
        for (lane, light_length) in light_lengths.iter().enumerate() {
            let crosses_at = -(sides.depth(lane, centre) + radius) * light_length;
            if light_length.is_sign_positive() {
                enters_at = enters_at.max(crosses_at);
            } else {
                leaves_at = leaves_at.min(crosses_at);
            }
        }
        enters_at <= leaves_at
    }
}
