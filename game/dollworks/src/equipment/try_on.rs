//! Dresses a body at once, with no Equipment Manager and no catalog, for the fitting room.
//!
//! It runs the game's mesh pipeline on this thread. A "part" is a model that the body wears or
//! holds, and the "host" is the body's skeleton.

use super::{
    own_items::OwnItems,
    pending::SlotChoice,
    slot::{Slot, SlotSettings},
    sorting,
};
use crate::{
    math::{self, Mat4},
    mesh::{
        LookOptions, Masks, Worn, fit,
        item::{ItemSettings, LoadedItem},
        pipeline::{self, LookRequest},
        worn::check_host,
    },
    problem::{Problem, ProblemKind, listed},
    skeleton::{Skeleton, height::set_lift},
};
use dollworks_core::{
    rig::{Fit, FitOptions, Hold, ItemKind, Role},
    tailor::BodyShape,
};
use fyrox::{
    graph::SceneGraph,
    resource::model::ModelResource,
    scene::{animation::AnimationPlayer, graph::Graph},
};
use std::{path::Path, sync::Arc};

/// A part to put on with [`try_on`].
pub struct Fitting {
    /// The part's loaded model.
    pub model: ModelResource,
    /// The path of its file, which a problem calls it by. It may name the part's slot.
    pub name: String,
    /// The loaded body that it was made for.
    pub made_for_body: Option<ModelResource>,
    /// What to take of the model, and the bone that is to hold it. If a bone holds a whole character
    /// and no mesh is named, it takes the props which that character has on the bone.
    pub options: FitOptions,
}

/// How [`try_on`] dresses a body.
#[derive(Default)]
pub struct TryOnOptions {
    /// The slots in which what the body comes with is taken off, even with no part in its place.
    pub undress: Vec<Slot>,
    /// Whether parts are reshaped for the body.
    pub tailor: bool,
    /// Whether the skin and the inner clothes that parts cover are left out.
    pub hide_skin: bool,
}

/// A body that has been dressed. Those of its own meshes that others stand in for have no render mask.
pub struct TriedOn {
    /// The meshes that draw the body and what it still has on of its own, wherever those are changed.
    pub body: Worn,
    /// The whole skin that the parts were fitted to, with no render mask. It is there to be measured.
    pub skin: Worn,
    /// One for each part.
    pub parts: Vec<Fitted>,
    /// What is wrong with how the parts sit. They are worn all the same.
    pub problems: Vec<Problem>,
}

/// A part that has been put on.
pub struct Fitted {
    /// Its meshes in the scene.
    pub worn: Worn,
    /// Where its bones went on the host.
    pub fit: Arc<Fit>,
}

/// Puts parts on a body, in place of what it comes with in their slots. Fingers stay closed round a
/// held part, whatever clip plays. Nothing changes if any part is refused.
pub fn try_on(
    graph: &mut Graph,
    host: &Skeleton,
    parts: &[Fitting],
    options: &TryOnOptions,
) -> Result<TriedOn, Problem> {
    check_host(
        graph,
        host,
        parts.first().map_or("the body", |part| &part.name),
    )?;
    let mut choices = Vec::new();
    for slot in &options.undress {
        check_comes_with(host, slot)?;
        let mut choice = SlotChoice::new(SlotSettings::new(slot.clone()));
        choice.strip();
        choices.push(choice);
    }

    let mut items = Vec::new();
    let mut fits = Vec::new();
    for part in parts {
        let (mut item, fit) = part.load(host, options.tailor)?;
        if let Some(slot) = part.slot(host, &fit) {
            let mut choice = SlotChoice::new(SlotSettings::new(slot));
            choice.set(Some(part.model.clone()), "");
            item.layer = choice.settings.layer_or_usual();
            item.kind = choice.settings.kind();
            choices.push(choice);
        }
        items.push(item);
        fits.push(fit);
    }

    let no_covered_slots = &[];
    let request = LookRequest {
        items: &items,
        kept: &OwnItems::of(graph, host)
            .keep(&choices, no_covered_slots)
            .kept,
        options: LookOptions {
            hide_skin: options.hide_skin,
            tailor: options.tailor,
            ..LookOptions::default()
        },
        shape: &BodyShape::default(),
    };
    let look = pipeline::build_apart(graph, host, request)?;

    let mut masks = Masks::default();
    let skin = Worn::put_on(graph, host, &look.skin);
    let replaced = look.hidden_body_meshes.iter().map(|&mesh| host.nodes[mesh]);
    for mesh in replaced.chain(skin.meshes().iter().copied()) {
        masks.hide(graph, mesh);
    }
    set_lift(&mut graph[host.root()], look.lift);

    let mut fitted = Vec::new();
    for (meshes, fit) in look.items.iter().zip(fits) {
        if let Some(held) = &fit.held {
            lock_fingers(graph, host, &held.fingers);
        }
        fitted.push(Fitted {
            worn: Worn::put_on(graph, host, meshes),
            fit,
        });
    }
    Ok(TriedOn {
        body: Worn::put_on(graph, host, &look.body),
        skin,
        parts: fitted,
        problems: look.problems,
    })
}

