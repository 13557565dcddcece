//! The [`Horse`] script.

use super::{
    acting::Motion, animator::Animator, fighter::Fighter, level, opponent::Opponent, prelude::*,
    steps::Steps, throng::Throng,
};
use dollworks::skeleton::BoneAttachment;
use fyrox::scene::{
    collider::Collider,
    rigidbody::{RigidBody, RigidBodyType},
};

/// Carries the player, and knocks down whoever it gallops into. Put it above the model, under a capsule.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a407")]
#[visit(optional)]
pub struct Horse {
    /// In metres per second.
    #[reflect(min_value = 0.0, max_value = 30.0, step = 0.1)]
    pub walk_speed: InheritableVariable<f32>,
    /// In metres per second.
    #[reflect(min_value = 0.0, max_value = 30.0, step = 0.1)]
    pub gallop_speed: InheritableVariable<f32>,
    /// The upward speed of a jump, in metres per second.
    #[reflect(min_value = 0.0, max_value = 30.0, step = 0.1)]
    pub jump_speed: InheritableVariable<f32>,
    /// The bone that the rider sits on.
    pub saddle: InheritableVariable<String>,
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Run>,
}

#[derive(Default)]
struct Run {
    walker: Walker,
    wanted: Vec3,
    jump: f32,
    speed: f32,
    steps: Steps,
}

impl Default for Horse {
    fn default() -> Self {
        Self {
            walk_speed: 1.6.into(),
            gallop_speed: 7.0.into(),
            jump_speed: 5.0.into(),
            saddle: "Saddle".to_owned().into(),
            run: Runtime::default(),
        }
    }
}

impl Horse {
    /// Holds for one tick.
    pub(super) fn urge(&mut self, way: Vec3, slowly: bool, jump: bool) {
        self.run.wanted = way
            * if slowly {
                *self.walk_speed
            } else {
                *self.gallop_speed
            };
        self.run.jump = if jump { *self.jump_speed } else { 0.0 };
    }

    /// The rider's capsule has the Bone Attachment that holds it in the saddle.
    pub(super) fn mount(graph: &mut Graph, horse: Handle<Node>, rider: Handle<Node>) {
        let Some(saddle) = script::<Self>(graph, horse).map(|horse| horse.saddle.to_string())
        else {
            return;
        };
        let capsule = graph[rider].parent();
        tell(graph, capsule, |seat: &mut BoneAttachment| {
            (*seat.host, *seat.bone) = (horse, saddle)
        });
        graph[rider]
            .local_transform_mut()
            .set_rotation(Quat::identity());
        set_solid(graph, capsule, false);
        if let Ok(body) = graph.try_get_mut_of_type::<RigidBody>(capsule) {
            body.set_body_type(RigidBodyType::Static);
            body.set_lin_vel(Vec3::zeros());
        }
    }

    /// A rider who has been thrown off does not `step_down`, and stays where the fall began.
    pub(super) fn dismount(
        graph: &mut Graph,
        horse: Handle<Node>,
        rider: Handle<Node>,
        step_down: bool,
    ) {
        const ROOM: f32 = 0.35;
        let capsule = graph[rider].parent();
        tell(graph, capsule, BoneAttachment::detach);
        set_solid(graph, capsule, true);
        if step_down {
            let (middle, left) = (
                place_of(graph, horse) + Vec3::y() * 0.6,
                Vec3::y().cross(&walker::facing(graph, horse)),
            );
            let beside =
                middle + left * (level::clear_distance(graph, middle, left, 1.0 + ROOM) - ROOM);
            let to_socket = math::inverse(&math::world_transform(graph, graph[capsule].parent()));
            graph[capsule]
                .local_transform_mut()
                .set_position(math::point(&to_socket, beside));
        }
    }

    /// Under its chest, and under its rump.
    pub(super) fn ends(graph: &Graph, horse: Handle<Node>) -> [Vec3; 2] {
        [0.6, -0.4].map(|ahead| place_of(graph, horse) + walker::facing(graph, horse) * ahead)
    }

    fn trample(&self, graph: &mut Graph, chest: Vec3) {
        let is_hit = |&other: &Handle<Node>| {
            Fighter::is_up(graph, other) && (place_of(graph, other) - chest).norm() < 0.9
        };
        let blast = Blast {
            point: chest - self.run.walker.velocity * 0.15,
            strength: self.run.speed.min(12.0),
            radius: 0.0,
            lift: 0.0,
        };
        for other in Opponent::all(graph).filter(is_hit).collect::<Vec<_>>() {
            tell(graph, other, |ragdoll: &mut RagdollController| {
                ragdoll.knock_down_with(blast)
            });
        }
    }
}

fn set_solid(graph: &mut Graph, capsule: Handle<Node>, solid: bool) {
    for child in graph[capsule].children().to_vec() {
        if graph[child].cast::<Collider>().is_some() {
            graph[child].set_enabled(solid);
        }
    }
}

impl ScriptTrait for Horse {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let (graph, me, run) = (&mut ctx.scene.graph, ctx.handle, &mut *self.run);
        let (wanted, jump) = (
            std::mem::take(&mut run.wanted),
            std::mem::take(&mut run.jump),
        );
        // A horse goes the way that it faces, and takes a while to turn and to gather speed.
        walker::turn(graph, me, wanted, ease(3.5, ctx.dt));
        run.speed += (wanted.norm() - run.speed) * ease(3.5, ctx.dt);
        let ahead = walker::facing(graph, me);
        run.walker
            .walk(graph, me, ahead * run.speed, jump, level::FLOORS, ctx.dt);
        Throng::hold_back(graph, me, Self::ends(graph, me)[0], ctx.dt);
        let on_the_ground = run.walker.velocity * f32::from(!run.walker.airborne);
        run.steps.listen(
            graph,
            me,
            ["LeftForeHoof", "RightForeHoof"],
            on_the_ground,
            "hoof",
        );
        let motion = Motion {
            velocity: run.walker.velocity,
            ..Motion::default()
        };
        tell(graph, me, |animator: &mut Animator| {
            animator.set_motion(motion)
        });
        if motion.velocity.norm() > 2.0 * *self.walk_speed {
            self.trample(graph, place_of(graph, me) + ahead * 0.8);
        }
        Ok(())
    }
}
