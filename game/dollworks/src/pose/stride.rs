//! Turns a character's velocity into layers of clips.

use super::{
    footwork::Footing,
    layers::{Layer, Part, Playback},
    motion::Motion,
    moves::Moves,
};
use crate::math::{self, Quat, Vec3};
use fyrox::scene::collider::BitMask;

// In seconds.
const TAKE_OFF: f32 = 0.1;
const JUMP_TO_FALL: f32 = 0.35;
const LONGEST_LANDING: f32 = 0.5;
/// A shorter drop needs no landing.
const SHORTEST_FLIGHT: f32 = 0.2;
/// A walk fades into a run in this time, and so does the end of a clip that plays once.
const FADE: f32 = 0.2;

/// How far the chest turns to aim, in radians.
const MAX_LEAN: f32 = 1.1;

/// What the character does in one tick. Vectors are in upright space.
pub(crate) struct Movement {
    pub velocity: Vec3,
    pub is_airborne: bool,
    pub aim: Option<Vec3>,
}

#[derive(Default)]
pub(crate) struct Stride {
    clock: f64,
    /// Of two steps, since it last stood.
    cycles: f64,
    /// The eased velocity over the ground, as a share of the leg, so that it holds for the next body.
    pace: Vec3,
    runs: bool,
    /// How much of the gait is the run.
    running: f32,
    /// The seconds since it left the ground, and whether it jumped.
    flight: Option<(f32, bool)>,
    /// The last flight, which fades out.
    last_flight: (f32, bool),
    aloft: f32,
    falling: f32,
    /// The seconds since it landed.
    landing: Option<f32>,
    rising: Option<(Motion, f32)>,
    aiming: f32,
    aim_time: f32,
    /// Up, and to the left. In radians.
    lean: [f32; 2],
}

/// The layers that go under a character's other clips, and those that go over its whole-body ones.
pub(crate) struct Strode {
    pub under: Playback,
    pub aim: Option<Layer>,
}

impl Stride {
    /// A crowd would otherwise breathe and step as one.
    pub fn new(clock: f32) -> Self {
        Self {
            clock: clock.into(),
            ..Self::default()
        }
    }

    /// Starts afresh, and gets up if it is told which way it lies.
    pub fn restart(&mut self, face_up: Option<bool>) {
        let motion = face_up.map(|up| {
            if up {
                Motion::GetUpBack
            } else {
                Motion::GetUpFront
            }
        });
        *self = Self {
            clock: self.clock,
            rising: motion.map(|motion| (motion, 0.0)),
            ..Self::default()
        };
    }

    pub fn is_rising(&self) -> bool {
        self.rising.is_some()
    }

