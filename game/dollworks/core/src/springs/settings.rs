//! What a designer sets for a chain, and the numbers that this gives the solver.
//!
//! A *joint* is one bone of a chain, and its *tail* is its far end. The *host* is the body that the
//! chain hangs from. A *human metre* is the length on this body that matches one metre on a body of
//! human size.

#[cfg(feature = "fyrox")]
use crate::inspectable::*;
use crate::{cache, math::Vec3};
use std::hash::{Hash, Hasher};
use strum_macros::{AsRefStr, Display, EnumString, VariantNames};

/// The gravity that the presets are tuned for, in metres per second squared.
pub const GRAVITY: f32 = 9.81;

/// The largest multiplier that a [`Spring`] may have.
const MAX_MULTIPLIER: f32 = 10.0;

/// The widest cone that a [`Spring`] may have, in degrees. It allows every direction.
const MAX_CONE_DEGREES: f32 = 180.0;

/// A ready-made way for a chain to swing.
// Variants are saved by position, so add new ones only at the end.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, AsRefStr, Display, EnumString, VariantNames,
)]
#[cfg_attr(feature = "fyrox", derive(Visit, Reflect, TypeUuidProvider))]
#[cfg_attr(
    feature = "fyrox",
    type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0aa01")
)]
#[non_exhaustive]
pub enum SpringPreset {
    /// The settings of a VRM file, or else the preset that suits the chain.
    #[default]
    Automatic,
    /// It does not swing.
    Rigid,
    /// For hair and braids. It is soft, and swings widely.
    Hair,
    /// For capes, scarves and sleeves. It is the softest, and catches the most wind.
    Cloth,
    /// For cloth that hangs all round the hips. It is well damped, and the legs lift it.
    Skirt,
    /// For tails. It is firm, and bends little at each joint.
    Tail,
    /// For ears and wings. It holds its shape on a corpse too.
    Stiff,
}

/// Settings for some chains. Each number multiplies that of the preset.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "fyrox", derive(Visit, Reflect, TypeUuidProvider))]
#[cfg_attr(
    feature = "fyrox",
    type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0aa02")
)]
#[cfg_attr(feature = "fyrox", visit(optional))]
#[non_exhaustive]
pub struct Spring {
    /// A bone's name, or a word in several names. The settings apply to those bones and all under
    /// them. If it is empty, they apply to all chains.
    pub bone: String,
    /// How it moves before the numbers below change that.
    pub preset: SpringPreset,
    /// How strongly it returns to its shape, as a multiple of the preset's.
    #[cfg_attr(
        feature = "fyrox",
        reflect(min_value = 0.0, max_value = 10.0, step = 0.1)
    )]
    pub stiffness: f32,
    /// How soon a swing dies away, as a multiple of the preset's.
    #[cfg_attr(
        feature = "fyrox",
        reflect(min_value = 0.0, max_value = 10.0, step = 0.1)
    )]
    pub drag: f32,
    /// How strongly it hangs down, as a multiple of the preset's.
    #[cfg_attr(
        feature = "fyrox",
        reflect(min_value = 0.0, max_value = 10.0, step = 0.1)
    )]
    pub gravity: f32,
    /// How much the air pushes it, in a wind or on the move, as a multiple of the preset's.
    #[cfg_attr(
        feature = "fyrox",
        reflect(min_value = 0.0, max_value = 10.0, step = 0.1)
    )]
    pub wind: f32,
    /// The most that one joint bends by itself, in degrees. 0 takes the preset's.
    #[cfg_attr(
        feature = "fyrox",
        reflect(min_value = 0.0, max_value = 180.0, step = 5.0)
    )]
    pub cone: f32,
}

impl Default for Spring {
    fn default() -> Self {
        Self::new("", SpringPreset::Automatic)
    }
}

impl Spring {
    /// Settings that give `preset`, unchanged, to the bones that `bone` names.
    pub fn new(bone: &str, preset: SpringPreset) -> Self {
        Self {
            bone: bone.into(),
            preset,
            stiffness: 1.0,
            drag: 1.0,
            gravity: 1.0,
            wind: 1.0,
            cone: 0.0,
        }
    }

    /// Checks that each number is in range, and says what is wrong with the first that is not.
    ///
    /// The Inspector has the same ranges, but a file or a game's code can set any value.
    pub fn check(&self) -> Result<(), String> {
        let ranges = [
            ("Stiffness", self.stiffness, MAX_MULTIPLIER),
            ("Drag", self.drag, MAX_MULTIPLIER),
            ("Gravity", self.gravity, MAX_MULTIPLIER),
            ("Wind", self.wind, MAX_MULTIPLIER),
            ("Cone", self.cone, MAX_CONE_DEGREES),
        ];
        for (name, value, max) in ranges {
            if !(0.0..=max).contains(&value) {
                return Err(format!(
                    "its {name} is {value}. Use a number from 0 to {max}."
                ));
            }
        }
        Ok(())
    }
}

