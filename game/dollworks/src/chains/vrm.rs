//! Reads the spring settings of a VRM file, in version 0 or 1.

use super::{
    list::{Side, Written, WrittenCollider},
    settings::{SpringPreset, Tuning},
};
use crate::{
    import::{self, index, list, number, vector},
    math::{self, Vec3},
    rig::{BoneKind, Skeleton},
};
use fyrox::scene::graph::Graph;
use serde_json::Value;
use std::f32::consts::PI;

/// The file gives its forces as speeds, and its drag for a step. Both assume this many steps in a second.
pub(super) const RATE: f32 = 60.0;
const MOST_COLLIDERS: usize = 256;

/// It numbers bones as the model's rig does.
#[derive(Default)]
pub(super) struct Vrm {
    pub joints: Vec<VrmJoint>,
    pub colliders: Vec<WrittenCollider>,
    pub faults: Vec<String>,
}

pub(super) struct VrmJoint {
    pub bone: usize,
    /// In the bone's space.
    pub tail: Vec3,
    pub tuning: Tuning,
    pub written: Written,
}

struct Reader<'a> {
    graph: &'a Graph,
    model: &'a Skeleton,
    /// For each bone: whether the body needs it to stay as it is.
    bears: Vec<bool>,
    /// The colliders of each group.
    groups: Vec<Vec<usize>>,
    vrm: Vrm,
}

pub(super) fn text<'a>(graph: &'a Graph, model: &Skeleton) -> Option<&'a str> {
    model
        .nodes
        .iter()
        .find_map(|&node| import::declared_springs(&graph[node]))
}

/// `None` for a model that lists no springs.
pub(super) fn read(graph: &Graph, model: &Skeleton) -> Option<Vrm> {
    let json: Value = serde_json::from_str(text(graph, model)?).ok()?;
    let bears = model.rig.load_bearing(|_| false);
    let mut reader = Reader {
        graph,
        model,
        bears,
        groups: Vec::new(),
        vrm: Vrm::default(),
    };
    reader.version_0(&json["secondaryAnimation"]);
    reader.version_1(&json["VRMC_springBone"]);
    Some(reader.vrm).filter(|vrm| !vrm.joints.is_empty() || !vrm.faults.is_empty())
}

