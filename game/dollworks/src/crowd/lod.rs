//! Animation LOD: decides which characters of a scene are animated in a tick, and which are packed,
//! by their size on the screen.
//!
//! A Crowd Budget sets the rules in its update. The choice is made at the end of the tick, by when
//! the game has moved its cameras.

use crate::math::{self, Mat4, Vec3};
use fyrox::{
    core::{math::frustum::Frustum, pool::Handle},
    fxhash::FxHashMap,
    graph::SceneGraph,
    scene::{camera::Camera, graph::Graph, node::Node},
};

/// A body counts as seen this many of its radii outside the view, since its shadow may be in it.
const SHADOW_MARGIN: f32 = 3.0;

/// A packed body grows by this factor before it is unpacked, so that one at the limit does not go to and fro.
const UNPACK_HYSTERESIS: f32 = 1.25;

/// The settings of a Crowd Budget, and the cameras that it has found.
pub(crate) struct LodRules {
    pub full_rate_size: f32,
    pub longest_wait: u32,
    pub max_animated: u32,
    pub pack_after: f32,
    pub pack_below_size: f32,
    pub cameras: Vec<Handle<Node>>,
    pub keep: Vec<Handle<Node>>,
}

/// What something else needs of a model's bones. A later variant includes an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum BoneNeed {
    /// Their nodes stay in the scene.
    InScene,
    /// They are also posed on every tick.
    Posed,
}

/// A model's root, and a sphere round the body in that node's space.
#[derive(Clone, Copy)]
pub(crate) struct BodySphere {
    pub root: Handle<Node>,
    pub centre: Vec3,
    pub radius: f32,
}

/// A character that could be animated in this tick.
pub(crate) struct LodCandidate {
    pub body: BodySphere,
    /// The ticks since it was last animated, this one included.
    pub ticks_waited: u32,
    /// Whether something else writes its bones on each tick, so that it would flicker if it waited.
    pub has_other_writer: bool,
    pub is_packed: bool,
}

/// What a candidate is to do in this tick.
#[derive(Clone, Copy)]
pub(crate) struct LodChoice {
    pub is_due: bool,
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
    views: Vec<View>,
    /// By the model's root. A need holds for the tick in which it is stated, and for the next.
    needs: FxHashMap<Handle<Node>, BoneNeed>,
    last_needs: FxHashMap<Handle<Node>, BoneNeed>,
}

/// What one camera sees.
struct View {
    frustum: Frustum,
    /// `None` for an orthographic camera.
    eye: Option<Vec3>,
    /// The fraction of the screen's height that a sphere of one metre's radius fills, at one metre.
    zoom: f32,
}

/// A body's size as a fraction of the screen's height, in the view that shows it largest.
#[derive(Clone, Copy, Default)]
struct ScreenSize {
    /// `None` if it is in no view.
    in_view: Option<f32>,
    /// What it would be if the cameras turned to it.
    if_faced: f32,
}

impl AnimationLod {
    /// Call it on each tick. `None` switches the LOD off.
    pub fn set_rules(&mut self, rules: Option<LodRules>) {
        self.rules = rules;
        self.are_rules_fresh = true;
    }

