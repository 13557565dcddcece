//! Draws an item's icon with a small software rasteriser: orthographic, depth-buffered and
//! supersampled. It needs no window and no GPU, so it runs in any build job.
//!
//! In view space, X points right, Y up, and Z at the viewer.
//!
//! The item comes as an `UnwornItem`: static meshes that are centred on the origin. Its
//! `model_centre` is where that centre was in its model, and its `role` is the humanoid bone, such
//! as Head, that most of it is skinned to.

use super::{plan::SurfacePlan, unworn::UnwornItem};
use crate::{
    geometry::GeometryExt,
    material::texels::{base_colour, byte, least_solid_alpha, with_texels},
    math::{self, Quat, Vec3},
};
use dollworks_core::{
    mesh::{Extra, Geometry},
    rig::Role,
};
use fyrox::core::{
    algebra::{Vector2, Vector4},
    color::Color,
};
use image::{Rgba, RgbaImage};
use std::f32::consts::{FRAC_PI_4, PI};

/// The number of samples along each side of a pixel, for antialiasing.
const SUPERSAMPLING: u32 = 3;
/// The fraction of the picture's side that the item spans.
const FILL_FRACTION: f32 = 0.92;

/// The direction to the light in view space: above the viewer, and to the left.
const TO_LIGHT: Vec3 = Vec3::new(-0.35, 0.6, 0.72);
/// The brightness of a face that the light does not reach.
const AMBIENT_LIGHT: f32 = 0.55;
/// The brightness that the light adds to a face that points straight at it.
const DIFFUSE_LIGHT: f32 = 0.5;

/// An item is round, as a hat is and a weapon is not, if its width and its depth are both above
/// this fraction of its longest side.
const MIN_ROUND_THICKNESS: f32 = 0.55;
/// A garment is worn on the back if its centre is this fraction of its depth behind the origin.
const MIN_BACK_OFFSET: f32 = 0.2;
/// An item is wide, as a shirt with spread sleeves is, if its width is this many times its depth.
const MIN_WIDE_ASPECT: f32 = 2.0;
/// The yaw of an upright item, for a three-quarter view.
const YAW_RADIANS: f32 = -0.6;
/// The yaw of a wide item, which is seen more from the front.
const WIDE_YAW_RADIANS: f32 = -0.25;
/// The pitch of an upright item, so that it is seen a little from above.
const PITCH_RADIANS: f32 = 0.25;

/// How many rolls about a weapon's length are tried, over 180 degrees.
const ROLL_STEPS: u32 = 12;
/// A roll replaces the best so far only if it shows this many times as much area. So a near tie
/// keeps the earlier roll.
const MIN_AREA_GAIN: f32 = 1.05;
/// How far a weapon's centroid must be off centre to tell its top, as a fraction of its length.
const MIN_CENTROID_OFFSET: f32 = 0.005;

/// Draws an icon that is `pixels` on a side, with a transparent background. `role` is that of the
/// bone which holds a rigid item, if that is known.
pub(crate) fn draw(item: &UnwornItem, role: Option<Role>, pixels: u32) -> RgbaImage {
    let triangles = item.triangles();
    let side = pixels * SUPERSAMPLING;
    let item_to_view = view_rotation(item, role.or(item.role), &triangles);
    let camera = Camera::framing(item_to_view, &triangles, side);

    let mut canvas = Canvas::new(side);
    for surface in item.meshes.iter().flat_map(|mesh| &mesh.surfaces) {
        canvas.draw_surface(&camera, surface);
    }
    RgbaImage::from_fn(pixels, pixels, |x, y| {
        // The rows of an image run downwards, and those of the canvas upwards.
        canvas.resolve_pixel(x, pixels - 1 - y)
    })
}

/// An orthographic projection from the item's space to the canvas.
struct Camera {
    item_to_view: Quat,
    /// The centre of the item's bounding box in view space.
    view_centre: Vec3,
    samples_per_unit: f32,
    /// Half of the canvas's side, in samples.
    half_side: f32,
}

impl Camera {
    /// Centres the triangles on a canvas of `side` samples, and scales them to fill it.
    fn framing(item_to_view: Quat, triangles: &[[Vec3; 3]], side: u32) -> Self {
        let (min, max) = math::bounds(triangles.iter().flatten().map(|point| item_to_view * point));
        let extent = (max - min).xy().max().max(f32::MIN_POSITIVE);
        Self {
            item_to_view,
            view_centre: (min + max) / 2.0,
            samples_per_unit: FILL_FRACTION * side as f32 / extent,
            half_side: side as f32 / 2.0,
        }
    }

    /// Returns a point's position on the canvas, in samples, with its depth as Z.
    fn project(&self, point: Vec3) -> Vec3 {
        let from_centre = self.item_to_view * point - self.view_centre;
        (from_centre * self.samples_per_unit).add_scalar(self.half_side)
    }
}

