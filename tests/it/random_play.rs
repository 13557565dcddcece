//! A randomised test: whatever is done to a character, in whatever order, the scene ends up
//! matching its look.
//!
//! A look names a body and what it wears, as in `doll; cloth=hoodie:forest`, where `forest` is a
//! variant, or recolouring. `dress` adds an equipment manager with the listed items, and `settle`
//! waits until it shows all that was asked for.

use fyrox::resource::model::ModelResourceExtension;
use std::{collections::BTreeSet, sync::Arc};
use tests::prelude::*;

/// Adds a doll with a ragdoll and an equipment manager. It is an instance of a prefab, since that
/// is what the engine tries to repair when a scene loads.
fn hero(world: &mut World, seed: u64) -> Handle<Node> {
    let mut ragdoll = RagdollController::default();
    // A ragdoll with a seed of 0 would fall differently on every run.
    *ragdoll.seed = seed + 1;
    let character = world.character(DOLL);
    world.add(character, ragdoll);
    world.add(character, EquipmentManager::default());

    let prefab = world.save(&format!("hero{seed}.rgs"));
    world.graph_mut().remove_node(character);
    let root = world
        .load_model(prefab)
        .unwrap()
        .instantiate(world.scene_mut());
    world.graph()[root].children()[0]
}

/// One seed's sequence of random operations on one character.
struct Session {
    seed: u64,
    random: StdRng,
    character: Handle<Node>,
    /// The number of nodes in the scene before the character was dressed.
    bare_node_count: usize,
    /// Loads that are held back, to be finished later in any order.
    stalled: Vec<Stalled>,
    /// The look that the operations so far must lead to.
    wanted: Look,
    catalog: Arc<Catalog>,
    world: World,
}

impl Session {
    fn new(seed: u64) -> Self {
        let mut world = World::default();
        let character = hero(&mut world, seed);
        let floor_thickness = 2.0;
        world.add_floor(floor_thickness);
        let bare_node_count = world.node_count();
        let catalog = Catalog::list(&world.executor.resource_manager, Catalog::DEFAULT_FOLDER);
        world.settle(character);
        Self {
            seed,
            random: StdRng::seed_from_u64(seed),
            character,
            bare_node_count,
            stalled: Vec::new(),
            wanted: Look::new("doll"),
            catalog,
            world,
        }
    }

    /// Does one operation, and then runs up to five ticks.
    fn play_random_operation(&mut self) {
        let character = self.character;
        let slot = Slot::DEFAULTS.choose(&mut self.random).unwrap().clone();
        match self.random.gen_range(0..12) {
            0..=3 => self.equip_random_item(&slot),
            4 => {
                self.world.manager(character).unequip(slot.clone());
                self.wanted.items.remove(&slot.name().to_lowercase());
            }
            5 => {
                let Some(item) = self.wanted.item(&slot).map(|worn| worn.item.clone()) else {
                    return;
                };
                self.set_random_variant(&slot, &item);
            }
            6 => {
                let body = ["doll", "burly"].choose(&mut self.random).unwrap();
                self.wanted.character = body.to_string();
                self.world
                    .manager(character)
                    .set_character(&self.wanted.character);
            }
            7 => self.world.ragdoll(character).kill(),
            8 => {
                if self.random.gen_bool(0.5) {
                    self.world.ragdoll(character).reset();
                } else {
                    self.world.ragdoll(character).get_up();
                }
            }
            // `combine` merges the body and its clothes into one mesh.
            9 => *self.world.manager(character).combine = self.random.gen_bool(0.5),
            10 => {
                // A save holds what is on show, so let that catch up.
                self.finish_all_loads();
                self.world.settle(character);
                self.world.save_and_load();
            }
            _ => self.finish_random_load(),
        }
        let ticks = self.random.gen_range(0..6);
        self.world.run(ticks);
    }

    fn random_item(&mut self, slot: &Slot) -> Item {
        let items = self.catalog.items(&self.wanted.character, slot);
        let item: &Item = items.choose(&mut self.random).copied().unwrap();
        item.clone()
    }

