//! Finds the part for each surface of a character, and has it made in the background.
//!
//! A surface that has had hidden triangles cut out, or palette cells swapped, is drawn as the original
//! with an overlay. So a body is one part whatever it wears, and a shirt is one in all its colours.

use super::{
    batcher::VIEWS_KEPT,
    overlay::Overlay,
    part::{JointNumbers, Part},
    worker::Worker,
};
use crate::{
    geometry::{Geometry, GeometryExt},
    mesh::Derivation,
};
use dollworks_core::cache::Cache;
use fyrox::{
    core::{Uuid, task::TaskPool},
    fxhash::FxHashMap,
    scene::mesh::surface::SurfaceResource,
};
use std::sync::{Arc, OnceLock};

/// A part that a background task fills in. It has `None` for a surface that is too large.
type PartJob = OnceLock<Option<Arc<Part>>>;

/// The binary logarithm of a surface's scale in the world, rounded. Its levels of detail depend on it.
type Octave = i32;

#[derive(Clone, PartialEq, Hash)]
struct PartKey {
    surface: Uuid,
    version: Option<Version>,
    octave: Octave,
}

static PARTS: Cache<PartKey, PartJob> = Cache::sized("batch parts", |job| {
    job.get()
        .and_then(Option::as_ref)
        .map_or(0, |part| part.bytes())
});

/// How often a surface's vertices and its triangles have been edited.
#[derive(Clone, Copy, PartialEq, Hash)]
struct Version {
    vertex_edits: u64,
    triangle_edits: u64,
}

impl Version {
    /// `None` for a surface that has not loaded.
    fn of(surface: &SurfaceResource) -> Option<Self> {
        let data = surface.data_ref();
        let data = data.as_loaded_ref()?;
        Some(Self {
            vertex_edits: data.vertex_buffer.modifications_count(),
            triangle_edits: data.geometry_buffer.modifications_count(),
        })
    }
}

/// What draws a surface.
pub(super) struct SurfacePart<'a> {
    pub part: &'a Arc<Part>,
    /// The address of the overlay that makes the part look like the surface.
    pub overlay: Option<u32>,
}

/// The surfaces that have been drawn lately.
#[derive(Default)]
pub(super) struct Surfaces {
    known: FxHashMap<(SurfaceResource, Octave), KnownSurface>,
    worker: Worker,
}

struct KnownSurface {
    job: Arc<PartJob>,
    /// How it differs from the part's surface, until `overlay` has been made of that.
    derivation: Option<Arc<Derivation>>,
    overlay: Option<Overlay>,
    /// Its version when it was first drawn.
    version: Option<Version>,
    /// Whether the game has edited it since. It may go on doing so, so the engine draws it.
    is_edited: bool,
    last_view: u64,
}

impl Surfaces {
    /// Returns the part for a surface that is drawn at `scale` times its size. `None` while that is
    /// being made, and if there can be none. `neighbours` lists the character's surfaces.
    pub fn part(
        &mut self,
        surface: &SurfaceResource,
        scale: f32,
        neighbours: impl FnOnce() -> Vec<SurfaceResource>,
        tasks: &TaskPool,
        view: u64,
    ) -> Option<SurfacePart<'_>> {
        let octave = scale.log2().round() as Octave;
        let known = self
            .known
            .entry((surface.clone(), octave))
            .or_insert_with(|| {
                let derivation = Derivation::of(surface);
                KnownSurface {
                    job: start_job(&derivation.base, octave, neighbours, &self.worker, tasks),
                    derivation: Some(derivation),
                    overlay: None,
                    version: Version::of(surface),
                    is_edited: false,
                    last_view: view,
                }
            });
        if known.last_view != view {
            known.last_view = view;
            known.is_edited |= Version::of(surface) != known.version;
        }

        let part = known.job.get()?.as_ref().filter(|_| !known.is_edited)?;
        if let Some(derivation) = known.derivation.take() {
            known.overlay = Overlay::new(part, &derivation);
        }
        Some(SurfacePart {
            part,
            overlay: known.overlay.as_ref().map(Overlay::address),
        })
    }

    /// Forgets the surfaces that have not been drawn for a while. Call it once in each view.
    pub fn forget_old(&mut self, view: u64) {
        if view.is_multiple_of(VIEWS_KEPT) {
            self.known
                .retain(|_, known| known.last_view + VIEWS_KEPT >= view);
        }
    }
}

/// Returns the job that makes a surface's part, and starts it if it is not in the cache.
fn start_job(
    surface: &SurfaceResource,
    octave: Octave,
    neighbours: impl FnOnce() -> Vec<SurfaceResource>,
    worker: &Worker,
    tasks: &TaskPool,
) -> Arc<PartJob> {
    let key = PartKey {
        surface: surface.resource_uuid(),
        version: Version::of(surface),
        octave,
    };
    let mut is_new = false;
    let job = PARTS.get_or_make(key.clone(), || {
        is_new = true;
        PartJob::new()
    });

    if is_new {
        let (job, surface, neighbours) = (job.clone(), surface.clone(), neighbours());
        worker.add(tasks, move || {
            job.get_or_init(|| make_part(&surface, octave, neighbours).map(Arc::new));
            PARTS.measure_again(&key, &job);
        });
    }
    job
}

fn make_part(
    surface: &SurfaceResource,
    octave: Octave,
    neighbours: Vec<SurfaceResource>,
) -> Option<Part> {
    let neighbours: Vec<Geometry> = neighbours
        .into_iter()
        .map(|neighbour| Derivation::of(&neighbour).base.clone())
        .filter(|neighbour| neighbour != surface)
        .map(|neighbour| Geometry::read(&neighbour))
        .collect();
    let metre = (-octave as f32).exp2();
    Part::new(
        &Geometry::read(surface),
        metre,
        &neighbours,
        JointNumbers::Compact,
    )
}
