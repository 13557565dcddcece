//! Decides what the Character panel shows for the selection, as rows of text and buttons.
//!
//! The rows are read from the preview, which runs the Dollworks scripts on a copy of the scene. The
//! first argument of a button is its widget's name, and the second is its label.
//!
//! A host is a character's body, without what it wears or carries.

use super::{
    actions::Action,
    panel::{Cell, Row, Tone},
    preview::{Motion, Preview},
    trial::Trial,
};
use crate::rehearsal;
use dollworks::{
    equipment::{
        BodyShape, EquipmentManager, EquipmentMessage, FirstOutfitMap, ItemKind, Outfit, Slot,
    },
    locomotion::Locomotion,
    ragdoll::RagdollController,
    skeleton::{self, ClipPlayer, HumanoidMap, Role, Skeleton},
    tooling,
};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

/// All the rows of the panel for the `selected` node, with `notice` at the top.
pub(super) fn describe(preview: &Preview, selected: Handle<Node>, notice: &str) -> Vec<Row> {
    let graph = preview.stage.graph();
    let node = graph.try_get_node(selected).ok();
    let manager = node.and_then(|node| node.try_get_script::<EquipmentManager>());
    let has_ragdoll = node.is_some_and(|node| node.has_script::<RagdollController>());

    // The notice has its row even when it is empty, so that the buttons stay where they are.
    let notice = if notice.is_empty() { " " } else { notice };
    let mut rows = vec![Row::text(notice, Tone::Warning)];
    if manager.is_none() || !has_ragdoll {
        rows.push(Row::of([
            Cell::text("Select a rigged model, then:"),
            Cell::button("make character", "Make Character", Action::MakeCharacter),
        ]));
    }
    rows.extend(problem_rows(preview));

    if let Some(manager) = manager {
        rows.extend(wardrobe_rows(manager));
        rows.extend(first_outfit_rows(graph, selected));
        rows.extend(shape_rows(manager.look().shape));
    }
    if manager.is_some() || has_ragdoll {
        rows.push(Row::text("Try it", Tone::Heading));
        rows.push(clip_row(graph, selected, &preview.motion));
        rows.extend(summary_rows(graph, selected, &preview.motion));
        if has_ragdoll {
            rows.extend(ragdoll_rows(selected));
        }
        if let Some(locomotion) = node.and_then(|node| node.try_get_script::<Locomotion>()) {
            rows.extend(locomotion_rows(locomotion));
        }
        rows.extend(humanoid_rows(graph, selected));
    }
    rows
}

/// The scene's problems, each as a button that selects its node.
fn problem_rows(preview: &Preview) -> Vec<Row> {
    let problems = rehearsal::problems(&preview.stage);
    let heading = format!("Problems in this scene: {}", problems.len());
    let mut rows = vec![Row::text(&heading, Tone::Heading)];
    for (node, problem) in problems {
        let button = Cell::wide_button("problem", &problem.to_string(), Action::Select(node));
        rows.push(Row::of([button]));
    }
    rows
}

/// A row for each slot, and the button for a random look.
fn wardrobe_rows(manager: &EquipmentManager) -> Vec<Row> {
    let mut rows = vec![Row::text(
        "Wardrobe: step through items, or drop a model on a slot",
        Tone::Heading,
    )];
    for settings in manager.slots.iter() {
        rows.push(slot_row(manager, &settings.slot));
    }
    rows.push(Row::of([
        Cell::text(""),
        Cell::button("random", "Random look", Action::Random),
    ]));
    rows
}

/// What a slot has on, and the buttons that change it.
fn slot_row(manager: &EquipmentManager, slot: &Slot) -> Row {
    let request_button = |name: &str, label: &str, request: EquipmentMessage| {
        Cell::button(
            &format!("{name} {slot}"),
            label,
            Action::Dress(Some(slot.clone()), request),
        )
    };

    let worn = manager.worn(slot);
    let item_name = worn.map_or("none", |item| &item.display_name);
    let mut cells = vec![Cell::slot(slot, &format!("{slot}: {item_name}"))];

    if let Some(item) = worn {
        // An `Outfit` is the script that describes an item. A plain model file has none.
        if Outfit::of(&item.model).is_none() && item.own_item.is_empty() {
            cells.push(Cell::button(
                &format!("make outfit {slot}"),
                "Make Outfit",
                Action::MakeOutfit(slot.clone()),
            ));
        }
        if !item.variants.is_empty() {
            let label = if item.variant.is_empty() {
                "original"
            } else {
                &item.variant
            };
            cells.push(request_button(
                "variant",
                label,
                EquipmentMessage::NextVariant(slot.clone()),
            ));
        }
    }

    cells.extend([
        request_button("previous", "<", EquipmentMessage::Previous(slot.clone())),
        request_button("next", ">", EquipmentMessage::Next(slot.clone())),
        request_button("remove", "×", EquipmentMessage::Unequip(slot.clone())),
    ]);
    Row::of(cells)
}

