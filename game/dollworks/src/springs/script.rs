//! The [`Springs`] script, which swings hair, skirts, capes and tails.
//!
//! The host is the character's body, and a plan joins its chains and those of its worn items for
//! the solver. A body is limp while it is a falling ragdoll or a corpse. A packed body is one whose
//! bone nodes a Crowd Budget has taken out of the graph.

use super::{item_bones, joints::SwingingJoints, model_chains};
use crate::{
    character::{Stage, Tick, bones, system},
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

/// The strongest wind that is accepted, in metres per second.
const MAX_WIND_SPEED: f32 = 50.0;
/// The longest time between poses at which chains still swing. A character that is animated less
/// often is too small for the swing to be seen.
const MAX_LOD_INTERVAL_TICKS: u32 = 3;

/// The slow wave of the gusts.
const SLOW_GUST: GustWave = GustWave {
    amplitude: 0.25,
    radians_per_second: 2.3,
};
/// The quick wave of the gusts. It is no multiple of the slow one, so no pattern is seen.
const QUICK_GUST: GustWave = GustWave {
    amplitude: 0.15,
    radians_per_second: 6.1,
};

/// The body's index among the sets of chains in a plan. Those of the worn items follow it.
const BODY_CHAINS: usize = 0;

/// A sine wave that varies the speed of the wind.
struct GustWave {
    /// Its height, as a fraction of the wind's speed.
    amplitude: f64,
    radians_per_second: f64,
}

impl GustWave {
    fn value_at(&self, seconds: f64) -> f64 {
        self.amplitude * (self.radians_per_second * seconds).sin()
    }
}

/// Swings the character's hair and tail, and the loose parts of all that it wears. Put it beside
/// its other scripts.
#[derive(Clone, Debug, Default, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0aa04")]
#[visit(optional)]
pub struct Springs {
    /// The wind's velocity in the world, in metres per second. It comes in gusts, and does not move
    /// a corpse.
    pub wind: InheritableVariable<Vec3>,
    /// Settings for the body's own chains. Those of an item are in its Outfit or its Shared
    /// Skeleton.
    pub chains: InheritableVariable<Vec<Spring>>,
    /// Each worn item that has a clip of this name plays it, in the place of its usual one.
    pub item_clip: InheritableVariable<String>,
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    state: Runtime<SpringState>,
}

/// One line of moving bones, with its branches.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Chain {
    /// Each bone, with its far end in its own space. The first is the one that the others hang
    /// from.
    pub bones: Vec<(Handle<Node>, Vec3)>,
    /// The preset that it swings with. It is `Automatic` for a VRM file's own settings, and `None`
    /// where an item's clip moves it.
    pub preset: Option<SpringPreset>,
}

/// The run-time state of [`Springs`], which is not saved.
#[derive(Default)]
struct SpringState {
    /// The body's chains. `None` until they are found, or if there is no rigged model.
    body: Option<BodyChains>,
    /// The settings of the last search for chains. `None` forces another search.
    tried: Option<TriedSettings>,
    /// The children of the model's root when the worn chains were last listed. Putting an item on
    /// or taking it off changes them.
    root_children: Vec<Handle<Node>>,
    /// The first bone of each worn item that has chains.
    worn: Vec<Handle<Node>>,
    /// The simulation of all chains. `None` if there is nothing to swing.
    joints: Option<SwingingJoints>,
    /// The chains as [`Springs::list`] returns them.
    list: Vec<Chain>,
    /// The tick of the last swing.
    last_tick: Option<u64>,
    /// For how long a Crowd Budget has let the chains wait since then.
    seconds_missed: f32,
    /// Whether swinging is stopped, for a preview in the editor.
    is_still: bool,
    problems: Problems<Topic>,
}

/// What a problem of [`Springs`] is about, which decides when it counts as mended.
#[derive(Clone, Copy, Default, PartialEq)]
enum Topic {
    /// The body or a chain. The problem lasts until the chains are next listed.
    #[default]
    Chains,
    /// The Wind setting, which is checked on each tick.
    Wind,
}

/// A body's skeleton, and the chains that were found in it.
struct BodyChains {
    host: Skeleton,
    chains: Arc<Chains>,
}

