//! Branch and bound over a list that is halved again and again.
//!
//! Node 0 is the whole list, and the halves of node `n` are `2n + 1` and `2n + 2`. Only nodes of
//! more than [`LEAF`] items have a bounding volume, so a short list needs no tree at all.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;

use crate::work::Meter;

/// Up to this many items are quicker to test than to bound.
pub(crate) const LEAF: usize = 4;

pub(crate) trait Search {
    /// A score that no item of the node goes below.
    fn bound(&self, node: usize, items: Range<usize>) -> f64;
    /// Whether a node with this bound could change the answer.
    fn is_promising(&self, bound: f64) -> bool;
    fn test(&mut self, item: usize, meter: &mut Meter);
    /// Takes note of items that will not be tested.
    fn skip(&mut self, _items: Range<usize>) {}
}

fn halves(node: usize, items: Range<usize>) -> [(usize, Range<usize>); 2] {
    let middle = items.start.midpoint(items.end);
    [(2 * node + 1, items.start..middle), (2 * node + 2, middle..items.end)]
}

/// The volume of each node. `enclose` sees a node before its halves, and may reorder its items.
pub(crate) fn build<V: Clone + Default>(
    count: usize,
    mut enclose: impl FnMut(Range<usize>) -> V,
) -> Box<[V]> {
    let mut volumes = alloc::vec![V::default(); count.div_ceil(LEAF).next_power_of_two() - 1];
    let mut pending = Vec::from([(0, 0..count)]);
    while let Some((node, items)) = pending.pop() {
        if items.len() > LEAF {
            volumes[node] = enclose(items.clone());
            pending.extend(halves(node, items));
        }
    }
    volumes.into()
}

/// Searches a node, its more promising half first.
pub(crate) fn descend(
    search: &mut impl Search,
    node: usize,
    items: Range<usize>,
    meter: &mut Meter,
) {
    if items.len() <= LEAF {
        for item in items {
            if meter.tick() {
                search.test(item, meter);
            }
        }
        return;
    }
    let mut halves = halves(node, items).map(|(node, items)| {
        let bounded = items.len() > LEAF && meter.tick();
        (if bounded { search.bound(node, items.clone()) } else { f64::NEG_INFINITY }, node, items)
    });
    if halves[1].0 < halves[0].0 {
        halves.swap(0, 1);
    }
    for (bound, node, items) in halves {
        if !meter.stopped && search.is_promising(bound) {
            descend(search, node, items, meter);
        } else {
            search.skip(items);
        }
    }
}
