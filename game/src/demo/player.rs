//! The [`Player`] script: walking, riding, looting, dragging and respawning.
//!
//! The intent is the player's commands for one tick. The capsule is the rigid body that is the
//! character's parent, which the `Walker` drives. A mark is a spot that the dressing room makes the
//! player stand on.
//!
//! `tell` calls a closure with one node's script, and `tell_first` with the scene's first script of
//! that type. Both do nothing if there is no such script. `ease(rate, dt)` is the fraction of the
//! way to a goal to cover in one tick, for exponential smoothing. `place_of` is a node's position
//! in the world, and `flat` sets a vector's Y to 0.

use super::{
    acting::Motion, animator::Animator, camera::GameCamera, controls::Controls, dragging::Drag,
    fighter::Fighter, gun::Gun, horse::Horse, intent::Intent, level, loot, prelude::*,
    steps::Steps, throng::Throng,
};
use dollworks::equipment::DroppedItem;
use fyrox::asset::manager::ResourceManager;

/// How quickly the player turns to face its direction, per second.
const TURN_RATE: f32 = 14.0;
/// A player who drags a corpse moves at this many times the walking speed.
const DRAG_SPEED_FACTOR: f32 = 1.5;
/// The speed towards a mark for each metre that is left, per second. It slows the last steps.
const MARK_APPROACH_RATE: f32 = 5.0;
/// This near to a mark, the player turns to the mark's direction, in metres.
const MARK_RADIUS: f32 = 0.15;
/// A player below this height has fallen out of the world, and respawns, in metres.
const MIN_HEIGHT: f32 = -30.0;

/// Moves the player by the intent. Put it on the character, under a capsule.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a406")]
#[visit(optional)]
pub struct Player {
    /// The speed of walking, and of moving while aiming, in metres per second.
    #[reflect(min_value = 0.0, max_value = 30.0, step = 0.1)]
    pub walk_speed: InheritableVariable<f32>,
    /// The speed of running, in metres per second.
    #[reflect(min_value = 0.0, max_value = 30.0, step = 0.1)]
    pub run_speed: InheritableVariable<f32>,
    /// The upward speed of a jump, in metres per second.
    #[reflect(min_value = 0.0, max_value = 30.0, step = 0.1)]
    pub jump_speed: InheritableVariable<f32>,
    /// How near a corpse, a dropped item or a horse must be to be used, in metres.
    #[reflect(min_value = 0.0, step = 0.1)]
    pub reach: InheritableVariable<f32>,
    /// The slots that are taken from a corpse.
    pub loot: InheritableVariable<Vec<Slot>>,

    /// Where the player comes back. If unassigned, at the scene's origin.
    pub respawn_point: InheritableVariable<Handle<Node>>,
    /// The seconds from a death until the player comes back.
    #[reflect(min_value = 0.0, step = 0.5)]
    pub respawn_time: InheritableVariable<f32>,
    /// The horse that is being ridden, if any.
    #[reflect(hidden)]
    horse: Handle<Node>,
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    state: Runtime<PlayerState>,
}

/// What the interact key would do now.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Offer {
    /// Take clothes from this corpse.
    Loot(Handle<Node>),
    /// Get on this horse.
    Mount(Handle<Node>),
    /// Get off the horse.
    Dismount,
    /// Pick up this dropped item.
    PickUp(Handle<Node>),
}

/// A spot that the player is made to stand on.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    /// Where to stand, in the world.
    pub position: Vec3,
    /// The direction to face there.
    pub facing: Vec3,
}

/// An offer, and the slot that it would take from a corpse.
struct Candidate {
    offer: Offer,
    slot: Option<Slot>,
}

/// A dropped item that the equipment manager has been asked to pick up.
struct PendingPickUp {
    item: Handle<Node>,
    /// The seconds that the item had left to lie, to give back if it is refused.
    lifetime: Option<f32>,
}

/// What a [`Player`] works out while the game runs.
#[derive(Default)]
struct PlayerState {
    walker: Walker,
    steps: Steps,
    mark: Option<Mark>,
    /// The node that the player is to be put at.
    destination: Option<Handle<Node>>,
    offer: Option<Offer>,
    /// The slot that the offer would take from a corpse.
    slot_to_loot: Option<Slot>,
    /// Which of the offers in reach the next-item key has chosen.
    offer_index: usize,
    has_several_offers: bool,
    /// The nearest corpse in reach.
    nearest_corpse: Option<Handle<Node>>,
    drag: Option<Drag>,
    pick_up: Option<PendingPickUp>,
}

