//! The phase in which physics moves the bones.
//!
//! The rig is the ragdoll's rigid bodies and joints, and `targets` are the world transforms that it
//! gives the bones. The work budget limits how many rigs are built in one tick. A fall posts
//! notices of where it is, so that frozen corpses near it become solid.

use super::{
    context::{Context, Grip, MortalBody},
    fall_broadphase::NoticeKind,
    held_things::HeldThings,
    messages::{LimbImpact, RagdollChange},
    physics::{impact::Impact, rig::PhysicalRig, time_scale},
    relocation::{self, RelocationWatch},
    settings::Freeze,
    shapes::Shapes,
};
use crate::{
    character::Work,
    math::{self, Mat4},
    pose::runner,
    problem::Problem,
    skeleton::Skeleton,
};
use dollworks_core::ragdoll::{Capsule, Push};
use fyrox::scene::graph::Graph;

/// A corpse is told of a falling body this many seconds before the body could reach it.
const WARNING_SECONDS: f32 = 0.15;

/// For this many physics steps, a fall is posted as [`NoticeKind::BeginsToFall`]. One would not do,
/// since a corpse reads each notice a tick late.
const FIRST_STEPS: u8 = 2;

/// How a body comes to fall.
#[derive(Clone, Copy)]
pub(super) enum FallStart {
    /// It was up, and keeps its momentum. With `buckles`, its knees are unlocked and its balance is
    /// tipped. That is false if its muscles are to steer the rigid bodies along a death clip.
    FromLife { buckles: bool },
    /// It was a frozen corpse, and so has the speed of its ground.
    FromRest,
    /// It was already falling, and its rigid bodies are made again: after a load, or for a new
    /// model.
    Anew,
}

/// A falling body.
pub(super) struct Fall {
    rig: PhysicalRig,
    /// How many ticks the work budget has put off the building of the rigid bodies.
    ticks_waited: u32,
    /// Whether it has had rigid bodies. It gets new ones at once, or it would stop in mid-air.
    was_built: bool,
    /// Notices when the game shifts the world's origin, or scales the model.
    relocation_watch: RelocationWatch,
    /// What the hands hold, which is kept out of the ground.
    held_things: HeldThings,
    /// The physics steps since it was built.
    steps: u8,
}

impl Fall {
    /// Starts a fall from the bones' current pose. It has no rigid bodies until
    /// [`Self::prepare_step`] builds them. `shapes` is the skeleton and the limbs fitted to it.
    pub fn begin(context: &mut Context, shapes: Shapes, start: FallStart) -> Box<Self> {
        let Shapes { skeleton, plan } = &shapes;
        let is_from_life = matches!(start, FallStart::FromLife { .. });
        // Whether animation LOD has skipped this body in this tick or the one before.
        let was_behind = runner::was_behind(
            context.tick.graph,
            skeleton,
            context.tick.shared.tick_number.saturating_sub(1),
        );
        if is_from_life {
            // Keep the living pose, and switch off whatever else would move the body.
            context.suspend_life(skeleton);
        }
        let graph = &*context.tick.graph;
        let limbs = context.limbs_at_rest(plan, skeleton.world_pose(graph));
        let held_things = HeldThings::find(graph, skeleton, plan, &limbs.start_pose);
        // The landmark is a node of the level. If it jumps when the model does, the world's origin
        // has been shifted, and the body must go along.
        let landmark = relocation::find_landmark(
            graph,
            &limbs,
            context.settings.level(),
            *context.settings.max_drop,
        );
        let relocation_watch = RelocationWatch::new(graph, skeleton.root(), landmark);
        let mut rig = PhysicalRig::new(limbs, context.settings.body_settings());

        if let FallStart::FromLife { buckles } = start {
            keep_momentum(context, skeleton, &mut rig, was_behind);
            if buckles && rig.limbs().gravity.pulls() {
                rig.push(Push::Buckle(&mut context.random()));
            }
        }

        context.body.set_skeleton(Some(shapes.skeleton));
        context.body.plan = Some(shapes.plan);
        // A living body stands at its model's root, which tells what side of a wall it belongs on.
        let stands_at_root = is_from_life;
        if let Some(targets) = rig.depenetrate(context.tick.graph, stands_at_root) {
            context.move_bones(targets);
        }
        let moves_with_ground = matches!(start, FallStart::FromRest);
        rig.find_ground(context.tick.graph, moves_with_ground);
        Box::new(Self {
            rig,
            ticks_waited: 0,
            was_built: false,
            relocation_watch,
            held_things,
            steps: 0,
        })
    }

    /// The limbs' rigid bodies and joints.
    pub fn rig(&self) -> &PhysicalRig {
        &self.rig
    }

    /// The limbs' rigid bodies and joints, to push or steer.
    pub fn rig_mut(&mut self) -> &mut PhysicalRig {
        &mut self.rig
    }

