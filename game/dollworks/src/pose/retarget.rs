//! Rewrites another file's clips for a host's bones.
//!
//! Poses are carried over in model space, so units, up axes and the nodes above the hips do not matter.
//! Where the file has the host's own rig, its tracks are copied.

use super::{
    clip::{Clip, MadeFor},
    sampling::{self, Sampler},
    twins::{self, Twin, local_rest, offset},
};
use crate::{
    import,
    math::{self, Mat4, Quat, Vec3},
    problem::listed,
    rig::{MatchKind, Matching, Rig, Role, Skeleton, align},
};
use fyrox::{
    core::log::Log,
    generic_animation::value::ValueBinding,
    scene::{
        animation::{AnimationPlayer, Track},
        graph::Graph,
    },
};
use std::{cell::LazyCell, collections::BTreeSet, path::Path};

const MAX_SECONDS: f32 = 600.0;
/// Two bones have the same axes if the offsets from their parents are within this angle. In radians.
const SAME_AXES: f32 = 0.6;
/// Nearer than this, a bone is where it rests. In radians, or as a share of its offset.
const AT_REST: f32 = 0.005;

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
    twins: Vec<Option<Twin>>,
    /// Whether the bones are as long in both, so that positions hold as they are.
    same_build: bool,
}

pub(super) fn retarget(
    host: &Rig,
    graph: &Graph,
    source: &Skeleton,
    file: &Path,
) -> Result<Vec<Clip>, String> {
    let players = source
        .nodes
        .iter()
        .filter_map(|&node| graph[node].cast::<AnimationPlayer>());
    let clips: Vec<_> = players
        .flat_map(|player| player.animations().iter())
        .collect();
    if clips.is_empty() {
        return Err("it has no clips. Export it with its animation.".into());
    }
    let plan = Plan::new(host, &source.rig)?;
    if !plan.same_rig && host.humanoid.is_four_legged() != source.rig.humanoid.is_four_legged() {
        Log::warn(format!(
            "{}: it and the body do not both stand on two legs, so its clips will bend the body out of shape. Use clips for the same kind of body.",
            file.display()
        ));
    } else if !plan.same_rig && plan.is_posed {
        Log::warn(format!(
            "{}: it has no mesh, and rests in mid-pose, so its clips fit other rigs only roughly. Export it with its mesh.",
            file.display()
        ));
    }
    clips
        .into_iter()
        .map(|clip| plan.convert(&Sampler::new(clip, graph, source)))
        .collect()
}

