//! Finds the frames on a humanoid where rigid items sit: a grip in each hand, the crown of the
//! head, and one at each joint of the trunk and of the long bones of the limbs.
//!
//! They come from the joints' positions and from the skin, so the bones' axes do not matter.
//!
//! A rig's "stance" is the rotation that takes X, Y and Z to the body's left, up and ahead in model
//! space. The "skin" is the body's vertices in the bind pose, without the things that it holds or
//! wears. `math::frame(y, z)` is the rotation whose Y axis is `y`, and whose Z axis is nearest `z`.

use super::{
    bones::Rig,
    matching::fingers,
    role::Role::{self, *},
    skull,
};
use crate::{
    cache::Cache,
    math::{self, Mat4, Quat, Vec3},
};
use std::sync::Arc;

/// A frame where a rigid item sits. A measured one is in model space, in the bind pose.
#[derive(Clone, Copy)]
pub struct Socket {
    /// The middle of the handle in a hand, the middle of a head, and otherwise the joint.
    pub origin: Vec3,
    /// Its axes. For a hand, Y is up through the fist and Z is along the fingers. For a limb, Y is
    /// along it. For the trunk and the head, Y is up and Z is ahead.
    pub rotation: Quat,
    /// Half of a head's width, height and depth. Other sockets have 1 on each axis.
    pub half_extents: Vec3,
    /// How far the corners of a skull stand out of the ellipsoid of `half_extents`, as a factor: 1
    /// for not at all.
    pub skull_corner_factor: f32,
    /// How far a head's eyes are above its middle, if that is known.
    pub eye_height: Option<f32>,
}

/// All the sockets of one humanoid.
pub struct Sockets {
    /// The height of the body, in the model's units.
    pub height: f32,
    by_bone: Vec<(usize, Socket)>,
}

/// The sockets of each rig, by its id.
static SOCKETS: Cache<u64, Option<Arc<Sockets>>> = Cache::small("rig sockets");

impl Socket {
    /// A socket that is only a frame, without the shape of a head.
    pub fn new(origin: Vec3, rotation: Quat) -> Self {
        Self {
            origin,
            rotation,
            half_extents: Vec3::repeat(1.0),
            skull_corner_factor: 1.0,
            eye_height: None,
        }
    }

    /// The socket that the template's doll has for a role, in metres in the space of that bone.
    /// The doll is the template's default character, and items for no particular body are modelled
    /// on its sockets.
    pub fn standard(role: Role) -> Self {
        let grip = |side: f32| {
            Self::new(
                Vec3::new(0.029 * side, 0.092, 0.0),
                math::frame(Vec3::z(), Vec3::y()),
            )
        };
        match role {
            LeftHand => grip(1.0),
            RightHand => grip(-1.0),
            Head => Self {
                origin: Vec3::new(0.0, 0.124, -0.003),
                rotation: Quat::identity(),
                half_extents: Vec3::new(0.114, 0.151, 0.119),
                skull_corner_factor: 1.156,
                eye_height: Some(-0.015),
            },
            _ => Self::new(Vec3::zeros(), Quat::identity()),
        }
    }

    /// The transform from the socket's frame to the space that it is given in.
    pub fn matrix(&self) -> Mat4 {
        self.rotation
            .to_homogeneous()
            .append_translation(&self.origin)
    }

    /// The same socket relative to a frame, such as a bone's, whose transform is `frame`.
    pub fn relative_to(&self, frame: &Mat4) -> Self {
        let matrix = math::inverse(frame) * self.matrix();
        Self {
            origin: math::position(&matrix),
            rotation: math::rotation(&matrix),
            ..*self
        }
    }
}

impl Sockets {
    /// The sockets of a rig, which are measured once. `None` if it is not a whole humanoid.
    pub fn of(rig: &Rig) -> Option<Arc<Self>> {
        (*SOCKETS.get_or_make(rig.id, || Self::measure(rig).map(Arc::new))).clone()
    }

    /// The socket on a bone, if it has one.
    pub fn on(&self, bone: usize) -> Option<Socket> {
        self.by_bone
            .iter()
            .find(|(socket_bone, _)| *socket_bone == bone)
            .map(|&(_, socket)| socket)
    }

