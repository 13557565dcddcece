//! The order in which a character's files are searched for its motions.
//!
//! A pack, which is a file with several clips, may be there only for its attacks. So it gives only the motions
//! that the character would otherwise take from the library of built-in clips.

use crate::pose::{
    clip_set::ClipSet,
    clip_source::{ClipOrigin, ClipSource},
};

use dollworks_core::animation::motion;

/// A pack gives no motions if its body's legs are further from the character's in proportion than the
/// library's are, by more than this factor. A dwarf's waddle would look wrong on a human.
const MAX_BUILD_MISMATCH: f32 = 1.25;

/// Returns groups of sources, of which an earlier one wins:
///
/// 1. The files of one clip that the Clip Player lists, if they have a plain name such as `walk`.
/// 2. The body's own clips, and the other files of one clip, such as `hurt_walk`.
/// 3. The packs beside it that are not listed.
/// 4. Each listed pack by itself, in the order of the list.
pub(super) fn in_order(clip_set: &ClipSet, library: Option<&ClipSource>) -> Vec<Vec<ClipSource>> {
    let mismatch = |source: &ClipSource| {
        let ratio = source.leg_fraction()? / clip_set.host.rig.leg_fraction()?;
        Some(ratio.max(ratio.recip()))
    };
    let suits_build = |pack: &ClipSource| match (mismatch(pack), library.and_then(mismatch)) {
        (Some(of_pack), Some(of_library)) => of_pack <= MAX_BUILD_MISMATCH * of_library,
        _ => true,
    };
    // The set has the last listed file first.
    let listed: Vec<&ClipSource> = (clip_set.sources.iter().rev())
        .filter(|source| source.origin == ClipOrigin::Listed)
        .collect();

    let mut body = Vec::new();
    let mut packs_beside = Vec::new();
    for source in &clip_set.sources {
        match source.origin {
            // The listed files' clips are put in the body's animation player too, over its own.
            ClipOrigin::Host => {
                body.push(source.without(listed.iter().flat_map(|file| file.names())));
                body.extend(clip_set.body_file.clone());
            }
            ClipOrigin::Beside if !source.is_pack() => body.push(source.clone()),
            ClipOrigin::Beside
                if suits_build(source) && !listed.iter().any(|file| file.is_same_file(source)) =>
            {
                packs_beside.push(source.clone());
            }
            _ => {}
        }
    }

    let mut plain_clips = Vec::new();
    for &file in listed.iter().rev().filter(|file| !file.is_pack()) {
        if file.names().all(motion::is_plain_name) {
            plain_clips.push(file.clone());
        } else {
            body.push(file.clone());
        }
    }
    let mut groups = vec![plain_clips, body, packs_beside];
    for pack in listed {
        if pack.is_pack() && suits_build(pack) {
            groups.push(vec![pack.clone()]);
        }
    }
    groups
}
