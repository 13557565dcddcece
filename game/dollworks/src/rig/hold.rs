//! Places a rigid item on one bone: it is carried from the socket that it was modelled on to the host's.

use super::{
    bones::{Rig, Skin},
    fist,
    offset::Origin,
    role::Role::{self, *},
    sockets::{Socket, Sockets},
};
use crate::math::{self, Mat4, Vec3};
use fyrox::fxhash::hash64;
use rapier3d::parry::{math::Vector, query::PointQuery, shape::Triangle};
use std::{ops::Range, sync::Arc};

/// A piece of a character of another height is sized as if that character were life-size.
const HUMAN_HEIGHTS: Range<f32> = 1.2..2.1;
const LIFE_SIZE: f32 = 1.75;
/// The most by which an item may miss its socket, as a share of the body's height.
const FAR: f32 = 0.2;

/// How to hold a rigid item. The default keeps the axes of the host's bone.
#[derive(Clone)]
pub(crate) struct Hold {
    /// Whether it goes on the bone's socket.
    pub is_seated: bool,
    /// Whether it takes the size of a head.
    pub is_sized: bool,
    pub origin: Origin,
    /// The body that it was made for, if that is known.
    pub source: Option<Arc<Rig>>,
    /// One metre, in the units of the host's model.
    pub metre: f32,
    pub offset: Mat4,
}

/// A rigid item on its bone.
pub(crate) struct Held {
    pub bone: usize,
    /// From the item's model space to the host's.
    pub placement: Mat4,
    /// How far it is from its socket, in metres, if that is too far.
    pub gap: Option<f32>,
    /// The bones that close round it, each with its local transform.
    pub fingers: Vec<(usize, Mat4)>,
    /// The host's own rigid meshes that were in its place, such as another sword.
    pub displaces: Vec<usize>,
    pub is_in_hand: bool,
}

impl Default for Hold {
    fn default() -> Self {
        let (origin, offset) = (Origin::Automatic, Mat4::identity());
        Self {
            is_seated: false,
            is_sized: false,
            origin,
            source: None,
            metre: 1.0,
            offset,
        }
    }
}

/// The bone that holds these meshes in their own file, if that is a character's.
pub(super) fn own_bone(part: &Rig, skins: &[&Skin]) -> Option<usize> {
    let joint = skins.first()?.sole_bone().filter(|&bone| bone != 0)?;
    let is_character = part.humanoid.is_complete() || part.skins.iter().any(|skin| !skin.rigid);
    (is_character && skins.iter().all(|skin| skin.sole_bone().is_some())).then_some(joint)
}

/// The bone's axes, in the model's units.
fn bone_space(rig: &Rig, bone: usize) -> Mat4 {
    let bind = &rig.bones[bone].bind;
    bind * Mat4::new_scaling(1.0 / math::scale(bind).max(1e-9))
}

fn distance(triangles: &[[Vec3; 3]], to: Vec3) -> f32 {
    let vector = |point: Vec3| Vector::from_array(point.into());
    let each = triangles
        .iter()
        .map(|corners| Triangle::from(corners.map(vector)));
    each.map(|triangle| triangle.distance_to_local_point(vector(to), true))
        .fold(f32::MAX, f32::min)
}

/// Whether the slice of a model at the height of its origin goes round that origin, as a handle does.
fn surrounds_origin(triangles: &[[Vec3; 3]]) -> bool {
    let edges = triangles
        .iter()
        .flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let cuts = edges
        .filter(|[a, b]| a.y * b.y <= 0.0 && a.y != b.y)
        .map(|[a, b]| a.lerp(&b, a.y / (a.y - b.y)));
    let (least, most) = math::bounds(cuts);
    least.x <= 0.0 && least.z <= 0.0 && most.x >= 0.0 && most.z >= 0.0
}

impl Hold {
    pub fn key(&self) -> u64 {
        let numbers = (self.metre.to_bits(), self.offset.map(f32::to_bits));
        hash64(&(
            self.is_seated,
            self.is_sized,
            self.origin,
            self.source.as_ref().map(|rig| rig.id),
            numbers,
        ))
    }

    pub(super) fn place(&self, host: &Rig, bone: usize, part: &Rig, skins: &[&Skin]) -> Held {
        let triangles: Vec<_> = skins
            .iter()
            .flat_map(|skin| part.bind_triangles(skin))
            .collect();
        let (sockets, space, own) = (
            Sockets::of(host),
            bone_space(host, bone),
            own_bone(part, skins),
        );
        let socket = sockets.as_ref().and_then(|sockets| sockets.on(bone));
        let role = host.humanoid.role(bone).unwrap_or_default();
        let seat = socket
            .filter(|_| self.is_seated || own.is_some())
            .and_then(|to| {
                let placement = match own {
                    Some(joint) => self.carry_piece(host, role, &to, part, joint, &triangles),
                    None => self.carry_loose(role, &to, &space, &triangles),
                };
                Some((to, placement?))
            });
        let (frame, placement) = match (seat, own) {
            (Some((to, placement)), _) => (to.matrix(), placement),
            (None, Some(joint)) => (space, space * math::inverse(&bone_space(part, joint))),
            (None, None) => (space, space),
        };
        let frame = frame.prepend_scaling(self.metre);
        let placement = match self.offset == Mat4::identity() {
            true => placement,
            false => frame * self.offset * math::inverse(&frame) * placement,
        };

        let placed: Vec<_> = triangles
            .iter()
            .map(|own| own.map(|at| math::point(&placement, at)))
            .collect();
        let crown = socket.filter(|_| role == Head);
        let gap = distance(
            &placed,
            socket.map_or(host.bind_position(bone), |own| own.origin),
        ) - crown.map_or(0.0, |own| own.size.max());
        let height = sockets.map_or_else(|| 2.0 * host.reach().1, |own| own.height);
        let grip = seat.map(|seat| seat.0).filter(|_| role.is_hand());
        let is_hat = |triangles: &[[Vec3; 3]]| crown.is_some_and(|own| is_over(&own, triangles));
        let displaced = host.skins.iter().filter(|skin| {
            seat.is_some()
                && host.is_prop(skin)
                && host.role_over(skin.joints[0].bone) == Some(role)
                && (grip.is_some() || is_hat(&placed) && is_hat(&host.bind_triangles(skin)))
        });
        Held {
            bone,
            placement,
            gap: (gap > FAR * height && !placed.is_empty()).then_some(gap / self.metre),
            fingers: grip
                .map(|grip| fist::close(host, role, &grip))
                .unwrap_or_default(),
            displaces: displaced.map(|skin| skin.mesh).collect(),
            is_in_hand: grip.is_some(),
        }
    }

