//! The phase in which a body lies frozen, with no physics: it rides its floor, bears other bodies, and
//! is packed when it has lain for long enough.

use super::physics::obstacle::Obstacle;
use super::{
    context::{Context, MortalBody},
    fall_broadphase::{self, Notice, NoticeKind},
    physics::{collapse::KinematicCollapse, rig::PhysicalRig},
    ride::Ride,
};
use crate::{
    character::{Tick, Work},
    math::{Mat4, Vec3},
    mesh::bounds::refresh_bounds,
    skeleton::Skeleton,
};
use dollworks_core::ragdoll::Capsule;
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

/// A loaded scene's colliders are all in the physics after this many steps.
const STEPS_TO_LOAD: u8 = 2;

/// A corpse that has moved by this fraction of its reach is measured again.
const MOVED: f32 = 0.005;

/// A frozen corpse.
pub(super) struct Corpse {
    support: Support,
    /// Measured once something needs it. It is known even when the corpse's nodes have gone.
    place: Option<RestingPlace>,
    /// For how long it has not moved or been needed.
    seconds_at_rest: f32,
    /// While it is packed and nothing lands on it.
    packed: Option<PackedNodes>,
}

/// What moves a corpse, or holds it up.
enum Support {
    /// A budget had no room for its fall, so it is being laid down.
    Collapsing(KinematicCollapse),
    /// It has yet to find its ground, as after a load.
    Searching {
        steps: u8,
    },
    Riding(Ride),
    /// It has no ground.
    Afloat,
}

struct RestingPlace {
    /// The centre of the body, by which a move is noticed.
    middle: Vec3,
    limbs: Vec<Capsule>,
    /// Its fixed shapes, while something falls near it.
    obstacle: Option<Obstacle>,
}

/// Two nodes that tell whether a body is still packed, with no look at its skeleton.
struct PackedNodes {
    root: Handle<Node>,
    bone: Handle<Node>,
}

/// What a corpse does next.
#[derive(PartialEq)]
pub(super) enum CorpseStep {
    Lies,
    /// A corpse that it lay on has gone.
    Falls,
}

impl Support {
    fn on(graph: &Graph, ground: Handle<Node>, skeleton: &Skeleton) -> Self {
        Ride::new(graph, ground, skeleton).map_or(Self::Afloat, Self::Riding)
    }
}

impl Corpse {
    /// One that lies on this body of the level, if that is any.
    pub fn on_ground(graph: &Graph, ground: Handle<Node>, skeleton: &Skeleton) -> Box<Self> {
        Self::new(Support::on(graph, ground, skeleton))
    }

    /// One that has been loaded or posed, and must find its ground.
    pub fn placed() -> Box<Self> {
        Self::new(Support::Searching { steps: 0 })
    }

    /// One that is laid down with no physics.
    pub fn collapsing(collapse: KinematicCollapse) -> Box<Self> {
        Self::new(Support::Collapsing(collapse))
    }

    /// One that stays where it is.
    pub fn afloat() -> Box<Self> {
        Self::new(Support::Afloat)
    }

    fn new(support: Support) -> Box<Self> {
        Box::new(Self {
            support,
            place: None,
            seconds_at_rest: 0.0,
            packed: None,
        })
    }

    /// Where its limbs lie, if that has been measured.
    pub fn limbs(&self) -> Option<&[Capsule]> {
        self.place.as_ref().map(|place| &place.limbs[..])
    }

    /// Whether it is packed, and has nothing to do unless something falls. This reads as little memory as it can.
    pub fn is_packed_and_still(&self, graph: &Graph) -> bool {
        let Some(PackedNodes { root, bone }) = self.packed else {
            return false;
        };
        let is_still = match &self.support {
            Support::Riding(ride) => ride.is_unmoved(graph),
            Support::Afloat => true,
            Support::Collapsing(_) | Support::Searching { .. } => false,
        };
        is_still && graph.is_valid_handle(root) && !graph.is_valid_handle(bone)
    }

    /// Call it when its bones are needed. It then lies for as long again before it is packed.
    pub fn disturb(&mut self) {
        self.seconds_at_rest = 0.0;
        self.packed = None;
    }

    /// Follows a physics step of `step` seconds.
    pub fn advance(&mut self, context: &mut Context, step: f32) -> CorpseStep {
        self.packed = None;
        if let Some(targets) = self.follow_support(context, step) {
            self.disturb();
            context.move_bones(targets);
            self.forget_place(context.tick.graph);
            return CorpseStep::Lies;
        }
        let next = self.heed_falls(context);
        if next == CorpseStep::Lies {
            self.pack_when_due(context, step);
        }
        next
    }

