//! The shape that each shell starts from: a stack of ellipses along the body's bones.
//!
//! The sizes are those of a slim adult, in metres. `shell.rs` scales them to suit the clothes.

use super::dressed_body::DressedBody;
use crate::{
    math::{self, Quat, Vec3},
    rig::{Role, Sockets},
    tailor::{
        anatomy::Anatomy,
        body_part::{BodyPart, Section},
        skin_weights::{BoneRef, SkinWeights},
    },
};
use nalgebra::Vector2;
use std::f32::consts::{FRAC_PI_2, PI};

/// About how far apart the rings are.
const RING_SPACING: f32 = 0.025;
/// One bone's weight gives way to the next one's over this length, centred on their joint.
const BLEND_LENGTH: f32 = 0.08;

/// The cross-section of a thigh at the hip, then on the way to the knee and to the ankle.
const LEG: [Station; 8] = [
    Station::new(0.0, 0.08, 0.085),
    Station::new(0.3, 0.076, 0.082),
    Station::new(0.75, 0.058, 0.062),
    Station::new(1.0, 0.05, 0.053),
    Station::new(1.3, 0.052, 0.057),
    Station::new(1.6, 0.04, 0.044),
    Station::new(1.85, 0.03, 0.034),
    Station::new(2.0, 0.03, 0.036),
];

/// From the shoulder to the elbow, and on to the wrist.
const ARM: [Station; 6] = [
    Station::new(0.0, 0.05, 0.05),
    Station::new(0.45, 0.044, 0.044),
    Station::new(1.0, 0.035, 0.035),
    Station::new(1.25, 0.038, 0.038),
    Station::new(1.8, 0.026, 0.027),
    Station::new(2.05, 0.022, 0.026),
];

/// From the hip joints to the shoulder joints, and on to the head's joint.
const TRUNK: [Station; 8] = [
    Station::new(0.0, 0.14, 0.1),
    Station::new(0.35, 0.13, 0.095),
    Station::new(0.7, 0.145, 0.11),
    Station::new(0.95, 0.16, 0.095),
    Station::new(1.2, 0.14, 0.075),
    Station::new(1.5, 0.065, 0.06),
    Station::new(1.7, 0.05, 0.055),
    Station::new(2.15, 0.05, 0.055),
];

/// A bare foot from the instep down to the sole, in fractions of the shoe's size.
const FOOT: [FootLevel; 5] = [
    FootLevel::new(0.78, 0.45, 0.72),
    FootLevel::new(0.52, 0.7, 0.85),
    FootLevel::new(0.32, 0.93, 0.95),
    FootLevel::new(0.14, 1.0, 1.0),
    FootLevel::new(0.02, 0.97, 0.92),
];

/// One cross-section in a table of proportions.
struct Station {
    /// 0 at the first joint, 1 at the second, and 2 at the third.
    along: f32,
    /// Half of the width and of the depth.
    radii: Vector2<f32>,
}

impl Station {
    const fn new(along: f32, half_width: f32, half_depth: f32) -> Self {
        Self {
            along,
            radii: Vector2::new(half_width, half_depth),
        }
    }
}

/// One horizontal cross-section of a foot.
struct FootLevel {
    /// 1 at the ankle, and 0 on the floor.
    height: f32,
    /// From the heel forwards.
    length: f32,
    width: f32,
}

impl FootLevel {
    const fn new(height: f32, length: f32, width: f32) -> Self {
        Self {
            height,
            length,
            width,
        }
    }
}

/// An ellipse of vertices, each on a ray from its centre.
#[derive(Clone, Copy)]
pub(super) struct Ring {
    pub centre: Vec3,
    /// Its Y axis runs along the shell, towards the next ring. The ellipse is in X and Z.
    pub rotation: Quat,
    /// Half of the ellipse's size along X and Z.
    pub radii: Vector2<f32>,
    /// How far the ellipse is from the centre along Y. It is 0 except on a round end.
    pub rise: f32,
    /// The part of the body that it is on.
    pub part: BodyPart,
    /// The skin weights for where the cloth gives none.
    pub weights: SkinWeights,
    pub sizing: Sizing,
    /// The least and the most that `radii.x` may be once it is scaled, so that the trunk meets the limbs.
    pub half_width_limits: [f32; 2],
}

