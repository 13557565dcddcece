//! Tailors one item for one wearer.

use super::{
    anatomy::{Bound, Parts},
    field::Field,
    form::{Form, Near},
    keep,
    let_out::{Probe, SUNK, let_out, make_room},
    probes::{MOST_ROOM, probes, survey},
    rebuild::rebuild,
    shell::Shell,
    snug, weights,
};
use crate::{
    math::Vec3,
    problem::{Problem, ProblemKind},
    rig::Rig,
};
use fyrox::fxhash::FxHashSet;
use std::sync::Arc;

/// The body that an item was made for, and the item on that body's bones.
pub(crate) struct Source {
    pub rig: Arc<Rig>,
    /// `None` if it does not go on them.
    pub surfaces: Option<Vec<Bound>>,
}

pub(crate) struct Garment {
    pub(super) form: Arc<Form>,
    /// As they were made, on the wearer's bones.
    pub(super) made: Vec<Bound>,
    pub(super) made_points: Vec<Vec3>,
    pub(super) shell: Shell,
    /// For each point: the way out of the body.
    pub(super) outwards: Vec<Vec3>,
    /// For each part of the body: the most that any point moves with it.
    pub(super) reach: Parts,
    /// `None` if it fits as it was made.
    pub surfaces: Option<Vec<Bound>>,
}

/// The problem for an error of [`Garment::tailor`].
pub(crate) fn refusal(item: &str, why: &str) -> Problem {
    let message = format!(
        "it is worn as it was made, since {why}. Model it for this body, or switch Tailor off for it."
    );
    Problem::new(ProblemKind::NotTailored, item, message)
}

impl Garment {
    /// The error says why it cannot be done.
    pub fn tailor(
        wearer: &Arc<Rig>,
        made: Vec<Bound>,
        source: Option<&Source>,
    ) -> Result<Self, String> {
        let form = Form::of(wearer).map_err(|why| format!("the wearer {why}"))?;
        let shell = Shell::read(&form.body, &made);
        let (made_points, outwards) = (
            shell.points.clone(),
            vec![Vec3::zeros(); shell.points.len()],
        );
        let reach = Parts(std::array::from_fn(|part| {
            shell
                .parts
                .iter()
                .map(|own| own.0[part])
                .fold(0.0, f32::max)
        }));
        let mut garment = Self {
            form,
            made,
            made_points,
            shell,
            outwards,
            reach,
            surfaces: None,
        };
        let sunk = match source.filter(|source| source.rig.id != wearer.id) {
            Some(source) => garment.carry_over(source)?,
            None => garment.let_out_alone(),
        };
        if let Some(sunk) = sunk {
            garment.check(sunk)?;
            garment.surfaces = Some(garment.rebuild(&garment.shell)?);
        }
        Ok(garment)
    }

    pub(super) fn rebuild(&self, shell: &Shell) -> Result<Vec<Bound>, String> {
        rebuild(&self.form.body, &self.made, &self.made_points, shell)
    }

    /// Whether the two are on any of the same parts of the body.
    pub fn shares_parts(&self, other: &Self) -> bool {
        self.reach
            .0
            .iter()
            .zip(other.reach.0)
            .any(|(a, b)| a.min(b) > 0.2)
    }

    pub fn bytes(&self) -> usize {
        3 * self.shell.bytes()
    }

    /// Returns the share that is still sunk, or `None` if the item is left alone.
    fn carry_over(&mut self, source: &Source) -> Result<Option<f32>, String> {
        const UNMOVED: f32 = 0.001;
        const BURIED: f32 = 0.015;
        let surfaces = source.surfaces.as_ref();
        let surfaces = surfaces
            .ok_or("it does not go on the bones of the body that it is said to be made for")?;
        let form =
            Form::of(&source.rig).map_err(|why| format!("the body that it was made for {why}"))?;
        let field = Field::of(&form, &self.form).map_err(
            |_| "the body that it was made for has too few bones in common with the wearer",
        )?;
        let pattern = self.shell.on_other_body(&form.body, surfaces);
        let nears = survey(&form, &pattern);
        let clearances: Vec<_> = nears.iter().map(|near| near.clearance).collect();
        if 2 * clearances.iter().filter(|&&own| own < -BURIED).count() > clearances.len() {
            return Err("most of it is deep inside the body that it is said to be made for".into());
        }
        let carry = |point: usize| {
            let (weights, parts) = (&pattern.weights[point], &pattern.parts[point]);
            field.carry(pattern.points[point], weights, parts, clearances[point])
        };
        let (mut points, outwards): (Vec<_>, _) = (0..clearances.len()).map(carry).unzip();
        if points
            .iter()
            .zip(&self.shell.points)
            .all(|(new, old)| (new - old).norm() < UNMOVED)
        {
            return Ok(self.let_out_alone());
        }
        keep::standing_off(&field, &pattern, &clearances, &mut points);
        (self.shell.points, self.outwards) = (points, outwards);
        let details = keep::details(&pattern);
        keep::shapes(&pattern.points, &details, &mut self.shell.points);
        keep::soles(&pattern, &mut self.shell.points);
        self.find_outwards();

        let probes = probes(&form, &pattern, &nears).0;
        Ok(Some(
            self.finish(&form, &pattern, &nears, &probes, &details, 4),
        ))
    }

