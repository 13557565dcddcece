//! Bones that follow other bones, as VRM's extension `VRMC_node_constraint` defines them.
//!
//! An avatar uses them for sleeves and for twist bones. `animation::constraints` applies them.

use super::bones::Rig;
use crate::{
    json::number,
    math::{Quat, Vec3},
};
use serde_json::Value;
use std::hash::{Hash, Hasher};

/// How one bone follows another, its source.
#[derive(Clone, Copy, Debug)]
pub struct Constraint {
    /// The source's index in the rig's bones.
    pub(crate) source: usize,
    /// What the bone takes from it.
    pub(crate) kind: ConstraintKind,
    /// The fraction of the full rotation that the bone takes.
    pub(crate) weight: f32,
}

/// What a bone takes from its source. An axis is a unit vector in the bone's own space.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ConstraintKind {
    /// The axis points at the source.
    Aim { axis: Vec3 },
    /// The bone takes the source's rotation about the axis.
    Roll { axis: Vec3 },
    /// The bone takes all of the source's rotation.
    Rotation,
}

impl Constraint {
    /// Reads the JSON of a VRM constraint, whose source is a node's name. `find_bone` gives the index
    /// of the bone with a name. `None` if the constraint is malformed.
    pub fn from_vrm(json: &str, find_bone: impl Fn(&str) -> Option<usize>) -> Option<Self> {
        let json: Value = serde_json::from_str(json).ok()?;
        let (settings, kind) = if let Some(aim) = json.get("aim") {
            (
                aim,
                ConstraintKind::Aim {
                    axis: parse_axis(&aim["aimAxis"])?,
                },
            )
        } else if let Some(roll) = json.get("roll") {
            (
                roll,
                ConstraintKind::Roll {
                    axis: parse_axis(&roll["rollAxis"])?,
                },
            )
        } else {
            (json.get("rotation")?, ConstraintKind::Rotation)
        };
        Some(Self {
            source: find_bone(settings["source"].as_str()?)?,
            kind,
            weight: number(&settings["weight"], 1.0).clamp(0.0, 1.0),
        })
    }
}

impl Hash for Constraint {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (
            self.source,
            self.weight.to_bits(),
            std::mem::discriminant(&self.kind),
        )
            .hash(hasher);
        if let ConstraintKind::Aim { axis } | ConstraintKind::Roll { axis } = self.kind {
            axis.map(f32::to_bits).hash(hasher);
        }
    }
}

/// Reads the name of an axis, such as `X`, `PositiveY` or `NegativeZ`.
fn parse_axis(name: &Value) -> Option<Vec3> {
    let name = name.as_str()?;
    let axis = "XYZ".find(name.chars().last()?)?;
    let sign = if name.starts_with("Negative") {
        -1.0
    } else {
        1.0
    };
    Some(Vec3::ith(axis, sign))
}

/// A constraint on one bone of a rig, with the rest rotations that it is measured from.
#[derive(Clone, Copy)]
pub struct BoneConstraint {
    /// The bone that it rotates.
    pub bone: usize,
    pub(crate) constraint: Constraint,
    /// The bone's local rotation at rest.
    pub(crate) rest: Quat,
    /// The source's local rotation at rest.
    pub(crate) source_rest: Quat,
}

/// Lists a rig's constraints so that each comes after those that move its source or its parent.
/// Constraints that depend on each other in a ring are left out.
pub(super) fn in_order(rig: &Rig) -> Vec<BoneConstraint> {
    let rest_rotation = |bone: usize| rig.node_rotation(bone, &rig.local_rest(bone));
    let mut waiting = Vec::new();
    for (bone, constraint) in rig.bones.iter().map(|bone| bone.constraint).enumerate() {
        if let Some(constraint) = constraint {
            waiting.push(BoneConstraint {
                bone,
                constraint,
                rest: rest_rotation(bone),
                source_rest: rest_rotation(constraint.source),
            });
        }
    }

    let mut is_waiting: Vec<bool> = rig
        .bones
        .iter()
        .map(|bone| bone.constraint.is_some())
        .collect();
    let mut ordered = Vec::new();
    loop {
        let first_new = ordered.len();
        ordered.extend(waiting.extract_if(.., |entry| {
            let Constraint { source, kind, .. } = entry.constraint;
            // Only aiming goes by positions, and so by the bones further up.
            let inputs: Vec<usize> = match kind {
                ConstraintKind::Aim { .. } => {
                    rig.above(entry.bone).chain(rig.above(source)).collect()
                }
                _ => vec![source],
            };
            !inputs
                .into_iter()
                .any(|input| input != entry.bone && is_waiting[input])
        }));
        if ordered.len() == first_new {
            return ordered;
        }
        for entry in &ordered[first_new..] {
            is_waiting[entry.bone] = false;
        }
    }
}
