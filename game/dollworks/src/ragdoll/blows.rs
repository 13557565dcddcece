//! Melee: sweeps a weapon, a fist or a foot through each strike of a clip, and tells whom it hits.

use super::{
    held_things::held_vertices,
    scene_wide::{is_wall_between, mortals},
    shapes::LimbHit,
    sweeps::SweptPath,
};
use crate::{
    character::{Stage, Tick, bones},
    math::{self, Mat4},
    pose::{clip_player::ClipPlayer, clip_set::ClipSet, limp, missed_steps::Feet, runner},
};
use dollworks_core::{
    animation::{HumanoidMetrics, Swing},
    ragdoll::{Shot, StrikingShape},
    rig::Role,
};
use fyrox::{
    core::pool::Handle,
    scene::{graph::Graph, node::Node},
    script::ScriptMessagePayload,
};

/// The mass behind a blow, in kilograms. It makes a punch a flinch, and a heavy cut a stumble.
const BLOW_MASS: f32 = 5.0;
/// The greatest impulse of a blow, in newton-seconds. A clip may be played at any speed.
const MAX_IMPULSE: f32 = 200.0;
/// A hand strikes only while it moves at this fraction of the other's speed, or faster. So a shield that
/// is held still hits nobody during a cut.
const MIN_SPEED_FRACTION: f32 = 0.5;

/// Tells that a blow has hit a character. It is sent to every script that subscribes to it.
#[derive(Clone, Debug, PartialEq, ScriptMessagePayload)]
#[non_exhaustive]
pub struct MeleeHit {
    /// The node of the Clip Player that plays the blow.
    pub attacker: Handle<Node>,
    /// The hand or the foot that it strikes with.
    pub with: Role,
    /// The node of the Ragdoll Controller that is hit.
    pub victim: Handle<Node>,
    /// The victim's limb, and the point on it.
    pub limb: LimbHit,
    /// The push of the blow, for the victim's `flinch`, `stumble`, `knock_down` or `shoot`.
    pub shot: Shot,
}

/// One character's swings, from the clips stage until they land.
#[derive(Default)]
pub(crate) struct Blows {
    /// Each with whether it is the first of its strike.
    swings: Vec<(Swing, bool)>,
    /// Whether the next swing is the first of its strike.
    is_strike_new: bool,
    /// Those whom the present strike has hit.
    victims: Vec<Handle<Node>>,
    /// What the present strike is made with.
    shapes: Vec<StrikingShape>,
    /// The id of the rig that those were made for. The body may change in the middle of a strike.
    rig_id: Option<u64>,
}

impl Blows {
    /// Notes that a strike has begun, which may hit everybody again.
    pub fn begin_strike(&mut self) {
        self.is_strike_new = true;
    }

    /// Adds a swing, to land once the poses are known.
    pub fn add(&mut self, swing: Swing) {
        self.swings
            .push((swing, std::mem::take(&mut self.is_strike_new)));
    }

    /// Whether any swing has yet to land.
    pub fn has_swings(&self) -> bool {
        !self.swings.is_empty()
    }

    /// Follows the shapes through each swing of this tick.
    fn take_sweeps(
        &mut self,
        graph: &mut Graph,
        attacker: Handle<Node>,
        clip_set: &ClipSet,
    ) -> Option<Attack> {
        let swings = std::mem::take(&mut self.swings);
        let metrics = clip_set.metrics.as_deref()?;
        let host = &clip_set.host;
        // It may have fallen since its clips moved on.
        if limp::holder(graph, host).is_some() {
            return None;
        }
        let is_new_rig = self.rig_id.replace(host.rig.id) != Some(host.rig.id);
        if is_new_rig || swings.iter().any(|&(_, is_first)| is_first) {
            // What the hands hold is found from their nodes.
            bones::open(graph, host);
        }

        let pose = runner::true_pose(graph, host, Feet::AsAnimated);
        let mut sweeps = Vec::new();
        for (swing, is_first) in swings {
            if is_first || is_new_rig {
                self.shapes = striking_shapes(graph, clip_set, metrics, &pose, swing.limb);
            }
            sweeps.push(Sweep {
                is_first,
                steps_per_second: swing.steps_per_second(),
                paths: fast_paths(&self.shapes, &swing, metrics, &pose),
            });
        }
        Some(Attack {
            attacker,
            pelvis_to_world: pose[metrics.pelvis],
            sweeps,
            victims: std::mem::take(&mut self.victims),
        })
    }
}

/// All that one character swings in a tick.
struct Attack {
    attacker: Handle<Node>,
    pelvis_to_world: Mat4,
    sweeps: Vec<Sweep>,
    /// Those whom its present strike has hit.
    victims: Vec<Handle<Node>>,
}

