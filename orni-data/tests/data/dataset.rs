//! Data sets, their preprocessing and their files.

use std::{fs, io};

use orni_data::container::{self, FormatError, Kind};
use orni_data::{Dataset, DatasetError, Normaliser, Split, write_atomically};
use orni_dynamics::{Maneuver, State, Vehicle};
use proptest::prelude::*;

/// Flight `n` has `n % 4` maneuvers. No flight has any pitch rate.
fn sample(flights: usize) -> Dataset {
    let mut dataset = Dataset::new(Vehicle::default());
    for n in 0..flights {
        let state =
            |i| State::level(6.0 + i as f64 / 3.0).at(7.0 * i as f64, -0.1 * (i * n) as f64);
        let states: Vec<_> = (0..=n % 4).map(state).collect();
        let maneuvers = vec![Maneuver::flap(-0.03, 4.5, 1.0); n % 4];
        dataset
            .push(State { pitch: 0.5, ..State::default() }.at(30.0, -2.0), &states, &maneuvers)
            .unwrap();
    }
    dataset
}

fn bytes(dataset: &Dataset) -> Vec<u8> {
    let mut bytes = Vec::new();
    dataset.write_to(&mut bytes).unwrap();
    bytes
}

#[test]
fn a_bad_flight_is_refused_and_changes_nothing() {
    let (mut dataset, level) = (sample(3), State::level(5.0));
    assert!(matches!(dataset.push(level, &[], &[]), Err(DatasetError::Lengths { .. })));
    let degrees = dataset.push(level, &[State { pitch: 20.0, ..level }], &[]).unwrap_err();
    assert_eq!(degrees.to_string(), "pitch is 20, but must be from -6.3 to 6.3 rad");
    assert!(dataset.push(level.at(f64::NAN, 0.0), &[level], &[]).is_err());
    assert_eq!(dataset, sample(3));
}

#[test]
fn preprocessing_scales_appends_the_goal_pads_and_truncates() {
    let dataset = sample(4);
    let normaliser = Normaliser::fit(dataset.iter());
    assert_eq!(normaliser.scales()[5], 1.0);
    let ragged = normaliser.ragged(dataset.iter());
    assert_eq!(ragged.iter().map(|rows| rows.nrows()).collect::<Vec<_>>(), [2, 3, 4, 5]);
    let forward: ndarray::Array1<f32> = ragged.iter().flat_map(|r| r.column(0).to_vec()).collect();
    assert!((forward.std(1.0) - 1.0).abs() < 1e-6);
    assert!(ragged[3].row(4).iter().all(|&value| value == 0.0));

    let batch = normaliser.padded(dataset.iter(), 3);
    assert_eq!(batch.lengths, [2, 3, 3, 3]);
    assert_eq!((batch.values[[3, 2, 0]], batch.values[[0, 2, 0]]), (ragged[3][[2, 0]], 0.0));
}

#[test]
fn every_form_round_trips_exactly() {
    let folder = tempfile::tempdir().unwrap();
    for dataset in [sample(0), sample(5000)] {
        for name in ["flights.orni", "flights.CSV"] {
            let path = folder.path().join(name);
            dataset.save(&path).unwrap();
            assert!(Dataset::load(&path, Vehicle::default()).unwrap() == dataset, "{name}");
        }
    }
    let json = serde_json::to_string(&sample(5)).unwrap();
    assert_eq!(serde_json::from_str::<Dataset>(&json).unwrap(), sample(5));
}

#[test]
fn files_of_the_first_release_open() {
    for name in ["tests/formats/flights-v1.orni", "tests/formats/flights-v1.csv"] {
        assert_eq!(Dataset::load(name, Vehicle::default()).unwrap(), sample(4));
    }
}

#[test]
fn csv_rows_that_are_missing_or_out_of_order_are_errors() {
    let text = fs::read_to_string("tests/formats/flights-v1.csv").unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    for (dropped, blamed) in [(2, 3), (5, 6), (6, 6), (10, 10)] {
        let mut lines: Vec<_> = text.lines().collect();
        lines.remove(dropped);
        fs::write(&file, lines.join("\n")).unwrap();
        assert_eq!(Dataset::load_csv(&file, Vehicle::default()).unwrap_err().line, Some(blamed));
    }
}

