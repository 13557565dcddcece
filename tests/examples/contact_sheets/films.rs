//! Filmstrips of hits and deaths.
//!
//! A posture is a ragdoll's recorded pose, which can be set again. Muscle is how strongly a falling
//! body clutches, buckles or braces before it goes limp.

use crate::cells::{paste_row, set_rotation, thumbnail};
use fyrox::core::math::aabb::AxisAlignedBoundingBox;
use image::RgbaImage;
use std::path::{Path, PathBuf};
use tests::prelude::*;
use tests::studio::clear_scene;

const CELL_PIXELS: u32 = 150;
const COLUMNS: u32 = 12;
/// Every body is scaled to this size, in metres.
const HEIGHT: f32 = 1.75;
/// The width of each photo, in metres.
const VIEW_WIDTH: f32 = 2.2;
/// The ticks between two frames of a fall.
const TICKS_PER_FALL_FRAME: usize = 9;
/// The height of the camera above the floor, in metres.
const CAMERA_HEIGHT: f32 = 0.95;
/// The camera's X for a body that stays on its feet, in metres. The shots push toward -X.
const STANDING_CAMERA_X: f32 = -0.2;
/// What can be filmed. `leg` is a flinch at the thigh, `arm` a limp arm, and `clip` a death that
/// plays a clip. `lie` shows twelve corpses from above.
const ACTION_KINDS: [&str; 9] = [
    "flinch", "leg", "stumble", "arm", "shot", "knock", "kill", "clip", "lie",
];

/// The hits that the actions are made of.
struct Shots {
    chest: Shot,
    thigh: Shot,
    hard_to_chest: Shot,
}

/// Accepts an action from the command line if it is one of [`ACTION_KINDS`]. It may end in a seed,
/// and `limp-` before it takes the muscle away, as in `limp-shot3`.
pub fn check_action(action: &str) -> Result<String, String> {
    if ACTION_KINDS.contains(&kind_of(action)) {
        Ok(action.into())
    } else {
        Err(format!("use one of {}", ACTION_KINDS.join(", ")))
    }
}

/// Returns an action without its `limp-` and its seed.
fn kind_of(action: &str) -> &str {
    action
        .trim_start_matches("limp-")
        .trim_end_matches(char::is_numeric)
}

/// Draws a row for each body and each action. The actions must have passed [`check_action`].
pub fn draw(world: &mut World, bodies: &[PathBuf], actions: &[String]) -> RgbaImage {
    let rows = (bodies.len() * actions.len()) as u32;
    let mut sheet = RgbaImage::new(COLUMNS * CELL_PIXELS, rows * CELL_PIXELS);
    let mut row = 0;
    for body in bodies {
        for action in actions {
            paste_row(&mut sheet, row, &film(world, body, action));
            row += 1;
        }
    }
    sheet
}

/// Takes the photos of one row, and prints the ragdoll's problems.
fn film(world: &mut World, body: &Path, action: &str) -> Vec<RgbaImage> {
    let kind = kind_of(action);
    let seed: u64 = action
        .trim_start_matches(|letter: char| !letter.is_numeric())
        .parse()
        .unwrap_or(1);
    let character = add_standing(world, body, seed);
    *world.ragdoll(character).muscle = if action.starts_with("limp-") {
        0.0
    } else {
        1.0
    };

    let shots = aim_shots(world, character);
    start_action(world.ragdoll(character), kind, &shots);

    // A photo steps the physics, which would tear a ragdoll. So a fall is recorded first, and its
    // postures are then shown one by one.
    let falls = !["flinch", "leg", "stumble", "arm"].contains(&kind);
    let postures = if falls {
        record_fall(world, character, kind, shots.chest)
    } else {
        Vec::new()
    };

    let mut cells = Vec::new();
    for column in 0..COLUMNS {
        if let Some(posture) = postures.get(column as usize) {
            // A posture is in world space, so it needs no turn of the character's node. For `lie`,
            // this also undoes the previous column's tip toward the camera.
            set_rotation(world, character, Quat::identity());
            world.ragdoll(character).set_posture(posture.clone());
        }
        let is_brief = kind == "flinch" || kind == "leg";
        world.run(if is_brief { 1 } else { 4 });
        if kind == "lie" {
            // The corpse is tipped toward the camera, to be seen from above.
            set_rotation(world, character, Quat::new(Vec3::x() * 0.9));
        }

        let mut centre = world.controller(character).centre(world.graph());
        if kind != "lie" {
            // The camera keeps its height, and moves sideways only to follow a fall.
            let x = if falls { centre.x } else { STANDING_CAMERA_X };
            centre = Vec3::new(x, CAMERA_HEIGHT, centre.z);
        }
        cells.push(thumbnail(world, centre, VIEW_WIDTH, CELL_PIXELS));
    }

    for problem in world.controller(character).problems() {
        println!("{body:?}: {problem}");
    }
    cells
}

