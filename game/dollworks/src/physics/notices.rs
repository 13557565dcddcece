//! Tells a scene's frozen corpses where bodies fall, and where a corpse has gone from.
//!
//! There may be a thousand corpses and only a few falls. So the falls write, and the corpses read a list that is
//! nearly always empty.

use super::shape::Capsule;
use crate::{math::Vec3, turns};
use fyrox::{
    core::{Uuid, pool::Handle},
    scene::{graph::Graph, node::Node},
};
use std::{cell::RefCell, rc::Rc};

/// In seconds.
const LIFETIME: f32 = 0.25;
/// A scene that is removed leaves its last notices behind.
const MOST_SCENES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum News {
    /// Its limbs may be inside a corpse, which the living walk through.
    BeginsToFall,
    Falls,
    /// It lay here, frozen.
    HasLeft,
}

pub(crate) struct Notice {
    character: Handle<Node>,
    pub news: News,
    pub limbs: Vec<Capsule>,
    /// Of a sphere round the limbs.
    pub centre: Vec3,
    radius: f32,
    time: f32,
}

type Scene = (Uuid, Vec<Rc<Notice>>);

// A scene's scripts all run on one thread, one after another.
thread_local!(static SCENES: RefCell<Vec<Scene>> = RefCell::default());

pub(crate) fn centre(limbs: &[Capsule]) -> Vec3 {
    limbs.iter().map(Capsule::centre).sum::<Vec3>() / limbs.len() as f32
}

/// It replaces the character's last notice of a fall. `margin` is how far the body may soon go, in metres.
pub(crate) fn post(
    graph: &Graph,
    now: f32,
    character: Handle<Node>,
    news: News,
    limbs: Vec<Capsule>,
    margin: f32,
) {
    let (scene, centre) = (turns::tick(graph, now).0, centre(&limbs));
    let radius = limbs
        .iter()
        .map(|limb| (limb.centre() - centre).norm() + limb.length() / 2.0)
        .fold(0.0, f32::max);
    SCENES.with_borrow_mut(|scenes| {
        let place = scenes.iter().position(|own| own.0 == scene);
        let mut notices = place
            .map(|place| scenes.remove(place).1)
            .unwrap_or_default();
        notices.retain(|own| {
            is_fresh(own, now) && (own.character != character || own.news == News::HasLeft)
        });
        notices.push(Rc::new(Notice {
            character,
            news,
            limbs,
            centre,
            radius: radius + margin,
            time: now,
        }));
        scenes.insert(0, (scene, notices));
        scenes.truncate(MOST_SCENES);
    });
}

pub(crate) fn are_none(graph: &Graph, now: f32) -> bool {
    SCENES.with_borrow(|scenes| scenes.iter().all(|own| own.0 != turns::tick(graph, now).0))
}

/// Those of other characters that reach into a sphere, which is asked for only if the scene has any.
pub(crate) fn near(
    graph: &Graph,
    now: f32,
    character: Handle<Node>,
    sphere: impl FnOnce() -> (Vec3, f32),
) -> Vec<Rc<Notice>> {
    SCENES.with_borrow_mut(|scenes| {
        let Some(place) = scenes
            .iter()
            .position(|own| own.0 == turns::tick(graph, now).0)
        else {
            return Vec::new();
        };
        scenes[place].1.retain(|own| is_fresh(own, now));
        if scenes[place].1.is_empty() {
            return scenes.remove(place).1;
        }
        let (centre, radius) = sphere();
        let is_near = |own: &&Rc<Notice>| {
            own.character != character && (own.centre - centre).norm() < own.radius + radius
        };
        scenes[place].1.iter().filter(is_near).cloned().collect()
    })
}

fn is_fresh(notice: &Notice, now: f32) -> bool {
    (0.0..LIFETIME).contains(&(now - notice.time))
}
