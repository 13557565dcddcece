//! Mends a clip that was made for another body: it keeps the arms out of the trunk, and the trunk above the floor.

use super::{
    figure::{Figure, Markers},
    flat::Flat,
    frame::Frame,
};
use crate::{
    cache::Cache,
    math::{self, Mat4, Vec3},
    rig::Role,
};

const SLICES: usize = 8;
/// The share of a slice's vertices that are inside its outline. The rest may be a cape or a buckle.
const INSIDE: f32 = 0.92;
/// An arm may sink into the trunk until this share of its radius is left, as flesh and cloth would let it.
const SQUEEZE: f32 = 0.9;

pub(super) static GIRTHS: Cache<u64, Girth> = Cache::new();

pub(super) struct Girth {
    slices: Vec<Slice>,
    thickness: f32,
    arms: Vec<Arm>,
    /// The outermost skin of the head and the trunk.
    bulk: Vec<Markers>,
}

/// A level outline of the trunk, in the upright bind pose.
struct Slice {
    bone: usize,
    centre: Vec3,
    radii: [f32; 2],
    /// 2 for an ellipse, and more for an outline with corners.
    power: f32,
}

struct Arm {
    upper: usize,
    /// From above the elbow to the hand: each in the space of its bone, and with the arm's radius there.
    points: Vec<(usize, Vec3, f32)>,
    radius: f32,
}

pub(super) fn fit(figure: &Figure, clip: &mut Flat) {
    let girth = GIRTHS.get_or_make(figure.rig.id, || Girth::measure(figure));
    let arms: Vec<_> = girth
        .arms
        .iter()
        .filter(|arm| clip.turns(arm.upper))
        .collect();
    let is_on_floor = clip.is_on_floor;
    clip.rewrite(&figure.at_rest(), |frame| {
        arms.iter()
            .for_each(|arm| girth.push_out(figure, frame, arm));
        let lowest = girth
            .bulk
            .iter()
            .map(|markers| markers.lowest(frame))
            .fold(0.0, f32::min);
        if is_on_floor && lowest < 0.0 {
            figure.shift(frame, Vec3::y() * -lowest);
        }
    });
}

