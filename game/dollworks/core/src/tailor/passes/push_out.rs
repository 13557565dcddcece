//! The pass that pushes a garment out of its wearer's skin.
//!
//! A *probe* is a location on the cloth that is kept at a distance from the skin. That distance is
//! its *clearance*.

use crate::tailor::{
    cloth::Cloth,
    inflate::{ProbeResult, inflate},
    probes::Probe,
    tuning::inflate as tuning,
};

/// Pushes the cloth out in broad folds until the probes have their clearance. Returns the last
/// measurement of each probe.
pub fn push_out_of_skin(cloth: &mut Cloth, probes: &[Probe]) -> Vec<ProbeResult> {
    inflate(
        &cloth.form,
        &mut cloth.mesh,
        &cloth.outward_directions,
        probes,
        tuning::ROUNDS,
    )
}
