//! Keeps walking characters out of each other.
//!
//! Each is a circle, here called a body, found through a grid, because a thousand rigid bodies
//! would be slow. Only the player and the horse also have a rigid body, their capsule.

use super::{navigation::Floor, prelude::*};
use fyrox::{fxhash::FxHashMap, scene::rigidbody::RigidBody};

/// The side of a grid cell, in metres. No two bodies act on each other from further than this.
const CELL_SIZE: f32 = 1.1;
/// Bodies whose heights differ by this much or more pass each other, in metres.
const MAX_HEIGHT_DIFFERENCE: f32 = 1.1;
/// How fast an opponent backs away from a body that is too close, in metres per second.
const GIVE_WAY_SPEED: f32 = 2.0;
/// The fraction of a blocked step that goes sideways instead.
const SIDESTEP_FRACTION: f32 = 0.7;
/// A step may end this far inside another body, in metres. It allows for rounding.
const OVERLAP_TOLERANCE: f32 = 1e-4;

/// The part that a body plays in the throng.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// An opponent on its feet, which the throng steers.
    Opponent,
    /// A fallen character. The player steps over it, and opponents go round.
    Lying,
    /// The player or the horse. The physics moves it, and opponents give way to it.
    Driven,
}

impl Kind {
    /// Returns the radius of the body's circle, in metres.
    fn radius(self) -> f32 {
        match self {
            Self::Opponent => 0.28,
            Self::Lying | Self::Driven => 0.45,
        }
    }

    /// Returns the gap that an opponent tries to keep from such a body, in metres.
    fn wanted_gap(self) -> f32 {
        match self {
            Self::Driven => 0.3,
            Self::Opponent | Self::Lying => 0.06,
        }
    }
}

/// One circle in the throng.
#[derive(Clone, Copy)]
struct Body {
    node: Handle<Node>,
    position: Vec3,
    kind: Kind,
}

impl Body {
    /// Returns whether the two must keep out of each other. At least one must be an opponent.
    fn avoids(&self, other: &Self) -> bool {
        other.node != self.node
            && (self.kind == Kind::Opponent || other.kind == Kind::Opponent)
            && (other.position.y - self.position.y).abs() < MAX_HEIGHT_DIFFERENCE
    }
}

/// A nearby body, as seen from the one that is moving.
struct Neighbour {
    /// The horizontal direction from the neighbour to the moving body.
    away: Vec3,
    /// The distance between the two circles, in metres. It is negative if they overlap.
    gap: f32,
    kind: Kind,
}

impl Neighbour {
    fn new(body: &Body, other: &Body) -> Self {
        let offset = flat(body.position - other.position);
        Self {
            away: math::direction(offset).unwrap_or(Vec3::x()),
            gap: offset.norm() - body.kind.radius() - other.kind.radius(),
            kind: other.kind,
        }
    }

    /// Returns how much further into this neighbour a step would go, in metres.
    fn penetration(&self, step: Vec3) -> f32 {
        (-step.dot(&self.away) - self.gap.max(0.0)).max(0.0)
    }
}

/// The positions of everyone in the arena.
///
/// The `Arena` script provides this as a component, and fills it on each tick. It is wrapped in a
/// `Runtime`, which holds state that is not saved.
#[derive(Default)]
pub struct Throng {
    /// Where opponents may walk: the navigation mesh's heights. It has none off the mesh.
    pub floor: Floor,
    /// The bodies in each cell, by the cell's X and Z index.
    cells: FxHashMap<[i32; 2], Vec<Body>>,
}

fn cell_of(position: Vec3) -> [i32; 2] {
    [position.x, position.z].map(|metres| (metres / CELL_SIZE).floor() as i32)
}

impl Throng {
    /// Returns the scene's throng, if a script provides one.
    pub fn of(graph: &mut Graph) -> Option<&mut Self> {
        let runtime = graph
            .linear_iter_mut()
            .find_map(|node| node.try_get_script_component_mut::<Runtime<Self>>())?;
        Some(&mut **runtime)
    }

    /// Removes all bodies. A cell that had any keeps its memory, since it is likely to be refilled.
    pub fn clear(&mut self) {
        self.cells.retain(|_, bodies| !bodies.is_empty());
        for bodies in self.cells.values_mut() {
            bodies.clear();
        }
    }

