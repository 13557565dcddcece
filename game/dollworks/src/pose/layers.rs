//! The first stage of the pipeline: it lays flat clips over each other, and then puts the feet on the ground.

use super::{
    buffer::{LOCALS, LocalPose, Pose},
    figure::Figure,
    flat::Flat,
    footwork::{Feet, Footing},
    frame::Frame,
};
use crate::{
    math::{self, Mat4, Quat},
    rig::{Rig, Role},
};
use fyrox::{
    graph::SceneGraph,
    scene::{graph::Graph, mesh::Mesh},
};
use std::sync::Arc;

pub(crate) struct Layer {
    pub clip: Arc<Flat>,
    pub time: f32,
    /// How much of what is under it it replaces, from 0 to 1.
    pub weight: f32,
    pub part: Part,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Part {
    /// What the clip does not key goes back to the source pose.
    Whole,
    /// This bone and those under it, as far as the clip keys them.
    From(usize),
    /// The same, but it faces as in the clip, however the hips under it swing.
    Steady(usize),
}

/// The stage's input for one tick.
#[derive(Default)]
pub(crate) struct Playback {
    /// The lowest first.
    pub layers: Vec<Layer>,
    pub figure: Option<Arc<Figure>>,
    /// A turn of the chest, in upright space.
    pub lean: Option<Quat>,
    pub footing: Option<Footing>,
}

/// The blend shapes that clips have moved: a mesh, a shape, and its weight before that.
pub(super) type MovedShapes = Vec<(usize, usize, f32)>;

impl Playback {
    /// From the last one that hides all under it.
    pub(super) fn shown(&self) -> &[Layer] {
        let covering = self
            .layers
            .iter()
            .rposition(|layer| layer.part == Part::Whole && layer.weight >= 1.0);
        &self.layers[covering.unwrap_or(0)..]
    }

    pub(super) fn apply(&self, graph: &Graph, pose: &mut Pose, feet: &mut Feet, now: f32) {
        let (rig, copy) = (pose.skeleton.rig.clone(), || {
            LOCALS.with(|own| own.take(pose.locals().iter().copied()))
        });
        let root = self
            .figure
            .as_ref()
            .map_or(Mat4::identity(), |figure| figure.upright);
        let [mut frame, mut above] = [(); 2].map(|()| Frame {
            rig: &rig,
            root,
            locals: copy(),
        });
        for (place, layer) in self.shown().iter().enumerate() {
            match place == 0 && layer.part == Part::Whole && layer.weight >= 1.0 {
                true => layer.clip.pose(layer.time, &mut frame.locals),
                false => lay(layer, pose.locals(), &mut above, &mut frame),
            }
        }
        if let (Some(lean), Some(&chest)) = (self.lean, rig.humanoid.spine().last()) {
            frame.turn(chest, lean);
        }
        if let (Some(figure), Some(footing)) = (&self.figure, &self.footing) {
            let to_world = pose.world(0) * math::inverse(&root);
            feet.plant(graph, figure, footing, to_world, &mut frame, now);
        }
        for (bone, &local) in frame.locals.iter().enumerate() {
            if local != pose.local(bone) && local.is_finite() {
                pose.set_local(bone, local);
            }
        }
        [above, frame]
            .into_iter()
            .for_each(|own| LOCALS.with(|spare| spare.give_back(own.locals)));
    }
}

/// `above` is room for the layer's own pose.
fn lay(layer: &Layer, source: &[LocalPose], above: &mut Frame, frame: &mut Frame) {
    let steady = if let Part::Steady(top) = layer.part {
        above.locals.copy_from_slice(source);
        layer.clip.pose(layer.time, &mut above.locals);
        let [from, mut to] = [&*frame, &*above].map(|frame| math::rotation(&frame.matrix(top)));
        // The hips that an overlay leaves out stand as they were bound. A file may rest in any pose.
        if let Some(hips) = frame.rig.bones[top]
            .parent
            .filter(|&hips| !layer.clip.turns(hips))
        {
            to = math::rotation(
                &(frame.root * frame.rig.bones[hips].bind * above.locals[top].matrix()),
            );
        }
        Some((top, math::blend(from, to, layer.weight)))
    } else {
        None
    };
    above.locals.copy_from_slice(if layer.part == Part::Whole {
        source
    } else {
        &frame.locals
    });
    layer.clip.pose(layer.time, &mut above.locals);
    for (bone, (local, above)) in frame.locals.iter_mut().zip(&above.locals).enumerate() {
        if local != above && is_in(frame.rig, bone, layer.part) {
            *local = if layer.weight < 1.0 {
                local.lerp(above, layer.weight)
            } else {
                *above
            };
        }
    }
    steady
        .into_iter()
        .for_each(|(top, rotation)| frame.turn_to(top, rotation));
}

fn is_in(rig: &Rig, bone: usize, part: Part) -> bool {
    let (Part::From(top) | Part::Steady(top)) = part else {
        return true;
    };
    // A Biped's legs hang on its spine.
    let is_thigh = |own| {
        [Role::LeftThigh, Role::RightThigh]
            .map(|role| rig.humanoid.bone(role))
            .contains(&Some(own))
    };
    let is_spine = rig.humanoid.spine().contains(&top);
    rig.upwards(bone)
        .take_while(|&own| !(is_spine && is_thigh(own)))
        .any(|own| own == top)
}

pub(super) fn move_shapes(
    graph: &mut Graph,
    pose: &Pose,
    layers: &[Layer],
    moved: &mut MovedShapes,
) {
    let mut weights: Vec<_> = moved.iter().map(|&(.., source)| (source, false)).collect();
    let node = |mesh: usize| pose.skeleton.nodes[mesh];
    for layer in layers {
        let below = weights.clone();
        if layer.part == Part::Whole {
            weights
                .iter_mut()
                .zip(&*moved)
                .for_each(|(own, moved)| own.0 += (moved.2 - own.0) * layer.weight);
        }
        for (mesh, shape, weight) in layer.clip.shapes(layer.time) {
            let Some(own) = graph
                .try_get_of_type::<Mesh>(node(mesh))
                .ok()
                .and_then(|own| own.blend_shapes().get(shape))
            else {
                continue;
            };
            let place = moved
                .iter()
                .position(|moved| (moved.0, moved.1) == (mesh, shape))
                .unwrap_or_else(|| {
                    moved.push((mesh, shape, own.weight));
                    weights.push((own.weight, false));
                    moved.len() - 1
                });
            let from = below.get(place).map_or(moved[place].2, |below| below.0);
            weights[place] = (from + (weight - from) * layer.weight, true);
        }
    }
    let mut weights = weights.into_iter();
    moved.retain(|&(mesh, shape, _)| {
        let (weight, is_keyed) = weights.next().unwrap_or_default();
        let mesh = graph.try_get_mut_of_type::<Mesh>(node(mesh)).ok();
        mesh.and_then(|mesh| mesh.blend_shapes_mut().get_mut(shape))
            .map(|own| own.weight = weight)
            .is_some()
            && is_keyed
    });
}
