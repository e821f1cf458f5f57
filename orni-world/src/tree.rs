//! Branch and bound over a list that is halved again and again.
//!
//! Node 0 is the whole list, and the halves of node `n` are `2n + 1` and `2n + 2`. Only nodes
//! larger than a leaf have a bounding volume, so a short list needs no tree at all.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;

use crate::work::Meter;

pub(crate) trait Search {
    /// The size of a leaf that the tree was built with.
    const LEAF: usize;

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
    leaf: usize,
    mut enclose: impl FnMut(Range<usize>) -> V,
) -> Box<[V]> {
    let mut volumes = alloc::vec![V::default(); count.div_ceil(leaf).next_power_of_two() - 1];
    let mut pending = Vec::from([(0, 0..count)]);
    while let Some((node, items)) = pending.pop() {
        if items.len() > leaf {
            volumes[node] = enclose(items.clone());
            pending.extend(halves(node, items));
        }
    }
    volumes.into()
}

/// Searches a list of `count` items. Taking the search by value lets a short one stay in registers.
#[inline(always)]
pub(crate) fn search<S: Search>(mut search: S, count: usize, meter: &mut Meter) -> S {
    #[inline(never)]
    fn long<S: Search>(mut search: S, count: usize, meter: &mut Meter) -> S {
        descend(&mut search, 0, 0..count, meter);
        search
    }
    if count > S::LEAF {
        return long(search, count, meter);
    }
    scan(&mut search, 0..count, meter);
    search
}

#[inline(always)]
fn scan(search: &mut impl Search, items: Range<usize>, meter: &mut Meter) {
    if meter.count(items.len()) {
        for item in items {
            search.test(item, meter);
        }
    }
}

/// Searches a node, its more promising half first.
fn descend<S: Search>(search: &mut S, node: usize, items: Range<usize>, meter: &mut Meter) {
    if items.len() <= S::LEAF {
        return scan(search, items, meter);
    }
    let mut halves = halves(node, items).map(|(node, items)| {
        let bounded = items.len() > S::LEAF && meter.count(1);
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
