//! A character's triangles, laid out on its body so that they can be sorted.
//!
//! A figure is in the bind pose. X is to the body's left, Y is up and Z is ahead, and lengths are
//! fractions of the body's height.

use crate::{
    math::{self, Mat4, Vec3},
    mesh::{skinning, strongest_joint, triangle_pieces},
    rig::{Albedo, Rig, Role},
};
use fxhash::FxHashMap;
use std::{hash::Hash, ops::Index};

/// A band of the body. Those of the trunk and the legs go by height, since a skirt is skinned to
/// the hips and yet covers the thighs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Zone {
    Head,
    Neck,
    Chest,
    Arm,
    Hand,
    Pelvis,
    Thigh,
    Shin,
    Foot,
}

const ZONE_COUNT: usize = Zone::Foot as usize + 1;

/// One triangle of the model.
pub(super) struct Face {
    /// Its surface, as an index into the rig's skins.
    pub surface: usize,
    /// Its index in that surface.
    pub triangle: usize,
    pub centre: Vec3,
    /// The height of its highest corner.
    pub top: f32,
    pub area: f32,
    pub zone: Zone,
    pub albedo: Albedo,
    /// The ids of its corners. Those of one mesh that are in the same place are equal.
    points: [u32; 3],
    /// Ids that are equal only if the surface and the texture coordinates are too.
    uv_points: [u32; 3],
}

/// All the triangles of a humanoid's model.
pub(super) struct Figure {
    /// A face for each triangle of each of the rig's skins, in their order.
    pub faces: Vec<Face>,
    /// The area of all its skinned surfaces.
    pub area: f32,
    /// The transform from the figure's space to the model's.
    pub to_model: Mat4,
    /// The position of the head's joint.
    pub head_joint: Vec3,
    /// The point between the shoulders.
    pub shoulders: Vec3,
}

/// The heights at which one zone ends and the next begins.
struct Levels {
    ankle: f32,
    knee: f32,
    crotch: f32,
    waist: f32,
    head: f32,
}

impl Levels {
    /// The zone of a point at this height, whose bone is in the part of the body that `role` starts.
    fn zone(&self, role: Option<Role>, height: f32) -> Zone {
        use Role::*;
        match role {
            Some(Head) => Zone::Head,
            // Some rigs give the head's skin to the neck.
            Some(Neck) if height > self.head => Zone::Head,
            Some(Neck) => Zone::Neck,
            Some(LeftHand | RightHand) => Zone::Hand,
            Some(LeftUpperArm | RightUpperArm | LeftForearm | RightForearm) => Zone::Arm,
            Some(LeftFoot | RightFoot | LeftToes | RightToes) => Zone::Foot,
            _ if height < self.ankle => Zone::Foot,
            _ if height < self.knee => Zone::Shin,
            _ if height < self.crotch => Zone::Thigh,
            _ if height < self.waist => Zone::Pelvis,
            _ => Zone::Chest,
        }
    }
}

/// Gives each distinct key a number, counting from 0.
fn id_of<K: Eq + Hash>(ids: &mut FxHashMap<K, u32>, key: K) -> u32 {
    let next = ids.len() as u32;
    *ids.entry(key).or_insert(next)
}

