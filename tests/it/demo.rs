//! The shipped scene and files.

use fyrox::{core::futures::executor::block_on, gui::text::Text, walkdir::WalkDir};
use game::demo::DemoPanel;
use std::path::Path;
use tests::prelude::*;

struct Demo {
    world: World,
    character: Handle<Node>,
    panel: Handle<Node>,
}

impl Demo {
    fn start() -> Self {
        let mut world = World::default();
        let scene = world.load_scene("data/scene.rgs").unwrap();
        world.set_scene(scene);
        let [character, panel] =
            ["Character", "Panel"].map(|name| world.graph().find_by_name_from_root(name).unwrap().0);
        *world.script::<DemoPanel>(panel).look_file = world.path("look.txt").display().to_string();
        world.settle(character);
        Self { world, character, panel }
    }

    fn click(&mut self, button: &str) {
        let (handle, ui) = self.world.executor.user_interfaces.pair_iter().last().unwrap();
        let button = ui.find_by_name_from_root(button).unwrap_or_else(|| panic!("no button {button}")).0;
        self.world.script::<DemoPanel>(self.panel).click(handle, button);
        self.world.run(2);
        self.world.settle(self.character);
        self.world.run(1);
    }

    fn text(&mut self, label: &str) -> String {
        let ui = self.world.executor.user_interfaces.iter_mut().last().unwrap();
        while ui.poll_message().is_some() {}
        ui.find_by_name_from_root(label).unwrap().1.cast::<Text>().unwrap().text()
    }
}

#[test]
fn every_button_of_the_panel_does_its_job() {
    let mut demo = Demo::start();
    assert_eq!(demo.text("surfaces"), "Surfaces drawn: 1");
    for slot in ["Hair", "Cloth", "Pants", "Shoes", "Hat", "Weapon"] {
        let [item, variant] = ["item", "variant"].map(|label| format!("{label} {slot}"));
        demo.click(&format!("next {slot}"));
        let name = demo.text(&item);
        demo.click(&format!("next {slot}"));
        assert_ne!(demo.text(&item), name);
        demo.click(&format!("previous {slot}"));
        assert_eq!((demo.text(&item), demo.text(&variant)), (name, "original".into()));
        demo.click(&format!("colour {slot}"));
        assert_ne!(demo.text(&variant), "original");
    }
    assert_eq!(demo.text("surfaces"), "Surfaces drawn: 1");

    let look = demo.world.look(demo.character);
    ["look save", "next Character", "remove Hat", "look random"]
        .into_iter()
        .for_each(|button| demo.click(button));
    assert_ne!(demo.world.look(demo.character), look);
    demo.click("look load");
    assert_eq!(demo.world.look(demo.character), look);
    ["look delete", "look load"].into_iter().for_each(|button| demo.click(button));
    assert_eq!(demo.text("status"), "No look is saved.");

    let triangles = demo.world.triangles(demo.character);
    ["switch skin", "switch combine", "play run"].into_iter().for_each(|button| demo.click(button));
    assert!(demo.world.triangles(demo.character) > triangles && demo.text("surfaces") != "Surfaces drawn: 1");

    for button in ["ragdoll revive", "ragdoll rise"] {
        demo.click("ragdoll kill");
        demo.world.run_until_frozen(demo.character);
        assert!(demo.world.position(demo.character, "Head").y < 1.0);
        demo.click(button);
        demo.world.run(60);
        assert!(demo.world.position(demo.character, "Head").y > 1.2);
    }
    assert_eq!(demo.world.manager(demo.character).problems(), []);
    assert_eq!(demo.world.ragdoll(demo.character).problems(), []);
}

#[test]
fn every_item_fits_every_character_in_every_variant() {
    let Demo { mut world, character, .. } = Demo::start();
    let catalog = Catalog::list(&world.executor.resource_manager, Catalog::DEFAULT_FOLDER);
    for body in catalog.characters() {
        for slot in catalog.slots(&body.name) {
            for item in catalog.items(&body.name, &slot) {
                let outfit =
                    Outfit::of(&block_on(world.executor.resource_manager.request(&item.path)).unwrap())
                        .unwrap_or_default();
                for variant in outfit.variants.iter().map(|variant| variant.name.as_str()).chain([""]) {
                    let look = Look::new(&body.name).with(&slot, &item.name, variant);
                    world.manager(character).apply_look(look.clone());
                    world.settle(character);
                    assert_eq!(
                        (world.manager(character).look(), world.manager(character).problems()),
                        (look, &[][..])
                    );
                }
            }
        }
    }
}

#[test]
fn every_asset_has_its_meta_file_and_is_in_the_registry() {
    let world = World::default();
    let saved = std::fs::read_to_string("data/resources.registry").unwrap();
    let registry = world.executor.resource_manager.state().resource_registry.lock().inner().clone();
    assert_eq!(saved.matches("\"data/").count(), registry.len());
    for (id, path) in registry {
        // A file with no `.meta` gets a new id at every scan.
        assert!(
            saved.contains(&id.to_string()),
            "{}: run the game once, and commit what it writes",
            path.display()
        );
    }
    for meta in WalkDir::new("data")
        .into_iter()
        .flatten()
        .filter(|entry| entry.path().extension().is_some_and(|e| e == "meta"))
    {
        assert!(
            Path::new(&meta.path().with_extension("")).exists(),
            "{} is left over",
            meta.path().display()
        );
    }
}
