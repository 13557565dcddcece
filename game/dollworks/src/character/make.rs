//! Makes a character of a model, as the editor's Make Character does.
//!
//! The catalog lists the items in the game's folders. A slot is a place for one item, such as a
//! hat, and a look is all that a character wears.
//!
//! A host is a character's body, without what it wears or carries.

use super::bones;
use crate::{
    equipment::{Catalog, EquipmentManager, Slot, SlotSettings},
    pose::clip_player::ClipPlayer,
    problem::Problem,
    ragdoll::RagdollController,
    skeleton::Skeleton,
    springs::Springs,
    text,
};
use dollworks_core::rig::{ItemKind, Rig};
use fyrox::{
    asset::manager::ResourceManager,
    core::pool::Handle,
    scene::{graph::Graph, node::Node},
    script::ScriptTrait,
};

/// Gives a node the scripts of a character: it dresses, plays clips, swings its hair and can die.
///
/// `node` has a rigged model at or under it. A script that it has already is left as it is. The
/// character offers the items of every character in the catalog, with a slot for each folder of
/// them. This fails, and changes nothing, if there is no rigged model.
pub fn make_character(
    graph: &mut Graph,
    node: Handle<Node>,
    resources: &ResourceManager,
) -> Result<(), Problem> {
    // A `CrowdBudget` script may have taken the bone nodes out of the graph. This puts them back.
    bones::open_all(graph, node);
    let skeleton = Skeleton::of_host(graph, node)?;
    add_character_scripts(&mut graph[node], &skeleton.rig, resources);
    Ok(())
}

/// Adds the scripts of [`make_character`] to a node that need not be in a scene yet.
pub fn add_character_scripts(
    node: &mut fyrox::scene::base::Base,
    rig: &Rig,
    resources: &ResourceManager,
) {
    add_if_missing(node, new_manager(rig, resources));
    add_if_missing(node, RagdollController::default());
    add_if_missing(node, ClipPlayer::default());
    add_if_missing(node, Springs::default());
}

fn add_if_missing<S: ScriptTrait>(node: &mut fyrox::scene::base::Base, script: S) {
    if !node.has_script::<S>() {
        node.add_script(script);
    }
}

/// Makes an Equipment Manager with a slot for each folder of items in the catalog, and for each
/// kind of item that the body comes with.
fn new_manager(rig: &Rig, resources: &ResourceManager) -> EquipmentManager {
    /// The chance that a random look leaves a slot empty, for slots other than the default ones. A
    /// character would otherwise wear a hat, glasses and a shield all at once.
    const EMPTY_CHANCE: f32 = 0.5;

    let mut manager = EquipmentManager::default();
    // "*" borrows the items of every character in the catalog.
    *manager.borrow_from = vec!["*".into()];
    let catalog = Catalog::list(resources, &*manager.folder).borrowing(&manager.borrow_from);
    // With no character's name, the catalog lists the slots of the items that anyone may wear.
    let no_character = "";
    let mut slots = catalog.slots(no_character);
    for item in &rig.first_outfit().items {
        if !slots.iter().any(|slot| slot.kind() == Some(item.kind)) {
            slots.push(Slot::usual_for(item.kind));
        }
    }
    for slot in slots {
        if Slot::DEFAULTS.contains(&slot) {
            continue;
        }
        let mut settings = SlotSettings::new(Slot::named(&text::capitalised(slot.name())));
        if let Some(bone) = usual_bone(&slot).filter(|bone| rig.find(bone).is_ok()) {
            settings.bone = bone.into();
        }
        settings.empty_chance = EMPTY_CHANCE;
        manager.slots.push(settings);
    }
    manager
}

/// Guesses from a slot's name which bone holds its rigid items, and returns that bone's role.
fn usual_bone(slot: &Slot) -> Option<&'static str> {
    match slot.kind()? {
        ItemKind::Hat | ItemKind::Glasses => Some("Head"),
        ItemKind::RightHand => Some("RightHand"),
        ItemKind::LeftHand => Some("LeftHand"),
        _ => None,
    }
}
