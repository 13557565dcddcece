//! The tuning numbers of the repair passes and of layering, in one module for each.
//!
//! Tailoring reshapes an item for the body that wears it. The repair passes mend the result, and
//! layering keeps several items in their order.
//!
//! Lengths are in metres of form space, where every body is 1.7 m tall. A clearance is a signed
//! distance from the skin, which is negative inside the body. A cosine is that of the angle between
//! two directions. A likeness is the part weight that two points have in common, from 0 to 1.
//!
//! A *part* is a region of the body, such as the left shin, and a point's weight on it is the sum
//! of its skin weights there. A *probe* is a location on the cloth that is kept at a distance from
//! the skin. A *contact* is a plane that one location on the cloth must be in front of. *Ease* is
//! how far the cloth was made to stand off the skin. The *source* is the body that an item was made
//! for. Cloth is *buried* if its maker put it inside that body on purpose, and an *embedded* piece
//! is one that is set partly into the skin.

/// The depth inside the body, in metres, from which cloth counts as sunk. Less is hardly seen.
pub const SUNK_DEPTH: f32 = 0.002;

/// When an item is left alone, and when it is refused.
pub mod garment {
    /// If no point moves this far, in metres, the source and the wearer count as the same body.
    pub const MIN_MOVEMENT: f32 = 0.001;
    /// An item with most of its points deeper than this in its source body, in metres, was not made
    /// for that body.
    pub const BURIED_DEPTH: f32 = 0.015;
    /// An item that needs no move to another body is only widened where skin shows through. That
    /// has failed if it moves a point this much further, in metres, than the deepest sunk cloth lay
    /// inside the body.
    pub const MAX_OVERSHOOT: f32 = 0.12;
    /// With more than this fraction of its probes still sunk, the tailoring has failed.
    pub const MAX_SUNK_FRACTION: f32 = 0.4;
    /// An edge may grow by this multiple of the item's overall growth before it counts as torn.
    pub const MAX_EDGE_STRETCH: f32 = 4.0;
    /// A further length that an edge may gain, in metres, so that a short one is not called torn.
    pub const TEAR_ALLOWANCE: f32 = 0.25;
}

/// Where an item is tested against the skin, and how much clearance it should have there.
pub mod probes {
    /// The area for each probe on the faces, in square metres. It puts them about 2 cm apart.
    pub const AREA_PER_SAMPLE: f32 = 5e-4;
    /// The fewest probes on the faces, so that a small item is still tested closely.
    pub const MIN_FACE_SAMPLES: usize = 600;
    /// The most probes on the faces, which bounds the time that a large item takes.
    pub const MAX_FACE_SAMPLES: usize = 5000;
    /// A probe reuses the nearest skin of its triangle's nearest corner, which saves a search, if
    /// its distance from that corner is within this fraction of the corner's clearance.
    pub const REUSE_FRACTION: f32 = 0.3;

    /// An item fits as it is if skin shows through no more than this fraction of its area.
    pub const MAX_SHOWING_FRACTION: f32 = 0.01;
    /// It also fits if skin shows through less than this area, in square metres, which is too
    /// little to notice.
    pub const UNNOTICED_AREA: f32 = 5e-4;

    /// The fraction of its original clearance that cloth keeps, so that loose cloth stays looser.
    pub const KEPT_CLEARANCE_FRACTION: f32 = 0.6;
    /// The least clearance, in metres, that is asked for an item that did not fit its source body.
    pub const MIN_CLEARANCE: f32 = 0.006;
    /// The most clearance that is asked for, in metres, since more would only make an item baggy.
    /// Cloth also gets this if it is not known how much it was made with.
    pub const MAX_CLEARANCE: f32 = 0.012;
    /// The limit of a probe's ease, in metres. Cloth that was made this far off the skin hangs
    /// free, and is never taken in.
    pub const MAX_EASE: f32 = 0.06;
    /// Cloth that its maker buried deeper than this, in metres, is out of sight and gets no probe.
    pub const MAX_BURIED_DEPTH: f32 = 2.0 * super::SUNK_DEPTH;

    /// The cosine between sunk cloth's normal and the direction to the skin, below which the cloth
    /// runs into the body instead of lying under the skin.
    pub const MIN_FACING_COSINE: f32 = 0.5;
    /// Skin does not show over sunk cloth if another face of the item lies above it within this
    /// height, in metres, as a coat does over its lining.
    pub const COVER_DISTANCE: f32 = 0.08;
}

