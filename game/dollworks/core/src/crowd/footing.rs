//! Keeps a member on the ground and out of walls, with few rays.
//!
//! A probe finds the ground under the member and the walls that it may meet. All then count as endless
//! planes, until it has gone a certain way or has turned. Y is up, and lengths are in metres.

use crate::{
    math::{self, Vec3},
    ray::CastRay,
};

/// It walks up anything lower than this. What is higher is a wall.
const STEP_HEIGHT: f32 = 0.5;
/// The ray for the ground starts at most this far above the feet, or it would find the ceiling.
const MAX_RAY_HEIGHT: f32 = 1.5;
/// How far down ground is looked for. With none, a member keeps its height.
const MAX_DROP: f32 = 100.0;
/// A surface whose unit normal has a smaller Y than this is too steep to walk on.
const MIN_GROUND_NORMAL_Y: f32 = 0.5;
/// A member probes again once the cosine of its turn since the last probe is under this.
const MIN_HEADING_COSINE: f32 = 0.87;
/// A member that stands still probes this often, in seconds, since its ground may go.
const MAX_SECONDS_BETWEEN_PROBES: f32 = 2.0;
/// How quickly a member rises or sinks onto a step, per second.
const STEP_EASE_RATE: f32 = 20.0;
/// In metres per second squared.
const GRAVITY: f32 = 9.81;

#[derive(Clone, Copy)]
struct Plane {
    point: Vec3,
    normal: Vec3,
}

impl Plane {
    /// How far a position is in front of it.
    fn gap_to(&self, position: Vec3) -> f32 {
        (position - self.point).dot(&self.normal)
    }
}

/// What one member knows of the level around it. The default knows nothing, and probes at once.
#[derive(Clone, Default)]
pub struct Footing {
    ground: Option<Plane>,
    /// The wall ahead, the two that it might slide along that into, and the one that it was last beside.
    /// Most members have none.
    walls: Vec<Plane>,
    /// The unit direction of the last probe, or zero if the member stood still.
    heading: Vec3,
    /// How much further the member may go before the next probe.
    distance_left: f32,
    seconds_left: f32,
    /// Whether it has ever found ground. The first that it finds, it is put on at once.
    has_landed: bool,
    /// Its speed upward, while it is in the air.
    air_speed: Option<f32>,
    /// Whether the level may have jumped in this tick, so that rays would find it where it was.
    has_level_jumped: bool,
}

impl Footing {
    /// Moves a member by a horizontal `step`, as far as the level lets it, and returns its new position.
    /// It stays `radius` from a wall. It may go `probe_distance` on one probe. A longer one takes fewer
    /// rays, and misses more.
    pub fn advance(
        &mut self,
        position: Vec3,
        step: Vec3,
        radius: f32,
        dt: f32,
        probe_distance: f32,
        cast_ray: CastRay,
    ) -> Vec3 {
        let length = step.norm();
        self.distance_left -= length;
        self.seconds_left -= dt;
        let has_turned = step.dot(&self.heading) < MIN_HEADING_COSINE * length;
        let is_due = self.distance_left < 0.0 || self.seconds_left <= 0.0 || has_turned;
        if !std::mem::take(&mut self.has_level_jumped) && is_due {
            self.probe(position, step, radius, probe_distance.max(length), cast_ray);
        }

        let mut next = self.slide(position, step, radius);
        next.y = self.height_at(position, next, dt);
        next
    }

    /// Moves all that it knows of the level, as when the game shifts its origin.
    pub fn shift(&mut self, offset: Vec3) {
        for plane in self.walls.iter_mut().chain(&mut self.ground) {
            plane.point += offset;
        }
        self.has_level_jumped = offset.norm() > STEP_HEIGHT;
    }

    /// Throws the member into the air, at this speed upward.
    pub fn launch(&mut self, speed: f32) {
        self.air_speed = Some(speed);
    }

    /// Whether it is in the air.
    pub fn is_airborne(&self) -> bool {
        self.air_speed.is_some()
    }

    /// The unit normal of its ground.
    pub fn ground_normal(&self) -> Vec3 {
        self.ground.map_or(Vec3::y(), |ground| ground.normal)
    }

