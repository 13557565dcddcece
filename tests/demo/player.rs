//! Plays the demo as a person would: through the intent, and by the panel's buttons.
//!
//! The intent is the player's commands for one tick, which the keys would fill in. The dressing
//! room's spot is the scene's origin, and the arena begins about 14 m along +Z. A look is a body
//! and its outfit. `run` steps ticks, 60 to a second, and `settle` waits until a character's outfit
//! is on. `manager` returns a character's Equipment Manager. A `shipped` world uses the project's
//! own `data/`, not the tests' fixtures.

use fyrox::{
    core::algebra::Vector2,
    gui::{UiNode, UserInterface, text::Text},
};
use game::demo::*;
use std::ops::{Deref, DerefMut};
use tests::prelude::*;

/// The demo's scene, running in a test world.
pub struct Demo {
    world: World,
    /// The player's character.
    pub me: Handle<Node>,
}

/// A widget that [`Demo::widget`] has found.
pub struct FoundWidget<'a> {
    /// The user interface that holds it.
    pub ui: Handle<UserInterface>,
    /// Its handle in that interface.
    pub handle: Handle<UiNode>,
    /// The widget itself.
    pub node: &'a UiNode,
}

impl Deref for Demo {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl DerefMut for Demo {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.world
    }
}

impl Demo {
    /// Starts the demo as on a first run, with an arena where nobody attacks.
    pub fn start() -> Self {
        Self::start_in(World::shipped())
    }

    /// Starts the demo in a world, with the look and the volume that are saved in its folder.
    pub fn start_in(mut world: World) -> Self {
        let scene = world.load_scene("data/scene.rgs").unwrap();
        world.set_scene(scene);
        let mut demo = Self {
            world,
            me: Handle::NONE,
        };
        demo.me = demo.node::<Player>();
        *demo.first_script::<DemoPanel>().look_file = demo.path("look.txt").display().to_string();
        *demo.first_script::<Sounds>().volume_file = demo.path("volume.txt").display().to_string();

        // Most tests read the opponents' bones, so none may be packed into a single node. 0 turns
        // each kind of packing off.
        let budget = demo.first_script::<CrowdBudget>();
        *budget.pack_after = 0.0;
        *budget.pack_below_size = 0.0;

        // Any seed but 0 makes the runs repeatable. An attack time of 0 means no attacks.
        let arena = demo.first_script::<Arena>();
        *arena.seed = 7;
        *arena.attack_time = 0.0;
        // The crowd key adds this many opponents.
        *arena.crowd = 50;

        let me = demo.me;
        *demo.ragdoll(me).seed = 7;
        demo.run(2);
        demo.settle(me);
        demo.run(1);
        demo
    }

    /// Returns the world, so that [`Self::start_in`] can play a later run with the same saved
    /// files.
    pub fn quit(self) -> World {
        self.world
    }

    /// Returns the first node that has a script of this type.
    pub fn node<T: fyrox::script::ScriptTrait>(&self) -> Handle<Node> {
        let (handle, _) = self
            .graph()
            .pair_iter()
            .find(|(_, node)| node.has_script::<T>())
            .unwrap();
        handle
    }

    /// Returns the scene's first script of this type.
    pub fn first_script<T: fyrox::script::ScriptTrait>(&mut self) -> &mut T {
        let node = self.node::<T>();
        self.script(node)
    }

    /// Returns the input that the game reads on its next tick.
    pub fn intent(&mut self) -> &mut Intent {
        self.first_script::<Controls>().intent()
    }

    /// Sets one flag of the intent, and gives the game three ticks to act on it.
    pub fn press(&mut self, key: impl FnOnce(&mut Intent) -> &mut bool) {
        *key(self.intent()) = true;
        self.run(3);
    }

    /// Steps until `done`. It panics, naming `what`, if that takes over `seconds` of game time.
    #[track_caller]
    pub fn until(&mut self, what: &str, seconds: f32, mut done: impl FnMut(&mut Self) -> bool) {
        for _ in 0..(seconds / TICK) as usize {
            if done(self) {
                return;
            }
            self.run(1);
        }
        panic!(
            "not within {seconds} s: {what}. The player is at {:?}",
            self.player_position()
        );
    }

    /// Returns the player's world position.
    pub fn player_position(&self) -> Vec3 {
        self.graph()[self.me].global_position()
    }

    /// Returns the world position of a character's head.
    pub fn head(&self, character: Handle<Node>) -> Vec3 {
        self.position(character, "Head")
    }

    /// Returns the camera's world position.
    pub fn camera(&self) -> Vec3 {
        self.graph()[self.node::<GameCamera>()].global_position()
    }

    /// Asks the camera to turn to a world direction on the next tick.
    pub fn turn_to(&mut self, direction: Vec3) {
        let current = self.first_script::<GameCamera>().direction();
        let yaw = current
            .cross(&direction)
            .y
            .atan2(current.xz().dot(&direction.xz()));
        let pitch = direction.normalize().y.asin() - current.y.asin();
        // The intent's `look` turns the camera to the right and up, in degrees.
        self.intent().look = Vector2::new(-yaw, pitch).map(f32::to_degrees);
    }

    /// Points the camera at a world position. It moves as it turns, so this takes many steps.
    pub fn aim_at(&mut self, target: impl Fn(&Self) -> Vec3) {
        for _ in 0..30 {
            self.turn_to(target(self) - self.camera());
            self.run(2);
        }
    }