impl Hash for Spring {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.bone, self.preset).hash(hasher);
        cache::hash_floats(
            [
                self.stiffness,
                self.drag,
                self.gravity,
                self.wind,
                self.cone,
            ],
            hasher,
        );
    }
}

/// The solver's numbers for one joint.
///
/// Lengths are in the host model's units, and forces are accelerations.
#[derive(Clone, Debug)]
pub struct Tuning {
    /// The preset that the numbers come from, or `Automatic` if they come from a VRM file.
    pub preset: SpringPreset,
    /// The force that pulls the tail along the joint's rest direction.
    pub stiffness: f32,
    /// The force with which a scene gravity of [`GRAVITY`] pulls the tail. The solver cancels it on
    /// an upright body, so that the chain keeps its modelled shape there.
    pub gravity_acceleration: f32,
    /// The constant force that a VRM file gives as its gravity, in world space.
    pub vrm_gravity: Vec3,
    /// The fraction of its speed that the tail loses in one step.
    pub drag: f32,
    /// The fraction of the drag that acts against the air. The rest acts against the body.
    pub air_drag_fraction: f32,
    /// The largest angle from its rest direction that the joint swings to, in radians.
    pub max_swing_radians: f32,
    /// Whether the joint goes slack on a limp body.
    pub slackens: bool,
}

impl Tuning {
    /// The numbers of a preset, or `None` for `Automatic` and `Rigid`, which have none.
    ///
    /// `chain_length` is in human metres, and `metre` is a human metre in the model's units.
    pub fn of_preset(preset: SpringPreset, chain_length: f32, metre: f32) -> Option<Self> {
        /// The presets are tuned for a chain of this length, in human metres.
        const USUAL_LENGTH: f32 = 0.4;
        /// These bound the correction for a very long chain, and for a very short one.
        const MIN_SHORTNESS: f32 = 0.8;
        const MAX_SHORTNESS: f32 = 2.0;

        // The stiffness here is a multiple of gravity.
        let [stiffness, drag, air_fraction, cone_degrees] = match preset {
            SpringPreset::Automatic | SpringPreset::Rigid => return None,
            SpringPreset::Hair => [0.6, 0.17, 0.17, 60.0],
            SpringPreset::Cloth => [0.25, 0.18, 0.25, 75.0],
            SpringPreset::Skirt => [1.0, 0.25, 0.06, 45.0],
            SpringPreset::Tail => [2.5, 0.2, 0.08, 35.0],
            SpringPreset::Stiff => [10.0, 0.3, 0.05, 15.0],
        };

        // A short chain swings faster, so it needs more stiffness and drag to swing no further.
        let shortness = (USUAL_LENGTH / chain_length)
            .sqrt()
            .clamp(MIN_SHORTNESS, MAX_SHORTNESS);
        Some(Self {
            preset,
            stiffness: stiffness * shortness * shortness * GRAVITY * metre,
            gravity_acceleration: GRAVITY * metre,
            vrm_gravity: Vec3::zeros(),
            drag: drag * shortness.max(1.0),
            air_drag_fraction: air_fraction,
            max_swing_radians: f32::to_radians(cone_degrees),
            slackens: preset != SpringPreset::Stiff,
        })
    }

    /// Applies the multipliers and the cone of a designer's settings.
    pub fn adjusted_by(self, spring: &Spring) -> Self {
        Self {
            stiffness: self.stiffness * spring.stiffness,
            gravity_acceleration: self.gravity_acceleration * spring.gravity,
            vrm_gravity: self.vrm_gravity * spring.gravity,
            drag: (self.drag * spring.drag).min(1.0),
            air_drag_fraction: (self.air_drag_fraction * spring.wind).min(1.0),
            max_swing_radians: if spring.cone > 0.0 {
                spring.cone.to_radians()
            } else {
                self.max_swing_radians
            },
            ..self
        }
    }
}

impl Hash for Tuning {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Self {
            preset,
            stiffness,
            gravity_acceleration,
            vrm_gravity,
            drag,
            air_drag_fraction,
            max_swing_radians,
            slackens,
        } = *self;
        (preset, slackens).hash(hasher);
        cache::hash_floats(
            [
                stiffness,
                gravity_acceleration,
                drag,
                air_drag_fraction,
                max_swing_radians,
            ],
            hasher,
        );
        cache::hash_floats(vrm_gravity.iter().copied(), hasher);
    }
}
