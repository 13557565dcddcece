//! The tailor and layer steps, for equipment, a `SharedSkeleton` part and the editor's `try`
//! command, which tries items on a body. To "tailor" an item is to move its vertices so that it
//! sits on the wearer's body.
//!
//! Each item is first tailored to the body alone. Then the items are layered, so that each is clear
//! of those under it. Both steps are cached.
//!
//! A "look" is a body with all of its items. The "morphed" body has the look's blend shapes baked
//! in, and the "plain" body does not. A `Garment` is an item that has been tailored.

use dollworks_core::{
    cache::Cache,
    rig::{Rig, SkinnedSurface},
    tailor::{self, BodyShape, Garment, Source},
};
use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash},
    sync::Arc,
};

/// An item that is fitted to a body's bones, and is to be tailored.
pub(super) struct TailorRequest {
    /// Identifies `surfaces` in cache keys.
    pub id: u64,
    /// The item's surfaces, bound to the wearer's bones.
    pub surfaces: Vec<SkinnedSurface>,
    /// The body that it was made for, if that is another one.
    pub source_body: Option<Source>,
    /// Whether it has any of the look's blend shapes, and so follows the body's by itself.
    pub has_body_shapes: bool,
    /// Whether the wearer's own model comes with it. It is then only layered.
    pub is_of_first_outfit: bool,
    /// Its order among the clothes. A higher layer goes over a lower one.
    pub layer: i32,
}

/// The result of a [`TailorRequest`].
pub(super) struct TailoredItem {
    /// Identifies the [`Self::unlayered`] surfaces in cache keys.
    pub id: u64,
    /// The tailored item, or the reason that it is worn as it was made.
    garment: Arc<Result<Garment, String>>,
    layer: i32,
    /// Its geometry after layering, if the other items have changed it.
    pub layered: Option<LayeredItem>,
}

/// An item's geometry once it has been moved clear of the other layers.
pub(super) struct LayeredItem {
    /// Identifies `surfaces` in cache keys.
    pub id: u64,
    /// The item's surfaces after layering.
    pub surfaces: Vec<SkinnedSurface>,
}

/// For each garment of a set: its surfaces, if the others have changed them.
type Layering = Vec<Option<Vec<SkinnedSurface>>>;

/// Tailored garments, by [`TailoredItem::id`].
static TAILORED: Cache<u64, Result<Garment, String>> = Cache::sized("tailored items", |garment| {
    garment.as_ref().map_or(0, Garment::bytes)
});

/// Layered sets of garments, by the id and the layer of each garment.
static LAYERED: Cache<Vec<(u64, i32)>, Layering> = Cache::sized("layered items", |layering| {
    layering
        .iter()
        .flatten()
        .flatten()
        .map(|surface| surface.geometry.bytes())
        .sum()
});

/// Makes an id for some geometry, by hashing all that it was made from.
pub(super) fn geometry_id(inputs: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(inputs)
}

/// Tailors items to `body`, with the blend shapes of `shape`, and layers them. The results are in
/// the order of the requests, with `None` for an item that has no request.
pub(super) fn tailor_all(
    body: &Arc<Rig>,
    shape: &BodyShape,
    requests: Vec<Option<TailorRequest>>,
) -> Vec<Option<TailoredItem>> {
    let mut items: Vec<_> = requests
        .into_iter()
        .map(|request| request.map(|request| tailor_one(body, shape, request)))
        .collect();
    apply_layers(&mut items);
    items
}

/// Layers the items that could be tailored, and stores the geometry of those that this changes.
fn apply_layers(items: &mut [Option<TailoredItem>]) {
    let mut garments: Vec<_> = items
        .iter_mut()
        .flatten()
        .filter(|item| item.garment().is_some())
        .collect();
    let key: Vec<_> = garments.iter().map(|item| (item.id, item.layer)).collect();
    let set_id = geometry_id(&key);
    let layering = LAYERED.get_or_make(key, || {
        let layers: Vec<_> = garments
            .iter()
            .filter_map(|item| Some((item.garment()?, item.layer)))
            .collect();
        tailor::layer(&layers)
    });

    for (index, (item, surfaces)) in garments.iter_mut().zip(layering.iter()).enumerate() {
        item.layered = surfaces.clone().map(|surfaces| LayeredItem {
            id: geometry_id((set_id, index)),
            surfaces,
        });
    }
}

fn tailor_one(body: &Arc<Rig>, shape: &BodyShape, request: TailorRequest) -> TailoredItem {
    // An item with the body's blend shapes is morphed later, so it is tailored to the plain body.
    let wearer = if request.has_body_shapes {
        body.clone()
    } else {
        tailor::morphed(body, shape)
    };

    // An item is made round a body as its file shows it, default blend shapes included. One that was
    // made for this body is carried from there to the look's blend shapes. A source's `surfaces` are
    // the item bound to its `rig`, or `None` if it does not go on those bones.
    let as_shown = |rig: &Arc<Rig>| {
        if request.has_body_shapes {
            rig.clone()
        } else {
            tailor::morphed(rig, &BodyShape::default())
        }
    };
    let source = match &request.source_body {
        Some(source) => Some(Source {
            rig: as_shown(&source.rig),
            surfaces: source.surfaces.clone(),
        }),
        None => Some(as_shown(body))
            .filter(|rig| rig.id != wearer.id)
            .map(|rig| Source {
                rig,
                surfaces: Some(request.surfaces.clone()),
            }),
    };

    let id = geometry_id((
        request.id,
        wearer.id,
        source.as_ref().map(|source| source.rig.id),
    ));
    let garment = TAILORED.get_or_make(id, || {
        if request.is_of_first_outfit {
            Garment::of_first_outfit(&wearer, request.surfaces)
        } else {
            Garment::tailor(&wearer, request.surfaces, source.as_ref())
        }
    });
    TailoredItem {
        id,
        garment,
        layer: request.layer,
        layered: None,
    }
}

impl TailoredItem {
    /// Returns the tailored garment, or `None` if the item could not be tailored.
    pub fn garment(&self) -> Option<&Garment> {
        self.garment.as_ref().as_ref().ok()
    }

    /// Returns the reason that the item could not be tailored, if there is one.
    pub fn refusal(&self) -> Option<&str> {
        self.garment.as_ref().as_ref().err().map(String::as_str)
    }

    /// Returns its surfaces before layering, or `None` if they are unchanged from the model's.
    pub fn unlayered(&self) -> Option<&[SkinnedSurface]> {
        self.garment()?.surfaces.as_deref()
    }

    /// Returns its surfaces after layering, or `None` if they are unchanged from the model's.
    pub fn surfaces(&self) -> Option<&[SkinnedSurface]> {
        match &self.layered {
            Some(layered) => Some(&layered.surfaces),
            None => self.unlayered(),
        }
    }
}
