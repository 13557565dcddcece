//! Tests of the dressing room, its panel, and the HUD.
//!
//! The player dresses at the scene's origin, facing +Z, and the arena begins about 14 m along +Z. A
//! look is a body and its outfit, as text such as `doll; hair=bob`. Widgets are found by name:
//! `swatch Cloth 2` is the button of a slot's second colour variant, and `chosen Cloth 2` the ring
//! round it. Number 0 is the original colour.
//!
//! `run` takes ticks, 60 to a second, and `until` a time limit in seconds. `settle` waits until a
//! character's outfit is on. `go_to(x, z, within)` walks the player to within that many metres of a
//! point.

use crate::player::{Demo, FoundWidget};
use fyrox::{
    core::{algebra::Vector2, color::Color},
    gui::{
        brush::Brush,
        scroll_bar::{ScrollBar, ScrollBarMessage},
        text::Text,
    },
};
use game::demo::*;
use tests::prelude::*;

/// The slots of the demo's player, each of which has a page in the panel.
pub const SLOTS: [&str; 10] = [
    "Hair", "Cloth", "Coat", "Pants", "Shoes", "Hat", "Eyes", "Face", "Back", "Weapon",
];

#[test]
fn the_first_run_walks_in_and_a_later_one_restores_the_look() {
    let mut demo = Demo::start();
    let me = demo.me;
    demo.until("it walks in", 8.0, |demo| {
        demo.player_position().norm() < 0.1
    });
    for button in ["choose burly", "page Cloth", "swatch Cloth 2", "look save"] {
        demo.click(button);
    }
    let look = demo.look(me);
    assert!(look.starts_with("burly"));

    // `quit` returns the test's world, whose folder holds the saved files.
    let mut later = Demo::start_in(demo.quit());
    assert_eq!(later.look(me), look);
    assert!(
        later.player_position().norm() < 0.1,
        "it stands ready, at {:?}",
        later.player_position()
    );

    later.click("look delete");
    let mut first = Demo::start_in(later.quit());
    assert!(first.look(me).starts_with("doll"));
    std::fs::write(first.path("look.txt"), "nonsense").unwrap();
    let mut broken = Demo::start_in(first.quit());
    assert!(broken.text("status").contains("corrupt") && broken.look(me).starts_with("doll"));
}

#[test]
fn every_button_of_the_panel_does_its_job() {
    let mut demo = Demo::start();
    let me = demo.me;
    // The body and its outfit are merged into one surface.
    assert_eq!(demo.text("surfaces"), "Surfaces drawn: 1");
    for slot in SLOTS {
        let label = format!("item {slot}");
        let named_slot = Slot::named(slot);
        demo.click(&format!("page {slot}"));
        demo.click(&format!("remove {slot}"));
        assert_eq!(
            (
                demo.text(&label).as_str(),
                demo.manager(me).worn(&named_slot)
            ),
            ("None", None)
        );

        let catalog = Catalog::list(&demo.executor.resource_manager, Catalog::DEFAULT_FOLDER);
        let first = &catalog.items("doll", &named_slot)[0].name;
        demo.click(&format!("choose {first}"));
        let worn = demo.manager(me).worn(&named_slot).unwrap().clone();
        assert!(worn.name == *first && demo.text(&format!("name {first}")) == worn.display_name);
        assert!(
            demo.text(&label).starts_with(&worn.display_name)
                && demo.is_widget_visible(&format!("chosen {slot} 0"))
        );

        demo.click(&format!("swatch {slot} 2"));
        let worn = demo.manager(me).worn(&named_slot).unwrap().clone();
        assert_eq!(worn.variant, worn.variants[1]);
        assert!(
            demo.is_widget_visible(&format!("chosen {slot} 2"))
                && !demo.is_widget_visible(&format!("chosen {slot} 0"))
        );
    }
    assert_eq!(demo.text("surfaces"), "Surfaces drawn: 1");

    let look = demo.look(me);
    for button in ["look save", "page Body", "choose critter", "look random"] {
        demo.click(button);
    }
    assert_ne!(demo.look(me), look);
    demo.click("look bare");
    assert!(demo.manager(me).look().items.is_empty());
    demo.click("look load");
    assert_eq!(demo.look(me), look);
    for button in ["look delete", "look load"] {
        demo.click(button);
    }
    assert_eq!(demo.text("status"), "No look is saved.");

    let triangles = demo.triangles(me);
    // These bring back the skin under the clothes, and stop the merging of meshes.
    for button in ["switch skin", "switch combine"] {
        demo.click(button);
    }
    assert!(demo.triangles(me) > triangles && demo.text("surfaces") != "Surfaces drawn: 1");

    demo.click("ragdoll kill");
    demo.until("it falls", 3.0, |demo| demo.head(me).y < 0.6);
    demo.until("it is back on its spot", 15.0, |demo| {
        demo.head(me).y > 1.3 && demo.player_position().norm() < 0.1
    });
    demo.click("done");
    demo.run(3);
    assert!(
        !demo.is_widget_visible("panel")
            && demo.is_widget_visible("crosshair")
            && demo.player_position().z > 13.0
    );
    demo.press(|intent| &mut intent.dress);
    demo.run(3);
    assert!(demo.is_widget_visible("panel") && demo.player_position().norm() < 0.1);
    // Walking ends the dressing.
    demo.go_to(0.0, 1.0, 0.5);
    assert_eq!(demo.text("prompt"), "[E]  Change clothes");
    demo.press(|intent| &mut intent.interact);
    assert!(demo.is_widget_visible("panel") && !demo.is_widget_visible("crosshair"));
    assert_eq!(demo.manager(me).problems(), []);
    assert_eq!(demo.ragdoll(me).problems(), []);
}

