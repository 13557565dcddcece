//! Draws the selected character's limb shapes and joint limits in the viewport.

use dollworks::{
    math::{self, Mat4, Quat, Vec3},
    ragdoll::RagdollController,
};
use fyrox::{
    core::{color::Color, pool::Handle},
    graph::SceneGraph,
    scene::{Scene, camera::Camera, debug::Line, graph::Graph, node::Node},
};

const SHAPE: Color = Color::opaque(0, 230, 255);
const LIMIT: Color = Color::opaque(255, 60, 200);

pub(super) fn draw(rehearsal: &Graph, character: Handle<Node>, scene: &mut Scene, camera: Handle<Camera>) {
    let node = rehearsal.try_get_node(character).ok();
    let Some(ragdoll) = node.and_then(|node| node.try_get_script::<RagdollController>()) else { return };
    let (drawing, camera) = (&mut scene.drawing_context, &scene.graph[camera]);
    let first = drawing.lines.len();
    for (_, limb) in ragdoll.limb_shapes(rehearsal) {
        let axis = limb.ends[1] - limb.ends[0];
        let place: Mat4 = math::arc(Vec3::y(), axis).to_homogeneous().append_translation(&limb.centre());
        for quarter in [0.0, std::f32::consts::FRAC_PI_2] {
            let side = place * Quat::new(Vec3::y() * quarter).to_homogeneous();
            drawing.draw_flat_capsule(limb.radius, axis.norm(), 10, side, SHAPE);
        }
    }
    for outline in ragdoll.joint_limits(rehearsal) {
        drawing.lines.extend(outline.windows(2).map(|pair| Line {
            begin: pair[0],
            end: pair[1],
            color: LIMIT,
        }));
    }
    // The lines lie inside the body. Halfway to the eye they look the same, and the skin hides none.
    if camera.projection().is_perspective() {
        let eye = camera.global_position();
        for line in &mut drawing.lines[first..] {
            (line.begin, line.end) = (line.begin.lerp(&eye, 0.5), line.end.lerp(&eye, 0.5));
        }
    }
}