impl<'a> Plan<'a> {
    fn new(host: &'a Rig, source: &'a Rig) -> Result<Self, String> {
        let matching = Matching::new(host, source, &[])?;
        let alignment = align::align(host, source, &matching);
        let pairs = source
            .joints()
            .filter_map(|bone| Some((bone, alignment.bones[bone]?)));
        let pairs: Vec<_> = pairs
            .filter(|(_, placement)| !align::is_stem(host, placement.host_bone))
            .collect();
        if pairs.is_empty() {
            let bones = source.joints().map(|bone| &source.bones[bone].name);
            return Err(format!(
                "none of its bones is on the host: {}. Use clips made for this rig, or for a humanoid.",
                listed(bones)
            ));
        }

        // A file of clips for the host's own rig often rests in some frame of a clip, so its rest pose
        // must not be used. Such a file has the host's names, and its bones have the host's axes.
        let bind = |rig: &Rig, bone: usize| math::rotation(&rig.bones[bone].bind);
        let correction = |bone, placement: &align::Placement| {
            (placement.rotation * bind(source, bone)).inverse() * bind(host, placement.host_bone)
        };
        let agrees = |(bone, placement): &&(usize, align::Placement)| {
            // Offsets do not show a bone's roll. Only a file with a mesh tells that.
            offset(source, *bone).angle(&offset(host, placement.host_bone)) < SAME_AXES
                && (source.skins.is_empty() || correction(*bone, placement).angle() < SAME_AXES)
        };
        let by_name = matching
            .bones
            .iter()
            .flatten()
            .all(|&(_, kind)| kind != MatchKind::Role);
        let same_rig = by_name && pairs.iter().filter(agrees).count() * 10 >= (pairs.len() - 1) * 9;

        let hips = host
            .humanoid
            .bone(Role::Hips)
            .or_else(|| pairs.iter().map(|(_, placement)| placement.host_bone).min());
        let mut follows = vec![None; host.bones.len()];
        for &(bone, placement) in &pairs {
            let own = placement.host_bone;
            let hangs_free = !host.above(own).any(|above| {
                pairs
                    .iter()
                    .any(|(_, placement)| placement.host_bone == above)
            });
            let travels = Some(own) == hips || hangs_free;
            follows[own] = Some(Follow {
                source: bone,
                correction: if same_rig {
                    Quat::identity()
                } else {
                    correction(bone, &placement)
                },
                travels,
            });
        }
        // Some rigs hang the hips and the thighs on one more bone, which has skin of its own.
        if let Some((hips, follow)) = hips
            .and_then(|hips| Some((hips, follows[hips]?)))
            .filter(|_| !same_rig)
            && let Some(thigh) = host
                .humanoid
                .bone(Role::LeftThigh)
                .filter(|&thigh| !host.is_under(thigh, hips))
            && let Some(pelvis) = host.above(hips).find(|&bone| host.is_under(thigh, bone))
            && !align::is_stem(host, pelvis)
        {
            let correction = follow.correction * bind(host, hips).inverse() * bind(host, pelvis);
            follows[pelvis].get_or_insert(Follow {
                correction,
                ..follow
            });
        }
        // Strides and crouches scale with the legs.
        let leg = |rig: &Rig| {
            let [thigh, shin, foot, _] =
                Role::LEGS[0].map(|role| Some(rig.bind_position(rig.humanoid.bone(role)?)));
            Some((thigh? - shin?).norm() + (shin? - foot?).norm()).filter(|length| *length > 0.0)
        };
        let turn = if same_rig && source.skins.is_empty() {
            Quat::identity()
        } else {
            alignment.turn
        };
        let sources: Vec<_> = follows
            .iter()
            .map(|follow| follow.filter(|_| same_rig).map(|follow| follow.source))
            .collect();
        let twins = |scale, from_root| twins::find(host, source, &sources, scale, from_root);
        let same_build = twins::have_same_build(host, source, &twins(alignment.scale, false));
        let legs = leg(host).zip(leg(source)).filter(|_| !same_build);
        let scale = legs.map_or(alignment.scale, |(host, source)| host / source);
        // A bone that is carried over in model space has the moves of the nodes above it already.
        let is_whole = |twins: &Vec<Option<Twin>>| {
            follows.iter().zip(twins).all(|(follow, twin)| {
                twin.is_some() || !follow.is_some_and(|follow| follow.travels)
            })
        };
        let twins = Some(twins(scale, same_rig && turn.angle() == 0.0))
            .filter(is_whole)
            .unwrap_or_else(|| twins(scale, false));
        Ok(Self {
            host,
            source,
            same_rig,
            is_posed: alignment.is_posed,
            turn,
            scale,
            follows,
            twins,
            same_build,
        })
    }

    fn convert(&self, sampler: &Sampler) -> Result<Clip, String> {
        let clip = sampler.clip;
        if clip.length() > MAX_SECONDS {
            return Err(format!(
                "its clip \"{}\" is longer than the limit of {MAX_SECONDS} s. Split it.",
                clip.name()
            ));
        }
        let tracks = [
            self.baked(sampler),
            self.copied(sampler),
            twins::shape_tracks(self.host, self.source, sampler),
        ];
        let skin = |rig: &Rig| {
            rig.bones
                .iter()
                .map(|bone| bone.weight)
                .sum::<f32>()
                .round()
        };
        let made_for = match (
            self.same_rig,
            self.same_build && skin(self.host) == skin(self.source),
        ) {
            (true, true) => MadeFor::ThisBody,
            (true, false) => MadeFor::ThisRig,
            (false, _) => MadeFor::AnotherRig,
        };
        Ok(Clip::new(clip, tracks.into_iter().flatten(), made_for))
    }

    /// Whether the source's rest pose may be part of its clips, which then have no tracks for it.
    fn is_held(&self, bone: usize) -> bool {
        let Some(parent) = self.source.bones[bone].parent else {
            return false;
        };
        if self.source.skins.is_empty() {
            return self.same_rig || self.is_posed;
        }
        let bind = math::inverse(&self.source.bones[parent].bind) * self.source.bones[bone].bind;
        math::rotation(&bind).angle_to(&math::rotation(&local_rest(self.source, bone))) > AT_REST
    }

