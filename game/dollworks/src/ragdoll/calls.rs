//! What a game can tell a [`RagdollController`], and ask of it.

use super::{
    controller::RagdollController,
    messages::{RagdollMessage, RagdollState},
    run::Request,
    shapes::{LimbHit, Shapes},
};
use crate::{
    math::{self, Vec3},
    physics::{Blast, Capsule, Posture, Shot},
    pose,
    problem::Problem,
};
use fyrox::{
    core::pool::Handle,
    scene::{graph::Graph, node::Node},
};
use std::sync::atomic::Ordering;

/// Each call takes effect on the script's next update, before the physics step that follows it.
impl RagdollController {
    /// Fells the character with its Death Clip, or else its Death Blast. Does nothing to a corpse.
    pub fn kill(&mut self) {
        self.run.ask(RagdollMessage::Kill);
    }

    /// Fells the character with a blast in the world, even one that is out of range. Does nothing to a corpse.
    pub fn kill_with(&mut self, blast: Blast) {
        self.run.ask(RagdollMessage::KillWith(blast));
    }

    /// Fells the character or throws its corpse, if the blast reaches it.
    pub fn blast(&mut self, blast: Blast) {
        self.run.ask(RagdollMessage::Blast(blast));
    }

    /// Fells the character or wakes its corpse, and pushes one limb.
    pub fn shoot(&mut self, shot: Shot) {
        self.run.ask(RagdollMessage::Shoot(shot));
    }

    /// Jolts the limb that is hit, over whatever animation is playing. A body that is down is pushed, as by `shoot`.
    pub fn flinch(&mut self, shot: Shot) {
        self.run.ask(RagdollMessage::Flinch(shot));
    }

    /// Flinches, and moves the character a step or two along the shot.
    pub fn stumble(&mut self, shot: Shot) {
        self.run.ask(RagdollMessage::Stumble(shot));
    }

    /// As `shoot`, but a character with Muscle braces for the ground, as one that lives on.
    pub fn knock_down(&mut self, shot: Shot) {
        self.run.ask(RagdollMessage::KnockDown(shot));
    }

    /// The same for `kill_with`.
    pub fn knock_down_with(&mut self, blast: Blast) {
        self.run.ask(RagdollMessage::KnockDownWith(blast));
    }

    /// Pulls a body that is down by one of its bones toward a point in the world, until [`Self::let_go`].
    pub fn drag(&mut self, bone: Handle<Node>, to: Vec3) {
        self.run.ask(RagdollMessage::Drag { bone, to });
    }

    pub fn let_go(&mut self) {
        self.run.ask(RagdollMessage::LetGo);
    }

    /// Makes the character a corpse that lies so, with no fall. One of another build then settles.
    pub fn set_posture(&mut self, posture: Posture) {
        self.run.requests.push(Request::Lie(posture));
    }

    /// Stops a fall where it is.
    pub fn freeze_now(&mut self) {
        self.run.ask(RagdollMessage::Freeze);
    }

    /// Lets a frozen corpse fall again, as when its floor is gone.
    pub fn wake(&mut self) {
        self.run.ask(RagdollMessage::Wake);
    }

    /// Moves the character to where its hips lie, and blends into its animation.
    pub fn get_up(&mut self) {
        self.run.ask(RagdollMessage::GetUp);
    }

    /// Brings the character back at once, exactly as it was before it fell.
    pub fn reset(&mut self) {
        self.run.ask(RagdollMessage::Reset);
    }

    pub fn state(&self) -> RagdollState {
        self.state
    }

    pub fn is_stumbling(&self) -> bool {
        self.run
            .reacting
            .as_ref()
            .is_some_and(|own| own.reaction.is_stumbling())
    }

    pub fn problems(&self) -> &[Problem] {
        self.run.problems.list()
    }
}

/// These need no physics, so they work in any state.
impl RagdollController {
    /// Where the middle of the body is in the world. A corpse leaves its character's node behind.
    pub fn centre(&self, graph: &Graph) -> Vec3 {
        math::position(&match self.run.skeleton(graph) {
            Ok(skeleton) => pose::true_pose(graph, &skeleton)[skeleton.rig.reach().0],
            Err(_) => math::world_transform(graph, self.run.character),
        })
    }

    /// The first limb that a ray meets.
    pub fn cast_ray(
        &self,
        graph: &Graph,
        origin: Vec3,
        direction: Vec3,
        max_distance: f32,
    ) -> Option<LimbHit> {
        self.shapes(graph)
            .ok()?
            .cast_ray(graph, origin, direction, max_distance)
            .inspect(|_| self.note_question())
    }

    /// Each limb's bone, and its shape in the world as the bones have it now.
    pub fn limb_shapes(&self, graph: &Graph) -> Vec<(Handle<Node>, Capsule)> {
        self.note_question();
        self.shapes(graph)
            .map(|shapes| shapes.capsules(graph))
            .unwrap_or_default()
    }

    /// For drawing: each joint's range as a line in the world, round the limit of its swing.
    pub fn joint_limits(&self, graph: &Graph) -> Vec<Vec<Vec3>> {
        self.shapes(graph)
            .map(|shapes| shapes.joint_limits(graph))
            .unwrap_or_default()
    }

    /// Ask before [`Self::get_up`], to choose the clip.
    pub fn is_face_up(&self, graph: &Graph) -> bool {
        self.shapes(graph)
            .is_ok_and(|shapes| shapes.is_face_up(graph))
    }

    /// How it lies now, for [`Self::set_posture`].
    pub fn posture(&self, graph: &Graph) -> Result<Posture, Problem> {
        let shapes = self.shapes(graph)?;
        Ok(Posture::of(
            &shapes.skeleton.rig,
            &shapes.plan,
            &shapes.pose(graph),
        ))
    }

    fn note_question(&self) {
        self.run.is_asked.store(true, Ordering::Relaxed);
    }

    fn shapes(&self, graph: &Graph) -> Result<Shapes, Problem> {
        self.run.shapes(graph, &self.limbs, &self.made_for)
    }
}
