//! Draws the nodes of characters: their far meshes in batches, and all else as the engine would.
//!
//! Nothing is kept of a character from one view to the next, so whatever the game does to its nodes
//! shows at once. A packed body is one node that stands for a character's bones and meshes.

use super::{
    batcher::{Batcher, Instance},
    data_texture::TEXELS_PER_MATRIX,
    pass::Pass,
    surfaces::Surfaces,
    view::View,
};
use crate::{
    crowd::packed::Packed,
    material::extra_draws::{self, ExtraDraws},
    math::{Mat4, Vec3},
    skeleton::nodes,
    workarounds::many_shapes,
};
use dollworks_core::{
    mesh::{MAX_BONES, lod},
    simd::{self, Affine},
};
use fyrox::{
    core::{math::aabb::AxisAlignedBoundingBox, pool::Handle, task::TaskPool},
    graph::SceneGraph,
    material::MaterialResource,
    renderer::bundle::RenderContext,
    scene::{
        collider::BitMask,
        graph::Graph,
        mesh::{BatchingMode, Mesh, RenderPath, surface::SurfaceResource},
        node::Node,
        pivot::Pivot,
    },
};
use std::{ops::Range, sync::Arc};

/// What draws the characters of one scene.
#[derive(Default)]
pub(super) struct CharacterDrawing {
    /// Makes the parts. With `None`, nothing is batched.
    pub tasks: Option<Arc<TaskPool>>,
    batcher: Batcher,
    surfaces: Surfaces,
    view: View,
    /// The meshes and the packed bodies that may be drawn in this view.
    drawables: Vec<Drawable>,
    /// The characters' other nodes that may draw something, such as sprites.
    other_nodes: Vec<Handle<Node>>,
    /// The surfaces of those drawables that have been batched in this view.
    batched: Vec<BatchedSurface>,
}

/// A mesh or a packed body.
struct Drawable {
    node: Handle<Node>,
    /// The range of `drawables` that belong to the same character.
    siblings: Range<usize>,
    bounds: AxisAlignedBoundingBox,
    is_frustum_culled: bool,
    render_mask: BitMask,
    /// Whether the character has an [`ExtraDraws`] node, whose work is then done here.
    has_extra_draws: bool,
    route: Route,
}

/// How a drawable is drawn in this view.
#[derive(Clone)]
enum Route {
    /// No pass has seen it yet that could batch it.
    Undecided,
    /// It cannot be batched.
    Engine,
    /// As this range of `batched`.
    Batched(Range<usize>),
}

struct BatchedSurface {
    /// It has the finest level that any pass of this view takes.
    instance: Instance,
    /// The length in metres of one of the surface's units.
    scale: f32,
    render_mask: BitMask,
    casts_shadows: bool,
}

/// One surface of a mesh or of a packed body, as it is now.
pub(crate) struct PosedSurface<'a, F> {
    /// Its vertices and triangles.
    pub data: &'a SurfaceResource,
    /// What draws it.
    pub material: &'a MaterialResource,
    /// Whether the deferred or the forward renderer draws it.
    pub render_path: RenderPath,
    /// Which cameras draw it.
    pub render_mask: BitMask,
    /// Whether it casts shadows.
    pub casts_shadows: bool,
    /// Whether it is one of the model's own, and not an item's.
    pub is_body: bool,
    /// Gives the matrix that takes a joint's vertices to the world. A rigid surface has one joint.
    pub joint_to_world: F,
}

impl CharacterDrawing {
    /// Starts on a camera's picture, of the models at `roots`.
    pub fn begin_view(&mut self, graph: &Graph, roots: &[Handle<Node>], view: View) {
        self.view = view;
        self.batcher.begin_view();
        self.surfaces.forget_old(self.batcher.view());
        self.drawables.clear();
        self.other_nodes.clear();
        self.batched.clear();

        let mut is_root = vec![false; graph.capacity() as usize];
        let roots = roots.iter().filter(|&&root| graph.is_valid_handle(root));
        for root in roots.clone() {
            is_root[root.index() as usize] = true;
        }
        let mut unvisited = Vec::new();
        for &root in roots {
            unvisited.push(root);
            self.list_nodes(graph, &mut unvisited, &is_root);
        }
    }