/// A row for each item that the body comes with, with a button that makes it a part of the body, and
/// one for each correction, with a button that removes it.
fn first_outfit_rows(graph: &Graph, character: Handle<Node>) -> Vec<Row> {
    let Ok(Skeleton { rig, .. }) = Skeleton::of_host(graph, character) else {
        return Vec::new();
    };
    let button = |verb: &str, label: &str, name: &str, kind: Option<ItemKind>| {
        Cell::button(
            &format!("{verb} {name}"),
            label,
            Action::Correct(name.into(), kind),
        )
    };

    let mut rows = Vec::new();
    for item in &rig.first_outfit().items {
        let slot = Slot::usual_for(item.kind);
        let text = format!(
            "{slot}: {}, in {}",
            item.name,
            item.sources(&rig).join(", ")
        );
        let keep = button("keep", "Keep on", &item.name, Some(ItemKind::Body));
        rows.push(Row::of([Cell::text(&text), keep]));
    }
    let map = graph[character].try_get_script::<FirstOutfitMap>();
    for correction in map.iter().flat_map(|map| map.corrections.iter()) {
        let text = format!("{} is set to {}", correction.name, correction.kind.as_ref());
        let reset = button("uncorrect", "×", &correction.name, None);
        rows.push(Row::of([Cell::text(&text), reset]));
    }

    if !rows.is_empty() {
        let heading = "It comes with: a First Outfit Map script corrects this";
        rows.insert(0, Row::text(heading, Tone::Heading));
    }
    rows
}

/// A row for each slider of the body shape.
fn shape_rows(shape: BodyShape) -> Vec<Row> {
    /// How far one click moves a slider, which runs from -100 to 100.
    const STEP: i32 = 25;

    let mut rows = vec![Row::text("Body shape", Tone::Heading)];
    for (slider, value) in BodyShape::SLIDERS.into_iter().zip(shape.sliders()) {
        let step_button = |name: &str, label: &str, step: Option<i32>| {
            Cell::button(
                &format!("{name} {slider}"),
                label,
                Action::Shape(slider, step),
            )
        };
        rows.push(Row::of([
            Cell::text(&format!("{}: {value}", tooling::capitalised(slider))),
            step_button("less", "-", Some(-STEP)),
            step_button("more", "+", Some(STEP)),
            step_button("reset", "×", None),
        ]));
    }
    rows
}

/// The clip that is playing, and the buttons that step through the character's clips.
fn clip_row(graph: &Graph, character: Handle<Node>, motion: &Motion) -> Row {
    let clips = clip_names(graph, character);
    let playing = clips
        .iter()
        .position(|name| *motion == Motion::Clip(character, name.clone()));

    // The index wraps round. With no clips, the button only stops the preview.
    let play_button = |name: &str, label: &str, index: usize| {
        let clip_motion = match clips.get(index % clips.len().max(1)) {
            Some(clip) => Motion::Clip(character, clip.clone()),
            None => Motion::Still,
        };
        Cell::button(name, label, Action::Move(clip_motion))
    };
    let previous = (playing.unwrap_or(0) + clips.len()).saturating_sub(1);
    let next = playing.map_or(0, |index| index + 1);

    let playing_name = playing.map_or("none", |index| clips[index].as_str());
    Row::of([
        Cell::text(&format!("Clip: {playing_name}")),
        play_button("previous clip", "<", previous),
        play_button("next clip", ">", next),
        Cell::button("stop", "Stop", Action::Move(Motion::Still)),
    ])
}