    /// For meshes that hang on `joint` of a character.
    fn carry_piece(
        &self,
        host: &Rig,
        role: Role,
        to: &Socket,
        part: &Rig,
        joint: usize,
        triangles: &[[Vec3; 3]],
    ) -> Option<Mat4> {
        let (owner, wearer) = (Sockets::of(part)?, Sockets::of(host)?);
        let (bone, from) = part
            .upwards(joint)
            .find_map(|bone| Some((bone, owner.on(bone)?)))?;
        let is_own = (from.origin - to.origin).norm() < 0.01 * owner.height;
        let life_size = if HUMAN_HEIGHTS.contains(&owner.height) {
            1.0
        } else {
            LIFE_SIZE / owner.height
        };
        let size = match role {
            _ if is_own => 1.0,
            LeftHand | RightHand => life_size * self.metre,
            _ if self.is_sized => wearer.height / owner.height,
            _ => life_size * self.metre,
        };
        let is_on_head = role == Head && part.humanoid.role(bone) == Some(Head);
        // A character's own helmet has no room to spare for a head of another shape.
        let from = Socket {
            size: from.size * if is_own { 1.0 } else { 0.93 },
            ..from
        };
        Some(self.carry(&from, to, is_on_head, size, triangles))
    }

    /// For a model with no bones. `space` is that of the host's bone.
    fn carry_loose(
        &self,
        role: Role,
        to: &Socket,
        space: &Mat4,
        triangles: &[[Vec3; 3]],
    ) -> Option<Mat4> {
        let is_gripped = match self.origin {
            Origin::Automatic => {
                role.is_hand() && self.source.is_none() && surrounds_origin(triangles)
            }
            origin => origin == Origin::Grip,
        };
        let spots = |role: Role| match &self.source {
            _ if is_gripped => {
                vec![Socket {
                    origin: Vec3::zeros(),
                    turn: Default::default(),
                    ..Socket::standard(role)
                }]
            }
            None => vec![Socket::standard(role)],
            Some(body) => {
                let found = body
                    .humanoid
                    .bone(role)
                    .and_then(|bone| Some((bone, Sockets::of(body)?.on(bone)?)));
                // It may also have been left where it was modelled, on the body.
                found.map_or(Vec::new(), |(bone, own)| {
                    vec![own.within(&bone_space(body, bone)), own]
                })
            }
        };
        let other = match role {
            LeftHand => Some(RightHand),
            RightHand => Some(LeftHand),
            _ => None,
        };
        // The first is the usual one, so another must be clearly nearer to the item.
        let miss = |own: &Socket| distance(triangles, own.origin);
        let all = spots(role)
            .into_iter()
            .chain(other.into_iter().flat_map(spots));
        let from = all.reduce(|best, own| {
            if miss(&own) + 0.01 < miss(&best) {
                own
            } else {
                best
            }
        })?;
        let placement = self.carry(&from, to, role == Head, self.metre, triangles);

        // An item that already fits stays exactly as it was made.
        let change = math::inverse(space) * placement;
        let is_alike = (math::linear(&change) - math::linear(&Mat4::identity())).amax() < 0.12
            && (math::point(&change, from.origin) - from.origin).norm() < 0.02;
        Some(if is_alike { *space } else { placement })
    }

    /// `size` is the factor for an item that does not take the size of a head.
    fn carry(
        &self,
        from: &Socket,
        to: &Socket,
        is_on_head: bool,
        size: f32,
        triangles: &[[Vec3; 3]],
    ) -> Mat4 {
        let is_hat = is_on_head && is_over(from, triangles);
        let (mut shift, mut scale) = (Vec3::zeros(), Vec3::repeat(size));
        if is_on_head && self.is_sized {
            let room = if is_hat {
                to.fullness / from.fullness
            } else {
                1.0
            };
            scale = to.size.component_div(&from.size) * room;
        } else if is_on_head {
            // A hat rests on the top of the head, and glasses on its front.
            let axis = if is_hat { 1 } else { 2 };
            shift[axis] = to.size[axis] - from.size[axis] * size;
        }
        to.matrix()
            * Mat4::new_nonuniform_scaling(&scale).append_translation(&shift)
            * math::inverse(&from.matrix())
    }
}

/// Whether something reaches over the top of a head.
fn is_over(crown: &Socket, triangles: &[[Vec3; 3]]) -> bool {
    let up = crown.turn * Vec3::y();
    triangles
        .iter()
        .flatten()
        .any(|point| (point - crown.origin).dot(&up) > crown.size.y)
}
