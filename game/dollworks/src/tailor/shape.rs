//! The [`BodyShape`] of a look.

use crate::{math, rig::names};
use fyrox::{
    core::{
        pool::Handle, reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    scene::{graph::Graph, node::Node},
};
use serde::{Deserialize, Serialize};

/// Each slider goes from -100 to 100, and 0 is the body as it was made.
#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Visit,
    Reflect,
    TypeUuidProvider,
    Serialize,
    Deserialize,
)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a309")]
#[visit(optional)]
#[serde(default)]
#[non_exhaustive]
pub struct BodyShape {
    /// From thin at -100 to stout at 100.
    #[reflect(min_value = -100.0, max_value = 100.0, step = 10.0)]
    pub weight: i32,
    /// From slight at -100 to brawny at 100.
    #[reflect(min_value = -100.0, max_value = 100.0, step = 10.0)]
    pub muscle: i32,
    /// From 15% shorter at -100 to 15% taller at 100.
    #[reflect(min_value = -100.0, max_value = 100.0, step = 10.0)]
    pub height: i32,
    /// From 25% smaller at -100 to 25% larger at 100.
    #[reflect(min_value = -100.0, max_value = 100.0, step = 10.0)]
    pub head: i32,
    /// From pale at -100 to dark at 100. 0 is the body's own.
    #[reflect(min_value = -100.0, max_value = 100.0, step = 10.0)]
    pub tone: i32,
    /// The body's own blend shapes. Those that are listed are baked in, and can no longer be animated.
    pub blend_shapes: Vec<BlendShapeWeight>,
}

#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Visit,
    Reflect,
    TypeUuidProvider,
    Serialize,
    Deserialize,
)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a30a")]
#[visit(optional)]
#[serde(default)]
#[non_exhaustive]
pub struct BlendShapeWeight {
    /// Its name in the model.
    pub name: String,
    /// 100 is the whole shape.
    #[reflect(min_value = -100.0, max_value = 100.0, step = 10.0)]
    pub percent: i32,
}

impl BodyShape {
    /// The sliders' names, as a look's text has them.
    pub const SLIDERS: [&str; 5] = ["weight", "muscle", "height", "head", "tone"];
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
        match Self::SLIDERS.iter().position(|&own| own == name) {
            Some(place) => *sliders[place] = value,
            None => return self.with_blend_shape(&name, value),
        }
        self
    }

    /// For a blend shape that has a slider's name too.
    pub fn with_blend_shape(mut self, name: &str, percent: i32) -> Self {
        self.blend_shapes
            .retain(|own| names::key(&own.name) != names::key(name));
        self.blend_shapes.push(BlendShapeWeight {
            name: name.trim().to_lowercase(),
            percent,
        });
        self.blend_shapes.sort_by(|a, b| a.name.cmp(&b.name));
        self
    }

    /// In the order of [`Self::SLIDERS`].
    pub fn sliders(&self) -> [i32; 5] {
        [self.weight, self.muscle, self.height, self.head, self.tone]
    }

    /// Whether it leaves the body as it was made.
    pub fn is_plain(&self) -> bool {
        *self == Self::default()
    }

    /// The error names the first value that is past its limit.
    pub(crate) fn check(&self) -> Result<(), String> {
        let shapes = self
            .blend_shapes
            .iter()
            .map(|own| (own.name.as_str(), own.percent));
        let mut all = Self::SLIDERS.into_iter().zip(self.sliders()).chain(shapes);
        all.find(|own| !(-Self::LIMIT..=Self::LIMIT).contains(&own.1))
            .map_or(Ok(()), |(name, value)| {
                Err(format!("{name} is {value}, and must be from -100 to 100"))
            })
    }

    /// The same shape with no height or tone, since those do not move the skin against the bones.
    pub(crate) fn build(&self) -> Self {
        Self {
            height: 0,
            tone: 0,
            ..self.clone()
        }
    }

    /// The factor by which the whole body is scaled.
    pub(crate) fn scale(&self) -> f32 {
        1.0 + 0.15 * share(self.height)
    }

    pub(crate) fn changes_build(&self) -> bool {
        [self.weight, self.muscle, self.head] != [0; 3]
    }

    pub(crate) fn percent(&self, blend_shape: &str) -> Option<i32> {
        self.blend_shapes
            .iter()
            .find(|own| names::key(&own.name) == names::key(blend_shape))
            .map(|own| own.percent)
    }

    /// From -1 to 1, if the blend shape is listed.
    pub(crate) fn blend_shape(&self, name: &str) -> Option<f32> {
        self.percent(name).map(share)
    }

    /// The shape that a script at or above a model's root provides as a component.
    pub(crate) fn above(graph: &Graph, root: Handle<Node>) -> Option<&Self> {
        let provided = |node: Handle<Node>| {
            graph[node].try_get_script_component::<InheritableVariable<Self>>()
        };
        math::ancestors(graph, root)
            .find_map(provided)
            .map(|shape| &**shape)
    }
}

/// A slider's value, from -1 to 1.
pub(super) fn share(value: i32) -> f32 {
    (value as f32 / BodyShape::LIMIT as f32).clamp(-1.0, 1.0)
}