    /// Where a step ends, once it has slid along the walls.
    fn slide(&self, position: Vec3, step: Vec3, radius: f32) -> Vec3 {
        /// How much nearer to a wall than its radius a member may be pushed, by another wall.
        const SLACK: f32 = 0.01;

        let mut walls = self.walls.iter();
        let mut next = position + step;
        for wall in walls.clone() {
            // One that is too near already is only kept from going nearer.
            next += wall.normal * (radius - wall.gap_to(next)).clamp(0.0, step.norm());
        }
        let is_wedged =
            walls.any(|wall| wall.gap_to(next) < wall.gap_to(position).min(radius - SLACK));
        if is_wedged { position } else { next }
    }

    fn probe(&mut self, position: Vec3, step: Vec3, radius: f32, distance: f32, cast_ray: CastRay) {
        // The ground may have risen by as much as the member has gone since the last probe.
        let ray_height = (STEP_HEIGHT + distance).min(MAX_RAY_HEIGHT);
        if let Some(hit) = cast_ray(position + Vec3::y() * ray_height, -Vec3::y(), MAX_DROP) {
            let is_steep = hit.normal.y < MIN_GROUND_NORMAL_Y;
            self.ground = Some(Plane {
                point: hit.position,
                normal: if is_steep { Vec3::y() } else { hit.normal },
            });
        } else {
            self.ground = None;
        }

        self.heading = step.try_normalize(0.0).unwrap_or_default();
        self.distance_left = distance - step.norm();
        self.seconds_left = MAX_SECONDS_BETWEEN_PROBES;
        if self.heading == Vec3::zeros() {
            return;
        }

        let ground_normal = self.ground_normal();
        let find_wall = |direction: Vec3| {
            let along_ground = math::direction(math::perpendicular_part(direction, ground_normal))?;
            // The ray is long enough to find a wall that the member meets at a slant.
            let length = distance + 4.0 * radius;
            let hit = cast_ray(position + Vec3::y() * STEP_HEIGHT, along_ground, length)?;
            (hit.normal.y.abs() < MIN_GROUND_NORMAL_Y).then(|| Plane {
                point: hit.position,
                normal: math::perpendicular_part(hit.normal, Vec3::y()).normalize(),
            })
        };
        let ahead = find_wall(self.heading);
        let [in_left_corner, in_right_corner] = [Vec3::y(), -Vec3::y()]
            .map(|axis| ahead.and_then(|wall| find_wall(wall.normal.cross(&axis))));
        let beside = (self.walls.iter())
            .min_by(|a, b| a.gap_to(position).total_cmp(&b.gap_to(position)))
            .and_then(|nearest| find_wall(-nearest.normal));
        let found = [ahead, in_left_corner, in_right_corner, beside];
        self.walls = found.into_iter().flatten().collect();
    }

