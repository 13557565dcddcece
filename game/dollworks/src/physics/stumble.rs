//! A few steps along a push: how far the body has gone at each moment, and each foot.

use crate::{math::Vec3, ray::first_solid};
use fyrox::scene::{collider::InteractionGroups, graph::Graph};
use std::f32::consts::PI;

/// In seconds.
const TIME: f32 = 0.8;
/// The push's speed carries the body for this many seconds.
const CARRY: f32 = 0.45;
// As shares of the leg.
const SHORTEST: f32 = 0.3;
const LONGEST: f32 = 0.9;
const LIFT: f32 = 0.1;
const ROOM_TO_WALL: f32 = 0.45;
const HIGHEST_STEP: f32 = 0.4;
/// For each of two sets of legs: when each step begins and ends, and its share of the way.
const STEPS: [&[[f32; 3]]; 2] = [&[[0.0, 0.28, 0.7], [0.6, 0.92, 0.3]], &[[0.24, 0.58, 1.0]]];

#[derive(Clone, Copy)]
pub(super) struct Stumble {
    /// In the world.
    way: Vec3,
    leg: f32,
    /// From 0 to 1.
    progress: f32,
}

impl Stumble {
    /// `velocity` is what the push would give the whole body. It stops short of a wall or a drop.
    pub fn new(
        graph: &Graph,
        hips: Vec3,
        leg: f32,
        velocity: Vec3,
        level: InteractionGroups,
    ) -> Option<Self> {
        let (along, speed) = (
            velocity.xz().insert_row(1, 0.0).try_normalize(1e-6)?,
            velocity.xz().norm(),
        );
        let wanted = (speed * CARRY).max(SHORTEST * leg).min(LONGEST * leg);
        let wall = first_solid(graph, hips, along, wanted + ROOM_TO_WALL * leg, level);
        let free = wall.map_or(wanted, |wall| wall.toi - ROOM_TO_WALL * leg);
        let depth = |by: f32| {
            first_solid(graph, hips + along * by, -Vec3::y(), 2.0 * leg, level).map(|hit| hit.toi)
        };
        let to = |by: f32| {
            match depth(0.0) {
                Some(here) => depth(by)
                    .map(|there| here - there)
                    .filter(|rise| rise.abs() < HIGHEST_STEP * leg),
                None => Some(0.0),
            }
            .map(|rise| along * by + Vec3::y() * rise)
        };
        let way = [free, free / 2.0]
            .into_iter()
            .filter(|&by| by > 0.0)
            .find_map(to)?;
        Some(Self {
            way,
            leg,
            progress: 0.0,
        })
    }

    /// Returns how far the character is to be moved.
    pub fn advance(&mut self, dt: f32) -> Vec3 {
        let before = self.gone();
        self.progress = (self.progress + dt / TIME).min(1.0);
        self.way * (self.gone() - before)
    }

    pub fn is_over(&self) -> bool {
        self.progress >= 1.0
    }

    /// How far a foot is from where it would be if it went along with the body.
    pub fn foot(&self, leg: usize) -> Vec3 {
        let step = |&[start, end, share]: &[f32; 3]| {
            let t = ((self.progress - start) / (end - start)).clamp(0.0, 1.0);
            self.way * share * t * t * (3.0 - 2.0 * t)
                + Vec3::y() * (t * PI).sin() * LIFT * self.leg
        };
        STEPS[leg % 2].iter().map(step).sum::<Vec3>() - self.way * self.gone()
    }

    fn gone(&self) -> f32 {
        1.0 - (1.0 - self.progress).powi(2)
    }
}
