//! Fits one shell of made skin under a body's clothes, and joins it to the skin that is there.
//!
//! A shell's *girth* is the factor by which its outline is scaled. It comes from where the clothes
//! are tightest, so that baggy trousers do not make fat legs.

use super::{
    dressed_body::{DressedBody, Exit, Ray},
    outline::{Outline, Ring, Sizing},
};
use crate::{
    math::{self, Vec3},
    rig::{ItemKind, hanging},
    tailor::{
        anatomy::Anatomy,
        body_part::{BodyPart, Section},
        skin_weights::{BoneRef, SkinWeights},
    },
};
use nalgebra::Vector2;
use std::f32::consts::{FRAC_PI_2, TAU};

/// How far the made skin is under the cloth, in metres.
const CLOTH_THICKNESS: f32 = 0.006;
/// How far it is under the real skin where the two overlap, in metres.
const OVERLAP_DEPTH: f32 = 0.0015;
/// Cloth that is further than this from a vertex, in metres, is on another part of the body.
const MAX_CLOTH_GAP: f32 = 0.2;
/// The length of the rays that measure the girth, in metres.
const MAX_CLOTH_DISTANCE: f32 = 0.5;

/// The fraction of a shell's rings that are tighter than its girth.
const GIRTH_PERCENTILE: f32 = 0.25;
/// The least girth. A ray that finds less has met something inside the body.
const MIN_GIRTH: f32 = 0.4;

// These are multiples of the outline's radius, after it has been scaled by the girth.

/// A surface that is nearer is inside the body, and is passed over.
const MIN_RADIUS: f32 = 0.4;
/// The skin follows the cloth out to here.
const MAX_RADIUS: f32 = 1.12;
/// Real skin that is further off is that of another limb.
const MAX_SKIN_RADIUS: f32 = 1.9;

/// The rounds of smoothing for the radii, and for the skin weights.
const RADIUS_SMOOTHING_ROUNDS: usize = 24;
const WEIGHT_SMOOTHING_ROUNDS: usize = 2;
/// How far each round takes a vertex back out to the cloth. Smoothing alone would shrink the shell.
const INFLATION: f32 = 0.04;
/// A vertex whose ray meets nothing counts as under the same item as one up to this many edges away.
const ITEM_SPREAD_ROUNDS: usize = 4;

/// A closed surface of rings.
pub(super) struct Shell {
    /// The vertices, ring by ring.
    pub vertices: Vec<ShellVertex>,
    /// The number of vertices in each ring.
    sides: usize,
}

/// A vertex that slides along a ray from the middle of its ring.
#[derive(Clone, Copy)]
pub(super) struct ShellVertex {
    origin: Vec3,
    direction: Vec3,
    /// How far along the ray it is.
    radius: f32,
    /// The radius of the outline there.
    usual_radius: f32,
    /// The radius at which it would touch the cloth.
    max_radius: f32,
    /// Whether its radius is settled.
    is_pinned: bool,
    /// Whether the body has skin there already.
    has_skin: bool,
    pub weights: SkinWeights,
    /// The item of the first outfit that lies over it. `None` if no skin is needed there.
    pub item_over: Option<usize>,
}

impl ShellVertex {
    pub fn position(&self) -> Vec3 {
        self.origin + self.direction * self.radius
    }

    /// Casts the ray of one point of a ring.
    fn new(ring: &Ring, angle: f32, body: &DressedBody) -> Self {
        let offset = ring.offset(angle);
        let usual_radius = offset.norm().max(f32::EPSILON);
        let mut vertex = Self {
            origin: ring.centre,
            direction: offset / usual_radius,
            radius: usual_radius,
            usual_radius,
            max_radius: f32::MAX,
            is_pinned: ring.sizing == Sizing::Fixed,
            has_skin: false,
            weights: ring.weights,
            item_over: None,
        };
        if ring.sizing == Sizing::Fixed {
            let outfit = body.anatomy.rig.first_outfit();
            let mut footwear =
                (outfit.of_kind(ItemKind::Shoes)).chain(outfit.of_kind(ItemKind::Trousers));
            vertex.item_over = footwear.next();
            return vertex;
        }

        let ray_to = |end: f32| Ray {
            origin: vertex.origin,
            direction: vertex.direction,
            distances: MIN_RADIUS * usual_radius..end,
        };
        let skin = body.skin_exit(&ray_to(MAX_SKIN_RADIUS * usual_radius), ring.part);
        let cloth = body.cloth_exit(&ray_to(usual_radius + MAX_CLOTH_GAP));
        if let Some(skin) = skin {
            vertex.radius = skin.distance - OVERLAP_DEPTH;
            vertex.is_pinned = true;
            vertex.has_skin = true;
            vertex.weights = skin.weights;
        } else if let Some((item, cloth)) = cloth {
            vertex.max_radius = cloth.distance - CLOTH_THICKNESS;
            vertex.radius = vertex.max_radius.min(MAX_RADIUS * usual_radius);
            vertex.item_over = Some(item);
            if let Some(weights) = weights_of_close_cloth(body.anatomy, ring, &cloth, vertex.radius)
            {
                vertex.weights = weights;
            }
        }
        vertex
    }
}

