//! The [`Arena`] script, which spawns the opponents and directs their attacks.
//!
//! A crowd is the opponents beyond the usual count, which a key adds. A look is a character's body
//! and outfit. The [`Throng`] is the grid of circles that keeps walking characters apart. `tell`
//! calls a closure with a node's script of the closure's type, and does nothing if there is none.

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

/// How long a dropped item lies before it is removed, in seconds.
const LITTER_SECONDS: f32 = 45.0;
/// How many random positions are tried for a new opponent in one tick.
const SPAWN_ATTEMPTS: usize = 4;
/// No opponent appears nearer to the player than this, in metres.
const MIN_SPAWN_DISTANCE: f32 = 4.0;
/// No opponent throws a bomb from nearer than this, in metres, to stay clear of most of the blast.
const MIN_ATTACK_DISTANCE: f32 = 4.0;
/// The height above its feet from which an opponent looks for the player, in metres.
const EYE_HEIGHT: f32 = 1.4;

/// Keeps the arena full of opponents, keeps them out of each other, and lets one at a time attack.
/// Put it on the navigation mesh.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a40c")]
#[visit(optional)]
pub struct Arena {
    /// The prefab of an opponent.
    pub opponent: InheritableVariable<Option<ModelResource>>,
    /// With fewer opponents alive than this, new ones come.
    pub count: InheritableVariable<u32>,
    /// How many opponents the crowd key adds.
    pub crowd: InheritableVariable<u32>,
    /// The most opponents that are ever alive at once.
    pub most: InheritableVariable<u32>,
    /// How many looks a crowd has. Opponents with the same look share their meshes. With 0, each
    /// has a different look.
    pub crowd_looks: InheritableVariable<u32>,
    /// The seconds until a dead opponent is replaced.
    #[reflect(min_value = 0.0, step = 0.5)]
    pub refill_time: InheritableVariable<f32>,
    /// The seconds between two bombs at the player. With 0, nobody attacks.
    #[reflect(min_value = 0.0, step = 0.5)]
    pub attack_time: InheritableVariable<f32>,
    /// How near an opponent must be to throw a bomb, in metres.
    #[reflect(min_value = 0.0, step = 1.0)]
    pub attack_range: InheritableVariable<f32>,
    /// The random seed. Any number but 0 gives the same opponents on every run.
    pub seed: InheritableVariable<u64>,
    /// The opponents that the arena has spawned, living and dead.
    #[reflect(hidden)]
    opponents: Vec<Handle<Node>>,
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    state: Runtime<ArenaState>,
    // Other scripts find these two as components. `walkable` marks this node as the mesh to plan
    // paths on.
    #[component(include)]
    #[visit(skip)]
    #[reflect(hidden)]
    walkable: Walkable,
    #[component(include)]
    #[visit(skip)]
    #[reflect(hidden)]
    throng: Runtime<Throng>,
}

/// What an [`Arena`] works out while the game runs.
#[derive(Default)]
struct ArenaState {
    /// Seeded when the first opponent is spawned.
    random: Option<StdRng>,
    /// How many opponents are still to be spawned.
    pending_spawns: u32,
    /// For how long the arena has been short of opponents, since it last asked for one.
    seconds_since_refill: f32,
    /// For how long the player has been open to attack, since the last bomb.
    seconds_since_attack: f32,
    /// The seeds of the crowd's looks, the next one first.
    look_seeds: Vec<u64>,
    wants_restart: bool,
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
            state: Runtime::default(),
            walkable: Walkable,
            throng: Runtime::default(),
        }
    }
}

impl Arena {
    /// Returns the opponents that the arena has spawned, living and dead.
    pub fn opponents(&self) -> &[Handle<Node>] {
        &self.opponents
    }

    /// Counts the opponents that are alive.
    pub fn living(&self, graph: &Graph) -> usize {
        self.opponents
            .iter()
            .filter_map(|&opponent| script::<Fighter>(graph, opponent))
            .filter(|fighter| !fighter.is_dead())
            .count()
    }

    /// Returns whether a position is over the navigation mesh.
    pub(super) fn contains(&self, position: Vec3) -> bool {
        self.throng.floor.height(position).is_some()
    }

