//! Tells an exporter's textures for an item, such as `coat_Fabric_Normal.png`, from the item's variants.

use dollworks_core::rig::names::words;

/// A file whose last word is one of these is a map.
const MAPS: &str = "albedo alpha ao basecolor basemap bump cavity curvature diff diffuse disp displacement \
    emission emissive gloss glossiness height maskmap metallic metallicroughness metalness mra n nor norm normal \
    normals nrm occlusion opacity orm rma roughness smoothness spec specular transparency";
/// These also end the names of colours, so they count only alone, or after `base` or a map.
const VAGUE: &str = "color colour mask";
/// These also count variants, so they are maps only beside an `_N`.
const LETTERS: &str = "bc d e h m r s";
/// What exporters write after the kind of map.
const NOTES: &str = "directx dx gl jpg map ogl open opengl png tex texture";

fn has(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|own| own == word)
}

/// `suffix` is what follows the item's name, and `others` has that of each of its textures.
pub(super) fn is_map(suffix: &str, others: &[&str]) -> bool {
    let words = words(suffix);
    let mut words: Vec<_> = words.iter().map(String::as_str).collect();
    let is_number = |word: &str| word.parse::<u32>().is_ok();
    loop {
        // Sizes and tiles look like `2K`, `2048` and `1001`.
        let notes = match words[..] {
            [.., "base" | "mask", "map"] => return true,
            [.., "arm" | "metal" | "rough", size, "k"] if is_number(size) => return true,
            [_, .., size, "k"] if is_number(size) => 2,
            [_, .., "direct", "x"] => 2,
            [_, .., last] if has(NOTES, last) || is_number(last) && last.len() == 4 => 1,
            _ => break,
        };
        words.truncate(words.len() - notes);
    }
    match words[..] {
        [.., last] if has(MAPS, last) => true,
        [only] => {
            has(VAGUE, only)
                || has(LETTERS, only) && others.iter().any(|other| other.eq_ignore_ascii_case("n"))
        }
        [.., before, last] => has(VAGUE, last) && (before == "base" || has(MAPS, before)),
        [] => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exporters_names_are_maps_and_colours_are_not() {
        let maps = "Fabric_Normal Mixed_AO N Base_Color BaseColor color NormalGL Normal_OpenGL Normal_DirectX nor_gl_2k \
            OcclusionRoughnessMetallic AlbedoTransparency MaskMap Roughness.1001 normal-map Diffuse_2048 \
            rough_4k arm_4k Normal_png";
        maps.split_whitespace()
            .for_each(|name| assert!(is_map(name, &[]), "{name}"));
        let colours = "red dark_blue color2 water_color ski_mask 2 1920 d normal_blue map treasure_map metal rough 赤";
        colours
            .split_whitespace()
            .for_each(|name| assert!(!is_map(name, &["c", "d"]), "{name}"));
        assert!(is_map("D", &["D", "N"]));
    }
}
