//! The tuning numbers of the corrections that make a simulated fall look right and come to an end.
//!
//! A number that is "for a human" is scaled by [`Limbs::size`](super::Limbs::size) where it is
//! used. Lengths grow with the size. Times grow with its square root, since a larger body takes
//! longer to fall its height.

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
