//! Small rigs for unit tests: bare skeletons, and bodies and clothes that are made of tubes.
//!
//! Lengths are in metres. A body stands on the origin, with Y up and X to its left.

use crate::{
    math::{self, Mat4, Quat, Vec3},
    mesh::{Geometry, GeometryStore, SharedGeometry, Vertex, skinning},
    rig::{Bone, BoneKind, Joint, Rig, Skin, SkinnedSurface},
};
use std::{
    f32::consts::{FRAC_PI_4, TAU},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

/// A file may give a node a humanoid role, as VRM does. The samples give none.
const NO_DECLARED_ROLE: Option<String> = None;

/// A name, the index of the parent, and a position in the model.
pub type SampleBone = (String, Option<usize>, Vec3);

/// Mixamo's bone names: four for the trunk from the hips up, three for an arm and three for a leg.
/// A `*` stands for the side.
pub const MIXAMO: [&str; 10] = [
    "Hips", "Spine", "Neck", "Head", "*Arm", "*ForeArm", "*Hand", "*UpLeg", "*Leg", "*Foot",
];
/// The same bones as Unreal names them.
pub const UNREAL: [&str; 10] = [
    "pelvis",
    "spine_01",
    "neck_01",
    "head",
    "upperarm_*",
    "lowerarm_*",
    "hand_*",
    "thigh_*",
    "calf_*",
    "foot_*",
];

/// A humanoid in a T-pose. Each side's word takes the place of the `*` in a name.
pub fn humanoid(names: [&str; 10], sides: [&str; 2]) -> Vec<SampleBone> {
    // The heights of the hips, the spine, the neck and the head. Each is a child of the one before.
    let trunk = [1.0, 1.2, 1.5, 1.6].into_iter().zip(0usize..);
    let mut bones: Vec<_> = trunk
        .map(|(y, i)| (names[i].to_owned(), i.checked_sub(1), Vec3::y() * y))
        .collect();
    // Each limb has the index of its parent (1 is the spine, 0 the hips), its bones' names, and the
    // X and Y of its joints on the left side.
    let arm = (1, &names[4..7], [(0.2, 1.45), (0.5, 1.45), (0.75, 1.45)]);
    let leg = (0, &names[7..], [(0.1, 0.95), (0.1, 0.5), (0.1, 0.1)]);
    for (side, sign) in sides.into_iter().zip([1.0, -1.0]) {
        for (mut parent, names, places) in [arm, leg] {
            for (name, (x, y)) in names.iter().zip(places) {
                bones.push((
                    name.replace('*', side),
                    Some(parent),
                    Vec3::new(x * sign, y, 0.0),
                ));
                parent = bones.len() - 1;
            }
        }
    }
    bones
}

/// The [`humanoid`] with Mixamo's names.
pub fn mixamo() -> Vec<SampleBone> {
    humanoid(MIXAMO, ["Left", "Right"])
}

/// A rig of these bones, under a root.
pub fn rig(bones: &[SampleBone]) -> Arc<Rig> {
    let skins = Vec::new();
    let roles_set_by_hand = None;
    Rig::shared(under_root(bones), skins, roles_set_by_hand, &[], |_| {
        Vec::new()
    })
    .unwrap()
}

/// The nodes of a rig: a root at index 0, and then these bones, whose indices so go up by one.
fn under_root(bones: &[SampleBone]) -> Vec<Bone> {
    let root_parent = None;
    let mut all = vec![Bone::new(
        String::new(),
        BoneKind::Other,
        root_parent,
        Mat4::identity(),
        NO_DECLARED_ROLE,
    )];
    for (name, parent, position) in bones {
        let parent = parent.map_or(0, |parent| parent + 1);
        all.push(Bone::new(
            name.clone(),
            BoneKind::Joint,
            Some(parent),
            Mat4::new_translation(position),
            NO_DECLARED_ROLE,
        ));
    }
    all
}

/// The same bones, with each position changed.
pub fn moved(bones: &[SampleBone], change: impl Fn(Vec3) -> Vec3) -> Vec<SampleBone> {
    bones
        .iter()
        .map(|(name, parent, position)| (name.clone(), *parent, change(*position)))
        .collect()
}

/// Where a joint of [`humanoid`] goes when the arms are lowered by 45 degrees.
pub fn in_a_pose(position: Vec3) -> Vec3 {
    // Only elbows and wrists are further out than this. The shoulder is at 0.2.
    if position.x.abs() < 0.3 {
        return position;
    }
    let side = position.x.signum();
    let shoulder = Vec3::new(0.2 * side, 1.45, 0.0);
    let lowering = Quat::new(Vec3::z() * (-FRAC_PI_4 * side));
    shoulder + lowering * (position - shoulder)
}

/// Asserts that two points are within `tolerance` of each other.
#[track_caller]
pub fn assert_near(actual: Vec3, expected: Vec3, tolerance: f32) {
    let error = (actual - expected).norm();
    assert!(error <= tolerance, "{actual:?} is not {expected:?}");
}

/// Geometry that is kept in memory.
struct MemoryStore {
    geometry: Geometry,
    id: u64,
}

impl GeometryStore for MemoryStore {
    fn read(&self) -> Geometry {
        self.geometry.clone()
    }

    fn store_alike(&self, geometry: Geometry) -> SharedGeometry {
        stored(geometry)
    }

    fn shape_names(&self) -> Vec<String> {
        Vec::new()
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.geometry.vertices[..]) + size_of_val(&self.geometry.triangles[..])
    }

    fn id(&self) -> u64 {
        self.id
    }
}