/// The contact solver, which turns each contact into a broad, smooth push.
pub mod contacts {
    use crate::tailor::ramp::Ramp;

    /// The number of rounds. Overlapping pushes are blended, so one round can fall short.
    pub const ROUNDS: usize = 3;
    /// A contact that is no deeper than this, in metres, is satisfied. Each push overshoots by as
    /// much, so that it need not be repeated.
    pub const TOLERANCE: f32 = 0.0005;
    /// A contact pushes again only if its depth is under this fraction of that at its last push.
    pub const PROGRESS_FRACTION: f32 = 0.8;
    /// A depth that is added to that limit, in metres, so that shallow contacts can always retry.
    pub const PROGRESS_ALLOWANCE: f32 = 4.0 * TOLERANCE;
    /// Of the contacts in a cell this wide, in metres, only the deepest pushes. That saves time.
    pub const CELL_SIZE: f32 = 0.02;

    /// The least radius of a push, in metres. A narrower one would raise a spike.
    pub const MIN_RADIUS: f32 = 0.035;
    /// The metres of radius that a push gains for each metre of depth, to keep its slope gentle.
    pub const RADIUS_PER_DEPTH: f32 = 2.0;
    /// A push's radius is at least this multiple of the mean distance to its triangle's corners, so
    /// that it moves them even on a coarse mesh.
    pub const RADIUS_PER_CORNER_DISTANCE: f32 = 2.0;

    /// A push's weight on a point, by their likeness. It spares the cloth of the other leg.
    pub const WEIGHT_BY_LIKENESS: Ramp = Ramp {
        zero_at: 0.0,
        one_at: 0.4,
    };
    /// A push's weight on a point, by the cosine between their outward directions. It spares the
    /// far side of a sleeve.
    pub const WEIGHT_BY_FACING: Ramp = Ramp {
        zero_at: -0.5,
        one_at: 0.2,
    };
    /// A push with less weight than this on its triangle's corners is dropped. Those corners are on
    /// opposite sides of the body, so it would not move the contact.
    pub const MIN_CORNER_WEIGHT: f32 = 0.3;
}

/// Pushing cloth out of the skin.
pub mod inflate {
    /// The most times that a garment is measured and pushed. Each push changes the nearest skin.
    pub const ROUNDS: usize = 4;
    /// A probe's nearest skin is not searched for again until the probe has moved at least this
    /// far, in metres. Until then, the plane of the skin that was last found stands in for it.
    pub const STALE_DISTANCE: f32 = 0.003;
    /// The cosine between a push and the cloth's outward direction, below which the skin is another
    /// limb's. Yielding to that skin would sink the cloth into the limb that it is on.
    pub const MIN_OUTWARD_COSINE: f32 = -0.3;
    /// The body's nearest triangle is suspected of lying inside the body, as a tooth does, if the
    /// visible skin is this much further away than it, in metres.
    pub const BURIED_FACE_MARGIN: f32 = 0.004;
    /// The distance in front of such a face, in metres, at which to test for being inside the body.
    pub const BURIED_FACE_TEST_OFFSET: f32 = 0.003;
}

/// Taking in cloth that the pushes left loose.
pub mod take_in {
    /// The number of times that the cloth is taken in and measured again.
    pub const ROUNDS: usize = 3;
    /// Cloth is loose if its clearance is over this multiple of the one that it was made with.
    pub const LOOSE_FACTOR: f32 = 1.3;
    /// The pass also runs if over this fraction of the probes on faces is still sunk, since its
    /// narrow pushes reach what the broad ones could not.
    pub const MAX_SUNK_FRACTION: f32 = 0.015;
    /// The spacing of the deformation grid, in metres. It is wider than cloth is thick, so that
    /// both sides of the cloth move together.
    pub const CELL_SIZE: f32 = 0.03;
    /// The fraction of its spare clearance that a probe takes in, for each sweep over the probes
    /// in a round. The last sweeps only push, so that no probe ends inside the body.
    pub const PULL_FRACTIONS: [f32; 9] = [0.3, 0.3, 0.3, 0.3, 0.3, 0.3, 0.0, 0.0, 0.0];
}

