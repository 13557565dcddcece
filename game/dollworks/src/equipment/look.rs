//! [`Look`], a character's whole appearance, and its text form.

use super::{
    names::key,
    own_item_name::{NONE, OWN},
    slot::Slot,
    worn_item::WornItem,
};
use crate::{
    problem::{Problem, ProblemKind},
    stored,
};
use dollworks_core::tailor::BodyShape;
use fyrox::core::visitor::prelude::*;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, fmt, str::FromStr};

/// A character's whole appearance: its body, its items and its shape. It holds names, which stay
/// the same when files are moved or added. They are kept in lower case.
///
/// Its text form is `doll; cloth=hoodie:teal; hair=bob; weight:40`: the character, then each
/// `slot=item` with an optional `:variant`, then each `slider:value`, from -100 to 100.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Look {
    /// The character's name in the catalog. Empty keeps whichever body the character has.
    pub character: String,
    /// What is worn, by the slot's name. A slot that is not listed has only what the body comes with.
    pub items: BTreeMap<String, LookItem>,
    /// The body's sliders and blend shapes.
    #[serde(skip_serializing_if = "BodyShape::is_plain")]
    pub shape: BodyShape,
}

/// What a [`Look`] has in one slot.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct LookItem {
    /// The item's name in the catalog.
    pub item: String,
    /// The name of one of the item's variants. Empty means the item's own colours.
    pub variant: String,
}

impl Look {
    /// The longest text that is read, in bytes.
    pub const MAX_TEXT: usize = 16 << 10;

    /// Makes a look for a character, with only what its body comes with, and a plain shape.
    pub fn new(character: &str) -> Self {
        Self {
            character: key(character),
            ..Self::default()
        }
    }

    /// The look of a character that wears these items, and has nothing at all in `bare_slots`.
    pub(super) fn of_worn(character: &str, items: &[WornItem], bare_slots: &[Slot]) -> Self {
        let mut look = Self::new(character);
        // What the body usually has in a slot goes without saying.
        for item in (items.iter()).filter(|item| !item.comes_with_body || item.name != OWN) {
            look = look.with(&item.slot, &item.name, &item.variant);
        }
        for slot in bare_slots {
            look = look.with(slot, NONE, "");
        }
        look
    }

    /// Puts an item in a slot, in place of any that was there. `variant` may be empty.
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

    /// Sets the body shape. Its blend shapes are put in lower case and sorted by name, so that
    /// equal shapes compare equal.
    pub fn with_shape(mut self, shape: BodyShape) -> Self {
        self.shape = BodyShape {
            blend_shapes: Vec::new(),
            ..shape
        };
        for weight in shape.blend_shapes {
            self.shape = self.shape.with_blend_shape(&weight.name, weight.percent);
        }
        self
    }

    /// What the look lists for a slot. With `None`, the slot has only what the body comes with.
    pub fn item(&self, slot: &Slot) -> Option<&LookItem> {
        self.items
            .iter()
            .find(|(name, _)| Slot::named(name) == *slot)
            .map(|(_, item)| item)
    }
}

impl Visit for Look {
    fn visit(&mut self, name: &str, visitor: &mut Visitor) -> VisitResult {
        stored::visit_as_json(self, name, visitor)
    }
}

/// In the text form, this comes before the name of a blend shape.
const BLEND_PREFIX: &str = "blend ";

/// Some text editors put this character at the start of a file.
const BYTE_ORDER_MARK: char = '\u{feff}';

/// Percent-encodes the characters of a name that the text form uses as separators, and `%` itself.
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

/// The reverse of [`escape`].
fn unescape(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

impl fmt::Display for Look {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Empty text is refused, so a lone separator stands for a look with nothing in it.
        if *self == Self::default() {
            return f.write_str(";");
        }

        f.write_str(&escape(&self.character))?;
        for (slot, LookItem { item, variant }) in &self.items {
            write!(f, "; {}={}", escape(slot), escape(item))?;
            if !variant.is_empty() {
                write!(f, ":{}", escape(variant))?;
            }
        }
        for (name, value) in BodyShape::SLIDERS.into_iter().zip(self.shape.sliders()) {
            if value != 0 {
                write!(f, "; {name}:{value}")?;
            }
        }
        for weight in &self.shape.blend_shapes {
            write!(
                f,
                "; {BLEND_PREFIX}{}:{}",
                escape(&weight.name),
                weight.percent
            )?;
        }
        Ok(())
    }
}

