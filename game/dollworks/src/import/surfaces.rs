//! Makes the engine's surfaces from the primitives of one node's mesh.

use super::{
    document::Document,
    materials::{Materials, Paths},
    refusal::Refusal,
    shading,
    skins::{self, Joint},
    vertices,
    warnings::Warnings,
};
use fyrox::{
    asset::untyped::ResourceKind,
    core::Uuid,
    scene::mesh::surface::{BlendShape, BlendShapesContainer, Surface, SurfaceResource},
};

/// One primitive, ready to draw once its joints have nodes.
pub(super) struct Piece {
    pub surface: Surface,
    pub paths: Paths,
    /// The name of its material.
    pub material: String,
    /// The places in its skin of the joints that its bone indices stand for.
    pub joints: Vec<usize>,
}

pub(super) struct Source<'a> {
    pub document: &'a Document,
    pub mesh: gltf::Mesh<'a>,
    pub name: &'a str,
    /// The weights of its blend shapes, from 0 to 1.
    pub weights: &'a [f32],
    /// Empty for a rigid mesh.
    pub skin: &'a [Joint<'a>],
    /// Whether the node's own transform turns it inside out.
    pub mirrors: bool,
}

impl Source<'_> {
    pub fn blend_shapes(&self) -> Vec<BlendShape> {
        let names = &self.document.json["meshes"][self.mesh.index()]["extras"]["targetNames"];
        let count = self
            .mesh
            .primitives()
            .map(|primitive| primitive.morph_targets().len())
            .max();
        let shape = |i: usize| BlendShape {
            name: names[i]
                .as_str()
                .map_or_else(|| i.to_string(), String::from),
            weight: self.weights.get(i).map_or(0.0, |weight| weight * 100.0),
        };
        (0..count.unwrap_or(0)).map(shape).collect()
    }

    pub fn pieces(
        &self,
        materials: &mut Materials,
        warnings: &mut Warnings,
    ) -> Result<Vec<Piece>, Refusal> {
        let Self {
            document,
            name,
            skin,
            ..
        } = *self;
        let (shapes, mut read) = (self.blend_shapes(), Vec::new());
        for primitive in self.mesh.primitives() {
            let place = document.material_of(&primitive);
            let (mut geometry, sources) =
                vertices::read(&primitive, &document.materials[place], &document.bin, name)?;
            let joints = match skin {
                [] => Vec::new(),
                _ => skins::weigh(
                    &mut geometry.vertices,
                    &sources,
                    &primitive,
                    skin,
                    &document.bin,
                    name,
                )?,
            };
            // Blender bakes a mirror into a skinned mesh, and leaves the winding as it was.
            let is_reversed = !skin.is_empty() && shading::is_wound_backwards(&geometry);
            // The engine culls by the winding on screen, which a mirror reverses.
            for triangle in &mut geometry.triangles {
                let strongest =
                    joints.get(geometry.vertices[triangle[0] as usize].bone_indices[0] as usize);
                if strongest.map_or(self.mirrors, |&joint| skin[joint].mirrors) != is_reversed {
                    triangle.swap(1, 2);
                }
            }
            let shapes =
                vertices::blend_shapes(&primitive, &shapes, &sources, &document.bin, name)?;
            let (paths, is_painted) = (materials.paths(place, &geometry), geometry.is_painted());
            let mut data = geometry.into_surface_data(!skin.is_empty());
            if !shapes.is_empty() {
                data.blend_shapes_container = Some(BlendShapesContainer::from_lists(
                    &data.vertex_buffer,
                    &shapes,
                ));
            }
            let surface = Surface::new(SurfaceResource::new_ok(
                Uuid::new_v4(),
                ResourceKind::External,
                data,
            ));
            let is_morphed = shapes.iter().any(|shape| !shape.positions.is_empty());
            read.push((
                Piece {
                    surface,
                    paths,
                    joints,
                    material: document.materials[place].name.clone(),
                },
                place,
                is_painted,
                is_morphed,
            ));
        }

        let has_deferred = read.iter().any(|(piece, ..)| piece.paths != Paths::Forward);
        let finish = |(mut piece, place, is_painted, is_morphed): (Piece, usize, bool, bool)| {
            // The forward half of a mesh is another node, which would not follow this one's blend shapes.
            if has_deferred && is_morphed && piece.paths != Paths::Deferred {
                piece.paths = Paths::Deferred;
                let effect = "blend shapes move it on a mesh with solid parts, so it is drawn lit, and cut out at half alpha";
                warnings.about_material(&document.materials[place].name, effect);
            }
            piece
                .surface
                .set_material(materials.get(place, is_painted, piece.paths));
            piece
        };
        Ok(read.into_iter().map(finish).collect())
    }
}
