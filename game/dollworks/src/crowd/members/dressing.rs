//! Gives each member its costume, a few hundred at a time.
//!
//! A look first waits for its body to be read from a prototype, and then for its items to load. A
//! background task then builds its garments. The member keeps its old costume until all that is done.

use super::{
    body::Body,
    member::{Action, LookOrder, Member},
    playhead::Playhead,
    prototype::Prototype,
    roster::Roster,
    update::CrowdTick,
    wardrobe::BuiltLook,
};
use crate::{
    equipment::{
        EquipmentManager, EquipmentMessage, Look,
        resolver::{ResolvedLook, UnresolvedLook},
    },
    problem::Problems,
};
use dollworks_core::tailor::BodyShape;
use fyrox::{
    fxhash::FxHashMap, graph::SceneGraph, resource::model::ModelResource, scene::graph::Graph,
};
use std::sync::mpsc;

/// The most looks that are started in one tick. Each takes some tens of microseconds.
const LOOKS_PER_TICK: usize = 100;
/// The most looks that are on their way at once.
const MAX_LOOKS_UNDER_WAY: usize = 8 * LOOKS_PER_TICK;
/// A member's weight, muscle, head size, tone and blend shapes are rounded to this step. Each different
/// shape needs its own copy of every garment.
const SHAPE_STEP: f32 = 50.0;

/// The bodies of one crowd, and the looks that are on their way.
pub(super) struct Dresser {
    /// The bodies that have been read. A costume has an index into this.
    pub bodies: Vec<Body>,
    /// How far each body has got, by its name in lower case. The prefab's own has an empty name.
    body_states: FxHashMap<String, BodyState>,
    loading: Vec<Order<UnresolvedLook>>,
    /// The number of looks that background tasks have.
    building_count: usize,
    sender: mpsc::Sender<Order<(ResolvedLook, BuiltLook)>>,
    built: mpsc::Receiver<Order<(ResolvedLook, BuiltLook)>>,
    /// The members whose looks are on their way, each with the number of its latest order.
    latest_orders: FxHashMap<Member, u64>,
    order_count: u64,
    /// Whether any member was left waiting in the last tick.
    has_backlog: bool,
}

enum BodyState {
    Starting(Box<Prototype>),
    /// Its index in `bodies`.
    Ready(u16),
    Refused,
}

/// One member's look, at some stage.
struct Order<T> {
    member: Member,
    number: u64,
    body: u16,
    look: T,
}

impl<T> Order<T> {
    fn with<U>(&self, look: U) -> Order<U> {
        Order {
            member: self.member,
            number: self.number,
            body: self.body,
            look,
        }
    }
}

impl Default for Dresser {
    fn default() -> Self {
        let (sender, built) = mpsc::channel();
        Self {
            bodies: Vec::new(),
            body_states: FxHashMap::default(),
            loading: Vec::new(),
            building_count: 0,
            sender,
            built,
            latest_orders: FxHashMap::default(),
            order_count: 0,
            has_backlog: true,
        }
    }
}

impl Dresser {
    /// Notes that some member needs dressing.
    pub fn wake(&mut self) {
        self.has_backlog = true;
    }

    /// Whether a member's look is on its way.
    pub fn is_dressing(&self, member: Member) -> bool {
        self.latest_orders.contains_key(&member)
    }

    /// Whether every member has its costume or has been refused one, and every body has its falls.
    pub fn is_ready(&self) -> bool {
        !self.has_backlog
            && self.latest_orders.is_empty()
            && self.bodies.iter().all(|body| !body.falls.is_empty())
    }

    /// Moves every look on by one tick. `characters` names the bodies that a random look chooses from.
    pub fn update(
        &mut self,
        tick: &mut CrowdTick,
        roster: &mut Roster,
        prefab: &ModelResource,
        characters: &[String],
        problems: &mut Problems,
    ) {
        self.read_bodies(tick, problems);
        if self.has_backlog {
            self.start_looks(tick, roster, prefab, characters);
        }
        self.start_building(tick);
        self.finish_looks(roster, problems);
        for body in &self.bodies {
            for problem in body.resolver.problems() {
                problems.list_logged(problem);
            }
        }
    }

    /// Removes the prototypes that are in the scene.
    pub fn remove_prototypes(&self, graph: &mut Graph) {
        for state in self.body_states.values() {
            if let BodyState::Starting(prototype) = state {
                prototype.instance.remove(graph);
            }
        }
    }

    /// Reads the body of each prototype that has become ready, and removes that.
    fn read_bodies(&mut self, tick: &mut CrowdTick, problems: &mut Problems) {
        let graph = &mut tick.scene.graph;
        // A prototype that the game has removed is spawned again.
        self.body_states.retain(|_, state| match state {
            BodyState::Starting(prototype) => graph.is_valid_handle(prototype.instance.root),
            _ => true,
        });

        for state in self.body_states.values_mut() {
            let is_ready = matches!(state, BodyState::Starting(prototype) if prototype.instance.is_ready(graph));
            if !is_ready {
                continue;
            }
            let BodyState::Starting(prototype) = std::mem::replace(state, BodyState::Refused)
            else {
                continue;
            };

            let instance = prototype.instance;
            // A body that the catalog lacks is reported, and its members get the prefab's own.
            for problem in instance
                .script(graph)
                .map_or(&[][..], EquipmentManager::problems)
            {
                problems.list_logged(problem);
            }
            if let Some(body) = problems.check(Body::read(graph, *prototype, tick.resources)) {
                *state = BodyState::Ready(self.bodies.len() as u16);
                self.bodies.push(body);
            }
            instance.remove(graph);
        }
    }

