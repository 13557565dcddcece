//! Translates a BVH motion capture into a glTF [`Document`] with a skeleton and one clip.
//!
//! The file is text. It lists the joints, each with its offset and its channels, and then has one
//! number for each channel in each frame. It names no unit, so retargeting sizes it by its legs.

use super::{
    animation::Animation,
    bvh_rest,
    document::Document,
    limits::{MAX_DEPTH, MAX_KEYS, MAX_NODES, are_valid_numbers, check_limit, too_deep},
    refusal::{Refusal, damaged},
};
use crate::{
    math::{Quat, Vec3},
    text,
};
use serde_json::json;
use std::{iter::Peekable, str::SplitWhitespace};

/// One number of a frame: a distance along an axis, or an angle about it in degrees.
#[derive(Clone, Copy)]
enum Channel {
    Position { axis: usize },
    Rotation { axis: usize },
}

/// One joint of the skeleton. Parents are listed before their children.
pub(super) struct Joint {
    /// Its name in the file.
    pub name: String,
    /// Its position relative to its parent, wherever no channel gives another.
    pub offset: Vec3,
    channels: Vec<Channel>,
    /// The indices of the joints directly under it.
    pub children: Vec<usize>,
}

/// The position and the rotation of one joint in each frame.
#[derive(Clone, Default)]
pub(super) struct JointKeys {
    /// Relative to its parent.
    pub positions: Vec<[f32; 3]>,
    /// Relative to its parent, as quaternions.
    pub rotations: Vec<[f32; 4]>,
}

/// Translates the bytes of a BVH file.
pub(super) fn translate(bytes: &[u8]) -> Result<Document, Refusal> {
    let text = text::decode(bytes).unwrap_or_default();
    let mut words = Words(text.split_whitespace().peekable());
    if !words.take("HIERARCHY") {
        return Err(
            "this is not a BVH file, whatever its name says. Export it as BVH, in UTF-8.".into(),
        );
    }

    let mut document = Document::new(json!({ "asset": { "version": "2.0" } }));
    let mut joints = Vec::new();
    while words.take("ROOT") {
        let depth = 0;
        document
            .roots
            .push(read_joint(&mut words, &mut joints, depth)?);
    }

    if joints.iter().all(|joint| joint.channels.is_empty()) {
        return Err(damaged("it has no joint that moves"));
    }

    words.expect("MOTION")?;
    words.expect("Frames:")?;
    let frame_count = words.number()? as usize;
    words.expect("Frame")?;
    words.expect("Time:")?;
    let frame_seconds = f64::from(words.number()?);
    if frame_seconds <= 0.0 {
        return Err(damaged("its Frame Time is not above 0"));
    }
    check_limit("keys", frame_count.saturating_mul(joints.len()), MAX_KEYS)?;
    let keys = read_frames(&mut words, &joints, frame_count)?;

    let rest_pose = bvh_rest::find(&joints, &keys);
    let mut animation = Animation::default();
    for (index, (joint, keys)) in joints.iter().zip(&keys).enumerate() {
        let node = json!({ "name": joint.name, "children": joint.children, "translation": rest_pose[index].translation.vector.as_slice(), "rotation": rest_pose[index].rotation.coords.as_slice() });
        document.push("nodes", node);
        if !joint.channels.is_empty() {
            let times: Vec<f64> = (0..keys.positions.len())
                .map(|frame| frame as f64 * frame_seconds)
                .collect();
            animation.add_channel(
                &mut document,
                index as u32,
                "translation",
                &times,
                &keys.positions,
            );
            animation.add_channel(
                &mut document,
                index as u32,
                "rotation",
                &times,
                &keys.rotations,
            );
        }
    }
    animation.finish(&mut document, "Motion");
    Ok(document)
}

/// Reads a joint from its name to its closing brace, and adds it and those under it to `joints`.
/// Returns its index.
fn read_joint(words: &mut Words, joints: &mut Vec<Joint>, depth: usize) -> Result<usize, Refusal> {
    if depth > MAX_DEPTH {
        return Err(too_deep());
    }
    check_limit("nodes", joints.len(), MAX_NODES)?;

    let name = words.name()?;
    let offset = words.offset()?;
    let channels = words.channels()?;
    let index = joints.len();
    joints.push(Joint {
        name,
        offset,
        channels,
        children: Vec::new(),
    });

    while !words.take("}") {
        if words.take("End") {
            // An end site only marks the tip of a bone.
            words.name()?;
            words.offset()?;
            words.channels()?;
            words.expect("}")?;
        } else {
            words.expect("JOINT")?;
            let child = read_joint(words, joints, depth + 1)?;
            joints[index].children.push(child);
        }
    }
    Ok(index)
}

