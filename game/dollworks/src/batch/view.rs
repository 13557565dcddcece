//! What a camera sees, and how much detail it can make out there.

use crate::math::Vec3;
use fyrox::{
    core::math::{frustum::Frustum, plane::Plane},
    renderer::observer::ObserverPosition,
};

/// The height of the picture in pixels, until the engine has said what it is.
pub(crate) const DEFAULT_SCREEN_LINES: f32 = 1080.0;

/// A level of detail is used where its error is under this many pixels. The level before it may err
/// the other way by 40% of that, so a change of level moves an outline by under 2 pixels.
const MAX_ERROR_PIXELS: f32 = 1.25;

/// A thing's depth counts as at least this fraction of its distance. One that is beside the camera
/// or behind it may still cast a shadow into the picture.
const MIN_DEPTH_FRACTION: f32 = 0.6;

/// The camera whose picture is being drawn. It also chooses the levels of detail of its shadows.
#[derive(Clone, Copy, Default)]
pub(crate) struct View {
    /// The camera's position in the world.
    pub eye: Vec3,
    /// The unit direction in which it looks.
    forward: Vec3,
    is_perspective: bool,
    frustum: Frustum,
    /// The largest error that goes unnoticed at a depth of 1 m, or at any depth if it is orthographic.
    tolerance_at_unit_depth: f32,
}

impl View {
    /// `screen_lines` is the height of the picture in pixels.
    pub fn new(observer: &ObserverPosition, screen_lines: f32) -> Self {
        let projection = &observer.projection_matrix;
        // A perspective matrix has 0 in its last corner, and `m22` is any projection's vertical scale.
        let is_perspective = projection.m44 == 0.0;
        let pixel_size = 2.0 / (projection.m22.abs() * screen_lines);
        let view = &observer.view_matrix;
        Self {
            eye: observer.translation,
            forward: -Vec3::new(view.m31, view.m32, view.m33),
            is_perspective,
            frustum: Frustum::from_view_projection_matrix(projection * view).unwrap_or_default(),
            tolerance_at_unit_depth: MAX_ERROR_PIXELS * pixel_size,
        }
    }

    /// The largest error, in metres, that goes unnoticed on a thing at this point.
    #[inline]
    pub fn tolerance_at(&self, point: Vec3) -> f32 {
        let offset = point - self.eye;
        let depth = if self.is_perspective {
            offset
                .dot(&self.forward)
                .max(MIN_DEPTH_FRACTION * offset.norm())
        } else {
            1.0
        };
        depth * self.tolerance_at_unit_depth
    }

    /// The sides of what it sees from one depth to another, facing inward.
    pub(super) fn planes_between(&self, near: f32, far: f32) -> [Plane; 6] {
        let eye_depth = self.forward.dot(&self.eye);
        let mut planes = self.frustum.planes;
        planes[Frustum::NEAR] = Plane {
            normal: self.forward,
            d: -eye_depth - near,
        };
        planes[Frustum::FAR] = Plane {
            normal: -self.forward,
            d: eye_depth + far,
        };
        planes
    }
}
