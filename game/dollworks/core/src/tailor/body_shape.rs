//! The [`BodyShape`] of a look: its sliders and blend shapes, as data that can be saved.
//!
//! A *look* is the saved description of one character's appearance.

#[cfg(feature = "fyrox")]
use crate::inspectable::*;
use crate::rig::names;
use serde::{Deserialize, Serialize};

/// The fraction by which the whole body grows at the end of the height slider.
const MAX_HEIGHT_GROWTH: f32 = 0.15;

/// The sliders and blend shapes that change a body. Each slider goes from -100 to 100, and 0 is the
/// body as it was made.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "fyrox", derive(Visit, Reflect, TypeUuidProvider))]
#[cfg_attr(
    feature = "fyrox",
    type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a309")
)]
#[cfg_attr(feature = "fyrox", visit(optional))]
#[serde(default)]
pub struct BodyShape {
    /// The body's weight, from thin at -100 to stout at 100.
    #[cfg_attr(feature = "fyrox", reflect(min_value = -100.0, max_value = 100.0, step = 10.0))]
    pub weight: i32,
    /// The body's muscle, from slight at -100 to brawny at 100.
    #[cfg_attr(feature = "fyrox", reflect(min_value = -100.0, max_value = 100.0, step = 10.0))]
    pub muscle: i32,
    /// The body's height, from 15% shorter at -100 to 15% taller at 100.
    #[cfg_attr(feature = "fyrox", reflect(min_value = -100.0, max_value = 100.0, step = 10.0))]
    pub height: i32,
    /// The head's size, from 25% smaller at -100 to 25% larger at 100.
    #[cfg_attr(feature = "fyrox", reflect(min_value = -100.0, max_value = 100.0, step = 10.0))]
    pub head: i32,
    /// The skin tone, from pale at -100 to dark at 100. 0 is the tone that the body was made with.
    #[cfg_attr(feature = "fyrox", reflect(min_value = -100.0, max_value = 100.0, step = 10.0))]
    pub tone: i32,
    /// The blend shapes of the body's model. Those that are listed are baked in, and can no longer
    /// be animated.
    pub blend_shapes: Vec<BlendShapeWeight>,
}

/// The strength of one blend shape (morph target) in a [`BodyShape`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "fyrox", derive(Visit, Reflect, TypeUuidProvider))]
#[cfg_attr(
    feature = "fyrox",
    type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a30a")
)]
#[cfg_attr(feature = "fyrox", visit(optional))]
#[serde(default)]
#[non_exhaustive]
pub struct BlendShapeWeight {
    /// The blend shape's name in the model.
    pub name: String,
    /// The strength, from -100 to 100. 100 is the whole shape.
    #[cfg_attr(feature = "fyrox", reflect(min_value = -100.0, max_value = 100.0, step = 10.0))]
    pub percent: i32,
}

impl BodyShape {
    /// The sliders' names, as a look's text has them.
    pub const SLIDERS: [&str; 5] = ["weight", "muscle", "height", "head", "tone"];

    /// The largest value of a slider or a blend shape. The smallest is its negative.
    pub const LIMIT: i32 = 100;

    /// Sets one of [`Self::SLIDERS`]. Any other name is that of a blend shape.
    pub fn with(mut self, name: &str, value: i32) -> Self {
        let name = name.trim().to_lowercase();
        let sliders = [
            &mut self.weight,
            &mut self.muscle,
            &mut self.height,
            &mut self.head,
            &mut self.tone,
        ];
        match Self::SLIDERS.iter().position(|&slider| slider == name) {
            Some(index) => *sliders[index] = value,
            None => return self.with_blend_shape(&name, value),
        }
        self
    }

    /// Sets a blend shape, even one that has a slider's name.
    pub fn with_blend_shape(mut self, name: &str, percent: i32) -> Self {
        // A name's key is the same for all its spellings.
        self.blend_shapes
            .retain(|listed| names::key(&listed.name) != names::key(name));
        self.blend_shapes.push(BlendShapeWeight {
            name: name.trim().to_lowercase(),
            percent,
        });
        self.blend_shapes.sort_by(|a, b| a.name.cmp(&b.name));
        self
    }

    /// Returns the sliders' values, in the order of [`Self::SLIDERS`].
    pub fn sliders(&self) -> [i32; 5] {
        [self.weight, self.muscle, self.height, self.head, self.tone]
    }

    /// Tells whether the shape leaves the body as it was made.
    pub fn is_plain(&self) -> bool {
        *self == Self::default()
    }

    /// Checks that all values are within [`Self::LIMIT`]. The error names the first that is not.
    pub fn check(&self) -> Result<(), String> {
        let sliders = Self::SLIDERS.into_iter().zip(self.sliders());
        let blend_shapes = self
            .blend_shapes
            .iter()
            .map(|listed| (listed.name.as_str(), listed.percent));
        for (name, value) in sliders.chain(blend_shapes) {
            if !(-Self::LIMIT..=Self::LIMIT).contains(&value) {
                return Err(format!("{name} is {value}, and must be from -100 to 100"));
            }
        }
        Ok(())
    }

    /// Returns the same shape with no height or tone, since those do not move the skin against the
    /// bones.
    pub fn without_height_and_tone(&self) -> Self {
        Self {
            height: 0,
            tone: 0,
            ..self.clone()
        }
    }

    /// Returns the factor by which the height slider scales the whole body.
    pub fn scale(&self) -> f32 {
        1.0 + MAX_HEIGHT_GROWTH * slider_fraction(self.height)
    }

    /// Tells whether any of the weight, muscle and head sliders is set.
    pub fn changes_physique(&self) -> bool {
        [self.weight, self.muscle, self.head] != [0; 3]
    }

    /// Returns a blend shape's strength in percent, if it is listed.
    pub fn percent(&self, blend_shape: &str) -> Option<i32> {
        self.blend_shapes
            .iter()
            .find(|listed| names::key(&listed.name) == names::key(blend_shape))
            .map(|listed| listed.percent)
    }

    /// Returns a blend shape's weight from -1 to 1, if it is listed.
    pub fn blend_shape(&self, name: &str) -> Option<f32> {
        self.percent(name).map(slider_fraction)
    }
}

/// Converts a slider's value to a fraction from -1 to 1.
pub fn slider_fraction(value: i32) -> f32 {
    (value as f32 / BodyShape::LIMIT as f32).clamp(-1.0, 1.0)
}
