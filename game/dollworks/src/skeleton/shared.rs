//! The [`SharedSkeleton`] script, which binds a skinned part to the bones of a host character.
//!
//! The part is bound again whenever a setting or the host's body changes. It shows its untailored
//! surfaces at once, and its tailored ones when a background job has made them.
//!
//! A "part" is a model such as a coat. Its `Fit` says which of the host's bones each of its bones
//! follows. To "tailor" it is to reshape it for the host's body. Its "chains" are the bones that it
//! has and the host lacks, such as those of a skirt.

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
    rig::{BoneRename, Fit, FitOptions, SkinnedSurface},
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
    scene::{graph::Graph, mesh::Mesh, node::Node},
    script::{ScriptContext, ScriptDeinitContext, ScriptTrait},
};
use std::sync::Arc;

/// Makes a part, such as a coat or a pair of wings, follow a host's bones. Put it on the part's
/// root.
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
    /// For Tailor: the body that the part was modelled on. If unassigned, that of the character in
    /// whose folder it is.
    pub made_for: InheritableVariable<Option<ModelResource>>,
    /// Settings for the chains of bones that the part has and its host lacks. With none, they are
    /// chosen automatically.
    pub springs: InheritableVariable<Vec<Spring>>,
    /// Which of the part's clips plays on the bones that the host lacks. If empty: its only clip,
    /// if it has just one.
    pub clip: InheritableVariable<String>,
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    state: Runtime<PartState>,
    /// Marks the node as not belonging to the body of a character that it may be under.
    #[component(include)]
    #[visit(skip)]
    #[reflect(hidden)]
    attached: Attached,
}

#[derive(Default)]
struct PartState {
    /// The settings of the last attempt to bind, whether or not it worked.
    tried: Option<TriedSettings>,
    /// `None` if the part is not tailored.
    tailoring: Option<Tailoring>,
    /// The node of each of the fit's meshes, in their order.
    meshes: Vec<Handle<Node>>,
    fit: Option<Arc<Fit>>,
    /// The part's chains of bones that the host lacks, before tailoring moves them.
    chains: Arc<Chains>,
    /// The root of the host's model.
    host_root: Handle<Node>,
    /// The first bone of the first mesh's first surface, as it was bound.
    first_bound_bone: Option<Handle<Node>>,
    /// The part's animation players, which binding has switched off.
    stopped_players: Vec<Handle<Node>>,
    /// What binding has added to the scene.
    binding: Binding,
    bounds: Option<PartBounds>,
    /// The part's meshes as they were before they were bound.
    unbound: PartMeshes,
    problems: Problems,
}

/// A copy of the script's settings, by which a change to them is noticed.
struct TriedSettings {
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
            state: Runtime::default(),
            attached: Attached,
        }
    }
}

impl SharedSkeleton {
    /// Makes a script that binds its node's part to `host`, with the default settings.
    pub fn new(host: Handle<Node>) -> Self {
        Self {
            host: host.into(),
            ..Self::default()
        }
    }

    /// How the part's bones matched. `None` until it is bound.
    pub fn fit(&self) -> Option<&Fit> {
        self.state.fit.as_deref()
    }

    /// Whether the part has been bound and tailored, or refused.
    pub fn is_ready(&self) -> bool {
        self.state.tried.is_some()
            && self
                .state
                .tailoring
                .as_ref()
                .is_none_or(Tailoring::is_ready)
    }

    /// What has gone wrong in binding and tailoring the part.
    pub fn problems(&self) -> &[Problem] {
        self.state.problems.list()
    }

    fn copy_settings(&self) -> TriedSettings {
        TriedSettings {
            host: *self.host,
            renames: self.renames.to_vec(),
            tailor: *self.tailor,
            made_for: (*self.made_for).clone(),
            springs: self.springs.to_vec(),
            clip: self.clip.to_string(),
        }
    }

    fn has_tried_current_settings(&self) -> bool {
        self.state.tried.as_ref().is_some_and(|tried| {
            tried.host == *self.host
                && tried.renames == *self.renames
                && tried.tailor == *self.tailor
                && tried.made_for == *self.made_for
                && tried.springs == *self.springs
                && tried.clip == *self.clip
        })
    }

