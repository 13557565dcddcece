//! One colour for each variant of an item, for a wardrobe's buttons.

use super::{Outfit, Recolour, WornItem, recolour::base_colour, same_name};
use crate::skeleton::geometry::Geometry;
use fyrox::{
    core::{algebra::Vector2, color::Color},
    material::MaterialResource,
    resource::texture::{TextureKind, TexturePixelKind},
    scene::mesh::Mesh,
};

/// A palette cell of one material, and how much of the item it covers.
struct Patch {
    material: MaterialResource,
    cell: Vector2<u32>,
    area: f32,
}

impl WornItem {
    /// The item's own colour, then one for each of `variants`. It is the colour of the largest area that a
    /// variant changes. A variant that is a texture has none. It reads the meshes, so keep the result.
    pub fn swatches(&self) -> Vec<Option<Color>> {
        let outfit = Outfit::of(&self.model).unwrap_or_default();
        let size = outfit.palette_size.map(|cells| cells.max(1));
        let is_swapped = |patch: &Patch| {
            outfit.variants.iter().any(|variant| {
                matches!(&variant.recolour, Recolour::Palette(swaps) if swaps.iter().any(|swap| swap.from == patch.cell))
            })
        };
        let patches = self.patches(size);
        let main =
            patches.iter().max_by(|a, b| is_swapped(a).cmp(&is_swapped(b)).then(a.area.total_cmp(&b.area)));
        let Some(Patch { material, cell, .. }) = main else { return vec![None; self.variants.len() + 1] };

        let own = colour(material, *cell, size);
        let variants = self.variants.iter().map(|name| {
            Some(match &outfit.variants.iter().find(|own| same_name(&own.name, name))?.recolour {
                Recolour::Tint(tint) => multiply(own, *tint),
                Recolour::Material(other) => colour(other, *cell, size),
                Recolour::Palette(swaps) => swaps
                    .iter()
                    .find(|swap| swap.from == *cell)
                    .map_or(own, |swap| colour(material, swap.to, size)),
            })
        });
        [Some(own)].into_iter().chain(variants).collect()
    }

    fn patches(&self, size: Vector2<u32>) -> Vec<Patch> {
        let (model, mut patches) = (self.model.data_ref(), Vec::<Patch>::new());
        let nodes = model.as_loaded_ref().into_iter().flat_map(|model| model.get_scene().graph.linear_iter());
        for surface in nodes.filter_map(|node| node.cast::<Mesh>()).flat_map(Mesh::surfaces) {
            let geometry = Geometry::read(surface.data_ref());
            for triangle in &geometry.triangles {
                let [a, b, c] = triangle.map(|corner| geometry.vertices[corner as usize]);
                let middle = (a.tex_coord + b.tex_coord + c.tex_coord) / 3.0;
                let cell = middle.map(|x| x.rem_euclid(1.0)).component_mul(&size.cast()).map(|x| x as u32);
                let area = (b.position - a.position).cross(&(c.position - a.position)).norm();
                match patches
                    .iter_mut()
                    .find(|patch| patch.cell == cell && patch.material == *surface.material())
                {
                    Some(patch) => patch.area += area,
                    None => patches.push(Patch { material: surface.material().clone(), cell, area }),
                }
            }
        }
        patches
    }
}

fn multiply(a: Color, b: Color) -> Color {
    a.as_frgba().component_mul(&b.as_frgba()).into()
}

fn colour(material: &MaterialResource, cell: Vector2<u32>, size: Vector2<u32>) -> Color {
    multiply(base_colour(material), texel(material, cell, size).unwrap_or(Color::WHITE))
}

/// The middle of a cell. `None` with no texture, or a compressed one.
fn texel(material: &MaterialResource, cell: Vector2<u32>, size: Vector2<u32>) -> Option<Color> {
    let texture = material.data_ref().as_loaded_ref()?.texture("diffuseTexture")?;
    let texture = texture.data_ref();
    let texture = texture.as_loaded_ref()?;
    let TextureKind::Rectangle { width, height } = texture.kind() else { return None };
    let bytes = match texture.pixel_kind() {
        TexturePixelKind::RGB8 | TexturePixelKind::SRGB8 => 3,
        TexturePixelKind::RGBA8 | TexturePixelKind::SRGBA8 => 4,
        _ => return None,
    };
    let middle =
        |axis: usize, pixels: u32| ((cell[axis] as f32 + 0.5) / size[axis] as f32 * pixels as f32) as usize;
    let start = (middle(1, height) * width as usize + middle(0, width)) * bytes;
    let &[red, green, blue] = texture.data().get(start..start + 3)? else { return None };
    Some(Color::opaque(red, green, blue))
}
