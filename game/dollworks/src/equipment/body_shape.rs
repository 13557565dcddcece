//! Checks a look's body shape against the body, sets the body's height, and makes random shapes.
//!
//! A body shape has whole-number sliders (weight, muscle, height, head size and skin tone) and
//! blend shape weights. A value of 0 leaves the body as it was modelled.

use crate::{
    math::Vec3,
    problem::listed,
    skeleton::{Skeleton, height::set_height_factor},
};
use dollworks_core::{
    rig::{Rig, names},
    tailor::{Anatomy, BodyShape},
};
use fyrox::{core::rand::Rng, scene::graph::Graph};
use std::sync::Arc;

/// Takes out of the shape what this body cannot have. Returns a message for each removal.
pub(super) fn remove_unsupported(shape: &mut BodyShape, rig: &Arc<Rig>) -> Vec<String> {
    let mut faults = Vec::new();

    // The physique is the weight, muscle and head sliders. `Anatomy::of` measures the body for
    // them, and gives a reason if it cannot.
    let needs_anatomy = shape.changes_physique() || shape.tone != 0;
    if needs_anatomy && let Err(reason) = Anatomy::of(rig) {
        faults.push(format!(
            "it {reason}, so it takes no weight, muscle, head size or tone. Set those to 0."
        ));
        shape.weight = 0;
        shape.muscle = 0;
        shape.head = 0;
        shape.tone = 0;
    }

    if !shape.blend_shapes.is_empty() {
        let available: Vec<String> = rig
            .meshes()
            .flat_map(|mesh| rig.blend_shapes(mesh))
            .collect();
        for wanted in &shape.blend_shapes {
            if !contains_name(&available, &wanted.name) {
                faults.push(missing_blend_shape_message(&wanted.name, &available));
            }
        }
        shape
            .blend_shapes
            .retain(|wanted| contains_name(&available, &wanted.name));
    }

    faults
}

/// Scales the body to `factor` times its usual height. Its feet stay where they are.
pub(super) fn set_height(graph: &mut Graph, host: &Skeleton, factor: f32) {
    let feet = || Anatomy::of(&host.rig).map_or(Vec3::zeros(), |anatomy| anatomy.floor_point());
    set_height_factor(&mut graph[host.root()], factor, feet);
}

/// Gives each slider and blend shape a random value between its two limits. One whose limits are
/// both 0 keeps the value that it has in `shape`.
pub(super) fn randomize(
    mut shape: BodyShape,
    [min, max]: [&BodyShape; 2],
    random: &mut impl Rng,
) -> BodyShape {
    let slider_limits = min.sliders().into_iter().zip(max.sliders());
    for (name, (min_value, max_value)) in BodyShape::SLIDERS.into_iter().zip(slider_limits) {
        if let Some(value) = random_between(min_value, max_value, random) {
            shape = shape.with(name, value);
        }
    }

    for blend_shape in min.blend_shapes.iter().chain(&max.blend_shapes) {
        let name = &blend_shape.name;
        let min_percent = min.percent(name).unwrap_or(0);
        let max_percent = max.percent(name).unwrap_or(0);
        if let Some(percent) = random_between(min_percent, max_percent, random) {
            shape = shape.with_blend_shape(name, percent);
        }
    }

    shape
}

/// Draws a value between two inclusive limits, which may be in either order. Two limits of 0 mean
/// "not set", and draw nothing.
fn random_between(a: i32, b: i32, random: &mut impl Rng) -> Option<i32> {
    if a == 0 && b == 0 {
        return None;
    }
    Some(random.gen_range(a.min(b)..=a.max(b)))
}

/// Whether `wanted` is one of the names, in any spelling of the same words.
fn contains_name(available: &[String], wanted: &str) -> bool {
    available
        .iter()
        .any(|name| names::key(name) == names::key(wanted))
}

fn missing_blend_shape_message(name: &str, available: &[String]) -> String {
    if available.is_empty() {
        format!("its body has no blend shapes. Take \"{name}\" out of its shape.")
    } else {
        let choices = listed(available);
        format!("its body has no blend shape \"{name}\". Choose from {choices}.")
    }
}
