//! Finds a rig's humanoid roles, from what its file declares, then from names, and from the skeleton's shape last.

use super::{
    bones::Rig,
    humanoid::{Humanoid, RoleBone},
    humanoid_by_shape, names,
    role::{self, Role, Role::*},
};
use std::collections::HashSet;

/// A trunk that is further than this from the line of both legs is an animal's. In degrees.
const MAX_LEAN: f32 = 55.0;

impl Humanoid {
    /// Whether the bone found for a role has a name that does not plainly say so.
    pub fn is_doubtful(&self, rig: &Rig, role: Role) -> bool {
        let is_plain = |(named, doubt)| {
            named == if role == Chest { Spine } else { role } && doubt < role::UNKNOWN_PREFIX
        };
        let bone = self
            .bone(role)
            .map(|bone| &rig.bones[bone])
            .filter(|bone| bone.declared.is_none());
        bone.is_some_and(|bone| !role::suggested_by(&bone.name).is_some_and(is_plain))
    }

    pub(super) fn find(rig: &Rig, by_hand: &[RoleBone]) -> Result<Self, String> {
        let mut found = Some(Self::declared(rig))
            .filter(Self::is_complete)
            .unwrap_or_else(|| Self::by_best_names(rig));
        if !found.is_complete() && !found.four_legged {
            let mut by_shape = Self {
                roles: humanoid_by_shape::find(rig).unwrap_or_default(),
                ..Self::default()
            };
            by_shape.finish(rig);
            if by_shape.is_complete() {
                // Names tell left from right, which a shape can only assume.
                let crossed = |[left, right]: [Role; 2]| {
                    found.bone(left).is_some() && found.bone(left) == by_shape.bone(right)
                };
                if side_pairs().any(crossed) {
                    by_shape.swap_sides();
                }
                found = by_shape;
            }
        }
        for RoleBone { role, bone } in by_hand {
            found.roles.remove(role);
            if !bone.trim().is_empty() {
                let bone = rig
                    .find(bone)
                    .map_err(|why| format!("the Humanoid Map sets {role}, but {why}"))?;
                found.roles.retain(|&other, &mut b| {
                    b != bone || matches!([other, *role], [Spine, Chest] | [Chest, Spine])
                });
                found.roles.insert(*role, bone);
            }
        }
        if !by_hand.is_empty() {
            let is_set = |role| by_hand.iter().any(|set| set.role == role);
            found
                .roles
                .retain(|&role, _| !matches!(role, Spine | Chest) || is_set(role));
            found.trace_spine(rig);
        }
        Ok(found)
    }

    fn declared(rig: &Rig) -> Self {
        let mut found = Self::default();
        for (bone, name) in rig
            .joints()
            .filter_map(|bone| Some((bone, rig.bones[bone].declared.as_deref()?)))
        {
            // `upperChest` is under `chest`, so it comes later, and stays.
            let role = if matches!(name, "chest" | "upperChest") {
                Some(Chest)
            } else {
                role::suggested_by(name).map(|found| found.0)
            };
            found.roles.extend(role.map(|role| (role, bone)));
        }
        found.trace_spine(rig);
        found
    }

    /// With the names as they are, or else without what they all share.
    fn by_best_names(rig: &Rig) -> Self {
        let names: Vec<_> = rig.bones.iter().map(|bone| bone.name.as_str()).collect();
        let plain = Self::by_name(rig, &names);
        let is_skinned = rig.joints().any(|bone| rig.bones[bone].weight > 0.0);
        let sample: Vec<_> = rig
            .joints()
            .filter(|&bone| rig.bones[bone].weight > 0.0 || !is_skinned)
            .collect();
        let cut = names::without_affixes(&names, &sample);
        let cut = Self::by_name(rig, &cut.iter().map(String::as_str).collect::<Vec<_>>());
        // The few bones of a glove all start with its side.
        if !plain.is_complete() && !plain.four_legged && cut.roles.len() > plain.roles.len() {
            cut
        } else {
            plain
        }
    }