    /// A track that holds one of the host's bones at `local`, unless it rests there.
    fn holding(&self, bone: usize, binding: ValueBinding, local: &Mat4) -> Option<Track> {
        let rest = local_rest(self.host, bone);
        let (value, is_at_rest) = match binding {
            ValueBinding::Rotation => (
                math::rotation(local).coords,
                math::rotation(local).angle_to(&math::rotation(&rest)) < AT_REST,
            ),
            _ => (
                math::position(local).push(0.0),
                math::position(&(local - rest)).norm()
                    <= AT_REST * math::position(&rest).norm() + 1e-6,
            ),
        };
        (!is_at_rest).then(|| import::track(binding, vec![(0.0, value)], false))
    }

    fn copied(&self, sampler: &Sampler) -> Vec<(usize, Track)> {
        let mut tracks = Vec::new();
        for (bone, follow) in self.follows.iter().enumerate() {
            let copy = |source, binding: ValueBinding, factor, shift| {
                Some(twins::copy(
                    sampler,
                    sampler.track(source, &binding)?,
                    binding,
                    factor,
                    shift,
                ))
            };
            let Some(Twin { source, unit }) = self.twins[bone] else {
                // The topmost bone may hold the file's units in its scale.
                let scale =
                    follow
                        .filter(|_| self.same_rig)
                        .and_then(|Follow { source, .. }| {
                            let factor = math::scale(&local_rest(self.host, bone))
                                / math::scale(&local_rest(self.source, source));
                            copy(source, ValueBinding::Scale, factor, Vec3::zeros())
                                .filter(|_| factor.is_finite())
                        });
                tracks.extend(scale.map(|track| (bone, track)));
                continue;
            };
            // On another build, a bone slides as far from its own place as the source's does.
            let is_absolute = self.same_build || follow.is_none_or(|follow| follow.travels);
            let shift = if is_absolute {
                Vec3::zeros()
            } else {
                offset(self.host, bone) - offset(self.source, source) * unit
            };
            let mut rest = local_rest(self.source, source);
            rest.set_column(3, &(math::position(&rest) * unit + shift).push(1.0));
            let held = |binding| {
                (follow.is_some() && self.is_held(source))
                    .then(|| self.holding(bone, binding, &rest))
                    .flatten()
            };
            let own = [
                copy(source, ValueBinding::Rotation, 1.0, Vec3::zeros())
                    .or_else(|| held(ValueBinding::Rotation)),
                copy(source, ValueBinding::Position, unit, shift)
                    .or_else(|| held(ValueBinding::Position)),
                copy(source, ValueBinding::Scale, 1.0, Vec3::zeros()),
            ];
            tracks.extend(own.into_iter().flatten().map(|track| (bone, track)));
        }
        tracks
    }

    /// The tracks of the bones that have no twin.
    fn baked(&self, sampler: &Sampler) -> Vec<(usize, Track)> {
        let times = sampling::key_times(sampler.tracks.iter().flatten(), sampler.clip.time_slice());
        let poses = LazyCell::new(|| {
            times
                .iter()
                .map(|&time| self.host_locals(&sampler.pose(time)))
                .collect::<Vec<_>>()
        });
        let mut tracks = Vec::new();
        for (bone, follow) in self
            .follows
            .iter()
            .enumerate()
            .filter(|(bone, _)| self.twins[*bone].is_none())
        {
            let Some(follow) = follow else { continue };
            for binding in [ValueBinding::Rotation]
                .into_iter()
                .chain(follow.travels.then_some(ValueBinding::Position))
            {
                let causes = self.causes(bone, follow.source, &binding);
                let value = |local: &Mat4| match binding {
                    ValueBinding::Rotation => math::rotation(local).coords,
                    _ => math::position(local).push(0.0),
                };
                if causes
                    .iter()
                    .any(|(cause, binding)| sampler.track(*cause, binding).is_some())
                {
                    let keys = times
                        .iter()
                        .zip(&*poses)
                        .map(|(&time, pose)| (time, value(&pose[bone])))
                        .collect();
                    tracks.push((bone, import::track(binding, keys, false)));
                } else if causes.iter().any(|&(cause, _)| self.is_held(cause)) {
                    tracks.extend(
                        self.holding(bone, binding, &poses[0][bone])
                            .map(|track| (bone, track)),
                    );
                }
            }
        }
        tracks
    }

