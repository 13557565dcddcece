//! Turns members into full characters, and back.
//!
//! A character is spawned hidden, and follows its member until it is dressed and in step. Then one is
//! shown and the other hidden in the same tick. Going back is the same, once the member has the
//! character's present look.

use super::{
    body::Body,
    dressing::Dresser,
    member::{Action, LookOrder, Member, MemberState},
    prototype::PrefabInstance,
    roster::Roster,
    script::CrowdChange,
    update::CrowdTick,
};
use crate::{
    character::bones,
    equipment::{EquipmentManager, Look},
    locomotion::Locomotion,
    math::{self, Mat4, Quat, Vec3},
    pose::{clip_player::ClipPlayer, missed_steps::Feet, play::Play, runner},
    ragdoll::{Posture, RagdollController, RagdollState},
    skeleton::Skeleton,
};
use dollworks_core::simd;
use fyrox::{
    core::{pool::Handle, visitor::prelude::*},
    graph::SceneGraph,
    resource::model::ModelResource,
    scene::{graph::Graph, node::Node, rigidbody::RigidBody},
};

/// A new character stands hidden for at least this many ticks, in which its clips fade in.
const WARM_UP_TICKS: u32 = 15;
/// One that moves also needs a step with each foot, since it sets off from a standing pose.
const MOVING_WARM_UP_TICKS: u32 = 50;
/// The most characters that are spawned in one tick.
const SPAWNS_PER_TICK: usize = 2;
/// The most corpses that are becoming characters at once only in order to drop their loot.
const MAX_WARMING_UP_FOR_LOOT: usize = 4;
/// A character that is further than this from its member, in metres, has been moved by the game.
const MAX_DRIFT: f32 = 0.1;
/// A character counts as this much nearer than it is, so that it does not go back and forth.
const DISTANCE_HYSTERESIS: f32 = 0.8;

/// A member that is a full character, or is becoming one.
#[derive(Clone, Debug, Default, Visit)]
pub(super) struct Promotion {
    pub member: Member,
    pub instance: PrefabInstance,
    /// Whether the character is drawn, and the member is not.
    pub is_shown: bool,
    #[visit(skip)]
    ticks_hidden: u32,
    /// Whether a hidden corpse has been given its posture.
    #[visit(skip)]
    is_laid_down: bool,
    /// The clip that the character was last told to loop.
    #[visit(skip)]
    clip: Option<Box<str>>,
    /// The member's position and yaw when they were last taken from the character or given to it.
    #[visit(skip)]
    agreed_place: Option<(Vec3, f32)>,
    /// The character's look when the member was last told to put that on.
    #[visit(skip)]
    pub copied_look: Option<Look>,
}

/// The settings that say who is a full character.
pub(super) struct NearRules {
    pub distance: f32,
    pub max_count: usize,
}

/// A member that is near enough to be a character.
pub(super) struct NearMember {
    pub member: Member,
    /// To the nearest camera, in metres.
    pub distance: f32,
}

impl NearRules {
    /// The member, if it may be a character at this distance from the nearest camera. A corpse only
    /// stays one, and does not become one.
    pub fn candidate(
        &self,
        member: Member,
        state: &MemberState,
        distance: f32,
    ) -> Option<NearMember> {
        let is_character = state.character.is_some();
        let distance = if is_character {
            distance * DISTANCE_HYSTERESIS
        } else {
            distance
        };
        (distance < self.distance && (is_character || !state.action.is_dead()))
            .then_some(NearMember { member, distance })
    }

    /// The nearest of the candidates that there is room for. The living come first.
    pub fn choose(&self, mut near: Vec<NearMember>, roster: &Roster) -> Vec<Member> {
        let is_dead = |near: &NearMember| {
            roster
                .get(near.member)
                .is_some_and(|state| state.action.is_dead())
        };
        near.sort_by(|a, b| {
            is_dead(a)
                .cmp(&is_dead(b))
                .then(a.distance.total_cmp(&b.distance))
        });
        near.iter()
            .take(self.max_count)
            .map(|near| near.member)
            .collect()
    }
}

