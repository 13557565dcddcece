//! Finds which of a rig's bones play the humanoid roles.
//!
//! Three sources are tried until one gives a complete humanoid: the roles that the file declares,
//! the names of the bones, and the shape of the skeleton. Roles that are set by hand then override
//! the result.
//!
//! A bone's `weight` is the sum of its skin weights, and it `carries` if it or a bone under it
//! moves any vertex. A humanoid is complete if it has hips, a spine, a head, feet and the two long
//! bones of each limb.

use super::{
    bones::{BoneKind, Rig},
    humanoid::{Humanoid, RoleBone},
    humanoid_by_shape, names,
    role::{
        self,
        Role::{self, *},
    },
};
use std::collections::HashSet;

/// A trunk that leans further than this from the line of each leg is an animal's.
const MAX_LEAN_DEGREES: f32 = 55.0;

/// A bone whose name suggests a role. Lists of these are in the rig's order, with parents first.
struct Candidate {
    bone: usize,
    role: Role,
    /// How unsure the name is, from 0. It reaches [`role::UNKNOWN_PREFIX_DOUBT`] if unknown words
    /// had to be skipped to read it.
    doubt: usize,
}

/// How well a candidate suits its role. The lowest rank is best, and earlier fields count first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    moves_no_skin: bool,
    /// Whether the bone is not under the one that was chosen for the role before it in its chain.
    is_off_chain: bool,
    doubt: usize,
    /// How many ancestors the bone has.
    depth: usize,
}

impl Humanoid {
    /// Whether the bone for a role is a guess: its file declares no role for it, and its name does
    /// not plainly say this one.
    pub fn is_doubtful(&self, rig: &Rig, role: Role) -> bool {
        let Some(bone) = self.bone(role).map(|bone| &rig.bones[bone]) else {
            return false;
        };
        if bone.role_declared_in_file.is_some() {
            return false;
        }

        // The names of all the spine's bones, including the chest's, suggest `Spine`.
        let expected = if role == Chest { Spine } else { role };
        role::suggested_by(&bone.name).is_none_or(|suggestion| {
            suggestion.role != expected || suggestion.doubt >= role::UNKNOWN_PREFIX_DOUBT
        })
    }

    /// Finds as many of a rig's roles as it can, and then applies those that are set `by_hand`. It
    /// fails only if one of the latter does not name exactly one bone.
    pub fn find(rig: &Rig, by_hand: &[RoleBone]) -> Result<Self, String> {
        let mut found = Self::from_declared_roles(rig);
        if !found.is_complete() {
            found = Self::from_best_names(rig);
        }

        if !found.is_complete()
            && !found.four_legged
            && let Some(mut from_shape) = Self::from_shape(rig)
        {
            // Names tell left from right, which a shape can only assume.
            let is_mirrored = side_pairs().any(|[left, right]| {
                found.bone(left).is_some() && found.bone(left) == from_shape.bone(right)
            });
            if is_mirrored {
                from_shape.swap_sides();
            }
            found = from_shape;
        }

        found.apply_overrides(rig, by_hand)?;
        Ok(found)
    }

    /// Reads the roles that the file declares, as a VRM file does.
    fn from_declared_roles(rig: &Rig) -> Self {
        let mut found = Self::default();
        for bone in rig.joints() {
            let Some(declared) = rig.bones[bone].role_declared_in_file.as_deref() else {
                continue;
            };
            if matches!(declared, "chest" | "upperChest") {
                // `upperChest` is under `chest` in the hierarchy, so it comes later and replaces
                // it.
                found.roles.insert(Chest, bone);
            } else if let Some(suggestion) = role::suggested_by(declared) {
                found.roles.insert(suggestion.role, bone);
            }
        }
        found.trace_spine(rig);
        found
    }

    /// Finds the roles from the bones' names. If the names give no complete humanoid as they are,
    /// it tries them without the prefix and suffix that most of them share.
    fn from_best_names(rig: &Rig) -> Self {
        let whole_names: Vec<_> = rig.bones.iter().map(|bone| bone.name.as_str()).collect();
        let from_whole = Self::from_names(rig, &whole_names);

        let is_skinned = rig.joints().any(|bone| rig.bones[bone].weight > 0.0);
        let sample: Vec<_> = rig
            .joints()
            .filter(|&bone| rig.bones[bone].weight > 0.0 || !is_skinned)
            .collect();
        let trimmed_names = names::without_affixes(&whole_names, &sample);
        let trimmed_names: Vec<_> = trimmed_names.iter().map(String::as_str).collect();
        let from_trimmed = Self::from_names(rig, &trimmed_names);

        // Trimming can also lose roles: the prefix that a glove's few bones share is their side.
        let trimming_helps = from_trimmed.roles.len() > from_whole.roles.len();
        if !from_whole.is_complete() && !from_whole.four_legged && trimming_helps {
            from_trimmed
        } else {
            from_whole
        }
    }

