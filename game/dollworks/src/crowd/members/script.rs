//! The [`Crowd`] script: its settings, what a game calls, and the order of its update.

use super::{
    characters::{self, NearRules, Promotion},
    drawing,
    dressing::Dresser,
    member::{Action, LookOrder, Member, MemberHit, MemberState},
    prototype::Prototype,
    roster::Roster,
    update::{self, CrowdTick, Surroundings},
};
use crate::{
    character::{node_search::NodeSearch, system},
    equipment::{EquipmentManager, Look},
    import,
    math::{self, Quat, Vec3},
    problem::{Problem, ProblemKind, Problems},
    ragdoll::{
        Blast, Capsule, RagdollController, RagdollMessage, Shot, controller::LIMB_GROUP_BIT,
    },
    ranges, ray,
    runtime::Runtime,
    skeleton::nodes,
    workarounds::announce,
};
use dollworks_core::{crowd::Neighbourhood, ragdoll::MAX_SPEED};
use fyrox::{
    core::{
        algebra::Vector2,
        pool::Handle,
        rand::{Rng, SeedableRng, rngs::StdRng},
        reflect::prelude::*,
        type_traits::prelude::*,
        variable::InheritableVariable,
        visitor::prelude::*,
    },
    graph::SceneGraph,
    plugin::error::GameResult,
    resource::model::ModelResource,
    scene::{collider::BitMask, graph::Graph, node::Node},
    script::{ScriptContext, ScriptDeinitContext, ScriptMessagePayload, ScriptTrait},
};

/// The most members that one crowd has.
const MAX_MEMBERS: usize = 500_000;
/// How far a placed member may be from the middle of its cell, as a fraction of that cell.
const PLACEMENT_JITTER: f32 = 0.3;

/// Keeps, moves and draws thousands of characters that have no nodes. Each becomes an instance of
/// Prefab while it is near.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0ab05")]
#[visit(optional)]
pub struct Crowd {
    /// The character that members are copies of: a prefab, or just a humanoid model.
    pub prefab: InheritableVariable<Option<ModelResource>>,
    /// The names of the bodies in the catalog that random members take in turn. With none, all have
    /// the prefab's own.
    pub characters: InheritableVariable<Vec<String>>,
    /// How many members it places when the scene starts, each in a random look.
    #[reflect(min_value = 0.0, max_value = 500000.0, step = 100.0)]
    pub count: InheritableVariable<u32>,
    /// The size of the rectangle that those stand in, in metres along this node's X and Z.
    pub area: InheritableVariable<Vector2<f32>>,
    /// Chooses their looks and their places.
    pub seed: InheritableVariable<u64>,
    /// A living member that is nearer to a camera than this, in metres, becomes a full character.
    #[reflect(min_value = 0.0, max_value = 1000.0, step = 1.0)]
    pub near_distance: InheritableVariable<f32>,
    /// The most members that are full characters because they are near. The nearest go first.
    pub max_near: InheritableVariable<u32>,
    /// The distance that members keep from each other, in metres. At 0 they walk through each other.
    #[reflect(min_value = 0.0, max_value = 100.0, step = 0.1)]
    pub spacing: InheritableVariable<f32>,
    /// The collision groups that members stand on, and that stop them.
    pub level: InheritableVariable<BitMask>,
    #[reflect(hidden)]
    pub(super) roster: Roster,
    /// The members that are full characters, or are becoming so.
    #[reflect(hidden)]
    promotions: Vec<Promotion>,
    /// Whether Count members have been placed.
    #[reflect(hidden)]
    has_placed: bool,
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    pub(super) state: Runtime<CrowdState>,
}

/// What a crowd works out while the game runs.
#[derive(Default)]
pub(super) struct CrowdState {
    pub dresser: Dresser,
    /// The prefab that the dresser's bodies were read from.
    prefab: Option<ModelResource>,
    neighbourhood: Neighbourhood,
    cameras: NodeSearch,
    /// The position of its node in the last tick.
    origin: Option<Vec3>,
    /// The game's calls that are for members' characters, and have yet to be passed on.
    calls: Vec<(Member, CharacterCall)>,
    /// The members that have died since the last update.
    deaths: Vec<Member>,
    /// Whether it has started. Until then, a copy's promotions may be those of its original.
    has_started: bool,
    /// Whether it is in an editor preview, and only checks its settings.
    is_still: bool,
    setting_problems: Problems,
    member_problems: Problems,
    clip_problems: Problems,
    /// All of those.
    problems: Vec<Problem>,
}

