//! A contact sheet of one body in every motion.

use crate::cells::{paste_row, set_rotation};
use image::{RgbaImage, imageops};
use std::path::Path;
use tests::prelude::*;
use tests::studio::{View, clear_scene, photo};

const CELL_PIXELS: u32 = 160;
const COLUMNS: u32 = 12;
/// The width of each photo, in metres.
const VIEW_WIDTH: f32 = 2.6;
/// The height of each photo's centre above the character's feet, in metres.
const VIEW_HEIGHT: f32 = 1.15;

/// For [`Session::set_motion`]: the character is not airborne.
const ON_GROUND: bool = false;
/// For [`Session::set_motion`]: the character aims at nothing.
const NO_AIM: Option<Vec3> = None;

/// A character, and the photos of it so far.
struct Session<'a> {
    world: &'a mut World,
    body: Handle<Node>,
    rotation: Quat,
    cells: Vec<RgbaImage>,
}

impl Session<'_> {
    /// Tells Locomotion how the character moves. Both vectors are in the character's space.
    fn set_motion(&mut self, velocity: [f32; 3], airborne: bool, aim: Option<Vec3>) {
        let rotation = self.rotation;
        let locomotion = self.world.script::<Locomotion>(self.body);
        locomotion.set_velocity(Some(rotation * Vec3::from(velocity)));
        locomotion.set_airborne(Some(airborne));
        locomotion.set_aim(aim.map(|aim| rotation * aim));
    }

    /// Runs for some ticks, and then takes a photo with a white line where the floor is.
    fn photo_after(&mut self, ticks: usize) {
        self.world.run(ticks);
        let view = View {
            centre: self.world.graph()[self.body].global_position() + Vec3::y() * VIEW_HEIGHT,
            width: VIEW_WIDTH,
            side: 1.0, // From the front.
        };
        let mut image = photo(self.world, view).image;

        let floor_row = (image.height() as f32 * (0.5 + VIEW_HEIGHT / VIEW_WIDTH)) as u32;
        for x in 0..image.width() {
            image[(x, floor_row)] = image::Rgba([255; 4]);
        }
        self.cells
            .push(imageops::thumbnail(&image, CELL_PIXELS, CELL_PIXELS));
    }

    /// Standing, and then walking and running ahead, back and sideways.
    fn show_gaits(&mut self) {
        self.photo_after(10);
        // A walk is 1.1 m/s, and a run 3.6 m/s.
        for (velocity, photos) in [
            ([0.0, 0.0, 1.1], 3),
            ([0.0, 0.0, -1.1], 1),
            ([1.1, 0.0, 0.0], 1),
            ([0.0, 0.0, 3.6], 3),
            ([0.0, 0.0, -3.6], 1),
            ([3.6, 0.0, 0.0], 1),
            ([-3.6, 0.0, 0.0], 1),
        ] {
            self.set_motion(velocity, ON_GROUND, NO_AIM);
            self.world.run(30);
            for _ in 0..photos {
                self.photo_after(8);
            }
        }
    }

    /// Rising, falling and landing.
    fn show_jump(&mut self) {
        for (rise, airborne, ticks) in [(5.0, true, 14), (-5.0, true, 30), (0.0, false, 7)] {
            self.set_motion([0.0, rise, 0.0], airborne, NO_AIM);
            self.photo_after(ticks);
        }
    }

    fn show_aiming_walk(&mut self) {
        self.set_motion([0.0, 0.0, 1.1], ON_GROUND, Some(Vec3::z()));
        self.photo_after(40);
    }

    /// Plays a clip once, and takes a photo after each interval of ticks.
    fn show_clip(&mut self, clip: &'static str, intervals: &[usize]) {
        self.world
            .script::<ClipPlayer>(self.body)
            .start(Play::once(clip));
        for &ticks in intervals {
            self.photo_after(ticks);
        }
    }
}

/// Draws the body in the first of `files`. Any other files hold clips for it.
pub fn draw(world: &mut World, files: &[&Path]) -> RgbaImage {
    clear_scene(world);
    let floor_thickness = 2.0;
    world.add_floor(floor_thickness);
    let body = world.add_passive_ragdoll_character(files[0], Seed(1));
    // The body is seen at an angle, between its front and its side.
    let rotation = Quat::new(Vec3::y() * 0.9);
    set_rotation(world, body, rotation);
    add_animation(world, body, &files[1..]);

    let mut session = Session {
        world,
        body,
        rotation,
        cells: Vec::new(),
    };
    session.show_gaits();
    session.show_jump();
    session.show_aiming_walk();
    session.set_motion([0.0; 3], ON_GROUND, NO_AIM);
    session.show_clip("loot", &[26]);
    session.show_clip("ride", &[30]);
    session.show_clip("get_up_back", &[15, 30, 30]);
    session.show_clip("get_up_front", &[15, 30, 30]);

    let rows = (session.cells.len() as u32).div_ceil(COLUMNS);
    let mut sheet = RgbaImage::new(COLUMNS * CELL_PIXELS, rows * CELL_PIXELS);
    for (row, cells) in (0..).zip(session.cells.chunks(COLUMNS as usize)) {
        paste_row(&mut sheet, row, cells);
    }
    sheet
}

/// Adds a Clip Player and Locomotion to the body, and prints the clips that Locomotion chose.
fn add_animation(world: &mut World, body: Handle<Node>, clip_files: &[&Path]) {
    let mut locomotion = Locomotion::default();
    // The body is scaled to about this height, in metres.
    *locomotion.height = 1.75;
    let mut clips = ClipPlayer::default();
    for file in clip_files {
        clips.files.push(world.load_model(file).ok());
    }
    world.add(body, clips);
    world.add(body, locomotion);
    world.run(2);

    let used: Vec<_> = world
        .script::<Locomotion>(body)
        .clips()
        .map(|(_, clip)| clip.to_owned())
        .collect();
    println!("{}", used.join(", "));
}
