//! The measures of a humanoid that its motions are fitted to.
//!
//! They are in "upright space": the model's units, with the floor at 0, Y up, Z ahead and X to the left.

use super::{buffer::LocalPose, frame::Frame};
use crate::{
    cache::Cache,
    math::{self, Mat4, Vec3},
    rig::{Rig, Role, Skeleton, origin},
};
use fyrox::{core::algebra::Vector2, scene::graph::Graph};
use std::sync::Arc;

// As shares of the height.
/// Soles that are nearer to the floor than this stand on it.
const NEAR_FLOOR: f32 = 0.004;
/// A model that is further than this from its origin was not made to stand on it.
const OFF_ORIGIN: f32 = 0.2;

pub(crate) struct Figure {
    pub(super) rig: Arc<Rig>,
    rest: Vec<LocalPose>,
    /// From model space.
    pub upright: Mat4,
    pub height: f32,
    /// From the hip to the ankle.
    pub(super) leg: f32,
    /// How far above the floor the soles are in the bind pose, in a file that does not stand on it.
    pub(super) hover: f32,
    /// The lowest bone that carries the head and both legs.
    pub(super) pelvis: usize,
    pub(super) head: usize,
    pub(super) legs: [Leg; 2],
}

pub(super) struct Leg {
    pub thigh: usize,
    pub shin: usize,
    pub foot: usize,
    /// In the shin's space. In some rigs the foot does not hang there.
    pub ankle: Vec3,
    /// The way that the knee bends, in the thigh's space.
    pub ahead: Vec3,
    /// The points of the foot that can touch the floor.
    pub sole: Markers,
}

/// Points of the skin, sorted by their bones, and each in the space of its own.
#[derive(Default)]
pub(super) struct Markers(Vec<(usize, Vec3)>);

impl Markers {
    /// Of vertices in upright space, those that reach furthest in each of the `ways`.
    pub fn outermost(figure: &Figure, vertices: &[(usize, Vec3)], ways: &[Vec3]) -> Self {
        let furthest = |way: &Vec3| {
            vertices
                .iter()
                .max_by(|a, b| a.1.dot(way).total_cmp(&b.1.dot(way)))
        };
        let local = |&(bone, at): &(usize, Vec3)| {
            (bone, math::point(&math::inverse(&figure.bind(bone)), at))
        };
        let mut markers: Vec<_> = ways.iter().filter_map(furthest).map(local).collect();
        markers.sort_by_key(|marker| (marker.0, marker.1.map(f32::to_bits).data.0));
        markers.dedup();
        Self(markers)
    }

    pub fn places(&self, frame: &Frame) -> impl Iterator<Item = Vec3> {
        self.0.chunk_by(|a, b| a.0 == b.0).flat_map(|markers| {
            let matrix = frame.matrix(markers[0].0);
            markers
                .iter()
                .map(move |marker| math::point(&matrix, marker.1))
        })
    }

    pub fn lowest(&self, frame: &Frame) -> f32 {
        self.places(frame)
            .map(|place| place.y)
            .fold(f32::MAX, f32::min)
    }
}

pub(super) static FIGURES: Cache<u64, Figure> = Cache::new();

impl Figure {
    /// `None` for what is no humanoid.
    pub fn of(graph: &Graph, skeleton: &Skeleton) -> Option<Arc<Self>> {
        FIGURES
            .get(skeleton.rig.id, || Self::measure(graph, skeleton).ok_or(()))
            .ok()
    }

