//! The [`EquipmentManager`] script: its settings and its calls.

use super::{
    catalog::Catalog,
    dresser::Dresser,
    look::Look,
    messages::{
        EquipmentChange, EquipmentEvent,
        EquipmentMessage::{self, *},
        ItemRef,
    },
    random_pick::TagRules,
    run::Run,
    slot::{Slot, SlotSettings},
    worn_item::WornItem,
};
use crate::{
    character::{Stage, system},
    math,
    mesh::{LookOptions, live},
    problem::{Problem, ProblemKind},
    runtime::Runtime,
    workarounds::announce,
};
use dollworks_core::tailor::BodyShape;
use fyrox::{
    core::{
        pool::Handle, reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    plugin::error::GameResult,
    scene::{graph::Graph, node::Node},
    script::{
        ScriptContext, ScriptDeinitContext, ScriptMessageContext, ScriptMessagePayload, ScriptTrait,
    },
};

/// Dresses a character. Put it on the character, at or above its model; above, if it is to change bodies.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a308")]
#[visit(optional)]
pub struct EquipmentManager {
    /// The slots, and what the character starts with in each. Add your own at will.
    pub slots: InheritableVariable<Vec<SlotSettings>>,
    /// Whether the body's triangles that clothes cover are left out, so that no skin shows through.
    pub hide_skin: InheritableVariable<bool>,
    /// Whether body and clothes become one mesh, with one draw call for each material.
    pub combine: InheritableVariable<bool>,
    /// With Combine: the pixels each way into which the look's textures are packed, so that it has one material. 0 means no atlas.
    #[reflect(min_value = 0.0, max_value = 4096.0, step = 256.0)]
    pub atlas_size: InheritableVariable<u32>,
    /// The folder with one folder for each character, and in each of those one for each slot.
    pub folder: InheritableVariable<String>,
    /// Whether bodies that are no humanoids, or do not load, are passed over in steps and random looks.
    pub humanoids_only: InheritableVariable<bool>,
    /// Whether items are reshaped for this body, and kept in their layers.
    pub tailor: InheritableVariable<bool>,
    /// The names of the characters whose items it offers as its own. `*` stands for all. Use it with Tailor.
    pub borrow_from: InheritableVariable<Vec<String>>,
    /// The body's weight, muscle, height, head size and skin tone.
    #[component(include)]
    pub shape: InheritableVariable<BodyShape>,
    /// The least of each slider in a random look. A slider whose two limits are 0 is left alone.
    pub least_shape: InheritableVariable<BodyShape>,
    /// The most of each slider in a random look.
    pub most_shape: InheritableVariable<BodyShape>,
    /// A random look takes items that have one of these tags. A slot that has no such item takes one with no tags.
    pub wanted_tags: InheritableVariable<Vec<String>>,
    /// A random look takes no item that has one of these tags.
    pub ruled_out_tags: InheritableVariable<Vec<String>>,
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Run>,
}

impl Default for EquipmentManager {
    fn default() -> Self {
        Self {
            slots: Vec::from(Slot::DEFAULTS.map(SlotSettings::new)).into(),
            hide_skin: true.into(),
            combine: false.into(),
            atlas_size: 0.into(),
            folder: Catalog::DEFAULT_FOLDER.to_owned().into(),
            humanoids_only: false.into(),
            tailor: true.into(),
            borrow_from: Vec::new().into(),
            shape: BodyShape::default().into(),
            least_shape: BodyShape::default().into(),
            most_shape: BodyShape::default().into(),
            wanted_tags: Vec::new().into(),
            ruled_out_tags: Vec::new().into(),
            run: Runtime::default(),
        }
    }
}

/// Each call starts on the script's next update. The old look stays until the whole new one is ready.
impl EquipmentManager {
    /// Takes an item's name, such as `"hoodie"`, or a path, or a model.
    pub fn equip(&mut self, slot: Slot, item: impl Into<ItemRef>) {
        self.request(Equip(slot, item.into()));
    }

    pub fn unequip(&mut self, slot: Slot) {
        self.request(Unequip(slot));
    }

    /// Takes the slot's item off, and leaves it in the world. The event `Dropped` gives its node.
    pub fn drop_item(&mut self, slot: Slot) {
        self.request(DropItem(slot));
    }

    /// Puts on the item of a node that has a `DroppedItem` script, and removes that node. It drops what was in the slot.
    pub fn pick_up(&mut self, node: Handle<Node>) {
        self.request(PickUp(node));
    }

    /// Steps through the catalog, and wraps around.
    pub fn next(&mut self, slot: Slot) {
        self.request(Next(slot));
    }

    pub fn previous(&mut self, slot: Slot) {
        self.request(Previous(slot));
    }

    /// An empty name gives the item's own colours.
    pub fn set_variant(&mut self, slot: Slot, variant: &str) {
        self.request(SetVariant(slot, variant.into()));
    }

    pub fn next_variant(&mut self, slot: Slot) {
        self.request(NextVariant(slot));
    }

    /// Changes the body. Each slot takes the new character's item of the same name, or else its first.
    pub fn set_character(&mut self, name: &str) {
        self.request(SetCharacter(name.into()));
    }

    pub fn next_character(&mut self) {
        self.request(NextCharacter);
    }

    pub fn previous_character(&mut self) {
        self.request(PreviousCharacter);
    }

    pub fn set_shape(&mut self, shape: BodyShape) {
        self.request(SetShape(shape));
    }

    /// What the look names and the catalog lacks is reported. The rest is applied.
    pub fn apply_look(&mut self, look: Look) {
        self.request(ApplyLook(look));
    }

    /// One seed and one catalog always give one look. `None` rolls the character too.
    pub fn randomize(&mut self, seed: u64, character: Option<&str>) {
        self.request(Randomize(seed, character.map(String::from)));
    }

    /// Dresses afresh. Call it after changing `slots`, or the materials or visibility of the body's meshes.
    pub fn refresh(&mut self) {
        self.request(Refresh);
    }

    pub fn request(&mut self, request: EquipmentMessage) {
        self.run.requests.push(request);
    }

    pub fn worn(&self, slot: &Slot) -> Option<&WornItem> {
        self.run.shown_in(slot)
    }

    /// A node of the prefab that is worn in the slot, such as a gun's `Muzzle`.
    pub fn node(&self, graph: &Graph, slot: &Slot, name: &str) -> Option<Handle<Node>> {
        live::find(graph, self.run.carried.mounts(slot), |node| {
            node.name() == name
        })
    }

    /// The node of the prefab in the slot on which a script of your own is running.
    pub fn node_with<T: ScriptTrait>(&self, graph: &Graph, slot: &Slot) -> Option<Handle<Node>> {
        live::find(graph, self.run.carried.mounts(slot), |node| {
            node.has_script::<T>()
        })
    }

    /// For the editor's previews: items are only drawn, and none is dropped at death.
    #[doc(hidden)]
    pub fn set_still(&mut self) {
        self.run.is_still = true;
    }

    /// The name of the body's folder in the catalog. Empty if it is from elsewhere.
    pub fn character(&self) -> &str {
        &self.run.character
    }

    /// What is on show, and not what is still loading.
    pub fn look(&self) -> Look {
        self.run.shown.iter().fold(
            Look::new(self.character()).with_shape(self.run.shape.clone()),
            |look, item| look.with(&item.slot, &item.name, &item.variant),
        )
    }

    /// Whether everything asked for is on show, or refused.
    pub fn is_ready(&self) -> bool {
        self.run.is_ready()
    }

    /// From 0 to 1, which it reaches only when ready.
    pub fn progress(&self) -> f32 {
        if self.is_ready() {
            1.0
        } else {
            self.run.pending.as_ref().map_or(0.0, |look| look.progress)
        }
    }

    /// The nodes that draw the clothes, and the body wherever it has been changed.
    pub fn meshes(&self) -> &[Handle<Node>] {
        self.run.worn.meshes()
    }

    pub fn problems(&self) -> &[Problem] {
        self.run.problems.list()
    }
}

impl EquipmentManager {
    /// A wrong setting is a problem, and counts as 0.
    fn atlas_size(&mut self, ctx: &ScriptContext) -> u32 {
        let why = match *self.atlas_size {
            0 => return 0,
            size @ 256..=4096 if *self.combine => return size,
            256..=4096 => {
                "it has an Atlas Size, which needs Combine. Switch that on, or set the size to 0."
                    .into()
            }
            size => format!("its Atlas Size is {size}. Use 256 to 4096, or 0 for no atlas."),
        };
        self.run.problems.report(Problem::new(
            ProblemKind::BadSetting,
            ctx.scene.graph[ctx.handle].name(),
            why,
        ));
        0
    }
}

impl ScriptTrait for EquipmentManager {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        ctx.message_dispatcher
            .subscribe_to::<EquipmentMessage>(ctx.handle);
        announce::allow_unheard::<EquipmentEvent>(ctx);

        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let atlas_size = self.atlas_size(ctx);
        self.run
            .follow_body(&mut ctx.scene.graph, ctx.handle, &self.slots);
        self.run.set_options(LookOptions {
            hide_skin: *self.hide_skin,
            combine: *self.combine,
            tailor: *self.tailor,
            atlas_size,
        });
        self.run.follow_shape(&self.shape);
        if self.run.is_ready() {
            return Ok(());
        }
        self.run.unpack(&mut ctx.scene.graph);
        let (node, resources, dt) = (ctx.handle, ctx.resource_manager, ctx.dt);
        system::with_scene_state(
            ctx.scene,
            |scene| &mut scene.graph,
            |scene, shared| {
                let dresser = Dresser {
                    slots: &mut self.slots,
                    folder: &self.folder,
                    humanoids_only: *self.humanoids_only,
                    lenders: &self.borrow_from,
                    shape: &mut self.shape,
                    random_shapes: [&self.least_shape, &self.most_shape],
                    tags: &TagRules {
                        wanted: self.wanted_tags.to_vec(),
                        ruled_out: self.ruled_out_tags.to_vec(),
                    },
                    run: &mut self.run,
                    scene,
                    shared,
                    node,
                    resources,
                    dt,
                };
                dresser.update();
            },
        );
        for change in self.run.changes.drain(..) {
            if matches!(change, EquipmentChange::Character(_)) {
                // A ragdoll at or above the node takes up the new body in this tick.
                let above: Vec<_> = math::ancestors(&ctx.scene.graph, ctx.handle).collect();
                let shared = system::state(&mut ctx.scene.graph);
                for node in above {
                    shared.enrol(Stage::RagdollRequests, node);
                }
            }
            ctx.message_sender.send_global(EquipmentEvent {
                character: ctx.handle,
                change,
            });
        }
        Ok(())
    }

    fn on_message(
        &mut self,
        message: &mut dyn ScriptMessagePayload,
        _: &mut ScriptMessageContext,
    ) -> GameResult {
        self.run
            .requests
            .extend(message.downcast_ref::<EquipmentMessage>().cloned());
        Ok(())
    }

    fn on_deinit(&mut self, ctx: &mut ScriptDeinitContext) -> GameResult {
        self.run.unpack(&mut ctx.scene.graph);
        self.run.undress(&mut ctx.scene.graph);
        self.run.carried.clear(&mut ctx.scene.graph);
        Ok(())
    }
}
