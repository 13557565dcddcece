//! Animation LOD: decides which characters of a scene are animated in a tick, and which are packed,
//! by their size on the screen.
//!
//! The `CrowdBudget` script sets the rules in its update. The choice is made at the end of the
//! tick, by when the game has moved its cameras.
//!
//! To pack a body is to take its bone and mesh nodes out of the graph, and leave one node that
//! holds and draws them all.

use crate::math::{self, Mat4, Vec3};
use fyrox::{
    core::{math::frustum::Frustum, pool::Handle},
    fxhash::FxHashMap,
    graph::SceneGraph,
    scene::{camera::Camera, graph::Graph, node::Node},
};

/// A body counts as seen this many of its radii outside the view, since its shadow may be in it.
const SHADOW_MARGIN: f32 = 3.0;

/// A packed body must grow by this factor on the screen before it is unpacked, so that one at the
/// limit is not packed and unpacked over and over.
const UNPACK_HYSTERESIS: f32 = 1.25;

/// The size of a body that fills the screen.
const WHOLE_SCREEN: f32 = 1.0;
/// The smallest distance from a camera to a body that is divided by, in metres.
const MIN_DISTANCE: f32 = 1e-3;

/// 2^32 divided by the golden ratio, which is the multiplier of a Fibonacci hash.
const FIBONACCI_MULTIPLIER: u32 = 0x9e37_79b9;

/// The settings of a Crowd Budget, and the cameras that it has found. Sizes are fractions of the
/// screen's height.
pub(crate) struct LodRules {
    /// The size at and above which a character is animated on every tick.
    pub full_rate_size: f32,
    /// The most ticks from one pose to the next, for a character in view.
    pub max_ticks_between_poses: u32,
    /// The most characters that are animated in one tick, or 0 for no limit.
    pub max_animated: u32,
    /// The seconds for which a corpse must lie still before it is packed, or 0 for never.
    pub pack_after: f32,
    /// The size under which a living character is packed, or 0 for never.
    pub pack_below_size: f32,
    /// The scene's cameras, including disabled ones.
    pub cameras: Vec<Handle<Node>>,
    /// Characters at or under these nodes are animated on every tick, and never packed.
    pub keep: Vec<Handle<Node>>,
}

/// What something else needs of a model's bones. A later variant includes an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum BoneNeed {
    /// The bones' nodes stay in the scene, so the model is not packed.
    InScene,
    /// The bones are also posed on every tick.
    Posed,
}

/// A bounding sphere of a body.
#[derive(Clone, Copy)]
pub(crate) struct BodySphere {
    /// The root of the body's model.
    pub root: Handle<Node>,
    /// The sphere's centre, in the root's space.
    pub centre: Vec3,
    /// The sphere's radius, in the root's space.
    pub radius: f32,
}

/// A character that could be animated in this tick.
pub(crate) struct LodCandidate {
    /// The sphere by which its size on the screen is measured.
    pub body: BodySphere,
    /// The ticks since it was last animated, this one included.
    pub ticks_waited: u32,
    /// Whether something else writes its bones on each tick, so that waiting would flicker.
    pub has_other_writer: bool,
    /// Whether it is packed now.
    pub is_packed: bool,
}

/// What a candidate is to do in this tick.
#[derive(Clone, Copy)]
pub(crate) struct LodChoice {
    /// Whether it is to be animated.
    pub is_due: bool,
    /// Whether it is to be packed.
    pub is_packed: bool,
}

impl LodChoice {
    /// The choice in a scene with no budget.
    pub const FULL: Self = Self {
        is_due: true,
        is_packed: false,
    };
}

/// The animation LOD of one scene. With no rules, everyone is animated on every tick.
#[derive(Default)]
pub(crate) struct AnimationLod {
    rules: Option<LodRules>,
    /// Whether the rules were set in this tick. Those of a budget that is disabled or gone lapse.
    are_rules_fresh: bool,
    /// The views of the enabled cameras, as of the last call of [`Self::choose`].
    views: Vec<View>,
    /// The needs stated in this tick, by the model's root.
    needs: FxHashMap<Handle<Node>, BoneNeed>,
    /// The needs stated in the tick before, which still hold in this one.
    last_needs: FxHashMap<Handle<Node>, BoneNeed>,
}

/// A candidate that is due to be animated.
struct DueCandidate {
    /// Its index among the candidates.
    index: usize,
    /// How far behind it would look if it waited. It is infinite for one that must not wait.
    lag: f32,
}

/// What one camera sees.
struct View {
    frustum: Frustum,
    /// The camera's world position. `None` if it is orthographic, and distance does not matter.
    eye: Option<Vec3>,
    /// The fraction of the screen's height that a sphere of radius 1 fills at distance 1.
    zoom: f32,
}

