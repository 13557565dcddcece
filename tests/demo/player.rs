//! Plays the demo as a person would: through the intent, and by the panel's buttons.

use fyrox::{
    core::algebra::Vector2,
    gui::{UiNode, UserInterface, text::Text},
};
use game::demo::*;
use std::ops::{Deref, DerefMut};
use tests::prelude::*;

pub struct Demo {
    world: World,
    pub me: Handle<Node>,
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
    /// A first run, in an arena where nobody attacks.
    pub fn start() -> Self {
        Self::start_in(World::shipped())
    }

    /// Keeps the saved look of the world's folder.
    pub fn start_in(mut world: World) -> Self {
        let scene = world.load_scene("data/scene.rgs").unwrap();
        world.set_scene(scene);
        let mut demo = Self {
            world,
            me: Handle::NONE,
        };
        demo.me = demo.node::<Player>();
        *demo.the::<DemoPanel>().look_file = demo.path("look.txt").display().to_string();
        *demo.the::<Sounds>().volume_file = demo.path("volume.txt").display().to_string();
        // Most tests read the opponents' bones.
        let budget = demo.the::<CrowdBudget>();
        (*budget.pack_after, *budget.pack_below_size) = (0.0, 0.0);
        let (me, arena) = (demo.me, demo.the::<Arena>());
        (*arena.seed, *arena.attack_time, *arena.crowd) = (7, 0.0, 50);
        *demo.ragdoll(me).seed = 7;
        demo.run(2);
        demo.settle(me);
        demo.run(1);
        demo
    }

    pub fn quit(self) -> World {
        self.world
    }

    pub fn node<T: fyrox::script::ScriptTrait>(&self) -> Handle<Node> {
        self.graph()
            .pair_iter()
            .find(|(_, node)| node.has_script::<T>())
            .unwrap()
            .0
    }

    pub fn the<T: fyrox::script::ScriptTrait>(&mut self) -> &mut T {
        let node = self.node::<T>();
        self.script(node)
    }

    pub fn intent(&mut self) -> &mut Intent {
        self.the::<Controls>().intent()
    }

    pub fn press(&mut self, key: impl FnOnce(&mut Intent) -> &mut bool) {
        *key(self.intent()) = true;
        self.run(3);
    }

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
            self.here()
        );
    }

    pub fn here(&self) -> Vec3 {
        self.graph()[self.me].global_position()
    }

    pub fn head(&self, character: Handle<Node>) -> Vec3 {
        self.position(character, "Head")
    }

    pub fn camera(&self) -> Vec3 {
        self.graph()[self.node::<GameCamera>()].global_position()
    }

    pub fn turn_to(&mut self, way: Vec3) {
        let now = self.the::<GameCamera>().direction();
        let turn = now.cross(&way).y.atan2(now.xz().dot(&way.xz()));
        self.intent().look =
            Vector2::new(-turn, way.normalize().y.asin() - now.y.asin()).map(f32::to_degrees);
    }

    /// The camera moves as it turns, so this takes a few goes.
    pub fn aim_at(&mut self, target: impl Fn(&Self) -> Vec3) {
        for _ in 0..30 {
            self.turn_to(target(self) - self.camera());
            self.run(2);
        }
    }

    /// In a straight line.
    #[track_caller]
    pub fn go_to(&mut self, x: f32, z: f32, within: f32) {
        self.intent().walk = Vector2::y();
        self.until("arriving", 20.0, |demo| {
            let way = Vec3::new(x - demo.here().x, 0.0, z - demo.here().z);
            demo.turn_to(way);
            demo.run(1);
            way.norm() < within
        });
        self.intent().walk = Vector2::zeros();
        self.run(20);
    }

    /// An opponent who stands still at this place, dressed.
    pub fn dummy(&mut self, index: usize, x: f32, z: f32) -> Handle<Node> {
        let dummy = self.the::<Arena>().opponents()[index];
        self.manager(dummy).unequip(Slot::named("Weapon"));
        self.settle(dummy);
        let opponent = self.script::<Opponent>(dummy);
        (*opponent.walk_speed, *opponent.run_speed) = (0.0, 0.0);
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
        self.until("the arena fills", 5.0, |demo| {
            demo.the::<Arena>().opponents().len() >= 10
        });
        *self.the::<Arena>().count = 0;
        for other in self.the::<Arena>().opponents().to_vec().split_off(count) {
            self.graph_mut().remove_node(other);
        }
        self.run(1);
    }

    /// The player stands just inside the arena.
    pub fn in_the_arena(opponents: usize) -> Self {
        let mut demo = Self::start();
        demo.keep_opponents(opponents);
        demo.go_to(0.0, 0.0, 0.5);
        demo.go_to(0.0, 15.0, 0.3);
        demo
    }

    pub fn is_dead(&mut self, character: Handle<Node>) -> bool {
        self.script::<Fighter>(character).is_dead()
    }

    /// Aims between two joints, and shoots once.
    pub fn shoot(&mut self, character: Handle<Node>, [from, to]: [&str; 2]) {
        self.intent().aim = true;
        let above = Vec3::y() * if from == "Head" { 0.1 } else { 0.0 };
        self.aim_at(|demo| {
            demo.position(character, from)
                .lerp(&demo.position(character, to), 0.5)
                + above
        });
        self.press(|intent| &mut intent.shoot);
        self.intent().aim = false;
    }

    pub fn wear(&mut self, character: Handle<Node>, look: &str) {
        self.manager(character).apply_look(look.parse().unwrap());
        self.settle(character);
    }

    /// Returns what the screen says about it.
    pub fn drop_file(&mut self, file: impl Into<std::path::PathBuf>) -> String {
        let node = self.node::<FileDrop>();
        self.the::<FileDrop>().take(file);
        self.wait_until(|world| !world.script::<FileDrop>(node).is_busy());
        self.run(2);
        assert!(self.shows("notice box"));
        self.text("notice")
    }

    /// The names of the sounds that are playing.
    pub fn heard(&self) -> Vec<String> {
        let sounds = self
            .graph()
            .linear_iter()
            .filter_map(|node| node.cast::<fyrox::scene::sound::Sound>());
        sounds
            .filter(|sound| sound.gain() > 0.0)
            .map(|sound| sound.name_owned())
            .collect()
    }

    pub fn widget(&mut self, name: &str) -> (Handle<UserInterface>, Handle<UiNode>, &UiNode) {
        for ui in self.executor.user_interfaces.iter_mut() {
            while ui.poll_message().is_some() {}
            ui.update_layout(ui.screen_size());
        }
        let found = self
            .executor
            .user_interfaces
            .pair_iter()
            .find_map(|(handle, ui)| {
                ui.find_by_name_from_root(name)
                    .map(|(widget, node)| (handle, widget, node))
            });
        found.unwrap_or_else(|| panic!("no widget {name}"))
    }

    pub fn click(&mut self, button: &str) {
        let (me, (ui, button, _)) = (self.me, self.widget(button));
        self.the::<DemoPanel>().click(ui, button);
        self.run(2);
        self.settle(me);
        self.run(1);
    }

    pub fn text(&mut self, label: &str) -> String {
        self.widget(label).2.cast::<Text>().unwrap().text()
    }

    pub fn shows(&mut self, widget: &str) -> bool {
        self.widget(widget).2.visibility()
    }
}

/// The log, without what it says about the files that tests break on purpose.
pub fn faults() -> Vec<String> {
    logged("")
        .into_iter()
        .filter(|line| !line.starts_with("broken"))
        .collect()
}
