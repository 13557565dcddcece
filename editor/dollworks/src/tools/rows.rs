//! What the Character panel says about the selection.

use super::{
    actions::Action,
    panel::{Cell, Row, Tone},
    preview::{Motion, Preview},
    trial::Trial,
};
use crate::rehearsal;
use dollworks::{
    equipment::{BodyShape, EquipmentManager, EquipmentMessage, Outfit},
    locomotion::Locomotion,
    ragdoll::RagdollController,
    skeleton::{self, ClipPlayer, HumanoidMap, Role, Skeleton},
};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

pub(super) fn describe(preview: &Preview, selected: Handle<Node>, notice: &str) -> Vec<Row> {
    let graph = preview.stage.graph();
    let node = graph.try_get_node(selected).ok();
    let (manager, ragdoll) = (
        node.and_then(|node| node.try_get_script::<EquipmentManager>()),
        node.is_some_and(|node| node.has_script::<RagdollController>()),
    );
    // The notice has its row even when it is empty, so that the buttons stay where they are.
    let mut rows = vec![Row::text(
        if notice.is_empty() { " " } else { notice },
        Tone::Warning,
    )];
    if manager.is_none() || !ragdoll {
        rows.push(Row::of([
            Cell::text("Select a rigged model, then:"),
            Cell::button("make character", "Make Character", Action::MakeCharacter),
        ]));
    }
    let problems = rehearsal::problems(&preview.stage);
    rows.push(Row::text(
        &format!("Problems in this scene: {}", problems.len()),
        Tone::Heading,
    ));
    rows.extend(problems.into_iter().map(|(node, problem)| {
        Row::of([Cell::wide_button(
            "problem",
            &problem.to_string(),
            Action::Select(node),
        )])
    }));

    rows.extend(manager.into_iter().flat_map(wardrobe));
    if manager.is_some() || ragdoll {
        rows.extend(motion(graph, selected, &preview.motion, ragdoll));
        rows.extend(
            node.and_then(|node| node.try_get_script())
                .into_iter()
                .flat_map(motions),
        );
        rows.extend(humanoid(graph, selected));
    }
    rows
}

fn wardrobe(manager: &EquipmentManager) -> Vec<Row> {
    let mut rows = vec![Row::text(
        "Wardrobe: step through items, or drop a model on a slot",
        Tone::Heading,
    )];
    for slot in manager.slots.iter().map(|settings| &settings.slot) {
        let worn = manager.worn(slot);
        let dress = |name: &str, label: &str, request| {
            Cell::button(
                &format!("{name} {slot}"),
                label,
                Action::Dress(Some(slot.clone()), request),
            )
        };
        let mut cells = vec![
            Cell::slot(
                slot,
                &format!("{slot}: {}", worn.map_or("none", |item| &item.display_name)),
            ),
            dress("previous", "<", EquipmentMessage::Previous(slot.clone())),
            dress("next", ">", EquipmentMessage::Next(slot.clone())),
            dress("remove", "×", EquipmentMessage::Unequip(slot.clone())),
        ];
        if let Some(item) = worn.filter(|item| !item.variants.is_empty()) {
            let label = if item.variant.is_empty() {
                "original"
            } else {
                &item.variant
            };
            cells.insert(
                1,
                dress(
                    "variant",
                    label,
                    EquipmentMessage::NextVariant(slot.clone()),
                ),
            );
        }
        if worn.is_some_and(|item| Outfit::of(&item.model).is_none()) {
            cells.insert(
                1,
                Cell::button(
                    &format!("make outfit {slot}"),
                    "Make Outfit",
                    Action::MakeOutfit(slot.clone()),
                ),
            );
        }
        rows.push(Row::of(cells));
    }
    rows.push(Row::of([
        Cell::text(""),
        Cell::button("random", "Random look", Action::Random),
    ]));
    rows.extend(shape(manager.look().shape));
    rows
}

fn shape(shape: BodyShape) -> Vec<Row> {
    const STEP: i32 = 25;
    let slider = |(name, value): (&'static str, i32)| {
        let set = |button: &str, label, step| {
            Cell::button(
                &format!("{button} {name}"),
                label,
                Action::Shape(name, step),
            )
        };
        let text = Cell::text(&format!(
            "{}{}: {value}",
            name[..1].to_uppercase(),
            &name[1..]
        ));
        Row::of([
            text,
            set("less", "-", Some(-STEP)),
            set("more", "+", Some(STEP)),
            set("reset", "×", None),
        ])
    };
    let sliders = BodyShape::SLIDERS
        .into_iter()
        .zip(shape.sliders())
        .map(slider);
    std::iter::once(Row::text("Body shape", Tone::Heading))
        .chain(sliders)
        .collect()
}