    pub fn begin_tick(&mut self) {
        if !std::mem::take(&mut self.are_rules_fresh) {
            self.rules = None;
        }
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
            let known = self.needs.entry(root).or_insert(need);
            *known = need.max(*known);
        }
    }

    /// Whether a corpse that has lain still for this long may be packed.
    pub fn may_pack_corpse(&self, graph: &Graph, root: Handle<Node>, seconds_at_rest: f32) -> bool {
        let is_old =
            |rules: &LodRules| rules.pack_after > 0.0 && seconds_at_rest >= rules.pack_after;
        self.rules.as_ref().is_some_and(is_old) && self.need(graph, root).is_none()
    }

    /// The ticks from one pose of a body to the next, as of the last choice. `None` while it is unseen.
    pub fn interval(&self, graph: &Graph, body: &BodySphere) -> Option<u32> {
        match &self.rules {
            Some(rules) if self.need(graph, body.root) != Some(BoneNeed::Posed) => {
                Some(rules.interval(self.screen_size(graph, body).in_view?))
            }
            _ => Some(1),
        }
    }

    /// Makes the choice for each candidate. `tick` staggers those that have the same interval.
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
        // The index of each one that is due, with how far behind it would look if it waited.
        let mut due = Vec::new();
        for (index, (candidate, size)) in candidates.iter().zip(sizes).enumerate() {
            let need = self.need(graph, candidate.body.root);
            if need == Some(BoneNeed::Posed) {
                due.push((index, f32::INFINITY));
            } else if let Some(lag) = size
                .in_view
                .and_then(|size| rules.lag(candidate, size, tick))
            {
                due.push((index, lag));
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

        let limit = rules.max_animated as usize;
        if (1..due.len()).contains(&limit) {
            due.sort_by(|(_, a), (_, b)| b.total_cmp(a));
            let cannot_wait = due.partition_point(|&(_, lag)| lag == f32::INFINITY);
            due.truncate(limit.max(cannot_wait));
        }
        for (index, _) in due {
            choices[index].is_due = true;
        }
        choices
    }

    fn need(&self, graph: &Graph, root: Handle<Node>) -> Option<BoneNeed> {
        let keep = &self.rules.as_ref()?.keep;
        if !keep.is_empty() && math::ancestors(graph, root).any(|node| keep.contains(&node)) {
            return Some(BoneNeed::Posed);
        }
        self.needs
            .get(&root)
            .max(self.last_needs.get(&root))
            .copied()
    }

    fn screen_size(&self, graph: &Graph, body: &BodySphere) -> ScreenSize {
        let to_world = graph
            .try_get_node(body.root)
            .map_or(Mat4::identity(), |root| root.global_transform());
        let centre = math::point(&to_world, body.centre);
        let radius = body.radius * to_world.column(1).norm();

        let mut largest = ScreenSize::default();
        for view in &self.views {
            let distance = view.eye.map_or(1.0, |eye| (centre - eye).norm().max(1e-3));
            let size = radius * view.zoom / distance;
            largest.if_faced = size.max(largest.if_faced);
            if view
                .frustum
                .planes
                .iter()
                .all(|plane| plane.dot(&centre) > -SHADOW_MARGIN * radius)
            {
                largest.in_view = Some(size.max(largest.in_view.unwrap_or(0.0)));
            }
        }
        largest
    }
}

impl LodRules {
    /// In ticks. It grows as the size shrinks, so that a limb jumps by about as many pixels at any distance.
    fn interval(&self, size: f32) -> u32 {
        ((self.full_rate_size / size).ceil() as u32).clamp(1, self.longest_wait.max(1))
    }

    /// How far behind a candidate in view would look if it waited. `None` if it is not due.
    fn lag(&self, candidate: &LodCandidate, size: f32, tick: u64) -> Option<f32> {
        if candidate.has_other_writer {
            return Some(f32::INFINITY);
        }
        let interval = self.interval(size);
        // A Fibonacci hash, since the handles of a crowd lie at even steps.
        let phase = candidate.body.root.index().wrapping_mul(0x9e37_79b9) >> 16;
        let is_due = candidate.ticks_waited >= interval
            || (tick + u64::from(phase)).is_multiple_of(interval.into());
        is_due.then_some(size * candidate.ticks_waited as f32)
    }

    /// The size under which the living are packed. In a dense crowd it rises, until only as many
    /// stay unpacked as are animated in one tick.
    fn pack_below(&self, sizes: &[ScreenSize]) -> f32 {
        let limit = self.max_animated as usize;
        if self.pack_below_size == 0.0 || limit == 0 {
            return self.pack_below_size;
        }
        let mut larger: Vec<_> = sizes
            .iter()
            .map(|size| size.if_faced)
            .filter(|&size| size >= self.pack_below_size)
            .collect();
        if larger.len() <= limit {
            return self.pack_below_size;
        }
        let (_, smallest_kept, _) = larger.select_nth_unstable_by(limit - 1, |a, b| b.total_cmp(a));
        *smallest_kept
    }
}

impl View {
    /// `None` for what is no enabled camera.
    fn of(graph: &Graph, node: Handle<Node>) -> Option<Self> {
        let camera = graph
            .try_get_of_type::<Camera>(node)
            .ok()
            .filter(|camera| camera.is_enabled())?;
        // The camera's own view matrix is a tick old.
        let to_world = math::world_transform(graph, node);
        let eye = math::position(&to_world);
        let [up, ahead] = [1, 2].map(|axis| to_world.column(axis).xyz());
        let projection = camera.projection_matrix();
        let to_screen = projection * Mat4::look_at_rh(&eye.into(), &(eye + ahead).into(), &up);
        let is_perspective = projection.m44 == 0.0;
        Some(Self {
            frustum: Frustum::from_view_projection_matrix(to_screen)?,
            eye: is_perspective.then_some(eye),
            zoom: projection.m22.abs(),
        })
    }
}
