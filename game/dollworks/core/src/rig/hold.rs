//! Places a rigid item, such as a sword or a hat, on one bone of a host.
//!
//! The item is moved from the socket that it was modelled on to the host's socket. Where either
//! socket is missing, the item keeps its position relative to the bone.
//!
//! The "host" is the character that holds the item, and the "part" is the model that the item comes
//! from, which may be a whole character. A "socket" is a frame where an item sits: the "grip" in a
//! hand, the "crown" in the middle of a head, or a joint. A crown's `half_extents` are those of the
//! head, and its `skull_corner_factor` is how far the skull's corners stand out of that ellipsoid.
//! A "skin" is one surface of a mesh. If it has no skin weights, its only joint is the bone that it
//! hangs on. A "prop" is a rigid mesh that a character has in its file, such as its sword.

use super::{
    bones::{Rig, Skin},
    fist, holster,
    in_hand::{InHand, OffHand},
    offset::Origin,
    role::Role::{self, *},
    sockets::{Socket, Sockets},
    weapon::{Holster, SecondGrip, StrikingCapsule},
};
use crate::math::{self, Mat4, Quat, Vec3};
use fxhash::hash64;
use parry3d::{math::Vector, query::PointQuery, shape::Triangle};
use std::{ops::Range, sync::Arc};

/// The heights, in metres, of characters that are modelled life-size.
const HUMAN_HEIGHTS: Range<f32> = 1.2..2.1;
/// An item from a character of any other height is sized as if that were this tall, in metres.
const LIFE_SIZE_HEIGHT: f32 = 1.75;
/// The most by which an item may miss its socket, as a fraction of the body's height.
const MAX_GAP: f32 = 0.2;

/// How to hold a rigid item.
#[derive(Clone)]
pub struct Hold {
    /// Whether the item is resized for the host: a hat for its head, and a piece of another
    /// character for its height. An item in a hand never is.
    pub is_resized_for_host: bool,
    /// Where the origin of the item's model is.
    pub origin: Origin,
    /// The body that it was made for, if that is known.
    pub made_for_body: Option<Arc<Rig>>,
    /// One metre, in the units of the host's model.
    pub host_units_per_metre: f32,
    /// Moves the item from where it would sit, in metres along the axes of its socket.
    pub offset: Mat4,
    /// For an item in a hand: where the other hand holds it.
    pub second_grip: SecondGrip,
    /// For an item in a hand: what it strikes with.
    pub striking_shape: StrikingCapsule,
    /// For an item in a hand: where it is put away, if it is.
    pub holster: Option<Holster>,
}

/// A rigid item on its bone.
pub struct Held {
    /// The host's bone that holds it.
    pub bone: usize,
    /// From the item's model space to the host's.
    pub item_to_host: Mat4,
    /// How far it is from its socket, in metres, if that is too far.
    pub excessive_gap_metres: Option<f32>,
    /// The bones that close round it, each with its local transform.
    pub fingers: Vec<(usize, Mat4)>,
    /// The host's rigid meshes that it replaces, such as another sword in that hand.
    pub replaced_host_meshes: Vec<usize>,
    /// How it sits in a hand, if it does.
    pub in_hand: Option<Arc<InHand>>,
    /// Whether it has been put away on the back or the hip.
    pub is_put_away: bool,
    /// Whether it is on the head and reaches over the top of it, as glasses do not.
    pub is_hat: bool,
}

/// An item on a socket, before its offset.
#[derive(Clone, Copy)]
struct Seat {
    /// From the item's model space to the host's.
    item_to_host: Mat4,
    /// From the socket that the item was made for, in metres, to the host's model space.
    socket_to_host: Mat4,
}

impl Default for Hold {
    fn default() -> Self {
        Self {
            is_resized_for_host: false,
            origin: Origin::Automatic,
            made_for_body: None,
            host_units_per_metre: 1.0,
            offset: Mat4::identity(),
            second_grip: SecondGrip::default(),
            striking_shape: StrikingCapsule::default(),
            holster: None,
        }
    }
}