    /// Binds the part at `root` to its host. If that is refused, its meshes stay as they are.
    fn bind(
        &mut self,
        graph: &mut Graph,
        root: Handle<Node>,
        resources: &ResourceManager,
    ) -> Result<(), Problem> {
        // Find the host's skeleton. If the crowd LOD has packed it, which takes its bones out of
        // the scene, this brings them back.
        let host = bones::open_host(graph, root, *self.host)?;
        self.state.host_root = host.root();
        let name = graph[root].name_owned();

        // The fit is planned from the part on its original bones, so undo any earlier binding.
        let before = PartMeshes::of(graph, root);
        self.state.unbound.restore(graph);
        // A part that was copied or saved while bound has no snapshot, so it is reset from its
        // model files. With Tailor on, so are its vertices, which may be tailored ones.
        let with_geometry = *self.tailor;
        PartMeshes::restore_from_files(graph, root, with_geometry);
        let unbound = PartMeshes::of(graph, root);

        let options = FitOptions {
            renames: self.renames.to_vec(),
            ..FitOptions::default()
        };
        let (part, fit) = match plan_part(graph, root, &host, &name, &options) {
            Ok(planned) => planned,
            Err(problem) => {
                before.restore(graph);
                return Err(problem);
            }
        };
        self.state.meshes = fit
            .meshes
            .iter()
            .map(|fitted| part.nodes[fitted.node])
            .collect();

        self.state.chains = model_chains::of_item(&host.rig, &fit, graph, &part, &name);
        let spring_problems = dollworks_core::springs::apply_item_settings(
            &mut self.state.chains,
            &host.rig,
            &fit,
            &self.springs,
            &self.clip,
        );
        for problem in spring_problems {
            self.state.problems.report(problem);
        }

        self.state
            .bind_meshes(graph, root, &host, &fit, fit.surfaces());
        self.state.tailoring = self.prepare_tailoring(graph, root, &host, options, resources);

        // The part's animation players would only move bones that its meshes no longer follow. The
        // first node is skipped, since it is the part's root, which runs this script.
        for &node in &part.nodes[1..] {
            if animates(&graph[node]) && graph[node].is_enabled() {
                graph[node].set_enabled(false);
                self.state.stopped_players.push(node);
            }
        }

        let bounds = PartBounds::new(graph, host, &fit, self.state.meshes.iter().copied());
        self.state.bounds = Some(bounds);
        self.state.fit = Some(fit);
        self.state.unbound = unbound;
        Ok(())
    }

    /// Returns `None` if Tailor is off, or if the host is not a humanoid. Equipment is likewise
    /// only tailored to humanoids.
    fn prepare_tailoring(
        &mut self,
        graph: &Graph,
        root: Handle<Node>,
        host: &Skeleton,
        options: FitOptions,
        resources: &ResourceManager,
    ) -> Option<Tailoring> {
        if !*self.tailor || !host.rig.humanoid.is_complete() {
            return None;
        }

        let mut made_for = (*self.made_for).clone();
        if made_for.is_none()
            && let Some(requested) = tailoring::body_by_folder(graph, root, resources)
        {
            made_for = self.state.problems.check(requested);
        }
        Some(Tailoring::new(host.clone(), options, made_for))
    }
}

/// Reads the skeleton of the part at `root`, and plans its fit to `host`.
fn plan_part(
    graph: &Graph,
    root: Handle<Node>,
    host: &Skeleton,
    name: &str,
    options: &FitOptions,
) -> Result<(Skeleton, Arc<Fit>), Problem> {
    let part = Skeleton::of_part(graph, root)
        .map_err(|reason| Problem::new(ProblemKind::BadSetting, name, reason))?;
    let fit = Fit::plan(&host.rig, &part.rig, name, options)?;
    Ok((part, fit))
}

impl PartState {
    /// Gives the part's meshes new surfaces that follow the host's bones, in place of any earlier
    /// binding. `surfaces` has those of all the meshes, in their order.
    fn bind_meshes(
        &mut self,
        graph: &mut Graph,
        root: Handle<Node>,
        host: &Skeleton,
        fit: &Fit,
        surfaces: Vec<SkinnedSurface>,
    ) {
        // Move the chains' bones as tailoring has moved the vertices round them.
        let chains = dollworks_core::springs::follow_tailoring(
            &self.chains,
            &host.rig,
            &fit.surfaces(),
            &surfaces,
        );

        // The tag finds the nodes of a binding that was made before the scene was saved.
        let tag = format!("{GENERATED}shared {root}");
        std::mem::take(&mut self.binding).remove(graph);
        binding::remove_tagged(graph, host, &tag);

        let mut remaining_surfaces = surfaces.into_iter();
        for &mesh in &self.meshes {
            let indices = 0..graph[mesh].as_mesh().surfaces().len();
            let plan = MeshPlan {
                chains: vec![chains.clone()],
                ..MeshPlan::from_mesh(graph[mesh].as_mesh(), indices.zip(&mut remaining_surfaces))
            };
            self.binding.add_item_bones(graph, host, &plan, &tag);
            self.binding.bind(graph, host, mesh, &plan, &tag);
        }
        self.first_bound_bone = self.first_bone(graph);
    }