    /// Clears the arena in its next update, and fills it again.
    pub(super) fn start_anew(&mut self) {
        self.state.wants_restart = true;
    }

    /// Starts or ends a truce, during which nobody attacks.
    pub(super) fn set_truce(&mut self, is_truce: bool) {
        self.state.is_truce = is_truce;
    }

    /// Removes all opponents, bombs and the items dropped in play, and asks for new opponents.
    fn clear(&mut self, graph: &mut Graph) {
        // `on_message` gives a lifetime to each item that is dropped in play.
        let is_litter = |node: &Node| {
            node.has_script::<Bomb>()
                || (node.has_script::<DroppedItem>() && node.lifetime().is_some())
        };
        let litter: Vec<_> = graph
            .pair_iter()
            .filter(|(_, node)| is_litter(node))
            .map(|(handle, _)| handle)
            .collect();
        for node in self.opponents.drain(..).chain(litter) {
            graph.remove_node(node);
        }

        self.state.pending_spawns = *self.count;
        self.state.seconds_since_attack = 0.0;
    }

    /// Asks for opponents to replace the dead, and for a crowd when its key is pressed.
    fn request_spawns(&mut self, graph: &Graph, living: u32, dt: f32) {
        let state = &mut *self.state;
        if living + state.pending_spawns < *self.count {
            state.seconds_since_refill += dt;
        } else {
            state.seconds_since_refill = 0.0;
        }
        if state.seconds_since_refill > *self.refill_time {
            state.pending_spawns += 1;
            state.seconds_since_refill = 0.0;
        }

        if Controls::now(graph).add_crowd {
            state.pending_spawns = state.pending_spawns.saturating_add(*self.crowd);
        }
        state.pending_spawns = state.pending_spawns.min(self.most.saturating_sub(living));
    }

    /// Spawns one opponent. If no free position turns up, the spawn stays pending.
    fn add_opponent(
        &mut self,
        ctx: &mut ScriptContext,
        player_position: Option<Vec3>,
        is_of_crowd: bool,
    ) {
        let arena_seed = if *self.seed == 0 {
            rand::random()
        } else {
            *self.seed
        };
        let random = self
            .state
            .random
            .get_or_insert_with(|| StdRng::seed_from_u64(arena_seed));
        let graph = &ctx.scene.graph;
        let Ok(mesh) = graph.try_get_of_type::<NavigationalMesh>(ctx.handle) else {
            return;
        };
        let Some(position) = find_spawn_position(mesh, &self.throng, player_position, random)
        else {
            return;
        };

        let seed: u64 = random.r#gen();
        let shares_look = is_of_crowd && *self.crowd_looks > 0;
        let look_seed = if shares_look {
            self.next_crowd_look(seed)
        } else {
            seed
        };

        self.state.pending_spawns -= 1;
        let Some(opponent) = spawn(ctx.scene, &self.opponent, position) else {
            return;
        };
        let graph = &mut ctx.scene.graph;
        Opponent::randomize(graph, opponent, seed, look_seed);
        // Only an opponent that shares a look is disarmed, so with `crowd_looks` at 0 a crowd keeps
        // its weapons. A character with a gun is animated on every tick, for its muzzle.
        if shares_look {
            tell(graph, opponent, |manager: &mut EquipmentManager| {
                manager.unequip(Slot::named("Weapon"))
            });
        }
        self.opponents.push(opponent);
    }

    /// Returns `new_seed` until the crowd has enough looks, and from then on each look in turn.
    fn next_crowd_look(&mut self, new_seed: u64) -> u64 {
        let look_seeds = &mut self.state.look_seeds;
        let look_seed = if look_seeds.len() < *self.crowd_looks as usize {
            new_seed
        } else {
            look_seeds.remove(0)
        };
        look_seeds.push(look_seed);
        look_seed
    }

