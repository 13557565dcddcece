//! Checks that every field of every script has an editor and a tooltip in the Inspector.

use fyrox::{
    core::{color::Color, reflect::prelude::*},
    gui::inspector::editors::PropertyEditorDefinitionContainer,
    plugin::Plugin,
};
use fyroxed_base::{
    message::MessageSender, plugins::inspector::editors::make_property_editors_container,
};
use std::{any::Any, collections::BTreeSet, sync::Arc};
use tests::prelude::*;

/// What a walk through the reflected fields of the scripts has found.
#[derive(Default)]
struct Walk {
    /// One message for each missing editor or tooltip.
    faults: Vec<String>,
    /// The short names of the types whose fields were checked.
    entered: BTreeSet<String>,
    /// The short names of our types that appear in the type of a field.
    mentioned: BTreeSet<String>,
}

/// Whether the type is defined in this project, and not in the engine or a library.
fn is_ours(type_name: &str) -> bool {
    ["game::", "dollworks::", "dollworks_core::"]
        .iter()
        .any(|package| type_name.starts_with(package))
}

/// Returns a type's name without its module path.
fn short_name(type_name: &str) -> String {
    type_name.rsplit("::").next().unwrap().into()
}

impl Walk {
    /// Checks the tooltip and the value of each field of `owner`.
    fn check_fields(&mut self, owner: &dyn Reflect, editors: &PropertyEditorDefinitionContainer) {
        self.entered.insert(short_name(owner.type_name()));
        owner.fields_ref(&mut |fields| {
            for field in fields {
                let field_path = format!("{}.{}", owner.type_name(), field.name);
                if field.doc.trim().is_empty() {
                    self.faults.push(format!("{field_path} has no tooltip"));
                }
                self.check_value(field.value.field_value_as_reflect(), &field_path, editors);
            }
        });
    }

    /// Checks that the value has an editor, then descends into wrappers, lists and our types.
    fn check_value(
        &mut self,
        value: &dyn Reflect,
        field_path: &str,
        editors: &PropertyEditorDefinitionContainer,
    ) {
        if !editors
            .definitions()
            .contains_key(&(value as &dyn Any).type_id())
        {
            self.faults.push(format!(
                "{field_path} has no editor for {}",
                value.type_name()
            ));
        }
        self.mentioned.extend(
            value
                .type_name()
                .split(['<', '>'])
                .filter(|name| is_ours(name))
                .map(short_name),
        );
        let mut is_wrapper = false;
        value.as_inheritable_variable(&mut |variable| {
            is_wrapper = variable.is_some();
            if let Some(variable) = variable {
                self.check_value(variable.inner_value_ref(), field_path, editors);
            }
        });
        if is_wrapper {
            return;
        }
        value.as_list(&mut |list| {
            let Some(list) = list else {
                return;
            };
            for item in (0..list.reflect_len()).filter_map(|index| list.reflect_index(index)) {
                self.check_value(item, field_path, editors);
            }
        });
        if is_ours(value.type_name()) {
            self.check_fields(value, editors);
        }
    }
}

/// Returns values that reach the types that a default value hides: those in its empty lists and in
/// its other enum variants.
fn filled_samples() -> Vec<Box<dyn Reflect>> {
    let mut outfit = Outfit::new(Slot::named("Back"));
    let recolours = [
        Recolour::Tint(Color::RED),
        Recolour::Material(Default::default()),
        Recolour::Palette(vec![CellSwap::default()]),
    ];
    *outfit.variants = recolours
        .map(|recolour| Variant {
            name: String::new(),
            recolour,
        })
        .into();
    *outfit.covers = vec![Slot::Hair];
    *outfit.hides = vec![String::new()];
    *outfit.renames = vec![BoneRename::default()];
    outfit.springs.push(Spring::default());
    let mut ragdoll = RagdollController::default();
    let mut clips = ClipPlayer::default();
    *ragdoll.limbs = vec![Limb::default()];
    *ragdoll.switch_off = vec![Handle::NONE];
    *clips.files = vec![None];
    clips.marks.push(ClipMark::default());
    ragdoll.strengths.push(LimbStrength::default());
    vec![
        Box::new(outfit),
        Box::new(ragdoll),
        Box::new(clips),
        Box::new(Stance::default()),
        Box::new(dollworks::equipment::Correction::default()),
        Box::new(BodyShape::default().with_blend_shape("smile", 100)),
        Box::new(HumanoidMap {
            roles: vec![RoleBone::default()].into(),
        }),
    ]
}

/// Walks every registered script and every sample, with or without the game's property editors.
fn walk(with_our_editors: bool) -> Walk {
    tests::world::set_up();
    let data_folder = None;
    let event_loop = None;
    let stage = dollworks_editor::stage::Stage::new(game::Game::default(), data_folder, event_loop);
    let editors = Arc::new(make_property_editors_container(
        MessageSender::default(),
        stage.executor.resource_manager.clone(),
    ));
    // The editor adds the material's property editor when its material plugin starts.
    editors.insert(
        fyroxed_base::plugins::material::editor::MaterialPropertyEditorDefinition {
            sender: MessageSender::default().into(),
        },
    );
    if with_our_editors {
        game::Game::default().register_property_editors(editors.clone());
    }
    let mut walk = Walk::default();
    for constructor in stage
        .executor
        .serialization_context
        .script_constructors
        .map()
        .values_mut()
    {
        walk.check_fields(&(constructor.constructor)(), &editors);
    }
    for sample in filled_samples().iter() {
        walk.check_fields(&**sample, &editors);
    }
    walk
}

#[test]
fn every_field_has_an_editor_and_a_tooltip() {
    let with_our_editors = true;
    let walk = walk(with_our_editors);
    assert_eq!(walk.faults, Vec::<String>::new());
    assert_eq!(
        walk.mentioned.difference(&walk.entered).collect::<Vec<_>>(),
        Vec::<&String>::new(),
        "add these to the samples"
    );
    // As a control, the walk has reached a registered script that is not among the samples.
    assert!(walk.entered.contains("SharedSkeleton"));
}

#[test]
fn the_walk_notices_a_missing_editor() {
    let with_our_editors = false;
    assert!(
        walk(with_our_editors)
            .faults
            .iter()
            .any(|fault| fault.contains("EquipmentManager.slots has no editor"))
    );
}
