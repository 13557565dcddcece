//! The [`Springs`] script, which swings hair, skirts, capes and tails.

use super::{item_bones, joints::SwingingJoints, model_chains};
use crate::{
    character::{Stage, Tick, system},
    crowd::lod::BoneNeed,
    math::Vec3,
    mesh::bounds::refresh_bounds,
    pose::{
        clip_player::{ClipPlayer, clip_set_of},
        limp, runner,
    },
    problem::{Problem, ProblemKind, Problems},
    ragdoll::RagdollController,
    runtime::Runtime,
    skeleton::{Skeleton, nodes},
    text,
};
use dollworks_core::springs::{Chains, Environment, JointSource, Spring, SpringPlan, SpringPreset};
use fyrox::{
    core::{
        pool::Handle, reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    graph::SceneGraph,
    plugin::error::GameResult,
    scene::{graph::Graph, node::Node},
    script::{ScriptContext, ScriptDeinitContext, ScriptTrait},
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
    state: Runtime<SpringState>,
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
struct SpringState {
    body: Option<BodyChains>,
    /// The settings that were last tried.
    tried: Option<TriedSettings>,
    /// The children of the model's root when the worn chains were last listed. Putting any on or off changes them.
    root_children: Vec<Handle<Node>>,
    /// The first bone of each worn item that has chains.
    worn: Vec<Handle<Node>>,
    joints: Option<SwingingJoints>,
    list: Vec<Chain>,
    /// The tick of the last swing.
    last_tick: Option<u64>,
    /// For how long a Crowd Budget has let the chains wait since then.
    seconds_missed: f32,
    is_still: bool,
    problems: Problems,
}

struct BodyChains {
    host: Skeleton,
    chains: Arc<Chains>,
}

struct TriedSettings {
    chains: Vec<Spring>,
    item_clip: String,
}

impl Springs {
    /// The chains that move, of the body and of what it wears.
    pub fn list(&self) -> &[Chain] {
        &self.state.list
    }

    /// Whether all chains have come to rest, and cost nothing to solve.
    pub fn is_asleep(&self) -> bool {
        self.state
            .joints
            .as_ref()
            .is_none_or(SwingingJoints::is_asleep)
    }

    /// What is wrong with its settings, and with the chains of the body and its items.
    pub fn problems(&self) -> &[Problem] {
        self.state.problems.list()
    }

    /// For the editor's previews: chains are found, and stay as they were modelled.
    #[doc(hidden)]
    pub fn set_still(&mut self, is_still: bool) {
        self.state.is_still = is_still;
    }

    /// Finds the chains if anything has changed. The script does so by itself.
    #[doc(hidden)]
    pub fn find_chains(&mut self, graph: &mut Graph, character: Handle<Node>) {
        if self.is_packed(graph) {
            return;
        }
        let state = &mut *self.state;
        let is_tried = state.tried.as_ref().is_some_and(|tried| {
            tried.chains == *self.chains && text::is_same(&tried.item_clip, &self.item_clip)
        });
        let is_replaced = state
            .body
            .as_ref()
            .is_some_and(|body| nodes::is_replaced(graph, body.host.root()));
        let is_new = !is_tried || is_replaced;
        if is_new {
            // Its files may have clips that move a tail, which then must not swing.
            if !is_replaced
                && graph[character]
                    .try_get_script::<ClipPlayer>()
                    .is_some_and(ClipPlayer::is_loading)
            {
                return;
            }
            if let Some(joints) = &state.joints {
                joints.put_back(graph);
            }
            if is_replaced {
                state.joints = None;
            }
            state.tried = Some(TriedSettings {
                chains: self.chains.to_vec(),
                item_clip: self.item_clip.to_string(),
            });
            state.body = state
                .problems
                .check(Skeleton::of_host(graph, character))
                .map(|host| {
                    let clips = clip_set_of(graph, character, &host);
                    BodyChains {
                        chains: model_chains::of_body(graph, &host, &clips, &self.chains),
                        host,
                    }
                });
        }

        let Some(BodyChains { host, .. }) = &state.body else {
            state.joints = None;
            state.list.clear();
            return;
        };
        if is_new || state.root_children != graph[host.root()].children() {
            state.root_children = graph[host.root()].children().into();
            let worn: Vec<_> = item_bones::kept_on(graph, host)
                .map(|item| item.nodes[0])
                .collect();
            if is_new || worn != state.worn {
                state.worn = worn;
                state.plan(graph, character, self.item_clip.trim());
            }
        }
    }

    fn is_packed(&self, graph: &Graph) -> bool {
        self.state
            .body
            .as_ref()
            .is_some_and(|body| body.host.packed(graph).is_some())
    }

    fn is_wind_usable(&self) -> bool {
        self.wind.norm() <= STRONGEST_WIND
    }

    fn swing(&mut self, tick: &mut Tick, character: Handle<Node>) {
        self.find_chains(tick.graph, character);
        // Two slow waves that never line up.
        let seconds = tick.shared.seconds;
        let gusts = (1.0 + 0.25 * (2.3 * seconds).sin() + 0.15 * (6.1 * seconds).sin()) as f32;
        let wind = if self.is_wind_usable() {
            *self.wind * gusts
        } else {
            Vec3::zeros()
        };

        let state = &mut *self.state;
        let (Some(joints), Some(BodyChains { host, .. })) = (&mut state.joints, &state.body) else {
            return;
        };
        if state.is_still || host.packed(tick.graph).is_some() {
            return;
        }
        let holder = limp::holder(tick.graph, host);
        let is_limp = holder.is_some();
        if is_limp && joints.lie_still(tick.graph) {
            return;
        }

        // A later pass of the same tick shows the same moment again.
        let is_first_pass = state.last_tick.replace(tick.shared.tick) != Some(tick.shared.tick);
        if is_first_pass {
            state.seconds_missed += tick.dt;
        }
        if is_limp && !joints.is_asleep() {
            // A corpse's chains must lie down before it is packed, seen or not.
            tick.shared.lod.require(host.root(), BoneNeed::InScene);
        } else if !is_limp && tick.shared.lod.is_on() && waits_for_lod(tick, host) {
            return;
        }

        let level = holder.and_then(|node| {
            tick.graph[node]
                .try_get_script()
                .map(RagdollController::level)
        });
        let environment = Environment {
            gravity: *tick.graph.physics.gravity,
            wind: if is_limp { Vec3::zeros() } else { wind },
            is_limp,
        };
        let dt = std::mem::take(&mut state.seconds_missed);
        if joints.advance(tick.graph, environment, level, dt).is_err() {
            state.tried = None;
            state.joints = None;
        }
    }
}

/// Whether a living character is too small or unseen to swing, or has not been posed in this tick.
fn waits_for_lod(tick: &Tick, host: &Skeleton) -> bool {
    let interval = tick.shared.lod.interval(tick.graph, &host.body());
    interval.is_none_or(|interval| interval > LONGEST_WAIT)
        || runner::was_behind(tick.graph, host, tick.shared.tick)
}

impl SpringState {
    /// Joins the chains of the body and of its items into one plan, and starts to swing that.
    fn plan(&mut self, graph: &mut Graph, character: Handle<Node>, item_clip: &str) {
        let Some(BodyChains { host, chains }) = &self.body else {
            return;
        };
        let worn = item_bones::kept_on(graph, host);
        let worn: Vec<_> = worn
            .filter(|item| item.nodes.iter().all(|&node| graph.is_valid_handle(node)))
            .collect();
        // The body's come first.
        let mut all: Vec<&Chains> = vec![chains];
        all.extend(worn.iter().map(|item| &*item.chains));
        for problem in all.iter().flat_map(|chains| &chains.problems) {
            let subject = if problem.subject.is_empty() {
                graph[character].name()
            } else {
                &problem.subject
            };
            self.problems
                .report(Problem::new(problem.kind, subject, &problem.message));
        }

        let shape = host.body_shape(graph).cloned().unwrap_or_default();
        let plan = SpringPlan::shared(&host.rig, &all, item_clip, &shape);
        let node_of = |source: JointSource| match source.chains {
            0 => host.nodes[source.bone],
            item => worn[item - 1].nodes[source.index],
        };
        let nodes: Vec<_> = plan.sources(&all).map(node_of).collect();

        self.list.clear();
        for joint in plan.moving(&all) {
            let node = nodes[joint.place];
            let parent = graph[node].parent();
            let continues = |chain: &&mut Chain| {
                chain.preset == joint.preset && chain.bones.iter().any(|&(bone, _)| bone == parent)
            };
            match self.list.iter_mut().find(continues) {
                Some(chain) => chain.bones.push((node, joint.tail)),
                None => self.list.push(Chain {
                    bones: vec![(node, joint.tail)],
                    preset: joint.preset,
                }),
            }
        }

        let swings_body = plan.sources(&all).any(|source| source.chains == 0);
        let old = self.joints.take();
        self.joints = (!plan.is_empty()).then(|| SwingingJoints::new(plan, host, nodes, old));
        if swings_body {
            refresh_bounds(graph, host, true);
        }
    }
}

/// The springs stage of the character system, for one node.
pub(crate) fn swing(tick: &mut Tick, character: Handle<Node>) {
    tick.with_script(character, |springs: &mut Springs, tick| {
        springs.swing(tick, character)
    });
}

impl ScriptTrait for Springs {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        if !self.is_wind_usable() {
            let message = format!(
                "its Wind is over {STRONGEST_WIND} metres a second, or no number. Use less."
            );
            self.state.problems.report(Problem::new(
                ProblemKind::BadSetting,
                graph[ctx.handle].name(),
                message,
            ));
        }
        if !self.is_packed(graph) {
            system::state(graph).enrol(Stage::Springs, ctx.handle);
        }
        Ok(())
    }

    fn on_deinit(&mut self, ctx: &mut ScriptDeinitContext) -> GameResult {
        if let Some(joints) = self.state.joints.take() {
            joints.put_back(&mut ctx.scene.graph);
        }
        Ok(())
    }
}
