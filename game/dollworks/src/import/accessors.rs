//! Reads a glTF document's accessors as floats, however they are quantised. The document must have
//! passed `check::parse`.

use gltf::{
    Accessor,
    accessor::{DataType, Item, Iter},
};

/// Reads an accessor that has `N` components in each element. `bin` is the document's buffer.
pub(super) fn floats<const N: usize>(accessor: &Accessor, bin: &[u8]) -> Vec<[f32; N]>
where
    [i8; N]: Item,
    [u8; N]: Item,
    [i16; N]: Item,
    [u16; N]: Item,
    [f32; N]: Item,
{
    match accessor.data_type() {
        DataType::I8 => to_floats(accessor, bin, i8::MAX),
        DataType::U8 => to_floats(accessor, bin, u8::MAX),
        DataType::I16 => to_floats(accessor, bin, i16::MAX),
        DataType::U16 => to_floats(accessor, bin, u16::MAX),
        // The checks allow 32-bit integers only for indices.
        DataType::F32 | DataType::U32 => to_floats(accessor, bin, 1f32),
    }
}

/// Converts components of type `T` to floats. In a normalised accessor, `full_scale` stands for 1.
fn to_floats<T: Into<f32>, const N: usize>(
    accessor: &Accessor,
    bin: &[u8],
    full_scale: T,
) -> Vec<[f32; N]>
where
    [T; N]: Item,
{
    let full_scale: f32 = full_scale.into();
    let to_float = |component: T| {
        if accessor.normalized() && full_scale > 1.0 {
            // The lowest signed integer is one step past -1, so it is clamped.
            (component.into() / full_scale).max(-1.0)
        } else {
            component.into()
        }
    };
    let elements = Iter::<[T; N]>::new(accessor.clone(), |_| Some(bin));
    elements
        .into_iter()
        .flatten()
        .map(|element| element.map(to_float))
        .collect()
}
