//! Decides which characters of a scene are animated in a tick, by their size on the screen.
//!
//! A budget posts its rules on each tick, and characters enrol in their updates. The choice is made when the first
//! of them asks, at the end of the tick. By then the game has moved its cameras.

use crate::math::{self, Mat4, Vec3};
use fyrox::{
    core::{math::frustum::Frustum, pool::Handle},
    fxhash::FxHashMap,
    graph::SceneGraph,
    scene::{camera::Camera, graph::Graph, node::Node},
};
use std::cell::RefCell;

/// In seconds. Rules and pins that are not renewed lapse after it.
const LIFETIME: f32 = 0.25;
/// A scene that is removed leaves its last rules behind.
const MOST_SCENES: usize = 8;
/// A body counts as seen this many of its radii outside the view, since its shadow may be in it.
const SHADOW: f32 = 3.0;
/// A packed body grows by this factor before it is unpacked, so that one at the limit does not go to and fro.
const LEEWAY: f32 = 1.25;

#[derive(Default)]
pub(crate) struct Rules {
    pub full_rate_size: f32,
    pub longest_wait: u32,
    pub max_animated: u32,
    pub pack_after: f32,
    pub pack_below_size: f32,
    pub cameras: Vec<Handle<Node>>,
    pub keep: Vec<Handle<Node>>,
}

/// What something else needs of a model's bones.
#[derive(Clone, Copy)]
pub(crate) enum Pin {
    InScene,
    /// In the scene, and where they belong on each tick.
    Posed,
}

/// A model's root, and a sphere round the body in that node's space.
#[derive(Clone, Copy)]
pub(crate) struct Body {
    pub root: Handle<Node>,
    pub centre: Vec3,
    pub radius: f32,
}

/// A character that has enrolled for this tick's choice.
pub(crate) struct Candidate {
    pub body: Body,
    /// The ticks since it was last animated, this one included.
    pub waited: u32,
    /// Whether something else writes its bones on each tick, so that it would flicker if it waited.
    pub is_shared: bool,
    pub is_packed: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Choice {
    pub is_due: bool,
    pub is_packed: bool,
}

impl Choice {
    pub const PLAIN: Self = Self {
        is_due: true,
        is_packed: false,
    };
}

struct View {
    frustum: Frustum,
    /// `None` for an orthographic camera.
    eye: Option<Vec3>,
    /// The share of the screen's height that a sphere of one metre's radius fills, at one metre.
    zoom: f32,
}

#[derive(Default)]
struct Scene {
    address: usize,
    posted: f32,
    tick: u32,
    rules: Rules,
    views: Vec<View>,
    /// For each kind of pin: the models' roots, with the time at which each was last pinned.
    pins: [FxHashMap<Handle<Node>, f32>; 2],
    candidates: Vec<Candidate>,
    /// One for each candidate, once the choice is made.
    chosen: Vec<Choice>,
}

// A scene's scripts all run on one thread, one after another.
thread_local!(static SCENES: RefCell<Vec<Scene>> = RefCell::default());

fn is_fresh(time: f32, now: f32) -> bool {
    (0.0..LIFETIME).contains(&(now - time))
}

/// `None` in a scene with no budget.
fn with_scene<T>(graph: &Graph, now: f32, act: impl FnOnce(&mut Scene) -> T) -> Option<T> {
    let address = std::ptr::from_ref(graph).addr();
    SCENES.with_borrow_mut(|scenes| {
        scenes
            .iter_mut()
            .find(|own| own.address == address && is_fresh(own.posted, now))
            .map(act)
    })
}

fn take(graph: &Graph) -> Scene {
    let address = std::ptr::from_ref(graph).addr();
    let old =
        SCENES.with_borrow_mut(|scenes| scenes.extract_if(.., |own| own.address == address).next());
    old.unwrap_or(Scene {
        address,
        ..Scene::default()
    })
}

pub(crate) fn post(graph: &Graph, now: f32, rules: Rules) {
    let mut scene = take(graph);
    (scene.posted, scene.tick, scene.rules) = (now, scene.tick.wrapping_add(1), rules);
    scene
        .pins
        .iter_mut()
        .for_each(|pins| pins.retain(|_, &mut time| is_fresh(time, now)));
    scene.look(graph);
    SCENES.with_borrow_mut(|scenes| {
        scenes.insert(0, scene);
        scenes.truncate(MOST_SCENES);
    });
}

pub(crate) fn withdraw(graph: &Graph) {
    take(graph);
}

pub(crate) fn has_budget(graph: &Graph, now: f32) -> bool {
    with_scene(graph, now, |_| ()).is_some()
}

/// Call it on each tick, with the model's root.
pub(crate) fn pin(graph: &Graph, now: f32, root: Handle<Node>, pin: Pin) {
    with_scene(graph, now, |scene| {
        scene.pins[pin as usize].insert(root, now)
    });
}

/// Whether a corpse that has lain for this many seconds may be packed.
pub(crate) fn may_pack(graph: &Graph, now: f32, root: Handle<Node>, lain: f32) -> bool {
    with_scene(graph, now, |scene| {
        scene.rules.pack_after > 0.0
            && lain >= scene.rules.pack_after
            && !scene.is_posed(graph, root)
            && !scene.has_pin(root, Pin::InScene)
    }) == Some(true)
}

/// The ticks from one pose of a body to the next. `None` while it is unseen.
pub(crate) fn interval(graph: &Graph, now: f32, body: impl FnOnce() -> Body) -> Option<u32> {
    let interval = |scene: &mut Scene| {
        let body = body();
        if scene.is_posed(graph, body.root) {
            Some(1)
        } else {
            Some(scene.interval(scene.sizes(graph, &body).0?))
        }
    };
    with_scene(graph, now, interval).unwrap_or(Some(1))
}

/// Returns the number to give to [`choice`] at the end of this tick.
pub(crate) fn enrol(
    graph: &Graph,
    now: f32,
    candidate: impl FnOnce() -> Candidate,
) -> Option<usize> {
    with_scene(graph, now, |scene| {
        if !scene.chosen.is_empty() {
            scene.chosen.clear();
            scene.candidates.clear();
        }
        scene.candidates.push(candidate());
        scene.candidates.len() - 1
    })
}

pub(crate) fn choice(graph: &Graph, now: f32, number: usize) -> Choice {
    let chosen = with_scene(graph, now, |scene| {
        if scene.chosen.is_empty() {
            scene.choose(graph);
        }
        scene.chosen.get(number).copied()
    });
    chosen.flatten().unwrap_or(Choice::PLAIN)
}

impl Scene {
    fn look(&mut self, graph: &Graph) {
        let view = |&node: &Handle<Node>| {
            let camera = graph
                .try_get_of_type::<Camera>(node)
                .ok()
                .filter(|own| own.is_enabled())?;
            let (world, projection) = (
                math::world_transform(graph, node),
                camera.projection_matrix(),
            );
            let [up, ahead] = [1, 2].map(|axis| world.column(axis).xyz());
            let eye = math::position(&world);
            let to_screen = projection * Mat4::look_at_rh(&eye.into(), &(eye + ahead).into(), &up);
            let frustum = Frustum::from_view_projection_matrix(to_screen)?;
            Some(View {
                frustum,
                eye: (projection.m44 == 0.0).then_some(eye),
                zoom: projection.m22.abs(),
            })
        };
        self.views = self.rules.cameras.iter().filter_map(view).collect();
    }

