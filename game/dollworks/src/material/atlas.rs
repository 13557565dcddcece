//! Packs the tiles of several materials into a texture atlas, and paints its textures.
//!
//! A tile is one material's rectangle in the atlas. A page is one of the atlas's textures, such as
//! that of the normals, and all pages have the same layout. Sharp means drawn with no filtering,
//! and a flat tile is that of a material with no textures.

use super::{
    recode, texels,
    tile::{Page, Tile},
};
use dollworks_core::cache::Cache;
use fyrox::{
    core::{algebra::Vector2, math::Rect, rectpack::RectPacker},
    resource::texture::TextureResource,
};
use image::{DynamicImage, Rgba, RgbaImage};
use std::sync::Arc;

/// The width of the border round each tile, in pixels. It keeps tiles apart for four mip levels.
/// Tiles also lie on a grid of this step.
const GUTTER: u32 = 16;
/// In an atlas that is filtered smoothly, an unfiltered tile is enlarged to about this many pixels,
/// so that it still looks sharp.
const ENLARGED_SIZE: u32 = 256;

/// Textures that hold several materials side by side, so that one material can replace them.
pub(crate) struct Atlas {
    /// The textures, each with its name in the shader.
    pub(crate) pages: Vec<(&'static str, TextureResource)>,
    regions: Vec<Region>,
    /// The memory that the textures take.
    pub memory_bytes: usize,
}

/// Where one tile lies in the atlas, without its gutter.
struct Region {
    tile_id: String,
    uv_corner: Vector2<f32>,
    uv_size: Vector2<f32>,
}

/// One tile's part of the layout, in pixels.
struct Cell<'a> {
    tile: &'a Tile,
    /// The size that the tile is painted at.
    size: Vector2<u32>,
    /// The tile and its gutter.
    bounds: Rect<u32>,
}

/// The atlases that have been made, by their tiles' ids and their size.
pub(crate) static ATLASES: Cache<(Vec<String>, u32), Atlas> =
    Cache::sized("atlases", |atlas| atlas.memory_bytes);

/// Returns the atlas of these tiles, from the cache if it is there. `size` is its side in pixels,
/// before room is added for gutters. `None` if there are too many tiles to fit, however small.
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
        let cells = shrink_to_fit(tiles, size, is_sharp)?;
        let mut atlas_size = Vector2::<u32>::zeros();
        for cell in &cells {
            atlas_size = atlas_size.sup(&(cell.bounds.position + cell.bounds.size));
        }

        let to_uv = |pixels: Vector2<u32>| {
            pixels
                .cast::<f32>()
                .component_div(&atlas_size.cast::<f32>())
        };
        let regions = cells.iter().map(|cell| Region {
            tile_id: cell.tile.id.clone(),
            uv_corner: to_uv(cell.bounds.position.add_scalar(GUTTER)),
            uv_size: to_uv(cell.size),
        });
        let mut atlas = Self {
            pages: Vec::new(),
            regions: regions.collect(),
            memory_bytes: 0,
        };

        for page in Page::ALL {
            if !tiles.iter().any(|tile| tile.needs(page)) {
                continue;
            }
            let image = paint_page(page, &cells, atlas_size);
            // The base page holds albedo and alpha.
            let has_alpha = page == Page::Base;
            let texture = to_texture(image, has_alpha, is_sharp)?;
            atlas.memory_bytes += texture.data_ref().data().len();
            for &name in page.bindings() {
                atlas.pages.push((name, texture.clone()));
            }
        }
        Some(atlas)
    }

    /// Returns a tile's corner and its size, in texture coordinates. Both are zero for a tile that
    /// is not in the atlas.
    pub(crate) fn place(&self, tile: &Tile) -> (Vector2<f32>, Vector2<f32>) {
        self.regions
            .iter()
            .find(|region| region.tile_id == tile.id)
            .map(|region| (region.uv_corner, region.uv_size))
            .unwrap_or_default()
    }
}