    pub fn advance(&mut self, moves: &Moves, movement: &Movement, dt: f32) -> Strode {
        self.clock += f64::from(dt);
        let mut layers = Vec::with_capacity(6);
        let mut footing = self.step(moves, movement, dt, &mut layers);
        let mut add = |motion: Motion, time: f32, weight: f32| {
            let own = moves.get(motion);
            let time = match motion {
                Motion::Fall if own.loops => time % own.span.end.max(1e-6),
                _ => (own.span.start + time).min(own.span.end),
            };
            layers.extend((weight > 0.0).then(|| Layer {
                clip: own.clip.clone(),
                time,
                weight,
                part: Part::Whole,
            }));
        };
        let fade_out = |time: f32, end: f32| ((end - time) / FADE).clamp(0.0, 1.0);

        self.fly(movement, dt);
        let land = moves.get(Motion::Land);
        let end = (land.span.end - land.span.start).min(LONGEST_LANDING);
        self.landing = self
            .landing
            .map(|time| time + dt)
            .filter(|&time| time < end);
        if let Some(time) = self.landing {
            // One who runs on only dips.
            add(
                Motion::Land,
                time,
                fade_out(time, end) * if footing.is_standing { 1.0 } else { 0.35 },
            );
        }
        let (time, has_jumped) = self.flight.unwrap_or(self.last_flight);
        let falling = if has_jumped { self.falling } else { 1.0 };
        let fall = self.aloft * falling;
        add(
            Motion::Jump,
            time,
            (self.aloft - fall) / (1.0 - fall).max(1e-6),
        );
        add(Motion::Fall, time, fall);

        self.rising = self.rising.map(|(motion, time)| (motion, time + dt));
        self.rising
            .take_if(|&mut (motion, time)| time >= moves.get(motion).span.end);
        let rising = self.rising.map_or(0.0, |(motion, time)| {
            fade_out(time, moves.get(motion).span.end)
        });
        self.rising
            .into_iter()
            .for_each(|(motion, time)| add(motion, time, rising));

        footing.hold = (1.0 - self.aloft) * (1.0 - rising);
        footing.above = if self.flight.is_some() {
            1.0 - self.aloft
        } else {
            1.0
        };
        let (aim, lean) = self
            .aim(moves, movement.aim.filter(|_| self.rising.is_none()), dt)
            .unzip();
        Strode {
            under: Playback {
                layers,
                figure: Some(moves.figure.clone()),
                lean,
                footing: Some(footing),
            },
            aim,
        }
    }

    /// Mixes the idle, the walks and the runs, at the rate at which their strides cover the ground.
    fn step(
        &mut self,
        moves: &Moves,
        movement: &Movement,
        dt: f32,
        layers: &mut Vec<Layer>,
    ) -> Footing {
        let (leg, velocity) = (
            moves.figure.leg,
            Vec3::new(movement.velocity.x, 0.0, movement.velocity.z),
        );
        self.pace += (velocity / leg - self.pace) * math::ease(20.0, dt);
        let pace = self.pace * leg;

        // For each way that it goes: the speed that way, the walk and the run.
        let ways = (0..4).filter_map(|way| {
            let [walk, run] =
                [Motion::WALKS, Motion::RUNS].map(|gaits| moves.get(gaits[way]).gait.as_ref());
            Some((pace.dot(&Motion::WAYS[way]), walk?, run?))
                .filter(|way| way.0 > 1e-3 * pace.norm())
        });
        // A walk and a run have no clear stance together, so one fades into the other, and they never stay mixed.
        let urge = ways.clone().map(|(speed, walk, run)| {
            (speed / (walk.speed() * run.speed()).sqrt().max(1.4 * walk.speed())).powi(2)
        });
        self.runs = urge.sum::<f32>().sqrt() > if self.runs { 0.9 } else { 1.0 };
        self.running = (self.running + if self.runs { dt } else { -dt } / FADE).clamp(0.0, 1.0);
        let running = self.running;
        // With the cycles per second that each way needs.
        let ways = ways.map(|(speed, walk, run)| {
            let [short, long] = [walk, run].map(|gait| gait.stride * gait.shortening(pace.norm()));
            (walk, run, speed / (short + (long - short) * running))
        });
        let needed: f32 = ways.clone().map(|way| way.2).sum();
        // Below this cadence the steps get shorter, and no slower.
        let slowest = moves
            .get(Motion::Walk)
            .gait
            .as_ref()
            .map_or(1.0, |walk| 0.6 / walk.period);
        let moving = (needed / slowest).min(1.0);
        let is_standing = moving < 0.03;
        let cadence = if is_standing {
            0.0
        } else {
            needed.max(slowest) * (velocity.norm() / pace.norm()).min(1.5)
        };
        self.cycles = if is_standing {
            0.0
        } else {
            self.cycles + f64::from(cadence * dt)
        };

        let idle = &moves.get(Motion::Idle).clip;
        let time = self.clock.rem_euclid(idle.length().max(1e-6).into()) as f32;
        let (mut total, mut air) = (if is_standing { 1.0 } else { 1.0 - moving }, [0.0; 2]);
        let mut ankles = [Vec3::zeros(); 2];
        layers.push(Layer {
            clip: idle.clone(),
            time,
            weight: 1.0,
            part: Part::Whole,
        });
        let gaits =
            ways.flat_map(|(walk, run, own)| [(walk, own * (1.0 - running)), (run, own * running)]);
        for (gait, share) in gaits
            .map(|(gait, own)| (gait, own / needed))
            .filter(|own| own.1 > 0.0 && !is_standing)
        {
            let (time, treads) = gait.at(self.cycles, gait.shortening(pace.norm()));
            total += share * moving;
            layers.push(Layer {
                clip: gait.clip.clone(),
                time,
                weight: share * moving / total,
                part: Part::Whole,
            });
            air = [0, 1].map(|side| air[side] + treads[side].air.powi(2) * share);
            ankles = [0, 1].map(|side| ankles[side] + treads[side].ankle * share);
        }
        Footing {
            // Where gaits disagree, a foot is better off in the air.
            air: air.map(|air: f32| air.sqrt() * (4.0 * moving).min(1.0)),
            ankles,
            guidance: (4.0 * moving - 3.0).max(0.0),
            hold: 1.0,
            above: 1.0,
            is_standing,
            cadence,
            velocity: None,
            ground: BitMask::none(),
            dt,
        }
    }

