//! Tailors one item for one wearer: moves it onto the wearer, runs the repair passes in their
//! order, and checks the result.
//!
//! The *cloth* is the item while it is worked on, as one mesh. The *pattern* is the item as it was
//! made, on the body that it was made for, and has the same point indices as the cloth. A *dress
//! form* is a body's skin, prepared for spatial queries. A *registration* maps the points round one
//! body to those round another.
//!
//! A *probe* is a location on the cloth that is kept at a distance from the skin. A *clearance* is
//! a signed distance from the skin, which is negative inside the body. Cloth is *sunk* if it is
//! inside the body, and *buried* if its maker sank it on purpose. An *embedded piece* is a small
//! one that is set partly into the skin, as a false nose is.

use super::{
    body_part::{BodyPart, PartWeights},
    cloth::Cloth,
    dress_form::DressForm,
    inflate::ProbeResult,
    passes,
    pattern::{EmbeddedPiece, Pattern},
    probes::{Probe, ProbePlan, choose_probes},
    rebuild::rebuild,
    registration::Registration,
    tuning,
    welded_mesh::WeldedMesh,
};
use crate::{
    math::Vec3,
    problem::{Problem, ProblemKind},
    rig::{Rig, SkinnedSurface},
};
use fxhash::FxHashSet;
use std::sync::Arc;

/// The body that an item was made for, and the item on that body's bones.
pub struct Source {
    /// The rig of that body.
    pub rig: Arc<Rig>,
    /// The item's surfaces, bound to that rig, or `None` if it does not go on those bones.
    pub surfaces: Option<Vec<SkinnedSurface>>,
}

/// An item that has been tailored for one wearer, with all that is needed to fit it over or under
/// other garments.
pub struct Garment {
    /// The item's surfaces as they were made, bound to the wearer's bones.
    pub original_surfaces: Vec<SkinnedSurface>,
    /// The position of each of the cloth's points before tailoring.
    pub original_points: Vec<Vec3>,
    /// The item after tailoring, as one welded mesh on the wearer.
    pub cloth: Cloth,
    /// The most weight that any point had on each part of the body, before tailoring.
    pub max_part_weights: PartWeights,
    /// The tailored surfaces, or `None` if the item fits as it was made.
    pub surfaces: Option<Vec<SkinnedSurface>>,
    /// Whether the wearer's model comes with it. Two such garments already lie as their maker meant.
    pub is_of_first_outfit: bool,
}

/// What tailoring did to the cloth.
enum Outcome {
    /// The item fits as it was made.
    Unchanged,
    /// The item was reshaped, and this fraction of its probes is still sunk.
    Reshaped { sunk_fraction: f32 },
}

/// Returns the problem to report for an item when [`Garment::tailor`] fails with `reason`.
pub fn refusal(item: &str, reason: &str) -> Problem {
    let message = format!(
        "it is worn as it was made, since {reason}. Model it for this body, or switch Tailor off for it."
    );
    Problem::new(ProblemKind::NotTailored, item, message)
}

impl Garment {
    /// Tailors an item whose surfaces are bound to the wearer's bones.
    ///
    /// An item with another body as its `source` is reshaped from that body to the wearer's. Any
    /// other is only let out, if skin shows through it. The error is the reason for [`refusal`].
    pub fn tailor(
        wearer: &Arc<Rig>,
        original_surfaces: Vec<SkinnedSurface>,
        source: Option<&Source>,
    ) -> Result<Self, String> {
        let mut garment = Self::untailored(wearer, original_surfaces)?;
        let outcome = match source.filter(|source| source.rig.id != wearer.id) {
            Some(source) => reshape_from_source(&mut garment.cloth, source)?,
            None => let_out_in_place(&mut garment.cloth)?,
        };
        if let Outcome::Reshaped { sunk_fraction } = outcome {
            garment.check_wearable(sunk_fraction)?;
            garment.surfaces = Some(garment.rebuild(&garment.cloth.mesh)?);
        }
        Ok(garment)
    }

    /// Takes an item of the wearer's first outfit as it is, so that other garments can be layered
    /// with it. `wearer` is the undressed body.
    pub fn of_first_outfit(
        wearer: &Arc<Rig>,
        surfaces: Vec<SkinnedSurface>,
    ) -> Result<Self, String> {
        let mut garment = Self::untailored(wearer, surfaces)?;
        garment.cloth.update_outwards();
        garment.is_of_first_outfit = true;
        Ok(garment)
    }

    fn untailored(
        wearer: &Arc<Rig>,
        original_surfaces: Vec<SkinnedSurface>,
    ) -> Result<Self, String> {
        let form = DressForm::of(wearer).map_err(|reason| format!("the wearer {reason}"))?;
        let cloth = Cloth::new(form, &original_surfaces);
        Ok(Self {
            original_surfaces,
            original_points: cloth.mesh.points.clone(),
            max_part_weights: max_part_weights(&cloth.mesh),
            cloth,
            surfaces: None,
            is_of_first_outfit: false,
        })
    }