/// One swing, in the world.
struct Sweep {
    is_first: bool,
    steps_per_second: f32,
    /// The way of each shape, with its hand or foot.
    paths: Vec<(Role, SweptPath)>,
}

/// Runs the character system's stage of blows.
pub(crate) fn land_all(tick: &mut Tick) {
    if !tick.shared.has_enrolled(Stage::Blows) {
        return;
    }
    let mut attacks = Vec::new();
    for attacker in tick.shared.take_enrolled(Stage::Blows) {
        let attack = tick.with_script(attacker, |player: &mut ClipPlayer, tick| {
            let (blows, clip_set) = player.blows()?;
            blows.take_sweeps(tick.graph, attacker, clip_set)
        });
        attacks.extend(attack.flatten());
    }

    let mortals = mortals(tick.graph);
    for attack in &mut attacks {
        let pelvis = math::position(&attack.pelvis_to_world);
        for sweep in &attack.sweeps {
            if sweep.is_first {
                attack.victims.clear();
            }
            for &(victim, controller) in &mortals {
                if victim == attack.attacker || attack.victims.contains(&victim) {
                    continue;
                }
                let first = (sweep.paths.iter())
                    .filter_map(|(with, path)| {
                        Some((*with, path.first_touch(tick.graph, controller)?))
                    })
                    .min_by(|(_, a), (_, b)| a.progress.total_cmp(&b.progress));
                if let Some((with, touch)) = first
                    && !is_wall_between(
                        tick.graph,
                        &mortals,
                        attack.attacker,
                        controller,
                        pelvis,
                        touch.hit.point,
                    )
                {
                    attack.victims.push(victim);
                    let impulse = touch.step * sweep.steps_per_second * BLOW_MASS;
                    tick.announce(MeleeHit {
                        attacker: attack.attacker,
                        with,
                        victim,
                        shot: Shot::at(&touch.hit, impulse.cap_magnitude(MAX_IMPULSE)),
                        limb: touch.hit,
                    });
                }
            }
        }
    }

    for attack in attacks {
        if let Some(player) = tick.graph[attack.attacker].try_get_script_mut::<ClipPlayer>()
            && let Some((blows, _)) = player.blows()
        {
            blows.victims = attack.victims;
        }
    }
}

/// What a blow is made with. A kick has its foot. Any other has what the hands hold, and the fist that was
/// found to land it, or both fists if none was.
fn striking_shapes(
    graph: &Graph,
    clip_set: &ClipSet,
    metrics: &HumanoidMetrics,
    pose: &[Mat4],
    found_limb: Option<Role>,
) -> Vec<StrikingShape> {
    if let Some(foot @ (Role::LeftFoot | Role::RightFoot)) = found_limb {
        return Vec::from_iter(StrikingShape::bare(metrics, foot));
    }
    let mut shapes = Vec::new();
    for hand in [Role::LeftHand, Role::RightHand] {
        let weapon = metrics.rig.humanoid.bone(hand).and_then(|bone| {
            StrikingShape::of_weapon(
                metrics,
                hand,
                &held_vertices(graph, &clip_set.host, bone, pose),
            )
        });
        // The forearm goes with a weapon too, or a foe who stands very close would be inside its arc.
        if weapon.is_some() || found_limb.is_none_or(|limb| limb == hand) {
            shapes.extend(StrikingShape::bare(metrics, hand));
        }
        shapes.extend(weapon);
    }
    shapes
}

/// The way of each of the shapes that move fast enough in a swing. `pose` is the one that is shown.
fn fast_paths(
    shapes: &[StrikingShape],
    swing: &Swing,
    metrics: &HumanoidMetrics,
    pose: &[Mat4],
) -> Vec<(Role, SweptPath)> {
    let mut paths = Vec::new();
    for shape in shapes {
        let transforms = swing.path_of(metrics, shape.bone, &pose[shape.bone]);
        let places = transforms
            .iter()
            .map(|to_world| shape.capsule.transformed(to_world));
        paths.push((shape.limb, SweptPath::new(places.collect())));
    }
    let travel_of = |limb: Role| {
        let of_limb = paths.iter().filter(|&&(other, _)| other == limb);
        of_limb
            .map(|(_, path)| path.tip_travel())
            .fold(0.0, f32::max)
    };
    let (left, right) = (travel_of(Role::LeftHand), travel_of(Role::RightHand));
    paths.retain(|&(limb, _)| match limb {
        Role::LeftHand => left >= MIN_SPEED_FRACTION * right,
        Role::RightHand => right >= MIN_SPEED_FRACTION * left,
        _ => true,
    });
    paths
}
