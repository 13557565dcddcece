//! The [`Round`] script, which has the arena's rules and keeps the score.
//!
//! `tell` calls a closure with one node's script, and `tell_first` with the scene's first script of
//! that type. Both do nothing if there is no such script.

use super::{
    arena::Arena,
    controls::Controls,
    dressing_room::DressingRoom,
    fighter::{Fighter, Tally},
    player::Player,
    prelude::*,
    sounds::Sounds,
};

/// The points for each opponent who is defeated.
const POINTS_PER_KILL: u32 = 100;
/// The extra points for a kill by a shot to the head.
const POINTS_PER_HEAD_SHOT: u32 = 50;
/// The points for each second that is left after a win.
const POINTS_PER_SECOND_LEFT: f32 = 10.0;
/// Nobody attacks for this many seconds after the start, so that a new player can read the keys.
const GRACE_SECONDS: f32 = 8.0;

/// A short game that starts when the player enters the arena: defeat enough opponents in time, and
/// stay alive.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a414")]
#[visit(optional)]
pub struct Round {
    /// How many opponents the player must defeat.
    #[reflect(min_value = 1.0)]
    pub goal: InheritableVariable<u32>,
    /// The time limit, in seconds.
    #[reflect(min_value = 1.0, step = 10.0)]
    pub time: InheritableVariable<f32>,
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    state: Runtime<Standing>,
}

/// How far a round has got.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Phase {
    /// The player has yet to enter the arena.
    #[default]
    Waiting,
    /// The clock is running.
    Running,
    /// The player has defeated enough opponents.
    Won,
    /// The time ran out first.
    OutOfTime,
    /// The player died first.
    Died,
}

/// The progress and the score of a round.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Standing {
    /// How far the round has got.
    pub phase: Phase,
    /// The time left on the clock.
    pub seconds_left: f32,
    /// How many opponents the player has defeated in this round.
    pub felled: u32,
    /// The points of this round.
    pub score: u32,
    /// The highest score of the rounds that have ended since the game started.
    pub best_score: u32,
}

impl Default for Round {
    fn default() -> Self {
        Self {
            goal: 10.into(),
            time: 60.0.into(),
            state: Runtime::default(),
        }
    }
}

impl Round {
    /// Returns the progress and the score.
    pub fn standing(&self) -> Standing {
        *self.state
    }

    fn allows_attacks(&self) -> bool {
        self.state.phase == Phase::Running && *self.time - self.state.seconds_left > GRACE_SECONDS
    }

    /// Resets the clock and the score, and enters `phase`.
    fn begin(&mut self, phase: Phase) {
        *self.state = Standing {
            phase,
            seconds_left: *self.time,
            best_score: self.state.best_score,
            ..Standing::default()
        };
    }

    /// Runs the clock, scores the player's new kills, and ends the round if it is decided.
    fn advance(&mut self, graph: &mut Graph, player: Handle<Node>, tally: Tally, dt: f32) {
        let standing = &mut *self.state;
        standing.seconds_left = (standing.seconds_left - dt).max(0.0);
        standing.felled += tally.kills;
        standing.score += tally.kills * POINTS_PER_KILL + tally.head_shots * POINTS_PER_HEAD_SHOT;

        if standing.felled >= *self.goal {
            let time_bonus = (standing.seconds_left.ceil() * POINTS_PER_SECOND_LEFT) as u32;
            standing.score = standing.score.saturating_add(time_bonus);
            self.end(graph, Phase::Won);
        } else if script::<Fighter>(graph, player).is_some_and(Fighter::is_dead) {
            self.end(graph, Phase::Died);
        } else if standing.seconds_left == 0.0 {
            self.end(graph, Phase::OutOfTime);
        }
    }

    fn end(&mut self, graph: &mut Graph, result: Phase) {
        let standing = &mut *self.state;
        standing.phase = result;
        standing.best_score = standing.best_score.max(standing.score);

        let sound = if result == Phase::Won { "win" } else { "lose" };
        Sounds::play(graph, sound);
    }
}

/// Returns whether the player is on its feet inside the arena.
fn stands_in_arena(graph: &Graph, player: Handle<Node>) -> bool {
    Fighter::is_up(graph, player)
        && find::<Arena>(graph).is_some_and(|(_, arena)| arena.contains(place_of(graph, player)))
}

impl ScriptTrait for Round {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        let Some((player, player_script)) = find::<Player>(graph) else {
            return Ok(());
        };
        let start = *player_script.respawn_point;

        // The tally counts the player's kills since it was last taken. It is taken on every tick,
        // so that kills outside a round never count.
        let mut tally = Tally::default();
        tell(graph, player, |fighter: &mut Fighter| {
            tally = fighter.take_tally()
        });

        if DressingRoom::is_in_use(graph) {
            self.begin(Phase::Waiting);
        } else if Controls::now(graph).restart {
            tell_first(graph, Arena::start_anew);
            tell(graph, player, |player: &mut Player| player.send_to(start));
            self.begin(Phase::Waiting);
        } else if self.state.phase == Phase::Running {
            self.advance(graph, player, tally, ctx.dt);
        } else if self.state.phase == Phase::Waiting && stands_in_arena(graph, player) {
            self.begin(Phase::Running);
            Sounds::play(graph, "start");
        }

        tell_first(graph, |arena: &mut Arena| {
            arena.set_truce(!self.allows_attacks())
        });
        Ok(())
    }
}
