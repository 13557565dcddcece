//! Dresses any body in the doll's clothes, and measures how they sit.
//!
//! To tailor an item is to reshape it for the body that wears it. To hide skin is to leave out the
//! body's triangles that clothes cover.

use crate::prelude::*;
use fyrox::scene::collider::BitMask;
use std::path::{Path, PathBuf};

/// The humanoids among other people's rigs, without those in armour.
pub const UNARMOURED_RIGS: [&str; 10] = [
    "quaternius-universal-gltf/Superhero_Male_FullBody.gltf",
    "quaternius-universal-fbx/Superhero_Male_FullBody.fbx",
    "quaternius-animation-library/AnimationLibrary_Godot_Standard.gltf",
    "gdquest-mannequin/mannequiny-0.3.0.glb",
    "kenney-animated/characterMedium.fbx",
    "kenney-animated/characterLargeMale.fbx",
    "quaternius-classic-fbx/Animated Woman.fbx",
    "quaternius-classic-fbx/Male_Casual.fbx",
    "khronos/CesiumMan.glb",
    "khronos/RiggedFigure.glb",
];

/// Returns the path of one of other people's rigs, in the folder that `DOLLWORKS_RIGS` names.
pub fn third_party_rig(name: &str) -> PathBuf {
    // `build.rs` passes the folder on as `RIGS`.
    Path::new(env!("RIGS")).join(name)
}

impl World {
    /// Adds a bare character in its rest pose, which borrows the doll's items, has them tailored,
    /// and hides no skin.
    pub fn add_wearer_of_doll_items(&mut self, body: impl AsRef<Path>) -> Handle<Node> {
        let character = self.character(body);
        self.stop_clips(character);
        let mut manager = EquipmentManager::default();
        manager
            .slots
            .extend(["Coat", "Face", "Back"].map(|name| SlotSettings::new(Slot::named(name))));
        *manager.tailor = true;
        *manager.hide_skin = false;
        *manager.borrow_from = vec!["doll".into()];
        self.add(character, manager);
        self.settle(character);
        character
    }

    /// As [`World::add_wearer_of_doll_items`], and also adds slots for a hat, glasses and a weapon.
    pub fn add_wearer_with_held_slots(&mut self, body: impl AsRef<Path>) -> Handle<Node> {
        let character = self.add_wearer_of_doll_items(body);
        let manager = self.manager(character);
        for (slot, bone) in [("Hat", "Head"), ("Eyes", "Head"), ("Weapon", "RightHand")] {
            let mut settings = SlotSettings::new(Slot::named(slot));
            settings.bone = bone.into();
            manager.slots.push(settings);
        }
        character
    }

    /// Writes an item that is one mesh of a whole character: a prefab of the model, with an
    /// `Outfit` script that names the mesh.
    pub fn write_item_from_mesh(
        &self,
        character: impl AsRef<Path>,
        mesh: &str,
        slot: &str,
    ) -> PathBuf {
        let mut outfit = Outfit::new(Slot::named(slot));
        *outfit.meshes = vec![mesh.into()];
        self.prefab(&format!("{mesh}.rgs"), character, outfit)
    }

    /// Puts the character's bones in the bind pose. Some files rest in another, such as a jump.
    pub fn hold_in_bind_pose(&mut self, character: Handle<Node>) {
        let Skeleton { rig, nodes, .. } = self.skeleton(character);
        for (bone, node) in rig.bones.iter().zip(nodes) {
            let Some(parent) = bone.parent else {
                continue;
            };
            let local = math::inverse(&rig.bones[parent].bind) * bone.bind;
            let transform = self.graph_mut()[node].local_transform_mut();
            // The engine wraps a node's rotation in these two, so they are taken out of it.
            let pre_rotation = **transform.pre_rotation();
            let post_rotation = **transform.post_rotation();
            transform.set_position(math::position(&local));
            transform.set_rotation(pre_rotation.inverse() * math::rotation(&local) * post_rotation);
        }
        self.run(1);
    }

    /// Applies a look that names no body, such as `cloth=hoodie`, and waits until it is on.
    pub fn wear(&mut self, character: Handle<Node>, look: &str) {
        // In a look's text, the body's name comes before the first semicolon.
        self.manager(character)
            .apply_look(format!("; {look}").parse().unwrap());
        self.settle(character);
        self.run(1);
    }