impl FromStr for Look {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        parse_look(text).map_err(|reason| {
            Problem::new(
                ProblemKind::BadSetting,
                "the look",
                format!("{reason}. A look reads like \"doll; hair=bob:ginger; weight:40\"."),
            )
        })
    }
}

/// Reads the text form, whose entries are separated by semicolons or line breaks. The error is the
/// reason for refusing it.
fn parse_look(text: &str) -> Result<Look, String> {
    let text = text.trim_start_matches(BYTE_ORDER_MARK).trim();
    if text.is_empty() || text.len() > Look::MAX_TEXT {
        return Err(format!(
            "it is empty, or longer than the limit of {} bytes",
            Look::MAX_TEXT
        ));
    }
    if text.chars().any(|c| c.is_control() && !c.is_whitespace()) {
        return Err("it is not text".into());
    }

    let mut look = Look::default();
    for (index, entry) in text.split([';', '\n', '\r']).map(str::trim).enumerate() {
        if entry.is_empty() {
            continue;
        }
        if let Some((slot, worn)) = entry.split_once('=') {
            look = with_item_entry(look, entry, slot, worn)?;
        } else if index == 0 && !is_shape_entry(entry) {
            // The first entry is the character's name, unless it is an item or a shape entry.
            look.character = key(&unescape(entry));
        } else {
            look.shape = with_shape_entry(look.shape, entry)?;
        }
    }
    Ok(look)
}

/// Whether an entry starts as that of a slider or a blend shape does, whatever its value is.
fn is_shape_entry(entry: &str) -> bool {
    entry.split_once(':').is_some_and(|(name, _)| {
        let name = name.trim().to_lowercase();
        name.starts_with(BLEND_PREFIX) || BodyShape::SLIDERS.contains(&name.as_str())
    })
}

/// Adds an entry such as `hair=bob:ginger`. `slot` and `worn` are the two sides of its first `=`.
fn with_item_entry(look: Look, entry: &str, slot: &str, worn: &str) -> Result<Look, String> {
    let (item, variant) = worn.split_once(':').unwrap_or((worn, ""));
    if slot.trim().is_empty() || item.trim().is_empty() || worn.contains('=') {
        return Err(format!("\"{entry}\" is not one slot and one item"));
    }

    let slot = Slot::named(&unescape(slot));
    if look.item(&slot).is_some() {
        return Err(format!("it names the slot {slot} twice"));
    }
    Ok(look.with(&slot, &unescape(item), &unescape(variant)))
}

/// Adds an entry such as `weight:40` or `blend smile:100`.
///
/// An entry that is neither may be an item that lacks its `=`, so the errors mention that.
fn with_shape_entry(shape: BodyShape, entry: &str) -> Result<BodyShape, String> {
    let (name, value) = entry
        .split_once(':')
        .ok_or_else(|| format!("\"{entry}\" has no \"=\""))?;
    let name = name.trim().to_lowercase();
    let value = value
        .trim()
        .parse()
        .map_err(|_| format!("\"{entry}\" has no whole number after its \":\""))?;

    let shape = if let Some(blend_shape) = name.strip_prefix(BLEND_PREFIX) {
        shape.with_blend_shape(&unescape(blend_shape), value)
    } else if BodyShape::SLIDERS.contains(&name.as_str()) {
        shape.with(&name, value)
    } else {
        return Err(format!(
            "\"{name}\" is none of {}, and has no \"=\"",
            BodyShape::SLIDERS.join(", ")
        ));
    };
    shape.check()?;
    Ok(shape)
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
        let awkward_letters = ['a', 'É', ' ', ';', '=', ':', '%', '3', '\n', '猫'];
        let mut name = || {
            let mut middle = String::new();
            for _ in 0..4 {
                middle.push(*awkward_letters.choose(&mut random).unwrap());
            }
            format!("x{middle}y")
        };
        // `i - 100` takes the slider from its minimum of -100 up to 99.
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
            // This is longer than `Look::MAX_TEXT`.
            &"x".repeat(20_000),
        ] {
            assert!(text.parse::<Look>().is_err(), "{text}");
        }
    }
}