impl Figure {
    /// `None` unless the rig is a skinned humanoid whose appearance is known.
    pub fn new(rig: &Rig) -> Option<Self> {
        /// The height of a human's head joint above the ankles, as a fraction of the whole height.
        const ANKLES_TO_HEAD: f32 = 0.87;
        /// How far the crotch is below the hip joints, as a fraction of the way to the knees.
        const CROTCH_DROP: f32 = 0.15;
        /// How far the waist is above the hip joints, as a fraction of the way to the shoulders.
        const WAIST_RISE: f32 = 0.3;

        let humanoid = &rig.humanoid;
        let is_skinned = rig.skins.iter().any(|skin| !skin.has_no_skin_weights);
        if !humanoid.is_complete() || !is_skinned || rig.appearances.is_empty() {
            return None;
        }
        let to_upright = humanoid.stance(rig)?.inverse().to_homogeneous();
        let joints = |left, right| humanoid.between(rig, left, right);
        let ankles = joints(Role::LeftFoot, Role::RightFoot)?;
        let head = joints(Role::Head, Role::Head)?;
        let to_figure = (to_upright.prepend_translation(&-ankles))
            .append_scaling(ANKLES_TO_HEAD / (head - ankles).norm());

        let in_figure = |left, right| Some(math::point(&to_figure, joints(left, right)?));
        let knee = in_figure(Role::LeftShin, Role::RightShin)?.y;
        let hip = in_figure(Role::LeftThigh, Role::RightThigh)?.y;
        let shoulders = in_figure(Role::LeftUpperArm, Role::RightUpperArm)?;
        let head_joint = math::point(&to_figure, head);
        let levels = Levels {
            ankle: 0.0,
            knee,
            crotch: hip - CROTCH_DROP * (hip - knee),
            waist: hip + WAIST_RISE * (shoulders.y - hip),
            head: head_joint.y,
        };

        let mut figure = Self {
            faces: Vec::new(),
            area: 0.0,
            to_model: math::inverse(&to_figure),
            head_joint,
            shoulders,
        };
        figure.add_faces(rig, &to_figure, &levels);
        Some(figure)
    }

    fn add_faces(&mut self, rig: &Rig, to_figure: &Mat4, levels: &Levels) {
        /// Positions, and texture coordinates, are equal if they round to the same multiple of this.
        const GRID: f32 = 2e-5;

        let on_grid = |number: f32| (number / GRID).round() as i32;
        let roles: Vec<_> = (0..rig.bones.len())
            .map(|bone| rig.nearest_role(bone))
            .collect();
        let mut mesh_ids = FxHashMap::default();
        let mut point_ids = FxHashMap::default();
        let mut uv_point_ids = FxHashMap::default();

        for (surface, skin) in rig.skins.iter().enumerate() {
            // A mesh's see-through surfaces are in a child of the same name, and count as that mesh.
            let mesh = id_of(&mut mesh_ids, &rig.bones[skin.mesh_node].normalized_name);
            let geometry = skin.geometry.read();
            let palette: Vec<Mat4> = (skin.joints.iter())
                .map(|joint| to_figure * rig.bones[joint.bone].bind * joint.inverse_bind)
                .collect();

            let mut positions = Vec::new();
            let mut vertex_roles = Vec::new();
            let mut points = Vec::new();
            let mut uv_points = Vec::new();
            for vertex in &geometry.vertices {
                let position = skinning::skinned_position(vertex, &palette);
                let joint = strongest_joint(vertex).and_then(|joint| skin.joints.get(joint));
                let point = id_of(&mut point_ids, (mesh, position.map(on_grid)));
                let uv = vertex.tex_coord.map(on_grid);
                positions.push(position);
                vertex_roles.push(joint.and_then(|joint| roles[joint.bone]));
                points.push(point);
                uv_points.push(id_of(&mut uv_point_ids, (surface, point, uv)));
            }

            let colours = &rig.appearances[surface].triangle_colours;
            for (triangle, corners) in geometry.triangles.iter().enumerate() {
                let corners = corners.map(|corner| corner as usize);
                let [a, b, c] = corners.map(|corner| positions[corner]);
                let centre = (a + b + c) / 3.0;
                let area = (b - a).cross(&(c - a)).norm() / 2.0;
                let area = if area.is_finite() { area } else { 0.0 };
                // Two corners that agree outvote the first.
                let [first, second, third] = corners.map(|corner| vertex_roles[corner]);
                let role = if second == third { second } else { first };

                if !skin.has_no_skin_weights {
                    self.area += area;
                }
                self.faces.push(Face {
                    surface,
                    triangle,
                    centre,
                    top: a.y.max(b.y).max(c.y),
                    area,
                    zone: levels.zone(role, centre.y),
                    albedo: colours.get(triangle).copied().unwrap_or_default(),
                    points: corners.map(|corner| points[corner]),
                    uv_points: corners.map(|corner| uv_points[corner]),
                });
            }
        }
    }

