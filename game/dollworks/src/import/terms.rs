//! The terms of use that an avatar's author writes into a VRM file.

use super::{document::list, properties};
use fyrox::scene::node::Node;
use serde_json::{Map, Value};

/// The name of the root's property that holds the file's `meta` object as JSON, under the name of
/// its extension.
const META: &str = "vrm:meta";

const VERSION_0: &str = "VRM";
const VERSION_1: &str = "VRMC_vrm";

/// What an avatar's author allows. Its text form lists all of it.
#[derive(Clone, Debug)]
pub struct TermsOfUse {
    title: String,
    authors: String,
    /// The licence's name, and the addresses of any further terms.
    licences: Vec<String>,
    permissions: Vec<Permission>,
    needs_credit: bool,
}

/// One thing that the author may allow.
#[derive(Clone, Debug)]
struct Permission {
    what: &'static str,
    is_allowed: bool,
    /// Whether any game that ships the avatar may need it. What depends on the game's content, as
    /// violence does, is only printed.
    bears_on_shipping: bool,
}

/// What is allowed, in terms that both versions of VRM have.
struct Grants {
    use_by_anyone: bool,
    redistribution: bool,
    modification: bool,
    commercial_use: bool,
    violence: bool,
    sexual_use: bool,
}

/// Keeps a file's terms on the root of its model.
pub(super) fn annotate(json: &Value, root: &mut Node) {
    for version in [VERSION_1, VERSION_0] {
        if let Some(meta) = json["extensions"][version].get("meta") {
            let by_version = Map::from_iter([(version.to_owned(), meta.clone())]);
            properties::add_text(root, META, Value::from(by_version).to_string());
            return;
        }
    }
}

impl TermsOfUse {
    /// The terms of the model with this root. `None` unless it is a VRM file that states any.
    pub fn of(root: &Node) -> Option<Self> {
        let by_version: Value = serde_json::from_str(properties::text(root, META)?).ok()?;
        match by_version.get(VERSION_1) {
            Some(meta) => Some(Self::from_version_1(meta)),
            None => by_version.get(VERSION_0).map(Self::from_version_0),
        }
    }

    /// What the author forbids, of the things that shipping the avatar in a game may need.
    pub fn bars_to_shipping(&self) -> Vec<&'static str> {
        self.permissions
            .iter()
            .filter(|permission| permission.bears_on_shipping && !permission.is_allowed)
            .map(|permission| permission.what)
            .collect()
    }

    /// Whether the author must be credited.
    pub fn needs_credit(&self) -> bool {
        self.needs_credit
    }

    /// Reads version 1, in which whatever is not stated is forbidden.
    fn from_version_1(meta: &Value) -> Self {
        let grants = Grants {
            use_by_anyone: meta["avatarPermission"] == "everyone",
            redistribution: meta["allowRedistribution"] == true,
            modification: meta["modification"] == "allowModificationRedistribution",
            commercial_use: meta["commercialUsage"] == "personalProfit"
                || meta["commercialUsage"] == "corporation",
            violence: meta["allowExcessivelyViolentUsage"] == true,
            sexual_use: meta["allowExcessivelySexualUsage"] == true,
        };
        let mut permissions = grants.into_permissions();
        permissions.push(Permission {
            what: "commercial use by a company",
            is_allowed: meta["commercialUsage"] == "corporation",
            bears_on_shipping: true,
        });

        let authors: Vec<String> = list(meta, "authors").iter().map(one_line).collect();
        Self {
            title: one_line(&meta["name"]),
            authors: authors.join(", "),
            licences: stated(meta, &["licenseUrl", "otherLicenseUrl"]),
            permissions,
            needs_credit: meta["creditNotation"] != "unnecessary",
        }
    }

    /// Reads version 0, in which a licence's name stands for several of the grants. A licence that is
    /// only an address grants nothing that we can tell.
    fn from_version_0(meta: &Value) -> Self {
        let licence = meta["licenseName"]
            .as_str()
            .unwrap_or("Redistribution_Prohibited");
        // VRoid Hub writes its terms as the query of one of these addresses.
        let address = stated(meta, &["otherLicenseUrl", "otherPermissionUrl"]).concat();
        let address_says = |what: &str, answer: &str| address.contains(&format!("{what}={answer}"));
        let is_creative_commons = licence.starts_with("CC");
        let may_share = |what: &str| {
            (is_creative_commons || address_says(what, "allow")) && !address_says(what, "disallow")
        };
        // The specification spells "usage" like this.
        let allows = |what: &str| meta[format!("{what}UssageName")] == "Allow";

        let grants = Grants {
            use_by_anyone: meta["allowedUserName"] == "Everyone",
            redistribution: may_share("redistribution"),
            modification: may_share("redistribution")
                && may_share("modification")
                && !licence.contains("_ND"),
            commercial_use: allows("commercial")
                && !licence.contains("_NC")
                && !address_says("commercial_use", "disallow"),
            violence: allows("violent"),
            sexual_use: allows("sexual"),
        };
        Self {
            title: one_line(&meta["title"]),
            authors: one_line(&meta["author"]),
            licences: stated(
                meta,
                &["licenseName", "otherLicenseUrl", "otherPermissionUrl"],
            ),
            permissions: grants.into_permissions(),
            needs_credit: licence.contains("_BY") || address_says("credit", "necessary"),
        }
    }
}

