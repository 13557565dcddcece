//! An item as the pipeline takes it, and fitted to a host's bones.

use super::{
    fit::{self, ItemId},
    live::LiveNode,
    paint::Paint,
    plan::{self, MeshPlan},
};
use crate::problem::{Problem, ProblemKind};
use dollworks_core::{
    cache::Cache,
    mesh::cover,
    rig::{Fit, FitOptions, Hold, Rig},
    springs::{Chains, Spring},
    tailor,
};
use fyrox::resource::model::ModelResource;
use std::sync::{Arc, OnceLock};

/// What an item's file asks of the pipeline.
pub(crate) struct ItemSettings {
    pub id: ItemId,
    /// What a problem calls it.
    pub name: String,
    pub fit: FitOptions,
    /// Whether the skin under it is found and left out.
    pub hides_skin: bool,
    /// The names of more meshes and bones of the body to leave out.
    pub hides: Vec<String>,
    pub tailor: bool,
    /// The names of its materials that are bare skin.
    pub skin: Vec<String>,
    /// Whether none of its meshes is skinned.
    pub is_rigid: bool,
    pub live: Vec<LiveNode>,
    pub springs: Vec<Spring>,
    pub clip: String,
}

/// One loaded item of a look.
#[derive(Clone)]
pub(crate) struct LoadedItem {
    pub settings: Arc<ItemSettings>,
    pub model: ModelResource,
    /// The slot's bone, for a rigid item.
    pub bone: String,
    pub hold: Hold,
    pub paint: Paint,
    /// Whether another item hides it. It is checked, and not drawn.
    pub covered: bool,
    pub layer: i32,
    /// The loaded body that it was made for, if that is not the wearer.
    pub made_for: Option<ModelResource>,
}

#[derive(Clone, PartialEq, Hash)]
pub(super) struct FitKey {
    rig: u64,
    item: ItemId,
    bone: Option<String>,
    hold: u64,
}

pub(super) struct FittedItem {
    pub key: FitKey,
    pub settings: Arc<ItemSettings>,
    pub meshes: Vec<MeshPlan>,
    pub can_be_tailored: bool,
    /// The body's bones and meshes that it names under Hides, and what is wrong with the other names.
    pub hides: Vec<usize>,
    pub wrong_hides: Option<String>,
    pub fit: Arc<Fit>,
    pub chains: Arc<Chains>,
    /// What is wrong in its Springs and its Clip.
    pub wrong_springs: Vec<Problem>,
    replaces: OnceLock<Vec<usize>>,
}

static FITTED: Cache<FitKey, FittedItem> = Cache::small("mesh fitted");

impl LoadedItem {
    pub fn may_be_held(&self) -> bool {
        self.settings.is_rigid || !self.bone.is_empty()
    }

    pub(super) fn key(&self, rig: &Rig) -> FitKey {
        FitKey {
            rig: rig.id,
            item: self.settings.id,
            bone: (!self.bone.is_empty()).then(|| self.bone.clone()),
            hold: self.hold.key(),
        }
    }

    pub(super) fn fit(&self, rig: &Rig) -> Result<Arc<FittedItem>, Problem> {
        let (key, settings) = (self.key(rig), self.settings.clone());
        FITTED.get(key.clone(), || {
            let options = FitOptions {
                bone: self.bone.clone(),
                ..settings.fit.clone()
            };
            let (mut meshes, fit, mut chains) =
                fit::plan_held(rig, &self.model, &settings.name, &options, &self.hold)?;
            let wrong_springs = dollworks_core::springs::apply_item_settings(
                &mut chains,
                rig,
                &fit,
                &settings.springs,
                &settings.clip,
            );
            plan::mark_skin(&mut meshes, &settings.skin).map_err(|why| self.refusal(why))?;
            let (hides, wrong_hides) = cover::named(rig, &settings.hides);
            let can_be_tailored = settings.tailor && fit.is_skinned;
            Ok(FittedItem {
                key,
                settings,
                meshes,
                can_be_tailored,
                hides,
                wrong_hides,
                fit,
                chains,
                wrong_springs,
                replaces: OnceLock::new(),
            })
        })
    }

    /// Where its bones go on the host.
    pub fn placed(&self, rig: &Rig) -> Option<Arc<Fit>> {
        self.fit(rig).ok().map(|fitted| fitted.fit.clone())
    }

    pub(super) fn refusal(&self, why: String) -> Problem {
        Problem::new(ProblemKind::BadSetting, &self.settings.name, why)
    }
}

impl FittedItem {
    /// The body's meshes that it stands in for.
    pub fn replaces(&self, rig: &Arc<Rig>) -> &[usize] {
        self.replaces
            .get_or_init(|| match self.settings.hides_skin {
                true => tailor::replaced_meshes(rig, &self.fit, &plan::bound(&self.meshes)),
                false => Vec::new(),
            })
    }
}
