//! Random sequences of every public call, and of the engine's own, leave no orphan, invisible frame or stuck
//! state. `OPERATIONS=100000` plays more of them.

use fyrox::scene::{
    base::BaseBuilder,
    collider::{Collider, ColliderBuilder, ColliderShape},
    joint::Joint,
    pivot::PivotBuilder,
    rigidbody::RigidBodyBuilder,
};
use tests::prelude::*;

const IN_A_GAME: usize = 250;
const MOST_CHARACTERS: usize = 4;

struct Member {
    node: Handle<Node>,
    /// Whether it has been seen since it was made, copied or loaded. Until then it hides, and is not naked.
    was_seen: bool,
}

struct Game {
    world: World,
    random: StdRng,
    members: Vec<Member>,
    /// Plain nodes that were linked under bones, and things that were let go.
    trinkets: Vec<Handle<Node>>,
    /// A node that characters can be linked under.
    cart: Handle<Node>,
    keeper: Handle<Node>,
    nodes_at_start: usize,
}

impl Game {
    fn new(seed: u64) -> Self {
        let (mut world, mut budget) = (World::with_floor(), RagdollBudget::default());
        (*budget.max_falling, *budget.max_corpses) = (seed as u32 % 3, (seed as u32 / 3) % 4);
        *budget.old_corpse = if seed.is_multiple_of(2) {
            OldCorpse::Disable
        } else {
            OldCorpse::Remove
        };
        let cart = PivotBuilder::new(BaseBuilder::new())
            .build(world.graph_mut())
            .to_base();
        let keeper = world.listen();
        world.add(keeper, budget);
        let (nodes_at_start, random) = (world.node_count(), StdRng::seed_from_u64(seed));
        Self {
            world,
            random,
            members: Vec::new(),
            trinkets: Vec::new(),
            cart,
            keeper,
            nodes_at_start,
        }
    }

    fn vector(&mut self, size: f32) -> Vec3 {
        Vec3::from_fn(|_, _| self.random.gen_range(-size..size))
    }