/// A body's size as a fraction of the screen's height, in the view that shows it largest.
#[derive(Clone, Copy, Default)]
struct ScreenSize {
    /// The size among the views that see the body. `None` if none does.
    in_view: Option<f32>,
    /// The size that the body would have if the cameras turned to it. Packing goes by this, so
    /// that turning a camera packs and unpacks nothing.
    if_faced: f32,
}

impl AnimationLod {
    /// Sets the rules, which lapse unless it is called on each tick. `None` switches the LOD off.
    pub fn set_rules(&mut self, rules: Option<LodRules>) {
        self.rules = rules;
        self.are_rules_fresh = true;
    }

    /// Drops the rules and needs that have not been renewed.
    pub fn begin_tick(&mut self) {
        if !self.are_rules_fresh {
            self.rules = None;
        }
        self.are_rules_fresh = false;

        std::mem::swap(&mut self.needs, &mut self.last_needs);
        self.needs.clear();
    }

    /// Whether the scene has a Crowd Budget at work.
    pub fn is_on(&self) -> bool {
        self.rules.is_some()
    }

    /// States what is needed of the model at `root`. Call it on each tick.
    pub fn require(&mut self, root: Handle<Node>, need: BoneNeed) {
        if self.is_on() {
            let strongest = self.needs.entry(root).or_insert(need);
            *strongest = need.max(*strongest);
        }
    }

    /// Whether a corpse that has lain still for this long may be packed.
    pub fn may_pack_corpse(&self, graph: &Graph, root: Handle<Node>, seconds_at_rest: f32) -> bool {
        let has_rested_enough =
            |rules: &LodRules| rules.pack_after > 0.0 && seconds_at_rest >= rules.pack_after;
        self.rules.as_ref().is_some_and(has_rested_enough) && self.need(graph, root).is_none()
    }

    /// The ticks from one pose of a body to the next, in the views of the last call of
    /// [`Self::choose`]. `None` while the body is unseen.
    pub fn interval(&self, graph: &Graph, body: &BodySphere) -> Option<u32> {
        match &self.rules {
            Some(rules) if self.need(graph, body.root) != Some(BoneNeed::Posed) => {
                let size = self.screen_size(graph, body).in_view?;
                Some(rules.interval(size))
            }
            _ => Some(1),
        }
    }

    /// Decides for each candidate whether it is animated in this tick, and whether it is packed.
    /// `tick` is the number of the tick, which staggers those that have the same interval.
    pub fn choose(
        &mut self,
        graph: &Graph,
        tick: u64,
        candidates: &[LodCandidate],
    ) -> Vec<LodChoice> {
        let Some(rules) = &self.rules else {
            return vec![LodChoice::FULL; candidates.len()];
        };
        self.views = rules
            .cameras
            .iter()
            .filter_map(|&camera| View::of(graph, camera))
            .collect();
        let sizes: Vec<_> = candidates
            .iter()
            .map(|candidate| self.screen_size(graph, &candidate.body))
            .collect();
        let pack_below = rules.pack_below(&sizes);

        let mut choices = Vec::with_capacity(candidates.len());
        let mut due = Vec::new();
        for (index, (candidate, size)) in candidates.iter().zip(sizes).enumerate() {
            let need = self.need(graph, candidate.body.root);
            let lag = if need == Some(BoneNeed::Posed) {
                Some(f32::INFINITY)
            } else {
                size.in_view
                    .and_then(|size| rules.lag(candidate, size, tick))
            };
            if let Some(lag) = lag {
                due.push(DueCandidate { index, lag });
            }

            let hysteresis = if candidate.is_packed {
                UNPACK_HYSTERESIS
            } else {
                1.0
            };
            let is_packed = need.is_none() && size.if_faced < pack_below * hysteresis;
            choices.push(LodChoice {
                is_due: false,
                is_packed,
            });
        }

        rules.limit_due(&mut due);
        for candidate in due {
            choices[candidate.index].is_due = true;
        }
        choices
    }

    /// The strongest need that holds for the model at `root`, if there is any.
    fn need(&self, graph: &Graph, root: Handle<Node>) -> Option<BoneNeed> {
        let keep = &self.rules.as_ref()?.keep;
        if !keep.is_empty() && math::ancestors(graph, root).any(|node| keep.contains(&node)) {
            return Some(BoneNeed::Posed);
        }
        let stated_now = self.needs.get(&root).copied();
        let stated_last_tick = self.last_needs.get(&root).copied();
        stated_now.max(stated_last_tick)
    }

