//! No frame shows a character naked, in its T-pose, or as the corpse that it was.

use super::*;
use fyrox::{
    core::{reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*},
    plugin::error::GameResult,
    resource::model::{ModelResource, ModelResourceExtension},
    script::{ScriptContext, ScriptMessageContext, ScriptMessagePayload, ScriptTrait},
};

/// Acts once on a `RagdollEvent`, as a game's spawner does: it instantiates its prefab, or takes
/// its pooled corpse back into use.
#[derive(Clone, Debug, Default, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0ff01")]
#[reflect(hide_all)]
struct Respawner {
    #[visit(skip)]
    prefab: Option<ModelResource>,
    pooled: Handle<Node>,
    spawned: Handle<Node>,
}

impl ScriptTrait for Respawner {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        ctx.message_dispatcher
            .subscribe_to::<RagdollEvent>(ctx.handle);
        Ok(())
    }

    fn on_message(
        &mut self,
        _: &mut dyn ScriptMessagePayload,
        ctx: &mut ScriptMessageContext,
    ) -> GameResult {
        if let Some(prefab) = self.prefab.take() {
            self.spawned = prefab.instantiate(ctx.scene);
        }
        let pooled = std::mem::take(&mut self.pooled);
        if let Ok(node) = ctx.scene.graph.try_get_node_mut(pooled) {
            node.set_enabled(true);
            let ragdoll = node.try_get_script_mut::<RagdollController>();
            ragdoll.unwrap().reset();
        }
        Ok(())
    }
}

/// Has a death set off the respawner, and runs that one tick. Returns what it has spawned.
fn respawn_on_an_event(world: &mut World, respawner: Respawner) -> Handle<Node> {
    let node = add_pivot(world);
    world.add(node, respawner);
    let victim = add_mortal(world);
    world.place(victim, Vec3::x() * 20.0);
    world.ragdoll(victim).kill();
    world.run(1);
    world.script::<Respawner>(node).spawned
}

/// How far the left hand hangs below its shoulder, in metres. It is about 0 in a T-pose.
fn hand_drop(world: &World, character: Handle<Node>) -> f32 {
    world.position(character, "LeftUpperArm").y - world.position(character, "LeftHand").y
}

fn idle_player() -> ClipPlayer {
    let mut clips = ClipPlayer::default();
    clips.play("idle");
    clips
}

fn hoodie_wearer_prefab(world: &World) -> ModelResource {
    let mut manager = EquipmentManager::default();
    manager.slots[1].item = world.load_model(HOODIE).ok();
    let path = world.prefab("npc.rgs", DOLL, manager);
    world.load_model(path).unwrap()
}

/// Runs until the wearer under `top` is dressed, and asserts that no frame before that draws it.
#[track_caller]
fn assert_unseen_until_dressed(world: &mut World, top: Handle<Node>) {
    let graph = world.graph();
    let (wearer, _) = graph.find_first_by_script::<EquipmentManager>(top).unwrap();
    let is_dressed = |world: &mut World| {
        let is_dressed = world.manager(wearer).worn(&Slot::Cloth).is_some();
        assert_eq!(drawn_vertex_count(world, wearer) > 0, is_dressed);
        is_dressed
    };
    if !is_dressed(world) {
        world.wait_until(is_dressed);
    }
}

#[test]
fn a_prefab_that_is_spawned_on_an_event_is_not_drawn_naked() {
    let mut world = world_with_floor();
    let respawner = Respawner {
        prefab: Some(hoodie_wearer_prefab(&world)),
        ..Respawner::default()
    };
    let npc = respawn_on_an_event(&mut world, respawner);
    assert_unseen_until_dressed(&mut world, npc);
}

#[test]
fn a_prefab_that_waits_in_a_pool_is_not_drawn_naked_when_it_is_enabled() {
    let mut world = world_with_floor();
    add_mortal(&mut world);
    let npc = hoodie_wearer_prefab(&world).instantiate(world.scene_mut());
    world.graph_mut()[npc].set_enabled(false);
    world.graph_mut().update_hierarchical_data();
    world.run(5);

    world.graph_mut()[npc].set_enabled(true);
    world.run(1);

    assert_unseen_until_dressed(&mut world, npc);
}