impl Girth {
    fn measure(figure: &Figure) -> Self {
        let (rig, humanoid) = (&*figure.rig, &figure.rig.humanoid);
        let mut skin = rig.bind_vertices();
        skin.iter_mut()
            .for_each(|vertex| vertex.1 = math::point(&figure.upright, vertex.1));
        // A bone with no role counts as the nearest one above it that has one.
        let part = |bone: usize| rig.upwards(bone).find(|&own| humanoid.role(own).is_some());
        let parts: Vec<_> = (0..rig.bones.len())
            .map(|bone| part(bone).unwrap_or(figure.pelvis))
            .collect();
        let skin_of = |bones: &[usize]| -> Vec<_> {
            skin.iter()
                .map(|&(bone, at)| (parts[bone], at))
                .filter(|vertex| bones.contains(&vertex.0))
                .collect()
        };
        let at = |bone| math::position(&figure.bind(bone));

        let arm = |[_, upper, fore, hand]: [Role; 4]| {
            let (upper, fore, hand) = (
                humanoid.bone(upper)?,
                humanoid.bone(fore)?,
                humanoid.bone(hand),
            );
            let end = |bone| Some(math::point(&figure.upright, rig.skin_end(bone)?));
            let (elbow, wrist) = (at(fore), hand.map(at).or_else(|| end(fore))?);
            let along = math::direction(wrist - elbow)?;
            let radius = |bone, along: Vec3| {
                let from_axis = |vertex: &(usize, Vec3)| (vertex.1 - elbow).cross(&along).norm();
                math::percentile(
                    &mut skin_of(&[bone]).iter().map(from_axis).collect::<Vec<_>>(),
                    0.5,
                )
            };
            let biceps = radius(upper, math::direction(elbow - at(upper))?).unwrap_or(0.0);
            let radius = radius(fore, along).unwrap_or(0.0);
            let palm = hand.and_then(|hand| Some((hand, wrist.lerp(&end(hand)?, 0.5))));
            let points = [0.0, 0.5, 1.0]
                .map(|share| (fore, elbow.lerp(&wrist, share)))
                .into_iter()
                .chain(palm);
            let local = |(bone, point), radius| {
                (
                    bone,
                    math::point(&math::inverse(&figure.bind(bone)), point),
                    radius,
                )
            };
            let biceps = local((upper, at(upper).lerp(&elbow, 0.7)), biceps);
            Some(Arm {
                upper,
                points: points
                    .map(|point| local(point, radius))
                    .chain([biceps])
                    .collect(),
                radius,
            })
        };
        let arms: Vec<_> = Role::ARMS.into_iter().filter_map(arm).collect();

        let mut spine: Vec<_> = humanoid
            .bone(Role::Hips)
            .into_iter()
            .chain(humanoid.spine().iter().copied())
            .collect();
        let trunk = skin_of(&[&spine[..], &figure.legs.each_ref().map(|leg| leg.thigh)].concat());
        let bottom = at(figure.legs[0].thigh).y - 0.2 * figure.leg;
        let armpit = arms
            .first()
            .map_or(bottom, |arm| at(arm.upper).y - 2.0 * arm.radius);
        let thickness = (armpit - bottom) / SLICES as f32;
        let slice = |number: usize| {
            let y = bottom + thickness * (number as f32 + 0.5);
            // A coarse mesh has few vertices at any one height.
            let mut apart: Vec<_> = trunk.iter().map(|vertex| (vertex.1.y - y).abs()).collect();
            let reach = math::percentile(&mut apart, 0.15)?.max(1.5 * thickness);
            let near: Vec<_> = trunk
                .iter()
                .map(|vertex| vertex.1)
                .filter(|at| (at.y - y).abs() <= reach)
                .collect();
            let edge = |axis: usize, share| {
                math::percentile(
                    &mut near.iter().map(|at| at[axis]).collect::<Vec<_>>(),
                    share,
                )
            };
            let corner = |share| Some(Vec3::new(edge(0, share)?, y, edge(2, share)?));
            let (low, high) = (corner((1.0 - INSIDE) / 2.0)?, corner((1.0 + INSIDE) / 2.0)?);
            let bone = *spine
                .iter()
                .rfind(|&&bone| at(bone).y <= y)
                .or(spine.first())?;
            let (centre, radii) = (
                (low + high) / 2.0,
                [(high.x - low.x) / 2.0, (high.z - low.z) / 2.0],
            );
            let out =
                |at: &Vec3| ((at.x - centre.x) / radii[0]).hypot((at.z - centre.z) / radii[1]);
            let corners = math::percentile(&mut near.iter().map(out).collect::<Vec<_>>(), 0.7)?;
            Some(Slice {
                bone,
                centre,
                radii,
                power: (1.0 / (0.5 - corners.log2()).max(0.125)).max(2.0),
            })
        };
        let slices = (0..SLICES).filter_map(slice).collect();

        spine.push(figure.head);
        let ways: Vec<_> = math::quarter_turns()
            .flat_map(|turn| [Vec3::y(), Vec3::repeat(1.0)].map(|way| turn * way))
            .collect();
        let own_skin = |bone| {
            skin.iter()
                .copied()
                .filter(|vertex| vertex.0 == bone)
                .collect::<Vec<_>>()
        };
        let bulk = spine
            .iter()
            .map(|&bone| Markers::outermost(figure, &own_skin(bone), &ways))
            .collect();
        Self {
            slices,
            thickness,
            arms,
            bulk,
        }
    }

    /// Turns the whole arm at the shoulder, so that its gesture keeps its shape.
    fn push_out(&self, figure: &Figure, frame: &mut Frame, arm: &Arm) {
        const ROUNDS: usize = 8;
        let to_bind =
            |slice: &Slice| figure.bind(slice.bone) * math::inverse(&frame.matrix(slice.bone));
        let to_bind: Vec<Mat4> = self.slices.iter().map(to_bind).collect();
        for _ in 0..ROUNDS {
            let points = arm
                .points
                .iter()
                .map(|&(bone, point, radius)| (math::point(&frame.matrix(bone), point), radius));
            let pushes = points.flat_map(|(point, own)| {
                self.slices
                    .iter()
                    .zip(&to_bind)
                    .filter_map(move |(slice, to_bind)| {
                        let from = math::point(to_bind, point) - slice.centre;
                        let [wide, deep] = slice.radii.map(|radius| radius + SQUEEZE * own);
                        let sides =
                            [from.x / wide, from.z / deep].map(|side| side.abs().powf(slice.power));
                        let out = (sides[0] + sides[1]).powf(1.0 / slice.power).max(0.1);
                        // It fades above and below, or the arm would jump as it enters a slice.
                        let nearness = (1.5 - from.y.abs() / self.thickness).min(1.0);
                        let push = Vec3::new(from.x, 0.0, from.z) * (nearness / out - 1.0);
                        (nearness > out)
                            .then(|| (point, math::inverse(to_bind).transform_vector(&push)))
                    })
            });
            let Some((point, push)) = pushes.max_by(|a, b| a.1.norm().total_cmp(&b.1.norm()))
            else {
                return;
            };
            let from = point - frame.position(arm.upper);
            frame.turn(arm.upper, math::arc(from, from + push));
        }
    }
}