enum CharacterCall {
    Ragdoll(RagdollMessage),
    Dress(Look),
}

/// Tells of a change in a member of a [`Crowd`]. It is sent to every script that subscribes to it.
#[derive(Clone, Copy, Debug, PartialEq, ScriptMessagePayload)]
#[non_exhaustive]
pub struct CrowdEvent {
    /// The node of the Crowd.
    pub crowd: Handle<Node>,
    /// Who has changed.
    pub member: Member,
    /// What has happened.
    pub change: CrowdChange,
}

/// What a [`CrowdEvent`] tells of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CrowdChange {
    /// It is now a full character, whose scripts are on this node.
    BecameCharacter(Handle<Node>),
    /// Its character has been removed, and it has no nodes again.
    BecameMember,
    /// It has died, as a member or as a character.
    Died,
}

impl Default for Crowd {
    fn default() -> Self {
        Self {
            prefab: None.into(),
            characters: Vec::new().into(),
            count: 0.into(),
            area: Vector2::new(30.0, 30.0).into(),
            seed: 0.into(),
            near_distance: 10.0.into(),
            max_near: 16.into(),
            spacing: 0.6.into(),
            level: BitMask::all().without(LIMB_GROUP_BIT).into(),
            roster: Roster::default(),
            promotions: Vec::new(),
            has_placed: false,
            state: Runtime::default(),
        }
    }
}

/// Positions and directions are in the world. A call for a member that has been removed does nothing.
impl Crowd {
    /// Adds a member with its feet at a position. It is drawn once its look has been built, standing on
    /// the ground under there. The look's shape is rounded to steps of 50, apart from its height.
    pub fn add(&mut self, position: Vec3, look: &Look) -> Member {
        self.add_member(position, LookOrder::Exact(look.to_string().into()))
    }

    /// Adds a member in a random look, as the prefab's Equipment Manager would choose it for this seed.
    pub fn add_random(&mut self, position: Vec3, seed: u64) -> Member {
        self.add_member(position, LookOrder::Random(seed))
    }

    /// Removes a member, and its character if it has one.
    pub fn remove(&mut self, member: Member) {
        self.roster.remove(member);
    }

    /// Every member, living or dead.
    pub fn members(&self) -> impl Iterator<Item = Member> {
        self.roster.iter().map(|(member, _)| member)
    }

    /// The number of members.
    pub fn len(&self) -> usize {
        self.roster.len()
    }

    /// Whether it has no members.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where a member's feet are, or where its corpse lies.
    pub fn position(&self, member: Member) -> Option<Vec3> {
        Some(self.roster.get(member)?.position)
    }

    /// Puts a member somewhere else at once.
    pub fn set_position(&mut self, member: Member, position: Vec3) {
        if self.is_usable(position, "position")
            && let Some(state) = self.roster.get_mut(member)
        {
            state.teleport(position);
        }
    }

    /// The velocity that a member has been given.
    pub fn velocity(&self, member: Member) -> Option<Vec3> {
        Some(self.roster.get(member)?.velocity)
    }

    /// Has a living member turn and go this way, in metres per second, until it is told otherwise. The
    /// vertical part is ignored.
    pub fn set_velocity(&mut self, member: Member, velocity: Vec3) {
        if self.is_usable(velocity, "velocity")
            && let Some(state) = self.living_mut(member)
        {
            state.velocity = Vec3::new(velocity.x, 0.0, velocity.z).cap_magnitude(MAX_SPEED);
            state.turn_toward(velocity);
        }
    }

    /// The unit direction that a member faces.
    pub fn facing(&self, member: Member) -> Option<Vec3> {
        Some(Quat::new(Vec3::y() * self.roster.get(member)?.yaw) * Vec3::z())
    }

    /// Has a living member turn to face a direction. One that has yet to be drawn faces it at once.
    pub fn face(&mut self, member: Member, direction: Vec3) {
        if self.is_usable(direction, "direction")
            && let Some(state) = self.living_mut(member)
        {
            state.turn_toward(direction);
        }
    }

    /// Has a living member loop a clip, in place of standing or walking. It takes any name that the
    /// prefab's Clip Player would. Each member starts at another point of the clip.
    pub fn play(&mut self, member: Member, clip: &str) {
        if let Some(state) = self.living_mut(member) {
            state.action = Action::Playing(clip.into());
        }
    }

