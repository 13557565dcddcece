//! Draws the selected character's limb shapes, joint limits and spring chains in the viewport.

use dollworks::{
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

const SHAPE: Color = Color::opaque(0, 230, 255);
const LIMIT: Color = Color::opaque(255, 60, 200);
const CHAIN: Color = Color::opaque(255, 220, 0);

pub(super) fn draw(
    rehearsal: &Graph,
    character: Handle<Node>,
    scene: &mut Scene,
    camera: Handle<Camera>,
) {
    let Ok(node) = rehearsal.try_get_node(character) else {
        return;
    };
    let (drawing, camera) = (&mut scene.drawing_context, &scene.graph[camera]);
    let first = drawing.lines.len();
    node.try_get_script()
        .into_iter()
        .for_each(|ragdoll| draw_limbs(rehearsal, ragdoll, drawing));
    node.try_get_script()
        .into_iter()
        .for_each(|springs| draw_chains(rehearsal, springs, drawing));
    // The lines lie inside the body. Halfway to the eye they look the same, and the skin hides none.
    if camera.projection().is_perspective() {
        let eye = camera.global_position();
        for line in &mut drawing.lines[first..] {
            (line.begin, line.end) = (line.begin.lerp(&eye, 0.5), line.end.lerp(&eye, 0.5));
        }
    }
}

fn draw_limbs(rehearsal: &Graph, ragdoll: &RagdollController, drawing: &mut SceneDrawingContext) {
    for (_, limb) in ragdoll.limb_shapes(rehearsal) {
        let axis = limb.ends[1] - limb.ends[0];
        let place: Mat4 = math::arc(Vec3::y(), axis)
            .to_homogeneous()
            .append_translation(&limb.centre());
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
}

/// A line for each bone, and a ball at its far end.
fn draw_chains(rehearsal: &Graph, springs: &Springs, drawing: &mut SceneDrawingContext) {
    for &(bone, tail) in springs.list().iter().flat_map(|chain| &chain.bones) {
        let world = math::world_transform(rehearsal, bone);
        let (begin, end) = (math::position(&world), math::point(&world, tail));
        drawing.lines.push(Line {
            begin,
            end,
            color: CHAIN,
        });
        drawing.draw_wire_sphere(end, 0.08 * (end - begin).norm(), 6, CHAIN);
    }
}