    /// Makes the item's surfaces from a version of its welded mesh whose points have moved.
    pub fn rebuild(&self, mesh: &WeldedMesh) -> Result<Vec<SkinnedSurface>, String> {
        let body = &self.cloth.form.anatomy;
        rebuild(body, &self.original_surfaces, &self.original_points, mesh)
    }

    /// Tells whether the garment is on this part of the body.
    pub(super) fn is_on(&self, part: BodyPart) -> bool {
        self.max_part_weights[part] > tuning::layers::MIN_SHARED_PART_WEIGHT
    }

    /// Estimates the garment's size in memory, for the caches.
    pub fn bytes(&self) -> usize {
        // The factor is a rough allowance for the surfaces and points that are kept with the mesh.
        3 * self.cloth.mesh.bytes()
    }

    /// Fails if the reshaped item has torn, or too much of it is still inside the body.
    fn check_wearable(&self, sunk_fraction: f32) -> Result<(), String> {
        if self.is_torn() {
            return Err("it would tear on this body".into());
        }
        if sunk_fraction > tuning::garment::MAX_SUNK_FRACTION {
            return Err(format!(
                "{:.0}% of it would still be inside this body",
                sunk_fraction * 100.0
            ));
        }
        Ok(())
    }

    /// Tells whether any edge has grown far more than the item as a whole.
    fn is_torn(&self) -> bool {
        use tuning::garment::{MAX_EDGE_STRETCH, TEAR_ALLOWANCE};

        let mesh = &self.cloth.mesh;
        let old_lengths = || edge_lengths(&self.original_points, &mesh.triangles);
        let new_lengths = || edge_lengths(&mesh.points, &mesh.triangles);
        let growth = new_lengths().sum::<f32>() / old_lengths().sum::<f32>();

        let is_intact = old_lengths()
            .zip(new_lengths())
            .all(|(old, new)| new < MAX_EDGE_STRETCH * growth * old + TEAR_ALLOWANCE);
        !is_intact
    }
}

/// Moves the cloth from the body that it was made for onto the wearer, and repairs it.
fn reshape_from_source(cloth: &mut Cloth, source: &Source) -> Result<Outcome, String> {
    let source_surfaces = source
        .surfaces
        .as_ref()
        .ok_or("it does not go on the bones of the body that it is said to be made for")?;
    let source_form = DressForm::of(&source.rig)
        .map_err(|reason| format!("the body that it was made for {reason}"))?;
    let registration = Registration::of(&source_form, &cloth.form)
        .map_err(|_| "the body that it was made for has too few bones in common with the wearer")?;

    let mesh_on_source = cloth
        .mesh
        .on_other_body(&source_form.anatomy, source_surfaces);
    let pattern = Pattern::new(source_form, mesh_on_source);
    if pattern.is_mostly_buried() {
        return Err("most of it is deep inside the body that it is said to be made for".into());
    }

    let (points, outwards) = map_onto_wearer(&pattern, &registration);
    let are_bodies_alike = points
        .iter()
        .zip(&cloth.mesh.points)
        .all(|(new, old)| (new - old).norm() < tuning::garment::MIN_MOVEMENT);
    if are_bodies_alike {
        return let_out_in_place(cloth);
    }
    cloth.mesh.points = points;
    cloth.outward_directions = outwards;

    let small_pieces = pattern.small_pieces();
    let probes = choose_probes(&pattern).probes;

    // Standing cloth is that which stands off the body, and so must not follow the skin.
    passes::hang_standing_cloth(cloth, &pattern, &registration);
    passes::restore_small_pieces(cloth, &pattern, &small_pieces);
    passes::flatten_soles(cloth, &pattern);
    cloth.update_outwards();
    Ok(fit_to_skin(cloth, &pattern, &probes, &small_pieces))
}

/// Widens the cloth where it is, if skin shows through it. The item itself is the pattern.
fn let_out_in_place(cloth: &mut Cloth) -> Result<Outcome, String> {
    cloth.update_outwards();
    let pattern = Pattern::new(cloth.form.clone(), cloth.mesh.clone());
    let ProbePlan { mut probes, fits } = choose_probes(&pattern);
    if fits {
        return Ok(Outcome::Unchanged);
    }

    // The clearance that the item was made with is not known, so it gets the most.
    for probe in &mut probes {
        if !probe.is_buried {
            probe.min_clearance = tuning::probes::MAX_CLEARANCE;
        }
    }
    let small_pieces = pattern.small_pieces();

    passes::push_out_of_skin(cloth, &probes);
    passes::slide_hems_back(cloth, &pattern);
    let outcome = fit_to_skin(cloth, &pattern, &probes, &small_pieces);

    if has_run_away(cloth, &pattern, &probes) {
        return Err("widening it would pull it out of shape".into());
    }
    Ok(outcome)
}