/// Stores geometry under a new id, so that no two tests share what a cache has for it.
fn stored(geometry: Geometry) -> SharedGeometry {
    static NEXT_ID: AtomicU64 = AtomicU64::new(1);

    let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
    Arc::new(MemoryStore { geometry, id })
}

/// A straight tube of skin or cloth.
pub struct Tube {
    /// The names of up to four bones that move it, in their order along it.
    pub bones: &'static [&'static str],
    /// The middle of each end.
    pub ends: [Vec3; 2],
    pub radius: f32,
    /// Whether its ends have caps.
    pub is_closed: bool,
}

impl Tube {
    /// The number of vertices round it.
    const SIDES: u32 = 16;
    /// About how far apart its rings of vertices are.
    const RING_SPACING: f32 = 0.04;
    /// One bone's weight gives way to the next one's over this length, centred on their joint.
    const BLEND_LENGTH: f32 = 0.12;

    pub fn closed(bones: &'static [&'static str], ends: [Vec3; 2], radius: f32) -> Self {
        Self {
            bones,
            ends,
            radius,
            is_closed: true,
        }
    }

    pub fn open(bones: &'static [&'static str], ends: [Vec3; 2], radius: f32) -> Self {
        Self {
            bones,
            ends,
            radius,
            is_closed: false,
        }
    }

    fn axis(&self) -> Vec3 {
        (self.ends[1] - self.ends[0]).normalize()
    }

    /// Appends its vertices and its triangles, which face outwards.
    fn add_to(&self, geometry: &mut Geometry, skeleton: &[SampleBone]) {
        let [start, end] = self.ends;
        let axis = self.axis();
        let across = math::perpendicular(axis);
        let last_ring = ((end - start).norm() / Self::RING_SPACING).round() as u32;
        let first_vertex = geometry.vertices.len() as u32;
        let index = |ring: u32, side: u32| first_vertex + ring * Self::SIDES + side % Self::SIDES;

        for ring in 0..=last_ring {
            let centre = start.lerp(&end, ring as f32 / last_ring as f32);
            for side in 0..Self::SIDES {
                let angle = TAU * side as f32 / Self::SIDES as f32;
                let normal = Quat::new(axis * angle) * across;
                let vertex = self.vertex(skeleton, centre + normal * self.radius, normal);
                geometry.vertices.push(vertex);
            }
        }
        for ring in 0..last_ring {
            for side in 0..Self::SIDES {
                let corner = index(ring, side);
                let opposite = index(ring + 1, side + 1);
                geometry
                    .triangles
                    .push([corner, index(ring, side + 1), opposite]);
                geometry
                    .triangles
                    .push([corner, opposite, index(ring + 1, side)]);
            }
        }

        if self.is_closed {
            let start_cap = geometry.vertices.len() as u32;
            let end_cap = start_cap + 1;
            geometry.vertices.push(self.vertex(skeleton, start, -axis));
            geometry.vertices.push(self.vertex(skeleton, end, axis));
            for side in 0..Self::SIDES {
                geometry
                    .triangles
                    .push([start_cap, index(0, side + 1), index(0, side)]);
                geometry.triangles.push([
                    end_cap,
                    index(last_ring, side),
                    index(last_ring, side + 1),
                ]);
            }
        }
    }

    /// A vertex that is weighted by how far along the tube it is.
    fn vertex(&self, skeleton: &[SampleBone], position: Vec3, normal: Vec3) -> Vertex {
        let mut vertex = Vertex {
            position,
            normal,
            tangent: math::perpendicular(normal).push(1.0),
            bone_weights: [1.0, 0.0, 0.0, 0.0],
            ..Vertex::default()
        };
        for (slot, &name) in self.bones.iter().enumerate() {
            let bone = skeleton
                .iter()
                .position(|(other, ..)| other == name)
                .unwrap();
            vertex.bone_indices[slot] = bone as u8;
            if slot > 0 {
                let (_, _, joint) = &skeleton[bone];
                let past_joint = (position - joint).dot(&self.axis());
                let weight = (0.5 + past_joint / Self::BLEND_LENGTH).clamp(0.0, 1.0);
                vertex.bone_weights[slot] = weight;
                vertex.bone_weights[slot - 1] -= weight;
            }
        }
        vertex
    }
}