    /// Ends a [`Self::play`].
    pub fn stop(&mut self, member: Member) {
        if let Some(state) = self.living_mut(member) {
            state.action = Action::Moving;
        }
    }

    /// What a member wears. `None` until a random look has been chosen. While the member is a full
    /// character, ask that one's manager instead.
    pub fn look(&self, member: Member) -> Option<Look> {
        self.roster.get(member)?.exact_look()
    }

    /// Gives a member another look, rounded as in [`Self::add`]. It keeps the old one until the new one has been built.
    pub fn set_look(&mut self, member: Member, look: &Look) {
        if let Some(state) = self.roster.get_mut(member) {
            state.look = LookOrder::Exact(look.to_string().into());
            state.needs_dressing = true;
            self.state.dresser.wake();
            self.state
                .calls
                .push((member, CharacterCall::Dress(look.clone())));
        }
    }

    /// With `true`, has a member become a full character and stay one, however far away it is. With
    /// `false`, lets it go back. The event `BecameCharacter` comes some ticks later.
    pub fn summon(&mut self, member: Member, is_summoned: bool) {
        if let Some(state) = self.roster.get_mut(member) {
            state.is_summoned = is_summoned;
        }
    }

    /// The node with the scripts of a member's character, while it is one.
    pub fn character(&self, member: Member) -> Option<Handle<Node>> {
        Some(self.roster.get(member)?.character).filter(|node| node.is_some())
    }

    /// The member that a full character stands for.
    pub fn member_of(&self, character: Handle<Node>) -> Option<Member> {
        characters::member_of(&self.promotions, character)
    }

    /// Whether a member has died.
    pub fn is_dead(&self, member: Member) -> bool {
        self.roster
            .get(member)
            .is_some_and(|state| state.action.is_dead())
    }

    /// Kills a member, or throws its corpse, with a shot's impulse.
    pub fn shoot(&mut self, member: Member, shot: Shot) {
        /// A shot moves the limb that it hits faster than it does the whole body, by about this much.
        const LIMB_SPEED_FACTOR: f32 = 2.0;
        /// The mass of a member whose body has yet to be read, in kilograms.
        const USUAL_MASS: f32 = 70.0;

        if !self.is_usable(shot.impulse + shot.point, "shot") {
            return;
        }
        let Some(state) = self.roster.get_mut(member) else {
            return;
        };
        if state.character.is_some() {
            self.state
                .calls
                .push((member, CharacterCall::Ragdoll(RagdollMessage::Shoot(shot))));
            return;
        }
        let mass = state
            .body(&self.state.dresser.bodies)
            .map_or(USUAL_MASS, |body| body.mass);
        let factor = if state.action.is_dead() {
            1.0
        } else {
            LIMB_SPEED_FACTOR
        };
        if state.strike(shot.impulse * factor / mass) {
            self.state.deaths.push(member);
        }
    }

    /// The first member's limb that a ray hits, unless the level is in the way. It includes those that
    /// are full characters.
    pub fn cast_ray(
        &self,
        graph: &Graph,
        origin: Vec3,
        direction: Vec3,
        max_distance: f32,
    ) -> Option<MemberHit> {
        let direction = math::direction(direction)
            .filter(|_| math::is_finite(&origin) && max_distance >= 0.0)?;
        let reach = ray::level_hit(graph, origin, direction, max_distance, *self.level)
            .map_or(max_distance, |wall| wall.distance);

        let mut nearest: Option<MemberHit> = None;
        for (member, state) in self.roster.iter() {
            let reach = nearest.as_ref().map_or(reach, |hit| hit.distance);
            let limb = match graph.try_get_node(state.character) {
                Ok(_) => self
                    .ragdoll_of(graph, member)
                    .and_then(|ragdoll| ragdoll.cast_ray(graph, origin, direction, reach))
                    .map(|hit| (hit.distance, hit.role)),
                Err(_) => state
                    .body(&self.state.dresser.bodies)
                    .and_then(|body| body.cast_ray(state, origin, direction, reach)),
            };
            if let Some((distance, role)) = limb {
                nearest = Some(MemberHit {
                    member,
                    role,
                    distance,
                    point: origin + direction * distance,
                });
            }
        }
        nearest
    }

    /// The shape of each of a member's limbs, as it is drawn. It is empty for a full character.
    pub fn limb_shapes(&self, member: Member) -> Vec<Capsule> {
        let shapes = self
            .roster
            .get(member)
            .filter(|state| state.character.is_none())
            .and_then(|state| {
                let body = state.body(&self.state.dresser.bodies)?;
                Some(
                    body.limbs
                        .world_capsules(&body.world_pose_of(state)?)
                        .collect(),
                )
            });
        shapes.unwrap_or_default()
    }

