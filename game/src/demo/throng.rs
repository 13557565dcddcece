//! Keeps those who walk out of each other. They are circles on a grid, since a thousand rigid bodies would be slow.

use super::{navigation::Floor, prelude::*};
use fyrox::{fxhash::FxHashMap, scene::rigidbody::RigidBody};

/// In metres. No two bodies act on each other from further than this.
const CELL: f32 = 1.1;
/// In metres per second: how fast an opponent gives way.
const SHOVE: f32 = 2.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Opponent,
    /// The player steps over it, and opponents go round.
    Lying,
    /// The player or the horse. The physics moves it, and opponents give way to it.
    Driven,
}

impl Kind {
    fn radius(self) -> f32 {
        if self == Self::Opponent { 0.28 } else { 0.45 }
    }

    /// An opponent backs away until there is this much room between them.
    fn room(self) -> f32 {
        if self == Self::Driven { 0.3 } else { 0.06 }
    }
}

#[derive(Clone, Copy)]
struct Body {
    node: Handle<Node>,
    place: Vec3,
    kind: Kind,
}

/// A script provides a `Runtime` of this as a component, and fills it on each tick.
#[derive(Default)]
pub struct Throng {
    pub floor: Floor,
    cells: FxHashMap<[i32; 2], Vec<Body>>,
}

fn cell(place: Vec3) -> [i32; 2] {
    [place.x, place.z].map(|own| (own / CELL).floor() as i32)
}

impl Throng {
    pub fn of(graph: &mut Graph) -> Option<&mut Self> {
        graph
            .linear_iter_mut()
            .find_map(|node| Some(&mut **node.try_get_script_component_mut::<Runtime<Self>>()?))
    }

    pub fn clear(&mut self) {
        self.cells.retain(|_, bodies| bodies.drain(..).len() > 0);
    }

    pub fn add(&mut self, node: Handle<Node>, place: Vec3, kind: Kind) {
        self.cells
            .entry(cell(place))
            .or_default()
            .push(Body { node, place, kind });
    }

    pub fn has_room_at(&self, place: Vec3) -> bool {
        self.near(Body {
            node: Handle::NONE,
            place,
            kind: Kind::Opponent,
        })
        .all(|(_, gap, _)| gap > 0.0)
    }

    /// For each body that `me` must keep out of: the way from it, the gap between the two, and its kind.
    fn near(&self, me: Body) -> impl Iterator<Item = (Vec3, f32, Kind)> {
        let [x, z] = cell(me.place);
        let cells = (x - 1..=x + 1).flat_map(move |x| (z - 1..=z + 1).map(move |z| [x, z]));
        let counts = move |other: &&Body| {
            other.node != me.node
                && [me.kind, other.kind].contains(&Kind::Opponent)
                && (other.place.y - me.place.y).abs() < 1.1
        };
        cells
            .filter_map(|cell| self.cells.get(&cell))
            .flatten()
            .filter(counts)
            .map(move |other| {
                let away = flat(me.place - other.place);
                let gap = away.norm() - me.kind.radius() - other.kind.radius();
                (math::direction(away).unwrap_or(Vec3::x()), gap, other.kind)
            })
    }

    /// What an opponent can do of the step that it wants. The step counts as made.
    pub fn walk(&mut self, node: Handle<Node>, place: Vec3, wanted: Vec3, dt: f32) -> Vec3 {
        let near: Vec<_> = self
            .near(Body {
                node,
                place,
                kind: Kind::Opponent,
            })
            .collect();
        let mut step = wanted;
        for &(away, gap, kind) in near.iter().filter(|(_, gap, kind)| *gap < kind.room()) {
            // Two who meet head on both turn to their right.
            let blocked = -wanted.dot(&away).min(0.0);
            step += away * (blocked + (kind.room() - gap).min(SHOVE * dt))
                + Vec3::y().cross(&away) * blocked * 0.7;
        }
        let is_astray = self.floor.height(place).is_none();
        let step = [step, Vec3::x() * step.x, Vec3::z() * step.z]
            .into_iter()
            .map(|step| slide(step, &near))
            .find(|step| is_astray || self.floor.height(place + step).is_some())
            .unwrap_or_default();
        let mut bodies = self.cells.get_mut(&cell(place)).into_iter().flatten();
        bodies
            .find(|body| body.node == node)
            .into_iter()
            .for_each(|body| body.place += step);
        step
    }

    /// Takes off a capsule's velocity what would carry `place` into an opponent. `body` is the capsule's child.
    pub fn hold_back(graph: &mut Graph, body: Handle<Node>, place: Vec3, dt: f32) {
        let me = Body {
            node: body,
            place,
            kind: Kind::Driven,
        };
        let near: Vec<_> = Self::of(graph)
            .into_iter()
            .flat_map(|throng| throng.near(me))
            .collect();
        let capsule = graph[body].parent();
        if let Some(capsule) = graph[capsule]
            .cast_mut::<RigidBody>()
            .filter(|_| !near.is_empty())
        {
            capsule.set_lin_vel(slide(capsule.lin_vel() * dt, &near) / dt);
        }
    }
}

/// Runs along those who are in the way, and stops if that leads into another.
fn slide(mut step: Vec3, near: &[(Vec3, f32, Kind)]) -> Vec3 {
    let excess = |step: Vec3, &(away, gap, _): &(Vec3, f32, Kind)| {
        (-step.dot(&away) - gap.max(0.0)).max(0.0)
    };
    near.iter()
        .for_each(|other| step += other.0 * excess(step, other));
    if near.iter().all(|other| excess(step, other) < 1e-4) {
        step
    } else {
        Vec3::y() * step.y
    }
}
