//! A character's gaze, its blinking and its expressions.
//!
//! An expression is some blend shapes (morph targets) that are set together. The host is the skeleton that
//! plays the clips.

use super::clip_set::ClipSet;
use crate::{
    character::Tick,
    import,
    math::{self, Vec3},
};
use dollworks_core::{
    animation::{Blinker, GazeState, Playback},
    problem::listed,
    rig::{
        FaceRig, ShapeWeight,
        face::{BLINK, Expression, LOOKS},
        names,
    },
};
use fyrox::{
    core::pool::Handle,
    scene::{graph::Graph, node::Node},
};
use std::sync::Arc;

/// The time in which an expression goes from none to full.
const FADE_SECONDS: f32 = 0.15;

/// What the game has asked of one character's face. That outlasts a change of body.
#[derive(Default)]
pub(super) struct Face {
    /// The point in the world that it is to look at.
    pub gaze_point: Option<Vec3>,
    gaze: GazeState,
    wanted: Vec<WantedExpression>,
    /// Whether `wanted` has to be looked up in the rig again.
    has_new_names: bool,
    /// What the present body's face can do.
    rig: Option<Arc<FaceRig>>,
    /// `None` for a face that cannot blink.
    eyelids: Option<Eyelids>,
}

/// An expression that shows, or has been asked for.
struct WantedExpression {
    name: String,
    /// Its index among the present face's expressions, if that has it.
    index: Option<usize>,
    /// The weight that it fades toward.
    goal: f32,
    weight: f32,
}

struct Eyelids {
    /// The index of the expression that shuts them.
    expression: usize,
    blinker: Blinker,
}

impl Face {
    /// Takes up the face of a new body.
    pub fn follow_body(&mut self, graph: &Graph, character: Handle<Node>, clip_set: &ClipSet) {
        let host = &clip_set.host;
        let declared = import::declared_expressions(&graph[host.root()]);
        let rig = FaceRig::of(&host.rig, declared);
        self.eyelids = rig.index_of(BLINK).map(|expression| Eyelids {
            expression,
            blinker: Blinker::new(character.index().into()),
        });
        self.rig = Some(rig);
        self.has_new_names = true;
    }

    /// The names of the present body's expressions.
    pub fn names(&self) -> Vec<String> {
        let expressions = self.rig.iter().flat_map(|rig| &rig.expressions);
        expressions
            .map(|expression| expression.name.clone())
            .collect()
    }

    /// Has an expression fade to a weight. One that is no number counts as 0.
    pub fn set_expression(&mut self, name: &str, weight: f32) {
        let goal = if weight > 0.0 { weight.min(1.0) } else { 0.0 };
        let is_same = |wanted: &&mut WantedExpression| {
            wanted.name == name || names::key(&wanted.name) == names::key(name)
        };
        if let Some(wanted) = self.wanted.iter_mut().find(is_same) {
            wanted.goal = goal;
        } else if goal > 0.0 {
            self.wanted.push(WantedExpression {
                name: name.into(),
                index: None,
                goal,
                weight: 0.0,
            });
            self.has_new_names = true;
        }
    }

    /// Has every expression fade out.
    pub fn clear_expressions(&mut self) {
        for wanted in &mut self.wanted {
            wanted.goal = 0.0;
        }
    }

    /// Looks the expressions up, if they or the body have changed. It then returns a message for each
    /// that the face lacks.
    pub fn look_up_expressions(&mut self) -> Option<Vec<String>> {
        let rig = self.rig.as_ref().filter(|_| self.has_new_names)?;
        self.has_new_names = false;
        for wanted in &mut self.wanted {
            wanted.index = rig.index_of(&wanted.name);
        }
        let complaint = |wanted: &WantedExpression| {
            let advice = match self.names() {
                names if names.is_empty() => "Its model has no blend shapes".into(),
                names => format!("Choose from {}", listed(names)),
            };
            format!("its face has no expression \"{}\". {advice}.", wanted.name)
        };
        Some(
            self.wanted
                .iter()
                .filter(|wanted| wanted.index.is_none())
                .map(complaint)
                .collect(),
        )
    }

    /// Moves on by `dt` seconds, and gives `playback` its gaze and its shapes. `head_freedom` tells how much
    /// of the head the clips leave to the gaze, from 0 to 1.
    pub fn advance(
        &mut self,
        tick: &Tick,
        clip_set: &ClipSet,
        blinks: bool,
        dt: f32,
        playback: &mut Playback,
        head_freedom: impl FnOnce() -> f32,
    ) {
        let Some(rig) = &self.rig else {
            return;
        };
        let shapes = &mut playback.face_shapes;

        if (self.gaze_point.is_some() || !self.gaze.is_idle())
            && let Some(metrics) = &clip_set.metrics
        {
            let world_to_upright = math::inverse(&clip_set.upright_to_world(tick.graph));
            let point = (self
                .gaze_point
                .map(|point| math::point(&world_to_upright, point)))
            .filter(math::is_finite);
            playback.gaze = self.gaze.advance(metrics, rig, point, dt);
        }
        if let Some(gaze) = &mut playback.gaze {
            gaze.weight *= head_freedom();
            let turn = gaze.eye_shape_weights();
            for (name, weight) in LOOKS.into_iter().zip([turn.x, -turn.x, turn.y, -turn.y]) {
                if let Some(expression) = rig
                    .expressions
                    .iter()
                    .find(|expression| expression.name == name)
                {
                    add_shapes(shapes, expression, weight);
                }
            }
        }

        let mut blink_freedom: f32 = 1.0;
        for wanted in &mut self.wanted {
            let max_step = dt / FADE_SECONDS;
            wanted.weight = wanted
                .goal
                .clamp(wanted.weight - max_step, wanted.weight + max_step);
            if let Some(index) = wanted.index {
                let expression = &rig.expressions[index];
                add_shapes(shapes, expression, wanted.weight);
                if expression.stops_blinking {
                    blink_freedom = blink_freedom.min(1.0 - wanted.weight);
                }
            }
        }
        let count = self.wanted.len();
        self.wanted
            .retain(|wanted| wanted.goal > 0.0 || wanted.weight > 0.0);
        self.has_new_names |= self.wanted.len() < count;

        if let Some(eyelids) = &mut self.eyelids {
            // A mesh leaves its batch while a shape has a weight, and a far blink would not be seen.
            let is_near = || {
                tick.shared
                    .lod
                    .interval(tick.graph, &clip_set.host.body_sphere())
                    == Some(1)
                    && clip_set.host.packed(tick.graph).is_none()
            };
            let closure = eyelids.blinker.advance(dt, || blinks && is_near());
            add_shapes(
                shapes,
                &rig.expressions[eyelids.expression],
                closure * blink_freedom,
            );
        }
    }
}

/// Adds an expression's shapes at a weight, unless that is 0 or less.
fn add_shapes(shapes: &mut Vec<ShapeWeight>, expression: &Expression, weight: f32) {
    if weight > 0.0 {
        shapes.extend(expression.shapes.iter().map(|shape| ShapeWeight {
            weight: shape.weight * weight,
            ..*shape
        }));
    }
}