/// The travel of the clip that is playing, and a time line for each of its events.
fn summary_rows(graph: &Graph, character: Handle<Node>, motion: &Motion) -> Vec<Row> {
    /// The most times that are written beside a time line, which has them all.
    const MAX_TIMES: usize = 6;

    let summary = match (motion, graph[character].try_get_script::<ClipPlayer>()) {
        (Motion::Clip(playing, clip), Some(player)) if *playing == character => {
            player.summary(graph, clip)
        }
        _ => None,
    };
    let Some(summary) = summary else {
        return Vec::new();
    };

    let text = summary.to_string();
    let travel = text.lines().next().unwrap_or_default();
    let mut rows = vec![Row::text(
        &format!("Length: {:.2} s. {travel}", summary.seconds),
        Tone::Plain,
    )];
    for track in summary.tracks() {
        let signals = track.signals.iter().map(|time| format!("{time:.2}"));
        let ranges =
            (track.ranges.iter()).map(|range| format!("{:.2} to {:.2}", range.start, range.end));
        let label = format!(
            "{}: {}",
            track.name,
            Vec::from_iter(signals.chain(ranges).take(MAX_TIMES)).join(", ")
        );
        rows.push(Row::of([
            Cell::text(&label),
            Cell::time_line(track, summary.seconds),
        ]));
    }
    rows
}

/// The clips of the character's Clip Player, or else those of its animation player.
fn clip_names(graph: &Graph, character: Handle<Node>) -> Vec<String> {
    if let Some(clip_player) = graph[character].try_get_script::<ClipPlayer>() {
        return clip_player.names();
    }
    let Some(player) = skeleton::find_player(graph, character) else {
        return Vec::new();
    };
    let clips = graph[player].animations();
    clips.iter().map(|clip| clip.name().to_string()).collect()
}

/// The buttons that refit the ragdoll, and that try a death or a hit.
fn ragdoll_rows(character: Handle<Node>) -> [Row; 2] {
    let trial_button = |label: &str, trial: Trial| {
        let motion = Motion::Trial {
            character,
            trial,
            // The preview counts here the ticks in a row in which the character is not falling.
            ticks_at_rest: 0,
        };
        Cell::button(&label.to_lowercase(), label, Action::Move(motion))
    };
    [
        Row::of([
            Cell::text("Ragdoll"),
            Cell::button("refit", "Refit", Action::Refit),
            trial_button("Drop test", Trial::Drop),
        ]),
        Row::of([
            Cell::text("Hit"),
            trial_button("Flinch", Trial::Flinch),
            trial_button("Stumble", Trial::Stumble),
            trial_button("Knock down", Trial::KnockDown),
            trial_button("Shoot", Trial::Shoot),
        ]),
    ]
}

/// The clip that locomotion has chosen for each of its motions.
fn locomotion_rows(locomotion: &Locomotion) -> Vec<Row> {
    let mut rows = vec![Row::text(
        "Locomotion: the clip for each motion",
        Tone::Heading,
    )];
    for (motion, clip) in locomotion.clips() {
        rows.push(Row::text(&format!("{motion}: {clip}"), Tone::Plain));
    }
    rows
}

/// The bone of each main humanoid role, with a warning where it is a guess or is missing.
fn humanoid_rows(graph: &Graph, character: Handle<Node>) -> Vec<Row> {
    let Ok(Skeleton { rig, .. }) = Skeleton::of_host(graph, character) else {
        return Vec::new();
    };
    let overrides = graph[character]
        .try_get_script::<HumanoidMap>()
        .map_or(&[][..], |map| &map.roles);
    let trunk = [Role::Hips, Role::Spine, Role::Chest, Role::Neck, Role::Head];
    let roles = trunk
        .iter()
        .chain(Role::ARMS.as_flattened())
        .chain(Role::LEGS.as_flattened());

    let mut rows = vec![Row::text(
        "Humanoid map: a Humanoid Map script overrides it",
        Tone::Heading,
    )];
    for &role in roles {
        let Some(bone) = rig.humanoid.bone(role) else {
            // A role that a humanoid can do without gets no row.
            if rig.humanoid.missing().contains(&role) {
                rows.push(Row::text(&format!("{role}: not found"), Tone::Warning));
            }
            continue;
        };

        let name = &rig.bones[bone].name;
        let is_guess = rig.humanoid.is_doubtful(&rig, role)
            && !overrides.iter().any(|entry| entry.role == role);
        rows.push(if is_guess {
            Row::text(
                &format!("{role}: {name} (a guess: check it)"),
                Tone::Warning,
            )
        } else {
            Row::text(&format!("{role}: {name}"), Tone::Plain)
        });
    }
    rows
}
