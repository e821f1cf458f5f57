//! The ground and obstacles, indexed so that a query visits only what is near.

use alloc::vec::Vec;

use super::contact::{Contact, Point, contact};
use crate::problem::MAX_COORDINATE;

#[derive(Debug, PartialEq)]
pub(crate) struct Terrain {
    /// The ground with a far point added at each end, or nothing.
    ground: Vec<Point>,
    obstacles: Vec<Vec<Point>>,
    /// A bounding-box tree laid flat: the middle of any range is the parent of its two halves.
    nodes: Vec<Node>,
}

#[derive(Debug, PartialEq)]
struct Node {
    obstacle: usize,
    own: Bounds,
    family: Bounds,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Bounds {
    low: Point,
    high: Point,
}

impl Bounds {
    const EMPTY: Self = Self { low: [f64::INFINITY; 2], high: [f64::NEG_INFINITY; 2] };

    fn around(points: &[Point]) -> Self {
        points.iter().fold(Self::EMPTY, |all, &point| all.union(Self { low: point, high: point }))
    }

    fn union(self, other: Self) -> Self {
        Self {
            low: [0, 1].map(|i| self.low[i].min(other.low[i])),
            high: [0, 1].map(|i| self.high[i].max(other.high[i])),
        }
    }

    fn is_within(&self, reach: f64, other: &Self) -> bool {
        (0..2).all(|i| self.low[i] - reach <= other.high[i] && other.low[i] <= self.high[i] + reach)
    }
}

impl Terrain {
    pub(super) fn new(mut ground: Vec<Point>, obstacles: Vec<Vec<Point>>) -> Self {
        if let (Some(&[_, first]), Some(&[_, last])) = (ground.first(), ground.last()) {
            ground.insert(0, [-2.0 * MAX_COORDINATE, first]);
            ground.push([2.0 * MAX_COORDINATE, last]);
        }
        let bounds = obstacles.iter().map(|corners| Bounds::around(corners)).enumerate();
        let mut nodes: Vec<_> =
            bounds.map(|(obstacle, own)| Node { obstacle, own, family: own }).collect();
        arrange(&mut nodes);
        Self { ground, obstacles, nodes }
    }

    pub(super) fn ground(&self) -> &[Point] {
        self.ground.get(1..self.ground.len().saturating_sub(1)).unwrap_or_default()
    }

    pub(super) fn obstacles(&self) -> &[Vec<Point>] {
        &self.obstacles
    }

    /// The signed distance from the chord `a`–`b` to the nearest solid, or `reach` if that is less.
    pub(crate) fn distance(&self, a: Point, b: Point, reach: f64) -> f64 {
        let mut least = reach;
        self.contacts([a, b], reach, &mut |contact| least = least.min(contact.distance));
        least
    }

    /// Shows `visit` the chord's contact with each solid that is nearer than `reach`.
    pub(crate) fn contacts(&self, chord: [Point; 2], reach: f64, visit: &mut dyn FnMut(Contact)) {
        let bounds = Bounds::around(&chord);
        let first = self.ground.partition_point(|point| point[0] < bounds.low[0] - reach);
        let last = self.ground.partition_point(|point| point[0] <= bounds.high[0] + reach);
        let near = self.ground.get(first.saturating_sub(1)..self.ground.len().min(last + 1));
        let near =
            near.filter(|points| points.iter().any(|point| point[1] + reach >= bounds.low[1]));
        let edges = near.unwrap_or_default().windows(2).map(|pair| [pair[0], pair[1]]);
        if let Some(contact) = contact(chord, edges, true, reach) {
            visit(contact);
        }
        descend(&self.nodes, &bounds, reach, &mut |obstacle| {
            let corners = &self.obstacles[obstacle];
            let next = corners[1..].iter().chain(&corners[..1]);
            let edges = corners.iter().zip(next).map(|(&p, &q)| [p, q]);
            if let Some(contact) = contact(chord, edges, false, reach) {
                visit(contact);
            }
        });
    }
}

/// Builds the tree in place by splitting along the longer side, and returns its bounds.
fn arrange(nodes: &mut [Node]) -> Bounds {
    let all = nodes.iter().fold(Bounds::EMPTY, |all, node| all.union(node.own));
    if !nodes.is_empty() {
        let axis = usize::from(all.high[1] - all.low[1] > all.high[0] - all.low[0]);
        let centre = |node: &Node| node.own.low[axis] + node.own.high[axis];
        let (before, middle, after) =
            nodes.select_nth_unstable_by(nodes.len() / 2, |a, b| centre(a).total_cmp(&centre(b)));
        middle.family = middle.own.union(arrange(before)).union(arrange(after));
    }
    all
}

fn descend(nodes: &[Node], bounds: &Bounds, reach: f64, visit: &mut impl FnMut(usize)) {
    let middle = nodes.len() / 2;
    if let Some(node) = nodes.get(middle).filter(|node| node.family.is_within(reach, bounds)) {
        if node.own.is_within(reach, bounds) {
            visit(node.obstacle);
        }
        descend(&nodes[..middle], bounds, reach, visit);
        descend(&nodes[middle + 1..], bounds, reach, visit);
    }
}
