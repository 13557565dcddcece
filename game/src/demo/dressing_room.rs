//! The [`DressingRoom`] script.

use super::{
    animator::Animator,
    camera::{GameCamera, View},
    controls::Controls,
    fighter::Fighter,
    panel::DemoPanel,
    player::Player,
    prelude::*,
};

/// Brings the player to this node, shows the panel, and frames the slot that is being changed.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a40e")]
#[visit(optional)]
pub struct DressingRoom {
    /// Where a player with no saved look walks in from.
    pub door: InheritableVariable<Handle<Node>>,
    /// From how near the interact key starts the dressing again, in metres.
    #[reflect(min_value = 0.0, step = 0.5)]
    pub reach: InheritableVariable<f32>,
    /// The view of the whole character.
    pub view: InheritableVariable<View>,
    /// The view and the reaction for each slot.
    pub close_ups: InheritableVariable<Vec<CloseUp>>,
    /// The seconds that a close-up lasts.
    #[reflect(min_value = 0.0, step = 0.5)]
    pub close_up_time: InheritableVariable<f32>,
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Run>,
}

#[derive(Clone, Debug, Default, PartialEq, Visit, Reflect, TypeUuidProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a40f")]
#[visit(optional)]
pub struct CloseUp {
    /// The slot that it is for.
    pub slot: Slot,
    /// Where the camera goes.
    pub view: View,
    /// In degrees around the character. 0 looks at its front.
    #[reflect(step = 5.0)]
    pub angle: f32,
    /// The clip with which the character reacts.
    pub clip: String,
}

#[derive(Default)]
struct Run {
    started: bool,
    occupied: bool,
    is_near: bool,
    /// Which one, and its seconds left.
    close_up: Option<(usize, f32)>,
}

impl Default for DressingRoom {
    fn default() -> Self {
        // The panel covers the right of the screen, so the camera stands to that side.
        let view = |height, distance| View { height, distance, side: distance / 4.0 };
        let close_ups = [
            ("Hair", view(1.55, 1.3), 20.0, "react_hair"),
            ("Hat", view(1.62, 1.5), 15.0, "react_hair"),
            ("Eyes", view(1.55, 1.0), 0.0, "react_face"),
            ("Face", view(1.55, 1.0), -10.0, "react_face"),
            ("Cloth", view(1.3, 1.7), 10.0, "react_cloth"),
            ("Back", view(1.25, 2.1), 155.0, "react_back"),
            ("Pants", view(0.65, 1.8), 15.0, "react_pants"),
            ("Shoes", view(0.35, 1.4), 25.0, "react_shoes"),
            ("Weapon", view(1.2, 2.0), -25.0, "react_weapon"),
        ];
        let close_up = |(slot, view, angle, clip): (_, _, _, &str)| CloseUp {
            slot: Slot::named(slot),
            view,
            angle,
            clip: clip.into(),
        };
        Self {
            door: Handle::NONE.into(),
            reach: 3.0.into(),
            view: view(1.15, 3.1).into(),
            close_ups: Vec::from(close_ups.map(close_up)).into(),
            close_up_time: 5.0.into(),
            run: Runtime::default(),
        }
    }
}

impl DressingRoom {
    pub fn is_occupied(&self) -> bool {
        self.run.occupied
    }

    /// Whether the interact key would start the dressing.
    pub fn is_inviting(&self) -> bool {
        self.run.is_near && !self.run.occupied
    }

    fn start(&mut self, graph: &mut Graph, player: Handle<Node>, spot: Handle<Node>) {
        let mut saved = None;
        tell_first(graph, |panel: &mut DemoPanel| saved = panel.saved_look());
        let walks_in = saved.is_none() && graph.is_valid_handle(*self.door);
        Player::put_at(graph, player, if walks_in { *self.door } else { spot });
        saved
            .into_iter()
            .for_each(|look| tell(graph, player, |manager: &mut EquipmentManager| manager.apply_look(look)));
    }

    /// Swings the camera to `angle` degrees from the character's front.
    fn look_from(graph: &mut Graph, spot: Handle<Node>, angle: f32) {
        let ahead = Quat::new(Vec3::y() * angle.to_radians()) * -walker::facing(graph, spot);
        tell_first(graph, |camera: &mut GameCamera| camera.swing_to(ahead));
    }

    fn follow_panel(&mut self, graph: &mut Graph, player: Handle<Node>, spot: Handle<Node>, dt: f32) {
        let mut touched = None;
        tell_first(graph, |panel: &mut DemoPanel| touched = panel.take_touched());
        let before = self.run.close_up;
        self.run.close_up = match &touched {
            Some(slot) => self
                .close_ups
                .iter()
                .position(|own| own.slot == *slot)
                .map(|index| (index, *self.close_up_time)),
            None => before.map(|(index, left)| (index, left - dt)).filter(|&(_, left)| left > 0.0),
        };
        let close_up = self.run.close_up.and_then(|(index, _)| self.close_ups.get(index));
        let is_new = self.run.close_up.map(|(index, _)| index) != before.map(|(index, _)| index);
        if is_new {
            Self::look_from(graph, spot, close_up.map_or(0.0, |close_up| close_up.angle));
        }
        let stands =
            Fighter::is_up(graph, player) && (place_of(graph, player) - place_of(graph, spot)).norm() < 0.3;
        if let Some(close_up) = close_up.filter(|own| touched.is_some() && stands && !own.clip.is_empty()) {
            tell(graph, player, |animator: &mut Animator| {
                // Quick clicks on one slot let its clip play out.
                if is_new || !animator.is_gesturing() {
                    animator.gesture(&close_up.clip);
                }
            });
        }
    }
}

impl ScriptTrait for DressingRoom {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let (graph, spot) = (&mut ctx.scene.graph, ctx.handle);
        let Some((player, is_free)) = find::<Player>(graph).map(|(node, own)| (node, own.offer().is_none()))
        else {
            return Ok(());
        };
        let (intent, mark) = (Controls::now(graph), (place_of(graph, spot), walker::facing(graph, spot)));
        let is_first = !std::mem::replace(&mut self.run.started, true);
        if is_first {
            self.start(graph, player, spot);
        }
        let mut leaves = intent.walk != Vec2::zeros();
        tell_first(graph, |panel: &mut DemoPanel| leaves |= panel.take_done());
        if is_first || self.is_inviting() && intent.interact {
            (self.run.occupied, self.run.close_up) = (true, None);
            Self::look_from(graph, spot, 0.0);
        } else if self.run.occupied && leaves {
            self.run.occupied = false;
            Self::look_from(graph, spot, 180.0);
        }
        self.run.is_near = is_free && (place_of(graph, player) - mark.0).norm() < *self.reach;

        let occupied = self.run.occupied;
        if occupied {
            self.follow_panel(graph, player, spot, ctx.dt);
        }
        let close_up = self.run.close_up.and_then(|(index, _)| self.close_ups.get(index));
        let view = close_up.map_or(*self.view, |close_up| close_up.view);
        tell_first(graph, |camera: &mut GameCamera| camera.frame(occupied.then_some(view)));
        tell_first(graph, |controls: &mut Controls| controls.capture_mouse(!occupied));
        tell_first(graph, |panel: &mut DemoPanel| panel.show(occupied));
        tell(graph, player, |player: &mut Player| player.stand_on(occupied.then_some(mark)));
        Ok(())
    }
}
