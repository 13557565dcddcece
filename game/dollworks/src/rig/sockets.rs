//! The places on a humanoid where rigid things sit: a grip in each hand, and the crown of the head.
//!
//! They come from the joints' positions and from the skin, so the bones' own axes do not matter.

use super::{
    bones::Rig,
    matching::fingers,
    role::Role::{self, *},
};
use crate::{
    cache::Cache,
    math::{self, Mat4, Quat, Vec3},
};
use std::sync::Arc;

/// In the model's space, in the bind pose.
#[derive(Clone, Copy)]
pub(super) struct Socket {
    pub origin: Vec3,
    /// For a hand, Y is up through the fist and Z is along the fingers. For a limb, Y is along it. For the
    /// trunk and the head, Y is up and Z is ahead.
    pub turn: Quat,
    /// Half of a head's width, height and depth.
    pub size: Vec3,
    /// How far the corners of a skull stand out of the ellipsoid of that size: 1 for not at all.
    pub fullness: f32,
}

pub(super) struct Sockets {
    pub height: f32,
    by_bone: Vec<(usize, Socket)>,
}

pub(super) static SOCKETS: Cache<u64, Option<Arc<Sockets>>> = Cache::new();

impl Socket {
    pub fn at(origin: Vec3, turn: Quat) -> Self {
        Self {
            origin,
            turn,
            size: Vec3::repeat(1.0),
            fullness: 1.0,
        }
    }

    /// The doll's socket for a role, in the space of that bone. Items for no particular body are modelled on these.
    pub fn standard(role: Role) -> Self {
        let grip = |side: f32| {
            Self::at(
                Vec3::new(0.029 * side, 0.092, 0.0),
                math::frame(Vec3::z(), Vec3::y()),
            )
        };
        match role {
            LeftHand => grip(1.0),
            RightHand => grip(-1.0),
            Head => Self {
                size: Vec3::new(0.114, 0.151, 0.119),
                fullness: 1.156,
                ..Self::at(Vec3::new(0.0, 0.124, -0.003), Quat::identity())
            },
            _ => Self::at(Vec3::zeros(), Quat::identity()),
        }
    }

    pub fn matrix(&self) -> Mat4 {
        self.turn.to_homogeneous().append_translation(&self.origin)
    }

    /// The same socket, in the space that `space` places.
    pub fn within(&self, space: &Mat4) -> Self {
        let matrix = math::inverse(space) * self.matrix();
        Self {
            origin: math::position(&matrix),
            turn: math::rotation(&matrix),
            ..*self
        }
    }
}

impl Sockets {
    /// `None` for what is no humanoid.
    pub fn of(rig: &Rig) -> Option<Arc<Self>> {
        (*SOCKETS.get_or_make(rig.id, || Self::measure(rig).map(Arc::new))).clone()
    }

    pub fn on(&self, bone: usize) -> Option<Socket> {
        self.by_bone
            .iter()
            .find(|own| own.0 == bone)
            .map(|own| own.1)
    }

    fn measure(rig: &Rig) -> Option<Self> {
        let humanoid = &rig.humanoid;
        let stance = humanoid.stance(rig).filter(|_| humanoid.is_complete())?;
        let (skin, head) = (rig.bare_vertices(), humanoid.bone(Head)?);
        let joints = [Head, LeftFoot]
            .into_iter()
            .filter_map(|role| humanoid.bone(role));
        let points = skin
            .iter()
            .map(|own| own.1)
            .chain(joints.map(|bone| rig.bind_position(bone)));
        let (floor, top) = span(points.map(|point| (stance.inverse() * point).y))?;
        let socket = |bone: usize| {
            let (role, at) = (humanoid.role(bone)?, rig.bind_position(bone));
            match role {
                Head => crown(rig, head, stance, &skin),
                LeftHand | RightHand => grip(rig, role, stance, &skin),
                Hips | Spine | Chest | Neck => Some(Socket::at(at, stance)),
                _ => {
                    let along = rig.bind_position(humanoid.bone(role.tip()?)?) - at;
                    Some(Socket::at(at, math::frame(along, stance * Vec3::z())))
                }
            }
        };
        let by_bone = rig
            .joints()
            .filter_map(|bone| Some((bone, socket(bone)?)))
            .collect();
        (top > floor).then_some(Self {
            height: top - floor,
            by_bone,
        })
    }
}

