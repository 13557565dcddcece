//! Mends a clip that was made for another body: it keeps the arms out of the trunk, and the trunk
//! above the floor.
//!
//! The trunk is modelled as a stack of horizontal slices, each a superellipse that is fitted to the
//! skin. An arm is a few spheres. Where a sphere is inside a slice, the arm is rotated outwards at
//! the shoulder. All of it is in upright space.
//!
//! "Upright space" has the model's units, with the floor at 0, Y up, Z ahead and X to the left.
//! `Markers` are a few points of the skin that follow their bones.

use super::{
    baked_clip::BakedClip,
    metrics::{HumanoidMetrics, Markers},
    pose::Pose,
};
use crate::{
    cache::Cache,
    math::{self, Mat4, Vec3},
    rig::Role,
};

const SLICE_COUNT: usize = 8;
/// How far below the hip joints the slices start, as a fraction of the leg's length. The hands
/// hang beside the thighs.
const DEPTH_BELOW_HIPS: f32 = 0.2;
/// How far a slice reaches above and below its middle, in slice spacings, so neighbours overlap.
const SLICE_REACH: f32 = 1.5;
/// A slice is fitted to at least this fraction of the trunk's vertices, since a coarse mesh has
/// few at any one height.
const MIN_VERTEX_FRACTION: f32 = 0.15;
/// The fraction of a slice's vertices that its width and its depth take in. The rest may be a cape
/// or a buckle.
const ENCLOSED_FRACTION: f32 = 0.92;
/// The percentile of the vertices' distances from a slice's centre that is taken as its corners'.
const CORNER_PERCENTILE: f32 = 0.7;
/// The exponent of a superellipse that is a plain ellipse.
const MIN_EXPONENT: f32 = 2.0;
/// The exponent of the squarest outline.
const MAX_EXPONENT: f32 = 8.0;

/// Where the upper arm's sphere is, as a fraction of the distance from the shoulder to the elbow.
const UPPER_ARM_SPHERE_FRACTION: f32 = 0.7;
/// An arm may sink into the trunk until this fraction of its radius is left, as flesh and cloth
/// would let it.
const SQUEEZED_RADIUS_FRACTION: f32 = 0.9;
/// A sphere counts as no nearer to a slice's centre than this fraction of the outline's distance,
/// which keeps its push finite.
const MIN_RELATIVE_DISTANCE: f32 = 0.1;
/// How many times an arm is pushed in one pose, at most. Each push resolves its deepest contact.
const MAX_PUSHES: usize = 8;

/// The volume of each rig's body, by the rig's id.
static BODY_VOLUMES: Cache<u64, BodyVolume> = Cache::small("animation girths");

/// Stands a clip on the floor, and sets its [`BakedClip::is_on_floor`].
///
/// `is_retargeted` says that it comes from another rig. Its heights then go by this body's bind
/// pose, so they are lowered by `metrics.bind_sole_height`.
pub fn place_on_floor(metrics: &HumanoidMetrics, clip: &mut BakedClip, is_retargeted: bool) {
    /// A riding clip has its origin at the saddle, so its soles stay at least this far below 0. It is a
    /// fraction of the leg's length.
    const RIDER_DEPTH: f32 = 0.35;

    let mut pose = metrics.at_rest();
    if is_retargeted && metrics.bind_sole_height != 0.0 {
        clip.rewrite(&pose, |pose| {
            metrics.move_whole_body(pose, Vec3::y() * -metrics.bind_sole_height)
        });
    }

    // It is on the floor unless the soles are deep under it at its start, its middle and its end.
    clip.is_on_floor = false;
    for fraction in [0.0, 0.5, 1.0] {
        clip.write_pose_at(fraction * clip.duration_seconds(), &mut pose.locals);
        if metrics.sole_height(&pose) > -RIDER_DEPTH * metrics.leg_length {
            clip.is_on_floor = true;
            break;
        }
    }
}

/// Keeps the arms of another body's clip out of this body's trunk, and the trunk above the floor.
pub fn fit(metrics: &HumanoidMetrics, clip: &mut BakedClip) {
    let body = BODY_VOLUMES.get_or_make(metrics.rig.id, || BodyVolume::measure(metrics));
    let animated_arms: Vec<&Arm> = body
        .arms
        .iter()
        .filter(|arm| clip.keys_rotation(arm.upper_arm))
        .collect();
    let is_on_floor = clip.is_on_floor;

    clip.rewrite(&metrics.at_rest(), |pose| {
        for arm in &animated_arms {
            body.push_arm_out(metrics, pose, arm);
        }

        let lowest = body
            .floor_markers
            .iter()
            .map(|markers| markers.lowest_height(pose))
            .fold(0.0, f32::min);
        if is_on_floor && lowest < 0.0 {
            metrics.move_whole_body(pose, Vec3::y() * -lowest);
        }
    });
}