impl Default for Player {
    fn default() -> Self {
        Self {
            walk_speed: 1.1.into(),
            run_speed: 3.9.into(),
            jump_speed: 5.2.into(),
            reach: 1.9.into(),
            loot: Vec::from(["Cloth", "Pants", "Shoes", "Hat", "Eyes", "Back"].map(Slot::named))
                .into(),

            respawn_point: Handle::NONE.into(),
            respawn_time: 4.0.into(),
            horse: Handle::NONE,
            state: Runtime::default(),
        }
    }
}

impl Player {
    /// Returns what the interact key would do now, if anything.
    pub fn offer(&self) -> Option<Offer> {
        self.state.offer
    }

    /// Returns whether the player is on the horse.
    pub fn is_riding(&self) -> bool {
        self.horse.is_some()
    }

    /// Returns whether the player has hold of a corpse.
    pub fn is_dragging(&self) -> bool {
        self.state.drag.is_some()
    }

    /// Returns whether the next-item key would change the offer.
    pub(super) fn has_more_offers(&self) -> bool {
        self.state.offer.is_some() && self.state.has_several_offers && !self.is_riding()
    }

    /// Returns whether a corpse is in reach.
    pub(super) fn can_drag(&self) -> bool {
        self.state.nearest_corpse.is_some()
    }

    /// Returns the slot that [`Offer::Loot`] would empty.
    pub(super) fn slot_to_loot(&self) -> Option<&Slot> {
        self.state.slot_to_loot.as_ref()
    }

    /// Teleports the player to a node within a few ticks, alive and on foot.
    pub(super) fn send_to(&mut self, point: Handle<Node>) {
        self.state.destination = Some(point);
    }

    /// Returns whether the player has been sent somewhere, and has yet to arrive.
    pub(super) fn is_on_its_way(&self) -> bool {
        self.state.destination.is_some()
    }

    /// Makes the player walk to a mark and ignore the intent, until it is given `None`.
    pub(super) fn stand_on(&mut self, mark: Option<Mark>) {
        self.state.mark = mark;
    }

    fn has_mark(&self) -> bool {
        self.state.mark.is_some()
    }

    fn update_camera_and_gun(&self, graph: &mut Graph, player: Handle<Node>) {
        tell_first(graph, |camera: &mut GameCamera| {
            camera.follow(player, self.is_riding())
        });
        tell(graph, player, |gun: &mut Gun| gun.holster(self.has_mark()));
    }

    /// Moves a character and its capsule to a node at once, facing as the node does.
    pub(super) fn put_at(graph: &mut Graph, character: Handle<Node>, point: Handle<Node>) {
        let capsule = graph[character].parent();
        let position = place_of(graph, point);
        let ahead = walker::facing(graph, point);
        graph[capsule]
            .local_transform_mut()
            .set_position(position)
            .set_rotation(Quat::identity());
        let whole_turn = 1.0;
        walker::turn_towards(graph, character, ahead, whole_turn);
    }

    /// Lists the offers in reach: the loot of the nearest corpse that has any, a dropped item, and
    /// the horse. `corpses` are those in reach, the nearest first.
    fn list_offers(
        &self,
        graph: &Graph,
        position: Vec3,
        corpses: &[Handle<Node>],
    ) -> Vec<Candidate> {
        let mut candidates = Vec::new();

        let lootable = corpses
            .iter()
            .map(|&corpse| (corpse, loot::filled_slots(graph, corpse, &self.loot)))
            .find(|(_, slots)| !slots.is_empty());
        if let Some((corpse, slots)) = lootable {
            for slot in slots {
                candidates.push(Candidate {
                    offer: Offer::Loot(corpse),
                    slot: Some(slot),
                });
            }
        }

        if let Some(item) = DroppedItem::nearest(graph, position, *self.reach)
            && self.state.pick_up.is_none()
        {
            candidates.push(Candidate {
                offer: Offer::PickUp(item),
                slot: None,
            });
        }

        if let Some((horse, _)) = find::<Horse>(graph)
            && (place_of(graph, horse) - position).norm() < *self.reach
        {
            candidates.push(Candidate {
                offer: Offer::Mount(horse),
                slot: None,
            });
        }
        candidates
    }

    /// Decides what the interact key would do. `wants_next` steps on to the next offer in reach.
    fn choose_offer(&mut self, graph: &Graph, player: Handle<Node>, wants_next: bool) {
        if self.is_riding() || self.is_dragging() {
            self.state.offer = self.is_riding().then_some(Offer::Dismount);
            self.state.nearest_corpse = None;
            return;
        }

        let position = place_of(graph, player);
        let corpses = loot::corpses(graph, position, *self.reach);
        let candidates = self.list_offers(graph, position, &corpses);

        // The choice starts again from the first offer when another corpse becomes the nearest.
        let state = &mut *self.state;
        let nearest_corpse = corpses.first().copied();
        if state.nearest_corpse != nearest_corpse {
            state.offer_index = 0;
        } else if wants_next {
            state.offer_index += 1;
        }
        state.offer_index %= candidates.len().max(1);
        state.nearest_corpse = nearest_corpse;
        state.has_several_offers = candidates.len() > 1;

        let chosen = candidates.into_iter().nth(state.offer_index);
        state.offer = chosen.as_ref().map(|candidate| candidate.offer);
        state.slot_to_loot = chosen.and_then(|candidate| candidate.slot);
    }