/// A copy of the settings, to detect a change in them.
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

    /// Stops the swinging, for the editor's previews. Chains are still found, and stay as they were
    /// modelled.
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
        let has_same_settings = state.tried.as_ref().is_some_and(|tried| {
            tried.chains == *self.chains && text::is_same(&tried.item_clip, &self.item_clip)
        });
        let is_replaced = state
            .body
            .as_ref()
            .is_some_and(|body| nodes::is_replaced(graph, body.host.root()));
        let needs_search = !has_same_settings || is_replaced;
        if needs_search {
            // Wait for the Clip Player's files. They may have clips that move a tail, which then
            // must not swing.
            if !is_replaced
                && graph[character]
                    .try_get_script::<ClipPlayer>()
                    .is_some_and(ClipPlayer::is_loading)
            {
                return;
            }
            if let Some(joints) = &state.joints {
                joints.reset_to_rest(graph);
            }
            if is_replaced {
                state.joints = None;
            }
            state.tried = Some(TriedSettings {
                chains: self.chains.to_vec(),
                item_clip: self.item_clip.to_string(),
            });
            state.problems.mend(Topic::Chains);
            bones::open_all(graph, character);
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
        if needs_search || state.root_children != graph[host.root()].children() {
            state.root_children = graph[host.root()].children().into();
            // `kept_on` lists, for each worn item, the bones of its own that the host lacks.
            let worn: Vec<_> = item_bones::kept_on(graph, host)
                .map(|item| item.nodes[0])
                .collect();
            if needs_search || worn != state.worn {
                state.worn = worn;
                state.plan(graph, character, self.item_clip.trim());
            }
        }
    }

    /// Whether the body's bone nodes are out of the graph, so that nothing can swing.
    fn is_packed(&self, graph: &Graph) -> bool {
        self.state
            .body
            .as_ref()
            .is_some_and(|body| body.host.packed(graph).is_some())
    }

    /// Whether the wind is within its limit. This is false for NaN too.
    fn is_wind_usable(&self) -> bool {
        self.wind.norm() <= MAX_WIND_SPEED
    }

    /// Advances the chains by this tick, and by any ticks that the animation LOD made them skip.
    fn swing(&mut self, tick: &mut Tick, character: Handle<Node>) {
        self.find_chains(tick.graph, character);

        let seconds = tick.shared.seconds;
        let gust_factor = (1.0 + SLOW_GUST.value_at(seconds) + QUICK_GUST.value_at(seconds)) as f32;
        let wind = if self.is_wind_usable() {
            *self.wind * gust_factor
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
        // The holder is the node whose script keeps the body limp.
        let holder = limp::holder(tick.graph, host);
        let is_limp = holder.is_some();
        if is_limp && joints.sleep_on_unmoved_corpse(tick.graph) {
            return;
        }

        // A later pass of the same tick shows the same moment again.
        let is_first_pass = state.last_tick != Some(tick.shared.tick_number);
        state.last_tick = Some(tick.shared.tick_number);
        if is_first_pass {
            state.seconds_missed += tick.dt;
        }
        if is_limp && !joints.is_asleep() {
            // A corpse's chains must lie down before it is packed, seen or not.
            tick.shared.lod.require(host.root(), BoneNeed::InScene);
        } else if !is_limp && tick.shared.lod.is_on() && waits_for_lod(tick, host) {
            return;
        }

        // The chains of a limp body lie on whatever its ragdoll collides with.
        let ground_groups = holder.and_then(|node| {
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
        if joints
            .advance(tick.graph, environment, ground_groups, dt)
            .is_err()
        {
            // Search for the chains again in the next tick.
            state.tried = None;
            state.joints = None;
        }
    }
}

/// Whether a living character is too small or unseen to swing, or has not been posed in this tick.
fn waits_for_lod(tick: &Tick, host: &Skeleton) -> bool {
    let interval = tick.shared.lod.interval(tick.graph, &host.body_sphere());
    interval.is_none_or(|interval| interval > MAX_LOD_INTERVAL_TICKS)
        || runner::was_behind(tick.graph, host, tick.shared.tick_number)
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
        // The body's chains come first, at `BODY_CHAINS`.
        let mut all_chains: Vec<&Chains> = vec![chains];
        all_chains.extend(worn.iter().map(|item| &*item.chains));
        self.problems.mend(Topic::Chains);
        for problem in all_chains.iter().flat_map(|chains| &chains.problems) {
            let subject = if problem.subject.is_empty() {
                graph[character].name()
            } else {
                &problem.subject
            };
            self.problems
                .report(Problem::new(problem.kind, subject, &problem.message));
        }

        let shape = host.body_shape(graph).cloned().unwrap_or_default();
        let plan = SpringPlan::shared(&host.rig, &all_chains, item_clip, &shape);
        // `source.chains` is an index into `all_chains`, where the items follow the body. `bone` is
        // an index in the rig, and `index` one among the bones of those chains.
        let node_of = |source: JointSource| match source.chains {
            BODY_CHAINS => host.nodes[source.bone],
            item => worn[item - 1].nodes[source.index],
        };
        let nodes: Vec<_> = plan.sources(&all_chains).map(node_of).collect();

        // Group the joints for `Springs::list`: each joins its parent's chain if that has its
        // preset.
        self.list.clear();
        for joint in plan.moving_joints(&all_chains) {
            let node = nodes[joint.index];
            let parent = graph[node].parent();
            let is_parents_chain = |chain: &&mut Chain| {
                chain.preset == joint.preset && chain.bones.iter().any(|&(bone, _)| bone == parent)
            };
            match self.list.iter_mut().find(is_parents_chain) {
                Some(chain) => chain.bones.push((node, joint.tail)),
                None => self.list.push(Chain {
                    bones: vec![(node, joint.tail)],
                    preset: joint.preset,
                }),
            }
        }

        let swings_body = plan
            .sources(&all_chains)
            .any(|source| source.chains == BODY_CHAINS);
        let old_joints = self.joints.take();
        self.joints =
            (!plan.is_empty()).then(|| SwingingJoints::new(plan, host, nodes, old_joints));
        if swings_body {
            // The body's meshes are refreshed along with the worn ones.
            let with_body = true;
            refresh_bounds(graph, host, with_body);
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
        if self.is_wind_usable() {
            self.state.problems.mend(Topic::Wind);
        } else {
            let message = format!(
                "its Wind is over {MAX_WIND_SPEED} metres a second, or no number. Use less."
            );
            self.state.problems.report_on(
                Topic::Wind,
                Problem::new(ProblemKind::BadSetting, graph[ctx.handle].name(), message),
            );
        }
        if !self.is_packed(graph) {
            system::state(graph).enrol(Stage::Springs, ctx.handle);
        }
        Ok(())
    }

    fn on_deinit(&mut self, ctx: &mut ScriptDeinitContext) -> GameResult {
        if let Some(joints) = self.state.joints.take() {
            joints.reset_to_rest(&mut ctx.scene.graph);
        }
        Ok(())
    }
}
