//! A dress form: the outer surface of one body, prepared for fitting clothes on it.
//!
//! *Form space* has a body in its bind pose, upright, facing +Z, standing on Y = 0 and scaled to
//! 1.7 m tall. A *part* is one of the 15 regions of a humanoid, such as the left shin. A surface is
//! *buried* if it lies inside the body, as a tooth does, and the rest is the *outer skin*. A
//! *dangling* bone is far out on a tail, a cape or long hair.

use super::{
    anatomy::Anatomy,
    barycentric::{BarycentricPoint, face_normal},
    body_part::{BodyPart, PartWeights, PerPart},
    mesh_query::MeshQuery,
    orientation::outward_triangles,
    point_cloud::{CloudPoint, PointCloud},
    skin_weights::SkinWeights,
    test_pose::TestPose,
    welded_mesh::WeldedMesh,
};
use crate::{
    cache::Cache,
    math::{self, Vec3},
    rig::{Rig, Skin, SkinnedSurface},
};
use std::sync::Arc;

/// The number of samples that are taken of the skin, before the buried ones are dropped.
const SAMPLE_COUNT: usize = 6000;
/// The distance in front of a face, or behind it, at which to test for being inside, in metres.
const SIDE_TEST_OFFSET: f32 = 0.003;

/// A body's skin in form space, with the structures that answer queries about it.
pub struct DressForm {
    /// The body's measurements.
    pub anatomy: Arc<Anatomy>,
    /// The skin, without the triangles on dangling bones.
    pub mesh: WeldedMesh,
    /// The spatial queries on `mesh`.
    pub query: MeshQuery,
    /// Samples of the outer skin. They are spread evenly, as is any prefix of them. None is on an
    /// eye, a tooth or another buried surface.
    pub skin_samples: Vec<SkinSample>,
    /// The body in a running step, with the left leg in front and then with the right.
    pub running_poses: [TestPose; 2],
    /// The samples of each part, with the nearby ones of the parts that it is joined to.
    clouds: PerPart<PointCloud>,
}

/// A point on the outer skin.
#[derive(Clone, Copy)]
pub struct SkinSample {
    /// The position, in form space.
    pub position: Vec3,
    /// The unit normal of its face.
    pub normal: Vec3,
    /// The skin weights there.
    pub weights: SkinWeights,
    /// The weight there on each part of the body.
    pub part_weights: PartWeights,
}

/// The result of a search for the skin that is nearest to a position.
#[derive(Clone, Copy)]
pub struct NearestSkin {
    /// The position that was searched from.
    pub origin: Vec3,
    /// The nearest location on the form's mesh.
    pub location: BarycentricPoint,
    /// The signed distance between the two, in metres. It is negative inside the body.
    pub clearance: f32,
}

/// The dress forms, by the rig's id. Their size in bytes is a rough estimate, which counts the mesh
/// and the samples several times to allow for the structures that are built from them.
static DRESS_FORMS: Cache<u64, DressForm> = Cache::sized("tailor forms", |form| {
    3 * form.mesh.bytes() + 2 * size_of_val(&form.skin_samples[..])
});

impl DressForm {
    /// Returns the rig's dress form, which is cached. The error says why it has none, in words that
    /// follow the body's name.
    pub fn of(rig: &Arc<Rig>) -> Result<Arc<Self>, String> {
        DRESS_FORMS.get(rig.id, || {
            Self::new(Anatomy::of(rig)?)
                .ok_or_else(|| "has no closed skin on its trunk and limbs".into())
        })
    }

    fn new(body: Arc<Anatomy>) -> Option<Self> {
        let mut mesh = WeldedMesh::weld(&body, &skin_surfaces(&body));
        remove_dangling_triangles(&body, &mut mesh);
        mesh.triangles = outward_triangles(&mesh.points, &mesh.triangles);
        let query = MeshQuery::new(&mesh.points, &mesh.triangles)?;

        let samples = sample_outer_skin(&mesh, &query);
        let on_skin = samples
            .iter()
            .map(|sample| (sample.position, sample.normal));
        if !is_closed(&query, on_skin) || !has_trunk_and_limbs(&samples) {
            return None;
        }

        let clouds = PerPart::from_fn(|part| part_cloud(&body, &samples, part));
        // A lead of 1 puts the left leg in front, and -1 the right.
        let strides = [1.0, -1.0].map(|lead| TestPose::new(&body, &mesh, lead));
        Some(Self {
            anatomy: body,
            mesh,
            query,
            skin_samples: samples,
            running_poses: strides,
            clouds,
        })
    }

    /// Returns the sample that belongs under a point with these part weights, and which faces about
    /// along `normal`. Unlike [`Self::nearest_skin`], it searches only round the dominant part.
    pub fn skin_under(
        &self,
        position: Vec3,
        normal: Vec3,
        parts: &PartWeights,
    ) -> Option<&SkinSample> {
        let part = parts.dominant();
        let sample = self.clouds[part].nearest(position, normal, parts[part])?;
        Some(&self.skin_samples[sample])
    }

