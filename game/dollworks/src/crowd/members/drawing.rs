//! The node that draws the members of a crowd. It is a child of the Crowd script's node.
//!
//! A "view" is one camera's picture: its own pass, and then the passes of the shadows in it.

use super::{
    body::Body,
    member::{Action, Member, MemberState},
    script::Crowd,
    wardrobe::{Costume, Garment, GarmentShape},
};
use crate::{
    batch::{Batcher, DEFAULT_SCREEN_LINES, Instance, Pass, Style, TEXELS_PER_MATRIX, View},
    math::Vec3,
    runtime::Runtime,
    skeleton::nodes,
};
use dollworks_core::{mesh::lod, simd};
use fyrox::{
    core::{
        Uuid, math::aabb::AxisAlignedBoundingBox, parking_lot::Mutex, pool::Handle,
        reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*,
    },
    graph::constructor::ConstructorProvider,
    renderer::{
        self,
        bundle::{RenderContext, SurfaceInstanceData},
    },
    scene::{
        base::{Base, BaseBuilder},
        collider::BitMask,
        graph::Graph,
        mesh::RenderPath,
        node::{Node, NodeTrait, RdcControlFlow, UpdateContext, constructor::NodeConstructor},
    },
};
use std::ops::{Deref, DerefMut};

/// The tag that marks a [`CrowdMembers`] node as generated.
const TAG: &str = "dollworks:members";

/// A node that draws the members of the Crowd on its parent. The library adds it.
#[derive(Clone, Debug, Default, Visit, Reflect, ComponentProvider, TypeUuidProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0ab06")]
#[reflect(derived_type = "Node")]
pub(crate) struct CrowdMembers {
    base: Base,
    /// The height of the picture in pixels, once the engine has given it.
    #[visit(skip)]
    #[reflect(hidden)]
    screen_lines: Option<f32>,
    /// It is locked, since the engine lends a node only for reading while it draws.
    #[visit(skip)]
    #[reflect(hidden)]
    drawing: Runtime<Mutex<Drawing>>,
}

/// Gives a crowd's node its [`CrowdMembers`] child, unless it has one from a save or a copy.
pub(super) fn add_if_missing(graph: &mut Graph, crowd: Handle<Node>) {
    if nodes::tagged_child(graph, crowd, TAG).is_none() {
        let base = BaseBuilder::new()
            .with_name("Members")
            .with_tag(TAG.into())
            .build_base();
        nodes::add_child(
            graph,
            crowd,
            Node::new(CrowdMembers {
                base,
                ..CrowdMembers::default()
            }),
        );
    }
}

#[derive(Default)]
struct Drawing {
    batcher: Batcher,
    view: View,
    /// For each body and each of its garments, how that is drawn in this view. `None` for one that is
    /// not batched.
    styles: Vec<Vec<Option<GarmentStyle>>>,
    /// The members that have something to draw.
    candidates: Vec<Candidate>,
}

/// What each pass needs in order to cull a member. It is far smaller than the member, and so quicker
/// to run through.
struct Candidate {
    member: Member,
    /// The centre of its bounding sphere.
    centre: Vec3,
    radius: f32,
    /// The address of its pose, once a pass of this view has seen it.
    pose: Option<u32>,
}

/// All that is needed to draw a garment, in one place, since it is read for every member.
struct GarmentStyle {
    style: Style,
    /// The style of its toon outline, if it has one.
    outline: Option<Style>,
    /// The tolerance of each level of detail after the first, in metres. Any that it lacks is infinite.
    coarser_tolerances: [f32; lod::TARGETS.len() - 1],
    /// The finest level of detail that this pass has any use for.
    finest_level: usize,
    render_mask: BitMask,
    casts_shadows: bool,
    is_body: bool,
}