    /// Equips an item. Sometimes it first stalls that item's load, and one more for each slot.
    fn equip_random_item(&mut self, slot: &Slot) {
        let item = self.random_item(slot);
        if self.stalled.is_empty() && self.random.gen_bool(0.6) {
            let mut paths = BTreeSet::from([item.path.clone()]);
            for other_slot in Slot::DEFAULTS {
                let other_item = self.random_item(&other_slot);
                paths.insert(other_item.path);
            }
            for path in paths {
                let model = self.world.load_model(path).unwrap();
                self.stalled.push(Stalled::new(&model));
            }
        }
        self.world
            .manager(self.character)
            .equip(slot.clone(), item.name.as_str());
        let no_variant = "";
        self.wanted = self.wanted.clone().with(slot, &item.name, no_variant);
    }

    fn set_random_variant(&mut self, slot: &Slot, item: &str) {
        // The item's variants can only be read once it has loaded.
        self.finish_all_loads();
        let path = &self
            .catalog
            .item(&self.wanted.character, slot, item)
            .unwrap()
            .path;
        let outfit = Outfit::of(&self.world.load_model(path).unwrap()).unwrap();
        let variant = &outfit.variants.choose(&mut self.random).unwrap().name;
        self.world
            .manager(self.character)
            .set_variant(slot.clone(), variant);
        self.wanted = self.wanted.clone().with(slot, item, variant);
    }

    fn finish_random_load(&mut self) {
        self.stalled.shuffle(&mut self.random);
        if let Some(load) = self.stalled.pop() {
            load.finish();
        }
    }

    fn finish_all_loads(&mut self) {
        for load in self.stalled.drain(..) {
            load.finish();
        }
    }

    /// Lets everything finish and revives the character, then checks its look and its problems.
    fn assert_look_is_as_wanted(&mut self) {
        self.finish_all_loads();
        self.world.settle(self.character);
        self.world.ragdoll(self.character).reset();
        self.world.run(2);

        let manager = self.world.manager(self.character);
        assert_eq!(
            (manager.look(), manager.problems()),
            (self.wanted.clone(), &[][..]),
            "seed {}",
            self.seed
        );
    }

    /// Checks that the character is drawn like a new one that is given the wanted look at once.
    fn assert_matches_a_fresh_character(&mut self) {
        let character = self.character;
        let world = &mut self.world;
        let fresh = world.character(&self.catalog.character(&self.wanted.character).unwrap().body);
        world.dress(fresh, &[]);
        world.manager(fresh).apply_look(self.wanted.clone());
        world.settle(fresh);

        // Getting up may have moved the character.
        *world.graph_mut()[character].local_transform_mut() = Default::default();
        world.hold_clip_at(character, "walk", 0.3);
        world.hold_clip_at(fresh, "walk", 0.3);
        let label = format!("seed {}", self.seed);
        assert_points_within_mm(
            &world.vertices(character),
            &world.vertices(fresh),
            0.2,
            &label,
        );
        assert_eq!(
            world.triangles(character),
            world.triangles(fresh),
            "{label}"
        );

        world.graph_mut().remove_node(fresh);
    }

    fn assert_undressing_leaves_no_nodes(&mut self) {
        let manager = self.world.manager(self.character);
        *manager.combine = false;
        manager.apply_look(Look::new("doll"));
        self.world.settle(self.character);
        assert_eq!(
            self.world.node_count(),
            self.bare_node_count,
            "seed {}",
            self.seed
        );
    }
}

#[test]
fn the_scene_matches_the_look_after_random_operations() {
    for seed in 0..10 {
        let mut session = Session::new(seed);
        for _ in 0..50 {
            session.play_random_operation();
        }
        session.assert_look_is_as_wanted();
        session.assert_matches_a_fresh_character();
        session.assert_undressing_leaves_no_nodes();
    }
}
