//! Seeded random play under a budget that packs all that it can.
//!
//! A body is packed when one node draws it, and its bones and meshes are out of the scene. The
//! `CrowdBudget` here packs corpses after 0.1 s, and the living while they look small or are not
//! among the nearest two.

use super::waiting::world_with_camera_and_budget;
use tests::prelude::*;

/// Does one of twelve things at random to the character, the camera or the scene.
fn act_at_random(
    world: &mut World,
    character: Handle<Node>,
    camera: Handle<Node>,
    random: &mut StdRng,
) {
    let shot = Shot {
        point: world.controller(character).centre(world.graph()),
        impulse: Vec3::x() * 80.0,
    };

    match random.gen_range(0..12) {
        0 => world.ragdoll(character).shoot(shot),
        1 => world.ragdoll(character).stumble(shot),
        2 => world.ragdoll(character).get_up(),
        3 => world.ragdoll(character).reset(),
        4 => world.ragdoll(character).freeze_now(),
        5 => world.manager(character).next(Slot::Pants),
        6 => world.manager(character).next_character(),
        7 => world
            .script::<ClipPlayer>(character)
            .start(Play::once("run")),
        // Asking for the limbs' shapes counts as a use of the character.
        8 => _ = world.controller(character).limb_shapes(world.graph()),
        // Waking lets a frozen corpse fall again.
        9 => world.ragdoll(character).wake(),
        10 => {
            // The crowd stands at a Z of 80, so it is far ahead, near, or behind the camera.
            let eye = Vec3::new(0.0, 1.7, *[0.0, 75.0, 200.0].choose(random).unwrap());
            world.graph_mut()[camera]
                .local_transform_mut()
                .set_position(eye);
        }
        _ if random.gen_bool(0.2) => {
            world.save_and_load();
            world.wait_for_files();
        }
        _ => unpack(world.graph_mut(), character),
    }
}

#[test]
fn no_sequence_of_calls_loses_a_body_or_leaves_a_node() {
    for seed in 0..4 {
        let (mut world, camera, budget) = world_with_camera_and_budget();
        let random = &mut StdRng::seed_from_u64(seed);
        let settings = world.script::<CrowdBudget>(budget);
        *settings.pack_after = 0.1;
        // The size is a fraction of the screen's height.
        *settings.pack_below_size = 0.06;
        *settings.max_animated = 2;
        let nodes = world.node_count();
        let crowd = [0.0, 20.0, 40.0].map(|x| {
            let character = world.add_character_with_springs(DOLL, "hair=ponytail; cloth=hoodie");
            world.place(character, Vec3::new(x, 0.0, 80.0));
            character
        });
        let mut times_packed = 0;
        for step in 0..150 {
            let character = *crowd.choose(random).unwrap();
            act_at_random(&mut world, character, camera, random);
            world.run(*[1, 3, 70].choose(random).unwrap());
            for character in crowd {
                // This waits until the character wears what it was asked to.
                world.settle(character);
                let drawn = world.draw_calls(character).concat();
                let centre = world.controller(character).centre(world.graph());
                // A whole doll has over 2,000 vertices, all within 2.5 m of its centre.
                let is_whole =
                    drawn.len() > 2000 && drawn.iter().all(|vertex| (vertex - centre).norm() < 2.5);
                assert!(is_whole, "seed {seed}, step {step}");
                assert_eq!(
                    dollworks::tooling::problems(world.graph(), character),
                    [],
                    "seed {seed}, step {step}"
                );
                if is_packed(world.graph(), character) {
                    times_packed += 1;
                }
            }
        }
        // Of the 450 checks, enough must have found a packed body to prove anything.
        assert!(times_packed > 50, "{times_packed}");

        for character in crowd {
            world.graph_mut().remove_node(character);
        }
        world.run(5);
        assert_eq!(world.node_count(), nodes);
    }
}
