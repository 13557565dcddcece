//! The phase in which a body lies frozen, with no physics: it moves with its floor, and is solid to
//! ragdolls that fall on it.
//!
//! When it has lain for long enough, a Crowd Budget may pack it: take its bone nodes out of the
//! graph.
//!
//! Falls and corpses learn of each other by notices in `shared.fall_broadphase`. A body posts one
//! while it falls, and a corpse posts one when it leaves its place.
//!
//! A body's `plan` says what its limbs are, and how they are joined. The `piles_up` setting makes
//! it land on frozen corpses, and fall again when one under it goes.

use super::{
    bed::{Bed, BedChange},
    context::{Context, MortalBody},
    fall_broadphase::{self, Notice, NoticeKind},
    physics::{collapse::KinematicCollapse, obstacle::Obstacle},
};
use crate::{
    character::{Tick, Work},
    math::{Mat4, Vec3},
    mesh::bounds::refresh_bounds,
};
use dollworks_core::{gravity::Gravity, ragdoll::Capsule};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

/// A loaded scene's colliders are all in the physics after this many steps.
const STEPS_TO_LOAD: u8 = 2;

/// A corpse's limbs are measured again when it has moved by this fraction of its bounding radius.
const REMEASURE_FRACTION: f32 = 0.005;

/// A frozen corpse.
pub(super) struct Corpse {
    support: Support,
    /// Where the limbs lie, measured once something needs it. It is kept so that it is still known
    /// after the corpse's nodes have been removed.
    resting_place: Option<RestingPlace>,
    /// For how long it has not moved or been needed.
    seconds_at_rest: f32,
    /// Set while the corpse is packed and has no obstacle, so that its update can be skipped.
    packed: Option<PackedNodes>,
}

/// What moves a corpse, or holds it up.
enum Support {
    /// A budget had no room for its fall, so it is being laid down.
    Collapsing(KinematicCollapse),
    /// It has yet to find its ground, as after a load. `steps` counts the physics steps so far.
    Searching { steps: u8 },
    /// It knows what it lies on, even if that is nothing.
    Lying(Bed),
}

/// Where a corpse lies, in the world.
struct RestingPlace {
    /// The centre of the body, by which a move is noticed.
    centre: Vec3,
    limbs: Vec<Capsule>,
    /// Fixed colliders in the shape of the limbs, while something falls near the corpse.
    obstacle: Option<Obstacle>,
}

/// Two nodes that tell whether a body is still packed, with no look at its skeleton.
struct PackedNodes {
    /// The model's root, which stays in the graph.
    root: Handle<Node>,
    /// A bone, whose handle is invalid for as long as the body is packed.
    bone: Handle<Node>,
}

/// What a corpse does next.
#[derive(PartialEq)]
pub(super) enum CorpseStep {
    /// It stays frozen.
    Lies,
    /// It must fall again, since what it lay on has given way.
    Falls,
}

impl Corpse {
    /// Makes a corpse that lies on this bed.
    pub fn on(bed: Bed) -> Box<Self> {
        Self::new(Support::Lying(bed))
    }

    /// Makes a corpse that has been loaded or posed, and must find its ground.
    pub fn placed() -> Box<Self> {
        Self::new(Support::Searching { steps: 0 })
    }

    /// Makes a corpse that is being laid down with no physics.
    pub fn collapsing(collapse: KinematicCollapse) -> Box<Self> {
        Self::new(Support::Collapsing(collapse))
    }

    fn new(support: Support) -> Box<Self> {
        Box::new(Self {
            support,
            resting_place: None,
            seconds_at_rest: 0.0,
            packed: None,
        })
    }

    /// Where its limbs lie, if that has been measured.
    pub fn limbs(&self) -> Option<&[Capsule]> {
        self.resting_place.as_ref().map(|place| &place.limbs[..])
    }

