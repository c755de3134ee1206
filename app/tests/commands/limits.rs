//! Files past each limit of docs/limits.md, opened under a cap on memory.

use std::{fs::File, io::Write, process::Output};

use serde_json::Value;

use crate::support::*;

const SMALL_CAP_MIB: u64 = 96;
const LARGE_CAP_MIB: u64 = 600;
const HEAD: &str = "Capture(version: 1, events: [\nSnapshot(at: 0.0, sent: 0.0, seq: 0),\n";
const TAIL: &str = "\nSnapshot(at: 0.1, sent: 0.1, seq: 2),\n])\n";

fn report(path: &str, cap_mib: u64) -> Output {
    // Each thread's stack counts against the cap.
    let mut command = snapscope_after(&format!("ulimit -d {}", cap_mib << 10));
    command.env("RAYON_NUM_THREADS", "2").args(["report", "--json", path]).output().unwrap()
}

#[track_caller]
fn assert_refused(path: &str, reason: &str) {
    let Output { status, stderr, .. } = report(path, LARGE_CAP_MIB);
    let message = String::from_utf8_lossy(&stderr);
    assert!(status.code() == Some(2) && message.contains(reason), "{status}: {message}");
}

#[track_caller]
fn assert_costs_its_line(path: &str, reason: &str) {
    let Output { status, stdout, stderr } = report(path, SMALL_CAP_MIB);
    let message = String::from_utf8_lossy(&stderr);
    assert!(status.success() && message.contains(reason), "{status}: {message}");
    let report: Value = serde_json::from_slice(&stdout).unwrap();
    assert_eq!((&report["snapshots"], &report["link"]["lost"]), (&2.into(), &0.into()));
}

#[test]
fn a_line_longer_than_the_memory_costs_only_itself() {
    let folder = Folder::new();
    let path = folder.write("long.ron", format!("{HEAD}Mark(at: 0.0, text: \""));
    // A hole, which takes no room on the disk.
    let mut file = File::options().append(true).open(&path).unwrap();
    file.set_len((SMALL_CAP_MIB + 1) << 20).unwrap();
    file.write_all(TAIL.as_bytes()).unwrap();
    assert_costs_its_line(&path, "line 3: skipped: it is longer than 16 MiB");
}

#[test]
fn deep_nesting_costs_only_its_line() {
    let (folder, deep) = (Folder::new(), "[".repeat(200_000) + &"]".repeat(200_000));
    for line in
        [format!("Mark(at: 0.0, x: {deep}),"), format!("{{\"Mark\":{{\"at\":0,\"text\":{deep}}}}}")]
    {
        assert_costs_its_line(
            &folder.write("deep.ron", [HEAD, &line, TAIL].concat()),
            "line 3: skipped",
        );
    }
}

#[test]
fn too_many_entities_are_refused_and_a_huge_id_is_not() {
    let folder = Folder::new();
    let frame =
        |id: u64| format!("Frame(at: 0.0, entities: [(id: {id}, pos: (0.0, 0.0, 0.0))]),\n");
    let crowd: String = (0..250_001).map(frame).collect();
    assert_refused(
        &folder.write("crowd.ron", HEAD.to_owned() + &crowd),
        "more than 250000 entities",
    );
    let one = folder.write("one.ron", [HEAD, &frame(u64::MAX), TAIL].concat());
    assert!(report(&one, SMALL_CAP_MIB).status.success());
}

#[test]
fn too_many_events_are_refused() {
    let (folder, rubbish) = (Folder::new(), "x\n".repeat(5_000_000));
    assert_refused(
        &folder.write("long.ron", HEAD.to_owned() + &rubbish),
        "more than 5000000 events",
    );
}

#[test]
fn a_file_that_decompresses_without_end_is_refused() {
    let folder = Folder::new();
    let pack = |text: &[u8]| zstd::encode_all(text, 1).unwrap();
    let gibibyte = pack(&vec![b' '; 16 << 20]).repeat(64);
    for head in [HEAD, &lossy_trace().repeat(8)] {
        let path = folder.write("large.zst", [pack(head.as_bytes()), gibibyte.clone()].concat());
        assert_refused(&path, "decompresses to more than");
    }
}

#[test]
fn a_table_that_is_too_long_or_too_wide_is_refused() {
    let folder = Folder::new();
    let path = folder.write("long.csv", lossy_trace().repeat(8));
    File::options().write(true).open(&path).unwrap().set_len(1 << 30).unwrap();
    assert_refused(&path, "more than 256 MiB of text");
    let wide = lossy_trace().repeat(8) + &",".repeat(1 << 20);
    assert_refused(&folder.write("wide.csv", wide), "line 4809 is longer than 64 KiB");
}
