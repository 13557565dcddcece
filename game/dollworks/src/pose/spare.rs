//! Lists that a run of the pipeline borrows. All characters use the same few, which the processor keeps cached.

use std::cell::RefCell;

#[derive(Default)]
pub(super) struct Spare<T>(RefCell<Vec<Vec<T>>>);

impl<T> Spare<T> {
    pub fn take(&self, values: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut list = self.0.borrow_mut().pop().unwrap_or_default();
        list.extend(values);
        list
    }

    pub fn give_back(&self, mut list: Vec<T>) {
        list.clear();
        self.0
            .borrow_mut()
            .extend((list.capacity() > 0).then_some(list));
    }
}