/// Takes in what the game and the physics have done to the characters since the last tick.
pub(super) fn read_back_characters(
    tick: &mut CrowdTick,
    promotions: &mut Vec<Promotion>,
    roster: &mut Roster,
    bodies: &[Body],
) {
    promotions.retain_mut(|promotion| {
        let graph = &mut tick.scene.graph;
        let Some(state) = roster.get_mut(promotion.member) else {
            promotion.instance.remove(graph);
            return false;
        };
        let root = graph.try_get_node(promotion.instance.root);
        if !root.is_ok_and(|root| root.is_enabled() || !state.action.is_dead()) {
            // Whoever removes a character or disables a corpse, as a Ragdoll Budget does, is done with
            // its member.
            if promotion.is_shown {
                roster.remove(promotion.member);
            }
            promotion.instance.remove(graph);
            return false;
        }

        if promotion.is_shown {
            state.character = promotion.instance.character;
            let was_dead = state.action.is_dead();
            promotion.read_back_character(graph, state, bodies);
            if state.action.is_dead() && !was_dead {
                tick.announce(promotion.member, CrowdChange::Died);
            }
        }
        true
    });
}

/// Spawns, shows, moves and removes characters, so that those in `wanted` have one and no others do.
/// `owing_loot` lists the corpses that need one only to drop their loot.
pub(super) fn update(
    tick: &mut CrowdTick,
    promotions: &mut Vec<Promotion>,
    roster: &mut Roster,
    dresser: &mut Dresser,
    prefab: &ModelResource,
    mut wanted: Vec<Member>,
    owing_loot: &[Member],
) {
    wanted.extend(owing_loot.iter().take(MAX_WARMING_UP_FOR_LOOT));
    let lacks_character = |member: &&Member| {
        promotions
            .iter()
            .all(|promotion| promotion.member != **member)
    };
    let newcomers: Vec<Member> = wanted
        .iter()
        .filter(lacks_character)
        .take(SPAWNS_PER_TICK)
        .copied()
        .collect();
    for member in newcomers {
        if let Some(state) = roster.get(member) {
            promotions.push(Promotion::start(tick, member, state, prefab));
        }
    }

    promotions.retain_mut(|promotion| {
        let Some(state) = roster.get_mut(promotion.member) else {
            return true;
        };
        let is_wanted = wanted.contains(&promotion.member);
        let is_kept = if promotion.is_shown {
            promotion.update_shown(tick, state, dresser, is_wanted)
        } else {
            is_wanted && promotion.update_hidden(tick, state, dresser)
        };
        if !is_kept {
            promotion.instance.remove(&mut tick.scene.graph);
        }
        is_kept
    });
}

impl Promotion {
    fn start(
        tick: &mut CrowdTick,
        member: Member,
        state: &MemberState,
        prefab: &ModelResource,
    ) -> Self {
        let instance = PrefabInstance::spawn_hidden(tick.scene, prefab);
        if let Some(look) = state.exact_look()
            && let Some(manager) = instance.script_mut::<EquipmentManager>(&mut tick.scene.graph)
        {
            manager.apply_look(look);
        }
        Self {
            member,
            instance,
            ..Self::default()
        }
    }

    /// Keeps a hidden character with its member, and shows it once it is ready. Returns whether it is
    /// still of use.
    fn update_hidden(
        &mut self,
        tick: &mut CrowdTick,
        state: &mut MemberState,
        dresser: &Dresser,
    ) -> bool {
        let is_changing_look = state.needs_dressing || dresser.is_dressing(self.member);
        let Some(body) = state
            .body(&dresser.bodies)
            .filter(|_| !is_changing_look && state.is_settled(&dresser.bodies))
        else {
            return false;
        };
        let graph = &mut tick.scene.graph;
        self.ticks_hidden += 1;
        self.give_place(graph, state, body);
        self.give_clip(graph, state);
        if let Some(locomotion) = self.instance.script_mut::<Locomotion>(graph) {
            locomotion.set_stride(state.playhead.stride_before(body, tick.dt));
        }
        if let Some(seconds) = state.playhead.clip_seconds(body)
            && let Some(player) = self.instance.script_mut::<ClipPlayer>(graph)
        {
            player.set_action_time((seconds - tick.dt).max(0.0));
        }
        if !self.instance.is_ready(graph) {
            return true;
        }

        let is_in_place = if state.action.is_dead() {
            self.lay_down(graph, state, body)
        } else if state.velocity == Vec3::zeros() {
            self.ticks_hidden >= WARM_UP_TICKS
        } else {
            self.ticks_hidden >= MOVING_WARM_UP_TICKS
        };
        if is_in_place {
            self.instance.set_shown(graph, true);
            self.is_shown = true;
            state.character = self.instance.character;
            tick.announce(self.member, CrowdChange::BecameCharacter(state.character));
        }
        true
    }