/// The limits of a ring whose width nothing bounds.
const ANY_WIDTH: [f32; 2] = [0.0, f32::MAX];

/// How a ring takes its size.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sizing {
    /// It is scaled to the shell's girth, and stays under the cloth.
    ByGirth,
    /// It has the right size already, and stays under the cloth.
    Measured,
    /// It keeps its shape, as a foot does whatever heel its shoe has.
    Fixed,
}

impl Ring {
    /// The offset from the centre to the point of the ellipse at an angle, in radians.
    pub fn offset(&self, angle: f32) -> Vec3 {
        let (sin, cos) = angle.sin_cos();
        self.rotation * Vec3::new(self.radii.x * sin, self.rise, self.radii.y * cos)
    }

    /// The rings that close a shell beyond this one, from here to the tip. `depth` is how far the
    /// tip is along Y, and is negative at the start of a shell.
    fn round_end(self, depth: f32) -> impl DoubleEndedIterator<Item = Self> {
        const RING_COUNT: usize = 4;
        /// The last ring is all but a point.
        const LAST_ANGLE: f32 = FRAC_PI_2 - 0.01;

        (1..=RING_COUNT).map(move |step| {
            let (sin, cos) = (LAST_ANGLE * step as f32 / RING_COUNT as f32).sin_cos();
            Self {
                radii: self.radii * cos,
                rise: depth * sin,
                half_width_limits: self.half_width_limits.map(|limit| limit * cos),
                ..self
            }
        })
    }
}

/// The rings of one shell, from end to end.
pub(super) struct Outline {
    pub rings: Vec<Ring>,
    /// The number of vertices in each ring.
    pub sides: usize,
    /// The most by which the rings may be scaled.
    pub max_girth: f32,
}

/// The outlines of the trunk, the limbs and the head.
pub(super) fn all(anatomy: &Anatomy, body: &DressedBody) -> Vec<Outline> {
    let mut outlines = vec![trunk(anatomy)];
    for section in [Section::LeftArm, Section::RightArm] {
        outlines.push(arm(anatomy, section));
    }
    for section in [Section::LeftLeg, Section::RightLeg] {
        outlines.push(leg(anatomy, body, section));
    }
    outlines.extend(head(anatomy));
    outlines
}

/// The girth of the stoutest cartoon, against a slim adult's.
const MAX_GIRTH: f32 = 4.0;

fn trunk(anatomy: &Anatomy) -> Outline {
    /// How far the crotch is below the hip joints.
    const CROTCH_DEPTH: f32 = 0.08;
    /// The trunk reaches out to the shoulder joints in an arc, from this far below them to this far above.
    const ARMPIT_DEPTH: f32 = 0.2;
    const SHOULDER_TOP: f32 = 0.06;
    /// The most that the hips are wider than their joints, as a factor, and the most that the trunk
    /// widens for each metre above them. A tunic or a skirt stands out further.
    const MAX_HIP_WIDTH: f32 = 1.8;
    const MAX_FLARE: f32 = 0.5;

    let axis = anatomy.part_axes[BodyPart::Trunk];
    let joints = [
        axis.start,
        axis.end,
        anatomy.part_axes[BodyPart::Head].start,
    ];
    let humanoid = &anatomy.rig.humanoid;
    let mut bones = Vec::from_iter(humanoid.bone(Role::Hips));
    bones.extend(humanoid.spine());
    bones.extend(
        [Role::Neck, Role::Head]
            .into_iter()
            .filter_map(|role| humanoid.bone(role)),
    );
    bones.dedup();

    let parts = [BodyPart::Trunk, BodyPart::Neck];
    let mut rings = rings_along(anatomy, joints, &TRUNK, parts, &bones);
    let shoulder = anatomy.part_axes[BodyPart::LeftUpperArm].start;
    let hip = anatomy.part_axes[BodyPart::LeftThigh].start;
    for ring in &mut rings {
        // The spine curves, but level rings cannot cross each other.
        ring.rotation = Quat::identity();
        let above_shoulders = ring.centre.y - shoulder.y;
        let reach = if above_shoulders > 0.0 {
            SHOULDER_TOP
        } else {
            ARMPIT_DEPTH
        };
        let min_half_width =
            shoulder.x.abs() * (1.0 - (above_shoulders / reach).powi(2)).max(0.0).sqrt();
        let max_half_width =
            hip.x.abs() * MAX_HIP_WIDTH + MAX_FLARE * (ring.centre.y - hip.y).abs();
        ring.half_width_limits = [min_half_width, max_half_width.max(min_half_width)];
    }
    rings.splice(..0, rings[0].round_end(-CROTCH_DEPTH).rev());
    Outline {
        rings,
        sides: 28,
        max_girth: MAX_GIRTH,
    }
}

