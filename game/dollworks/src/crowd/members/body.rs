//! What all the members of one body share: its baked poses, its limbs and its wardrobe.

use super::{
    baked::{BakedPoses, FrameBlend, Track},
    falls::{self, BakedFall, Recording},
    member::{Action, MemberState},
    prototype::Prototype,
    wardrobe::{Costume, Wardrobe},
};
use crate::{
    equipment::{EquipmentManager, resolver::LookResolver},
    locomotion::Locomotion,
    math::{self, Mat4, Quat, Vec3},
    pose::{clip_player, clip_set::ClipSet, scene_pose::ScenePose},
    problem::{Problem, ProblemKind},
    ragdoll::{RagdollController, recording::StandIn},
    skeleton::Skeleton,
};
use dollworks_core::{
    animation::Pose,
    crowd::{FewBones, loops},
    ragdoll::RagdollPlan,
    rig::{Rig, Role},
    simd::{self, Affine},
};
use fyrox::{asset::manager::ResourceManager, fxhash::FxHashMap, scene::graph::Graph};
use std::sync::{Arc, mpsc};

/// One body of a crowd.
pub(super) struct Body {
    pub rig: Arc<Rig>,
    pub limbs: Arc<RagdollPlan>,
    /// In kilograms.
    pub mass: f32,
    /// In metres.
    pub height: f32,
    /// The length in metres of one of the model's units.
    pub model_scale: f32,
    /// The transform of the prefab's root in a member's own space.
    pub root_placement: Mat4,
    /// The transform from the space of the node with the character's scripts to that of the prefab's root.
    pub character_in_root: Mat4,
    pub resolver: LookResolver,
    pub wardrobe: Wardrobe,
    pub baked: BakedPoses,
    pub idle: Track,
    pub gaits: Vec<BakedGait>,
    /// The clips that members have been told to play.
    pub clips: Vec<Track>,
    /// The index of each of those by its name, or the reason why that name was refused.
    clip_indices: FxHashMap<Box<str>, Result<u16, String>>,
    clip_set: ClipSet,
    /// The pose under all clips, with a root that puts it in a member's own space.
    rest: Pose,
    /// It is empty until they have been recorded.
    pub falls: Vec<BakedFall>,
    recorded_falls: mpsc::Receiver<Vec<Recording>>,
}

/// One cycle of steps.
pub(super) struct BakedGait {
    /// In metres per second.
    pub speed: f32,
    pub track: Track,
}

impl Body {
    /// Reads the body of a prototype that is ready, and starts to record its falls.
    pub fn read(
        graph: &Graph,
        prototype: Prototype,
        resources: &ResourceManager,
    ) -> Result<Self, Problem> {
        let instance = prototype.instance;
        let name = graph[instance.root].name();
        let (Some(manager), Some(locomotion), Some(ragdoll)) = (
            instance.script::<EquipmentManager>(graph),
            instance.script::<Locomotion>(graph),
            instance.script::<RagdollController>(graph),
        ) else {
            return Err(Problem::new(
                ProblemKind::BadSetting,
                name,
                "it has lost a script.",
            ));
        };
        let skeleton = Skeleton::of_host(graph, instance.character)?;
        let Some(motions) = locomotion.motion_clips() else {
            let message = "it is no humanoid, so it cannot be a member of a Crowd. Set its roles in a Humanoid Map.";
            return Err(Problem::new(ProblemKind::NotHumanoid, name, message));
        };

        // The crowd's own transform is left out, since characters are spawned under the scene's root.
        let root_transform = graph[instance.root].local_transform().matrix();
        let root_to_world = math::world_transform(graph, instance.root);
        let model_in_root =
            math::inverse(&root_to_world) * math::world_transform(graph, skeleton.root());
        let character_in_root =
            math::inverse(&root_to_world) * math::world_transform(graph, instance.character);
        let upright =
            root_transform * model_in_root * math::inverse(&motions.metrics.model_to_upright);
        let root_placement = to_own_space(&upright) * root_transform;
        let model_placement = root_placement * model_in_root;

        let all_bones = None;
        let source = ScenePose::new(graph, skeleton.clone(), Vec::new())
            .read(graph, all_bones)
            .pose;
        let rest = source.with_root(model_placement);
        let idle = loops::of_idle(motions, &rest);
        let standing = &idle.poses[0];
        let stand_in = StandIn::new(graph, &skeleton, &model_placement, standing, ragdoll);
        let mut baked = BakedPoses::new(FewBones::new(&skeleton.rig, standing));
        let too_long = || {
            Problem::new(
                ProblemKind::BadSetting,
                name,
                "its idle is too long for a Crowd. Use a shorter clip.",
            )
        };
        let idle = baked.add_loop(&idle).ok_or_else(too_long)?;
        let mut gaits = Vec::new();
        for gait in loops::of_gaits(motions, &rest) {
            gaits.push(BakedGait {
                speed: gait.speed,
                track: baked.add_loop(&gait.cycle).ok_or_else(too_long)?,
            });
        }

        let limbs = ragdoll.plan(graph)?;

        let (hips, task_resources) = (limbs.limbs[0].bone, resources.clone());
        let (sender, recorded_falls) = mpsc::channel();
        resources.task_pool().spawn_task(async move {
            // The crowd may be gone by the time that they are finished.
            sender
                .send(falls::record(&stand_in, hips, &task_resources))
                .ok();
        });

        let scale = math::scale(&model_placement);
        let resolver = LookResolver::new(graph, &skeleton, manager, prototype.settings);
        Ok(Self {
            rig: skeleton.rig.clone(),
            limbs,
            mass: *ragdoll.mass,
            height: motions.metrics.height * scale,
            model_scale: scale,
            root_placement,
            character_in_root,
            wardrobe: Wardrobe::new(resolver.pieces.clone(), baked.bones.clone(), scale.recip()),
            resolver,
            baked,
            idle,
            gaits,
            clips: Vec::new(),
            clip_indices: FxHashMap::default(),
            clip_set: clip_player::clip_set_of(graph, instance.character, &skeleton),
            rest,
            falls: Vec::new(),
            recorded_falls,
        })
    }

