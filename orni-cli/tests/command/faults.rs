use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{Folder, Ran, SCENARIO, problems};

#[test]
fn an_unwritable_output_is_found_before_the_work() {
    // Any of these would take minutes.
    let folder = Folder::new().with("s.toml", SCENARIO);
    folder.refuse("generate -n 1000000 -o nowhere/d.orni", "nowhere/d.orni");
    folder.refuse("train proposer -o .", ".: ");
    folder.refuse("train decoder -n 1000000 -o m.orni --plot nowhere/l.svg", "nowhere/l.svg");
    folder.refuse("simulate s.toml --runs 1000000 --plot nowhere/f.svg", "nowhere/f.svg");
    assert_eq!(folder.file_count(), 1);
}

#[test]
fn an_output_never_replaces_an_input_or_another_output() {
    let folder = Folder::new().with("s.toml", SCENARIO);
    folder.refuse("plan s.toml --setpoints ./s.toml", "another name");
    folder.refuse("import s.toml -o s.toml", "another name");
    folder.refuse("train decoder -o m --plot ./m", "another name");
    assert_eq!(folder.read("s.toml"), SCENARIO);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::new().with("p.csv", problems(20_000));
    let mut command = folder.command("plan --problems p.csv --json");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let ran = Ran::from(child.wait_with_output().unwrap());
    assert_eq!((ran.status, &*ran.stderr), (Some(0), ""));
}

#[cfg(target_os = "linux")]
mod linux {
    use std::fs::{self, File};
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Child, Command};
    use std::thread::sleep;
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_full_standard_output_is_an_error() {
        let (folder, full) = (Folder::new(), File::create("/dev/full").unwrap());
        let ran = Ran::from(folder.command("plan --to 60,-20").stdout(full).output().unwrap());
        assert!(ran.status == Some(2) && ran.stderr.contains("standard output"));
    }

    #[test]
    fn a_write_that_fails_or_is_killed_halfway_leaves_the_old_file() {
        // Past the limit on file size, a process is killed unless it ignores the signal.
        for (trap, status) in [("trap '' XFSZ", Some(2)), (":", None)] {
            let folder = Folder::new().with("p.svg", "old");
            let script = format!("{trap}; ulimit -c 0; ulimit -f 4; exec \"$@\"");
            let mut shell = Command::new("sh");
            shell.args(["-c", &script, "sh", env!("CARGO_BIN_EXE_orni")]);
            shell.args(["plan", "--to", "60,-20", "--plot"]).arg(folder.path("p.svg"));
            assert_eq!(shell.output().unwrap().status.code(), status);
            assert_eq!(folder.read("p.svg"), "old");
        }
    }

    fn interrupt_when(child: &mut Child, ready: impl Fn(u32) -> bool) {
        while !ready(child.id()) {
            assert!(child.try_wait().unwrap().is_none());
            sleep(Duration::from_millis(1));
        }
        Command::new("sh").args(["-c", "kill -INT $0", &child.id().to_string()]).status().unwrap();
    }

    /// A process's time in user mode, in hundredths of a second: field 14 in proc_pid_stat(5).
    fn processor_ticks(id: u32) -> u64 {
        let stat = fs::read_to_string(format!("/proc/{id}/stat")).unwrap();
        stat.split(' ').nth(13).unwrap().parse().unwrap()
    }

    #[test]
    fn an_interrupt_during_a_write_leaves_only_the_old_file() {
        let folder = Folder::new().with("s.csv", "old");
        let mut command = folder.command("plan --to 300,-60 --setpoints s.csv --period 1e-4");
        let mut child = command.stdout(Stdio::null()).spawn().unwrap();
        let is_filling = |file: fs::DirEntry| file.metadata().is_ok_and(|found| found.len() > 3);
        interrupt_when(&mut child, |_| {
            fs::read_dir(folder.path("")).unwrap().flatten().any(is_filling)
        });
        assert_eq!(child.wait().unwrap().signal(), Some(signal_hook::consts::SIGINT));
        assert_eq!((folder.file_count(), &*folder.read("s.csv")), (1, "old"));
    }

    #[test]
    fn an_interrupt_keeps_the_best_model_so_far() {
        let folder = Folder::new();
        let mut command =
            folder.command("train decoder -n 20 --units 11 --epochs 1000000 -o m.orni");
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        // Making 20 flights takes a small part of this much processor time, so training has begun.
        interrupt_when(&mut child, |id| processor_ticks(id) > 50);
        let ran = Ran::from(child.wait_with_output().unwrap());
        assert!(ran.status == Some(130) && ran.stdout.contains("interrupted"), "{}", ran.stdout);
        folder.run("plan --to 60,-20 --model m.orni", 0);
    }
}