fn arm(anatomy: &Anatomy, section: Section) -> Outline {
    let mut rings = limb_rings(anatomy, section, &ARM);
    rings.splice(..0, shoulder_rings(anatomy, section, rings[0]));
    rings.splice(..0, rings[0].round_end(-rings[0].radii.min()).rev());
    let wrist = rings[rings.len() - 1];
    rings.extend(wrist.round_end(wrist.radii.min()));
    Outline {
        rings,
        sides: 14,
        max_girth: MAX_GIRTH,
    }
}

/// The rings from inside the chest out to an arm's `first` one. They make the slope of the shoulder.
fn shoulder_rings(anatomy: &Anatomy, section: Section, first: Ring) -> Vec<Ring> {
    const RING_COUNT: usize = 4;
    /// How far they reach, as a fraction of the way from the shoulder's joint to the middle.
    const REACH: f32 = 0.65;

    let [upper_arm, ..] = section.parts();
    let middle = anatomy.part_axes[BodyPart::Trunk].end;
    let level = math::frame(first.centre - middle, Vec3::z());
    let weights = bone_above(anatomy, upper_arm).map_or(first.weights, on_one_bone);
    let ring = |step: usize| {
        let fraction = step as f32 / RING_COUNT as f32;
        Ring {
            centre: first.centre.lerp(&middle, REACH * fraction),
            rotation: math::blend(first.rotation, level, (2.0 * fraction).min(1.0)),
            weights,
            ..first
        }
    };
    (1..=RING_COUNT).rev().map(ring).collect()
}

/// The nearest bone with a role above the first of a part: a clavicle, the chest or the hips.
fn bone_above(anatomy: &Anatomy, part: BodyPart) -> Option<usize> {
    let rig = &anatomy.rig;
    let mut above = rig.above(rig.humanoid.bone(part.role())?);
    above.find(|&bone| rig.humanoid.role(bone).is_some())
}

fn leg(anatomy: &Anatomy, body: &DressedBody, section: Section) -> Outline {
    /// How far a thigh may reach towards the other, as a multiple of its joint's distance from the
    /// middle. A skirt says nothing of the legs in it, so this bounds them.
    const MAX_THIGH_REACH: f32 = 1.4;

    let [thigh, _, foot] = section.parts();
    let mut rings = limb_rings(anatomy, section, &LEG);
    rings.splice(..0, rings[0].round_end(-rings[0].radii.min()).rev());
    let ankle = rings[rings.len() - 1];
    match Shoe::measure(anatomy, body, foot).filter(|shoe| !shoe.has_foot_in_it) {
        Some(shoe) => {
            // Some rigs have the ankle's joint on the floor.
            rings.retain(|ring| ring.centre.y > shoe.instep_height() || ring.rise != 0.0);
            rings.extend(shoe.foot_rings(anatomy, foot, ankle));
        }
        None => rings.extend(ankle.round_end(ankle.radii.min())),
    }
    Outline {
        rings,
        sides: 18,
        max_girth: MAX_THIGH_REACH * anatomy.part_axes[thigh].start.x.abs() / LEG[0].radii.x,
    }
}