#[test]
fn the_container_names_what_is_wrong() {
    let record = container::encode(Kind::Action, &7u32).unwrap();
    let read = |bytes: &[u8]| container::decode::<u32>(Kind::Action, bytes).unwrap_err();
    assert_eq!(read(b"x,z,u,w"), FormatError::NotOrni);
    assert_eq!(read(&record[..18]), FormatError::Truncated);
    assert_eq!(read(&[&record[..], b"\n"].concat()), FormatError::TrailingBytes);
    assert_eq!(
        read(&[&record[..6], &[2], &record[7..]].concat()),
        FormatError::Unknown { kind: 2, version: 2 }
    );
    assert_eq!(read(&[&record[..11], &[255], &record[12..]].concat()), FormatError::TooLarge);
    let wrong = Dataset::read_from(&record[..]).unwrap_err();
    assert_eq!(wrong.to_string(), "the file holds an action model, not a data set");
    // A length that lies, under a true checksum.
    let lie = container::encode(Kind::Action, &u64::MAX).unwrap();
    assert!(container::decode::<Vec<f32>>(Kind::Action, &lie).is_err());
    let huge = vec![[0u64; 32]; container::MAX_RECORD_BYTES / 256];
    assert_eq!(container::encode(Kind::Action, &huge), Err(FormatError::TooLarge));
}

#[test]
fn every_truncation_and_every_flipped_bit_is_refused() {
    let mut file = bytes(&sample(3));
    for at in 0..file.len() {
        assert!(Dataset::read_from(&file[..at]).is_err());
        for bit in 0..8 {
            file[at] ^= 1 << bit;
            assert!(Dataset::read_from(&file[..]).is_err());
            file[at] ^= 1 << bit;
        }
    }
    file.push(0);
    assert!(Dataset::read_from(&file[..]).is_err());
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    fs::write(&path, "old").unwrap();
    let failed = write_atomically(&path, |file| {
        file.write_all(&[0; 1 << 20])?;
        // A kill at this point would leave just what is there now.
        assert_eq!(fs::read(&path)?, b"old");
        Err(io::ErrorKind::StorageFull.into())
    });
    assert_eq!(failed.unwrap_err().path, path);
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
#[cfg(unix)]
fn a_write_keeps_links_permissions_and_open_streams() {
    use std::io::Read;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let (real, link) = (folder.path().join("real"), folder.path().join("link"));
    let set_mode = |mode| fs::set_permissions(&real, fs::Permissions::from_mode(mode)).unwrap();
    symlink("real", &link).unwrap();
    write_atomically(&link, |file| write!(file, "first")).unwrap();
    set_mode(0o640);
    write_atomically(&link, |file| write!(file, "second")).unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);

    let log = fs::File::options().append(true).open(&real).unwrap();
    write_atomically(format!("/dev/fd/{}", log.as_raw_fd()), |file| write!(file, "!")).unwrap();
    set_mode(0o440);
    assert!(write_atomically(&real, |file| write!(file, "third")).is_err());
    assert_eq!(fs::read(&real).unwrap(), b"second!");

    let ((mut reader, writer), mut piped) = (io::pipe().unwrap(), [0; 2]);
    write_atomically(format!("/dev/fd/{}", writer.as_raw_fd()), |file| write!(file, "ok")).unwrap();
    reader.read_exact(&mut piped).unwrap();
    assert_eq!(&piped, b"ok");
}

#[test]
fn splits_follow_their_seed() {
    let split = Split::random(240, 0.2, 1).unwrap();
    assert_eq!((split.training.len(), split.held_out.len()), (192, 48));
    assert_eq!(split, Split::random(240, 0.2, 1).unwrap());
    assert_ne!(split, Split::random(240, 0.2, 2).unwrap());
    let repeats: Vec<_> = Split::repeated_k_fold(50, 5, 2, 1).unwrap().collect();
    assert_ne!(repeats[0], repeats[5]);
    assert!(Split::k_fold(3, 5, 0).is_err() && Split::random(1, 0.2, 0).is_err());
    assert!(Split::random(10, 20.0, 0).is_err());
}

proptest! {
    #[test]
    fn folds_hold_out_each_item_once(folds in 2..12usize, spare in 0..40usize, seed: u64) {
        let (count, mut held_out) = (folds + spare, Vec::new());
        for split in Split::k_fold(count, folds, seed).unwrap() {
            prop_assert!(split.held_out.len().abs_diff(count / folds) <= 1);
            let mut all = [&split.training[..], &split.held_out].concat();
            all.sort_unstable();
            prop_assert!(all.into_iter().eq(0..count));
            held_out.extend(split.held_out);
        }
        held_out.sort_unstable();
        prop_assert!(held_out.into_iter().eq(0..count));
    }
}
