//! Tables as people save them give the same numbers, or a message that names the cause.

use std::f64::consts::PI;
use std::io::{Cursor, Read};

use orni_data::Table;
use proptest::prelude::*;

fn read(source: impl Read + Send + 'static) -> Result<Vec<(u64, [f64; 2])>, String> {
    let rows = || {
        let (mut table, mut rows) = (Table::new("t.csv", source, &["x", "goal_z"], &[])?, vec![]);
        while table.next_row()? {
            rows.push((table.line(), [table.number(0)?, table.number(1)?]));
        }
        Ok(rows)
    };
    rows().map_err(|error: orni_data::FileError| error.to_string())
}

#[test]
fn ordinary_forms_give_the_same_numbers_and_true_lines() {
    let forms: [(&[u8], [u64; 2]); 21] = [
        (b"x,goal_z\n1.5,-2\n3,4.25\n", [2, 3]),
        (b"\xef\xbb\xbf\"x\",goal_z\r\n1.5,-2\r\n3,4.25", [2, 3]),
        (b"x,goal_z\r1.5,-2\r\r3,4.25\r", [2, 4]),
        (b" X , Goal Z \n 1.5 , -2 \n  \n,\n3,425e-2\n\n", [2, 5]),
        (b"Trial \"3\n\nx;goal_z\n1,5;-2\n3;4,25\n", [4, 5]),
        (b"sep=;\nx;goalZ\n1.5;-2\n3;4.25\n", [3, 4]),
        (b"goal_z\tnote\tx\n-2\tcaf\xe9\t1,5\n4,25\t\t3\n", [2, 3]),
        (b"x,goal_z\n\"1,5\",-2\n3,\"4,25\"\n", [2, 3]),
        (b"x,note,goal_z\n1.5,\"two\r\n\r\nlines, \"\"quoted\"\"\",-2\n3,,4.25\n", [2, 5]),
        (b"# x,goal_z\n1.5,-2\n# then, later\n3,4.25\n", [2, 4]),
        (b",x,goal_z,\n0,1.5,-2,\n1,3,4.25,\n", [2, 3]),
        (b"x,goal_z\n1.5,-2,\n3,4.25,\n", [2, 3]),
        (b"x,goal_z\n1.5,-2\nx,goal_z\n3,4.25\n", [2, 4]),
        ("x;goal_z\n1,500;\u{2212}2\n3\u{a0};4,250\n".as_bytes(), [2, 3]),
        (b"x, \"goal_z\"\n1.5, \"-2\" \n \"3\",\t\"4.25\"\n", [2, 3]),
        (b"x,goal_z,note\n1.5,-2,a 6\" nail\n3,4.25,a 2\" nail\n", [2, 3]),
        (b"note,x,goal_z\n\"two\nlines\",1.5,-2\n,3,4.25\n", [2, 4]),
        (b"x,goal_z,note\n1.5,-2,\"wet,\ncold, dark, 3\"\n3,4.25,\n", [2, 4]),
        (b"x [mm],Goal Z (m)\n1500,-2\n3000,4.25\n", [2, 3]),
        (b"x_cm,goal_z\n150,-2\nx,goal_z / mm\n3,4250\n", [2, 4]),
        (b"x (ft),x,goal_z,x_error\n4.9,1.5,-2,0\n9.8,3,4.25,0\n", [2, 3]),
    ];
    for (text, [first, second]) in forms {
        let expected = vec![(first, [1.5, -2.0]), (second, [3.0, 4.25])];
        assert_eq!(read(text), Ok(expected), "{}", text.escape_ascii());
    }
}

