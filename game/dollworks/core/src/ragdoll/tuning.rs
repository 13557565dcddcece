//! The tuning numbers of the corrections that make a simulated fall look right and come to an end.
//!
//! Each module is for one pass: a correction that is laid over the engine's physics. The passes
//! that need a scene are in the `ragdoll::physics` module of the `dollworks` crate.
//!
//! A number that is "for a human" is scaled by
//! [`Limbs::size_relative_to_human`](super::Limbs::size_relative_to_human) where it is used.
//! Lengths grow with the size. Times grow with its square root, since a larger body takes longer to
//! fall its height.

/// The nudge at the start of a fall: see [`Push::Buckle`](crate::ragdoll::Push::Buckle). A body
/// that nothing pushes could otherwise stay balanced on straight legs.
pub mod buckle {
    use std::ops::Range;

    /// The largest random spin of the whole body about each horizontal axis, in radians per
    /// second. It takes the body off balance.
    pub const MAX_TIP_SPIN: f32 = 0.5;

    /// The range of the random spin that starts each hinge bending, in radians per second. It
    /// unlocks the knees and elbows, each at a different speed.
    pub const HINGE_SPIN: Range<f32> = 2.0..5.0;
}

/// The sideways lean given to a body that would come to rest upright: see
/// [`ToppleAssist`](crate::ragdoll::ToppleAssist).
pub mod topple_assist {
    use std::ops::Range;

    /// When the assist acts, in seconds after the last push, for a human. Earlier, the body is
    /// still going down by itself. If it is upright later, the level is holding it up.
    pub const ACTIVE_SECONDS: Range<f32> = 0.8..4.0;

    /// The speed of the hips above which the body is still moving by itself, and is left alone.
    /// In metres per second, for a human.
    pub const MAX_HIPS_SPEED: f32 = 1.0;

    /// How fast the lean gains spin, in radians per second squared, for a human. It has to tip the
    /// body's weight over the edge of whatever props it up.
    pub const ANGULAR_ACCELERATION: f32 = 16.0;

    /// The spin at which the assist stops adding more, in radians per second, for a human. The
    /// body should seem to sag over, and not to be thrown.
    pub const MAX_SPIN: f32 = 1.8;

    /// The cosine of the largest angle from the vertical at which a trunk or a thigh props the
    /// body up. This is 60 degrees.
    pub const UPRIGHT_COSINE: f32 = 0.5;

    /// The height of the hips' centre above the body's lowest point at which the hips are off the
    /// ground, in radii of their capsule. Hips that lie on the ground are at about 1.
    pub const RAISED_HIPS_RADII: f32 = 1.5;

    /// The time from which the body should look limp, so that [`MAX_LIFT`] applies. In seconds
    /// after the last push, for a human.
    pub const LIMP_SECONDS: f32 = 1.6;

    /// How far the assist may raise the centre of mass of a limp body, in metres, for a human. A
    /// larger rise looks alive, and shows that something blocks that side.
    pub const MAX_LIFT: f32 = 0.008;
}

/// The test of whether a ragdoll has stopped moving: see [`Rest`](crate::ragdoll::rest::Rest).
pub mod rest {
    /// The longest physics step that a ragdoll takes, in seconds. It is just over a thirtieth, so
    /// that a game that ticks at 30 Hz is not slowed.
    pub const LONGEST_STEP: f32 = 1.0 / 29.0;

    /// How long the limbs must stay still to be at rest, in seconds, for a human. It is long
    /// enough for gravity to show at the top of a throw.
    pub const REST_TIME: f32 = 0.5;

    /// The same wait for a ragdoll with a limb caught in the level, in seconds, for a human. The
    /// limb gets this long to come free.
    pub const LONGEST_REST_TIME: f32 = 2.5 * REST_TIME;

    /// How long a plain fall takes, in seconds, for a human. Any time after that is overtime, in
    /// which the test grows more lenient.
    pub const FALL_TIME: f32 = 1.5;