/// The size in pixels that a tile is painted at if there is room.
fn preferred_size(tile: &Tile, is_atlas_sharp: bool) -> Vector2<u32> {
    if !is_atlas_sharp && tile.is_sharp() && !tile.is_flat() {
        tile.size * (ENLARGED_SIZE / tile.size.max()).max(1)
    } else {
        tile.size
    }
}

/// Lays the tiles out, and halves the largest until all fit. `None` if single pixels do not fit.
fn shrink_to_fit<'a>(tiles: &[&'a Tile], size: u32, is_sharp: bool) -> Option<Vec<Cell<'a>>> {
    // The gutters get extra room, so that a texture as large as `size` need not be halved. That is
    // an eighth of the side, and at least the gutters of two tiles.
    let side = size + (size / 8).max(4 * GUTTER);
    let mut sizes: Vec<Vector2<u32>> = tiles
        .iter()
        .map(|tile| preferred_size(tile, is_sharp))
        .collect();

    let all_bounds = loop {
        if let Some(all_bounds) = lay_out(&sizes, side) {
            break all_bounds;
        }
        let largest = sizes.iter_mut().max_by_key(|size| size.x * size.y)?;
        if largest.x <= 1 && largest.y <= 1 {
            return None;
        }
        *largest = Vector2::new(largest.x.div_ceil(2), largest.y.div_ceil(2));
    };

    let cells = tiles
        .iter()
        .zip(sizes)
        .zip(all_bounds)
        .map(|((&tile, size), bounds)| Cell { tile, size, bounds });
    Some(cells.collect())
}

/// Packs rectangles of these sizes into a square, the longest first. Returns the bounds of each,
/// with its gutter, or `None` if they do not fit.
fn lay_out(sizes: &[Vector2<u32>], side: u32) -> Option<Vec<Rect<u32>>> {
    let mut order: Vec<_> = (0..sizes.len()).collect();
    order.sort_by_key(|&index| std::cmp::Reverse(sizes[index].max()));

    let mut packer = RectPacker::new(side as i32, side as i32);
    let mut bounds = vec![Rect::default(); sizes.len()];
    for index in order {
        let size = sizes[index].map(|length| length.next_multiple_of(GUTTER) + 2 * GUTTER);
        let found = packer.find_free(size.x as i32, size.y as i32)?;
        bounds[index] = Rect::new(found.x() as u32, found.y() as u32, size.x, size.y);
    }
    Some(bounds)
}

/// Paints every tile, and its gutter, on one page.
fn paint_page(page: Page, cells: &[Cell<'_>], atlas_size: Vector2<u32>) -> RgbaImage {
    // If no tile has a texture for the page, each is one flat value, so few pixels are needed.
    let has_maps = cells.iter().any(|cell| cell.tile.has_maps_for(page));
    let downscale = if has_maps { 1 } else { GUTTER };

    let mut image = RgbaImage::new(atlas_size.x / downscale, atlas_size.y / downscale);
    for cell in cells {
        let painter = cell.tile.painter(page, cell.size);
        let corner = cell.bounds.position / downscale;
        for y in 0..cell.bounds.h() / downscale {
            for x in 0..cell.bounds.w() / downscale {
                // The pixel's centre in the tile's coordinates, which the gutter lies outside.
                let uv = Vector2::new(x, y)
                    .cast::<f32>()
                    .add_scalar(0.5 - GUTTER as f32)
                    .component_div(&cell.size.cast::<f32>());
                let channels: [u8; 4] = painter.value_at(uv).map(texels::byte).into();
                image[(corner.x + x, corner.y + y)] = Rgba(channels);
            }
        }
    }
    image
}

/// Makes a texture of a page's image.
fn to_texture(image: RgbaImage, has_alpha: bool, is_sharp: bool) -> Option<TextureResource> {
    let mut image = DynamicImage::from(image);
    if !has_alpha {
        image = image.into_rgb8().into();
    }
    recode::to_texture(&image, is_sharp).map(TextureResource::new_embedded)
}
