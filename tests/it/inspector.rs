//! Every field of every script can be edited, and explains itself.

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

#[derive(Default)]
struct Walk {
    faults: Vec<String>,
    /// Our own types that were looked into, and those that a field's type mentions.
    entered: BTreeSet<String>,
    mentioned: BTreeSet<String>,
}

fn is_ours(type_name: &str) -> bool {
    ["game::", "dollworks::"]
        .iter()
        .any(|package| type_name.starts_with(package))
}

/// A type's own name has its released path, and a list's name has its present one.
fn short(type_name: &str) -> String {
    type_name.rsplit("::").next().unwrap().into()
}

impl Walk {
    fn fields(&mut self, owner: &dyn Reflect, editors: &PropertyEditorDefinitionContainer) {
        self.entered.insert(short(owner.type_name()));
        owner.fields_ref(&mut |fields| {
            for field in fields {
                let place = format!("{}.{}", owner.type_name(), field.name);
                if field.doc.trim().is_empty() {
                    self.faults.push(format!("{place} has no tooltip"));
                }
                self.value(field.value.field_value_as_reflect(), &place, editors);
            }
        });
    }

    fn value(
        &mut self,
        value: &dyn Reflect,
        place: &str,
        editors: &PropertyEditorDefinitionContainer,
    ) {
        if !editors
            .definitions()
            .contains_key(&(value as &dyn Any).type_id())
        {
            self.faults
                .push(format!("{place} has no editor for {}", value.type_name()));
        }
        self.mentioned.extend(
            value
                .type_name()
                .split(['<', '>'])
                .filter(|name| is_ours(name))
                .map(short),
        );
        let mut is_wrapper = false;
        value.as_inheritable_variable(&mut |variable| {
            is_wrapper = variable.is_some();
            variable
                .into_iter()
                .for_each(|variable| self.value(variable.inner_value_ref(), place, editors));
        });
        if is_wrapper {
            return;
        }
        value.as_list(&mut |list| {
            let items = list
                .iter()
                .flat_map(|list| (0..list.reflect_len()).filter_map(|i| list.reflect_index(i)));
            items.for_each(|item| self.value(item, place, editors));
        });
        if is_ours(value.type_name()) {
            self.fields(value, editors);
        }
    }
}

/// A default hides the types inside its empty lists and its other enum variants.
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
    (*outfit.covers, *outfit.hides, *outfit.renames) = (
        vec![Slot::Hair],
        vec![String::new()],
        vec![BoneRename::default()],
    );
    outfit.springs.push(Spring::default());
    let (mut ragdoll, mut clips) = (RagdollController::default(), ClipPlayer::default());
    (*ragdoll.limbs, *ragdoll.switch_off, *clips.files) =
        (vec![Limb::default()], vec![Handle::NONE], vec![None]);
    ragdoll.strengths.push(LimbStrength::default());
    vec![
        Box::new(outfit),
        Box::new(ragdoll),
        Box::new(clips),
        Box::new(BodyShape::default().with_blend_shape("smile", 100)),
        Box::new(HumanoidMap {
            roles: vec![RoleBone::default()].into(),
        }),
    ]
}

fn walk(with_our_editors: bool) -> Walk {
    tests::world::set_up();
    let stage = dollworks_editor::stage::Stage::new(game::Game::default(), None, None);
    let editors = Arc::new(make_property_editors_container(
        MessageSender::default(),
        stage.executor.resource_manager.clone(),
    ));
    // The editor adds this one when its material plugin starts.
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
        walk.fields(&(constructor.constructor)(), &editors);
    }
    filled_samples()
        .iter()
        .for_each(|sample| walk.fields(&**sample, &editors));
    walk
}

#[test]
fn every_field_has_an_editor_and_a_tooltip() {
    let walk = walk(true);
    assert_eq!(walk.faults, Vec::<String>::new());
    assert_eq!(
        walk.mentioned.difference(&walk.entered).collect::<Vec<_>>(),
        Vec::<&String>::new(),
        "add these to the samples"
    );
    assert!(walk.entered.contains("SharedSkeleton"));
}

#[test]
fn the_walk_notices_a_missing_editor() {
    assert!(
        walk(false)
            .faults
            .iter()
            .any(|fault| fault.contains("EquipmentManager.slots has no editor"))
    );
}
