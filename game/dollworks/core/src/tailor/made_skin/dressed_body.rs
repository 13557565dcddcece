//! A body in its first outfit, as rays from inside it meet it.

use crate::{
    math::Vec3,
    rig::Skin,
    tailor::{
        anatomy::Anatomy,
        body_part::{BodyPart, PartWeights},
        mesh_query::MeshQuery,
        skin_weights::SkinWeights,
        welded_mesh::WeldedMesh,
    },
};
use std::ops::Range;

/// The skin of a body, and the items that may have none under them, in form space.
pub(super) struct DressedBody<'a> {
    pub anatomy: &'a Anatomy,
    /// The points of all its surfaces.
    mesh: WeldedMesh,
    /// The triangles of the body itself, without those that its texture cuts out.
    skin_triangles: Vec<[u32; 3]>,
    skin: Option<MeshQuery>,
    items: Vec<ItemSurface>,
}

struct ItemSurface {
    /// Its index in the first outfit.
    item: usize,
    query: MeshQuery,
}

/// A place where a ray passes out through the skin or the cloth.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub distance: f32,
    pub weights: SkinWeights,
    pub part_weights: PartWeights,
}

impl<'a> DressedBody<'a> {
    pub fn new(anatomy: &'a Anatomy) -> Self {
        let rig = &anatomy.rig;
        let outfit = rig.first_outfit();
        let surfaces: Vec<_> = rig.skins.iter().map(Skin::to_skinned_surface).collect();
        let mesh = WeldedMesh::weld(anatomy, &surfaces);

        let mut skin_triangles = Vec::new();
        let mut item_triangles = vec![Vec::new(); outfit.items.len()];
        for (surface, skin) in rig.skins.iter().enumerate() {
            let colours = &rig.appearances[surface].triangle_colours;
            let is_prop = rig.is_prop(skin);
            for (index, triangle) in skin.geometry.read().triangles.iter().enumerate() {
                let points = triangle.map(|corner| mesh.vertex_points[surface][corner as usize]);
                let is_cut_out = colours.get(index).is_some_and(|albedo| albedo.is_cut_out);
                match outfit.owner(surface, index) {
                    Some(item) => item_triangles[item].push(points),
                    None if is_prop || is_cut_out => {}
                    None => skin_triangles.push(points),
                }
            }
        }

        let mut items = Vec::new();
        for (item, triangles) in item_triangles.iter().enumerate() {
            let own_item = &outfit.items[item];
            if own_item.kind.may_replace_skin()
                && !own_item.is_prop()
                && let Some(query) = MeshQuery::new(&mesh.points, triangles)
            {
                items.push(ItemSurface { item, query });
            }
        }
        Self {
            anatomy,
            skin: MeshQuery::new(&mesh.points, &skin_triangles),
            skin_triangles,
            items,
            mesh,
        }
    }

    /// Where a ray first leaves the skin of `part`, or of a part that is joined to it.
    pub fn skin_exit(&self, ray: &Ray, part: BodyPart) -> Option<Exit> {
        let mut exits = self.exits(self.skin.as_ref()?, ray);
        exits.find(|exit| part.is_joined_to(exit.part_weights.dominant()))
    }

    /// Where a ray first leaves any item, and which item that is.
    pub fn cloth_exit(&self, ray: &Ray) -> Option<(usize, Exit)> {
        (self.items.iter())
            .filter_map(|cloth| Some((cloth.item, self.exits(&cloth.query, ray).next()?)))
            .min_by(|(_, a), (_, b)| a.distance.total_cmp(&b.distance))
    }

    fn exits(&self, surface: &MeshQuery, ray: &Ray) -> impl Iterator<Item = Exit> {
        let start = ray.origin + ray.direction * ray.distances.start;
        let length = ray.distances.end - ray.distances.start;
        // A face that is met from the front is the end of another limb, or a lining.
        (surface.hits(start, ray.direction, length))
            .filter(|hit| hit.normal.dot(&ray.direction) > 0.0)
            .map(|hit| Exit {
                distance: ray.distances.start + hit.distance,
                weights: self.mesh.weights_at(&hit.location),
                part_weights: self.mesh.part_weights_at(&hit.location),
            })
    }

    /// The corners of the skin's triangles that are on a part.
    pub fn skin_points_on(&self, part: BodyPart) -> impl Iterator<Item = Vec3> {
        (self
            .skin_triangles
            .as_flattened()
            .iter()
            .map(|&point| point as usize))
        .filter(move |&point| self.mesh.part_weights[point].dominant() == part)
        .map(|point| self.mesh.points[point])
    }

    /// The points of the skin and of the clothes that are on a part.
    pub fn points_on(&self, part: BodyPart) -> impl Iterator<Item = Vec3> {
        (self.mesh.points.iter().zip(&self.mesh.part_weights))
            .filter(move |(_, parts)| parts.dominant() == part)
            .map(|(&point, _)| point)
    }
}

/// A stretch of a line.
pub(super) struct Ray {
    pub origin: Vec3,
    /// A unit vector.
    pub direction: Vec3,
    /// The distances from the origin between which surfaces count.
    pub distances: Range<f32>,
}
