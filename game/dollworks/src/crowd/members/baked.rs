//! The poses that all the members of one body play, in the texture that the shader reads them from.
//!
//! A "frame" is one pose, as a matrix for each of the body's few bones. It is known by its address.

use crate::{
    batch::{DataTexture, TEXELS_PER_MATRIX},
    math::Mat4,
};
use dollworks_core::{
    crowd::{FewBones, loops::Loop},
    simd::Affine,
};
use fyrox::resource::texture::TextureResource;
use std::sync::Arc;

/// The frames of one body.
pub(super) struct BakedPoses {
    pub bones: Arc<FewBones>,
    texels: DataTexture,
}

/// Frames at even steps through a loop or a fall.
#[derive(Clone, Copy, Default)]
pub(super) struct Track {
    first_frame: u32,
    /// The distance between the addresses of two frames.
    frame_size: u32,
    frame_count: u32,
    /// The time that a loop takes.
    pub seconds: f32,
}

/// A pose between two frames.
#[derive(Clone, Copy, Default)]
pub(super) struct FrameBlend {
    pub from: u32,
    pub to: u32,
    /// The weight of `to`.
    pub weight: f32,
}

impl BakedPoses {
    pub fn new(bones: FewBones) -> Self {
        Self {
            bones: Arc::new(bones),
            texels: DataTexture::default(),
        }
    }

    pub fn texture(&self) -> &TextureResource {
        self.texels.texture()
    }

    /// Adds a frame for each pose of a loop. `None` if there is no room.
    pub fn add_loop(&mut self, cycle: &Loop) -> Option<Track> {
        Some(Track {
            seconds: cycle.seconds,
            ..self.add(&cycle.poses)?
        })
    }

    /// Adds a frame for each pose, of which there must be one. `None` if there is no room.
    pub fn add(&mut self, poses: &[Vec<Mat4>]) -> Option<Track> {
        let frame_size = self.bones.count() * TEXELS_PER_MATRIX;
        if !self.texels.has_room_for(poses.len() * frame_size) {
            return None;
        }
        let track = Track {
            first_frame: self.texels.next_address() as u32,
            frame_size: frame_size as u32,
            frame_count: poses.len() as u32,
            seconds: 0.0,
        };
        for matrix in poses.iter().flat_map(|pose| self.bones.palette(pose)) {
            self.texels.push_matrix(matrix);
        }
        Some(track)
    }

    /// Gives the texture the frames that have been added.
    pub fn publish(&mut self) {
        self.texels.publish();
    }

    /// The matrices of a pose, as the shader blends them.
    pub fn palette(&self, blend: FrameBlend) -> Vec<Affine> {
        let matrix_of = |bone: usize| {
            let [from, to] = [blend.from, blend.to].map(|frame| {
                self.texels
                    .matrix_at(frame as usize + bone * TEXELS_PER_MATRIX)
            });
            Affine {
                matrix3: from.matrix3 + (to.matrix3 - from.matrix3) * blend.weight,
                translation: from.translation.lerp(to.translation, blend.weight),
            }
        };
        (0..self.bones.count()).map(matrix_of).collect()
    }
}

impl Track {
    /// The pose at a fraction of a loop, from 0 to 1.
    pub fn looping_at(&self, fraction: f32) -> FrameBlend {
        let position = fraction * self.frame_count as f32;
        let from = (position as u32).min(self.frame_count - 1);
        let to = if from + 1 == self.frame_count {
            0
        } else {
            from + 1
        };
        self.between(from, to, position - from as f32)
    }

    /// The pose so many frames from the start. Past the end it is the last.
    pub fn holding_at(&self, position: f32) -> FrameBlend {
        let last = self.frame_count - 1;
        let from = (position as u32).min(last);
        let weight = if from == last { 0.0 } else { position.fract() };
        self.between(from, (from + 1).min(last), weight)
    }

    fn between(&self, from: u32, to: u32, weight: f32) -> FrameBlend {
        let [from, to] = [from, to].map(|index| self.first_frame + index * self.frame_size);
        FrameBlend { from, to, weight }
    }
}

impl FrameBlend {
    /// Whichever frame it is nearer to.
    pub fn nearest(&self) -> u32 {
        if self.weight < 0.5 {
            self.from
        } else {
            self.to
        }
    }
}
