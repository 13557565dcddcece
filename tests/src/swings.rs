//! Moves a character that has springs, and builds a garment that has spring chains.
//!
//! A spring chain is a line of bones that swings, as in a ponytail. A look is a list of items as
//! text, such as `hair=ponytail`.

use crate::prelude::*;
use std::{
    f32::consts::TAU,
    path::{Path, PathBuf},
};

/// The speed of a run or a ride, in metres per second, and how long it takes to reach it.
const RUN_SPEED: f32 = 3.6;
const SECONDS_TO_RUN_SPEED: f32 = 0.2;
/// A jump's speed ahead, in metres per second, and how long it rises.
const JUMP_SPEED: f32 = 2.0;
const SECONDS_TO_APEX: f32 = 0.4;
/// In metres per second squared.
const GRAVITY: f32 = 9.81;

/// A motion that [`World::advance_at_pace`] puts a character through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    /// It stands still.
    Stand,
    /// It speeds up, and runs ahead.
    Run,
    /// It leaps up and ahead, and lands after 0.8 seconds.
    Jump,
    /// It is carried ahead at a run's speed, in the riding clip.
    Ride,
}

impl World {
    /// Adds a character 1.7 m tall that wears `look`, with locomotion, a ragdoll and springs. It
    /// borrows the doll's items, and hides no skin.
    pub fn add_character_with_springs(
        &mut self,
        body: impl AsRef<Path>,
        look: &str,
    ) -> Handle<Node> {
        let character = self.add_wearer_of_doll_items(body);
        let mut locomotion = Locomotion::default();
        *locomotion.height = 1.7;
        let mut ragdoll = RagdollController::default();
        *ragdoll.seed = 1;

        self.add(character, crate::world::player_in_step());
        self.add(character, locomotion);
        self.add(character, ragdoll);
        self.add(character, Springs::default());
        self.wear(character, look);
        self.run(30);
        assert_eq!(self.manager(character).problems(), []);
        character
    }

    /// Returns the character's springs.
    pub fn springs(&mut self, character: Handle<Node>) -> &mut Springs {
        self.script(character)
    }

    /// Returns the world position of the far end of each spring bone, as it is drawn.
    pub fn spring_bone_ends(&self, character: Handle<Node>) -> Vec<Vec3> {
        let chains = self.graph()[character]
            .try_get_script::<Springs>()
            .unwrap()
            .list();
        let bones = chains.iter().flat_map(|chain| &chain.bones);
        bones
            .map(|&(bone, tail)| math::point(&self.graph()[bone].global_transform(), tail))
            .collect()
    }

    /// Moves a character from [`World::add_character_with_springs`] by one tick's worth of a pace,
    /// `time` seconds into it. The caller then steps the world.
    pub fn advance_at_pace(&mut self, character: Handle<Node>, pace: Pace, time: f32) {
        let ahead = **self.graph()[character].local_transform().rotation() * Vec3::z();
        let velocity = match pace {
            Pace::Stand => Vec3::zeros(),
            Pace::Run | Pace::Ride => ahead * RUN_SPEED * (time / SECONDS_TO_RUN_SPEED).min(1.0),
            Pace::Jump => {
                // The vertical speed is that at the middle of the tick, so the arc is exact.
                ahead * JUMP_SPEED + Vec3::y() * GRAVITY * (SECONDS_TO_APEX - time - TICK / 2.0)
            }
        };
        self.graph_mut()[character]
            .local_transform_mut()
            .offset(velocity * TICK);

        // A rider is carried, so its legs must not run.
        let is_riding = pace == Pace::Ride;
        let locomotion = self.script::<Locomotion>(character);
        locomotion.set_velocity(Some(if is_riding { Vec3::zeros() } else { velocity }));
        locomotion.set_airborne(Some(pace == Pace::Jump));

        let clips = self.script::<ClipPlayer>(character);
        match (is_riding, clips.is_playing("ride")) {
            (true, false) => clips.start(Play::looped("ride")),
            (false, true) => clips.stop(),
            _ => {}
        }
    }