fn span(values: impl Iterator<Item = f32>) -> Option<(f32, f32)> {
    values
        .map(|value| (value, value))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

fn crown(rig: &Rig, head: usize, stance: Quat, skin: &[(usize, Vec3)]) -> Option<Socket> {
    /// As a share of the height from the chin. Ears and nose are below it.
    const BROW: f32 = 0.62;
    // A jaw is part of the head. The end of a braid is not.
    let is_head = |bone: usize| rig.upwards(bone).take(2).any(|bone| bone == head);
    // Some rigs give the neck most of the head's skin.
    let is_bare = !skin.iter().any(|own| is_head(own.0));
    let joint = stance.inverse() * rig.bind_position(head);
    let upright = skin.iter().map(|own| (own.0, stance.inverse() * own.1));
    let own = upright
        .filter(|own| is_head(own.0) || is_bare && own.1.y > joint.y && rig.is_under(head, own.0));
    let points: Vec<_> = own.map(|own| own.1).collect();
    let top = span(points.iter().map(|point| point.y))?.1;
    let face = points.iter().filter(|point| point.z > joint.z);
    // A beard or long hair hangs further than a chin.
    let chin = span(face.map(|point| point.y))?
        .0
        .max(joint.y - 0.5 * (top - joint.y))
        .min(joint.y);
    let above = |share: f32| {
        points
            .iter()
            .filter(move |point| point.y >= chin + share * (top - chin))
    };
    // A coarse head has few rings of vertices, and the one at its widest may be lower.
    let level = if above(BROW).count() < 40 { 0.4 } else { BROW };
    let (right, left) = span(above(level).map(|point| point.x))?;
    let (back, front) = span(above(level).map(|point| point.z))?;
    let (least, most) = (Vec3::new(right, chin, back), Vec3::new(left, top, front));
    let (centre, size) = ((least + most) / 2.0, (most - least) / 2.0);
    let reach = above(level).map(|point| (point - centre).component_div(&size).norm());
    let fullness = math::percentile(&mut reach.collect::<Vec<_>>(), 0.95)?;
    (size.min() > 0.0).then_some(Socket {
        origin: stance * centre,
        turn: stance,
        size,
        fullness,
    })
}

fn grip(rig: &Rig, role: Role, stance: Quat, skin: &[(usize, Vec3)]) -> Option<Socket> {
    /// In radians. A hand that is bent less at the wrist counts as straight.
    const STRAIGHT: f32 = 0.45;
    let arm = Role::ARMS[usize::from(role == RightHand)];
    let (hand, forearm) = (rig.humanoid.bone(role)?, rig.humanoid.bone(arm[2])?);
    let (wrist, chains) = (rig.bind_position(hand), finger_chains(rig, role));
    let own = skin
        .iter()
        .filter(|own| rig.upwards(own.0).any(|bone| bone == hand));
    let points: Vec<_> = own.map(|own| own.1 - wrist).collect();
    let knuckles: Vec<_> = chains[1..]
        .iter()
        .filter_map(|chain| chain.first())
        .collect();
    let knuckles: Vec<_> = knuckles
        .into_iter()
        .map(|&bone| rig.bind_position(bone) - wrist)
        .collect();

    let straight = math::direction(wrist - rig.bind_position(forearm))?;
    let bent = math::direction(
        if knuckles.len() > 1 {
            &knuckles
        } else {
            &points
        }
        .iter()
        .sum(),
    );
    let ahead = bent
        .filter(|bent| bent.angle(&straight) > STRAIGHT)
        .unwrap_or(straight);
    let across = |way: Vec3| math::direction(way - ahead * way.dot(&ahead));
    let forward = across(stance * Vec3::z()).or_else(|| across(stance * Vec3::y()))?;
    let up = match (&knuckles[..], chains[0].last()) {
        ([index, .., little], _) => across(index - little)?,
        // A thumb droops, so it only chooses among the quarter turns.
        (_, Some(&thumb)) => {
            let (thumb, other) = (
                across(rig.bind_position(thumb) - wrist)?,
                forward.cross(&ahead),
            );
            let ways = [forward * 1.5, other, -other, -forward].into_iter();
            ways.max_by(|a, b| a.dot(&thumb).total_cmp(&b.dot(&thumb)))?
                .normalize()
        }
        _ => forward,
    };
    let palm = up.cross(&ahead) * if role == RightHand { 1.0 } else { -1.0 };

    let turn = math::frame(up, ahead);
    let Some((_, length)) = span(points.iter().map(|point| point.dot(&ahead))) else {
        return Some(Socket::at(wrist, turn));
    };
    // The thumb is mostly nearer to the wrist than this.
    let outer = || {
        points
            .iter()
            .filter(|point| point.dot(&ahead) >= 0.55 * length.max(0.0))
    };
    let tips = outer().filter(|point| point.dot(&ahead) >= 0.78 * length);
    let (low, high) = match knuckles.len() {
        0 | 1 => span(tips.map(|point| point.dot(&up)))?,
        _ => span(knuckles.iter().map(|knuckle| knuckle.dot(&up)))?,
    };
    let (back, front) = span(outer().map(|point| point.dot(&palm)))?;
    let (out, deep) = if knuckles.is_empty() {
        (
            0.6 * length,
            back + (0.5 * (front - back)).max(0.25 * length),
        )
    } else {
        let knuckle = knuckles.iter().sum::<Vec3>() / knuckles.len() as f32;
        (
            0.9 * knuckle.dot(&ahead),
            knuckle.dot(&palm) + 0.16 * length,
        )
    };
    Some(Socket::at(
        wrist + ahead * out + up * (low + high) / 2.0 + palm * deep,
        turn,
    ))
}

/// For the thumb, then for each finger: the bones that bend it, from the knuckle outwards.
pub(super) fn finger_chains(rig: &Rig, hand: Role) -> [Vec<usize>; 5] {
    fingers(rig, Role::ARMS[usize::from(hand == RightHand)]).map(|mut chain| {
        chain.retain(|&bone| rig.bones[bone].weight > 0.0);
        // A fourth bone lies in the palm.
        chain.split_off(chain.len().saturating_sub(3))
    })
}
