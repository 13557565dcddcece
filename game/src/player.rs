//! The [`PlayerController`] script, which moves a character by the keys or a gamepad.
//!
//! The library's `Locomotion` script animates the character from its movement, and `Moves` rolls and attacks.
//!
//! The capsule is the rigid body that is the character's parent, which the `Walker` drives.
//! `ease(rate, dt)` is the fraction of the way to a goal to cover in one tick, for exponential
//! smoothing.

use crate::{
    camera::FollowCamera,
    gamepad::{Gamepads, Pad},
    moves::{self, Moves},
    walker::{self, SOLID, Walker},
};
use dollworks::{
    Runtime,
    equipment::{DroppedItem, EquipmentManager},
    locomotion::Locomotion,
    math::{self, Vec3},
    ragdoll::{MeleeHit, RagdollController, RagdollState},
    skeleton::ClipEvent,
};
use fyrox::{
    core::{
        algebra::Vector2, pool::Handle, reflect::prelude::*, type_traits::prelude::*,
        variable::InheritableVariable, visitor::prelude::*,
    },
    event::{Event, KeyEvent, MouseButton, WindowEvent},
    graph::SceneGraph,
    keyboard::{KeyCode, PhysicalKey},
    plugin::error::GameResult,
    scene::{graph::Graph, node::Node},
    script::{ScriptContext, ScriptMessageContext, ScriptMessagePayload, ScriptTrait},
};
use gilrs::Button;

/// How fast the right stick turns the camera, in degrees per second.
const STICK_TURN_SPEED: f32 = 160.0;
/// How quickly the character turns to face its direction, per second.
const TURN_RATE: f32 = 14.0;
/// How near an item must lie to be picked up, in metres.
const PICK_UP_REACH: f32 = 1.5;
/// How long the player lies after a fall, in seconds.
const DOWN_SECONDS: f32 = 2.5;
/// A player who drops this many metres below the start is put back there.
const RESPAWN_DEPTH: f32 = 30.0;

/// Runs, crouches, jumps, rolls, aims and attacks by the keys or a gamepad. Put it on a character that is
/// the child of a capsule.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
// Utils > Make Player finds the script by this id.
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a901")]
#[visit(optional)]
pub struct PlayerController {
    /// The speed of walking, and of moving while aiming or crouching, in metres per second.
    #[reflect(min_value = 0.0, max_value = 30.0, step = 0.1)]
    pub walk_speed: InheritableVariable<f32>,
    /// The speed of running, in metres per second.
    #[reflect(min_value = 0.0, max_value = 30.0, step = 0.1)]
    pub run_speed: InheritableVariable<f32>,
    /// The speed of sprinting, in metres per second.
    #[reflect(min_value = 0.0, max_value = 30.0, step = 0.1)]
    pub sprint_speed: InheritableVariable<f32>,
    /// The upward speed of a jump, in metres per second.
    #[reflect(min_value = 0.0, max_value = 30.0, step = 0.1)]
    pub jump_speed: InheritableVariable<f32>,
    /// While the player crouches: the stance to go back to.
    #[reflect(hidden)]
    upright_stance: Option<String>,
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    state: Runtime<PlayerState>,
}

/// What the player wants. The keys or a gamepad fill it in, and so can a test.
#[derive(Clone, Copy, Default)]
pub struct Input {
    /// The direction to move in: X to the camera's right, and Y ahead of it. Holds until changed.
    pub walk: Vector2<f32>,
    /// Walks instead of running. Holds until changed.
    pub slowly: bool,
    /// Sprints instead of running. Holds until changed.
    pub sprint: bool,
    /// Crouches. Holds until changed.
    pub crouch: bool,
    /// Aims where the camera looks. Holds until changed.
    pub aim: bool,
    /// Jumps. Lasts one tick.
    pub jump: bool,
    /// Rolls. Lasts one tick.
    pub roll: bool,
    /// Attacks, or goes on with a combo. Lasts one tick.
    pub attack: bool,
    /// Puts the weapon away, or draws it. Lasts one tick.
    pub put_away: bool,
    /// Falls as a ragdoll. Lasts one tick.
    pub fall: bool,
    /// Changes to the next character in the catalog. Lasts one tick.
    pub next_body: bool,
}

