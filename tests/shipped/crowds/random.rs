//! Seeded random play under a budget that packs all that it can.

use super::waiting::watched;
use tests::prelude::*;

#[test]
fn no_sequence_of_calls_loses_a_body_or_leaves_a_node() {
    for seed in 0..4 {
        let ((mut world, camera, budget), random) = (watched(), &mut StdRng::seed_from_u64(seed));
        let settings = world.script::<CrowdBudget>(budget);
        (
            *settings.pack_after,
            *settings.pack_below_size,
            *settings.max_animated,
        ) = (0.1, 0.06, 2);
        let nodes = world.node_count();
        let crowd = [0.0, 20.0, 40.0].map(|x| {
            let character = world.swinger(DOLL, "hair=ponytail; cloth=hoodie");
            world.place(character, Vec3::new(x, 0.0, 80.0));
            character
        });
        let mut packed = 0;
        for step in 0..150 {
            let own = *crowd.choose(random).unwrap();
            let point = world.controller(own).centre(world.graph());
            let shot = Shot {
                point,
                impulse: Vec3::x() * 80.0,
            };
            match random.gen_range(0..12) {
                0 => world.ragdoll(own).shoot(shot),
                1 => world.ragdoll(own).stumble(shot),
                2 => world.ragdoll(own).get_up(),
                3 => world.ragdoll(own).reset(),
                4 => world.ragdoll(own).freeze_now(),
                5 => world.manager(own).next(Slot::Pants),
                6 => world.manager(own).next_character(),
                7 => world.script::<ClipPlayer>(own).start(Play::once("run")),
                8 => _ = world.controller(own).limb_shapes(world.graph()),
                9 => world.ragdoll(own).wake(),
                10 => {
                    let eye = Vec3::new(0.0, 1.7, *[0.0, 75.0, 200.0].choose(random).unwrap());
                    world.graph_mut()[camera]
                        .local_transform_mut()
                        .set_position(eye);
                }
                _ if random.gen_bool(0.2) => {
                    world.save_and_load();
                    world.wait_for_files();
                }
                _ => unpack(world.graph_mut(), own),
            }
            world.run(*[1, 3, 70].choose(random).unwrap());
            for own in crowd {
                world.settle(own);
                let (drawn, centre) = (
                    world.draw_calls(own).concat(),
                    world.controller(own).centre(world.graph()),
                );
                let is_whole =
                    drawn.len() > 2000 && drawn.iter().all(|vertex| (vertex - centre).norm() < 2.5);
                assert!(is_whole, "seed {seed}, step {step}");
                assert_eq!(
                    dollworks::scripts::problems(world.graph(), own),
                    [],
                    "seed {seed}, step {step}"
                );
                packed += usize::from(is_packed(world.graph(), own));
            }
        }
        assert!(packed > 50, "{packed}");
        crowd
            .into_iter()
            .for_each(|own| world.graph_mut().remove_node(own));
        world.run(5);
        assert_eq!(world.node_count(), nodes);
    }
}
