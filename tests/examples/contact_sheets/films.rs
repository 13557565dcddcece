//! Filmstrips of hits and deaths.

use image::{RgbaImage, imageops};
use std::path::PathBuf;
use tests::prelude::*;
use tests::studio::{View, clear, photo};

const CELL: u32 = 150;
const COLUMNS: u32 = 12;

/// A row for each body and each word: `flinch`, `leg`, `stumble`, `arm`, `shot`, `knock`, `kill`, `clip` or `lie`. A word may end
/// in a seed, and `limp-` before it takes the muscle away. `lie` shows twelve corpses from above.
pub fn draw(world: &mut World, bodies: &[PathBuf], words: &[String]) -> RgbaImage {
    let mut sheet = RgbaImage::new(COLUMNS * CELL, (bodies.len() * words.len()) as u32 * CELL);
    for (row, (body, word)) in (0..).zip(
        bodies
            .iter()
            .flat_map(|body| words.iter().map(move |word| (body, word))),
    ) {
        let kind = word
            .trim_start_matches("limp-")
            .trim_end_matches(char::is_numeric);
        let character = stand(
            world,
            body,
            word.trim_start_matches(|own: char| !own.is_numeric())
                .parse()
                .unwrap_or(1),
        );
        *world.ragdoll(character).muscle = f32::from(!word.starts_with("limp-"));
        let mut limbs = world.limbs(character);
        limbs.sort_by(|a, b| b.radius.total_cmp(&a.radius));
        let is_human = world.skeleton(character).rig.humanoid.is_complete();
        let shot = |world: &World, bone, push: f32| {
            let impulse = Vec3::new(-0.95, 0.0, -0.3) * push;
            if is_human {
                world.shot(character, bone, impulse)
            } else {
                Shot {
                    point: limbs[0].centre(),
                    impulse,
                }
            }
        };
        let [chest, thigh, hard] = [("Chest", 45.0), ("RightThigh", 60.0), ("Chest", 120.0)]
            .map(|(bone, push)| shot(world, bone, push));
        let ragdoll = world.ragdoll(character);
        match kind {
            "flinch" => ragdoll.flinch(chest),
            "leg" => ragdoll.flinch(thigh),
            "stumble" => ragdoll.stumble(hard),
            "arm" => ragdoll
                .strengths
                .push(LimbStrength::new("RightUpperArm", 0.0)),
            "shot" => ragdoll.shoot(Shot {
                impulse: chest.impulse / 2.0,
                ..chest
            }),
            "knock" => ragdoll.knock_down(Shot {
                impulse: -hard.impulse,
                ..hard
            }),
            _ => {
                *ragdoll.death_clip = if kind == "clip" {
                    "Death01".into()
                } else {
                    String::new()
                };
                ragdoll.kill();
            }
        }
        let falls = !["flinch", "leg", "stumble", "arm"].contains(&kind);
        // A photo steps the physics, which would tear a ragdoll. So its fall is recorded first.
        let record = |column| {
            world.run(9);
            if column == COLUMNS - 1 || kind == "lie" {
                world.run_until_frozen(character);
            }
            let posture = world.controller(character).posture(world.graph()).unwrap();
            if kind == "lie" {
                world.ragdoll(character).reset();
                world.run(5);
                let impulse = Quat::new(Vec3::y() * column as f32) * chest.impulse * 2.0;
                world.ragdoll(character).shoot(Shot { impulse, ..chest });
            }
            posture
        };
        let postures: Vec<_> = (0..COLUMNS * u32::from(falls)).map(record).collect();
        for column in 0..COLUMNS {
            if let Some(posture) = postures.get(column as usize) {
                world.graph_mut()[character]
                    .local_transform_mut()
                    .set_rotation(Quat::identity());
                world.ragdoll(character).set_posture(posture.clone());
            }
            world.run(if kind == "flinch" || kind == "leg" {
                1
            } else {
                4
            });
            if kind == "lie" {
                world.graph_mut()[character]
                    .local_transform_mut()
                    .set_rotation(Quat::new(Vec3::x() * 0.9));
            }
            let mut centre = world.controller(character).centre(world.graph());
            if kind != "lie" {
                centre = Vec3::new(if falls { centre.x } else { -0.2 }, 0.95, centre.z);
            }
            let cell = imageops::thumbnail(
                &photo(
                    world,
                    View {
                        centre,
                        width: 2.2,
                        side: 1.0,
                    },
                )
                .image,
                CELL,
                CELL,
            );
            imageops::replace(
                &mut sheet,
                &cell,
                (column * CELL).into(),
                (row * CELL).into(),
            );
        }
        world
            .controller(character)
            .problems()
            .iter()
            .for_each(|problem| println!("{body:?}: {problem}"));
    }
    sheet
}

/// As large as a human, and seen from its right and ahead.
fn stand(world: &mut World, body: &PathBuf, seed: u64) -> Handle<Node> {
    clear(world);
    world.add_floor(2.0);
    let character = world.lifelike(body, seed);
    if world.skeleton(character).rig.humanoid.is_complete() {
        let mut locomotion = Locomotion::default();
        *locomotion.height = 1.75;
        world.add(character, locomotion);
    } else {
        world.stop_clips(character);
        world.run(2);
        let bounds = fyrox::core::math::aabb::AxisAlignedBoundingBox::from_points(
            &world.vertices(character),
        );
        let scale = 1.75 / (bounds.max - bounds.min).max();
        let transform = world.graph_mut()[character].local_transform_mut();
        transform
            .set_scale(Vec3::repeat(scale))
            .set_position(Vec3::y() * -bounds.min.y * scale);
    }
    world.graph_mut()[character]
        .local_transform_mut()
        .set_rotation(Quat::new(Vec3::y() * 1.1));
    world.run(30);
    character
}