    /// Starts on the looks of as many members as this tick has time for.
    fn start_looks(
        &mut self,
        tick: &mut CrowdTick,
        roster: &mut Roster,
        prefab: &ModelResource,
        characters: &[String],
    ) {
        let under_way = self.loading.len() + self.building_count;
        let room = LOOKS_PER_TICK.min(MAX_LOOKS_UNDER_WAY.saturating_sub(under_way));
        let mut waiting = roster.iter_mut().filter(|(_, state)| state.needs_dressing);

        self.has_backlog = false;
        for (member, state) in waiting.by_ref().take(room) {
            let wish = Wish::of(&state.look, characters);
            let body_state = self
                .body_states
                .entry(wish.body_name())
                .or_insert_with_key(|name| {
                    BodyState::Starting(Box::new(Prototype::spawn(
                        tick.scene, tick.crowd, prefab, name,
                    )))
                });
            match *body_state {
                BodyState::Starting(_) => self.has_backlog = true,
                BodyState::Refused => state.needs_dressing = false,
                BodyState::Ready(body) => {
                    state.needs_dressing = false;
                    let resolver = &mut self.bodies[usize::from(body)].resolver;
                    let request = wish.into_request(resolver.character());
                    let look = resolver.start(request, tick.shared, tick.resources);
                    self.order_count += 1;
                    self.latest_orders.insert(member, self.order_count);
                    self.loading.push(Order {
                        member,
                        number: self.order_count,
                        body,
                        look,
                    });
                }
            }
        }
        self.has_backlog |= waiting.next().is_some();
    }

    /// Gives the looks whose files have loaded to a background task.
    fn start_building(&mut self, tick: &CrowdTick) {
        let mut resolved = Vec::new();
        self.loading.retain_mut(|order| {
            let body = &mut self.bodies[usize::from(order.body)];
            let look = (resolved.len() < 2 * LOOKS_PER_TICK)
                .then(|| body.resolver.poll(&mut order.look, tick.resources));
            let Some(mut look) = look.flatten() else {
                return true;
            };
            look.look.shape = rounded(&look.look.shape);
            resolved.push((order.with(look), body.wardrobe.workshop.clone()));
            false
        });
        if resolved.is_empty() {
            return;
        }

        self.building_count += resolved.len();
        let sender = self.sender.clone();
        tick.resources.task_pool().spawn_task(async move {
            for (order, workshop) in resolved {
                let built = workshop.build(&order.look);
                let header = order.with(());
                if sender.send(header.with((order.look, built))).is_err() {
                    // The crowd is gone.
                    return;
                }
            }
        });
    }

    /// Gives their costumes to the members whose looks have been built.
    fn finish_looks(&mut self, roster: &mut Roster, problems: &mut Problems) {
        for Order {
            member,
            number,
            body,
            look: (resolved, mut built),
        } in self.built.try_iter()
        {
            self.building_count -= 1;
            if self.latest_orders.get(&member) != Some(&number) {
                continue;
            }
            self.latest_orders.remove(&member);
            let Some(state) = roster.get_mut(member).filter(|state| !state.needs_dressing) else {
                continue;
            };

            for problem in built.problems.drain(..) {
                problems.report(problem);
            }
            match &state.costume {
                None => state.playhead = Playhead::starting_at(member.variation()),
                Some(old) if old.body != body => {
                    state.playhead.change_body();
                    if matches!(state.action, Action::Lying(_)) {
                        state.lie_in_recorded_pose();
                    }
                }
                Some(_) => {}
            }
            state.look = LookOrder::Exact(resolved.look.to_string().into());
            state.costume = Some(
                self.bodies[usize::from(body)]
                    .wardrobe
                    .costume(body, resolved, built),
            );
        }
    }
}

/// What a member is to wear, with its body chosen.
enum Wish<'a> {
    Exact(Look),
    Random { seed: u64, character: &'a str },
}

impl<'a> Wish<'a> {
    fn of(order: &LookOrder, characters: &'a [String]) -> Self {
        match *order {
            LookOrder::Exact(ref text) => Self::Exact(text.parse().unwrap_or_default()),
            LookOrder::Random(seed) => {
                let index = seed.checked_rem(characters.len() as u64);
                Self::Random {
                    seed,
                    character: index.map_or("", |index| &characters[index as usize]),
                }
            }
        }
    }

    fn body_name(&self) -> String {
        match self {
            Self::Exact(look) => look.character.clone(),
            Self::Random { character, .. } => Look::new(character).character,
        }
    }

    /// The request for the body that it has got, which has this name in the catalog.
    fn into_request(self, character: &str) -> EquipmentMessage {
        match self {
            Self::Exact(mut look) => {
                look.character.clear();
                EquipmentMessage::ApplyLook(look)
            }
            Self::Random { seed, .. } => EquipmentMessage::Randomize(seed, Some(character.into())),
        }
    }
}

fn rounded(shape: &BodyShape) -> BodyShape {
    let round = |value: i32| ((value as f32 / SHAPE_STEP).round() * SHAPE_STEP) as i32;
    let mut rounded = shape.clone();
    for slider in [
        &mut rounded.weight,
        &mut rounded.muscle,
        &mut rounded.head,
        &mut rounded.tone,
    ] {
        *slider = round(*slider);
    }
    for blend_shape in &mut rounded.blend_shapes {
        blend_shape.percent = round(blend_shape.percent);
    }
    rounded
}
