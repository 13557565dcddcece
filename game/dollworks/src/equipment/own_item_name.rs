//! How a look or a request names an item of a first outfit: the hair, clothes and props that a
//! body's own model comes with.
//!
//! | Name | Means |
//! |---|---|
//! | `none` | Nothing, not even what the wearer comes with |
//! | `own` | What the wearer comes with in the slot |
//! | `own/2h_sword` | That one of the wearer's props |
//! | `knight`, `knight/2h_sword` | The same, lent by the character `knight` |

use super::names::{key, same_name};

/// The name of no item at all. It is also the value of a slot's Own Item that takes that off.
pub(super) const NONE: &str = "none";
/// Stands for the wearer, in place of a character's name.
pub(super) const OWN: &str = "own";
/// What comes between the owner's name and the item's.
const SEPARATOR: char = '/';

/// A name, taken apart.
pub(super) struct OwnItemName<'a> {
    /// The character that lends the item, or `None` for the wearer.
    pub lender: Option<&'a str>,
    /// The item's name in the first outfit, or [`NONE`]. It is empty for the slot's usual one.
    pub item: &'a str,
}

impl<'a> OwnItemName<'a> {
    pub fn parse(name: &'a str) -> Self {
        let (owner, item) = name.split_once(SEPARATOR).unwrap_or((name, ""));
        if same_name(name, NONE) {
            return Self {
                lender: None,
                item: NONE,
            };
        }
        Self {
            lender: (!same_name(owner, OWN)).then_some(owner.trim()),
            item: item.trim(),
        }
    }

    /// The reverse of [`Self::parse`], in the form that a look keeps.
    pub fn text(&self) -> String {
        let owner = self.lender.unwrap_or(OWN);
        match self.item {
            "" => key(owner),
            item => key(&format!("{owner}{SEPARATOR}{item}")),
        }
    }
}