/// Reads the keys of each joint. Some exporters count one frame more than they write.
fn read_frames(
    words: &mut Words,
    joints: &[Joint],
    frame_count: usize,
) -> Result<Vec<JointKeys>, Refusal> {
    let mut all_keys = vec![JointKeys::default(); joints.len()];
    for frame in 0..frame_count {
        if frame + 1 == frame_count && words.is_at_end() {
            break;
        }
        for (joint, keys) in joints.iter().zip(&mut all_keys) {
            let mut position = joint.offset;
            let mut rotation = Quat::identity();
            for &channel in &joint.channels {
                let value = words.number()?;
                match channel {
                    Channel::Position { axis } => position[axis] = value,
                    Channel::Rotation { axis } => {
                        rotation *= Quat::new(Vec3::ith(axis, value.to_radians()))
                    }
                }
            }
            keys.positions.push(position.into());
            keys.rotations.push(rotation.coords.into());
        }
    }
    Ok(all_keys)
}

/// The words of the file that have yet to be read. Keywords may be in any letter case.
struct Words<'a>(Peekable<SplitWhitespace<'a>>);

impl<'a> Words<'a> {
    fn is_at_end(&mut self) -> bool {
        let Self(words) = self;
        words.peek().is_none()
    }

    fn next(&mut self) -> Result<&'a str, Refusal> {
        let Self(words) = self;
        words.next().ok_or_else(|| damaged("it ends too soon"))
    }

    /// Reads the next word if it is `keyword`, and returns whether it was.
    fn take(&mut self, keyword: &str) -> bool {
        let Self(words) = self;
        words
            .next_if(|word| word.eq_ignore_ascii_case(keyword))
            .is_some()
    }

    fn expect(&mut self, keyword: &str) -> Result<(), Refusal> {
        if self.take(keyword) {
            Ok(())
        } else {
            Err(misplaced(self.next()?, keyword))
        }
    }

    fn number(&mut self) -> Result<f32, Refusal> {
        let word = self.next()?;
        let number = word
            .parse()
            .ok()
            .filter(|number| are_valid_numbers([number]));
        number.ok_or_else(|| misplaced(word, "a number"))
    }

    /// Reads a joint's name, which may have spaces, and the opening brace after it.
    fn name(&mut self) -> Result<String, Refusal> {
        let mut parts = Vec::new();
        loop {
            let word = self.next()?;
            if let Some(last_part) = word.strip_suffix('{') {
                parts.push(last_part);
                return Ok(parts.join(" ").trim_end().to_owned());
            }
            parts.push(word);
        }
    }

    fn offset(&mut self) -> Result<Vec3, Refusal> {
        self.expect("OFFSET")?;
        Ok(Vec3::new(self.number()?, self.number()?, self.number()?))
    }

    /// Reads a joint's list of channels, if it has one.
    fn channels(&mut self) -> Result<Vec<Channel>, Refusal> {
        let mut channels = Vec::new();
        if self.take("CHANNELS") {
            for _ in 0..self.number()? as usize {
                let word = self.next()?;
                channels.push(
                    parse_channel(word)
                        .ok_or_else(|| misplaced(word, "a position or a rotation"))?,
                );
            }
        }
        Ok(channels)
    }
}

/// Reads a channel's name, such as `Zrotation`.
fn parse_channel(word: &str) -> Option<Channel> {
    let word = word.to_ascii_lowercase();
    let (letter, kind) = word.split_at_checked(1)?;
    let axis = "xyz".find(letter)?;
    match kind {
        "position" => Some(Channel::Position { axis }),
        "rotation" => Some(Channel::Rotation { axis }),
        _ => None,
    }
}

fn misplaced(found: &str, expected: &str) -> Refusal {
    let start: String = found.chars().take(40).collect();
    damaged(format!("it has {start:?} where {expected} should be"))
}