    /// Finds the roles from `bone_names`, which has one name for each of the rig's bones.
    fn from_names(rig: &Rig, bone_names: &[&str]) -> Self {
        let mut candidates = Vec::new();
        for bone in rig.joints() {
            if let Some(suggestion) = role::suggested_by(bone_names[bone]) {
                candidates.push(Candidate {
                    bone,
                    role: suggestion.role,
                    doubt: suggestion.doubt,
                });
            }
        }
        reassign_rigify_spine(rig, bone_names, &mut candidates);

        let mut found = Self::default();
        found.assign_chain(rig, &candidates, &[Hips, Neck, Head]);
        for limb in Role::ARMS.into_iter().chain(Role::LEGS) {
            found.assign_chain(rig, &candidates, &limb);
        }

        found.use_shoulders_as_upper_arms(rig, &candidates);
        found.use_upper_shins_as_thighs(rig, &candidates);
        found.refine_hips(rig, &candidates);
        found.use_fork_as_hips(rig);

        // Tracing replaces this spine, unless the head is missing or is not under the hips.
        found.spine = spine_from_names(rig, &candidates);
        found.trace_spine(rig);
        found.detect_four_legs(rig);
        found
    }

    /// Finds the roles from the skeleton's shape. It is `None` unless they make a complete
    /// humanoid.
    fn from_shape(rig: &Rig) -> Option<Self> {
        let mut found = Self {
            roles: humanoid_by_shape::find(rig)?,
            ..Self::default()
        };
        found.trace_spine(rig);
        found.detect_four_legs(rig);
        found.is_complete().then_some(found)
    }

    /// Gives each role that is set by hand to its bone, or to no bone if the name is empty.
    fn apply_overrides(&mut self, rig: &Rig, by_hand: &[RoleBone]) -> Result<(), String> {
        if by_hand.is_empty() {
            return Ok(());
        }

        for RoleBone { role, bone: name } in by_hand {
            self.roles.remove(role);
            if name.trim().is_empty() {
                continue;
            }
            let bone = rig
                .find(name)
                .map_err(|reason| format!("the Humanoid Map sets {role}, but {reason}"))?;

            // The bone loses any other role, though it may be set as both spine and chest.
            self.roles.retain(|&other_role, &mut other_bone| {
                other_bone != bone || matches!([other_role, *role], [Spine, Chest] | [Chest, Spine])
            });
            self.roles.insert(*role, bone);
        }

        // The hips or the neck may have changed, so the spine is traced again, keeping only those
        // of its ends that were set by hand.
        for spine_end in [Spine, Chest] {
            if !by_hand.iter().any(|entry| entry.role == spine_end) {
                self.roles.remove(&spine_end);
            }
        }
        self.trace_spine(rig);
        Ok(())
    }

    /// Gives each role of a chain, listed from the hips outwards, to its best candidate.
    fn assign_chain(&mut self, rig: &Rig, candidates: &[Candidate], chain: &[Role]) {
        let mut previous_bone = None;
        for &role in chain {
            if let Some(bone) = best_candidate(rig, candidates, role, previous_bone) {
                self.roles.insert(role, bone);
                previous_bone = Some(bone);
            }
        }
    }

    /// Fills a missing upper arm with the forearm's nearest ancestor that is named as a clavicle.
    /// Synty's rigs call the upper arm `Shoulder`.
    fn use_shoulders_as_upper_arms(&mut self, rig: &Rig, candidates: &[Candidate]) {
        for [clavicle, upper_arm, forearm, _] in Role::ARMS {
            let is_named_as_clavicle =
                |&bone: &usize| bones_named_as(candidates, clavicle).any(|named| named == bone);

            if self.bone(upper_arm).is_none()
                && let Some(forearm_bone) = self.bone(forearm)
                && let Some(shoulder) = rig.above(forearm_bone).find(is_named_as_clavicle)
            {
                self.roles.retain(|_, &mut bone| bone != shoulder);
                self.roles.insert(upper_arm, shoulder);
            }
        }
    }

    /// Fills a missing thigh where two bones of one leg are named as shins. `Leg` usually means the
    /// shin, but it is the thigh if a bone such as `Knee` is under it.
    fn use_upper_shins_as_thighs(&mut self, rig: &Rig, candidates: &[Candidate]) {
        for [thigh, shin, ..] in Role::LEGS {
            if self.bone(thigh).is_some() {
                continue;
            }
            let Some(chosen) = self.bone(shin) else {
                continue;
            };

            let mut on_same_leg = bones_named_as(candidates, shin).filter(|&bone| {
                bone == chosen || rig.is_under(bone, chosen) || rig.is_under(chosen, bone)
            });
            if let Some(upper) = on_same_leg.next()
                && let Some(lower) = on_same_leg.next()
            {
                self.roles.insert(thigh, upper);
                self.roles.insert(shin, lower);
            }
        }
    }

