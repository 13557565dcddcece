//! Previews a rigid item's prefab with a body that holds it, so that an edit to its Offset shows.
//!
//! An item's prefab has an `Outfit` script, whose Offset moves the item on the bone that holds it.
//! The doll is the main body of the catalog, which is the folder of the game's bodies and items.
//!
//! A host is a character's body, without what it wears or carries.

use dollworks::tooling::hold_on;
use dollworks::{
    equipment::{Catalog, Outfit},
    import, math,
    skeleton::{Rig, Skeleton},
};
use fyrox::{
    asset::manager::ResourceManager,
    core::{futures::executor::block_on, pool::Handle},
    graph::SceneGraph,
    resource::model::{ModelResource, ModelResourceExtension},
    scene::{Scene, node::Node},
};
use std::sync::Arc;

/// Adds a body that holds the item under `content_root`. Returns the body's root, or `None` if
/// there is no held item or no body for it.
///
/// The body is moved to the item, so that the item's nodes can still be picked and dragged.
pub(super) fn add(
    scene: &mut Scene,
    content_root: Handle<Node>,
    resources: &ResourceManager,
) -> Option<Handle<Node>> {
    let outfit = scene
        .graph
        .traverse_iter(content_root)
        .find_map(|(_, node)| node.try_get_script::<Outfit>())?
        .clone();
    let (model, rig) = choose_body(&outfit, resources)?;
    // The grasp has the bone that holds the item, the pose of the fingers that close round it, and
    // the transform from the item's model space to the body's.
    let Ok(Some(grasp)) = hold_on(&rig, &scene.graph, content_root, &outfit) else {
        return None;
    };

    let body = model.instantiate(scene);
    let graph = &mut scene.graph;
    let skeleton = Skeleton::of_host(graph, body).ok()?;
    for (bone, local) in &grasp.finger_local_transforms {
        math::set_local(&mut graph[skeleton.nodes[*bone]], local);
    }

    // The grasp is given for the bind pose, and the body may rest in another pose.
    let bind_to_posed =
        skeleton.world_pose(graph)[grasp.bone] * math::inverse(&rig.bones[grasp.bone].bind);
    let body_to_item = math::inverse(&(bind_to_posed * grasp.item_to_body));
    graph[body]
        .local_transform_mut()
        .set_scale(math::Vec3::repeat(math::scale(&body_to_item)));
    math::set_local(&mut graph[body], &body_to_item);
    Some(body)
}

/// The first humanoid among: the body that the item was made for, the doll, and the rest of the
/// default catalog.
fn choose_body(outfit: &Outfit, resources: &ResourceManager) -> Option<(ModelResource, Arc<Rig>)> {
    let catalog = Catalog::list(resources, Catalog::DEFAULT_FOLDER);
    if let Some(model) = (*outfit.made_for).clone()
        && let Some(rig) = load_humanoid_rig(&model)
    {
        return Some((model, rig));
    }

    let mut characters: Vec<_> = catalog.characters().iter().collect();
    characters.sort_by_key(|character| character.name != "doll");
    for character in characters {
        if let Ok(model) = import::request(resources, &character.body)
            && let Some(rig) = load_humanoid_rig(&model)
        {
            return Some((model, rig));
        }
    }
    None
}

/// Waits for a model to load, and returns its rig if that is a complete humanoid.
fn load_humanoid_rig(model: &ModelResource) -> Option<Arc<Rig>> {
    block_on(model.clone()).ok()?;
    let data = model.data_ref();
    let graph = &data.get_scene().graph;
    let rig = Skeleton::of_host(graph, graph.get_root()).ok()?.rig;
    rig.humanoid.is_complete().then_some(rig)
}
