//! The import of the public OSPA files.

use std::fmt::Write;

use approx::assert_abs_diff_eq;
use orni_data::{FileError, Normaliser, OspaImport};
use orni_dynamics::{FlightModel, Maneuver, State, Vehicle};

const TIME_UNIT: f64 = 0.03171124187154174;
const FULL: f64 = 1050.0 * 0.03 * TIME_UNIT;
const FLOWN: [Maneuver; 3] =
    [Maneuver::glide(-0.05, FULL), Maneuver::flap(-0.02, 4.0, FULL), Maneuver::glide(-0.08, 0.4)];

fn model() -> FlightModel {
    FlightModel::new(Vehicle::default()).unwrap()
}

/// The rows of one flight in the authors' units, with actions that leave or that arrive.
fn rows(flight: usize, leaving: bool) -> Vec<String> {
    let mut state = State::level(6.0);
    let mut rows = vec![String::new(); 4];
    for (index, row) in rows.iter_mut().enumerate() {
        let stored = State { pitch_rate: state.pitch_rate * TIME_UNIT, ..state }.to_array();
        let action = FLOWN.get(if leaving { index } else { index.saturating_sub(1) });
        let action = action.map_or(vec![], |m| vec![m.tail, m.frequency * TIME_UNIT]);
        let goal = [20, -2, 0, 0, 0, 0];
        write!(row, "{flight},{index},\"{stored:?}\",\"{goal:?}\",\"{action:?}\",31.53455812")
            .unwrap();
        state = FLOWN.get(index).map_or(state, |&next| model().fly(state, next).unwrap());
    }
    rows
}

fn import(rows: &[String], model: &FlightModel) -> Result<OspaImport, FileError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let header = "id_camino,id_in_seq,current_state,goal_state,out_action,timesteps";
    std::fs::write(&file, format!("{header}\n{}\n", rows.join("\n"))).unwrap();
    OspaImport::read(&file, model)
}

#[test]
fn both_conventions_in_any_order_give_the_flown_maneuvers() {
    let mut rows = [rows(0, true), rows(1, false)].concat();
    rows.swap(1, 6);
    let import = import(&rows, &model()).unwrap();
    assert_eq!((import.dataset.len(), import.cut_steps, import.inexact_steps), (2, 2, 0));
    for flight in import.dataset.iter() {
        for (found, flown) in flight.maneuvers().iter().zip(FLOWN) {
            assert_eq!((found.tail, found.frequency), (flown.tail, flown.frequency));
            assert_abs_diff_eq!(found.duration, flown.duration, epsilon = 1e-5);
        }
    }
}

#[test]
fn missing_rows_and_other_vehicles_are_errors() {
    let mut gapped = rows(0, true);
    gapped.remove(1);
    let message = import(&gapped, &model()).unwrap_err().to_string();
    assert!(message.ends_with("line 3: flight 0 has id_in_seq 1 nowhere"), "{message}");

    let mut heavy = Vehicle::default();
    heavy.mass *= 1.4;
    let error = import(&rows(0, true), &FlightModel::new(heavy).unwrap()).unwrap_err();
    assert!(error.to_string().contains("another vehicle"), "{error}");
}

fn published(name: &str) -> Result<OspaImport, FileError> {
    OspaImport::read(format!("../../shared/data/ospa/OSPA_{name}_data.csv"), &model())
}

#[test]
#[ignore = "needs the published files in ../shared"]
fn the_training_file_has_its_known_figures() {
    let OspaImport { dataset, worst_replay, .. } = published("training").unwrap();
    assert_eq!((dataset.len(), dataset.state_count()), (240, 2078));
    assert!(worst_replay < 1e-3, "{worst_replay}");
    let maneuvers = dataset.iter().flat_map(|flight| flight.maneuvers());
    let energy: f64 = maneuvers.map(|&maneuver| dataset.vehicle().energy(maneuver)).sum();
    assert_abs_diff_eq!(energy / 240.0, 37.14, epsilon = 0.005);
    assert_abs_diff_eq!(
        dataset.iter().map(|f| f.miss()).sum::<f64>() / 240.0,
        0.719,
        epsilon = 5e-4
    );

    let golden = std::fs::read("../../shared/golden/thesis_decoder.json").unwrap();
    let golden: serde_json::Value = serde_json::from_slice(&golden).unwrap();
    let mut scales = Normaliser::fit(dataset.iter()).scales();
    scales[5] *= TIME_UNIT;
    for (index, scale) in scales.into_iter().enumerate() {
        assert_abs_diff_eq!(scale, golden["sigmas"][index].as_f64().unwrap(), epsilon = 1e-6);
    }
}

#[test]
#[ignore = "needs the published files in ../shared"]
fn the_landing_file_replays_and_the_perching_file_is_refused() {
    let landing = published("landing").unwrap();
    assert_eq!(landing.dataset.len(), 417);
    assert!(landing.inexact_steps <= 2, "{} {}", landing.inexact_steps, landing.worst_replay);
    assert_eq!(published("perching").unwrap_err().line, Some(2));
}