impl Drawing {
    fn begin_view(&mut self, crowd: &Crowd, view: View) {
        self.view = view;
        self.batcher.begin_view();

        self.candidates.clear();
        for (member, state) in crowd.roster.iter() {
            if let Some(costume) = state.shown_costume() {
                let body = &crowd.state.dresser.bodies[usize::from(costume.body)];
                let (centre, radius) = body.bounding_sphere(state, costume);
                self.candidates.push(Candidate {
                    member,
                    centre,
                    radius,
                    pose: None,
                });
            }
        }

        self.styles.clear();
        for body in &crowd.state.dresser.bodies {
            let garments = body.wardrobe.garments.iter();
            self.styles.push(
                garments
                    .map(|garment| GarmentStyle::new(garment, body, &mut self.batcher))
                    .collect(),
            );
        }
    }

    /// Submits the members that one pass sees. `owner` is the node that they count as.
    fn draw(&mut self, ctx: &mut RenderContext, crowd: &Crowd, owner: Handle<Node>) {
        let pass = Pass::new(self.view, ctx);
        for (styles, body) in self.styles.iter_mut().zip(&crowd.state.dresser.bodies) {
            for garment in styles.iter_mut().flatten() {
                let any_tolerance = 0.0;
                let part = self.batcher.part(garment.style);
                garment.finest_level = part
                    .level_within(any_tolerance, pass.error_hidden_by_blur / body.model_scale)
                    .unwrap_or(0);
            }
        }

        for candidate in &mut self.candidates {
            let Candidate { centre, radius, .. } = *candidate;
            if !pass.sees_sphere(centre, radius) {
                continue;
            }
            let Some(
                state @ MemberState {
                    costume: Some(costume),
                    ..
                },
            ) = crowd.roster.get(candidate.member)
            else {
                continue;
            };
            let body = &crowd.state.dresser.bodies[usize::from(costume.body)];
            if candidate.pose.is_none() {
                candidate.pose = store_pose(&mut self.batcher, state, costume, body);
            }
            let Some(pose) = candidate.pose else {
                continue;
            };

            let tolerance = pass.tolerance_at(centre) / costume.scale;
            let styles = &self.styles[usize::from(costume.body)];
            for worn in &costume.worn {
                let Some(garment) = &styles[worn.garment as usize] else {
                    let garment = &body.wardrobe.garments[worn.garment as usize];
                    if pass.includes(garment.render_mask, garment.casts_shadows) {
                        draw_plain(ctx, garment, state, costume, body, owner);
                    }
                    continue;
                };
                if !pass.includes(garment.render_mask, garment.casts_shadows) {
                    continue;
                }
                let instance = Instance {
                    style: garment.style,
                    level: garment.level_at(tolerance),
                    pose,
                    overlay: worn.overlay_address,
                    is_body: garment.is_body,
                    position: centre,
                };
                self.batcher.add(&instance);
                if let Some(style) = garment.outline.filter(|_| !pass.is_shadow) {
                    self.batcher.add(&Instance { style, ..instance });
                }
            }
        }
        self.batcher.submit(ctx, owner);
    }
}

impl GarmentStyle {
    fn new(garment: &Garment, body: &Body, batcher: &mut Batcher) -> Option<Self> {
        let GarmentShape::Batched(part) = &garment.shape else {
            return None;
        };
        let baked_poses = Some(body.baked.texture());
        let outline = batcher
            .outline_of(&garment.material)
            .filter(|_| garment.render_path == RenderPath::Deferred);
        Some(Self {
            style: batcher.style(part, &garment.material, garment.render_path, baked_poses)?,
            outline: outline.and_then(|outline| {
                batcher.style(part, &outline, garment.render_path, baked_poses)
            }),
            coarser_tolerances: std::array::from_fn(|index| {
                part.tolerance_of(index + 1)
                    .map_or(f32::INFINITY, |tolerance| tolerance * body.model_scale)
            }),
            finest_level: 0,
            render_mask: garment.render_mask,
            casts_shadows: garment.casts_shadows,
            is_body: garment.is_body,
        })
    }

