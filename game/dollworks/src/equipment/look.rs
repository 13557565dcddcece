//! A whole appearance, by names that stay the same when files are moved or added.

use super::{names::key, slot::Slot};
use crate::problem::{Problem, ProblemKind};
use dollworks_core::tailor::BodyShape;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, fmt, str::FromStr};

/// Its text form is `doll; cloth=hoodie:teal; hair=bob; weight:40`. Names are kept in lower case.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Look {
    /// Empty keeps whichever body the character has.
    pub character: String,
    /// By slot. A slot that is not listed is empty.
    pub items: BTreeMap<String, LookItem>,
    #[serde(skip_serializing_if = "BodyShape::is_plain")]
    pub shape: BodyShape,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct LookItem {
    pub item: String,
    /// Empty means the item's own colours.
    pub variant: String,
}

impl Look {
    /// The longest text that is read, in bytes.
    pub const MAX_TEXT: usize = 16 << 10;

    pub fn new(character: &str) -> Self {
        Self {
            character: key(character),
            ..Self::default()
        }
    }

    pub fn with(mut self, slot: &Slot, item: &str, variant: &str) -> Self {
        self.items.insert(
            key(slot.name()),
            LookItem {
                item: key(item),
                variant: key(variant),
            },
        );
        self
    }

    pub fn with_shape(mut self, shape: BodyShape) -> Self {
        self.shape = BodyShape {
            blend_shapes: Vec::new(),
            ..shape
        };
        for own in shape.blend_shapes {
            self.shape = self.shape.with_blend_shape(&own.name, own.percent);
        }
        self
    }

    pub fn item(&self, slot: &Slot) -> Option<&LookItem> {
        self.items
            .iter()
            .find(|(name, _)| Slot::named(name) == *slot)
            .map(|(_, item)| item)
    }
}

/// Comes before the name of a blend shape.
const BLEND: &str = "blend ";

/// Adds an entry such as `weight:40` or `blend smile:100`.
fn with_entry(shape: BodyShape, entry: &str) -> Result<BodyShape, String> {
    let (name, value) = entry
        .split_once(':')
        .ok_or_else(|| format!("\"{entry}\" has no \"=\""))?;
    let name = name.trim().to_lowercase();
    let value = value
        .trim()
        .parse()
        .map_err(|_| format!("\"{entry}\" has no whole number after its \":\""))?;
    let shape = match name.strip_prefix(BLEND) {
        Some(name) => shape.with_blend_shape(&percent_decode_str(name).decode_utf8_lossy(), value),
        None if BodyShape::SLIDERS.contains(&&*name) => shape.with(&name, value),
        None => {
            return Err(format!(
                "\"{name}\" is none of {}, and has no \"=\"",
                BodyShape::SLIDERS.join(", ")
            ));
        }
    };
    shape.check().map(|()| shape)
}

fn escape(name: &str) -> String {
    let is_special = |c: char| c.is_ascii_control() || ";=:%".contains(c);
    name.chars()
        .map(|c| {
            if is_special(c) {
                format!("%{:02x}", c as u8)
            } else {
                c.into()
            }
        })
        .collect()
}

impl fmt::Display for Look {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A lone separator stands for a look with nothing in it.
        f.write_str(&if *self == Self::default() {
            ";".into()
        } else {
            escape(&self.character)
        })?;
        for (slot, LookItem { item, variant }) in &self.items {
            write!(f, "; {}={}", escape(slot), escape(item))?;
            if !variant.is_empty() {
                write!(f, ":{}", escape(variant))?;
            }
        }
        for (name, value) in BodyShape::SLIDERS
            .into_iter()
            .zip(self.shape.sliders())
            .filter(|own| own.1 != 0)
        {
            write!(f, "; {name}:{value}")?;
        }
        self.shape
            .blend_shapes
            .iter()
            .try_for_each(|own| write!(f, "; {BLEND}{}:{}", escape(&own.name), own.percent))
    }
}