    /// Has a hidden character lie as its member does. Returns whether it does so by now.
    fn lay_down(&mut self, graph: &mut Graph, state: &MemberState, body: &Body) -> bool {
        let Some(ragdoll) = self.instance.script_mut::<RagdollController>(graph) else {
            return false;
        };
        if !self.is_laid_down
            && let Some(pose) = body.world_pose_of(state)
        {
            ragdoll.set_posture(Posture::of(&body.rig, &body.limbs, &pose));
            self.is_laid_down = true;
        }
        ragdoll.state() != RagdollState::Alive
    }

    /// Passes the game's calls on to a character, and has its member take over if it is not wanted.
    /// Returns whether it stays.
    fn update_shown(
        &mut self,
        tick: &mut CrowdTick,
        state: &mut MemberState,
        dresser: &mut Dresser,
        is_wanted: bool,
    ) -> bool {
        let graph = &mut tick.scene.graph;
        if let Some(body) = state.body(&dresser.bodies)
            && !state.action.is_dead()
        {
            self.give_place(graph, state, body);
            self.give_clip(graph, state);
        }
        if is_wanted || !self.is_at_ease(graph) || !self.hand_look_to_member(graph, state, dresser)
        {
            return true;
        }
        let Some(body) = state.body(&dresser.bodies) else {
            return true;
        };

        if state.action.is_dead() {
            self.take_pose(graph, state, body);
        } else if let Some(locomotion) = self.instance.script::<Locomotion>(graph) {
            state.playhead.set_stride(body, locomotion.stride());
            state
                .playhead
                .advance(body, state.real_velocity.xz().norm(), tick.dt);
        }
        state.playhead.cut();
        state.character = Handle::NONE;
        tick.announce(self.member, CrowdChange::BecameMember);
        false
    }

    /// Whether the character is doing nothing that a member cannot: it is up, or is a still corpse.
    fn is_at_ease(&self, graph: &Graph) -> bool {
        let (Some(ragdoll), Some(manager)) = (
            self.instance.script::<RagdollController>(graph),
            self.instance.script::<EquipmentManager>(graph),
        ) else {
            return false;
        };
        let is_at_ease = match ragdoll.state() {
            RagdollState::Alive => !self
                .instance
                .script(graph)
                .is_some_and(Locomotion::is_getting_up),
            RagdollState::Frozen => ragdoll.is_dead() && !manager.owes_loot(),
            _ => false,
        };
        is_at_ease
            && manager.is_ready()
            && !ragdoll.has_requests()
            && graph[self.instance.root].is_globally_enabled()
    }

    /// Has the member put on the character's look, and returns whether it wears that by now. It never
    /// does if the character has an item that is not in the catalog.
    fn hand_look_to_member(
        &mut self,
        graph: &Graph,
        state: &mut MemberState,
        dresser: &mut Dresser,
    ) -> bool {
        let Some(look) = self.instance.script(graph).map(EquipmentManager::look) else {
            return false;
        };
        if state.needs_dressing || dresser.is_dressing(self.member) {
            return false;
        }
        let member_look = state.exact_look().unwrap_or_default();
        if member_look == look {
            self.copied_look = None;
            return true;
        }
        if self.copied_look.as_ref() == Some(&look) {
            // The member's shape has been rounded.
            return member_look.character == look.character && member_look.items == look.items;
        }

        state.look = LookOrder::Exact(look.to_string().into());
        state.needs_dressing = true;
        dresser.wake();
        self.copied_look = Some(look);
        false
    }

    /// Gives the member the place and the state that its character has.
    fn read_back_character(&mut self, graph: &Graph, state: &mut MemberState, bodies: &[Body]) {
        let Some(ragdoll) = self.instance.script::<RagdollController>(graph) else {
            return;
        };
        if ragdoll.is_dead() {
            state.action = Action::DeadAsCharacter;
            state.velocity = Vec3::zeros();
            state.teleport(ragdoll.centre(graph));
            self.agreed_place = None;
            return;
        }
        if state.action.is_dead() {
            state.action = Action::Moving;
            state.tilt = Quat::identity();
        }

        if matches!(
            ragdoll.state(),
            RagdollState::Falling | RagdollState::Frozen
        ) {
            // It is knocked down, and its node stays behind until it gets up.
            state.teleport(ragdoll.centre(graph));
            self.agreed_place = None;
            return;
        }

        let is_moved_by_call = self
            .agreed_place
            .is_some_and(|place| place != (state.position, state.yaw));
        if let Some(body) = state.body(bodies).filter(|_| !is_moved_by_call) {
            let placement = math::world_transform(graph, self.instance.root)
                * self.move_within_root(graph, body)
                * math::inverse(&body.root_placement);
            let ahead = placement.column(2).xyz();
            let yaw = ahead.x.atan2(ahead.z);
            if state.yaw == state.wanted_yaw && state.velocity == Vec3::zeros() {
                state.wanted_yaw = yaw;
            }
            state.yaw = yaw;
            let position = math::position(&placement);
            if (position - state.position).norm() > MAX_DRIFT {
                state.teleport(position);
            }
            state.position = position;
            self.agreed_place = Some((state.position, state.yaw));
        }
    }

