//! Plays random sequences of the public calls, mixed with the engine's, and checks that they leave
//! no orphaned node, invisible frame or stuck state.
//!
//! Set `OPERATIONS=100000` to play more calls, and `FIRST_SEED` to start at another game.
//!
//! A game here is one seed's sequence of calls in one scene. A part is a skinned model that shares
//! a character's skeleton, and an attachment is a rigid one on a single bone. A corpse freezes when
//! its fall ends: it keeps its pose and loses its rigid bodies.

use fyrox::scene::{
    base::BaseBuilder,
    collider::{Collider, ColliderBuilder, ColliderShape},
    joint::Joint,
    pivot::PivotBuilder,
    rigidbody::RigidBodyBuilder,
};
use tests::prelude::*;

const OPERATIONS_PER_GAME: usize = 250;
const MAX_CHARACTERS: usize = 4;
/// How long the last falls of a game may take to end.
const MAX_TICKS_TO_REST: usize = 4000;

/// A character that the game has made.
struct Member {
    node: Handle<Node>,
    /// Whether the character has been drawn, fully dressed, since it was made, copied or loaded.
    /// Until then it may be invisible, because it hides to avoid being seen naked.
    was_seen: bool,
}

/// One scene, and the seeded generator that chooses what happens in it.
struct Game {
    world: World,
    random: StdRng,
    members: Vec<Member>,
    /// Plain nodes that were linked under bones, and attachments that were detached.
    trinkets: Vec<Handle<Node>>,
    /// A node that characters can be linked under.
    cart: Handle<Node>,
    /// The node that has the [`RagdollBudget`].
    budget_node: Handle<Node>,
    nodes_at_start: usize,
}

fn pick_name(names: &[&str], random: &mut StdRng) -> String {
    names.choose(random).unwrap().to_string()
}

/// Whether the node is a part that shares a character's skeleton, or an attachment on a bone.
fn is_attached(node: &Node) -> bool {
    node.has_script::<SharedSkeleton>() || node.has_script::<BoneAttachment>()
}

/// Whether the character is removed, disabled, alive or frozen, so that no fall is in progress.
fn is_at_rest(world: &World, character: Handle<Node>) -> bool {
    let Ok(node) = world.graph().try_get_node(character) else {
        return true;
    };
    let state = node.try_get_script::<RagdollController>().unwrap().state();
    !node.is_enabled() || matches!(state, RagdollState::Alive | RagdollState::Frozen)
}

impl Game {
    fn new(seed: u64) -> Self {
        let mut world = World::with_floor();
        let mut budget = RagdollBudget::default();
        // The seeds go through every pair of these two limits. A limit of zero is no limit.
        *budget.max_falling = seed as u32 % 3;
        *budget.max_corpses = (seed as u32 / 3) % 4;
        *budget.old_corpse = if seed.is_multiple_of(2) {
            OldCorpse::Disable
        } else {
            OldCorpse::Remove
        };
        let cart = PivotBuilder::new(BaseBuilder::new())
            .build(world.graph_mut())
            .to_base();
        // Any node can hold the budget, and `listen` adds one.
        let budget_node = world.listen();
        world.add(budget_node, budget);
        let nodes_at_start = world.node_count();
        let random = StdRng::seed_from_u64(seed);
        Self {
            world,
            random,
            members: Vec::new(),
            trinkets: Vec::new(),
            cart,
            budget_node,
            nodes_at_start,
        }
    }

    fn random_vector(&mut self, max_component: f32) -> Vec3 {
        Vec3::from_fn(|_, _| self.random.gen_range(-max_component..max_component))
    }

