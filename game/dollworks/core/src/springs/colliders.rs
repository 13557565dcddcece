//! What keeps a joint out of the body: a VRM file's colliders, or the body's fitted capsules.
//!
//! Which colliders a joint can hit is decided once, in the bind pose, and stored as a list of
//! [`Contact`]s. So the solver needs no broad phase. Lengths are in the units of the host's model.
//!
//! The *host* is the body that the chains hang from, and a chain's *carrier* is the host's bone
//! that it hangs from. A *joint* is a swinging bone of a chain: its *head* is its pivot, and its
//! *tail* is its far end. A *human metre* is the length on this body that matches one metre on a
//! body of human size.
//!
//! The capsules are those of the limbs of the host's ragdoll, of which limb 0 is the hips. In a
//! limb's `bind_axes`, Y runs along it, and on the trunk Z is ahead.

use super::{
    chains::{ChainBone, Chains, Side, Span, human_metre},
    settings::SpringPreset,
};
use crate::{
    math::{self, Vec3},
    ragdoll::{PlannedLimb, RagdollPlan},
    rig::{Rig, Role},
    simd::{self, Affine, Linear, Vector},
};

/// The room for clothes round a fitted capsule, in human metres.
const CLOTHES_MARGIN: f32 = 0.035;

/// A joint collides with at most this many limbs: those nearest to its tail at rest.
const MAX_LIMBS_PER_JOINT: usize = 4;

/// A contact holds a tail off by at most this fraction of its distance at rest. A capsule is only
/// roughly the body, so it must not push a chain out of its modelled shape.
const MAX_REST_FRACTION: f32 = 0.98;

/// A tail is ahead of the trunk, or behind it, beyond this fraction of the trunk's radius.
const MIN_TRUNK_DEPTH: f32 = 0.7;

/// A leg counts as straight up to this sine of its swing. Rounding would choose its direction.
const MAX_STRAIGHT_SINE: f32 = 0.02;

/// An infinite plane.
#[derive(Clone, Copy, Default)]
pub struct Plane {
    /// Any point on it.
    pub point: Vector,
    /// Its unit normal, which points to the free side.
    pub normal: Vector,
}

/// A constraint on one joint's tail.
#[derive(Clone, Copy)]
pub enum Contact {
    /// The tail keeps to one side of a sphere, capsule or plane.
    Shape {
        /// An index into [`Colliders::shapes`].
        shape: usize,
        /// The side to keep to. With [`Side::Above`], the shape is a plane.
        side: Side,
        /// How far from the shape's axis or plane the tail is stopped.
        distance: f32,
    },
    /// The tail is lifted by a swinging leg.
    Leg(LegContact),
}

/// Keeps cloth that is in the path of a swinging leg on that side of the leg.
///
/// A capsule would slip between two chains. This acts as a plane instead, which the leg pushes
/// ahead of itself in whichever direction it swings.
#[derive(Clone, Copy)]
pub struct LegContact {
    /// An index into [`Colliders::legs`].
    pub leg: usize,
    /// The perpendicular from the leg's axis to the tail, in the bind pose.
    pub bind_offset: Vector,
    /// The furthest from the leg's axis that the cloth is held.
    pub max_distance_from_axis: f32,
    /// How far to each side of its path the leg lifts cloth fully.
    pub full_lift_half_width: f32,
    /// Whether the cloth is a skirt, whose chains are also kept to their side of the leg's path.
    pub is_skirt: bool,
}

/// All that one character's joints collide with. Contacts share them by index.
#[derive(Default)]
pub struct Colliders {
    /// The spheres, capsules and planes.
    pub shapes: Vec<Shape>,
    /// The thighs and shins that lift cloth.
    pub legs: Vec<Leg>,
}

/// The axis of a capsule, or a plane, that moves with one of the host's bones.
#[derive(PartialEq)]
pub struct Shape {
    /// The host's bone.
    pub bone: usize,
    /// The ends of the axis, in the bone's space. A plane has a point on it, and a second point
    /// along its normal.
    pub ends: [Vector; 2],
}

/// A thigh or shin that lifts cloth.
pub struct Leg {
    /// The host's bone of this limb.
    pub bone: usize,
    /// The host's bone of the hips, against which the swing is measured.
    pub hips: usize,
    /// From the model's axes to those of `bone`, in the bind pose.
    model_to_bone: Linear,
    /// From the model's axes to those of `hips`, in the bind pose.
    model_to_hips: Linear,
    /// The direction down the limb in the bind pose, in model space.
    bind_along: Vector,
}