    /// Is solid while something falls near it, and notices when a corpse that it lies on has gone.
    pub fn heed_falls(&mut self, context: &mut Context) -> CorpseStep {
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
        // One that piles up is measured at once, so that it can say where it lay when it goes.
        let is_settled = self
            .place
            .as_ref()
            .map_or(!piles_up, |place| place.obstacle.is_none());
        if shared.falls.is_empty() && is_settled {
            return CorpseStep::Lies;
        }
        let (middle, reach) = skeleton.world_reach(graph);
        let near = shared.falls.near(*character, middle, reach);
        if near.is_empty() && is_settled {
            return CorpseStep::Lies;
        }

        if self
            .place
            .as_ref()
            .is_some_and(|place| (place.middle - middle).norm() > MOVED * reach)
        {
            self.forget_place(graph);
        }
        let place = self.place.get_or_insert_with(|| RestingPlace {
            middle,
            limbs: plan.world_capsules(&skeleton.world_pose(graph)).collect(),
            obstacle: None,
        });
        let (departures, falls): (Vec<&Notice>, _) = near
            .into_iter()
            .partition(|notice| notice.kind == NoticeKind::HasLeft);
        if piles_up && departures.iter().any(|other| place.lies_on(other)) {
            return CorpseStep::Falls;
        }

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
            obstacle.let_through(graph, falls.iter().copied());
        }
        CorpseStep::Lies
    }

    /// Call it when the corpse wakes or goes, so that those which lie on it come down.
    pub fn leave(mut self, context: &mut Context) {
        if let Some(limbs) = self.limbs() {
            context.tick.shared.falls.post(
                context.body.character,
                NoticeKind::HasLeft,
                limbs.into(),
                0.0,
            );
        }
        self.forget_place(context.tick.graph);
    }

    fn forget_place(&mut self, graph: &mut Graph) {
        if let Some(obstacle) = self.place.take().and_then(|place| place.obstacle) {
            obstacle.remove(graph);
        }
    }

    /// If the corpse has moved: a target in the world for each bone that a limb drives.
    fn follow_support(&mut self, context: &Context, step: f32) -> Option<Vec<Option<Mat4>>> {
        let graph = &*context.tick.graph;
        let skeleton = context.body.skeleton.as_ref()?;
        let plan = context.body.plan.as_ref()?;
        let ground_under = |pose| {
            PhysicalRig::new(plan.clone(), pose, context.settings.body_settings()).ground(graph)
        };
        match &mut self.support {
            Support::Riding(ride) => ride.follow(graph, skeleton, plan),
            Support::Collapsing(collapse) => {
                let targets = collapse.advance(graph, step);
                if collapse.is_over() {
                    let pose = targets
                        .iter()
                        .map(|target| target.unwrap_or_else(Mat4::identity));
                    self.support = Support::on(graph, ground_under(pose.collect()), skeleton);
                }
                Some(targets)
            }
            Support::Searching { steps } => {
                if step > 0.0 {
                    *steps += 1;
                }
                let ground = ground_under(skeleton.world_pose(graph));
                if ground.is_some() || *steps > STEPS_TO_LOAD {
                    self.support = Support::on(graph, ground, skeleton);
                }
                None
            }
            Support::Afloat => None,
        }
    }

    /// Call it on each tick in which the corpse has not moved.
    fn pack_when_due(&mut self, context: &mut Context, step: f32) {
        let Some(skeleton) = &context.body.skeleton else {
            return;
        };
        let Tick { graph, shared, .. } = context.tick;
        let is_packed = !graph.is_valid_handle(skeleton.middle());
        if is_packed {
            let is_solid = self
                .place
                .as_ref()
                .is_some_and(|place| place.obstacle.is_some());
            self.packed = (!is_solid).then(|| PackedNodes {
                root: skeleton.root(),
                bone: skeleton.middle(),
            });
            return;
        }

        self.seconds_at_rest += step;
        if matches!(self.support, Support::Riding(_) | Support::Afloat)
            && shared
                .lod
                .may_pack_corpse(graph, skeleton.root(), self.seconds_at_rest)
            && shared.work.try_spend(Work::Pack, 0)
        {
            self.seconds_at_rest = 0.0;
            refresh_bounds(graph, skeleton, true);
            graph.update_hierarchical_data_for_descendants(skeleton.root());
            skeleton.pack(graph);
        }
    }
}

impl RestingPlace {
    /// Only the higher of two counts as lying on the other, so that they cannot wake each other for ever.
    fn lies_on(&self, other: &Notice) -> bool {
        other.centre.y < fall_broadphase::centre_of(&self.limbs).y
            && self
                .limbs
                .iter()
                .any(|limb| other.limbs.iter().any(|under| limb.lies_on(under)))
    }
}
