//! Takes a [`RagdollController`] from one state to the next.

use super::{
    Blast, Freeze, RagdollChange, RagdollController, RagdollEvent, RagdollMessage,
    RagdollState::{self, *},
    bodies,
    fall::Fall,
    get_up::{self, Blend},
    life, push,
};
use crate::{
    math::{self, Mat4, Vec3},
    problem::{Problem, Problems},
    skeleton::{Skeleton, body},
    turns::{self, Work},
    workarounds::announce,
};
use fyrox::{
    core::{
        pool::Handle,
        rand::{self, SeedableRng, rngs::StdRng},
    },
    graph::SceneGraph,
    plugin::error::GameResult,
    scene::{collider::BitMask, graph::Graph, node::Node, rigidbody::RigidBody},
    script::{
        ScriptContext, ScriptDeinitContext, ScriptMessageContext, ScriptMessagePayload, ScriptMessageSender,
        ScriptTrait,
    },
};

#[derive(Default)]
pub(super) struct Run {
    pub character: Handle<Node>,
    pub skeleton: Option<Skeleton>,
    pub requests: Vec<RagdollMessage>,
    pub problems: Problems,
    // Boxed, since most characters are neither.
    fall: Option<Box<Fall>>,
    blend: Option<Box<Blend>>,
    /// Where the hips were when the bounds were last set, and how far they may stray from there.
    bounds: (Vec3, f32),
    changes: Vec<RagdollChange>,
}

impl ScriptTrait for RagdollController {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        ctx.message_dispatcher.subscribe_to::<RagdollMessage>(ctx.handle);
        announce::allow_unheard::<RagdollEvent>(ctx);
        self.run.character = ctx.handle;
        let result = self.start(&mut ctx.scene.graph);
        self.run.problems.check(result);
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        // Messages arrive after every script's update, so a death sees all of this tick's movement.
        if !self.run.requests.is_empty() {
            self.run
                .requests
                .drain(..)
                .for_each(|request| ctx.message_sender.send_to_target(ctx.handle, request));
        }
        if self.state != Alive {
            let result = self.advance(&mut ctx.scene.graph, ctx.dt);
            self.finish_tick(result, &mut ctx.scene.graph, ctx.dt, ctx.elapsed_time, ctx.message_sender);
        }
        Ok(())
    }

    fn on_message(
        &mut self,
        message: &mut dyn ScriptMessagePayload,
        ctx: &mut ScriptMessageContext,
    ) -> GameResult {
        if let Some(&request) = message.downcast_ref::<RagdollMessage>() {
            let result = self.obey(request, &mut ctx.scene.graph, ctx.dt);
            self.finish_tick(result, &mut ctx.scene.graph, ctx.dt, ctx.elapsed_time, ctx.message_sender);
        }
        Ok(())
    }

    fn on_deinit(&mut self, ctx: &mut ScriptDeinitContext) -> GameResult {
        self.end_fall(&mut ctx.scene.graph);
        Ok(())
    }
}

impl RagdollController {
    fn start(&mut self, graph: &mut Graph) -> Result<(), Problem> {
        let character = self.run.character;
        if !*self.hit_while_alive {
            // A collider is in every group by default, so only the living can tell corpses from the level.
            for node in life::own_bodies(graph, character)
                .into_iter()
                .flat_map(|body| life::colliders(graph, body))
                .collect::<Vec<_>>()
            {
                let collider = graph[node].as_collider_mut();
                let mut groups = collider.collision_groups();
                groups.filter = BitMask(groups.filter.0 & !self.group.0);
                collider.set_collision_groups(groups);
            }
        }
        let saved_motion = (self.state == Falling).then(|| remove_saved_bodies(graph, character));
        self.run.skeleton = Skeleton::of_host(graph, character).ok();
        match self.state {
            Falling => self.state = Frozen,
            GettingUp => self.revive(graph),
            Alive | Frozen => {}
        }
        let (skeleton, _) = self.rigged(graph)?;
        self.check(graph, &skeleton)?;
        if let Some(motion) = saved_motion {
            self.falling(graph, 0.0)?.set_motion(motion);
        }
        if !self.switch_off.iter().all(|&node| graph.is_valid_handle(node)) {
            return Err(self.refuse(
                graph,
                "Switch Off has an empty entry, or a node that is gone. Remove that entry.".into(),
            ));
        }
        self.death_blast.check().map_err(|why| self.refuse(graph, why))
    }

