//! Tests our tools in the real editor. A process can hold only one editor, so one test runs all the
//! steps.
//!
//! The tools show a preview of each character in its outfit, which must never be saved.
//! `editor.drawn_vertices()` returns the skinned vertices that the viewport draws,
//! `editor.panel_text()` the text of the tools' panel, and `editor.save_and_read()` saves the scene
//! and returns the file's text. `ForceSync` tells the editor of a change that was made without a
//! command.
//!
//! A part is a model that follows another's skeleton, and its host is that other model. A drop test
//! previews a ragdoll's fall, and Refit fits the ragdoll's limbs to the body.

mod driver;

use driver::Driver;
use fyroxed_base::{message::Message, scene::commands::graph::DeleteSubGraphCommand};
use tests::prelude::*;

const DOLL: &str = "data/characters/doll/doll.glb";

#[test]
fn the_tools_work_in_the_real_editor() {
    let project = driver::copy_project();
    for name in ["body.glb", "coat.glb", "wings.glb"] {
        std::fs::copy(fixture(name), project.path().join("data").join(name)).unwrap();
    }
    for name in ["names_mmd_body.glb", "traveller.glb"] {
        let file = fixture(&format!("../faults/{name}"));
        std::fs::copy(file, project.path().join("data").join(name)).unwrap();
    }
    let editor = Driver::start(project);
    editor.open("data/starter.rgs");
    editor.select(editor.node("Character"));
    no_preview_reaches_a_saved_file(&editor);
    each_change_is_one_undo_step(&editor);

    let starter = editor.with(|editor| editor.scenes.current_scene_entry_ref().id);
    let dressed = editor.drawn_vertices();
    editor.open_new("data/players.rgs");
    a_model_becomes_the_player_and_the_last_one_steps_aside(&editor);
    library_clips_reach_the_animation_player_and_the_file(&editor);
    editor.send(|editor| Message::CloseScene(editor.scenes.current_scene_entry_ref().id));
    an_open_item_is_shown_in_a_hand(&editor);

    editor.open_new("data/dressed.rgs");
    what_a_body_comes_with_is_listed_taken_off_and_kept_on(&editor);
    editor.send(|editor| Message::CloseScene(editor.scenes.current_scene_entry_ref().id));

    editor.open_new("data/own.rgs");
    assert!(editor.drawn_vertices().is_empty());
    let body = a_model_becomes_a_dressed_character(&editor);
    a_shared_part_and_an_attachment_are_shown_in_place(&editor, body);
    a_re_export_refreshes_the_preview(&editor);
    a_selected_crowd_shows_where_its_members_will_stand(&editor);
    nonsense_is_a_problem_and_no_crash(&editor, body);

    editor.send(move |_| Message::SetCurrentScene(starter));
    assert_points_within_mm(
        &editor.drawn_vertices(),
        &dressed,
        0.1,
        "back on the first tab",
    );
    the_subject_can_vanish_in_mid_preview(&editor);
}