    /// Whether every member is dressed and can fall, or has been refused.
    pub fn is_ready(&self) -> bool {
        let has_bad_settings = !self.state.setting_problems.list().is_empty();
        has_bad_settings || (self.has_placed && self.state.dresser.is_ready())
    }

    /// What is wrong with its settings, its bodies or its members' looks.
    pub fn problems(&self) -> &[Problem] {
        &self.state.problems
    }

    /// Where its Count members are placed, as offsets from its node. They stand on a grid that fills the
    /// Area, each a little off its place.
    pub fn starting_places(&self) -> impl Iterator<Item = Vec3> + use<> {
        let (count, area) = (*self.count as usize, *self.area);
        let aspect = (area.x + f32::EPSILON) / (area.y + f32::EPSILON);
        let columns = ((count as f32 * aspect).sqrt().round() as usize).clamp(1, count.max(1));
        let cells = Vector2::new(columns as f32, count.div_ceil(columns) as f32);

        let mut random = StdRng::seed_from_u64(*self.seed);
        (0..count).map(move |index| {
            let cell = Vector2::new((index % columns) as f32, (index / columns) as f32);
            let jitter = Vector2::from_fn(|_, _| {
                0.5 + random.gen_range(-PLACEMENT_JITTER..PLACEMENT_JITTER)
            });
            let place =
                ((cell + jitter).component_div(&cells) - Vector2::repeat(0.5)).component_mul(&area);
            Vec3::new(place.x, 0.0, place.y)
        })
    }

    /// Makes the script only check its settings, for the editor's previews.
    #[doc(hidden)]
    pub fn set_still(&mut self) {
        self.state.is_still = true;
    }
}

impl Crowd {
    /// Kills each member that a blast reaches, and throws each corpse. Full characters are left to their
    /// own ragdolls.
    pub(crate) fn blast(&mut self, blast: &Blast) {
        /// The trunk of a member, which is what a blast pushes: its radius, and the height of its ends.
        const TRUNK_RADIUS: f32 = 0.3;
        const TRUNK_HEIGHTS: [f32; 2] = [0.5, 1.5];

        if let Err(reason) = blast.check() {
            self.state.member_problems.report(Problem::new(
                ProblemKind::BadSetting,
                "a Crowd",
                reason,
            ));
            return;
        }
        for (member, state) in self
            .roster
            .iter_mut()
            .filter(|(_, state)| state.character.is_none())
        {
            let heights = if state.action.is_dead() {
                [TRUNK_RADIUS; 2]
            } else {
                TRUNK_HEIGHTS
            };
            let trunk = Capsule {
                ends: heights.map(|height| state.position + Vec3::y() * height),
                radius: TRUNK_RADIUS,
            };
            let velocity = blast.velocity(&trunk, Vec3::y());
            if velocity != Vec3::zeros() && state.strike(velocity) {
                self.state.deaths.push(member);
            }
        }
    }

    /// The name that it returns is nobody's if the member is refused.
    fn add_member(&mut self, position: Vec3, look: LookOrder) -> Member {
        if self.roster.len() >= MAX_MEMBERS {
            let message = format!(
                "it has {MAX_MEMBERS} members, which is the limit. Remove some before you add more."
            );
            self.state.member_problems.report(Problem::new(
                ProblemKind::BadSetting,
                "a Crowd",
                message,
            ));
            return Member::default();
        }
        if !self.is_usable(position, "position") {
            return Member::default();
        }
        self.state.dresser.wake();
        self.roster.add(MemberState::new(position, look))
    }

    /// Whether a vector is made of numbers. One that is not is reported as `what`.
    fn is_usable(&mut self, vector: Vec3, what: &str) -> bool {
        let is_finite = vector.norm_squared().is_finite();
        if !is_finite {
            let message = format!(
                "a member's {what} is not a number, and is ignored. Check how it is worked out."
            );
            self.state.member_problems.report(Problem::new(
                ProblemKind::BadSetting,
                "a Crowd",
                message,
            ));
        }
        is_finite
    }

    fn living_mut(&mut self, member: Member) -> Option<&mut MemberState> {
        self.roster
            .get_mut(member)
            .filter(|state| !state.action.is_dead())
    }