    fn let_out_alone(&mut self) -> Option<f32> {
        self.find_outwards();
        let (form, made) = (self.form.clone(), self.shell.clone());
        let nears = survey(&form, &made);
        let (mut probes, fits) = probes(&form, &made, &nears);
        if fits {
            return None;
        }
        probes
            .iter_mut()
            .filter(|probe| !probe.is_buried)
            .for_each(|probe| probe.room = MOST_ROOM);
        let_out(&form, &mut self.shell, &self.outwards, &probes, 4);
        keep::lengths(&form, &made, &mut self.shell.points);
        Some(self.finish(&form, &made, &nears, &probes, &keep::details(&made), 4))
    }

    /// `pattern` is the item on `source`. Returns the share of the probes that are still sunk.
    fn finish(
        &mut self,
        source: &Form,
        pattern: &Shell,
        nears: &[Near],
        probes: &[Probe],
        details: &[Vec<usize>],
        rounds: usize,
    ) -> f32 {
        const SNUG_ROUNDS: usize = 3;
        let set_in = keep::set_in(details, nears);
        let seated: FxHashSet<_> = set_in.iter().flat_map(|piece| piece.0).collect();
        let probes = probes
            .iter()
            .filter(|probe| !seated.contains(&probe.spot.nearest_corner()));
        let probes = &probes.copied().collect::<Vec<_>>();
        let mut sights = let_out(&self.form, &mut self.shell, &self.outwards, probes, rounds);
        for _ in 0..if snug::is_needed(probes, &sights) {
            SNUG_ROUNDS
        } else {
            0
        } {
            snug::take_in(&mut self.shell, probes, &sights);
            sights = let_out(&self.form, &mut self.shell, &self.outwards, probes, 0);
        }
        let firm = keep::firm(pattern, nears);
        let is_cloth =
            |probe: &Probe| !probe.is_buried && !firm.contains(&probe.spot.nearest_corner());
        let sights: Vec<_> = sights
            .into_iter()
            .zip(probes)
            .filter(|own| is_cloth(own.1))
            .map(|own| own.0)
            .collect();
        weights::take(
            &self.form,
            &mut self.shell,
            &self.outwards,
            (source, pattern, nears),
            &firm,
        );
        make_room(&self.form, &mut self.shell, &self.outwards, &sights);
        keep::shapes(&pattern.points, details, &mut self.shell.points);
        keep::seat(&self.form, &set_in, &mut self.shell.points, &self.outwards);
        keep::soles(pattern, &mut self.shell.points);
        sights
            .iter()
            .filter(|sight| sight.near.clearance < -SUNK)
            .count() as f32
            / sights.len().max(1) as f32
    }

    fn find_outwards(&mut self) {
        for ((out, at), parts) in self
            .outwards
            .iter_mut()
            .zip(&self.shell.points)
            .zip(&self.shell.parts)
        {
            *out = self
                .form
                .under(*at, *out, parts)
                .map_or(*out, |skin| skin.normal);
        }
    }

    fn check(&self, sunk: f32) -> Result<(), String> {
        const MOST_SUNK: f32 = 0.4;
        /// An edge has torn if it has grown by this, beyond four times the usual growth of the item's edges.
        const TORN: f32 = 0.25;
        let lengths = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|corner| corner as usize);
            let length = |points: &[Vec3], [a, b]: [usize; 2]| (points[a] - points[b]).norm();
            [[a, b], [b, c], [c, a]].map(|edge| {
                [
                    length(&self.made_points, edge),
                    length(&self.shell.points, edge),
                ]
            })
        };
        let edges = || self.shell.triangles.iter().flat_map(lengths);
        let growth =
            edges().map(|edge| edge[1]).sum::<f32>() / edges().map(|edge| edge[0]).sum::<f32>();
        if !edges().all(|[old, new]| new < 4.0 * growth * old + TORN) {
            Err("it would tear on this body".into())
        } else if sunk > MOST_SUNK {
            Err(format!(
                "{:.0}% of it would still be inside this body",
                sunk * 100.0
            ))
        } else {
            Ok(())
        }
    }
}
