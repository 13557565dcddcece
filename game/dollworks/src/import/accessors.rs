//! Reads a checked document's lists as floats, however they are quantised.

use gltf::{
    Accessor,
    accessor::{DataType, Item, Iter},
};

pub(super) fn floats<const N: usize>(accessor: &Accessor, bin: &[u8]) -> Vec<[f32; N]>
where
    [i8; N]: Item,
    [u8; N]: Item,
    [i16; N]: Item,
    [u16; N]: Item,
    [f32; N]: Item,
{
    fn widened<T: Into<f32>, const N: usize>(
        accessor: &Accessor,
        bin: &[u8],
        one: T,
    ) -> Vec<[f32; N]>
    where
        [T; N]: Item,
    {
        let (one, values) = (
            one.into(),
            Iter::<[T; N]>::new(accessor.clone(), |_| Some(bin)),
        );
        let widen = |x: T| {
            if accessor.normalized() && one > 1.0 {
                (x.into() / one).max(-1.0)
            } else {
                x.into()
            }
        };
        values
            .into_iter()
            .flatten()
            .map(|value| value.map(widen))
            .collect()
    }
    match accessor.data_type() {
        DataType::I8 => widened(accessor, bin, i8::MAX),
        DataType::U8 => widened(accessor, bin, u8::MAX),
        DataType::I16 => widened(accessor, bin, i16::MAX),
        DataType::U16 => widened(accessor, bin, u16::MAX),
        // The checks allow 32-bit integers only for indices.
        DataType::F32 | DataType::U32 => widened(accessor, bin, 1f32),
    }
}
