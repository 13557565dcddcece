//! The [`Player`] script.

use super::{
    acting::Motion, animator::Animator, camera::GameCamera, controls::Controls, dragging::Drag,
    fighter::Fighter, gun::Gun, horse::Horse, intent::Intent, level, loot, prelude::*,
    steps::Steps, throng::Throng,
};
use dollworks::equipment::DroppedItem;
use fyrox::asset::manager::ResourceManager;

/// Moves the player by the intent. Put it on the character, under a capsule.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a406")]
#[visit(optional)]
pub struct Player {
    /// In metres per second, also while aiming.
    #[reflect(min_value = 0.0, max_value = 30.0, step = 0.1)]
    pub walk_speed: InheritableVariable<f32>,
    /// In metres per second.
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
    /// Whether the interact key takes one of those items, and not all.
    pub loots_singly: InheritableVariable<bool>,
    /// Where the player comes back. If unassigned, at the scene's origin.
    pub respawn_point: InheritableVariable<Handle<Node>>,
    /// The seconds from a death until then.
    #[reflect(min_value = 0.0, step = 0.5)]
    pub respawn_time: InheritableVariable<f32>,
    #[reflect(hidden)]
    horse: Handle<Node>,
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Run>,
}

/// What the interact key would do now.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Offer {
    Loot(Handle<Node>),
    Mount(Handle<Node>),
    Dismount,
    PickUp(Handle<Node>),
}

#[derive(Default)]
struct Run {
    walker: Walker,
    offer: Option<Offer>,
    mark: Option<(Vec3, Vec3)>,
    steps: Steps,
    /// The slots that the offer would empty.
    wanted: Vec<Slot>,
    /// How many offers have been passed over, and whether there is another.
    passed: usize,
    has_more: bool,
    /// The nearest, if any is in reach.
    corpse: Option<Handle<Node>>,
    drag: Option<Drag>,
    sent_to: Option<Handle<Node>>,
    /// The item that is being picked up, and the lifetime that it had.
    taking: Option<(Handle<Node>, Option<f32>)>,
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
            loots_singly: false.into(),
            respawn_point: Handle::NONE.into(),
            respawn_time: 4.0.into(),
            horse: Handle::NONE,
            run: Runtime::default(),
        }
    }
}

impl Player {
    pub fn offer(&self) -> Option<Offer> {
        self.run.offer
    }

    pub fn is_riding(&self) -> bool {
        self.horse.is_some()
    }

    pub fn is_dragging(&self) -> bool {
        self.run.drag.is_some()
    }

    pub(super) fn has_more_offers(&self) -> bool {
        self.run.offer.is_some() && self.run.has_more && !self.is_riding()
    }

    pub(super) fn can_drag(&self) -> bool {
        self.run.corpse.is_some()
    }

    /// The slots that [`Offer::Loot`] would empty.
    pub(super) fn wanted(&self) -> &[Slot] {
        &self.run.wanted
    }

    /// Puts it there alive and on foot, within a few ticks.
    pub(super) fn send_to(&mut self, point: Handle<Node>) {
        self.run.sent_to = Some(point);
    }

    pub(super) fn is_on_its_way(&self) -> bool {
        self.run.sent_to.is_some()
    }

    /// With a place and a direction, the player walks there, faces that way, and ignores the intent.
    pub(super) fn stand_on(&mut self, mark: Option<(Vec3, Vec3)>) {
        self.run.mark = mark;
    }

    fn is_led(&self) -> bool {
        self.run.mark.is_some()
    }

    fn tell_camera_and_gun(&self, graph: &mut Graph, me: Handle<Node>) {
        tell_first(graph, |camera: &mut GameCamera| {
            camera.follow(me, self.is_riding())
        });
        tell(graph, me, |gun: &mut Gun| gun.holster(self.is_led()));
    }

    pub(super) fn put_at(graph: &mut Graph, character: Handle<Node>, point: Handle<Node>) {
        let (capsule, place, ahead) = (
            graph[character].parent(),
            place_of(graph, point),
            walker::facing(graph, point),
        );
        graph[capsule]
            .local_transform_mut()
            .set_position(place)
            .set_rotation(Quat::identity());
        walker::turn(graph, character, ahead, 1.0);
    }

