//! The [`Opponent`] script.

use super::{
    acting::Motion, animator::Animator, bomb::Bomb, fighter::Fighter, level, navigation, prelude::*,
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
        let nodes =
            graph.pair_iter().filter(|(_, node)| node.has_script::<Self>() && node.is_globally_enabled());
        nodes.map(|(handle, _)| handle)
    }

    /// One seed gives one look, one walk and one death.
    pub(super) fn roll(graph: &mut Graph, opponent: Handle<Node>, seed: u64) {
        tell(graph, opponent, |own: &mut Self| own.seed = seed);
        tell(graph, opponent, |manager: &mut EquipmentManager| manager.randomize(seed, None));
        tell(graph, opponent, |ragdoll: &mut RagdollController| *ragdoll.seed = seed);
    }

    /// It turns first, which warns the player.
    pub(super) fn throw_at(&mut self, target: Vec3) {
        (self.run.throw, self.run.rest) = (Some((target, 0.5 + Animator::WIND_UP)), 1.0);
    }

    /// It has no body, so it stops short of what is in its way, and then goes somewhere else.
    pub(super) fn keep_off(&mut self, here: Vec3, obstacle: Vec3) {
        // Or they would gather round it.
        self.run.rest = self.run.rest.min(0.3);
        if self.run.path.last().is_some_and(|corner| flat(corner - here).dot(&(obstacle - here)) > 0.0) {
            self.run.path.clear();
        }
    }

    fn plan(&mut self, graph: &Graph, here: Vec3) {
        let mut random = StdRng::seed_from_u64(self.seed);
        self.seed = random.r#gen();
        self.run.path = navigation::stroll(graph, here, &mut random);
        self.run.path.reverse();
        self.run.pace =
            if random.r#gen::<f32>() < *self.run_chance { *self.run_speed } else { *self.walk_speed };
        self.run.rest = random.r#gen::<f32>() * *self.rest_time;
    }

    fn throw(&mut self, ctx: &mut ScriptContext, target: Vec3, left: f32) {
        let graph = &mut ctx.scene.graph;
        walker::turn(graph, ctx.handle, target - place_of(graph, ctx.handle), ease(10.0, ctx.dt));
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
        if !Fighter::is_up(&ctx.scene.graph, me) {
            *self.run = Run::default();
            return Ok(());
        }
        let mut here = place_of(&ctx.scene.graph, me);
        if let Some((target, left)) = self.run.throw {
            self.throw(ctx, target, left);
        } else if self.run.rest > 0.0 {
            self.run.rest -= dt;
        } else if self.run.path.is_empty() {
            self.plan(&ctx.scene.graph, here);
        }

        let (graph, run) = (&mut ctx.scene.graph, &mut *self.run);
        let corner = run.path.last().copied().filter(|_| run.rest <= 0.0);
        run.speed += (corner.map_or(0.0, |_| run.pace) - run.speed) * ease(10.0, dt);
        if let Some(corner) = corner {
            let way = flat(corner - here);
            run.path.pop_if(|_| way.norm() <= run.speed * dt + 1e-3);
            here += way.cap_magnitude(run.speed * dt);
            // A path runs straight from corner to corner, so the height comes from the level.
            let floor = walker::ground(graph, here, 4.0, level::FLOORS).unwrap_or(corner.y);
            here.y = floor.max(here.y - 5.0 * dt);
            graph[me].local_transform_mut().set_position(here);
            walker::turn(graph, me, way, ease(10.0, dt));
        }
        let motion = Motion { velocity: walker::facing(graph, me) * run.speed, ..Motion::default() };
        tell(graph, me, |animator: &mut Animator| animator.set_motion(motion));
        Ok(())
    }
}
