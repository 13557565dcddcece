//! Tests of skinning and of geometry, on a body of tubes.
//!
//! The body has one surface, `skins[0]`. A palette is a surface's skinning matrices, and a piece is
//! a set of vertices that triangles connect.

use super::{pieces, skinning};
use crate::{
    animation::Pose,
    math::{Mat4, Quat, Vec3},
    samples::{self, assert_near},
};
use std::f32::consts::FRAC_PI_2;

/// The factor on the thickness of the sample body's trunk and limbs.
const NORMAL_GIRTH: f32 = 1.0;

#[test]
fn in_the_bind_pose_each_vertex_is_drawn_where_it_was_modelled() {
    let body = samples::body(NORMAL_GIRTH);
    let surface = body.skins[0].to_skinned_surface();
    let palette = surface.bind_palette(&body);

    for vertex in surface.geometry.read().vertices {
        let drawn = skinning::skinned_position(&vertex, &palette);
        assert_near(drawn, vertex.position, 1e-5);
    }
}

#[test]
fn a_bent_elbow_takes_the_forearm_along_and_leaves_the_rest() {
    let body = samples::body(NORMAL_GIRTH);
    let skin = &body.skins[0];
    let mut pose = Pose::at_rest(body.clone());
    pose.turn(
        body.find("LeftForearm").unwrap(),
        Quat::new(Vec3::z() * FRAC_PI_2),
    );
    let palette: Vec<Mat4> = skin
        .joints
        .iter()
        .map(|joint| pose.world(joint.bone) * joint.inverse_bind)
        .collect();

    let elbow = Vec3::new(0.5, 1.45, 0.0);
    for vertex in skin.geometry.read().vertices {
        let drawn = skinning::skinned_position(&vertex, &palette);
        let offset = vertex.position - elbow;
        // The two bones' weights blend within 6 cm of the elbow, so that skin is not checked.
        if offset.x > 0.07 {
            assert_near(
                drawn,
                elbow + Vec3::new(-offset.y, offset.x, offset.z),
                1e-4,
            );
        } else if offset.x < -0.07 {
            assert_near(drawn, vertex.position, 1e-4);
        }
    }
}

#[test]
fn dropping_loose_vertices_leaves_each_triangle_where_it_was() {
    let mut geometry = samples::body(NORMAL_GIRTH).skins[0].geometry.read();
    // Dropping the first 500 triangles, an arbitrary number, leaves some vertices unused.
    geometry.triangles = geometry.triangles.split_off(500);

    let compact = geometry.clone().without_loose_vertices();

    assert!(compact.vertices.len() < geometry.vertices.len());
    assert_eq!(compact.triangles.len(), geometry.triangles.len());
    for (new, old) in compact.triangles.iter().zip(&geometry.triangles) {
        let new_corners = new.map(|corner| compact.vertices[corner as usize].position);
        let old_corners = old.map(|corner| geometry.vertices[corner as usize].position);
        assert_eq!(new_corners, old_corners);
    }
}

#[test]
fn each_tube_of_a_body_is_one_piece() {
    let geometry = samples::body(NORMAL_GIRTH).skins[0].geometry.read();
    let found = pieces(geometry.vertices.len(), &geometry.triangles);
    assert_eq!(found.len(), samples::body_tubes(NORMAL_GIRTH).len());
}
