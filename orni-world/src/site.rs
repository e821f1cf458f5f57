//! The air and the solid things around a flight.

use alloc::sync::Arc;
use alloc::vec::Vec;

use crate::contact::{Contact, Query};
use crate::error::{self, SiteError, check_coordinates, check_count, check_margin, is_polygon};
use crate::geometry::Point;
use crate::index::Sweep;
use crate::outline::Outline;
use crate::prism::Prism;
use crate::rod::Rod;
use crate::terrain::Terrain;
use crate::work::{Meter, Work};

/// The wind, the solids, and the clearance to keep from them. The default is still air and empty
/// space. Cloning never allocates. It is stored as the `[site]` table of a scenario, which needs a
/// format that names its fields, such as TOML or JSON.
///
/// ```
/// use orni_world::Site;
///
/// let ground = vec![[0.0, 0.0], [80.0, 2.0]];
/// let wall = vec![[30.0, 0.0], [30.5, 0.0], [30.5, 6.0], [30.0, 6.0]];
/// let site = Site::new(ground, vec![wall], 0.2)?.with_wind([-1.0, 0.0]);
/// assert_eq!(site.distance([30.25, 7.0]), 1.0);
/// # Ok::<(), orni_world::SiteError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    wind: [f64; 3],
    profile: Option<Arc<[[f64; 4]]>>,
    clearance: f64,
    scale: f64,
    ceiling: Option<f64>,
    terrain: Option<Arc<Terrain>>,
}

impl Default for Site {
    fn default() -> Self {
        Self {
            wind: [0.0; 3],
            profile: None,
            clearance: 0.0,
            scale: 1.0,
            ceiling: None,
            terrain: None,
        }
    }
}

impl Site {
    /// The most obstacles in a site.
    pub const MAX_OBSTACLES: usize = 100_000;
    /// The most corners of one obstacle or footprint.
    pub const MAX_CORNERS: usize = error::MAX_CORNERS;
    /// The most points on the ground.
    pub const MAX_GROUND_POINTS: usize = 1_000_000;
    /// The most prisms in a site.
    pub const MAX_PRISMS: usize = 100_000;
    /// The most rods in a site.
    pub const MAX_RODS: usize = 100_000;
    /// The most rows in a wind profile.
    pub const MAX_WIND_ROWS: usize = 1_000;

    /// A site in still air. `ground` is a polyline of `[x, z]` in order of x, which continues level
    /// past both ends, or is empty for no ground. Each obstacle is a polygon of `[x, z]`. Both
    /// extend without end along y. `clearance` is from 0 to 1000 m.
    pub fn new(
        ground: Vec<[f64; 2]>,
        obstacles: Vec<Vec<[f64; 2]>>,
        clearance: f64,
    ) -> Result<Self, SiteError> {
        check_margin("clearance", clearance)?;
        check_count("the number of obstacles", obstacles.len(), Self::MAX_OBSTACLES)?;
        check_count("the number of ground points", ground.len(), Self::MAX_GROUND_POINTS)?;
        for points in [&ground].into_iter().chain(&obstacles) {
            check_coordinates("a coordinate of the site", points.as_flattened())?;
        }
        if let Some(index) = ground.windows(2).position(|pair| pair[1][0] < pair[0][0]) {
            return Err(SiteError::GroundOutOfOrder(index + 1));
        }
        let mut sizes = obstacles.iter().map(Vec::len).enumerate();
        if let Some((index, corners)) = sizes.find(|&(_, corners)| !is_polygon(corners)) {
            return Err(SiteError::ObstacleSize { index, corners });
        }
        Ok(Self { clearance, ..Self::default() }.rebuilt(|terrain| {
            (terrain.ground, terrain.obstacles) = (Outline::open(ground), obstacles);
        }))
    }

    fn rebuilt(mut self, change: impl FnOnce(&mut Terrain)) -> Self {
        let mut terrain = self.terrain.take().map(Arc::unwrap_or_clone).unwrap_or_default();
        change(&mut terrain);
        Self { terrain: terrain.indexed(self.clearance).map(Arc::new), ..self }
    }

    /// Makes everything above `z` solid (m).
    pub fn with_ceiling(self, z: f64) -> Result<Self, SiteError> {
        check_coordinates("ceiling", &[z])?;
        Ok(Self { ceiling: Some(z), ..self })
    }