impl Hold {
    /// A hash of all the settings, for the keys of caches.
    pub fn key(&self) -> u64 {
        let numbers = (
            self.host_units_per_metre.to_bits(),
            self.offset.map(f32::to_bits),
            [
                self.second_grip.position,
                self.striking_shape.from,
                self.striking_shape.to,
            ]
            .map(|point| point.map(f32::to_bits)),
            self.striking_shape.radius.to_bits(),
        );
        hash64(&(
            self.is_resized_for_host,
            self.origin,
            self.second_grip.is_upright,
            self.holster,
            self.made_for_body.as_ref().map(|rig| rig.id),
            numbers,
        ))
    }

    /// Places `skins`, which are surfaces of `part`, on the host's `bone` as one rigid item.
    pub fn place(&self, host: &Rig, bone: usize, part: &Rig, skins: &[&Skin]) -> Held {
        let triangles: Vec<[Vec3; 3]> = skins
            .iter()
            .flat_map(|skin| part.bind_triangles(skin))
            .collect();
        let sockets = Sockets::of(host);
        let socket = sockets.as_ref().and_then(|sockets| sockets.on(bone));
        // A bone with no role counts as the hips, which are neither a hand nor a head.
        let role = host.humanoid.role(bone).unwrap_or_default();
        let bone_frame = unscaled_bind_frame(host, bone);
        let part_bone = item_bone(part, skins);

        let on_socket = socket.and_then(|socket| match part_bone {
            Some(part_bone) => {
                let item_to_host =
                    self.place_character_piece(host, role, &socket, part, part_bone, &triangles)?;
                Some(Seat {
                    item_to_host,
                    socket_to_host: socket.matrix().prepend_scaling(self.host_units_per_metre),
                })
            }
            None => self.place_standalone(role, &socket, &bone_frame, &triangles),
        });
        let placement = match (on_socket, part_bone) {
            (Some(seat), _) => seat.item_to_host,
            (None, Some(part_bone)) => {
                bone_frame * math::inverse(&unscaled_bind_frame(part, part_bone))
            }
            (None, None) => bone_frame,
        };
        let used_socket = socket.filter(|_| on_socket.is_some());
        let offset_frame = used_socket.map_or(bone_frame, |socket| socket.matrix());
        let placement = self.apply_offset(placement, &offset_frame);

        let placed_triangles: Vec<[Vec3; 3]> = triangles
            .iter()
            .map(|triangle| triangle.map(|corner| math::point(&placement, corner)))
            .collect();
        let crown = socket.filter(|_| role == Head);
        let grip = used_socket.filter(|_| role.is_hand());

        // The crown's origin is inside the head, so a hat's gap is counted from the skull.
        let target = socket.map_or(host.bind_position(bone), |socket| socket.origin);
        let head_radius = crown.map_or(0.0, |crown| crown.half_extents.max());
        let gap = distance_to_mesh(&placed_triangles, target) - head_radius;
        let height = match &sockets {
            Some(sockets) => sockets.height,
            None => {
                // A body with no sockets goes by the sphere that holds it in any pose.
                let (_, radius) = host.reach();
                2.0 * radius
            }
        };
        let is_too_far = gap > MAX_GAP * height && !placed_triangles.is_empty();

        // An item in a hand replaces whatever that hand held, and with a second grip whatever the other one did.
        // A hat replaces only other hats.
        let takes_both_hands = grip.is_some() && self.second_grip.position != Vec3::zeros();
        let is_taken = |other: Role| other == role || (takes_both_hands && other.is_hand());
        let is_hat = |triangles: &[[Vec3; 3]]| {
            crown.is_some_and(|crown| reaches_over_head(&crown, triangles))
        };
        let is_displaced = |skin: &Skin| {
            used_socket.is_some()
                && host.is_prop(skin)
                && host.nearest_role(skin.joints[0].bone).is_some_and(is_taken)
                && (grip.is_some()
                    || (is_hat(&placed_triangles) && is_hat(&host.bind_triangles(skin))))
        };
        let displaced = host.skins.iter().filter(|skin| is_displaced(skin));

        let mut held = Held {
            bone,
            item_to_host: placement,
            excessive_gap_metres: is_too_far.then_some(gap / self.host_units_per_metre),
            fingers: Vec::new(),
            replaced_host_meshes: displaced.map(|skin| skin.mesh_node).collect(),
            in_hand: None,
            is_put_away: false,
            is_hat: is_hat(&placed_triangles),
        };

        if let Some((grip, seat)) = grip.zip(on_socket) {
            let points = placed_triangles.as_flattened();
            let holstered = (self.holster)
                .and_then(|holster| holster::place(host, holster, role, grip.origin, points));
            if let Some(holstered) = holstered {
                held.bone = holstered.bone;
                held.item_to_host = holstered.from_hand * placement;
                held.is_put_away = true;
            } else {
                held.fingers = fist::close(host, role, &grip);
                held.in_hand = Some(Arc::new(self.in_hand(host, role, part, &seat, &held)));
            }
        }
        held
    }