    fn screen_size(&self, graph: &Graph, body: &BodySphere) -> ScreenSize {
        let to_world = graph
            .try_get_node(body.root)
            .map_or(Mat4::identity(), |root| root.global_transform());
        let centre = math::point(&to_world, body.centre);
        let scale = to_world.column(1).norm();
        let radius = body.radius * scale;

        // With no camera at all, as on a server, nobody is known to be unseen.
        let mut largest = ScreenSize {
            in_view: self.views.is_empty().then_some(WHOLE_SCREEN),
            if_faced: 0.0,
        };
        for view in &self.views {
            let distance = view
                .eye
                .map_or(1.0, |eye| (centre - eye).norm().max(MIN_DISTANCE));
            let size = radius * view.zoom / distance;
            largest.if_faced = size.max(largest.if_faced);

            let is_in_view = view
                .frustum
                .planes
                .iter()
                .all(|plane| plane.dot(&centre) > -SHADOW_MARGIN * radius);
            if is_in_view {
                largest.in_view = Some(size.max(largest.in_view.unwrap_or(0.0)));
            }
        }
        largest
    }
}

impl LodRules {
    /// The ticks from one pose to the next, for a body of this size on the screen. It grows as the
    /// size shrinks, so that a limb jumps by about as many pixels at any distance.
    fn interval(&self, size: f32) -> u32 {
        let ticks = (self.full_rate_size / size).ceil() as u32;
        ticks.clamp(1, self.max_ticks_between_poses.max(1))
    }

    /// How far behind a candidate in view would look if it waited: its size on the screen times the
    /// ticks that it has waited. `None` if it is not due.
    fn lag(&self, candidate: &LodCandidate, size: f32, tick: u64) -> Option<f32> {
        if candidate.has_other_writer {
            return Some(f32::INFINITY);
        }

        // Each character has a phase, so that a crowd's work is spread over the ticks. It is a hash
        // of the root's index, since the indices in a crowd lie at even steps and would line up.
        // The shift keeps the upper half of the product, whose bits are the best mixed.
        let interval = self.interval(size);
        let phase = candidate
            .body
            .root
            .index()
            .wrapping_mul(FIBONACCI_MULTIPLIER)
            >> 16;
        let is_on_phase = (tick + u64::from(phase)).is_multiple_of(interval.into());

        let is_due = candidate.ticks_waited >= interval || is_on_phase;
        is_due.then_some(size * candidate.ticks_waited as f32)
    }

    /// Cuts `due` down to the `max_animated` that lag the most. All that must not wait are kept,
    /// even beyond that limit.
    fn limit_due(&self, due: &mut Vec<DueCandidate>) {
        let limit = self.max_animated as usize;
        if limit == 0 || due.len() <= limit {
            return;
        }
        due.sort_by(|a, b| b.lag.total_cmp(&a.lag));
        let urgent_count = due.partition_point(|candidate| candidate.lag == f32::INFINITY);
        due.truncate(limit.max(urgent_count));
    }

    /// The size under which living characters are packed. In a dense crowd it rises, until only as
    /// many stay unpacked as are animated in one tick.
    fn pack_below(&self, sizes: &[ScreenSize]) -> f32 {
        let limit = self.max_animated as usize;
        if self.pack_below_size == 0.0 || limit == 0 {
            return self.pack_below_size;
        }

        let mut unpacked_sizes: Vec<_> = sizes
            .iter()
            .map(|size| size.if_faced)
            .filter(|&size| size >= self.pack_below_size)
            .collect();
        if unpacked_sizes.len() <= limit {
            return self.pack_below_size;
        }
        let (_, smallest_kept, _) =
            unpacked_sizes.select_nth_unstable_by(limit - 1, |a, b| b.total_cmp(a));
        *smallest_kept
    }
}

impl View {
    /// Reads the view of the camera at `node`. `None` if that is not an enabled camera.
    fn of(graph: &Graph, node: Handle<Node>) -> Option<Self> {
        let camera = graph
            .try_get_of_type::<Camera>(node)
            .ok()
            .filter(|camera| camera.is_enabled())?;

        // The view matrix is rebuilt here, since the one that the camera holds is a tick old.
        let to_world = math::world_transform(graph, node);
        let eye = math::position(&to_world);
        let up = to_world.column(1).xyz();
        let forward = to_world.column(2).xyz();
        let view = Mat4::look_at_rh(&eye.into(), &(eye + forward).into(), &up);

        let projection = camera.projection_matrix();
        // A perspective matrix has 0 in its last corner, and `m22` is any projection's vertical
        // scale.
        let is_perspective = projection.m44 == 0.0;
        Some(Self {
            frustum: Frustum::from_view_projection_matrix(projection * view)?,
            eye: is_perspective.then_some(eye),
            zoom: projection.m22.abs(),
        })
    }
}
