//! The [`Round`] script.

use super::{
    arena::Arena, controls::Controls, dressing_room::DressingRoom, fighter::Fighter,
    player::Player, prelude::*, sounds::Sounds,
};

// In points.
const FELLED: u32 = 100;
const HEAD_SHOT: u32 = 50;
const SECOND_LEFT: f32 = 10.0;
/// The seconds at the start of a round in which a new player can read the keys.
const PEACE: f32 = 8.0;

/// A short game that starts when the player enters the arena: defeat enough opponents in time, and stay alive.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a414")]
#[visit(optional)]
pub struct Round {
    /// How many opponents the player must defeat.
    #[reflect(min_value = 1.0)]
    pub goal: InheritableVariable<u32>,
    /// In seconds.
    #[reflect(min_value = 1.0, step = 10.0)]
    pub time: InheritableVariable<f32>,
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Standing>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Phase {
    #[default]
    Waiting,
    Running,
    Won,
    OutOfTime,
    Died,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Standing {
    pub phase: Phase,
    pub seconds_left: f32,
    pub felled: u32,
    pub score: u32,
    /// Of the rounds that have ended since the game started.
    pub best_score: u32,
}

impl Default for Round {
    fn default() -> Self {
        Self {
            goal: 10.into(),
            time: 60.0.into(),
            run: Runtime::default(),
        }
    }
}

impl Round {
    pub fn standing(&self) -> Standing {
        *self.run
    }

    fn allows_attacks(&self) -> bool {
        self.run.phase == Phase::Running && *self.time - self.run.seconds_left > PEACE
    }

    fn begin(&mut self, phase: Phase) {
        *self.run = Standing {
            phase,
            seconds_left: *self.time,
            best_score: self.run.best_score,
            ..Standing::default()
        };
    }

    fn advance(
        &mut self,
        graph: &mut Graph,
        player: Handle<Node>,
        [felled, head_shots]: [u32; 2],
        dt: f32,
    ) {
        let run = &mut *self.run;
        run.seconds_left = (run.seconds_left - dt).max(0.0);
        run.felled += felled;
        run.score += felled * FELLED + head_shots * HEAD_SHOT;
        if run.felled >= *self.goal {
            run.score = run
                .score
                .saturating_add((run.seconds_left.ceil() * SECOND_LEFT) as u32);
            run.phase = Phase::Won;
        } else if script::<Fighter>(graph, player).is_some_and(Fighter::is_dead) {
            run.phase = Phase::Died;
        } else if run.seconds_left == 0.0 {
            run.phase = Phase::OutOfTime;
        } else {
            return;
        }
        run.best_score = run.best_score.max(run.score);
        Sounds::play(
            graph,
            if run.phase == Phase::Won {
                "win"
            } else {
                "lose"
            },
        );
    }
}

impl ScriptTrait for Round {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        let Some((player, start)) =
            find::<Player>(graph).map(|(node, own)| (node, *own.respawn_point))
        else {
            return Ok(());
        };
        let mut tally = [0; 2];
        tell(graph, player, |fighter: &mut Fighter| {
            tally = fighter.take_tally()
        });
        if DressingRoom::is_in_use(graph) {
            self.begin(Phase::Waiting);
        } else if Controls::now(graph).restart {
            tell_first(graph, Arena::start_anew);
            tell(graph, player, |player: &mut Player| player.send_to(start));
            self.begin(Phase::Waiting);
        } else if self.run.phase == Phase::Running {
            self.advance(graph, player, tally, ctx.dt);
        } else if self.run.phase == Phase::Waiting
            && Fighter::is_up(graph, player)
            && find::<Arena>(graph)
                .is_some_and(|(_, arena)| arena.contains(place_of(graph, player)))
        {
            self.begin(Phase::Running);
            Sounds::play(graph, "start");
        }
        tell_first(graph, |arena: &mut Arena| {
            arena.set_truce(!self.allows_attacks())
        });
        Ok(())
    }
}
