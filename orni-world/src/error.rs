//! The limits of a site, and the refusal of one that is past them.

use orni_math::OutOfRange;

/// The greatest size of any coordinate (m). Positions there still resolve 15 nm.
pub const MAX_COORDINATE: f64 = 1e8;
pub(crate) const MAX_CORNERS: usize = 1_000;
/// The greatest clearance, and the greatest radius of a rod (m).
const MAX_MARGIN: f64 = 1_000.0;

/// Why a site is refused. Indices count from 0, and messages from 1.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SiteError {
    /// A number is outside its range.
    #[error(transparent)]
    OutOfRange(#[from] OutOfRange),
    /// The ground's point at this index is behind the one before it.
    #[error("ground point {} is behind the one before it; list the points in order of x", .0 + 1)]
    GroundOutOfOrder(usize),
    /// An obstacle is not a polygon of a supported size.
    #[error("obstacle {} has {corners} corners, but must have from 3 to {MAX_CORNERS}", index + 1)]
    ObstacleSize {
        /// Its place in the list.
        index: usize,
        /// Its number of corners.
        corners: usize,
    },
    /// A prism's footprint is not a polygon of a supported size.
    #[error("prism {} has {corners} corners, but must have from 3 to {MAX_CORNERS}", index + 1)]
    FootprintSize {
        /// Its place in the list.
        index: usize,
        /// Its number of corners.
        corners: usize,
    },
    /// The prism at this index has its top below its bottom.
    #[error("prism {} has its top below its bottom; give its heights as [low, high]", .0 + 1)]
    HeightsOutOfOrder(usize),
    /// The wind's row at this index is not above the one before it.
    #[error("row {} of wind_by_height is not above the one before it; list the rows upwards", .0 + 1)]
    WindOutOfOrder(usize),
    /// The wind's row at this index holds a number that is not finite.
    #[error("row {} of wind_by_height has a number that is not finite", .0 + 1)]
    WindNotFinite(usize),
    /// A stored wind has this many numbers, and not 2 or 3.
    #[error("wind must be [x, z] or [x, y, z], but its length is {0}")]
    WindSize(usize),
    /// A stored site has both a uniform wind and a profile.
    #[error("the site has both wind and wind_by_height; give only one")]
    TwoWinds,
}

pub(crate) fn check_count(field: &'static str, count: usize, most: usize) -> Result<(), SiteError> {
    Ok(OutOfRange::check(field, count as f64, [0.0, most as f64], "in all")?)
}

pub(crate) fn check_margin(field: &'static str, margin: f64) -> Result<(), SiteError> {
    Ok(OutOfRange::check(field, margin, [0.0, MAX_MARGIN], "m")?)
}

pub(crate) fn check_coordinates(field: &'static str, values: &[f64]) -> Result<(), SiteError> {
    let check = |&value| OutOfRange::check(field, value, [-MAX_COORDINATE, MAX_COORDINATE], "m");
    Ok(values.iter().try_for_each(check)?)
}

pub(crate) fn is_polygon(corners: usize) -> bool {
    (3..=MAX_CORNERS).contains(&corners)
}