    fn measure(rig: &Rig) -> Option<Self> {
        let humanoid = &rig.humanoid;
        let stance = humanoid.stance(rig).filter(|_| humanoid.is_complete())?;
        let skin = rig.bare_vertices();
        let head = humanoid.bone(Head)?;

        // The joints give a height to a rig that has no skin.
        let joints = [Head, LeftFoot]
            .into_iter()
            .filter_map(|role| humanoid.bone(role))
            .map(|bone| rig.bind_position(bone));
        let points = skin.iter().map(|&(_, position)| position).chain(joints);
        let heights = Span::of(points.map(|point| (stance.inverse() * point).y))?;

        let socket_on = |bone: usize| {
            let role = humanoid.role(bone)?;
            let joint = rig.bind_position(bone);
            match role {
                Head => measure_crown(rig, head, stance),
                LeftHand | RightHand => measure_grip(rig, role, stance, &skin),
                Hips | Spine | Chest | Neck => Some(Socket::new(joint, stance)),
                _ => {
                    // Only the long bones of the limbs have a `tip`: the role at their far end.
                    let to_tip = rig.bind_position(humanoid.bone(role.tip()?)?) - joint;
                    Some(Socket::new(joint, math::frame(to_tip, stance * Vec3::z())))
                }
            }
        };
        let by_bone = rig
            .joints()
            .filter_map(|bone| Some((bone, socket_on(bone)?)))
            .collect();

        (heights.max > heights.min).then_some(Self {
            height: heights.max - heights.min,
            by_bone,
        })
    }
}

/// The smallest and the largest of some values.
struct Span {
    min: f32,
    max: f32,
}

impl Span {
    /// `None` if there are no values.
    fn of(mut values: impl Iterator<Item = f32>) -> Option<Self> {
        let first = values.next()?;
        let mut span = Self {
            min: first,
            max: first,
        };
        for value in values {
            span.min = span.min.min(value);
            span.max = span.max.max(value);
        }
        Some(span)
    }
}

/// The socket of a head: a box from the chin to the top, as wide and as deep as the skull.
fn measure_crown(rig: &Rig, head: usize, stance: Quat) -> Option<Socket> {
    /// How far the chin can be below the head's joint, as a fraction of the height of the head
    /// above that joint. A beard or long hair hangs further.
    const MAX_CHIN_DROP: f32 = 0.5;
    /// The level of the brow, as a fraction of the height from the chin to the top. The skull is
    /// measured above it, since the ears and the nose are below.
    const BROW_LEVEL: f32 = 0.62;
    /// A head with fewer vertices than this above the brow is coarse.
    const MIN_SKULL_VERTICES: usize = 40;
    /// Stands in for the brow on a coarse head, whose widest ring of vertices may be lower.
    const COARSE_BROW_LEVEL: f32 = 0.4;
    /// The fraction of the skull's vertices that `skull_corner_factor` covers. The rest may be
    /// spikes.
    const FULLNESS_PERCENTILE: f32 = 0.95;
    /// Eyes are within this fraction of the way from the middle of a head to its top or its chin.
    const MAX_EYE_OFFSET: f32 = 0.5;

    let joint = stance.inverse() * rig.bind_position(head);
    let points = skull::points(rig, head, stance);

    let top = Span::of(points.iter().map(|point| point.y))?.max;
    let face = points.iter().filter(|point| point.z > joint.z);
    let bottom_of_face = Span::of(face.map(|point| point.y))?.min;
    let chin = bottom_of_face
        .max(joint.y - MAX_CHIN_DROP * (top - joint.y))
        .min(joint.y);

    let points_above = |level: f32| {
        points
            .iter()
            .filter(move |point| point.y >= chin + level * (top - chin))
    };
    let brow = if points_above(BROW_LEVEL).count() < MIN_SKULL_VERTICES {
        COARSE_BROW_LEVEL
    } else {
        BROW_LEVEL
    };
    let width = Span::of(points_above(brow).map(|point| point.x))?;
    let depth = Span::of(points_above(brow).map(|point| point.z))?;
    let min = Vec3::new(width.min, chin, depth.min);
    let max = Vec3::new(width.max, top, depth.max);
    let centre = (min + max) / 2.0;
    let half_extents = (max - min) / 2.0;

    // A point on the ellipsoid inside the box has a radius of 1.
    let mut radii: Vec<f32> = points_above(brow)
        .map(|point| (point - centre).component_div(&half_extents).norm())
        .collect();
    let fullness = math::percentile(&mut radii, FULLNESS_PERCENTILE)?;

    let eye_height = (rig.first_outfit().eyes).map(|eyes| (stance.inverse() * eyes).y - centre.y);

    (half_extents.min() > 0.0).then_some(Socket {
        origin: stance * centre,
        rotation: stance,
        half_extents,
        skull_corner_factor: fullness,
        eye_height: eye_height.filter(|height| height.abs() < MAX_EYE_OFFSET * half_extents.y),
    })
}