/// How a leg has swung from its bind pose, relative to the hips.
#[derive(Clone, Copy)]
pub struct LegSwing {
    /// The position of the limb's upper joint.
    pub world_joint: Vector,
    /// The direction in which it has swung, square to its bind pose. It is zero for a straight leg.
    pub bind_direction: Vector,
    /// The same direction, square to the leg as it is now: the normal of its leading side.
    pub world_normal: Vector,
    /// The axis that it has swung about, in the bind pose.
    pub bind_axis: Vector,
    /// The same axis as it is now.
    pub world_axis: Vector,
    /// The sine of the swing's angle, or 1 past a right angle.
    pub angle_sine: f32,
}

impl Leg {
    /// Measures the leg's swing, given the world transforms of its bone and of the hips.
    pub fn swing(&self, world_bone: &Affine, world_hips: &Affine) -> LegSwing {
        // Each of these takes a direction of the bind pose to where that bone has carried it.
        let with_leg = world_bone.matrix3 * self.model_to_bone;
        let with_hips = world_hips.matrix3 * self.model_to_hips;

        // Undoing the rotation of the hips leaves only the leg's swing.
        let along = with_hips
            .transpose()
            .mul_vec3a(with_leg * self.bind_along)
            .normalize_or(self.bind_along);
        let cos = along.dot(self.bind_along);
        let sin = (1.0 - cos * cos).max(0.0).sqrt();

        let bind_direction = if sin > MAX_STRAIGHT_SINE {
            (along - self.bind_along * cos).normalize_or_zero()
        } else {
            Vector::ZERO
        };
        let normal = bind_direction * cos - self.bind_along * sin;
        let bind_axis = self.bind_along.cross(bind_direction);
        LegSwing {
            world_joint: world_bone.translation,
            bind_direction,
            world_normal: (with_hips * normal).normalize_or_zero(),
            bind_axis,
            world_axis: (with_hips * bind_axis).normalize_or_zero(),
            angle_sine: if cos < 0.0 { 1.0 } else { sin },
        }
    }
}

/// One bone of a chain, as it rests on the host's bind pose.
pub struct RestingBone<'a> {
    /// The chains that it belongs to.
    pub chains: &'a Chains,
    /// Its index in [`Chains::bones`].
    pub index: usize,
    /// The result of [`Chains::model_rest_spans`].
    pub spans: &'a [Span],
}

impl RestingBone<'_> {
    fn bone(&self) -> &ChainBone {
        &self.chains.bones[self.index]
    }

    fn span(&self) -> Span {
        self.spans[self.index]
    }

    /// Whether the bone is linked to one in a neighbouring chain.
    fn is_linked(&self) -> bool {
        self.chains
            .links
            .iter()
            .any(|link| link.contains(&self.index))
    }

    /// The distance from its tail to that of its furthest linked neighbour, or 0 if it has none.
    fn neighbour_spacing(&self) -> f32 {
        let links = self
            .chains
            .links
            .iter()
            .filter(|link| link.contains(&self.index));
        links
            .map(|&[a, b]| (self.spans[a].tail - self.spans[b].tail).norm())
            .fold(0.0, f32::max)
    }

    /// The vector to its tail from the nearest point on the axis of a limb's capsule.
    fn offset_from(&self, limb: &PlannedLimb) -> Vec3 {
        let tail = self.span().tail;
        tail - limb.capsule.nearest_on_axis(tail)
    }

    /// The limbs that its tail can swing into, the nearest first.
    fn limbs_in_reach<'b>(&self, body: &'b RagdollPlan, margin: f32) -> Vec<&'b PlannedLimb> {
        use Role::*;
        let Span { head, tail } = self.span();

        // The tail stays within `reach` of the head of the topmost swinging bone above it.
        // Only a bone that swings has a tuning.
        let swinging: Vec<_> = self
            .chains
            .bone_and_ancestors(self.index)
            .filter(|&bone| self.chains.bones[bone].tuning.is_some())
            .collect();
        let reach: f32 = swinging.iter().map(|&bone| self.spans[bone].length()).sum();
        let pivot = swinging.last().map_or(head, |&bone| self.spans[bone].head);

        // An animal's tail may be a ragdoll limb too, and must not collide with itself. Only a
        // body's chain bones have their indices as ids, so an item's are not taken for limbs.
        let is_in_chains = |host_bone: usize| {
            let mut bones = self.chains.bones.iter();
            bones.any(|bone| bone.id as usize == host_bone && bone.source_bone_index == host_bone)
        };

        let mut limbs: Vec<_> = body
            .limbs
            .iter()
            .filter(|limb| !is_in_chains(limb.bone))
            .filter(|limb| {
                !matches!(
                    limb.role,
                    Some(LeftForearm | RightForearm | LeftFoot | RightFoot)
                )
            })
            .filter(|limb| limb.capsule.distance(pivot) < reach + margin)
            .collect();
        limbs.sort_by(|a, b| {
            a.capsule
                .distance(tail)
                .total_cmp(&b.capsule.distance(tail))
        });
        limbs
    }
}