#[test]
fn a_swatch_has_the_colour_of_the_cloth() {
    let mut demo = Demo::start();
    demo.click("page Cloth");
    // `paint Cloth 0` is the patch of colour inside the button `swatch Cloth 0`.
    // The hoodie is modelled in the palette's MUSTARD.
    assert_eq!(
        demo.widget("paint Cloth 0").node.background(),
        Brush::Solid(Color::opaque(0xE5, 0xAC, 0x3C))
    );
    // The hoodie has three variants, and the player starts with no hat.
    assert!(demo.is_widget_visible("swatch Cloth 3") && !demo.is_widget_visible("swatch Cloth 4"));
    demo.click("page Hat");
    assert!(!demo.is_widget_visible("swatch Hat 0"));
}

#[test]
fn a_slider_shapes_the_body_and_follows_a_look() {
    let mut demo = Demo::start();
    let me = demo.me;
    demo.until("it walks in", 8.0, |demo| {
        demo.player_position().norm() < 0.05
    });
    let head_height = demo.head(me).y;
    let FoundWidget {
        ui, handle: slider, ..
    } = demo.widget("slider height");
    // At 100, the height slider makes a body 15% taller.
    demo.executor.user_interfaces[ui].send(slider, ScrollBarMessage::Value(100.0));
    // Looking a widget up lets the interface handle its messages.
    demo.widget("slider height");
    demo.run(2);
    demo.settle(me);
    demo.run(10);
    assert!(
        demo.look(me).contains("height:100") && demo.head(me).y > 1.1 * head_height,
        "{}",
        demo.look(me)
    );

    demo.wear(me, "doll; tone:-35");
    demo.run(5);
    let mut value = |name| *demo.widget(name).node.cast::<ScrollBar>().unwrap().value;
    assert_eq!([value("slider height"), value("slider tone")], [0.0, -35.0]);
    assert_eq!(demo.look(me), "doll; tone:-35");
}

#[test]
fn no_name_is_cut_off() {
    let mut demo = Demo::start();
    let long = "An_Unusually_Long_Name_With_Averyveryveryverylongwordinit";
    for file in ["doll/hair/bob.glb", "doll/doll.glb"] {
        demo.drop_file(demo.copy_file(format!("data/characters/{file}"), &format!("{long}.glb")));
    }
    for page in SLOTS.into_iter().chain(["Body"]) {
        demo.click(&format!("page {page}"));
        demo.wait_for_files();
        demo.run(2);
        let FoundWidget {
            ui, handle: panel, ..
        } = demo.widget("panel");
        let ui = &demo.executor.user_interfaces[ui];
        for (_, node) in ui
            .traverse_iter(panel)
            .filter(|(_, node)| node.is_globally_visible())
        {
            let Some(text) = node.cast::<Text>().filter(|text| !text.text().is_empty()) else {
                continue;
            };
            let needed = text.formatted_text.borrow_mut().measure();
            let available = node.actual_local_size();
            assert!(
                needed.x <= available.x + 1.0 && needed.y <= available.y + 1.0,
                "{}: {needed:?} in {available:?}",
                text.text()
            );
        }
    }

    // This panics if the long name got no button, and so was never measured.
    demo.widget(&format!("choose {long}"));
}

#[test]
fn a_click_on_a_sliders_track_moves_it() {
    use fyrox::gui::{
        message::{MouseButton, UiMessage},
        widget::WidgetMessage,
    };
    let mut demo = Demo::start();
    let FoundWidget {
        ui,
        handle: slider,
        node,
    } = demo.widget("slider weight");
    // This is 2 pixels inside the track's right end, where the value is highest.
    let pos = node.screen_bounds().right_bottom_corner().add_scalar(-2.0);
    let click = UiMessage::from_widget(
        slider,
        WidgetMessage::MouseDown {
            pos,
            button: MouseButton::Left,
        },
    );
    on_track_click(&demo.executor.user_interfaces[ui], &click);
    // Looking a widget up lets the interface handle its messages.
    demo.widget("slider weight");
    demo.run(3);
    let me = demo.me;
    demo.settle(me);
    assert!(demo.look(me).contains("weight:100"), "{}", demo.look(me));
}

