//! The [`Opponent`] script: how an opponent wanders, flees and throws.
//!
//! The [`Throng`] keeps walking characters out of each other, and knows the navigation mesh's
//! heights. `tell` calls a closure with a node's script of the closure's type, and does nothing if
//! there is none. `ease(rate, dt)` is the fraction of the way to a goal to cover in one tick, for
//! exponential smoothing. `place_of` is a node's position in the world.

use super::{
    acting::Motion, animator::Animator, bomb::Bomb, fighter::Fighter, level, navigation,
    prelude::*, throng::Throng,
};
use fyrox::core::rand::{Rng, SeedableRng, rngs::StdRng};

/// How quickly an opponent turns and changes its speed, per second.
const RESPONSE_RATE: f32 = 10.0;
/// A corner of the path is passed from this near, in metres. Several may want the same corner.
const CORNER_RADIUS: f32 = 0.25;
/// How long an opponent who has been shot stands before it runs, in seconds.
const FLEE_DELAY_SECONDS: f32 = 0.4;
/// How long an opponent faces its target before it winds up, in seconds. This warns the player.
const THROW_WARNING_SECONDS: f32 = 0.5;
/// How long an opponent stands after a throw, in seconds.
const REST_AFTER_THROW_SECONDS: f32 = 1.0;

/// An opponent is blocked while it makes less than this fraction of the step that it wants.
const BLOCKED_FRACTION: f32 = 0.3;
/// An opponent gives up its path after being blocked for this long, in seconds.
const GIVE_UP_SECONDS: f32 = 0.4;
/// How far an opponent then walks in a random direction, in metres.
const DETOUR_DISTANCE: f32 = 3.0;

/// Feet this near to the navigation mesh's height are on level ground, in metres.
const LEVEL_TOLERANCE: f32 = 1e-3;
/// How far below the feet the ground is looked for, in metres.
const GROUND_RAY_DEPTH: f32 = 4.0;
/// The fastest that an opponent sinks to the ground, in metres per second.
const MAX_DROP_SPEED: f32 = 5.0;

/// Dresses at random, wanders over the arena's navigation mesh, and throws a bomb when the arena
/// says so.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a40b")]
#[visit(optional)]
pub struct Opponent {
    /// The speed of walking, in metres per second.
    #[reflect(min_value = 0.0, max_value = 30.0, step = 0.1)]
    pub walk_speed: InheritableVariable<f32>,
    /// The speed of running, in metres per second.
    #[reflect(min_value = 0.0, max_value = 30.0, step = 0.1)]
    pub run_speed: InheritableVariable<f32>,
    /// The chance that it runs to its next goal, from 0 for never to 1 for always.
    #[reflect(min_value = 0.0, max_value = 1.0, step = 0.1)]
    pub run_chance: InheritableVariable<f32>,
    /// The most seconds that it stands at a goal.
    #[reflect(min_value = 0.0, step = 0.5)]
    pub rest_time: InheritableVariable<f32>,
    /// The prefab that it throws.
    pub bomb: InheritableVariable<Option<ModelResource>>,
    /// The seed of its next random choice.
    #[reflect(hidden)]
    seed: u64,
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    state: Runtime<OpponentState>,
}

/// What an [`Opponent`] works out while the game runs.
#[derive(Default)]
struct OpponentState {
    /// The corners still to pass, the next one last.
    path: Vec<Vec3>,
    /// The speed for this path, in metres per second.
    path_speed: f32,
    /// The current speed, which eases towards `path_speed` or towards 0.
    speed: f32,
    rest_seconds_left: f32,
    /// For how long others have been in the way.
    seconds_blocked: f32,
    /// Whether the next path is run at once, because the opponent has been shot.
    wants_to_flee: bool,
    throw: Option<Throw>,
}

/// A throw that has begun.
#[derive(Clone, Copy)]
struct Throw {
    target: Vec3,
    seconds_until_release: f32,
}

