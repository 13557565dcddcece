//! Keeps a mesh's surfaces out of a saved scene.
//!
//! Fault: in the engine, a scene saves imported geometry by an id that cannot be loaded again.
//!
//! The engine does not save a property that is not marked as changed, so we keep that mark off.

use fyrox::{
    core::{reflect::prelude::*, variable::VariableFlags},
    scene::{mesh::surface::Surface, node::Node},
};

/// Leaves a mesh's surfaces out of a saved scene.
pub(crate) fn leave_out_surfaces(mesh: &mut Node) {
    replace_surface_flags(mesh, VariableFlags::NONE);
}

/// Sets a mesh's surfaces, and does not change whether they are saved.
pub(crate) fn set_surfaces(mesh: &mut Node, surfaces: Vec<Surface>) {
    let flags = replace_surface_flags(mesh, VariableFlags::NONE);
    mesh.as_mesh_mut().set_surfaces(surfaces);
    replace_surface_flags(mesh, flags);
}

/// Sets the flags of a mesh's list of surfaces, and returns the old ones. The list is private, so
/// it is reached by reflection.
fn replace_surface_flags(mesh: &mut Node, new: VariableFlags) -> VariableFlags {
    let mut old = new;
    mesh.as_mesh_mut().field_mut("surfaces", &mut |surfaces| {
        let Some(surfaces) = surfaces else { return };
        surfaces.as_inheritable_variable_mut(&mut |variable| {
            let Some(variable) = variable else { return };
            old = variable.flags();
            variable.set_flags(new);
        });
    });
    old
}