/// What a [`PlayerController`] works out while the game runs.
#[derive(Default)]
struct PlayerState {
    input: Input,
    gamepads: Gamepads,
    /// The gamepad as it was last reported.
    pad: Pad,
    /// Whether the pick-up key was pressed. It stays set until the equipment manager is ready.
    wants_to_pick_up: bool,
    walker: Walker,
    moves: Moves,
    start_position: Vec3,
    camera: Handle<Node>,
    seconds_down: f32,
}

impl Default for PlayerController {
    fn default() -> Self {
        Self {
            walk_speed: 1.2.into(),
            run_speed: 3.6.into(),
            sprint_speed: 5.8.into(),
            jump_speed: 5.2.into(),
            upright_stance: None,
            state: Runtime::default(),
        }
    }
}

impl PlayerController {
    /// Returns the input that the next tick acts on. Change it to play without a keyboard.
    pub fn input(&mut self) -> &mut Input {
        &mut self.state.input
    }

    /// Takes in one key event. `is_held` tells whether any key is down now.
    fn read_keyboard(&mut self, event: &KeyEvent, is_held: impl Fn(KeyCode) -> bool) {
        let axis = |positive, negative| f32::from(is_held(positive)) - f32::from(is_held(negative));
        let was_pressed = |key| {
            event.state.is_pressed()
                && !event.repeat
                && event.physical_key == PhysicalKey::Code(key)
        };

        let state = &mut *self.state;
        state.input.walk = Vector2::new(
            axis(KeyCode::KeyD, KeyCode::KeyA),
            axis(KeyCode::KeyW, KeyCode::KeyS),
        );
        state.input.slowly = is_held(KeyCode::KeyZ);
        state.input.sprint = is_held(KeyCode::ShiftLeft);
        state.input.crouch ^= was_pressed(KeyCode::KeyX);
        state.input.roll |= was_pressed(KeyCode::KeyQ);
        state.input.attack |= was_pressed(KeyCode::KeyF);
        state.input.put_away |= was_pressed(KeyCode::KeyR);
        state.input.jump |= was_pressed(KeyCode::Space);
        state.input.fall |= was_pressed(KeyCode::KeyK);
        state.input.next_body |= was_pressed(KeyCode::KeyC);
        state.wants_to_pick_up |= was_pressed(KeyCode::KeyE);
    }

    fn read_gamepad(&mut self) {
        let Some(pad) = self.state.gamepads.poll() else {
            return;
        };
        let was_pressed = |button| pad.pressed.contains(&button);

        let state = &mut *self.state;
        state.input.walk = pad.left_stick;
        state.input.aim = pad.holds_left_trigger;
        state.input.jump |= was_pressed(Button::South);
        state.input.roll |= was_pressed(Button::East);
        // A click of the left stick sprints until the stick is let go.
        state.input.sprint |= was_pressed(Button::LeftThumb);
        state.input.sprint &= pad.left_stick != Vector2::zeros();
        state.input.crouch ^= was_pressed(Button::RightThumb);
        state.input.attack |= was_pressed(Button::RightTrigger);
        state.input.put_away |= was_pressed(Button::DPadDown);
        state.input.fall |= was_pressed(Button::Select);
        state.input.next_body |= was_pressed(Button::North);
        state.wants_to_pick_up |= was_pressed(Button::West);
        state.pad = pad;
    }

    /// Returns this tick's input, and clears the parts that last one tick.
    fn take_input(&mut self) -> Input {
        let input = self.state.input;
        self.state.input = Input {
            jump: false,
            roll: false,
            attack: false,
            put_away: false,
            fall: false,
            next_body: false,
            ..input
        };
        input
    }

