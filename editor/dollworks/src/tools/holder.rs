//! Puts a body round the rigid item whose prefab is open, so that its Offset is seen as it is edited.

use dollworks::{
    equipment::{Catalog, Outfit, tools::hold_on},
    import, math,
    skeleton::Skeleton,
};
use fyrox::{
    asset::manager::ResourceManager,
    core::{futures::executor::block_on, pool::Handle},
    graph::SceneGraph,
    resource::model::{ModelResource, ModelResourceExtension},
    scene::{Scene, node::Node},
};

/// The item stays where it is, so that its nodes can still be picked and dragged. Returns the body.
pub(super) fn add(
    scene: &mut Scene,
    content: Handle<Node>,
    resources: &ResourceManager,
) -> Option<Handle<Node>> {
    let outfit = scene
        .graph
        .traverse_iter(content)
        .find_map(|(_, node)| node.try_get_script::<Outfit>())?
        .clone();
    let catalog = Catalog::list(resources, Catalog::DEFAULT_FOLDER);
    let mut characters: Vec<_> = catalog.characters().iter().collect();
    characters.sort_by_key(|character| character.name != "doll");
    let others = characters
        .into_iter()
        .filter_map(|character| import::request(resources, &character.body).ok());
    let (model, rig) = (*outfit.made_for)
        .clone()
        .into_iter()
        .chain(others)
        .find_map(|model: ModelResource| {
            block_on(model.clone()).ok()?;
            let rig = {
                let data = model.data_ref();
                let graph = &data.get_scene().graph;
                Skeleton::of_host(graph, graph.get_root()).ok()?.rig
            };
            rig.humanoid.is_complete().then_some((model, rig))
        })?;
    let grasp = hold_on(&rig, &scene.graph, content, &outfit).ok()??;

    let (body, graph) = (model.instantiate(scene), &mut scene.graph);
    let skeleton = Skeleton::of_host(graph, body).ok()?;
    for (bone, local) in &grasp.fingers {
        math::set_local(&mut graph[skeleton.nodes[*bone]], local);
    }
    // The body may rest in another pose than its bind pose.
    let posed = skeleton.world_pose(graph)[grasp.bone] * math::inverse(&rig.bones[grasp.bone].bind);
    let place = math::inverse(&(posed * grasp.placement));
    graph[body]
        .local_transform_mut()
        .set_scale(math::Vec3::repeat(math::scale(&place)));
    math::set_local(&mut graph[body], &place);
    Some(body)
}