    fn ragdoll_of<'a>(&self, graph: &'a Graph, member: Member) -> Option<&'a RagdollController> {
        let promotion = self
            .promotions
            .iter()
            .find(|promotion| promotion.member == member)?;
        promotion.instance.script(graph)
    }

    /// One tick, from top to bottom.
    fn update(&mut self, tick: &mut CrowdTick) {
        let prefab = self.check_settings(tick);
        if self.state.is_still {
            return;
        }
        self.follow_origin(tick);
        self.place_members(tick);
        let Some(prefab) = prefab else {
            return;
        };
        self.follow_prefab(tick, &prefab);
        self.pass_on_calls(&mut tick.scene.graph);

        let state = &mut *self.state;
        let roster = &mut self.roster;
        let promotions = &mut self.promotions;
        state.dresser.update(
            tick,
            roster,
            &prefab,
            &self.characters,
            &mut state.member_problems,
        );
        characters::read_back_characters(tick, promotions, roster, &state.dresser.bodies);

        state.cameras.update(&tick.scene.graph, Node::is_camera);
        let near_rules = NearRules {
            distance: *self.near_distance,
            max_count: *self.max_near as usize,
        };
        let surroundings = Surroundings {
            eyes: &eyes(&tick.scene.graph, state.cameras.found()),
            level: *self.level,
            near_rules: &near_rules,
        };
        update::keep_apart(
            roster,
            &mut state.neighbourhood,
            *self.spacing,
            tick.shared.tick_number,
        );
        let wanted = update::advance(
            tick,
            roster,
            &mut state.dresser.bodies,
            &surroundings,
            &mut state.clip_problems,
        );
        for body in &mut state.dresser.bodies {
            body.update();
        }

        let mut wanted_characters = wanted.summoned;
        wanted_characters.extend(near_rules.choose(wanted.near, roster));
        characters::update(
            tick,
            promotions,
            roster,
            &mut state.dresser,
            &prefab,
            wanted_characters,
            &wanted.owing_loot,
        );
        for member in state.deaths.drain(..) {
            tick.announce(member, CrowdChange::Died);
        }
    }

    /// Reports what is wrong with the settings. Returns the prefab if nothing is, and it has loaded.
    fn check_settings(&mut self, tick: &CrowdTick) -> Option<ModelResource> {
        let name = tick.scene.graph[tick.crowd].name();
        let bad_setting = |message: String| Problem::new(ProblemKind::BadSetting, name, message);
        let mut problems = Vec::new();
        for fault in ranges::faults(self) {
            problems.push(bad_setting(format!(
                "its Crowd's {} is {}. Use {} to {}.",
                fault.name, fault.value, fault.min, fault.max
            )));
        }
        if !self
            .area
            .iter()
            .all(|side| (0.0..f32::INFINITY).contains(side))
        {
            problems.push(bad_setting(
                "its Crowd's Area is not a size. Use two numbers of 0 or more.".into(),
            ));
        }

        let mut loaded = None;
        match self.prefab.get_value_mut_silent() {
            None => problems.push(bad_setting(
                "its Crowd has no Prefab. Choose a character's prefab, or a humanoid model.".into(),
            )),
            Some(prefab) => {
                if !prefab.is_ok() && !prefab.is_failed_to_load() {
                    import::start(tick.resources, prefab);
                }
                match import::outcome(tick.resources, prefab) {
                    Some(Ok(_)) => loaded = Some(prefab.clone()),
                    Some(Err(problem)) => problems.push(problem),
                    None => {}
                }
            }
        }
        self.state.setting_problems.replace((), &problems);
        loaded.filter(|_| problems.is_empty())
    }

    /// Moves the members along with the crowd's node, as when the game shifts its origin.
    fn follow_origin(&mut self, tick: &CrowdTick) {
        let origin = math::position(&math::world_transform(&tick.scene.graph, tick.crowd));
        let shift = origin - self.state.origin.replace(origin).unwrap_or(origin);
        if shift != Vec3::zeros() && math::is_finite(&shift) {
            for (_, state) in self.roster.iter_mut() {
                state.position += shift;
                state.footing.shift(shift);
            }
        }
    }

    /// Adds Count members in the Area, once.
    fn place_members(&mut self, tick: &CrowdTick) {
        if self.has_placed || (*self.count > 0 && !self.state.setting_problems.list().is_empty()) {
            return;
        }
        self.has_placed = true;

        let to_world = math::isometry(&math::world_transform(&tick.scene.graph, tick.crowd));
        let first_seed: u64 = StdRng::seed_from_u64(*self.seed).r#gen();
        for (index, place) in self.starting_places().enumerate() {
            let position = to_world.translation.vector + to_world.rotation * place;
            let member = self.add_random(position, first_seed.wrapping_add(index as u64));
            self.face(member, to_world.rotation * Vec3::z());
        }
    }

    /// Dresses every member afresh if the Prefab has changed.
    fn follow_prefab(&mut self, tick: &mut CrowdTick, prefab: &ModelResource) {
        if self.state.prefab.as_ref() == Some(prefab) {
            return;
        }
        self.state.prefab = Some(prefab.clone());
        self.state.dresser.remove_prototypes(&mut tick.scene.graph);
        self.state.dresser = Dresser::default();
        for (_, state) in self.roster.iter_mut() {
            state.costume = None;
            state.needs_dressing = true;
        }
    }

    /// Has a copy of a crowd keep only the characters that were copied with it, as in a clone of the
    /// whole scene. The others' members are drawn as members again.
    fn forget_characters_of_original(&mut self, graph: &Graph) {
        if self.promotions.is_empty() {
            return;
        }
        // This script is not among them, since the engine takes it out of its node while it runs.
        let other_crowds: Vec<&Self> = graph
            .linear_iter()
            .filter_map(|node| node.try_get_script())
            .collect();
        self.promotions.retain(|promotion| {
            let root = promotion.instance.root;
            promotion.instance.is_in(graph)
                && other_crowds
                    .iter()
                    .all(|other| other.member_of(root).is_none())
        });
    }

    /// Gives the characters the calls that the game has made for their members.
    fn pass_on_calls(&mut self, graph: &mut Graph) {
        for (member, call) in self.state.calls.drain(..) {
            let Some(promotion) = self
                .promotions
                .iter_mut()
                .find(|promotion| promotion.member == member && promotion.is_shown)
            else {
                continue;
            };
            match call {
                CharacterCall::Ragdoll(message) => {
                    if let Some(ragdoll) = promotion.instance.script_mut::<RagdollController>(graph)
                    {
                        ragdoll.queue(message);
                    }
                }
                CharacterCall::Dress(look) => {
                    promotion.copied_look = None;
                    if let Some(manager) = promotion.instance.script_mut::<EquipmentManager>(graph)
                    {
                        manager.apply_look(look);
                    }
                }
            }
        }
    }
}