    /// Has the camera follow the player, turns it by the right stick, and returns where it looks.
    fn update_camera(&self, graph: &mut Graph, player: Handle<Node>, dt: f32) -> Vec3 {
        let facing = walker::facing(graph, player);
        let camera = graph
            .try_get_node_mut(self.state.camera)
            .ok()
            .and_then(|node| node.try_get_script_mut::<FollowCamera>());
        let Some(camera) = camera else {
            return Vec3::z();
        };

        let degrees = self.state.pad.right_stick * STICK_TURN_SPEED * dt;
        camera.follow(player, facing);
        camera.turn(degrees.x, degrees.y);
        camera.direction()
    }

    /// Picks up the nearest item, or changes to the next body, if the player has asked for that.
    fn update_equipment(&mut self, graph: &mut Graph, player: Handle<Node>, wants_next_body: bool) {
        // The manager takes some ticks to carry out a request. Until it is ready, the nearest item
        // may be one that it is already picking up.
        let is_ready = graph[player]
            .try_get_script()
            .is_some_and(EquipmentManager::is_ready);
        let mut item = None;
        if is_ready && self.state.wants_to_pick_up {
            self.state.wants_to_pick_up = false;
            item = DroppedItem::nearest(graph, walker::place_of(graph, player), PICK_UP_REACH);
        }

        let Some(manager) = graph[player].try_get_script_mut::<EquipmentManager>() else {
            return;
        };
        if let Some(item) = item {
            manager.pick_up(item);
        }
        if wants_next_body {
            manager.next_character();
        }
    }

    /// Falls on request, and gets up after a while. Returns whether the ragdoll moves the body.
    fn fall_or_get_up(&mut self, character: &mut Node, wants_to_fall: bool, dt: f32) -> bool {
        let Some(ragdoll) = character.try_get_script_mut::<RagdollController>() else {
            return false;
        };
        // A frozen ragdoll has come to rest, and has no physics any more.
        let is_down = matches!(
            ragdoll.state(),
            RagdollState::Falling | RagdollState::Frozen
        );
        if is_down {
            self.state.seconds_down += dt;
        } else {
            self.state.seconds_down = 0.0;
        }

        if wants_to_fall && !is_down {
            // This only makes the body fall limp. It can still get up.
            ragdoll.kill();
        } else if self.state.seconds_down > DOWN_SECONDS {
            ragdoll.get_up();
        }
        is_down
    }

    /// Moves and turns the player, and tells its `Locomotion` about jumping, crouching and aiming.
    fn walk(
        &mut self,
        graph: &mut Graph,
        player: Handle<Node>,
        mut input: Input,
        view_direction: Vec3,
        dt: f32,
    ) {
        let ahead = walker::flat(view_direction).normalize();
        let right = ahead.cross(&Vec3::y());
        let mut movement = (ahead * input.walk.y + right * input.walk.x).cap_magnitude(1.0);

        let is_on_ground = !self.state.walker.airborne;
        let (wants_roll, wants_attack) = (input.roll && is_on_ground, input.attack && is_on_ground);
        let is_in_move = self
            .state
            .moves
            .update(graph, player, wants_roll, wants_attack, movement);
        if is_in_move {
            // The clip moves the character now.
            movement = Vec3::zeros();
            input.aim = false;
            input.jump = false;
        }

        let speed = if input.slowly || input.aim || input.crouch {
            *self.walk_speed
        } else if input.sprint {
            *self.sprint_speed
        } else {
            *self.run_speed
        };
        let jump_speed = if input.jump { *self.jump_speed } else { 0.0 };
        // `SOLID` is what the capsule collides with: every collision group but the ragdolls'.
        self.state
            .walker
            .walk(graph, player, movement * speed, jump_speed, SOLID, dt);

        let facing = if input.aim { ahead } else { movement };
        walker::turn_towards(graph, player, facing, math::ease(TURN_RATE, dt));

        if let Some(locomotion) = graph[player].try_get_script_mut::<Locomotion>() {
            locomotion.set_airborne(Some(self.state.walker.airborne));
            if input.crouch {
                self.upright_stance
                    .get_or_insert_with(|| locomotion.stance.to_string());
                locomotion.set_stance("crouch");
            } else if let Some(stance) = self.upright_stance.take() {
                locomotion.set_stance(&stance);
            }
            locomotion.set_aim(input.aim.then_some(view_direction));
        }
    }

