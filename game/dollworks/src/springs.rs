//! The [`Springs`] script, which swings hair, skirts, capes and tails.

pub use crate::chains::{Spring, SpringPreset};

use crate::{
    chains::{self, Chains, Plan, Surroundings, Swing},
    importance::{self, Pin},
    math::Vec3,
    mesh::bounds::refresh_bounds,
    pose::{self, Revived},
    problem::{Problem, ProblemKind, Problems},
    ragdoll::RagdollController,
    ray::first_solid,
    rig::{Skeleton, nodes},
    runtime::Runtime,
    skeleton::{ClipPlayer, repertoire_of},
    tailor::BodyShape,
    text,
};
use fyrox::{
    core::{
        pool::Handle, reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    graph::SceneGraph,
    plugin::error::GameResult,
    scene::{graph::Graph, node::Node},
    script::{
        ScriptContext, ScriptDeinitContext, ScriptMessageContext, ScriptMessagePayload, ScriptTrait,
    },
};
use std::sync::Arc;

/// In metres per second.
const STRONGEST_WIND: f32 = 50.0;
/// In ticks. On a character that is animated less often, chains are too small to be seen swinging.
const LONGEST_WAIT: u32 = 3;

/// Swings the character's hair and tail, and the loose parts of all that it wears. Put it beside its other scripts.
#[derive(Clone, Debug, Default, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0aa04")]
#[visit(optional)]
pub struct Springs {
    /// In the world, in metres per second. It comes in gusts, and does not move a corpse.
    pub wind: InheritableVariable<Vec3>,
    /// Settings for the body's own chains. Those of an item are in its Outfit or its Shared Skeleton.
    pub chains: InheritableVariable<Vec<Spring>>,
    /// Each worn item that has a clip of this name plays it, in the place of its usual one.
    pub item_clip: InheritableVariable<String>,
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Run>,
}

/// One line of moving bones, with its branches.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Chain {
    /// Each bone, with its far end in its own space. The first is the one that the others hang from.
    pub bones: Vec<(Handle<Node>, Vec3)>,
    /// `Automatic` for a VRM file's own settings, and `None` where an item's clip moves it.
    pub preset: Option<SpringPreset>,
}

#[derive(Default)]
struct Run {
    body: Option<(Skeleton, Arc<Chains>)>,
    /// The settings that were last tried.
    tried: Option<(Vec<Spring>, String)>,
    /// Those of the model's root when the worn chains were last listed. Putting any on or off changes them.
    children: Vec<Handle<Node>>,
    has_pipeline: bool,
    /// The first bone of each item's.
    worn: Vec<Handle<Node>>,
    swing: Option<Swing>,
    list: Vec<Chain>,
    /// The engine's elapsed time at the last swing.
    swung_at: Option<f32>,
    /// The seconds since then in which a Crowd Budget has let them wait.
    missed: f32,
    is_still: bool,
    problems: Problems,
}

/// Messages arrive after every script's update. A second one arrives after the pose pipeline's.
#[derive(Debug, ScriptMessagePayload)]
struct EndOfTick {
    is_second: bool,
}

impl Springs {
    /// The chains that move, of the body and of what it wears.
    pub fn list(&self) -> &[Chain] {
        &self.run.list
    }

    /// Whether all chains have come to rest, and cost nothing to solve.
    pub fn is_asleep(&self) -> bool {
        self.run.swing.as_ref().is_none_or(Swing::is_asleep)
    }

    pub fn problems(&self) -> &[Problem] {
        self.run.problems.list()
    }

    /// For the editor's previews: chains are found, and stay as they were modelled.
    #[doc(hidden)]
    pub fn set_still(&mut self, is_still: bool) {
        self.run.is_still = is_still;
    }