    /// Of the bones that are named as hips, takes the deepest that has both legs and the head
    /// under it. If none has, the hips stay as they are.
    fn refine_hips(&mut self, rig: &Rig, candidates: &[Candidate]) {
        let holds_legs_and_head = |&hips: &usize| {
            [LeftThigh, RightThigh, Head]
                .into_iter()
                .all(|role| self.bone(role).is_some_and(|bone| rig.is_under(bone, hips)))
        };
        let deepest = bones_named_as(candidates, Hips).rfind(holds_legs_and_head);
        if let Some(hips) = deepest {
            self.roles.insert(Hips, hips);
        }
    }

    /// Fills missing hips with the bone at which the legs part from the spine, if that is at the top of
    /// the legs. MakeHuman's rigs call it `root`.
    fn use_fork_as_hips(&mut self, rig: &Rig) {
        if self.bone(Hips).is_none()
            && let [Some(left), Some(right), Some(knee), Some(head)] =
                [LeftThigh, RightThigh, LeftShin, Head].map(|role| self.bone(role))
            && let Some(fork) = rig
                .above(head)
                .find(|&bone| rig.is_under(left, bone) && rig.is_under(right, bone))
        {
            let distance_from_thigh =
                |bone: usize| (rig.bind_position(bone) - rig.bind_position(left)).norm();
            if rig.bones[fork].kind == BoneKind::Joint
                && distance_from_thigh(fork) < distance_from_thigh(knee)
            {
                self.roles.insert(Hips, fork);
            }
        }
    }

    /// Sets `four_legged`, and takes the arms' roles from an animal. Its "arms" are front legs,
    /// which a biped's ragdoll or coat would not suit.
    fn detect_four_legs(&mut self, rig: &Rig) {
        self.four_legged = Role::LEGS.into_iter().all(|leg| {
            self.lean_radians(rig, leg)
                .is_some_and(|lean| lean > MAX_LEAN_DEGREES.to_radians())
        });
        if self.four_legged {
            self.roles
                .retain(|role, _| !Role::ARMS.as_flattened().contains(role));
        }
    }

    /// Returns the angle between the trunk and one leg in the bind pose, which is 0 when upright.
    /// It is `None` if too few roles are known.
    fn lean_radians(&self, rig: &Rig, [thigh, shin, foot, _]: [Role; 4]) -> Option<f32> {
        let position = |role: Role| self.bone(role).map(|bone| rig.bind_position(bone));

        let leg_bottom = position(foot).or(position(shin))?;
        let up_the_leg = position(thigh)? - leg_bottom;
        let trunk_top = position(Head).or(position(Chest)).or(position(Spine))?;
        let up_the_trunk = trunk_top - position(Hips)?;
        Some(up_the_trunk.angle(&up_the_leg))
    }

    /// Lists the spine by following the hierarchy from the chest, or else from the parent of the
    /// neck or head, to the hips. Then it gives `Spine` and `Chest` to the two ends of that list.
    fn trace_spine(&mut self, rig: &Rig) {
        let top = self.bone(Chest).or_else(|| {
            let neck_or_head = self.bone(Neck).or(self.bone(Head))?;
            rig.bones[neck_or_head].parent
        });
        if let Some(hips) = self.bone(Hips)
            && let Some(top) = top
            && rig.is_under(top, hips)
        {
            self.spine = rig
                .bone_and_ancestors(top)
                .take_while(|&bone| bone != hips)
                .collect();
            self.spine.reverse();
        }

        // If a bone already plays `Spine`, the list starts there.
        if let Some(lowest) = self.bone(Spine) {
            self.spine.retain(|&bone| rig.is_under(bone, lowest));
            self.spine.insert(0, lowest);
        }
        self.remove_shared_bones();

        if let Some(&lowest) = self.spine.first() {
            self.roles.insert(Spine, lowest);
        }
        if let Some(&highest) = self.spine.last() {
            self.roles.insert(Chest, highest);
        }
        // No bone plays two roles, so a spine of one bone has no chest.
        if self.bone(Chest) == self.bone(Spine) {
            self.roles.remove(&Chest);
        }
    }

