//! The one way through the tailor, for a wardrobe, a shared part and the fitting room alike: each
//! item is tailored to the body, and then all are put in their layers. Both steps are cached.

use dollworks_core::tailor::Source;
use dollworks_core::{
    cache::Cache,
    mesh::SkinnedSurface,
    rig::Rig,
    tailor::{self, BodyShape, Garment},
};
use std::hash::Hash;
use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::Arc,
};

/// An item that is fitted to a body's bones, and is to be tailored.
pub(super) struct TailorOrder {
    /// Equal for equal `surfaces`.
    pub id: u64,
    pub surfaces: Vec<SkinnedSurface>,
    /// The body that it was made for, if that is another one.
    pub source: Option<Source>,
    /// Whether it has any of the look's blend shapes, and so follows the body's by itself.
    pub has_body_shapes: bool,
    pub layer: i32,
}

/// What has become of an order.
pub(super) struct TailoredItem {
    /// Equal for equal [`Self::unlayered`] surfaces.
    pub id: u64,
    /// The error says why it is worn as it was made.
    garment: Arc<Result<Garment, String>>,
    layer: i32,
    /// Set if another item's layer has changed it.
    pub layered: Option<LayeredItem>,
}

pub(super) struct LayeredItem {
    /// Equal for equal `surfaces`.
    pub id: u64,
    pub surfaces: Vec<SkinnedSurface>,
}

/// For each garment of a set: its surfaces, if the others have changed them.
type Layering = Vec<Option<Vec<SkinnedSurface>>>;

static TAILORED: Cache<u64, Result<Garment, String>> = Cache::sized("tailored items", |garment| {
    garment.as_ref().map_or(0, Garment::bytes)
});

/// By each garment's id and layer.
static LAYERED: Cache<Vec<(u64, i32)>, Layering> = Cache::sized("layered items", |layering| {
    layering
        .iter()
        .flatten()
        .flatten()
        .map(|surface| surface.data.bytes())
        .sum()
});

/// An id for geometry, from all that it was made of.
pub(super) fn id_of(inputs: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(inputs)
}

/// Tailors items for `body` with the blend shapes of `shape`. An item with no order gets no result.
pub(super) fn tailor_all(
    body: &Arc<Rig>,
    shape: &BodyShape,
    orders: Vec<Option<TailorOrder>>,
) -> Vec<Option<TailoredItem>> {
    let mut items: Vec<_> = orders
        .into_iter()
        .map(|order| Some(tailor_one(body, shape, order?)))
        .collect();

    let mut garments: Vec<_> = items
        .iter_mut()
        .flatten()
        .filter(|item| item.garment().is_some())
        .collect();
    let key: Vec<_> = garments.iter().map(|item| (item.id, item.layer)).collect();
    let set_id = id_of(&key);
    let layering = LAYERED.get_or_make(key, || {
        let layers: Vec<_> = garments
            .iter()
            .filter_map(|item| Some((item.garment()?, item.layer)))
            .collect();
        tailor::layer(&layers)
    });
    for (index, (item, surfaces)) in garments.iter_mut().zip(layering.iter()).enumerate() {
        item.layered = surfaces.clone().map(|surfaces| LayeredItem {
            id: id_of((set_id, index)),
            surfaces,
        });
    }
    items
}

fn tailor_one(body: &Arc<Rig>, shape: &BodyShape, order: TailorOrder) -> TailoredItem {
    let wearer = if order.has_body_shapes {
        body.clone()
    } else {
        tailor::morphed(body, shape)
    };
    // An item of the body itself is carried from the plain body to the morphed one.
    let source = order.source.or_else(|| {
        (wearer.id != body.id).then(|| Source {
            rig: body.clone(),
            surfaces: Some(order.surfaces.clone()),
        })
    });
    let id = id_of((
        order.id,
        wearer.id,
        source.as_ref().map(|source| source.rig.id),
    ));
    let garment = TAILORED.get_or_make(id, || {
        Garment::tailor(&wearer, order.surfaces, source.as_ref())
    });
    TailoredItem {
        id,
        garment,
        layer: order.layer,
        layered: None,
    }
}

impl TailoredItem {
    /// `None` if it could not be tailored.
    pub fn garment(&self) -> Option<&Garment> {
        self.garment.as_ref().as_ref().ok()
    }

    /// Why it could not be tailored, if it could not.
    pub fn refusal(&self) -> Option<&str> {
        self.garment.as_ref().as_ref().err().map(String::as_str)
    }

    /// Its surfaces on the body alone. `None` if those are as it was made.
    pub fn unlayered(&self) -> Option<&[SkinnedSurface]> {
        self.garment()?.surfaces.as_deref()
    }

    /// Its surfaces among the other items. `None` if those are as it was made.
    pub fn surfaces(&self) -> Option<&[SkinnedSurface]> {
        match &self.layered {
            Some(layered) => Some(&layered.surfaces),
            None => self.unlayered(),
        }
    }
}