    /// Moves the player in a straight line until it is `within` metres of a point, and stops it.
    #[track_caller]
    pub fn go_to(&mut self, x: f32, z: f32, within: f32) {
        self.intent().walk = Vector2::y();
        self.until("arriving", 20.0, |demo| {
            let remaining = Vec3::new(
                x - demo.player_position().x,
                0.0,
                z - demo.player_position().z,
            );
            demo.turn_to(remaining);
            demo.run(1);
            remaining.norm() < within
        });
        self.intent().walk = Vector2::zeros();
        // Let the player slow to a stop.
        self.run(20);
    }

    /// Makes one of the opponents stand still at a point, unarmed, and returns it.
    pub fn place_still_opponent(&mut self, index: usize, x: f32, z: f32) -> Handle<Node> {
        let dummy = self.first_script::<Arena>().opponents()[index];
        self.manager(dummy).unequip(Slot::named("Weapon"));
        self.settle(dummy);
        let opponent = self.script::<Opponent>(dummy);
        *opponent.walk_speed = 0.0;
        *opponent.run_speed = 0.0;

        // A fall makes it forget its path.
        self.ragdoll(dummy).kill();
        self.run(3);
        self.ragdoll(dummy).reset();
        self.run(3);
        self.graph_mut()[dummy]
            .local_transform_mut()
            .set_position(Vec3::new(x, 0.0, z));
        self.run(2);
        dummy
    }

    /// Sends away all but this many opponents, and lets no more come.
    pub fn keep_opponents(&mut self, count: usize) {
        // The scene's arena keeps 10 opponents.
        self.until("the arena fills", 5.0, |demo| {
            demo.first_script::<Arena>().opponents().len() >= 10
        });
        *self.first_script::<Arena>().count = 0;
        for other in self
            .first_script::<Arena>()
            .opponents()
            .to_vec()
            .split_off(count)
        {
            self.graph_mut().remove_node(other);
        }
        self.run(1);
    }

    /// Starts the demo with this many opponents, and walks the player to just inside the arena.
    pub fn in_the_arena(opponents: usize) -> Self {
        let mut demo = Self::start();
        demo.keep_opponents(opponents);
        demo.go_to(0.0, 0.0, 0.5);
        demo.go_to(0.0, 15.0, 0.3);
        demo
    }

    /// Returns whether a fighter is dead, rather than only knocked down.
    pub fn is_dead(&mut self, character: Handle<Node>) -> bool {
        self.script::<Fighter>(character).is_dead()
    }

    /// Aims between two joints, and shoots once.
    pub fn shoot(&mut self, character: Handle<Node>, [from, to]: [&str; 2]) {
        self.intent().aim = true;
        // The head's joint is at its base, so aim 10 cm above it.
        let above = Vec3::y() * if from == "Head" { 0.1 } else { 0.0 };
        self.aim_at(|demo| {
            demo.position(character, from)
                .lerp(&demo.position(character, to), 0.5)
                + above
        });
        self.press(|intent| &mut intent.shoot);
        self.intent().aim = false;
    }

    /// Applies a whole look, body included, and waits until it is on.
    pub fn wear(&mut self, character: Handle<Node>, look: &str) {
        self.manager(character).apply_look(look.parse().unwrap());
        self.settle(character);
    }

    /// Drops a file on the game, and returns what the screen says about it.
    pub fn drop_file(&mut self, file: impl Into<std::path::PathBuf>) -> String {
        let node = self.node::<FileDrop>();
        // `take` hands the script a file, as a drop on the window does.
        self.first_script::<FileDrop>().take(file);
        self.wait_until(|world| !world.script::<FileDrop>(node).is_busy());
        self.run(2);
        assert!(self.is_widget_visible("notice box"));
        self.text("notice")
    }

    /// Returns the names of the sounds that can be heard.
    pub fn audible_sounds(&self) -> Vec<String> {
        let sounds = self
            .graph()
            .linear_iter()
            .filter_map(|node| node.cast::<fyrox::scene::sound::Sound>());
        sounds
            .filter(|sound| sound.gain() > 0.0)
            .map(|sound| sound.name_owned())
            .collect()
    }

    /// Finds a widget by name. It first lets every interface handle its messages and lay itself
    /// out, as the engine does for a plugin.
    pub fn widget(&mut self, name: &str) -> FoundWidget<'_> {
        for ui in self.executor.user_interfaces.iter_mut() {
            while ui.poll_message().is_some() {}
            ui.update_layout(ui.screen_size());
        }
        let found = self
            .executor
            .user_interfaces
            .pair_iter()
            .find_map(|(ui_handle, ui)| {
                ui.find_by_name_from_root(name)
                    .map(|(handle, node)| FoundWidget {
                        ui: ui_handle,
                        handle,
                        node,
                    })
            });
        found.unwrap_or_else(|| panic!("no widget {name}"))
    }

    /// Clicks a button of the panel, and waits until the player's character is ready.
    pub fn click(&mut self, button: &str) {
        let me = self.me;
        let FoundWidget { ui, handle, .. } = self.widget(button);
        self.first_script::<DemoPanel>().click(ui, handle);
        self.run(2);
        self.settle(me);
        self.run(1);
    }

    /// Returns the text of a label.
    pub fn text(&mut self, label: &str) -> String {
        self.widget(label).node.cast::<Text>().unwrap().text()
    }

    /// Returns a widget's visibility flag, whatever its parents' are.
    pub fn is_widget_visible(&mut self, widget: &str) -> bool {
        self.widget(widget).node.visibility()
    }
}

/// Returns the log, without what it says about the files that tests break on purpose. Their names
/// begin with "broken", and a line about a file begins with its name.
pub fn unexpected_log_lines() -> Vec<String> {
    // The empty text matches every warning and error.
    log_lines_with("")
        .into_iter()
        .filter(|line| !line.starts_with("broken"))
        .collect()
}
