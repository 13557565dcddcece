//! Decides which item each triangle of a model belongs to. [`sort`] has the steps in order.

use super::{
    BareSkin,
    figure::{Extent, Figure, Zone},
    kind::ItemKind,
    skin_colour, unnamed,
    words::{self, Meaning},
};
use crate::{
    math,
    rig::{Rig, Role, Skin, names},
};

/// Identifies an item. Labels sort in the order in which an outfit lists its items.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Label {
    pub kind: ItemKind,
    /// For a prop in a hand: its mesh, as an index into the rig's bones.
    prop_mesh: Option<usize>,
}

impl Label {
    /// The label of a face that is of this kind, and in this surface. The body has none.
    fn of(rig: &Rig, kind: ItemKind, surface: usize) -> Option<Self> {
        // A mesh's see-through surfaces are in a child of the same name, which is the same prop.
        let name = &rig.bones[rig.skins[surface].mesh_node].name;
        let first_namesake = || rig.meshes().find(|&mesh| rig.bones[mesh].name == *name);
        (kind != ItemKind::Body).then(|| Self {
            kind,
            prop_mesh: kind.is_in_hand().then(first_namesake).flatten(),
        })
    }

    /// The name that a look knows the item by.
    pub fn name(self, rig: &Rig) -> String {
        match self.prop_mesh {
            Some(mesh) => rig.bones[mesh].name.clone(),
            None => self.kind.as_ref().to_lowercase(),
        }
    }
}

/// The result of [`sort`].
pub(super) struct Sorted {
    /// The item of each of the figure's faces, or `None` for the body.
    pub labels: Vec<Option<Label>>,
    pub skin: Option<BareSkin>,
    pub unknown_corrections: Vec<String>,
}

/// What each of a figure's faces is, or `None` while that is open.
pub(super) type Kinds = Vec<Option<ItemKind>>;

/// Sorts the faces of a figure.
pub(super) fn sort(rig: &Rig, figure: &Figure) -> Sorted {
    let mut kinds: Kinds = vec![None; figure.faces.len()];
    let all_faces: Vec<usize> = (0..figure.faces.len()).collect();
    let surface_of = |face: usize| figure.faces[face].surface;
    for faces in all_faces.chunk_by(|&a, &b| surface_of(a) == surface_of(b)) {
        if let Some(kind) = kind_of_surface(rig, figure, faces) {
            unnamed::set_all(&mut kinds, faces, kind);
        }
    }

    let may_be_skin = figure.faces_where(|index, face| {
        let is_prop = rig.is_prop(&rig.skins[face.surface]);
        !is_prop && matches!(kinds[index], None | Some(ItemKind::Body))
    });
    let skin = skin_colour::find(figure, &may_be_skin);
    if let Some(skin) = skin {
        unnamed::sort(rig, figure, skin.colour, &mut kinds);
    }
    keep_gloves_on(figure, &mut kinds);
    join_scalp_to_hair(rig, figure, &mut kinds);

    let mut labels: Vec<_> = (kinds.iter().zip(&figure.faces))
        .map(|(kind, face)| Label::of(rig, (*kind)?, face.surface))
        .collect();
    let unknown_corrections = apply_corrections(rig, figure, &mut labels);
    Sorted {
        labels,
        skin,
        unknown_corrections,
    }
}

/// What all the faces of one surface are, if its bone or its names say.
fn kind_of_surface(rig: &Rig, figure: &Figure, faces: &[usize]) -> Option<ItemKind> {
    let surface = figure.faces[faces[0]].surface;
    let skin = &rig.skins[surface];
    if let Some(hand) = holding_hand(rig, skin) {
        return Some(hand);
    }

    let extent = figure.measure(faces);
    let mesh_name = &rig.bones[skin.mesh_node].name;
    if !skin.has_no_skin_weights {
        let meaning = words::meaning(mesh_name, &rig.appearances[surface].material_name)?;
        // A material called "skin" may be the texture of a whole dressed character, if it is the only one.
        let is_trusted_skin = meaning == Meaning::Skin && rig.skins.len() > 1;
        return kind_if_in_place(meaning, &extent).or(is_trusted_skin.then_some(ItemKind::Body));
    }

    // A rigid mesh is shown or hidden whole, so its materials must not split it.
    if !rig.is_prop(skin) {
        return Some(ItemKind::Body);
    }
    let whole_mesh = figure.measure(
        &figure.faces_where(|_, face| rig.skins[face.surface].mesh_node == skin.mesh_node),
    );
    let by_name =
        words::meaning(mesh_name, "").and_then(|meaning| kind_if_in_place(meaning, &whole_mesh));
    Some(by_name.unwrap_or_else(|| kind_of_rigid_prop(rig, figure, &whole_mesh)))
}

/// The hand that holds a surface as a prop. Some files skin their props to the hand.
fn holding_hand(rig: &Rig, skin: &Skin) -> Option<ItemKind> {
    /// A skinned mesh that is all on one bone of a hand is a prop if it is longer than this many
    /// forearms. A shorter one may be the hand itself.
    const MIN_PROP_LENGTH: f32 = 1.5;

    let bone = skin.sole_bone()?;
    let (kind, hand, forearm) = match rig.nearest_role(bone)? {
        Role::RightHand => (ItemKind::RightHand, Role::RightHand, Role::RightForearm),
        Role::LeftHand => (ItemKind::LeftHand, Role::LeftHand, Role::LeftForearm),
        _ => return None,
    };
    if skin.has_no_skin_weights {
        return rig.is_prop(skin).then_some(kind);
    }

    let mesh = (rig.skins.iter()).filter(|other| other.mesh_node == skin.mesh_node);
    if !mesh.clone().all(|other| other.sole_bone() == Some(bone)) {
        return None;
    }
    let (min, max) = math::bounds(mesh.flat_map(|other| rig.bind_triangles(other)).flatten());
    let joint = |role| Some(rig.bind_position(rig.humanoid.bone(role)?));
    let forearm_length = (joint(hand)? - joint(forearm)?).norm();
    ((max - min).max() > MIN_PROP_LENGTH * forearm_length).then_some(kind)
}

