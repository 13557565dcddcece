//! The [`SharedSkeleton`] script.

use super::{
    nodes::{self, Attached, GENERATED},
    part_bounds::PartBounds,
    part_meshes::PartMeshes,
    search::Skeleton,
    tailoring::{self, Tailoring},
};
use crate::{
    character::{Stage, bones, system},
    crowd::lod::BoneNeed,
    mesh::{
        MeshPlan,
        binding::{self, Binding},
    },
    pose::clips::animates,
    problem::{Problem, ProblemKind, Problems},
    runtime::Runtime,
    springs::model_chains,
};
use dollworks_core::{
    mesh::SkinnedSurface,
    rig::{BoneRename, Fit, FitOptions},
    springs::{Chains, Spring},
};
use fyrox::{
    asset::manager::ResourceManager,
    core::{
        pool::Handle, reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    graph::SceneGraph,
    plugin::error::GameResult,
    resource::model::ModelResource,
    scene::{graph::Graph, node::Node},
    script::{ScriptContext, ScriptDeinitContext, ScriptTrait},
};
use std::sync::Arc;

/// Makes a part, such as a coat or a pair of wings, follow a host's bones. Put it on the part's root.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a105")]
#[visit(optional)]
pub struct SharedSkeleton {
    /// The character to follow. If unassigned, the nearest rigged node above this one.
    pub host: InheritableVariable<Handle<Node>>,
    /// Pairs of bones, for those that are not matched, or are matched wrongly.
    pub renames: InheritableVariable<Vec<BoneRename>>,
    /// Whether the part is reshaped for its host, and follows the host's body shape.
    pub tailor: InheritableVariable<bool>,
    /// For Tailor: the body that the part was modelled on. If unassigned, that of the character in whose folder it is.
    pub made_for: InheritableVariable<Option<ModelResource>>,
    /// Settings for the chains of bones that it has and its wearer lacks. With none, they are chosen by themselves.
    pub springs: InheritableVariable<Vec<Spring>>,
    /// The clip of its own that it plays on those bones. If empty: its only clip, if it has just one.
    pub clip: InheritableVariable<String>,
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Run>,
    #[component(include)]
    #[visit(skip)]
    #[reflect(hidden)]
    guest: Attached,
}

#[derive(Default)]
struct Run {
    /// The settings that were last tried.
    tried: Option<Tried>,
    tailoring: Option<Tailoring>,
    /// The mesh for each of the fit's.
    meshes: Vec<Handle<Node>>,
    fit: Option<Arc<Fit>>,
    /// Before tailoring.
    chains: Arc<Chains>,
    host_root: Handle<Node>,
    binding: Binding,
    bounds: Option<PartBounds>,
    unbound: PartMeshes,
    problems: Problems,
}

struct Tried {
    host: Handle<Node>,
    renames: Vec<BoneRename>,
    tailor: bool,
    made_for: Option<ModelResource>,
    springs: Vec<Spring>,
    clip: String,
}

impl Default for SharedSkeleton {
    fn default() -> Self {
        Self {
            host: Handle::NONE.into(),
            renames: Vec::new().into(),
            tailor: true.into(),
            made_for: None.into(),
            springs: Vec::new().into(),
            clip: String::new().into(),
            run: Runtime::default(),
            guest: Attached,
        }
    }
}

impl SharedSkeleton {
    pub fn new(host: Handle<Node>) -> Self {
        Self {
            host: host.into(),
            ..Self::default()
        }
    }

    /// How the part's bones matched. `None` until it is bound.
    pub fn fit(&self) -> Option<&Fit> {
        self.run.fit.as_deref()
    }

    /// Whether it has been bound and tailored, or refused.
    pub fn is_ready(&self) -> bool {
        self.run.tried.is_some() && self.run.tailoring.as_ref().is_none_or(Tailoring::is_ready)
    }

    pub fn problems(&self) -> &[Problem] {
        self.run.problems.list()
    }

    fn bind(
        &mut self,
        graph: &mut Graph,
        root: Handle<Node>,
        resources: &ResourceManager,
    ) -> Result<(), Problem> {
        let host = bones::open_host(graph, root, *self.host)?;
        self.run.host_root = host.root();
        let name = graph[root].name_owned();
        // The plan needs the part on its own bones. If it is refused, the part goes back to where it was.
        let before = PartMeshes::of(graph, root);
        self.run.unbound.restore(graph);
        PartMeshes::restore_from_files(graph, root, *self.tailor);
        let unbound = PartMeshes::of(graph, root);
        let options = FitOptions {
            renames: self.renames.to_vec(),
            ..FitOptions::default()
        };
        let part = Skeleton::of_part(graph, root)
            .map_err(|why| Problem::new(ProblemKind::BadSetting, &name, why));
        let planned =
            part.and_then(|part| Ok((Fit::plan(&host.rig, &part.rig, &name, &options)?, part)));
        let (fit, part) = planned.inspect_err(|_| before.restore(graph))?;

        self.run.meshes = fit
            .meshes
            .iter()
            .map(|fitted| part.nodes[fitted.node])
            .collect();
        self.run.chains = model_chains::of_item(&host.rig, &fit, graph, &part, &name);
        for problem in dollworks_core::springs::apply_item_settings(
            &mut self.run.chains,
            &host.rig,
            &fit,
            &self.springs,
            &self.clip,
        ) {
            self.run.problems.report(problem);
        }
        self.run.show(graph, root, &host, &fit, fit.surfaces());
        // As in a wardrobe, only a humanoid is tailored to.
        self.run.tailoring = (*self.tailor && host.rig.humanoid.is_complete()).then(|| {
            let by_folder = || {
                self.run
                    .problems
                    .check(tailoring::body_by_folder(graph, root, resources)?)
            };
            Tailoring::new(
                host.clone(),
                options,
                (*self.made_for).clone().or_else(by_folder),
            )
        });
        for &node in &part.nodes[1..] {
            if animates(&graph[node]) {
                graph[node].set_enabled(false);
            }
        }
        self.run.bounds = Some(PartBounds::new(
            graph,
            host,
            &fit,
            self.run.meshes.iter().copied(),
        ));
        (self.run.fit, self.run.unbound) = (Some(fit), unbound);
        Ok(())
    }
}

impl Run {
    /// `surfaces` has those of all the meshes, in their order.
    fn show(
        &mut self,
        graph: &mut Graph,
        root: Handle<Node>,
        host: &Skeleton,
        fit: &Fit,
        surfaces: Vec<SkinnedSurface>,
    ) {
        let chains = dollworks_core::springs::follow_tailoring(
            &self.chains,
            &host.rig,
            &fit.surfaces(),
            &surfaces,
        );
        let mut surfaces = surfaces.into_iter();
        let tag = format!("{GENERATED}shared {root}");
        std::mem::take(&mut self.binding).remove(graph);
        binding::remove_tagged(graph, host, &tag);
        for &mesh in &self.meshes {
            let plan = MeshPlan {
                chains: vec![chains.clone()],
                ..MeshPlan::like(graph[mesh].as_mesh(), &mut surfaces)
            };
            self.binding.keep_bones(graph, host, &plan, &tag);
            self.binding.bind(graph, host, mesh, &plan, &tag);
        }
    }

    fn follow_tailoring(
        &mut self,
        graph: &mut Graph,
        root: Handle<Node>,
        resources: &ResourceManager,
    ) {
        let (Some(tailoring), Some(fit)) = (&mut self.tailoring, &self.fit) else {
            return;
        };
        let Some(surfaces) = tailoring.update(
            graph,
            fit,
            graph[root].name(),
            resources,
            &mut self.problems,
        ) else {
            return;
        };
        let (surfaces, host, fit) = (surfaces.to_vec(), tailoring.host.clone(), fit.clone());
        // The game may have removed nodes while the part was being tailored.
        if host.is_intact(graph) && self.meshes.iter().all(|&mesh| graph.is_valid_handle(mesh)) {
            self.show(graph, root, &host, &fit, surfaces);
        }
    }
}

/// The last stage of the character system: the bounds of a node's parts follow their hosts' final pose.
pub(crate) fn follow_host(graph: &mut Graph, part: Handle<Node>) {
    let script_count = graph
        .try_get_node(part)
        .map_or(0, |node| node.script_count());
    for index in 0..script_count {
        let Some(mut bounds) =
            script_at(graph, part, index).and_then(|script| script.run.bounds.take())
        else {
            continue;
        };
        bounds.follow(graph);
        if let Some(script) = script_at(graph, part, index) {
            script.run.bounds = Some(bounds);
        }
    }
}

fn script_at(graph: &mut Graph, node: Handle<Node>, index: usize) -> Option<&mut SharedSkeleton> {
    graph[node].script_mut(index)?.cast_mut()
}

impl ScriptTrait for SharedSkeleton {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        if self.run.host_root.is_some() && nodes::is_replaced(graph, self.run.host_root) {
            (self.run.tried, self.run.host_root) = (None, Handle::NONE);
        }
        let is_current = |old: &Tried| {
            (old.host, &old.renames, old.tailor, &old.made_for)
                == (*self.host, &*self.renames, *self.tailor, &*self.made_for)
                && (&old.springs, &old.clip) == (&*self.springs, &*self.clip)
        };
        if !self.run.tried.as_ref().is_some_and(is_current) {
            self.run.tried = Some(Tried {
                host: *self.host,
                renames: self.renames.to_vec(),
                tailor: *self.tailor,
                made_for: (*self.made_for).clone(),
                springs: self.springs.to_vec(),
                clip: self.clip.to_string(),
            });

            let result = self.bind(graph, ctx.handle, ctx.resource_manager);
            self.run.problems.check(result);
        }
        self.run
            .follow_tailoring(graph, ctx.handle, ctx.resource_manager);
        self.run.binding.follow_shapes(graph);
        let shared = system::state(graph);
        shared.lod.require(self.run.host_root, BoneNeed::InScene);
        shared.enrol(Stage::PartBounds, ctx.handle);
        Ok(())
    }

    fn on_deinit(&mut self, ctx: &mut ScriptDeinitContext) -> GameResult {
        self.run.unbound.restore(&mut ctx.scene.graph);
        std::mem::take(&mut self.run.binding).remove(&mut ctx.scene.graph);
        Ok(())
    }
}