    /// If the game has given a corpse another body, the new one falls in its turn.
    fn follow_body(&mut self, graph: &mut Graph) -> Result<(), Problem> {
        if self.run.skeleton.take_if(|skeleton| body::is_replaced(graph, skeleton.root())).is_none() {
            return Ok(());
        }
        self.run.skeleton = Skeleton::of_host(graph, self.run.character).ok();
        let state = self.state;
        if state != Alive {
            self.revive(graph);
        }
        if matches!(state, Falling | Frozen) {
            self.falling(graph, 0.0)?;
        }
        Ok(())
    }

    fn advance(&mut self, graph: &mut Graph, dt: f32) -> Result<(), Problem> {
        self.follow_body(graph)?;
        if let Some(blend) = &mut self.run.blend
            && blend.advance(graph, dt, *self.get_up_time)
        {
            self.life.pose.clear();
            self.revive(graph);
        }
        let Run { fall: Some(fall), skeleton: Some(skeleton), bounds, .. } = &mut *self.run else {
            return Ok(());
        };
        if !fall.is_built() {
            fall.waited += 1;
            return Ok(());
        }
        let sound = fall.read(graph, dt);
        if sound {
            fall.move_bones(graph, skeleton);
        }
        let done = match *self.freeze {
            Freeze::AtRest => sound && fall.comes_to_rest(graph) || fall.rest.age >= *self.time_limit,
            Freeze::AfterDelay => fall.rest.age >= *self.delay,
        };
        let (position, out_of_world) = (fall.position(), fall.dropped() > *self.max_drop);
        if (position - bounds.0).norm() >= bounds.1 {
            *bounds = (position, life::refresh_bounds(graph, skeleton, true));
        }
        if out_of_world || done || !sound {
            self.end_fall(graph);
            self.enter(
                Frozen,
                if out_of_world { RagdollChange::FellOutOfWorld } else { RagdollChange::Froze },
            );
        }
        Ok(())
    }

    fn obey(&mut self, request: RagdollMessage, graph: &mut Graph, dt: f32) -> Result<(), Problem> {
        self.follow_body(graph)?;
        let is_down = matches!(self.state, Falling | Frozen);
        match request {
            RagdollMessage::Kill if !is_down => {
                let point = self.death_blast.point + push::jitter(&mut self.random()) * *self.variety;
                let point = math::point(&math::world_transform(graph, self.run.character), point);
                self.throw(Blast { point, ..*self.death_blast }, graph, dt)?;
            }
            RagdollMessage::KillWith(blast) if !is_down => self.throw(blast, graph, dt)?,
            RagdollMessage::Blast(blast) => {
                blast.check().map_err(|why| self.refuse(graph, why))?;
                if self.limb_shapes(graph).iter().any(|(_, limb)| blast.velocity(limb) != Vec3::zeros()) {
                    self.throw(blast, graph, dt)?;
                }
            }
            RagdollMessage::Shoot(shot) => {
                shot.check().map_err(|why| self.refuse(graph, why))?;
                self.falling(graph, dt)?.shoot(&shot);
            }
            RagdollMessage::Freeze if self.state == Falling => {
                self.end_fall(graph);
                self.enter(Frozen, RagdollChange::Froze);
            }
            RagdollMessage::Wake if self.state == Frozen => drop(self.falling(graph, dt)?),
            RagdollMessage::GetUp if is_down => self.begin_getting_up(graph)?,
            RagdollMessage::Reset if self.state != Alive => self.revive(graph),
            _ => {}
        }
        Ok(())
    }

    fn finish_tick(
        &mut self,
        result: Result<(), Problem>,
        graph: &mut Graph,
        dt: f32,
        now: f32,
        sender: &ScriptMessageSender,
    ) {
        self.run.problems.check(result);
        if self
            .run
            .fall
            .as_ref()
            .is_some_and(|fall| !fall.is_built() && turns::take(Work::BuildRagdoll, graph, now, fall.waited))
        {
            let result = self.build_bodies(graph);
            self.run.problems.check(result);
        }
        if let Some(fall) = self.run.fall.as_mut().filter(|fall| fall.is_built()) {
            let step = graph.physics.integration_parameters.dt.filter(|&step| step > 0.0).unwrap_or(dt);
            fall.steer(graph, step.max(1e-6));
        }
        let character = self.run.character;
        for change in self.run.changes.drain(..) {
            sender.send_global(RagdollEvent { character, change });
        }
    }

    fn build_bodies(&mut self, graph: &mut Graph) -> Result<(), Problem> {
        let character = self.run.character;
        self.run.fall.as_mut().map_or(Ok(()), |fall| fall.build(graph, character)).map_err(|error| {
            self.revive(graph);
            self.refuse(graph, format!("the engine refused a joint ({error}). Use Fyrox 1.0.1."))
        })
    }