/// What faces are, if they are where their name would have them. A name can mislead, as `TopKnot`
/// does, or be that of a whole character.
fn kind_if_in_place(meaning: Meaning, extent: &Extent) -> Option<ItemKind> {
    use Zone::*;
    /// Faces with this much of their area on the head, and on the legs, are a whole figure.
    const WHOLE_FIGURE_SHARE: f32 = 0.03;
    /// The least share of an item that is in its usual zones.
    const MIN_SHARE: f32 = 0.3;

    let is_whole_figure = [&[Head][..], &[Hand], &[Shin, Foot]]
        .iter()
        .all(|zones| extent.share(zones) > WHOLE_FIGURE_SHARE);
    let (kind, usual_zones): (_, &[Zone]) = match meaning {
        Meaning::Item(kind @ (ItemKind::Top | ItemKind::Back)) => {
            (kind, &[Neck, Chest, Arm, Pelvis, Thigh])
        }
        Meaning::Item(kind @ ItemKind::Trousers) => (kind, &[Pelvis, Thigh, Shin]),
        Meaning::Item(kind @ ItemKind::Shoes) => (kind, &[Shin, Foot]),
        Meaning::Item(kind) => (kind, &[Head, Neck]),
        Meaning::Feature => (ItemKind::Body, &[Head, Neck]),
        Meaning::Skin => return (!is_whole_figure).then_some(ItemKind::Body),
    };
    (!is_whole_figure && extent.share(usual_zones) > MIN_SHARE).then_some(kind)
}

/// What a rigid mesh with no telling name is, by where it is.
fn kind_of_rigid_prop(rig: &Rig, figure: &Figure, extent: &Extent) -> ItemKind {
    /// The least area of a hat or a cape, as a fraction of the body's. A badge or a horn has less.
    const MIN_AREA: f32 = 0.02;

    let skinned_head = figure.measure(&figure.faces_where(|_, face| {
        face.zone == Zone::Head && !rig.skins[face.surface].has_no_skin_weights
    }));
    if extent.area < MIN_AREA * figure.area {
        ItemKind::Body
    } else if extent[Zone::Head] > 0.0 && extent.top > skinned_head.top {
        ItemKind::Hat
    } else if unnamed::is_on_back(figure, extent) {
        ItemKind::Back
    } else {
        ItemKind::Body
    }
}

/// Gives the body the part of a top that is on the hands, unless there are hands under it. Skin
/// can be made for an arm, but not for fingers.
fn keep_gloves_on(figure: &Figure, kinds: &mut Kinds) {
    let on_hands = |is_top: bool| {
        figure.faces_where(|index, face| {
            let kind = kinds[index].unwrap_or(ItemKind::Body);
            face.zone == Zone::Hand && !kind.is_in_hand() && (kind == ItemKind::Top) == is_top
        })
    };
    let gloves = on_hands(true);
    if figure.measure(&gloves).area > figure.measure(&on_hands(false)).area {
        for face in gloves {
            kinds[face] = Some(ItemKind::Body);
        }
    }
}

/// Gives the hair a skinned "cap" that lies under it. That is what modellers call the painted scalp
/// on which strands are laid.
fn join_scalp_to_hair(rig: &Rig, figure: &Figure, kinds: &mut Kinds) {
    let is_cap: Vec<bool> = (rig.skins.iter())
        .map(|skin| {
            let words = names::words(&rig.bones[skin.mesh_node].name);
            !skin.has_no_skin_weights && words.iter().any(|word| word == "cap")
        })
        .collect();
    let cap = figure
        .faces_where(|index, face| kinds[index] == Some(ItemKind::Hat) && is_cap[face.surface]);
    let hair = figure.faces_where(|index, _| kinds[index] == Some(ItemKind::Hair));
    if figure.measure(&cap).top < figure.measure(&hair).top {
        unnamed::set_all(kinds, &cap, ItemKind::Hair);
    }
}

/// Relabels what the rig's corrections name. Returns the names that match nothing.
fn apply_corrections(rig: &Rig, figure: &Figure, labels: &mut [Option<Label>]) -> Vec<String> {
    // A correction names an item as it was found, whatever another has made of it.
    let found = labels.to_vec();
    let mut found_items: Vec<Label> = found.iter().flatten().copied().collect();
    found_items.sort_unstable();
    found_items.dedup();

    let mut unknown = Vec::new();
    for correction in rig.outfit_corrections.iter() {
        let key = names::key(&correction.name);
        let item = (found_items.iter()).find(|label| names::key(&label.name(rig)) == key);
        let is_surface_named: Vec<bool> = (rig.skins.iter().zip(&*rig.appearances))
            .map(|(skin, appearance)| {
                rig.bones[skin.mesh_node].normalized_name == key
                    || (names::key(&appearance.material_name) == key && !skin.has_no_skin_weights)
            })
            .collect();

        let faces = figure.faces_where(|index, face| match item {
            Some(&item) => found[index] == Some(item),
            None => is_surface_named[face.surface] && !key.is_empty(),
        });
        if faces.is_empty() {
            unknown.push(correction.name.clone());
        }
        for face in faces {
            labels[face] = Label::of(rig, correction.kind, figure.faces[face].surface);
        }
    }
    unknown
}