    /// Finds the chains if anything has changed. The script does so by itself.
    #[doc(hidden)]
    pub fn find_chains(&mut self, graph: &mut Graph, character: Handle<Node>) {
        let run = &mut *self.run;
        if run
            .body
            .as_ref()
            .is_some_and(|own| own.0.packed(graph).is_some())
        {
            return;
        }
        let is_tried = run
            .tried
            .as_ref()
            .is_some_and(|own| own.0 == *self.chains && text::is_same(&own.1, &self.item_clip));
        let is_replaced = run
            .body
            .as_ref()
            .is_some_and(|own| nodes::is_replaced(graph, own.0.root()));
        let is_new = !is_tried || is_replaced;
        if is_new {
            // Its files may have clips that move a tail.
            if !is_replaced
                && graph[character]
                    .try_get_script::<ClipPlayer>()
                    .is_some_and(ClipPlayer::is_loading)
            {
                return;
            }
            run.swing.iter().for_each(|swing| swing.put_back(graph));
            run.swing.take_if(|_| is_replaced);
            run.tried = Some((self.chains.to_vec(), self.item_clip.to_string()));
            run.body = run
                .problems
                .check(Skeleton::of_host(graph, character))
                .map(|host| {
                    let clips = repertoire_of(graph, character, &host);
                    let chains = chains::of_body(graph, &host, &clips, &self.chains);
                    (host, chains)
                });
        }
        let Some((host, _)) = &run.body else {
            return (run.swing, run.list) = (None, Vec::new());
        };
        if is_new || run.children != graph[host.root()].children() {
            run.children = graph[host.root()].children().into();
            run.has_pipeline = pose::has_pipeline(graph, host);
            let worn: Vec<_> = chains::kept_on(graph, host)
                .map(|own| own.nodes[0])
                .collect();
            if std::mem::replace(&mut run.worn, worn) != run.worn || is_new {
                run.plan(graph, character, self.item_clip.trim());
            }
        }
    }

    fn swing(&mut self, graph: &mut Graph, now: f32, dt: f32) {
        let run = &mut *self.run;
        let (Some(swing), Some((host, _)), false) = (&mut run.swing, &run.body, run.is_still)
        else {
            return;
        };
        let holder = pose::holder(graph, host);
        let level =
            holder.and_then(|node| graph[node].try_get_script().map(RagdollController::level));
        let ground = |graph: &Graph, place: Vec3, depth: f32| {
            let hit = first_solid(graph, place, -Vec3::y(), depth, level?)?;
            Some([hit.position.coords, hit.normal])
        };
        let gusts = 1.0 + 0.25 * (2.3 * now).sin() + 0.15 * (6.1 * now).sin();
        let wind = if holder.is_none() && is_usable(&self.wind) {
            *self.wind * gusts
        } else {
            Vec3::zeros()
        };
        let around = Surroundings {
            gravity: *graph.physics.gravity,
            wind,
            is_limp: holder.is_some(),
        };
        let dt = if run.swung_at.replace(now) == Some(now) {
            0.0
        } else {
            dt
        };
        if run.has_pipeline
            && importance::has_budget(graph, now)
            && pose::was_behind(graph, host, now)
        {
            return run.missed += dt;
        }
        let dt = dt + std::mem::take(&mut run.missed);
        if !swing.advance(graph, around, ground, dt) {
            (run.tried, run.swing) = (None, None);
        }
    }
}

fn is_usable(wind: &Vec3) -> bool {
    wind.norm() <= STRONGEST_WIND
}

