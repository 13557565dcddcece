//! What a shot does to whom it hits, by limb and by armour.

use super::{fighter::Fighter, opponent::Opponent, prelude::*, sounds::Sounds};
use dollworks::{
    ragdoll::{LimbHit, Shot},
    skeleton::Role,
};

#[derive(Clone, Debug, Default, PartialEq, Visit, Reflect, TypeUuidProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a412")]
#[visit(optional)]
pub struct Armour {
    /// The name of an item, such as helmet.
    pub item: String,
    /// Any bone of the part that it protects: the head, the trunk, the arms or the legs.
    pub protects: Role,
    /// The share of the damage that it stops.
    #[reflect(min_value = 0.0, max_value = 1.0, step = 0.1)]
    pub stops: f32,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Head,
    Trunk,
    Arm,
    Leg,
}

impl Part {
    fn of(role: Role) -> Self {
        match role {
            Role::Head => Self::Head,
            _ if Role::ARMS.as_flattened().contains(&role) => Self::Arm,
            _ if Role::LEGS.as_flattened().contains(&role) => Self::Leg,
            _ => Self::Trunk,
        }
    }

    fn weakness(self) -> f32 {
        match self {
            Self::Head => 3.0,
            Self::Trunk => 1.0,
            Self::Arm | Self::Leg => 0.65,
        }
    }
}

pub(super) struct Bullet<'a> {
    pub shooter: Handle<Node>,
    pub impulse: Vec3,
    /// As the Gun's field.
    pub damage: f32,
    pub armour: &'a [Armour],
}

impl Bullet<'_> {
    fn stopped_by(&self, graph: &Graph, victim: Handle<Node>, part: Part) -> f32 {
        let Some(manager) = script::<EquipmentManager>(graph, victim) else {
            return 0.0;
        };
        let is_worn = |armour: &&Armour| {
            let mut worn = manager
                .slots
                .iter()
                .filter_map(|own| manager.worn(&own.slot));
            worn.any(|item| item.name.eq_ignore_ascii_case(armour.item.trim()))
        };
        let pieces = self
            .armour
            .iter()
            .filter(|own| Part::of(own.protects) == part)
            .filter(is_worn);
        pieces.map(|own| own.stops.min(1.0)).fold(0.0, f32::max)
    }

    pub fn strike(&self, graph: &mut Graph, victim: Handle<Node>, hit: &LimbHit) {
        let (role, shot) = (hit.role.unwrap_or_default(), Shot::at(hit, self.impulse));
        let part = Part::of(role);
        let stopped = self.stopped_by(graph, victim, part);
        Sounds::play_at(
            graph,
            if stopped >= 0.5 { "clang" } else { "hit" },
            hit.point,
            1.0,
        );

        let wound = if self.damage > 0.0 {
            self.damage * part.weakness() * (1.0 - stopped)
        } else {
            1.0
        };
        let mut wounds = 1.0;
        tell(graph, victim, |fighter: &mut Fighter| {
            wounds = fighter.wound(wound)
        });
        if wounds >= 1.0 {
            Fighter::fell(graph, victim, self.shooter, part == Part::Head);
        }
        tell(
            graph,
            victim,
            |ragdoll: &mut RagdollController| match part {
                _ if wounds >= 1.0 => ragdoll.shoot(shot),
                _ if stopped >= 0.5 => {
                    ragdoll.flinch(Shot::at(hit, self.impulse * (1.0 - stopped)))
                }
                Part::Leg if wounds > 0.4 => ragdoll.knock_down(shot),
                Part::Leg => ragdoll.stumble(shot),
                Part::Trunk if wounds > 0.5 => ragdoll.stumble(shot),
                _ => ragdoll.flinch(shot),
            },
        );
        tell(graph, victim, Opponent::flee);
        // At a death, the slot's Drop At Death does this.
        if wounds < 1.0 && Role::ARMS[1].contains(&role) {
            let weapon = Slot::named("Weapon");
            tell(graph, victim, |manager: &mut EquipmentManager| {
                manager
                    .worn(&weapon)
                    .is_some()
                    .then(|| manager.drop_item(weapon));
            });
        }
    }
}
