//! Rewrites another file's clips for a host's bones.
//!
//! Poses are carried over in model space, so units, up axes and the nodes above the hips do not matter.

use crate::{
    import,
    math::{self, Mat4, Quat, Vec3},
    problem::listed,
    rig::{MatchKind, Matching, Rig, Role, Skeleton, align},
};
use fyrox::{
    core::log::Log,
    generic_animation::{
        track::TrackBinding,
        value::{TrackValue, ValueBinding},
    },
    scene::{
        animation::{Animation, AnimationPlayer},
        graph::Graph,
        transform::Transform,
    },
};
use std::path::Path;

const KEYS_PER_SECOND: f32 = 30.0;
const MAX_SECONDS: f32 = 600.0;
/// Keys that are nearer than this count as one. In seconds.
const SAME_TIME: f32 = 1.0 / 130.0;
/// Two bones have the same axes if the offsets from their parents are within this angle. In radians.
const SAME_AXES: f32 = 0.6;

/// A clip that any instance of the host's rig can share.
pub(super) struct Clip {
    animation: Animation,
    /// Each track's id, and the host's bone that it moves.
    targets: Vec<(fyrox::core::Uuid, usize)>,
}

impl Clip {
    pub fn for_instance(&self, host: &Skeleton) -> Animation {
        let mut animation = self.animation.clone();
        let bindings = self.targets.iter().map(|&(track, bone)| (track, TrackBinding::new(host.nodes[bone])));
        animation.track_bindings_mut().extend(bindings);
        animation
    }
}

/// How one of the host's bones follows one of the source's.
#[derive(Clone, Copy)]
struct Follow {
    source: usize,
    /// From the source bone's axes to the host bone's.
    correction: Quat,
    /// Whether it takes the position too. The rest keep the host's own proportions.
    travels: bool,
}

struct Plan<'a> {
    host: &'a Rig,
    source: &'a Rig,
    same_rig: bool,
    /// Whether the source's rest pose says nothing of where its hips stand.
    is_posed: bool,
    turn: Quat,
    scale: f32,
    follows: Vec<Option<Follow>>,
}

pub(super) fn retarget(
    host: &Rig,
    graph: &Graph,
    source: &Skeleton,
    file: &Path,
) -> Result<Vec<Clip>, String> {
    let players = source.nodes.iter().filter_map(|&node| graph[node].cast::<AnimationPlayer>());
    let clips: Vec<_> = players.flat_map(|player| player.animations().iter()).collect();
    if clips.is_empty() {
        return Err("it has no clips. Export it with its animation.".into());
    }
    let plan = Plan::new(host, &source.rig)?;
    if !plan.same_rig && plan.is_posed {
        Log::warn(format!(
            "{}: it has no mesh, and rests in mid-pose, so its clips fit other rigs only roughly. Export it with its mesh.",
            file.display()
        ));
    }
    clips.into_iter().map(|clip| plan.bake(clip, graph, source)).collect()
}

