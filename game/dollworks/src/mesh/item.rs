//! An item as the mesh pipeline receives it, and the cached result of fitting it to a host's bones.
//!
//! The "host" is the wearer, and a "look" is a body with all of its items. To "fit" an item is to
//! bind it to the host's bones, and to "tailor" it is to reshape it for the host's body. Hides,
//! Springs and Clip are settings of the `Outfit` script on the item's prefab. A rig's `bones` list
//! has an entry for every node of the model, its meshes too.

use super::{
    fit::{self, FittedModel, ItemId},
    live::LiveNode,
    paint::Paint,
    plan::{self, MeshPlan},
};
use crate::problem::{Problem, ProblemKind};
use dollworks_core::{
    cache::Cache,
    rig::{Fit, FitOptions, Hold, ItemKind, OwnItem, Rig},
    springs::{Chains, Spring},
    tailor,
    tailor::cover,
};
use fyrox::{core::Uuid, fxhash::hash64, resource::model::ModelResource};
use std::sync::{Arc, OnceLock};

/// What an item's file asks of the pipeline. It is the same for every wearer.
pub(crate) struct ItemSettings {
    /// The file that these settings were read from.
    pub id: ItemId,
    /// What a problem calls the item.
    pub name: String,
    /// Which of its meshes are worn, and how its bones are matched to the host's.
    pub fit: FitOptions,
    /// Whether the skin under it is found and left out.
    pub hides_skin: bool,
    /// The names of more meshes and bones of the body to leave out.
    pub names_to_hide: Vec<String>,
    /// Whether it may be tailored to the wearer's body.
    pub tailor: bool,
    /// The names of its materials that are bare skin.
    pub skin_materials: Vec<String>,
    /// Whether none of its meshes is skinned.
    pub is_rigid: bool,
    /// Its other nodes that go into the scene, such as lights and scripts.
    pub live_nodes: Vec<LiveNode>,
    /// The settings of its spring bones.
    pub springs: Vec<Spring>,
    /// The name of the animation clip that moves the bones that it brings.
    pub clip: String,
}

impl ItemSettings {
    /// The settings of an item that a body comes with. `body` is the id of the body's file, and
    /// `name` is what a problem calls the item.
    pub fn of_own_item(body: ItemId, name: &str, item: &OwnItem) -> Arc<Self> {
        let fit = FitOptions {
            own_item: item.name.clone(),
            ..FitOptions::default()
        };
        Arc::new(Self {
            is_rigid: item.is_rigid,
            ..Self::plain(body, name, fit)
        })
    }

    /// The default settings, for what `fit` takes of the file with the id `(file, load)`.
    pub fn plain((file, load): ItemId, name: &str, fit: FitOptions) -> Self {
        // Caches go by the id, so each choice from one file needs its own.
        let load = Uuid::from_u128(load.as_u128() ^ u128::from(hash64(&(&fit, name))));
        Self {
            id: (file, load),
            name: name.into(),
            fit,
            hides_skin: true,
            names_to_hide: Vec::new(),
            tailor: true,
            skin_materials: Vec::new(),
            is_rigid: false,
            live_nodes: Vec::new(),
            springs: Vec::new(),
            clip: String::new(),
        }
    }
}

/// One loaded item of a look, with the choices that its wearer has made for it.
#[derive(Clone)]
pub(crate) struct LoadedItem {
    /// What its file asks for.
    pub settings: Arc<ItemSettings>,
    /// Its loaded model or prefab.
    pub model: ModelResource,
    /// The name of the slot's bone, which holds a rigid item. It is empty for none.
    pub bone: String,
    /// How a rigid item sits on its bone.
    pub hold: Hold,
    /// The colours and textures of its variant.
    pub paint: Paint,
    /// Whether another item hides it. It is then checked for problems, but not drawn.
    pub covered: bool,
    /// Its order among the clothes. A higher layer goes over a lower one.
    pub layer: i32,
    /// What its slot is for, if that is a kind of thing that a body can come with.
    pub kind: Option<ItemKind>,
    /// The loaded body that it was made for, if that is not the wearer.
    pub made_for_body: Option<ModelResource>,
}

/// Everything that decides how an item is fitted.
#[derive(Clone, PartialEq, Hash)]
pub(super) struct FitKey {
    rig: u64,
    item: ItemId,
    bone: Option<String>,
    /// A hash of the rest: how a rigid item sits on its bone, or the meshes and materials of a kept own item.
    details: u64,
}

/// An item that has been fitted to one rig's bones. It is not yet tailored or painted.
pub(super) struct FittedItem {
    /// Its key in the cache.
    pub key: FitKey,
    /// What its file asks for.
    pub settings: Arc<ItemSettings>,
    /// Its visible meshes, bound to the rig's bones.
    pub meshes: Vec<MeshPlan>,
    /// Whether it is skinned, and its settings allow tailoring.
    pub can_be_tailored: bool,
    /// Whether it is of the wearer's own first outfit, and so fits already.
    pub is_kept: bool,
    /// The body's bones and meshes that it names under Hides, as indices into the rig's bones.
    pub bones_to_hide: Vec<usize>,
    /// The error for the first name under Hides that the rig lacks.
    pub hides_error: Option<String>,
    /// Whether it was to be put away, and could not be.
    pub has_no_holster: bool,
    /// Where its bones go on the rig.
    pub fit: Arc<Fit>,
    /// The chains of bones that it brings, with its Springs and its Clip applied.
    pub chains: Arc<Chains>,
    /// What is wrong in its Springs and its Clip.
    pub spring_problems: Vec<Problem>,
    /// The result of [`Self::replaced_meshes`], once it has been asked for.
    replaced_meshes: OnceLock<Vec<usize>>,
}

