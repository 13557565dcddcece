//! Watches a character's feet on a level floor, by their skinned vertices.

use crate::prelude::*;
use fyrox::scene::{
    graph::Graph,
    mesh::{
        buffer::{VertexAttributeUsage::*, VertexReadTrait},
        surface::Surface,
    },
};

/// Drifts are scaled to a body of this height, in metres.
const REFERENCE_HEIGHT: f32 = 1.7;
/// A foot is planted while its lowest vertex is under this, in metres on the reference body.
const PLANTED_HEIGHT: f32 = 0.02;
/// The 90th percentile of the drifts must stay under this.
const MAX_DRIFT_CM: f32 = 3.0;
/// No foot may go this far under the floor.
const MAX_DEPTH_METRES: f32 = 0.02;

/// Measures how far planted feet slide, and how deep they sink.
pub struct Feet {
    /// The floor's height, in metres.
    floor: f32,
    /// The body's height, as a fraction of [`REFERENCE_HEIGHT`].
    size: f32,
    surfaces: Vec<WatchedSurface>,
    /// The left and the right foot, each while it is planted.
    planted: [Option<PlantedFoot>; 2],
    /// How far a foot slid in each finished step, in metres on a body of 1.7 m.
    pub drifts: Vec<f32>,
    /// The furthest that a foot has been under the floor, in metres.
    pub deepest: f32,
    /// The number of ticks in which no foot was planted.
    pub ticks_aloft: usize,
}

/// A skinned surface of the body.
struct WatchedSurface {
    mesh: Handle<Node>,
    /// The surface's index in its mesh.
    index: usize,
    /// The foot that each vertex is on, if any: 0 is the left, and 1 the right.
    sides: Vec<Option<usize>>,
}

struct PlantedFoot {
    /// The foot's world vertices on the last tick.
    vertices: Vec<Vec3>,
    /// The sum, over the ticks since it was planted, of the motion of that tick's lowest vertex.
    slide: Vec3,
}

impl PlantedFoot {
    /// Returns the length of the slide along the floor, scaled to the reference body.
    fn drift(&self, body_size: f32) -> f32 {
        self.slide.xz().norm() / body_size
    }
}

/// Returns for each vertex which of `feet` its strongest bone is at or under, if either.
fn vertex_sides(graph: &Graph, surface: &Surface, feet: [Handle<Node>; 2]) -> Vec<Option<usize>> {
    let data = surface.data();
    let data = data.data_ref();
    let mut sides = Vec::new();
    for vertex in data.vertex_buffer.iter() {
        let strongest = vertex.read_4_f32(BoneWeight).unwrap().imax();
        let bone_index = vertex.read_4_u8(BoneIndices).unwrap()[strongest];
        let bone = surface.bones()[usize::from(bone_index)];
        let side = math::ancestors(graph, bone)
            .find_map(|node| feet.iter().position(|&foot| foot == node));
        sides.push(side);
    }
    sides
}

impl Feet {
    /// Starts watching a humanoid that stands on a floor at the height `floor`.
    pub fn new(world: &World, character: Handle<Node>, floor: f32) -> Self {
        let skeleton = world.skeleton(character);
        let graph = world.graph();
        let feet = [Role::LeftFoot, Role::RightFoot]
            .map(|role| skeleton.nodes[skeleton.rig.humanoid.bone(role).unwrap()]);

        // The body's own feet are watched, and those stand on the soles of its shoes.
        let floor = floor + dollworks::tooling::lift_offset(&graph[skeleton.root()]).y;

        let mut surfaces = Vec::new();
        let mut top = floor;
        // A skeleton's nodes are all of its model's, meshes too.
        for &node in &skeleton.nodes {
            let Some(mesh) = graph[node].cast::<Mesh>() else {
                continue;
            };
            for (index, surface) in mesh.surfaces().iter().enumerate() {
                if surface.bones().is_empty() {
                    continue;
                }
                top = world_vertices(graph, mesh, surface)
                    .iter()
                    .map(|vertex| vertex.y)
                    .fold(top, f32::max);
                surfaces.push(WatchedSurface {
                    mesh: node,
                    index,
                    sides: vertex_sides(graph, surface, feet),
                });
            }
        }

        Self {
            floor,
            size: (top - floor) / REFERENCE_HEIGHT,
            surfaces,
            planted: [None, None],
            drifts: Vec::new(),
            deepest: 0.0,
            ticks_aloft: 0,
        }
    }

    /// Returns the body's height when the watch began, in metres.
    pub fn height(&self) -> f32 {
        REFERENCE_HEIGHT * self.size
    }

    /// Returns the world vertices of the left foot and of the right.
    fn foot_vertices(&self, graph: &Graph) -> [Vec<Vec3>; 2] {
        let mut feet = [Vec::new(), Vec::new()];
        for surface in &self.surfaces {
            if surface.sides.iter().all(Option::is_none) {
                continue;
            }
            let mesh = graph[surface.mesh].as_mesh();
            let vertices = world_vertices(graph, mesh, &mesh.surfaces()[surface.index]);
            for (&side, vertex) in surface.sides.iter().zip(vertices) {
                if let Some(side) = side {
                    feet[side].push(vertex);
                }
            }
        }
        feet
    }

    /// Measures one tick. Call it after each.
    pub fn watch(&mut self, world: &World) {
        let feet = self.foot_vertices(world.graph());
        for (vertices, planted) in feet.into_iter().zip(&mut self.planted) {
            let lowest = (0..vertices.len())
                .min_by(|&a, &b| vertices[a].y.total_cmp(&vertices[b].y))
                .unwrap();
            let sole = vertices[lowest];
            self.deepest = self.deepest.max(self.floor - sole.y);

            let last_tick = planted.take();
            if sole.y - self.floor < PLANTED_HEIGHT * self.size {
                let slide = last_tick.map_or(Vec3::zeros(), |last| {
                    last.slide + sole - last.vertices[lowest]
                });
                *planted = Some(PlantedFoot { vertices, slide });
            } else if let Some(lifted) = last_tick {
                self.drifts.push(lifted.drift(self.size));
            }
        }
        if self.planted.iter().all(Option::is_none) {
            self.ticks_aloft += 1;
        }
    }

    /// Returns the median and the 90th percentile of the drifts, counting the feet that are down
    /// now.
    pub fn drift(&self) -> [f32; 2] {
        let mut drifts = self.drifts.clone();
        drifts.extend(
            self.planted
                .iter()
                .flatten()
                .map(|foot| foot.drift(self.size)),
        );
        [0.5, 0.9].map(|fraction| math::percentile(&mut drifts, fraction).unwrap_or(f32::INFINITY))
    }

    /// Returns a line of figures, which is `Ok` if the character took at least `steps` steps and
    /// its feet neither slid nor sank too far.
    pub fn verdict(&self, steps: usize) -> Result<String, String> {
        let [median, p90] = self.drift().map(|drift| drift * 100.0);
        let text = format!(
            "{} steps, drift {median:.1} and {p90:.1} cm, sunk {:.1} cm",
            self.drifts.len(),
            self.deepest * 100.0
        );
        if self.drifts.len() >= steps && p90 < MAX_DRIFT_CM && self.deepest < MAX_DEPTH_METRES {
            Ok(text)
        } else {
            Err(text)
        }
    }
}
