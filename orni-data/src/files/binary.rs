//! The binary form of a data set: a head record, then records of flights. Each is checked before
//! it is decoded, and only one is in memory beside the data set.

use std::io::{self, Read, Write};

use orni_dynamics::{Maneuver, State};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::FileCause;
use crate::container::{self, FormatError, HEADER_BYTES, Header, Kind, StoredVehicle};
use crate::{Dataset, Trajectory};

/// A record is closed once it has this many states.
const RECORD_STATES: usize = 4096;

#[derive(Serialize, Deserialize)]
struct StoredHead {
    vehicle: StoredVehicle,
    flights: u32,
    states: u32,
}

#[derive(Serialize, Deserialize)]
struct StoredFlight {
    goal: [f64; 6],
    states: Vec<[f64; 6]>,
    /// Tail, frequency and duration.
    maneuvers: Vec<[f64; 3]>,
}

impl From<Trajectory<'_>> for StoredFlight {
    fn from(flight: Trajectory<'_>) -> Self {
        Self {
            goal: flight.goal().to_array(),
            states: flight.states().iter().map(|state| state.to_array()).collect(),
            maneuvers: flight
                .maneuvers()
                .iter()
                .map(|m| [m.tail, m.frequency, m.duration])
                .collect(),
        }
    }
}

impl Dataset {
    /// Writes the binary form to a stream.
    pub fn write_to(&self, mut stream: impl Write) -> io::Result<()> {
        let (flights, states) = (self.len() as u32, self.state_count() as u32);
        write_record(
            &mut stream,
            &StoredHead { vehicle: (*self.vehicle()).into(), flights, states },
        )?;
        let (mut record, mut states) = (Vec::new(), 0);
        for (index, flight) in self.iter().enumerate() {
            record.push(StoredFlight::from(flight));
            states += flight.states().len();
            if states >= RECORD_STATES || index + 1 == self.len() {
                write_record(&mut stream, &record)?;
                record.clear();
                states = 0;
            }
        }
        Ok(())
    }

    /// Reads the binary form from a stream, to its end.
    pub fn read_from(mut stream: impl Read) -> Result<Self, FileCause> {
        let mut buffer = Vec::new();
        let head: StoredHead = read_record(&mut stream, &mut buffer)?;
        let (flights, states) = (head.flights as usize, head.states as usize);
        let mut dataset = Self::new(head.vehicle.to_vehicle()?);
        dataset.reserve(flights, states)?;
        while dataset.len() < flights {
            let record: Vec<StoredFlight> = match read_record(&mut stream, &mut buffer) {
                Err(FileCause::Format(FormatError::NotOrni)) => Err(FormatError::Truncated)?,
                other => other?,
            };
            for flight in record {
                let states: Vec<_> = flight.states.into_iter().map(State::from_array).collect();
                let maneuver =
                    |[tail, frequency, duration]: [f64; 3]| Maneuver { tail, frequency, duration };
                let maneuvers: Vec<_> = flight.maneuvers.into_iter().map(maneuver).collect();
                dataset.push(State::from_array(flight.goal), &states, &maneuvers)?;
            }
        }
        if (dataset.len(), dataset.state_count()) != (flights, states) {
            Err(FormatError::Invalid("its flights do not add up to its stated size"))?;
        }
        match stream.take(1).read_to_end(&mut buffer)? {
            0 => Ok(dataset),
            _ => Err(FormatError::TrailingBytes.into()),
        }
    }
}

fn write_record(stream: &mut impl Write, content: &impl Serialize) -> io::Result<()> {
    stream.write_all(&container::encode(Kind::Dataset, content).map_err(io::Error::other)?)
}

fn read_record<T: DeserializeOwned>(
    stream: &mut impl Read,
    buffer: &mut Vec<u8>,
) -> Result<T, FileCause> {
    buffer.clear();
    stream.take(HEADER_BYTES as u64).read_to_end(buffer)?;
    stream.take(Header::parse(buffer)?.length as u64).read_to_end(buffer)?;
    Ok(container::decode(Kind::Dataset, buffer)?)
}
