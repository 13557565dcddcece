//! The [`DressingRoom`] script, which stages the player and the camera while clothes are chosen.
//!
//! The spot is this script's node, where the player stands to dress. A slot is a place for one
//! item, such as Hat, and a look is a body with its whole outfit. The panel is the UI with the
//! clothes' buttons, and a slot is touched when one of its buttons is used. The intent is the
//! player's commands for one tick.
//!
//! `tell` calls a closure with one node's script, and `tell_first` with the scene's first script of
//! that type. Both do nothing if there is no such script. `ease(rate, dt)` is the fraction of the
//! way to a goal to cover in one tick, for exponential smoothing. `place_of` is a node's position
//! in the world.
//!
//! A host is a character's body, without what it wears or carries.

use super::{
    animator::Animator,
    camera::{GameCamera, View},
    controls::Controls,
    fighter::Fighter,
    intent::Intent,
    panel::DemoPanel,
    player::{Mark, Player},
    prelude::*,
};
use dollworks::skeleton::Skeleton;

/// The height of the head joint that the close-ups are made for, in metres.
const REFERENCE_HEAD_HEIGHT: f32 = 1.45;
/// The height of the top of the head that the close-ups are made for, in metres.
const REFERENCE_CROWN_HEIGHT: f32 = 1.75;
/// A measured head height is rounded to this many steps in a metre, so the view stays the same from
/// tick to tick.
const HEAD_HEIGHT_STEPS: f32 = 20.0;
/// The most by which a close-up is widened for a large head.
const MAX_HEAD_SCALE: f32 = 2.5;
/// The player must be this near to the room's node to react to a new item, in metres.
const ON_SPOT_DISTANCE: f32 = 0.3;
/// How many degrees the character turns for each degree that the camera would have.
const TURN_GAIN: f32 = 3.0;
/// How quickly the character follows the wanted angle, per second.
const TURN_RATE: f32 = 7.0;
/// The angle round the spot, in degrees, from which the camera sees the character's front.
const FROM_THE_FRONT: f32 = 0.0;
/// The angle round the spot, in degrees, from which the camera sees the character's back.
const FROM_BEHIND: f32 = 180.0;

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
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    state: Runtime<RoomState>,
}

/// How the camera and the character respond when one slot is changed.
#[derive(Clone, Debug, Default, PartialEq, Visit, Reflect, TypeUuidProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a40f")]
#[visit(optional)]
pub struct CloseUp {
    /// The slot that it is for.
    pub slot: Slot,
    /// Where the camera goes.
    pub view: View,
    /// Which side the character turns to the camera, in degrees. 0 is its front, and 90 is its
    /// left.
    #[reflect(step = 5.0)]
    pub angle: f32,
    /// The clip with which the character reacts.
    pub clip: String,
}

/// What a [`DressingRoom`] works out while the game runs.
#[derive(Default)]
struct RoomState {
    has_started: bool,
    is_occupied: bool,
    /// Whether the player is in reach, and the interact key has nothing else to do.
    is_player_near: bool,
    /// Whether the dress key has sent for the player, who has yet to arrive.
    awaits_player: bool,
    /// Whether the walk keys have been down since before the player came in.
    entered_walking: bool,
    close_up: Option<ActiveCloseUp>,
    /// How far the character is to turn from the direction of the room's node, in degrees.
    wanted_angle: f32,
    /// How far the character has turned so far, in degrees.
    angle: f32,
}

/// The close-up that is being shown.
#[derive(Clone, Copy)]
struct ActiveCloseUp {
    /// An index into [`DressingRoom::close_ups`].
    index: usize,
    seconds_left: f32,
}

impl Default for DressingRoom {
    fn default() -> Self {
        // The panel covers the right of the screen, so the camera stands to that side. It looks at
        // a `height` above the feet, from `distance` away. Both are in metres.
        let view = |height, distance| View {
            height,
            distance,
            side: distance / 4.0,
        };
        // Each row has the fields of a `CloseUp`: slot, view, angle and clip.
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
            state: Runtime::default(),
        }
    }
}

impl DressingRoom {
    /// Returns whether the player is dressing.
    pub fn is_occupied(&self) -> bool {
        self.state.is_occupied
    }

    /// Returns whether the scene has a dressing room, and the player is dressing in it.
    pub(super) fn is_in_use(graph: &Graph) -> bool {
        find::<Self>(graph).is_some_and(|(_, room)| room.is_occupied())
    }

    /// Returns whether the interact key would start the dressing.
    pub fn is_inviting(&self) -> bool {
        self.state.is_player_near && !self.state.is_occupied
    }

