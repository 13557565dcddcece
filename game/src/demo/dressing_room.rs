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
use dollworks::skeleton::Skeleton;

/// In metres: the heights of the head's joint and of the crown that the close-ups are made for.
const HEAD: [f32; 2] = [1.45, 1.75];

/// Brings the player to this node, shows the panel, and frames the slot that is being changed.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a40e")]
#[visit(optional)]
pub struct DressingRoom {
    /// Where a player with no saved look walks in from.
    pub door: InheritableVariable<Handle<Node>>,
    /// Where the panel's button and the dress key take the player. If unassigned, the player stays.
    pub exit: InheritableVariable<Handle<Node>>,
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
    /// In degrees: which side the character turns to the camera. 0 is its front.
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
    /// Whether the player has been sent here by the dress key.
    is_called: bool,
    is_walking: bool,
    /// Which one, and its seconds left.
    close_up: Option<(usize, f32)>,
    /// In degrees: how far the character is to turn from the spot's direction, and how far it has.
    turn: [f32; 2],
}

impl Default for DressingRoom {
    fn default() -> Self {
        // The panel covers the right of the screen, so the camera stands to that side.
        let view = |height, distance| View {
            height,
            distance,
            side: distance / 4.0,
        };
        let close_ups = [
            ("Hair", view(1.55, 1.3), 20.0, "react_hair"),
            ("Hat", view(1.62, 1.5), 15.0, "react_hair"),
            ("Eyes", view(1.55, 1.0), 0.0, "react_face"),
            ("Face", view(1.55, 1.0), -10.0, "react_face"),
            ("Cloth", view(1.3, 1.7), 10.0, "react_cloth"),
            ("Coat", view(1.2, 2.0), 10.0, "react_cloth"),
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
            exit: Handle::NONE.into(),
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

    pub(super) fn is_in_use(graph: &Graph) -> bool {
        find::<Self>(graph).is_some_and(|(_, room)| room.is_occupied())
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
        saved.into_iter().for_each(|look| {
            tell(graph, player, |manager: &mut EquipmentManager| {
                manager.apply_look(look)
            })
        });
    }

    /// Swings the camera to `angle` degrees from the character's front.
    fn look_from(graph: &mut Graph, spot: Handle<Node>, angle: f32) {
        let ahead = Quat::new(Vec3::y() * angle.to_radians()) * -walker::facing(graph, spot);
        tell_first(graph, |camera: &mut GameCamera| camera.swing_to(ahead));
    }

    fn follow_panel(
        &mut self,
        graph: &mut Graph,
        player: Handle<Node>,
        spot: Handle<Node>,
        dt: f32,
    ) {
        let mut touched = None;
        tell_first(graph, |panel: &mut DemoPanel| {
            touched = panel.take_touched()
        });
        let before = self.run.close_up;
        self.run.close_up = match &touched {
            Some(slot) => self
                .close_ups
                .iter()
                .position(|own| own.slot == *slot)
                .map(|index| (index, *self.close_up_time)),
            None => before
                .map(|(index, left)| (index, left - dt))
                .filter(|&(_, left)| left > 0.0),
        };
        let close_up = self
            .run
            .close_up
            .and_then(|(index, _)| self.close_ups.get(index));
        let is_new = self.run.close_up.map(|(index, _)| index) != before.map(|(index, _)| index);
        if is_new {
            let [_, now] = self.run.turn;
            let angle = close_up.map_or(0.0, |close_up| -close_up.angle);
            self.run.turn[0] = now + (angle - now + 180.0).rem_euclid(360.0) - 180.0;
        }
        let stands = Fighter::is_up(graph, player)
            && (place_of(graph, player) - place_of(graph, spot)).norm() < 0.3;
        if let Some(close_up) =
            close_up.filter(|own| touched.is_some() && stands && !own.clip.is_empty())
        {
            tell(graph, player, |animator: &mut Animator| {
                // Quick clicks on one slot let its clip play out.
                if is_new || !animator.is_gesturing() {
                    animator.gesture(&close_up.clip);
                }
            });
        }
    }
}

/// Moves a close-up to suit a body whose head is lower and larger than the doll's, or the reverse.
fn fitted(view: View, graph: &Graph, character: Handle<Node>) -> View {
    let head = Skeleton::of_host(graph, character).ok().and_then(|own| {
        let joint = own.rig.bind_position(own.rig.find("Head").ok()?);
        Some(
            math::point(&math::world_transform(graph, own.root()), joint).y
                - place_of(graph, character).y,
        )
    });
    // In steps, so that it is one view from tick to tick.
    let head = head.map_or(HEAD[0], |head| (head * 20.0).round() / 20.0);
    if view.height < HEAD[0] {
        return View {
            height: view.height * head / HEAD[0],
            ..view
        };
    }
    let size = ((HEAD[1] - head) / (HEAD[1] - HEAD[0])).clamp(1.0, 2.5);
    View {
        height: head + (view.height - HEAD[0]) * size,
        distance: view.distance * size,
        side: view.side * size,
    }
}

impl ScriptTrait for DressingRoom {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let (graph, spot) = (&mut ctx.scene.graph, ctx.handle);
        let Some((player, own)) = find::<Player>(graph) else {
            return Ok(());
        };
        let (is_free, is_on_its_way, intent) = (
            own.offer().is_none(),
            own.is_on_its_way(),
            Controls::now(graph),
        );
        let is_first = !std::mem::replace(&mut self.run.started, true);
        if is_first {
            self.start(graph, player, spot);
        }
        let mut is_done = intent.dress;
        tell_first(graph, |panel: &mut DemoPanel| is_done |= panel.take_done());
        // Keys that were down in the arena do not count as walking out.
        self.run.is_walking &= intent.walk != Vec2::zeros();
        let has_come = !is_on_its_way && std::mem::take(&mut self.run.is_called);
        if is_first || has_come || self.is_inviting() && intent.interact {
            (self.run.occupied, self.run.close_up, self.run.turn) = (true, None, [0.0; 2]);
            self.run.is_walking = !is_first && intent.walk != Vec2::zeros();
            Self::look_from(graph, spot, 0.0);
        } else if self.run.occupied
            && (is_done || intent.walk != Vec2::zeros() && !self.run.is_walking)
        {
            self.run.occupied = false;
            Self::look_from(graph, spot, 180.0);
            if is_done && graph.is_valid_handle(*self.exit) {
                tell(graph, player, |player: &mut Player| {
                    player.send_to(*self.exit)
                });
            }
        } else if intent.dress {
            self.run.is_called = true;
            tell(graph, player, |player: &mut Player| player.send_to(spot));
        }
        let [wanted, turn] = &mut self.run.turn;
        *wanted += 3.0 * intent.look.x;
        *turn += (*wanted - *turn) * ease(7.0, ctx.dt);
        let mark = (
            place_of(graph, spot),
            Quat::new(Vec3::y() * turn.to_radians()) * walker::facing(graph, spot),
        );
        self.run.is_near = is_free && (place_of(graph, player) - mark.0).norm() < *self.reach;

        let occupied = self.run.occupied;
        if occupied {
            self.follow_panel(graph, player, spot, ctx.dt);
        }
        let close_up = self
            .run
            .close_up
            .and_then(|(index, _)| self.close_ups.get(index));
        let view = close_up
            .filter(|_| occupied)
            .map_or(*self.view, |close_up| fitted(close_up.view, graph, player));
        tell_first(graph, |camera: &mut GameCamera| {
            camera.frame(occupied.then_some(view))
        });
        tell_first(graph, |controls: &mut Controls| {
            controls.capture_mouse(!occupied)
        });
        tell_first(graph, |panel: &mut DemoPanel| panel.show(occupied));
        tell(graph, player, |player: &mut Player| {
            player.stand_on(occupied.then_some(mark))
        });
        Ok(())
    }
}