impl Colliders {
    /// Returns the contacts of one bone, and adds the shapes and legs that they refer to.
    ///
    /// A bone from a VRM file hits the file's colliders. Any other hits the capsules of `body`.
    pub fn add_contacts(
        &mut self,
        host: &Rig,
        body: Option<&RagdollPlan>,
        resting: &RestingBone,
    ) -> Vec<Contact> {
        let Some(options) = &resting.bone().vrm_options else {
            return match body {
                Some(body) => self.body_contacts(host, body, resting),
                None => Vec::new(),
            };
        };

        let mut contacts = Vec::new();
        for &index in &options.colliders {
            let collider = &resting.chains.colliders[index];
            let distance = if collider.side == Side::Inside {
                collider.radius - options.radius
            } else {
                collider.radius + options.radius
            };
            contacts.push(self.shape_contact(
                collider.bone,
                collider.ends,
                collider.side,
                distance.max(0.0),
            ));
        }
        contacts
    }

    /// A bone's contacts with the body's fitted capsules. None of them touches it at rest.
    fn body_contacts(
        &mut self,
        host: &Rig,
        body: &RagdollPlan,
        resting: &RestingBone,
    ) -> Vec<Contact> {
        let margin = CLOTHES_MARGIN * human_metre(host);
        let bone = resting.bone();

        // A chain that hangs from a leg moves with it, and only has to keep out of that leg.
        if let Some(carrier) = body.limb_of(host, bone.carrier_host_bone)
            && is_leg(&body.limbs[carrier])
        {
            let plane = self.carrying_leg_plane(&body.limbs[carrier], resting, margin);
            return Vec::from_iter(plane);
        }

        let mut contacts = Vec::new();
        let limbs = resting.limbs_in_reach(body, margin);
        for limb in limbs.into_iter().take(MAX_LIMBS_PER_JOINT) {
            let contact = match self.trunk_plane(limb, resting, margin) {
                Some(plane) => plane,
                None => self.capsule_contact(limb, resting, margin),
            };
            contacts.push(contact);
        }

        let preset = bone.tuning.as_ref().map(|tuning| tuning.preset);
        let is_skirt = preset == Some(SpringPreset::Skirt);
        if is_skirt || preset == Some(SpringPreset::Cloth) {
            contacts.extend(self.leg_contacts(body, resting, margin, is_skirt));
        }
        contacts
    }

    /// A plane between a bone and the leg that it hangs from, facing away from the leg.
    ///
    /// Returns `None` for a tail on the leg's axis, which has no side to keep to.
    fn carrying_leg_plane(
        &mut self,
        leg: &PlannedLimb,
        resting: &RestingBone,
        margin: f32,
    ) -> Option<Contact> {
        let along = leg.bind_axes * Vec3::y();
        let offset = resting.offset_from(leg);
        let radial_offset = offset - along * offset.dot(&along);
        let outward = math::direction(radial_offset)?;

        // The tail may swing inward by half of the gap between it and the leg's margin.
        let room = ((radial_offset.norm() - leg.capsule.radius - margin) / 2.0).max(0.0);
        let tail = resting.span().tail;
        // A point on the plane, and a second point along its normal.
        let ends = [tail - outward * room, tail + outward * (margin - room)];
        let distance_from_plane = 0.0;
        Some(self.limb_contact(leg, ends, Side::Above, distance_from_plane))
    }

    /// A plane that keeps a sheet of cloth behind the trunk, or ahead of it, if it needs one.
    ///
    /// The chains of a cape would slip round both sides of a capsule, and pull cloth through it.
    fn trunk_plane(
        &mut self,
        limb: &PlannedLimb,
        resting: &RestingBone,
        margin: f32,
    ) -> Option<Contact> {
        let Span { head, tail } = resting.span();
        let centre = limb.capsule.centre();
        let radius = limb.capsule.radius;
        let up = limb.bind_axes * Vec3::y();
        let ahead = limb.bind_axes * Vec3::z();
        let depth = (tail - centre).dot(&ahead);

        let is_trunk = matches!(limb.role, Some(Role::Hips | Role::Spine | Role::Chest));
        let is_sheet = resting.bone().natural_preset != SpringPreset::Skirt && resting.is_linked();
        let starts_above_underside = (head - centre).dot(&up) > -radius;
        // Cloth that hangs at the body's side is neither ahead of it nor behind it.
        let is_ahead_or_behind = depth.abs() > MIN_TRUNK_DEPTH * radius;
        if !(is_trunk && is_sheet && starts_above_underside && is_ahead_or_behind) {
            return None;
        }

        let outward = ahead * depth.signum();
        let distance = (radius + margin).min(MAX_REST_FRACTION * depth.abs());
        Some(self.limb_contact(
            limb,
            [centre, centre + outward * margin],
            Side::Above,
            distance,
        ))
    }