/// A small cache does not measure its values. These share their geometry with the items' files.
static FITTED_ITEMS: Cache<FitKey, FittedItem> = Cache::small("mesh fitted");

impl LoadedItem {
    /// An item in its own colours, with no bone to hold it and no body that it was made for.
    pub fn new(settings: Arc<ItemSettings>, model: &ModelResource) -> Self {
        Self {
            settings,
            model: model.clone(),
            bone: String::new(),
            hold: Hold::default(),
            paint: Paint::default(),
            covered: false,
            layer: 0,
            kind: None,
            made_for_body: None,
        }
    }

    /// Whether one bone may hold it: it is rigid, or its slot names a bone.
    pub fn may_be_held(&self) -> bool {
        self.settings.is_rigid || !self.bone.is_empty()
    }

    /// Returns the cache key of its fit on `rig`.
    pub(super) fn fit_key(&self, rig: &Rig) -> FitKey {
        FitKey {
            rig: rig.id,
            item: self.settings.id,
            bone: (!self.bone.is_empty()).then(|| self.bone.clone()),
            details: self.hold.key(),
        }
    }

    /// Fits it to a rig's bones, or finds that fit in the cache.
    pub(super) fn fit(&self, rig: &Rig) -> Result<Arc<FittedItem>, Problem> {
        let key = self.fit_key(rig);
        FITTED_ITEMS.get(key.clone(), || self.fit_uncached(rig, key))
    }

    fn fit_uncached(&self, rig: &Rig, key: FitKey) -> Result<FittedItem, Problem> {
        let settings = self.settings.clone();
        let options = FitOptions {
            bone: self.bone.clone(),
            ..settings.fit.clone()
        };
        let FittedModel {
            mut meshes,
            fit,
            mut chains,
        } = fit::plan_held(rig, &self.model, &settings.name, &options, &self.hold)?;

        let spring_problems = dollworks_core::springs::apply_item_settings(
            &mut chains,
            rig,
            &fit,
            &settings.springs,
            &settings.clip,
        );
        plan::mark_skin(&mut meshes, &settings.skin_materials)
            .map_err(|reason| self.bad_setting(reason))?;
        let (hides, hides_error) = cover::resolve_hides(rig, &settings.names_to_hide);
        let is_put_away = fit.held.as_ref().is_some_and(|held| held.is_put_away);
        let can_be_tailored = settings.tailor && fit.is_skinned;

        Ok(FittedItem {
            key,
            settings,
            meshes,
            can_be_tailored,
            is_kept: false,
            bones_to_hide: hides,
            hides_error,
            has_no_holster: self.hold.holster.is_some() && !is_put_away,
            fit,
            chains,
            spring_problems,
            replaced_meshes: OnceLock::new(),
        })
    }

    /// Returns where its bones go on a rig.
    pub fn bone_fit(&self, rig: &Rig) -> Result<Arc<Fit>, Problem> {
        self.fit(rig).map(|fitted| fitted.fit.clone())
    }

    /// Makes the problem for a mistake in this item's settings.
    pub(super) fn bad_setting(&self, reason: String) -> Problem {
        Problem::new(ProblemKind::BadSetting, &self.settings.name, reason)
    }
}

impl FittedItem {
    /// An item of the first outfit of `rig`, which stays on. `meshes` draw it on that rig's bones.
    pub fn kept(rig: &Arc<Rig>, item: &OwnItem, meshes: Vec<MeshPlan>) -> Option<Arc<Self>> {
        let no_file = ItemId::default();
        let settings = ItemSettings::of_own_item(no_file, &item.name, item);
        let surfaces: Vec<_> = (meshes.iter())
            .flat_map(|mesh| {
                mesh.surfaces
                    .iter()
                    .map(|surface| (&mesh.name, mesh.render_mask.0, &surface.material))
            })
            .collect();
        let key = FitKey {
            rig: rig.id,
            item: settings.id,
            bone: None,
            details: hash64(&surfaces),
        };

        let fitted = FITTED_ITEMS.get(key.clone(), || {
            let fit = Fit::plan_without_host(rig, &settings.name, &settings.fit)?;
            Ok::<_, Problem>(Self {
                key,
                settings,
                meshes,
                can_be_tailored: fit.is_skinned,
                is_kept: true,
                bones_to_hide: Vec::new(),
                hides_error: None,
                has_no_holster: false,
                fit: Arc::new(fit),
                chains: Arc::default(),
                spring_problems: Vec::new(),
                replaced_meshes: Vec::new().into(),
            })
        });
        fitted.ok()
    }

    /// Returns the body's meshes that it stands in for, as indices into the rig's bones. `rig` must
    /// be the one that it was fitted to.
    pub fn replaced_meshes(&self, rig: &Arc<Rig>) -> &[usize] {
        self.replaced_meshes.get_or_init(|| {
            // What another body comes with has no bare skin of its own to stand in with.
            if self.settings.hides_skin && self.settings.fit.own_item.is_empty() {
                tailor::replaced_meshes(rig, &self.fit, &plan::skinned_surfaces(&self.meshes))
            } else {
                Vec::new()
            }
        })
    }
}