/// Making room for a running step.
pub mod stride_room {
    /// Cloth with this much clearance at rest, in metres, is loose enough to be left alone.
    pub const LOOSE_CLEARANCE: f32 = 0.03;
    /// The clearance that cloth should keep in the step, in metres: just enough to hide the skin.
    pub const POSED_CLEARANCE: f32 = 0.002;
    /// The longest push, in metres. A longer one would show as a bulge at rest.
    pub const MAX_PUSH: f32 = 0.02;
    /// Beyond [`POSED_CLEARANCE`], a push is at most this multiple of the clearance at rest, so
    /// that tight cloth stays tight.
    pub const MAX_PUSH_PER_CLEARANCE: f32 = 2.0;
    /// The cosine between a push and the skin's normal, below which the skin is beside the cloth
    /// and not under it.
    pub const MIN_FACING_COSINE: f32 = 0.5;
}

/// Hanging cloth that stands off the body from the cloth that holds it.
pub mod standing_cloth {
    use crate::tailor::ramp::Ramp;

    /// Cloth with more clearance than this, in metres, stands off the body. The rest holds it.
    pub const MIN_CLEARANCE: f32 = 0.03;
    /// How far a point follows the cloth that holds it instead of the skin, by its clearance in
    /// metres. The blend leaves no crease between the two.
    pub const WEIGHT_BY_CLEARANCE: Ramp = Ramp {
        zero_at: MIN_CLEARANCE,
        one_at: 0.06,
    };
    /// The most anchors, which are the points of the holding cloth that standing cloth follows.
    /// Each standing point visits all of them.
    pub const MAX_ANCHORS: usize = 200;
}

/// Restoring and reseating small pieces, such as buttons and buckles. To reseat an embedded piece
/// is to move it in or out, until it is set into the wearer's skin too.
pub mod small_pieces {
    /// A piece is small if all of it is within this distance of its first point, in metres. That
    /// takes in a buckle, but no panel of cloth.
    pub const MAX_SIZE: f32 = 0.06;
    /// The most that a small piece is scaled up, as a factor. Buttons do not grow with the wearer.
    pub const MAX_SCALE: f32 = 1.05;
    /// The angle, in radians, within which the search for a piece's rotation has converged.
    pub const ROTATION_TOLERANCE: f32 = 1e-4;
    /// The most iterations of that search, which bounds its time for a degenerate piece.
    pub const MAX_ROTATION_ITERATIONS: usize = 12;

    /// A piece with this fraction of its points in the skin, or more, was meant to be buried.
    pub const BURIED_FRACTION: f32 = 0.7;
    /// The fraction of an embedded piece's points that is put inside the wearer, as a multiple of
    /// the fraction that was inside the source. It is under 1 since a false nose that was made over
    /// a real one would sink too far into a flat face if as much of it had to be inside.
    pub const RESEAT_FACTOR: f32 = 0.4;
    /// The number of moves that reseat a piece. On curved skin, one move does not land exactly.
    pub const RESEAT_ROUNDS: usize = 3;
}

/// Flattening soles.
pub mod soles {
    use crate::tailor::ramp::Ramp;

    /// The thickness of a sole, in metres above the shoe's lowest point. An item whose lowest point
    /// is further than this above the floor has no sole.
    pub const THICKNESS: f32 = 0.008;
    /// The fewest points in a sole. A plane fits any three exactly.
    pub const MIN_POINTS: usize = 4;
    /// How much of the fitted plane's slope is kept, by that slope as rise over run. A slight tilt
    /// comes from the pushes, and not from the foot.
    pub const TILT_BY_SLOPE: Ramp = Ramp {
        zero_at: 0.1,
        one_at: 0.2,
    };
    /// The fraction of the sole's points that may lie below the plane. It is small, so that the
    /// sole is flattened downwards and not into the foot.
    pub const PLANE_PERCENTILE: f32 = 0.05;
    /// The weight of an upward correction, by the point's height in the shoe in metres. It fades
    /// early, or the arch of a shoe would go back into a flat foot.
    pub const RAISE_BY_HEIGHT: Ramp = Ramp {
        zero_at: 0.016,
        one_at: THICKNESS,
    };
    /// The weight of a downward correction, by the same height. The shoe's upper takes up the
    /// stretch.
    pub const LOWER_BY_HEIGHT: Ramp = Ramp {
        zero_at: 0.04,
        one_at: THICKNESS,
    };
}

/// Transferring the wearer's skin weights to close cloth.
pub mod weight_transfer {
    use crate::tailor::ramp::Ramp;

