//! Holds a foot of the host in place wherever the source's foot stays in place.
//!
//! The "host" is the character that is to play a clip, and the "source" is the rig that the clip was
//! made for. A pivot is a point about which a planted foot may turn, such as its ball. Positions are
//! in the host's upright space, where Y is up. Constants that are lengths are fractions of the leg's
//! length.

use super::foot_shape::FootPivots;
use crate::math::{self, Vec3};
use std::ops::RangeInclusive;

/// A foot is planted while one of its pivots stays this near to one place.
const PLANTED_RADIUS: f32 = 0.08;
/// It must do so for this many seconds.
const MIN_PLANTED_SECONDS: f32 = 0.15;
/// This much of a pivot's movement along the floor in a second is only creep. The host's pivot does not
/// follow that, since longer legs would make a slide of it.
const MAX_CREEP_SPEED: f32 = 0.3;
/// How far the host's pivot may fall behind the source's by not following its creep.
const MAX_CREEP: f32 = 0.08;

/// One foot in one row of the clip.
pub(super) struct FootFrame {
    /// The row's time.
    pub seconds: f32,
    /// Where the host's ankle is to go.
    pub target: Vec3,
    /// From 1 for a foot on the floor to 0 for one that is clear of it.
    pub grounding: f32,
    /// From the host's ankle to its pivots.
    pub host_pivots: FootPivots,
    /// Where the source's pivots are, scaled to the host.
    pub source_pivots: FootPivots,
}

/// Shifts a foot's targets along the floor so that it stays planted wherever the source's does.
///
/// The clip's first and last rows keep their targets where they can, so that it loops and joins other
/// clips as before.
pub(super) fn pin(frames: &mut [FootFrame], leg_length: f32, loops: bool) {
    let Some(last_row) = frames.len().checked_sub(1) else {
        return;
    };
    let mut shifts: Vec<Option<Vec3>> = vec![None; frames.len()];
    shifts[0] = Some(Vec3::zeros());
    shifts[last_row] = Some(Vec3::zeros());

    for rows in planted_spans(frames, leg_length) {
        let pinned = shifts_to_pin(&frames[rows.clone()], leg_length);
        let last_shift = pinned[pinned.len() - 1];
        let mean_shift = pinned.iter().sum::<Vec3>() / pinned.len() as f32;
        let (starts_clip, ends_clip) = (*rows.start() == 0, *rows.end() == last_row);

        for (row, shift) in rows.zip(pinned) {
            // The shift that counts as none decides where on the floor the foot is pinned.
            let baseline = match (starts_clip, ends_clip) {
                (true, true) if loops => last_shift * row as f32 / last_row as f32,
                (true, _) => Vec3::zeros(),
                (false, true) => last_shift,
                (false, false) => mean_shift,
            };
            shifts[row] = Some(shift - baseline);
        }
    }

    // Between the spans the foot is moving, and eases from one shift to the next.
    let known: Vec<(usize, Vec3)> = shifts
        .into_iter()
        .enumerate()
        .filter_map(|(row, shift)| Some((row, shift?)))
        .collect();
    for (&(from_row, from), &(to_row, to)) in known.iter().zip(&known[1..]) {
        for (step, frame) in frames[from_row + 1..=to_row].iter_mut().enumerate() {
            let fraction = (step + 1) as f32 / (to_row - from_row) as f32;
            frame.target += from.lerp(&to, math::smoothstep(fraction));
        }
    }
}

/// The index of the pivot that the source moves least between two rows, and its movement.
fn stillest_pivot(from: &FootFrame, to: &FootFrame) -> (usize, Vec3) {
    let movements = from
        .source_pivots
        .iter()
        .zip(&to.source_pivots)
        .map(|(from, to)| to - from);
    movements
        .enumerate()
        .min_by(|(_, a), (_, b)| a.norm().total_cmp(&b.norm()))
        .unwrap_or_default()
}

/// The runs of rows through which the source's foot is planted.
fn planted_spans(frames: &[FootFrame], leg_length: f32) -> Vec<RangeInclusive<usize>> {
    let mut spans: Vec<RangeInclusive<usize>> = Vec::new();
    for (first_row, first) in frames.iter().enumerate() {
        let last_row =
            frames.partition_point(|frame| frame.seconds < first.seconds + MIN_PLANTED_SECONDS);
        let Some(window) = frames.get(first_row..=last_row) else {
            break;
        };
        let is_planted = window.iter().all(|frame| {
            let (_, movement) = stillest_pivot(first, frame);
            movement.norm() < PLANTED_RADIUS * leg_length
        });

        match spans.last_mut() {
            _ if !is_planted => {}
            Some(span) if span.contains(&first_row) => *span = *span.start()..=last_row,
            _ => spans.push(first_row..=last_row),
        }
    }
    spans
}

