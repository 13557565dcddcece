//! The [`PlayerController`] script. It only moves the character: `Locomotion` animates it from that.

use crate::{
    camera::FollowCamera,
    gamepad::{Gamepads, Pad},
    walker::{self, SOLID, Walker},
};
use dollworks::{
    Runtime,
    equipment::{DroppedItem, EquipmentManager},
    locomotion::Locomotion,
    math::{self, Vec3},
    ragdoll::{RagdollController, RagdollState},
};
use fyrox::{
    core::{
        algebra::Vector2, pool::Handle, reflect::prelude::*, type_traits::prelude::*,
        variable::InheritableVariable, visitor::prelude::*,
    },
    event::{Event, MouseButton, WindowEvent},
    graph::SceneGraph,
    keyboard::{KeyCode, PhysicalKey},
    plugin::error::GameResult,
    scene::{graph::Graph, node::Node},
    script::{ScriptContext, ScriptTrait},
};
use gilrs::Button;

/// In degrees per second, for the right stick.
const TURN_SPEED: f32 = 160.0;
/// In metres: how near an item must lie to be picked up.
const REACH: f32 = 1.5;
/// The most seconds that the player lies after a fall.
const DOWN_TIME: f32 = 2.5;
/// A player who drops this many metres below the start is put back there.
const OUT_OF_THE_WORLD: f32 = 30.0;

/// Runs, jumps and aims by the keys or a gamepad. Put it on a character that is the child of a capsule.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
// Utils > Make Player finds the script by this id.
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a901")]
#[visit(optional)]
pub struct PlayerController {
    /// In metres per second, also while aiming.
    #[reflect(min_value = 0.0, max_value = 30.0, step = 0.1)]
    pub walk_speed: InheritableVariable<f32>,
    /// In metres per second.
    #[reflect(min_value = 0.0, max_value = 30.0, step = 0.1)]
    pub run_speed: InheritableVariable<f32>,
    /// The upward speed of a jump, in metres per second.
    #[reflect(min_value = 0.0, max_value = 30.0, step = 0.1)]
    pub jump_speed: InheritableVariable<f32>,
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Run>,
}

/// What the player wants. The keys or a gamepad fill it in, and so can a test.
#[derive(Clone, Copy, Default)]
pub struct Input {
    /// To the camera's right, and ahead of it. These three hold until they are changed.
    pub walk: Vector2<f32>,
    pub slowly: bool,
    pub aim: bool,
    /// These three last one tick.
    pub jump: bool,
    pub fall: bool,
    pub next_body: bool,
}

#[derive(Default)]
struct Run {
    input: Input,
    gamepads: Gamepads,
    pad: Pad,
    picks_up: bool,
    walker: Walker,
    start: Vec3,
    camera: Handle<Node>,
    down_for: f32,
}

impl Default for PlayerController {
    fn default() -> Self {
        Self {
            walk_speed: 1.2.into(),
            run_speed: 3.6.into(),
            jump_speed: 5.2.into(),
            run: Runtime::default(),
        }
    }
}

impl PlayerController {
    pub fn input(&mut self) -> &mut Input {
        &mut self.run.input
    }

    fn read_gamepad(&mut self) {
        let Some(pad) = self.run.gamepads.poll() else {
            return;
        };
        let (run, pressed) = (&mut *self.run, |button| pad.pressed.contains(&button));
        (run.input.walk, run.input.aim) = (pad.left_stick, pad.holds_left_trigger);
        run.input.jump |= pressed(Button::South);
        run.input.fall |= pressed(Button::East);
        run.input.next_body |= pressed(Button::North);
        run.picks_up |= pressed(Button::West);
        run.pad = pad;
    }

    /// Tells the camera whom to follow, and returns where it looks.
    fn view(&self, graph: &mut Graph, me: Handle<Node>, dt: f32) -> Vec3 {
        let turn = self.run.pad.right_stick * TURN_SPEED * dt;
        let facing = walker::facing(graph, me);
        let camera = graph
            .try_get_node_mut(self.run.camera)
            .ok()
            .and_then(|node| node.try_get_script_mut::<FollowCamera>());
        camera.map_or(Vec3::z(), |camera| {
            camera.follow(me, facing);
            camera.turn(turn.x, turn.y);
            camera.direction()
        })
    }