    /// The most that one tick adds to a fall's age, in seconds. On a slow machine the engine skips
    /// seconds in one tick. A ragdoll hardly moves then, and would hit its Time Limit in the air.
    pub const LONGEST_TICK: f32 = 0.25;

    /// How far a limb may move and count as still before any overtime, in metres, for a human. It
    /// allows for the trembling of the joints.
    pub const BASE_TOLERANCE: f32 = 0.015;

    /// How the tolerance grows with the square of the overtime, in metres per second squared, for
    /// a human. A limp body would otherwise creep for a long time.
    pub const TOLERANCE_GROWTH: f32 = 0.02;

    /// The limit of the tolerance, in metres, for a human. It keeps a body that is really sliding
    /// or falling from counting as still.
    pub const MAX_TOLERANCE: f32 = 0.15;
}

/// Moving a body out of the level before its fall begins. The physics would throw it out, or tear
/// it.
pub mod depenetration {
    /// The most iterations. Each swings one arm or leg by a step, or moves the whole body out of
    /// one surface.
    pub const MAX_ITERATIONS: usize = 40;

    /// The largest angle by which one iteration swings an arm or a leg, in radians. Small steps
    /// keep it from going much further than it needs to.
    pub const SWING_STEP: f32 = 0.25;

    /// How many times one arm or leg is swung. If it is still in a wall, the whole body is moved.
    pub const MAX_SWINGS: u32 = 7;

    /// How far from the hips the outside of a shape that encloses them is looked for, in metres,
    /// for a human.
    pub const MAX_EXIT_DISTANCE: f32 = 5.0;

    /// How far a clip may lean the hips sideways from where the character stands, in metres, for a
    /// human. Hips that are further away may really be on the other side of a wall.
    pub const MAX_LEAN: f32 = 0.6;

    /// The cosine of the steepest slope that counts as a floor, and not as a wall. This is 60
    /// degrees.
    pub const FLOOR_COSINE: f32 = 0.5;

    /// How deep the tip of a limb may be in a wall, in radii of its capsule. A deeper one could
    /// wedge the body. In a floor a whole radius is allowed, since that limb only stands there.
    pub const MAX_WALL_DEPTH_RADII: f32 = 0.5;
}

/// Freeing limbs that have passed through the level, or are wedged among other limbs.
pub mod tunneling {
    /// The time between two checks while no limb is caught, in seconds. Each check casts several
    /// rays for each limb.
    pub const CHECK_INTERVAL: f32 = 0.1;

    /// How many checks in a row must find nothing wrong before the ragdoll counts as free.
    pub const CLEAR_CHECKS: u32 = 3;

    /// The gap at which a joint counts as pulled open, in metres, for a human. It does not shrink
    /// for a smaller body.
    pub const OPEN_JOINT_GAP: f32 = 0.0012;

    /// The length of the shortest ray that is cast, in metres. A shorter one is a rounding error.
    pub const MIN_RAY_LENGTH: f32 = 1e-5;

    /// The speed at which a limb is brought back through the level, in metres per second, for a
    /// human.
    pub const RETURN_SPEED: f32 = 2.0;
}

/// Finding where limbs have struck something, so that the game can be told.
pub mod impacts {
    /// The lowest speed toward a surface that counts as an impact, in metres per second, for a
    /// human.
    pub const MIN_SPEED: f32 = 1.0;

    /// How much the velocity of a limb's end must change in one step for its contacts to be looked
    /// up, as a fraction of [`MIN_SPEED`]. The look-up is slow, so this screens out most limbs.
    pub const MIN_VELOCITY_CHANGE_FRACTION: f32 = 0.7;

    /// The time after an impact in which the same limb has no other, in seconds.
    pub const COOLDOWN_SECONDS: f32 = 0.2;
}

/// Laying a body down in one piece, with no physics, when a budget has no room for its fall.
pub mod collapse {
    /// The shortest time that it takes, in seconds. A drop from a height takes as long as gravity
    /// needs.
    pub const MIN_SECONDS: f32 = 0.4;

