//! Compares two magnified pictures whose edges may have moved a little.
//!
//! A "pixel" here is one of the picture that was magnified, and a "dot" is one of the magnified picture.

use image::{Rgba, RgbaImage, imageops};

/// Two colours match if no channel differs by more than this, of 255.
const LEVEL_TOLERANCE: u8 = 40;

/// How far two pictures of the same size differ.
#[derive(Debug)]
pub struct Likeness {
    /// The pixels of the first that are not background.
    pub shown_pixels: usize,
    /// The furthest that anything in one picture is from all that is in the other, in pixels.
    pub outline_shift: f32,
    /// The pixels of either picture whose colour the other has neither there nor next to there.
    pub stray_pixels: usize,
}

impl Likeness {
    /// Compares two pictures. Their top left corner must be background.
    pub fn of(first: &RgbaImage, second: &RgbaImage, magnification: u32) -> Self {
        // The pictures are kept for whoever wants to see why a test failed.
        for (name, image) in [("first", first), ("second", second)] {
            image
                .save(std::env::temp_dir().join(format!("dollworks-{name}.png")))
                .unwrap();
        }

        let background = first[(1, 1)];
        let shown_dots = first.pixels().filter(|&&dot| dot != background).count();
        let shift_in_dots =
            furthest_dot(first, second, background).max(furthest_dot(second, first, background));
        let [first, second] = [first, second].map(|image| {
            imageops::thumbnail(
                image,
                image.width() / magnification,
                image.height() / magnification,
            )
        });
        Self {
            shown_pixels: shown_dots / magnification.pow(2) as usize,
            outline_shift: shift_in_dots / magnification as f32,
            stray_pixels: stray_pixels(&first, &second) + stray_pixels(&second, &first),
        }
    }

    /// Asserts that the outline has moved by under 2 pixels, and that hardly any colour is new.
    #[track_caller]
    pub fn assert_alike(&self) {
        println!("{self:?}");
        assert!(self.shown_pixels > 5, "there is nothing to see");
        assert!(self.outline_shift < 2.0, "{self:?}");
        // A picture of a few dozen pixels may have two or three that are a mix of other colours.
        assert!(self.stray_pixels <= 3 + self.shown_pixels / 50, "{self:?}");
    }
}

/// The greatest distance from a dot that shows something in `picture` to the nearest such in `other`.
fn furthest_dot(picture: &RgbaImage, other: &RgbaImage, background: Rgba<u8>) -> f32 {
    let in_other: Vec<_> = other
        .enumerate_pixels()
        .filter(|&(_, _, &dot)| dot != background)
        .collect();
    let mut furthest_squared = 0;
    for (x, y, &dot) in picture.enumerate_pixels() {
        if dot != background && other[(x, y)] == background {
            let distances = in_other
                .iter()
                .map(|&(to_x, to_y, _)| x.abs_diff(to_x).pow(2) + y.abs_diff(to_y).pow(2));
            let mut nearest = u32::MAX;
            for distance in distances {
                nearest = nearest.min(distance);
                if nearest <= furthest_squared {
                    break;
                }
            }
            furthest_squared = furthest_squared.max(nearest);
        }
    }
    (furthest_squared as f32).sqrt()
}

/// Counts the pixels of `picture` whose colour is not among those of the nine pixels there in `other`,
/// nor between them.
fn stray_pixels(picture: &RgbaImage, other: &RgbaImage) -> usize {
    let is_stray = |&(x, y, pixel): &(u32, u32, &Rgba<u8>)| {
        let around = (x.saturating_sub(1)..=x + 1).flat_map(|x| {
            (y.saturating_sub(1)..=y + 1).filter_map(move |y| other.get_pixel_checked(x, y))
        });
        (0..3).any(|channel| {
            let levels = around.clone().map(|near| near[channel]);
            let (lowest, highest) = (levels.clone().min().unwrap(), levels.max().unwrap());
            pixel[channel].abs_diff(pixel[channel].clamp(lowest, highest)) > LEVEL_TOLERANCE
        })
    };
    picture.enumerate_pixels().filter(is_stray).count()
}
