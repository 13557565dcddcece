//! What a designer sets for a chain, and the numbers that this gives the solver.

use crate::math::Vec3;
use fyrox::core::{reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*};
use strum_macros::{AsRefStr, Display, EnumString, VariantNames};

/// In metres per second squared.
pub(super) const GRAVITY: f32 = 9.81;

// Saved by position: only append.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Visit,
    Reflect,
    TypeUuidProvider,
    AsRefStr,
    Display,
    EnumString,
    VariantNames,
)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0aa01")]
#[non_exhaustive]
pub enum SpringPreset {
    /// A VRM file's own settings, or else the preset that suits the chain.
    #[default]
    Automatic,
    /// It does not swing.
    Rigid,
    Hair,
    Cloth,
    Skirt,
    Tail,
    /// For ears and wings. It holds its shape on a corpse too.
    Stiff,
}

/// Settings for some chains. Each number multiplies that of the preset.
#[derive(Clone, Debug, PartialEq, Visit, Reflect, TypeUuidProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0aa02")]
#[visit(optional)]
#[non_exhaustive]
pub struct Spring {
    /// A bone's name, or a word in several names. It is for those bones and all under them. Empty is for all chains.
    pub bone: String,
    /// How it moves before the numbers below change that.
    pub preset: SpringPreset,
    /// How strongly it returns to its shape, in times the preset's.
    #[reflect(min_value = 0.0, max_value = 10.0, step = 0.1)]
    pub stiffness: f32,
    /// How soon a swing dies away, in times the preset's.
    #[reflect(min_value = 0.0, max_value = 10.0, step = 0.1)]
    pub drag: f32,
    /// How strongly it hangs down, in times the preset's.
    #[reflect(min_value = 0.0, max_value = 10.0, step = 0.1)]
    pub gravity: f32,
    /// How much the air pushes it, in a wind or on the move, in times the preset's.
    #[reflect(min_value = 0.0, max_value = 10.0, step = 0.1)]
    pub wind: f32,
    /// The most that one joint bends by itself, in degrees. 0 takes the preset's.
    #[reflect(min_value = 0.0, max_value = 180.0, step = 5.0)]
    pub cone: f32,
}

impl Default for Spring {
    fn default() -> Self {
        Self::new("", SpringPreset::Automatic)
    }
}

impl Spring {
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

    /// The Inspector's ranges do not bind a file or a game's code.
    pub(super) fn check(&self) -> Result<(), String> {
        let values = [
            ("Stiffness", self.stiffness, 10.0),
            ("Drag", self.drag, 10.0),
            ("Gravity", self.gravity, 10.0),
            ("Wind", self.wind, 10.0),
            ("Cone", self.cone, 180.0),
        ];
        match values
            .iter()
            .find(|(_, value, most)| !(0.0..=*most).contains(value))
        {
            Some((name, value, most)) => Err(format!(
                "its {name} is {value}. Use a number from 0 to {most}."
            )),
            None => Ok(()),
        }
    }
}

/// For one joint. Lengths are in the host model's units, and forces are accelerations.
#[derive(Clone, Debug)]
pub(super) struct Tuning {
    /// `Automatic` for one from a VRM file.
    pub preset: SpringPreset,
    pub stiffness: f32,
    /// The scene's gravity pulls with this. The joint is bent against it, so that upright it is as it was modelled.
    pub weight: f32,
    /// A VRM's gravity, in the world.
    pub pull: Vec3,
    /// The share of its speed that it loses in a step.
    pub drag: f32,
    /// The share of the drag that is against the air. The rest is against the body.
    pub air: f32,
    /// In radians.
    pub cone: f32,
    /// Whether it goes slack on a limp body.
    pub slackens: bool,
}

impl Tuning {
    /// `length` is the chain's in metres on a body of human size, and `size` such a metre in the model.
    pub fn of(preset: SpringPreset, length: f32, size: f32) -> Option<Self> {
        /// The presets are for a chain of this length.
        const USUAL: f32 = 0.4;
        let [stiffness, drag, air, cone] = match preset {
            SpringPreset::Automatic | SpringPreset::Rigid => return None,
            SpringPreset::Hair => [0.6, 0.17, 0.17, 60.0],
            SpringPreset::Cloth => [0.25, 0.18, 0.25, 75.0],
            SpringPreset::Skirt => [1.0, 0.25, 0.06, 45.0],
            SpringPreset::Tail => [2.5, 0.2, 0.08, 35.0],
            SpringPreset::Stiff => [10.0, 0.3, 0.05, 15.0],
        };
        // A short chain swings faster, so it needs more of both to swing no further.
        let shortness = (USUAL / length).sqrt().clamp(0.8, 2.0);
        Some(Self {
            preset,
            stiffness: stiffness * shortness * shortness * GRAVITY * size,
            weight: GRAVITY * size,
            pull: Vec3::zeros(),
            drag: drag * shortness.max(1.0),
            air,
            cone: f32::to_radians(cone),
            slackens: preset != SpringPreset::Stiff,
        })
    }

    pub fn times(self, spring: &Spring) -> Self {
        Self {
            stiffness: self.stiffness * spring.stiffness,
            weight: self.weight * spring.gravity,
            pull: self.pull * spring.gravity,
            drag: (self.drag * spring.drag).min(1.0),
            air: (self.air * spring.wind).min(1.0),
            cone: if spring.cone > 0.0 {
                spring.cone.to_radians()
            } else {
                self.cone
            },
            ..self
        }
    }
}
