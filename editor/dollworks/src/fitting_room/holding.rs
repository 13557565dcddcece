//! `--hold`: a rigid thing on one of the body's bones.

use crate::stage::Stage;
use dollworks::{
    problem::Problem,
    skeleton::{self, FitOptions, Fitting, Role, Skeleton, Worn},
};
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub(super) struct Holding {
    bone: String,
    pub file: PathBuf,
    mesh: Option<String>,
}

impl Holding {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let parts = text
            .split_once('=')
            .filter(|(bone, file)| !bone.trim().is_empty() && !file.is_empty());
        let (bone, file) =
            parts.ok_or("write a bone, then =, then a file, as in RightHand=sword.glb")?;
        let split = file.rsplit_once('#').filter(|_| !Path::new(file).exists());
        let (file, mesh) = split.map_or((file, None), |(file, mesh)| (file, Some(mesh.into())));
        Ok(Self {
            bone: bone.into(),
            file: file.into(),
            mesh,
        })
    }

    /// Returns the name of its object, and its meshes.
    pub fn put_on(
        &self,
        stage: &mut Stage,
        host: &Skeleton,
        made_for: Option<&Path>,
        is_sized: bool,
    ) -> Result<(String, Worn), Problem> {
        let made_for = made_for.map(|body| stage.load_model(body)).transpose()?;
        let part = Fitting {
            model: stage.load_model(&self.file)?,
            name: self.file.display().to_string(),
            made_for,
        };
        let mut options = FitOptions::default();
        (options.bone, options.meshes) = (self.bone.clone(), self.mesh.iter().cloned().collect());
        let held = skeleton::wear_held(stage.graph_mut(), host, &part, options, is_sized)?;
        let bone = &host.rig.bones[held.fit.carriers[0]].name;
        let piece = self
            .mesh
            .as_ref()
            .map(|mesh| format!("#{mesh}"))
            .unwrap_or_default();
        println!(
            "{}{piece}: held by {bone}, scaled by {:.3}",
            part.name, held.fit.scale
        );
        if !is_sized && host.rig.humanoid.role(held.fit.carriers[0]) == Some(Role::Head) {
            println!("  It keeps its own size. Add --tailor to give it that of the head.");
        }
        held.problem
            .iter()
            .for_each(|problem| println!("{problem}"));
        Ok((
            self.file
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
            held.worn,
        ))
    }
}