    /// Starts the game: a player with a saved look wears it on the spot, and a new one walks in.
    fn start(&self, graph: &mut Graph, player: Handle<Node>, spot: Handle<Node>) {
        let mut saved_look = None;
        tell_first(graph, |panel: &mut DemoPanel| {
            saved_look = panel.saved_look()
        });

        let walks_in = saved_look.is_none() && graph.is_valid_handle(*self.door);
        Player::put_at(graph, player, if walks_in { *self.door } else { spot });
        if let Some(look) = saved_look {
            tell(graph, player, |manager: &mut EquipmentManager| {
                manager.apply_look(look)
            });
        }
    }

    /// Lets the player in or out, or sends for a player who has pressed the dress key elsewhere.
    ///
    /// A player who is sent somewhere is teleported there within a few ticks, and `is_on_its_way`
    /// until then.
    fn enter_or_leave(
        &mut self,
        graph: &mut Graph,
        player: Handle<Node>,
        spot: Handle<Node>,
        intent: Intent,
        is_on_its_way: bool,
    ) {
        let is_first_tick = !self.state.has_started;
        if is_first_tick {
            self.state.has_started = true;
            self.start(graph, player, spot);
        }

        // The dress key and the panel's `done` button both end the dressing.
        let mut is_done = intent.dress;
        tell_first(graph, |panel: &mut DemoPanel| is_done |= panel.take_done());

        // Keys that were already down in the arena do not count as walking out.
        let is_walking = intent.walk != Vec2::zeros();
        if !is_walking {
            self.state.entered_walking = false;
        }
        let walks_out = is_walking && !self.state.entered_walking;

        let has_arrived = self.state.awaits_player && !is_on_its_way;
        if has_arrived {
            self.state.awaits_player = false;
        }

        if is_first_tick || has_arrived || (self.is_inviting() && intent.interact) {
            self.state.is_occupied = true;
            self.state.close_up = None;
            self.state.wanted_angle = 0.0;
            self.state.angle = 0.0;
            self.state.entered_walking = !is_first_tick && is_walking;
            swing_camera(graph, spot, FROM_THE_FRONT);
        } else if self.state.is_occupied && (is_done || walks_out) {
            self.state.is_occupied = false;
            swing_camera(graph, spot, FROM_BEHIND);
            if is_done && graph.is_valid_handle(*self.exit) {
                tell(graph, player, |player: &mut Player| {
                    player.send_to(*self.exit)
                });
            }
        } else if intent.dress {
            self.state.awaits_player = true;
            tell(graph, player, |player: &mut Player| player.send_to(spot));
        }
    }

    /// Turns by the player's look input, and returns where the character is to stand and face.
    fn update_mark(&mut self, graph: &Graph, spot: Handle<Node>, intent: Intent, dt: f32) -> Mark {
        let state = &mut *self.state;
        state.wanted_angle += TURN_GAIN * intent.look.x;
        state.angle += (state.wanted_angle - state.angle) * ease(TURN_RATE, dt);

        let rotation = Quat::new(Vec3::y() * state.angle.to_radians());
        Mark {
            position: place_of(graph, spot),
            facing: rotation * walker::facing(graph, spot),
        }
    }

    fn close_up_index(&self) -> Option<usize> {
        self.state.close_up.map(|active| active.index)
    }

    fn current_close_up(&self) -> Option<&CloseUp> {
        self.close_ups.get(self.close_up_index()?)
    }

    /// Starts the close-up of a slot that was just touched, or else counts down the current one.
    fn advance_close_up(&mut self, touched: Option<&Slot>, dt: f32) {
        if let Some(slot) = touched {
            let seconds_left = *self.close_up_time;
            self.state.close_up = self
                .close_ups
                .iter()
                .position(|close_up| close_up.slot == *slot)
                .map(|index| ActiveCloseUp {
                    index,
                    seconds_left,
                });
        } else if let Some(mut active) = self.state.close_up {
            active.seconds_left -= dt;
            self.state.close_up = (active.seconds_left > 0.0).then_some(active);
        }
    }