    fn throw(&mut self, blast: Blast, graph: &mut Graph, dt: f32) -> Result<(), Problem> {
        blast.check().map_err(|why| self.refuse(graph, why))?;
        let (variety, mut random) = (*self.variety, self.random());
        self.falling(graph, dt)?.blast(&blast, variety, &mut random);
        Ok(())
    }

    /// The fall, which begins now unless it has already. A refusal changes nothing.
    fn falling(&mut self, graph: &mut Graph, dt: f32) -> Result<&mut Fall, Problem> {
        if let Some(fall) = self.run.fall.take() {
            return Ok(self.run.fall.insert(fall));
        }
        let (skeleton, plan) = self.rigged(graph)?;
        self.check(graph, &skeleton)?;
        let mut fall = Fall::begin(plan, skeleton.world_pose(graph), &self.material());
        let passes =
            &mut graph.physics.integration_parameters.get_value_mut_silent().num_internal_pgs_iterations;
        *passes = (*passes).max(*self.solver_passes as usize);
        if self.state == Frozen {
            self.enter(Falling, RagdollChange::Woke);
        } else {
            if dt > 0.0 {
                // Global transforms are a tick old, which makes momentum free to know.
                let before: Vec<Mat4> =
                    skeleton.nodes.iter().map(|&node| graph[node].global_transform()).collect();
                fall.keep_momentum(&before, dt);
            }
            if *graph.physics.gravity != Vec3::zeros() {
                fall.buckle(&mut self.random());
            }
            self.life.take(graph, self.run.character, &skeleton, &self.switch_off);
            self.enter(Falling, RagdollChange::Fell);
        }
        (self.run.skeleton, self.run.blend, self.run.bounds) = (Some(skeleton), None, Default::default());
        Ok(self.run.fall.insert(Box::new(fall)))
    }

    fn begin_getting_up(&mut self, graph: &mut Graph) -> Result<(), Problem> {
        let (skeleton, plan) = self.rigged(graph)?;
        self.end_fall(graph);
        let face_up = self.is_face_up(graph);
        get_up::move_under_corpse(graph, self.run.character, &skeleton, &plan, self.level());
        self.run.blend = Some(Box::new(Blend::begin(graph, &skeleton, &self.life.pose)));
        life::refresh_bounds(graph, &skeleton, true);
        self.life.resume(graph);
        self.enter(GettingUp, RagdollChange::BeganGettingUp { face_up });
        Ok(())
    }

    fn revive(&mut self, graph: &mut Graph) {
        self.end_fall(graph);
        self.run.blend = None;
        self.life.restore_pose(graph, self.run.character);
        self.life.resume(graph);
        if let Some(skeleton) = self.run.skeleton.as_ref().filter(|skeleton| skeleton.is_intact(graph)) {
            life::refresh_bounds(graph, skeleton, false);
            // Or a death on this same tick would take the jump back for momentum.
            graph.update_hierarchical_data_for_descendants(skeleton.root());
        }
        self.enter(Alive, RagdollChange::Revived);
    }

    fn end_fall(&mut self, graph: &mut Graph) {
        if let Some(fall) = self.run.fall.take() {
            fall.end(graph);
        }
    }

    fn enter(&mut self, state: RagdollState, change: RagdollChange) {
        self.state = state;
        self.run.changes.push(change);
    }

    fn random(&mut self) -> StdRng {
        self.pushes += 1;
        StdRng::seed_from_u64(if *self.seed == 0 {
            rand::random()
        } else {
            self.seed.rotate_left(32) ^ self.pushes
        })
    }
}

/// A scene that was saved in mid-fall holds the bodies. Only their motion is worth keeping.
fn remove_saved_bodies(graph: &mut Graph, character: Handle<Node>) -> Vec<(Vec3, Vec3)> {
    let tag = bodies::tag(character);
    let Some(&root) = graph[graph.get_root()].children().iter().find(|&&node| graph[node].tag() == tag)
    else {
        return Vec::new();
    };
    let bodies = graph[root]
        .children()
        .iter()
        .flat_map(|&pivot| graph[pivot].children())
        .filter_map(|&node| graph[node].cast::<RigidBody>());
    // Gravity is scaled by the square of the pace.
    let motion = bodies
        .map(|body| {
            (body.lin_vel() / body.gravity_scale().sqrt(), body.ang_vel() / body.gravity_scale().sqrt())
        })
        .collect();
    graph.remove_node(root);
    motion
}