    fn has_pin(&self, root: Handle<Node>, pin: Pin) -> bool {
        self.pins[pin as usize].contains_key(&root)
    }

    fn is_posed(&self, graph: &Graph, root: Handle<Node>) -> bool {
        let keep = &self.rules.keep;
        self.has_pin(root, Pin::Posed)
            || !keep.is_empty() && math::ancestors(graph, root).any(|node| keep.contains(&node))
    }

    /// As a share of a screen's height: its largest size in a view that has it, and what that would be if the cameras turned.
    fn sizes(&self, graph: &Graph, body: &Body) -> (Option<f32>, f32) {
        let world = graph
            .try_get_node(body.root)
            .map_or(Mat4::identity(), |root| root.global_transform());
        let (centre, radius) = (
            math::point(&world, body.centre),
            body.radius * world.column(1).norm(),
        );
        self.views.iter().fold((None, 0.0), |(seen, any), view| {
            let size =
                radius * view.zoom / view.eye.map_or(1.0, |eye| (centre - eye).norm().max(1e-3));
            let is_seen = view
                .frustum
                .planes
                .iter()
                .all(|plane| plane.dot(&centre) > -SHADOW * radius);
            (
                if is_seen {
                    Some(size.max(seen.unwrap_or(0.0)))
                } else {
                    seen
                },
                size.max(any),
            )
        })
    }

    /// In ticks. It grows as the size shrinks, so that a limb jumps by about as many pixels at any distance.
    fn interval(&self, size: f32) -> u32 {
        ((self.rules.full_rate_size / size).ceil() as u32).clamp(1, self.rules.longest_wait.max(1))
    }

    /// In a dense crowd the size rises, since hundreds are near.
    fn pack_below(&self, sizes: impl Iterator<Item = f32>) -> f32 {
        let (least, most) = (self.rules.pack_below_size, self.rules.max_animated as usize);
        let mut near: Vec<_> = sizes
            .filter(|&size| least > 0.0 && most > 0 && size >= least)
            .collect();
        if near.len() > most {
            *near
                .select_nth_unstable_by(most - 1, |a, b| b.total_cmp(a))
                .1
        } else {
            least
        }
    }

    fn choose(&mut self, graph: &Graph) {
        self.look(graph);
        // Each one that is due, with how far behind it would look.
        let mut due = Vec::new();
        let sizes: Vec<_> = self
            .candidates
            .iter()
            .map(|own| self.sizes(graph, &own.body))
            .collect();
        let pack_below = self.pack_below(sizes.iter().map(|own| own.1));
        for (
            number,
            Candidate {
                body,
                waited,
                is_shared,
                is_packed,
            },
        ) in self.candidates.iter().enumerate()
        {
            let (is_posed, (seen, size)) = (self.is_posed(graph, body.root), sizes[number]);
            let lag = |size: f32| {
                let (interval, phase) = (
                    self.interval(size),
                    body.root.index().wrapping_mul(0x9e37_79b9) >> 16,
                );
                let is_due =
                    *waited >= interval || self.tick.wrapping_add(phase).is_multiple_of(interval);
                if *is_shared {
                    Some(f32::INFINITY)
                } else {
                    is_due.then_some(size * *waited as f32)
                }
            };
            due.extend(
                if is_posed {
                    Some(f32::INFINITY)
                } else {
                    seen.and_then(lag)
                }
                .map(|lag| (lag, number)),
            );
            let is_packed = size < pack_below * if *is_packed { LEEWAY } else { 1.0 }
                && !is_posed
                && !self.has_pin(body.root, Pin::InScene);
            self.chosen.push(Choice {
                is_due: false,
                is_packed,
            });
        }
        let most = self.rules.max_animated as usize;
        if (1..due.len()).contains(&most) {
            due.sort_by(|a, b| b.0.total_cmp(&a.0));
            due.truncate(most.max(due.partition_point(|own| own.0 == f32::INFINITY)));
        }
        due.into_iter()
            .for_each(|(_, number)| self.chosen[number].is_due = true);
    }
}
