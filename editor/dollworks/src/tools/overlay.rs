//! Draws the selected character's limb shapes, joint limits and spring chains in the viewport, and the
//! selected crowd's area and members' places.
//!
//! A limb is one capsule of a ragdoll, and a spring chain is a line of bones that swings. The
//! rehearsal is the copy of the scene in which the character's scripts run.

use dollworks::{
    crowd::Crowd,
    math::{self, Mat4, Quat, Vec3},
    ragdoll::RagdollController,
    springs::Springs,
};
use fyrox::{
    core::{color::Color, pool::Handle},
    graph::SceneGraph,
    scene::{
        Scene,
        camera::Camera,
        debug::{Line, SceneDrawingContext},
        graph::Graph,
        node::Node,
    },
};

const LIMB_COLOR: Color = Color::opaque(0, 230, 255);
const LIMIT_COLOR: Color = Color::opaque(255, 60, 200);
const CHAIN_COLOR: Color = Color::opaque(255, 220, 0);
const CROWD_COLOR: Color = Color::opaque(120, 255, 120);

/// The most members whose places are marked. Of a larger crowd, an even sample is.
const MAX_MARKED_MEMBERS: usize = 5000;
/// The height of the line that marks a member's place, in metres.
const MARK_HEIGHT: f32 = 1.75;

/// How finely curves are drawn.
const CAPSULE_SEGMENTS: usize = 10;
const BALL_SEGMENTS: usize = 6;

/// The radius of the ball at the end of a spring bone, as a fraction of that bone's length.
const BALL_RADIUS_FRACTION: f32 = 0.08;

/// Draws the lines for `character`, as it stands in `rehearsal`, into `scene` for this frame.
pub(super) fn draw(
    rehearsal: &Graph,
    character: Handle<Node>,
    scene: &mut Scene,
    camera: Handle<Camera>,
) {
    let Ok(node) = rehearsal.try_get_node(character) else {
        return;
    };
    let drawing = &mut scene.drawing_context;
    if let Some(crowd) = node.try_get_script::<Crowd>() {
        draw_crowd(crowd, &math::world_transform(rehearsal, character), drawing);
    }
    let first_line = drawing.lines.len();
    if let Some(ragdoll) = node.try_get_script::<RagdollController>() {
        draw_limbs(rehearsal, ragdoll, drawing);
    }
    if let Some(springs) = node.try_get_script::<Springs>() {
        draw_chains(rehearsal, springs, drawing);
    }

    // The lines lie inside the body, where the skin would hide them. Moved halfway to the eye, they
    // cover the same pixels and are in front of it.
    let camera = &scene.graph[camera];
    if camera.projection().is_perspective() {
        let eye = camera.global_position();
        for line in &mut drawing.lines[first_line..] {
            line.begin = line.begin.lerp(&eye, 0.5);
            line.end = line.end.lerp(&eye, 0.5);
        }
    }
}

/// Draws the outline of a crowd's area, and an upright line where each member will stand.
fn draw_crowd(crowd: &Crowd, node_to_world: &Mat4, drawing: &mut SceneDrawingContext) {
    if !crowd.problems().is_empty() {
        return;
    }
    let to_world = math::isometry(node_to_world);
    let in_world = |offset: Vec3| to_world.translation.vector + to_world.rotation * offset;
    let mut add_line = |begin, end| {
        drawing.add_line(Line {
            begin,
            end,
            color: CROWD_COLOR,
        });
    };

    let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
        .map(|(x, z)| in_world(Vec3::new(x * crowd.area.x, 0.0, z * crowd.area.y)));
    for (index, &corner) in corners.iter().enumerate() {
        add_line(corner, corners[(index + 1) % corners.len()]);
    }

    let step = (*crowd.count as usize).div_ceil(MAX_MARKED_MEMBERS).max(1);
    for place in crowd.starting_places().step_by(step) {
        let feet = in_world(place);
        add_line(feet, feet + Vec3::y() * MARK_HEIGHT);
    }
}

/// Draws each limb's capsule as two crossed outlines, and the limits of each joint.
fn draw_limbs(rehearsal: &Graph, ragdoll: &RagdollController, drawing: &mut SceneDrawingContext) {
    for (_, limb) in ragdoll.limb_shapes(rehearsal) {
        let axis = limb.ends[1] - limb.ends[0];
        // `arc` gives the shortest rotation from one direction to another.
        let capsule_to_world: Mat4 = math::arc(Vec3::y(), axis)
            .to_homogeneous()
            .append_translation(&limb.centre());
        for roll in [0.0, std::f32::consts::FRAC_PI_2] {
            let plane = capsule_to_world * Quat::new(Vec3::y() * roll).to_homogeneous();
            drawing.draw_flat_capsule(
                limb.radius,
                axis.norm(),
                CAPSULE_SEGMENTS,
                plane,
                LIMB_COLOR,
            );
        }
    }

    for outline in ragdoll.joint_limits(rehearsal) {
        drawing.lines.extend(outline.windows(2).map(|pair| Line {
            begin: pair[0],
            end: pair[1],
            color: LIMIT_COLOR,
        }));
    }
}

/// Draws a line for each spring bone, and a ball at its far end.
fn draw_chains(rehearsal: &Graph, springs: &Springs, drawing: &mut SceneDrawingContext) {
    for &(bone, local_tail) in springs.list().iter().flat_map(|chain| &chain.bones) {
        let world = math::world_transform(rehearsal, bone);
        let begin = math::position(&world);
        let end = math::point(&world, local_tail);
        drawing.lines.push(Line {
            begin,
            end,
            color: CHAIN_COLOR,
        });
        let radius = BALL_RADIUS_FRACTION * (end - begin).norm();
        drawing.draw_wire_sphere(end, radius, BALL_SEGMENTS, CHAIN_COLOR);
    }
}
