//! Tells a scene's frozen corpses where bodies fall, and where a corpse has gone from.
//!
//! There may be a thousand corpses and only a few falls. So the falls post notices, and the corpses
//! read a list that is nearly always empty. A corpse is frozen once it is at rest and no longer
//! simulated.

use crate::math::Vec3;
use dollworks_core::ragdoll::Capsule;
use fyrox::{core::pool::Handle, scene::node::Node};

/// A notice that is not renewed lapses after this many seconds.
const NOTICE_LIFETIME_SECONDS: f32 = 0.25;

/// What a [`Notice`] says of a body.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum NoticeKind {
    /// Its fall has just begun. Its limbs may be inside a corpse, which the living walk through.
    BeginsToFall,
    /// It is falling, so corpses near it must be solid.
    Falls,
    /// It lay here frozen, and has woken or been removed. Corpses that lay on it must fall.
    HasLeft,
}

/// Where a body's limbs are, or were.
pub(super) struct Notice {
    character: Handle<Node>,
    /// Whether the body is falling, or has left.
    pub kind: NoticeKind,
    /// The limbs' shapes, in the world.
    pub limbs: Vec<Capsule>,
    /// The centre of a sphere round the limbs, in the world.
    pub centre: Vec3,
    radius: f32,
    age_seconds: f32,
}

/// The notices of one scene.
#[derive(Default)]
pub(crate) struct FallBroadphase {
    notices: Vec<Notice>,
}

impl FallBroadphase {
    /// Drops the notices that have lapsed after `dt` more seconds.
    pub fn begin_tick(&mut self, dt: f32) {
        for notice in &mut self.notices {
            notice.age_seconds += dt;
        }
        self.notices
            .retain(|notice| notice.age_seconds < NOTICE_LIFETIME_SECONDS);
    }

    /// Whether no body has posted a notice lately.
    pub(super) fn is_empty(&self) -> bool {
        self.notices.is_empty()
    }

    /// Adds a notice, which replaces the character's last notice of a fall. `margin` is how far the
    /// body may soon go, in metres.
    pub(super) fn post(
        &mut self,
        character: Handle<Node>,
        kind: NoticeKind,
        limbs: Vec<Capsule>,
        margin: f32,
    ) {
        let centre = centre_of(&limbs);
        let extent = |limb: &Capsule| (limb.centre() - centre).norm() + limb.length() / 2.0;
        let radius = limbs.iter().map(extent).fold(0.0, f32::max) + margin;
        self.notices
            .retain(|notice| notice.character != character || notice.kind == NoticeKind::HasLeft);
        self.notices.push(Notice {
            character,
            kind,
            limbs,
            centre,
            radius,
            age_seconds: 0.0,
        });
    }

    /// Adds the notice that a frozen corpse, which had these limbs, has left its place.
    pub(super) fn post_departure(&mut self, character: Handle<Node>, limbs: &[Capsule]) {
        let margin_metres = 0.0;
        self.post(character, NoticeKind::HasLeft, limbs.into(), margin_metres);
    }

    /// The notices of other characters that reach into a sphere.
    pub(super) fn near(&self, character: Handle<Node>, centre: Vec3, radius: f32) -> Vec<&Notice> {
        let is_near = |notice: &&Notice| {
            notice.character != character
                && (notice.centre - centre).norm() < notice.radius + radius
        };
        self.notices.iter().filter(is_near).collect()
    }
}

/// The mean of the limbs' centres.
pub(super) fn centre_of(limbs: &[Capsule]) -> Vec3 {
    limbs.iter().map(Capsule::centre).sum::<Vec3>() / limbs.len() as f32
}
