//! Tests of living characters that are packed while they are far away.
//!
//! A body is packed when one node draws it, and its bones and meshes are out of the scene. A
//! `CrowdBudget` packs those under `pack_below_size` of the screen's height, and 0.06 is a human at
//! about 26 m. A plain twin is the same character in a scene with no budget.

use super::{
    hit_zones,
    waiting::{
        CAMERA_POSITION, add_unbudgeted_walking_doll, add_walking_doll,
        world_with_camera_and_budget,
    },
    world_with_floor,
};
use fyrox::scene::{base::BaseBuilder, pivot::PivotBuilder};
use tests::prelude::*;

/// A position at which a walker looks small enough to be packed.
const FAR: Vec3 = Vec3::new(0.0, 0.0, 60.0);

/// A packed walker and its plain twin, with the camera's node.
struct Twins {
    /// The world with a budget, then the plain one.
    worlds: [World; 2],
    /// The walker in each world.
    walkers: [Handle<Node>; 2],
    camera: Handle<Node>,
}

impl Twins {
    fn new() -> Self {
        let (mut budgeted, camera, budget) = world_with_camera_and_budget();
        let mut plain = world_with_floor();
        *budgeted.script::<CrowdBudget>(budget).pack_below_size = 0.06;
        let walkers = [
            add_walking_doll(&mut budgeted, FAR),
            add_unbudgeted_walking_doll(&mut plain, FAR),
        ];
        let mut twins = Self {
            worlds: [budgeted, plain],
            walkers,
            camera,
        };
        twins.each(|world, walker| {
            world.dress(walker, &["ponytail", "hoodie", "jeans", "sneakers"]);
            world.script::<ClipPlayer>(walker).play("run");
            world.run(130);
        });
        assert!(twins.is_packed());
        twins
    }

    /// Does the same to both twins.
    fn each(&mut self, act: impl Fn(&mut World, Handle<Node>)) {
        for (world, walker) in self.worlds.iter_mut().zip(self.walkers) {
            act(world, walker);
        }
    }

    fn is_packed(&self) -> bool {
        is_packed(self.worlds[0].graph(), self.walkers[0])
    }

    /// The largest distance between the vertices that are drawn of the two, in metres.
    fn apart(&self) -> f32 {
        let [budgeted, plain] =
            [0, 1].map(|side| self.worlds[side].draw_calls(self.walkers[side]).concat());
        assert_eq!(budgeted.len(), plain.len());
        cloud_distance(&budgeted, &plain)
    }

    /// Moves both sideways for 12 ticks, and counts the ticks in which they are drawn alike.
    fn ticks_alike(&mut self) -> usize {
        let mut alike = 0;
        for _ in 0..12 {
            self.each(|world, walker| {
                world.graph_mut()[walker]
                    .local_transform_mut()
                    .offset(Vec3::x() * 0.05);
                world.run(1)
            });
            if self.apart() < 1e-3 {
                alike += 1;
            }
        }
        alike
    }
}

#[test]
fn it_goes_on_moving_and_is_unpacked_when_it_is_near() {
    let mut twins = Twins::new();
    // The character, its model's root and the node that draws it are among the few nodes left.
    assert_eq!(
        twins.worlds[0]
            .graph()
            .traverse_iter(twins.walkers[0])
            .count(),
        4
    );
    // A far character is animated only every few ticks, and only then is it drawn like its twin.
    assert!((2..=4).contains(&twins.ticks_alike()) && twins.is_packed());
    twins.worlds[0].graph_mut()[twins.camera]
        .local_transform_mut()
        .set_position(CAMERA_POSITION + FAR - Vec3::z() * 5.0);
    assert_eq!(twins.ticks_alike(), 12);
    assert!(!twins.is_packed());
}

#[test]
fn only_as_many_as_are_animated_stay_unpacked() {
    let (mut world, _, budget) = world_with_camera_and_budget();
    *world.script::<CrowdBudget>(budget).pack_below_size = 0.06;
    let walkers = [9.0, 3.0, 12.0, 5.0].map(|z| add_walking_doll(&mut world, Vec3::z() * z));

    // 0 means no limit. With a limit of 2, only the two nearest stay unpacked.
    for (max_animated, packed) in [
        (0, [false; 4]),
        (2, [true, false, true, false]),
        (0, [false; 4]),
    ] {
        *world.script::<CrowdBudget>(budget).max_animated = max_animated;
        world.run(70);
        assert_eq!(
            walkers.map(|walker| is_packed(world.graph(), walker)),
            packed,
            "{max_animated}"
        );
    }
}

