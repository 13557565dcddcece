//! Tests the `Catalog`, which lists characters and items from file names alone.
//!
//! The layout is `<character>/<slot>/<item>`, and the items under `shared/` are for every
//! character. An empty character name asks for those alone. An item's `textures` are its variants,
//! or recolourings, each as a name and a path.

use tests::prelude::*;

/// Creates these files, all empty, and lists them. The returned world keeps their folder alive.
fn catalog_of(
    files: impl IntoIterator<Item = impl AsRef<str>>,
) -> (World, std::sync::Arc<Catalog>) {
    let mut world = World::default();
    for file in files {
        std::fs::write(world.path(file.as_ref()), "").unwrap();
    }
    world.rescan();
    let catalog = Catalog::list(&world.executor.resource_manager, world.folder.path());
    (world, catalog)
}

fn file_names<'a>(paths: impl IntoIterator<Item = &'a std::path::PathBuf>) -> Vec<&'a str> {
    paths
        .into_iter()
        .map(|path| path.file_name().unwrap().to_str().unwrap())
        .collect()
}

#[test]
fn order_is_natural_and_own_items_join_shared_ones() {
    let (_world, catalog) = catalog_of([
        "elf10/body.glb",
        "elf10/body@run.fbx",
        "Elf2/a.glb",
        "Elf2/elf2.fbx",
        "nobody/hair/wig.glb",
        "Elf2/Hair/style10.glb",
        "Elf2/Hair/Style2.GLB",
        "Elf2/Hair/cap.glb",
        "Elf2/Hair/cap.rgs",
        "Elf2/Hair/notes.txt",
        "shared/hair/cap.fbx",
        "shared/hair/mop.gltf",
        "shared/back/wings.glb",
    ]);
    assert_eq!(
        file_names(catalog.characters().iter().map(|character| &character.body)),
        ["elf2.fbx", "body.glb"]
    );

    let items = |character| {
        file_names(
            catalog
                .items(character, &Slot::Hair)
                .into_iter()
                .map(|item| &item.path),
        )
    };
    // A character's own cap hides the shared one, and a prefab hides a model of the same name.
    assert_eq!(
        items("elf2"),
        ["cap.rgs", "mop.gltf", "Style2.GLB", "style10.glb"]
    );
    assert_eq!(items("elf10"), ["cap.fbx", "mop.gltf"]);
    assert_eq!(catalog.slots("elf10"), [Slot::named("Back"), Slot::Hair]);
}

#[test]
fn textures_beside_an_item_are_its_variants() {
    let files = [
        "coat.glb",
        "coat_long.glb",
        "coat_red.png",
        "coat_dark_blue.png",
        "coat_normal.png",
        "coat_orm.png",
        "coat_BaseColor.png",
        "coat_long.png",
        "coat_long_red.png",
    ];
    let (_world, catalog) = catalog_of(files.map(|file| format!("shared/cloth/{file}")));
    let [coat, long] =
        ["coat", "COAT_LONG"].map(|name| catalog.item("", &Slot::Cloth, name).unwrap());
    assert_eq!(
        file_names(coat.textures.iter().map(|(_, path)| path)),
        ["coat_dark_blue.png", "coat_red.png"]
    );

    let (first_variant, _) = &coat.textures[0];
    assert_eq!(
        (first_variant.as_str(), file_names(&coat.normal_map)),
        ("dark_blue", vec!["coat_normal.png"])
    );

    let (first_variant, _) = &long.textures[0];
    assert_eq!(
        (
            long.textures.len(),
            first_variant.as_str(),
            &long.normal_map
        ),
        (1, "red", &None)
    );
}

#[test]
fn five_thousand_items_list_with_no_model_loaded() {
    let (world, catalog) =
        catalog_of((0..5000).map(|number| format!("shared/cloth/item{number}.glb")));
    let items = catalog.items("", &Slot::Cloth);
    assert!(
        items.len() == 5000
            && items
                .iter()
                .enumerate()
                .all(|(number, item)| item.name == format!("item{number}"))
    );

    let resources = world.executor.resource_manager.state().resources();
    assert!(resources.iter().all(|resource| {
        world
            .executor
            .resource_manager
            .resource_path(resource)
            .is_none_or(|path| !dollworks::import::is_model(&path))
    }));
}

#[test]
fn a_broken_file_can_be_stepped_past() {
    let mut world = World::default();
    for name in ["shared/cloth/a.glb", "shared/cloth/c.glb"] {
        world.copy_file(case_fixture("coat.glb"), name);
    }
    std::fs::write(world.path("shared/cloth/b.glb"), "").unwrap();
    world.rescan();
    let character = world.character(case_fixture("body.glb"));
    // This adds an equipment manager with nothing on. `settle` runs ticks until it is ready.
    world.dress(character, &[]);
    *world.manager(character).folder = world.folder.path().display().to_string();

    let mut looks = Vec::new();
    for _ in 0..3 {
        world.manager(character).next(Slot::Cloth);
        world.settle(character);
        looks.push(world.look(character));
    }
    // The broken `b` leaves `a` on. No body is named before the `;`, since this one is not in the
    // catalog.
    assert_eq!(looks, ["; cloth=a", "; cloth=a", "; cloth=c"]);
}

#[test]
fn a_file_that_is_moved_or_renamed_is_listed_anew() {
    let (world, _) = catalog_of(["shared/cloth/kilt.glb"]);
    let resources = &world.executor.resource_manager;
    let registry = resources.state().resource_registry.clone();
    let id = registry
        .lock()
        .path_to_uuid(&world.path("shared/cloth/kilt.glb"))
        .unwrap();
    for (path, slot, name) in [
        ("shared/pants/kilt.glb", Slot::Pants, "kilt"),
        ("shared/pants/tutu.glb", Slot::Pants, "tutu"),
    ] {
        registry.lock().modify().register(id, world.path(path));
        let catalog = Catalog::list(resources, world.folder.path());
        assert_eq!(
            (catalog.slots(""), catalog.items("", &slot)[0].name.as_str()),
            (vec![slot], name)
        );
    }
}

#[test]
fn an_exporters_textures_are_no_variants() {
    let files = [
        "coat.glb",
        "coat_Fabric_Normal.png",
        "coat_Mixed_AO.png",
        "coat_N.png",
        "coat_D.png",
        "coat_red.png",
    ];
    let (_world, catalog) = catalog_of(files.map(|file| format!("shared/cloth/{file}")));
    let coat = catalog.item("", &Slot::Cloth, "coat").unwrap();
    assert_eq!(
        file_names(coat.textures.iter().map(|(_, path)| path)),
        ["coat_red.png"]
    );
}

#[test]
fn names_compare_in_one_unicode_form() {
    // An accented letter is written both as one code point and as a letter with a combining mark.
    let (_world, catalog) = catalog_of([
        "Zoe\u{308}/a.glb",
        "Zoe\u{308}/e\u{301}pe\u{301}e/be\u{301}ret.glb",
        "Zoe\u{308}/e\u{301}pe\u{301}e/b\u{e9}ret_red.png",
    ]);
    let slot = Slot::named("\u{c9}p\u{e9}e");
    assert_eq!(
        catalog
            .item("zo\u{eb}", &slot, "B\u{c9}RET")
            .unwrap()
            .textures
            .len(),
        1
    );
    assert!(catalog.character("zo\u{eb}").is_some() && catalog.slots("zo\u{eb}") == [slot]);
    assert_eq!(
        "hair=be\u{301}ret".parse::<Look>(),
        "hair=b\u{e9}ret".parse::<Look>()
    );
}
