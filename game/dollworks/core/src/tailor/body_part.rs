//! The 15 parts into which every humanoid is divided, whatever bones its rig has.
//!
//! Two rigs seldom have the same bones, so the tailor compares points by their parts instead.

use crate::rig::Role;
use std::ops::{Index, IndexMut};

/// A region of a humanoid's body. The parts of each [`Section`] are listed from the trunk outwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyPart {
    /// The hips, spine, chest and shoulders, and each bone that belongs to no other part.
    Trunk,
    /// The neck.
    Neck,
    /// The head.
    Head,
    /// The left arm, from the shoulder to the elbow.
    LeftUpperArm,
    /// The left arm, from the elbow to the wrist.
    LeftForearm,
    /// The left hand, with its fingers.
    LeftHand,
    /// The right arm, from the shoulder to the elbow.
    RightUpperArm,
    /// The right arm, from the elbow to the wrist.
    RightForearm,
    /// The right hand, with its fingers.
    RightHand,
    /// The left leg, from the hip to the knee.
    LeftThigh,
    /// The left leg, from the knee to the ankle.
    LeftShin,
    /// The left foot, with its toes.
    LeftFoot,
    /// The right leg, from the hip to the knee.
    RightThigh,
    /// The right leg, from the knee to the ankle.
    RightShin,
    /// The right foot, with its toes.
    RightFoot,
}

/// A [`BodyPart`] without its side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartKind {
    /// The trunk.
    Trunk,
    /// The neck.
    Neck,
    /// The head.
    Head,
    /// Either upper arm.
    UpperArm,
    /// Either forearm.
    Forearm,
    /// Either hand.
    Hand,
    /// Either thigh.
    Thigh,
    /// Either shin.
    Shin,
    /// Either foot.
    Foot,
}

/// A chain of three parts: one of the four limbs, or the centre of the body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Section {
    /// The trunk, neck and head.
    Centre,
    /// The left upper arm, forearm and hand.
    LeftArm,
    /// The right upper arm, forearm and hand.
    RightArm,
    /// The left thigh, shin and foot.
    LeftLeg,
    /// The right thigh, shin and foot.
    RightLeg,
}

impl BodyPart {
    /// The number of parts.
    pub const COUNT: usize = 15;

    /// Every part, in the order of declaration.
    pub const ALL: [Self; Self::COUNT] = [
        Self::Trunk,
        Self::Neck,
        Self::Head,
        Self::LeftUpperArm,
        Self::LeftForearm,
        Self::LeftHand,
        Self::RightUpperArm,
        Self::RightForearm,
        Self::RightHand,
        Self::LeftThigh,
        Self::LeftShin,
        Self::LeftFoot,
        Self::RightThigh,
        Self::RightShin,
        Self::RightFoot,
    ];

    /// Returns the part of a bone that has this role. Toes are part of the foot, and any other role
    /// at which no part starts is part of the trunk.
    pub fn of_role(role: Role) -> Self {
        match role {
            Role::LeftToes => Self::LeftFoot,
            Role::RightToes => Self::RightFoot,
            _ => Self::ALL
                .into_iter()
                .find(|part| part.role() == role)
                .unwrap_or(Self::Trunk),
        }
    }

    /// Returns the part's index in [`Self::ALL`].
    pub fn index(self) -> usize {
        self as usize
    }

    /// Returns the role of the bone at which the part starts.
    pub fn role(self) -> Role {
        match self {
            Self::Trunk => Role::Hips,
            Self::Neck => Role::Neck,
            Self::Head => Role::Head,
            Self::LeftUpperArm => Role::LeftUpperArm,
            Self::LeftForearm => Role::LeftForearm,
            Self::LeftHand => Role::LeftHand,
            Self::RightUpperArm => Role::RightUpperArm,
            Self::RightForearm => Role::RightForearm,
            Self::RightHand => Role::RightHand,
            Self::LeftThigh => Role::LeftThigh,
            Self::LeftShin => Role::LeftShin,
            Self::LeftFoot => Role::LeftFoot,
            Self::RightThigh => Role::RightThigh,
            Self::RightShin => Role::RightShin,
            Self::RightFoot => Role::RightFoot,
        }
    }

    /// Returns what the part is, whichever side it is on.
    pub fn kind(self) -> PartKind {
        match self {
            Self::Trunk => PartKind::Trunk,
            Self::Neck => PartKind::Neck,
            Self::Head => PartKind::Head,
            Self::LeftUpperArm | Self::RightUpperArm => PartKind::UpperArm,
            Self::LeftForearm | Self::RightForearm => PartKind::Forearm,
            Self::LeftHand | Self::RightHand => PartKind::Hand,
            Self::LeftThigh | Self::RightThigh => PartKind::Thigh,
            Self::LeftShin | Self::RightShin => PartKind::Shin,
            Self::LeftFoot | Self::RightFoot => PartKind::Foot,
        }
    }