    /// The first bone that the first of the part's meshes is skinned to now.
    fn first_bone(&self, graph: &Graph) -> Option<Handle<Node>> {
        let mesh = graph.try_get_of_type::<Mesh>(*self.meshes.first()?).ok()?;
        mesh.surfaces().first()?.bones().first().copied()
    }

    /// Whether the meshes have been given other bones since they were bound. After reloading any
    /// model file, the engine gives them back the bones of their own. This says so only once.
    fn has_lost_binding(&mut self, graph: &Graph) -> bool {
        let now = self.first_bone(graph);
        self.first_bound_bone
            .take_if(|bound| now.is_some_and(|now| now != *bound))
            .is_some()
    }

    /// Polls the tailoring, and binds the meshes again when it has new surfaces.
    fn update_tailoring(
        &mut self,
        graph: &mut Graph,
        root: Handle<Node>,
        resources: &ResourceManager,
    ) {
        let (Some(tailoring), Some(fit)) = (&mut self.tailoring, &self.fit) else {
            return;
        };
        let name = graph[root].name();
        let Some(surfaces) = tailoring.update(graph, fit, name, resources, &mut self.problems)
        else {
            return;
        };
        let surfaces = surfaces.to_vec();
        let host = tailoring.host.clone();
        let fit = fit.clone();

        // The game may have removed nodes while the part was being tailored.
        if host.is_intact(graph) && self.meshes.iter().all(|&mesh| graph.is_valid_handle(mesh)) {
            self.bind_meshes(graph, root, &host, &fit, surfaces);
        }
    }
}

/// Moves the culling bounds of each Shared Skeleton on the node `part` to its host's final pose.
/// This is the last stage of the character system.
pub(crate) fn follow_host(graph: &mut Graph, part: Handle<Node>) {
    let script_count = graph
        .try_get_node(part)
        .map_or(0, |node| node.script_count());
    for index in 0..script_count {
        let Some(script) = script_at(graph, part, index) else {
            continue;
        };
        // The bounds are taken out of the script for the call, which needs the whole graph.
        let Some(mut bounds) = script.state.bounds.take() else {
            continue;
        };
        bounds.follow(graph);
        if let Some(script) = script_at(graph, part, index) {
            script.state.bounds = Some(bounds);
        }
    }
}

/// The node's script at `index`, if it is a Shared Skeleton.
fn script_at(graph: &mut Graph, node: Handle<Node>, index: usize) -> Option<&mut SharedSkeleton> {
    graph[node].script_mut(index)?.cast_mut()
}

impl ScriptTrait for SharedSkeleton {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;

        // When the host changes its body, the part must be bound to the new one.
        if self.state.host_root.is_some() && nodes::is_replaced(graph, self.state.host_root) {
            self.state.tried = None;
            self.state.host_root = Handle::NONE;
        }
        if !self.has_tried_current_settings() || self.state.has_lost_binding(graph) {
            self.state.problems.clear();
            self.state.tried = Some(self.copy_settings());
            let result = self.bind(graph, ctx.handle, ctx.resource_manager);
            self.state.problems.check(result);
        }

        self.state
            .update_tailoring(graph, ctx.handle, ctx.resource_manager);
        // Copy the weights of the host's blend shapes to the part's.
        self.state.binding.follow_shapes(graph);

        // The part's meshes refer to the host's bone nodes, so the host must not be packed.
        let shared = system::state(graph);
        shared.lod.require(self.state.host_root, BoneNeed::InScene);
        // Have the character system call `follow_host` for this node.
        shared.enrol(Stage::PartBounds, ctx.handle);
        Ok(())
    }

    fn on_deinit(&mut self, ctx: &mut ScriptDeinitContext) -> GameResult {
        self.state.unbound.restore(&mut ctx.scene.graph);
        std::mem::take(&mut self.state.binding).remove(&mut ctx.scene.graph);
        for &player in &self.state.stopped_players {
            if let Ok(player) = ctx.scene.graph.try_get_node_mut(player) {
                player.set_enabled(true);
            }
        }
        Ok(())
    }
}