    /// Holds the character still, at a fraction of the length of the clip "run".
    pub fn hold_in_run(&mut self, character: Handle<Node>, fraction: f32) {
        if !self.graph()[character].has_script::<ClipPlayer>() {
            self.add(character, ClipPlayer::default());
            self.run(2);
        }
        let clips = self.script::<ClipPlayer>(character);
        let length = clips.length("run").unwrap();
        // At this speed, one tick plays the clip up to the wanted time.
        clips.start(
            Play::looped("run")
                .fade(0.0)
                .speed(fraction * length / TICK),
        );
        self.run(1);
        self.script::<ClipPlayer>(character).set_speed("run", 0.0);
        self.run(2);
    }

    /// Returns the skinned meshes of the body's model.
    pub fn body_meshes(&self, character: Handle<Node>) -> Vec<Handle<Node>> {
        let is_skinned = |mesh: &Mesh| {
            mesh.surfaces()
                .iter()
                .any(|surface| !surface.bones().is_empty())
        };
        // A skeleton's nodes are all of its model's, meshes too.
        let mut nodes = self.skeleton(character).nodes;
        nodes.retain(|&node| self.graph()[node].cast().is_some_and(is_skinned));
        nodes
    }

    /// Returns the worn meshes in two lists: the copies of the body's, and those of the items. The
    /// manager draws a copy in place of a body's mesh that it has altered, as by hiding skin.
    pub fn body_copies_and_item_meshes(
        &mut self,
        character: Handle<Node>,
    ) -> (Vec<Handle<Node>>, Vec<Handle<Node>>) {
        let body_copy_names: Vec<_> = self
            .body_meshes(character)
            .iter()
            .map(|&mesh| format!("Worn {}", self.graph()[mesh].name()))
            .chain(["Worn Made skin".into()])
            .collect();
        let meshes = self.manager(character).meshes().to_vec();
        meshes.into_iter().partition(|&mesh| {
            body_copy_names
                .iter()
                .any(|name| name == self.graph()[mesh].name())
        })
    }

    /// Measures how much of all that the character wears is inside its skin.
    pub fn measure_sinking(&mut self, character: Handle<Node>) -> Sunk {
        let (mut body, items) = self.body_copies_and_item_meshes(character);
        // A mesh that has a copy is not drawn itself.
        let is_drawn = |mesh: &Handle<Node>| *self.graph()[*mesh].render_mask != BitMask::none();
        body.extend(self.body_meshes(character).into_iter().filter(is_drawn));
        let sunk = sunk(self.graph(), &body, &items);
        assert!(sunk.is_measured());
        sunk
    }

    /// Returns the world position of every vertex of these meshes.
    pub fn mesh_vertices(&self, meshes: &[Handle<Node>]) -> Vec<Vec3> {
        let meshes = meshes.iter().map(|&mesh| self.graph()[mesh].as_mesh());
        meshes
            .flat_map(|mesh| {
                mesh.surfaces()
                    .iter()
                    .flat_map(|surface| world_vertices(self.graph(), mesh, surface))
            })
            .collect()
    }

    /// Returns the corners of every triangle of these meshes, in world space.
    pub fn mesh_triangles(&self, meshes: &[Handle<Node>]) -> Vec<[Vec3; 3]> {
        let mut faces = Vec::new();
        for mesh in meshes.iter().map(|&mesh| self.graph()[mesh].as_mesh()) {
            for surface in mesh.surfaces() {
                let points = world_vertices(self.graph(), mesh, surface);
                let data = surface.data();
                faces.extend(
                    data.data_ref()
                        .geometry_buffer
                        .iter()
                        .map(|face| face.0.map(|index| points[index as usize])),
                );
            }
        }
        faces
    }

    /// Returns the distance from the lowest vertex of these meshes to the highest, in metres.
    pub fn height(&self, meshes: &[Handle<Node>]) -> f32 {
        let heights: Vec<_> = self
            .mesh_vertices(meshes)
            .iter()
            .map(|point| point.y)
            .collect();
        let top = heights.iter().copied().fold(f32::MIN, f32::max);
        let bottom = heights.iter().copied().fold(f32::MAX, f32::min);
        top - bottom
    }
}
