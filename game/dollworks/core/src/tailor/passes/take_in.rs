//! The pass that takes cloth in again where pushing it out has left it loose, as round the corners
//! of an angular body.
//!
//! Broad pushes keep the cloth's shape, but cannot bring it close to such a body. Here the cloth is
//! embedded in a deformation grid, and each probe moves only the nodes round its triangle's
//! corners. What lies within a cell moves together, so the cloth keeps its thickness.
//!
//! A *probe* is a location on the cloth that is kept at a distance from the skin. Its *contact* is
//! the plane that it must be in front of. A *clearance* is a signed distance from the skin, which
//! is negative inside the body. *Ease* is how far the cloth was made to stand off the skin. Cloth
//! is *sunk* if it is inside the body, and *buried* if its maker sank it on purpose.

use crate::{
    math::{self, Vec3},
    tailor::{
        barycentric::BarycentricPoint,
        cloth::Cloth,
        contacts::Contact,
        grid::{GridNode, grid_nodes},
        inflate::{ProbeResult, inflate},
        probes::Probe,
        tuning::{SUNK_DEPTH, probes::MAX_EASE, take_in as tuning},
        welded_mesh::WeldedMesh,
    },
};
use fxhash::FxHashMap;

/// Pulls loose cloth in and pushes sunk cloth out, if there is enough of either. `results` has the
/// measurement of each probe, and is kept up to date.
pub fn take_in_loose_cloth(cloth: &mut Cloth, probes: &[Probe], results: &mut Vec<ProbeResult>) {
    if !is_loose(probes, results) && !is_still_sunk(probes, results) {
        return;
    }
    for _ in 0..tuning::ROUNDS {
        take_in_once(&mut cloth.mesh, probes, results);
        // With no rounds of pushes, this only measures the probes again.
        let push_rounds = 0;
        *results = inflate(
            &cloth.form,
            &mut cloth.mesh,
            &cloth.outward_directions,
            probes,
            push_rounds,
        );
    }
}

/// Tells whether the median clearance of the faces is well above the one that they were made with.
fn is_loose(probes: &[Probe], results: &[ProbeResult]) -> bool {
    let mut clearances = Vec::new();
    let mut eases = Vec::new();
    for (probe, result) in probes.iter().zip(results) {
        if probe.location.is_on_face() && !probe.is_buried {
            clearances.push(result.skin.clearance.min(MAX_EASE));
            eases.push(probe.designed_clearance);
        }
    }
    median(&mut clearances) > tuning::LOOSE_FACTOR * median(&mut eases)
}

fn median(values: &mut [f32]) -> f32 {
    math::percentile(values, 0.5).unwrap_or(0.0)
}

/// Tells whether too many probes on the faces are sunk, beyond any depth that they may have.
fn is_still_sunk(probes: &[Probe], results: &[ProbeResult]) -> bool {
    let on_faces = || {
        probes
            .iter()
            .zip(results)
            .filter(|(probe, _)| probe.location.is_on_face())
    };
    let sunk = on_faces().filter(|(probe, result)| {
        result.skin.clearance < probe.min_clearance.min(0.0) - SUNK_DEPTH
    });
    sunk.count() as f32 > tuning::MAX_SUNK_FRACTION * on_faces().count() as f32
}

/// Relaxes the grid by Gauss-Seidel sweeps over the probes, and then moves the mesh with it.
fn take_in_once(mesh: &mut WeldedMesh, probes: &[Probe], results: &[ProbeResult]) {
    let mut grid = DeformationGrid::new(mesh);
    for pull_fraction in tuning::PULL_FRACTIONS {
        for (probe, result) in probes.iter().zip(results) {
            if let Some(contact) = &result.contact {
                relax_probe(&mut grid, &mesh.points, probe, contact, pull_fraction);
            }
        }
    }
    grid.deform(&mut mesh.points);
}

