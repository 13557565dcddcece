//! A script that hears what characters announce.

use super::World;
use dollworks::{
    crowd::CrowdEvent,
    equipment::EquipmentEvent,
    ragdoll::{LimbImpact, MeleeHit, RagdollEvent},
    skeleton,
};
use dollworks_editor::stage::TICK;
use fyrox::{
    core::{pool::Handle, reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*},
    plugin::error::GameResult,
    scene::{base::BaseBuilder, node::Node, pivot::PivotBuilder},
    script::{ScriptContext, ScriptMessageContext, ScriptMessagePayload, ScriptTrait},
};

impl World {
    /// Adds a node with a started [`Listener`], and returns it.
    pub fn listen(&mut self) -> Handle<Node> {
        let node = PivotBuilder::new(BaseBuilder::new().with_script(Listener::default()))
            .build(self.graph_mut());
        self.step(TICK);
        node.to_base()
    }
}

/// Keeps every announcement, as a game's script would hear it.
#[derive(Clone, Debug, Default, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a501")]
#[reflect(hide_all)]
pub struct Listener {
    /// The equipment events, oldest first.
    #[visit(skip)]
    pub equipment: Vec<EquipmentEvent>,
    /// The ragdoll events, oldest first.
    #[visit(skip)]
    pub ragdoll: Vec<RagdollEvent>,
    /// The clip events, oldest first.
    #[visit(skip)]
    pub clips: Vec<skeleton::ClipEvent>,
    /// The footsteps, oldest first.
    #[visit(skip)]
    pub footsteps: Vec<skeleton::Footstep>,
    /// The blows that have landed, oldest first.
    #[visit(skip)]
    pub blows: Vec<MeleeHit>,
    /// The impacts of limbs, oldest first.
    #[visit(skip)]
    pub impacts: Vec<LimbImpact>,
    /// The events of crowds, oldest first.
    #[visit(skip)]
    pub crowds: Vec<CrowdEvent>,
}

impl ScriptTrait for Listener {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        ctx.message_dispatcher
            .subscribe_to::<EquipmentEvent>(ctx.handle);
        ctx.message_dispatcher
            .subscribe_to::<RagdollEvent>(ctx.handle);
        ctx.message_dispatcher
            .subscribe_to::<LimbImpact>(ctx.handle);
        ctx.message_dispatcher
            .subscribe_to::<CrowdEvent>(ctx.handle);
        ctx.message_dispatcher
            .subscribe_to::<skeleton::ClipEvent>(ctx.handle);
        ctx.message_dispatcher
            .subscribe_to::<skeleton::Footstep>(ctx.handle);
        ctx.message_dispatcher.subscribe_to::<MeleeHit>(ctx.handle);
        Ok(())
    }

    fn on_message(
        &mut self,
        message: &mut dyn ScriptMessagePayload,
        _: &mut ScriptMessageContext,
    ) -> GameResult {
        self.equipment.extend(message.downcast_ref().cloned());
        self.impacts.extend(message.downcast_ref::<LimbImpact>());
        self.crowds.extend(message.downcast_ref::<CrowdEvent>());
        self.clips.extend(message.downcast_ref().cloned());
        self.footsteps
            .extend(message.downcast_ref::<skeleton::Footstep>());
        self.blows.extend(message.downcast_ref().cloned());
        self.ragdoll.extend(message.downcast_ref::<RagdollEvent>());
        Ok(())
    }
}