impl<'a> Plan<'a> {
    fn new(host: &'a Rig, source: &'a Rig) -> Result<Self, String> {
        let matching = Matching::new(host, source, &[])?;
        let alignment = align::align(host, source, &matching);
        let pairs = source.joints().filter_map(|bone| Some((bone, alignment.bones[bone]?)));
        let pairs: Vec<_> =
            pairs.filter(|(_, placement)| !align::is_stem(host, placement.host_bone)).collect();
        if pairs.is_empty() {
            let bones = source.joints().map(|bone| &source.bones[bone].name);
            return Err(format!(
                "none of its bones is on the host: {}. Use clips made for this rig, or for a humanoid.",
                listed(bones)
            ));
        }

        // A file of clips for the host's own rig often rests in some frame of a clip, so its rest pose
        // must not be used. Such a file has the host's names, and its bones have the host's axes.
        let local_offset = |rig: &Rig, bone: usize| {
            Some(math::position(
                &(math::inverse(&rig.bones[rig.bones[bone].parent?].rest) * rig.bones[bone].rest),
            ))
        };
        let agrees = |(bone, placement): &&(usize, align::Placement)| {
            let offsets = local_offset(source, *bone).zip(local_offset(host, placement.host_bone));
            offsets.is_some_and(|(a, b)| a.angle(&b) < SAME_AXES)
        };
        let by_name = matching.bones.iter().flatten().all(|&(_, kind)| kind != MatchKind::Role);
        let same_rig = by_name && pairs.iter().filter(agrees).count() * 10 >= (pairs.len() - 1) * 9;

        let hips = host
            .humanoid
            .bone(Role::Hips)
            .or_else(|| pairs.iter().map(|(_, placement)| placement.host_bone).min());
        let mut follows = vec![None; host.bones.len()];
        for &(bone, placement) in &pairs {
            let own = placement.host_bone;
            let bind = |rig: &Rig, bone: usize| math::rotation(&rig.bones[bone].bind);
            let correction = (placement.rotation * bind(source, bone)).inverse() * bind(host, own);
            let hangs_free =
                !host.above(own).any(|above| pairs.iter().any(|(_, placement)| placement.host_bone == above));
            let travels = Some(own) == hips || hangs_free;
            follows[own] = Some(Follow {
                source: bone,
                correction: if same_rig { Quat::identity() } else { correction },
                travels,
            });
        }
        // Strides and crouches scale with the legs.
        let leg = |rig: &Rig| {
            let [thigh, shin, foot, _] =
                Role::LEGS[0].map(|role| Some(rig.bind_position(rig.humanoid.bone(role)?)));
            Some((thigh? - shin?).norm() + (shin? - foot?).norm()).filter(|length| *length > 0.0)
        };
        let scale = leg(host).zip(leg(source)).map_or(alignment.scale, |(host, source)| host / source);
        Ok(Self {
            host,
            source,
            same_rig,
            is_posed: alignment.is_posed,
            turn: if same_rig && source.skins.is_empty() { Quat::identity() } else { alignment.turn },
            scale,
            follows,
        })
    }

    fn bake(&self, clip: &Animation, graph: &Graph, source: &Skeleton) -> Result<Clip, String> {
        if clip.length() > MAX_SECONDS {
            return Err(format!(
                "its clip \"{}\" is longer than the limit of {MAX_SECONDS} s. Split it.",
                clip.name()
            ));
        }

        let mut keys = vec![(Vec::new(), Vec::new()); self.host.bones.len()];
        for time in key_times(clip) {
            let pose = sample(clip, clip.time_slice().start + time, graph, source);
            for (bone, local) in self.host_locals(&pose).into_iter().enumerate() {
                keys[bone].0.push((time, math::rotation(&local).coords));
                keys[bone].1.push((time, math::position(&local).push(0.0)));
            }
        }

        let (mut animation, mut targets) = (Animation::default(), Vec::new());
        animation.set_name(clip.name());
        animation.set_time_slice(0.0..clip.length());
        animation.set_loop(clip.is_loop()).set_enabled(false);
        for (bone, (rotations, positions)) in keys.into_iter().enumerate() {
            let Some(follow) = self.follows[bone] else { continue };
            let positions = follow.travels.then_some((ValueBinding::Position, positions));
            for (binding, keys) in std::iter::once((ValueBinding::Rotation, rotations)).chain(positions) {
                let track = import::track(binding, keys, false);
                targets.push((track.id(), bone));
                animation.add_track_with_binding(TrackBinding::default(), track);
            }
        }
        Ok(Clip { animation, targets })
    }

    /// The host's local transforms for one model-space pose of the source.
    fn host_locals(&self, source_pose: &[Mat4]) -> Vec<Mat4> {
        let (locals, pose) = self.host_pose(source_pose, &[]);
        // A foot that hangs on the root, and not on its shin, must still end up at the ankle.
        let ankle = |[_, shin, foot, _]: [Role; 4]| {
            let (shin, foot) = (self.host.humanoid.bone(shin)?, self.host.humanoid.bone(foot)?);
            let moved = pose[shin] * math::inverse(&self.host.bones[shin].bind);
            let is_loose = !self.same_rig && !self.host.is_under(foot, shin);
            is_loose.then(|| (foot, math::point(&moved, self.host.bind_position(foot))))
        };
        let ankles: Vec<_> = Role::LEGS.into_iter().filter_map(ankle).collect();
        if ankles.is_empty() { locals } else { self.host_pose(source_pose, &ankles).0 }
    }

