//! A foot that is planted in a clip stays planted on any body. These tests need other people's rigs.
//!
//! All lengths are scaled to a body of 1.7 m.

use fyrox::scene::animation::AnimationPoseExt;
use std::path::Path;
use tests::{prelude::*, wardrobe::third_party_rig};

/// Six unlike bodies.
pub const HOSTS: [&str; 6] = [
    "quaternius-universal-gltf/Superhero_Male_FullBody.gltf",
    "kenney-animated/characterLargeMale.fbx",
    "quaternius-classic-fbx/Male_Casual.fbx",
    "godette-vrm/Godette.vrm",
    "valid-avatar/AIAN_F_1_Busi.glb",
    "kaykit-adventurers/Mage.glb",
];

const FRAMES_PER_SECOND: f32 = 30.0;
/// A foot is planted while it stays this near to the floor and to where it was put down, in metres.
const PLANTED_WITHIN: f32 = 0.01;
/// It must do so for this many frames.
const PLANTED_FRAMES: usize = 6;

/// One foot in one frame.
#[derive(Clone, Copy)]
struct Foot {
    ankle: Vec3,
    /// The height of its lowest vertex.
    sole_height: f32,
}

/// A character that is posed by the clips of its animation player.
struct Subject {
    character: Handle<Node>,
    skeleton: Skeleton,
    /// For each foot, its vertices, each with its strongest bone and in that bone's space.
    foot_vertices: [Vec<(usize, Vec3)>; 2],
    /// From its own units to those of a body of 1.7 m.
    scale: f32,
    /// The height of its soles in the bind pose.
    floor: f32,
}

impl Subject {
    fn new(world: &mut World, file: &Path) -> Self {
        let character = world.character(file);
        let skeleton = world.skeleton(character);
        let rig = &skeleton.rig;
        let vertices = rig.bind_vertices();
        let (min, max) = math::bounds(vertices.iter().map(|&(_, position)| position));
        let foot_vertices = Role::LEGS.map(|[.., foot, toes]| {
            vertices
                .iter()
                .filter(|&&(bone, _)| [Some(foot), Some(toes)].contains(&rig.nearest_role(bone)))
                .map(|&(bone, position)| {
                    (
                        bone,
                        math::point(&math::inverse(&rig.bones[bone].bind), position),
                    )
                })
                .collect()
        });
        Self {
            character,
            foot_vertices,
            scale: 1.7 / (max.y - min.y),
            floor: min.y,
            skeleton,
        }
    }

    /// The left foot and the right, in each frame of one of the player's clips.
    fn feet_in(&self, world: &mut World, clip: &str) -> [Vec<Foot>; 2] {
        let player = find_player(world.graph(), self.character).unwrap();
        let clips = world.graph()[player].animations();
        let mut clip = clips[find_clip(clips, clip).unwrap()].clone();
        clip.set_loop(false).set_enabled(true);

        let mut feet: [Vec<Foot>; 2] = Default::default();
        for frame in 0..=(clip.length() * FRAMES_PER_SECOND) as usize {
            clip.set_time_position(frame as f32 / FRAMES_PER_SECOND)
                .tick(0.0);
            clip.pose().apply(world.graph_mut());
            let pose = self.skeleton.world_pose(world.graph());
            for (side, [.., foot, _]) in Role::LEGS.into_iter().enumerate() {
                let heights = self.foot_vertices[side]
                    .iter()
                    .map(|&(bone, vertex)| math::point(&pose[bone], vertex).y);
                feet[side].push(Foot {
                    ankle: math::position(&pose[self.skeleton.rig.humanoid.bone(foot).unwrap()])
                        * self.scale,
                    sole_height: (heights.fold(f32::MAX, f32::min) - self.floor) * self.scale,
                });
            }
        }
        feet
    }
}

/// The runs of frames in which a foot is planted.
fn planted_spans(frames: &[Foot]) -> Vec<std::ops::Range<usize>> {
    let mut spans = Vec::new();
    let mut start = 0;
    while start < frames.len() {
        let is_planted = |foot: &&Foot| {
            foot.sole_height.abs() < 2.0 * PLANTED_WITHIN
                && (foot.ankle - frames[start].ankle).norm() < PLANTED_WITHIN
        };
        let length = frames[start..].iter().take_while(is_planted).count();
        if length >= PLANTED_FRAMES {
            spans.push(start..start + length);
        }
        start += length.max(1);
    }
    spans
}

fn assert_planted_on_all_hosts(file: &str) {
    let mut world = World::default();
    let source = Subject::new(&mut world, &third_party_rig(file));
    let mut failures = Vec::new();
    let (mut span_count, mut worst_drift, mut worst_sink) = (0, 0.0_f32, 0.0_f32);

    for host_file in HOSTS {
        let host = Subject::new(&mut world, &third_party_rig(host_file));
        for clip in world.add_clips_from(host.character, third_party_rig(file)) {
            let source_feet = source.feet_in(&mut world, &clip);
            for (source_foot, foot) in source_feet.iter().zip(host.feet_in(&mut world, &clip)) {
                for span in planted_spans(source_foot) {
                    let frames = &foot[span.clone()];
                    let drift = frames
                        .iter()
                        .map(|foot| (foot.ankle - frames[0].ankle).norm())
                        .fold(0.0, f32::max);
                    let sink = frames
                        .iter()
                        .map(|foot| -foot.sole_height)
                        .fold(0.0, f32::max);
                    if drift >= 0.03 || sink >= 0.02 {
                        failures.push(format!(
                            "{host_file}, {clip} {span:?}: drifts {drift:.3} m, sinks {sink:.3} m"
                        ));
                    }
                    span_count += 1;
                    worst_drift = worst_drift.max(drift);
                    worst_sink = worst_sink.max(sink);
                }
            }
        }
    }

    println!(
        "{span_count} spans: the worst drift is {worst_drift:.4} m, and the worst sink {worst_sink:.4} m"
    );
    assert!(span_count > 300);
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn in_each_clip_of_the_quaternius_library() {
    assert_planted_on_all_hosts(
        "quaternius-animation-library/AnimationLibrary_Godot_Standard.gltf",
    );
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn in_each_clip_of_the_kaykit_knight() {
    assert_planted_on_all_hosts("kaykit-adventurers/Knight.glb");
}
