//! Tells an item's material maps, such as `coat_Fabric_Normal.png`, from its colour variants, such
//! as `coat_red.png`. It goes by the words that exporters put in file names.

use dollworks_core::rig::names::words;

/// A file whose last word is one of these is a map.
const MAP_WORDS: &str = "albedo alpha ao basecolor basemap bump cavity curvature diff diffuse disp displacement \
    emission emissive gloss glossiness height maskmap metallic metallicroughness metalness mra n nor norm normal \
    normals nrm occlusion opacity orm rma roughness smoothness spec specular transparency";
/// These also end the names of variants, such as `ski_mask`. So they mean a map only alone, or
/// after `base` or a map word.
const AMBIGUOUS_WORDS: &str = "color colour mask";
/// Abbreviations of maps. Letters can also label variants, so these mean a map only if the item
/// has an `_N` texture too.
const MAP_LETTERS: &str = "bc d e h m r s";
/// What exporters write after the kind of map. These words are skipped.
const TRAILING_WORDS: &str = "directx dx gl jpg map ogl open opengl png tex texture";

/// Tells whether a texture is a material map. `suffix` is what follows the item's name in the
/// file's name, and `all_suffixes` has that of each of the item's textures.
pub(super) fn is_map(suffix: &str, all_suffixes: &[&str]) -> bool {
    let words = words(suffix);
    let mut words: Vec<_> = words.iter().map(String::as_str).collect();

    // Strip trailing words, sizes (`2K`, `2048`) and UDIM tiles (`1001`), but never the first word.
    loop {
        let trailing_count = match words[..] {
            // These name a map only together with the words that would be stripped.
            [.., "base" | "mask", "map"] => return true,
            [.., "arm" | "metal" | "rough", size, "k"] if is_number(size) => return true,

            [_, .., size, "k"] if is_number(size) => 2,
            [_, .., "direct", "x"] => 2,
            [_, .., last] if is_in(TRAILING_WORDS, last) || is_size_or_tile(last) => 1,
            _ => break,
        };
        words.truncate(words.len() - trailing_count);
    }

    match words[..] {
        [.., last] if is_in(MAP_WORDS, last) => true,
        [only] if is_in(MAP_LETTERS, only) => all_suffixes
            .iter()
            .any(|other| other.eq_ignore_ascii_case("n")),
        [only] => is_in(AMBIGUOUS_WORDS, only),
        [.., before, last] => {
            is_in(AMBIGUOUS_WORDS, last) && (before == "base" || is_in(MAP_WORDS, before))
        }
        [] => false,
    }
}

fn is_in(word_list: &str, word: &str) -> bool {
    word_list.split_whitespace().any(|listed| listed == word)
}

fn is_number(word: &str) -> bool {
    word.parse::<u32>().is_ok()
}

fn is_size_or_tile(word: &str) -> bool {
    is_number(word) && word.len() == 4
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exporters_names_are_maps_and_colours_are_not() {
        let maps = "Fabric_Normal Mixed_AO N Base_Color BaseColor color NormalGL Normal_OpenGL Normal_DirectX nor_gl_2k \
            OcclusionRoughnessMetallic AlbedoTransparency MaskMap Roughness.1001 normal-map Diffuse_2048 \
            rough_4k arm_4k Normal_png";
        for name in maps.split_whitespace() {
            assert!(is_map(name, &[]), "{name}");
        }

        let colours = "red dark_blue color2 water_color ski_mask 2 1920 d normal_blue map treasure_map metal rough 赤";
        for name in colours.split_whitespace() {
            assert!(!is_map(name, &["c", "d"]), "{name}");
        }

        assert!(is_map("D", &["D", "N"]));
    }
}
