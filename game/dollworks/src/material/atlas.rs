//! Lays tiles out, and paints the atlas's textures.

use super::{
    texels,
    tile::{Page, Tile},
};
use crate::cache::Cache;
use fyrox::{
    core::{algebra::Vector2, math::Rect, rectpack::RectPacker},
    resource::texture::{Texture, TextureMagnificationFilter, TextureResource},
};
use image::{DynamicImage, ImageFormat, RgbaImage};
use std::{io::Cursor, sync::Arc};

/// The pixels round each tile, so that four mip levels stay apart. Tiles lie on a grid of this step.
const GUTTER: u32 = 16;
/// Among smooth textures, a sharp one is enlarged to about this many pixels, so that it stays sharp.
const ENLARGED: u32 = 256;

pub(crate) struct Atlas {
    /// Each with its name in the shader.
    pub(crate) pages: Vec<(&'static str, TextureResource)>,
    /// By the tile's id: its corner and its size, in texture coordinates.
    places: Vec<(String, [Vector2<f32>; 2])>,
    pub bytes: usize,
}

pub(crate) static ATLASES: Cache<(Vec<String>, u32), Atlas> =
    Cache::bounded(64 << 20, |atlas| atlas.bytes);

/// `None` if there are more tiles than fit at any size.
pub(crate) fn shared<'a>(tiles: impl Iterator<Item = &'a Tile>, size: u32) -> Option<Arc<Atlas>> {
    let mut tiles: Vec<_> = tiles.collect();
    tiles.sort_by(|a, b| a.id.cmp(&b.id));
    tiles.dedup_by(|a, b| a.id == b.id);
    let key = (tiles.iter().map(|tile| tile.id.clone()).collect(), size);
    ATLASES.get(key, || Atlas::new(&tiles, size).ok_or(())).ok()
}

impl Atlas {
    fn new(tiles: &[&Tile], size: u32) -> Option<Self> {
        let is_sharp = tiles.iter().all(|tile| tile.is_sharp());
        let wanted = |tile: &&Tile| {
            let is_enlarged = !is_sharp && tile.is_sharp() && !tile.is_flat();
            tile.size
                * if is_enlarged {
                    (ENLARGED / tile.size.max()).max(1)
                } else {
                    1
                }
        };
        let mut sizes: Vec<_> = tiles.iter().map(wanted).collect();
        // The largest are halved until all fit. The gutters get room of their own.
        let cells = loop {
            match lay_out(&sizes, size + (size / 8).max(4 * GUTTER)) {
                Some(cells) => break cells,
                None => sizes
                    .iter_mut()
                    .max_by_key(|own| own.x * own.y)
                    .filter(|own| own.max() > 1)?
                    .apply(|x| *x = x.div_ceil(2)),
            }
        };
        let whole = cells
            .iter()
            .fold(Vector2::zeros(), |whole: Vector2<u32>, own| {
                whole.sup(&(own.position + own.size))
            });
        let share = |pixels: Vector2<u32>| pixels.cast::<f32>().component_div(&whole.cast());
        let places = tiles
            .iter()
            .zip(&cells)
            .zip(&sizes)
            .map(|((tile, cell), &size)| {
                (
                    tile.id.clone(),
                    [share(cell.position.add_scalar(GUTTER)), share(size)],
                )
            });
        let mut atlas = Self {
            pages: Vec::new(),
            places: places.collect(),
            bytes: 0,
        };

        for page in Page::ALL
            .into_iter()
            .filter(|&page| tiles.iter().any(|tile| tile.needs(page)))
        {
            // A page of flat values needs few pixels.
            let step = if tiles.iter().any(|tile| tile.has_maps_for(page)) {
                1
            } else {
                GUTTER
            };
            let mut image = RgbaImage::new(whole.x / step, whole.y / step);
            for ((tile, cell), &size) in tiles.iter().zip(&cells).zip(&sizes) {
                let (paint, corner) = (tile.painter(page, size), cell.position / step);
                for (x, y) in
                    (0..cell.h() / step).flat_map(|y| (0..cell.w() / step).map(move |x| (x, y)))
                {
                    let uv = Vector2::new(x, y)
                        .cast::<f32>()
                        .add_scalar(0.5 - GUTTER as f32)
                        .component_div(&size.cast());
                    image[(corner.x + x, corner.y + y)].0 = paint(uv).map(texels::byte).into();
                }
            }
            let texture = texture(image, page == Page::Base, is_sharp)?;
            atlas.bytes += texture.data_ref().data().len();
            atlas
                .pages
                .extend(page.bindings().iter().map(|&name| (name, texture.clone())));
        }
        Some(atlas)
    }

    pub(crate) fn place(&self, tile: &Tile) -> (Vector2<f32>, Vector2<f32>) {
        self.places
            .iter()
            .find(|own| own.0 == tile.id)
            .map(|own| own.1.into())
            .unwrap_or_default()
    }
}

/// Each with its gutter, in a square.
fn lay_out(sizes: &[Vector2<u32>], side: u32) -> Option<Vec<Rect<u32>>> {
    let (mut packer, mut cells) = (
        RectPacker::new(side as i32, side as i32),
        vec![Rect::default(); sizes.len()],
    );
    let mut order: Vec<_> = (0..sizes.len()).collect();
    order.sort_by_key(|&tile| std::cmp::Reverse(sizes[tile].max()));
    for tile in order {
        let size = sizes[tile].map(|x| x.next_multiple_of(GUTTER) + 2 * GUTTER);
        let found = packer.find_free(size.x as i32, size.y as i32)?;
        cells[tile] = Rect::new(found.x() as u32, found.y() as u32, size.x, size.y);
    }
    Some(cells)
}

/// The engine makes mip levels only for a texture that it decodes.
fn texture(image: RgbaImage, has_alpha: bool, is_sharp: bool) -> Option<TextureResource> {
    let (image, mut file) = (DynamicImage::from(image), Cursor::new(Vec::new()));
    let image = if has_alpha {
        image
    } else {
        image.into_rgb8().into()
    };
    image.write_to(&mut file, ImageFormat::Tga).ok()?;
    let mut texture = Texture::load_from_memory(file.get_ref(), Default::default()).ok()?;
    if is_sharp {
        texture.set_magnification_filter(TextureMagnificationFilter::Nearest);
        texture.set_anisotropy_level(1.0);
    }
    Some(TextureResource::new_embedded(texture))
}