/// The socket of the hand that has `role`: where the middle of a handle lies in its fist.
fn measure_grip(rig: &Rig, role: Role, stance: Quat, skin: &[(usize, Vec3)]) -> Option<Socket> {
    /// Beyond this fraction of the hand's length there are fingers, and hardly any thumb.
    const FINGERS_START: f32 = 0.55;
    /// Beyond this fraction of the hand's length are the fingertips.
    const FINGERTIPS_START: f32 = 0.78;
    /// How far a handle is from the wrist, as a fraction of the distance to the knuckles.
    const HANDLE_TO_KNUCKLES: f32 = 0.9;
    /// How far a handle is out of the palm from the knuckles, as a fraction of the hand's length.
    const HANDLE_DEPTH: f32 = 0.16;
    /// In a hand with no finger bones: how far a handle is from the wrist, as a fraction of the
    /// hand's length.
    const MITTEN_HANDLE_DISTANCE: f32 = 0.6;
    /// In a hand with no finger bones: the least distance of a handle from the back of the hand,
    /// as a fraction of the hand's length. In a thick fist, the handle is in the middle.
    const MITTEN_MIN_HANDLE_DEPTH: f32 = 0.25;

    let hand = HandShape::measure(rig, role, skin)?;
    let ahead = hand.finger_direction()?;
    let up = hand.handle_direction(ahead, stance)?;
    let palm_normal = up.cross(&ahead) * palm_side(role);
    let rotation = math::frame(up, ahead);

    let Some(along_hand) = Span::of(hand.skin.iter().map(|point| point.dot(&ahead))) else {
        // With no skin there is no palm to find.
        return Some(Socket::new(hand.wrist, rotation));
    };
    let length = along_hand.max;
    let finger_skin = || {
        hand.skin
            .iter()
            .filter(|point| point.dot(&ahead) >= FINGERS_START * length.max(0.0))
    };

    let width = if hand.knuckles.len() > 1 {
        Span::of(hand.knuckles.iter().map(|knuckle| knuckle.dot(&up)))?
    } else {
        let tips = finger_skin().filter(|point| point.dot(&ahead) >= FINGERTIPS_START * length);
        Span::of(tips.map(|point| point.dot(&up)))?
    };
    let thickness = Span::of(finger_skin().map(|point| point.dot(&palm_normal)))?;

    let (distance, depth) = if hand.knuckles.is_empty() {
        let half_thickness = 0.5 * (thickness.max - thickness.min);
        let depth = thickness.min + half_thickness.max(MITTEN_MIN_HANDLE_DEPTH * length);
        (MITTEN_HANDLE_DISTANCE * length, depth)
    } else {
        let mean_knuckle = hand.knuckles.iter().sum::<Vec3>() / hand.knuckles.len() as f32;
        let depth = mean_knuckle.dot(&palm_normal) + HANDLE_DEPTH * length;
        (HANDLE_TO_KNUCKLES * mean_knuckle.dot(&ahead), depth)
    };
    let origin =
        hand.wrist + ahead * distance + up * (width.min + width.max) / 2.0 + palm_normal * depth;
    Some(Socket::new(origin, rotation))
}

/// The joints and the skin of one hand, in the bind pose.
struct HandShape {
    /// In model space.
    wrist: Vec3,
    /// From the elbow to the wrist.
    forearm: Vec3,
    /// From the wrist to each vertex of the hand and its fingers.
    skin: Vec<Vec3>,
    /// From the wrist to the first joint of each finger that has bones, the index finger first.
    knuckles: Vec<Vec3>,
    /// From the wrist to the last joint of the thumb.
    thumb: Option<Vec3>,
}

