//! The fitting room's `--hold` option, which attaches a rigid item to one of the body's bones.
//!
//! The host is the skeleton of the body that holds the item.

use super::{mesh_choice::MeshChoice, part::Part};
use crate::stage::Stage;
use dollworks::tooling;
use dollworks::tooling::Fitting;
use dollworks::{
    problem::Problem,
    skeleton::{FitOptions, Role, Skeleton},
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

    /// Attaches the item to `host`, and prints how it is held.
    ///
    /// `made_for` is the body that the item was modelled on. With `is_sized`, a hat takes the size
    /// of the head.
    pub fn put_on(
        &self,
        stage: &mut Stage,
        host: &Skeleton,
        made_for: Option<&Path>,
        is_sized: bool,
    ) -> Result<Part, Problem> {
        let made_for = made_for.map(|body| stage.load_model(body)).transpose()?;
        let fitting = Fitting {
            model: stage.load_model(&self.item.file)?,
            name: self.item.file.display().to_string(),
            made_for_body: made_for,
        };
        let options = FitOptions {
            bone: self.bone.clone(),
            meshes: self.item.mesh.iter().cloned().collect(),
            ..FitOptions::default()
        };
        let held = tooling::wear_held(stage.graph_mut(), host, &fitting, options, is_sized)?;

        // `carriers` has the host's bone that moves each node of the item, and the first node is
        // the item's root.
        let bone = held.fit.carriers[0];
        let mesh_suffix = match &self.item.mesh {
            Some(mesh) => format!("#{mesh}"),
            None => String::new(),
        };
        println!(
            "{}{mesh_suffix}: held by {}, scaled by {:.3}",
            fitting.name, host.rig.bones[bone].name, held.fit.scale
        );
        if !is_sized && host.rig.humanoid.role(bone) == Some(Role::Head) {
            println!("  It keeps its own size. Add --tailor to give it that of the head.");
        }
        if let Some(problem) = &held.problem {
            println!("{problem}");
        }

        Ok(Part::new(&self.item.file, held.worn))
    }
}
