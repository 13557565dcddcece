//! The [`SharedSkeleton`] script.

use super::{
    BoneRename, Fit, FitOptions, Skeleton, animates,
    binding::{self, Binding},
    body, origin,
    search::{GENERATED, walk},
};
use crate::{
    math,
    problem::{Problem, ProblemKind, Problems},
    runtime::Runtime,
};
use fyrox::{
    core::{
        pool::Handle, reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    graph::SceneGraph,
    plugin::error::GameResult,
    scene::{
        graph::Graph,
        mesh::{
            Mesh,
            surface::{Surface, SurfaceBuilder},
        },
        node::Node,
    },
    script::{ScriptContext, ScriptDeinitContext, ScriptTrait},
};
use std::sync::Arc;

/// Makes a part, such as a coat or a pair of wings, follow a host's bones. Put it on the part's root.
#[derive(Clone, Debug, Default, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a105")]
#[visit(optional)]
pub struct SharedSkeleton {
    /// The character to follow. If unassigned, the nearest rigged node above this one.
    pub host: InheritableVariable<Handle<Node>>,
    /// Pairs of bones, for those that are not matched, or are matched wrongly.
    pub renames: InheritableVariable<Vec<BoneRename>>,
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Run>,
}

#[derive(Default)]
struct Run {
    /// The settings that were last tried.
    tried: Option<(Handle<Node>, Vec<BoneRename>)>,
    fit: Option<Arc<Fit>>,
    host_root: Handle<Node>,
    binding: Binding,
    unbound: Vec<(Handle<Node>, Vec<Surface>)>,
    problems: Problems,
}

impl SharedSkeleton {
    pub fn new(host: Handle<Node>) -> Self {
        Self { host: host.into(), ..Self::default() }
    }

    /// How the part's bones matched. `None` until it is bound.
    pub fn fit(&self) -> Option<&Fit> {
        self.run.fit.as_deref()
    }

    pub fn problems(&self) -> &[Problem] {
        self.run.problems.list()
    }

    fn bind(&mut self, graph: &mut Graph, root: Handle<Node>) -> Result<(), Problem> {
        let host = Skeleton::for_guest(graph, root, *self.host)?;
        self.run.host_root = host.root();
        let name = graph[root].name_owned();
        // The plan needs the part on its own bones. If it is refused, the part goes back to where it was.
        let before = surfaces_under(graph, root);
        self.unbind_surfaces(graph, root);
        let unbound = surfaces_under(graph, root);
        let options = FitOptions { renames: self.renames.to_vec(), ..FitOptions::default() };
        let part =
            Skeleton::of_part(graph, root).map_err(|why| Problem::new(ProblemKind::BadSetting, &name, why));
        let planned = part.and_then(|part| Ok((Fit::plan(&host.rig, &part.rig, &name, &options)?, part)));
        let (fit, part) = planned.inspect_err(|_| set_surfaces(graph, &before))?;

        let tag = format!("{GENERATED}shared {root}");
        std::mem::take(&mut self.run.binding).remove(graph);
        binding::remove_tagged(graph, &host, &tag);
        let mut binding = Binding::default();
        for fitted in &fit.meshes {
            let node = part.nodes[fitted.node];
            for (index, (data, anchors)) in fitted.surfaces.iter().enumerate() {
                let bones = binding.bones(graph, &host, anchors, &tag);
                // Nothing is marked as changed, so the scene is saved with the part on its own bones.
                let surface = &mut graph[node].as_mesh_mut().surfaces_mut()[index];
                if data != surface.data_ref() {
                    *surface =
                        SurfaceBuilder::new(data.clone()).with_material(surface.material().clone()).build();
                }
                surface.bones.set_value_silent(bones);
            }
            // The engine would cull it by where its own node is, which says nothing about the host.
            graph[node].set_frustum_culling(false);
            binding.link_shapes(graph, &host, node);
        }
        for &node in &part.nodes[1..] {
            let node = &mut graph[node];
            if animates(node) {
                node.set_enabled(false);
            }
        }
        (self.run.fit, self.run.binding, self.run.unbound) = (Some(fit), binding, unbound);
        Ok(())
    }

    /// A part that was copied or saved while bound remembers nothing, so its file has the last word.
    fn unbind_surfaces(&self, graph: &mut Graph, root: Handle<Node>) {
        set_surfaces(graph, &self.run.unbound);
        for (mesh, mut surfaces) in surfaces_under(graph, root) {
            let Some(model) = math::ancestors(graph, mesh).find(|&node| origin::is_model_root(&graph[node]))
            else {
                continue;
            };
            let own = walk(graph, model, |node| origin::is_model_root(&graph[node]));
            origin::with(&graph[mesh], |_, file, source| {
                let sources = file[source].cast::<Mesh>().map_or(&[][..], Mesh::surfaces);
                for (surface, source) in surfaces.iter_mut().zip(sources) {
                    let find = |&bone: &Handle<Node>| {
                        let name = file.try_get_node(bone).ok()?.name();
                        own.iter().copied().find(|&node| graph[node].name() == name)
                    };
                    if let Some(bones) = source.bones().iter().map(find).collect() {
                        surface.bones.set_value_silent(bones);
                    }
                }
            });
            set_surfaces(graph, &[(mesh, surfaces)]);
        }
    }
}

impl ScriptTrait for SharedSkeleton {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        if self.run.host_root.is_some() && body::is_replaced(graph, self.run.host_root) {
            (self.run.tried, self.run.host_root) = (None, Handle::NONE);
        }
        if !self
            .run
            .tried
            .as_ref()
            .is_some_and(|(host, renames)| *host == *self.host && *renames == *self.renames)
        {
            self.run.tried = Some((*self.host, self.renames.to_vec()));
            let result = self.bind(graph, ctx.handle);
            self.run.problems.check(result);
        }
        self.run.binding.follow_shapes(graph);
        Ok(())
    }

    fn on_deinit(&mut self, ctx: &mut ScriptDeinitContext) -> GameResult {
        set_surfaces(&mut ctx.scene.graph, &self.run.unbound);
        std::mem::take(&mut self.run.binding).remove(&mut ctx.scene.graph);
        Ok(())
    }
}

fn surfaces_under(graph: &Graph, root: Handle<Node>) -> Vec<(Handle<Node>, Vec<Surface>)> {
    let nodes = walk(graph, root, |node| graph[node].tag().starts_with(GENERATED)).into_iter();
    nodes.filter_map(|node| Some((node, graph[node].cast::<Mesh>()?.surfaces().to_vec()))).collect()
}

/// Keeps the materials, which the game may have changed since.
fn set_surfaces(graph: &mut Graph, meshes: &[(Handle<Node>, Vec<Surface>)]) {
    for (mesh, surfaces) in meshes {
        let Ok(mesh) = graph.try_get_mut_of_type::<Mesh>(*mesh) else {
            continue;
        };
        for (surface, wanted) in mesh.surfaces_mut().iter_mut().zip(surfaces) {
            let material = std::mem::replace(surface, wanted.clone()).material().clone();
            if material != *surface.material() {
                surface.set_material(material);
            }
        }
    }
}