    /// A contact that keeps a bone's tail outside a limb's capsule.
    fn capsule_contact(
        &mut self,
        limb: &PlannedLimb,
        resting: &RestingBone,
        margin: f32,
    ) -> Contact {
        let rest_distance = resting.offset_from(limb).norm();
        let distance = (limb.capsule.radius + margin).min(MAX_REST_FRACTION * rest_distance);
        self.limb_contact(limb, limb.capsule.ends, Side::Outside, distance)
    }

    /// A [`LegContact`] for each thigh and shin that a bone of cloth hangs alongside.
    fn leg_contacts(
        &mut self,
        body: &RagdollPlan,
        resting: &RestingBone,
        margin: f32,
        is_skirt: bool,
    ) -> Vec<Contact> {
        let Span { head, tail } = resting.span();
        let spacing = resting.neighbour_spacing();

        let mut contacts = Vec::new();
        for (index, limb) in body.limbs.iter().enumerate() {
            if !is_leg(limb) {
                continue;
            }

            let along = limb.bind_axes * Vec3::y();
            let start = limb.joint_position;
            let child = body.limbs.iter().find(|child| child.parent == Some(index));
            let end = child.map_or(start, |child| child.joint_position);
            let tail_distance_along = (tail - start).dot(&along);
            let ends_above_limb = tail_distance_along <= 0.0;
            let starts_below_limb = (head - end).dot(&along) >= 0.0;
            if ends_above_limb || starts_below_limb {
                continue;
            }

            let hips = &body.limbs[0];
            contacts.push(Contact::Leg(LegContact {
                leg: self.find_or_add_leg(limb, hips),
                bind_offset: simd::vector(tail - start - along * tail_distance_along),
                max_distance_from_axis: limb.capsule.radius + 2.0 * margin,
                full_lift_half_width: limb.capsule.radius + spacing,
                is_skirt,
            }));
        }
        contacts
    }

    /// The index of a limb in `legs`.
    fn find_or_add_leg(&mut self, limb: &PlannedLimb, hips: &PlannedLimb) -> usize {
        let is_same = |leg: &Leg| leg.bone == limb.bone && leg.hips == hips.bone;
        if let Some(index) = self.legs.iter().position(is_same) {
            return index;
        }
        self.legs.push(Leg {
            bone: limb.bone,
            hips: hips.bone,
            model_to_bone: simd::affine(&limb.inverse_bind).matrix3,
            model_to_hips: simd::affine(&hips.inverse_bind).matrix3,
            bind_along: simd::vector(limb.bind_axes * Vec3::y()),
        });
        self.legs.len() - 1
    }

    /// A contact with a shape that moves with a limb. `bind_ends` are in model space.
    fn limb_contact(
        &mut self,
        limb: &PlannedLimb,
        bind_ends: [Vec3; 2],
        side: Side,
        distance: f32,
    ) -> Contact {
        let local_ends = bind_ends.map(|end| math::point(&limb.inverse_bind, end));
        self.shape_contact(limb.bone, local_ends, side, distance)
    }

    /// A contact with a shape on one of the host's bones. The shape is added unless it is known.
    fn shape_contact(
        &mut self,
        bone: usize,
        local_ends: [Vec3; 2],
        side: Side,
        distance: f32,
    ) -> Contact {
        let wanted = Shape {
            bone,
            ends: local_ends.map(simd::vector),
        };
        let shape = match self.shapes.iter().position(|known| *known == wanted) {
            Some(index) => index,
            None => {
                self.shapes.push(wanted);
                self.shapes.len() - 1
            }
        };
        Contact::Shape {
            shape,
            side,
            distance,
        }
    }
}

fn is_leg(limb: &PlannedLimb) -> bool {
    use Role::*;
    matches!(
        limb.role,
        Some(LeftThigh | RightThigh | LeftShin | RightShin)
    )
}