    /// Whether it is packed, and has nothing to do unless something falls. This reads as little
    /// memory as it can.
    pub fn is_packed_and_still(&self, graph: &Graph) -> bool {
        let Some(PackedNodes { root, bone }) = self.packed else {
            return false;
        };
        let is_still = match &self.support {
            Support::Lying(bed) => bed.is_unchanged(graph),
            Support::Collapsing(_) | Support::Searching { .. } => false,
        };
        is_still && graph.is_valid_handle(root) && !graph.is_valid_handle(bone)
    }

    /// Restarts the wait before the corpse is packed. Call it when its bones are needed.
    pub fn restart_packing_wait(&mut self) {
        self.seconds_at_rest = 0.0;
        self.packed = None;
    }

    /// Updates the corpse after a physics step: moves it with its support, or else responds to
    /// falls near it and packs it when that is due.
    pub fn advance(&mut self, context: &mut Context, step_seconds: f32) -> CorpseStep {
        self.packed = None;
        match self.follow_support(context, step_seconds) {
            BedChange::None => {}
            BedChange::WentAlong => self.forget_resting_place(context.tick.graph),
            BedChange::WasMovedAway => {
                self.leave(context);
                self.support = Support::Searching { steps: 0 };
            }
            BedChange::MovesBones(targets) => {
                self.restart_packing_wait();
                context.move_bones(targets);
                self.forget_resting_place(context.tick.graph);
                return CorpseStep::Lies;
            }
            BedChange::GivesWay => return CorpseStep::Falls,
        }

        let next = self.respond_to_falls(context);
        if next == CorpseStep::Lies {
            self.pack_when_due(context, step_seconds);
        }
        next
    }

    /// Makes the corpse solid while something falls near it, and notices when a corpse that it lies
    /// on has gone.
    pub fn respond_to_falls(&mut self, context: &mut Context) -> CorpseStep {
        let MortalBody {
            character,
            skeleton: Some(skeleton),
            plan: Some(plan),
            ..
        } = &*context.body
        else {
            return CorpseStep::Lies;
        };
        let Tick { graph, shared, .. } = context.tick;
        let piles_up = *context.settings.piles_up;
        // With no fall near, there are two jobs left. An obstacle must be removed. And a corpse
        // that piles up must be measured, so that `leave` can say where it lay.
        let needs_no_upkeep = self
            .resting_place
            .as_ref()
            .map_or(!piles_up, |place| place.obstacle.is_none());
        if shared.fall_broadphase.is_empty() && needs_no_upkeep {
            return CorpseStep::Lies;
        }
        let (centre, radius) = skeleton.world_bounding_sphere(graph);
        let near = shared.fall_broadphase.near(*character, centre, radius);
        if near.is_empty() && needs_no_upkeep {
            return CorpseStep::Lies;
        }

        if self
            .resting_place
            .as_ref()
            .is_some_and(|place| (place.centre - centre).norm() > REMEASURE_FRACTION * radius)
        {
            self.forget_resting_place(graph);
        }
        let place = self.resting_place.get_or_insert_with(|| RestingPlace {
            centre,
            limbs: plan.world_capsules(&skeleton.world_pose(graph)).collect(),
            obstacle: None,
        });
        let (departures, falls): (Vec<&Notice>, _) = near
            .into_iter()
            .partition(|notice| notice.kind == NoticeKind::HasLeft);
        let up = Gravity::of(*graph.physics.gravity).up;
        if piles_up && departures.iter().any(|other| place.lies_on(other, up)) {
            return CorpseStep::Falls;
        }

        // Keep an obstacle in the scene for exactly as long as something falls near the corpse.
        if let Some(obstacle) = place
            .obstacle
            .take_if(|obstacle| falls.is_empty() || obstacle.is_lost(graph))
        {
            obstacle.remove(graph);
        }
        if !falls.is_empty() {
            let obstacle = place.obstacle.get_or_insert_with(|| {
                Obstacle::new(
                    graph,
                    *character,
                    place.limbs.clone(),
                    &context.settings.body_settings(),
                )
            });
            obstacle.ignore_initial_overlaps(graph, falls.iter().copied());
        }
        CorpseStep::Lies
    }