    /// How far the knees are bent halfway through, in radians.
    pub const KNEE_BEND: f32 = 1.8;

    /// How far the spine, the chest and the head each bow halfway through, in radians.
    pub const BACK_BEND: f32 = 0.35;

    /// How far below the hips the floor is looked for, in metres.
    pub const MAX_FLOOR_DISTANCE: f32 = 100.0;

    /// The cosine of the largest angle between a body's thinnest axis and the vertical at which the
    /// body is nearly lying already, and so keeps the same side up. This is 60 degrees.
    pub const LYING_COSINE: f32 = 0.5;
}

/// Slowing time for one ragdoll whenever a full physics step would be too long for it.
pub mod time_scale {
    /// A ragdoll sits out a shorter physics step, in seconds. The solver divides by the step's
    /// length, and the impulses that it carries over from such a step would launch the body.
    pub const SHORTEST_STEP: f32 = 1e-5;
    /// A slowed body that gains more speed than this in one step has been pushed by another. In
    /// metres per second.
    pub const MAX_OWN_SPEED_GAIN: f32 = 0.5;
    /// The smallest fraction of real time at which a ragdoll runs, so that it never stops.
    pub const MIN_TIME_SCALE: f32 = 0.01;

    /// How far a limb may sink into the level in one step, in radii of its capsule. The physics can
    /// then still push it out on the side that it came from.
    pub const MAX_SINK_RADII: f32 = 0.45;

    /// How far past its travel in one step the end of a limb looks for the level, in radii of its
    /// capsule. The capsule touches a surface before its axis does.
    pub const LOOK_AHEAD_RADII: f32 = 2.0;

    /// How far a limb may rotate in one step, in radians. More would tear its joints.
    pub const MAX_ROTATION: f32 = 0.4;

    /// How far a limb may move relative to the mean of all the limbs in one step, in metres, for a
    /// human. More would tear its joints.
    pub const MAX_RELATIVE_TRAVEL: f32 = 0.15;
}

/// Damping the limbs' spin more as a fall goes on. Capsules would otherwise roll down a slope for
/// far longer than a body does.
pub mod rolling_damping {
    /// The angular damping of each limb during a plain fall, per second.
    pub const BASE_ANGULAR_DAMPING: f32 = 2.0;

    /// The overtime at which the damping stops growing, in seconds, for a human. After `n` whole
    /// seconds of overtime, the damping is `1 + n * n` times the base.
    pub const MAX_OVERTIME: f32 = 3.0;
}

/// Carrying a falling body along with the lift or the boat that it is over.
pub mod moving_ground {
    /// The time between two searches for the ground under a body, in seconds.
    pub const SEARCH_INTERVAL: f32 = 0.1;

    /// How far below the centre of a limb the ground may be, in metres, for a human. It is enough
    /// for the hips of a body that still stands.
    pub const MAX_GROUND_DISTANCE: f32 = 1.5;
    /// A wall that keeps up with this fraction of the ground's movement belongs to the same
    /// vehicle, and is not in the way of what rides there.
    pub const MIN_SHARED_MOVEMENT: f32 = 0.25;
}

/// Waking a frozen corpse when what it lies on gives way.
pub mod bed {
    /// How far under a point of a limb's axis a collider holds that limb up, in radii of the limb.
    pub const SUPPORT_RADII: f32 = 2.0;
    /// How far a support may move from under a corpse, in metres, for a human.
    pub const MAX_SLIP: f32 = 0.02;
    /// The cosine of the largest angle by which the ground may tilt under a corpse. This is 25
    /// degrees, which is short of where a body with the default friction slides.
    pub const MAX_TILT_COSINE: f32 = 0.906;
    /// The fraction by which gravity may change, in strength or direction.
    pub const MAX_GRAVITY_CHANGE: f32 = 0.1;
}

/// Keeping what a falling body holds out of the ground.
pub mod held_things {
    /// How quickly a wrist that the ground has turned goes back, per second.
    pub const RECOVERY_RATE: f32 = 6.0;
}