/// Simple shapes that stand in for a body's trunk, arms and head.
pub struct BodyVolume {
    /// The trunk, from the thighs up to the armpits.
    slices: Vec<Slice>,
    /// The vertical distance from one slice to the next.
    slice_spacing: f32,
    arms: Vec<Arm>,
    /// The outermost skin of the hips, each spine bone and the head, which must clear the floor.
    floor_markers: Vec<Markers>,
}

/// The move that takes one sphere of an arm out of the trunk.
struct Push {
    /// The sphere's centre.
    point: Vec3,
    displacement: Vec3,
}

impl BodyVolume {
    fn measure(metrics: &HumanoidMetrics) -> Self {
        let humanoid = &metrics.rig.humanoid;
        let skin = BindSkin::new(metrics);
        let arms: Vec<Arm> = Role::ARMS
            .into_iter()
            .filter_map(|roles| Arm::measure(metrics, &skin, roles))
            .collect();

        // The hips and the spine, from the bottom up.
        let mut backbone = Vec::from_iter(humanoid.bone(Role::Hips));
        backbone.extend_from_slice(humanoid.spine());
        let mut trunk_parts = backbone.clone();
        trunk_parts.extend(metrics.legs.iter().map(|leg| leg.thigh));
        let trunk = skin.of_body_parts(&trunk_parts);

        let bottom =
            bind_position(metrics, metrics.legs[0].thigh).y - DEPTH_BELOW_HIPS * metrics.leg_length;
        // The armpit is taken to be one arm's thickness below the shoulder joint.
        let armpit = arms.first().map_or(bottom, |arm| {
            bind_position(metrics, arm.upper_arm).y - 2.0 * arm.forearm_radius
        });
        let slice_spacing = (armpit - bottom) / SLICE_COUNT as f32;
        let slices = (0..SLICE_COUNT)
            .map(|index| bottom + slice_spacing * (index as f32 + 0.5))
            .filter_map(|y| Slice::measure(metrics, &backbone, &trunk, y, slice_spacing))
            .collect();

        // The 24 rotations of a cube give both ways along each axis, and the way to each corner.
        let directions: Vec<Vec3> = math::cube_rotations()
            .flat_map(|rotation| [rotation * Vec3::y(), rotation * Vec3::repeat(1.0)])
            .collect();
        let floor_markers = backbone
            .iter()
            .chain([&metrics.head])
            .map(|&bone| Markers::outermost(metrics, &skin.of_bone(bone), &directions))
            .collect();

        Self {
            slices,
            slice_spacing,
            arms,
            floor_markers,
        }
    }

    /// Rotates the whole arm at the shoulder until it is out of the trunk, so that its gesture
    /// keeps its shape.
    fn push_arm_out(&self, metrics: &HumanoidMetrics, pose: &mut Pose, arm: &Arm) {
        let posed_to_bind: Vec<Mat4> = self
            .slices
            .iter()
            .map(|slice| {
                metrics.upright_bind_transform(slice.bone) * math::inverse(&pose.world(slice.bone))
            })
            .collect();

        for _ in 0..MAX_PUSHES {
            let Some(push) = self.largest_push(pose, arm, &posed_to_bind) else {
                return;
            };
            let from_shoulder = push.point - pose.position(arm.upper_arm);
            let rotation = math::arc(from_shoulder, from_shoulder + push.displacement);
            pose.turn(arm.upper_arm, rotation);
        }
    }

    /// The largest push that any slice gives any sphere of the arm. `posed_to_bind` has, for each
    /// slice, the transform that takes its bone from `pose` back to the bind pose.
    fn largest_push(&self, pose: &Pose, arm: &Arm, posed_to_bind: &[Mat4]) -> Option<Push> {
        arm.spheres
            .iter()
            .flat_map(|sphere| {
                let point = math::point(&pose.world(sphere.bone), sphere.local_centre);
                self.slices
                    .iter()
                    .zip(posed_to_bind)
                    .filter_map(move |(slice, to_bind)| {
                        let bind_point = math::point(to_bind, point);
                        let bind_push =
                            slice.push_out(bind_point, sphere.radius, self.slice_spacing)?;
                        Some(Push {
                            point,
                            displacement: math::inverse(to_bind).transform_vector(&bind_push),
                        })
                    })
            })
            .max_by(|a, b| a.displacement.norm().total_cmp(&b.displacement.norm()))
    }
}