    /// Removes the corpse's obstacle, and posts a notice so that corpses which lie on it fall. Call
    /// it when the corpse wakes, or is moved or removed.
    pub fn leave(&mut self, context: &mut Context) {
        if let Some(limbs) = self.limbs() {
            context
                .tick
                .shared
                .fall_broadphase
                .post_departure(context.body.character, limbs);
        }
        self.forget_resting_place(context.tick.graph);
    }

    fn forget_resting_place(&mut self, graph: &mut Graph) {
        if let Some(obstacle) = self.resting_place.take().and_then(|place| place.obstacle) {
            obstacle.remove(graph);
        }
    }

    /// Advances whatever moves the corpse or holds it up.
    fn follow_support(&mut self, context: &Context, step_seconds: f32) -> BedChange {
        let graph = &*context.tick.graph;
        let (Some(skeleton), Some(plan)) = (&context.body.skeleton, &context.body.plan) else {
            return BedChange::None;
        };
        let level = context.settings.level();
        let bed_under = |pose| {
            Bed::under(
                graph,
                &context.limbs_at_rest(plan, pose),
                skeleton.root(),
                level,
            )
        };

        match &mut self.support {
            Support::Lying(bed) => bed.update(graph, skeleton, plan, level, context.tick.dt),
            Support::Collapsing(collapse) => {
                let targets = collapse.advance(graph, step_seconds);
                if collapse.is_over() {
                    let pose = targets
                        .iter()
                        .map(|target| target.unwrap_or_else(Mat4::identity));
                    self.support = Support::Lying(bed_under(pose.collect()));
                }
                BedChange::MovesBones(targets)
            }
            Support::Searching { steps } => {
                if step_seconds > 0.0 {
                    *steps += 1;
                }
                let bed = bed_under(skeleton.world_pose(graph));
                if bed.has_ground() || *steps > STEPS_TO_LOAD {
                    self.support = Support::Lying(bed);
                }
                BedChange::None
            }
        }
    }

    /// Packs the bones once the corpse has rested for long enough, and the work budget has room.
    /// Call it on each tick in which the corpse has not moved.
    fn pack_when_due(&mut self, context: &mut Context, step_seconds: f32) {
        let Some(skeleton) = &context.body.skeleton else {
            return;
        };
        let Tick { graph, shared, .. } = context.tick;
        // Packing takes the centre node, which on a humanoid is the hips, out of the graph.
        let is_packed = !graph.is_valid_handle(skeleton.centre_node());
        if is_packed {
            let is_solid = self
                .resting_place
                .as_ref()
                .is_some_and(|place| place.obstacle.is_some());
            self.packed = (!is_solid).then(|| PackedNodes {
                root: skeleton.root(),
                bone: skeleton.centre_node(),
            });
            return;
        }

        self.seconds_at_rest += step_seconds;
        // The work budget lets through work that has waited too long. Packing never claims to have.
        let ticks_waited = 0;
        if matches!(self.support, Support::Lying(_))
            && shared
                .lod
                .may_pack_corpse(graph, skeleton.root(), self.seconds_at_rest)
            && shared.work_budget.try_spend(Work::Pack, ticks_waited)
        {
            self.seconds_at_rest = 0.0;
            // Packing captures the meshes' world bounds, so those must be up to date.
            let with_body = true;
            refresh_bounds(graph, skeleton, with_body);
            graph.update_hierarchical_data_for_descendants(skeleton.root());
            skeleton.pack(graph);
        }
    }
}

impl RestingPlace {
    /// Whether this corpse rests on the limbs in `other`. Only the higher of two corpses counts as
    /// lying on the other, so that they cannot wake each other for ever.
    fn lies_on(&self, other: &Notice, up: Vec3) -> bool {
        other.centre.dot(&up) < fall_broadphase::centre_of(&self.limbs).dot(&up)
            && self
                .limbs
                .iter()
                .any(|limb| other.limbs.iter().any(|under| limb.lies_on(under, up)))
    }
}
