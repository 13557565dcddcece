//! What a frozen corpse lies on. The corpse rides along with that, and must fall if it gives way.
//!
//! The *carrier* is the rigid body of the level that the corpse moves with, such as a lift. A
//! *support* is any collider that holds up a limb. The hips are limb 0, and a pose starts with the
//! transform of the model's root. `level` has the collision groups with which a ray hits the level.

use super::{physics::ground, relocation::MIN_SCALE};
use crate::{
    math::{self, Mat4, Vec3},
    ray::first_solid,
    skeleton::Skeleton,
};
use dollworks_core::{
    gravity::Gravity,
    ragdoll::{
        Capsule, LimbState, Limbs, RagdollPlan, point_under_first,
        tuning::{
            bed::{MAX_GRAVITY_CHANGE, MAX_SLIP, MAX_TILT_COSINE, SUPPORT_RADII},
            moving_ground::MAX_GROUND_DISTANCE,
        },
    },
    teleport,
};
use fyrox::{
    core::{algebra::Isometry3, pool::Handle},
    graph::SceneGraph,
    scene::{
        collider::{Collider, InteractionGroups},
        graph::{Graph, physics::Intersection},
        node::Node,
    },
};

/// The root has moved with the carrier if it is off by less than this, in metres and in the
/// elements of its axes.
const MAX_ROOT_ERROR: f32 = 1e-4;
/// A change of scale by a smaller fraction is a rounding error.
const MAX_SCALE_ERROR: f32 = 1e-4;
/// The rounding error of a position, as a fraction of its largest coordinate.
const ROUNDING: f32 = 1e-6;

/// Ties a corpse to the level under it. It reads no bone while nothing moves.
pub(super) struct Bed {
    /// `Handle::NONE` for a corpse with no ground, or on a dynamic body that is not under all its limbs.
    carrier: Handle<Node>,
    supports: Vec<Support>,
    model_root: Handle<Node>,
    /// The scene's gravity when the corpse froze.
    gravity: Vec3,
    /// The direction that was up then, in the carrier's space.
    up_in_carrier: Vec3,
    /// The body's size relative to a human's.
    size: f32,
    /// The carrier's world transform at the last update.
    carrier_to_world: Mat4,
    /// The world transform of the model's root at the last update.
    root_to_world: Mat4,
    /// The engine's global transform of that root then, which trails by a tick.
    root_global: Mat4,
    /// Each bone's transform in the carrier's space. It is kept only while the corpse rides.
    pose_on_carrier: Option<Vec<Mat4>>,
}

struct Support {
    collider: Handle<Collider>,
    groups: InteractionGroups,
    /// The engine's global transform of the collider at the last update.
    global: Mat4,
    /// A point at which it holds the corpse up, in the collider's space.
    point_in_collider: Vec3,
    /// The same point in the space of the carrier, or else of the model's root.
    point_in_bed: Vec3,
}

/// What has happened to a corpse on its bed in one tick.
pub(super) enum BedChange {
    /// Nothing has moved.
    None,
    /// The corpse's node has moved with the carrier, so its bones are in the right place.
    WentAlong,
    /// The game has moved the corpse's node.
    WasMovedAway,
    /// The bones must go to these world transforms. There is one for each that a limb drives.
    MovesBones(Vec<Option<Mat4>>),
    /// A support is gone, the ground has tilted, gravity has changed, or a wall is in the way.
    GivesWay,
}

impl Bed {
    /// Finds what is under a corpse's limbs.
    pub fn under(
        graph: &Graph,
        limbs: &Limbs,
        model_root: Handle<Node>,
        level: InteractionGroups,
    ) -> Self {
        let carrier = ground::body_under(graph, limbs, level);
        let mut bed = Self {
            carrier,
            supports: Vec::new(),
            model_root,
            gravity: *graph.physics.gravity,
            up_in_carrier: ground::world_pose(graph, carrier).rotation.inverse() * limbs.gravity.up,
            size: limbs.size_relative_to_human,
            carrier_to_world: math::world_transform(graph, carrier),
            root_to_world: math::world_transform(graph, model_root),
            root_global: global_transform(graph, model_root),
            pose_on_carrier: None,
        };

        let down = -limbs.gravity.up;
        let hips = limbs.states[0].capsule.centre();
        // The carrier counts even if no limb touches it, as under a body that was frozen in the air.
        if carrier.is_some() {
            bed.add_support(
                graph,
                first_solid(graph, hips, down, MAX_GROUND_DISTANCE * bed.size, level),
            );
        }
        for LimbState { capsule, .. } in &limbs.states {
            for point in [capsule.ends[0], capsule.centre(), capsule.ends[1]] {
                bed.add_support(
                    graph,
                    first_solid(graph, point, down, SUPPORT_RADII * capsule.radius, level),
                );
            }
        }
        bed
    }

