//! Checks a look's body shape against the body, and gives the body its height.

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

/// Takes out of the shape what this body cannot have, and says why.
pub(super) fn confine(shape: &mut BodyShape, rig: &Arc<Rig>) -> Vec<String> {
    let mut faults = Vec::new();
    if (shape.changes_physique() || shape.tone != 0)
        && let Err(why) = Anatomy::of(rig)
    {
        faults.push(format!(
            "it {why}, so it takes no weight, muscle, head size or tone. Set those to 0."
        ));
        (shape.weight, shape.muscle, shape.head, shape.tone) = (0, 0, 0, 0);
    }
    let known = std::cell::LazyCell::new(|| {
        rig.meshes()
            .flat_map(|mesh| rig.blend_shapes(mesh))
            .collect::<Vec<_>>()
    });
    shape.blend_shapes.retain(|own| {
        let is_known = known
            .iter()
            .any(|name| names::key(name) == names::key(&own.name));
        let fault = || match known.is_empty() {
            true => format!(
                "its body has no blend shapes. Take \"{}\" out of its shape.",
                own.name
            ),
            false => {
                format!(
                    "its body has no blend shape \"{}\". Choose from {}.",
                    own.name,
                    listed(&*known)
                )
            }
        };
        faults.extend((!is_known).then(fault));
        is_known
    });
    faults
}

pub(super) fn set_height(graph: &mut Graph, host: &Skeleton, factor: f32) {
    let feet = || Anatomy::of(&host.rig).map_or(Vec3::zeros(), |body| body.feet());
    set_height_factor(&mut graph[host.root()], factor, feet);
}

/// A value whose limits are both 0 stays as it is in `shape`.
pub(super) fn roll(
    mut shape: BodyShape,
    [least, most]: [&BodyShape; 2],
    random: &mut impl Rng,
) -> BodyShape {
    let mut draw =
        |a: i32, b: i32| ([a, b] != [0; 2]).then(|| random.gen_range(a.min(b)..=a.max(b)));
    for (name, (a, b)) in BodyShape::SLIDERS
        .into_iter()
        .zip(least.sliders().into_iter().zip(most.sliders()))
    {
        shape = draw(a, b)
            .into_iter()
            .fold(shape, |shape, value| shape.with(name, value));
    }
    for name in least
        .blend_shapes
        .iter()
        .chain(&most.blend_shapes)
        .map(|own| &own.name)
    {
        let limit = |limits: &BodyShape| limits.percent(name).unwrap_or(0);
        shape = draw(limit(least), limit(most))
            .into_iter()
            .fold(shape, |shape, value| shape.with_blend_shape(name, value));
    }
    shape
}