/// Refuses a slot that no body can come with anything for, which is most likely mistyped.
fn check_comes_with(host: &Skeleton, slot: &Slot) -> Result<(), Problem> {
    if slot.kind().is_some() {
        return Ok(());
    }
    let outfit = host.rig.first_outfit();
    if let Some(index) = outfit.index_of(slot.name()) {
        let its_slot = Slot::usual_for(outfit.items[index].kind);
        let message = format!("it is an item, and no slot. Its slot is {its_slot}.");
        return Err(Problem::new(ProblemKind::BadSetting, slot, message));
    }

    let items = outfit.items.iter();
    let mut slots: Vec<Slot> = items.map(|item| Slot::usual_for(item.kind)).collect();
    slots.dedup();
    if slots.is_empty() {
        slots = Slot::DEFAULTS.into();
    }
    let message = format!(
        "there is no such slot to undress. Choose from {}.",
        listed(slots)
    );
    Err(Problem::new(ProblemKind::BadSetting, slot, message))
}

impl Fitting {
    /// A whole model that is worn, and was made for no known body.
    pub fn new(model: ModelResource, name: impl Into<String>) -> Self {
        Self {
            model,
            name: name.into(),
            made_for_body: None,
            options: FitOptions::default(),
        }
    }

    fn bad_setting(&self, reason: impl Into<String>) -> Problem {
        Problem::new(ProblemKind::BadSetting, &self.name, reason)
    }

    /// The part as the mesh pipeline takes it, and where its bones go on the host.
    fn load(&self, host: &Skeleton, is_sized: bool) -> Result<(LoadedItem, Arc<Fit>), Problem> {
        let mut options = self.options.clone();
        let bone = std::mem::take(&mut options.bone);
        if !bone.is_empty() {
            let host_bone = (host.rig.find(&bone)).map_err(|error| self.bad_setting(error))?;
            let rig = fit::part_rig(&self.model, &self.name)?;
            if rig.skins.is_empty() {
                let reason =
                    "it has no mesh. Name a model's own file, and not a prefab or a file of clips.";
                return Err(self.bad_setting(reason));
            }
            if options.meshes.is_empty() {
                options.meshes = rig.props_on(host.rig.humanoid.role(host_bone));
            }
        }

        let made_for_rig =
            (self.made_for_body.as_ref()).map(|body| fit::source_rig(body, &self.name));
        let id = fit::id_of(&self.model).unwrap_or_default();
        let item = LoadedItem {
            hold: Hold {
                is_resized_for_host: is_sized,
                made_for_body: made_for_rig.transpose()?,
                ..Hold::default()
            },
            made_for_body: self.made_for_body.clone(),
            bone,
            ..LoadedItem::new(
                ItemSettings::plain(id, &self.name, options).into(),
                &self.model,
            )
        };
        let fit = item.bone_fit(&host.rig)?;
        if !item.bone.is_empty() && fit.held.is_none() {
            let reason = "it is skinned, so no one bone can hold it. Wear it, or name one of its rigid meshes.";
            return Err(self.bad_setting(reason));
        }
        Ok((item, fit))
    }

    /// The slot that the part would be in, by the bone that holds it, its path, or what it covers.
    fn slot(&self, host: &Skeleton, fit: &Fit) -> Option<Slot> {
        if let Some(held) = &fit.held {
            let kind = match host.rig.humanoid.role(held.bone)? {
                Role::RightHand => ItemKind::RightHand,
                Role::LeftHand => ItemKind::LeftHand,
                Role::Head if held.is_hat => ItemKind::Hat,
                Role::Head => ItemKind::Glasses,
                _ => return None,
            };
            return Some(Slot::usual_for(kind));
        }
        if self.options.own_item.is_empty() {
            return Some(sorting::likely_slot(&fit.part, Path::new(&self.name)));
        }

        let outfit = fit.part.first_outfit();
        let index = outfit.index_of(&self.options.own_item)?;
        Some(Slot::usual_for(outfit.items[index].kind))
    }
}

/// Gives each finger bone its local transform, and disables its tracks in every clip of the scene.
fn lock_fingers(graph: &mut Graph, host: &Skeleton, fingers: &[(usize, Mat4)]) {
    for (bone, local) in fingers {
        math::set_local(&mut graph[host.nodes[*bone]], local);
    }

    let players = graph
        .linear_iter_mut()
        .filter_map(|node| node.cast_mut::<AnimationPlayer>());
    for player in players {
        for clip in player.animations_mut().iter_mut() {
            for (bone, _) in fingers {
                clip.set_node_track_enabled(host.nodes[*bone], false);
            }
        }
    }
}