    /// Does what the interact key offers.
    fn take_offer(&mut self, graph: &mut Graph, player: Handle<Node>, resources: &ResourceManager) {
        match self.state.offer {
            Some(Offer::Loot(corpse)) => {
                if let Some(slot) = &self.state.slot_to_loot {
                    loot::take(graph, corpse, player, slot, resources);
                }
            }
            Some(Offer::PickUp(item)) => self.start_pick_up(graph, player, item),
            Some(Offer::Mount(horse)) => {
                self.horse = horse;
                Horse::mount(graph, horse, player);
            }
            Some(Offer::Dismount) => {
                let horse = std::mem::take(&mut self.horse);
                let steps_down = true;
                Horse::dismount(graph, horse, player, steps_down);
            }
            None => {}
        }

        if matches!(self.state.offer, Some(Offer::Loot(_) | Offer::PickUp(_))) {
            tell(graph, player, |animator: &mut Animator| {
                animator.gesture("loot")
            });
        }
    }

    fn start_pick_up(&mut self, graph: &mut Graph, player: Handle<Node>, item: Handle<Node>) {
        // A pick-up waits for earlier requests. With no lifetime, the item stays until then.
        let lifetime = graph[item].lifetime();
        self.state.pick_up = Some(PendingPickUp { item, lifetime });
        graph[item].set_lifetime(None);
        tell(graph, player, |manager: &mut EquipmentManager| {
            manager.pick_up(item)
        });
    }

    /// Ends a pick-up once the manager is done. An item that was refused gets its lifetime back.
    fn finish_pick_up(&mut self, graph: &mut Graph, player: Handle<Node>) {
        let is_done =
            script::<EquipmentManager>(graph, player).is_none_or(EquipmentManager::is_ready);
        if is_done
            && let Some(pick_up) = self.state.pick_up.take()
            && let Ok(item) = graph.try_get_node_mut(pick_up.item)
        {
            item.set_lifetime(pick_up.lifetime);
        }
    }

    /// Pulls the corpse that is held. The drag key takes hold of one, or lets go.
    fn update_drag(&mut self, graph: &mut Graph, player: Handle<Node>, is_key_pressed: bool) {
        if let Some(drag) = self.state.drag {
            if is_key_pressed || self.has_mark() {
                self.let_go(graph);
                return;
            }
            let still_holds = drag.pull(graph, player);
            if !still_holds {
                self.let_go(graph);
            }
        } else if is_key_pressed && let Some(corpse) = self.state.nearest_corpse {
            self.state.drag = Drag::begin(graph, corpse, place_of(graph, player));
        }
    }

    fn let_go(&mut self, graph: &mut Graph) {
        if let Some(drag) = self.state.drag.take() {
            drag.end(graph);
        }
    }

    /// Moves the player on foot or steers the horse, and returns the motion to animate.
    fn update_movement(
        &mut self,
        graph: &mut Graph,
        player: Handle<Node>,
        intent: Intent,
        dt: f32,
    ) -> Motion {
        let view_direction =
            find::<GameCamera>(graph).map_or(Vec3::z(), |(_, camera)| camera.direction());
        let ahead = math::direction(flat(view_direction)).unwrap_or(Vec3::z());
        let is_aiming = script::<Gun>(graph, player).is_some_and(Gun::is_raised);
        let aim_pitch = is_aiming.then_some(view_direction.y.asin());
        let movement = world_movement(intent.walk, ahead, is_aiming);

        if self.is_riding() {
            tell(graph, self.horse, |horse: &mut Horse| {
                horse.urge(movement, intent.slowly, intent.jump)
            });
            return Motion {
                riding: true,
                aim_pitch,
                ..Motion::default()
            };
        }

        let mut velocity = movement * self.speed(intent.slowly || is_aiming);
        let mut facing = if is_aiming { ahead } else { movement };
        if let Some(mark) = self.state.mark {
            let to_mark = flat(mark.position - place_of(graph, player));
            velocity = (to_mark * MARK_APPROACH_RATE).cap_magnitude(*self.walk_speed);
            facing = if to_mark.norm() > MARK_RADIUS {
                to_mark
            } else {
                mark.facing
            };
        }
        let jump_speed = if intent.jump { *self.jump_speed } else { 0.0 };

        // `level::FLOORS` is the mask of the collision groups that characters walk on and into.
        let state = &mut *self.state;
        state
            .walker
            .walk(graph, player, velocity, jump_speed, level::FLOORS, dt);
        let position = place_of(graph, player);
        // Keep the player from walking into an opponent.
        Throng::hold_back(graph, player, position, dt);
        // Play the sound "step" whenever one of these bones lands.
        let feet = ["LeftFoot", "RightFoot"];
        state
            .steps
            .listen(graph, player, feet, &state.walker, "step");
        walker::turn_towards(graph, player, facing, ease(TURN_RATE, dt));

        if movement != Vec3::zeros() || intent.jump {
            tell(graph, player, Animator::end_gesture);
        }
        Motion {
            velocity: state.walker.velocity,
            airborne: state.walker.airborne,
            riding: false,
            aim_pitch,
        }
    }

