//! Puts a character with springs through its paces, and builds garments that have chains.

use crate::prelude::*;
use std::{
    f32::consts::TAU,
    path::{Path, PathBuf},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    Stand,
    Run,
    /// It leaps up and ahead in 0.8 seconds.
    Jump,
    Ride,
}

impl World {
    /// A life-size mortal with springs, which borrows the doll's items and hides no skin.
    pub fn swinger(&mut self, body: impl AsRef<Path>, look: &str) -> Handle<Node> {
        let character = self.customer(body);
        let (mut locomotion, mut ragdoll) = (Locomotion::default(), RagdollController::lifelike());
        (*locomotion.height, *ragdoll.seed) = (1.7, 1);
        self.add(character, ClipPlayer::default());
        self.add(character, locomotion);
        self.add(character, ragdoll);
        self.add(character, Springs::default());
        self.wear(character, look);
        self.run(30);
        assert_eq!(self.manager(character).problems(), []);
        character
    }

    pub fn springs(&mut self, character: Handle<Node>) -> &mut Springs {
        self.script(character)
    }

    /// The far end of each moving bone, as it is drawn.
    pub fn tails(&self, character: Handle<Node>) -> Vec<Vec3> {
        let chains = self.graph()[character]
            .try_get_script::<Springs>()
            .unwrap()
            .list();
        let bones = chains.iter().flat_map(|chain| &chain.bones);
        bones
            .map(|&(bone, tail)| math::point(&self.graph()[bone].global_transform(), tail))
            .collect()
    }

    /// Gets a swinger ready for one more tick, `time` seconds into a pace.
    pub fn pace(&mut self, character: Handle<Node>, pace: Pace, time: f32) {
        let ahead = **self.graph()[character].local_transform().rotation() * Vec3::z();
        let velocity = match pace {
            Pace::Stand => Vec3::zeros(),
            Pace::Run | Pace::Ride => ahead * 3.6 * (time / 0.2).min(1.0),
            Pace::Jump => ahead * 2.0 + Vec3::y() * 9.81 * (0.4 - time - TICK / 2.0),
        };
        self.graph_mut()[character]
            .local_transform_mut()
            .offset(velocity * TICK);
        let locomotion = self.script::<Locomotion>(character);
        locomotion.set_velocity(Some(if pace == Pace::Ride {
            Vec3::zeros()
        } else {
            velocity
        }));
        locomotion.set_airborne(Some(pace == Pace::Jump));
        let clips = self.script::<ClipPlayer>(character);
        match (pace == Pace::Ride, clips.is_playing("ride")) {
            (true, false) => clips.start(Play::looped("ride")),
            (false, true) => clips.stop(),
            _ => {}
        }
    }

    /// Writes a skirt for the doll, down to her knees, on eight chains of three bones with no telling names.
    pub fn hip_skirt(&mut self) -> PathBuf {
        const CHAINS: usize = 8;
        const COLUMNS: usize = 4 * CHAINS;
        let doll = self.character(DOLL);
        let rig = self.skeleton(doll).rig;
        self.graph_mut().remove_node(doll);
        let name = |bone: usize| {
            if rig.bones[bone].carries && bone > 1 {
                rig.bones[bone].name.clone()
            } else {
                String::new()
            }
        };
        let own = rig.joints().filter(|&bone| !name(bone).is_empty());
        let mut bones: Vec<_> = own
            .map(|bone| {
                (
                    name(bone),
                    name(rig.bones[bone].parent.unwrap()),
                    rig.bind_position(bone),
                )
            })
            .collect();
        let (hips, first) = (
            bones.iter().position(|own| own.0 == "Hips").unwrap(),
            bones.len(),
        );
        // Each row's height, and its half width and depth.
        let rows = [
            (1.0, 0.15, 0.11),
            (0.9, 0.19, 0.15),
            (0.76, 0.23, 0.19),
            (0.62, 0.26, 0.22),
            (0.48, 0.29, 0.25),
        ];
        let at = |row: usize, column: usize| {
            let (sin, cos) = (column as f32 / COLUMNS as f32 * TAU).sin_cos();
            Vec3::new(rows[row].1 * sin, rows[row].0, rows[row].2 * cos)
        };
        for (chain, joint) in (0..CHAINS).flat_map(|chain| (0..3).map(move |joint| (chain, joint)))
        {
            let parent = if joint == 0 {
                "Hips".into()
            } else {
                bones[bones.len() - 1].0.clone()
            };
            bones.push((
                format!("Bone.{chain}{joint}"),
                parent,
                at(joint + 1, 4 * chain),
            ));
        }

        let (mut corners, mut joints, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        for (row, column) in (0..4).flat_map(|row| (0..COLUMNS).map(move |column| (row, column))) {
            for (down, across) in [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)] {
                let (row, column) = (row + down, (column + across) % COLUMNS);
                let bone = |chain: usize| {
                    if row < 2 {
                        hips
                    } else {
                        first + 3 * (chain % CHAINS) + row - 2
                    }
                };
                let share = (column % 4) as f32 / 4.0;
                corners.extend(at(row, column).iter());
                joints.extend([bone(column / 4) as u8, bone(column / 4 + 1) as u8, 0, 0]);
                weights.extend([1.0 - share, share, 0.0, 0.0]);
            }
        }
        let mut glb = Glb::rig(&bones);
        glb.primitive(0)["attributes"] = json!({
            "POSITION": glb.floats(3, &corners), "JOINTS_0": glb.joints(&joints), "WEIGHTS_0": glb.floats(4, &weights),
        });
        let mut outfit = Outfit::new(Slot::Pants);
        *outfit.made_for = self.load_model(DOLL).ok();
        self.prefab(
            "hip_skirt.rgs",
            glb.write(self.path("hip_skirt.glb")),
            outfit,
        )
    }
}
