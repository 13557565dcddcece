//! Raises a scene's solver passes for as long as ragdolls fall. With too few, joints stretch.

use fyrox::{core::visitor::prelude::*, scene::graph::Graph};

/// Remembers the scene's own Num Internal Pgs Iterations while that is raised. It is saved, since a
/// scene that is saved in mid-fall holds the raised number.
#[derive(Clone, Copy, Debug, Default, Visit)]
pub(crate) struct SolverBoost {
    /// The number that the game gave the scene.
    original: usize,
    /// The number that was last put in its place. Any other in the scene is the game's.
    raised: Option<usize>,
}

impl SolverBoost {
    /// Gives the scene at least `needed` passes, and no more than that unless the game wants more.
    pub fn apply(&mut self, graph: &mut Graph, needed: usize) {
        let parameters = graph.physics.integration_parameters.get_value_mut_silent();
        let passes = &mut parameters.num_internal_pgs_iterations;
        if self.raised != Some(*passes) {
            self.original = *passes;
        }
        *passes = self.original.max(needed);
        self.raised = (needed > self.original).then_some(needed);
    }
}
