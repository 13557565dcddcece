//! The [`Arena`] script.

use super::{
    controls::Controls,
    fighter::Fighter,
    level,
    navigation::{Walkable, random_point},
    opponent::Opponent,
    player::Player,
    prelude::*,
};
use fyrox::{
    core::rand::{self, Rng, SeedableRng, rngs::StdRng},
    scene::navmesh::NavigationalMesh,
};

/// Keeps the arena full of opponents, and lets one at a time attack. Put it on the navigation mesh.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a40c")]
#[visit(optional)]
pub struct Arena {
    /// The prefab of an opponent.
    pub opponent: InheritableVariable<Option<ModelResource>>,
    /// With fewer opponents alive than this, new ones come.
    pub count: InheritableVariable<u32>,
    /// How many the crowd key adds.
    pub crowd: InheritableVariable<u32>,
    /// The most that are ever alive at once.
    pub most: InheritableVariable<u32>,
    /// The seconds until a dead opponent is replaced.
    #[reflect(min_value = 0.0, step = 0.5)]
    pub refill_time: InheritableVariable<f32>,
    /// The seconds between two bombs at the player. 0 keeps the peace.
    #[reflect(min_value = 0.0, step = 0.5)]
    pub attack_time: InheritableVariable<f32>,
    /// How near an opponent must be to throw one, in metres.
    #[reflect(min_value = 0.0, step = 1.0)]
    pub attack_range: InheritableVariable<f32>,
    /// Any number but 0 gives the same opponents on every run.
    pub seed: InheritableVariable<u64>,
    /// Living and dead.
    #[reflect(hidden)]
    opponents: Vec<Handle<Node>>,
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Run>,
    #[component(include)]
    #[visit(skip)]
    #[reflect(hidden)]
    walkable: Walkable,
}

#[derive(Default)]
struct Run {
    random: Option<StdRng>,
    waiting: u32,
    since_refill: f32,
    since_attack: f32,
}

impl Default for Arena {
    fn default() -> Self {
        Self {
            opponent: None.into(),
            count: 10.into(),
            crowd: 50.into(),
            most: 210.into(),
            refill_time: 3.0.into(),
            attack_time: 7.0.into(),
            attack_range: 10.0.into(),
            seed: 0.into(),
            opponents: Vec::new(),
            run: Runtime::default(),
            walkable: Walkable,
        }
    }
}

impl Arena {
    pub fn opponents(&self) -> &[Handle<Node>] {
        &self.opponents
    }

    pub fn living(&self, graph: &Graph) -> usize {
        self.opponents
            .iter()
            .filter(|&&one| script::<Fighter>(graph, one).is_some_and(|one| !one.is_dead()))
            .count()
    }

    /// It tries again on the next tick if the place is right beside the player.
    fn add_opponent(&mut self, ctx: &mut ScriptContext, player: Option<Vec3>) {
        let seed = if *self.seed == 0 { rand::random() } else { *self.seed };
        let random = self.run.random.get_or_insert_with(|| StdRng::seed_from_u64(seed));
        let mesh = ctx.scene.graph.try_get_of_type::<NavigationalMesh>(ctx.handle).ok();
        let place = mesh.and_then(|mesh| random_point(&mesh.navmesh_ref(), random));
        let Some(place) = place.filter(|place| player.is_none_or(|player| (player - place).norm() > 4.0))
        else {
            return;
        };
        let seed = random.r#gen();
        self.run.waiting -= 1;
        let Some(opponent) = spawn(ctx.scene, &self.opponent, place) else { return };
        Opponent::roll(&mut ctx.scene.graph, opponent, seed);
        self.opponents.push(opponent);
    }

    fn make_way(&self, graph: &mut Graph, player: Vec3) {
        for &one in &self.opponents {
            let here = graph[one].global_position();
            if (here - player).norm() < 1.2 {
                tell(graph, one, |opponent: &mut Opponent| opponent.keep_off(here, player));
            }
        }
    }

    fn attack(&mut self, graph: &mut Graph, target: Vec3) {
        let can_throw = |&one: &Handle<Node>| {
            let way = target - place_of(graph, one);
            let sees = || {
                level::clear_distance(graph, place_of(graph, one) + Vec3::y() * 1.4, way, way.norm())
                    >= way.norm()
            };
            (4.0..*self.attack_range).contains(&way.norm()) && Fighter::is_up(graph, one) && sees()
        };
        if let Some(thrower) = self.opponents.iter().copied().find(can_throw) {
            tell(graph, thrower, |thrower: &mut Opponent| thrower.throw_at(target));
            self.run.since_attack = 0.0;
        }
    }
}

impl ScriptTrait for Arena {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        self.run.waiting = self.count.saturating_sub(self.living(&ctx.scene.graph) as u32);
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        // The Ragdoll Budget removes old corpses.
        self.opponents.retain(|&one| graph.is_valid_handle(one));
        let (living, run) = (self.living(graph) as u32, &mut *self.run);
        run.since_refill = if living + run.waiting < *self.count { run.since_refill + ctx.dt } else { 0.0 };
        if run.since_refill > *self.refill_time {
            (run.waiting, run.since_refill) = (run.waiting + 1, 0.0);
        }
        if Controls::now(graph).add_crowd {
            run.waiting = run.waiting.saturating_add(*self.crowd);
        }
        run.waiting = run.waiting.min(self.most.saturating_sub(living));

        let player =
            find::<Player>(graph).map(|(player, _)| player).filter(|&player| Fighter::is_up(graph, player));
        let player = player.map(|player| place_of(graph, player));
        run.since_attack = player.map_or(0.0, |_| run.since_attack + ctx.dt);
        if let Some(target) =
            player.filter(|_| *self.attack_time > 0.0 && run.since_attack > *self.attack_time)
        {
            self.attack(graph, target);
        }
        player.into_iter().for_each(|player| self.make_way(graph, player));
        // One in a tick, so that a crowd causes no hitch.
        if self.run.waiting > 0 {
            self.add_opponent(ctx, player);
        }
        Ok(())
    }
}