    /// The height of a member that goes from one position to above or below another.
    fn height_at(&mut self, from: Vec3, to: Vec3, dt: f32) -> f32 {
        let Some(Plane { point, normal }) = self.ground else {
            self.air_speed = None;
            return from.y;
        };
        let ground_at = |place: Vec3| point.y - (place - point).xz().dot(&normal.xz()) / normal.y;
        if !std::mem::replace(&mut self.has_landed, true) {
            return ground_at(to);
        }

        let clearance = from.y - ground_at(from);
        if clearance > STEP_HEIGHT {
            self.air_speed.get_or_insert(0.0);
        }
        let Some(speed) = self.air_speed else {
            let is_on_ground = clearance.abs() < 1e-3;
            let left = if is_on_ground {
                0.0
            } else {
                clearance * (1.0 - math::ease(STEP_EASE_RATE, dt))
            };
            return ground_at(to) + left;
        };

        let speed = speed - GRAVITY * dt;
        let height = from.y + speed * dt;
        self.air_speed = (height > ground_at(to)).then_some(speed);
        height.max(ground_at(to))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ray::RayHit;
    use std::cell::Cell;

    const RADIUS: f32 = 0.3;
    const DT: f32 = 1.0 / 60.0;

    /// Walks along X for 10 s at 1 m/s, on ground whose height and slope `ground` gives for an X. There
    /// is a wall at `wall_x`. Returns each position, and the number of rays.
    fn walk(ground: fn(f32) -> (f32, f32), wall_x: f32, probe_distance: f32) -> (Vec<Vec3>, usize) {
        let rays = Cell::new(0);
        let cast_ray = |origin: Vec3, direction: Vec3, length: f32| {
            rays.set(rays.get() + 1);
            let (distance, normal) = if direction == -Vec3::y() {
                let (height, slope) = ground(origin.x);
                (origin.y - height, Vec3::new(-slope, 1.0, 0.0).normalize())
            } else {
                ((wall_x - origin.x) / direction.x, -Vec3::x())
            };
            (0.0..length).contains(&distance).then(|| RayHit {
                position: origin + direction * distance,
                normal,
                distance,
            })
        };

        let mut footing = Footing::default();
        let mut position = Vec3::y() * 3.0;
        let mut path = Vec::new();
        for _ in 0..600 {
            position = footing.advance(
                position,
                Vec3::x() * DT,
                RADIUS,
                DT,
                probe_distance,
                &cast_ray,
            );
            path.push(position);
        }
        (path, rays.get())
    }

    #[test]
    fn it_keeps_to_a_slope_on_few_rays() {
        let (path, rays) = walk(|x| (0.4 * x, 0.4), f32::MAX, 2.0);
        assert!(
            path.iter()
                .all(|position| (position.y - 0.4 * position.x).abs() < 1e-3)
        );
        assert!(rays <= 12);
    }

    #[test]
    fn it_stops_short_of_a_wall() {
        for probe_distance in [0.3, 2.5] {
            let (path, _) = walk(|_| (0.0, 0.0), 5.0, probe_distance);
            assert!(path.iter().all(|position| position.x < 5.0 - RADIUS + 1e-3));
            assert!(path[599].x > 4.6);
        }
    }

    #[test]
    fn it_never_leaves_a_room_through_a_corner() {
        /// The distance from the middle of the room to each wall.
        const HALF_WIDTH: f32 = 4.0;

        let toward =
            |turns: f32| math::Quat::new(Vec3::y() * turns * std::f32::consts::TAU) * Vec3::x();
        for wall_count in [3, 4, 6] {
            let outward: Vec<Vec3> = (0..wall_count)
                .map(|wall| toward(wall as f32 / wall_count as f32))
                .collect();
            let cast_ray = |origin: Vec3, direction: Vec3, length: f32| {
                let walls = outward.iter().map(|&outward| (outward, HALF_WIDTH));
                walls
                    .chain([(-Vec3::y(), 0.0)])
                    .filter(|(outward, _)| outward.dot(&direction) > 1e-6)
                    .map(|(outward, offset)| {
                        let distance = (offset - outward.dot(&origin)) / outward.dot(&direction);
                        RayHit {
                            position: origin + direction * distance,
                            normal: -outward,
                            distance,
                        }
                    })
                    .filter(|hit| (0.0..length).contains(&hit.distance))
                    .min_by(|a, b| a.distance.total_cmp(&b.distance))
            };

            for (degrees, probe_distance) in (0..360).zip([0.25, 1.0, 2.5].into_iter().cycle()) {
                let mut footing = Footing::default();
                let mut position = Vec3::zeros();
                for tick in 0..1200 {
                    // It sways, as one does that is jostled.
                    let sway = 20.0 * (tick as f32 * DT).sin();
                    let step = toward((degrees as f32 + sway) / 360.0) * 1.4 * DT;
                    position =
                        footing.advance(position, step, RADIUS, DT, probe_distance, &cast_ray);
                }
                let furthest_out = outward
                    .iter()
                    .map(|outward| outward.dot(&position))
                    .fold(0.0, f32::max);
                assert!(
                    (HALF_WIDTH - 2.0 * RADIUS..HALF_WIDTH).contains(&furthest_out),
                    "{wall_count} walls, {degrees} degrees: {position}"
                );
            }
        }
    }

    #[test]
    fn it_falls_off_a_ledge_as_fast_as_a_stone() {
        let (path, _) = walk(|x| (if x < 2.0 { 0.0 } else { -4.9 }, 0.0), f32::MAX, 0.3);
        let ticks_in_air = path
            .iter()
            .filter(|position| position.y < 0.0 && position.y > -4.9)
            .count();
        assert!((55..65).contains(&ticks_in_air), "{ticks_in_air}");
        assert!((path[599].y + 4.9).abs() < 1e-3);
    }

    #[test]
    fn with_no_ground_it_keeps_its_height() {
        let (path, _) = walk(|_| (-1000.0, 0.0), f32::MAX, 0.3);
        assert!(path.iter().all(|position| position.y == 3.0));
    }
}
