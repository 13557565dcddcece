//! Reads the spring settings of a VRM file, in version 0 or 1.
//!
//! A wrong joint or collider is left out and recorded as a fault, and the rest is still used.
//!
//! VRM is an avatar format that is built on glTF. A *joint* is a bone that swings, and its *tail*
//! is its far end. Bone 0 of a rig is its model's root. The last argument of `number` and of
//! `vector` is the default for a number that the file leaves out.

use super::{
    chains::{Side, VrmCollider, VrmJointOptions},
    settings::{SpringPreset, Tuning},
};
use crate::{
    json::{index, list, number, vector},
    math::{self, Vec3},
    rig::{BoneKind, Rig, hanging},
};
use serde_json::Value;
use std::f32::consts::PI;

/// The step rate that a VRM file's numbers assume. The file gives its forces as speeds, and its
/// drag for one step.
pub const STEPS_PER_SECOND: f32 = 60.0;

/// Colliders beyond this many are left out.
const MAX_COLLIDERS: usize = 256;

/// The length that version 0 gives a bone with no child, in metres.
const LEAF_LENGTH: f32 = 0.07;

/// The springs of a VRM file. Bone indices are those of the model's rig.
#[derive(Default)]
pub struct Vrm {
    /// The bones that swing.
    pub joints: Vec<VrmJoint>,
    /// The colliders, which the joints refer to by index.
    pub colliders: Vec<VrmCollider>,
    /// A message for each thing that was left out.
    pub faults: Vec<String>,
}

/// One bone that a VRM file swings.
pub struct VrmJoint {
    /// Its index in the model's rig.
    pub bone: usize,
    /// Its far end, in the bone's space.
    pub tail: Vec3,
    /// The file's stiffness, drag and gravity, in the solver's units.
    pub tuning: Tuning,
    /// The file's other settings for it.
    pub options: VrmJointOptions,
}

/// The spring settings that a VRM file declares.
#[derive(Clone, Copy)]
pub struct VrmSource<'a> {
    /// The file's spring extensions as JSON, with each node given by its name.
    pub json: &'a str,
    /// For each of the rig's bones: the name that `json` uses for it.
    pub node_names: &'a [&'a str],
}

/// Reads a file's springs. Returns `None` if the JSON is invalid, or gives no joint and no fault.
pub fn read(rig: &Rig, source: VrmSource) -> Option<Vrm> {
    let json: Value = serde_json::from_str(source.json).ok()?;
    let mut reader = Reader {
        rig,
        node_names: source.node_names,
        // Only the root, the humanoid's bones and their ancestors count: no other is fixed.
        is_load_bearing: hanging::load_bearing(rig, |_| false),
        collider_groups: Vec::new(),
        vrm: Vrm::default(),
    };
    reader.read_version_0(&json["secondaryAnimation"]);
    reader.read_version_1(&json["VRMC_springBone"]);

    let vrm = reader.vrm;
    if vrm.joints.is_empty() && vrm.faults.is_empty() {
        return None;
    }
    Some(vrm)
}

/// Builds a [`Vrm`] from a file's JSON.
struct Reader<'a> {
    rig: &'a Rig,
    node_names: &'a [&'a str],
    /// For each bone: whether it carries a part of the body, and so must not swing.
    is_load_bearing: Vec<bool>,
    /// For each of the file's collider groups: indices into `vrm.colliders`.
    collider_groups: Vec<Vec<usize>>,
    vrm: Vrm,
}

/// Where a joint's settings are in the JSON, which differs between the versions.
struct JointJson<'a> {
    /// The object with the stiffness, drag, gravity and radius.
    joint: &'a Value,
    /// The object with the collider groups and the centre.
    spring: &'a Value,
    /// The key of the stiffness, which version 0 misspells.
    stiffness_key: &'a str,
    gravity_direction: Vec3,
}