    /// The next-item key steps through all that the nearest corpse wears, a dropped item, and the horse.
    fn find_offer(&mut self, graph: &Graph, me: Handle<Node>, wants_next: bool) {
        if self.is_riding() || self.is_dragging() {
            (self.run.offer, self.run.corpse) = (self.is_riding().then_some(Offer::Dismount), None);
            return;
        }
        let here = place_of(graph, me);
        let corpses = loot::corpses(graph, here, *self.reach);
        let left = corpses
            .iter()
            .map(|&corpse| (corpse, loot::left_on(graph, corpse, &self.loot)));
        let mut offers = Vec::new();
        if let Some((corpse, slots)) = left.into_iter().find(|own| !own.1.is_empty()) {
            let at_once = if *self.loots_singly { 1 } else { slots.len() };
            offers.extend(
                slots
                    .chunks(at_once)
                    .map(|slots| (Offer::Loot(corpse), slots.to_vec())),
            );
        }
        let item =
            DroppedItem::nearest(graph, here, *self.reach).filter(|_| self.run.taking.is_none());
        offers.extend(item.map(|item| (Offer::PickUp(item), Vec::new())));
        let horse = find::<Horse>(graph)
            .filter(|&(horse, _)| (place_of(graph, horse) - here).norm() < *self.reach);
        offers.extend(horse.map(|(horse, _)| (Offer::Mount(horse), Vec::new())));

        let run = &mut *self.run;
        let is_same = std::mem::replace(&mut run.corpse, corpses.first().copied()) == run.corpse;
        run.passed = if is_same {
            (run.passed + usize::from(wants_next)) % offers.len().max(1)
        } else {
            0
        };
        run.has_more = offers.len() > 1;
        let (offer, wanted) = offers.into_iter().nth(run.passed).unzip();
        (run.offer, run.wanted) = (offer, wanted.unwrap_or_default());
    }

    fn take_offer(&mut self, graph: &mut Graph, me: Handle<Node>, resources: &ResourceManager) {
        match self.run.offer {
            Some(Offer::Loot(corpse)) => loot::take(graph, corpse, me, &self.run.wanted, resources),
            Some(Offer::PickUp(item)) => {
                // A pick-up waits for earlier requests. With no lifetime, the item stays until then.
                self.run.taking = Some((item, graph[item].lifetime()));
                graph[item].set_lifetime(None);
                tell(graph, me, |manager: &mut EquipmentManager| {
                    manager.pick_up(item)
                })
            }
            Some(Offer::Mount(horse)) => {
                self.horse = horse;
                Horse::mount(graph, horse, me);
            }
            Some(Offer::Dismount) => {
                Horse::dismount(graph, std::mem::take(&mut self.horse), me, true)
            }
            None => {}
        }
        if matches!(self.run.offer, Some(Offer::Loot(_) | Offer::PickUp(_))) {
            tell(graph, me, |animator: &mut Animator| {
                animator.gesture("loot")
            });
        }
    }

    /// An item that was refused gets its lifetime back.
    fn end_taking(&mut self, graph: &mut Graph, me: Handle<Node>) {
        let is_done = script::<EquipmentManager>(graph, me).is_none_or(EquipmentManager::is_ready);
        if let Some((item, lifetime)) = self.run.taking.take_if(|_| is_done)
            && let Ok(item) = graph.try_get_node_mut(item)
        {
            item.set_lifetime(lifetime);
        }
    }

    fn drag(&mut self, graph: &mut Graph, me: Handle<Node>, is_pressed: bool) {
        match self.run.drag {
            Some(drag) if is_pressed || self.is_led() || !drag.pull(graph, me) => {
                self.let_go(graph)
            }
            None if is_pressed => {
                self.run.drag = self
                    .run
                    .corpse
                    .and_then(|corpse| Drag::begin(graph, corpse, place_of(graph, me)));
            }
            _ => {}
        }
    }

    fn let_go(&mut self, graph: &mut Graph) {
        self.run
            .drag
            .take()
            .into_iter()
            .for_each(|drag| drag.end(graph));
    }