    /// How the node with the scripts has moved and turned under the prefab's root, in that root's space. A
    /// stumble and getting up move that node, and a game may too.
    fn move_within_root(&self, graph: &Graph, body: &Body) -> Mat4 {
        let root_to_world = math::world_transform(graph, self.instance.root);
        let as_spawned = math::isometry(&(root_to_world * body.character_in_root));
        let now = math::isometry(&math::world_transform(graph, self.instance.character));
        math::inverse(&root_to_world)
            * (now * as_spawned.inverse()).to_homogeneous()
            * root_to_world
    }

    /// Moves the character to where the member is, if the crowd has moved that.
    fn give_place(&mut self, graph: &mut Graph, state: &MemberState, body: &Body) {
        let place = Some((state.position, state.yaw));
        let is_down = self
            .instance
            .script(graph)
            .is_some_and(|ragdoll: &RagdollController| ragdoll.state() != RagdollState::Alive);
        if std::mem::replace(&mut self.agreed_place, place) == place || is_down {
            return;
        }

        let upright: Mat4 = Quat::new(Vec3::y() * state.yaw)
            .to_homogeneous()
            .append_translation(&state.position);
        let parent_to_world = math::world_transform(graph, graph[self.instance.root].parent());
        let local = math::inverse(&parent_to_world)
            * upright
            * body.root_placement
            * math::inverse(&self.move_within_root(graph, body));
        let root = &mut graph[self.instance.root];
        // The scale is left alone, since a look's height may have changed it.
        root.local_transform_mut()
            .set_position(math::position(&local))
            .set_rotation(math::rotation(&local));
        if let Some(rigid_body) = root.cast_mut::<RigidBody>() {
            rigid_body.set_lin_vel(Vec3::zeros());
        }
    }

    /// Has the character loop the member's clip, or stop doing so.
    fn give_clip(&mut self, graph: &mut Graph, state: &MemberState) {
        let clip = match &state.action {
            Action::Playing(clip) => Some(clip),
            _ => None,
        };
        if clip != self.clip.as_ref()
            && let Some(player) = self.instance.script_mut::<ClipPlayer>(graph)
        {
            match clip {
                Some(clip) => player.start(Play::looped(clip).in_place()),
                None => player.stop(),
            }
            self.clip = clip.cloned();
        }
    }

    /// Has the member lie just as its character does.
    fn take_pose(&self, graph: &mut Graph, state: &mut MemberState, body: &Body) {
        bones::open_all(graph, self.instance.root);
        let (Ok(skeleton), Some(costume)) = (
            Skeleton::of_host(graph, self.instance.character),
            &state.costume,
        ) else {
            return;
        };
        let world_pose = runner::true_pose(graph, &skeleton, Feet::AsAnimated);
        // The game may have added nodes to the model, which changes the order of its bones.
        let bone_named = |name: &str| skeleton.rig.bones.iter().position(|bone| bone.name == name);
        let same_bone = |index: usize| {
            if skeleton.rig.id == body.rig.id {
                Some(index)
            } else {
                bone_named(&body.rig.bones[index].name)
            }
        };
        let pose: Vec<Mat4> = (0..body.rig.bones.len())
            .map(|index| world_pose[same_bone(index).unwrap_or(0)])
            .collect();

        let lowest = body
            .limbs
            .world_capsules(&pose)
            .map(|limb| limb.bottom())
            .fold(state.position.y, f32::min);
        state.position.y = lowest;
        state.tilt = Quat::identity();
        let to_own_space = state.transform(costume).inverse();
        let matrices = body
            .baked
            .bones
            .palette(&pose)
            .into_iter()
            .map(|matrix: simd::Affine| (to_own_space * matrix).to_cols_array());
        state.action = Action::Lying(matrices.collect());
    }
}

/// The member whose character has this node as its root, or has its scripts on it.
pub(super) fn member_of(promotions: &[Promotion], node: Handle<Node>) -> Option<Member> {
    let is_its_node = |promotion: &&Promotion| {
        [promotion.instance.root, promotion.instance.character].contains(&node)
    };
    promotions
        .iter()
        .find(is_its_node)
        .map(|promotion| promotion.member)
}