    fn by_name(rig: &Rig, names: &[&str]) -> Self {
        let mut named: Vec<(Role, usize, usize)> = rig
            .joints()
            .filter_map(|bone| {
                role::suggested_by(names[bone]).map(|(role, doubt)| (role, doubt, bone))
            })
            .collect();
        rename_rigify_spine(rig, names, &mut named);

        // The best name wins, on a bone that moves the skin, nearest the root. A tie is no answer.
        let best = |role: Role, under: Option<usize>| {
            let rank = |&(_, doubt, bone): &(Role, usize, usize)| {
                let astray = under.is_some_and(|under| !rig.is_under(bone, under));
                (
                    (
                        !rig.bones[bone].carries,
                        astray,
                        doubt,
                        rig.above(bone).count(),
                    ),
                    bone,
                )
            };
            let mut ranked: Vec<_> = named
                .iter()
                .filter(|named| named.0 == role)
                .map(rank)
                .collect();
            ranked.sort();
            ranked
                .first()
                .filter(|first| ranked.get(1).is_none_or(|second| second.0 != first.0))
                .map(|first| first.1)
        };
        let mut found = Self::default();
        for chain in [&[Hips, Neck, Head][..]]
            .into_iter()
            .chain(Role::ARMS.iter().chain(&Role::LEGS).map(|limb| &limb[..]))
        {
            let mut under = None;
            for &role in chain {
                if let Some(bone) = best(role, under) {
                    found.roles.insert(role, bone);
                    under = Some(bone);
                }
            }
        }

        for [clavicle, upper, fore, _] in Role::ARMS {
            // Synty's `Shoulder` is the upper arm.
            if let (None, Some(fore)) = (found.bone(upper), found.bone(fore))
                && let Some(bone) = rig
                    .above(fore)
                    .find(|&bone| named.iter().any(|n| n.0 == clavicle && n.2 == bone))
            {
                found.roles.retain(|_, &mut b| b != bone);
                found.roles.insert(upper, bone);
            }
        }
        for [thigh, shin, ..] in Role::LEGS {
            // `Leg` is the thigh where another bone under it is named for the lower leg.
            let lower = found.bone(shin).and_then(|known| {
                let mut chain = named.iter().filter(|n| {
                    n.0 == shin
                        && (n.2 == known || rig.is_under(n.2, known) || rig.is_under(known, n.2))
                });
                Some([chain.next()?.2, chain.next()?.2])
            });
            if let (None, Some([upper, lower])) = (found.bone(thigh), lower) {
                found.roles.extend([(thigh, upper), (shin, lower)]);
            }
        }
        // Of two bones named for the hips, take the lowest that holds both legs and the head.
        let holds_all = |hips| {
            [LeftThigh, RightThigh, Head].iter().all(|&role| {
                found
                    .bone(role)
                    .is_some_and(|bone| rig.is_under(bone, hips))
            })
        };
        let hips = named
            .iter()
            .filter(|n| n.0 == Hips)
            .map(|n| n.2)
            .rfind(|&hips| holds_all(hips));
        found.roles.extend(hips.map(|hips| (Hips, hips)));

        // Where the head is missing, or hangs elsewhere, the spine is known only by its names.
        let spine = named
            .iter()
            .filter(|n| n.0 == Spine && n.1 < role::UNKNOWN_PREFIX)
            .map(|n| n.2);
        let carried = spine.clone().any(|bone| rig.bones[bone].carries);
        for bone in spine.filter(|&bone| rig.bones[bone].carries == carried) {
            if found
                .spine
                .last()
                .is_none_or(|&last| rig.is_under(bone, last))
            {
                found.spine.push(bone);
            }
        }
        found.finish(rig);
        found
    }