/// A horizontal outline of the trunk in the bind pose: the superellipse
/// `|x / half_width|^exponent + |z / half_depth|^exponent = 1` about its centre.
struct Slice {
    /// The bone that it moves with.
    bone: usize,
    centre: Vec3,
    half_width: f32,
    half_depth: f32,
    /// 2 for an ellipse, and more for an outline with corners.
    exponent: f32,
}

impl Slice {
    /// Fits an outline to the vertices of the `trunk` near the height `y`. It moves with the
    /// highest bone of the `backbone` that is not above it, or else with the lowest.
    fn measure(
        metrics: &HumanoidMetrics,
        backbone: &[usize],
        trunk: &[Vec3],
        y: f32,
        spacing: f32,
    ) -> Option<Self> {
        let vertical_distance = |vertex: &Vec3| (vertex.y - y).abs();
        let reach = percentile_of(trunk, MIN_VERTEX_FRACTION, vertical_distance)?
            .max(SLICE_REACH * spacing);
        let vertices: Vec<Vec3> = trunk
            .iter()
            .copied()
            .filter(|vertex| vertical_distance(vertex) <= reach)
            .collect();

        let box_corner = |fraction: f32| -> Option<Vec3> {
            let x = percentile_of(&vertices, fraction, |vertex| vertex.x)?;
            let z = percentile_of(&vertices, fraction, |vertex| vertex.z)?;
            Some(Vec3::new(x, y, z))
        };
        let min = box_corner((1.0 - ENCLOSED_FRACTION) / 2.0)?;
        let max = box_corner((1.0 + ENCLOSED_FRACTION) / 2.0)?;
        let centre = (min + max) / 2.0;
        let half_width = (max.x - min.x) / 2.0;
        let half_depth = (max.z - min.z) / 2.0;

        // With both half-axes scaled to 1, a superellipse's corners are 2^(1/2 - 1/exponent) from
        // its centre. Solve that for the exponent.
        let corner_distance = percentile_of(&vertices, CORNER_PERCENTILE, |vertex| {
            ((vertex.x - centre.x) / half_width).hypot((vertex.z - centre.z) / half_depth)
        })?;
        let inverse_exponent = (0.5 - corner_distance.log2()).max(1.0 / MAX_EXPONENT);

        let bone = *backbone
            .iter()
            .rfind(|&&bone| bind_position(metrics, bone).y <= y)
            .or(backbone.first())?;
        Some(Self {
            bone,
            centre,
            half_width,
            half_depth,
            exponent: (1.0 / inverse_exponent).max(MIN_EXPONENT),
        })
    }

    /// The horizontal move, straight away from the centre, that takes a sphere out of the slice.
    /// `None` if it is outside. The sphere and the move are both in the bind pose.
    fn push_out(&self, sphere_centre: Vec3, sphere_radius: f32, spacing: f32) -> Option<Vec3> {
        let offset = sphere_centre - self.centre;

        // The distance from the centre, where 1 is on the outline once it is grown by the sphere.
        let margin = SQUEEZED_RADIUS_FRACTION * sphere_radius;
        let x_term = (offset.x / (self.half_width + margin))
            .abs()
            .powf(self.exponent);
        let z_term = (offset.z / (self.half_depth + margin))
            .abs()
            .powf(self.exponent);
        let relative_distance = (x_term + z_term)
            .powf(1.0 / self.exponent)
            .max(MIN_RELATIVE_DISTANCE);

        // The outline tapers to nothing above and below, or an arm would jump as it enters a slice.
        let outline_scale = (SLICE_REACH - offset.y.abs() / spacing).min(1.0);
        let push = Vec3::new(offset.x, 0.0, offset.z) * (outline_scale / relative_distance - 1.0);
        (outline_scale > relative_distance).then_some(push)
    }
}

/// An arm, as spheres from above the elbow to the hand.
struct Arm {
    /// The bone that starts at the shoulder joint.
    upper_arm: usize,
    spheres: Vec<Sphere>,
    forearm_radius: f32,
}

struct Sphere {
    bone: usize,
    /// In the space of that bone.
    local_centre: Vec3,
    radius: f32,
}