    /// Tells the throng where the opponents, the player and the horse are in this tick.
    fn gather_throng(&mut self, graph: &Graph) {
        self.throng.clear();

        let opponents = self.opponents.iter().map(|&node| (node, Kind::Opponent));
        // `Driven` is a body that the physics moves, and that opponents give way to.
        let player = find::<Player>(graph).map(|(node, _)| (node, Kind::Driven));
        for (character, kind) in opponents.chain(player) {
            // A frozen ragdoll has come to rest, and has no physics any more.
            let fallen = script::<RagdollController>(graph, character).filter(|ragdoll| {
                matches!(
                    ragdoll.state(),
                    RagdollState::Falling | RagdollState::Frozen
                )
            });
            match fallen {
                Some(ragdoll) => self
                    .throng
                    .add(character, ragdoll.centre(graph), Kind::Lying),
                None => self.throng.add(character, place_of(graph, character), kind),
            }
        }

        if let Some((horse, _)) = find::<Horse>(graph) {
            for position in Horse::chest_and_rump(graph, horse) {
                self.throng.add(horse, position, Kind::Driven);
            }
        }
    }

    /// Has an opponent throw a bomb, once the player has been open to attack for long enough.
    fn update_attacks(&mut self, graph: &mut Graph, player_position: Option<Vec3>, dt: f32) {
        let is_open_to_attack =
            !self.state.is_truce && player_position.is_some_and(|position| self.contains(position));
        if is_open_to_attack {
            self.state.seconds_since_attack += dt;
        } else {
            self.state.seconds_since_attack = 0.0;
        }

        let is_due = *self.attack_time > 0.0 && self.state.seconds_since_attack > *self.attack_time;
        if is_due
            && let Some(target) = player_position
            && let Some(thrower) = self.find_thrower(graph, target)
        {
            tell(graph, thrower, |opponent: &mut Opponent| {
                opponent.throw_at(target)
            });
            self.state.seconds_since_attack = 0.0;
        }
    }

    /// Returns the first opponent who is on its feet, in range of `target`, and can see it.
    fn find_thrower(&self, graph: &Graph, target: Vec3) -> Option<Handle<Node>> {
        self.opponents.iter().copied().find(|&opponent| {
            let feet = place_of(graph, opponent);
            let eyes = feet + Vec3::y() * EYE_HEIGHT;
            let to_target = target - feet;
            let distance = to_target.norm();
            (MIN_ATTACK_DISTANCE..*self.attack_range).contains(&distance)
                && Fighter::is_up(graph, opponent)
                && level::clear_distance(graph, eyes, to_target, distance) >= distance
        })
    }
}

/// Tries a few random points on the mesh, and returns the first that is free and not right beside
/// the player.
fn find_spawn_position(
    mesh: &NavigationalMesh,
    throng: &Throng,
    player_position: Option<Vec3>,
    random: &mut StdRng,
) -> Option<Vec3> {
    for _ in 0..SPAWN_ATTEMPTS {
        let Some(position) = random_point(&mesh.navmesh_ref(), random) else {
            continue;
        };
        let is_away_from_player =
            player_position.is_none_or(|player| (player - position).norm() > MIN_SPAWN_DISTANCE);
        if throng.has_room_at(position) && is_away_from_player {
            return Some(position);
        }
    }
    None
}

impl ScriptTrait for Arena {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        ctx.message_dispatcher
            .subscribe_to::<EquipmentEvent>(ctx.handle);

        let graph = &ctx.scene.graph;
        let living = self.living(graph) as u32;
        self.state.pending_spawns = self.count.saturating_sub(living);
        self.throng.floor = graph
            .try_get_of_type::<NavigationalMesh>(ctx.handle)
            .map(|mesh| Floor::of(&mesh.navmesh_ref()))
            .unwrap_or_default();
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        // The Ragdoll Budget removes old corpses.
        self.opponents
            .retain(|&opponent| graph.is_valid_handle(opponent));
        if std::mem::take(&mut self.state.wants_restart) {
            self.clear(graph);
        }

        let living = self.living(graph) as u32;
        self.request_spawns(graph, living, ctx.dt);

        // A player who is down is not attacked.
        let player_position = find::<Player>(graph)
            .filter(|&(player, _)| Fighter::is_up(graph, player))
            .map(|(player, _)| place_of(graph, player));
        self.update_attacks(graph, player_position, ctx.dt);
        self.gather_throng(graph);

        // Only one opponent is spawned in a tick, so that a crowd causes no hitch.
        if self.state.pending_spawns > 0 {
            let is_of_crowd = living >= *self.count;
            self.add_opponent(ctx, player_position, is_of_crowd);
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
            item.set_lifetime(Some(LITTER_SECONDS));
        }
        Ok(())
    }
}