impl HandShape {
    /// `None` if the rig lacks that hand or its forearm.
    fn measure(rig: &Rig, role: Role, body_skin: &[(usize, Vec3)]) -> Option<Self> {
        let [_, _, forearm_role, _] = arm_roles(role);
        let hand = rig.humanoid.bone(role)?;
        let forearm = rig.humanoid.bone(forearm_role)?;
        let wrist = rig.bind_position(hand);
        let from_wrist = |bone: usize| rig.bind_position(bone) - wrist;

        let skin = body_skin
            .iter()
            .filter(|&&(bone, _)| bone == hand || rig.is_under(bone, hand))
            .map(|&(_, position)| position - wrist)
            .collect();
        let [thumb_chain, other_chains @ ..] = finger_chains(rig, role);
        let knuckles = other_chains
            .iter()
            .filter_map(|chain| chain.first())
            .map(|&bone| from_wrist(bone))
            .collect();

        Some(Self {
            wrist,
            forearm: wrist - rig.bind_position(forearm),
            skin,
            knuckles,
            thumb: thumb_chain.last().map(|&bone| from_wrist(bone)),
        })
    }

    /// The direction in which the open hand points: that of the forearm, unless the wrist is
    /// clearly bent.
    fn finger_direction(&self) -> Option<Vec3> {
        /// A wrist that is bent by less than this, in radians, counts as straight.
        const MAX_STRAIGHT_ANGLE: f32 = 0.45;

        let straight = math::direction(self.forearm)?;
        let points = if self.knuckles.len() > 1 {
            &self.knuckles
        } else {
            &self.skin
        };
        let bent = math::direction(points.iter().sum::<Vec3>())
            .filter(|measured| measured.angle(&straight) > MAX_STRAIGHT_ANGLE);
        Some(bent.unwrap_or(straight))
    }

    /// The direction up through the fist, from the little finger to the index finger. It is at
    /// right angles to `ahead`, the direction of the fingers.
    fn handle_direction(&self, ahead: Vec3, stance: Quat) -> Option<Vec3> {
        /// The factor by which the body's forward direction is favoured, since in most bind poses
        /// the thumbs point forward.
        const FORWARD_BIAS: f32 = 1.5;

        let across_hand = |vector: Vec3| math::direction(vector - ahead * vector.dot(&ahead));
        let forward =
            across_hand(stance * Vec3::z()).or_else(|| across_hand(stance * Vec3::y()))?;

        if let [index_knuckle, .., little_knuckle] = self.knuckles[..] {
            return across_hand(index_knuckle - little_knuckle);
        }
        let Some(thumb) = self.thumb else {
            return Some(forward);
        };

        // A thumb droops, so it only chooses among four directions a quarter turn apart.
        let thumb = across_hand(thumb)?;
        let sideways = forward.cross(&ahead);
        let nearest = [forward * FORWARD_BIAS, sideways, -sideways, -forward]
            .into_iter()
            .max_by(|a, b| a.dot(&thumb).total_cmp(&b.dot(&thumb)))?;
        Some(nearest.normalize())
    }
}

/// Which side of its grip a palm faces along X: 1 for the right hand, and -1 for the left.
pub(super) fn palm_side(hand: Role) -> f32 {
    if hand == RightHand { 1.0 } else { -1.0 }
}

/// The roles of the arm that ends in `hand`, from the clavicle outwards.
fn arm_roles(hand: Role) -> [Role; 4] {
    let [left, right] = Role::ARMS;
    if hand == RightHand { right } else { left }
}

/// For the thumb, then for each finger: the bones that bend it, from the knuckle outwards.
pub fn finger_chains(rig: &Rig, hand: Role) -> [Vec<usize>; 5] {
    /// Only the last three bones bend a finger. A fourth, the metacarpal, lies in the palm.
    const MAX_FINGER_BONES: usize = 3;

    fingers(rig, arm_roles(hand)).map(|mut chain| {
        // Bones that move no skin are left out.
        chain.retain(|&bone| rig.bones[bone].weight > 0.0);
        chain.split_off(chain.len().saturating_sub(MAX_FINGER_BONES))
    })
}