/// Aims at a human's chest and thigh, or else at the thickest limb.
fn aim_shots(world: &mut World, character: Handle<Node>) -> Shots {
    let mut limbs = world.limb_capsules(character);
    limbs.sort_by(|a, b| b.radius.total_cmp(&a.radius));
    let is_human = world.skeleton(character).rig.humanoid.is_complete();
    let aim = |bone: &str, newton_seconds: f32| {
        // The shots come from the right of the picture, and a little from the camera.
        let impulse = Vec3::new(-0.95, 0.0, -0.3) * newton_seconds;
        if is_human {
            world.shot_at_bone(character, bone, impulse)
        } else {
            Shot {
                point: limbs[0].centre(),
                impulse,
            }
        }
    };
    Shots {
        chest: aim("Chest", 45.0),
        thigh: aim("RightThigh", 60.0),
        hard_to_chest: aim("Chest", 120.0),
    }
}

fn start_action(ragdoll: &mut RagdollController, kind: &str, shots: &Shots) {
    match kind {
        "flinch" => ragdoll.flinch(shots.chest),
        "leg" => ragdoll.flinch(shots.thigh),
        "stumble" => ragdoll.stumble(shots.hard_to_chest),
        // A strength of 0 makes the arm hang limp.
        "arm" => ragdoll
            .strengths
            .push(LimbStrength::new("RightUpperArm", 0.0)),
        "shot" => ragdoll.shoot(Shot {
            impulse: shots.chest.impulse / 2.0,
            ..shots.chest
        }),
        "knock" => ragdoll.knock_down(Shot {
            impulse: -shots.hard_to_chest.impulse,
            ..shots.hard_to_chest
        }),
        "kill" | "clip" | "lie" => {
            *ragdoll.death_clip = if kind == "clip" {
                "Death01".into()
            } else {
                String::new()
            };
            ragdoll.kill();
        }
        _ => panic!("there is no action called {kind}"),
    }
}

/// Records a posture for each column; the last is the one at rest. For `lie`, each is the end of a
/// separate fall, with the shot coming from another direction.
fn record_fall(world: &mut World, character: Handle<Node>, kind: &str, shot: Shot) -> Vec<Posture> {
    let mut postures = Vec::new();
    for column in 0..COLUMNS {
        world.run(TICKS_PER_FALL_FRAME);
        if column == COLUMNS - 1 || kind == "lie" {
            // A ragdoll freezes once it has come to rest.
            world.run_until_frozen(character);
        }
        postures.push(world.controller(character).posture(world.graph()).unwrap());

        if kind == "lie" {
            world.ragdoll(character).reset();
            world.run(5);
            let impulse = Quat::new(Vec3::y() * column as f32) * shot.impulse * 2.0;
            world.ragdoll(character).shoot(Shot { impulse, ..shot });
        }
    }
    postures
}

/// Starts a new scene with the body on a floor. It is as large as a human, and is turned so that
/// it is seen from its right and ahead.
fn add_standing(world: &mut World, body: &Path, seed: u64) -> Handle<Node> {
    clear_scene(world);
    let floor_thickness = 2.0;
    world.add_floor(floor_thickness);
    let character = world.add_ragdoll_character(body, Seed(seed));
    if world.skeleton(character).rig.humanoid.is_complete() {
        let mut locomotion = Locomotion::default();
        *locomotion.height = HEIGHT;
        world.add(character, locomotion);
    } else {
        world.stop_clips(character);
        world.run(2);
        let bounds = AxisAlignedBoundingBox::from_points(&world.vertices(character));
        let scale = HEIGHT / (bounds.max - bounds.min).max();
        let transform = world.graph_mut()[character].local_transform_mut();
        transform
            .set_scale(Vec3::repeat(scale))
            .set_position(Vec3::y() * -bounds.min.y * scale);
    }
    set_rotation(world, character, Quat::new(Vec3::y() * 1.1));
    world.run(30);
    character
}
