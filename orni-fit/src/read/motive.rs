//! The CSV that OptiTrack's Motive exports.
//!
//! Its first line holds settings, as names and values in turn. Then each column has its type
//! (`Rigid Body`), its body's name, its quantity (`Rotation` or `Position`) and its axis, on lines
//! of their own. Up is y. A body is all zeros until it is first seen, and then keeps its last
//! pose, or is empty, whenever it is lost.

use std::path::Path;

use orni_data::{FileError, Table};

use super::axes::Axis;
use super::csv::{number_or_nan, refuse_mapped};
use super::mapping::Mapping;
use crate::log::{Channel, Log};
use crate::rotation::Rotation;

/// The header is within this many lines of the top.
pub(super) const HEADER_LINES: usize = 16;

/// The first lines of an export.
pub(super) struct Header(Vec<Vec<String>>);

fn cell(row: &[String], place: usize) -> &str {
    row.get(place).map_or("", String::as_str)
}

impl Header {
    pub(super) fn find(lines: Vec<Vec<String>>) -> Option<Self> {
        lines.iter().any(|row| cell(row, 0) == "Format Version").then_some(Self(lines))
    }

    /// The index of the row that has `text` in `place`.
    fn row(&self, place: usize, text: &str) -> Result<usize, String> {
        let found = self.0.iter().position(|row| cell(row, place) == text);
        found.ok_or_else(|| format!("this Motive export has no {text:?} row in its header"))
    }

    fn setting(&self, name: &str) -> Result<&str, String> {
        let settings = &self.0[self.row(0, "Format Version")?];
        let place = settings.iter().rposition(|cell| cell == name);
        let place = place.ok_or_else(|| format!("this Motive export does not give its {name}"))?;
        Ok(cell(settings, place + 1))
    }

    fn layout(&self, wanted: Option<&str>) -> Result<Layout, String> {
        let metres = match self.setting("Length Units")? {
            "Meters" => 1.0,
            "Centimeters" => 1e-2,
            "Millimeters" => 1e-3,
            other => return Err(format!("the Length Units {other:?} are unknown")),
        };
        let rotation: &[&str] = match self.setting("Rotation Type")? {
            "Quaternion" => &["W", "X", "Y", "Z"],
            "XYZ" => &["X", "Y", "Z"],
            other => {
                return Err(format!("the Rotation Type is {other:?}; export as Quaternion or XYZ"));
            }
        };
        let last = self.row(0, "Frame")?;
        let rows = [self.row(1, "Type")?, self.row(1, "Name")?, last.saturating_sub(1), last];
        let column = |place| rows.map(|row| cell(&self.0[row], place));
        let places = 0..self.0[last].len();

        let mut bodies: Vec<_> =
            places.clone().map(column).filter(|c| c[0] == "Rigid Body").map(|c| c[1]).collect();
        bodies.dedup();
        let body = match (wanted, &bodies[..]) {
            (_, []) => return Err("this Motive export has no rigid body".to_owned()),
            (None, [only]) => *only,
            (Some(name), _) if bodies.contains(&name) => name,
            _ => return Err(format!("the mapping's body must be one of {bodies:?}")),
        };
        let parts = ["X", "Y", "Z"].map(|axis| ("Position", axis)).into_iter();
        let mut columns = vec![("Time".to_owned(), 1)];
        for (quantity, axis) in parts.chain(rotation.iter().map(|&axis| ("Rotation", axis))) {
            let place =
                places.clone().find(|&place| column(place) == ["Rigid Body", body, quantity, axis]);
            let name = format!("{quantity} {axis}");
            let place = place.ok_or_else(|| format!("the body {body:?} has no {name}"))?;
            columns.push((name, place));
        }
        Ok(Layout { line: last as u64 + 1, metres, columns })
    }
}

struct Layout {
    /// The header's last line.
    line: u64,
    /// The size of the unit of length.
    metres: f64,
    /// The names and places of the time, the position, and three angles or a quaternion.
    columns: Vec<(String, usize)>,
}

pub(super) fn read(
    path: &Path,
    header: &Header,
    mapping: &Mapping,
    channels: &[Channel],
    log: &mut Log,
) -> Result<(), FileError> {
    let fail = |cause| FileError::new(path, cause);
    mapping.refuse_pose_channels("a Motive export").map_err(fail)?;
    refuse_mapped(mapping, channels.iter().copied()).map_err(fail)?;
    let layout = header.layout(mapping.body.as_deref()).map_err(fail)?;
    let frame = mapping.axes.frame(Axis::Y).map_err(fail)?;
    let columns: Vec<_> = layout.columns.iter().map(|(name, place)| (&**name, *place)).collect();
    let mut table = Table::open_by_place(path, layout.line, &columns)?;
    while table.next_row()? {
        let number = |column| number_or_nan(&table, column);
        let position = [number(1)?, number(2)?, number(3)?].map(|length| length * layout.metres);
        let rotation = match columns.len() {
            7 => Some(Rotation::from_intrinsic_xyz(
                [number(4)?, number(5)?, number(6)?].map(f64::to_radians),
            )),
            _ => Rotation::from_quaternion([number(4)?, number(5)?, number(6)?, number(7)?]),
        };
        let pose =
            frame.pose(table.number(0)?, position, rotation.filter(|_| position != [0.0; 3]));
        log.push_pose(pose).map_err(|error| table.error(error.to_string()))?;
    }
    Ok(())
}