    /// Where two roles have the same bone, keeps the one that comes first in [`Role`]. The spine
    /// and the chest give way to every other role.
    fn remove_shared_bones(&mut self) {
        let mut taken = HashSet::new();
        for (role, bone) in self.roles.clone() {
            if matches!(role, Spine | Chest) {
                continue;
            }
            let is_first_role = taken.insert(bone);
            if !is_first_role {
                self.roles.remove(&role);
            }
        }

        self.roles
            .retain(|&role, &mut bone| !matches!(role, Spine | Chest) || !taken.contains(&bone));
        self.spine.retain(|bone| !taken.contains(bone));
    }

    /// Exchanges the bones of the left limbs with those of the right.
    fn swap_sides(&mut self) {
        for [left, right] in side_pairs() {
            let was_left = self.roles.remove(&left);
            let was_right = self.roles.remove(&right);
            if let Some(bone) = was_left {
                self.roles.insert(right, bone);
            }
            if let Some(bone) = was_right {
                self.roles.insert(left, bone);
            }
        }
    }
}

/// Returns each role of the left limbs with its counterpart on the right.
fn side_pairs() -> impl Iterator<Item = [Role; 2]> {
    [Role::ARMS, Role::LEGS]
        .into_iter()
        .flat_map(|[left, right]| left.into_iter().zip(right).map(Into::into))
}

/// Returns the bones whose names suggest a role, with parents before their children.
fn bones_named_as(candidates: &[Candidate], role: Role) -> impl DoubleEndedIterator<Item = usize> {
    candidates
        .iter()
        .filter(move |candidate| candidate.role == role)
        .map(|candidate| candidate.bone)
}

/// Returns the bone with the best [`Rank`] for a role, or `None` if two tie for it. `previous_bone`
/// is the last one that was chosen in the same chain, such as the forearm for a hand.
fn best_candidate(
    rig: &Rig,
    candidates: &[Candidate],
    role: Role,
    previous_bone: Option<usize>,
) -> Option<usize> {
    let mut ranked = Vec::new();
    for candidate in candidates.iter().filter(|candidate| candidate.role == role) {
        let bone = candidate.bone;
        let rank = Rank {
            moves_no_skin: !rig.bones[bone].carries,
            is_off_chain: previous_bone.is_some_and(|previous| !rig.is_under(bone, previous)),
            doubt: candidate.doubt,
            depth: rig.above(bone).count(),
        };
        ranked.push((rank, bone));
    }
    ranked.sort();

    let (best_rank, best_bone) = ranked.first()?;
    let is_tie = ranked.get(1).is_some_and(|(rank, _)| rank == best_rank);
    (!is_tie).then_some(*best_bone)
}

/// Returns a chain of the bones that are plainly named as part of the spine, lowest first. If any
/// of them moves the skin, those that do not are left out.
fn spine_from_names(rig: &Rig, candidates: &[Candidate]) -> Vec<usize> {
    let named: Vec<_> = candidates
        .iter()
        .filter(|candidate| candidate.role == Spine && candidate.doubt < role::UNKNOWN_PREFIX_DOUBT)
        .map(|candidate| candidate.bone)
        .collect();
    let any_moves_skin = named.iter().any(|&bone| rig.bones[bone].carries);

    let mut spine: Vec<usize> = Vec::new();
    for bone in named {
        let continues_chain = spine.last().is_none_or(|&last| rig.is_under(bone, last));
        if rig.bones[bone].carries == any_moves_skin && continues_chain {
            spine.push(bone);
        }
    }
    spine
}

/// Corrects the candidates of a rig from Blender's Rigify, which calls the hips `spine`, and every
/// bone from there to the head `spine.001` to `spine.006`. Other rigs are left as they are.
fn reassign_rigify_spine(rig: &Rig, bone_names: &[&str], candidates: &mut [Candidate]) {
    let has_skinned =
        |role: Role| bones_named_as(candidates, role).any(|bone| rig.bones[bone].carries);
    let has_hips = has_skinned(Hips);
    let has_head = has_skinned(Head);

    let last_word = |bone: usize| names::words(bone_names[bone]).pop().unwrap_or_default();
    let is_rigify = bones_named_as(candidates, Spine)
        .any(|bone| last_word(bone) == "003" || bone_names[bone].starts_with("DEF-spine"));
    if has_hips || !is_rigify {
        return;
    }

    // The head has the highest number, which is lower on a rig with a shorter neck.
    let head_number = ["006", "005", "004"]
        .into_iter()
        .find(|&number| bones_named_as(candidates, Spine).any(|bone| last_word(bone) == number));

    for candidate in candidates {
        if candidate.role != Spine {
            continue;
        }
        candidate.role = match last_word(candidate.bone).as_str() {
            "spine" => Hips,
            number if !has_head && Some(number) == head_number => Head,
            "004" | "005" if !has_head => Neck,
            _ => Spine,
        };
    }
}
