//! The [`Arena`] script.

use super::{
    bomb::Bomb,
    controls::Controls,
    fighter::Fighter,
    horse::Horse,
    level,
    navigation::{Floor, Walkable, random_point},
    opponent::Opponent,
    player::Player,
    prelude::*,
    throng::{Kind, Throng},
};
use dollworks::equipment::{DroppedItem, EquipmentChange, EquipmentEvent};
use fyrox::{
    core::rand::{self, Rng, SeedableRng, rngs::StdRng},
    scene::navmesh::NavigationalMesh,
    script::{ScriptMessageContext, ScriptMessagePayload},
};

/// In seconds: how long a dropped item lies.
const LITTER_TIME: f32 = 45.0;

/// Keeps the arena full of opponents, keeps them out of each other, and lets one at a time attack. Put it on the navigation mesh.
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
    /// How many looks a crowd has. Those of one look share their meshes. With 0, each has its own.
    pub crowd_looks: InheritableVariable<u32>,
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
    #[component(include)]
    #[visit(skip)]
    #[reflect(hidden)]
    throng: Runtime<Throng>,
}

#[derive(Default)]
struct Run {
    random: Option<StdRng>,
    waiting: u32,
    since_refill: f32,
    since_attack: f32,
    /// The seeds of the crowd's looks, the next one first.
    looks: Vec<u64>,
    starts_anew: bool,
    is_truce: bool,
}

