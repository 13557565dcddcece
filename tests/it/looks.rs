//! Tests of looks: as text, as files, and on a character.
//!
//! A look names a body and what it wears, as in `doll; cloth=hoodie:forest`, where `forest` is a
//! variant, or recolouring. `dress` adds an equipment manager with the listed items, and `settle`
//! waits until it shows all that was asked for.

use tests::prelude::*;

/// The look that the fixture `look-1.txt` holds.
const SAVED: &str = "burly; cloth=t_shirt:striped; hair=curls; pants=shorts; shoes=sandals";

/// Never change the fixture: players have files like it.
#[test]
fn a_look_saved_in_format_1_opens_and_applies() {
    let mut world = World::default();
    let look = LookFile::at("look-1.txt").load().unwrap().unwrap();
    let character = world.character(DOLL);
    world.dress(character, &OUTFIT);
    world.manager(character).apply_look(look.clone());
    world.settle(character);
    assert_eq!(
        (
            world.look(character).as_str(),
            world.manager(character).look()
        ),
        (SAVED, look)
    );
}

#[test]
fn spaces_case_crlf_and_a_bom_read_the_same() {
    let world = World::default();
    let plain = std::fs::read_to_string("look-1.txt").unwrap();
    let messy = format!(
        "\u{feff} {} ;\r\n",
        plain
            .to_uppercase()
            .replace('\n', " \r\n\t")
            .replace('=', " = ")
            .replace(':', " : ")
    );
    let utf16: Vec<u8> = messy.encode_utf16().flat_map(u16::to_le_bytes).collect();

    for bytes in [
        messy.as_bytes(),
        &utf16,
        plain.replace("; ", "\n").as_bytes(),
    ] {
        std::fs::write(world.path("look.txt"), bytes).unwrap();
        let look = LookFile::at(world.path("look.txt"))
            .load()
            .unwrap()
            .unwrap();
        assert_eq!(look.to_string(), SAVED);
    }
}

#[test]
fn it_is_saved_loaded_and_deleted() {
    let world = World::default();
    let file = LookFile::at(world.folder.path().join("new/look.txt"));
    assert_eq!(file.load(), Ok(None));

    file.save(&Look::new("doll")).unwrap();
    file.save(&SAVED.parse().unwrap()).unwrap();
    assert_eq!(
        std::fs::read(file.path()).unwrap(),
        std::fs::read("look-1.txt").unwrap()
    );
    // Saving leaves no temporary file beside the look.
    assert_eq!(std::fs::read_dir(world.path("new")).unwrap().count(), 1);

    file.delete().unwrap();
    assert_eq!((file.load(), file.delete()), (Ok(None), Ok(())));
}

#[test]
fn a_corrupt_or_newer_save_is_reported_and_kept() {
    let world = World::default();
    let file = LookFile::at(world.path("look.txt"));
    // A save starts with a line that gives its format's version. The last has one that is too new.
    let cases: [(&[u8], &str); 5] = [
        (b"", "corrupt"),
        (b"\xff\x00\x9c", "corrupt"),
        (b"dollworks-look 1\n", "corrupt"),
        (b"dollworks-look 1\ndoll; hair", "corrupt"),
        (b"dollworks-look 3\n?", "newer"),
    ];
    for (number, (bytes, expected_text)) in cases.into_iter().enumerate() {
        std::fs::write(file.path(), bytes).unwrap();
        assert!(file.load().unwrap_err().message.contains(expected_text));
        assert!(file.save(&Look::new("doll")).is_err());
        assert_eq!(std::fs::read(file.path()).unwrap(), bytes);

        // Deleting an unreadable save moves it aside, under the next free number.
        file.delete().unwrap();
        assert_eq!(
            std::fs::read(world.path(&format!("look.kept{}.txt", number + 1))).unwrap(),
            bytes
        );
    }
}

#[test]
fn what_has_vanished_is_named_and_the_rest_is_applied() {
    let mut world = World::default();
    let character = world.character(DOLL);
    world.dress(character, &OUTFIT);
    world.manager(character).apply_look(
        "ghost; hair=mullet; cloth=blazer:neon; pants=shorts; tail=fox"
            .parse()
            .unwrap(),
    );
    world.settle(character);
    assert_eq!(
        world.look(character),
        // The body and the hair that were not found stay as they were. `OUTFIT` has the bob.
        "doll; cloth=blazer; hair=bob; pants=shorts"
    );

    let problems = world.manager(character).problems();
    for name in ["\"ghost\"", "\"mullet\"", "\"neon\"", "slot tail"] {
        let mentions = problems
            .iter()
            .filter(|problem| problem.message.contains(name))
            .count();
        assert_eq!(mentions, 1, "{name}: {problems:?}");
    }
}

/// Dresses the character at random from `seed`, and returns the look that it ends up with.
fn random_look(world: &mut World, character: Handle<Node>, seed: u64, body: Option<&str>) -> Look {
    world.manager(character).randomize(seed, body);
    world.settle(character);
    world.manager(character).look()
}

#[test]
fn a_seed_gives_one_look_whatever_was_worn() {
    let mut world = World::default();
    let character = world.character(DOLL);
    world.dress(character, &OUTFIT);
    // The first default slot is Hair.
    world.manager(character).slots[0].empty_chance = 0.5;

    let any_body = None;
    let mut looks = Vec::new();
    for seed in 0..12 {
        looks.push(random_look(&mut world, character, seed, any_body));
    }
    for seed in (0..12).rev() {
        let look = random_look(&mut world, character, seed, any_body);
        assert!(look == looks[seed as usize]);
    }
    for seed in 0..6 {
        let look = random_look(&mut world, character, seed, Some("Burly"));
        assert!(look.character == "burly");
    }

    let varies =
        |has_trait: fn(&Look) -> bool| looks.iter().any(has_trait) && !looks.iter().all(has_trait);
    assert!(varies(|look| look.character == "doll"));
    assert!(varies(|look| look.item(&Slot::Hair).is_none()));
    assert!(varies(|look| {
        look.item(&Slot::Cloth).unwrap().variant.is_empty()
    }));
}

#[test]
fn a_save_clears_away_the_drafts_that_crashes_have_left_and_no_other_file() {
    let folder = tempfile::TempDir::new().unwrap();
    // A draft is the temporary file that a save writes first. It is named for the look and a
    // number.
    let names = [
        "look.123.tmp",
        "look.456.tmp",
        "look.mine.tmp",
        "notes.123.tmp",
    ];
    let [_, in_use, ..] =
        names.map(|name| std::fs::File::create(folder.path().join(name)).unwrap());

    // A locked draft belongs to a save that another process is still writing.
    in_use.lock().unwrap();
    LookFile::at(folder.path().join("look.txt"))
        .save(&Look::new("doll"))
        .unwrap();
    assert_eq!(
        names.map(|name| folder.path().join(name).exists()),
        [false, true, true, true]
    );
    // The three files that were spared, and the look.
    assert_eq!(folder.path().read_dir().unwrap().count(), 4);
}
