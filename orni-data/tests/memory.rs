//! What reading takes in memory.
#![cfg(feature = "files")]

use allocation_counter::measure;
use orni_data::Table;
use orni_data::container::{Kind, decode, encode};

#[test]
fn decoding_allocates_one_copy_of_the_weights() {
    let record = encode(Kind::Proposer, &vec![0.25f32; 12_500]).unwrap();
    let used = measure(|| drop(decode::<Vec<f32>>(Kind::Proposer, &record).unwrap()));
    assert_eq!(used.bytes_total, 50_000);
}

#[test]
fn a_table_streams_in_constant_memory() {
    let peak = |rows: usize| {
        let text = std::io::Cursor::new(format!("x;z\n{}", "1,5;2\n".repeat(rows)));
        let mut table = Table::new("t.csv", text, &["x", "z"], &[]).unwrap();
        let read = || {
            while table.next_row().unwrap() {
                assert_eq!(table.number(0).unwrap(), 1.5);
            }
        };
        measure(read).bytes_max
    };
    assert_eq!(peak(10), peak(10_000));
}