/// For each row of a planted span: the shift of its target along the floor that keeps the foot where
/// it was in the first row, apart from what the source's foot does.
fn shifts_to_pin(span: &[FootFrame], leg_length: f32) -> Vec<Vec3> {
    let creep_speed = creep_speed(span, leg_length);
    let mut shifts = vec![Vec3::zeros()];
    let mut ankle = span[0].target;
    for (from, to) in span.iter().zip(&span[1..]) {
        let (pivot, movement) = stillest_pivot(from, to);
        ankle += movement - creep(from, to, creep_speed);
        // The foot turns about its pivot, which swings the ankle.
        ankle -= to.host_pivots[pivot] - from.host_pivots[pivot];
        shifts.push(math::perpendicular_part(ankle - to.target, Vec3::y()));
    }
    shifts
}

/// The part of the source's movement between two rows that is creep: up to `speed`, along the floor.
fn creep(from: &FootFrame, to: &FootFrame, speed: f32) -> Vec3 {
    let (_, movement) = stillest_pivot(from, to);
    let is_on_floor = from.grounding > 0.5;
    if is_on_floor {
        math::perpendicular_part(movement, Vec3::y())
            .cap_magnitude(speed * (to.seconds - from.seconds))
    } else {
        Vec3::zeros()
    }
}

/// The speed up to which a span's movement counts as creep. It is lower for a foot that is dragged a
/// long way, so that the host's stays within [`MAX_CREEP`] of it.
fn creep_speed(span: &[FootFrame], leg_length: f32) -> f32 {
    /// Each speed that is tried is this fraction of the one before.
    const STEP_DOWN: f32 = 0.9;

    let stays_near = |speed: f32| {
        let mut total = Vec3::zeros();
        span.iter().zip(&span[1..]).all(|(from, to)| {
            total += creep(from, to, speed);
            total.norm() <= MAX_CREEP * leg_length
        })
    };
    std::iter::successors(Some(MAX_CREEP_SPEED * leg_length), |speed| {
        Some(speed * STEP_DOWN)
    })
    .take(100)
    .find(|&speed| stays_near(speed))
    .unwrap_or(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A second of a flat foot, at 30 rows a second, after it has been pinned. The functions give
    /// the X of the source's foot and of the host's target at a time.
    fn pinned(source_x: fn(f32) -> f32, target_x: fn(f32) -> f32) -> Vec<f32> {
        let frame = |row: u8| {
            let seconds = f32::from(row) / 30.0;
            FootFrame {
                seconds,
                target: Vec3::x() * target_x(seconds),
                grounding: 1.0,
                host_pivots: FootPivots::default(),
                source_pivots: [Vec3::x() * source_x(seconds); 3],
            }
        };
        let mut frames: Vec<FootFrame> = (0..=30).map(frame).collect();
        let (leg_length, loops) = (1.0, false);
        pin(&mut frames, leg_length, loops);
        frames.iter().map(|frame| frame.target.x).collect()
    }

    #[test]
    fn a_still_foot_stays_where_it_starts() {
        assert!(
            pinned(|_| 5.0, |seconds| 1.0 + 0.3 * seconds)
                .iter()
                .all(|x| (x - 1.0).abs() < 1e-5)
        );
    }

    #[test]
    fn a_foot_that_keeps_moving_is_left_alone() {
        let path = pinned(|seconds| 2.0 * seconds, |seconds| seconds);
        assert!((path[15] - 0.5).abs() < 1e-5 && (path[30] - 1.0).abs() < 1e-5);
    }

    #[test]
    fn the_difference_is_made_up_in_the_step() {
        let path = pinned(
            |seconds| (seconds.clamp(0.4, 0.6) - 0.4) * 5.0,
            |seconds| seconds,
        );
        assert!(path[..=12].iter().all(|x| x.abs() < 1e-5), "{path:?}");
        assert!(
            path[18..].iter().all(|x| (x - 1.0).abs() < 1e-5),
            "{path:?}"
        );
    }

    #[test]
    fn a_foot_that_is_dragged_slowly_goes_along() {
        let path = pinned(|seconds| 0.25 * seconds, |_| 0.0);
        assert!(
            (0.25 - MAX_CREEP..0.25 - 0.85 * MAX_CREEP).contains(&path[30]),
            "{path:?}"
        );
        assert!((path[15] - path[30] / 2.0).abs() < 1e-4, "{path:?}");
    }
}