    /// Describes an item that is `held` in a hand.
    fn in_hand(&self, host: &Rig, hand: Role, part: &Rig, seat: &Seat, held: &Held) -> InHand {
        // An offset's quarter turns only correct the model's axes. What is left of it tilts the item.
        let turn = math::rotation(&self.offset);
        let tilt = turn * math::nearest_quarter_turn(turn).inverse();
        let host_to_bone = math::inverse(&host.bones[held.bone].bind);
        let muzzle = part
            .bones
            .iter()
            .find(|node| node.normalized_name == "muzzle");
        InHand {
            rig_id: host.id,
            hand,
            grip_to_bone: host_to_bone * seat.socket_to_host * tilt.to_homogeneous(),
            muzzle: muzzle.map(|muzzle| {
                (host_to_bone * held.item_to_host * muzzle.rest).transform_vector(&Vec3::z())
            }),
            off_hand: OffHand::new(host, hand, &self.second_grip),
            striking_shape: (self.striking_shape.radius > 0.0).then_some(self.striking_shape),
        }
    }

    /// Moves a placed item by [`Self::offset`], along the axes of `frame`.
    fn apply_offset(&self, placement: Mat4, frame: &Mat4) -> Mat4 {
        if self.offset == Mat4::identity() {
            return placement;
        }
        let frame_in_metres = frame.prepend_scaling(self.host_units_per_metre);
        frame_in_metres * self.offset * math::inverse(&frame_in_metres) * placement
    }

    /// The placement of an item that the character `part` has on `part_bone`: from the nearest
    /// socket at or above that bone, to the host's. `None` if there is no such socket.
    fn place_character_piece(
        &self,
        host: &Rig,
        role: Role,
        host_socket: &Socket,
        part: &Rig,
        part_bone: usize,
        triangles: &[[Vec3; 3]],
    ) -> Option<Mat4> {
        /// Sockets closer than this fraction of the body's height are taken to be the same one.
        const SAME_SOCKET_DISTANCE: f32 = 0.01;
        /// A character's helmet has no room to spare for a head of another shape. Shrinking the
        /// head that it was made for by this factor makes it sit more loosely on the host.
        const HELMET_ALLOWANCE: f32 = 0.93;

        let part_sockets = Sockets::of(part)?;
        let host_sockets = Sockets::of(host)?;
        let (socket_bone, mut part_socket) = part
            .bone_and_ancestors(part_bone)
            .find_map(|bone| Some((bone, part_sockets.on(bone)?)))?;

        let is_same_socket = (part_socket.origin - host_socket.origin).norm()
            < SAME_SOCKET_DISTANCE * part_sockets.height;
        let to_life_size = if HUMAN_HEIGHTS.contains(&part_sockets.height) {
            1.0
        } else {
            LIFE_SIZE_HEIGHT / part_sockets.height
        };
        let scale = if is_same_socket {
            1.0
        } else if self.is_resized_for_host && !role.is_hand() {
            host_sockets.height / part_sockets.height
        } else {
            to_life_size * self.host_units_per_metre
        };
        if !is_same_socket {
            part_socket.half_extents *= HELMET_ALLOWANCE;
        }

        let is_on_head = role == Head && part.humanoid.role(socket_bone) == Some(Head);
        Some(self.socket_to_socket(&part_socket, host_socket, is_on_head, scale, triangles))
    }