    /// Puts a player who has fallen out of the world back at the start.
    fn respawn_if_lost(&self, graph: &mut Graph, player: Handle<Node>) {
        let start = self.state.start_position;
        if walker::place_of(graph, player).y < start.y - RESPAWN_DEPTH {
            let capsule = graph[player].parent();
            graph[capsule].local_transform_mut().set_position(start);
        }
    }
}

impl ScriptTrait for PlayerController {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        ctx.message_dispatcher.subscribe_to::<ClipEvent>(ctx.handle);
        ctx.message_dispatcher.subscribe_to::<MeleeHit>(ctx.handle);
        let graph = &ctx.scene.graph;
        self.state.start_position = walker::place_of(graph, ctx.handle);

        // A game may have been saved in a crouch.
        self.state.input.crouch = self.upright_stance.is_some();

        let camera = graph
            .pair_iter()
            .find(|(_, node)| node.has_script::<FollowCamera>() && node.is_enabled());
        self.state.camera = camera.map(|(handle, _)| handle).unwrap_or_default();
        Ok(())
    }

    fn on_os_event(&mut self, event: &Event<()>, ctx: &mut ScriptContext) -> GameResult {
        match event {
            Event::WindowEvent { event, .. } => match event {
                WindowEvent::KeyboardInput { event, .. } => {
                    self.read_keyboard(event, |key| ctx.input_state.is_key_down(key));
                }
                WindowEvent::MouseInput {
                    button: MouseButton::Right,
                    state,
                    ..
                } => self.state.input.aim = state.is_pressed(),
                _ => {}
            },
            // The window sends no gamepad events, so gamepads are polled before each frame.
            Event::AboutToWait => self.read_gamepad(),
            _ => {}
        }
        Ok(())
    }

    fn on_message(
        &mut self,
        message: &mut dyn ScriptMessagePayload,
        ctx: &mut ScriptMessageContext,
    ) -> GameResult {
        if let Some(event) = message.downcast_ref::<ClipEvent>()
            && event.character == ctx.handle
        {
            self.state.moves.hear(&event.change);
        }
        // This is the place to deal damage.
        if let Some(hit) = message.downcast_ref::<MeleeHit>()
            && hit.attacker == ctx.handle
            && let Ok(victim) = ctx
                .scene
                .graph
                .try_get_script_of_mut::<RagdollController>(hit.victim)
        {
            victim.stumble(hit.shot);
        }
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        let player = ctx.handle;

        let mut input = self.take_input();
        let view_direction = self.update_camera(graph, player, ctx.dt);
        self.update_equipment(graph, player, input.next_body);

        let is_down = self.fall_or_get_up(&mut graph[player], input.fall, ctx.dt);
        if is_down {
            self.state.walker = Walker::default();
            self.state.moves = Moves::default();
            return Ok(());
        }

        let is_getting_up = graph[player]
            .try_get_script::<Locomotion>()
            .is_some_and(Locomotion::is_getting_up);
        if is_getting_up {
            input = Input::default();
        }

        if input.put_away {
            moves::put_away_or_draw(&mut graph[player]);
        }
        self.walk(graph, player, input, view_direction, ctx.dt);
        self.respawn_if_lost(graph, player);
        Ok(())
    }
}