#[derive(Clone, Copy)]
struct Sample {
    /// The Z of what was drawn here. Greater is nearer to the viewer.
    depth: f32,
    /// The colour, with an alpha of 1. It is all zero where nothing was drawn.
    colour: Vector4<f32>,
}

/// A square colour and depth buffer, row by row from the bottom.
struct Canvas {
    side: u32,
    samples: Vec<Sample>,
}

impl Canvas {
    fn new(side: u32) -> Self {
        let empty = Sample {
            depth: f32::MIN,
            colour: Vector4::zeros(),
        };
        Self {
            side,
            samples: vec![empty; (side * side) as usize],
        }
    }

    fn draw_surface(&mut self, camera: &Camera, surface: &SurfacePlan) {
        let geometry = Geometry::read(&surface.data);
        let tint = base_colour(&surface.material).as_frgb();
        // No texel is sure to pass the alpha test if the base colour is faint, or if there is an
        // opacity map. Then draw all that are not fully transparent.
        let min_alpha = least_solid_alpha(&surface.material).unwrap_or(1);

        with_texels(&surface.material, |texel_at| {
            let shader = SurfaceShader {
                geometry: &geometry,
                item_to_view: camera.item_to_view,
                texel_at,
                tint,
                min_alpha,
            };
            for &triangle in &geometry.triangles {
                let corners = triangle
                    .map(|index| camera.project(geometry.vertices[index as usize].position));
                self.fill_triangle(corners, |weights| shader.shade(triangle, weights));
            }
        });
    }

    /// Rasterises a projected triangle. `shade` takes barycentric weights, and returns the colour
    /// there, or `None` to discard the sample.
    fn fill_triangle(&mut self, corners: [Vec3; 3], shade: impl Fn([f32; 3]) -> Option<Vec3>) {
        let [a, b, c] = corners;
        let double_area = (b - a).cross(&(c - a)).z;
        let (min, max) = math::bounds(corners);
        let columns = min.x as u32..(max.x as u32 + 1).min(self.side);
        let rows = min.y as u32..(max.y as u32 + 1).min(self.side);

        for y in rows {
            for x in columns.clone() {
                let point = Vec3::new(x as f32 + 0.5, y as f32 + 0.5, 0.0);
                // A corner's weight is the edge function of the edge opposite it.
                let weights = [(b, c), (c, a), (a, b)]
                    .map(|(start, end)| (end - start).cross(&(point - start)).z / double_area);
                let is_inside = weights.iter().all(|&weight| weight >= 0.0);

                let depth = interpolate(corners, weights).z;
                let sample = &mut self.samples[(y * self.side + x) as usize];
                if !is_inside || depth <= sample.depth {
                    continue;
                }
                if let Some(colour) = shade(weights) {
                    *sample = Sample {
                        depth,
                        colour: colour.push(1.0),
                    };
                }
            }
        }
    }

    /// Averages the samples of one pixel. Its alpha is the fraction of them that the item covers.
    fn resolve_pixel(&self, x: u32, y: u32) -> Rgba<u8> {
        const SAMPLES_PER_PIXEL: u32 = SUPERSAMPLING * SUPERSAMPLING;

        let sum: Vector4<f32> = (0..SAMPLES_PER_PIXEL)
            .map(|index| {
                let row = y * SUPERSAMPLING + index / SUPERSAMPLING;
                let column = x * SUPERSAMPLING + index % SUPERSAMPLING;
                self.samples[(row * self.side + column) as usize].colour
            })
            .sum();
        let covered_count = sum.w;
        let mean_colour = sum.xyz() / covered_count.max(1.0);
        let colour = mean_colour.push(covered_count / SAMPLES_PER_PIXEL as f32);
        Rgba(colour.map(byte).into())
    }
}

/// What is needed to colour the points of one surface.
struct SurfaceShader<'a> {
    geometry: &'a Geometry,
    item_to_view: Quat,
    /// Samples the base texture.
    texel_at: &'a dyn Fn(Vector2<f32>) -> Color,
    /// The material's base colour.
    tint: Vec3,
    /// The lowest alpha of a texel that passes the alpha test.
    min_alpha: u8,
}

impl SurfaceShader<'_> {
    /// Returns the lit colour at these barycentric weights, or `None` if the alpha test fails.
    fn shade(&self, triangle: [u32; 3], weights: [f32; 3]) -> Option<Vec3> {
        let corners = triangle.map(|index| self.geometry.vertices[index as usize]);
        let uv = interpolate(corners.map(|corner| corner.tex_coord.push(0.0)), weights).xy();
        let texel = (self.texel_at)(uv);
        if texel.a < self.min_alpha {
            return None;
        }

        let corner_colours = triangle.map(|index| {
            self.geometry
                .extras
                .get(index as usize)
                .unwrap_or(&Extra::PLAIN)
                .colour
                .xyz()
        });
        let albedo = texel
            .as_frgb()
            .component_mul(&self.tint)
            .component_mul(&interpolate(corner_colours, weights));

        let normal = interpolate(corners.map(|corner| corner.normal), weights);
        let view_normal = math::direction(self.item_to_view * normal).unwrap_or_default();
        let brightness = AMBIENT_LIGHT + DIFFUSE_LIGHT * view_normal.dot(&TO_LIGHT).max(0.0);
        Some(albedo * brightness)
    }
}