    fn step(&mut self, graph: &mut Graph, me: Handle<Node>, intent: Intent, dt: f32) -> Motion {
        let view = find::<GameCamera>(graph).map_or(Vec3::z(), |(_, camera)| camera.direction());
        let ahead = math::direction(flat(view)).unwrap_or(Vec3::z());
        let aiming = script::<Gun>(graph, me).is_some_and(Gun::is_raised);
        let aim = aiming.then_some(view.y.asin());
        // The sideways clips mix into a diamond, not a circle.
        let walk = intent.walk
            / if aiming {
                intent.walk.abs().sum()
            } else {
                intent.walk.norm()
            }
            .max(1.0);
        let wish = ahead * walk.y + ahead.cross(&Vec3::y()) * walk.x;
        if self.is_riding() {
            tell(graph, self.horse, |horse: &mut Horse| {
                horse.urge(wish, intent.slowly, intent.jump)
            });
            return Motion {
                riding: true,
                aim,
                ..Motion::default()
            };
        }

        let speed = match (intent.slowly || aiming, self.is_dragging()) {
            (true, _) => *self.walk_speed,
            (false, true) => 1.5 * *self.walk_speed,
            (false, false) => *self.run_speed,
        };
        let (wanted, face) = match self.run.mark {
            Some((mark, face)) => {
                let way = flat(mark - place_of(graph, me));
                (
                    (way * 5.0).cap_magnitude(*self.walk_speed),
                    if way.norm() > 0.15 { way } else { face },
                )
            }
            None => (wish * speed, if aiming { ahead } else { wish }),
        };
        let jump = if intent.jump { *self.jump_speed } else { 0.0 };
        self.run
            .walker
            .walk(graph, me, wanted, jump, level::FLOORS, dt);
        Throng::hold_back(graph, me, place_of(graph, me), dt);
        let on_the_ground = self.run.walker.velocity * f32::from(!self.run.walker.airborne);
        self.run
            .steps
            .listen(graph, me, ["LeftFoot", "RightFoot"], on_the_ground, "step");
        walker::turn(graph, me, face, ease(14.0, dt));
        if wish != Vec3::zeros() || intent.jump {
            tell(graph, me, Animator::end_gesture);
        }
        Motion {
            velocity: self.run.walker.velocity,
            airborne: self.run.walker.airborne,
            riding: false,
            aim,
        }
    }
}

impl ScriptTrait for Player {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        self.tell_camera_and_gun(&mut ctx.scene.graph, ctx.handle);
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        const OUT_OF_THE_WORLD: f32 = -30.0;
        let (graph, me) = (&mut ctx.scene.graph, ctx.handle);
        self.tell_camera_and_gun(graph, me);
        self.end_taking(graph, me);
        let dead_for = script::<Fighter>(graph, me).map_or(0.0, Fighter::dead_for);
        if dead_for > *self.respawn_time || place_of(graph, me).y < OUT_OF_THE_WORLD {
            self.run.sent_to.get_or_insert(*self.respawn_point);
        }
        if self.is_on_its_way() || !Fighter::is_up(graph, me) {
            if self.is_riding() {
                Horse::dismount(graph, std::mem::take(&mut self.horse), me, false);
            }
            self.let_go(graph);
            (self.run.offer, self.run.corpse, self.run.walker) = (None, None, Walker::default());
            // The saddle lets go of the capsule in its own next update.
            let is_carried =
                math::ancestors(graph, me).any(|node| graph[node].has_script::<Horse>());
            if let Some(point) = self.run.sent_to.take_if(|_| !is_carried) {
                Fighter::revive(graph, me);
                Self::put_at(graph, me, point);
                let ahead = walker::facing(graph, me);
                tell_first(graph, |camera: &mut GameCamera| camera.swing_to(ahead));
                return Ok(());
            }
            // One who is getting up still needs the floor.
            if !is_carried
                && script::<RagdollController>(graph, me).is_some_and(|own| {
                    matches!(own.state(), RagdollState::Alive | RagdollState::GettingUp)
                })
            {
                self.run
                    .walker
                    .walk(graph, me, Vec3::zeros(), 0.0, level::FLOORS, ctx.dt);
            }
            return Ok(());
        }

        let intent = if self.is_led() {
            Intent::default()
        } else {
            Controls::now(graph)
        };
        self.find_offer(graph, me, intent.next_item);
        self.drag(graph, me, intent.drag && !intent.interact);
        let motion = self.step(graph, me, intent, ctx.dt);
        tell(graph, me, |animator: &mut Animator| {
            animator.set_motion(motion)
        });
        if intent.interact {
            self.take_offer(graph, me, ctx.resource_manager);
        }
        Ok(())
    }
}