#[test]
fn it_is_hit_where_a_plain_one_is_and_falls_from_there() {
    // Each pass ends at another point between two of its animated ticks.
    for ticks in 0..3 {
        let mut twins = Twins::new();
        twins.each(|world, walker| {
            world.ragdoll(walker).flinch(Shot {
                point: FAR + Vec3::y() * 1.2,
                impulse: Vec3::z() * 60.0,
            });
            for _ in 0..8 + ticks {
                world.graph_mut()[walker]
                    .local_transform_mut()
                    .offset(Vec3::z() * 3.0 * TICK);
                world.run(1);
            }
        });
        assert!(twins.is_packed());
        // `hit_zones` gives the ends of each limb's capsule, in the world.
        let [budgeted, plain] =
            [0, 1].map(|side| hit_zones(&twins.worlds[side], twins.walkers[side]));
        assert!(max_pairwise_gap(&budgeted, &plain) < 1e-3);

        twins.each(|world, walker| {
            world.ragdoll(walker).kill_with(Blast {
                strength: 0.0,
                ..Blast::default()
            });
            world.run(1);
        });
        assert!(!twins.is_packed() && twins.apart() < 1e-3);
        let centre = |twins: &Twins| {
            twins.worlds[0]
                .controller(twins.walkers[0])
                .centre(twins.worlds[0].graph())
        };
        let before = centre(&twins);
        twins.worlds[0].run(6);
        // Six ticks at 3 m/s make 0.3 m.
        assert!(
            (0.2..0.4).contains(&(centre(&twins) - before).z),
            "it keeps its speed"
        );
    }
}

#[test]
fn it_changes_its_clothes_and_its_clip() {
    let mut twins = Twins::new();
    twins.each(|world, walker| {
        world.equip(walker, Slot::Cloth, "blazer");
        world.script::<ClipPlayer>(walker).play("walk");
        world.run(70);
        assert_eq!(dollworks::tooling::problems(world.graph(), walker), []);
    });

    assert!(twins.is_packed() && twins.ticks_alike() >= 2);
}

#[test]
fn it_is_unpacked_for_an_attachment_and_when_the_budget_goes() {
    let mut twins = Twins::new();
    let walker = twins.walkers[0];
    let world = &mut twins.worlds[0];
    // By default, an attachment follows the right hand of the character that it is under.
    let thing = PivotBuilder::new(BaseBuilder::new().with_script(BoneAttachment::default()))
        .build(world.graph_mut());
    world.graph_mut().link_nodes(thing, walker);
    world.run(90);
    assert!(
        (world.graph()[thing].global_position() - world.position(walker, "RightHand")).norm()
            < 1e-4
    );

    let mut twins = Twins::new();
    let graph = twins.worlds[0].graph_mut();
    let (budget, _) = graph
        .find_first_by_script::<CrowdBudget>(graph.get_root())
        .unwrap();
    graph.remove_node(budget);
    assert!(twins.ticks_alike() >= 10 && !twins.is_packed());
}

#[test]
fn a_saved_one_walks_on_in_its_clothes() {
    let mut twins = Twins::new();
    twins.each(|world, walker| {
        world.save_and_load();
        world.wait_for_files();
        world.settle(walker);
        world.script::<ClipPlayer>(walker).play("walk");
        world.run(130);
        assert_eq!(dollworks::tooling::problems(world.graph(), walker), []);
    });

    assert!(twins.is_packed() && twins.ticks_alike() >= 2);
}

#[test]
fn a_parked_body_is_packed_too_and_comes_back() {
    let mut twins = Twins::new();
    // After a change of body, the first one is parked: it stays under the character, disabled.
    let nodes = twins.worlds[0].node_count();
    let change = |twins: &mut Twins, body| {
        twins.each(|world, walker| {
            world.manager(walker).set_character(body);
            world.settle(walker);
            world.script::<ClipPlayer>(walker).play("run");
            world.run(130);
        });
        assert!(
            twins.is_packed() && twins.apart() < 0.5,
            "{body}: {}",
            twins.apart()
        );
    };

    change(&mut twins, "burly");
    assert!(
        twins.worlds[0].node_count() <= nodes + 3,
        "{nodes} became {}",
        twins.worlds[0].node_count()
    );
    twins.worlds[0].save_and_load();
    change(&mut twins, "doll");
    assert_eq!(twins.worlds[0].node_count(), nodes);
}