impl Run {
    fn plan(&mut self, graph: &mut Graph, character: Handle<Node>, clip: &str) {
        let Some((host, own)) = &self.body else {
            return;
        };
        let worn = chains::kept_on(graph, host)
            .filter(|own| own.nodes.iter().all(|&node| graph.is_valid_handle(node)));
        let worn: Vec<_> = worn.collect();
        let all: Vec<_> = [own]
            .into_iter()
            .chain(worn.iter().map(|own| &own.chains))
            .map(|own| &**own)
            .collect();
        for problem in all.iter().flat_map(|own| &own.problems) {
            let subject = if problem.subject.is_empty() {
                graph[character].name()
            } else {
                &problem.subject
            };
            self.problems
                .report(Problem::new(problem.kind, subject, &problem.message));
        }
        let plan = Plan::shared(
            &host.rig,
            &all,
            clip,
            &BodyShape::above(graph, host.root())
                .cloned()
                .unwrap_or_default(),
        );
        let node = |(set, place, bone): (usize, usize, usize)| match set {
            0 => host.nodes[bone],
            _ => worn[set - 1].nodes[place],
        };
        let nodes: Vec<_> = plan.sources(&all).map(node).collect();

        self.list.clear();
        for joint in plan.moving(&all) {
            let bone = (nodes[joint.place], joint.tail);
            let holds = |chain: &&mut Chain| {
                chain.preset == joint.preset
                    && chain
                        .bones
                        .iter()
                        .any(|own| own.0 == graph[bone.0].parent())
            };
            match self.list.iter_mut().find(holds) {
                Some(chain) => chain.bones.push(bone),
                None => self.list.push(Chain {
                    bones: vec![bone],
                    preset: joint.preset,
                }),
            }
        }
        let has_own = plan.sources(&all).any(|own| own.0 == 0);
        let old = self.swing.take();
        self.swing = (!plan.is_empty()).then(|| Swing::new(plan, host, nodes, old));
        if has_own {
            refresh_bounds(graph, host, true);
        }
    }
}

impl ScriptTrait for Springs {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        ctx.message_dispatcher.subscribe_to::<EndOfTick>(ctx.handle);
        ctx.message_dispatcher.subscribe_to::<Revived>(ctx.handle);
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let (graph, now) = (&ctx.scene.graph, ctx.elapsed_time);
        if !is_usable(&self.wind) {
            let message = format!(
                "its Wind is over {STRONGEST_WIND} metres a second, or no number. Use less."
            );
            self.run.problems.report(Problem::new(
                ProblemKind::BadSetting,
                graph[ctx.handle].name(),
                message,
            ));
        }
        let mut is_small = false;
        if let Some((host, _)) = &self.run.body {
            if host.packed(graph).is_some() {
                return Ok(());
            }
            if importance::has_budget(graph, now) {
                if pose::holder(graph, host).is_none() {
                    let interval = importance::interval(graph, now, || host.body());
                    is_small = interval.is_none_or(|own| own > LONGEST_WAIT);
                } else if !self.is_asleep() {
                    // A corpse's chains must lie down before it is packed, seen or not.
                    importance::pin(graph, now, host.root(), Pin::InScene);
                }
            }
        }
        self.run.missed += if is_small { ctx.dt } else { 0.0 };
        let moves = |run: &Run, graph: &Graph| {
            !is_small
                && run
                    .swing
                    .as_ref()
                    .is_some_and(|swing| !swing.lies_still(graph))
        };
        // One that moves looks for changes at the end of the tick.
        if !moves(&self.run, &ctx.scene.graph) {
            self.find_chains(&mut ctx.scene.graph, ctx.handle);
        }
        if self.run.is_still || moves(&self.run, &ctx.scene.graph) {
            ctx.message_sender
                .send_to_target(ctx.handle, EndOfTick { is_second: false });
        }
        Ok(())
    }

    fn on_message(
        &mut self,
        message: &mut dyn ScriptMessagePayload,
        ctx: &mut ScriptMessageContext,
    ) -> GameResult {
        let is_first = match message.downcast_ref::<EndOfTick>() {
            Some(own) => !own.is_second,
            None if message.downcast_ref::<Revived>().is_some() => false,
            None => return Ok(()),
        };
        self.find_chains(&mut ctx.scene.graph, ctx.handle);
        if is_first && self.run.has_pipeline {
            ctx.message_sender
                .send_to_target(ctx.handle, EndOfTick { is_second: true });
        } else {
            self.swing(&mut ctx.scene.graph, ctx.elapsed_time, ctx.dt);
        }
        Ok(())
    }

    fn on_deinit(&mut self, ctx: &mut ScriptDeinitContext) -> GameResult {
        self.run
            .swing
            .take()
            .into_iter()
            .for_each(|swing| swing.put_back(&mut ctx.scene.graph));
        Ok(())
    }
}