    /// Adds the collider that a ray has hit, if it has hit one that is not listed yet.
    fn add_support(&mut self, graph: &Graph, hit: Option<Intersection>) {
        let Some(Intersection {
            collider, position, ..
        }) = hit
        else {
            return;
        };
        if self
            .supports
            .iter()
            .any(|support| support.collider == collider)
        {
            return;
        }
        let in_space_of = |node| {
            math::point(
                &math::inverse(&math::world_transform(graph, node)),
                position.coords,
            )
        };
        self.supports.push(Support {
            collider,
            groups: graph[collider].collision_groups(),
            global: graph[collider].global_transform(),
            point_in_collider: in_space_of(collider.to_base()),
            point_in_bed: in_space_of(self.reference_node()),
        });
    }

    /// The node that the corpse keeps its place relative to.
    fn reference_node(&self) -> Handle<Node> {
        if self.carrier.is_some() {
            self.carrier
        } else {
            self.model_root
        }
    }

    /// Whether any collider is under the corpse.
    pub fn has_ground(&self) -> bool {
        !self.supports.is_empty()
    }

    /// Whether [`Self::update`] has nothing to do. This is quicker, but notices a move a tick late.
    pub fn is_unchanged(&self, graph: &Graph) -> bool {
        let is_in_place = |support: &Support| {
            support
                .solid(graph)
                .is_some_and(|collider| collider.global_transform() == support.global)
        };
        *graph.physics.gravity == self.gravity
            && global_transform(graph, self.model_root) == self.root_global
            && self.supports.iter().all(is_in_place)
    }

    /// Finds out what has happened since the last call, which was `dt` seconds ago.
    pub fn update(
        &mut self,
        graph: &Graph,
        skeleton: &Skeleton,
        plan: &RagdollPlan,
        level: InteractionGroups,
        dt: f32,
    ) -> BedChange {
        let root_to_world = math::world_transform(graph, self.model_root);
        if !(MIN_SCALE..f32::INFINITY).contains(&math::scale(&root_to_world)) {
            return BedChange::None;
        }
        if self.has_lost_support(graph) || self.has_gravity_changed(graph) {
            return BedChange::GivesWay;
        }

        let carrier_to_world = math::world_transform(graph, self.carrier);
        let old_carrier = std::mem::replace(&mut self.carrier_to_world, carrier_to_world);
        let old_root = std::mem::replace(&mut self.root_to_world, root_to_world);
        self.root_global = global_transform(graph, self.model_root);
        if carrier_to_world == old_carrier && root_to_world == old_root {
            self.pose_on_carrier = None;
            return BedChange::None;
        }

        // The bones have gone along with the root. This is where they were before.
        let undo_root_move = old_root * math::inverse(&root_to_world);
        let pose = skeleton.world_pose(graph);
        let growth = math::scale(&root_to_world) / math::scale(&old_root);
        if (growth - 1.0).abs() > MAX_SCALE_ERROR {
            self.pose_on_carrier = None;
            self.size *= growth;
            let carry = carrier_to_world * math::inverse(&old_carrier);
            return BedChange::MovesBones(self.back_in_place(
                plan,
                pose,
                &(carry * undo_root_move),
            ));
        }
        if carrier_to_world == old_carrier {
            self.pose_on_carrier = None;
            return BedChange::WasMovedAway;
        }

        let old_pose: Vec<Mat4> = pose.iter().map(|bone| undo_root_move * bone).collect();
        let carrier_pose = math::isometry(&carrier_to_world);
        let old_carrier_pose = math::isometry(&old_carrier);
        let shift = carrier_pose * old_carrier_pose.inverse();
        let limbs: Vec<Capsule> = plan.world_capsules(&old_pose).collect();
        if self.has_tilted(&carrier_pose) || self.runs_into_wall(graph, &limbs, &shift, level, dt) {
            return BedChange::GivesWay;
        }
        if self.pose_on_carrier.is_none()
            && is_near(&(shift.to_homogeneous() * old_root), &root_to_world)
        {
            return BedChange::WentAlong;
        }

        let world_to_old_carrier = old_carrier_pose.inverse().to_homogeneous();
        let pose_on_carrier = self.pose_on_carrier.get_or_insert_with(|| {
            old_pose
                .iter()
                .map(|bone| world_to_old_carrier * bone)
                .collect()
        });
        let carried = pose_on_carrier
            .iter()
            .map(|bone| carrier_pose.to_homogeneous() * bone);
        BedChange::MovesBones(plan.driven_bone_transforms(carried))
    }