    /// Replaces the prisms.
    pub fn with_prisms(self, prisms: Vec<Prism>) -> Result<Self, SiteError> {
        check_count("the number of prisms", prisms.len(), Self::MAX_PRISMS)?;
        prisms.iter().enumerate().try_for_each(|(index, prism)| prism.check(index))?;
        Ok(if prisms == self.prisms() { self } else { self.rebuilt(|all| all.prisms = prisms) })
    }

    /// Replaces the rods.
    pub fn with_rods(self, rods: Vec<Rod>) -> Result<Self, SiteError> {
        check_count("the number of rods", rods.len(), Self::MAX_RODS)?;
        rods.iter().try_for_each(Rod::check)?;
        Ok(if rods == self.rods() { self } else { self.rebuilt(|all| all.rods = rods) })
    }

    /// Sets a uniform wind, forward and up (m/s), in place of any profile.
    #[must_use]
    pub fn with_wind(self, [x, z]: [f64; 2]) -> Self {
        self.with_wind_vector([x, 0.0, z])
    }

    /// Sets a uniform wind, forward, left and up (m/s), in place of any profile.
    #[must_use]
    pub fn with_wind_vector(self, wind: [f64; 3]) -> Self {
        Self { wind, profile: None, ..self }
    }

    /// Sets a wind profile in place of any uniform wind. Each row is `[height, x, y, z]`, where
    /// height is the coordinate z and rises from row to row. The wind is linear between rows and
    /// constant past the ends. No rows means still air.
    pub fn with_wind_by_height(self, rows: Vec<[f64; 4]>) -> Result<Self, SiteError> {
        check_count("the number of rows of wind_by_height", rows.len(), Self::MAX_WIND_ROWS)?;
        if let Some(index) = rows.iter().position(|row| !row.iter().all(|n| n.is_finite())) {
            return Err(SiteError::WindNotFinite(index));
        }
        if let Some(index) = rows.windows(2).position(|pair| pair[1][0] <= pair[0][0]) {
            return Err(SiteError::WindOutOfOrder(index + 1));
        }
        Ok(Self { wind: [0.0; 3], profile: (!rows.is_empty()).then(|| rows.into()), ..self })
    }

    /// Makes queries use `scale` times each clearance as given, in place of any earlier scale.
    /// At 0 it is enough to touch nothing; less, or NaN, counts as 0. The scale is not stored.
    #[must_use]
    pub fn with_clearance_scale(self, scale: f64) -> Self {
        Self { scale: if scale > 0.0 { scale.min(f64::MAX) } else { 0.0 }, ..self }
    }

    /// The uniform wind, forward and up (m/s); zero if there is a profile.
    pub fn wind(&self) -> [f64; 2] {
        [self.wind[0], self.wind[2]]
    }

    /// The uniform wind, forward, left and up (m/s); zero if there is a profile.
    pub fn wind_vector(&self) -> [f64; 3] {
        self.wind
    }

    /// The wind profile, to keep without copying it.
    pub fn shared_wind_by_height(&self) -> Option<Arc<[[f64; 4]]>> {
        self.profile.clone()
    }

    /// The wind profile's rows; empty if the wind is uniform.
    pub fn wind_by_height(&self) -> &[[f64; 4]] {
        self.profile.as_deref().unwrap_or_default()
    }

    /// The distance to keep from each solid that has no clearance of its own (m), before any scale.
    pub fn clearance(&self) -> f64 {
        self.clearance
    }

    /// The ground's polyline; empty if there is no ground.
    pub fn ground(&self) -> &[[f64; 2]] {
        self.terrain.as_ref().map_or(&[], |terrain| terrain.ground.points())
    }

    /// The obstacles' polygons.
    pub fn obstacles(&self) -> &[Vec<[f64; 2]>] {
        self.terrain.as_ref().map_or(&[], |terrain| &terrain.obstacles)
    }

    /// The ceiling's height (m).
    pub fn ceiling(&self) -> Option<f64> {
        self.ceiling
    }

    /// The prisms.
    pub fn prisms(&self) -> &[Prism] {
        self.terrain.as_ref().map_or(&[], |terrain| &terrain.prisms)
    }

