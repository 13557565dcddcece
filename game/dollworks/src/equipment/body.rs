//! Changes one body for another under a character's node.
//!
//! A body that is out of use is parked under a disabled node. The one that a designer placed is never
//! removed, since the engine would bring it back with its prefab on the next load.

use crate::{
    math,
    skeleton::{
        Skeleton,
        nodes::{self, PARKING, has_attached_script, walk},
        origin,
    },
};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    resource::model::{ModelResource, ModelResourceExtension},
    scene::{Scene, base::BaseBuilder, graph::Graph, node::Node, pivot::PivotBuilder},
};

/// No colon: a body that we spawned is the character's own, and no guest.
const SPAWNED: &str = "dollworks body";

/// The whole model or prefab that holds the skeleton. `None` if that is the character's own node.
pub(super) fn of(
    graph: &Graph,
    character: Handle<Node>,
    skeleton: &Skeleton,
) -> Option<Handle<Node>> {
    math::ancestors(graph, skeleton.root())
        .take_while(|&node| node != character)
        .filter(|&node| origin::is_model_root(&graph[node]))
        .last()
}

/// The body that the designer placed, if it is parked.
pub(super) fn parked_original(graph: &Graph, character: Handle<Node>) -> Option<Handle<Node>> {
    graph[find_parking(graph, character)?]
        .children()
        .iter()
        .copied()
        .find(|&body| graph[body].tag() != SPAWNED)
}

pub(super) fn spawn_parked(
    scene: &mut Scene,
    character: Handle<Node>,
    model: &ModelResource,
) -> Handle<Node> {
    let body = model.instantiate(scene);
    scene.graph[body].set_tag(SPAWNED.into());
    park(&mut scene.graph, character, body);
    body
}

/// Puts the parked body `new` in the place of `old`, and moves what `old` held to the character's node.
pub(super) fn swap(
    graph: &mut Graph,
    character: Handle<Node>,
    old: Handle<Node>,
    new: Handle<Node>,
) {
    let own = walk(graph, old, |node| has_attached_script(&graph[node]));
    let held: Vec<_> = own
        .iter()
        .flat_map(|&node| graph[node].children())
        .copied()
        .filter(|&child| has_attached_script(&graph[child]))
        .collect();
    // What came with the body's own prefab goes with it.
    for node in held {
        if graph[node].resource() != graph[old].resource() || graph[old].tag() != SPAWNED {
            graph.link_nodes(node, character);
        }
    }
    *graph[new].local_transform_mut() = placement(graph, old);
    graph.link_nodes(new, graph[old].parent());
    graph.update_hierarchical_data_for_descendants(new);
    park(graph, character, old);
    clear_parking(graph, character);
}

/// Removes the parked bodies that we spawned.
pub(super) fn clear_parking(graph: &mut Graph, character: Handle<Node>) {
    let Some(parking) = find_parking(graph, character) else {
        return;
    };
    let spawned: Vec<_> = graph[parking]
        .children()
        .iter()
        .copied()
        .filter(|&body| graph[body].tag() == SPAWNED)
        .collect();
    nodes::remove_all(graph, spawned);
    if graph[parking].children().is_empty() {
        graph.remove_node(parking);
    }
}

/// A fresh transform counts as changed, and so is saved.
fn placement(graph: &Graph, body: Handle<Node>) -> fyrox::scene::transform::Transform {
    let (old, mut new) = (
        graph[body].local_transform(),
        fyrox::scene::transform::Transform::identity(),
    );
    new.set_position(**old.position())
        .set_rotation(**old.rotation())
        .set_scale(**old.scale());
    new
}

fn find_parking(graph: &Graph, character: Handle<Node>) -> Option<Handle<Node>> {
    nodes::tagged_child(graph, character, PARKING)
}

fn park(graph: &mut Graph, character: Handle<Node>, body: Handle<Node>) {
    let parking = find_parking(graph, character).unwrap_or_else(|| {
        let base = BaseBuilder::new()
            .with_name("Parked bodies")
            .with_tag(PARKING.into())
            .with_enabled(false);
        nodes::add_child(graph, character, PivotBuilder::new(base).build_node())
    });
    graph.link_nodes(body, parking);
    graph.update_hierarchical_data_for_descendants(body);
}