    /// Splits some faces into loose pieces: those that are joined in one mesh.
    pub fn pieces(&self, faces: &[usize]) -> Vec<Vec<usize>> {
        self.connected(faces, |face| face.points)
    }

    /// Splits some faces into UV islands. In a flat colour, each piece of a material is one.
    pub fn islands(&self, faces: &[usize]) -> Vec<Vec<usize>> {
        self.connected(faces, |face| face.uv_points)
    }

    fn connected(&self, faces: &[usize], corners_of: fn(&Face) -> [u32; 3]) -> Vec<Vec<usize>> {
        // The corners are numbered afresh, so that the time goes by the number of `faces`.
        let mut local_ids = FxHashMap::default();
        let triangles: Vec<[u32; 3]> = (faces.iter())
            .map(|&face| corners_of(&self.faces[face]).map(|id| id_of(&mut local_ids, id)))
            .collect();

        let mut sets = triangle_pieces(local_ids.len(), &triangles);
        for index in sets.iter_mut().flatten() {
            *index = faces[*index];
        }
        sets
    }

    /// The indices of the faces for which `is_wanted` is true. It is given the index and the face.
    pub fn faces_where(&self, is_wanted: impl Fn(usize, &Face) -> bool) -> Vec<usize> {
        (0..self.faces.len())
            .filter(|&index| is_wanted(index, &self.faces[index]))
            .collect()
    }

    /// Measures some faces.
    pub fn measure(&self, faces: &[usize]) -> Extent {
        let mut extent = Extent {
            area: 0.0,
            zone_areas: [0.0; ZONE_COUNT],
            centre: Vec3::zeros(),
            colour: Vec3::zeros(),
            top: f32::MIN,
        };
        for face in faces.iter().map(|&face| &self.faces[face]) {
            if face.area > 0.0 {
                extent.area += face.area;
                extent.zone_areas[face.zone as usize] += face.area;
                extent.centre += face.centre * face.area;
                extent.colour += face.albedo.colour() * face.area;
                extent.top = extent.top.max(face.top);
            }
        }
        let area = extent.area.max(f32::MIN_POSITIVE);
        extent.centre /= area;
        extent.colour /= area;
        extent
    }

    /// The fraction of the area of some faces for which `is_counted` is true.
    pub fn fraction(&self, faces: &[usize], is_counted: impl Fn(&Face) -> bool) -> f32 {
        let faces = || faces.iter().map(|&face| &self.faces[face]);
        let counted = faces().filter(|face| is_counted(face));
        let whole: f32 = faces().map(|face| face.area).sum();
        counted.map(|face| face.area).sum::<f32>() / whole.max(f32::MIN_POSITIVE)
    }
}

/// Where some faces are on the body. Indexing it by a zone gives their area there.
pub(super) struct Extent {
    pub area: f32,
    zone_areas: [f32; ZONE_COUNT],
    /// The mean position, by area.
    pub centre: Vec3,
    /// The mean colour, by area.
    pub colour: Vec3,
    /// The height of the highest corner.
    pub top: f32,
}

impl Extent {
    /// The fraction of the area that is in these zones.
    pub fn share(&self, zones: &[Zone]) -> f32 {
        zones.iter().map(|&zone| self[zone]).sum::<f32>() / self.area.max(f32::MIN_POSITIVE)
    }
}

impl Index<Zone> for Extent {
    type Output = f32;

    fn index(&self, zone: Zone) -> &f32 {
        &self.zone_areas[zone as usize]
    }
}
