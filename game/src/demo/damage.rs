//! What a shot does to a character, depending on the body part and the armour there.
//!
//! A `Role` names a humanoid's bone, such as the head, whatever the rig calls it. `tell` calls a
//! closure with a node's script of the closure's type, and does nothing if there is none.

use super::{fighter::Fighter, opponent::Opponent, prelude::*, sounds::Sounds};
use dollworks::{
    ragdoll::{LimbHit, Shot},
    skeleton::Role,
};

/// Armour that stops at least this fraction of a shot clangs, and its wearer only flinches.
const DEFLECTING_PROTECTION: f32 = 0.5;
/// A shot to a leg knocks down a character who has lost more than this fraction of its life.
const LEG_KNOCK_DOWN_WOUNDS: f32 = 0.4;
/// A shot to the trunk makes a character stumble who has lost more than this fraction of its life.
const TRUNK_STUMBLE_WOUNDS: f32 = 0.5;

/// An item that protects one part of the body from shots while it is worn.
#[derive(Clone, Debug, Default, PartialEq, Visit, Reflect, TypeUuidProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a412")]
#[visit(optional)]
pub struct Armour {
    /// The name of an item, such as helmet.
    pub item: String,
    /// Any bone of the part that it protects: the head, the trunk, the arms or the legs.
    pub protects: Role,
    /// The fraction of the damage that it stops.
    #[reflect(min_value = 0.0, max_value = 1.0, step = 0.1)]
    pub stops: f32,
}

#[derive(Clone, Copy, PartialEq)]
enum BodyPart {
    Head,
    Trunk,
    Arm,
    Leg,
}

impl BodyPart {
    fn of(role: Role) -> Self {
        match role {
            Role::Head => Self::Head,
            _ if Role::ARMS.as_flattened().contains(&role) => Self::Arm,
            _ if Role::LEGS.as_flattened().contains(&role) => Self::Leg,
            _ => Self::Trunk,
        }
    }

    fn damage_multiplier(self) -> f32 {
        match self {
            Self::Head => 3.0,
            Self::Trunk => 1.0,
            Self::Arm | Self::Leg => 0.65,
        }
    }
}

/// One shot from a gun.
pub(super) struct Bullet<'a> {
    /// The character who is credited with a kill.
    pub shooter: Handle<Node>,
    /// The push on the limb that is hit, in newton-seconds.
    pub impulse: Vec3,
    /// The fraction of a life that a hit to the bare trunk takes. With 0, any hit kills.
    pub damage: f32,
    /// The items that protect against this bullet.
    pub armour: &'a [Armour],
}

impl Bullet<'_> {
    /// Returns the fraction of the damage that the victim's best armour on `part` stops.
    fn protection(&self, graph: &Graph, victim: Handle<Node>, part: BodyPart) -> f32 {
        let Some(manager) = script::<EquipmentManager>(graph, victim) else {
            return 0.0;
        };
        self.armour
            .iter()
            .filter(|armour| BodyPart::of(armour.protects) == part)
            .filter(|armour| wears(manager, armour.item.trim()))
            .map(|armour| armour.stops.min(1.0))
            .fold(0.0, f32::max)
    }

    /// Wounds or kills the victim, and makes its body react.
    pub fn strike(&self, graph: &mut Graph, victim: Handle<Node>, hit: &LimbHit) {
        let role = hit.role.unwrap_or_default();
        let part = BodyPart::of(role);
        let protection = self.protection(graph, victim, part);
        let is_deflected = protection >= DEFLECTING_PROTECTION;
        let sound = if is_deflected { "clang" } else { "hit" };
        Sounds::play_at(graph, sound, hit.point, Sounds::FULL_GAIN);

        let damage = if self.damage > 0.0 {
            self.damage * part.damage_multiplier() * (1.0 - protection)
        } else {
            1.0
        };
        // A victim with no Fighter script dies of any hit.
        // `wounds` is the fraction of its life that the victim has lost in all.
        let mut wounds: f32 = 1.0;
        tell(graph, victim, |fighter: &mut Fighter| {
            wounds = fighter.wound(damage)
        });
        let is_deadly = wounds >= 1.0;
        if is_deadly {
            Fighter::kill(graph, victim, self.shooter, part == BodyPart::Head);
        }

        let shot = Shot::at(hit, self.impulse);
        tell(graph, victim, |ragdoll: &mut RagdollController| {
            if is_deadly {
                // Of the ragdoll's reactions, this is the one that kills.
                ragdoll.shoot(shot);
            } else if is_deflected {
                ragdoll.flinch(Shot::at(hit, self.impulse * (1.0 - protection)));
            } else {
                react_to_wound(ragdoll, shot, part, wounds);
            }
        });
        tell(graph, victim, Opponent::flee);

        // At a death, the slot's Drop At Death setting drops the weapon instead.
        let [_, right_arm] = Role::ARMS;
        if wounds < 1.0 && right_arm.contains(&role) {
            tell(graph, victim, drop_weapon);
        }
    }
}

/// Returns whether an item of this name is worn in any slot.
fn wears(manager: &EquipmentManager, item_name: &str) -> bool {
    manager
        .slots
        .iter()
        .filter_map(|settings| manager.worn(&settings.slot))
        .any(|item| item.name.eq_ignore_ascii_case(item_name))
}

/// Chooses the reaction to a hit that does not kill. `wounds` is the fraction of life lost so far.
fn react_to_wound(ragdoll: &mut RagdollController, shot: Shot, part: BodyPart, wounds: f32) {
    match part {
        BodyPart::Leg if wounds > LEG_KNOCK_DOWN_WOUNDS => ragdoll.knock_down(shot),
        BodyPart::Leg => ragdoll.stumble(shot),
        BodyPart::Trunk if wounds > TRUNK_STUMBLE_WOUNDS => ragdoll.stumble(shot),
        _ => ragdoll.flinch(shot),
    }
}

fn drop_weapon(manager: &mut EquipmentManager) {
    let weapon = Slot::named("Weapon");
    if manager.worn(&weapon).is_some() {
        manager.drop_item(weapon);
    }
}