fn motion(graph: &Graph, character: Handle<Node>, motion: &Motion, has_ragdoll: bool) -> Vec<Row> {
    let player = skeleton::find_player(graph, character);
    let own = || {
        player
            .iter()
            .flat_map(|&player| graph[player].animations().iter())
            .map(|clip| clip.name().into())
            .collect()
    };
    let names = graph[character]
        .try_get_script::<ClipPlayer>()
        .map_or_else(own, ClipPlayer::names);
    let clips: Vec<_> = names.iter().map(String::as_str).collect();
    let playing = clips
        .iter()
        .position(|&name| *motion == Motion::Clip(character, name.into()));
    let play = |name, label, index: usize| {
        let clip = clips
            .get(index % clips.len().max(1))
            .map(|&clip| Motion::Clip(character, clip.into()));
        Cell::button(name, label, Action::Move(clip.unwrap_or_default()))
    };
    let mut rows = vec![
        Row::text("Try it", Tone::Heading),
        Row::of([
            Cell::text(&format!(
                "Clip: {}",
                playing.map_or("none", |index| clips[index])
            )),
            play(
                "previous clip",
                "<",
                (playing.unwrap_or(0) + clips.len()).saturating_sub(1),
            ),
            play("next clip", ">", playing.map_or(0, |index| index + 1)),
            Cell::button("stop", "Stop", Action::Move(Motion::Still)),
        ]),
    ];
    if has_ragdoll {
        let trial = |label: &str, trial| {
            Cell::button(
                &label.to_lowercase(),
                label,
                Action::Move(Motion::Trial(character, trial, 0)),
            )
        };
        rows.extend([
            Row::of([
                Cell::text("Ragdoll"),
                Cell::button("refit", "Refit", Action::Refit),
                trial("Drop test", Trial::Drop),
            ]),
            Row::of([
                Cell::text("Hit"),
                trial("Flinch", Trial::Flinch),
                trial("Stumble", Trial::Stumble),
                trial("Knock down", Trial::KnockDown),
                trial("Shoot", Trial::Shoot),
            ]),
        ]);
    }
    rows
}

fn motions(locomotion: &Locomotion) -> Vec<Row> {
    let rows = locomotion
        .clips()
        .map(|(motion, clip)| Row::text(&format!("{motion}: {clip}"), Tone::Plain));
    std::iter::once(Row::text(
        "Locomotion: the clip for each motion",
        Tone::Heading,
    ))
    .chain(rows)
    .collect()
}

fn humanoid(graph: &Graph, character: Handle<Node>) -> Vec<Row> {
    let Ok(Skeleton { rig, .. }) = Skeleton::of_host(graph, character) else {
        return Vec::new();
    };
    let by_hand = graph[character]
        .try_get_script::<HumanoidMap>()
        .map_or(&[][..], |map| &map.roles);
    let trunk = [Role::Hips, Role::Spine, Role::Chest, Role::Neck, Role::Head];
    let roles = trunk
        .iter()
        .chain(Role::ARMS.as_flattened())
        .chain(Role::LEGS.as_flattened());
    let rows =
        roles.filter_map(
            |&role| match rig.humanoid.bone(role).map(|bone| &rig.bones[bone].name) {
                Some(name)
                    if rig.humanoid.is_doubtful(&rig, role)
                        && !by_hand.iter().any(|set| set.role == role) =>
                {
                    Some(Row::text(
                        &format!("{role}: {name} (a guess: check it)"),
                        Tone::Warning,
                    ))
                }
                Some(name) => Some(Row::text(&format!("{role}: {name}"), Tone::Plain)),
                None => rig
                    .humanoid
                    .missing()
                    .contains(&role)
                    .then(|| Row::text(&format!("{role}: not found"), Tone::Warning)),
            },
        );
    std::iter::once(Row::text(
        "Humanoid map: a Humanoid Map script overrides it",
        Tone::Heading,
    ))
    .chain(rows)
    .collect()
}