    /// Local, then model-space transforms. `held` gives some bones' positions.
    fn host_pose(&self, source_pose: &[Mat4], held: &[(usize, Vec3)]) -> (Vec<Mat4>, Vec<Mat4>) {
        let (mut locals, mut pose) = (vec![Mat4::identity()], vec![Mat4::identity()]);
        for (index, bone) in self.host.bones.iter().enumerate().skip(1) {
            let parent = bone.parent.unwrap_or(0);
            let mut model: Mat4 = pose[parent] * math::inverse(&self.host.bones[parent].rest) * bone.rest;
            if let Some(follow) = self.follows[index] {
                let theirs = &source_pose[follow.source];
                let mut at: Vec3 = math::position(&model);
                if follow.travels {
                    at = self.turn * math::position(theirs) * self.scale;
                    if !self.same_rig && !self.is_posed {
                        at += self.host.bind_position(index)
                            - self.turn * self.source.bind_position(follow.source) * self.scale;
                    }
                }
                let at = held.iter().find(|held| held.0 == index).map_or(at, |held| held.1);
                let rotation = self.turn * math::rotation(theirs) * follow.correction;
                model = Mat4::new_translation(&at)
                    * rotation.to_homogeneous()
                    * Mat4::new_scaling(math::scale(&model));
            }
            locals.push(math::inverse(&pose[parent]) * model);
            pose.push(model);
        }
        (locals, pose)
    }
}

/// A clip that is keyed on every frame keeps its frames, since others would cut the corners of fast moves.
fn key_times(clip: &Animation) -> Vec<f32> {
    let (tracks, length) = (clip.tracks_data().data_ref(), clip.length());
    let tracks = tracks.as_loaded_ref().into_iter().flat_map(|data| data.tracks());
    let keys = tracks.flat_map(|track| track.data_container().curves_ref()).flat_map(|curve| curve.keys());
    let times = keys.map(|key| (key.location - clip.time_slice().start).clamp(0.0, length));
    let mut times: Vec<f32> = times.chain([0.0, length]).collect();
    times.sort_by(f32::total_cmp);
    times.dedup_by(|later, earlier| *later - *earlier < SAME_TIME);
    if times.len() > 1 && times.windows(2).all(|pair| pair[1] - pair[0] < 1.5 / KEYS_PER_SECOND) {
        return times;
    }
    let steps = (length * KEYS_PER_SECOND).round().max(1.0) as usize;
    (0..=steps).map(|step| length * step as f32 / steps as f32).collect()
}

/// The source's pose at one moment of a clip, in model space.
fn sample(clip: &Animation, time: f32, graph: &Graph, source: &Skeleton) -> Vec<Mat4> {
    let mut locals: Vec<Transform> =
        source.nodes.iter().map(|&node| graph[node].local_transform().clone()).collect();
    let tracks = clip.tracks_data().data_ref();
    for track in tracks.as_loaded_ref().into_iter().flat_map(|data| data.tracks()) {
        let binding = clip.track_bindings().get(&track.id()).filter(|binding| binding.is_enabled());
        let bone = binding.and_then(|binding| source.nodes.iter().position(|&node| node == binding.target()));
        let (Some(bone), Some(value)) = (bone, track.data_container().fetch(time)) else {
            continue;
        };
        match (track.value_binding(), value) {
            (ValueBinding::Position, TrackValue::Vector3(position)) => locals[bone].set_position(position),
            (ValueBinding::Rotation, TrackValue::UnitQuaternion(rotation)) => {
                locals[bone].set_rotation(rotation)
            }
            (ValueBinding::Scale, TrackValue::Vector3(scale)) => locals[bone].set_scale(scale),
            _ => continue,
        };
    }
    let mut pose: Vec<Mat4> = Vec::with_capacity(locals.len());
    for (bone, local) in source.rig.bones.iter().zip(locals) {
        pose.push(bone.parent.map_or_else(Mat4::identity, |parent| pose[parent] * local.matrix()));
    }
    pose
}
