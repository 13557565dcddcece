//! The fitting room's `--hold` option, which attaches a rigid item to one of the body's bones.
//!
//! The host is the skeleton of the body that holds the item.

use super::mesh_choice::MeshChoice;
use crate::stage::Stage;
use dollworks::{
    problem::Problem,
    skeleton::{Fit, Rig, Role},
    tooling::Fitting,
};
use std::path::Path;

/// One `--hold` argument.
#[derive(Clone)]
pub(super) struct Holding {
    /// The name of a bone, or of a humanoid role.
    bone: String,
    /// The item's model, or one mesh of it.
    pub item: MeshChoice,
}

impl Holding {
    /// Parses `BONE=FILE` or `BONE=FILE#MESH`.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let (bone, source) = text
            .split_once('=')
            .filter(|(bone, source)| !bone.trim().is_empty() && !source.is_empty())
            .ok_or("write a bone, then =, then a file, as in RightHand=sword.glb")?;

        let Ok(item) = source.parse();
        Ok(Self {
            bone: bone.into(),
            item,
        })
    }

    /// Loads the item, and the body `made_for` that it was modelled on.
    pub fn fitting(&self, stage: &Stage, made_for: Option<&Path>) -> Result<Fitting, Problem> {
        let file = &self.item.file;
        let mut fitting = Fitting::new(stage.load_model(file)?, file.to_string_lossy());
        fitting.made_for_body = made_for.map(|body| stage.load_model(body)).transpose()?;
        fitting.options.bone.clone_from(&self.bone);
        fitting.options.meshes.extend(self.item.mesh.clone());
        Ok(fitting)
    }

    /// Describes how `host` holds the item. With `is_sized`, a hat has taken the size of the head.
    pub fn report(&self, host: &Rig, fit: &Fit, is_sized: bool) -> String {
        // `carriers` has the host's bone that moves each node of the item, and the first node is
        // the item's root.
        let bone = fit.carriers[0];
        let mesh_suffix = match &self.item.mesh {
            Some(mesh) => format!("#{mesh}"),
            None => String::new(),
        };
        let mut text = format!(
            "{}{mesh_suffix}: held by {}, scaled by {:.3}\n",
            self.item.file.display(),
            host.bones[bone].name,
            fit.scale
        );
        if !is_sized && host.humanoid.role(bone) == Some(Role::Head) {
            text += "  It keeps its own size. Add --tailor to give it that of the head.\n";
        }
        text
    }
}