    fn fly(&mut self, movement: &Movement, dt: f32) {
        let is_rising = movement.velocity.y > 0.0;
        match (self.flight, movement.is_airborne && self.rising.is_none()) {
            (None, true) => (self.flight, self.falling) = (Some((0.0, is_rising)), 0.0),
            // The velocity may be a tick behind the word that it has left the ground.
            (Some((time, jumped)), true) => {
                self.flight = Some((time + dt, jumped || is_rising && time < TAKE_OFF))
            }
            (Some(flight), false) => {
                (self.flight, self.last_flight) = (None, flight);
                self.landing = (flight.0 > SHORTEST_FLIGHT).then_some(0.0);
            }
            (None, false) => {}
        }
        self.aloft =
            (self.aloft + if self.flight.is_some() { dt } else { -dt } / TAKE_OFF).clamp(0.0, 1.0);
        if self
            .flight
            .is_some_and(|(time, _)| !is_rising && time > TAKE_OFF)
        {
            self.falling = (self.falling + dt / JUMP_TO_FALL).min(1.0);
        }
    }

    /// The overlay, and the turn of the chest.
    fn aim(&mut self, moves: &Moves, way: Option<Vec3>, dt: f32) -> Option<(Layer, Quat)> {
        self.aiming = (self.aiming + if way.is_some() { dt } else { -dt } / 0.12).clamp(0.0, 1.0);
        let wanted = way.map_or([0.0; 2], |way| {
            [way.y.atan2(way.xz().norm()), way.x.atan2(way.z)]
        });
        for (lean, wanted) in self.lean.iter_mut().zip(wanted) {
            *lean += (wanted.clamp(-MAX_LEAN, MAX_LEAN) - *lean) * math::ease(18.0, dt);
        }
        self.aim_time = if self.aiming > 0.0 {
            self.aim_time + dt
        } else {
            0.0
        };
        let (own, spine) = (
            moves.get(Motion::Aim),
            *moves.figure.rig.humanoid.spine().first()?,
        );
        let time = if own.loops {
            self.aim_time % own.span.end.max(1e-6)
        } else {
            own.span.end
        };
        let [pitch, yaw] = self.lean.map(|angle| angle * self.aiming);
        let lean = Quat::new(Vec3::y() * yaw) * Quat::new(Vec3::x() * -pitch);
        (self.aiming > 0.0).then(|| {
            (
                Layer {
                    clip: own.clip.clone(),
                    time,
                    weight: self.aiming,
                    part: Part::Steady(spine),
                },
                lean,
            )
        })
    }
}
