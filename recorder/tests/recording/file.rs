//! Recording to a file, on a disk that works, sticks or fills.

use std::{
    fs,
    io::{self, Write},
    sync::{Arc, Mutex},
    thread,
};

use snapscope_recorder::{Builder, DQuat, Error, Recorder, Syntax, event::*};

use crate::support::*;

#[derive(Clone, Default)]
struct Disk(Arc<Mutex<Contents>>);

#[derive(Default)]
struct Contents {
    bytes: Vec<u8>,
    capacity: Option<usize>,
}

impl Disk {
    fn recorder(&self) -> Builder {
        Recorder::builder(header()).writer(self.clone(), Syntax::Ron)
    }

    fn text(&self) -> String {
        String::from_utf8(self.0.lock().unwrap().bytes.clone()).unwrap()
    }
}

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut disk = self.0.lock().unwrap();
        match disk.capacity.map_or(usize::MAX, |capacity| capacity - disk.bytes.len()) {
            0 => Err(io::ErrorKind::StorageFull.into()),
            room => disk.bytes.write(&bytes[..bytes.len().min(room)]),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn every_field() -> Vec<Event> {
    let rot = DQuat::from_xyzw(0.1, 0.2, 0.3, 0.4);
    let numbers =
        [Id::from(0), (-1).into(), i64::MIN.into(), u64::MAX.into(), (u64::MAX - 2).into()];
    let names = ["", "seven77", "eight888", "a \"long\" name, né à 東京"].map(Id::from);
    let modes = [Mode::Interpolated, Mode::Extrapolated, Mode::Held, Mode::Predicted, Mode::Other];
    let mut events = vec![Snapshot::new(0.0).into(), Frame::new(0.0).into()];
    for (id, mode) in numbers.iter().chain(&names).zip(modes.into_iter().cycle()) {
        let state = EntityState::new(id).pos([1.0, 2.0, 3.0]).rot(rot).scale([4.0; 3]);
        let state = state.vel([5.0; 3]).spin([6.0; 3]).origin(7.0).parent(id).generation(8);
        let states = [state.teleport(true), EntityState::new(1), EntityState::new(2).vel([9.0; 3])];
        let snapshot = Snapshot::new(0.1).sent(0.2).seq(u64::MAX).tick(4).stream(id).polled(0.5);
        events.push(snapshot.bytes(6).entities(states).into());
        events.push(Spawn::new(0.1, id).name("car").into());

        let drawn = DrawnEntity::new(id, [0.1 + 0.2, 1e300, -0.0]).rot(rot).scale([2.0; 3]);
        let drawn = drawn.raw([3.0; 3]).clock(4.0).mode(mode);
        let frame = Frame::new(0.2).dt(0.3).clock(0.4).rate(0.5).buffered(6).delay(0.7);
        events.push(frame.camera(Camera::new().pos([8.0; 3]).rot(rot)).entities([drawn]).into());
    }
    events
}

#[test]
fn every_field_reaches_the_file_in_order() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.ron");
    record(&Recorder::to_file(&path, header()).unwrap(), &every_field());

    let document = parse(&fs::read_to_string(path).unwrap());
    assert_eq!((document.header, document.events), (header(), every_field()));
}

#[test]
fn a_jsonl_name_gives_json_lines() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.jsonl");
    record(&Recorder::to_file(&path, header()).unwrap(), &every_field());

    let text = fs::read_to_string(path).unwrap();
    let events = text.lines().skip(1).map(|line| serde_json::from_str(line).unwrap());
    assert_eq!(events.collect::<Vec<Event>>(), every_field());
}

#[test]
fn a_zst_name_compresses_or_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.ron.zst");
    let started = Recorder::to_file(&path, header());
    #[cfg(not(feature = "zstd"))]
    assert!(matches!(started, Err(Error::FileName { .. })) && !path.exists());
    #[cfg(feature = "zstd")]
    {
        record(&started.unwrap(), &game(0..100, 3));
        let text = zstd::decode_all(fs::File::open(path).unwrap()).unwrap();
        assert_eq!(parse(str::from_utf8(&text).unwrap()).events, game(0..100, 3));
    }
}

#[test]
fn an_existing_file_is_replaced_only_on_request() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.ron");
    fs::write(&path, "precious").unwrap();
    assert!(matches!(Recorder::to_file(&path, header()), Err(Error::Exists { .. })));
    assert_eq!(fs::read_to_string(&path).unwrap(), "precious");

    Recorder::builder(header()).file(&path).overwrite().start().unwrap().finish().unwrap();
    assert_eq!(parse(&fs::read_to_string(&path).unwrap()).header, header());
}

