//! The words that tell the player which key does what.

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

/// The name of the key, or of the gamepad's button while one is in use.
pub fn key(controls: &Controls, key: &KeyBinding, button: &str) -> String {
    match key {
        _ if controls.uses_gamepad() => button.into(),
        KeyBinding::Some(code) => match code.as_ref() {
            "ShiftLeft" => "Shift",
            "Minus" => "-",
            "Equal" => "+",
            name => name.trim_start_matches("Key"),
        }
        .into(),
        KeyBinding::NotSet => "(none)".into(),
    }
}

/// The keys, and what each does.
pub fn list(controls: &Controls, crowd: u32, dressing: bool) -> Vec<(String, String)> {
    let key = |own, button| key(controls, own, button);
    let either = |keys: &str, button: &str| {
        if controls.uses_gamepad() {
            button
        } else {
            keys
        }
        .to_owned()
    };
    let walk = [
        &controls.forward,
        &controls.left,
        &controls.back,
        &controls.right,
    ]
    .map(|own| key(own, ""));
    let walk = either(&walk.join(" "), "Left stick");
    let volume = format!(
        "{}  {}",
        key(&controls.quieter, "Left"),
        key(&controls.louder, "Right")
    );
    let add = format!("Add {crowd}");
    let lines = if dressing {
        vec![
            (either("Drag", "Right stick"), "Turn"),
            (either("Wheel", ""), "Zoom"),
            (either("", "LB  RB"), "Page"),
            (either("", "Left  Right"), "Item"),
            (either("", "X"), "Colour"),
            (either("", "Y"), "Random look"),
            (walk, "Walk out"),
            (key(&controls.dress, "A"), "To the arena"),
        ]
    } else {
        vec![
            (walk, "Run"),
            (key(&controls.slowly, ""), "Walk"),
            (key(&controls.jump, "A"), "Jump"),
            (either("Left click", "RT"), "Shoot"),
            (either("Right click", "LT"), "Aim"),
            (key(&controls.throw, "RB"), "Bomb"),
            (key(&controls.add_crowd, "Up"), &add),
            (key(&controls.restart, "Down"), "New round"),
            (key(&controls.dress, "Back"), "Dressing room"),
            (volume, "Volume"),
            (key(&controls.statistics, ""), "Statistics"),
            (key(&controls.pause, "Start"), "Pause"),
        ]
    };
    lines
        .into_iter()
        .filter(|line| !line.0.is_empty())
        .map(|(key, does)| (key, does.into()))
        .collect()
}

/// What can be done with whatever is near.
pub fn prompt(graph: &Graph, controls: &Controls) -> Option<String> {
    let (node, player) = find::<Player>(graph)?;
    if script::<Fighter>(graph, node).is_some_and(Fighter::is_dead) {
        return Some("You died. You will be back in a moment.".into());
    }
    let interact = match (player.offer(), player.wanted()) {
        (Some(Offer::Loot(corpse)), [slot]) => script::<EquipmentManager>(graph, corpse)
            .and_then(|manager| Some(format!("Take: {}", manager.worn(slot)?.display_name))),
        (Some(Offer::Loot(_)), _) => Some("Take the clothes".into()),
        (Some(Offer::PickUp(item)), _) => script::<DroppedItem>(graph, item).map(|item| {
            let name = item
                .item
                .as_ref()
                .and_then(Outfit::of)
                .map(|outfit| outfit.display_name.take());
            format!(
                "Pick up: {}",
                name.filter(|name| !name.is_empty())
                    .unwrap_or_else(|| item.slot.to_string())
            )
        }),
        (Some(Offer::Mount(_)), _) => Some("Ride".into()),
        (Some(Offer::Dismount), _) => Some("Get off".into()),
        (None, _) => find::<DressingRoom>(graph)
            .filter(|own| own.1.is_inviting())
            .map(|_| "Change clothes".into()),
    };
    let drag = player
        .is_dragging()
        .then_some("Let go")
        .or(player.can_drag().then_some("Drag"));
    let offers = [
        (&controls.interact, "X", interact.as_deref()),
        (
            &controls.next_item,
            "B",
            player.has_more_offers().then_some("Next"),
        ),
        (&controls.drag, "Y", drag),
    ];
    let offers = offers.into_iter().filter_map(|(own, button, does)| {
        Some(format!("[{}]  {}", key(controls, own, button), does?))
    });
    Some(offers.collect::<Vec<_>>().join("      ")).filter(|text| !text.is_empty())
}

pub fn round(graph: &Graph, controls: &Controls) -> Option<String> {
    let (_, round) = find::<Round>(graph)?;
    let (now, goal) = (round.standing(), *round.goal);
    let result = match now.phase {
        Phase::Waiting => {
            return Some(format!(
                "Go into the arena, and defeat {goal} opponents in {} seconds.",
                *round.time
            ));
        }
        Phase::Running => {
            return Some(format!(
                "Defeated: {} of {goal}      Time: {}      Score: {}",
                now.felled,
                now.seconds_left.ceil(),
                now.score
            ));
        }
        Phase::Won => "You won!",
        Phase::OutOfTime => "Time is up.",
        Phase::Died => "You lost.",
    };
    let again = key(controls, &controls.restart, "Down");
    Some(format!(
        "{result}      Score: {}      Best: {}\n[{again}]  New round",
        now.score, now.best_score
    ))
}