fn fixture(name: &str) -> String {
    format!("{}/fixtures/cases/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// Asserts that two texts are equal, and shows only the first line that differs.
fn assert_same_file(a: &str, b: &str, what: &str) {
    assert_eq!(
        a.lines().zip(b.lines()).find(|(a, b)| a != b),
        None,
        "{what}"
    );
    assert_eq!(a.len(), b.len(), "{what}");
}

/// Returns the height of the highest point.
fn height(points: &[Vec3]) -> f32 {
    points.iter().map(|point| point.y).fold(f32::MIN, f32::max)
}

/// Starts an engine with the game's plugin and the project's files, and with no window.
fn headless_game() -> dollworks_editor::stage::Stage {
    let event_loop = None;
    dollworks_editor::stage::Stage::new(game::Game::default(), Some("data".as_ref()), event_loop)
}

/// Loads a scene file, and returns each node's name, visibility and render mask, sorted.
fn nodes_in(path: &str) -> Vec<(String, bool, u32)> {
    let stage = headless_game();
    let scene = stage.load_scene(path).unwrap();
    let nodes = scene
        .graph
        .linear_iter()
        .map(|node| (node.name_owned(), node.visibility(), node.render_mask.0));
    let mut nodes: Vec<_> = nodes.collect();
    nodes.sort();
    nodes
}

fn no_preview_reaches_a_saved_file(editor: &Driver) {
    let untouched = nodes_in("data/starter.rgs");
    let file = editor.save_and_read();
    let standing = editor.drawn_vertices();
    assert!(
        editor.panel_text().contains("Problems in this scene: 0"),
        "{}",
        editor.panel_text()
    );
    assert_eq!(
        nodes_in("data/starter.rgs"),
        untouched,
        "saved while the clothes are on show"
    );

    editor.click("next clip");
    editor.until("the clip moves the skin", || {
        editor.drawn_vertices() != standing
    });
    editor.click("next clip");
    editor.until("the walk's steps are listed", || {
        editor.panel_text().contains("footstep, LeftFoot: 0.")
    });
    assert_same_file(&editor.save_and_read(), &file, "during a clip");
    editor.click("stop");
    assert_points_within_mm(&editor.drawn_vertices(), &standing, 0.1, "after a clip");
    assert_same_file(&editor.save_and_read(), &file, "after a clip");

    editor.click("drop test");
    editor.until("the character falls", || {
        height(&editor.drawn_vertices()) < 0.5 * height(&standing)
    });
    assert_same_file(&editor.save_and_read(), &file, "during a drop test");
    editor.until("it is put back", || {
        height(&editor.drawn_vertices()) == height(&standing)
    });
    assert_points_within_mm(
        &editor.drawn_vertices(),
        &standing,
        0.1,
        "after a drop test",
    );
    assert_same_file(&editor.save_and_read(), &file, "after a drop test");

    for (button, falls) in [("stumble", false), ("knock down", true), ("shoot", true)] {
        editor.click(button);
        editor.until(button, || {
            if falls {
                height(&editor.drawn_vertices()) < 0.5 * height(&standing)
            } else {
                editor.drawn_vertices() != standing
            }
        });
        editor.click("stop");
        assert_points_within_mm(&editor.drawn_vertices(), &standing, 0.1, button);
    }
    assert_same_file(&editor.save_and_read(), &file, "after the hits");
}

/// Deletes a node by an undoable command, without waiting for the tools to settle.
fn delete(editor: &Driver, node: Handle<Node>) {
    editor.with(move |editor| {
        editor
            .message_sender
            .do_command(DeleteSubGraphCommand::new(node))
    });
}

/// The state of the open scene, in its file and on the screen.
struct Snapshot {
    file: String,
    vertices: Vec<Vec3>,
}

impl Snapshot {
    fn take(editor: &Driver) -> Self {
        Self {
            file: editor.save_and_read(),
            vertices: editor.drawn_vertices(),
        }
    }

    fn assert_restored(&self, editor: &Driver, what: &str) {
        assert_same_file(&editor.save_and_read(), &self.file, what);
        assert_points_within_mm(&editor.drawn_vertices(), &self.vertices, 0.1, what);
    }
}

/// Asserts that `act` changes the file, that one undo takes it back, and that one redo repeats it.
fn undoable(editor: &Driver, what: &str, act: impl FnOnce()) {
    let before = Snapshot::take(editor);
    act();
    let after = Snapshot::take(editor);
    assert!(
        after.file != before.file,
        "{what} changed nothing: {}",
        editor.panel_text()
    );

    editor.send(|_| Message::UndoCurrentSceneCommand);
    before.assert_restored(editor, what);
    editor.send(|_| Message::RedoCurrentSceneCommand);
    after.assert_restored(editor, what);
}

fn each_change_is_one_undo_step(editor: &Driver) {
    let before = editor.drawn_vertices().len();
    editor.click("next Cloth");
    editor.press_control_z();
    assert_eq!(
        editor.drawn_vertices().len(),
        before,
        "the keyboard still works after a click"
    );
    undoable(editor, "next", || editor.click("next Cloth"));
    assert_ne!(editor.drawn_vertices().len(), before);
    for button in [
        "variant Cloth",
        "previous Pants",
        "remove Hair",
        "refit",
        "random",
    ] {
        undoable(editor, button, || editor.click(button));
    }

    // Undo the random look. It has no seed, and could hold an item that a later step edits.
    editor.send(|_| Message::UndoCurrentSceneCommand);
    let plain = editor.drawn_vertices();
    // A click moves a slider by 25. At 100 a body is 15% taller, so one click adds 3.75%.
    undoable(editor, "a slider", || editor.click("more height"));
    assert!(
        (height(&editor.drawn_vertices()) / height(&plain) - 1.0375).abs() < 0.005,
        "{}",
        editor.panel_text()
    );
    undoable(editor, "another slider", || editor.click("more weight"));
    assert!(
        editor.panel_text().contains("Weight: 25"),
        "{}",
        editor.panel_text()
    );
    for _ in 0..4 {
        editor.click_and_go_on("less weight");
    }
    editor.settle();
    assert!(
        editor.panel_text().contains("Weight: -75"),
        "no quick click is lost: {}",
        editor.panel_text()
    );
    editor.click("reset weight");
    editor.click("reset height");
    assert_points_within_mm(
        &editor.drawn_vertices(),
        &plain,
        0.1,
        "with the sliders set back",
    );
}

fn what_a_body_comes_with_is_listed_taken_off_and_kept_on(editor: &Driver) {
    const ROW: &str = "Hair: hair, in Hair";

    editor.place("data/traveller.glb");
    editor.select(editor.node("Hips"));
    editor.click("Make Character");
    assert!(editor.panel_text().contains(ROW), "{}", editor.panel_text());
    let with_hair = editor.drawn_vertices().len();

    undoable(editor, "removing the hair", || editor.click("remove Hair"));
    assert_ne!(editor.drawn_vertices().len(), with_hair);

    undoable(editor, "Keep on", || editor.click("keep hair"));
    assert!(!editor.panel_text().contains(ROW));
    assert_eq!(editor.drawn_vertices().len(), with_hair);

    editor.click("uncorrect hair");
    assert!(editor.panel_text().contains(ROW), "{}", editor.panel_text());
    editor.save_and_read();
}

fn a_model_becomes_a_dressed_character(editor: &Driver) -> Handle<Node> {
    let body = editor.place("data/body.glb");
    editor.select(editor.node("Hips"));
    undoable(editor, "Make Character", || editor.click("Make Character"));
    let limbs = || {
        editor.graph(move |graph| {
            graph[body]
                .try_get_script::<RagdollController>()
                .unwrap()
                .limbs
                .len()
        })
    };
    // Make Character lists no limbs, since the long list would fill the Inspector.
    assert_eq!(limbs(), 0, "they would bury the other scripts");
    undoable(editor, "Refit", || editor.click("refit"));
    // A humanoid's ragdoll has 14 limbs.
    assert_eq!(limbs(), 14);
    let slots = editor.graph(move |graph| {
        let slots = &graph[body]
            .try_get_script::<EquipmentManager>()
            .unwrap()
            .slots;
        slots
            .iter()
            .map(|settings| {
                format!("{} {}", settings.slot, settings.bone)
                    .trim()
                    .to_owned()
            })
            .collect::<Vec<_>>()
    });
    assert_eq!(
        slots,
        [
            "Hair",
            "Cloth",
            "Pants",
            "Shoes",
            "Back",
            "Eyes Head",
            "Weapon RightHand"
        ]
    );

    let bare = editor.drawn_vertices().len();
    undoable(editor, "a drop", || {
        editor.drop_asset("data/coat.glb", "slot Cloth")
    });
    assert_ne!(editor.drawn_vertices().len(), bare);
    let dressed = editor.drawn_vertices();
    undoable(editor, "Make Outfit", || editor.click("make outfit Cloth"));
    assert!(
        editor.panel_text().contains("bones matched"),
        "{}",
        editor.panel_text()
    );
    assert!(std::path::Path::new("data/characters/shared/cloth/coat.rgs").exists());
    assert_points_within_mm(&editor.drawn_vertices(), &dressed, 0.1, "as an outfit");

    editor.drop_asset("data/characters/burly/burly.glb", "slot Pants");
    let borrowed = editor.drawn_vertices();
    editor.click("make outfit Pants");
    assert!(
        editor
            .panel_text()
            .contains("Wrote data/characters/shared/pants/burly.rgs"),
        "{}",
        editor.panel_text()
    );
    assert_points_within_mm(
        &editor.drawn_vertices(),
        &borrowed,
        0.1,
        "another character as an outfit",
    );
    editor.click("remove Pants");
    body
}

/// Saves the open scene, and loads `data/players.rgs` as the game would, on a floor.
fn played(editor: &Driver) -> dollworks_editor::stage::Stage {
    editor.save_and_read();
    let mut stage = headless_game();
    let scene = stage.load_scene("data/players.rgs").unwrap();
    stage.set_scene(scene);
    stage.add_block(-Vec3::y(), Vec3::new(50.0, 1.0, 50.0), Quat::identity());
    stage
}

fn a_model_becomes_the_player_and_the_last_one_steps_aside(editor: &Driver) {
    for model in [DOLL, "data/body.glb"] {
        editor.select(editor.place(model));
        let before = editor.drawn_vertices();
        editor.click("Make Player");
        let panel = editor.panel_text();
        assert!(
            panel.contains("Problems in this scene: 0") && panel.contains("Run Left: run_left"),
            "{panel}"
        );
        let player = editor.drawn_vertices();
        editor.send(|_| Message::UndoCurrentSceneCommand);
        assert_points_within_mm(&editor.drawn_vertices(), &before, 0.1, "undone");
        editor.send(|_| Message::RedoCurrentSceneCommand);
        assert_points_within_mm(&editor.drawn_vertices(), &player, 0.1, "redone");
    }
    editor.click("Make Player");
    assert!(
        editor.panel_text().contains("it is a player already"),
        "{}",
        editor.panel_text()
    );

    let mut game = played(editor);
    let me = editor.selected()[0];
    game.graph_mut()[me]
        .try_get_script_mut::<game::player::PlayerController>()
        .unwrap()
        .input()
        .walk
        .y = 1.0;
    let start = std::time::Instant::now();
    while game.graph()[me].global_position().z < 5.0 {
        assert!(start.elapsed().as_secs() < 60, "it does not run");
        game.step(TICK);
    }
    let position = |name| {
        let (_, node) = game.graph().find_by_name_from_root(name).unwrap();
        node.global_position()
    };
    // The earlier player has stayed where it was, and the camera has followed the new one.
    assert!(position("doll.glb").norm() < 0.1 && position("Camera").z > 0.5);
}

fn library_clips_reach_the_animation_player_and_the_file(editor: &Driver) {
    // One model has an animation player, and one has none.
    for model in ["data/body.glb", "data/names_mmd_body.glb"] {
        let body = editor.place(model);
        editor.select(body);
        let clips = move |graph: &fyrox::scene::graph::Graph| {
            find_player(graph, body).map_or(0, |player| graph[player].animations().alive_count())
        };
        let before = editor.graph(move |graph| clips(graph));
        editor.click("Add Library Clips");
        editor.send(|_| Message::UndoCurrentSceneCommand);
        assert_eq!(editor.graph(move |graph| clips(graph)), before);
        editor.send(|_| Message::RedoCurrentSceneCommand);

        let mut game = played(editor);
        // The library has 34 clips.
        assert_eq!(clips(game.graph()), before + 34);
        let player = find_player(game.graph(), body).unwrap();
        let animations = game.graph_mut()[player].animations_mut();
        let ride = find_clip(animations, "ride").unwrap();
        play_only(animations, ride);
        for _ in 0..3 {
            game.step(TICK);
        }
        let skeleton = Skeleton::of_host(game.graph(), body).unwrap();
        let foot = skeleton.nodes[skeleton.rig.find("LeftFoot").unwrap()];
        // The riding clip sits at the model's origin, so the feet hang below it.
        assert!(game.graph()[foot].global_position().y < -0.2);
    }
}

fn a_shared_part_and_an_attachment_are_shown_in_place(editor: &Driver, body: Handle<Node>) {
    for is_shared in [true, false] {
        let alone = editor.drawn_vertices();
        // The part is placed 50 m up, so the height on screen tells whether it follows the body.
        let part = editor.place("data/wings.glb");
        editor.graph(move |graph| {
            graph[part]
                .local_transform_mut()
                .set_position(Vec3::y() * 50.0);
        });
        editor.save_and_read();
        let nodes = nodes_in("data/own.rgs");
        assert!(height(&editor.drawn_vertices()) > 50.0);

        editor.graph(move |graph| {
            if is_shared {
                graph[part].add_script(SharedSkeleton::new(body));
            } else {
                graph[part].add_script(BoneAttachment::new(body, "RightHand"));
            }
        });
        editor.send(|_| Message::ForceSync);
        assert!(
            editor.drawn_vertices().len() > alone.len() && height(&editor.drawn_vertices()) < 5.0
        );
        editor.save_and_read();
        assert_eq!(nodes_in("data/own.rgs"), nodes);
        assert_eq!(
            editor.graph(move |graph| graph[part].local_transform().position().y),
            50.0
        );
        delete(editor, part);
        editor.settle();
        assert_points_within_mm(
            &editor.drawn_vertices(),
            &alone,
            0.1,
            "after the part is deleted",
        );
    }
}

fn an_open_item_is_shown_in_a_hand(editor: &Driver) {
    editor.open("data/characters/shared/weapon/sword.rgs");
    let sword = editor.node("sword.glb");
    let nodes = nodes_in("data/characters/shared/weapon/sword.rgs");
    assert!(editor.drawn_vertices().is_empty());

    let body_with_offset = |height: f32| {
        editor.graph(move |graph| {
            let outfit = graph[sword].try_get_script_mut::<Outfit>().unwrap();
            *outfit.bone = "RightHand".into();
            outfit.offset.position.y = height;
        });
        editor.send(|_| Message::ForceSync);
        editor.drawn_vertices()
    };
    let held = body_with_offset(0.0);
    let moved = body_with_offset(0.3);
    // The body has a vertex within 4 cm of this point by the sword's grip, so its hand is there.
    assert!(max_gap_to_nearest(&[Vec3::new(-0.029, 0.092, 0.0)], &held) < 0.04);
    // The item stays, and the body moves the other way.
    assert_points_within_mm(
        &moved,
        &held
            .iter()
            .map(|point| point - Vec3::z() * 0.3)
            .collect::<Vec<_>>(),
        2.0,
        "the body",
    );
    editor.save_and_read();
    assert_eq!(nodes_in("data/characters/shared/weapon/sword.rgs"), nodes);
    editor.send(|editor| Message::CloseScene(editor.scenes.current_scene_entry_ref().id));
}

fn a_re_export_refreshes_the_preview(editor: &Driver) {
    let before = editor.drawn_vertices().len();
    std::fs::copy(fixture("skirt_extra.glb"), "data/coat.glb").unwrap();
    editor.until("the new export shows", || {
        // Only the window's event loop would call this.
        editor.with(|editor| {
            editor
                .engine
                .resource_manager
                .state()
                .process_filesystem_events()
        });
        editor.drawn_vertices().len() != before
    });
    editor.settle();
}

fn a_selected_crowd_shows_where_its_members_will_stand(editor: &Driver) {
    let centre = Vec3::new(100.0, 0.0, 0.0);
    let node = editor.place(DOLL);
    editor.graph(move |graph| {
        let mut crowd = Crowd::default();
        *crowd.prefab = graph[node].resource();
        *crowd.count = 50;
        graph[node].add_script(crowd);
        graph[node].local_transform_mut().set_position(centre);
    });
    editor.send(|_| Message::ForceSync);
    editor.select(node);

    let marks = editor.drawn_lines().into_iter().filter(|[begin, end]| {
        let is_upright = (end - begin).xz().norm() == 0.0 && end.y > begin.y + 1.0;
        is_upright && (begin - centre).amax() < 15.0
    });
    assert_eq!(marks.count(), 50);
    delete(editor, node);
    editor.settle();
}

fn nonsense_is_a_problem_and_no_crash(editor: &Driver, body: Handle<Node>) {
    let part = editor.place("data/coat.glb");
    let doomed = editor.place(DOLL);
    let assert_shows = |words: &str| {
        editor.send(|_| Message::ForceSync);
        assert!(
            editor.panel_text().contains(words),
            "no \"{words}\" in: {}",
            editor.panel_text()
        );
    };
    let set_host = |host| {
        editor.graph(move |graph| {
            *graph[part]
                .try_get_script_mut::<SharedSkeleton>()
                .unwrap()
                .host = host
        })
    };
    editor.graph(move |graph| {
        // Tailoring reshapes a part for its host. On the doll it would tear this one, which would
        // add a second problem.
        let mut shared = SharedSkeleton::default();
        *shared.tailor = false;
        graph[part].add_script(shared);
    });
    assert_shows("Problems in this scene: 1");
    editor.click("problem");
    assert_eq!(editor.selected(), [part]);
    set_host(part);
    assert_shows("itself");

    set_host(doomed);
    assert_shows("Problems in this scene: 0");
    delete(editor, doomed);
    assert_shows("Problems in this scene: 1");

    editor.graph(move |graph| {
        graph[body]
            .try_get_script_mut::<EquipmentManager>()
            .unwrap()
            .slots
            .push(SlotSettings::new(Slot::Hair));
        graph[body]
            .try_get_script_mut::<RagdollController>()
            .unwrap()
            // Any limb will do. The body has no bone of this name.
            .limbs[3]
            .bone = "Nose".into();
        graph[part].add_script(BoneAttachment::new(body, "Tentacle"));
    });

    for words in ["two slots called Hair", "Nose", "Tentacle"] {
        assert_shows(words);
    }
    editor.graph(move |graph| graph[body].add_script(BoneAttachment::new(part, "Hips")));
    // The body and the part are now each other's host.
    assert_shows("inside it");
    editor.select(body);
    for button in ["drop test", "next Hair", "random", "refit"] {
        editor.click(button);
    }
    assert!(
        !editor.panel_text().contains("Nose"),
        "Refit mends the limbs: {}",
        editor.panel_text()
    );
}

fn the_subject_can_vanish_in_mid_preview(editor: &Driver) {
    let character = editor.node("Character");
    let standing = editor.drawn_vertices();
    editor.click("drop test");
    delete(editor, character);
    editor.settle();
    assert!(editor.drawn_vertices().is_empty());
    editor.click("Make Character");
    assert!(
        editor.panel_text().contains("Select a rigged model first"),
        "{}",
        editor.panel_text()
    );
    editor.send(|_| Message::UndoCurrentSceneCommand);
    editor.click("stop");
    assert_points_within_mm(&editor.drawn_vertices(), &standing, 0.1, "undeleted");

    editor.click("next clip");
    for _tab in 0..2 {
        editor.send(|editor| Message::CloseScene(editor.scenes.current_scene_entry_ref().id));
    }
    editor.send(|_| Message::NewUiScene);
    editor.click("Make Character");
    assert!(
        editor.panel_text().contains("Open a scene first"),
        "{}",
        editor.panel_text()
    );
    editor.open("data/characters/doll/hair/bob.rgs");
    assert!(
        !editor.drawn_vertices().is_empty()
            && editor.panel_text().contains("Problems in this scene: 0")
    );
}