/// The box round a shoe, along its own length, since feet often point outwards.
struct Shoe {
    ankle: Vec3,
    /// Its Y axis points down, and its Z axis to the toes.
    rotation: Quat,
    /// The box's corners from the ankle, along those axes.
    min: Vec3,
    max: Vec3,
    /// Whether the body has a foot of its own.
    has_foot_in_it: bool,
}

impl Shoe {
    /// The foot's width and length, as fractions of the shoe's.
    const FOOT_SIZE: Vector2<f32> = Vector2::new(0.85, 0.92);
    /// The foot's height at the ankle, as a fraction of its length.
    const FOOT_HEIGHT: f32 = 0.4;

    fn measure(anatomy: &Anatomy, body: &DressedBody, foot: BodyPart) -> Option<Self> {
        /// Skin that reaches this fraction of the way to the shoe's tip is a foot, and not an ankle.
        const MIN_FOOT_REACH: f32 = 0.6;

        let ankle = anatomy.part_axes[foot].start;
        let points: Vec<Vec3> = body.points_on(foot).map(|point| point - ankle).collect();
        let toes = points.iter().filter(|point| point.z > 0.0).sum::<Vec3>();
        let ahead = math::direction(Vec3::new(toes.x, 0.0, toes.z))?;
        let rotation = math::frame(-Vec3::y(), ahead);
        let (min, max) = math::bounds(points.iter().map(|point| rotation.inverse() * point));
        let mut skin_reaches = body
            .skin_points_on(foot)
            .map(|point| (point - ankle).dot(&ahead));
        Some(Self {
            ankle,
            rotation,
            min,
            max,
            has_foot_in_it: skin_reaches.any(|reach| reach > MIN_FOOT_REACH * max.z),
        })
    }

    /// The width and the length of the foot.
    fn foot_size(&self) -> Vector2<f32> {
        (self.max - self.min).xz().component_mul(&Self::FOOT_SIZE)
    }

    /// The height in form space at which the foot becomes the leg.
    fn instep_height(&self) -> f32 {
        self.ankle.y - self.max.y + Self::FOOT_HEIGHT * self.foot_size().y
    }

    /// The rings of a bare foot that stands flat on the floor. `ankle` is the last ring of its leg.
    fn foot_rings(&self, anatomy: &Anatomy, foot: BodyPart, ankle: Ring) -> Vec<Ring> {
        let size = self.foot_size();
        let heel = (self.min.z + self.max.z - size.y) / 2.0;
        let height = Self::FOOT_HEIGHT * size.y;
        let foot_bone = anatomy.rig.humanoid.bone(foot.role());

        let mut rings: Vec<Ring> = Vec::new();
        for level in &FOOT {
            let half_length = level.length * size.y / 2.0;
            let sideways = self.min.x.midpoint(self.max.x) * (1.0 - level.height);
            let offset = Vec3::new(
                sideways,
                self.max.y - level.height * height,
                heel + half_length,
            );
            rings.push(Ring {
                centre: self.ankle + self.rotation * offset,
                rotation: self.rotation,
                radii: Vector2::new(level.width * size.x / 2.0, half_length),
                rise: 0.0,
                part: foot,
                weights: foot_bone.map_or(ankle.weights, on_one_bone),
                sizing: Sizing::Fixed,
                half_width_limits: ANY_WIDTH,
            });
        }
        let sole = rings[rings.len() - 1];
        rings.extend(sole.round_end(FOOT[FOOT.len() - 1].height * height));
        rings
    }
}

