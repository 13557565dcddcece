//! Sorts materials into those that can be drawn in one batch.
//!
//! Each variant of an item has its own copy of a material, and a game may edit one at any time. So
//! materials are compared by their contents, once in each view.

use crate::material::{shader, texels, toon};
use dollworks_core::cache::hash_floats;
use fyrox::{
    core::color::Color,
    fxhash::{FxHashMap, FxHasher, hash64},
    material::{Material, MaterialProperty, MaterialResource, MaterialResourceBinding},
};
use std::hash::{Hash, Hasher};

/// The property that each instance has for itself.
const COLOUR: &str = "diffuseColor";

/// What batching needs to know of a material.
#[derive(Clone, Copy)]
pub(super) struct MaterialFacts {
    /// A hash of all but its colour.
    pub fingerprint: u64,
    pub colour: Color,
}

/// The materials that have been drawn lately.
#[derive(Default)]
pub(super) struct Materials {
    known: FxHashMap<MaterialResource, KnownMaterial>,
}

struct KnownMaterial {
    /// The number of the view in which it was last read.
    view: u64,
    /// `None` if it cannot be batched.
    facts: Option<MaterialFacts>,
    has_outline: bool,
    /// The material that draws its toon outline, once that has been asked for.
    outline: Option<MaterialResource>,
}

impl Materials {
    /// `None` if the material has not loaded, or has a shader that is not ours.
    pub fn facts(&mut self, material: &MaterialResource, view: u64) -> Option<MaterialFacts> {
        self.read(material, view).facts
    }

    /// The material that draws this one's toon outline, if it has one.
    pub fn outline(&mut self, material: &MaterialResource, view: u64) -> Option<MaterialResource> {
        let known = self.read(material, view);
        known.has_outline.then(|| {
            known
                .outline
                .get_or_insert_with(|| toon::outline_of(material))
                .clone()
        })
    }

    /// Forgets the materials that were last drawn before this view.
    pub fn forget_before(&mut self, view: u64) {
        self.known.retain(|_, known| known.view >= view);
    }

    fn read(&mut self, material: &MaterialResource, view: u64) -> &mut KnownMaterial {
        let known = self.known.entry(material.clone()).or_insert(KnownMaterial {
            view: u64::MAX,
            facts: None,
            has_outline: false,
            outline: None,
        });
        if known.view != view {
            known.view = view;
            let facts = read_facts(material);
            let contents =
                |facts: Option<MaterialFacts>| facts.map(|facts| (facts.fingerprint, facts.colour));
            if contents(facts) != contents(known.facts) {
                known.has_outline =
                    toon::has_outline(material) && !texels::flag(material, "drawsOutline");
                known.outline = None;
            }
            known.facts = facts;
        }
        known
    }
}

/// A copy of a material of our shader, with the batch shader in its place.
pub(super) fn batched_copy(material: &MaterialResource) -> Option<Material> {
    let (two_sided, writes_depth) = shader::variant(material)?;
    let mut copy = Material::from_shader(shader::get_batched(two_sided, writes_depth));
    for (name, binding) in material.data_ref().as_loaded_ref()?.bindings() {
        copy.bind(name.clone(), binding.clone());
    }
    Some(copy)
}

fn read_facts(material: &MaterialResource) -> Option<MaterialFacts> {
    let mut facts = MaterialFacts {
        fingerprint: hash64(&shader::variant(material)?),
        colour: Color::WHITE,
    };
    // The hashes are added up, since equal maps may list their entries in different orders.
    let mut add = |hash: u64| facts.fingerprint = facts.fingerprint.wrapping_add(mixed(hash));

    for (name, binding) in material.data_ref().as_loaded_ref()?.bindings() {
        match binding {
            // A surface is batched only while none of its morph targets is in use.
            MaterialResourceBinding::Texture(_) if name.as_str() == shader::MORPH_TARGETS => {}
            MaterialResourceBinding::Texture(texture) => add(hash64(&(name, &texture.value))),
            MaterialResourceBinding::PropertyGroup(group) => {
                for (name, property) in group.properties() {
                    match property {
                        MaterialProperty::Color(colour) if name.as_str() == COLOUR => {
                            facts.colour = *colour
                        }
                        _ => add(hash64(&(name, hash_property(property)?))),
                    }
                }
            }
        }
    }
    Some(facts)
}

/// Stirs a hash. Those of `fxhash` are nearly linear, so two changes could cancel in their sum.
fn mixed(hash: u64) -> u64 {
    hash64(&(hash ^ (hash >> 32), hash.rotate_left(17)))
}

/// `None` for a kind of value that our shader does not have.
fn hash_property(property: &MaterialProperty) -> Option<u64> {
    let mut hasher = FxHasher::default();
    match property {
        MaterialProperty::Bool(flag) => flag.hash(&mut hasher),
        MaterialProperty::UInt(number) => number.hash(&mut hasher),
        MaterialProperty::Float(number) => hash_floats([*number], &mut hasher),
        MaterialProperty::Vector2(vector) => hash_floats(vector.iter().copied(), &mut hasher),
        MaterialProperty::Vector3(vector) => hash_floats(vector.iter().copied(), &mut hasher),
        _ => return None,
    }
    Some(hasher.finish())
}