/// Tells whether widening has moved any point much further than the deepest sunk cloth needed.
/// Pushes can add up like that on a coarse item that has faces inside the body.
fn has_run_away(cloth: &Cloth, pattern: &Pattern, probes: &[Probe]) -> bool {
    let deepest = probes
        .iter()
        .filter(|probe| !probe.is_buried)
        .map(|probe| -pattern.clearance(probe.location.nearest_corner()))
        .fold(0.0, f32::max);
    let furthest = cloth
        .mesh
        .points
        .iter()
        .zip(&pattern.mesh.points)
        .map(|(new, old)| (new - old).norm())
        .fold(0.0, f32::max);
    furthest > deepest + tuning::garment::MAX_OVERSHOOT
}

/// Runs the passes with which all tailoring ends, on cloth that is already roughly in position.
fn fit_to_skin(
    cloth: &mut Cloth,
    pattern: &Pattern,
    probes: &[Probe],
    small_pieces: &[Vec<usize>],
) -> Outcome {
    let embedded_pieces = pattern.embedded_pieces(small_pieces);
    // A rigid piece is on one bone and mostly stands off the body, as a bag does.
    let rigid_points = pattern.rigid_points();
    let probes = probes_off_pieces(probes, &embedded_pieces);

    let mut results = passes::push_out_of_skin(cloth, &probes);
    passes::take_in_loose_cloth(cloth, &probes, &mut results);
    let soft_results = results_on_soft_cloth(&probes, &results, &rigid_points);

    passes::transfer_skin_weights(cloth, pattern, &rigid_points);
    passes::fit_gloves(cloth, pattern);
    passes::make_room_for_stride(cloth, &soft_results);
    passes::restore_small_pieces(cloth, pattern, small_pieces);
    passes::reseat_embedded_pieces(cloth, &embedded_pieces);
    passes::flatten_soles(cloth, pattern);

    Outcome::Reshaped {
        sunk_fraction: sunk_fraction(&soft_results),
    }
}

/// Returns where each of the pattern's points belongs on the wearer, and the outward directions.
fn map_onto_wearer(pattern: &Pattern, registration: &Registration) -> (Vec<Vec3>, Vec<Vec3>) {
    let mesh = &pattern.mesh;
    let map_point = |point: usize| {
        registration.map_point(
            mesh.points[point],
            &mesh.weights[point],
            &mesh.part_weights[point],
            pattern.clearance(point),
        )
    };
    (0..mesh.points.len()).map(map_point).unzip()
}

/// Returns the probes that are not on an embedded piece. Pushes would slide such a piece sideways,
/// so it is reseated as a whole instead.
fn probes_off_pieces(probes: &[Probe], pieces: &[EmbeddedPiece<'_>]) -> Vec<Probe> {
    let piece_points: FxHashSet<usize> = pieces
        .iter()
        .flat_map(|piece| piece.points)
        .copied()
        .collect();
    probes
        .iter()
        .filter(|probe| !piece_points.contains(&probe.location.nearest_corner()))
        .copied()
        .collect()
}

/// Returns the results of the probes that are neither buried nor on a rigid piece.
fn results_on_soft_cloth(
    probes: &[Probe],
    results: &[ProbeResult],
    rigid_points: &FxHashSet<usize>,
) -> Vec<ProbeResult> {
    let is_soft = |probe: &Probe| {
        !probe.is_buried && !rigid_points.contains(&probe.location.nearest_corner())
    };
    probes
        .iter()
        .zip(results)
        .filter(|&(probe, _)| is_soft(probe))
        .map(|(_, &result)| result)
        .collect()
}

fn sunk_fraction(results: &[ProbeResult]) -> f32 {
    let sunk = results
        .iter()
        .filter(|result| result.skin.clearance < -tuning::SUNK_DEPTH);
    sunk.count() as f32 / results.len().max(1) as f32
}

fn max_part_weights(mesh: &WeldedMesh) -> PartWeights {
    PartWeights::from_fn(|part| {
        mesh.part_weights
            .iter()
            .map(|parts| parts[part])
            .fold(0.0, f32::max)
    })
}

/// Iterates over the lengths of the three edges of each triangle.
fn edge_lengths(points: &[Vec3], triangles: &[[u32; 3]]) -> impl Iterator<Item = f32> {
    triangles.iter().flat_map(move |triangle| {
        let [a, b, c] = triangle.map(|corner| points[corner as usize]);
        [(a - b).norm(), (b - c).norm(), (c - a).norm()]
    })
}