    /// Poses the bones from the last physics step, of `step` seconds. Returns how the fall has
    /// ended, if it has.
    pub fn advance(&mut self, context: &mut Context, step: f32) -> Option<RagdollChange> {
        let Some(relocation) = self.relocation_watch.update(
            context.tick.graph,
            self.rig.limbs(),
            self.rig.ground(),
            context.tick.dt,
        ) else {
            // The model has been scaled to nothing, so no rigid bodies can fit it.
            return Some(RagdollChange::Froze);
        };
        if !self.rig.is_built() {
            self.ticks_waited += 1;
            if let Some(targets) =
                self.rig
                    .ride_ground_unbuilt(context.tick.graph, relocation, step)
            {
                context.move_bones(targets);
            }
            return None;
        }

        let targets = self.rig.after_step(context.tick.graph, relocation, step);
        // The rigid bodies are gone, or the physics has given a position that is not finite.
        let is_broken = targets.is_none();
        if let Some(mut targets) = targets {
            self.update_held_things(context);
            self.held_things.lift_out_of_ground(
                context.tick.graph,
                &mut targets,
                context.settings.level(),
                step,
            );
            context.move_bones(targets);
        }
        if step > 0.0 {
            self.steps = self.steps.saturating_add(1);
            self.pull_toward_grip(context, step);
        }

        let settings = context.settings;
        let seconds_since_push = self.rig.time_since_push();
        let is_over = is_broken
            || match *settings.freeze {
                Freeze::AtRest => {
                    // A fall takes this many times longer than in Earth's gravity.
                    let gravity_slowness = self.rig.limbs().gravity.weakness().sqrt();
                    self.rig.make_static_if_still(context.tick.graph)
                        || seconds_since_push >= *settings.time_limit * gravity_slowness
                }
                Freeze::AfterDelay => seconds_since_push >= *settings.delay,
            };
        if self.rig.drop_height() > *settings.max_drop {
            return Some(RagdollChange::FellOutOfWorld);
        }
        is_over.then_some(RagdollChange::Froze)
    }

    /// Looks at the hands again, if what they hold has changed.
    fn update_held_things(&mut self, context: &Context) {
        let graph = &*context.tick.graph;
        if let Some(skeleton) = &context.body.skeleton
            && self.held_things.is_outdated(graph, skeleton)
        {
            self.held_things = HeldThings::find(
                graph,
                skeleton,
                &self.rig.limbs().plan,
                &skeleton.world_pose(graph),
            );
        }
    }

    /// Gets the bodies ready for the next physics step, and announces what the last one did. It
    /// builds them first if the work budget has room.
    pub fn prepare_step(&mut self, context: &mut Context) -> Result<(), Problem> {
        let character = context.body.character;
        if !self.rig.is_built()
            && (self.was_built
                || context
                    .tick
                    .shared
                    .work_budget
                    .try_spend(Work::BuildRagdoll, self.ticks_waited))
        {
            self.was_built = true;
            self.rig
                .build(context.tick.graph, character)
                .map_err(|error| {
                    context.bad_setting(format!(
                        "the engine refused a joint ({error}). Use Fyrox 1.0.1."
                    ))
                })?;
        }

        let shared = &mut *context.tick.shared;
        shared.solver_passes_needed = shared
            .solver_passes_needed
            .max(*context.settings.solver_passes as usize);

        // The game may end a pause later in this tick, so the rig is driven as if a step follows.
        let step = time_scale::running_step_time(context.tick.graph, context.tick.dt);
        self.rig.before_step(context.tick.graph, step);
        self.announce_impacts(context);

        if *context.settings.piles_up {
            let kind = if self.steps < FIRST_STEPS {
                NoticeKind::BeginsToFall
            } else {
                NoticeKind::Falls
            };
            context.tick.shared.fall_broadphase.post(
                character,
                kind,
                self.rig.capsules(),
                self.rig.max_limb_speed() * WARNING_SECONDS,
            );
        }
        Ok(())
    }

    /// Takes its bodies out of the scene.
    pub fn end(self, graph: &mut Graph) {
        self.rig.remove(graph);
    }

    /// Sends the game a [`LimbImpact`] for each impact that the rig has recorded.
    fn announce_impacts(&mut self, context: &Context) {
        let MortalBody {
            character,
            skeleton: Some(skeleton),
            plan: Some(plan),
            ..
        } = &*context.body
        else {
            return;
        };
        for Impact {
            limb,
            point,
            normal,
            speed,
            collider,
        } in self.rig.take_impacts()
        {
            let bone = plan.limbs[limb].bone;
            let role = skeleton.rig.humanoid.role(bone);
            context.tick.announce(LimbImpact {
                character: *character,
                bone: skeleton.nodes[bone],
                role,
                point,
                normal,
                speed,
                collider,
            });
        }
    }

    /// Pulls the held limb toward its target for `step` seconds, if the body is being dragged. It
    /// pulls at the grip's bone, such as a hand, or at the limb's centre if the grip has no bone.
    fn pull_toward_grip(&mut self, context: &Context, step: f32) {
        let Some(Grip { limb, bone, target }) = context.body.grip else {
            return;
        };
        let Some(limb_centre) = self.rig.capsules().get(limb).map(Capsule::centre) else {
            return;
        };
        let from = bone.map_or(limb_centre, |bone| {
            math::position(&math::world_transform(context.tick.graph, bone))
        });
        self.rig.push(Push::Drag {
            limb,
            from,
            to: target,
            dt: step,
        });
    }
}

/// Gives the limbs the speed with which they moved in this tick. With `was_behind`, a Crowd Budget
/// has not posed them on each tick, so only the speed of the whole body is known.
fn keep_momentum(context: &Context, skeleton: &Skeleton, rig: &mut PhysicalRig, was_behind: bool) {
    let graph = &*context.tick.graph;
    // The engine's animation players move the bones a tick ahead, so their last move took as long
    // as the tick before.
    let dt = context.tick.dt.max(context.tick.shared.last_dt);
    if dt <= 0.0 {
        return;
    }
    // Global transforms are a tick old, so they give the momentum at no cost.
    let previous_pose: Vec<Mat4> = skeleton
        .nodes
        .iter()
        .map(|&node| graph[node].global_transform())
        .collect();
    let tracker = &context.body.velocity_tracker;
    let velocity_override = if was_behind {
        Some(tracker.root_velocity())
    } else {
        // This is `None` unless the body's velocity has just jumped. Then it is the slower of this
        // tick's and the last one's.
        tracker.steadier_velocity(graph, dt)
    };
    rig.push(Push::Momentum {
        before: &previous_pose,
        dt,
        instead: velocity_override,
    });
}