    /// Shows the slot that was last touched on the panel, and has the character react to it.
    fn follow_panel(
        &mut self,
        graph: &mut Graph,
        player: Handle<Node>,
        spot: Handle<Node>,
        dt: f32,
    ) {
        let mut touched: Option<Slot> = None;
        tell_first(graph, |panel: &mut DemoPanel| {
            touched = panel.take_touched()
        });

        let previous_index = self.close_up_index();
        self.advance_close_up(touched.as_ref(), dt);
        let has_changed = self.close_up_index() != previous_index;
        if has_changed {
            // Turn the short way round.
            let current = self.state.angle;
            let target = self
                .current_close_up()
                .map_or(0.0, |close_up| -close_up.angle);
            self.state.wanted_angle =
                current + (target - current + 180.0).rem_euclid(360.0) - 180.0;
        }

        // `is_up` means that the player is alive and on its feet.
        let stands_on_spot = Fighter::is_up(graph, player)
            && (place_of(graph, player) - place_of(graph, spot)).norm() < ON_SPOT_DISTANCE;
        if touched.is_some()
            && stands_on_spot
            && let Some(close_up) = self.current_close_up()
            && !close_up.clip.is_empty()
        {
            tell(graph, player, |animator: &mut Animator| {
                // Quick clicks on one slot let its clip play out.
                if has_changed || !animator.is_gesturing() {
                    animator.gesture(&close_up.clip);
                }
            });
        }
    }

    /// Takes over the camera, the mouse and the player while the room is occupied, and hands them
    /// back when it is not.
    fn direct_other_scripts(&self, graph: &mut Graph, player: Handle<Node>, mark: Mark) {
        let is_occupied = self.state.is_occupied;
        let view = match self.current_close_up() {
            Some(close_up) if is_occupied => fit_to_body(close_up.view, graph, player),
            _ => *self.view,
        };

        tell_first(graph, |camera: &mut GameCamera| {
            camera.frame(is_occupied.then_some(view))
        });
        tell_first(graph, |controls: &mut Controls| {
            controls.capture_mouse(!is_occupied)
        });
        tell_first(graph, |panel: &mut DemoPanel| panel.show(is_occupied));
        tell(graph, player, |player: &mut Player| {
            player.stand_on(is_occupied.then_some(mark))
        });
    }
}

/// Swings the camera to look at the spot from `degrees` round from its front.
fn swing_camera(graph: &mut Graph, spot: Handle<Node>, degrees: f32) {
    let direction = Quat::new(Vec3::y() * degrees.to_radians()) * -walker::facing(graph, spot);
    tell_first(graph, |camera: &mut GameCamera| camera.swing_to(direction));
}

/// Returns the height of a character's head joint above its feet in the bind pose, in metres.
fn head_height(graph: &Graph, character: Handle<Node>) -> Option<f32> {
    let skeleton = Skeleton::of_host(graph, character).ok()?;
    let head = skeleton.rig.find("Head").ok()?;
    let bind_position = skeleton.rig.bind_position(head);
    let world_position = math::point(
        &math::world_transform(graph, skeleton.root()),
        bind_position,
    );
    Some(world_position.y - place_of(graph, character).y)
}

/// Adapts a close-up to a body whose head is at another height than the reference.
fn fit_to_body(view: View, graph: &Graph, character: Handle<Node>) -> View {
    let head = match head_height(graph, character) {
        Some(height) => (height * HEAD_HEIGHT_STEPS).round() / HEAD_HEIGHT_STEPS,
        None => REFERENCE_HEAD_HEIGHT,
    };

    let looks_below_head = view.height < REFERENCE_HEAD_HEIGHT;
    if looks_below_head {
        return View {
            height: view.height * head / REFERENCE_HEAD_HEIGHT,
            ..view
        };
    }

    // The crown is taken to be at the reference height, so a lower joint means a larger head.
    let reference_head_size = REFERENCE_CROWN_HEIGHT - REFERENCE_HEAD_HEIGHT;
    let scale = ((REFERENCE_CROWN_HEIGHT - head) / reference_head_size).clamp(1.0, MAX_HEAD_SCALE);
    View {
        height: head + (view.height - REFERENCE_HEAD_HEIGHT) * scale,
        distance: view.distance * scale,
        side: view.side * scale,
    }
}

impl ScriptTrait for DressingRoom {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        let spot = ctx.handle;
        let Some((player, player_script)) = find::<Player>(graph) else {
            return Ok(());
        };
        // An offer is something else for the interact key to do, such as looting or mounting.
        let has_offer = player_script.offer().is_some();
        let is_on_its_way = player_script.is_on_its_way();
        let intent = Controls::now(graph);

        self.enter_or_leave(graph, player, spot, intent, is_on_its_way);

        let mark = self.update_mark(graph, spot, intent, ctx.dt);
        self.state.is_player_near =
            !has_offer && (place_of(graph, player) - mark.position).norm() < *self.reach;

        if self.state.is_occupied {
            self.follow_panel(graph, player, spot, ctx.dt);
        }
        self.direct_other_scripts(graph, player, mark);
        Ok(())
    }
}