impl Default for Arena {
    fn default() -> Self {
        Self {
            opponent: None.into(),
            count: 10.into(),
            crowd: 50.into(),
            most: 210.into(),
            crowd_looks: 0.into(),
            refill_time: 3.0.into(),
            attack_time: 7.0.into(),
            attack_range: 10.0.into(),
            seed: 0.into(),
            opponents: Vec::new(),
            run: Runtime::default(),
            walkable: Walkable,
            throng: Runtime::default(),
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

    pub(super) fn contains(&self, place: Vec3) -> bool {
        self.throng.floor.height(place).is_some()
    }

    /// Clears the arena in its next update, and fills it again.
    pub(super) fn start_anew(&mut self) {
        self.run.starts_anew = true;
    }

    /// Nobody attacks during a truce.
    pub(super) fn set_truce(&mut self, is_truce: bool) {
        self.run.is_truce = is_truce;
    }

    fn clear(&mut self, graph: &mut Graph) {
        let is_litter = |node: &Node| {
            node.has_script::<Bomb>()
                || node.has_script::<DroppedItem>() && node.lifetime().is_some()
        };
        let litter: Vec<_> = graph
            .pair_iter()
            .filter(|(_, node)| is_litter(node))
            .map(|(node, _)| node)
            .collect();
        self.opponents
            .drain(..)
            .chain(litter)
            .for_each(|node| graph.remove_node(node));
        (self.run.waiting, self.run.since_attack) = (*self.count, 0.0);
    }

    /// It tries again on the next tick if the place is taken, or right beside the player.
    fn add_opponent(&mut self, ctx: &mut ScriptContext, player: Option<Vec3>, is_of_crowd: bool) {
        let seed = if *self.seed == 0 {
            rand::random()
        } else {
            *self.seed
        };
        let random = self
            .run
            .random
            .get_or_insert_with(|| StdRng::seed_from_u64(seed));
        let mesh = ctx
            .scene
            .graph
            .try_get_of_type::<NavigationalMesh>(ctx.handle)
            .ok();
        let mut places = (0..4).filter_map(|_| random_point(&mesh?.navmesh_ref(), random));
        let is_free = |place: &Vec3| {
            self.throng.has_room_at(*place)
                && player.is_none_or(|player| (player - place).norm() > 4.0)
        };
        let Some(place) = places.find(is_free) else {
            return;
        };
        let (seed, looks) = (random.r#gen(), &mut self.run.looks);
        let mut look = seed;
        if is_of_crowd && *self.crowd_looks > 0 {
            look = if looks.len() < *self.crowd_looks as usize {
                seed
            } else {
                looks.remove(0)
            };
            looks.push(look);
        }
        self.run.waiting -= 1;
        let Some(opponent) = spawn(ctx.scene, &self.opponent, place) else {
            return;
        };
        Opponent::roll(&mut ctx.scene.graph, opponent, seed, look);
        // One who holds a gun is animated on every tick, for the sake of its muzzle.
        if is_of_crowd && *self.crowd_looks > 0 {
            tell(
                &mut ctx.scene.graph,
                opponent,
                |manager: &mut EquipmentManager| manager.unequip(Slot::named("Weapon")),
            );
        }
        self.opponents.push(opponent);
    }

    fn gather_throng(&mut self, graph: &Graph) {
        self.throng.clear();
        let player = find::<Player>(graph).map(|(player, _)| (player, Kind::Driven));
        for (one, kind) in self
            .opponents
            .iter()
            .map(|&one| (one, Kind::Opponent))
            .chain(player)
        {
            match script::<RagdollController>(graph, one) {
                Some(own)
                    if matches!(own.state(), RagdollState::Falling | RagdollState::Frozen) =>
                {
                    self.throng.add(one, own.centre(graph), Kind::Lying);
                }
                _ => self.throng.add(one, place_of(graph, one), kind),
            }
        }
        if let Some((horse, _)) = find::<Horse>(graph) {
            Horse::ends(graph, horse)
                .into_iter()
                .for_each(|end| self.throng.add(horse, end, Kind::Driven));
        }
    }

    fn attack(&mut self, graph: &mut Graph, target: Vec3) {
        let can_throw = |&one: &Handle<Node>| {
            let way = target - place_of(graph, one);
            let sees = || {
                level::clear_distance(
                    graph,
                    place_of(graph, one) + Vec3::y() * 1.4,
                    way,
                    way.norm(),
                ) >= way.norm()
            };
            (4.0..*self.attack_range).contains(&way.norm()) && Fighter::is_up(graph, one) && sees()
        };
        if let Some(thrower) = self.opponents.iter().copied().find(can_throw) {
            tell(graph, thrower, |thrower: &mut Opponent| {
                thrower.throw_at(target)
            });
            self.run.since_attack = 0.0;
        }
    }
}

impl ScriptTrait for Arena {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        ctx.message_dispatcher
            .subscribe_to::<EquipmentEvent>(ctx.handle);
        self.run.waiting = self
            .count
            .saturating_sub(self.living(&ctx.scene.graph) as u32);
        let mesh = ctx
            .scene
            .graph
            .try_get_of_type::<NavigationalMesh>(ctx.handle);
        self.throng.floor = mesh
            .map(|mesh| Floor::of(&mesh.navmesh_ref()))
            .unwrap_or_default();
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        // The Ragdoll Budget removes old corpses.
        self.opponents.retain(|&one| graph.is_valid_handle(one));
        if std::mem::take(&mut self.run.starts_anew) {
            self.clear(graph);
        }
        let (living, run) = (self.living(graph) as u32, &mut *self.run);
        run.since_refill = if living + run.waiting < *self.count {
            run.since_refill + ctx.dt
        } else {
            0.0
        };
        if run.since_refill > *self.refill_time {
            (run.waiting, run.since_refill) = (run.waiting + 1, 0.0);
        }
        if Controls::now(graph).add_crowd {
            run.waiting = run.waiting.saturating_add(*self.crowd);
        }
        run.waiting = run.waiting.min(self.most.saturating_sub(living));

        let player = find::<Player>(graph)
            .map(|(player, _)| player)
            .filter(|&player| Fighter::is_up(graph, player));
        let player = player.map(|player| place_of(graph, player));
        let is_target =
            |player: &Vec3| !run.is_truce && self.throng.floor.height(*player).is_some();
        run.since_attack = player
            .filter(is_target)
            .map_or(0.0, |_| run.since_attack + ctx.dt);
        if let Some(target) =
            player.filter(|_| *self.attack_time > 0.0 && run.since_attack > *self.attack_time)
        {
            self.attack(graph, target);
        }
        self.gather_throng(graph);
        // One in a tick, so that a crowd causes no hitch.
        if self.run.waiting > 0 {
            self.add_opponent(ctx, player, living >= *self.count);
        }
        Ok(())
    }

    fn on_message(
        &mut self,
        message: &mut dyn ScriptMessagePayload,
        ctx: &mut ScriptMessageContext,
    ) -> GameResult {
        if let Some(EquipmentEvent {
            change: EquipmentChange::Dropped(_, item),
            ..
        }) = message.downcast_ref()
            && let Ok(item) = ctx.scene.graph.try_get_node_mut(*item)
        {
            item.set_lifetime(Some(LITTER_TIME));
        }
        Ok(())
    }
}
