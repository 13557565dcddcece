//! Melee: sweeps a weapon, a fist or a foot through each strike of a clip, and tells whom it hits.
//!
//! A strike is the range of a clip in which a blow can hit, and a swing is the part of that in one tick.

use super::{
    controller::RagdollController,
    held_things::{held_fits, held_vertices},
    scene_wide::{is_wall_between, mortals},
    shapes::LimbHit,
    sweeps::SweptPath,
};
use crate::{
    character::{Stage, Tick, bones},
    math::{self, Mat4, Vec3},
    pose::{clip_player::ClipPlayer, clip_set::ClipSet, limp, missed_steps::Feet, runner},
};
use dollworks_core::{
    animation::{HumanoidMetrics, StrikeId, Swing},
    ragdoll::{Capsule, Shot, StrikingShape},
    rig::{Fit, Role},
};
use fyrox::{
    core::pool::Handle,
    scene::{graph::Graph, node::Node},
    script::ScriptMessagePayload,
};
use std::sync::Arc;

/// The mass behind a blow, in kilograms. It makes a punch a flinch, and a heavy cut a stumble.
const BLOW_MASS: f32 = 5.0;
/// The greatest impulse of a blow, in newton-seconds. A clip may be played at any speed.
const MAX_IMPULSE: f32 = 200.0;
/// A hand strikes only while its far end moves at this fraction of the other's speed, or faster. So a shield that
/// is held still hits nobody during a cut.
const MIN_SPEED_FRACTION: f32 = 0.5;
/// An attacker that moves faster than this has been teleported, and strikes nothing on the way. In metres
/// per second.
const MAX_ATTACKER_SPEED: f32 = 30.0;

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

/// One character's swings, from the clips stage until they land, and the strikes that they are part of.
#[derive(Default)]
pub(crate) struct Blows {
    swings: Vec<Swing>,
    /// The strikes that its last swings were part of.
    strikes: Vec<Strike>,
}

/// What lasts from one swing of a strike to the next.
struct Strike {
    id: StrikeId,
    /// What it is made with.
    shapes: Vec<StrikingShape>,
    /// The id of the rig that those were made for. The body may change in the middle of a strike.
    rig_id: u64,
    /// The items that were in its hands then. Those may change too.
    fits: Vec<Arc<Fit>>,
    /// Those whom it has hit.
    victims: Vec<Handle<Node>>,
}

/// All that one character swings in a tick.
struct Attack {
    attacker: Handle<Node>,
    /// The root of its model.
    body: Handle<Node>,
    world_pelvis: Vec3,
    /// Each strike, with the way of its shapes in this tick.
    strikes: Vec<(Strike, Vec<ShapePath>)>,
}

/// The way of one shape through one swing, in the world.
struct ShapePath {
    limb: Role,
    path: SweptPath,
    /// How many of that path's steps it takes in a second of the game.
    steps_per_second: f32,
}

impl Blows {
    /// Adds a swing, to land once the poses are known.
    pub fn add(&mut self, swing: Swing) {
        self.swings.push(swing);
    }

    /// Whether any swing has yet to land.
    pub fn has_swings(&self) -> bool {
        !self.swings.is_empty()
    }

    /// Takes this tick's swings out, with their strikes, and follows the shapes through each.
    fn take_attack(
        &mut self,
        tick: &mut Tick,
        attacker: Handle<Node>,
        clip_set: &ClipSet,
    ) -> Option<Attack> {
        let swings = std::mem::take(&mut self.swings);
        let metrics = clip_set.metrics.as_deref()?;
        let host = &clip_set.host;
        // It may have fallen since its clips moved on.
        if swings.is_empty() || limp::holder(tick.graph, host).is_some() {
            return None;
        }

        // The engine's global transform is a tick old.
        let travel = math::position(&math::world_transform(tick.graph, host.root()))
            - tick.graph[host.root()].global_position();
        let travel = if travel.norm() <= MAX_ATTACKER_SPEED * tick.dt {
            travel
        } else {
            Vec3::zeros()
        };
        let pose = runner::true_pose(tick.graph, host, Feet::AsAnimated);

        let mut earlier = std::mem::take(&mut self.strikes);
        let mut strikes = Vec::new();
        for swings in swings.chunk_by(|a, b| a.strike == b.strike) {
            let Swing {
                strike: id, limb, ..
            } = swings[0];
            let known = earlier.extract_if(.., |strike| strike.id == id).next();
            let mut strike = known.unwrap_or_else(|| Strike {
                id,
                shapes: Vec::new(),
                rig_id: host.rig.id,
                fits: Vec::new(),
                victims: Vec::new(),
            });
            let fits = held_fits(tick.graph, host);
            let has_same_items = fits
                .iter()
                .map(Arc::as_ptr)
                .eq(strike.fits.iter().map(Arc::as_ptr));
            if strike.shapes.is_empty() || strike.rig_id != host.rig.id || !has_same_items {
                strike.fits = fits.into();
                // What the hands hold is found from their nodes.
                bones::open(tick.graph, host);
                strike.shapes = striking_shapes(tick.graph, clip_set, metrics, &pose, limb);
                strike.rig_id = host.rig.id;
            }

            let mut paths = Vec::new();
            for swing in swings {
                for (limb, places) in fast_shapes(&strike.shapes, swing, metrics, &pose) {
                    paths.push(ShapePath {
                        limb,
                        path: SweptPath::new(carried_along(places, swing, travel)),
                        steps_per_second: swing.steps_per_tick() / tick.dt.max(f32::EPSILON),
                    });
                }
            }
            strikes.push((strike, paths));
        }
        Some(Attack {
            attacker,
            body: host.root(),
            world_pelvis: math::position(&pose[metrics.pelvis]),
            strikes,
        })
    }
}

