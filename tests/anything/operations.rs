//! The things that a game does at random: to a character, or to a whole scene.

use crate::{
    arena::{self, Member, weapon_slot},
    game::Game,
    referee::BODIES,
};
use fyrox::scene::{
    base::BaseBuilder,
    collider::{ColliderBuilder, ColliderShape},
    rigidbody::RigidBodyBuilder,
};
use tests::prelude::*;

const MAX_CHARACTERS_PER_SCENE: usize = 3;
const SWORD: &str = "data/characters/shared/weapon/sword.glb";
const WINGS: &str = "data/characters/doll/back/butterfly_wings.glb";
const HOODIE: &str = "data/characters/doll/cloth/hoodie.glb";

/// Performs one random operation in one of the two scenes.
pub fn perform_any(game: &mut Game) {
    if game.random.gen_bool(0.2) {
        println!("the other scene");
        game.switch_arena();
    }

    let characters = game.arena.characters(game.world.graph());
    let has_room = characters.len() < MAX_CHARACTERS_PER_SCENE;
    let Some(&character) = characters.choose(&mut game.random) else {
        return spawn(game);
    };
    // A number whose first arm does not apply falls through to the next.
    match game.random.gen_range(0..32) {
        0 if has_room => spawn(game),
        1 if has_room => copy(game, character),
        0..=6 => dress(game, character),
        7..=9 => handle_loot(game, character),
        10..=16 => hurt(game, character),
        17 | 18 => animate(game, character),
        19 => ask(game, character),
        20 | 21 => carry(game, character),
        22..=26 => manipulate(game, character),
        _ => change_scene(game),
    }
}

fn load(game: &mut Game, path: &str) -> fyrox::resource::model::ModelResource {
    game.background
        .finish_all_after(|| game.world.load_model(path).unwrap())
}

fn instantiate(game: &mut Game, path: &str) -> Handle<Node> {
    game.background.finish_all_after(|| game.world.spawn(path))
}

