//! The words that tell the player which key does what.
//!
//! Each control has two names: one for the keyboard and mouse, and one for a gamepad, as on an Xbox
//! pad. An empty name means that the device has no such control.

use super::{
    controls::Controls,
    dressing_room::DressingRoom,
    fighter::Fighter,
    player::{Offer, Player},
    prelude::*,
    round::{Phase, Round},
};
use dollworks::equipment::{DroppedItem, Outfit};
use fyrox::gui::key::KeyBinding;

/// The space between the choices of a prompt.
const GAP: &str = "      ";

/// Returns the name of the key, or `button` while a gamepad is in use.
pub fn key_name(controls: &Controls, key: &KeyBinding, button: &str) -> String {
    if controls.uses_gamepad() {
        return button.into();
    }
    let KeyBinding::Some(code) = key else {
        return "(none)".into();
    };
    let name = match code.as_ref() {
        "ShiftLeft" => "Shift",
        "Minus" => "-",
        "Equal" => "+",
        name => name.trim_start_matches("Key"),
    };
    name.into()
}

/// Returns the name of a control that cannot be rebound, for the device that is in use.
fn fixed_name(controls: &Controls, keyboard: &str, gamepad: &str) -> String {
    if controls.uses_gamepad() {
        gamepad.into()
    } else {
        keyboard.into()
    }
}

/// Returns the list of controls, as pairs of a key's name and what it does.
///
/// An action that the device in use has no control for is left out.
pub fn key_list(controls: &Controls, crowd_size: u32, is_dressing: bool) -> Vec<(String, String)> {
    let key = |binding: &KeyBinding, button: &str| key_name(controls, binding, button);
    let fixed = |keyboard: &str, gamepad: &str| fixed_name(controls, keyboard, gamepad);

    let walk_keys = [
        key(&controls.forward, ""),
        key(&controls.left, ""),
        key(&controls.back, ""),
        key(&controls.right, ""),
    ];
    let walk = fixed(&walk_keys.join(" "), "Left stick");
    let volume = format!(
        "{}  {}",
        key(&controls.quieter, "Left"),
        key(&controls.louder, "Right")
    );
    let add_crowd = format!("Add {crowd_size}");

    let lines = if is_dressing {
        vec![
            (fixed("Drag", "Right stick"), "Turn"),
            (fixed("Wheel", ""), "Zoom"),
            (fixed("", "LB  RB"), "Page"),
            (fixed("", "Left  Right"), "Item"),
            (fixed("", "X"), "Colour"),
            (fixed("", "Y"), "Random look"),
            (walk, "Walk out"),
            (key(&controls.dress, "A"), "To the arena"),
        ]
    } else {
        vec![
            (walk, "Run"),
            (key(&controls.slowly, ""), "Walk"),
            (key(&controls.jump, "A"), "Jump"),
            (fixed("Left click", "RT"), "Shoot"),
            (fixed("Right click", "LT"), "Aim"),
            (key(&controls.throw, "RB"), "Bomb"),
            (key(&controls.add_crowd, "Up"), add_crowd.as_str()),
            (key(&controls.restart, "Down"), "New round"),
            (key(&controls.dress, "Back"), "Dressing room"),
            (volume, "Volume"),
            (key(&controls.statistics, ""), "Statistics"),
            (key(&controls.pause, "Start"), "Pause"),
        ]
    };
    lines
        .into_iter()
        .filter(|(name, _)| !name.is_empty())
        .map(|(name, action)| (name, action.into()))
        .collect()
}

/// Returns a line that says what the player can do with whatever is near, if anything.
pub fn prompt(graph: &Graph, controls: &Controls) -> Option<String> {
    let (node, player) = find::<Player>(graph)?;
    if script::<Fighter>(graph, node).is_some_and(Fighter::is_dead) {
        return Some("You died. You will be back in a moment.".into());
    }

    let choice = |key: &KeyBinding, button: &str, action: &str| {
        format!("[{}]  {action}", key_name(controls, key, button))
    };
    let mut choices = Vec::new();
    if let Some(action) = interact_action(graph, player) {
        choices.push(choice(&controls.interact, "X", &action));
    }
    if player.has_more_offers() {
        choices.push(choice(&controls.next_item, "B", "Next"));
    }
    if player.is_dragging() {
        choices.push(choice(&controls.drag, "Y", "Let go"));
    } else if player.can_drag() {
        choices.push(choice(&controls.drag, "Y", "Drag"));
    }

    (!choices.is_empty()).then(|| choices.join(GAP))
}

/// Describes what the interact key would do now.
fn interact_action(graph: &Graph, player: &Player) -> Option<String> {
    match player.offer() {
        Some(Offer::Loot(corpse)) => {
            let slot = player.slot_to_loot()?;
            let item = script::<EquipmentManager>(graph, corpse)?.worn(slot)?;
            Some(format!("Take: {}", item.display_name))
        }
        Some(Offer::PickUp(node)) => {
            let dropped = script::<DroppedItem>(graph, node)?;
            Some(format!("Pick up: {}", dropped_item_name(dropped)))
        }
        Some(Offer::Mount(_)) => Some("Ride".into()),
        Some(Offer::Dismount) => Some("Get off".into()),
        None => {
            let (_, room) = find::<DressingRoom>(graph)?;
            room.is_inviting().then(|| "Change clothes".into())
        }
    }
}

/// Returns the item's display name, or the name of its slot if it has none.
fn dropped_item_name(dropped: &DroppedItem) -> String {
    dropped
        .item
        .as_ref()
        .and_then(Outfit::of)
        // `Outfit` is the script in an item's prefab that describes the item.
        .map(|outfit| outfit.display_name.take())
        .filter(|name| !name.is_empty())
        .unwrap_or_else(|| dropped.slot.to_string())
}

/// Returns the round's goal, progress or result. Returns `None` if the scene has no round.
pub fn round_status(graph: &Graph, controls: &Controls) -> Option<String> {
    let (_, round) = find::<Round>(graph)?;
    let standing = round.standing();
    let goal = *round.goal;
    let result = |verdict: &str| {
        let restart_key = key_name(controls, &controls.restart, "Down");
        format!(
            "{verdict}      Score: {}      Best: {}\n[{restart_key}]  New round",
            standing.score, standing.best_score
        )
    };

    Some(match standing.phase {
        Phase::Waiting => format!(
            "Go into the arena, and defeat {goal} opponents in {} seconds.",
            *round.time
        ),
        Phase::Running => format!(
            "Defeated: {} of {goal}      Time: {}      Score: {}",
            standing.felled,
            standing.seconds_left.ceil(),
            standing.score
        ),
        Phase::Won => result("You won!"),
        Phase::OutOfTime => result("Time is up."),
        Phase::Died => result("You lost."),
    })
}