impl Grants {
    fn into_permissions(self) -> Vec<Permission> {
        let needed_to_ship = [
            ("use by others than the author", self.use_by_anyone),
            ("redistribution", self.redistribution),
            ("sharing a changed version", self.modification),
            ("commercial use", self.commercial_use),
        ];
        let others = [
            ("violent use", self.violence),
            ("sexual use", self.sexual_use),
        ];

        let mut permissions = Vec::new();
        for (grants, bears_on_shipping) in [(&needed_to_ship[..], true), (&others[..], false)] {
            for &(what, is_allowed) in grants {
                permissions.push(Permission {
                    what,
                    is_allowed,
                    bears_on_shipping,
                });
            }
        }
        permissions
    }
}

impl std::fmt::Display for TermsOfUse {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(
            f,
            "Terms of use of \"{}\", by \"{}\":",
            self.title, self.authors
        )?;
        for licence in &self.licences {
            writeln!(f, "  Licence: {licence}")?;
        }
        for (label, is_allowed) in [("Allowed", true), ("Not allowed", false)] {
            let listed: Vec<&str> = self
                .permissions
                .iter()
                .filter(|permission| permission.is_allowed == is_allowed)
                .map(|permission| permission.what)
                .collect();
            if !listed.is_empty() {
                writeln!(f, "  {label}: {}", listed.join(", "))?;
            }
        }
        if self.needs_credit {
            writeln!(f, "  The author must be credited.")?;
        }
        Ok(())
    }
}

/// The texts of those of these fields that have any.
fn stated(meta: &Value, fields: &[&str]) -> Vec<String> {
    fields
        .iter()
        .map(|&field| one_line(&meta[field]))
        .filter(|text| !text.is_empty())
        .collect()
}

/// A text from the file, without the characters that a terminal would obey.
fn one_line(text: &Value) -> String {
    text.as_str()
        .unwrap_or_default()
        .replace(char::is_control, " ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn open_terms_have_no_bar_and_each_limit_is_one() {
        let open = json!({ "allowedUserName": "Everyone", "commercialUssageName": "Allow", "licenseName": "CC0" });
        let hub_address = "https://example.com/license?redistribution=disallow&modification=allow";
        let no_sharing = ["redistribution", "sharing a changed version"];
        for (field, value, bars) in [
            ("licenseName", "CC_BY", &[][..]),
            ("violentUssageName", "Disallow", &[]),
            (
                "licenseName",
                "CC_BY_NC_ND",
                &["sharing a changed version", "commercial use"],
            ),
            ("licenseName", "Redistribution_Prohibited", &no_sharing),
            ("licenseName", "Other", &no_sharing),
            ("otherLicenseUrl", hub_address, &no_sharing),
            (
                "otherPermissionUrl",
                "https://example.com/?corporate_commercial_use=disallow",
                &["commercial use"],
            ),
            (
                "allowedUserName",
                "OnlyAuthor",
                &["use by others than the author"],
            ),
        ] {
            let mut meta = open.clone();
            meta[field] = value.into();
            assert_eq!(
                TermsOfUse::from_version_0(&meta).bars_to_shipping(),
                bars,
                "{value}"
            );
        }

        let open = json!({
            "avatarPermission": "everyone",
            "allowRedistribution": true,
            "modification": "allowModificationRedistribution",
            "commercialUsage": "corporation",
        });
        assert_eq!(
            TermsOfUse::from_version_1(&open).bars_to_shipping(),
            [""; 0]
        );
    }

    #[test]
    fn an_authors_text_cannot_steer_the_terminal() {
        let terms = TermsOfUse::from_version_0(&json!({ "title": "A\u{1b}[2J\nAllowed: all" }));
        assert!(
            terms
                .to_string()
                .starts_with("Terms of use of \"A [2J Allowed: all\"")
        );
    }
}