/// Blends the values at a triangle's corners by barycentric weights.
fn interpolate(values: [Vec3; 3], weights: [f32; 3]) -> Vec3 {
    values
        .iter()
        .zip(weights)
        .map(|(value, weight)| value * weight)
        .sum::<Vec3>()
}

/// Chooses the rotation from the item's space to view space that shows the item best.
fn view_rotation(item: &UnwornItem, role: Option<Role>, triangles: &[[Vec3; 3]]) -> Quat {
    let (min, max) = math::bounds(triangles.iter().flatten().copied());
    let size = max - min;
    let is_on_head = role == Some(Role::Head);
    let is_round = role.is_none() && size.x.min(size.z) > MIN_ROUND_THICKNESS * size.max();

    if item.is_skinned || is_on_head || is_round {
        let is_on_back =
            item.is_skinned && !is_on_head && item.model_centre.z < -MIN_BACK_OFFSET * size.z;
        upright_view(size, is_on_back)
    } else {
        weapon_view(item, triangles, min, max)
    }
}

/// Shows a garment or a hat standing up. One that is worn on the back, as a cape is, is shown from
/// behind.
fn upright_view(size: Vec3, is_on_back: bool) -> Quat {
    let is_wide = size.x > MIN_WIDE_ASPECT * size.z;
    let mut yaw = if is_wide {
        WIDE_YAW_RADIANS
    } else {
        YAW_RADIANS
    };
    if is_on_back {
        yaw += PI;
    }
    Quat::new(Vec3::x() * PITCH_RADIANS) * Quat::new(Vec3::y() * yaw)
}

/// Shows a weapon's broad side, with its tip up and to the right. `min` and `max` are the corners
/// of its bounding box.
fn weapon_view(item: &UnwornItem, triangles: &[[Vec3; 3]], min: Vec3, max: Vec3) -> Quat {
    let size = max - min;

    // The tip is the point furthest from the model's origin, where the grip usually is.
    let distance_from_origin = |point: &Vec3| (point + item.model_centre).norm();
    let tip = triangles
        .iter()
        .flatten()
        .max_by(|a, b| distance_from_origin(a).total_cmp(&distance_from_origin(b)));
    let to_tip = tip
        .and_then(|tip| math::direction(*tip))
        .unwrap_or(Vec3::y());

    // Start with the tip up, looking along the thinnest side of the bounding box. `frame` takes a Y
    // axis and a Z axis.
    let unrolled = math::frame(to_tip, -Vec3::ith(size.imin(), 1.0));
    let mut view_to_item = broadest_roll(unrolled, triangles);

    // A gun's handle should hang down. The handle stretches the bounding box but has little area,
    // so the centroid lies off the box's centre, towards the gun's top.
    let mut to_top = centroid(triangles) - (min + max) / 2.0;
    to_top[size.imax()] = 0.0;
    // The final turn of 45 degrees tilts the view's +X downwards, so the top must not face +X.
    let is_upside_down = (view_to_item.inverse() * to_top).x > MIN_CENTROID_OFFSET * size.max();
    if is_upside_down {
        view_to_item *= Quat::new(Vec3::y() * PI);
    }

    Quat::new(Vec3::z() * -FRAC_PI_4) * view_to_item.inverse()
}

/// Rolls a view-to-item rotation about the view's Y axis, to where it shows the most area.
fn broadest_roll(unrolled: Quat, triangles: &[[Vec3; 3]]) -> Quat {
    let rolled = |step: u32| unrolled * Quat::new(Vec3::y() * step as f32 * PI / ROLL_STEPS as f32);
    let projected_area = |view_to_item: Quat| {
        let to_viewer = view_to_item * Vec3::z();
        triangles
            .iter()
            .map(|triangle| area_normal(triangle).dot(&to_viewer).abs())
            .sum::<f32>()
    };

    let mut best = rolled(0);
    for step in 1..ROLL_STEPS {
        let candidate = rolled(step);
        if projected_area(candidate) > MIN_AREA_GAIN * projected_area(best) {
            best = candidate;
        }
    }
    best
}

/// Returns the mean of the triangles' centres, weighted by their areas.
fn centroid(triangles: &[[Vec3; 3]]) -> Vec3 {
    let weighted_sum = triangles
        .iter()
        .map(|triangle| triangle.iter().sum::<Vec3>() / 3.0 * area_normal(triangle).norm())
        .sum::<Vec3>();
    let total_weight = triangles
        .iter()
        .map(|triangle| area_normal(triangle).norm())
        .sum::<f32>();
    weighted_sum / total_weight
}

/// Returns a triangle's normal, with a length of twice its area.
fn area_normal([a, b, c]: &[Vec3; 3]) -> Vec3 {
    (b - a).cross(&(c - a))
}
