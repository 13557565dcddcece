//! The dressing room, its panel, and the HUD.

use crate::player::Demo;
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

pub const SLOTS: [&str; 10] = [
    "Hair", "Cloth", "Coat", "Pants", "Shoes", "Hat", "Eyes", "Face", "Back", "Weapon",
];

#[test]
fn the_first_run_walks_in_and_a_later_one_restores_the_look() {
    let mut demo = Demo::start();
    let me = demo.me;
    demo.until("it walks in", 8.0, |demo| demo.here().norm() < 0.1);
    ["choose burly", "page Cloth", "swatch Cloth 2", "look save"]
        .into_iter()
        .for_each(|button| demo.click(button));
    let look = demo.look(me);
    assert!(look.starts_with("burly"));

    let mut later = Demo::start_in(demo.quit());
    assert_eq!(later.look(me), look);
    assert!(
        later.here().norm() < 0.1,
        "it stands ready, at {:?}",
        later.here()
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
    assert_eq!(demo.text("surfaces"), "Surfaces drawn: 1");
    for slot in SLOTS {
        let (item, own) = (format!("item {slot}"), Slot::named(slot));
        demo.click(&format!("page {slot}"));
        demo.click(&format!("remove {slot}"));
        assert_eq!(
            (demo.text(&item).as_str(), demo.manager(me).worn(&own)),
            ("None", None)
        );
        let catalog = Catalog::list(&demo.executor.resource_manager, Catalog::DEFAULT_FOLDER);
        let first = &catalog.items("doll", &own)[0].name;
        demo.click(&format!("choose {first}"));
        let worn = demo.manager(me).worn(&own).unwrap().clone();
        assert!(worn.name == *first && demo.text(&format!("name {first}")) == worn.display_name);
        assert!(
            demo.text(&item).starts_with(&worn.display_name)
                && demo.shows(&format!("chosen {slot} 0"))
        );

        demo.click(&format!("swatch {slot} 2"));
        let worn = demo.manager(me).worn(&Slot::named(slot)).unwrap().clone();
        assert_eq!(worn.variant, worn.variants[1]);
        assert!(
            demo.shows(&format!("chosen {slot} 2")) && !demo.shows(&format!("chosen {slot} 0"))
        );
    }
    assert_eq!(demo.text("surfaces"), "Surfaces drawn: 1");

    let look = demo.look(me);
    ["look save", "page Body", "choose critter", "look random"]
        .into_iter()
        .for_each(|button| demo.click(button));
    assert_ne!(demo.look(me), look);
    demo.click("look bare");
    assert!(demo.manager(me).look().items.is_empty());
    demo.click("look load");
    assert_eq!(demo.look(me), look);
    ["look delete", "look load"]
        .into_iter()
        .for_each(|button| demo.click(button));
    assert_eq!(demo.text("status"), "No look is saved.");

    let triangles = demo.triangles(me);
    ["switch skin", "switch combine"]
        .into_iter()
        .for_each(|button| demo.click(button));
    assert!(demo.triangles(me) > triangles && demo.text("surfaces") != "Surfaces drawn: 1");

    demo.click("ragdoll kill");
    demo.until("it falls", 3.0, |demo| demo.head(me).y < 0.6);
    demo.until("it is back on its spot", 15.0, |demo| {
        demo.head(me).y > 1.3 && demo.here().norm() < 0.1
    });
    demo.click("done");
    demo.run(3);
    assert!(!demo.shows("panel") && demo.shows("crosshair") && demo.here().z > 13.0);
    demo.press(|intent| &mut intent.dress);
    demo.run(3);
    assert!(demo.shows("panel") && demo.here().norm() < 0.1);
    demo.go_to(0.0, 1.0, 0.5);
    assert_eq!(demo.text("prompt"), "[E]  Change clothes");
    demo.press(|intent| &mut intent.interact);
    assert!(demo.shows("panel") && !demo.shows("crosshair"));
    assert_eq!(demo.manager(me).problems(), []);
    assert_eq!(demo.ragdoll(me).problems(), []);
}

#[test]
fn a_swatch_has_the_colour_of_the_cloth() {
    let mut demo = Demo::start();
    demo.click("page Cloth");
    // The hoodie is modelled in the palette's MUSTARD.
    assert_eq!(
        demo.widget("paint Cloth 0").2.background(),
        Brush::Solid(Color::opaque(0xE5, 0xAC, 0x3C))
    );
    assert!(demo.shows("swatch Cloth 3") && !demo.shows("swatch Cloth 4"));
    demo.click("page Hat");
    assert!(!demo.shows("swatch Hat 0"));
}

#[test]
fn a_slider_shapes_the_body_and_follows_a_look() {
    let mut demo = Demo::start();
    let me = demo.me;
    demo.until("it walks in", 8.0, |demo| demo.here().norm() < 0.05);
    let (head, (ui, slider, _)) = (demo.head(me).y, demo.widget("slider height"));
    demo.executor.user_interfaces[ui].send(slider, ScrollBarMessage::Value(100.0));
    demo.widget("slider height");
    demo.run(2);
    demo.settle(me);
    demo.run(10);
    assert!(
        demo.look(me).contains("height:100") && demo.head(me).y > 1.1 * head,
        "{}",
        demo.look(me)
    );

    demo.wear(me, "doll; tone:-35");
    demo.run(5);
    let mut value = |name| *demo.widget(name).2.cast::<ScrollBar>().unwrap().value;
    assert_eq!([value("slider height"), value("slider tone")], [0.0, -35.0]);
    assert_eq!(demo.look(me), "doll; tone:-35");
}

#[test]
fn no_name_is_cut_off() {
    let mut demo = Demo::start();
    let long = "An_Unusually_Long_Name_With_Averyveryveryverylongwordinit";
    for file in ["doll/hair/bob.glb", "doll/doll.glb"] {
        demo.drop_file(demo.copy(format!("data/characters/{file}"), &format!("{long}.glb")));
    }
    for page in SLOTS.into_iter().chain(["Body"]) {
        demo.click(&format!("page {page}"));
        demo.wait_for_files();
        demo.run(2);
        let (ui, panel, _) = demo.widget("panel");
        let ui = &demo.executor.user_interfaces[ui];
        for (_, node) in ui
            .traverse_iter(panel)
            .filter(|own| own.1.is_globally_visible())
        {
            let Some(text) = node.cast::<Text>().filter(|own| !own.text().is_empty()) else {
                continue;
            };
            let (needs, has) = (
                text.formatted_text.borrow_mut().measure(),
                node.actual_local_size(),
            );
            assert!(
                needs.x <= has.x + 1.0 && needs.y <= has.y + 1.0,
                "{}: {needs:?} in {has:?}",
                text.text()
            );
        }
    }
    demo.widget(&format!("choose {long}"));
}

#[test]
fn a_click_on_a_sliders_track_moves_it() {
    use fyrox::gui::{
        message::{MouseButton, UiMessage},
        widget::WidgetMessage,
    };
    let mut demo = Demo::start();
    let (ui, slider, node) = demo.widget("slider weight");
    let pos = node.screen_bounds().right_bottom_corner().add_scalar(-2.0);
    let click = UiMessage::from_widget(
        slider,
        WidgetMessage::MouseDown {
            pos,
            button: MouseButton::Left,
        },
    );
    on_track_click(&demo.executor.user_interfaces[ui], &click);
    demo.widget("slider weight");
    demo.run(3);
    let me = demo.me;
    demo.settle(me);
    assert!(demo.look(me).contains("weight:100"), "{}", demo.look(me));
}

#[test]
fn a_new_page_is_not_drawn_outside_the_panel() {
    let mut demo = Demo::start();
    let (ui, tab, _) = demo.widget("page Hair");
    let on_the_root = |demo: &Demo| {
        let ui = &demo.executor.user_interfaces[ui];
        ui[ui.root()]
            .children()
            .iter()
            .filter(|&&own| ui[own].visibility())
            .count()
    };
    let before = on_the_root(&demo);
    demo.the::<DemoPanel>().click(ui, tab);
    demo.run(1);
    assert_eq!(on_the_root(&demo), before);
    assert!(demo.widget("choose bob").2.is_globally_visible());
}

#[test]
fn the_camera_frames_the_slot_and_the_character_reacts() {
    let mut demo = Demo::start();
    let me = demo.me;
    demo.until("it walks in", 8.0, |demo| demo.here().norm() < 0.05);
    demo.run(60);
    let (far, facing) = (demo.camera(), |demo: &Demo| demo.graph()[me].look_vector());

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
    demo.run(420);
    assert!(
        (demo.camera() - far).norm() < 0.1,
        "it goes back to the whole character"
    );

    demo.intent().zoom = 4.0;
    demo.intent().look = Vector2::x() * 30.0;
    demo.run(90);
    assert!(facing(&demo).x > 0.95 && demo.camera().xz().norm() < 0.8 * far.xz().norm());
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
        assert_eq!(
            demo.widget("panel").2.clip_bounds(),
            bounds,
            "it is cut off"
        );
        Vector2::new(bounds.x() / width, bounds.h() / height)
    });
    assert!(
        shares.iter().all(|share| (share - shares[0]).norm() < 0.02) && shares[0].y > 0.8,
        "{shares:?}"
    );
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