    /// Lists what is to be drawn of one model, whose root is in `unvisited`. A model that it carries
    /// is left for its own turn. `is_root` says which nodes are roots, by their indices.
    fn list_nodes(&mut self, graph: &Graph, unvisited: &mut Vec<Handle<Node>>, is_root: &[bool]) {
        let first_drawable = self.drawables.len();
        let mut has_extra_draws = false;
        while let Some(handle) = unvisited.pop() {
            let node = &graph[handle];
            if node.cast::<Pivot>().is_some() {
                // Most nodes are bones, which draw nothing.
            } else if node.cast::<ExtraDraws>().is_some() {
                has_extra_draws = true;
            } else if node.cast::<Mesh>().is_some_and(draws_its_children) {
                self.other_nodes.push(handle);
                continue;
            } else if node.cast::<Mesh>().is_none() && node.cast::<Packed>().is_none() {
                self.other_nodes.push(handle);
            } else if node.should_be_rendered(None, BitMask::all()) {
                self.drawables.push(Drawable {
                    node: handle,
                    siblings: Range::default(),
                    bounds: node.world_bounding_box(),
                    is_frustum_culled: node.frustum_culling(),
                    render_mask: *node.render_mask,
                    has_extra_draws: false,
                    route: Route::Undecided,
                });
            }
            let children = node.children().iter();
            unvisited.extend(children.filter(|child| !is_root[child.index() as usize]));
        }

        let siblings = first_drawable..self.drawables.len();
        for drawable in &mut self.drawables[first_drawable..] {
            drawable.siblings = siblings.clone();
            drawable.has_extra_draws = has_extra_draws;
        }
    }

    /// Submits all that one pass of this view sees. `owner` is the node that the batches count as.
    pub fn draw(&mut self, ctx: &mut RenderContext, owner: Handle<Node>) {
        for &node in &self.other_nodes {
            ctx.graph[node].collect_render_data(ctx);
        }

        let pass = Pass::new(self.view, ctx);
        for index in 0..self.drawables.len() {
            if self.drawables[index].is_seen_in(&pass)
                && self.add_to_batches(ctx.graph, index, &pass).is_none()
            {
                self.drawables[index].draw_as_engine_does(ctx);
            }
        }
        self.batcher.submit(ctx, owner);
    }

    /// Adds each surface of the drawable at `index` to its batch. `None` if the drawable is too near for this
    /// pass, or cannot be batched.
    fn add_to_batches(&mut self, graph: &Graph, index: usize, pass: &Pass) -> Option<()> {
        let bounds = &self.drawables[index].bounds;
        let nearest_point = self.view.eye.sup(&bounds.min).inf(&bounds.max);
        let tolerance = pass.tolerance_at(nearest_point);
        let [finest, ..] = lod::TARGETS;
        if tolerance < finest.tolerance && pass.error_hidden_by_blur < finest.error {
            return None;
        }

        if matches!(self.drawables[index].route, Route::Undecided) {
            self.drawables[index].route = self.choose_route(graph, index, nearest_point);
        }
        let Route::Batched(surfaces) = &self.drawables[index].route else {
            return None;
        };
        let surfaces = &self.batched[surfaces.clone()];
        let level_of = |surface: &BatchedSurface, batcher: &Batcher| {
            let part = batcher.part(surface.instance.style);
            part.level_within(
                tolerance / surface.scale,
                pass.error_hidden_by_blur / surface.scale,
            )
        };
        if surfaces
            .iter()
            .any(|surface| level_of(surface, &self.batcher).is_none())
        {
            return None;
        }

        for surface in surfaces {
            if pass.includes(surface.render_mask, surface.casts_shadows) {
                let level = level_of(surface, &self.batcher)?;
                self.batcher.add(&Instance {
                    level,
                    ..surface.instance
                });
            }
        }
        Some(())
    }

    /// Batches a drawable, if all of its surfaces can be.
    fn choose_route(&mut self, graph: &Graph, index: usize, nearest_point: Vec3) -> Route {
        let drawable = &self.drawables[index];
        let first = self.batched.len();
        let node = &graph[drawable.node];
        let mut are_all_batched = true;
        if let Some(packed) = node.cast::<Packed>() {
            are_all_batched = !packed.drawing.is_morphed();
            for surface in packed.drawing.posed_surfaces(node) {
                are_all_batched &= self.batch(graph, index, &surface, nearest_point).is_some();
            }
        } else if let Some(mesh) = node.cast::<Mesh>() {
            let is_drawn_elsewhere = many_shapes::has_too_many(mesh) && !drawable.has_extra_draws;
            if is_drawn_elsewhere || mesh.blend_shapes().iter().any(|shape| shape.weight != 0.0) {
                return Route::Engine;
            }
            for surface in posed_surfaces(graph, mesh) {
                are_all_batched &= self.batch(graph, index, &surface, nearest_point).is_some();
            }
        }

        if are_all_batched {
            Route::Batched(first..self.batched.len())
        } else {
            Route::Engine
        }
    }

