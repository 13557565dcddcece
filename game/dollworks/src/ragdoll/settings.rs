//! A controller's settings as plain values, and the checks on them.

use crate::{
    math::{self, Vec3},
    physics::{Blast, BodySettings, Limb},
};
use fyrox::{
    core::{pool::Handle, reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*},
    scene::{
        collider::{BitMask, InteractionGroups},
        graph::Graph,
        node::Node,
    },
};
use strum_macros::{AsRefStr, EnumString, VariantNames};

/// A body with a smaller scale has no size to fall with.
const SMALLEST_SCALE: f32 = 1e-4;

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
    EnumString,
    VariantNames,
)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a203")]
#[non_exhaustive]
pub enum Freeze {
    #[default]
    AtRest,
    AfterDelay,
}

/// Weakens a limb, and those that hang from it.
#[derive(Clone, Debug, Default, PartialEq, Visit, Reflect, TypeUuidProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a208")]
#[visit(optional)]
#[non_exhaustive]
pub struct LimbStrength {
    /// A bone of the limb: a name, or a role such as LeftUpperArm.
    pub bone: String,
    /// How well it follows its pose: 1 fully, and at 0 it hangs.
    #[reflect(min_value = 0.0, max_value = 1.0, step = 0.1)]
    pub strength: f32,
}

impl LimbStrength {
    pub fn new(bone: impl ToString, strength: f32) -> Self {
        Self {
            bone: bone.to_string(),
            strength,
        }
    }
}

/// Each is the controller's field of that name.
pub(super) struct Settings<'a> {
    pub mass: f32,
    pub death_blast: Blast,
    pub variety: f32,
    pub seed: u64,
    pub muscle: f32,
    pub muscle_time: f32,
    pub death_clip: &'a str,
    pub strengths: &'a [LimbStrength],
    pub flinch_angle: f32,
    pub piles_up: bool,
    pub freeze: Freeze,
    pub delay: f32,
    pub time_limit: f32,
    pub max_drop: f32,
    pub get_up_time: f32,
    pub switch_off: &'a [Handle<Node>],
    pub friction: f32,
    pub group: BitMask,
    pub hits_groups: BitMask,
    pub hits_corpses: bool,
    pub hit_while_alive: bool,
    pub solver_passes: u32,
    pub limbs: &'a [Limb],
}

impl Settings<'_> {
    pub fn bodies(&self) -> BodySettings {
        let level = level(self.group, self.hits_groups);
        let others = if self.hits_corpses {
            self.group
        } else {
            BitMask::none()
        };
        let groups = InteractionGroups {
            filter: level.filter | others,
            ..level
        };
        BodySettings {
            mass: self.mass,
            friction: self.friction,
            level,
            groups,
        }
    }

    /// The Inspector's ranges do not bind a file or a game's code. `model` is the root of the body.
    pub fn check(&self, graph: &Graph, model: Handle<Node>) -> Result<(), String> {
        let ranges = [
            ("Mass", self.mass, 0.001..=100_000.0),
            ("Variety", self.variety, 0.0..=1.0),
            ("Muscle", self.muscle, 0.0..=1.0),
            ("Muscle Time", self.muscle_time, 0.1..=10.0),
            ("Flinch Angle", self.flinch_angle, 0.0..=60.0),
            ("Delay", self.delay, 0.0..=3600.0),
            ("Time Limit", self.time_limit, 0.0..=3600.0),
            ("Max Drop", self.max_drop, 0.0..=f32::INFINITY),
            ("Get Up Time", self.get_up_time, 0.0..=3600.0),
            ("Solver Passes", self.solver_passes as f32, 1.0..=16.0),
            ("Friction", self.friction, 0.0..=10.0),
        ];
        let world = math::world_transform(graph, model);
        let scales = Vec3::from_fn(|axis, _| world.column(axis).norm());
        if let Some((name, value, range)) = ranges
            .iter()
            .find(|(_, value, range)| !range.contains(value))
        {
            Err(format!(
                "its {name} is {value}. Use a number from {} to {}.",
                range.start(),
                range.end()
            ))
        } else if !(world.iter().all(|x| x.is_finite()) && scales.min() >= SMALLEST_SCALE) {
            Err("its scale is zero, or its transform is not a number. Give it a size before it falls.".into())
        } else if self.group == BitMask::none() {
            Err("its Group is empty, so limbs would hit nothing. Set one bit.".into())
        } else if math::ancestors(graph, model).any(|node| self.switch_off.contains(&node)) {
            Err(
                "Switch Off lists the character itself, or a node above it. Remove that entry."
                    .into(),
            )
        } else {
            Ok(())
        }
    }
}

pub(super) fn level(group: BitMask, hits_groups: BitMask) -> InteractionGroups {
    InteractionGroups::new(group, BitMask(hits_groups.0 & !group.0))
}