    /// The rods.
    pub fn rods(&self) -> &[Rod] {
        self.terrain.as_ref().map_or(&[], |terrain| &terrain.rods)
    }

    /// Whether there are no solids.
    pub fn is_empty(&self) -> bool {
        self.terrain.is_none() && self.ceiling.is_none()
    }

    /// Whether there is a solid besides the ground and the ceiling.
    pub fn is_obstructed(&self) -> bool {
        self.obstacles().len() + self.prisms().len() + self.rods().len() > 0
    }

    /// Whether there is ground, and no other solid.
    pub fn is_bare_ground(&self) -> bool {
        !(self.ground().is_empty() || self.is_obstructed() || self.ceiling.is_some())
    }

    /// The distance from `[x, z]` at y = 0 to the nearest surface (m), and infinite in empty space.
    /// Inside solids it is negative: the depth in the one that the point is deepest in.
    pub fn distance(&self, [x, z]: [f64; 2]) -> f64 {
        let bare = self.clone().with_clearance_scale(0.0);
        bare.nearest([x, 0.0, z], f64::INFINITY, &mut ()).map_or(f64::INFINITY, |c| c.distance)
    }

    /// The contact of `point` with the solid that leaves it the least room, if that is under
    /// `reach`. Its distance is to the nearest surface, inside too. `None` if `work` stops it.
    pub fn nearest(&self, point: Point, reach: f64, work: &mut dyn Work) -> Option<Contact> {
        let (query, mut last) =
            (Query { origin: &point, chord: &[[0.0; 3]; 2], is_point: true, floor: None }, None);
        self.sweep(&query, reach, true, work, &mut |contact| last = Some(contact)).and(last)
    }

    /// The least room along `chord`, whose ends are measured from `origin`, or `reach` if that is
    /// less (m). It is negative if the chord crosses any solid, however thin. It is negative
    /// infinity if `work` stops the query, or if there are solids and the chord is not finite.
    #[inline]
    pub fn room(&self, origin: Point, chord: [Point; 2], reach: f64, work: &mut dyn Work) -> f64 {
        let query = Query { origin: &origin, chord: &chord, is_point: false, floor: self.floor() };
        self.sweep(&query, reach, true, work, &mut |_| ()).unwrap_or(f64::NEG_INFINITY)
    }

    /// Shows `visit` one contact for each solid that leaves `chord` less room than `reach`, until
    /// `work` stops the query. The chord's ends are measured from `origin`.
    #[inline]
    pub fn contacts(
        &self,
        origin: Point,
        chord: [Point; 2],
        reach: f64,
        work: &mut dyn Work,
        visit: &mut dyn FnMut(Contact),
    ) {
        let query = Query { origin: &origin, chord: &chord, is_point: false, floor: self.floor() };
        self.sweep(&query, reach, false, work, visit);
    }

    /// The ground, and the room that a way out needs above it: a clearance on each side.
    #[inline]
    fn floor(&self) -> Option<(&Outline, f64)> {
        let ground = &self.terrain.as_ref()?.ground;
        (!ground.points().is_empty()).then_some((ground, 2.0 * self.scale * self.clearance))
    }

    /// Returns the reach that is left, if the query ran to its end.
    fn sweep(
        &self,
        query: &Query,
        reach: f64,
        shrinks: bool,
        work: &mut dyn Work,
        visit: &mut dyn FnMut(Contact),
    ) -> Option<f64> {
        let (Query { origin, chord: [a, b], .. }, mut meter) = (query, Meter::new(work));
        let mut sweep = Sweep { query, scale: self.scale, reach, shrinks, visit };
        let usable = (0..3).all(|i| (origin[i] + a[i] + b[i]).abs() < f64::INFINITY);
        if let Some(z) = self.ceiling.filter(|_| usable && meter.count(1)) {
            let (top, fraction) = if b[2] > a[2] { (b[2], 1.0) } else { (a[2], 0.0) };
            let contact = Contact::new(z - origin[2] - top, [0.0, 0.0, -1.0], fraction);
            sweep.offer(Some(contact), self.clearance, &meter);
        }
        if let Some(terrain) = self.terrain.as_ref().filter(|_| usable) {
            terrain.search(&mut sweep, self.clearance, &mut meter);
        }
        (meter.report() && (usable || self.is_empty())).then_some(sweep.reach)
    }
}
