//! A Ragdoll Budget takes only the corpses that nobody will miss, and says so first.

use super::*;

/// A world with a default Ragdoll Budget that keeps one corpse, and a doll that is the first to fall.
struct Battle {
    world: World,
    /// The node of the budget and of a [`Listener`].
    budget: Handle<Node>,
    player: Handle<Node>,
    horde: [Handle<Node>; 3],
}

impl Battle {
    fn new() -> Self {
        let mut world = world_with_floor();
        let budget = world.listen();
        let mut settings = RagdollBudget::default();
        *settings.max_corpses = 1;
        world.add(budget, settings);
        let player = add_mortal(&mut world);
        let horde = [4.0, 8.0, 12.0].map(|x| {
            let doll = add_mortal(&mut world);
            world.place(doll, Vec3::x() * x);
            doll
        });
        Self {
            world,
            budget,
            player,
            horde,
        }
    }

    fn knock_player_down(&mut self) {
        self.world.ragdoll(self.player).knock_down(Shot {
            point: Vec3::y(),
            impulse: Vec3::z() * 100.0,
        });
    }

    fn kill_horde(&mut self) {
        for doll in self.horde {
            self.world.ragdoll(doll).kill();
        }
    }

    fn is_player_there(&self) -> bool {
        self.world.graph().is_valid_handle(self.player)
    }

    fn is_player_announced(&mut self) -> bool {
        let events = &self.world.script::<Listener>(self.budget).ragdoll;
        events.iter().any(|event| {
            event.character == self.player && event.change == RagdollChange::AboutToBeTaken
        })
    }
}

#[test]
fn a_player_who_dies_among_a_horde_is_there_to_get_up_some_seconds_later() {
    let mut battle = Battle::new();
    battle.world.ragdoll(battle.player).kill();
    battle.kill_horde();

    battle.world.run(4 * 60);
    assert_eq!(
        battle
            .world
            .script::<RagdollBudget>(battle.budget)
            .corpses(),
        4
    );
    battle.world.ragdoll(battle.player).get_up();
    battle.world.run(4 * 60);

    assert!(battle.world.position(battle.player, "Head").y > 1.3);
    assert_eq!(
        battle
            .world
            .script::<RagdollBudget>(battle.budget)
            .corpses(),
        1
    );
}

#[test]
fn a_corpse_is_announced_before_it_is_taken_and_can_be_saved_in_answer() {
    for is_saved in [false, true] {
        let mut battle = Battle::new();
        battle.world.ragdoll(battle.player).kill();
        battle.kill_horde();

        while !battle.is_player_announced() {
            battle.world.run(1);
            assert!(battle.is_player_there(), "it went with no event");
        }
        if is_saved {
            battle.world.ragdoll(battle.player).get_up();
        }
        battle.world.run(1);

        assert_eq!(battle.is_player_there(), is_saved);
    }
}

#[test]
fn one_that_is_knocked_down_is_never_taken_even_after_a_load() {
    let mut battle = Battle::new();
    battle.knock_player_down();
    battle.kill_horde();
    battle.world.run(60);

    battle.world.save_and_load();
    battle.world.wait_for_files();
    battle.world.run(10 * 60);

    assert!(battle.is_player_there());
    assert!(!battle.world.graph().is_valid_handle(battle.horde[0]));
}

#[test]
fn a_corpse_that_the_game_has_pooled_is_not_taken() {
    let mut battle = Battle::new();
    kill_and_let_freeze(&mut battle.world, battle.player);
    battle.world.graph_mut()[battle.player].set_enabled(false);
    battle.kill_horde();

    battle.world.run(10 * 60);

    assert!(battle.is_player_there());
}

#[test]
fn a_body_that_has_no_room_to_fall_bends_its_knees_on_the_way_down() {
    let mut battle = Battle::new();
    *battle
        .world
        .script::<RagdollBudget>(battle.budget)
        .max_falling = 1;
    battle.world.ragdoll(battle.player).kill();
    battle.kill_horde();

    battle.world.run(12);

    let [hip, knee, ankle] = ["LeftThigh", "LeftShin", "LeftFoot"]
        .map(|bone| battle.world.position(battle.player, bone));
    let bend = (knee - hip).angle(&(ankle - knee)).to_degrees();
    assert!((60.0..120.0).contains(&bend), "the knee is bent by {bend}°");
    assert!(lowest_y(&battle.world, battle.player) > -0.1);
}

#[test]
fn a_finishing_blow_long_after_a_knock_down_gets_the_whole_grace_time() {
    let mut battle = Battle::new();
    battle.knock_player_down();
    battle.world.run(10 * 60);

    battle.world.ragdoll(battle.player).kill();
    battle.kill_horde();
    battle.world.run(4 * 60);
    assert!(battle.is_player_there());
    battle.world.run(2 * 60);
    assert!(!battle.is_player_there());
}
