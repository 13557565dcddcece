//! What a player would see of a scene: bones, vertices and triangles.
//!
//! A host is a character's body, without what it wears or carries.

use super::World;
use dollworks::{
    math::{self, Vec3},
    skeleton::{self, Skeleton},
};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{collider::BitMask, mesh::Mesh, node::Node},
};

impl World {
    /// Returns the skeleton of the character's body.
    pub fn skeleton(&self, character: Handle<Node>) -> Skeleton {
        Skeleton::of_host(self.graph(), character).unwrap()
    }

    /// Returns the node of the character's bone with this name.
    pub fn bone(&self, character: Handle<Node>, name: &str) -> Handle<Node> {
        let skeleton = self.skeleton(character);
        skeleton.nodes[skeleton.rig.find(name).unwrap()]
    }

    /// Returns a bone's world position.
    pub fn position(&self, character: Handle<Node>, bone: &str) -> Vec3 {
        self.graph()[self.bone(character, bone)].global_position()
    }

    /// Returns the world position of a humanoid's head, whatever its bone is called.
    pub fn head_position(&self, character: Handle<Node>) -> Vec3 {
        let skeleton = self.skeleton(character);
        let head = skeleton.rig.humanoid.bone(skeleton::Role::Head).unwrap();
        self.graph()[skeleton.nodes[head]].global_position()
    }

    /// Returns the world position of every joint, in the rig's order. A rig lists all of a
    /// model's nodes as bones, meshes too, and `joints` picks out the real ones.
    pub fn bone_positions(&self, character: Handle<Node>) -> Vec<Vec3> {
        let skeleton = self.skeleton(character);
        let pose = skeleton.world_pose(self.graph());
        skeleton
            .rig
            .joints()
            .map(|bone| math::position(&pose[bone]))
            .collect()
    }

    /// Returns the meshes at or under a node that a camera would draw.
    pub fn drawn_meshes(&self, root: Handle<Node>) -> Vec<&Mesh> {
        let shown = self
            .graph()
            .traverse_iter(root)
            .filter(|(_, node)| node.should_be_rendered(None, BitMask::all()));
        shown.filter_map(|(_, node)| node.cast::<Mesh>()).collect()
    }

    /// Returns the world positions of the vertices that are drawn at or under a node. Those that no
    /// triangle uses are left out.
    pub fn vertices(&self, root: Handle<Node>) -> Vec<Vec3> {
        let mut corners = Vec::new();
        for mesh in self.drawn_meshes(root) {
            for surface in mesh.surfaces() {
                let vertices = skeleton::world_vertices(self.graph(), mesh, surface);
                let mut used = vec![false; vertices.len()];
                let data = surface.data();
                for triangle in data.data_ref().geometry_buffer.iter() {
                    for &index in triangle.indices() {
                        used[index as usize] = true;
                    }
                }
                corners.extend(
                    vertices
                        .into_iter()
                        .zip(used)
                        .filter_map(|(vertex, used)| used.then_some(vertex)),
                );
            }
        }
        corners
    }

    /// Counts the triangles that are drawn at or under a node.
    pub fn triangles(&self, root: Handle<Node>) -> usize {
        self.drawn_meshes(root)
            .iter()
            .flat_map(|mesh| mesh.surfaces())
            .map(|surface| surface.data().data_ref().geometry_buffer.len())
            .sum()
    }

    /// Counts all the nodes in the scene.
    pub fn node_count(&self) -> usize {
        self.graph().linear_iter().count()
    }

    /// Counts the scene's nodes of one type.
    pub fn count<T: fyrox::scene::node::NodeTrait>(&self) -> usize {
        self.graph()
            .linear_iter()
            .filter(|node| node.cast::<T>().is_some())
            .count()
    }
}