    /// Adds a character. Chance decides whether it is under a rigid body, whether its limbs are
    /// fitted in advance, and the order of its scripts.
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
        let mut ragdoll = RagdollController::default();
        let mut manager = EquipmentManager::default();
        *ragdoll.seed = self.random.gen_range(1..u64::MAX);
        if self.random.gen_bool(0.5) {
            let mass_kg = 70.0;
            *ragdoll.limbs = fit_limbs(&self.world.skeleton(node).rig, mass_kg).unwrap();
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

    /// Makes a random equipment request, or toggles a setting of the manager. Some of the names
    /// do not exist, on purpose.
    fn dress(&mut self, node: Handle<Node>) {
        use EquipmentMessage::*;
        let slot = Slot::DEFAULTS.choose(&mut self.random).unwrap().clone();

        let request = match self.random.gen_range(0..16) {
            0 => {
                let items = ["bob", "hoodie", "jeans", "sneakers", "nothing"];
                let item = pick_name(&items, &mut self.random);
                Equip(slot, item.as_str().into())
            }
            1 => Unequip(slot),
            2 => Next(slot),
            3 => Previous(slot),
            4 => SetVariant(
                slot,
                pick_name(&["", "forest", "nothing"], &mut self.random),
            ),
            5 => NextVariant(slot),
            6 => SetCharacter(pick_name(&["doll", "burly", "nobody"], &mut self.random)),
            7 => NextCharacter,
            8 => PreviousCharacter,
            9 => {
                let looks = ["doll; hair=bob", "burly", "cloth=hoodie"];
                ApplyLook(pick_name(&looks, &mut self.random).parse().unwrap())
            }
            // With no body named, the body is random too.
            10 => Randomize(self.random.r#gen(), None),
            11 => Refresh,
            12 => {
                let sliders = ["weight", "height", "head", "tone", "nothing"];
                let slider = pick_name(&sliders, &mut self.random);
                // A slider runs from -100 to 100, and this goes up to 150.
                SetShape(BodyShape::default().with(&slider, self.random.gen_range(-2..4) * 50))
            }
            // `tailor` reshapes items for the body, and `combine` merges both into one mesh.
            13 => {
                *self.world.manager(node).tailor ^= true;
                return;
            }
            14 => {
                *self.world.manager(node).combine ^= true;
                return;
            }
            _ => {
                *self.world.manager(node).hide_skin ^= true;
                return;
            }
        };
        println!("{node}: {request:?}");
        if self.random.gen_bool(0.5) {
            self.world.send(node, request)
        } else {
            self.world.manager(node).request(request)
        }
    }

    /// Makes a random call on the ragdoll.
    fn hurt(&mut self, node: Handle<Node>) {
        let centre = self.world.graph()[node]
            .try_get_script::<RagdollController>()
            .unwrap()
            .centre(self.world.graph());
        // `strength` is in m/s, and `lift` pushes as if the blast were that many metres lower.
        let blast = Blast {
            point: centre + self.random_vector(2.0),
            strength: self.random.gen_range(0.0..12.0),
            radius: 5.0,
            lift: 0.5,
        };
        let shot = Shot {
            point: centre + self.random_vector(0.5),
            impulse: self.random_vector(100.0),
        };
        let choice = self.random.gen_range(0..10);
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

    /// Calls the ragdoll's queries, which must not panic, then edits the pose and plays a clip.
    fn ask_and_animate(&mut self, node: Handle<Node>) {
        let rotation = Quat::new(self.random_vector(1.0));
        let clip = *["idle", "walk", "run"].choose(&mut self.random).unwrap();
        let graph = self.world.graph();
        let ragdoll = graph[node].try_get_script::<RagdollController>().unwrap();
        let _ = ragdoll.is_face_up(graph);
        let _ = ragdoll.joint_limits(graph);
        let _ = ragdoll.limb_shapes(graph);
        let max_distance = 9.0;
        let ignored_character = Handle::NONE;
        cast_ray_all(
            graph,
            ragdoll.centre(graph) + Vec3::y() * 3.0,
            -Vec3::y(),
            max_distance,
            ignored_character,
        );
        dollworks::pose::edit(self.world.graph_mut(), node, move |pose| {
            pose.find("Head").map(|head| pose.turn(head, rotation))
        })
        .unwrap();
        self.world.script::<ClipPlayer>(node).play(clip);
    }

    /// Adds, detaches or removes a shared part or an attachment, or clears the caches. Parts and
    /// attachments are linked under their character, so they are copied and removed with it.
    fn carry(&mut self, node: Handle<Node>) {
        let candidates: Vec<_> = self
            .world
            .graph()
            .traverse_iter(node)
            .filter(|(_, node)| is_attached(node))
            .map(|(attached, _)| attached)
            .collect();
        let choice = self.random.gen_range(0..5);
        println!("{node}: carry {choice}");
        match (choice, candidates.choose(&mut self.random)) {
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
            (2, Some(&attached)) if self.world.graph()[attached].has_script::<BoneAttachment>() => {
                self.world.script::<BoneAttachment>(attached).detach();
                self.trinkets.push(attached);
            }
            (3, Some(&attached)) => self.world.graph_mut().remove_node(attached),
            _ => dollworks::forget_plans(),
        }
    }

    /// Does something to the character through the engine: moves, relinks, copies, disables or
    /// removes it, pauses the physics, or saves and loads the scene.
    fn manipulate(&mut self, node: Handle<Node>) {
        let choice = self.random.gen_range(0..14);
        // This vector is a position for some choices, and a source of chance for the others.
        let sample = self.random_vector(4.0);
        let root = self.world.graph().get_root();
        println!("{node}: handle {choice} {:?}", sample.as_slice());

        match choice {
            0 => {
                let position = Vec3::new(sample.x, sample.y.abs() / 8.0 - 0.2, sample.z);
                self.world.graph_mut()[node]
                    .local_transform_mut()
                    .set_position(position);
            }
            1 => {
                self.world.graph_mut()[node]
                    .local_transform_mut()
                    .set_rotation(Quat::new(Vec3::y() * sample.y));
            }
            2 => {
                self.world.graph_mut()[self.cart]
                    .local_transform_mut()
                    .set_position(Vec3::new(sample.x, 0.0, sample.z));
            }
            3 => {
                let parent = if sample.x > 0.0 { self.cart } else { root };
                self.world.graph_mut().link_nodes(node, parent);
            }
            4 if self.members.len() < MAX_CHARACTERS => self.copy_character(node),
            5 => {
                self.world.graph_mut()[node].set_enabled(false);
            }
            6 | 7 => {
                self.world.graph_mut()[node].set_enabled(true);
            }
            8 => self.world.graph_mut().remove_node(node),
            9 => *self.world.graph_mut().physics.enabled = sample.x > -2.0,
            10 => {
                let trinket = PivotBuilder::new(BaseBuilder::new()).build(self.world.graph_mut());
                let hand = self.world.bone(node, "RightHand");
                self.world.graph_mut().link_nodes(trinket, hand);
                self.trinkets.push(trinket.to_base());
            }
            11 => self.remove_trinkets(),
            12 if sample.x > 2.0 => {
                self.world.save_and_load();
                for member in &mut self.members {
                    member.was_seen = false;
                }
            }
            // This drops the cached meshes and plans that no character is using.
            _ => dollworks::free_unused(),
        }
    }

    fn copy_character(&mut self, original: Handle<Node>) {
        let copy = self.world.copy_node(original);
        self.members.push(Member {
            node: copy,
            was_seen: false,
        });

        // The copy of an attachment that is about to be detached will be detached too.
        let is_detaching = |node: &Node| {
            node.try_get_script::<BoneAttachment>()
                .is_some_and(|held| held.bone.is_empty())
        };
        let detaching = self
            .world
            .graph()
            .traverse_iter(copy)
            .filter(|(_, node)| is_detaching(node));
        self.trinkets.extend(detaching.map(|(handle, _)| handle));
    }

    /// Performs one random operation, then runs for a random number of ticks, which is often zero.
    fn operate(&mut self) {
        let graph = self.world.graph();
        self.members
            .retain(|member| graph.is_valid_handle(member.node));
        let node = self
            .members
            .choose(&mut self.random)
            .map(|member| member.node);
        match (self.random.gen_range(0..22), node) {
            (0, _) | (_, None) if self.members.len() < MAX_CHARACTERS => self.spawn(),
            (1..=5, Some(node)) => self.dress(node),
            (6..=11, Some(node)) => self.hurt(node),
            (12, Some(node)) => self.ask_and_animate(node),
            (13 | 14, Some(node)) => self.carry(node),
            (_, node) => self.manipulate(node.unwrap()),
        }
        let ticks = *[0, 0, 0, 1, 1, 2, 5, 20].choose(&mut self.random).unwrap();
        println!("{ticks} ticks");
        for _ in 0..ticks {
            self.step();
        }
    }

    /// Runs one tick, and checks that no enabled character has flown off or become invisible.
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
            let head = world.position(member.node, "Head");
            let meshes = world.drawn_meshes(member.node);
            // These loose bounds catch a body that has flown off or dropped through the floor.
            assert!(head.norm() < 150.0 && head.y > -3.0, "a head is at {head}");

            let mut shown = meshes
                .iter()
                .filter(|mesh| !mesh.surfaces().is_empty())
                .map(|mesh| &world.graph()[mesh.handle()]);
            // A mesh counts as seen if it is never culled, or if its bounds hold the head.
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
        for trinket in self.trinkets.drain(..) {
            if graph.is_valid_handle(trinket) {
                graph.remove_node(trinket);
            }
        }
    }

    /// Checks that each part is near the chest, and each attachment in the right hand. An
    /// attachment whose bone name is empty is being detached.
    fn assert_attached_nodes_follow(&self, character: Handle<Node>) {
        let [chest, hand] = ["Chest", "RightHand"].map(|bone| self.world.position(character, bone));
        for (attached, node) in self.world.graph().traverse_iter(character) {
            if let Some(part) = node.try_get_script::<SharedSkeleton>() {
                let vertices = self.world.vertices(attached);
                let is_on_body = !vertices.is_empty()
                    && vertices.iter().all(|vertex| (vertex - chest).norm() < 1.2);
                assert!(
                    is_on_body && part.problems().is_empty(),
                    "{attached} is left behind: {:?}",
                    part.problems()
                );
            } else if let Some(held) = node
                .try_get_script::<BoneAttachment>()
                .filter(|held| !held.bone.is_empty())
            {
                assert!(
                    (node.global_position() - hand).norm() < 0.01,
                    "{attached} is not held: {:?}",
                    held.problems()
                );
            }
        }
    }

    /// Runs until no character falls and no joint is left. Returns false if that takes too long.
    fn run_until_at_rest(&mut self, characters: &[Handle<Node>]) -> bool {
        for tick in 0..MAX_TICKS_TO_REST {
            self.step();
            // The first ticks are skipped, so that queued calls can start their falls.
            if tick > 2
                && characters.iter().all(|&node| is_at_rest(&self.world, node))
                && self.world.count::<Joint>() == 0
            {
                return true;
            }
        }
        false
    }

    /// Resets the character, and checks that it stands, is drawn and has no collider of a limb.
    fn assert_revives(&mut self, node: Handle<Node>) {
        self.world.graph_mut()[node].set_enabled(true);
        self.world.ragdoll(node).reset();
        self.world.script::<ClipPlayer>(node).play("idle");
        self.world.settle(node);
        self.world.run(4);

        let graph = self.world.graph();
        let head = self.world.position(node, "Head");
        let enabled_colliders = graph
            .traverse_iter(node)
            .filter(|(_, node)| node.is_globally_enabled())
            .filter(|(_, node)| node.cast::<Collider>().is_some())
            .count();
        // Only a character that was spawned under a rigid body has a collider: its capsule.
        assert_eq!(enabled_colliders, usize::from(graph[node].is_rigid_body()));
        // A standing head is about 1.5 m above the character's node.
        assert!(
            (head - graph[node].global_position() - Vec3::y() * 1.5).norm() < 0.35,
            "it does not stand: {head}"
        );
        // Any body has more triangles than this.
        assert!(self.world.triangles(node) > 500 && self.world.ragdoll(node).problems().is_empty());

        self.assert_attached_nodes_follow(node);
    }

    /// Ends the game: every fall must end, every character must revive, and removing them all must
    /// leave the scene with the nodes that it started with.
    fn finish(mut self) {
        *self.world.graph_mut().physics.enabled = true;
        self.world.run(2);
        let graph = self.world.graph_mut();
        self.members
            .retain(|member| graph.is_valid_handle(member.node));
        let nodes: Vec<_> = self.members.iter().map(|member| member.node).collect();
        for &node in &nodes {
            graph[node].set_enabled(true);
        }

        println!("the end");

        assert!(self.run_until_at_rest(&nodes), "a fall never ends");

        // A limit of zero is no limit, so the budget removes no more corpses.
        *self
            .world
            .script::<RagdollBudget>(self.budget_node)
            .max_corpses = 0;
        for node in nodes {
            if self.world.graph().is_valid_handle(node) {
                self.assert_revives(node);
                self.world.graph_mut().remove_node(node);
            }
        }

        self.remove_trinkets();
        self.world.run(3);
        let remaining: Vec<_> = self
            .world
            .graph()
            .linear_iter()
            .map(|node| node.name())
            .collect();
        assert_eq!(remaining.len(), self.nodes_at_start, "{remaining:?}");
    }
}

fn number_from_env(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |number| number.parse().unwrap())
}

#[test]
fn any_sequence_of_calls_ends_well() {
    let first_seed = number_from_env("FIRST_SEED", 0);
    let games = number_from_env("OPERATIONS", 2000).div_ceil(OPERATIONS_PER_GAME);
    for seed in (first_seed..).take(games) {
        println!("seed {seed}");
        let mut game = Game::new(seed as u64);
        for _ in 0..OPERATIONS_PER_GAME {
            game.operate();
        }
        game.finish();
    }
}