/// Adds a character. Chance decides whether it is in a capsule, whether its limbs are fitted in
/// advance, whether it has a sword, and which of its scripts comes first.
fn spawn(game: &mut Game) {
    let mut node = game
        .background
        .finish_all_after(|| game.world.character(DOLL));
    if game.random.gen_bool(0.3) {
        let shape = ColliderShape::capsule(Vec3::y() * 0.3, Vec3::y() * 1.4, 0.3);
        let collider = ColliderBuilder::new(BaseBuilder::new())
            .with_shape(shape)
            .build(game.world.graph_mut());
        let base = BaseBuilder::new().with_child(collider).with_child(node);
        node = RigidBodyBuilder::new(base)
            .with_locked_rotations(true)
            .build(game.world.graph_mut())
            .to_base();
    }
    let is_down = false;
    place_at_random(game, node, is_down);
    // The engine would not do this for a node in a slot that was freed in this tick.
    game.world
        .graph_mut()
        .update_hierarchical_data_for_descendants(node);

    let mut ragdoll = RagdollController::default();
    *ragdoll.seed = game.random.gen_range(1..u64::MAX);
    if game.random.gen_bool(0.5) {
        let mass_kg = 70.0;
        *ragdoll.limbs = fit_limbs(&game.world.skeleton(node).rig, mass_kg).unwrap();
    }

    let mut manager = EquipmentManager::default();
    *manager.borrow_from = vec!["doll".into()];
    for settings in manager.slots.iter_mut() {
        settings.may_be_empty = settings.slot != Slot::Cloth;
    }
    if game.random.gen_bool(0.6) {
        let mut settings = SlotSettings::new(weapon_slot());
        settings.bone = "RightHand".into();
        settings.item = Some(load(game, SWORD));
        settings.drop_at_death = true;
        manager.slots.push(settings);
        manager.equip(Slot::Cloth, "hoodie");
        manager.equip(Slot::Hair, "ponytail");
        game.arena.sword_count += 1;
    } else {
        manager.randomize(game.random.r#gen(), Some("doll"));
    }

    println!("{node}: spawned");
    if game.random.gen_bool(0.5) {
        game.world.add(node, ragdoll);
        game.world.add(node, manager);
    } else {
        game.world.add(node, manager);
        game.world.add(node, ragdoll);
    }
    game.world.add(node, ClipPlayer::default());
    if game.random.gen_bool(0.6) {
        game.world.add(node, Locomotion::default());
    }
    game.arena.members.push(Member::new(node));
}

fn copy(game: &mut Game, original: Handle<Node>) {
    let copy = game.world.copy_node(original);
    println!("{original}: copied to {copy}");
    // The engine puts a copy under the root, with the local position of its original.
    let parent = game.world.graph()[original].parent();
    game.world.graph_mut().link_nodes(copy, parent);
    game.arena.members.push(Member::new(copy));
    game.arena.sword_count = arena::count_swords(game.world.graph());

    // The copy of an attachment that is about to be detached will be detached too.
    for (handle, node) in game.world.graph().traverse_iter(copy) {
        if node
            .try_get_script::<BoneAttachment>()
            .is_some_and(|attachment| attachment.bone.is_empty())
        {
            game.arena.trinkets.push(handle);
        }
    }
}

/// Puts a character near the middle of the floor, a little above it or in it. One that is down keeps
/// its height, since its body may lie far below its node.
fn place_at_random(game: &mut Game, node: Handle<Node>, is_down: bool) {
    let mut offset = game.random_vector(3.0);
    offset.y = game.random.gen_range(-0.2..0.3);
    let graph = game.world.graph_mut();
    if is_down {
        offset.y =
            (math::position(&math::world_transform(graph, node)) - game.arena.centre(graph)).y;
    }
    game.arena.place(graph, node, offset);
}

fn is_armed(game: &mut Game, node: Handle<Node>) -> bool {
    let slots = &game.world.manager(node).slots;
    slots.iter().any(|settings| settings.slot == weapon_slot())
}

/// Makes an equipment request, or changes a setting of the manager. Some of the names do not
/// exist, on purpose.
fn dress(game: &mut Game, node: Handle<Node>) {
    use EquipmentMessage::*;

    let slot = game.pick(&Slot::DEFAULTS);
    // A whole look would put a sword in the hand, or take it away.
    let takes_whole_looks = !is_armed(game, node);
    let request = match game.random.gen_range(0..16) {
        0 => Equip(
            slot,
            game.pick(&["bob", "hoodie", "jeans", "sneakers", "nothing"])
                .into(),
        ),
        1 => Unequip(slot),
        2 => Next(slot),
        3 => Previous(slot),
        4 => SetVariant(slot, game.pick(&["", "forest", "nothing"]).into()),
        5 => NextVariant(slot),
        6 => SetCharacter(game.pick(&["doll", "burly", "nobody"]).into()),
        7 => NextCharacter,
        8 => PreviousCharacter,
        9 if takes_whole_looks => ApplyLook(
            game.pick(&["doll; hair=bob", "burly", "cloth=hoodie"])
                .parse()
                .unwrap(),
        ),
        10 if takes_whole_looks => {
            let any_body = None;
            Randomize(game.random.r#gen(), any_body)
        }
        9..=11 => Refresh,
        12 => {
            let slider = game.pick(&["weight", "height", "head", "tone", "nothing"]);
            // A slider runs from -100 to 100.
            SetShape(BodyShape::default().with(slider, game.pick(&[-100, -50, 0, 100, 150])))
        }
        _ => return change_manager_setting(game, node),
    };
    send_or_call(game, node, request);
}

fn send_or_call(game: &mut Game, node: Handle<Node>, request: EquipmentMessage) {
    println!("{node}: {request:?}");
    if game.random.gen_bool(0.5) {
        game.world.send(node, request);
    } else {
        game.world.manager(node).request(request);
    }
}

fn change_manager_setting(game: &mut Game, node: Handle<Node>) {
    let choice = game.random.gen_range(0..4);
    println!("{node}: setting {choice}");
    let manager = game.world.manager(node);
    match choice {
        0 => *manager.tailor ^= true,
        1 => *manager.combine ^= true,
        2 => *manager.hide_skin ^= true,
        _ => manager.slots[0].item = None,
    }
}

/// Has a character drop an item, or pick up the nearest.
fn handle_loot(game: &mut Game, node: Handle<Node>) {
    let graph = game.world.graph();
    let nearest = DroppedItem::nearest(graph, graph[node].global_position(), f32::MAX);
    // A corpse has dropped its loot already, and a budget would remove it with anything new.
    let is_alive = game.world.ragdoll(node).state() == RagdollState::Alive;
    let request = match nearest {
        Some(item) if is_alive && game.random.gen_bool(0.7) => EquipmentMessage::PickUp(item),
        _ => EquipmentMessage::DropItem(game.pick(&[weapon_slot(), weapon_slot(), Slot::Hair])),
    };
    send_or_call(game, node, request);
}

/// Makes a call on the ragdoll.
fn hurt(game: &mut Game, node: Handle<Node>) {
    let centre = game.world.controller(node).centre(game.world.graph());
    let blast = Blast {
        point: centre + game.random_vector(2.0),
        strength: game.random.gen_range(0.0..12.0),
        radius: 5.0,
        lift: 0.5,
    };
    let shot = Shot {
        point: centre + game.random_vector(0.5),
        impulse: game.random_vector(100.0),
    };

    let choice = game.random.gen_range(0..15);
    println!("{node}: hurt {choice}");
    let ragdoll = game.world.ragdoll(node);
    match choice {
        0 => ragdoll.kill(),
        1 => ragdoll.kill_with(blast),
        2 => ragdoll.blast(blast),
        3 => ragdoll.shoot(shot),
        4 => ragdoll.flinch(shot),
        5 => ragdoll.stumble(shot),
        6 => ragdoll.knock_down(shot),
        7 => ragdoll.freeze_now(),
        8 => ragdoll.wake(),
        9 | 10 => ragdoll.get_up(),
        11 | 12 => ragdoll.reset(),
        13 => game.world.send(node, RagdollMessage::Kill),
        _ => blast_all(game.world.graph_mut(), blast),
    }
}

/// Plays a clip, edits the pose, or adds a script that animates.
fn animate(game: &mut Game, node: Handle<Node>) {
    let clip = game.pick(&["", "idle", "walk", "run"]);
    let rotation = Quat::new(game.random_vector(1.0));
    let choice = game.random.gen_range(0..5);
    println!("{node}: animate {choice} {clip}");

    let world = &mut game.world;
    match choice {
        0 => world.script::<ClipPlayer>(node).play(clip),
        1 => world.script::<ClipPlayer>(node).start(Play::once("run")),
        2 if !world.graph()[node].has_script::<Locomotion>() => {
            world.add(node, Locomotion::default())
        }
        3 if !world.graph()[node].has_script::<Springs>() => world.add(node, Springs::default()),
        _ => dollworks::pose::edit(world.graph_mut(), node, move |pose| {
            pose.find("Head").map(|head| pose.turn(head, rotation))
        })
        .unwrap(),
    }
}

/// Calls the ragdoll's queries, which must not panic.
fn ask(game: &mut Game, node: Handle<Node>) {
    println!("{node}: asked");
    let graph = game.world.graph();
    let ragdoll = game.world.controller(node);
    ragdoll.is_face_up(graph);
    ragdoll.joint_limits(graph);
    ragdoll.limb_shapes(graph);
    let max_distance = 9.0;
    let ignored_character = Handle::NONE;
    let above = ragdoll.centre(graph) + Vec3::y() * 3.0;
    cast_ray_all(graph, above, -Vec3::y(), max_distance, ignored_character);
}

/// Adds, detaches or removes a part, an attachment or a plain node. All are linked under their
/// character, so they are copied and removed with it.
fn carry(game: &mut Game, node: Handle<Node>) {
    let nodes = game.world.graph().traverse_iter(node);
    let attached: Vec<_> = nodes
        .filter(|(_, node)| arena::is_attached(node))
        .map(|(handle, _)| handle)
        .collect();
    let choice = game.random.gen_range(0..8);
    println!("{node}: carry {choice}");

    match (choice, attached.choose(&mut game.random)) {
        (0, _) => {
            let wings = instantiate(game, WINGS);
            game.world.add(wings, SharedSkeleton::new(node));
            game.world.graph_mut().link_nodes(wings, node);
        }
        (1, _) => {
            let sword = instantiate(game, SWORD);
            game.world
                .add(sword, BoneAttachment::new(node, "RightHand"));
            game.world.graph_mut().link_nodes(sword, node);
        }
        (2, _) => {
            unpack(game.world.graph_mut(), node);
            let trinket = arena::add_pivot(game.world.graph_mut());
            let hand = game.world.bone(node, "RightHand");
            game.world.graph_mut().link_nodes(trinket, hand);
            game.arena.trinkets.push(trinket);
        }
        (3, Some(&attachment)) if game.world.graph()[attachment].has_script::<BoneAttachment>() => {
            game.world.script::<BoneAttachment>(attachment).detach();
            game.arena.trinkets.push(attachment);
        }
        (3..=5, Some(&attached)) => game.world.graph_mut().remove_node(attached),
        _ => game.arena.remove_trinkets(game.world.graph_mut()),
    }
}

/// Moves, turns, relinks, disables, enables or removes a character, through the engine.
fn manipulate(game: &mut Game, node: Handle<Node>) {
    let choice = game.random.gen_range(0..9);
    println!("{node}: manipulate {choice}");
    let is_down = game.world.ragdoll(node).state() != RagdollState::Alive;
    match choice {
        0 => place_at_random(game, node, is_down),
        1 => {
            let yaw = Quat::new(Vec3::y() * game.random.gen_range(-3.0..3.0));
            game.world.graph_mut()[node]
                .local_transform_mut()
                .set_rotation(yaw);
        }
        2 => {
            let parent = game.pick(&[game.arena.cart, game.world.graph().get_root()]);
            let graph = game.world.graph_mut();
            let offset =
                math::position(&math::world_transform(graph, node)) - game.arena.centre(graph);
            graph.link_nodes(node, parent);
            game.arena.place(graph, node, offset);
            place_at_random(game, node, is_down);
        }
        3 => {
            game.world.graph_mut()[node].set_enabled(false);
        }
        4 => {
            game.world.graph_mut().remove_node(node);
            game.arena.sword_count = arena::count_swords(game.world.graph());
        }
        _ => {
            game.world.graph_mut()[node].set_enabled(true);
        }
    }
}

/// Does something to the whole scene, or to all that the scenes share.
fn change_scene(game: &mut Game) {
    let choice = game.random.gen_range(0..12);
    println!("scene {choice}");
    match choice {
        0 | 1 => shift_origin(game),
        2 | 3 => save_and_load(game),
        4 => reload_a_file(game),
        5 => {
            let offset = game
                .random_vector(3.0)
                .component_mul(&Vec3::new(1.0, 0.0, 1.0));
            game.arena
                .place(game.world.graph_mut(), game.arena.cart, offset);
        }
        6 | 7 => {
            // The characters are then far ahead of the camera, near it, or behind it.
            let eye = Vec3::new(0.0, 1.7, game.pick(&[-80.0, -80.0, -6.0, 60.0]));
            game.arena
                .place(game.world.graph_mut(), game.arena.camera, eye);
        }
        8 | 9 => {
            let is_running = game.random.gen_bool(0.8);
            println!("physics runs: {is_running}");
            *game.world.graph_mut().physics.enabled = is_running;
        }
        10 => dollworks::forget_plans(),
        _ => dollworks::free_unused(),
    }
}

/// Moves the scene's root, or each of its children, so that the floor is at a new place.
fn shift_origin(game: &mut Game) {
    let offset = game.random_vector(400.0) - game.arena.centre(game.world.graph());
    let graph = game.world.graph_mut();
    let root = graph.get_root();
    let moved = if game.random.gen_bool(0.5) {
        vec![root]
    } else {
        graph[root].children().to_vec()
    };
    println!("{} nodes shift by {offset:?}", moved.len());
    for node in moved {
        graph[node].local_transform_mut().offset(offset);
    }
}

fn save_and_load(game: &mut Game) {
    // The manual asks for this, so that the bones keep their handles.
    if game.random.gen_bool(0.5) {
        let root = game.world.graph().get_root();
        unpack(game.world.graph_mut(), root);
    }
    let file = game.world.save("saved.rgs");
    let scene = game
        .background
        .finish_all_after(|| game.world.load_scene(file).unwrap());
    game.world.set_scene(scene);
    game.arena.scene = game.world.scene;
    for member in &mut game.arena.members {
        *member = Member::new(member.node);
    }
}

/// Reloads a body, an item or a part, as the engine does when its file has changed.
fn reload_a_file(game: &mut Game) {
    let path = game.pick(&[BODIES[0], BODIES[1], HOODIE, SWORD, WINGS]);
    println!("reloading {path}");
    let model = load(game, path);
    let resources = &game.world.executor.resource_manager;
    resources.state().reload_resource(model.into_untyped());
    game.background.finish_all();

    // The engine does this by itself only if it has a window.
    for scene in game.world.executor.scenes.iter_mut() {
        scene.resolve();
    }
}