    fn spawn(&mut self) {
        let mut node = self.world.character(DOLL);
        if self.random.gen_bool(0.3) {
            let shape = ColliderShape::capsule(Vec3::y() * 0.3, Vec3::y() * 1.4, 0.3);
            let collider = ColliderBuilder::new(BaseBuilder::new())
                .with_shape(shape)
                .build(self.world.graph_mut());
            let base = BaseBuilder::new().with_child(collider).with_child(node);
            node = RigidBodyBuilder::new(base)
                .with_locked_rotations(true)
                .build(self.world.graph_mut())
                .to_base();
        }
        let (mut ragdoll, mut manager) =
            (RagdollController::default(), EquipmentManager::default());
        *ragdoll.seed = self.random.gen_range(1..u64::MAX);
        if self.random.gen_bool(0.5) {
            *ragdoll.limbs = fit_limbs(&self.world.skeleton(node).rig, 70.0).unwrap();
        }
        manager.randomize(self.random.r#gen(), Some("doll"));
        if self.random.gen_bool(0.5) {
            self.world.add(node, ragdoll);
            self.world.add(node, manager);
        } else {
            self.world.add(node, manager);
            self.world.add(node, ragdoll);
        }
        self.world.add(node, ClipPlayer::default());
        self.members.push(Member {
            node,
            was_seen: false,
        });
    }

    fn dress(&mut self, node: Handle<Node>) {
        use EquipmentMessage::*;
        let slot = Slot::DEFAULTS.choose(&mut self.random).unwrap().clone();
        let name = |names: &[&str], random: &mut StdRng| names.choose(random).unwrap().to_string();
        let request = match self.random.gen_range(0..16) {
            0 => Equip(
                slot,
                name(
                    &["bob", "hoodie", "jeans", "sneakers", "nothing"],
                    &mut self.random,
                )
                .as_str()
                .into(),
            ),
            1 => Unequip(slot),
            2 => Next(slot),
            3 => Previous(slot),
            4 => SetVariant(slot, name(&["", "forest", "nothing"], &mut self.random)),
            5 => NextVariant(slot),
            6 => SetCharacter(name(&["doll", "burly", "nobody"], &mut self.random)),
            7 => NextCharacter,
            8 => PreviousCharacter,
            9 => ApplyLook(
                name(
                    &["doll; hair=bob", "burly", "cloth=hoodie"],
                    &mut self.random,
                )
                .parse()
                .unwrap(),
            ),
            10 => Randomize(self.random.r#gen(), None),
            11 => Refresh,
            12 => SetShape(BodyShape::default().with(
                &name(
                    &["weight", "height", "head", "tone", "nothing"],
                    &mut self.random,
                ),
                self.random.gen_range(-2..4) * 50,
            )),
            13 => return *self.world.manager(node).tailor ^= true,
            14 => return *self.world.manager(node).combine ^= true,
            _ => return *self.world.manager(node).hide_skin ^= true,
        };
        println!("{node}: {request:?}");
        if self.random.gen_bool(0.5) {
            self.world.send(node, request)
        } else {
            self.world.manager(node).request(request)
        }
    }

    fn hurt(&mut self, node: Handle<Node>) {
        let centre = self.world.graph()[node]
            .try_get_script::<RagdollController>()
            .unwrap()
            .centre(self.world.graph());
        let blast = Blast {
            point: centre + self.vector(2.0),
            strength: self.random.gen_range(0.0..12.0),
            radius: 5.0,
            lift: 0.5,
        };
        let (shot, choice) = (
            Shot {
                point: centre + self.vector(0.5),
                impulse: self.vector(100.0),
            },
            self.random.gen_range(0..10),
        );
        println!("{node}: hurt {choice}");
        let ragdoll = self.world.ragdoll(node);
        match choice {
            0 => ragdoll.kill(),
            1 => ragdoll.kill_with(blast),
            2 => ragdoll.blast(blast),
            3 => ragdoll.shoot(shot),
            4 => ragdoll.freeze_now(),
            5 => ragdoll.wake(),
            6 => ragdoll.get_up(),
            7 => ragdoll.reset(),
            8 => self.world.send(node, RagdollMessage::Kill),
            _ => blast_all(self.world.graph_mut(), blast),
        }
    }

    fn ask_and_animate(&mut self, node: Handle<Node>) {
        let (turn, clip) = (
            Quat::new(self.vector(1.0)),
            *["idle", "walk", "run"].choose(&mut self.random).unwrap(),
        );
        let graph = self.world.graph();
        let ragdoll = graph[node].try_get_script::<RagdollController>().unwrap();
        let _ = (
            ragdoll.is_face_up(graph),
            ragdoll.joint_limits(graph),
            ragdoll.limb_shapes(graph),
        );
        cast_ray_all(
            graph,
            ragdoll.centre(graph) + Vec3::y() * 3.0,
            -Vec3::y(),
            9.0,
            Handle::NONE,
        );
        dollworks::pose::edit(self.world.graph_mut(), node, move |pose| {
            pose.find("Head").map(|head| pose.turn(head, turn))
        })
        .unwrap();
        self.world.script::<ClipPlayer>(node).play(clip);
    }

    /// Parts and attachments are under their character, so they are copied and removed with it.
    fn carry(&mut self, node: Handle<Node>) {
        let is_guest = |node: &Node| {
            node.has_script::<SharedSkeleton>() || node.has_script::<BoneAttachment>()
        };
        let guests: Vec<_> = self
            .world
            .graph()
            .traverse_iter(node)
            .filter(|(_, node)| is_guest(node))
            .map(|(guest, _)| guest)
            .collect();
        let choice = self.random.gen_range(0..5);
        println!("{node}: carry {choice}");
        match (choice, guests.choose(&mut self.random)) {
            (0, _) => {
                let wings = self
                    .world
                    .spawn("data/characters/doll/back/butterfly_wings.glb");
                self.world.add(wings, SharedSkeleton::new(node));
                self.world.graph_mut().link_nodes(wings, node);
            }
            (1, _) => {
                let sword = self.world.spawn("data/characters/shared/weapon/sword.glb");
                self.world
                    .add(sword, BoneAttachment::new(node, "RightHand"));
                self.world.graph_mut().link_nodes(sword, node);
            }
            (2, Some(&guest)) if self.world.graph()[guest].has_script::<BoneAttachment>() => {
                self.world.script::<BoneAttachment>(guest).detach();
                self.trinkets.push(guest);
            }
            (3, Some(&guest)) => self.world.graph_mut().remove_node(guest),
            _ => dollworks::forget_plans(),
        }
    }

    fn handle(&mut self, node: Handle<Node>) {
        let (choice, by, root) = (
            self.random.gen_range(0..14),
            self.vector(4.0),
            self.world.graph().get_root(),
        );
        println!("{node}: handle {choice} {:?}", by.as_slice());
        match choice {
            0 => {
                _ = self.world.graph_mut()[node]
                    .local_transform_mut()
                    .set_position(Vec3::new(by.x, by.y.abs() / 8.0 - 0.2, by.z))
            }
            1 => {
                _ = self.world.graph_mut()[node]
                    .local_transform_mut()
                    .set_rotation(Quat::new(Vec3::y() * by.y))
            }
            2 => {
                _ = self.world.graph_mut()[self.cart]
                    .local_transform_mut()
                    .set_position(Vec3::new(by.x, 0.0, by.z))
            }
            3 => self
                .world
                .graph_mut()
                .link_nodes(node, if by.x > 0.0 { self.cart } else { root }),
            4 if self.members.len() < MOST_CHARACTERS => {
                let node = self.world.copy_node(node);
                self.members.push(Member {
                    node,
                    was_seen: false,
                });
                // The copy of a thing that is about to be let go is let go too.
                let is_let_go = |node: &Node| {
                    node.try_get_script::<BoneAttachment>()
                        .is_some_and(|held| held.bone.is_empty())
                };
                let things = self
                    .world
                    .graph()
                    .traverse_iter(node)
                    .filter(|(_, node)| is_let_go(node));
                self.trinkets.extend(things.map(|(thing, _)| thing));
            }
            5 => _ = self.world.graph_mut()[node].set_enabled(false),
            6 | 7 => _ = self.world.graph_mut()[node].set_enabled(true),
            8 => self.world.graph_mut().remove_node(node),
            9 => *self.world.graph_mut().physics.enabled = by.x > -2.0,
            10 => {
                let (trinket, hand) = (
                    PivotBuilder::new(BaseBuilder::new()).build(self.world.graph_mut()),
                    self.world.bone(node, "RightHand"),
                );
                self.world.graph_mut().link_nodes(trinket, hand);
                self.trinkets.push(trinket.to_base());
            }
            11 => self.remove_trinkets(),
            12 if by.x > 2.0 => {
                self.world.save_and_load();
                self.members
                    .iter_mut()
                    .for_each(|member| member.was_seen = false);
            }
            _ => dollworks::free_unused(),
        }
    }

    fn operate(&mut self) {
        let graph = self.world.graph();
        self.members
            .retain(|member| graph.is_valid_handle(member.node));
        let node = self
            .members
            .choose(&mut self.random)
            .map(|member| member.node);
        match (self.random.gen_range(0..22), node) {
            (0, _) | (_, None) if self.members.len() < MOST_CHARACTERS => self.spawn(),
            (1..=5, Some(node)) => self.dress(node),
            (6..=11, Some(node)) => self.hurt(node),
            (12, Some(node)) => self.ask_and_animate(node),
            (13 | 14, Some(node)) => self.carry(node),
            (_, node) => self.handle(node.unwrap()),
        }
        let ticks = *[0, 0, 0, 1, 1, 2, 5, 20].choose(&mut self.random).unwrap();
        println!("{ticks} ticks");
        (0..ticks).for_each(|_| self.step());
    }

    fn step(&mut self) {
        self.world.step(TICK);
        let world = &self.world;
        let is_shown = |member: &&mut Member| {
            world
                .graph()
                .try_get_node(member.node)
                .is_ok_and(|node| node.is_globally_enabled())
        };
        for member in self.members.iter_mut().filter(is_shown) {
            let (head, meshes) = (
                world.position(member.node, "Head"),
                world.drawn(member.node),
            );
            assert!(head.norm() < 150.0 && head.y > -3.0, "a head is at {head}");
            let mut shown = meshes
                .iter()
                .filter(|mesh| !mesh.surfaces().is_empty())
                .map(|mesh| &world.graph()[mesh.handle()]);
            let is_seen = shown.any(|mesh| {
                !mesh.frustum_culling() || mesh.world_bounding_box().is_contains_point(head)
            });
            assert!(
                is_seen || !member.was_seen,
                "{} is invisible, with its head at {head}",
                member.node
            );
            let manager = world.graph()[member.node]
                .try_get_script::<EquipmentManager>()
                .unwrap();
            member.was_seen |= is_seen && manager.is_ready();
        }
    }

    fn remove_trinkets(&mut self) {
        let graph = self.world.graph_mut();
        self.trinkets.drain(..).for_each(|trinket| {
            _ = graph
                .is_valid_handle(trinket)
                .then(|| graph.remove_node(trinket))
        });
    }

    fn assert_guests_follow(&self, character: Handle<Node>) {
        let [chest, hand] = ["Chest", "RightHand"].map(|bone| self.world.position(character, bone));
        for (guest, node) in self.world.graph().traverse_iter(character) {
            if let Some(part) = node.try_get_script::<SharedSkeleton>() {
                let vertices = self.world.vertices(guest);
                let is_on = !vertices.is_empty()
                    && vertices.iter().all(|vertex| (vertex - chest).norm() < 1.2);
                assert!(
                    is_on && part.problems().is_empty(),
                    "{guest} is left behind: {:?}",
                    part.problems()
                );
            } else if let Some(held) = node
                .try_get_script::<BoneAttachment>()
                .filter(|held| !held.bone.is_empty())
            {
                assert!(
                    (node.global_position() - hand).norm() < 0.01,
                    "{guest} is not held: {:?}",
                    held.problems()
                );
            }
        }
    }

    fn finish(mut self) {
        *self.world.graph_mut().physics.enabled = true;
        self.world.run(2);
        let graph = self.world.graph_mut();
        self.members
            .retain(|member| graph.is_valid_handle(member.node));
        let nodes: Vec<_> = self.members.iter().map(|member| member.node).collect();
        nodes
            .iter()
            .for_each(|&node| _ = graph[node].set_enabled(true));

        println!("the end");
        let is_calm = |world: &World, node| {
            let Ok(node) = world.graph().try_get_node(node) else {
                return true;
            };
            let state = node.try_get_script::<RagdollController>().unwrap().state();
            !node.is_enabled() || matches!(state, RagdollState::Alive | RagdollState::Frozen)
        };
        let ticks = (0..4000).find(|&tick| {
            self.step();
            tick > 2
                && nodes.iter().all(|&node| is_calm(&self.world, node))
                && self.world.count::<Joint>() == 0
        });
        assert!(ticks.is_some(), "a fall never ends");

        *self.world.script::<RagdollBudget>(self.keeper).max_corpses = 0;
        for node in nodes {
            if self.world.graph().is_valid_handle(node) {
                self.world.graph_mut()[node].set_enabled(true);
                self.world.ragdoll(node).reset();
                self.world.script::<ClipPlayer>(node).play("idle");
                self.world.settle(node);
                self.world.run(4);
                let (graph, head) = (self.world.graph(), self.world.position(node, "Head"));
                let own = graph
                    .traverse_iter(node)
                    .filter(|(_, node)| node.is_globally_enabled());
                assert_eq!(
                    own.filter(|(_, node)| node.cast::<Collider>().is_some())
                        .count(),
                    usize::from(graph[node].is_rigid_body())
                );
                assert!(
                    (head - graph[node].global_position() - Vec3::y() * 1.5).norm() < 0.35,
                    "it does not stand: {head}"
                );
                assert!(
                    self.world.triangles(node) > 500
                        && self.world.ragdoll(node).problems().is_empty()
                );
                self.assert_guests_follow(node);
                self.world.graph_mut().remove_node(node);
            }
        }
        self.remove_trinkets();
        self.world.run(3);
        let left: Vec<_> = self
            .world
            .graph()
            .linear_iter()
            .map(|node| node.name())
            .collect();
        assert_eq!(left.len(), self.nodes_at_start, "{left:?}");
    }
}

#[test]
fn any_sequence_of_calls_ends_well() {
    let number =
        |name, unset: usize| std::env::var(name).map_or(unset, |number| number.parse().unwrap());
    for seed in (number("FIRST_SEED", 0)..).take(number("OPERATIONS", 2000).div_ceil(IN_A_GAME)) {
        println!("seed {seed}");
        let mut game = Game::new(seed as u64);
        (0..IN_A_GAME).for_each(|_| game.operate());
        game.finish();
    }
}
