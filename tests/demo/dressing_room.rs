//! The dressing room, its panel, and the HUD.

use crate::player::Demo;
use fyrox::{
    core::{algebra::Vector2, color::Color},
    gui::brush::Brush,
};
use game::demo::*;
use tests::prelude::*;

pub const SLOTS: [&str; 9] = ["Hair", "Cloth", "Pants", "Shoes", "Hat", "Eyes", "Face", "Back", "Weapon"];

#[test]
fn the_first_run_walks_in_and_a_later_one_restores_the_look() {
    let mut demo = Demo::start();
    let me = demo.me;
    demo.until("it walks in", 8.0, |demo| demo.here().norm() < 0.1);
    ["next Character", "next Hair", "swatch Cloth 2", "look save"]
        .into_iter()
        .for_each(|button| demo.click(button));
    let look = demo.look(me);
    assert!(look.starts_with("burly"));

    let mut later = Demo::start_in(demo.quit());
    assert_eq!(later.look(me), look);
    assert!(later.here().norm() < 0.1, "it stands ready, at {:?}", later.here());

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
    assert_eq!(demo.text("surfaces"), "Surfaces drawn: 1");
    for slot in SLOTS {
        let item = format!("item {slot}");
        demo.click(&format!("next {slot}"));
        let name = demo.text(&item);
        demo.click(&format!("next {slot}"));
        assert_ne!(demo.text(&item), name);
        demo.click(&format!("previous {slot}"));
        assert_eq!((demo.text(&item), demo.shows(&format!("chosen {slot} 0"))), (name, true));

        demo.click(&format!("swatch {slot} 2"));
        let worn = demo.manager(me).worn(&Slot::named(slot)).unwrap().clone();
        assert_eq!(worn.variant, worn.variants[1]);
        assert!(demo.shows(&format!("chosen {slot} 2")) && !demo.shows(&format!("chosen {slot} 0")));
    }
    assert_eq!(demo.text("surfaces"), "Surfaces drawn: 1");

    let look = demo.look(me);
    ["look save", "next Character", "remove Hat", "look random"]
        .into_iter()
        .for_each(|button| demo.click(button));
    assert_ne!(demo.look(me), look);
    demo.click("look load");
    assert_eq!(demo.look(me), look);
    ["look delete", "look load"].into_iter().for_each(|button| demo.click(button));
    assert_eq!(demo.text("status"), "No look is saved.");

    let triangles = demo.triangles(me);
    ["switch skin", "switch combine"].into_iter().for_each(|button| demo.click(button));
    assert!(demo.triangles(me) > triangles && demo.text("surfaces") != "Surfaces drawn: 1");

    demo.click("ragdoll kill");
    demo.until("it falls", 3.0, |demo| demo.head(me).y < 0.6);
    demo.until("it is back on its spot", 15.0, |demo| demo.head(me).y > 1.3 && demo.here().norm() < 0.1);
    demo.click("done");
    assert!(!demo.shows("panel") && demo.shows("crosshair"));
    assert_eq!(demo.text("prompt"), "[E]  Change clothes");
    demo.press(|intent| &mut intent.interact);
    assert!(demo.shows("panel") && !demo.shows("crosshair"));
    assert_eq!(demo.manager(me).problems(), []);
    assert_eq!(demo.ragdoll(me).problems(), []);
}

#[test]
fn a_swatch_has_the_colour_of_the_cloth() {
    let mut demo = Demo::start();
    // The hoodie is modelled in the palette's MUSTARD.
    assert_eq!(demo.widget("paint Cloth 0").2.background(), Brush::Solid(Color::opaque(0xE5, 0xAC, 0x3C)));
    assert!(demo.shows("swatch Cloth 3") && !demo.shows("swatch Cloth 4") && !demo.shows("swatch Hat 0"));
}

#[test]
fn the_camera_frames_the_slot_and_the_character_reacts() {
    let mut demo = Demo::start();
    let me = demo.me;
    demo.until("it walks in", 8.0, |demo| demo.here().norm() < 0.05);
    demo.run(60);
    let far = demo.camera();

    demo.click("next Hair");
    demo.until("a hand pats the hair", 2.0, |demo| demo.position(me, "LeftHand").y > 1.3);
    demo.run(30);
    assert!((demo.camera() - demo.head(me)).norm() < 1.6, "{:?}", demo.camera());
    demo.click("next Shoes");
    demo.run(60);
    assert!(demo.camera().y < 0.8 && demo.position(me, "LeftHand").y < 1.2);
    demo.click("next Back");
    demo.run(60);
    assert!(demo.camera().z < -1.0);
    demo.run(420);
    assert!((demo.camera() - far).norm() < 0.1, "it goes back to the whole character");

    demo.intent().zoom = 4.0;
    demo.intent().look = Vector2::x() * 90.0;
    demo.run(90);
    assert!(demo.camera().x.abs() > 1.5 && demo.camera().xz().norm() < 0.8 * far.xz().norm());
}

#[test]
fn the_panel_keeps_its_share_of_any_screen() {
    let mut demo = Demo::start();
    let shares = [(1280.0, 720.0), (3840.0, 2160.0), (640.0, 360.0)].map(|(width, height)| {
        demo.executor
            .user_interfaces
            .iter_mut()
            .for_each(|ui| ui.set_screen_size(Vector2::new(width, height)));
        for _ in 0..4 {
            demo.run(1);
            demo.widget("panel");
        }
        let bounds = demo.widget("panel").2.screen_bounds();
        assert!(
            bounds.right_bottom_corner().x <= width && bounds.right_bottom_corner().y <= height,
            "{bounds:?}"
        );
        assert_eq!(demo.widget("panel").2.clip_bounds(), bounds, "it is cut off");
        Vector2::new(bounds.x() / width, bounds.h() / height)
    });
    assert!(shares.iter().all(|share| (share - shares[0]).norm() < 0.02) && shares[0].y > 0.8, "{shares:?}");
}

#[test]
fn a_pause_stops_the_world_and_drops_what_is_pressed() {
    let mut demo = Demo::start();
    let me = demo.me;
    // What the plugin does around each tick.
    let tick = |demo: &mut Demo, ticks| {
        for _ in 0..ticks {
            hold_paused_scenes(&mut demo.executor.scenes, true);
            demo.run(1);
            hold_paused_scenes(&mut demo.executor.scenes, false);
            assert!(*demo.scene_mut().enabled, "it would not be drawn");
        }
    };
    demo.intent().pause = true;
    tick(&mut demo, 2);
    let pose = demo.bone_positions(me);
    demo.intent().add_crowd = true;
    tick(&mut demo, 60);
    assert!(demo.shows("pause box") && demo.bone_positions(me) == pose);

    demo.intent().pause = true;
    tick(&mut demo, 60);
    assert!(!demo.shows("pause box") && demo.bone_positions(me) != pose);
    assert_eq!(demo.the::<Arena>().opponents().len(), 10);
}
