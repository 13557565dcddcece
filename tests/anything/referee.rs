//! Checks each frame as a player would see it.

use crate::arena::{self, Arena, Member};
use fyrox::{
    fxhash::{FxHashMap, FxHashSet, FxHasher},
    scene::mesh::surface::SurfaceResource,
};
use std::hash::{Hash, Hasher};
use tests::prelude::*;

/// The model files of the bodies that a character can change to.
pub const BODIES: [&str; 3] = [
    DOLL,
    "data/characters/burly/burly.glb",
    "data/characters/critter/critter.glb",
];

/// What a game has shown. Two runs of one seed must give the same.
#[derive(Debug, Default, PartialEq)]
pub struct Record {
    /// A hash of the place, state and triangle count of each character in each frame.
    digest: u64,
    /// How many times a packed character was looked at.
    pub packed_sightings: usize,
}

/// The size of a surface, which tells it from others and outlasts a reload of its file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SurfaceSize {
    vertices: u32,
    triangles: usize,
}

impl SurfaceSize {
    fn of(surface: &SurfaceResource) -> Self {
        let data = surface.data_ref();
        Self {
            vertices: data.vertex_buffer.vertex_count(),
            triangles: data.geometry_buffer.len(),
        }
    }
}

/// All that decides which triangles of a character are drawn.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Attire {
    look: String,
    is_tailored: bool,
    hides_skin: bool,
}

/// Looks at each frame, and remembers what it needs to judge later ones.
pub struct Referee {
    pub record: Record,
    /// The surfaces of the bodies' own files.
    bare_surfaces: FxHashSet<SurfaceSize>,
    /// How many triangles each attire had when it was first seen.
    triangle_counts: FxHashMap<Attire, usize>,
}

impl Referee {
    pub fn new(world: &World) -> Self {
        let mut bare_surfaces = FxHashSet::default();
        for path in BODIES {
            let model = world.load_model(path).unwrap();
            let model = model.data_ref();
            let nodes = model.get_scene().graph.linear_iter();
            for mesh in nodes.filter_map(|node| node.cast::<Mesh>()) {
                bare_surfaces.extend(
                    mesh.surfaces()
                        .iter()
                        .map(|surface| SurfaceSize::of(surface.data_ref())),
                );
            }
        }
        Self {
            record: Record::default(),
            bare_surfaces,
            triangle_counts: FxHashMap::default(),
        }
    }

    /// Checks the world's current scene, which is that of `arena`.
    pub fn check_frame(&mut self, world: &World, arena: &mut Arena) {
        let graph = world.graph();
        assert_eq!(
            arena::count_swords(graph),
            arena.sword_count,
            "a sword is lost or doubled"
        );

        let floor_centre = arena.centre(graph);
        arena
            .members
            .retain(|member| graph.is_valid_handle(member.node));
        for member in &mut arena.members {
            if graph[member.node].is_globally_enabled() {
                member.ticks_enabled += 1;
                self.check_character(world, member, floor_centre);
            } else {
                member.ticks_enabled = 0;
            }
        }
    }

    fn check_character(&mut self, world: &World, member: &mut Member, floor_centre: Vec3) {
        let node = member.node;
        let ragdoll = world.controller(node);
        let place = ragdoll.centre(world.graph()) - floor_centre;
        assert!(
            place.norm() < 150.0 && place.y > -3.0,
            "{node} has flown to {place:?}, {:?}",
            ragdoll.state()
        );

        let surfaces = drawn_surfaces(world, node);
        let is_drawn = !surfaces.is_empty();
        assert!(is_drawn || !member.was_seen, "{node} is invisible");
        // Each character has a Cloth slot that may not be empty.
        let is_bare = surfaces
            .iter()
            .all(|surface| self.bare_surfaces.contains(surface));
        assert!(!is_drawn || !is_bare, "{node} is naked");

        let triangles: usize = surfaces.iter().map(|surface| surface.triangles).sum();
        let manager = world.graph()[node]
            .try_get_script::<EquipmentManager>()
            .unwrap();
        if manager.is_ready() && member.ticks_enabled > 1 {
            member.was_seen = true;
            let attire = Attire {
                look: manager.look().to_string(),
                is_tailored: *manager.tailor,
                hides_skin: *manager.hide_skin,
            };
            let description = format!("{attire:?}");
            let expected = *self.triangle_counts.entry(attire).or_insert(triangles);
            // Rounding decides whether a few triangles at a hem count as covered.
            assert!(
                triangles.abs_diff(expected) < expected / 100,
                "{node} has {triangles} triangles, and not {expected}, in {description}"
            );
        }

        if is_packed(world.graph(), node) {
            self.record.packed_sightings += 1;
        } else if member.was_seen {
            assert_not_culled(world, node);
        }

        let mut hasher = FxHasher::default();
        (
            self.record.digest,
            place.map(f32::to_bits),
            ragdoll.state() as u8,
            triangles,
        )
            .hash(&mut hasher);
        self.record.digest = hasher.finish();
    }
}

/// What a camera would draw of a character's body and items, without its parts and attachments.
fn drawn_surfaces(world: &World, character: Handle<Node>) -> Vec<SurfaceSize> {
    let mut surfaces = Vec::new();
    let mut unvisited = vec![character];
    while let Some(handle) = unvisited.pop() {
        let node = &world.graph()[handle];
        if !arena::is_attached(node) {
            surfaces.extend(world.surfaces_drawn_by(node).iter().map(SurfaceSize::of));
            unvisited.extend(node.children());
        }
    }
    surfaces
}

/// Asserts that a camera which looks at the character's head would draw one of its meshes.
fn assert_not_culled(world: &World, character: Handle<Node>) {
    let head = world.head_position(character);
    let is_seen = world.drawn_meshes(character).iter().any(|mesh| {
        let node = &world.graph()[mesh.handle()];
        !mesh.surfaces().is_empty()
            && (!node.frustum_culling() || node.world_bounding_box().is_contains_point(head))
    });
    assert!(
        is_seen,
        "{character} is culled, with its head at {head:?}: {:?}",
        describe_bounds(world, character)
    );
}

/// The name and the bounds of each mesh that is shown.
fn describe_bounds(world: &World, character: Handle<Node>) -> Vec<String> {
    let nodes = world
        .drawn_meshes(character)
        .into_iter()
        .map(|mesh| &world.graph()[mesh.handle()]);
    nodes
        .map(|node| format!("{} {:?}", node.name(), node.world_bounding_box()))
        .collect()
}
