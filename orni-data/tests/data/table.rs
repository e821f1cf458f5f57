//! Tables as people save them give the same numbers, or a message that names the cause.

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
    let forms: [(&[u8], [u64; 2]); 14] = [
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
        ("x\0,\0", "t.csv: this is not UTF-8"),
        ("title\nx,goal_z (ft)\n1,2\n", "t.csv, line 2: the header lacks goal_z"),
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
        ("x,goal_z\n1,\"2\n3,4\n", "t.csv, line 2: a quotation mark is opened and never closed"),
    ];
    for (text, expected) in forms {
        let message = read(text.as_bytes()).unwrap_err();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn an_endless_line_is_refused() {
    assert!(read(std::io::repeat(b'7')).unwrap_err().contains("longer than the limit"));
}

proptest! {
    #[test]
    fn any_text_gives_finite_numbers_or_an_error(body in "[-0-9e.,;\t\"# \r\n\u{feff}]{0,40}") {
        let rows = read(Cursor::new(format!("x,goal_z\n{body}"))).unwrap_or_default();
        prop_assert!(rows.iter().flat_map(|row| row.1).all(f64::is_finite));
    }
}
