//! The air and the solid things around a flight.

mod contact;
mod lookout;
mod terrain;

use alloc::sync::Arc;
use alloc::vec::Vec;

use orni_dynamics::Step;
use serde::{Deserialize, Serialize};

#[cfg(feature = "train")]
pub(crate) use contact::distance_to_segment;
pub(crate) use contact::{Contact, Point};
pub(crate) use lookout::Lookout;
pub(crate) use terrain::Terrain;

use crate::ProblemError;
use crate::problem::{MAX_COORDINATE, within};

/// No flight can be verified nearer to the clearance than just under a centimetre (m).
const ELBOW_ROOM: f64 = 0.009;

/// A constant wind, the ground, obstacles, and the clearance to keep from them. The default is
/// still air and empty space. Points are `[x, z]` in metres. Cloning is cheap.
///
/// ```
/// use orni_planner::Site;
///
/// let ground = vec![[0.0, 0.0], [80.0, 2.0]];
/// let wall = vec![[30.0, 0.0], [30.5, 0.0], [30.5, 6.0], [30.0, 6.0]];
/// let site = Site::new(ground, vec![wall], 0.2)?.with_wind([-1.0, 0.0]);
/// assert_eq!(site.distance([30.25, 7.0]), 1.0);
/// # Ok::<(), orni_planner::ProblemError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "SiteFields", into = "SiteFields")]
pub struct Site {
    wind: [f64; 2],
    clearance: f64,
    terrain: Option<Arc<Terrain>>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SiteFields {
    wind: [f64; 2],
    clearance: f64,
    ground: Vec<Point>,
    obstacles: Vec<Vec<Point>>,
}

impl Site {
    /// The most obstacles in a site.
    pub const MAX_OBSTACLES: usize = 100_000;
    /// The most corners of one obstacle.
    pub const MAX_CORNERS: usize = 1_000;
    /// The most points on the ground.
    pub const MAX_GROUND_POINTS: usize = 1_000_000;

    /// A site in still air. `ground` is a polyline in order of x, which continues level past both
    /// ends, or is empty for no ground. Each obstacle is a polygon. `clearance` is in metres.
    pub fn new(
        ground: Vec<[f64; 2]>,
        obstacles: Vec<Vec<[f64; 2]>>,
        clearance: f64,
    ) -> Result<Self, ProblemError> {
        within("clearance", clearance, [0.0, 1000.0], "m")?;
        let count = |field, count, most| within(field, count as f64, [0.0, most as f64], "in all");
        count("the number of obstacles", obstacles.len(), Self::MAX_OBSTACLES)?;
        count("the number of ground points", ground.len(), Self::MAX_GROUND_POINTS)?;
        for &value in ground.iter().chain(obstacles.iter().flatten()).flatten() {
            within("a coordinate of the site", value, [-MAX_COORDINATE, MAX_COORDINATE], "m")?;
        }
        if let Some(index) = ground.windows(2).position(|pair| pair[1][0] < pair[0][0]) {
            return Err(ProblemError::GroundOutOfOrder(index + 1));
        }
        let mut sizes = obstacles.iter().map(Vec::len).enumerate();
        if let Some((index, corners)) = sizes.find(|(_, n)| !(3..=Self::MAX_CORNERS).contains(n)) {
            return Err(ProblemError::ObstacleSize { index, corners });
        }
        let solid = !(ground.is_empty() && obstacles.is_empty());
        let terrain = solid.then(|| Arc::new(Terrain::new(ground, obstacles)));
        Ok(Self { wind: [0.0; 2], clearance, terrain })
    }

    /// Sets the wind, forward and up (m/s).
    #[must_use]
    pub fn with_wind(self, wind: [f64; 2]) -> Self {
        Self { wind, ..self }
    }

    /// The wind, forward and up (m/s).
    pub fn wind(&self) -> [f64; 2] {
        self.wind
    }

    /// The least distance that a flight keeps from the ground and every obstacle (m).
    pub fn clearance(&self) -> f64 {
        self.clearance
    }

    /// The ground's polyline; empty if there is no ground.
    pub fn ground(&self) -> &[[f64; 2]] {
        self.terrain().map_or(&[], Terrain::ground)
    }

    /// The obstacles' polygons.
    pub fn obstacles(&self) -> &[Vec<[f64; 2]>] {
        self.terrain().map_or(&[], Terrain::obstacles)
    }

    /// The distance from `point` to the nearest surface (m): negative inside the ground or an
    /// obstacle, and infinite in empty space.
    pub fn distance(&self, point: [f64; 2]) -> f64 {
        self.terrain().map_or(f64::INFINITY, |solid| solid.distance(point, point, f64::INFINITY))
    }

    pub(crate) fn terrain(&self) -> Option<&Terrain> {
        self.terrain.as_deref()
    }

    pub(crate) fn without_clearance(self) -> Self {
        Self { clearance: 0.0, ..self }
    }

    /// How far beyond the clearance the chord of `step` keeps, up to 1 m; negative if inside it.
    pub(crate) fn room(&self, step: &Step) -> f64 {
        let [a, b] = [step.from, step.to].map(|motion| [motion.x, motion.z]);
        self.terrain()
            .map_or(1.0, |solid| solid.distance(a, b, self.clearance + 1.0) - self.clearance)
    }

    /// Checks that somewhere within `slack` of `point` may be flown through.
    pub(crate) fn check_point(
        &self,
        name: &'static str,
        point: Point,
        slack: f64,
    ) -> Result<(), ProblemError> {
        let Some(terrain) = self.terrain() else { return Ok(()) };
        let (clearance, distance) =
            (self.clearance, terrain.distance(point, point, self.clearance + ELBOW_ROOM));
        if distance + slack >= clearance + ELBOW_ROOM {
            Ok(())
        } else if distance < 0.0 {
            Err(ProblemError::Buried(name))
        } else {
            Err(ProblemError::TooClose { point: name, distance, clearance })
        }
    }
}

impl TryFrom<SiteFields> for Site {
    type Error = ProblemError;

    fn try_from(fields: SiteFields) -> Result<Self, ProblemError> {
        Ok(Self::new(fields.ground, fields.obstacles, fields.clearance)?.with_wind(fields.wind))
    }
}

impl From<Site> for SiteFields {
    fn from(site: Site) -> Self {
        let (ground, obstacles) = (site.ground().to_vec(), site.obstacles().to_vec());
        Self { wind: site.wind, clearance: site.clearance, ground, obstacles }
    }
}