/// A rig of these bones under a root, with one skinned surface that has all the tubes.
pub fn skinned(skeleton: &[SampleBone], tubes: &[Tube]) -> Arc<Rig> {
    let mut geometry = Geometry::default();
    for tube in tubes {
        tube.add_to(&mut geometry, skeleton);
    }

    let mut bones = under_root(skeleton);
    // `Rig::shared` fills in each weight from the vertices.
    let joint = |bone: usize| Joint {
        bone,
        inverse_bind: math::inverse(&bones[bone].rest),
        total_skin_weight: 0.0,
    };
    // A rig lists its mesh nodes among its bones. This skin's node is pushed below.
    let skin = Skin {
        mesh_node: bones.len(),
        index_in_mesh: 0,
        geometry: stored(geometry),
        has_no_skin_weights: false,
        joints: (1..bones.len()).map(joint).collect(),
    };
    let root = 0;
    bones.push(Bone::new(
        "Surface".into(),
        BoneKind::Mesh,
        Some(root),
        Mat4::identity(),
        NO_DECLARED_ROLE,
    ));
    let roles_set_by_hand = None;
    Rig::shared(bones, vec![skin], roles_set_by_hand, &[], |_| Vec::new()).unwrap()
}

/// The radius of the trunk of a [`body`] whose girth is 1.
pub const TRUNK_RADIUS: f32 = 0.13;
/// The radius of its legs.
pub const LEG_RADIUS: f32 = 0.06;
/// The heights of the hem and the top of a [`shirt`]. Between them, a body has only its trunk.
pub const SHIRT_HEIGHTS: [f32; 2] = [1.05, 1.33];

/// The skin of a body 1.8 tall on the bones of [`mixamo`]. `girth` scales the trunk and the limbs.
pub fn body_tubes(girth: f32) -> Vec<Tube> {
    let upright = |x: f32, heights: [f32; 2]| heights.map(|y| Vec3::new(x, y, 0.0));
    let arm = |side: f32| [0.1, 0.85].map(|x: f32| Vec3::new(x * side, 1.45, 0.0));
    let leg = |side: f32| upright(0.1 * side, [0.95, 0.0]);
    let arm_radius = 0.04 * girth;
    let leg_radius = LEG_RADIUS * girth;
    vec![
        Tube::closed(
            &["Hips", "Spine"],
            upright(0.0, [0.9, 1.52]),
            TRUNK_RADIUS * girth,
        ),
        Tube::closed(&["Neck"], upright(0.0, [1.48, 1.6]), 0.05),
        Tube::closed(&["Head"], upright(0.0, [1.58, 1.8]), 0.09),
        Tube::closed(
            &["LeftArm", "LeftForeArm", "LeftHand"],
            arm(1.0),
            arm_radius,
        ),
        Tube::closed(
            &["RightArm", "RightForeArm", "RightHand"],
            arm(-1.0),
            arm_radius,
        ),
        Tube::closed(&["LeftUpLeg", "LeftLeg", "LeftFoot"], leg(1.0), leg_radius),
        Tube::closed(
            &["RightUpLeg", "RightLeg", "RightFoot"],
            leg(-1.0),
            leg_radius,
        ),
    ]
}

/// A skinned humanoid in a T-pose. See [`body_tubes`].
pub fn body(girth: f32) -> Arc<Rig> {
    skinned(&mixamo(), &body_tubes(girth))
}

/// A shirt with no sleeves, bound to the bones of any [`body`].
pub fn shirt(radius: f32) -> Vec<SkinnedSurface> {
    let ends = SHIRT_HEIGHTS.map(|y| Vec3::y() * y);
    let model = skinned(&mixamo(), &[Tube::open(&["Hips", "Spine"], ends, radius)]);
    vec![model.skins[0].to_skinned_surface()]
}

/// Where the vertices of some surfaces are drawn in the bind pose of `host`, the body that has or
/// wears them.
pub fn drawn_positions(host: &Rig, surfaces: &[SkinnedSurface]) -> Vec<Vec3> {
    let mut positions = Vec::new();
    for surface in surfaces {
        let palette = surface.bind_palette(host);
        for vertex in surface.geometry.read().vertices {
            positions.push(skinning::skinned_position(&vertex, &palette));
        }
    }
    positions
}

/// The corners of a surface's triangles on a host in its bind pose.
pub fn drawn_triangles(host: &Rig, surface: &SkinnedSurface) -> Vec<[Vec3; 3]> {
    let positions = drawn_positions(host, std::slice::from_ref(surface));
    let triangles = surface.geometry.read().triangles;
    triangles
        .iter()
        .map(|triangle| triangle.map(|corner| positions[corner as usize]))
        .collect()
}