/// Pushes a probe out to its plane if it is behind it. Otherwise pulls it in by `pull_fraction` of
/// the clearance that it has to spare.
fn relax_probe(
    grid: &mut DeformationGrid,
    points: &[Vec3],
    probe: &Probe,
    contact: &Contact,
    pull_fraction: f32,
) {
    let moved = grid.displacement_at(&probe.location);
    let depth = contact.depth(points) - moved.dot(&contact.normal);
    let clearance = probe.min_clearance - depth;
    let spare_clearance = clearance - tuning::LOOSE_FACTOR * probe.designed_clearance - SUNK_DEPTH;
    // `designed_clearance` is the probe's ease. Cloth with the greatest ease hangs free.
    let may_be_pulled = !probe.is_buried && probe.designed_clearance < MAX_EASE;

    if depth > 0.0 {
        grid.displace(&probe.location, contact.normal * depth);
    } else if may_be_pulled && spare_clearance * pull_fraction > 0.0 {
        let distance = -pull_fraction * spare_clearance;
        grid.displace(&probe.location, contact.normal * distance);
    }
}

/// The indices of the eight grid nodes round a point, each with its trilinear weight.
type NodeWeights = [(usize, f32); 8];

/// A sparse grid whose nodes carry displacements, which a mesh's points interpolate.
struct DeformationGrid {
    /// The nodes round each of the mesh's points.
    point_nodes: Vec<NodeWeights>,
    /// The displacement of each node.
    displacements: Vec<Vec3>,
}

impl DeformationGrid {
    /// Makes a grid with only the nodes that the mesh needs, none of them displaced.
    fn new(mesh: &WeldedMesh) -> Self {
        let mut node_indices = FxHashMap::<GridNode, usize>::default();
        let mut point_nodes = Vec::with_capacity(mesh.points.len());
        for (&position, parts) in mesh.points.iter().zip(&mesh.part_weights) {
            // `parts.dominant()` is the part of the body that the point is most weighted to.
            let nodes = grid_nodes(position, parts.dominant(), tuning::CELL_SIZE);
            let mut indexed: NodeWeights = [(0, 0.0); 8];
            for (slot, (node, weight)) in indexed.iter_mut().zip(nodes) {
                let next_index = node_indices.len();
                let index = *node_indices.entry(node).or_insert(next_index);
                *slot = (index, weight);
            }
            point_nodes.push(indexed);
        }
        Self {
            point_nodes,
            displacements: vec![Vec3::zeros(); node_indices.len()],
        }
    }

    fn displacement_at(&self, location: &BarycentricPoint) -> Vec3 {
        nodes_around(&self.point_nodes, location)
            .map(|(node, weight)| self.displacements[node] * weight)
            .sum()
    }

    /// Moves the node with the most weight at a location by `displacement`, and the others there in
    /// proportion to their weights.
    fn displace(&mut self, location: &BarycentricPoint, displacement: Vec3) {
        let max_weight = nodes_around(&self.point_nodes, location)
            .map(|(_, weight)| weight)
            .fold(0.0, f32::max);
        let per_weight = displacement / max_weight;
        for (node, weight) in nodes_around(&self.point_nodes, location) {
            self.displacements[node] += per_weight * weight;
        }
    }

    /// Adds the interpolated displacement to each of the mesh's points.
    fn deform(&self, points: &mut [Vec3]) {
        for (position, nodes) in points.iter_mut().zip(&self.point_nodes) {
            *position += nodes
                .iter()
                .map(|&(node, weight)| self.displacements[node] * weight)
                .sum::<Vec3>();
        }
    }
}

/// Iterates over the nodes round each corner of a location, each with its weight at the location.
fn nodes_around(
    point_nodes: &[NodeWeights],
    location: &BarycentricPoint,
) -> impl Iterator<Item = (usize, f32)> {
    location
        .iter()
        .filter(|&(_, corner_weight)| corner_weight > 0.0)
        .flat_map(move |(corner, corner_weight)| {
            point_nodes[corner].map(|(node, weight)| (node, weight * corner_weight))
        })
}