#[test]
fn a_prefab_that_is_spawned_on_an_event_is_not_drawn_in_its_t_pose() {
    let mut world = world_with_floor();
    let prefabs = [
        world.prefab("idler.rgs", DOLL, idle_player()),
        world.prefab("walker.rgs", DOLL, Locomotion::default()),
    ];
    for path in prefabs {
        let respawner = Respawner {
            prefab: world.load_model(path).ok(),
            ..Respawner::default()
        };
        let npc = respawn_on_an_event(&mut world, respawner);
        assert!(hand_drop(&world, npc) > 0.25);
    }
}

#[test]
fn a_default_clip_player_shows_no_t_pose_even_while_one_of_its_files_loads() {
    let mut world = world_with_floor();
    let doll = world.character(DOLL);
    world.add(doll, idle_player());
    world.run(1);
    assert!(hand_drop(&world, doll) > 0.25);

    let file = world.load_model(BURLY).unwrap();
    let stalled = Stalled::new(&file);
    let mut clips = idle_player();
    clips.files.push(Some(file));
    let waiting = world.character(DOLL);
    world.add(waiting, clips);
    world.run(1);
    assert!(hand_drop(&world, waiting) > 0.25);
    stalled.finish();
}

/// Adds an idling doll that has died and been disabled.
fn add_pooled_corpse(world: &mut World) -> Handle<Node> {
    let doll = add_mortal(world);
    world.add(doll, idle_player());
    kill_and_let_freeze(world, doll);
    world.graph_mut()[doll].set_enabled(false);
    world.run(5);
    doll
}

#[track_caller]
fn assert_stands_idle(world: &World, doll: Handle<Node>) {
    assert!(world.position(doll, "Head").y > 1.3, "it still lies");
    assert!(hand_drop(world, doll) > 0.25, "it is in its T-pose");
}

#[test]
fn a_corpse_from_a_pool_stands_in_the_first_frame_that_shows_it() {
    let mut world = world_with_floor();
    let doll = add_pooled_corpse(&mut world);
    world.graph_mut()[doll].set_enabled(true);
    world.ragdoll(doll).reset();
    world.run(1);
    assert_stands_idle(&world, doll);

    let pooled = add_pooled_corpse(&mut world);
    let respawner = Respawner {
        pooled,
        ..Respawner::default()
    };
    respawn_on_an_event(&mut world, respawner);
    assert_stands_idle(&world, pooled);
}

/// Each script finds the body's nodes when it starts. Any node that is added between two of those
/// searches, such as the animation player for a file of clips, must not set the scripts at odds.
#[test]
fn a_death_starts_from_the_pose_on_show_whatever_was_added_to_the_body() {
    let mut world = world_with_floor();
    let doll = add_mortal(&mut world);
    let added = add_pivot(&mut world);
    let hips = world.bone(doll, "Hips");
    world.graph_mut().link_nodes(added, hips);
    world.add(doll, ClipPlayer::default());
    world.script::<ClipPlayer>(doll).play("get_up_back");
    world.run(30);
    let before = world.bone_positions(doll);

    world.ragdoll(doll).kill();
    world.run(1);

    let jump = max_pairwise_gap(&before, &world.bone_positions(doll));
    assert!(jump < 0.1, "a bone jumped {jump} m");
}

#[test]
fn a_corpse_that_was_saved_in_a_pool_still_lies_in_the_first_frame_that_shows_it() {
    let mut world = world_with_floor();
    let doll = add_pooled_corpse(&mut world);
    world.save_and_load();
    world.wait_for_files();
    world.run(5);

    world.graph_mut()[doll].set_enabled(true);
    world.run(1);

    assert!(world.position(doll, "Head").y < 0.5);
}
