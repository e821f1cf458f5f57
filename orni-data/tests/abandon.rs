//! Abandoning writes affects a whole process, so this test has one to itself.
#![cfg(feature = "files")]

use std::fs;

use orni_data::{abandon_writes, write_atomically};

#[test]
fn an_abandoned_write_leaves_only_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let (path, files) = (folder.path().join("a"), || fs::read_dir(&folder).unwrap().count());
    fs::write(&path, "old").unwrap();
    let written = write_atomically(&path, |file| {
        assert_eq!(files(), 2);
        abandon_writes(|| assert_eq!(files(), 1));
        file.write_all(b"new")
    });
    assert!(written.is_err());
    assert_eq!(fs::read_to_string(path).unwrap(), "old");
}