#[test]
fn doubtful_forms_name_the_line_and_cause() {
    let forms = [
        ("", "t.csv: no header names the columns x, goal_z"),
        ("title\nx,goal\n1,2\n", "t.csv, line 2: the header lacks goal_z"),
        (
            "x,goal_z (yd)\n",
            "t.csv, line 1: goal_z is a length, so its unit \"yd\" must be one of m,",
        ),
        ("x [deg],goal_z\n", "t.csv, line 1: x is a length, so its unit \"deg\" must be one of m,"),
        ("x (m),x (mm),goal_z\n", "t.csv, line 1: the header has the column x twice"),
        ("x (km),goal_z\n1e308,0\n", "t.csv, line 2: x is \"1e308\", but must be a number"),
        ("x,goal_z\n1,\"6\"0\n", "t.csv, line 2: text follows a closing quotation mark"),
        (
            "n,x,goal_z\n\"a,1,2\n\"b,3,4\n",
            "t.csv, line 2: a quotation mark is opened and not closed",
        ),
        (
            "x,goal_z,n\n1,2,\"a\n3,4,b\n5,6,\"c\n",
            "t.csv, line 2: a quotation mark is opened and not",
        ),
        (
            "x,goal_z,n\n1,2,a\n3,4,\"\n5,6,\"\n",
            "t.csv, line 3: a quotation mark is opened and not",
        ),
        ("1,2\nx,goal_z\n3,4\n", "t.csv, line 1: this data is above the header, on line 2"),
        ("x,goal_z,X\n1,2,3\n", "t.csv, line 1: the header has the column x twice"),
        ("x,goal_z\n1,5,2\n", "t.csv, line 2: the header has 2 cells, but the row has 3"),
        ("x,goal_z,note\n1,2,\n1,5,2,\n", "t.csv, line 3: the row has 4 cells, unlike"),
        ("x,goal_z,note\n1,2\n", "t.csv, line 2: the header has 3 cells, but the row has 2"),
        ("x,goal_z\n\"1,234\",2\n", "t.csv, line 2: x is \"1,234\", but must be written without"),
        (
            "x;goal_z\n1.234;2,5\n",
            "t.csv, line 2: x is \"1.234\", but must be a number with a decimal comma",
        ),
        (
            "x;goal_z\n1;0.5\n1,234;2\n",
            "t.csv, line 3: x is \"1,234\", but must be a number with a decimal point",
        ),
        ("x,goal_z\n#N/A,2\n", "t.csv, line 2: x is \"#N/A\", but must be a number"),
        ("x,goal_z\n#N/A,#N/A\n", "t.csv, line 2: x is \"#N/A\", but must be a number"),
        ("x,goal_z\n1,NaN\n", "t.csv, line 2: goal_z is \"NaN\""),
        ("x,goal_z\n1,\n", "t.csv, line 2: goal_z is empty"),
        ("x,goal_z\n1,\"2\n", "t.csv, line 2: a quotation mark is opened and never closed"),
    ];
    for (text, expected) in forms {
        let message = read(text.as_bytes()).unwrap_err();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn units_are_converted_to_si() {
    let columns = [
        ("pitch", "Pitch (deg)", "180", PI),
        ("pitch_rate", "pitch_rate [°/s]", "-90", -PI / 2.0),
        ("wind_x", "WIND X (KM/H)", "36", 10.0),
        ("duration", "duration_ms", "250", 0.25),
        ("frequency", "frequency (rpm)", "240", 4.0),
        ("max_energy", "max energy (Wh)", "0.5", 1800.0),
        ("rope", "rope (ft)", "10", 3.048),
    ];
    for (name, header, cell, expected) in columns {
        let text = Cursor::new(format!("{header}\n{cell}\n"));
        let mut table = Table::new("t.csv", text, &[name], &[]).unwrap();
        assert!(table.next_row().unwrap());
        assert_eq!(table.number(0).unwrap(), expected, "{header}");
    }
}

#[test]
fn utf_16_reads_as_utf_8_does() {
    let text = "\u{feff}x\tgoal_z\r\n1.5\t\u{2212}2\r\n";
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<u8> = text.encode_utf16().flat_map(order).collect();
        assert_eq!(read(Cursor::new(bytes)), Ok(vec![(2, [1.5, -2.0])]));
    }
}

#[test]
fn an_endless_line_is_refused() {
    assert!(read(std::io::repeat(b'7')).unwrap_err().contains("longer than the limit"));
}

proptest! {
    #[test]
    fn a_quoted_note_comes_back_whole(note in "[a-c,;\" \n]{0,20}") {
        let text = format!("x,note,z\n1,\"{}\",2\n", note.replace('"', "\"\""));
        let mut table = Table::new("t.csv", Cursor::new(text), &["x", "note", "z"], &[]).unwrap();
        // A note whose lines could each be a row is refused.
        prop_assume!(table.next_row().is_ok());
        prop_assert_eq!((&*table.text(1), &*table.text(2)), (note.trim(), "2"));
    }

    #[test]
    fn any_text_gives_finite_numbers_or_an_error(body in "[-0-9e.,;\t\"# \r\n\u{feff}]{0,40}") {
        let rows = read(Cursor::new(format!("x,goal_z\n{body}"))).unwrap_or_default();
        prop_assert!(rows.iter().flat_map(|row| row.1).all(f64::is_finite));
    }
}