/// The skin weights of cloth that lies close over a vertex at this radius, and moves with its part.
/// Skin that takes them stays under that cloth in any pose.
fn weights_of_close_cloth(
    anatomy: &Anatomy,
    ring: &Ring,
    cloth: &Exit,
    radius: f32,
) -> Option<SkinWeights> {
    /// The furthest that such cloth is from the skin, in metres.
    const MAX_GAP: f32 = 0.03;

    let is_close = cloth.distance - radius < MAX_GAP;
    if !is_close
        || ring.part == BodyPart::Head
        || !ring.part.is_joined_to(cloth.part_weights.dominant())
    {
        return None;
    }
    // The bones of a skirt or a sleeve swing, so the bone that they hang from stands in for them.
    let rig = &anatomy.rig;
    let is_of_body = |&bone: &usize| {
        rig.humanoid.role(bone).is_some() || hanging::is_anatomy(&rig.bones[bone].name)
    };
    let weights = cloth.weights.host_bones().map(|(bone, weight)| {
        let body_bone = rig.bone_and_ancestors(bone).find(is_of_body);
        (BoneRef::of_body(body_bone.unwrap_or(bone)), weight)
    });
    Some(SkinWeights::mix(weights))
}

impl Shell {
    pub fn fit(outline: &Outline, body: &DressedBody) -> Self {
        let mut rings = outline.rings.clone();
        if rings[0].part.section() == Section::Centre {
            centre_in_trunk(&mut rings, body);
        }
        let girth = measure_girth(&rings, body).map(|girth| girth.min(outline.max_girth));

        let mut vertices = Vec::new();
        for mut ring in rings {
            if ring.sizing == Sizing::ByGirth {
                ring.radii.component_mul_assign(&girth);
                ring.rise *= girth.min();
                let [min_half_width, max_half_width] = ring.half_width_limits;
                // A ring that has to be narrower keeps its proportions.
                ring.radii *= (max_half_width / ring.radii.x).min(1.0);
                ring.radii.x = ring.radii.x.max(min_half_width);
            }
            for side in 0..outline.sides {
                let angle = TAU * side as f32 / outline.sides as f32;
                vertices.push(ShellVertex::new(&ring, angle, body));
            }
        }

        let mut shell = Self {
            vertices,
            sides: outline.sides,
        };
        shell.smooth();
        shell.spread_items();
        shell
    }

    /// The triangles of the whole shell, which face outwards.
    pub fn triangles(&self) -> Vec<[u32; 3]> {
        let mut triangles = Vec::new();
        for vertex in 0..self.vertices.len() - self.sides {
            let [_, beside, _, above] = self.neighbours(vertex);
            let [corner, beside, above] = [vertex, beside, above].map(|index| index as u32);
            let opposite = beside + self.sides as u32;
            triangles.extend([[corner, beside, opposite], [corner, opposite, above]]);
        }
        triangles
    }

    /// The vertices before and after one in its ring, and those in the rings before and after. At
    /// an end of the shell, it stands in for the one that is missing.
    fn neighbours(&self, vertex: usize) -> [usize; 4] {
        let ring_start = vertex - vertex % self.sides;
        [
            ring_start + (vertex + self.sides - 1) % self.sides,
            ring_start + (vertex + 1) % self.sides,
            vertex.checked_sub(self.sides).unwrap_or(vertex),
            Some(vertex + self.sides)
                .filter(|&above| above < self.vertices.len())
                .unwrap_or(vertex),
        ]
    }

    /// Replaces each vertex that is free with what `update` makes of it and its neighbours.
    fn relax(&mut self, rounds: usize, update: impl Fn(&mut ShellVertex, [&ShellVertex; 4])) {
        for _ in 0..rounds {
            let before = self.vertices.clone();
            for index in (0..before.len()).filter(|&index| !before[index].is_pinned) {
                let neighbours = self.neighbours(index).map(|neighbour| &before[neighbour]);
                update(&mut self.vertices[index], neighbours);
            }
        }
    }