#[test]
fn events_reach_the_disk_while_the_game_runs() {
    let disk = Disk::default();
    let recorder = disk.recorder().start().unwrap();
    recorder.event(Mark::new(1.0).text("here"));
    wait_for(|| disk.text().ends_with("\"here\"),\n").then_some(()));
}

#[test]
fn an_iterator_records_what_a_list_does_and_may_spawn() {
    let disk = Disk::default();
    let recorder = disk.recorder().start().unwrap();
    let drawn = [DrawnEntity::new(1, [1.0; 3])];
    let spawning = drawn.iter().inspect(|entity| recorder.event(Spawn::new(1.0, &entity.id)));
    recorder.frame_with(&Frame::new(1.0), spawning);
    recorder.snapshot_with(&Snapshot::new(2.0), (0..1).map(EntityState::new));
    recorder.finish().unwrap();
    recorder.event(Mark::new(3.0));

    let snapshot = Snapshot::new(2.0).entities([EntityState::new(0)]);
    let expected =
        [Spawn::new(1.0, 1).into(), Frame::new(1.0).entities(drawn).into(), snapshot.into()];
    assert_eq!(parse(&disk.text()).events, expected);
    assert!(!recorder.is_on());
}

#[test]
fn a_stuck_disk_costs_counted_drops_and_never_blocks() {
    let disk = Disk::default();
    let mut events = game(0..20_000, 4);
    for index in (0..events.len()).step_by(7) {
        events[index] = Mark::new(index as f64).into();
    }
    let stuck = disk.0.lock().unwrap();
    let recorder = disk.recorder().queue_bytes(4096).start().unwrap();
    record(&recorder, &events[..10_000]);
    drop(stuck);
    for burst in events[10_000..].chunks(500) {
        recorder.flush();
        record(&recorder, burst);
    }
    recorder.finish().unwrap();

    let dropped = assert_accounted_for(&events, &parse(&disk.text()).events);
    assert!((9000..19_500).contains(&dropped), "{dropped}");
    assert_eq!(recorder.dropped(), dropped as u64);
}

#[test]
fn an_event_too_big_for_the_queue_costs_only_itself() {
    let disk = Disk::default();
    let recorder = disk.recorder().queue_bytes(4096).lossless().start().unwrap();
    let events = [nth(0, 1), nth(2, 1000), nth(3, 1)];
    record(&recorder, &events);
    recorder.finish().unwrap();
    assert_eq!(assert_accounted_for(&events, &parse(&disk.text()).events), 1);
}

#[test]
fn a_full_disk_is_reported_and_recording_resumes_when_there_is_room() {
    let disk = Disk::default();
    disk.0.lock().unwrap().capacity = Some(1000);
    let recorder = disk.recorder().lossless().start().unwrap();
    let mut events = game(0..10, 2);
    events.extend((0..100).map(|at| Mark::new(at.into()).text("x".repeat(50_000)).into()));
    events.extend(game(10..30, 2));
    record(&recorder, &events[..120]);
    recorder.flush();
    assert!(matches!(wait_for(|| recorder.take_error()), Error::Write { .. }));

    disk.0.lock().unwrap().capacity = None;
    recorder.flush();
    record(&recorder, &events[120..]);
    recorder.finish().unwrap();
    let got = parse(&disk.text()).events;
    assert!(assert_accounted_for(&events, &got) > 0);
    assert_eq!(got.last(), events.last());
}

#[test]
fn finishing_on_a_full_disk_is_an_error() {
    let disk = Disk::default();
    disk.0.lock().unwrap().capacity = Some(10);
    assert!(matches!(disk.recorder().start().unwrap().finish(), Err(Error::Write { .. })));
}

#[test]
fn lossless_threads_lose_nothing_and_keep_their_order() {
    let disk = Disk::default();
    let recorder = disk.recorder().queue_bytes(4096).lossless().start().unwrap();
    let (snapshots, frames): (Vec<_>, Vec<_>) =
        game(0..4000, 2).into_iter().partition(|event| event.name() == "Snapshot");
    thread::scope(|scope| {
        scope.spawn(|| record(&recorder, &snapshots));
        record(&recorder, &frames);
    });
    recorder.finish().unwrap();
    let got = parse(&disk.text()).events.into_iter().partition(|event| event.name() == "Snapshot");
    assert_eq!(got, (snapshots, frames));
}
