//! A list of numbers that a shader reads from a texture.

use dollworks_core::simd::Affine;
use fyrox::resource::texture::{
    Texture, TextureKind, TextureMagnificationFilter, TextureMinificationFilter, TexturePixelKind,
    TextureResource,
};

/// Four numbers. A texel's address is its index in the list.
pub(crate) type Texel = [f32; 4];

/// An affine matrix is stored as its top three rows.
pub(crate) const TEXELS_PER_MATRIX: usize = 3;

/// The texels in one row. `vertex.glsl` has the same number.
const WIDTH: usize = 2048;
/// The most texels that a list can have. WebGL 2 and any desktop GPU take this many rows.
const MAX_TEXELS: usize = WIDTH * 2048;
/// A texture shrinks only after this many short lists, since the passes of one frame differ widely.
const MAX_OVERSIZED_COUNT: u32 = 200;

/// A list of texels, and the texture that has them as of the last [`Self::publish`].
pub(crate) struct DataTexture {
    texels: Vec<Texel>,
    texture: TextureResource,
    has_changed: bool,
    /// How many times in a row the list has been published to a texture that was far too large.
    oversized_count: u32,
}

impl Default for DataTexture {
    fn default() -> Self {
        Self {
            texels: Vec::new(),
            texture: TextureResource::new_embedded(blank_texture(1)),
            has_changed: false,
            oversized_count: 0,
        }
    }
}

impl DataTexture {
    /// The texture to bind. It stays the same resource as the list grows.
    pub fn texture(&self) -> &TextureResource {
        &self.texture
    }

    /// The address that the next texel will get.
    pub fn next_address(&self) -> usize {
        self.texels.len()
    }

    /// Whether so many more texels fit.
    pub fn has_room_for(&self, count: usize) -> bool {
        self.texels.len() + count <= MAX_TEXELS
    }

    /// Appends a texel.
    #[inline]
    pub fn push(&mut self, texel: Texel) {
        self.texels.push(texel);
        self.has_changed = true;
    }

    /// Appends a matrix.
    #[inline]
    pub fn push_matrix(&mut self, matrix: Affine) {
        let rows = matrix.matrix3.transpose();
        let translation = matrix.translation;
        self.texels.extend_from_slice(&[
            rows.x_axis.extend(translation.x).to_array(),
            rows.y_axis.extend(translation.y).to_array(),
            rows.z_axis.extend(translation.z).to_array(),
        ]);
        self.has_changed = true;
    }

    /// Reads the matrix at an address.
    pub fn matrix_at(&self, address: usize) -> Affine {
        let rows = &self.texels[address..address + TEXELS_PER_MATRIX];
        Affine::from_cols_array_2d(
            &[0, 1, 2, 3].map(|column| [0, 1, 2].map(|row| rows[row][column])),
        )
    }

    /// Replaces the texels from an address on. The list grows if it must.
    pub fn write(&mut self, address: usize, texels: &[Texel]) {
        let end = address + texels.len();
        if end > self.texels.len() {
            self.texels.resize(end, Texel::default());
        }
        self.texels[address..end].copy_from_slice(texels);
        self.has_changed = true;
    }

    /// Keeps only so many texels, from the start.
    pub fn truncate(&mut self, count: usize) {
        self.texels.truncate(count);
    }

    /// Copies the list into the texture, if it has changed. The engine then uploads all of it.
    pub fn publish(&mut self) {
        if !std::mem::take(&mut self.has_changed) {
            return;
        }
        let needed_rows = self.texels.len().div_ceil(WIDTH).max(1);
        let mut texture = self.texture.data_ref();
        let rows = texture.data().len() / size_of::<[Texel; WIDTH]>();
        // The slack spares a new texture for each small change of the length.
        let is_oversized = 4 * needed_rows < rows;
        self.oversized_count = if is_oversized {
            self.oversized_count + 1
        } else {
            0
        };
        if needed_rows > rows || self.oversized_count > MAX_OVERSIZED_COUNT {
            *texture = blank_texture((needed_rows + needed_rows / 4).min(MAX_TEXELS / WIDTH));
        }
        if let Some(stored) = texture.modify().data_mut_of_type::<Texel>() {
            for (stored, texel) in stored.iter_mut().zip(&self.texels) {
                *stored = *texel;
            }
        }
    }

    /// Publishes a list that will never change, and keeps only its texture.
    pub fn into_texture(mut self) -> TextureResource {
        self.publish();
        self.texture
    }
}

fn blank_texture(rows: usize) -> Texture {
    let kind = TextureKind::Rectangle {
        width: WIDTH as u32,
        height: rows as u32,
    };
    let bytes = vec![0; rows * size_of::<[Texel; WIDTH]>()];
    let mut texture = Texture::from_bytes(kind, TexturePixelKind::RGBA32F, bytes)
        .expect("the bytes have the texture's size");
    // Not every GPU can filter such numbers, and one that cannot reads zeros if it is asked to.
    texture.set_minification_filter(TextureMinificationFilter::Nearest);
    texture.set_magnification_filter(TextureMagnificationFilter::Nearest);
    texture.set_anisotropy_level(1.0);
    texture
}