    /// Adds a body. One node may have several, as the horse does.
    pub fn add(&mut self, node: Handle<Node>, position: Vec3, kind: Kind) {
        let bodies = self.cells.entry(cell_of(position)).or_default();
        bodies.push(Body {
            node,
            position,
            kind,
        });
    }

    /// Returns whether a new opponent at `position` would touch nobody.
    pub fn has_room_at(&self, position: Vec3) -> bool {
        let newcomer = Body {
            node: Handle::NONE,
            position,
            kind: Kind::Opponent,
        };
        self.neighbours(newcomer)
            .all(|neighbour| neighbour.gap > 0.0)
    }

    /// Returns the bodies that `body` must keep out of, from its cell and the eight round it.
    fn neighbours(&self, body: Body) -> impl Iterator<Item = Neighbour> {
        let [x, z] = cell_of(body.position);
        let cells = (x - 1..=x + 1).flat_map(move |x| (z - 1..=z + 1).map(move |z| [x, z]));
        cells
            .filter_map(|cell| self.cells.get(&cell))
            .flatten()
            .filter(move |other| body.avoids(other))
            .map(move |other| Neighbour::new(&body, other))
    }

    /// Returns the step that an opponent can take instead of `wanted_step`, and moves its circle by
    /// that step.
    pub fn walk(&mut self, node: Handle<Node>, position: Vec3, wanted_step: Vec3, dt: f32) -> Vec3 {
        let body = Body {
            node,
            position,
            kind: Kind::Opponent,
        };
        let neighbours: Vec<_> = self.neighbours(body).collect();
        let steered = steer(wanted_step, &neighbours, dt);

        // At the floor's edge, try the step along each axis. An opponent who is already off the
        // floor may go anywhere, or it would be stuck.
        let is_off_floor = self.floor.height(position).is_none();
        let step = [steered, Vec3::x() * steered.x, Vec3::z() * steered.z]
            .into_iter()
            .map(|step| slide(step, &neighbours))
            .find(|step| is_off_floor || self.floor.height(position + step).is_some())
            .unwrap_or_default();

        if let Some(bodies) = self.cells.get_mut(&cell_of(position))
            && let Some(moved) = bodies.iter_mut().find(|other| other.node == node)
        {
            moved.position += step;
        }
        step
    }

    /// Removes the part of a capsule's velocity that would carry `position` into an opponent.
    /// `character` is the capsule's child.
    pub fn hold_back(graph: &mut Graph, character: Handle<Node>, position: Vec3, dt: f32) {
        let Some(throng) = Self::of(graph) else {
            return;
        };
        let body = Body {
            node: character,
            position,
            kind: Kind::Driven,
        };
        let neighbours: Vec<_> = throng.neighbours(body).collect();
        if neighbours.is_empty() {
            return;
        }

        let capsule = graph[character].parent();
        if let Some(capsule) = graph[capsule].cast_mut::<RigidBody>() {
            let step = slide(capsule.lin_vel() * dt, &neighbours);
            capsule.set_lin_vel(step / dt);
        }
    }
}

/// Bends a step away from, and round, the neighbours that are too close.
fn steer(wanted_step: Vec3, neighbours: &[Neighbour], dt: f32) -> Vec3 {
    let mut step = wanted_step;
    for &Neighbour { away, gap, kind } in neighbours {
        if gap < kind.wanted_gap() {
            let blocked_distance = -wanted_step.dot(&away).min(0.0);
            let retreat = (kind.wanted_gap() - gap).min(GIVE_WAY_SPEED * dt);
            // Two who meet head on both turn to their right, and so pass each other.
            let sidestep = Vec3::y().cross(&away) * blocked_distance * SIDESTEP_FRACTION;
            step += away * (blocked_distance + retreat) + sidestep;
        }
    }
    step
}

/// Slides a step along the neighbours in its way. If that leads into another, only the step's
/// vertical part is kept.
fn slide(mut step: Vec3, neighbours: &[Neighbour]) -> Vec3 {
    for neighbour in neighbours {
        let depth = neighbour.penetration(step);
        step += neighbour.away * depth;
    }

    let is_clear = neighbours
        .iter()
        .all(|neighbour| neighbour.penetration(step) < OVERLAP_TOLERANCE);
    if is_clear { step } else { Vec3::y() * step.y }
}