    /// The placement of an item that is a model by itself. `bone_frame` is that of the host's
    /// bone. `None` if the body that the item was made for has no socket for `role`.
    fn place_standalone(
        &self,
        role: Role,
        host_socket: &Socket,
        bone_frame: &Mat4,
        triangles: &[[Vec3; 3]],
    ) -> Option<Seat> {
        /// A change of rotation and scale is slight if no element of its matrix differs from the
        /// identity's by this much.
        const SLIGHT_LINEAR_CHANGE: f32 = 0.12;
        /// A shift of the socket is slight below this distance, which is 2 cm in a model in metres.
        const SLIGHT_SHIFT: f32 = 0.02;

        let item_socket = self.guess_item_socket(role, triangles)?;
        let placement = self.socket_to_socket(
            &item_socket,
            host_socket,
            role == Head,
            self.host_units_per_metre,
            triangles,
        );

        // An item that already fits the bone stays exactly as it was made.
        let change = math::inverse(bone_frame) * placement;
        let linear_change = (math::linear(&change) - math::linear(&Mat4::identity())).amax();
        let shift = (math::point(&change, item_socket.origin) - item_socket.origin).norm();
        let is_slight = linear_change < SLIGHT_LINEAR_CHANGE && shift < SLIGHT_SHIFT;
        let item_to_host = if is_slight { *bone_frame } else { placement };
        Some(Seat {
            item_to_host,
            socket_to_host: item_to_host * item_socket.matrix(),
        })
    }

    /// The socket that a standalone item was modelled on, in its model space: the candidate that
    /// is nearest to its mesh. An item for a hand may have been made for either hand.
    fn guess_item_socket(&self, role: Role, triangles: &[[Vec3; 3]]) -> Option<Socket> {
        /// The first candidate is the usual one, so a later one must be nearer by this distance,
        /// which is 1 cm in a model in metres.
        const CLEARLY_NEARER: f32 = 0.01;

        let has_origin_at_grip = match self.origin {
            Origin::Automatic => {
                role.is_hand() && self.made_for_body.is_none() && surrounds_origin(triangles)
            }
            Origin::Grip => true,
            Origin::Joint => false,
        };
        let mut candidates = self.candidate_sockets(role, has_origin_at_grip);
        if role.is_hand() {
            candidates.extend(self.candidate_sockets(role.other_hand(), has_origin_at_grip));
        }

        let distance = |socket: &Socket| distance_to_mesh(triangles, socket.origin);
        candidates.into_iter().reduce(|best, candidate| {
            if distance(&candidate) + CLEARLY_NEARER < distance(&best) {
                candidate
            } else {
                best
            }
        })
    }

    /// Where the socket for `role` may be in a standalone item's model space, the likeliest first.
    fn candidate_sockets(&self, role: Role, has_origin_at_grip: bool) -> Vec<Socket> {
        if has_origin_at_grip {
            return vec![Socket {
                origin: Vec3::zeros(),
                rotation: Quat::identity(),
                ..Socket::standard(role)
            }];
        }
        // With no known body, the item is taken to be made for the template's doll.
        let Some(body) = &self.made_for_body else {
            return vec![Socket::standard(role)];
        };

        if let Some(bone) = body.humanoid.bone(role)
            && let Some(sockets) = Sockets::of(body)
            && let Some(on_body) = sockets.on(bone)
        {
            // The item has its origin at the joint, or was left where it was modelled on the body.
            let at_joint = on_body.relative_to(&unscaled_bind_frame(body, bone));
            vec![at_joint, on_body]
        } else {
            Vec::new()
        }
    }

