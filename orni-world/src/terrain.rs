//! The ground and the solids on it, as given and as indexed.

use alloc::vec::Vec;

use crate::contact::Query;
use crate::geometry::{greater, lesser};
use crate::index::{Index, Sweep};
use crate::outline::Outline;
use crate::prism::{Block, Prism};
use crate::rod::Rod;
use crate::section;
use crate::solid::{Shape, Solid, union};
use crate::work::Meter;

/// A prism this near the ground stands on it (m). It allows for heights rounded in a file.
const STANDING: f64 = 1e-3;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Terrain {
    pub ground: Outline,
    pub obstacles: Vec<Vec<[f64; 2]>>,
    pub prisms: Vec<Prism>,
    pub rods: Vec<Rod>,
    /// The ground's greatest height, if there is ground.
    summit: Option<f64>,
    index: Index,
}

impl Terrain {
    /// Indexes the solids, and returns nothing if there are none. `usual` is the site's clearance.
    pub fn indexed(mut self, usual: f64) -> Option<Self> {
        self.summit = self.ground.points().iter().map(|point| point[1]).reduce(greater);
        let obstacles = self.obstacles.iter();
        let obstacles = obstacles.map(|corners| (Shape::Obstacle(Outline::closed(corners)), None));
        let prisms = self.prisms.iter().map(|prism| {
            let (footprint, grounded) = (Outline::closed(&prism.footprint), self.supports(prism));
            (Shape::Prism(Block { footprint, heights: prism.heights, grounded }), prism.clearance)
        });
        let rods = self.rods.iter();
        let rods =
            rods.map(|&Rod { ends, radius, clearance }| (Shape::Rod { ends, radius }, clearance));
        let all = obstacles.chain(prisms).chain(rods);
        self.index =
            Index::new(all.map(|(shape, own)| Solid::new(shape, own.unwrap_or(usual))).collect());
        (self.summit.is_some() || !self.index.is_empty()).then_some(self)
    }

    fn supports(&self, prism: &Prism) -> bool {
        let span = union(prism.footprint.iter().map(|corner| [corner[0]; 2]));
        let chord = span.map(|x| [x, 0.0, prism.heights[0]]);
        let query = Query { origin: &[0.0; 3], chord: &chord, is_point: false, floor: None };
        self.summit.is_some()
            && section::contact(&self.ground, true, &query, STANDING, &mut Meter::new(&mut ()))
                .is_some()
    }

    #[inline(always)]
    pub fn search(&self, sweep: &mut Sweep, ground_clearance: f64, meter: &mut Meter) {
        let (Query { origin, chord: [a, b], .. }, range) =
            (sweep.query, sweep.range(ground_clearance));
        if self.summit.is_some_and(|z| lesser(a[2], b[2]) - (z - origin[2]) <= range) {
            let contact = section::contact(&self.ground, true, sweep.query, range, meter);
            sweep.offer(contact, ground_clearance, meter);
        }
        self.index.search(sweep, meter);
    }
}