    /// Returns the top speed on foot, in metres per second.
    fn speed(&self, is_walking: bool) -> f32 {
        if is_walking {
            *self.walk_speed
        } else if self.is_dragging() {
            DRAG_SPEED_FACTOR * *self.walk_speed
        } else {
            *self.run_speed
        }
    }

    /// Sends the player to the respawn point, some time after a death or a fall out of the world.
    fn respawn_if_due(&mut self, graph: &Graph, player: Handle<Node>) {
        let seconds_dead = script::<Fighter>(graph, player).map_or(0.0, Fighter::seconds_dead);
        let is_due = seconds_dead > *self.respawn_time || place_of(graph, player).y < MIN_HEIGHT;
        if is_due && !self.is_on_its_way() {
            self.send_to(*self.respawn_point);
        }
    }

    /// Runs a tick in which the player is down, or is being sent somewhere.
    fn update_without_control(&mut self, graph: &mut Graph, player: Handle<Node>, dt: f32) {
        if self.is_riding() {
            let horse = std::mem::take(&mut self.horse);
            let steps_down = false;
            Horse::dismount(graph, horse, player, steps_down);
        }
        self.let_go(graph);
        self.state.offer = None;
        self.state.nearest_corpse = None;
        self.state.walker = Walker::default();

        // After a dismount, the capsule stays under the horse until the next update of the Bone
        // Attachment that held it in the saddle.
        let is_carried =
            math::ancestors(graph, player).any(|node| graph[node].has_script::<Horse>());
        if is_carried {
            return;
        }

        if let Some(point) = self.state.destination.take() {
            Fighter::revive(graph, player);
            Self::put_at(graph, player, point);
            let ahead = walker::facing(graph, player);
            tell_first(graph, |camera: &mut GameCamera| camera.swing_to(ahead));
            return;
        }

        // While the player gets up, the walker must hold the capsule above the floor again.
        let is_getting_up = script::<RagdollController>(graph, player).is_some_and(|ragdoll| {
            matches!(
                ragdoll.state(),
                RagdollState::Alive | RagdollState::GettingUp
            )
        });
        if is_getting_up {
            let no_jump = 0.0;
            self.state
                .walker
                .walk(graph, player, Vec3::zeros(), no_jump, level::FLOORS, dt);
        }
    }
}

/// Turns the walk input, which is relative to the camera, into a world vector of length 1 or less.
fn world_movement(walk: Vec2, ahead: Vec3, is_aiming: bool) -> Vec3 {
    // A blend of the forward and the sideways clip is slower than either. So while aiming, the
    // input is limited to a diamond (|x| + |y| <= 1) and not to a circle.
    let length = if is_aiming {
        walk.abs().sum()
    } else {
        walk.norm()
    };
    let limited = walk / length.max(1.0);
    let right = ahead.cross(&Vec3::y());
    ahead * limited.y + right * limited.x
}

impl ScriptTrait for Player {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        self.update_camera_and_gun(&mut ctx.scene.graph, ctx.handle);
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        let player = ctx.handle;
        self.update_camera_and_gun(graph, player);
        self.finish_pick_up(graph, player);
        self.respawn_if_due(graph, player);

        if self.is_on_its_way() || !Fighter::is_up(graph, player) {
            self.update_without_control(graph, player, ctx.dt);
            return Ok(());
        }

        let intent = if self.has_mark() {
            Intent::default()
        } else {
            Controls::now(graph)
        };
        self.choose_offer(graph, player, intent.next_item);
        self.update_drag(graph, player, intent.drag && !intent.interact);

        let motion = self.update_movement(graph, player, intent, ctx.dt);
        tell(graph, player, |animator: &mut Animator| {
            animator.set_motion(motion)
        });

        if intent.interact {
            self.take_offer(graph, player, ctx.resource_manager);
        }
        Ok(())
    }
}