    /// Takes the cloth's folds and pockets out of the shell, and blends it into the real skin.
    fn smooth(&mut self) {
        // Radii are compared as multiples of the outline's, so that its shape is not smoothed away.
        let fullness = |vertex: &ShellVertex| vertex.radius / vertex.usual_radius;
        self.relax(RADIUS_SMOOTHING_ROUNDS, |vertex, neighbours| {
            let mean = neighbours.map(fullness).iter().sum::<f32>() / 4.0;
            let fullest = (vertex.max_radius / vertex.usual_radius).min(MAX_RADIUS);
            let smoothed = fullness(vertex).midpoint(mean);
            let smoothed = (smoothed + INFLATION * (fullest - smoothed)) * vertex.usual_radius;
            vertex.radius = smoothed.min(vertex.max_radius);
        });
        self.relax(WEIGHT_SMOOTHING_ROUNDS, |vertex, neighbours| {
            let theirs = neighbours
                .iter()
                .flat_map(|other| other.weights.scaled(0.25));
            vertex.weights = SkinWeights::mix(vertex.weights.iter().chain(theirs));
        });
    }

    /// Closes the gaps where rays went out through a sleeve or a collar, and met nothing.
    fn spread_items(&mut self) {
        self.relax(ITEM_SPREAD_ROUNDS, |vertex, neighbours| {
            if vertex.item_over.is_none() && !vertex.has_skin {
                vertex.item_over = neighbours.iter().find_map(|other| other.item_over);
            }
        });
    }
}

/// How far the first surface is on each side of a ring, along its X or its Z axis.
fn distances_across(ring: &Ring, angle: f32, body: &DressedBody) -> Option<[f32; 2]> {
    let offset = ring.offset(angle);
    let distance = |side: f32| {
        let ray = Ray {
            origin: ring.centre,
            direction: math::direction(offset * side)?,
            distances: MIN_GIRTH * MIN_RADIUS * offset.norm()..MAX_CLOTH_DISTANCE,
        };
        let under_cloth = || Some(body.cloth_exit(&ray)?.1.distance - CLOTH_THICKNESS);
        (body.skin_exit(&ray, ring.part).map(|skin| skin.distance)).or_else(under_cloth)
    };
    Some([distance(1.0)?, distance(-1.0)?])
}

/// Moves the rings of a trunk forwards or back, to the middle of what is round them. The joints of
/// a spine are often near the back.
fn centre_in_trunk(rings: &mut [Ring], body: &DressedBody) {
    /// The shift of a ring is the median of those of the rings up to this many places away.
    const SMOOTHING_RINGS: usize = 3;

    let shift_of = |ring: &Ring| {
        let level = Ring { rise: 0.0, ..*ring };
        let [front, back] = distances_across(&level, 0.0, body)?;
        Some((front - back) / 2.0).filter(|_| ring.sizing == Sizing::ByGirth)
    };
    let shifts: Vec<Option<f32>> = rings.iter().map(shift_of).collect();
    let window = |index: usize| {
        index.saturating_sub(SMOOTHING_RINGS)..(index + SMOOTHING_RINGS + 1).min(shifts.len())
    };
    let medians: Vec<f32> = (0..rings.len())
        .map(|index| {
            let mut nearby: Vec<f32> = shifts[window(index)].iter().flatten().copied().collect();
            math::percentile(&mut nearby, 0.5).unwrap_or(0.0)
        })
        .collect();
    for (index, ring) in rings.iter_mut().enumerate() {
        let nearby = &medians[window(index)];
        ring.centre.z += nearby.iter().sum::<f32>() / nearby.len() as f32;
    }
}

/// The girth of a shell along the X and Z axes of its rings. It is 1 where nothing is round it.
fn measure_girth(rings: &[Ring], body: &DressedBody) -> Vector2<f32> {
    let girth_along = |angle: f32| {
        let mut girths = Vec::new();
        for ring in rings {
            if ring.sizing == Sizing::ByGirth
                && ring.rise == 0.0
                && let Some([one_side, other_side]) = distances_across(ring, angle, body)
            {
                girths.push(one_side.midpoint(other_side) / ring.offset(angle).norm());
            }
        }
        math::percentile(&mut girths, GIRTH_PERCENTILE).map_or(1.0, |girth| girth.max(MIN_GIRTH))
    };
    Vector2::new(girth_along(FRAC_PI_2), girth_along(0.0))
}