    /// The index of the level of detail for a tolerance in metres.
    #[inline]
    fn level_at(&self, tolerance: f32) -> usize {
        let coarser = self.coarser_tolerances.iter();
        coarser
            .filter(|&&needed| needed <= tolerance)
            .count()
            .max(self.finest_level)
    }
}

/// Stores a member's pose as `batch/vertex.glsl` reads it, and returns its address. `None` if it has no
/// pose yet, or there is no room.
fn store_pose(
    batcher: &mut Batcher,
    state: &MemberState,
    costume: &Costume,
    body: &Body,
) -> Option<u32> {
    let poses = &mut batcher.poses;
    let address = poses.next_address() as u32;
    if !poses.has_room_for((2 + body.baked.bones.count()) * TEXELS_PER_MATRIX) {
        return None;
    }

    if matches!(state.action, Action::Lying(_)) {
        let palette = body.palette_of(state)?;
        poses.push_matrix(state.transform(costume));
        poses.push([0.0, 0.0, 0.0, 1.0]);
        for matrix in palette {
            poses.push_matrix(matrix);
        }
    } else {
        let frames = body.frames_of(state)?;
        poses.push_matrix(state.transform(costume));
        poses.push([frames.from as f32, frames.to as f32, frames.weight, 0.0]);
    }
    Some(address)
}

/// Submits one garment of one member as the engine would a skinned mesh.
fn draw_plain(
    ctx: &mut RenderContext,
    garment: &Garment,
    state: &MemberState,
    costume: &Costume,
    body: &Body,
    owner: Handle<Node>,
) {
    if let GarmentShape::Plain(surface) = &garment.shape
        && let Some(palette) = body.palette_of(state)
    {
        let to_world = state.transform(costume);
        let instance = SurfaceInstanceData {
            bone_matrices: palette
                .into_iter()
                .map(|matrix| simd::matrix(to_world * matrix))
                .collect(),
            node_handle: owner,
            ..SurfaceInstanceData::default()
        };
        let sort_index = ctx.calculate_sorting_index(state.position + Vec3::y());
        ctx.storage.push(
            surface,
            &garment.material,
            garment.render_path,
            sort_index,
            instance,
        );
    }
}

impl NodeTrait for CrowdMembers {
    fn local_bounding_box(&self) -> AxisAlignedBoundingBox {
        self.base.local_bounding_box()
    }

    fn world_bounding_box(&self) -> AxisAlignedBoundingBox {
        self.base.world_bounding_box()
    }

    fn id(&self) -> Uuid {
        Self::type_uuid()
    }

    fn update(&mut self, context: &mut UpdateContext) {
        self.screen_lines = Some(context.frame_size.y);
    }

    fn collect_render_data(&self, ctx: &mut RenderContext) -> RdcControlFlow {
        let graph = ctx.graph;
        let parent = &graph[self.parent()];
        let Some(crowd) = parent.try_get_script::<Crowd>() else {
            return RdcControlFlow::Continue;
        };

        let mut drawing = self.drawing.lock();
        let is_shadow_pass = renderer::is_shadow_pass(ctx.render_pass_name);
        if !is_shadow_pass {
            let screen_lines = self.screen_lines.unwrap_or(DEFAULT_SCREEN_LINES);
            drawing.begin_view(crowd, View::new(ctx.observer_position, screen_lines));
        }
        // The crowd's own node has the settings that the game sees.
        let any_frustum = None;
        if parent.should_be_rendered(any_frustum, ctx.render_mask)
            && (parent.cast_shadows() || !is_shadow_pass)
        {
            drawing.draw(ctx, crowd, self.handle());
        }
        RdcControlFlow::Continue
    }
}

impl ConstructorProvider<Node, Graph> for CrowdMembers {
    fn constructor() -> NodeConstructor {
        NodeConstructor::new::<Self>()
    }
}

impl Deref for CrowdMembers {
    type Target = Base;

    fn deref(&self) -> &Base {
        &self.base
    }
}

impl DerefMut for CrowdMembers {
    fn deref_mut(&mut self) -> &mut Base {
        &mut self.base
    }
}