impl FromStr for Look {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let refuse = |why: String| {
            Err(Problem::new(
                ProblemKind::BadSetting,
                "the look",
                format!("{why}. A look reads like \"doll; hair=bob:ginger; weight:40\"."),
            ))
        };
        let text = text.trim_start_matches('\u{feff}').trim();
        if text.is_empty() || text.len() > Self::MAX_TEXT {
            return refuse(format!(
                "it is empty, or longer than the limit of {} bytes",
                Self::MAX_TEXT
            ));
        }
        if text.chars().any(|c| c.is_control() && !c.is_whitespace()) {
            return refuse("it is not text".into());
        }
        let name = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let mut look = Self::default();
        for (place, entry) in text
            .split([';', '\n', '\r'])
            .map(str::trim)
            .enumerate()
            .filter(|(_, entry)| !entry.is_empty())
        {
            let Some((slot, rest)) = entry.split_once('=') else {
                if place == 0 && with_entry(BodyShape::default(), entry).is_err() {
                    look.character = key(&name(entry));
                } else {
                    match with_entry(look.shape, entry) {
                        Ok(shape) => look.shape = shape,
                        Err(why) => return refuse(why),
                    }
                }
                continue;
            };
            let (item, variant) = rest.split_once(':').unwrap_or((rest, ""));
            if slot.trim().is_empty() || item.trim().is_empty() || rest.contains('=') {
                return refuse(format!("\"{entry}\" is not one slot and one item"));
            }
            let slot = Slot::named(&name(slot));
            if look.item(&slot).is_some() {
                return refuse(format!("it names the slot {slot} twice"));
            }
            look = look.with(&slot, &name(item), &name(variant));
        }
        Ok(look)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use fyrox::core::rand::{SeedableRng, rngs::StdRng, seq::SliceRandom};

    #[test]
    fn case_order_and_spaces_do_not_matter() {
        let look = Look::new("doll").with(&Slot::Hair, "bob", "ginger").with(
            &Slot::named("Hat"),
            "cap",
            "",
        );
        assert_eq!(look.to_string(), "doll; hair=bob:ginger; hat=cap");
        assert_eq!(
            " DOLL ;\r\n HAT = Cap\nHair=bob : GINGER;".parse(),
            Ok(look)
        );
    }

    #[test]
    fn any_look_survives_text_and_serde() {
        let mut random = StdRng::seed_from_u64(1);
        let mut name = || {
            format!(
                "x{}y",
                (0..4)
                    .map(|_| *['a', 'É', ' ', ';', '=', ':', '%', '3', '\n', '猫']
                        .choose(&mut random)
                        .unwrap())
                    .collect::<String>()
            )
        };
        let looks = (0..200).map(|i| {
            Look::new(&name())
                .with(&Slot::named(&name()), &name(), &name())
                .with(&Slot::Hair, &name(), ["", "red"][i % 2])
                .with_shape(
                    BodyShape::default()
                        .with("head", i as i32 - 100)
                        .with_blend_shape(&name(), -7),
                )
        });
        for look in looks.chain([Look::default(), Look::new("").with(&Slot::Hair, "bob", "")]) {
            let text = look.to_string();
            assert!(!text.contains('\n'));
            assert_eq!(text.parse::<Look>().unwrap(), look);
            assert_eq!(
                serde_json::from_str::<Look>(&serde_json::to_string(&look).unwrap()).unwrap(),
                look
            );
        }
    }

    #[test]
    fn text_that_is_no_look_is_refused() {
        for text in [
            "",
            "doll; hair",
            "doll; =bob",
            "doll; hair=",
            "doll; hair=bob; HAIR=curls",
            "doll; hair=bob cloth=robe",
            "doll; weight:101",
            "doll; weight:0.5",
            "doll; girth:10",
            "\0\0",
            &"x".repeat(20_000),
        ] {
            assert!(text.parse::<Look>().is_err(), "{text}");
        }
    }
}