    /// Falls on the key, and gets up after a while. Returns whether the ragdoll has the body.
    fn fall_or_get_up(&mut self, character: &mut Node, wants_to_fall: bool, dt: f32) -> bool {
        let Some(ragdoll) = character.try_get_script_mut::<RagdollController>() else {
            return false;
        };
        let is_down = matches!(
            ragdoll.state(),
            RagdollState::Falling | RagdollState::Frozen
        );
        self.run.down_for = if is_down { self.run.down_for + dt } else { 0.0 };
        if wants_to_fall && !is_down {
            ragdoll.kill();
        } else if self.run.down_for > DOWN_TIME {
            ragdoll.get_up();
        }
        is_down
    }
}

impl ScriptTrait for PlayerController {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &ctx.scene.graph;
        self.run.start = walker::place_of(graph, ctx.handle);
        let camera = graph
            .pair_iter()
            .find(|(_, node)| node.has_script::<FollowCamera>() && node.is_enabled());
        self.run.camera = camera.map(|(camera, _)| camera).unwrap_or_default();
        Ok(())
    }

    fn on_os_event(&mut self, event: &Event<()>, ctx: &mut ScriptContext) -> GameResult {
        let (
            Run {
                input, picks_up, ..
            },
            held,
        ) = (&mut *self.run, |key| ctx.input_state.is_key_down(key));
        match event {
            Event::WindowEvent {
                event: WindowEvent::KeyboardInput { event, .. },
                ..
            } => {
                let axis = |more, less| f32::from(held(more)) - f32::from(held(less));
                input.walk = Vector2::new(
                    axis(KeyCode::KeyD, KeyCode::KeyA),
                    axis(KeyCode::KeyW, KeyCode::KeyS),
                );
                input.slowly = held(KeyCode::ShiftLeft);
                let pressed = |key| {
                    event.state.is_pressed()
                        && !event.repeat
                        && event.physical_key == PhysicalKey::Code(key)
                };
                input.jump |= pressed(KeyCode::Space);
                input.fall |= pressed(KeyCode::KeyK);
                input.next_body |= pressed(KeyCode::KeyC);
                *picks_up |= pressed(KeyCode::KeyE);
            }
            Event::WindowEvent {
                event:
                    WindowEvent::MouseInput {
                        button: MouseButton::Right,
                        state,
                        ..
                    },
                ..
            } => {
                input.aim = state.is_pressed();
            }
            Event::AboutToWait => self.read_gamepad(),
            _ => {}
        }
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let (graph, me, dt) = (&mut ctx.scene.graph, ctx.handle, ctx.dt);
        let mut input = self.run.input;
        self.run.input = Input {
            jump: false,
            fall: false,
            next_body: false,
            ..input
        };
        let view = self.view(graph, me, dt);
        let nearest = || DroppedItem::nearest(graph, walker::place_of(graph, me), REACH);
        // Until earlier requests are shown, the nearest item may be one that is already asked for.
        let is_ready = graph[me]
            .try_get_script()
            .is_some_and(EquipmentManager::is_ready);
        let item = (is_ready && std::mem::take(&mut self.run.picks_up))
            .then(nearest)
            .flatten();
        if let Some(manager) = graph[me].try_get_script_mut::<EquipmentManager>() {
            item.into_iter().for_each(|item| manager.pick_up(item));
            input.next_body.then(|| manager.next_character());
        }
        if self.fall_or_get_up(&mut graph[me], input.fall, dt) {
            self.run.walker = Walker::default();
            return Ok(());
        }
        if graph[me]
            .try_get_script::<Locomotion>()
            .is_some_and(Locomotion::is_getting_up)
        {
            input = Input::default();
        }

        let ahead = walker::flat(view).normalize();
        let wish =
            (ahead * input.walk.y + ahead.cross(&Vec3::y()) * input.walk.x).cap_magnitude(1.0);
        let speed = if input.slowly || input.aim {
            *self.walk_speed
        } else {
            *self.run_speed
        };
        let jump = if input.jump { *self.jump_speed } else { 0.0 };
        self.run
            .walker
            .walk(graph, me, wish * speed, jump, SOLID, dt);
        walker::turn(
            graph,
            me,
            if input.aim { ahead } else { wish },
            math::ease(14.0, dt),
        );
        if let Some(locomotion) = graph[me].try_get_script_mut::<Locomotion>() {
            locomotion.set_airborne(Some(self.run.walker.airborne));
            locomotion.set_aim(input.aim.then_some(view));
        }

        if walker::place_of(graph, me).y < self.run.start.y - OUT_OF_THE_WORLD {
            let capsule = graph[me].parent();
            graph[capsule]
                .local_transform_mut()
                .set_position(self.run.start);
        }
        Ok(())
    }
}
