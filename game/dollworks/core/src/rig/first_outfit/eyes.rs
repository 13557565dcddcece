//! Finds a body's eyes, which glasses must sit in front of.

use super::{
    figure::{Extent, Figure, Zone},
    sorting::Label,
};
use crate::{
    math::{self, Vec3},
    rig::{Rig, Role, names},
};

/// The point between a body's eyes, in the bind pose, in model space. `labels` has the item of each
/// face. `None` if the eyes are only painted on the skin, and have no bones.
pub(super) fn find(rig: &Rig, figure: &Figure, labels: &[Option<Label>]) -> Option<Vec3> {
    let by_shape = eyeballs(figure, labels).map(|eyes| math::point(&figure.to_model, eyes));
    between_eye_bones(rig).or(by_shape)
}

fn between_eye_bones(rig: &Rig) -> Option<Vec3> {
    let head = rig.humanoid.bone(Role::Head)?;
    let is_eye = |&bone: &usize| {
        let words = names::words(&rig.bones[bone].name);
        let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
        rig.is_under(bone, head) && has(&["eye", "eyeball"]) && !has(&["brow", "lid", "lash"])
    };
    // A bone that moves nothing may be a target that the eyes look at.
    let eyes = rig
        .joints()
        .filter(is_eye)
        .filter(|&bone| rig.bones[bone].weight > 0.0);
    let positions: Vec<Vec3> = eyes.map(|bone| rig.bind_position(bone)).collect();
    (positions.len() >= 2).then(|| positions.iter().sum::<Vec3>() / positions.len() as f32)
}

/// The middle of the eyes in the figure's space. An eye is an island on one side of the face, with
/// white or black in it. A brow can be one too, but it is higher.
fn eyeballs(figure: &Figure, labels: &[Option<Label>]) -> Option<Vec3> {
    /// The least distance of an eye from the middle of the face, as a fraction of the body's height.
    const MIN_OFFSET: f32 = 0.008;
    /// A colour whose channels differ by less than this is a grey.
    const MAX_GREY_CHROMA: f32 = 0.15;
    /// An island with less than this fraction of the largest one's area is a highlight or a tooth.
    const MIN_AREA_FRACTION: f32 = 0.25;
    /// The largest area of an eye, as a fraction of the head's.
    const MAX_AREA_FRACTION: f32 = 0.06;

    let head = figure.faces_where(|index, face| face.zone == Zone::Head && labels[index].is_none());
    let whole_head = figure.measure(&head);
    let mut candidates: Vec<Extent> = Vec::new();
    for island in figure.islands(&head) {
        let extent = figure.measure(&island);
        let grey_fraction = figure.fraction(&island, |face| {
            let colour = face.albedo.colour();
            colour.max() - colour.min() < MAX_GREY_CHROMA
        });
        if grey_fraction > 0.5
            && extent.area < MAX_AREA_FRACTION * whole_head.area
            && extent.centre.z > whole_head.centre.z
            && extent.centre.x - figure.head_joint.x > MIN_OFFSET
        {
            candidates.push(extent);
        }
    }

    let largest = candidates
        .iter()
        .map(|extent| extent.area)
        .reduce(f32::max)?;
    let left_eye = (candidates.iter())
        .filter(|extent| extent.area > MIN_AREA_FRACTION * largest)
        .min_by(|a, b| a.centre.y.total_cmp(&b.centre.y))?;
    Some(Vec3::new(
        figure.head_joint.x,
        left_eye.centre.y,
        left_eye.centre.z,
    ))
}