impl Default for Opponent {
    fn default() -> Self {
        Self {
            walk_speed: 1.1.into(),
            run_speed: 3.0.into(),
            run_chance: 0.25.into(),
            rest_time: 4.0.into(),
            bomb: None.into(),
            seed: 0,
            state: Runtime::default(),
        }
    }
}

impl Opponent {
    /// Returns the enabled opponents of the scene, living and dead.
    pub(super) fn all(graph: &Graph) -> impl Iterator<Item = Handle<Node>> {
        graph
            .pair_iter()
            .filter(|(_, node)| node.has_script::<Self>() && node.is_globally_enabled())
            .map(|(handle, _)| handle)
    }

    /// Seeds a new opponent. `seed` decides how it wanders and falls, and `look_seed` how it looks.
    pub(super) fn randomize(graph: &mut Graph, node: Handle<Node>, seed: u64, look_seed: u64) {
        tell(graph, node, |opponent: &mut Self| opponent.seed = seed);
        tell(graph, node, |manager: &mut EquipmentManager| {
            let any_body = None;
            manager.randomize(look_seed, any_body)
        });
        tell(graph, node, |ragdoll: &mut RagdollController| {
            *ragdoll.seed = seed
        });
    }

    /// Makes the opponent stop, turn to `target`, and throw a bomb at it.
    pub(super) fn throw_at(&mut self, target: Vec3) {
        self.state.throw = Some(Throw {
            target,
            seconds_until_release: THROW_WARNING_SECONDS + Animator::WIND_UP,
        });
        self.state.rest_seconds_left = REST_AFTER_THROW_SECONDS;
    }

    /// Makes the opponent drop what it is doing, and run to a new goal.
    pub(super) fn flee(&mut self) {
        *self.state = OpponentState {
            wants_to_flee: true,
            ..OpponentState::default()
        };
    }

    /// Returns a generator for one choice, and moves the seed on for the next.
    fn next_random(&mut self) -> StdRng {
        let mut random = StdRng::seed_from_u64(self.seed);
        self.seed = random.r#gen();
        random
    }

    /// Chooses a new path, its speed, and how long to rest before setting off.
    fn plan(&mut self, graph: &Graph, position: Vec3) {
        let mut random = self.next_random();
        let state = &mut *self.state;
        state.path = navigation::random_path(graph, position, &mut random);
        state.path.reverse();

        let runs = random.r#gen::<f32>() < *self.run_chance;
        let rest_seconds = random.r#gen::<f32>() * *self.rest_time;
        let flees = std::mem::take(&mut state.wants_to_flee);
        state.path_speed = if flees || runs {
            *self.run_speed
        } else {
            *self.walk_speed
        };
        state.rest_seconds_left = if flees {
            FLEE_DELAY_SECONDS
        } else {
            rest_seconds
        };
    }

    /// Drops a blocked path, for a rest and a few steps in a random direction. In a dense crowd,
    /// finding a new path each time would be slow.
    fn give_up(&mut self, position: Vec3) {
        let mut random = self.next_random();
        let angle: f32 = random.gen_range(0.0..std::f32::consts::TAU);
        let direction = Quat::new(Vec3::y() * angle) * Vec3::z();
        *self.state = OpponentState {
            path: vec![position + direction * DETOUR_DISTANCE],
            rest_seconds_left: random.r#gen::<f32>() * *self.rest_time,
            path_speed: *self.walk_speed,
            ..OpponentState::default()
        };
    }

    /// Returns this tick's step along the path, as if nobody were in the way.
    fn follow_path(&mut self, position: Vec3, dt: f32) -> Vec3 {
        let state = &mut *self.state;
        let mut to_corner = Vec3::zeros();
        let mut wanted_speed = 0.0;
        if state.rest_seconds_left <= 0.0
            && let Some(&corner) = state.path.last()
        {
            to_corner = flat(corner - position);
            wanted_speed = state.path_speed;
            if to_corner.norm() < CORNER_RADIUS {
                state.path.pop();
            }
        }

        state.speed += (wanted_speed - state.speed) * ease(RESPONSE_RATE, dt);
        to_corner.cap_magnitude(state.speed * dt)
    }

