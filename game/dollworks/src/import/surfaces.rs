//! Makes the engine's surfaces from the primitives of one node's mesh.
//!
//! Solid texels are drawn on the deferred render path, and blended or unlit ones on the forward
//! path. A node has one path, so a mesh that needs both gets a child node for its forward half.

use super::{
    document::Document,
    materials::{Materials, RenderPaths},
    refusal::Refusal,
    shading,
    skins::{self, Joint},
    vertices,
    warnings::Warnings,
};
use crate::{
    geometry::{Geometry, GeometryExt},
    workarounds::many_shapes,
};
use fyrox::{
    asset::untyped::ResourceKind,
    core::Uuid,
    scene::mesh::{
        buffer::VertexBuffer,
        surface::{
            BlendShape, BlendShapesContainer, InputBlendShapeData, Surface, SurfaceResource,
        },
        vertex::SimpleVertex,
    },
};

/// One primitive, ready to draw once its joints have nodes.
pub(super) struct ImportedSurface {
    /// The engine's surface, with no bones yet.
    pub surface: Surface,
    /// The render paths that draw it.
    pub render_paths: RenderPaths,
    /// The name of its material.
    pub material_name: String,
    /// The indices in its skin of the joints that its bone indices stand for.
    pub joints: Vec<usize>,
}

/// One node's mesh, with all that is needed to read it.
pub(super) struct MeshSource<'a> {
    /// The document that holds the mesh.
    pub document: &'a Document,
    /// The parsed mesh.
    pub mesh: gltf::Mesh<'a>,
    /// The node's name.
    pub name: &'a str,
    /// The weights of its blend shapes, from 0 to 1.
    pub blend_shape_weights: &'a [f32],
    /// The joints of the node's skin. A rigid mesh has none.
    pub skin_joints: &'a [Joint<'a>],
    /// Whether the node's rest transform turns the mesh inside out.
    pub mirrors: bool,
}

/// A surface whose material cannot be chosen until all of its mesh's surfaces are read.
struct PendingSurface {
    imported: ImportedSurface,
    material_index: usize,
    has_vertex_colours: bool,
    /// Whether a blend shape moves any of its vertices.
    is_morphed: bool,
}

impl MeshSource<'_> {
    /// The names and default weights, in percent, of the mesh's blend shapes.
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
            weight: self
                .blend_shape_weights
                .get(i)
                .map_or(0.0, |weight| weight * 100.0),
        };
        (0..count.unwrap_or(0)).map(shape).collect()
    }

    /// Makes a surface, with its material, from each of the mesh's primitives.
    pub fn surfaces(
        &self,
        materials: &mut Materials,
        warnings: &mut Warnings,
    ) -> Result<Vec<ImportedSurface>, Refusal> {
        let shapes = self.blend_shapes();
        let mut pending_surfaces = Vec::new();
        for primitive in self.mesh.primitives() {
            pending_surfaces.push(self.read_primitive(&primitive, &shapes, materials)?);
        }

        let has_deferred = pending_surfaces
            .iter()
            .any(|pending| pending.imported.render_paths != RenderPaths::Forward);
        let mut surfaces = Vec::new();
        for pending in pending_surfaces {
            let mut imported = pending.imported;
            // The forward half of a mesh is another node, which would not follow the blend shapes.
            // Nor can a mesh with more shapes than the engine draws have a child.
            let is_tied_to_mesh = pending.is_morphed || shapes.len() > many_shapes::ENGINE_LIMIT;
            if has_deferred && is_tied_to_mesh && imported.render_paths != RenderPaths::Deferred {
                imported.render_paths = RenderPaths::Deferred;
                let effect = "blend shapes move it on a mesh with solid parts, \
                    so it is drawn lit, and cut out at half alpha";
                warnings.about_material(&imported.material_name, effect);
            }
            let material = materials.get(
                pending.material_index,
                pending.has_vertex_colours,
                imported.render_paths,
            );
            imported.surface.set_material(material);
            surfaces.push(imported);
        }
        Ok(surfaces)
    }

    /// Reads one primitive's vertices, weights and blend shapes into a surface.
    fn read_primitive(
        &self,
        primitive: &gltf::Primitive,
        shapes: &[BlendShape],
        materials: &mut Materials,
    ) -> Result<PendingSurface, Refusal> {
        let bin = &self.document.bin;
        let material_index = self.document.material_of(primitive);
        let appearance = &self.document.materials[material_index];
        let is_skinned = !self.skin_joints.is_empty();

        // `sources` has each vertex's index in the primitive's accessors.
        let (mut geometry, sources) = vertices::read(primitive, appearance, bin, self.name)?;
        let joints = if is_skinned {
            skins::set_weights(
                &mut geometry.vertices,
                &sources,
                primitive,
                self.skin_joints,
                bin,
                self.name,
            )?
        } else {
            Vec::new()
        };
        self.correct_winding(&mut geometry, &joints);
        let targets = vertices::blend_shapes(primitive, shapes, &sources, bin, self.name)?;

        let paths = materials.paths(material_index, &geometry);
        let has_vertex_colours = geometry.has_vertex_colours();
        let mut data = geometry.into_surface_data(is_skinned);
        if !targets.is_empty() {
            let vertex_count = data.vertex_buffer.vertex_count() as usize;
            data.blend_shapes_container = Some(blend_shapes_container(vertex_count, &targets));
        }
        let resource = SurfaceResource::new_ok(Uuid::new_v4(), ResourceKind::External, data);

        Ok(PendingSurface {
            imported: ImportedSurface {
                surface: Surface::new(resource),
                render_paths: paths,
                material_name: appearance.name.clone(),
                joints,
            },
            material_index,
            has_vertex_colours,
            is_morphed: targets.iter().any(|target| !target.positions.is_empty()),
        })
    }

    /// Flips the triangles that would be drawn inside out. The engine culls by the winding on
    /// screen, which a mirroring node or joint reverses.
    fn correct_winding(&self, geometry: &mut Geometry, joints: &[usize]) {
        // Blender bakes a mirror into a skinned mesh, and leaves the winding as it was.
        let is_backwards = !self.skin_joints.is_empty() && shading::is_wound_backwards(geometry);
        for triangle in &mut geometry.triangles {
            // A vertex's bones are sorted by weight. The triangle's first vertex decides for it.
            let strongest_bone = geometry.vertices[triangle[0] as usize].bone_indices[0];
            let is_mirrored = match joints.get(strongest_bone as usize) {
                Some(&joint) => self.skin_joints[joint].mirrors,
                None => self.mirrors,
            };
            if is_mirrored != is_backwards {
                triangle.swap(1, 2);
            }
        }
    }
}

/// Packs morph targets into the texture that the shader reads them from.
fn blend_shapes_container(
    vertex_count: usize,
    targets: &[InputBlendShapeData],
) -> BlendShapesContainer {
    // The engine uploads the rows as if each were a multiple of four bytes, and a vertex takes 18.
    // So it is given an even number of vertices. It reads nothing of them but their number.
    let even_count = vertex_count.next_multiple_of(2);
    let stand_ins = VertexBuffer::new(even_count, vec![SimpleVertex::default(); even_count]);
    BlendShapesContainer::from_lists(&stand_ins.unwrap_or_default(), targets)
}