    /// The transform that takes an item from the socket `from` to the socket `to`.
    /// `uniform_scale` is the factor for an item that does not take the size of a head.
    fn socket_to_socket(
        &self,
        from: &Socket,
        to: &Socket,
        is_on_head: bool,
        uniform_scale: f32,
        triangles: &[[Vec3; 3]],
    ) -> Mat4 {
        const UP_AXIS: usize = 1;
        const FORWARD_AXIS: usize = 2;

        let is_hat = is_on_head && reaches_over_head(from, triangles);
        let mut shift = Vec3::zeros();
        let mut scale = Vec3::repeat(uniform_scale);
        if is_on_head && self.is_resized_for_host {
            // A hat must also clear the corners of a squarer skull.
            let clearance = if is_hat {
                to.skull_corner_factor / from.skull_corner_factor
            } else {
                1.0
            };
            scale = to.half_extents.component_div(&from.half_extents) * clearance;
        } else if is_on_head {
            // A hat rests on the top of the head, and glasses on its front.
            let axis = if is_hat { UP_AXIS } else { FORWARD_AXIS };
            shift[axis] = to.half_extents[axis] - from.half_extents[axis] * uniform_scale;
        }

        // Glasses go up or down with the eyes.
        if is_on_head
            && !is_hat
            && let Some((made_for, wearer)) = from.eye_height.zip(to.eye_height)
        {
            shift[UP_AXIS] = wearer - made_for * scale[UP_AXIS];
        }

        to.matrix()
            * Mat4::new_nonuniform_scaling(&scale).append_translation(&shift)
            * math::inverse(&from.matrix())
    }
}

/// The bone that holds the first of `skins` in their file. `None` unless that file is a
/// character's, each of the skins is moved by a single bone, and that one is not the root.
pub fn item_bone(part: &Rig, skins: &[&Skin]) -> Option<usize> {
    let bone = skins.first()?.sole_bone().filter(|&bone| bone != 0)?;
    // A weapon with bones of its own has no skinned mesh but itself.
    let is_skinned = |skin: &Skin| !skin.has_no_skin_weights;
    let is_character = (part.nearest_role(bone).is_some()
        && skins.iter().any(|skin| is_skinned(skin)))
        || part.humanoid.is_complete()
        || part.skins.iter().filter(|skin| is_skinned(skin)).count()
            > skins.iter().filter(|skin| is_skinned(skin)).count();
    (is_character && skins.iter().all(|skin| skin.sole_bone().is_some())).then_some(bone)
}

/// A bone's bind transform without its scale, so that lengths in it are in the model's units.
fn unscaled_bind_frame(rig: &Rig, bone: usize) -> Mat4 {
    let bind = &rig.bones[bone].bind;
    bind * Mat4::new_scaling(1.0 / math::scale(bind).max(1e-9))
}

/// The distance from a point to the nearest of the triangles, or `f32::MAX` if there are none.
fn distance_to_mesh(triangles: &[[Vec3; 3]], point: Vec3) -> f32 {
    let is_solid = true;
    let to_parry = |point: Vec3| Vector::from_array(point.into());
    triangles
        .iter()
        .map(|corners| Triangle::from(corners.map(to_parry)))
        .map(|triangle| triangle.distance_to_local_point(to_parry(point), is_solid))
        .fold(f32::MAX, f32::min)
}

/// Whether the bounds of a mesh's cross-section at Y = 0 contain the origin, as a handle's do.
fn surrounds_origin(triangles: &[[Vec3; 3]]) -> bool {
    let edges = triangles
        .iter()
        .flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let crossings = edges
        .filter(|[a, b]| a.y * b.y <= 0.0 && a.y != b.y)
        .map(|[a, b]| a.lerp(&b, a.y / (a.y - b.y)));
    let (min, max) = math::bounds(crossings);
    min.x <= 0.0 && min.z <= 0.0 && max.x >= 0.0 && max.z >= 0.0
}

/// Whether a mesh reaches higher than the top of a head, as a hat does and glasses do not.
fn reaches_over_head(crown: &Socket, triangles: &[[Vec3; 3]]) -> bool {
    let up = crown.rotation * Vec3::y();
    triangles
        .iter()
        .flatten()
        .any(|point| (point - crown.origin).dot(&up) > crown.half_extents.y)
}