impl Reader<'_> {
    fn version_0(&mut self, json: &Value) {
        /// In metres.
        const LEAF: f32 = 0.07;
        let xyz = |value: &Value| Vec3::from(["x", "y", "z"].map(|axis| number(&value[axis], 0.0)));
        for group in list(json, "colliderGroups") {
            let sphere = |own: &Value| {
                // The offsets are in Unity's space.
                let centre = xyz(&own["offset"]).component_mul(&Vec3::new(1.0, 1.0, -1.0));
                self.collider(&group["node"], [centre; 2], own, Side::Outside)
            };
            let spheres = list(group, "colliders").iter().filter_map(sphere).collect();
            self.groups.push(spheres);
        }
        let rig = &self.model.rig;
        for group in list(json, "boneGroups") {
            let tops: Vec<_> = list(group, "bones")
                .iter()
                .filter_map(|own| self.bone(own))
                .collect();
            for bone in rig
                .joints()
                .filter(|&bone| rig.upwards(bone).any(|own| tops.contains(&own)))
            {
                let child = rig
                    .bones
                    .iter()
                    .position(|own| own.parent == Some(bone) && own.kind != BoneKind::Other);
                let onwards = || {
                    self.within(bone, rig.bones[bone].parent.unwrap_or(0))
                        .normalize()
                        * LEAF
                };
                let tail = child.map_or_else(onwards, |child| self.within(child, bone));
                let down = group.get("gravityDir").map_or(-Vec3::y(), xyz);
                self.joint(bone, tail, [group, group], "stiffiness", down);
            }
        }
    }

    fn version_1(&mut self, json: &Value) {
        let collider = |own: &Value| {
            let shape = own
                .pointer("/extensions/VRMC_springBone_extended_collider/shape")
                .unwrap_or(&own["shape"]);
            let (kind, shape) = ["sphere", "capsule", "plane"]
                .iter()
                .find_map(|&kind| Some((kind, shape.get(kind)?)))?;
            let start = vector(&shape["offset"], 0.0);
            let side = if shape["inside"] == true {
                Side::Inside
            } else {
                Side::Outside
            };
            let (end, side) = match kind {
                "sphere" => (start, side),
                "capsule" => (vector(&shape["tail"], 0.0), side),
                _ => (
                    start
                        + shape
                            .get("normal")
                            .map_or(Vec3::z(), |own| vector(own, 0.0)),
                    Side::Above,
                ),
            };
            self.collider(&own["node"], [start, end], shape, side)
        };
        let colliders: Vec<_> = list(json, "colliders").iter().map(collider).collect();
        for group in list(json, "colliderGroups") {
            self.groups.push(
                list(group, "colliders")
                    .iter()
                    .filter_map(|own| *colliders.get(index(own)?)?)
                    .collect(),
            );
        }
        for spring in list(json, "springs") {
            for pair in list(spring, "joints").windows(2) {
                let Some((bone, next)) =
                    self.bone(&pair[0]["node"]).zip(self.bone(&pair[1]["node"]))
                else {
                    continue;
                };
                if self.model.rig.is_under(next, bone) {
                    let down = pair[0]
                        .get("gravityDir")
                        .map_or(-Vec3::y(), |own| vector(own, 0.0));
                    self.joint(
                        bone,
                        self.within(next, bone),
                        [&pair[0], spring],
                        "stiffness",
                        down,
                    );
                } else {
                    self.fault(bone, "the next joint of its spring is not under it");
                }
            }
        }
    }

    fn find(&self, name: &Value) -> Option<usize> {
        self.model
            .nodes
            .iter()
            .position(|&node| Some(self.graph[node].name()) == name.as_str())
    }

    fn bone(&mut self, name: &Value) -> Option<usize> {
        let bone = self.find(name);
        if bone.is_none() {
            self.vrm
                .faults
                .push("its VRM springs name a node that it does not have. Export it again.".into());
        }
        bone
    }

    /// Where a bone rests, in the space of another.
    fn within(&self, bone: usize, other: usize) -> Vec3 {
        let bones = &self.model.rig.bones;
        math::position(&(math::inverse(&bones[other].rest) * bones[bone].rest))
    }

    fn fault(&mut self, bone: usize, why: &str) {
        let name = &self.model.rig.bones[bone].name;
        self.vrm.faults.push(format!(
            "its VRM spring on \"{name}\" is left out, since {why}. Mend that in the file."
        ));
    }

    fn collider(
        &mut self,
        node: &Value,
        ends: [Vec3; 2],
        shape: &Value,
        side: Side,
    ) -> Option<usize> {
        let (bone, place) = (self.bone(node)?, self.vrm.colliders.len());
        if place == MOST_COLLIDERS {
            self.vrm.faults.push(format!(
                "it has over {MOST_COLLIDERS} VRM colliders, and the rest are left out. Remove some."
            ));
            return None;
        }
        self.vrm.colliders.push(WrittenCollider {
            bone,
            ends,
            radius: number(&shape["radius"], 0.0).max(0.0),
            side,
        });
        Some(place)
    }

    /// `stiffness` is how the version spells that.
    fn joint(
        &mut self,
        bone: usize,
        tail: Vec3,
        [joint, spring]: [&Value; 2],
        stiffness: &str,
        down: Vec3,
    ) {
        let [stiffness, drag, gravity, radius] = [
            (stiffness, 1.0),
            ("dragForce", 0.5),
            ("gravityPower", 0.0),
            ("hitRadius", 0.0),
        ]
        .map(|(name, unset)| number(&joint[name], unset));
        if self.bears[bone] {
            return self.fault(bone, "that bone carries a part of the body");
        } else if !(0.0..=1.0).contains(&drag) || stiffness < 0.0 || radius < 0.0 {
            return self.fault(
                bone,
                "its drag is outside 0 to 1, or its stiffness or radius is below 0",
            );
        }
        let groups = list(spring, "colliderGroups")
            .iter()
            .filter_map(|own| self.groups.get(index(own)?));
        let written = Written {
            radius,
            colliders: groups.flatten().copied().collect(),
            centre: self.find(&spring["center"]),
        };
        let tuning = Tuning {
            preset: SpringPreset::Automatic,
            stiffness: stiffness * RATE,
            weight: 0.0,
            pull: down * gravity * RATE,
            drag,
            air: 1.0,
            cone: PI,
            slackens: true,
        };
        self.vrm.joints.push(VrmJoint {
            bone,
            tail,
            tuning,
            written,
        });
    }
}