impl Reader<'_> {
    /// Reads version 0, in which all colliders are spheres.
    fn read_version_0(&mut self, json: &Value) {
        for group in list(json, "colliderGroups") {
            let mut spheres = Vec::new();
            for sphere in list(group, "colliders") {
                // The offsets are in Unity's left-handed space.
                let centre = xyz(&sphere["offset"]).component_mul(&Vec3::new(1.0, 1.0, -1.0));
                if let Some(collider) =
                    self.add_collider(&group["node"], [centre; 2], sphere, Side::Outside)
                {
                    spheres.push(collider);
                }
            }
            self.collider_groups.push(spheres);
        }

        for group in list(json, "boneGroups") {
            self.read_bone_group(group);
        }
    }

    /// Reads a bone group of version 0. The bones that it lists, and all under them, swing alike.
    fn read_bone_group(&mut self, group: &Value) {
        let mut roots = Vec::new();
        for node in list(group, "bones") {
            if let Some(root) = self.require_bone(node) {
                roots.push(root);
            }
        }

        let settings = JointJson {
            joint: group,
            spring: group,
            stiffness_key: "stiffiness",
            gravity_direction: group.get("gravityDir").map_or(-Vec3::y(), xyz),
        };
        let rig = self.rig;
        for bone in rig.joints() {
            if rig
                .bone_and_ancestors(bone)
                .any(|above| roots.contains(&above))
            {
                let tail = self.version_0_tail(bone);
                self.add_joint(bone, tail, &settings);
            }
        }
    }

    /// A bone ends at its first child. One with no child carries on the line from its parent.
    fn version_0_tail(&self, bone: usize) -> Vec3 {
        let bones = &self.rig.bones;
        // A joint or a mesh counts as a child, but a node such as a light does not.
        let first_child = bones
            .iter()
            .position(|child| child.parent == Some(bone) && child.kind != BoneKind::Other);
        match first_child {
            Some(child) => self.position_in(child, bone),
            None => {
                let parent = bones[bone].parent.unwrap_or(0);
                self.position_in(bone, parent).normalize() * LEAF_LENGTH
            }
        }
    }

    /// Reads version 1, in which each spring lists its joints from root to tip.
    fn read_version_1(&mut self, json: &Value) {
        // For each of the file's colliders: its index in `vrm.colliders`, unless it was left out.
        let mut colliders: Vec<Option<usize>> = Vec::new();
        for collider in list(json, "colliders") {
            colliders.push(self.read_collider(collider));
        }

        for group in list(json, "colliderGroups") {
            let members = list(group, "colliders")
                .iter()
                .filter_map(|member| *colliders.get(index(member)?)?);
            self.collider_groups.push(members.collect());
        }

        for spring in list(json, "springs") {
            // The last joint only marks the tail of the one before it.
            for pair in list(spring, "joints").windows(2) {
                self.read_joint(spring, &pair[0], &pair[1]);
            }
        }
    }

    /// Reads a collider of version 1, and returns its index unless it is left out.
    fn read_collider(&mut self, collider: &Value) -> Option<usize> {
        // Planes and inside-out shapes are in an extension, which overrides the plain shape.
        let shapes = collider
            .pointer("/extensions/VRMC_springBone_extended_collider/shape")
            .unwrap_or(&collider["shape"]);
        let (kind, shape) = ["sphere", "capsule", "plane"]
            .iter()
            .find_map(|&kind| Some((kind, shapes.get(kind)?)))?;

        let start = vector(&shape["offset"], 0.0);
        let side = if shape["inside"] == true {
            Side::Inside
        } else {
            Side::Outside
        };
        let (end, side) = match kind {
            "sphere" => (start, side),
            "capsule" => (vector(&shape["tail"], 0.0), side),
            _ => {
                let normal = shape
                    .get("normal")
                    .map_or(Vec3::z(), |normal| vector(normal, 0.0));
                (start + normal, Side::Above)
            }
        };
        self.add_collider(&collider["node"], [start, end], shape, side)
    }

    /// Reads a joint of version 1, whose tail is at `next_joint`.
    fn read_joint(&mut self, spring: &Value, joint: &Value, next_joint: &Value) {
        let bone = self.require_bone(&joint["node"]);
        let next_bone = self.require_bone(&next_joint["node"]);
        let (Some(bone), Some(next_bone)) = (bone, next_bone) else {
            return;
        };
        if !self.rig.is_under(next_bone, bone) {
            self.reject_joint(bone, "the next joint of its spring is not under it");
            return;
        }

        let settings = JointJson {
            joint,
            spring,
            stiffness_key: "stiffness",
            gravity_direction: joint
                .get("gravityDir")
                .map_or(-Vec3::y(), |direction| vector(direction, 0.0)),
        };
        let tail = self.position_in(next_bone, bone);
        self.add_joint(bone, tail, &settings);
    }

    /// The bone that a node's name refers to.
    fn find_bone(&self, node: &Value) -> Option<usize> {
        self.node_names
            .iter()
            .position(|&name| Some(name) == node.as_str())
    }

    /// As [`Self::find_bone`], but records a fault if there is no such bone.
    fn require_bone(&mut self, node: &Value) -> Option<usize> {
        let bone = self.find_bone(node);
        if bone.is_none() {
            self.vrm
                .faults
                .push("its VRM springs name a node that it does not have. Export it again.".into());
        }
        bone
    }

    /// Where `bone` rests, in the space of the bone `reference`.
    fn position_in(&self, bone: usize, reference: usize) -> Vec3 {
        let bones = &self.rig.bones;
        math::position(&(math::inverse(&bones[reference].rest) * bones[bone].rest))
    }

    /// Records why the joint on a bone is left out.
    fn reject_joint(&mut self, bone: usize, reason: &str) {
        let name = &self.rig.bones[bone].name;
        self.vrm.faults.push(format!(
            "its VRM spring on \"{name}\" is left out, since {reason}. Mend that in the file."
        ));
    }

    /// Adds a collider with the radius in `shape`, and returns its index. Or else records a fault.
    fn add_collider(
        &mut self,
        node: &Value,
        ends: [Vec3; 2],
        shape: &Value,
        side: Side,
    ) -> Option<usize> {
        let bone = self.require_bone(node)?;
        let count = self.vrm.colliders.len();
        if count == MAX_COLLIDERS {
            self.vrm.faults.push(format!(
                "it has over {MAX_COLLIDERS} VRM colliders, and the rest are left out. Remove some."
            ));
            return None;
        }

        self.vrm.colliders.push(VrmCollider {
            bone,
            ends,
            radius: number(&shape["radius"], 0.0).max(0.0),
            side,
        });
        Some(count)
    }

    /// Adds a joint, or else records a fault if its bone must not swing or its numbers are wrong.
    fn add_joint(&mut self, bone: usize, tail: Vec3, json: &JointJson) {
        // The defaults are those of the VRM specification.
        let stiffness = number(&json.joint[json.stiffness_key], 1.0);
        let drag = number(&json.joint["dragForce"], 0.5);
        let gravity_power = number(&json.joint["gravityPower"], 0.0);
        let radius = number(&json.joint["hitRadius"], 0.0);

        if self.is_load_bearing[bone] {
            self.reject_joint(bone, "that bone carries a part of the body");
            return;
        }
        if !(0.0..=1.0).contains(&drag) || stiffness < 0.0 || radius < 0.0 {
            self.reject_joint(
                bone,
                "its drag is outside 0 to 1, or its stiffness or radius is below 0",
            );
            return;
        }

        let groups = list(json.spring, "colliderGroups")
            .iter()
            .filter_map(|group| self.collider_groups.get(index(group)?));
        let options = VrmJointOptions {
            radius,
            colliders: groups.flatten().copied().collect(),
            simulation_space_bone: self.find_bone(&json.spring["center"]),
        };
        // A VRM joint ignores the scene's gravity, drags only against the air, and has no cone.
        let tuning = Tuning {
            preset: SpringPreset::Automatic,
            stiffness: stiffness * STEPS_PER_SECOND,
            gravity_acceleration: 0.0,
            vrm_gravity: json.gravity_direction * gravity_power * STEPS_PER_SECOND,
            drag,
            air_drag_fraction: 1.0,
            max_swing_radians: PI,
            // The joint goes slack on a limp body.
            slackens: true,
        };
        self.vrm.joints.push(VrmJoint {
            bone,
            tail,
            tuning,
            options,
        });
    }
}

/// Reads a vector of version 0, which is an object with `x`, `y` and `z`.
fn xyz(value: &Value) -> Vec3 {
    Vec3::from(["x", "y", "z"].map(|axis| number(&value[axis], 0.0)))
}
