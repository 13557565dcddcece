//! Filmstrips of stances, of items in both hands, and of the library's actions. Each body has a row of each.

use crate::cells::{paste_row, set_rotation, thumbnail};
use clap::ValueEnum;
use image::RgbaImage;
use std::path::PathBuf;
use tests::{prelude::*, studio::clear_scene};

const CELL_PIXELS: u32 = 230;
const COLUMNS: u32 = 8;
const RIFLE: &str = "weapon=cork_gun";

/// What one row shows.
#[derive(Clone, Copy, ValueEnum)]
pub enum Strip {
    /// Crouching down, and then walking ahead, back and sideways.
    Crouch,
    /// A rifle that is carried, aimed and taken into a sprint and a crouch.
    Rifle,
    /// The hands on a rifle and on a long hilt, close up.
    Grips,
    /// A roll with a rifle.
    Roll,
    /// The three blows, with a sword in both hands.
    Combo,
    /// Items that are put away.
    Holsters,
    /// Looking about, and expressions.
    Face,
}

/// A character, and the photos of one strip so far.
struct Film<'a> {
    world: &'a mut World,
    character: Handle<Node>,
    /// How far the character is turned from facing the camera, in radians.
    yaw: f32,
    cells: Vec<RgbaImage>,
}

/// Draws each strip for each body.
pub fn draw(world: &mut World, bodies: &[PathBuf], strips: &[Strip]) -> RgbaImage {
    let rows = (bodies.len() * strips.len()) as u32;
    let mut sheet = RgbaImage::new(COLUMNS * CELL_PIXELS, rows * CELL_PIXELS);
    let films = strips
        .iter()
        .flat_map(|strip| bodies.iter().map(move |body| (strip, body)));
    for (row, (strip, body)) in (0..).zip(films) {
        clear_scene(world);
        let character = world.add_wearer_with_held_slots(body);
        let mut locomotion = Locomotion::default();
        *locomotion.height = 1.7;
        world.add(character, ClipPlayer::default());
        world.add(character, locomotion);
        world.settle(character);

        let mut film = Film {
            world,
            character,
            yaw: 0.0,
            cells: Vec::new(),
        };
        match strip {
            Strip::Crouch => film.crouch(),
            Strip::Rifle => film.rifle(),
            Strip::Grips => film.grips(),
            Strip::Roll => film.roll(),
            Strip::Combo => film.combo(),
            Strip::Holsters => film.holsters(),
            Strip::Face => film.face(),
        }
        paste_row(&mut sheet, row, &film.cells);
        for problem in dollworks::tooling::problems(world.graph(), character) {
            println!("{body:?}: {problem}");
        }
    }
    sheet
}