    /// Moves, turns and animates the opponent for one tick.
    fn walk(&mut self, graph: &mut Graph, node: Handle<Node>, position: Vec3, dt: f32) {
        let wanted_step = self.follow_path(position, dt);
        let mut step = wanted_step;
        let mut mesh_height = None;
        if let Some(throng) = Throng::of(graph) {
            step = throng.walk(node, position, wanted_step, dt);
            mesh_height = throng.floor.height(position);
        }

        if step != Vec3::zeros() {
            let rise = rise_to_ground(graph, position, step, mesh_height).max(-MAX_DROP_SPEED * dt);
            graph[node]
                .local_transform_mut()
                .set_position(position + step + Vec3::y() * rise);
        }
        if wanted_step != Vec3::zeros() {
            // Face between the way that it wants to go and the way that it is steered.
            walker::turn_towards(graph, node, wanted_step + step, ease(RESPONSE_RATE, dt));
        }
        tell(graph, node, |animator: &mut Animator| {
            animator.set_motion(Motion {
                velocity: step / dt,
                ..Motion::default()
            })
        });

        let is_blocked = step.dot(&wanted_step) < BLOCKED_FRACTION * wanted_step.norm_squared();
        if is_blocked {
            self.state.seconds_blocked += dt;
        } else {
            self.state.seconds_blocked = 0.0;
        }
        if self.state.seconds_blocked > GIVE_UP_SECONDS {
            self.give_up(position);
        }
    }

    /// Turns to the target, starts the arm's motion in time, and lets the bomb go.
    fn continue_throw(&mut self, ctx: &mut ScriptContext, throw: Throw) {
        let graph = &mut ctx.scene.graph;
        let to_target = throw.target - place_of(graph, ctx.handle);
        walker::turn_towards(graph, ctx.handle, to_target, ease(RESPONSE_RATE, ctx.dt));

        let seconds_before = throw.seconds_until_release;
        let seconds_after = seconds_before - ctx.dt;
        if seconds_before > Animator::WIND_UP && seconds_after <= Animator::WIND_UP {
            tell(graph, ctx.handle, Animator::throw);
        }

        if seconds_before > 0.0 {
            self.state.throw = Some(Throw {
                seconds_until_release: seconds_after,
                ..throw
            });
        } else {
            self.state.throw = None;
            Bomb::lob(ctx.scene, &self.bomb, ctx.handle, throw.target);
        }
    }
}

/// Returns how far above `position` the ground is after a step. It is negative going down.
fn rise_to_ground(graph: &Graph, position: Vec3, step: Vec3, mesh_height: Option<f32>) -> f32 {
    // The navigation mesh is exact on level ground. On stairs, the height comes from a ray.
    let ground_height = mesh_height
        .filter(|height| (height - position.y).abs() < LEVEL_TOLERANCE)
        .or_else(|| walker::ground_height(graph, position + step, GROUND_RAY_DEPTH, level::FLOORS))
        .or(mesh_height)
        .unwrap_or(position.y);
    ground_height - position.y
}

impl ScriptTrait for Opponent {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let node = ctx.handle;
        let dt = ctx.dt;
        let stumbles = script(&ctx.scene.graph, node).is_some_and(RagdollController::is_stumbling);
        // `is_up` means alive, on its feet, and done with getting up.
        if stumbles || !Fighter::is_up(&ctx.scene.graph, node) {
            *self.state = OpponentState {
                wants_to_flee: self.state.wants_to_flee,
                ..OpponentState::default()
            };
            return Ok(());
        }

        let position = place_of(&ctx.scene.graph, node);
        if let Some(throw) = self.state.throw {
            self.continue_throw(ctx, throw);
        } else if self.state.rest_seconds_left > 0.0 {
            self.state.rest_seconds_left -= dt;
        } else if self.state.path.is_empty() {
            self.plan(&ctx.scene.graph, position);
        }
        self.walk(&mut ctx.scene.graph, node, position, dt);
        Ok(())
    }
}