#[test]
fn a_new_page_is_not_drawn_outside_the_panel() {
    let mut demo = Demo::start();
    let FoundWidget {
        ui, handle: tab, ..
    } = demo.widget("page Hair");
    let on_the_root = |demo: &Demo| {
        let ui = &demo.executor.user_interfaces[ui];
        ui[ui.root()]
            .children()
            .iter()
            .filter(|&&child| ui[child].visibility())
            .count()
    };
    let before = on_the_root(&demo);
    demo.first_script::<DemoPanel>().click(ui, tab);
    demo.run(1);
    assert_eq!(on_the_root(&demo), before);
    assert!(demo.widget("choose bob").node.is_globally_visible());
}

#[test]
fn the_camera_frames_the_slot_and_the_character_reacts() {
    let mut demo = Demo::start();
    let me = demo.me;
    demo.until("it walks in", 8.0, |demo| {
        demo.player_position().norm() < 0.05
    });
    demo.run(60);
    let wide_shot = demo.camera();
    let facing = |demo: &Demo| demo.graph()[me].look_vector();

    demo.click("page Hair");
    demo.until("a hand pats the hair", 2.0, |demo| {
        demo.position(me, "LeftHand").y > 1.3
    });
    demo.run(30);
    assert!(
        (demo.camera() - demo.head(me)).norm() < 1.6,
        "{:?}",
        demo.camera()
    );
    demo.click("page Shoes");
    demo.run(60);
    assert!(demo.camera().y < 0.8 && demo.position(me, "LeftHand").y < 1.2);
    demo.click("page Back");
    demo.run(60);
    assert!(facing(&demo).z < -0.8 && demo.camera().z > 1.0);
    // A close-up lasts 5 s, and then the camera needs time to move back.
    demo.run(420);
    assert!(
        (demo.camera() - wide_shot).norm() < 0.1,
        "it goes back to the whole character"
    );

    // Zoom in by four notches. The character turns three times as far as the look, so by 90°.
    demo.intent().zoom = 4.0;
    demo.intent().look = Vector2::x() * 30.0;
    demo.run(90);
    assert!(facing(&demo).x > 0.95 && demo.camera().xz().norm() < 0.8 * wide_shot.xz().norm());
}

#[test]
fn the_panel_keeps_its_share_of_any_screen() {
    let mut demo = Demo::start();
    let mut fractions: Vec<Vector2<f32>> = Vec::new();
    for (width, height) in [(1280.0_f32, 720.0_f32), (3840.0, 2160.0), (640.0, 360.0)] {
        for ui in demo.executor.user_interfaces.iter_mut() {
            ui.set_screen_size(Vector2::new(width, height));
        }
        // Each look-up lays the interface out again.
        for _ in 0..4 {
            demo.run(1);
            demo.widget("panel");
        }
        let bounds = demo.widget("panel").node.screen_bounds();
        assert!(
            bounds.right_bottom_corner().x <= width && bounds.right_bottom_corner().y <= height,
            "{bounds:?}"
        );
        assert_eq!(
            demo.widget("panel").node.clip_bounds(),
            bounds,
            "it is cut off"
        );
        fractions.push(Vector2::new(bounds.x() / width, bounds.h() / height));
    }
    assert!(
        fractions
            .iter()
            .all(|fraction| (fraction - fractions[0]).norm() < 0.02)
            && fractions[0].y > 0.8,
        "{fractions:?}"
    );
}

/// Steps as the game's plugin does, which holds a paused scene still during each tick.
fn run_pausable(demo: &mut Demo, ticks: usize) {
    for _ in 0..ticks {
        let [hold, release] = [true, false];
        hold_paused_scenes(&mut demo.executor.scenes, hold);
        demo.run(1);
        hold_paused_scenes(&mut demo.executor.scenes, release);
        assert!(*demo.scene_mut().enabled, "it would not be drawn");
    }
}

#[test]
fn a_pause_stops_the_world_and_drops_what_is_pressed() {
    let mut demo = Demo::start();
    let me = demo.me;
    // The flag is a press of the pause key, so setting it again ends the pause.
    demo.intent().pause = true;
    run_pausable(&mut demo, 2);
    let pose = demo.bone_positions(me);
    demo.intent().add_crowd = true;
    run_pausable(&mut demo, 60);
    assert!(demo.is_widget_visible("pause box") && demo.bone_positions(me) == pose);

    demo.intent().pause = true;
    run_pausable(&mut demo, 60);
    assert!(!demo.is_widget_visible("pause box") && demo.bone_positions(me) != pose);
    // The arena has its usual 10 opponents, and no crowd.
    assert_eq!(demo.first_script::<Arena>().opponents().len(), 10);
}
