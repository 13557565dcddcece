//! Watches a character's feet on a level floor, by their skinned vertices.

use crate::prelude::*;
use fyrox::scene::mesh::buffer::{VertexAttributeUsage::*, VertexReadTrait};

/// A foot is planted while its lowest vertex is under this, on a body of 1.7 m.
const PLANTED: f32 = 0.02;

pub struct Feet {
    floor: f32,
    /// The body's height, as a share of 1.7 m.
    size: f32,
    /// Each mesh and surface, with the side of each of its vertices that is on a foot.
    surfaces: Vec<(Handle<Node>, usize, Vec<Option<usize>>)>,
    /// For each foot while it is planted: its vertices, and how far the lowest of each tick have gone.
    planted: [Option<(Vec<Vec3>, Vec3)>; 2],
    /// Of each time that a foot was planted, in metres on a body of 1.7 m.
    pub drifts: Vec<f32>,
    /// In metres.
    pub deepest: f32,
    /// The ticks in which no foot was planted.
    pub ticks_aloft: usize,
}

impl Feet {
    pub fn new(world: &World, character: Handle<Node>, floor: f32) -> Self {
        let (skeleton, graph) = (world.skeleton(character), world.graph());
        let feet = [Role::LeftFoot, Role::RightFoot]
            .map(|role| skeleton.nodes[skeleton.rig.humanoid.bone(role).unwrap()]);
        let (mut surfaces, mut top) = (Vec::new(), floor);
        for (&node, mesh) in skeleton
            .nodes
            .iter()
            .filter_map(|node| Some((node, graph[*node].cast::<Mesh>()?)))
        {
            for (place, surface) in mesh
                .surfaces()
                .iter()
                .enumerate()
                .filter(|own| !own.1.bones().is_empty())
            {
                top = world_vertices(graph, mesh, surface)
                    .iter()
                    .map(|vertex| vertex.y)
                    .fold(top, f32::max);
                let data = surface.data();
                let data = data.data_ref();
                let sides = data.vertex_buffer.iter().map(|vertex| {
                    let strongest = vertex.read_4_f32(BoneWeight).unwrap().imax();
                    let bone = surface.bones()
                        [usize::from(vertex.read_4_u8(BoneIndices).unwrap()[strongest])];
                    math::ancestors(graph, bone)
                        .find_map(|node| feet.iter().position(|&foot| foot == node))
                });
                surfaces.push((node, place, sides.collect()));
            }
        }
        let size = (top - floor) / 1.7;
        Self {
            floor,
            size,
            surfaces,
            planted: [None, None],
            drifts: Vec::new(),
            deepest: 0.0,
            ticks_aloft: 0,
        }
    }

    pub fn height(&self) -> f32 {
        1.7 * self.size
    }

    /// Call it after each tick.
    pub fn watch(&mut self, world: &World) {
        let mut feet = [Vec::new(), Vec::new()];
        for (node, place, sides) in self
            .surfaces
            .iter()
            .filter(|own| own.2.iter().any(Option::is_some))
        {
            let mesh = world.graph()[*node].as_mesh();
            let vertices = world_vertices(world.graph(), mesh, &mesh.surfaces()[*place]);
            sides
                .iter()
                .zip(vertices)
                .for_each(|(side, at)| side.iter().for_each(|&side| feet[side].push(at)));
        }
        for (foot, planted) in feet.into_iter().zip(&mut self.planted) {
            let lowest = (0..foot.len())
                .min_by(|&a, &b| foot[a].y.total_cmp(&foot[b].y))
                .unwrap();
            self.deepest = self.deepest.max(self.floor - foot[lowest].y);
            let before = planted.take();
            if foot[lowest].y - self.floor < PLANTED * self.size {
                let gone = before.map_or(Vec3::zeros(), |(last, gone)| {
                    gone + foot[lowest] - last[lowest]
                });
                *planted = Some((foot, gone));
            } else {
                self.drifts
                    .extend(before.map(|(_, gone)| gone.xz().norm() / self.size));
            }
        }
        self.ticks_aloft += usize::from(self.planted.iter().all(Option::is_none));
    }

    /// The median and the 90th percentile of the drifts, with those of the feet that are down now.
    pub fn drift(&self) -> [f32; 2] {
        let mut drifts = self.drifts.clone();
        drifts.extend(
            self.planted
                .iter()
                .flatten()
                .map(|(_, gone)| gone.xz().norm() / self.size),
        );
        [0.5, 0.9].map(|share| math::percentile(&mut drifts, share).unwrap_or(f32::INFINITY))
    }

    /// `steps` is the least number that it must have taken.
    pub fn verdict(&self, steps: usize) -> Result<String, String> {
        let [median, most] = self.drift().map(|drift| drift * 100.0);
        let text = format!(
            "{} steps, drift {median:.1} and {most:.1} cm, sunk {:.1} cm",
            self.drifts.len(),
            self.deepest * 100.0
        );
        if self.drifts.len() >= steps && most < 3.0 && self.deepest < 0.02 {
            Ok(text)
        } else {
            Err(text)
        }
    }
}
