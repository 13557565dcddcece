//! The step that presses hair under a hat.

use super::plan::{self, MeshPlan};
use dollworks_core::{
    cache::Cache,
    rig::{Rig, SkinnedSurface},
    tailor::{self, Anatomy},
};
use std::sync::Arc;

/// The pressed hair, or `None` if the hat leaves it alone.
type Pressed = Option<Vec<SkinnedSurface>>;

/// By the id of the rig, and those of the hair's geometry and the hat's.
static PRESSED: Cache<(u64, Vec<u64>), Pressed> = Cache::sized("mesh pressed hair", |pressed| {
    let surfaces = pressed.iter().flatten();
    surfaces.map(|surface| surface.geometry.bytes()).sum()
});

/// Presses `hair` under `hat`. Both are bound to the bones of `rig`. It keeps the order of the
/// vertices and the triangles.
pub(super) fn press(rig: &Arc<Rig>, hair: &mut [MeshPlan], hat: &[SkinnedSurface]) {
    if hat.is_empty() {
        return;
    }
    let surfaces = plan::skinned_surfaces(hair);
    let ids = (surfaces.iter().chain(hat)).map(|surface| surface.geometry.id());
    let pressed = PRESSED.get_or_make((rig.id, ids.collect()), || {
        tailor::press_under_hat(&*Anatomy::of(rig).ok()?, &surfaces, hat)
    });
    if let Some(surfaces) = &*pressed {
        plan::set_skinned_surfaces(hair, surfaces);
    }
}