    /// The source's tracks that can change one local value of the host's `bone`, which follows `source`.
    fn causes(
        &self,
        bone: usize,
        source: usize,
        binding: &ValueBinding,
    ) -> Vec<(usize, ValueBinding)> {
        let path = |bone: usize| self.source.upwards(bone).collect::<BTreeSet<_>>();
        let parent = self.host.above(bone).find_map(|above| self.follows[above]);
        let mut between =
            &path(source) ^ &parent.map(|parent| path(parent.source)).unwrap_or_default();
        if *binding == ValueBinding::Rotation {
            return between
                .into_iter()
                .map(|cause| (cause, ValueBinding::Rotation))
                .collect();
        }
        between.remove(&source);
        // A loose foot goes where its shin does.
        let shins = Role::LEGS
            .into_iter()
            .filter(|leg| self.host.humanoid.bone(leg[2]) == Some(bone));
        between.extend(
            shins
                .filter_map(|leg| self.follows[self.host.humanoid.bone(leg[1])?])
                .flat_map(|shin| path(shin.source)),
        );
        let all = [
            ValueBinding::Position,
            ValueBinding::Rotation,
            ValueBinding::Scale,
        ];
        let above = between
            .into_iter()
            .flat_map(|cause| all.clone().map(|binding| (cause, binding)));
        above
            .chain([
                (source, ValueBinding::Position),
                (source, ValueBinding::Rotation),
            ])
            .collect()
    }

    /// The host's local transforms for one model-space pose of the source.
    fn host_locals(&self, source_pose: &[Mat4]) -> Vec<Mat4> {
        let (locals, pose) = self.host_pose(source_pose, &[]);
        // A foot that hangs on the root, and not on its shin, must still end up at the ankle.
        let ankle = |[_, shin, foot, _]: [Role; 4]| {
            let (shin, foot) = (
                self.host.humanoid.bone(shin)?,
                self.host.humanoid.bone(foot)?,
            );
            let moved = pose[shin] * math::inverse(&self.host.bones[shin].bind);
            let is_loose = !self.same_rig && !self.host.is_under(foot, shin);
            is_loose.then(|| (foot, math::point(&moved, self.host.bind_position(foot))))
        };
        let ankles: Vec<_> = Role::LEGS.into_iter().filter_map(ankle).collect();
        if ankles.is_empty() {
            locals
        } else {
            self.host_pose(source_pose, &ankles).0
        }
    }

    /// The points of the host and of the source that travel alike. Rigs put their hips anywhere from the knees to
    /// the waist, so those go by the point between the thighs.
    fn pivots(&self, bone: usize, source: usize) -> [Vec3; 2] {
        let pelvis = |rig: &Rig| rig.humanoid.between(rig, Role::LeftThigh, Role::RightThigh);
        let both = pelvis(self.host).zip(pelvis(self.source));
        both.filter(|_| self.source.humanoid.bone(Role::Hips) == Some(source))
            .map_or(
                [
                    self.host.bind_position(bone),
                    self.source.bind_position(source),
                ],
                Into::into,
            )
    }

    /// Local, then model-space transforms. `held` gives some bones' positions.
    fn host_pose(&self, source_pose: &[Mat4], held: &[(usize, Vec3)]) -> (Vec<Mat4>, Vec<Mat4>) {
        let (mut locals, mut pose) = (vec![Mat4::identity()], vec![Mat4::identity()]);
        for (index, bone) in self.host.bones.iter().enumerate().skip(1) {
            let parent = bone.parent.unwrap_or(0);
            let mut model: Mat4 =
                pose[parent] * math::inverse(&self.host.bones[parent].rest) * bone.rest;
            if let Some(follow) = self.follows[index] {
                let theirs = &source_pose[follow.source];
                let rotation = self.turn * math::rotation(theirs) * follow.correction;
                let mut at: Vec3 = math::position(&model);
                if follow.travels && !self.same_rig && !self.is_posed {
                    let [ours, pivot] = self.pivots(index, follow.source);
                    let moved = theirs * math::inverse(&self.source.bones[follow.source].bind);
                    let turned = rotation * math::rotation(&bone.bind).inverse();
                    at = ours
                        + self.turn * (math::point(&moved, pivot) - pivot) * self.scale
                        + turned * (self.host.bind_position(index) - ours);
                } else if follow.travels {
                    at = self.turn * math::position(theirs) * self.scale;
                }
                let at = held
                    .iter()
                    .find(|held| held.0 == index)
                    .map_or(at, |held| held.1);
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
