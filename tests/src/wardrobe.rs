//! Dresses any body in the doll's clothes, and measures how they sit.

use crate::prelude::*;
use std::path::{Path, PathBuf};

/// The humanoids among other people's rigs, without those in armour.
pub const UNARMOURED: [&str; 10] = [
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

pub fn rig(name: &str) -> PathBuf {
    Path::new(env!("RIGS")).join(name)
}

impl World {
    /// A bare character in its rest pose, which tailors, borrows the doll's items, and hides no skin.
    pub fn customer(&mut self, body: impl AsRef<Path>) -> Handle<Node> {
        let character = self.character(body);
        self.stop_clips(character);
        let mut manager = EquipmentManager::default();
        manager
            .slots
            .extend(["Coat", "Face", "Back"].map(|name| SlotSettings::new(Slot::named(name))));
        (*manager.tailor, *manager.hide_skin, *manager.borrow_from) =
            (true, false, vec!["doll".into()]);
        self.add(character, manager);
        self.settle(character);
        character
    }

    /// A customer that also has slots for a hat, glasses and a weapon.
    pub fn holder(&mut self, body: impl AsRef<Path>) -> Handle<Node> {
        let character = self.customer(body);
        let manager = self.manager(character);
        for (slot, bone) in [("Hat", "Head"), ("Eyes", "Head"), ("Weapon", "RightHand")] {
            let mut settings = SlotSettings::new(Slot::named(slot));
            settings.bone = bone.into();
            manager.slots.push(settings);
        }
        character
    }

    /// Writes an item that is one mesh of a whole character.
    pub fn piece(&self, character: impl AsRef<Path>, mesh: &str, slot: &str) -> PathBuf {
        let mut outfit = Outfit::new(Slot::named(slot));
        *outfit.meshes = vec![mesh.into()];
        self.prefab(&format!("{mesh}.rgs"), character, outfit)
    }

    /// Some files rest in another pose, such as a jump.
    pub fn hold_in_bind_pose(&mut self, character: Handle<Node>) {
        let Skeleton { rig, nodes, .. } = self.skeleton(character);
        for (bone, node) in rig
            .bones
            .iter()
            .zip(nodes)
            .filter(|own| own.0.parent.is_some())
        {
            let local = math::inverse(&rig.bones[bone.parent.unwrap()].bind) * bone.bind;
            let transform = self.graph_mut()[node].local_transform_mut();
            let [before, after] = [**transform.pre_rotation(), **transform.post_rotation()];
            transform.set_position(math::position(&local));
            transform.set_rotation(before.inverse() * math::rotation(&local) * after);
        }
        self.run(1);
    }

    pub fn wear(&mut self, character: Handle<Node>, look: &str) {
        self.manager(character)
            .apply_look(format!("; {look}").parse().unwrap());
        self.settle(character);
        self.run(1);
    }

    /// Holds the character at a share of the library's run.
    pub fn hold_in_run(&mut self, character: Handle<Node>, share: f32) {
        if !self.graph()[character].has_script::<ClipPlayer>() {
            self.add(character, ClipPlayer::default());
            self.run(2);
        }
        let clips = self.script::<ClipPlayer>(character);
        let length = clips.length("run").unwrap();
        clips.start(Play::looped("run").fade(0.0).speed(share * length / TICK));
        self.run(1);
        self.script::<ClipPlayer>(character).set_speed("run", 0.0);
        self.run(2);
    }

    /// The body's own skinned meshes.
    pub fn skin(&self, character: Handle<Node>) -> Vec<Handle<Node>> {
        let is_skinned = |mesh: &Mesh| {
            mesh.surfaces()
                .iter()
                .any(|surface| !surface.bones().is_empty())
        };
        let mut nodes = self.skeleton(character).nodes;
        nodes.retain(|&node| self.graph()[node].cast().is_some_and(is_skinned));
        nodes
    }

    /// The worn meshes that are copies of the body's, and those of the items.
    pub fn worn(&mut self, character: Handle<Node>) -> (Vec<Handle<Node>>, Vec<Handle<Node>>) {
        let own: Vec<_> = self
            .skin(character)
            .iter()
            .map(|&mesh| format!("Worn {}", self.graph()[mesh].name()))
            .collect();
        let meshes = self.manager(character).meshes().to_vec();
        meshes
            .into_iter()
            .partition(|&mesh| own.iter().any(|name| name == self.graph()[mesh].name()))
    }

    /// Of all that it wears, against its whole skin.
    pub fn sunk(&mut self, character: Handle<Node>) -> Sunk {
        let (shaped, items) = self.worn(character);
        let body = if shaped.is_empty() {
            self.skin(character)
        } else {
            shaped
        };
        sunk(self.graph(), &body, &items)
    }

    pub fn points(&self, meshes: &[Handle<Node>]) -> Vec<Vec3> {
        let meshes = meshes.iter().map(|&mesh| self.graph()[mesh].as_mesh());
        meshes
            .flat_map(|mesh| {
                mesh.surfaces()
                    .iter()
                    .flat_map(|own| world_vertices(self.graph(), mesh, own))
            })
            .collect()
    }

    /// The corners of each triangle.
    pub fn faces(&self, meshes: &[Handle<Node>]) -> Vec<[Vec3; 3]> {
        let mut faces = Vec::new();
        for mesh in meshes.iter().map(|&mesh| self.graph()[mesh].as_mesh()) {
            for surface in mesh.surfaces() {
                let (points, data) = (world_vertices(self.graph(), mesh, surface), surface.data());
                faces.extend(
                    data.data_ref()
                        .geometry_buffer
                        .iter()
                        .map(|face| face.0.map(|own| points[own as usize])),
                );
            }
        }
        faces
    }

    pub fn height(&self, meshes: &[Handle<Node>]) -> f32 {
        let heights: Vec<_> = self.points(meshes).iter().map(|point| point.y).collect();
        heights.iter().copied().fold(f32::MIN, f32::max)
            - heights.iter().copied().fold(f32::MAX, f32::min)
    }
}