    /// Writes a knee-length skirt for the doll, and returns its prefab. It hangs on eight chains of
    /// three bones, whose names give no hint that they should swing.
    pub fn write_swinging_skirt(&mut self) -> PathBuf {
        let mut bones = self.doll_bones();
        let hips = bones
            .iter()
            .position(|(name, _, _)| name == "Hips")
            .unwrap();
        let first_skirt_bone = bones.len();
        for chain in 0..CHAINS {
            let mut parent = String::from("Hips");
            for joint in 0..BONES_PER_CHAIN {
                let name = format!("Bone.{chain}{joint}");
                // The chains start one row below the waist.
                let position = skirt_point(joint + 1, COLUMNS_PER_CHAIN * chain);
                bones.push((name.clone(), parent, position));
                parent = name;
            }
        }

        let mut glb = Glb::rig(&bones);
        set_skirt_mesh(&mut glb, hips, first_skirt_bone);
        let mut outfit = Outfit::new(Slot::Pants);
        *outfit.made_for = self.load_model(DOLL).ok();
        self.prefab(
            "hip_skirt.rgs",
            glb.write(self.path("hip_skirt.glb")),
            outfit,
        )
    }

    /// Lists the doll's bones that move skin, in the form that [`Glb::rig`] takes: each one's name,
    /// its parent's name, and its position in the model.
    fn doll_bones(&mut self) -> Vec<(String, String, Vec3)> {
        let doll = self.character(DOLL);
        let rig = self.skeleton(doll).rig;
        self.graph_mut().remove_node(doll);

        // A rig lists all of a model's nodes as bones, and one `carries` if it or a bone under it
        // moves a vertex. The others get no name, which leaves them out and makes their children
        // roots. So do nodes 0 and 1, the root and the armature, which the new file has anyway.
        let name = |bone: usize| {
            if rig.bones[bone].carries && bone > 1 {
                rig.bones[bone].name.clone()
            } else {
                String::new()
            }
        };
        let mut bones = Vec::new();
        for bone in rig.joints().filter(|&bone| !name(bone).is_empty()) {
            let parent = rig.bones[bone].parent.unwrap();
            bones.push((name(bone), name(parent), rig.bind_position(bone)));
        }
        bones
    }
}

// The skirt is a grid of vertices, with columns all round it and a chain down every fourth.
const CHAINS: usize = 8;
const BONES_PER_CHAIN: usize = 3;
const COLUMNS_PER_CHAIN: usize = 4;
const COLUMNS: usize = COLUMNS_PER_CHAIN * CHAINS;

/// The height, half width and half depth of each row of the skirt, in metres, from the waist down.
const ROWS: [(f32, f32, f32); 5] = [
    (1.0, 0.15, 0.11),
    (0.9, 0.19, 0.15),
    (0.76, 0.23, 0.19),
    (0.62, 0.26, 0.22),
    (0.48, 0.29, 0.25),
];

/// Returns the position of a vertex of the skirt's grid, in the bind pose.
fn skirt_point(row: usize, column: usize) -> Vec3 {
    let (height, half_width, half_depth) = ROWS[row];
    let (sin, cos) = (column as f32 / COLUMNS as f32 * TAU).sin_cos();
    Vec3::new(half_width * sin, height, half_depth * cos)
}

/// Replaces the first mesh with the skirt's. `hips` and `first_skirt_bone` are joint indices.
fn set_skirt_mesh(glb: &mut Glb, hips: usize, first_skirt_bone: usize) {
    // The top two rows follow the hips. Each lower row follows one bone of the nearest chains.
    let bone = |row: usize, chain: usize| {
        if row < 2 {
            hips
        } else {
            first_skirt_bone + BONES_PER_CHAIN * (chain % CHAINS) + row - 2
        }
    };

    let mut corners: Vec<f32> = Vec::new();
    let mut joints: Vec<u8> = Vec::new();
    let mut weights: Vec<f32> = Vec::new();
    for quad_row in 0..ROWS.len() - 1 {
        for quad_column in 0..COLUMNS {
            // The corners of the quad's two triangles.
            for (down, across) in [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)] {
                let row = quad_row + down;
                let column = (quad_column + across) % COLUMNS;
                let chain = column / COLUMNS_PER_CHAIN;
                let next_chain_weight =
                    (column % COLUMNS_PER_CHAIN) as f32 / COLUMNS_PER_CHAIN as f32;
                corners.extend(skirt_point(row, column).iter());
                joints.extend([bone(row, chain) as u8, bone(row, chain + 1) as u8, 0, 0]);
                weights.extend([1.0 - next_chain_weight, next_chain_weight, 0.0, 0.0]);
            }
        }
    }

    let attributes = json!({
        "POSITION": glb.floats(3, &corners),
        "JOINTS_0": glb.joints(&joints),
        "WEIGHTS_0": glb.floats(4, &weights),
    });
    glb.primitive(0)["attributes"] = attributes;
}