    /// Takes in the falls if they have just been recorded, and gives the texture all new frames.
    pub fn update(&mut self) {
        if let Ok(recordings) = self.recorded_falls.try_recv() {
            self.falls = recordings
                .into_iter()
                .map_while(|recording| recording.bake(&mut self.baked))
                .collect();
        }
        self.baked.publish();
    }

    /// The index of a clip, which is baked on first use, or the reason why it cannot be played.
    pub fn clip_index(&mut self, name: &str) -> Result<u16, String> {
        if let Some(outcome) = self.clip_indices.get(name) {
            return outcome.clone();
        }
        let outcome = self.bake_clip(name);
        self.clip_indices.insert(name.into(), outcome.clone());
        outcome
    }

    fn bake_clip(&mut self, name: &str) -> Result<u16, String> {
        let clip = self.clip_set.find(name)?;
        let track = self.baked.add_loop(&loops::of_clip(&clip, &self.rest));
        self.clips
            .push(track.ok_or("the body has no room for more poses. Use fewer or shorter clips.")?);
        Ok(self.clips.len() as u16 - 1)
    }

    /// The baked pose that a member shows. `None` for a corpse whose fall has yet to be recorded.
    pub fn frames_of(&self, member: &MemberState) -> Option<FrameBlend> {
        let death = match &member.action {
            Action::Fallen(fall) => Some(fall.pose(&self.falls)?),
            _ => None,
        };
        Some(member.playhead.pose(self, death))
    }

    /// The matrices that skin a member, in its own space.
    pub fn palette_of(&self, member: &MemberState) -> Option<Vec<Affine>> {
        match &member.action {
            // A saved pose is of no use if the body's file has got other bones since.
            Action::Lying(matrices) => (matrices.len() == self.baked.bones.count())
                .then(|| matrices.iter().map(Affine::from_cols_array).collect()),
            _ => Some(self.baked.palette(self.frames_of(member)?)),
        }
    }

    /// The centre and the radius of a sphere that holds a member and what it wears, in any pose.
    pub fn bounding_sphere(&self, member: &MemberState, costume: &Costume) -> (Vec3, f32) {
        /// The radius for a living member, as a fraction of its height. It has room for wings or a hat.
        const LIVING_RADIUS: f32 = 0.9;
        /// A dead one may be high in the air.
        const DEAD_RADIUS: f32 = 2.0;

        let height = self.height * costume.scale;
        let fraction = if member.action.is_dead() {
            DEAD_RADIUS
        } else {
            LIVING_RADIUS
        };
        (
            member.position + Vec3::y() * height / 2.0,
            height * fraction,
        )
    }

    /// The distance to the first of a member's limbs along a ray with a unit direction, and its role.
    pub fn cast_ray(
        &self,
        member: &MemberState,
        origin: Vec3,
        direction: Vec3,
        max_distance: f32,
    ) -> Option<(f32, Option<Role>)> {
        let (centre, radius) = self.bounding_sphere(member, member.costume.as_ref()?);
        let nearest_on_ray =
            origin + direction * (centre - origin).dot(&direction).clamp(0.0, max_distance);
        if (nearest_on_ray - centre).norm_squared() > radius * radius {
            return None;
        }
        let (distance, bone) = self.limbs.cast_ray(
            &self.world_pose_of(member)?,
            origin,
            direction,
            max_distance,
        )?;
        Some((distance, self.rig.humanoid.role(bone)))
    }

    /// Each bone's transform in the world, for a member as it is drawn.
    pub fn world_pose_of(&self, member: &MemberState) -> Option<Vec<Mat4>> {
        let to_world = simd::matrix(member.transform(member.costume.as_ref()?));
        let pose = self.baked.bones.pose(&self.palette_of(member)?);
        Some(pose.into_iter().map(|bone| to_world * bone).collect())
    }
}

/// The rigid transform that brings a body's feet to the origin, and turns it to face +Z. `upright` has
/// its origin between those feet, and its Z ahead.
fn to_own_space(upright: &Mat4) -> Mat4 {
    let ahead = upright.column(2).xyz();
    let turn = Quat::new(Vec3::y() * -ahead.x.atan2(ahead.z));
    turn.to_homogeneous()
        .prepend_translation(&-math::position(upright))
}