/// The ellipsoid of the skull.
fn head(anatomy: &Anatomy) -> Option<Outline> {
    const RING_COUNT: usize = 20;
    /// How near the first and the last ring are to the poles, in radians.
    const POLE_ANGLE: f32 = 0.01;

    let bone = anatomy.rig.humanoid.bone(Role::Head)?;
    let skull = Sockets::of(&anatomy.rig)?.on(bone)?;
    let radii = skull.half_extents * math::scale(&anatomy.model_to_form);
    let ring = |step: usize| {
        let angle = POLE_ANGLE + (PI - 2.0 * POLE_ANGLE) * step as f32 / RING_COUNT as f32;
        Ring {
            centre: math::point(&anatomy.model_to_form, skull.origin),
            rotation: Quat::identity(),
            radii: radii.xz() * angle.sin(),
            rise: -radii.y * angle.cos(),
            part: BodyPart::Head,
            weights: on_one_bone(bone),
            sizing: Sizing::Measured,
            half_width_limits: ANY_WIDTH,
        }
    };
    Some(Outline {
        rings: (0..=RING_COUNT).map(ring).collect(),
        sides: 28,
        max_girth: 1.0,
    })
}

/// The rings of an arm or a leg, from the shoulder or the hip outwards.
fn limb_rings(anatomy: &Anatomy, section: Section, stations: &[Station]) -> Vec<Ring> {
    let parts = section.parts();
    let joints = parts.map(|part| anatomy.part_axes[part].start);
    let mut bones = Vec::from_iter(bone_above(anatomy, parts[0]));
    bones.extend(
        parts
            .iter()
            .filter_map(|part| anatomy.rig.humanoid.bone(part.role())),
    );
    rings_along(anatomy, joints, stations, [parts[0], parts[1]], &bones)
}

/// Spaces rings along the two stretches between three joints. `parts` are those of the stretches,
/// and `bones` are the chain that moves them.
fn rings_along(
    anatomy: &Anatomy,
    joints: [Vec3; 3],
    stations: &[Station],
    parts: [BodyPart; 2],
    bones: &[usize],
) -> Vec<Ring> {
    let whole_direction = math::direction(joints[2] - joints[0]).unwrap_or(Vec3::y());
    let ring_at = |along: f32, radii: Vector2<f32>| {
        let stretch = usize::from(along > 1.0);
        let [start, end] = [joints[stretch], joints[stretch + 1]];
        let centre = start.lerp(&end, along - stretch as f32);
        Ring {
            centre,
            // All rings are parallel, since a limb is about straight in its bind pose.
            rotation: math::frame(whole_direction, Vec3::z()),
            radii,
            rise: 0.0,
            part: parts[stretch],
            weights: chain_weights(anatomy, bones, centre, whole_direction),
            sizing: Sizing::ByGirth,
            half_width_limits: ANY_WIDTH,
        }
    };

    let mut rings = vec![ring_at(stations[0].along, stations[0].radii)];
    for pair in stations.windows(2) {
        let [from, to] = [&pair[0], &pair[1]];
        let length = (ring_at(to.along, to.radii).centre - rings[rings.len() - 1].centre).norm();
        let steps = (length / RING_SPACING).round().max(1.0) as usize;
        for step in 1..=steps {
            let fraction = step as f32 / steps as f32;
            let along = from.along + (to.along - from.along) * fraction;
            rings.push(ring_at(along, from.radii.lerp(&to.radii, fraction)));
        }
    }
    rings
}

/// The skin weights of a point on a chain of bones that runs along `direction`.
fn chain_weights(anatomy: &Anatomy, bones: &[usize], point: Vec3, direction: Vec3) -> SkinWeights {
    let mut weights = bones.first().copied().map(on_one_bone).unwrap_or_default();
    for &bone in bones.iter().skip(1) {
        let joint = math::point(&anatomy.model_to_form, anatomy.rig.bind_position(bone));
        let past_joint = (point - joint).dot(&direction);
        let share = (0.5 + past_joint / BLEND_LENGTH).clamp(0.0, 1.0);
        weights = SkinWeights::mix(
            weights
                .scaled(1.0 - share)
                .chain(on_one_bone(bone).scaled(share)),
        );
    }
    weights
}

fn on_one_bone(bone: usize) -> SkinWeights {
    SkinWeights::mix([(BoneRef::of_body(bone), 1.0)])
}
