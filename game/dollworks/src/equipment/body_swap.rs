//! Swaps one body for another under a character's node.
//!
//! A body that is out of use is "parked": it is linked under a disabled child of the character. The
//! body that a designer placed is parked but never removed, since the engine would bring it back
//! with its prefab on the next load.
//!
//! "Parts" and "attachments" are nodes that a script ties to the body, such as a coat with a Shared
//! Skeleton or a sword with a Bone Attachment. `has_attached_script` finds both.

use crate::{
    character::bones,
    math::{self, Vec3},
    skeleton::{
        Skeleton,
        height::{set_height_factor, set_lift},
        nodes::{self, PARKING, has_attached_script, walk},
        origin,
    },
};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    resource::model::{ModelResource, ModelResourceExtension},
    scene::{
        Scene, base::BaseBuilder, graph::Graph, node::Node, pivot::PivotBuilder,
        transform::Transform,
    },
};

/// The tag of a body that was spawned at run time. It has no colon, because a tag that starts with
/// `dollworks:` marks a generated node, which does not count as a part of the character.
const SPAWNED_TAG: &str = "dollworks body";

/// Finds the root of the outermost model or prefab below `character` that holds the skeleton.
/// Returns `None` if the model's root is the character's node itself.
pub(super) fn body_root(
    graph: &Graph,
    character: Handle<Node>,
    skeleton: &Skeleton,
) -> Option<Handle<Node>> {
    math::ancestors(graph, skeleton.root())
        .take_while(|&node| node != character)
        .filter(|&node| origin::is_model_root(&graph[node]))
        .last()
}

/// Finds the body that the designer placed, if it is parked.
pub(super) fn parked_original(graph: &Graph, character: Handle<Node>) -> Option<Handle<Node>> {
    let parking = find_parking(graph, character)?;
    graph[parking]
        .children()
        .iter()
        .copied()
        .find(|&body| !is_spawned(graph, body))
}

/// Instantiates `model` as a parked body of the character, and returns its root.
pub(super) fn spawn_parked(
    scene: &mut Scene,
    character: Handle<Node>,
    model: &ModelResource,
) -> Handle<Node> {
    let body = model.instantiate(scene);
    scene.graph[body].set_tag(SPAWNED_TAG.into());
    park(&mut scene.graph, character, body);
    body
}

/// Gives the parked `new_body` the parent and transform of `old_body`, which is then parked, or
/// removed if it was spawned. Parts and attachments on the old body move to the character's node.
pub(super) fn swap(
    graph: &mut Graph,
    character: Handle<Node>,
    old_body: Handle<Node>,
    new_body: Handle<Node>,
) {
    for attachment in attachments_on(graph, old_body) {
        // An attachment that came with a spawned body's prefab is removed with that body.
        let goes_with_body = graph[attachment].resource() == graph[old_body].resource()
            && is_spawned(graph, old_body);
        if !goes_with_body {
            graph.link_nodes(attachment, character);
        }
    }

    *graph[new_body].local_transform_mut() = copy_local_transform(graph, old_body);
    graph.link_nodes(new_body, graph[old_body].parent());
    graph.update_hierarchical_data_for_descendants(new_body);

    park(graph, character, old_body);
    clear_parking(graph, character);
}

/// Puts the parked body that the designer placed back in use, if the body in use was spawned from a
/// file that does not load. Returns whether it did.
pub(super) fn replace_unloadable(graph: &mut Graph, character: Handle<Node>) -> bool {
    let Some(original) = parked_original(graph, character) else {
        return false;
    };
    let is_unloadable = |&node: &Handle<Node>| {
        is_spawned(graph, node)
            && graph[node]
                .resource()
                .is_some_and(|model| model.is_failed_to_load())
    };
    let Some(body) = nodes::character_nodes(graph, character)
        .into_iter()
        .find(is_unloadable)
    else {
        return false;
    };

    // A parked body may be packed, with its nodes out of the graph. This puts them back.
    bones::open_all(graph, original);
    // The original copies this body's transform, which must not include the look's height.
    let unscaled_height = 1.0;
    // A body is scaled about its feet. This one has no model to measure, so its origin stands in.
    let find_feet = Vec3::zeros;
    set_lift(&mut graph[body], 0.0);
    set_height_factor(&mut graph[body], unscaled_height, find_feet);
    swap(graph, character, body, original);
    true
}

/// Removes the parked bodies that were spawned, and the parking node if that leaves it empty.
pub(super) fn clear_parking(graph: &mut Graph, character: Handle<Node>) {
    let Some(parking) = find_parking(graph, character) else {
        return;
    };

    let spawned: Vec<_> = graph[parking]
        .children()
        .iter()
        .copied()
        .filter(|&body| is_spawned(graph, body))
        .collect();
    nodes::remove_all(graph, spawned);

    if graph[parking].children().is_empty() {
        graph.remove_node(parking);
    }
}

fn is_spawned(graph: &Graph, body: Handle<Node>) -> bool {
    graph[body].tag() == SPAWNED_TAG
}

/// Lists the parts and attachments that are linked straight to a node of the body.
fn attachments_on(graph: &Graph, body: Handle<Node>) -> Vec<Handle<Node>> {
    let body_nodes = walk(graph, body, |node| has_attached_script(&graph[node]));
    body_nodes
        .iter()
        .flat_map(|&node| graph[node].children())
        .copied()
        .filter(|&child| has_attached_script(&graph[child]))
        .collect()
}

/// Copies the position, rotation and scale through their setters. Unlike a clone, that marks them
/// as modified, so the engine saves them and does not inherit them from the prefab.
fn copy_local_transform(graph: &Graph, body: Handle<Node>) -> Transform {
    let source = graph[body].local_transform();
    let mut copy = Transform::identity();
    copy.set_position(**source.position())
        .set_rotation(**source.rotation())
        .set_scale(**source.scale());
    copy
}

fn find_parking(graph: &Graph, character: Handle<Node>) -> Option<Handle<Node>> {
    nodes::tagged_child(graph, character, PARKING)
}

/// Links the body under the character's parking node, which is added if there is none.
fn park(graph: &mut Graph, character: Handle<Node>, body: Handle<Node>) {
    let parking = find_parking(graph, character).unwrap_or_else(|| add_parking(graph, character));
    graph.link_nodes(body, parking);
    graph.update_hierarchical_data_for_descendants(body);
}

fn add_parking(graph: &mut Graph, character: Handle<Node>) -> Handle<Node> {
    let base = BaseBuilder::new()
        .with_name("Parked bodies")
        .with_tag(PARKING.into())
        .with_enabled(false);
    nodes::add_child(graph, character, PivotBuilder::new(base).build_node())
}