/// The world position of each of these cameras that is enabled.
fn eyes(graph: &Graph, cameras: &[Handle<Node>]) -> Vec<Vec3> {
    cameras
        .iter()
        .filter(|&&camera| {
            graph[camera].as_camera().is_enabled() && graph[camera].is_globally_enabled()
        })
        .map(|&camera| math::position(&math::world_transform(graph, camera)))
        .collect()
}

impl ScriptTrait for Crowd {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        // A game need not subscribe to the events.
        announce::allow_unheard::<CrowdEvent>(ctx);
        let graph = &mut ctx.scene.graph;

        self.forget_characters_of_original(graph);
        self.state.has_started = true;

        // A saved or copied crowd may bring along what was only half made.
        let prototypes =
            nodes::children_where(graph, &[ctx.handle], |node| node.tag() == Prototype::TAG);
        nodes::remove_all(graph, prototypes);
        for promotion in self
            .promotions
            .extract_if(.., |promotion| !promotion.is_shown)
        {
            promotion.instance.remove(graph);
        }
        if !self.state.is_still {
            drawing::add_if_missing(graph, ctx.handle);
        }
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let (resources, sender, crowd, dt) =
            (ctx.resource_manager, ctx.message_sender, ctx.handle, ctx.dt);
        system::with_scene_state(
            ctx.scene,
            |scene| &mut scene.graph,
            |scene, shared| {
                self.update(&mut CrowdTick {
                    scene,
                    shared,
                    resources,
                    sender,
                    crowd,
                    dt,
                })
            },
        );

        let state = &mut *self.state;
        state.problems = [
            state.setting_problems.list(),
            state.member_problems.list(),
            state.clip_problems.list(),
        ]
        .concat();
        Ok(())
    }

    fn on_deinit(&mut self, ctx: &mut ScriptDeinitContext) -> GameResult {
        if !self.state.has_started {
            return Ok(());
        }
        let graph = &mut ctx.scene.graph;
        self.state.dresser.remove_prototypes(graph);
        for promotion in &self.promotions {
            promotion.instance.remove(graph);
        }
        Ok(())
    }
}
