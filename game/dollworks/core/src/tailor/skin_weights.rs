//! Skin weights that name their bones directly, so that those of different surfaces can be mixed.

/// The most bones that can move one vertex.
const MAX_INFLUENCES: usize = 4;

/// A bone that moves a point: one of the body's, or one that an item brings, as a skirt does.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct BoneRef {
    /// The index of the body's bone. An item's bone hangs under this one.
    pub host_bone: u32,
    /// The id of the item's bone, or 0 if the body's bone moves the point directly.
    pub item_bone: u32,
}

impl BoneRef {
    /// One of the body's bones.
    pub fn of_body(bone: usize) -> Self {
        Self {
            host_bone: bone as u32,
            item_bone: 0,
        }
    }

    /// Tells whether the bone is one that the item brings.
    pub fn is_item_bone(self) -> bool {
        self.item_bone != 0
    }
}

/// The four bones that move a point most, strongest first, each with its weight.
#[derive(Clone, Copy, Default)]
pub struct SkinWeights {
    influences: [(BoneRef, f32); MAX_INFLUENCES],
}

impl SkinWeights {
    /// Sums the weights of each bone, keeps the four strongest, and scales them to add up to 1.
    pub fn mix(influences: impl IntoIterator<Item = (BoneRef, f32)>) -> Self {
        /// Any further bones are ignored, so that the sums need no allocation.
        const MAX_DISTINCT_BONES: usize = 16;

        let mut sums = [(BoneRef::default(), 0.0f32); MAX_DISTINCT_BONES];
        let mut count = 0;
        for (bone, weight) in influences {
            let known = sums[..count].iter().position(|&(other, _)| other == bone);
            let slot = known.unwrap_or(count);
            if let Some((slot_bone, sum)) = sums.get_mut(slot) {
                *slot_bone = bone;
                *sum += weight;
                count = count.max(slot + 1);
            }
        }

        sums[..count].sort_by(|(_, a), (_, b)| b.total_cmp(a));
        let total = sums[..MAX_INFLUENCES]
            .iter()
            .map(|&(_, weight)| weight)
            .sum::<f32>()
            .max(f32::MIN_POSITIVE);

        Self {
            influences: std::array::from_fn(|slot| {
                let (bone, weight) = sums[slot];
                (bone, weight / total)
            }),
        }
    }

    /// Iterates over the bones that have any weight, each with that weight.
    pub fn iter(&self) -> impl Iterator<Item = (BoneRef, f32)> + Clone + use<> {
        self.scaled(1.0)
    }

    /// Iterates like [`Self::iter`], with each weight multiplied by `factor`.
    pub fn scaled(&self, factor: f32) -> impl Iterator<Item = (BoneRef, f32)> + Clone + use<> {
        self.influences
            .into_iter()
            .filter(|&(_, weight)| weight > 0.0)
            .map(move |(bone, weight)| (bone, weight * factor))
    }

    /// Iterates over the weights, each with the index of its bone of the body. An index can come
    /// more than once, since an item's bones count as the bone that they hang from.
    pub fn host_bones(&self) -> impl Iterator<Item = (usize, f32)> + Clone + use<> {
        self.iter()
            .map(|(bone, weight)| (bone.host_bone as usize, weight))
    }

    /// Returns the total weight on bones that the item brings.
    pub fn item_bone_weight(&self) -> f32 {
        self.iter()
            .filter(|(bone, _)| bone.is_item_bone())
            .map(|(_, weight)| weight)
            .sum()
    }

    /// Returns the body's bone that has all of the weight, if one does.
    pub fn sole_bone(&self) -> Option<usize> {
        /// This counts as all of the weight, to allow for rounding.
        const WHOLE_WEIGHT: f32 = 0.99;

        let (strongest, _) = self.host_bones().next()?;
        let total: f32 = self
            .host_bones()
            .filter(|&(bone, _)| bone == strongest)
            .map(|(_, weight)| weight)
            .sum();
        (total > WHOLE_WEIGHT).then_some(strongest)
    }
}
