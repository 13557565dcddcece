//! What keeps a joint out of the body: a VRM's own colliders, or the body's fitted capsules.

use super::{
    list::{Chains, Side, size},
    settings::SpringPreset,
};
use crate::{
    math::{self, Vec3},
    physics::{Capsule, PlannedLimb, RagdollPlan},
    rig::{Rig, Role},
    simd::{self, Affine, Linear, Vector},
};

/// Room for clothes round a fitted capsule, in metres on a body of human size.
const MARGIN: f32 = 0.035;
/// A joint hits this many of the nearest.
const NEAREST: usize = 4;

/// Lengths are in the model's units.
#[derive(Clone, Copy)]
pub(super) enum Contact {
    Shape {
        shape: usize,
        side: Side,
        distance: f32,
    },
    /// Cloth that is in the way of a swinging leg stays on that side of it. So no leg can slip between two chains.
    /// `offset` is from the leg to the joint's far end at rest, and `width` is how far to its sides the leg lifts.
    Leg {
        leg: usize,
        offset: Vector,
        height: f32,
        width: f32,
        is_skirt: bool,
    },
}

#[derive(Default)]
pub(super) struct Colliders {
    /// A host's bone, and two points in its space.
    pub shapes: Vec<(usize, [Vector; 2])>,
    pub legs: Vec<Leg>,
}

pub(super) struct Leg {
    /// Its own bone, and the hips.
    pub bones: [usize; 2],
    /// From the model's axes to each of those.
    to_bones: [Linear; 2],
    /// In the bind pose.
    along: Vector,
}

/// A leg in the world.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    pub start: Vector,
    /// The side to which it has swung: in the bind pose, and square to the leg as it is now.
    pub way: Vector,
    pub normal: Vector,
    /// The axis of the swing: in the bind pose, and as it is now.
    pub axis: [Vector; 2],
    /// The sine of the angle, or 1 past a right angle.
    pub amount: f32,
}

impl Leg {
    /// `frames` has the world transform of each of `bones`.
    pub fn stride(&self, frames: [&Affine; 2]) -> Stride {
        let [leg, hips] = [0, 1].map(|own| frames[own].matrix3 * self.to_bones[own]);
        let now = hips
            .transpose()
            .mul_vec3a(leg * self.along)
            .normalize_or(self.along);
        let cos = now.dot(self.along);
        let (aside, sin) = (now - self.along * cos, (1.0 - cos * cos).max(0.0).sqrt());
        // Rounding would choose the side of a leg that hangs straight.
        let way = if sin > 0.02 {
            aside.normalize_or_zero()
        } else {
            Vector::ZERO
        };
        let axis = self.along.cross(way);
        Stride {
            start: frames[0].translation,
            way,
            normal: (hips * (way * cos - self.along * sin)).normalize_or_zero(),
            axis: [axis, (hips * axis).normalize_or_zero()],
            amount: if cos < 0.0 { 1.0 } else { sin },
        }
    }
}

/// One chain bone in the host's bind pose.
pub(super) struct Place<'a> {
    pub chains: &'a Chains,
    pub bone: usize,
    pub spans: &'a [[Vec3; 2]],
}

impl Colliders {
    fn shape(&mut self, bone: usize, ends: [Vec3; 2], side: Side, distance: f32) -> Contact {
        let own = (bone, ends.map(simd::vector));
        let shape = self
            .shapes
            .iter()
            .position(|known| *known == own)
            .unwrap_or_else(|| {
                self.shapes.push(own);
                self.shapes.len() - 1
            });
        Contact::Shape {
            shape,
            side,
            distance,
        }
    }

    pub fn contacts(
        &mut self,
        host: &Rig,
        body: Option<&RagdollPlan>,
        place: &Place,
    ) -> Vec<Contact> {
        let Some(written) = &place.chains.bones[place.bone].written else {
            return body
                .map(|body| self.fitted(host, body, place))
                .unwrap_or_default();
        };
        let contact = |&own: &usize| {
            let own = &place.chains.colliders[own];
            let distance = own.radius
                + if own.side == Side::Inside {
                    -written.radius
                } else {
                    written.radius
                };
            self.shape(own.bone, own.ends, own.side, distance.max(0.0))
        };
        written.colliders.iter().map(contact).collect()
    }

    /// The chains of a cape would slip round both sides of the trunk, and pull the cloth through it. So beside
    /// such a limb they stay behind a plane.
    fn wall(
        &mut self,
        limb: &PlannedLimb,
        &Place {
            chains,
            bone,
            spans,
        }: &Place,
        margin: f32,
    ) -> Option<Contact> {
        let is_trunk = matches!(limb.role, Some(Role::Hips | Role::Spine | Role::Chest));
        let is_sheet = chains.bones[bone].natural.0 != SpringPreset::Skirt
            && chains.links.iter().any(|own| own.contains(&bone));
        let (centre, up, [head, tail]) =
            (limb.capsule.centre(), limb.frame * Vec3::y(), spans[bone]);
        (is_trunk && is_sheet && (head - centre).dot(&up) > -limb.capsule.radius).then_some(())?;
        let ahead = limb.frame * Vec3::z();
        let depth = (tail - centre).dot(&ahead);
        // What hangs beside the body has no side to keep to.
        let out = (depth.abs() > 0.7 * limb.capsule.radius).then_some(ahead * depth.signum())?;
        let height = (limb.capsule.radius + margin).min(0.98 * depth.abs());
        let ends = [centre, centre + out * margin].map(|end| math::point(&limb.to_bone, end));
        Some(self.shape(limb.bone, ends, Side::Above, height))
    }