    /// The strength of the transfer, by the clearance that the cloth was made with, in metres.
    /// Loose cloth keeps the weights that its maker gave it.
    pub const STRENGTH_BY_CLEARANCE: Ramp = Ramp {
        zero_at: 0.08,
        one_at: 0.04,
    };
    /// The strength of the transfer, by the likeness of the cloth and the source's skin under it.
    /// Cloth that was not made to bend with that skin does not bend with the wearer's.
    pub const STRENGTH_BY_LIKENESS: Ramp = Ramp {
        zero_at: 0.3,
        one_at: 0.7,
    };
    /// A point with this much weight on the head keeps its weights, so that hair and hats stay
    /// rigid.
    pub const RIGID_HEAD_WEIGHT: f32 = 0.95;
    /// The spacing of the grid on which the weights are blurred, in metres. It spans a pocket or a
    /// belt and the cloth under it.
    pub const CELL_SIZE: f32 = 0.015;
}

/// Keeping each item under those of higher layers.
pub mod layers {
    /// How many of the garments under it, on each part of the body, a garment is kept clear of.
    /// Those further in are kept clear of the ones between.
    pub const NEIGHBOURING_LAYERS: usize = 4;
    /// Two items are compared only if each has a point with more weight than this on one same part.
    pub const MIN_SHARED_PART_WEIGHT: f32 = 0.2;
    /// The distance between two layers, in metres. They bend differently, so with less the inner
    /// one comes through in a run.
    pub const GAP: f32 = 0.01;
    /// The clearance, in metres, down to which an inner item is pressed. It still hides the skin.
    pub const MIN_PRESSED_CLEARANCE: f32 = 0.005;
    /// The clearance, in metres, that is restored where a push took cloth along too far. It is less
    /// than the pressed clearance, so that restoring it does not undo the pressing.
    pub const RESTORED_CLEARANCE: f32 = 0.7 * MIN_PRESSED_CLEARANCE;
    /// The most rounds of pushes that restore it. Each push changes the nearest skin.
    pub const RESTORE_ROUNDS: usize = 3;
    /// The most times that an outer item is let out, which widens it over the inner one. Each time
    /// can bring more of the places where the two items overlap into range.
    pub const LET_OUT_ROUNDS: usize = 2;
    /// The extra radius of the pushes on an outer item, in metres, which makes its folds broader.
    pub const LET_OUT_EASE: f32 = 0.01;

    /// Two untailored items that are in the wrong order on no more than this fraction of their
    /// overlap were made to go together, and are left alone.
    pub const MAX_HARMLESS_FRACTION: f32 = 0.03;
    /// Of two items on one layer the later is outside, unless it is inside on at least this
    /// fraction of their overlap. It is over a half, so that the order decides a close case.
    pub const SWAP_FRACTION: f32 = 0.65;

    /// An outer item that is further than this above the inner one, in metres, cannot touch it.
    pub const MAX_HEIGHT_ABOVE: f32 = 0.03;
    /// Cloth that stands this far off an outer item, in metres, is too bulky to be tucked into it.
    pub const MAX_TUCK_DISTANCE: f32 = 0.2;
    /// The cosine between a ray from the skin and a face of the outer item, below which that face
    /// is a lining or an edge.
    pub const MIN_FACING_COSINE: f32 = 0.5;
    /// The likeness below which two items cross only by chance, as a sleeve and a trouser leg do.
    pub const MIN_LIKENESS: f32 = 0.3;
}

/// Fitting gloves to fingers.
pub mod gloves {
    /// Cloth on a hand that was made closer to the skin than this, in metres, is a glove.
    pub const MAX_CLEARANCE: f32 = 0.012;
    /// The least distance of a glove from the skin, in metres.
    pub const MIN_CLEARANCE: f32 = 0.002;
    /// How far under and over a point its finger is sought, in metres. It is about a finger's width.
    pub const SEARCH_DISTANCE: f32 = 0.018;
    /// The least cosine between the normals of the glove and of the skin under it.
    pub const MIN_FACING_COSINE: f32 = 0.2;
    /// The most that a point moves in one round, in metres. Its normal is measured again after that.
    pub const MAX_PUSH: f32 = 0.004;
    /// The number of rounds.
    pub const ROUNDS: usize = 4;
    /// The least cosine of the angle by which the pushes may turn a face.
    pub const MIN_TURN_COSINE: f32 = 0.9;
    /// How often the faces that have turned further are evened out, after each round.
    pub const UNCRUMPLE_ROUNDS: usize = 6;
}