    fn finish(&mut self, rig: &Rig) {
        self.trace_spine(rig);
        let at = |role| Some(rig.bind_position(self.bone(role)?));
        let leans = |[thigh, shin, foot, _]: [Role; 4]| {
            let leg = at(thigh)? - at(foot).or(at(shin))?;
            Some(
                (at(Head).or(at(Chest)).or(at(Spine))? - at(Hips)?).angle(&leg)
                    > MAX_LEAN.to_radians(),
            )
        };
        // On an animal the "arms" are front legs, and a biped's ragdoll or coat would not suit them.
        self.four_legged = Role::LEGS.into_iter().all(|leg| leans(leg) == Some(true));
        if self.four_legged {
            self.roles
                .retain(|role, _| !Role::ARMS.as_flattened().contains(role));
        }
    }

    fn trace_spine(&mut self, rig: &Rig) {
        let top = self
            .bone(Chest)
            .or_else(|| rig.bones[self.bone(Neck).or(self.bone(Head))?].parent);
        if let (Some(hips), Some(top)) = (self.bone(Hips), top)
            && rig.is_under(top, hips)
        {
            self.spine = rig.upwards(top).take_while(|&bone| bone != hips).collect();
            self.spine.reverse();
        }
        if let Some(lowest) = self.bone(Spine) {
            self.spine.retain(|&bone| rig.is_under(bone, lowest));
            self.spine.insert(0, lowest);
        }
        // No bone plays two roles, so a spine of one bone has no chest.
        let mut taken = HashSet::new();
        self.roles
            .retain(|&role, &mut bone| matches!(role, Spine | Chest) || taken.insert(bone));
        self.roles
            .retain(|&role, bone| !matches!(role, Spine | Chest) || !taken.contains(bone));
        self.spine.retain(|bone| !taken.contains(bone));
        self.roles
            .extend(self.spine.first().map(|&bone| (Spine, bone)));
        self.roles
            .extend(self.spine.last().map(|&bone| (Chest, bone)));
        if self.bone(Chest) == self.bone(Spine) {
            self.roles.remove(&Chest);
        }
    }

    fn swap_sides(&mut self) {
        for [left, right] in side_pairs() {
            let bones = [
                (right, self.roles.remove(&left)),
                (left, self.roles.remove(&right)),
            ];
            self.roles.extend(
                bones
                    .into_iter()
                    .filter_map(|(role, bone)| Some((role, bone?))),
            );
        }
    }
}

fn side_pairs() -> impl Iterator<Item = [Role; 2]> {
    [Role::ARMS, Role::LEGS]
        .into_iter()
        .flat_map(|[left, right]| left.into_iter().zip(right).map(Into::into))
}

/// Rigify calls everything from the hips to the head `spine`, and numbers it.
fn rename_rigify_spine(rig: &Rig, names: &[&str], named: &mut [(Role, usize, usize)]) {
    let has = |role| named.iter().any(|n| n.0 == role && rig.bones[n.2].carries);
    let (has_hips, has_head) = (has(Hips), has(Head));
    let last_word = |bone: usize| names::words(names[bone]).pop().unwrap_or_default();
    let is_rigify = |bone: usize| last_word(bone) == "003" || names[bone].starts_with("DEF-spine");
    if has_hips || !named.iter().any(|n| n.0 == Spine && is_rigify(n.2)) {
        return;
    }
    // A rig with a shorter neck ends sooner.
    let is_there = |number: &&str| {
        named
            .iter()
            .any(|n| n.0 == Spine && last_word(n.2) == *number)
    };
    let head = ["006", "005", "004"].into_iter().find(is_there);
    for (role, _, bone) in named.iter_mut().filter(|n| n.0 == Spine) {
        match last_word(*bone).as_str() {
            "spine" => *role = Hips,
            number if !has_head && Some(number) == head => *role = Head,
            "004" | "005" if !has_head => *role = Neck,
            _ => {}
        }
    }
}