impl Arm {
    /// Measures the arm whose bones have these roles. `None` if it lacks an upper arm or a forearm
    /// of some length.
    fn measure(metrics: &HumanoidMetrics, skin: &BindSkin, roles: [Role; 4]) -> Option<Self> {
        let rig = &metrics.rig;
        let [_, upper_arm, forearm, hand] = roles;
        let upper_arm = rig.humanoid.bone(upper_arm)?;
        let forearm = rig.humanoid.bone(forearm)?;
        let hand = rig.humanoid.bone(hand);

        let skin_end = |bone: usize| {
            rig.skin_end(bone)
                .map(|end| math::point(&metrics.model_to_upright, end))
        };
        let shoulder = bind_position(metrics, upper_arm);
        let elbow = bind_position(metrics, forearm);
        let wrist = match hand {
            Some(hand) => bind_position(metrics, hand),
            None => skin_end(forearm)?,
        };

        // A bone's radius is the median distance of its skin from its axis through the elbow.
        let radius_of = |bone: usize, axis: Vec3| {
            let from_axis = |vertex: &Vec3| (vertex - elbow).cross(&axis).norm();
            percentile_of(&skin.of_body_parts(&[bone]), 0.5, from_axis).unwrap_or(0.0)
        };
        let forearm_radius = radius_of(forearm, math::direction(wrist - elbow)?);
        let upper_arm_radius = radius_of(upper_arm, math::direction(elbow - shoulder)?);

        let sphere = |bone: usize, centre: Vec3, radius: f32| Sphere {
            bone,
            local_centre: math::point(
                &math::inverse(&metrics.upright_bind_transform(bone)),
                centre,
            ),
            radius,
        };
        let mut spheres = Vec::new();
        for fraction in [0.0, 0.5, 1.0] {
            spheres.push(sphere(
                forearm,
                elbow.lerp(&wrist, fraction),
                forearm_radius,
            ));
        }
        if let Some(hand) = hand
            && let Some(fingertips) = skin_end(hand)
        {
            spheres.push(sphere(hand, wrist.lerp(&fingertips, 0.5), forearm_radius));
        }
        let above_elbow = shoulder.lerp(&elbow, UPPER_ARM_SPHERE_FRACTION);
        spheres.push(sphere(upper_arm, above_elbow, upper_arm_radius));

        Some(Self {
            upper_arm,
            spheres,
            forearm_radius,
        })
    }
}

/// A body's vertices in the bind pose, in upright space.
struct BindSkin {
    /// Each with the bone that moves it most.
    vertices: Vec<(usize, Vec3)>,
    /// The body part of each bone: the nearest bone at or above it that has a humanoid role, or
    /// else the pelvis.
    body_parts: Vec<usize>,
}

impl BindSkin {
    fn new(metrics: &HumanoidMetrics) -> Self {
        let rig = &metrics.rig;
        let mut vertices = rig.bind_vertices();
        for (_, position) in &mut vertices {
            *position = math::point(&metrics.model_to_upright, *position);
        }

        let body_part = |bone: usize| {
            rig.bone_and_ancestors(bone)
                .find(|&ancestor| rig.humanoid.role(ancestor).is_some())
                .unwrap_or(metrics.pelvis)
        };
        Self {
            vertices,
            body_parts: (0..rig.bones.len()).map(body_part).collect(),
        }
    }

    /// The positions of the vertices of these body parts.
    fn of_body_parts(&self, parts: &[usize]) -> Vec<Vec3> {
        self.vertices
            .iter()
            .filter(|&&(bone, _)| parts.contains(&self.body_parts[bone]))
            .map(|&(_, position)| position)
            .collect()
    }

    /// The vertices of just this bone, without those of the helper bones under it.
    fn of_bone(&self, bone: usize) -> Vec<(usize, Vec3)> {
        self.vertices
            .iter()
            .copied()
            .filter(|&(vertex_bone, _)| vertex_bone == bone)
            .collect()
    }
}

/// Where a bone's joint is in the bind pose, in upright space.
fn bind_position(metrics: &HumanoidMetrics, bone: usize) -> Vec3 {
    math::position(&metrics.upright_bind_transform(bone))
}

/// The value of `measure` that a `fraction` of the points lie below. `None` if there are none.
fn percentile_of(points: &[Vec3], fraction: f32, measure: impl Fn(&Vec3) -> f32) -> Option<f32> {
    let mut values: Vec<f32> = points.iter().map(measure).collect();
    math::percentile(&mut values, fraction)
}
