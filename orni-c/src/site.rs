//! The air and the solids around a flight.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::mem::MaybeUninit;

use orni::Site;
use orni::world::{Prism, Rod, SiteError};

use crate::call::{array, create, finite, given};
use crate::error::{OrniCode, OrniError, Result};
use crate::state::OrniVector;

/// A site. Whatever is given one keeps its own reference, so it may be freed at any time.
pub struct OrniSite(pub(crate) Site);

/// Points in a plane. With a `count` of 0, `points` may be NULL, as may every array of a layout.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct OrniOutline {
    /// Pairs of coordinates (m).
    pub points: *const [f64; 2],
    /// The number of pairs.
    pub count: usize,
}

/// An upright solid, such as a building.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct OrniPrism {
    /// A polygon of x and y.
    pub footprint: OrniOutline,
    /// The z of its bottom and its top (m).
    pub heights: [f64; 2],
    /// Whether `clearance` replaces the site's.
    pub has_clearance: bool,
    /// The distance to keep from it (m).
    pub clearance: f64,
}

/// All that is within a radius of a segment, such as a wire or a perch.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct OrniRod {
    /// The segment's ends (m).
    pub ends: [OrniVector; 2],
    /// The radius (m).
    pub radius: f64,
    /// Whether `clearance` replaces the site's.
    pub has_clearance: bool,
    /// The distance to keep from it (m).
    pub clearance: f64,
}

/// The wind at one height.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct OrniWindRow {
    /// The coordinate z (m).
    pub height: f64,
    /// The air's velocity there (m/s).
    pub wind: OrniVector,
}

/// What a site is made from. Zeroed, it is still air and empty space.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct OrniLayout {
    /// The distance to keep from each solid (m).
    pub clearance: f64,
    /// A line of x and z, in order of x. It continues level past its ends, and without end along y.
    pub ground: OrniOutline,
    /// Whether there is a ceiling.
    pub has_ceiling: bool,
    /// The z above which all is solid (m).
    pub ceiling: f64,
    /// Polygons of x and z, without end along y.
    pub obstacles: *const OrniOutline,
    /// Their number.
    pub obstacle_count: usize,
    /// The prisms.
    pub prisms: *const OrniPrism,
    /// Their number.
    pub prism_count: usize,
    /// The rods.
    pub rods: *const OrniRod,
    /// Their number.
    pub rod_count: usize,
    /// The air's velocity (m/s), if it is the same everywhere.
    pub wind: OrniVector,
    /// In place of that, rows in rising order. The wind is linear between them.
    pub wind_by_height: *const OrniWindRow,
    /// Their number.
    pub wind_row_count: usize,
}

/// Makes a site. It copies the arrays.
///
/// # Safety
/// Each array must hold as many items as its count says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orni_site_new(
    layout: Option<&OrniLayout>,
    out: Option<&mut MaybeUninit<Option<Box<OrniSite>>>>,
    error: Option<&mut MaybeUninit<OrniError>>,
) -> OrniCode {
    // SAFETY: the caller's promise.
    create(out, error, || unsafe { build(given(layout, "layout")?) }.map(OrniSite))
}

/// Frees a site, unless it is NULL.
#[unsafe(no_mangle)]
pub extern "C" fn orni_site_free(site: Option<Box<OrniSite>>) {
    drop(site);
}

/// # Safety
/// As for [`orni_site_new`].
unsafe fn build(layout: &OrniLayout) -> Result<Site> {
    // SAFETY: the caller's promise.
    let (obstacles, prisms, rods, rows) = unsafe {
        (
            array(layout.obstacles, layout.obstacle_count, Site::MAX_OBSTACLES, "obstacles")?,
            array(layout.prisms, layout.prism_count, Site::MAX_PRISMS, "prisms")?,
            array(layout.rods, layout.rod_count, Site::MAX_RODS, "rods")?,
            array(
                layout.wind_by_height,
                layout.wind_row_count,
                Site::MAX_WIND_ROWS,
                "wind_by_height",
            )?,
        )
    };
    let points = |outline: &OrniOutline, most, name| {
        // SAFETY: the caller's promise.
        unsafe { array(outline.points, outline.count, most, name) }.map(<[_]>::to_vec)
    };
    let obstacle = |outline| points(outline, Site::MAX_CORNERS, "an obstacle's points");
    let prism = |given: &OrniPrism| {
        let footprint = points(&given.footprint, Site::MAX_CORNERS, "a footprint's points")?;
        let mut prism = Prism::new(footprint, given.heights);
        prism.clearance = given.has_clearance.then_some(given.clearance);
        Ok(prism)
    };
    let rod = |given: &OrniRod| {
        let mut rod = Rod::new(given.ends.map(Into::into), given.radius);
        rod.clearance = given.has_clearance.then_some(given.clearance);
        rod
    };

    let ground = points(&layout.ground, Site::MAX_GROUND_POINTS, "ground")?;
    let obstacles = obstacles.iter().map(obstacle).collect::<Result<_>>()?;
    let mut site = Site::new(ground, obstacles, layout.clearance)?
        .with_prisms(prisms.iter().map(prism).collect::<Result<_>>()?)?
        .with_rods(rods.iter().map(rod).collect())?;
    if layout.has_ceiling {
        site = site.with_ceiling(layout.ceiling)?;
    }
    let wind: [f64; 3] = layout.wind.into();
    finite(&wind, "wind")?;
    let rows: Vec<_> = rows.iter().map(|at| [at.height, at.wind.x, at.wind.y, at.wind.z]).collect();
    match rows[..] {
        [] => Ok(site.with_wind_vector(wind)),
        _ if wind != [0.0; 3] => Err(SiteError::TwoWinds.into()),
        _ => Ok(site.with_wind_by_height(rows)?),
    }
}
