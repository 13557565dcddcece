//! The [`FirstOutfitMap`] script, which says by hand what the pieces of a character's model are.

use crate::{
    problem::{Problem, ProblemKind, listed},
    skeleton::Skeleton,
};
use dollworks_core::rig::Correction;
use fyrox::{
    core::{
        pool::Handle, reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    scene::{graph::Graph, node::Node},
    script::ScriptTrait,
};
use std::collections::BTreeSet;

/// Corrects which hair, clothes and props a body is found to come with. Put it on the character, or
/// on the model in the body's prefab, where it also holds for what the body lends and drops.
#[derive(Clone, Debug, Default, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a30b")]
#[visit(optional)]
pub struct FirstOutfitMap {
    /// The meshes, materials and found items to set. The rest are still sorted automatically.
    // Reading a rig takes this as a component, so it need not know this script's type.
    #[component(include)]
    pub corrections: InheritableVariable<Vec<Correction>>,
}

impl ScriptTrait for FirstOutfitMap {}

impl FirstOutfitMap {
    /// A problem for each correction that names nothing in the body at `node`.
    pub(crate) fn problems(graph: &Graph, node: Handle<Node>) -> Vec<Problem> {
        let rig = match Skeleton::of_host(graph, node) {
            Ok(skeleton) => skeleton.rig,
            Err(problem) => return vec![problem],
        };
        let outfit = rig.first_outfit();
        let mut choices: BTreeSet<&String> = outfit.items.iter().map(|item| &item.name).collect();
        choices.extend(rig.meshes().map(|mesh| &rig.bones[mesh].name));
        choices.extend(
            rig.appearances
                .iter()
                .map(|appearance| &appearance.material_name),
        );

        let problem = |name: &String| {
            let message = format!(
                "its First Outfit Map has \"{name}\", which is no item, mesh or material of its body. Choose from {}.",
                listed(&choices)
            );
            Problem::new(ProblemKind::BadSetting, graph[node].name(), message)
        };
        outfit.unknown_corrections.iter().map(problem).collect()
    }
}