    /// Finds the skin that is nearest to a position, on any part. `hints` may hold earlier results
    /// from nearby, which can save the slow test for being inside.
    pub fn nearest_skin(
        &self,
        position: Vec3,
        hints: impl IntoIterator<Item = NearestSkin>,
    ) -> NearestSkin {
        let (skin_position, location) = self.query.nearest(position);
        let distance = (position - skin_position).norm();

        // Each point has a ball round it with no skin in it. If two such balls overlap, the points
        // are on the same side of the skin.
        let same_side = hints
            .into_iter()
            .find(|hint| (hint.origin - position).norm() < hint.clearance.abs() + distance);
        let is_inside = match same_side {
            Some(hint) => hint.clearance < 0.0,
            None => self.query.contains(position),
        };

        NearestSkin {
            origin: position,
            location,
            clearance: if is_inside { -distance } else { distance },
        }
    }

    /// Returns the signed distance from a position to the skin. It is negative inside the body.
    pub fn clearance(&self, position: Vec3) -> f32 {
        let no_hints = None;
        self.nearest_skin(position, no_hints).clearance
    }
}

/// Returns the surfaces that count as the body's skin. Rigid pieces are mostly things held or worn,
/// so they count only on a part that has little else, and never on the root.
fn skin_surfaces(body: &Anatomy) -> Vec<SkinnedSurface> {
    /// A part with less skin weight than this, in whole vertices, has no skinned mesh to speak of.
    const MIN_SKINNED_VERTICES: f32 = 4.0;

    let skins = &body.rig.skins;
    let mut skinned_vertices = PerPart::<f32>::default();
    for skin in skins.iter().filter(|skin| !skin.has_no_skin_weights) {
        for joint in &skin.joints {
            skinned_vertices[body.bone_parts[joint.bone]] += joint.total_skin_weight;
        }
    }

    let stands_in_for_skin = |rigid: &Skin| {
        // A rigid surface has no skin weights, and exactly one joint. Bone 0 is the root.
        let bone = rigid.joints[0].bone;
        bone != 0 && skinned_vertices[body.bone_parts[bone]] < MIN_SKINNED_VERTICES
    };
    skins
        .iter()
        .filter(|&skin| !skin.has_no_skin_weights || stands_in_for_skin(skin))
        .map(Skin::to_skinned_surface)
        .collect()
}

/// Removes each triangle with a corner that only dangling bones move.
fn remove_dangling_triangles(body: &Anatomy, mesh: &mut WeldedMesh) {
    let weights = &mesh.weights;
    let dangles = |point: &u32| {
        weights[*point as usize]
            .host_bones()
            .all(|(bone, _)| body.is_bone_dangling[bone])
    };
    mesh.triangles
        .retain(|triangle| !triangle.iter().any(dangles));
}

/// Samples the mesh evenly, and drops each sample that has more of the body just in front of it.
fn sample_outer_skin(mesh: &WeldedMesh, query: &MeshQuery) -> Vec<SkinSample> {
    let outer_sample = |location: BarycentricPoint| {
        let normal = face_normal(&mesh.points, &location.corners)?;
        let position = location.interpolate(&mesh.points);
        if query.contains(position + normal * SIDE_TEST_OFFSET) {
            return None;
        }
        Some(SkinSample {
            position,
            normal,
            weights: mesh.weights_at(&location),
            part_weights: mesh.part_weights_at(&location),
        })
    };
    BarycentricPoint::sample_evenly(&mesh.points, &mesh.triangles, |_| SAMPLE_COUNT)
        .into_iter()
        .filter_map(outer_sample)
        .collect()
}

/// Tells whether over a third of the skin has the inside of the body behind it. A heap of loose
/// triangles has nothing behind its faces. `samples` gives positions on the skin, with their normals.
pub(super) fn is_closed(query: &MeshQuery, samples: impl Iterator<Item = (Vec3, Vec3)>) -> bool {
    /// The test for being inside is slow, and this many samples give a good enough estimate.
    const MAX_TESTED: usize = 200;

    let is_backed: Vec<bool> = samples
        .take(MAX_TESTED)
        .map(|(position, normal)| query.contains(position - normal * SIDE_TEST_OFFSET))
        .collect();
    3 * is_backed.iter().filter(|&&is_backed| is_backed).count() > is_backed.len()
}

fn has_trunk_and_limbs(samples: &[SkinSample]) -> bool {
    let parts = || samples.iter().map(|sample| sample.part_weights.dominant());
    parts().any(|part| part == BodyPart::Trunk) && parts().any(BodyPart::is_in_limb)
}

/// Collects the samples that may lie under cloth of one part: those of the part itself, and the
/// nearby ones of the parts that it is joined to.
fn part_cloud(body: &Anatomy, samples: &[SkinSample], part: BodyPart) -> PointCloud {
    /// The distance outside the part's bounding box within which samples are taken, in metres.
    const MARGIN: f32 = 0.08;

    let is_on_part = |sample: &SkinSample| body.is_on(part, sample.position, &sample.part_weights);
    let mut part_positions = samples
        .iter()
        .filter(|&sample| sample.part_weights.dominant() == part || is_on_part(sample))
        .map(|sample| sample.position)
        .peekable();
    let has_samples = part_positions.peek().is_some();
    let (min, max) = math::bounds(part_positions);

    let belongs = |sample: &SkinSample| {
        let distance_outside = (min - sample.position).sup(&(sample.position - max)).max();
        let is_near = !has_samples || distance_outside < MARGIN;
        is_near && (part.is_joined_to(sample.part_weights.dominant()) || is_on_part(sample))
    };
    let ids = (0..samples.len() as u32)
        .filter(|&id| belongs(&samples[id as usize]))
        .collect();
    PointCloud::new(ids, |id| CloudPoint {
        position: samples[id].position,
        normal: samples[id].normal,
        part_weight: samples[id].part_weights[part],
    })
}
