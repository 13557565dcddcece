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
    Station::new(0.0, 0.155, 0.105),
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
    FootLevel::new(0.7, 0.55, 0.75),
    FootLevel::new(0.5, 0.74, 0.85),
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
}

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
    // The spine curves, but level rings cannot cross each other.
    for ring in &mut rings {
        ring.rotation = Quat::identity();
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
    let wrist = rings[rings.len() - 1];
    rings.extend(wrist.round_end(wrist.radii.min()));
    Outline {
        rings,
        sides: 14,
        max_girth: MAX_GIRTH,
    }
}

fn leg(anatomy: &Anatomy, body: &DressedBody, section: Section) -> Outline {
    /// A foot with less skin than this, in square metres, is missing. A whole one has about 0.05.
    const MIN_FOOT_AREA: f32 = 0.015;
    /// How far a thigh may reach towards the other, as a multiple of its joint's distance from the
    /// middle. A skirt says nothing of the legs in it, so this bounds them.
    const MAX_THIGH_REACH: f32 = 1.15;

    let [thigh, _, foot] = section.parts();
    let mut rings = limb_rings(anatomy, section, &LEG);
    let ankle = rings[rings.len() - 1];
    if body.skin_area(foot) < MIN_FOOT_AREA {
        rings.extend(foot_rings(anatomy, body, foot, ankle));
    } else {
        rings.extend(ankle.round_end(ankle.radii.min()));
    }
    Outline {
        rings,
        sides: 18,
        max_girth: MAX_THIGH_REACH * anatomy.part_axes[thigh].start.x.abs() / LEG[0].radii.x,
    }
}

/// The rings of a bare foot that stands flat on the floor, in a size that suits the shoe.
fn foot_rings(anatomy: &Anatomy, body: &DressedBody, foot: BodyPart, ankle: Ring) -> Vec<Ring> {
    /// The foot's width and length, as fractions of the shoe's.
    const SIZE_IN_SHOE: Vector2<f32> = Vector2::new(0.82, 0.92);
    /// The most that the instep is above the floor, as a fraction of the foot's length.
    const MAX_HEIGHT: f32 = 0.45;

    // The shoe is measured along its own length, since feet often point outwards.
    let shoe: Vec<Vec3> = body
        .points_on(foot)
        .map(|point| point - ankle.centre)
        .collect();
    let toes = shoe.iter().filter(|point| point.z > 0.0).sum::<Vec3>();
    let ahead = math::direction(Vec3::new(toes.x, 0.0, toes.z)).unwrap_or(Vec3::z());
    let rotation = math::frame(-Vec3::y(), ahead);
    let (min, max) = math::bounds(shoe.iter().map(|point| rotation.inverse() * point));
    if shoe.is_empty() || max.z <= min.z {
        return ankle.round_end(ankle.radii.min()).collect();
    }

    let size = (max - min).xz().component_mul(&SIZE_IN_SHOE);
    let heel = (min.z + max.z - size.y) / 2.0;
    // The frame's Y axis points down, so `max.y` is the depth of the sole under the ankle.
    let height = max.y.min(MAX_HEIGHT * size.y);
    let foot_bone = anatomy.rig.humanoid.bone(foot.role());

    let mut rings: Vec<Ring> = Vec::new();
    for level in &FOOT {
        let half_length = level.length * size.y / 2.0;
        let sideways = (min.x + max.x) / 2.0 * (1.0 - level.height);
        let offset = Vec3::new(sideways, max.y - level.height * height, heel + half_length);
        rings.push(Ring {
            centre: ankle.centre + rotation * offset,
            rotation,
            radii: Vector2::new(level.width * size.x / 2.0, half_length),
            rise: 0.0,
            part: foot,
            weights: foot_bone.map_or(ankle.weights, on_one_bone),
            sizing: Sizing::Fixed,
        });
    }
    let sole = rings[rings.len() - 1];
    rings.extend(sole.round_end(FOOT[FOOT.len() - 1].height * height));
    rings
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
        }
    };
    Some(Outline {
        rings: (0..=RING_COUNT).map(ring).collect(),
        sides: 28,
        max_girth: 1.0,
    })
}

/// The rings of an arm or a leg, with a round end at the shoulder or the hip.
fn limb_rings(anatomy: &Anatomy, section: Section, stations: &[Station]) -> Vec<Ring> {
    let parts = section.parts();
    let joints = parts.map(|part| anatomy.part_axes[part].start);
    let bones: Vec<usize> = (parts.iter())
        .filter_map(|part| anatomy.rig.humanoid.bone(part.role()))
        .collect();
    let mut rings = rings_along(anatomy, joints, stations, [parts[0], parts[1]], &bones);
    rings.splice(..0, rings[0].round_end(-rings[0].radii.min()).rev());
    rings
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