impl Attack {
    /// Announces each of the `mortals` that a strike touches for the first time.
    fn land(&mut self, tick: &Tick, mortals: &[(Handle<Node>, &RagdollController)]) {
        let graph = &*tick.graph;
        // The attacker's own ragdoll may be on any node above its model.
        let attacker_nodes: Vec<_> = math::ancestors(graph, self.body).collect();
        for (strike, paths) in &mut self.strikes {
            for &(victim, controller) in mortals {
                if attacker_nodes.contains(&victim) || strike.victims.contains(&victim) {
                    continue;
                }
                let first = (paths.iter())
                    .filter_map(|shape| Some((shape, shape.path.first_touch(graph, controller)?)))
                    .min_by(|(_, a), (_, b)| a.progress.total_cmp(&b.progress));
                let Some((shape, touch)) = first else {
                    continue;
                };
                if is_wall_between(
                    graph,
                    mortals,
                    self.attacker,
                    controller,
                    self.world_pelvis,
                    touch.hit.point,
                ) {
                    continue;
                }

                strike.victims.push(victim);
                let impulse = touch.step * shape.steps_per_second * BLOW_MASS;
                tick.announce(MeleeHit {
                    attacker: self.attacker,
                    with: shape.limb,
                    victim,
                    shot: Shot::at(&touch.hit, impulse.cap_magnitude(MAX_IMPULSE)),
                    limb: touch.hit,
                });
            }
        }
    }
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
            blows.take_attack(tick, attacker, clip_set)
        });
        attacks.extend(attack.flatten());
    }

    let mortals = mortals(tick.graph);
    for attack in &mut attacks {
        attack.land(tick, &mortals);
    }

    for attack in attacks {
        if let Some(player) = tick.graph[attack.attacker].try_get_script_mut::<ClipPlayer>()
            && let Some((blows, _)) = player.blows()
        {
            blows.strikes = attack
                .strikes
                .into_iter()
                .map(|(strike, _)| strike)
                .collect();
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
        let set_by_designer = held_fits(graph, &clip_set.host)
            .iter()
            .filter_map(|fit| fit.held.as_ref()?.in_hand.as_deref())
            .find_map(|item| StrikingShape::as_set(metrics, item).filter(|_| item.hand == hand));
        let weapon = set_by_designer.or_else(|| {
            let bone = metrics.rig.humanoid.bone(hand)?;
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

/// The places of each shape that moves fast enough in a swing, with its hand or foot. `pose` is the one that
/// is shown.
fn fast_shapes(
    shapes: &[StrikingShape],
    swing: &Swing,
    metrics: &HumanoidMetrics,
    pose: &[Mat4],
) -> Vec<(Role, Vec<Capsule>)> {
    let mut paths: Vec<(Role, Vec<Capsule>)> = Vec::new();
    for shape in shapes {
        let transforms = swing.path_of(metrics, shape.bone, &pose[shape.bone]);
        let places = transforms
            .iter()
            .map(|to_world| shape.capsule.transformed(to_world));
        paths.push((shape.limb, places.collect()));
    }

    let tip_travel = |places: &[Capsule]| -> f32 {
        places
            .windows(2)
            .map(|pair| (pair[1].ends[1] - pair[0].ends[1]).norm())
            .sum()
    };
    let longest = paths
        .iter()
        .map(|(_, places)| tip_travel(places))
        .fold(0.0, f32::max);
    let fast_limbs: Vec<Role> = (paths.iter())
        .filter(|(_, places)| tip_travel(places) > MIN_SPEED_FRACTION * longest)
        .map(|&(limb, _)| limb)
        .collect();
    paths.retain(|(limb, _)| fast_limbs.contains(limb));
    paths
}

/// Moves each of a swing's places back to where the attacker then was. `travel` is its move in the tick.
fn carried_along(mut places: Vec<Capsule>, swing: &Swing, travel: Vec3) -> Vec<Capsule> {
    for (place, fraction_left) in places.iter_mut().zip(swing.tick_fractions_left()) {
        place.ends = place.ends.map(|end| end - travel * fraction_left);
    }
    places
}
