//! The [`Opponent`] script.

use super::{
    acting::Motion, animator::Animator, bomb::Bomb, fighter::Fighter, level, navigation,
    prelude::*, throng::Throng,
};
use fyrox::core::rand::{Rng, SeedableRng, rngs::StdRng};

/// Dresses at random, wanders over the arena's navigation mesh, and throws a bomb when the arena says so.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a40b")]
#[visit(optional)]
pub struct Opponent {
    /// In metres per second.
    #[reflect(min_value = 0.0, max_value = 30.0, step = 0.1)]
    pub walk_speed: InheritableVariable<f32>,
    /// In metres per second.
    #[reflect(min_value = 0.0, max_value = 30.0, step = 0.1)]
    pub run_speed: InheritableVariable<f32>,
    /// How often it runs to its next place, from 0 for never to 1.
    #[reflect(min_value = 0.0, max_value = 1.0, step = 0.1)]
    pub run_chance: InheritableVariable<f32>,
    /// The most seconds that it stands at a place.
    #[reflect(min_value = 0.0, step = 0.5)]
    pub rest_time: InheritableVariable<f32>,
    /// The prefab that it throws.
    pub bomb: InheritableVariable<Option<ModelResource>>,
    #[reflect(hidden)]
    seed: u64,
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Run>,
}

#[derive(Default)]
struct Run {
    /// The corners still to pass, the next one last.
    path: Vec<Vec3>,
    pace: f32,
    speed: f32,
    rest: f32,
    /// The seconds for which others have been in its way.
    blocked: f32,
    flees: bool,
    /// Where to, and the seconds until the hand lets go.
    throw: Option<(Vec3, f32)>,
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
            run: Runtime::default(),
        }
    }
}

impl Opponent {
    /// Living and dead.
    pub(super) fn all(graph: &Graph) -> impl Iterator<Item = Handle<Node>> {
        let nodes = graph
            .pair_iter()
            .filter(|(_, node)| node.has_script::<Self>() && node.is_globally_enabled());
        nodes.map(|(handle, _)| handle)
    }

    /// One seed gives one walk and one death, and the other one look.
    pub(super) fn roll(graph: &mut Graph, opponent: Handle<Node>, seed: u64, look: u64) {
        tell(graph, opponent, |own: &mut Self| own.seed = seed);
        tell(graph, opponent, |manager: &mut EquipmentManager| {
            manager.randomize(look, None)
        });
        tell(graph, opponent, |ragdoll: &mut RagdollController| {
            *ragdoll.seed = seed
        });
    }

    /// It turns first, which warns the player.
    pub(super) fn throw_at(&mut self, target: Vec3) {
        (self.run.throw, self.run.rest) = (Some((target, 0.5 + Animator::WIND_UP)), 1.0);
    }

    pub(super) fn flee(&mut self) {
        *self.run = Run {
            flees: true,
            ..Run::default()
        };
    }

    fn plan(&mut self, graph: &Graph, here: Vec3) {
        let mut random = StdRng::seed_from_u64(self.seed);
        self.seed = random.r#gen();
        self.run.path = navigation::stroll(graph, here, &mut random);
        self.run.path.reverse();
        let (runs, rest) = (
            random.r#gen::<f32>() < *self.run_chance,
            random.r#gen::<f32>() * *self.rest_time,
        );
        (self.run.pace, self.run.rest) = match std::mem::take(&mut self.run.flees) {
            true => (*self.run_speed, 0.4),
            false => (
                if runs {
                    *self.run_speed
                } else {
                    *self.walk_speed
                },
                rest,
            ),
        };
    }

    /// It waits, and then goes a few steps in any direction. In a dense crowd, a new path each time would be slow.
    fn give_up(&mut self, here: Vec3) {
        let mut random = StdRng::seed_from_u64(self.seed);
        self.seed = random.r#gen();
        let way = Quat::new(Vec3::y() * random.gen_range(0.0..std::f32::consts::TAU)) * Vec3::z();
        let (path, rest) = (
            vec![here + way * 3.0],
            random.r#gen::<f32>() * *self.rest_time,
        );
        *self.run = Run {
            path,
            rest,
            pace: *self.walk_speed,
            ..Run::default()
        };
    }

    fn walk(&mut self, graph: &mut Graph, me: Handle<Node>, here: Vec3, dt: f32) {
        let run = &mut *self.run;
        let way = run
            .path
            .last()
            .filter(|_| run.rest <= 0.0)
            .map(|corner| flat(corner - here));
        run.speed += (way.map_or(0.0, |_| run.pace) - run.speed) * ease(10.0, dt);
        let way = way.unwrap_or_default();
        // Several may want one corner, so near is enough.
        run.path.pop_if(|_| run.rest <= 0.0 && way.norm() < 0.25);
        let wanted = way.cap_magnitude(run.speed * dt);
        let (step, floor) = match Throng::of(graph) {
            Some(throng) => (throng.walk(me, here, wanted, dt), throng.floor.height(here)),
            None => (wanted, None),
        };
        run.blocked = if step.dot(&wanted) < 0.3 * wanted.norm_squared() {
            run.blocked + dt
        } else {
            0.0
        };
        if step != Vec3::zeros() {
            // The mesh is exact on level ground. On stairs, the height comes from a ray.
            let level = floor.filter(|floor| (floor - here.y).abs() < 1e-3);
            let ground = level
                .or_else(|| walker::ground(graph, here + step, 4.0, level::FLOORS))
                .or(floor);
            let drop = (ground.unwrap_or(here.y) - here.y).max(-5.0 * dt);
            graph[me]
                .local_transform_mut()
                .set_position(here + step + Vec3::y() * drop);
        }
        if wanted != Vec3::zeros() {
            walker::turn(graph, me, wanted + step, ease(10.0, dt));
        }
        tell(graph, me, |animator: &mut Animator| {
            animator.set_motion(Motion {
                velocity: step / dt,
                ..Motion::default()
            })
        });
        if run.blocked > 0.4 {
            self.give_up(here);
        }
    }

    fn throw(&mut self, ctx: &mut ScriptContext, target: Vec3, left: f32) {
        let graph = &mut ctx.scene.graph;
        walker::turn(
            graph,
            ctx.handle,
            target - place_of(graph, ctx.handle),
            ease(10.0, ctx.dt),
        );
        if left > Animator::WIND_UP && left - ctx.dt <= Animator::WIND_UP {
            tell(graph, ctx.handle, Animator::throw);
        }
        self.run.throw = (left > 0.0).then_some((target, left - ctx.dt));
        if left <= 0.0 {
            Bomb::lob(ctx.scene, &self.bomb, ctx.handle, target);
        }
    }
}

impl ScriptTrait for Opponent {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let (me, dt) = (ctx.handle, ctx.dt);
        let stumbles = script(&ctx.scene.graph, me).is_some_and(RagdollController::is_stumbling);
        if stumbles || !Fighter::is_up(&ctx.scene.graph, me) {
            *self.run = Run {
                flees: self.run.flees,
                ..Run::default()
            };
            return Ok(());
        }
        let here = place_of(&ctx.scene.graph, me);
        if let Some((target, left)) = self.run.throw {
            self.throw(ctx, target, left);
        } else if self.run.rest > 0.0 {
            self.run.rest -= dt;
        } else if self.run.path.is_empty() {
            self.plan(&ctx.scene.graph, here);
        }
        self.walk(&mut ctx.scene.graph, me, here, dt);
        Ok(())
    }
}
