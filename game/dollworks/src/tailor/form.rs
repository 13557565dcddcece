//! A dress form: the outer surface of one body.

use super::{
    anatomy::{Anatomy, Bound, HEAD, PARTS, Parts, TRUNK, Weights, are_joined},
    cloud::Cloud,
    shell::{Shell, Spot, face_normal},
    solid::Solid,
    stride::Stride,
};
use crate::{
    cache::Cache,
    math::Vec3,
    rig::{Rig, Skin},
};
use std::sync::Arc;

const SAMPLES: usize = 6000;

pub(super) struct Form {
    pub body: Arc<Anatomy>,
    pub shell: Shell,
    pub solid: Solid,
    /// Spread evenly, as is any first part of them. None is on an eye, a tooth or another buried surface.
    pub samples: Vec<Sample>,
    pub strides: [Stride; 2],
    /// For each part: its samples, and the near ones of the parts that it is joined to.
    clouds: [Cloud; PARTS],
}

#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub at: Vec3,
    pub normal: Vec3,
    pub weights: Weights,
    pub parts: Parts,
}

/// The skin that is nearest to a place.
#[derive(Clone, Copy)]
pub(super) struct Near {
    pub from: Vec3,
    pub skin: Spot,
    /// The distance, which is below 0 inside the body.
    pub clearance: f32,
}

pub(super) static FORMS: Cache<u64, Form> = Cache::bounded(32 << 20, |form| {
    3 * form.shell.bytes() + 2 * size_of_val(&form.samples[..])
});

impl Form {
    /// The error says why the rig has none.
    pub fn of(rig: &Arc<Rig>) -> Result<Arc<Self>, String> {
        FORMS.get(rig.id, || {
            Self::new(Anatomy::of(rig)?)
                .ok_or_else(|| "has no closed skin on its trunk and limbs".into())
        })
    }

    fn new(body: Arc<Anatomy>) -> Option<Self> {
        const LIFT: f32 = 0.003;
        let mut shell = Shell::read(&body, &skin(&body));
        let dangles = |point: &u32| {
            shell.weights[*point as usize]
                .iter()
                .all(|own| body.dangles[own.0])
        };
        shell
            .triangles
            .retain(|triangle| !triangle.iter().any(dangles));
        let solid = Solid::new(&shell.points, &shell.triangles)?;
        let sample = |spot: Spot| {
            let normal = face_normal(&shell.points, &spot.corners)?;
            let (at, parts) = (spot.of(&shell.points), shell.parts_at(&spot));
            (!solid.contains(at + normal * LIFT)).then(|| Sample {
                at,
                normal,
                weights: shell.weights_at(&spot),
                parts,
            })
        };
        let spots = Spot::spread(&shell.points, &shell.triangles, |_| SAMPLES);
        let samples: Vec<_> = spots.into_iter().filter_map(sample).collect();

        // A heap of loose triangles, or a skin that is inside out, has nothing behind its faces.
        let some = &samples[..samples.len().min(200)];
        let closed = some
            .iter()
            .filter(|sample| solid.contains(sample.at - sample.normal * LIFT))
            .count();
        let has =
            |wanted: fn(usize) -> bool| samples.iter().any(|sample| wanted(sample.parts.main()));
        (3 * closed > some.len() && has(|part| part == TRUNK) && has(|part| part > HEAD))
            .then_some(())?;
        let clouds = std::array::from_fn(|part| cloud(&body, &samples, part));
        let strides = [1.0, -1.0].map(|lead| Stride::new(&body, &shell, lead));
        Some(Self {
            body,
            shell,
            solid,
            samples,
            strides,
            clouds,
        })
    }

    /// The skin that belongs under a point of these parts, which faces about this way.
    pub fn under(&self, at: Vec3, normal: Vec3, parts: &Parts) -> Option<&Sample> {
        let part = parts.main();
        Some(&self.samples[self.clouds[part].nearest(at, normal, parts.0[part])?])
    }

    /// `known` may hold what was found near by.
    pub fn near(&self, at: Vec3, known: impl IntoIterator<Item = Near>) -> Near {
        let (skin, spot) = self.solid.nearest(at);
        let distance = (at - skin).norm();
        // Two points with no skin between them are on one side of it, which saves the slower test.
        let known = known
            .into_iter()
            .find(|near| (near.from - at).norm() < near.clearance.abs() + distance);
        let is_inside = known.map_or_else(|| self.solid.contains(at), |near| near.clearance < 0.0);
        Near {
            from: at,
            skin: spot,
            clearance: if is_inside { -distance } else { distance },
        }
    }
}

/// Rigid pieces are mostly things held or worn. They count only on a part that has little else.
fn skin(body: &Anatomy) -> Vec<Bound> {
    const FEW_VERTICES: f32 = 4.0;
    let mut skinned = [0.0; PARTS];
    for joint in body
        .rig
        .skins
        .iter()
        .filter(|skin| !skin.rigid)
        .flat_map(|skin| &skin.joints)
    {
        skinned[body.parts[joint.bone]] += joint.weight;
    }
    let counts = |skin: &&Skin| {
        !skin.rigid
            || skin.joints[0].bone != 0 && skinned[body.parts[skin.joints[0].bone]] < FEW_VERTICES
    };
    body.rig
        .skins
        .iter()
        .filter(counts)
        .map(Skin::bound)
        .collect()
}

fn cloud(body: &Anatomy, samples: &[Sample], part: usize) -> Cloud {
    const MARGIN: f32 = 0.08;
    let is_own = |sample: &&Sample| {
        sample.parts.main() == part || body.is_on(part, sample.at, &sample.parts)
    };
    let own = samples
        .iter()
        .filter(is_own)
        .map(|sample| (sample.at, sample.at));
    let bounds = own.reduce(|a, b| (a.0.inf(&b.0), a.1.sup(&b.1)));
    let belongs = |&id: &u32| {
        let Sample { at, parts, .. } = &samples[id as usize];
        bounds.is_none_or(|(low, high)| (low - at).sup(&(at - high)).max() < MARGIN)
            && (are_joined(part, parts.main()) || body.is_on(part, *at, parts))
    };
    let ids = (0..samples.len() as u32).filter(belongs).collect();
    Cloud::new(ids, |id| {
        (
            samples[id].at,
            samples[id].normal,
            samples[id].parts.0[part],
        )
    })
}
