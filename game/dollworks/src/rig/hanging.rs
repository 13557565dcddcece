//! Tells the bones that hang off a body, such as those of hair and skirts, from those of the body itself.

use super::{
    bones::{BoneKind, Rig, Skin},
    names,
    role::Role,
};

/// What a bone's name says that it moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Hint {
    Hair,
    Cloth,
    Tail,
    Stiff,
}

const HINTS: [(Hint, &str); 4] = [
    (
        Hint::Hair,
        "hair pony pigtail twin braid bang fringe mane beard ahoge 髪",
    ),
    (
        Hint::Cloth,
        "skirt cape cloak coat robe dress mantle scarf ribbon sleeve cloth sash tassel apron earring スカート マント リボン 袖",
    ),
    (Hint::Tail, "tail 尻尾 しっぽ"),
    (Hint::Stiff, "wing ear antenna feather 耳 羽"),
];

const ANATOMY: &str = "twist roll bend share helper correct muscle neutral ik pole target ctrl \
    finger thumb index middle ring pinky little palm metacarpal hand wrist elbow arm forearm upperarm lowerarm \
    toe ball heel foot ankle knee leg thigh calf shin clavicle shoulder scapula \
    eye eyelid eyebrow lid brow lash jaw chin tongue teeth tooth lip mouth nose cheek forehead temple face facial \
    breast bust pec belly butt glute pelvis hip spine neck 捩 指 目 胸";

/// A short word counts only whole or with an `s`, since `arm` is not `armour`. Japanese has no spaces.
fn has_word(name: &str, list: &str) -> bool {
    let words = names::words(name);
    let is_in = |wanted: &str, word: &String| match wanted.is_ascii() {
        true => word
            .strip_prefix(wanted)
            .is_some_and(|rest| wanted.len() > 3 || ["", "s"].contains(&rest)),
        false => word.contains(wanted),
    };
    list.split(' ')
        .any(|wanted| words.iter().any(|word| is_in(wanted, word)))
}

pub(crate) fn hint(name: &str) -> Option<Hint> {
    HINTS
        .iter()
        .find(|own| has_word(name, own.1))
        .map(|own| own.0)
}

pub(crate) fn is_anatomy(name: &str) -> bool {
    hint(name).is_none() && has_word(name, ANATOMY)
}

impl Rig {
    /// For each bone: whether it, or one under it, has a role or `is_fixed`.
    pub(crate) fn load_bearing(&self, is_fixed: impl Fn(usize) -> bool) -> Vec<bool> {
        self.at_or_above(|bone| bone == 0 || is_fixed(bone) || self.humanoid.role(bone).is_some())
    }

    pub(crate) fn at_or_above(&self, is_marked: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut marked: Vec<_> = (0..self.bones.len()).map(is_marked).collect();
        for bone in (1..marked.len()).rev() {
            marked[self.bones[bone].parent.unwrap_or(0)] |= marked[bone];
        }
        marked
    }

    /// For each bone: whether it hangs off the body, and it or one under it moves any of `skins`. A bone that
    /// `is_asked` for hangs whatever its name. `place` gives the part of the body that a bone is on.
    pub(crate) fn hanging(
        &self,
        skins: &[&Skin],
        is_fixed: impl Fn(usize) -> bool,
        is_asked: impl Fn(usize) -> bool,
        place: impl Fn(usize) -> Option<Role>,
    ) -> Vec<bool> {
        let mut is_weighted = vec![false; self.bones.len()];
        skins
            .iter()
            .flat_map(|skin| &skin.joints)
            .for_each(|own| is_weighted[own.bone] |= own.weight > 0.0);
        let (moves, bears) = (
            self.at_or_above(|bone| is_weighted[bone]),
            self.load_bearing(is_fixed),
        );
        let mut hangs = vec![false; self.bones.len()];
        for bone in self.joints().filter(|&bone| moves[bone] && !bears[bone]) {
            let (name, parent) = (&self.bones[bone].name, self.bones[bone].parent.unwrap_or(0));
            let is_long = || {
                self.joints()
                    .any(|other| moves[other] && self.bones[other].parent == Some(bone))
            };
            // Bones with no telling name may be fingers, or help a limb to twist.
            let is_placed = || match place(bone) {
                Some(Role::LeftHand | Role::RightHand | Role::LeftFoot | Role::RightFoot) => false,
                Some(Role::LeftToes | Role::RightToes | Role::LeftForearm | Role::RightForearm) => {
                    false
                }
                None | Some(Role::Hips | Role::Spine | Role::Chest | Role::Neck | Role::Head) => {
                    true
                }
                Some(_) => is_long(),
            };
            let starts = || {
                (bears[parent] || self.bones[parent].kind != BoneKind::Joint) && !is_anatomy(name)
            };
            hangs[bone] =
                hangs[parent] || is_asked(bone) || hint(name).is_some() || starts() && is_placed();
        }
        hangs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_say_what_a_bone_moves() {
        for (name, expected) in [
            ("J_Sec_Hair1_03", Some(Hint::Hair)),
            ("PonyTail.001", Some(Hint::Hair)),
            ("Tail_02", Some(Hint::Tail)),
            ("skirt_back_L", Some(Hint::Cloth)),
            ("左スカート前", Some(Hint::Cloth)),
            ("Ears", Some(Hint::Stiff)),
            ("Earth", None),
            ("SwingDetail", None),
        ] {
            assert_eq!(hint(name), expected, "{name}");
        }
        let names = [
            "upperarm_twist_01_l",
            "DEF-lip.T.L",
            "neutral_bone",
            "Armour",
            "Hair_Middle",
            "Bone.003",
        ];
        assert_eq!(
            names.map(is_anatomy),
            [true, true, true, false, false, false]
        );
    }
}