    /// Chooses the level of one surface of the drawable at `index`, stores its pose, and adds it to
    /// `batched`. `None` if it cannot be batched, or not yet.
    fn batch(
        &mut self,
        graph: &Graph,
        index: usize,
        surface: &PosedSurface<impl Fn(usize) -> Affine>,
        nearest_point: Vec3,
    ) -> Option<()> {
        let axes = (surface.joint_to_world)(0).matrix3;
        let scale = axes
            .x_axis
            .length()
            .max(axes.y_axis.length())
            .max(axes.z_axis.length());
        let has_room = self
            .batcher
            .poses
            .has_room_for(MAX_BONES * TEXELS_PER_MATRIX);
        if !scale.is_normal() || !has_room || !self.batcher.takes(surface.material) {
            return None;
        }

        let drawable = &self.drawables[index];
        let siblings = &self.drawables[drawable.siblings.clone()];
        let neighbours = || {
            siblings
                .iter()
                .flat_map(|drawable| surfaces_of(&graph[drawable.node]))
                .collect()
        };
        let tasks = self.tasks.as_ref()?;
        let found =
            self.surfaces
                .part(surface.data, scale, neighbours, tasks, self.batcher.view())?;
        // A shadow may take the finest level where the camera takes none.
        let error_hidden_by_blur = 0.0;
        let level = found
            .part
            .level_within(
                self.view.tolerance_at(nearest_point) / scale,
                error_hidden_by_blur,
            )
            .unwrap_or(0);

        let baked_poses = None;
        let instance = Instance {
            style: self.batcher.style(
                found.part,
                surface.material,
                surface.render_path,
                baked_poses,
            )?,
            level,
            pose: self.batcher.poses.next_address() as u32,
            overlay: found.overlay,
            is_body: surface.is_body,
            position: nearest_point,
        };
        for &joint in &found.part.joints[..found.part.levels[level].joint_count] {
            self.batcher
                .poses
                .push_matrix((surface.joint_to_world)(joint.into()));
        }
        self.batched.push(BatchedSurface {
            instance,
            scale,
            render_mask: surface.render_mask,
            casts_shadows: surface.casts_shadows,
        });

        // A packed body has its outlines among its surfaces.
        if drawable.has_extra_draws
            && graph[drawable.node].cast::<Mesh>().is_some()
            && surface.render_path == RenderPath::Deferred
            && let Some(outline) = self.batcher.outline_of(surface.material)
        {
            let style =
                self.batcher
                    .style(found.part, &outline, surface.render_path, baked_poses)?;
            self.batched.push(BatchedSurface {
                instance: Instance { style, ..instance },
                scale,
                render_mask: surface.render_mask,
                casts_shadows: false,
            });
        }
        Some(())
    }
}

impl Drawable {
    fn is_seen_in(&self, pass: &Pass) -> bool {
        // Each of its surfaces says for itself whether it casts shadows.
        let may_cast_shadows = true;
        pass.includes(self.render_mask, may_cast_shadows)
            && (!self.is_frustum_culled || pass.sees_box(&self.bounds))
    }

    fn draw_as_engine_does(&self, ctx: &mut RenderContext) {
        let node = &ctx.graph[self.node];
        node.collect_render_data(ctx);
        if self.has_extra_draws
            && let Some(mesh) = node.cast::<Mesh>()
        {
            extra_draws::draw_mesh(ctx, mesh);
        }
    }
}

/// Whether a mesh is a static batch of the engine's, which draws the nodes under it.
fn draws_its_children(mesh: &Mesh) -> bool {
    mesh.batching_mode() == BatchingMode::Static && !many_shapes::has_too_many(mesh)
}

fn posed_surfaces<'a>(
    graph: &'a Graph,
    mesh: &'a Mesh,
) -> impl Iterator<Item = PosedSurface<'a, impl Fn(usize) -> Affine>> {
    mesh.surfaces().iter().map(move |surface| PosedSurface {
        data: surface.data_ref(),
        material: surface.material(),
        render_path: mesh.render_path(),
        render_mask: *mesh.render_mask,
        casts_shadows: mesh.cast_shadows(),
        is_body: !nodes::is_generated(mesh),
        joint_to_world: move |joint: usize| match surface.bones().get(joint) {
            Some(&bone) => match graph.try_get_node(bone) {
                Ok(bone) => {
                    simd::affine(&bone.global_transform())
                        * simd::affine(&bone.inv_bind_pose_transform())
                }
                Err(_) => simd::affine(&Mat4::identity()),
            },
            None => simd::affine(&mesh.global_transform()),
        },
    })
}

/// The geometry of each surface of a mesh or a packed body.
fn surfaces_of(node: &Node) -> Vec<SurfaceResource> {
    match (node.cast::<Packed>(), node.cast::<Mesh>()) {
        (Some(packed), _) => packed
            .drawing
            .posed_surfaces(node)
            .map(|surface| surface.data.clone())
            .collect(),
        (_, Some(mesh)) => mesh
            .surfaces()
            .iter()
            .map(|surface| surface.data())
            .collect(),
        _ => Vec::new(),
    }
}