    /// A joint's contacts with the body's capsules. None touches it at rest, since a capsule is only roughly the body.
    fn fitted(&mut self, host: &Rig, body: &RagdollPlan, place: &Place) -> Vec<Contact> {
        use Role::*;
        let Place {
            chains,
            bone,
            spans,
        } = *place;
        let (own, [head, tail], margin) = (&chains.bones[bone], spans[bone], MARGIN * size(host));
        let is_leg = |role| matches!(role, Some(LeftThigh | RightThigh | LeftShin | RightShin));
        let away = |capsule: &Capsule| tail - capsule.nearest_on_axis(tail);
        let preset = own.tuning.as_ref().map(|own| own.preset);

        let carrier = body.limb_of(host, own.carrier).map(|own| &body.limbs[own]);
        if let Some(leg) = carrier.filter(|limb| is_leg(limb.role)) {
            // It goes with its leg, and only must not swing into that.
            let along = leg.frame * Vec3::y();
            let offset = away(&leg.capsule) - along * away(&leg.capsule).dot(&along);
            let Some(out) = math::direction(offset) else {
                return Vec::new();
            };
            let room = ((offset.norm() - leg.capsule.radius - margin) / 2.0).max(0.0);
            let ends = [tail - out * room, tail + out * (margin - room)]
                .map(|end| math::point(&leg.to_bone, end));
            return vec![self.shape(leg.bone, ends, Side::Above, 0.0)];
        }

        let swinging: Vec<_> = chains
            .upwards(bone)
            .filter(|&own| chains.bones[own].tuning.is_some())
            .collect();
        let length: f32 = swinging
            .iter()
            .map(|&own| (spans[own][1] - spans[own][0]).norm())
            .sum();
        let top = swinging.last().map_or(head, |&own| spans[own][0]);
        // A beast's tail may be a limb too. Only a body's own bones have their places as ids.
        let is_own = |limb: usize| {
            chains
                .bones
                .iter()
                .any(|own| own.id as usize == limb && own.source == limb)
        };
        let mut near: Vec<_> = body
            .limbs
            .iter()
            .filter(|limb| !is_own(limb.bone))
            .collect();
        near.retain(|limb| {
            !matches!(
                limb.role,
                Some(LeftForearm | RightForearm | LeftFoot | RightFoot)
            ) && limb.capsule.distance(top) < length + margin
        });
        near.sort_by(|a, b| {
            a.capsule
                .distance(tail)
                .total_cmp(&b.capsule.distance(tail))
        });
        let mut contacts = Vec::new();
        for limb in near.into_iter().take(NEAREST) {
            if let Some(wall) = self.wall(limb, place, margin) {
                contacts.push(wall);
                continue;
            }
            let distance = (limb.capsule.radius + margin).min(0.98 * away(&limb.capsule).norm());
            let ends = limb.capsule.ends.map(|end| math::point(&limb.to_bone, end));
            contacts.push(self.shape(limb.bone, ends, Side::Outside, distance));
        }

        let links = chains.links.iter().filter(|link| link.contains(&bone));
        let spacing = links
            .map(|&[a, b]| (spans[a][1] - spans[b][1]).norm())
            .fold(0.0, f32::max);
        let is_cloth = preset == Some(SpringPreset::Skirt) || preset == Some(SpringPreset::Cloth);
        for (index, limb) in body
            .limbs
            .iter()
            .enumerate()
            .filter(|own| is_cloth && is_leg(own.1.role))
        {
            let (start, along) = (limb.joint_position, limb.frame * Vec3::y());
            let end = body
                .limbs
                .iter()
                .find(|own| own.parent == Some(index))
                .map_or(start, |own| own.joint_position);
            if (tail - start).dot(&along) <= 0.0 || (head - end).dot(&along) >= 0.0 {
                continue;
            }
            let bones = [limb.bone, body.limbs[0].bone];
            let leg = self
                .legs
                .iter()
                .position(|known| known.bones == bones)
                .unwrap_or_else(|| {
                    self.legs.push(Leg {
                        bones,
                        to_bones: [limb, &body.limbs[0]]
                            .map(|own| simd::affine(&own.to_bone).matrix3),
                        along: simd::vector(along),
                    });
                    self.legs.len() - 1
                });
            let (offset, radius) = (
                tail - start - along * (tail - start).dot(&along),
                limb.capsule.radius,
            );
            contacts.push(Contact::Leg {
                leg,
                offset: simd::vector(offset),
                height: radius + 2.0 * margin,
                width: radius + spacing,
                is_skirt: preset == Some(SpringPreset::Skirt),
            });
        }
        contacts
    }
}
