//! A site as it is stored: the `[site]` table of a scenario.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::{Prism, Rod, Site, SiteError};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SiteFields {
    #[serde(skip_serializing_if = "Option::is_none")]
    wind: Option<Vec<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    wind_by_height: Option<Vec<[f64; 4]>>,
    clearance: f64,
    ground: Vec<[f64; 2]>,
    obstacles: Vec<Vec<[f64; 2]>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ceiling: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    prisms: Vec<Prism>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rods: Vec<Rod>,
}

impl SiteFields {
    fn into_site(self) -> Result<Site, SiteError> {
        let mut site = Site::new(self.ground, self.obstacles, self.clearance)?
            .with_prisms(self.prisms)?
            .with_rods(self.rods)?;
        if let Some(z) = self.ceiling {
            site = site.with_ceiling(z)?;
        }
        match (self.wind.as_deref(), self.wind_by_height) {
            (Some(_), Some(_)) => Err(SiteError::TwoWinds),
            (Some(&[x, z]), None) => Ok(site.with_wind([x, z])),
            (Some(&[x, y, z]), None) => Ok(site.with_wind_vector([x, y, z])),
            (Some(wind), None) => Err(SiteError::WindSize(wind.len())),
            (None, rows) => site.with_wind_by_height(rows.unwrap_or_default()),
        }
    }
}

impl<'de> Deserialize<'de> for Site {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        SiteFields::deserialize(deserializer)?.into_site().map_err(serde::de::Error::custom)
    }
}

impl Serialize for Site {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (wind, rows) = (self.wind_vector(), self.wind_by_height());
        let wind = if wind[1] == 0.0 { self.wind().to_vec() } else { wind.to_vec() };
        let fields = SiteFields {
            wind: rows.is_empty().then_some(wind),
            wind_by_height: (!rows.is_empty()).then(|| rows.to_vec()),
            clearance: self.clearance(),
            ground: self.ground().to_vec(),
            obstacles: self.obstacles().to_vec(),
            ceiling: self.ceiling(),
            prisms: self.prisms().to_vec(),
            rods: self.rods().to_vec(),
        };
        fields.serialize(serializer)
    }
}
