//! Modular characters for Fyrox: equipment, shared skeletons and ragdolls.
//!
//! A game calls [`register`] and [`register_property_editors`] from its plugin, and imports the
//! [`prelude`]. Each feature is a script, which can also be added and set up in the editor. An
//! upgrade replaces this package whole, so keep your own code out of it.
//!
//! # Make a character
//!
//! [`make_character`] gives a rigged model the scripts of a character.
//!
//! ```
//! # use dollworks::prelude::*;
//! # use fyrox::{core::pool::Handle, scene::{graph::Graph, node::Node}, scene::Scene};
//! # use fyrox::{asset::manager::ResourceManager, resource::model::*};
//! # fn example(
//! #     scene: &mut Scene, model: &ModelResource, resources: &ResourceManager,
//! # ) -> Result<(), Box<dyn std::error::Error>> {
//! let hero = model.instantiate(scene);
//! make_character(&mut scene.graph, hero, resources)?;
//! # Ok(())
//! # }
//! ```
//!
//! # Dress it
//!
//! An [`equipment::EquipmentManager`] reshapes each item to the body, and hides the skin under it.
//! A body shape's sliders, such as its weight, go from -100 to 100.
//!
//! ```
//! # use dollworks::prelude::*;
//! # use fyrox::{core::pool::Handle, scene::{graph::Graph, node::Node}, graph::SceneGraph};
//! # fn example(graph: &mut Graph, hero: Handle<Node>) -> Result<(), Box<dyn std::error::Error>> {
//! let wardrobe = graph.try_get_script_of_mut::<EquipmentManager>(hero)?;
//! wardrobe.equip(Slot::Cloth, "hoodie");
//! wardrobe.set_shape(BodyShape::default().with("weight", 40));
//! # Ok(())
//! # }
//! ```
//!
//! # Share its skeleton
//!
//! A [`skeleton::SharedSkeleton`] binds a skinned part to the character's bones, and a
//! [`skeleton::BoneAttachment`] holds a rigid object on one bone.
//!
//! ```
//! # use dollworks::prelude::*;
//! # use fyrox::{core::pool::Handle, scene::{graph::Graph, node::Node}};
//! # fn example(
//! #     graph: &mut Graph, hero: Handle<Node>, wings: Handle<Node>, sword: Handle<Node>,
//! # ) -> Result<(), Box<dyn std::error::Error>> {
//! graph[wings].add_script(SharedSkeleton::new(hero));
//! graph[sword].add_script(BoneAttachment::new(hero, "RightHand"));
//! # Ok(())
//! # }
//! ```
//!
//! # Animate it
//!
//! [`locomotion::Locomotion`] walks, runs and jumps as the node moves. A [`skeleton::ClipPlayer`]
//! plays other clips over that, and [`pose::edit`] changes single bones.
//!
//! ```
//! # use dollworks::prelude::*;
//! # use fyrox::{core::pool::Handle, scene::{graph::Graph, node::Node}, graph::SceneGraph};
//! # fn example(graph: &mut Graph, hero: Handle<Node>) -> Result<(), Box<dyn std::error::Error>> {
//! graph[hero].add_script(Locomotion::default());
//!
//! let clips = graph.try_get_script_of_mut::<ClipPlayer>(hero)?;
//! clips.start(Play::once("wave").on(Role::RightClavicle));
//!
//! dollworks::pose::edit(graph, hero, |pose| {
//!     pose.turn(pose.find("Head")?, Quat::new(Vec3::y() * 0.5));
//!     Ok(())
//! })?;
//! # Ok(())
//! # }
//! ```
//!
//! # Swing its hair
//!
//! [`springs::Springs`] finds the spring bones of the body and of what it wears.
//!
//! ```
//! # use dollworks::prelude::*;
//! # use fyrox::{core::pool::Handle, scene::{graph::Graph, node::Node}, graph::SceneGraph};
//! # fn example(graph: &mut Graph, hero: Handle<Node>) -> Result<(), Box<dyn std::error::Error>> {
//! *graph.try_get_script_of_mut::<Springs>(hero)?.wind = Vec3::x() * 4.0;
//! # Ok(())
//! # }
//! ```
//!
//! # Shoot it
//!
//! A [`ragdoll::RagdollController`] makes it flinch, fall and get up.
//!
//! ```
//! # use dollworks::prelude::*;
//! # use fyrox::{core::pool::Handle, scene::{graph::Graph, node::Node}, graph::SceneGraph};
//! # fn example(
//! #     graph: &mut Graph, shooter: Handle<Node>, muzzle: Vec3, aim: Vec3,
//! # ) -> Result<(), Box<dyn std::error::Error>> {
//! let range = 80.0;
//! if let Some((target, hit)) = cast_ray_all(graph, muzzle, aim, range, shooter) {
//!     let ragdoll = graph.try_get_script_of_mut::<RagdollController>(target)?;
//!     let impulse = aim * 100.0;
//!     ragdoll.shoot(Shot::at(&hit, impulse));
//! }
//! # Ok(())
//! # }
//! ```
//!
//! # Make a crowd cheap
//!
//! A [`crowd::CrowdBudget`] animates characters that are small on screen less often, and a
//! [`ragdoll::RagdollBudget`] limits falls and corpses.
//!
//! ```
//! # use dollworks::prelude::*;
//! # use fyrox::{core::pool::Handle, scene::{graph::Graph, node::Node}};
//! # fn example(graph: &mut Graph, level: Handle<Node>) -> Result<(), Box<dyn std::error::Error>> {
//! graph[level].add_script(CrowdBudget::default());
//! graph[level].add_script(RagdollBudget::default());
//! # Ok(())
//! # }
//! ```

// The features.
pub mod crowd;
pub mod equipment;
pub mod locomotion;
pub mod orbit_camera;
pub mod pose;
pub mod ragdoll;
pub mod skeleton;
pub mod springs;

// What the features share.
mod batch;
mod character;
mod geometry;
pub mod math;
mod mesh;
pub mod problem;
mod ranges;
pub mod ray;
mod runtime;
mod stored;
mod text;
mod workarounds;

// Files.
pub mod import;
mod material;
pub mod packs;
mod user_folder;
mod whole_file;

// What a game's plugin, its `main` and its editor call.
pub mod executor;
pub mod inspector;
pub mod prelude;
mod scripts;
pub mod showroom;
mod start;
pub mod tooling;

pub use character::make_character;
pub use inspector::register_property_editors;
pub use runtime::Runtime;
pub use scripts::register;
pub use start::start;
pub use user_folder::user_folder;

/// The version of the library.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Drops the shared meshes and plans that no character is using, as at the end of a level. Without
/// this the cache keeps the most recent ones, up to 128 MiB. The engine frees an unused file by
/// itself after a minute.
///
/// A plan is a result that characters with the same rig share, such as how an item fits that rig.
pub fn free_unused() {
    dollworks_core::cache::free_unused();
}

/// Empties the cache. Call it after reloading a file, so that items that are equipped afterwards
/// are made from the new file.
pub fn forget_plans() {
    dollworks_core::cache::clear();
}