    /// Returns the limb that the part is in, or the centre.
    pub fn section(self) -> Section {
        match self {
            Self::Trunk | Self::Neck | Self::Head => Section::Centre,
            Self::LeftUpperArm | Self::LeftForearm | Self::LeftHand => Section::LeftArm,
            Self::RightUpperArm | Self::RightForearm | Self::RightHand => Section::RightArm,
            Self::LeftThigh | Self::LeftShin | Self::LeftFoot => Section::LeftLeg,
            Self::RightThigh | Self::RightShin | Self::RightFoot => Section::RightLeg,
        }
    }

    /// Returns the part that this one hangs from. The trunk has none.
    pub fn parent(self) -> Option<Self> {
        let [first, middle, _] = self.section().parts();
        match self.kind() {
            PartKind::Trunk => None,
            PartKind::UpperArm | PartKind::Thigh => Some(Self::Trunk),
            PartKind::Neck | PartKind::Forearm | PartKind::Shin => Some(first),
            PartKind::Head | PartKind::Hand | PartKind::Foot => Some(middle),
        }
    }

    /// Returns the next part outwards in the same section. An extremity has none.
    pub fn next_outwards(self) -> Option<Self> {
        let [_, middle, last] = self.section().parts();
        match self.kind() {
            PartKind::Trunk | PartKind::UpperArm | PartKind::Thigh => Some(middle),
            PartKind::Neck | PartKind::Forearm | PartKind::Shin => Some(last),
            PartKind::Head | PartKind::Hand | PartKind::Foot => None,
        }
    }

    /// Tells whether the part is in an arm or a leg.
    pub fn is_in_limb(self) -> bool {
        self.section() != Section::Centre
    }

    /// Tells whether the part is the head, a hand or a foot.
    pub fn is_extremity(self) -> bool {
        self.next_outwards().is_none()
    }

    /// Tells whether skin that one rig gives to this part may belong to `other` in another rig.
    /// That is so for neighbours, and for the trunk and the head, since a rig may have no neck.
    pub fn is_joined_to(self, other: Self) -> bool {
        let are_both_central = !self.is_in_limb() && !other.is_in_limb();
        let are_neighbours = self.parent() == Some(other) || other.parent() == Some(self);
        self == other || are_both_central || are_neighbours
    }
}

impl Section {
    /// Returns the section's parts, from the trunk outwards.
    pub fn parts(self) -> [BodyPart; 3] {
        use BodyPart::*;
        match self {
            Self::Centre => [Trunk, Neck, Head],
            Self::LeftArm => [LeftUpperArm, LeftForearm, LeftHand],
            Self::RightArm => [RightUpperArm, RightForearm, RightHand],
            Self::LeftLeg => [LeftThigh, LeftShin, LeftFoot],
            Self::RightLeg => [RightThigh, RightShin, RightFoot],
        }
    }
}

/// One value for each [`BodyPart`], which is also its index.
#[derive(Clone, Copy, Default)]
pub struct PerPart<T> {
    values: [T; BodyPart::COUNT],
}

impl<T> PerPart<T> {
    /// Makes the table by calling `value_of` for each part.
    pub fn from_fn(value_of: impl FnMut(BodyPart) -> T) -> Self {
        Self {
            values: BodyPart::ALL.map(value_of),
        }
    }

    /// Iterates over the values, in the order of [`BodyPart::ALL`].
    pub fn values(&self) -> std::slice::Iter<'_, T> {
        self.values.iter()
    }
}

impl<T> Index<BodyPart> for PerPart<T> {
    type Output = T;

    fn index(&self, part: BodyPart) -> &T {
        &self.values[part.index()]
    }
}

impl<T> IndexMut<BodyPart> for PerPart<T> {
    fn index_mut(&mut self, part: BodyPart) -> &mut T {
        &mut self.values[part.index()]
    }
}

/// A point's skin weights, summed by the part of each bone. They add up to 1.
pub type PartWeights = PerPart<f32>;

impl PartWeights {
    /// Returns the part with the most weight, or the first of several that are equal.
    pub fn dominant(&self) -> BodyPart {
        let mut dominant = BodyPart::Trunk;
        for part in BodyPart::ALL {
            if self[part] > self[dominant] {
                dominant = part;
            }
        }
        dominant
    }

    /// Returns the weight that two points have in common: 1 if they move alike, and 0 if they have
    /// no part in common.
    pub fn likeness(&self, other: &Self) -> f32 {
        let pairs = self.values().zip(other.values());
        pairs.map(|(a, b)| a.min(*b)).sum()
    }

    /// Tells whether the point is on a hand. Fingers are too fine to be matched or pushed with the
    /// cloth round them, so gloves have a pass of their own.
    pub fn is_hand(&self) -> bool {
        /// A point with less weight on the hand is on the wrist, and is tailored like a sleeve.
        const MIN_HAND_WEIGHT: f32 = 0.7;

        self.nonzero()
            .any(|(part, weight)| weight > MIN_HAND_WEIGHT && part.kind() == PartKind::Hand)
    }

    /// Iterates over the parts that have any weight, each with that weight.
    pub fn nonzero(&self) -> impl Iterator<Item = (BodyPart, f32)> + use<> {
        BodyPart::ALL
            .into_iter()
            .zip(self.values)
            .filter(|&(_, weight)| weight > 0.0)
    }
}
