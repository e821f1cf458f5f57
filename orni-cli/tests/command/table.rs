use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::support::{Folder, HEADER, Ran, number, problems};

const DEGREES: &str = "0,0,4.3,0,20,0,60,-20\n";

#[test]
fn plans_come_in_order_and_do_not_depend_on_the_threads() {
    let folder = Folder::new().with("p.csv", problems(150));
    let [one, many] = [1, 5].map(|threads| {
        folder.run(&format!("plan --problems p.csv --json --threads {threads}"), 0).plans()
    });
    assert_eq!(one.len(), 150);
    assert_eq!(one, many);
    for (row, plan) in (0..).zip(&one) {
        assert!((number(&plan["end"]["x"]) - f64::from(50 + row % 23)).abs() < 0.05);
    }
}

#[test]
fn one_row_not_reached_gives_1_after_every_row() {
    let folder =
        Folder::new().with("p.csv", format!("{HEADER}0,0,4.3,0,0,0,-5,0\n0,0,4.3,0,0,0,60,-20\n"));
    let plans = folder.run("plan --problems p.csv --json", 1).plans();
    assert_eq!([&plans[0]["status"], &plans[1]["status"]], ["not_found", "reached"]);
    assert!(folder.run("plan --problems p.csv", 1).stdout.contains("1 of 2 problems"));
}

#[test]
fn a_bad_row_in_a_file_stops_the_run_before_it_starts() {
    let folder = Folder::new().with("p.csv", problems(3) + DEGREES).with("empty.csv", HEADER);
    folder.refuse("plan --problems p.csv --json", "p.csv, line 5: start pitch is 20");
    folder.refuse("plan --problems empty.csv --json", "no rows");
}

#[test]
fn a_pipe_is_answered_row_by_row_up_to_a_bad_one() {
    let folder = Folder::new();
    let mut command = folder.command("plan --problems - --json --threads 2");
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    input.write_all(HEADER.as_bytes()).unwrap();
    for _ in 0..3 {
        input.write_all(b"0,0,4.3,0,0,0,60,-20\n").unwrap();
        assert!(answers.next().unwrap().unwrap().starts_with(r#"{"status":"reached""#));
    }
    input.write_all(DEGREES.as_bytes()).unwrap();
    assert!(answers.next().is_none());
    let ran = Ran::from(child.wait_with_output().unwrap());
    assert!(
        ran.status == Some(2) && ran.stderr.contains("standard input, line 5"),
        "{}",
        ran.stderr
    );
}