    /// Whether a support is solid no more, or has moved from under the corpse.
    fn has_lost_support(&mut self, graph: &Graph) -> bool {
        let reference_node = self.reference_node();
        let mut has_any_moved = false;
        for support in &mut self.supports {
            let Some(collider) = support.solid(graph) else {
                return true;
            };
            has_any_moved |= support.global != collider.global_transform();
            support.global = collider.global_transform();
        }

        let bed_to_world = || global_transform(graph, reference_node);
        has_any_moved
            && self.supports.iter().any(|support| {
                let slip = math::point(&support.global, support.point_in_collider)
                    - math::point(&bed_to_world(), support.point_in_bed);
                slip.norm() > MAX_SLIP * self.size
            })
    }

    fn has_gravity_changed(&self, graph: &Graph) -> bool {
        (*graph.physics.gravity - self.gravity).norm() > MAX_GRAVITY_CHANGE * self.gravity.norm()
    }

    fn has_tilted(&self, carrier_pose: &Isometry3<f32>) -> bool {
        let gravity = Gravity::of(self.gravity);
        gravity.pulls()
            && gravity.height(carrier_pose.rotation * self.up_in_carrier) < MAX_TILT_COSINE
    }

    /// Whether the carrier's `shift` takes the limbs into a wall. A teleport passes through all.
    fn runs_into_wall(
        &self,
        graph: &Graph,
        limbs: &[Capsule],
        shift: &Isometry3<f32>,
        level: InteractionGroups,
        dt: f32,
    ) -> bool {
        let step = math::displacement(shift, limbs[0].centre());
        !teleport::is_teleport(step, Vec3::zeros(), dt, self.size)
            && ground::blocked_movement(graph, limbs, self.carrier, shift, level).is_some()
    }

    /// Returns the bone targets that put a corpse with a new scale back on the spot where it lay.
    /// The engine scales it about its node, which may be far off. `undo` reverses that.
    fn back_in_place(&self, plan: &RagdollPlan, pose: Vec<Mat4>, undo: &Mat4) -> Vec<Option<Mat4>> {
        let limbs: Vec<Capsule> = plan.world_capsules(&pose).collect();
        let spot = point_under_first(&limbs, Gravity::of(self.gravity));
        let offset = math::point(undo, spot) - spot;
        plan.driven_bone_transforms(pose.iter().map(|bone| bone.append_translation(&offset)))
    }
}

impl Support {
    /// Its collider, for as long as limbs would hit that.
    fn solid<'a>(&self, graph: &'a Graph) -> Option<&'a Collider> {
        let collider = graph.try_get(self.collider).ok()?;
        let is_solid = collider.is_globally_enabled()
            && !collider.is_sensor()
            && collider.collision_groups() == self.groups;
        is_solid.then_some(collider)
    }
}

/// The engine's global transform of a node. It is the identity for one that is gone.
fn global_transform(graph: &Graph, node: Handle<Node>) -> Mat4 {
    graph
        .try_get_node(node)
        .map_or(Mat4::identity(), |node| node.global_transform())
}

fn is_near(a: &Mat4, b: &Mat4) -> bool {
    let rounding = ROUNDING * math::position(a).amax();
    (a - b).amax() <= MAX_ROOT_ERROR + rounding
}