    fn measure(graph: &Graph, skeleton: &Skeleton) -> Option<Self> {
        let (rig, humanoid) = (&skeleton.rig, &skeleton.rig.humanoid);
        let turn = humanoid
            .stance(rig)
            .filter(|_| humanoid.is_complete())?
            .inverse();
        let [head, left, right] =
            [Role::Head, Role::LeftThigh, Role::RightThigh].map(|role| humanoid.bone(role));
        let (head, thighs) = (head?, [left?, right?]);
        let mut skin = rig.bind_vertices();
        skin.extend(
            rig.joints()
                .filter(|&bone| rig.bones[bone].weight > 0.0)
                .map(|bone| (bone, rig.bind_position(bone))),
        );
        skin.iter_mut()
            .for_each(|vertex| vertex.1 = turn * vertex.1);

        let is_part = |bone: usize, part: usize| bone == part || rig.is_under(bone, part);
        let feet = [
            humanoid.bone(Role::LeftFoot)?,
            humanoid.bone(Role::RightFoot)?,
        ];
        let ankle = (turn * rig.bind_position(feet[0])).y;
        let soles = skin
            .iter()
            .filter(|vertex| feet.iter().any(|&foot| is_part(vertex.0, foot)));
        let soles = soles.map(|vertex| vertex.1.y).fold(ankle, f32::min);
        let height = skin
            .iter()
            .map(|vertex| vertex.1.y)
            .fold((turn * rig.bind_position(head)).y, f32::max)
            - soles;
        let middle = turn * humanoid.between(rig, Role::LeftThigh, Role::RightThigh)?;
        let origin = Vec3::new(middle.x, soles, middle.z).map(|x| {
            if x.abs() > OFF_ORIGIN * height {
                x
            } else {
                0.0
            }
        });

        let rest = |&node| {
            origin::with(&graph[node], |_, graph, own| {
                LocalPose::of(graph[own].local_transform())
            })
        };
        let rest = skeleton.nodes.iter().map(|node| {
            rest(node).unwrap_or_else(|| LocalPose::of(graph[*node].local_transform()))
        });
        let upright = turn.to_homogeneous().append_translation(&-origin);
        let leg = |[thigh, shin, foot, _]: [Role; 4]| {
            let (thigh, shin, foot) = (
                humanoid.bone(thigh)?,
                humanoid.bone(shin)?,
                humanoid.bone(foot)?,
            );
            let into = |bone: usize| math::inverse(&rig.bones[bone].bind);
            let ankle = math::point(&into(shin), rig.bind_position(foot));
            let ahead = into(thigh).transform_vector(&(turn.inverse() * Vec3::z()));
            Some(Leg {
                thigh,
                shin,
                foot,
                ankle,
                ahead,
                sole: Markers::default(),
            })
        };
        let legs = [leg(Role::LEGS[0])?, leg(Role::LEGS[1])?];
        let [hip, knee, foot] =
            [legs[0].thigh, legs[0].shin, legs[0].foot].map(|bone| rig.bind_position(bone));
        let gap = soles - origin.y;
        let hover = if gap.abs() > NEAR_FLOOR * height {
            gap
        } else {
            0.0
        };
        let mut figure = Self {
            rig: rig.clone(),
            rest: rest.collect(),
            upright,
            height,
            leg: (hip - knee).norm() + (knee - foot).norm(),
            hover,
            pelvis: rig
                .above(head)
                .find(|&bone| thighs.iter().all(|&thigh| rig.is_under(thigh, bone)))?,
            head,
            legs,
        };

        // Bare feet may stand a little above the floor, to leave room for shoes.
        let lowered = origin + Vec3::y() * (gap - hover).max(0.0);
        let slants = [-3.0, -0.5, 0.0, 0.5, 3.0].into_iter();
        let ways: Vec<_> = slants
            .flat_map(|z| [-0.4, 0.4].map(|x| Vec3::new(x, -1.0, z)))
            .chain([-Vec3::y()])
            .collect();
        for (side, foot) in feet.into_iter().enumerate() {
            let own = skin
                .iter()
                .copied()
                .filter(|vertex| is_part(vertex.0, foot));
            let own = own
                .chain([(foot, turn * rig.bind_position(foot))])
                .map(|(bone, at)| (bone, at - lowered));
            figure.legs[side].sole = Markers::outermost(&figure, &own.collect::<Vec<_>>(), &ways);
        }
        (figure.leg > 0.0 && height > 0.0).then_some(figure)
    }

    pub(super) fn bind(&self, bone: usize) -> Mat4 {
        self.upright * self.rig.bones[bone].bind
    }

    pub(super) fn at_rest(&self) -> Frame<'_> {
        Frame {
            rig: &self.rig,
            root: self.upright,
            locals: self.rest.clone(),
        }
    }

    /// The bones that carry the whole body between them.
    pub(super) fn carriers(&self) -> impl Iterator<Item = usize> {
        let loose = self
            .legs
            .iter()
            .map(|leg| leg.foot)
            .filter(|&foot| !self.rig.is_under(foot, self.pelvis));
        std::iter::once(self.pelvis)
            .chain(loose)
            .filter(|&bone| bone != 0)
    }

    pub(super) fn shift(&self, frame: &mut Frame, by: Vec3) {
        self.carriers()
            .for_each(|bone| frame.move_to(bone, frame.position(bone) + by));
    }

    /// The point between the hip joints.
    pub(super) fn hips(&self, frame: &Frame) -> Vec3 {
        (frame.position(self.legs[0].thigh) + frame.position(self.legs[1].thigh)) / 2.0
    }

    /// The height of the hip joints above the soles, when it stands straight.
    pub(super) fn standing_hips(&self) -> f32 {
        math::position(&self.bind(self.legs[0].thigh)).y - self.hover
    }

    /// The height of the lower sole.
    pub(super) fn soles(&self, frame: &Frame) -> f32 {
        Vector2::from(self.legs.each_ref().map(|leg| leg.sole.lowest(frame))).min()
    }
}