impl Film<'_> {
    fn crouch(&mut self) {
        self.turn(0.9);
        self.locomotion().set_stance("crouch");
        self.photo_after(8);
        self.photo_after(30);
        for (velocity, yaw) in [(Vec3::z(), 1.3), (-Vec3::z(), 1.3), (Vec3::x(), 0.2)] {
            self.turn(yaw);
            self.walk(velocity * 0.9);
            self.photo_after(40);
            self.photo_after(14);
        }
    }

    fn rifle(&mut self) {
        self.world.wear(self.character, RIFLE);
        self.turn(0.0);
        self.photo_after(1);
        self.turn(-1.2);
        self.photo_after(1);
        self.walk(Vec3::z() * 5.5);
        self.photo_after(40);
        self.walk(Vec3::zeros());
        for (aim, yaw) in [
            (Vec3::z(), 1.3),
            (Vec3::z(), -1.3),
            (Vec3::new(0.3, 0.8, 1.0), 0.8),
        ] {
            self.turn(yaw);
            self.aim(Some(aim));
            self.photo_after(30);
        }
        self.locomotion().set_stance("crouch");
        self.aim(Some(Vec3::z()));
        self.photo_after(40);
        self.aim(None);
        self.photo_after(40);
    }

    fn grips(&mut self) {
        self.world.wear(self.character, RIFLE);
        for (aim, yaw) in [
            (Some(Vec3::z()), 1.5),
            (Some(Vec3::z()), -1.5),
            (Some(Vec3::z()), 0.2),
            (None, 0.3),
            (None, -1.0),
        ] {
            self.turn(yaw);
            self.aim(aim);
            self.close_up_after(30, "LeftHand", 0.8);
        }
        self.take_greatsword();
        for yaw in [0.0, 1.3, -1.3] {
            self.turn(yaw);
            self.close_up_after(1, "LeftHand", 0.8);
        }
    }

    fn roll(&mut self) {
        self.world.wear(self.character, RIFLE);
        self.turn(1.4);
        self.clips().start(Play::once("library:roll").in_place());
        for _ in 0..COLUMNS {
            self.photo_after(10);
        }
    }

    fn combo(&mut self) {
        self.take_greatsword();
        self.turn(0.7);
        self.photo_after(1);
        for (clip, intervals) in [
            ("sword_1", &[16, 9][..]),
            ("sword_2", &[16, 9]),
            ("sword_3", &[20, 10, 8]),
        ] {
            self.clips().start(Play::once(clip).in_place());
            for &ticks in intervals {
                self.photo_after(ticks);
            }
            self.world.run(5);
        }
    }

    fn holsters(&mut self) {
        let slot = Slot::named("Weapon");
        self.world.manager(self.character).put_away(slot.clone());
        let mut on_hip = Outfit::new(slot.clone());
        *on_hip.holster = Holster::Hip;
        let sabre = self.world.prefab(
            "sabre.rgs",
            "data/characters/shared/weapon/sword.glb",
            on_hip,
        );
        let items: [ItemRef; 4] = [
            "sword".into(),
            "cork_gun".into(),
            "blaster".into(),
            sabre.into(),
        ];
        for (item, side_yaw) in items.into_iter().zip([1.5, 1.5, 1.5, -1.5]) {
            self.world.equip(self.character, slot.clone(), item);
            for yaw in [3.0, side_yaw] {
                self.turn(yaw);
                self.photo_after(1);
            }
        }
    }

    fn face(&mut self) {
        self.turn(0.0);
        for point in [
            Vec3::new(3.0, 1.6, 1.0),
            Vec3::new(-1.0, 3.0, 1.5),
            Vec3::new(-0.5, 0.8, 1.0),
        ] {
            self.clips().look_at(Some(point));
            self.close_up_after(40, "Head", 0.7);
        }
        self.clips().look_at(None);
        for expression in ["blink", "happy", "angry", "sad", "aa"] {
            self.clips().clear_expressions();
            self.clips().set_expression(expression, 1.0);
            self.close_up_after(30, "Head", 0.45);
        }
    }

    fn take_greatsword(&mut self) {
        let slot = Slot::named("Weapon");
        let mut outfit = Outfit::new(slot.clone());
        // The sword lies askew in the fist, and so does the line of its hilt.
        *outfit.second_grip = SecondGrip::at(Vec3::new(0.0, -0.075, -0.05));
        let sword = self.world.prefab(
            "greatsword.rgs",
            "data/characters/shared/weapon/sword.glb",
            outfit,
        );
        self.world.equip(self.character, slot, sword);
    }

    fn locomotion(&mut self) -> &mut Locomotion {
        self.world.script(self.character)
    }

    fn clips(&mut self) -> &mut ClipPlayer {
        self.world.script(self.character)
    }

    /// Turns the character, and waits until its feet have followed.
    fn turn(&mut self, yaw: f32) {
        self.yaw = yaw;
        set_rotation(self.world, self.character, Quat::new(Vec3::y() * yaw));
        self.world.run(60);
    }

    /// Has it walk on the spot, at a velocity in its own space.
    fn walk(&mut self, velocity: Vec3) {
        let in_world = Quat::new(Vec3::y() * self.yaw) * velocity;
        self.locomotion().set_velocity(Some(in_world));
    }

    /// Has it aim along a direction in its own space.
    fn aim(&mut self, direction: Option<Vec3>) {
        let rotation = Quat::new(Vec3::y() * self.yaw);
        self.locomotion()
            .set_aim(direction.map(|direction| rotation * direction));
    }

    fn photo_after(&mut self, ticks: usize) {
        self.world.run(ticks);
        let width = 2.1;
        self.cells
            .push(thumbnail(self.world, Vec3::y() * 0.98, width, CELL_PIXELS));
    }

    /// Takes a photo `width` metres wide, round a point just above a bone's joint.
    fn close_up_after(&mut self, ticks: usize, bone: &str, width: f32) {
        self.world.run(ticks);
        let joint = self.world.position(self.character, bone);
        let centre = Vec3::new(joint.x, joint.y + 0.07, 0.0);
        self.cells
            .push(thumbnail(self.world, centre, width, CELL_PIXELS));
    }
}
