use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::{Shutdown, SocketAddr, TcpListener, TcpStream, UdpSocket},
    ops::Range,
    process::{ChildStderr, Stdio},
    thread,
    time::{Duration, Instant},
};

use snapscope::demo::{Demo, Options};
use snapscope_core::{event::Snapshot, text::Reader};

use crate::support::*;

const PATIENCE: Option<Duration> = Some(Duration::from_secs(60));

struct Relay {
    address: SocketAddr,
    messages: BufReader<ChildStderr>,
    process: Running,
}

impl Relay {
    fn start(server: SocketAddr, arguments: &[&str]) -> Self {
        let mut command = snapscope(["relay", "--listen", "0", "--to", &server.to_string()]);
        let mut process = Running::start(command.args(arguments).stderr(Stdio::piped()));
        let mut messages = BufReader::new(process.0.stderr.take().unwrap());
        let mut line = String::new();
        messages.read_line(&mut line).unwrap();
        let address = line.split_whitespace().last().unwrap().parse().expect(&line);
        Self { address, messages, process }
    }

    fn next_warning(&mut self) -> String {
        let mut lines = (&mut self.messages).lines().map(Result::unwrap);
        lines.find(|line| line.starts_with("warning")).unwrap()
    }
}

fn udp_socket() -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(PATIENCE).unwrap();
    socket
}

/// The packets that the trace loses, at 20 a second.
const LOST: [Range<u32>; 2] = [30..38, 81..93];
const PACKETS: u32 = 120;

/// A delay that changes every half second.
fn traced_delay_s(seq: u32) -> f64 {
    [0.0, 0.04, 0.015, 0.06, 0.025, 0.07, 0.05][(seq / 10 % 7) as usize]
}

/// Plays the demo through the relay, and says how its capture differs from the trace.
fn differences_from_the_trace() -> Option<String> {
    let folder = Folder::new();
    let is_lost = |seq: &u32| LOST.iter().any(|lost| lost.contains(seq));
    let rows = (0..PACKETS + 40).filter(|seq| !is_lost(seq)).map(|seq| {
        let sent = f64::from(seq) / 20.0;
        format!("{seq},{sent},{}\n", sent + 0.03 + traced_delay_s(seq))
    });
    let trace =
        folder.write("trace.csv", format!("seq,sent_s,arrived_s\n{}", String::from_iter(rows)));
    let file = folder.path("game.ron");
    let seconds = Some(f64::from(PACKETS) / 20.0 + 0.5);
    let options = Options { seconds, output: Some(file.clone().into()), ..Options::default() };
    let mut relay = None;
    let start_relay = |server| relay.insert(Relay::start(server, &["--link", &trace])).address;
    let mut demo = Demo::start_through(options, start_relay).unwrap();
    wait_until(|| demo.is_over());
    demo.stop().unwrap();

    let capture = Reader::read(&fs::read(file).unwrap()).unwrap();
    let mut missing = Vec::from_iter(0..PACKETS);
    let transit_s = |snapshot: &Snapshot| snapshot.at - snapshot.sent.unwrap();
    // The server's clock has an origin of its own. The trace does not delay the fastest packet.
    let fastest_s = capture.snapshots().iter().map(|row| transit_s(row)).fold(f64::MAX, f64::min);
    let mut errors_ms = Vec::new();
    for snapshot in capture.snapshots().iter() {
        let seq = snapshot.seq.unwrap() as u32;
        missing.retain(|&other| other != seq);
        errors_ms.push((transit_s(snapshot) - fastest_s - traced_delay_s(seq)).abs() * 1e3);
    }
    errors_ms.sort_by(f64::total_cmp);
    let median_ms = errors_ms[errors_ms.len() / 2];
    let outcome = format!("lost {missing:?}; delays {median_ms:.2} ms off at the median");
    println!("{outcome}");
    (missing != Vec::from_iter((0..PACKETS).filter(is_lost)) || median_ms > 3.0).then_some(outcome)
}

/// This runs on the real clock. A busy machine can hold a packet up for long enough to move it into
/// a gap or out of one, so the game gets several tries. A fault of the relay spoils them all.
#[test]
fn the_demos_packets_get_the_losses_and_delays_of_a_trace() {
    const TRIES: usize = 6;
    let failures = Vec::from_iter((0..TRIES).map_while(|_| differences_from_the_trace()));
    assert!(failures.len() < TRIES, "{failures:#?}");
}

#[test]
fn each_udp_client_gets_its_own_answers_and_no_sooner_than_the_latency() {
    let server = udp_socket();
    let relay = Relay::start(server.local_addr().unwrap(), &["--latency-ms", "60"]);
    assert!(relay.address.ip().is_loopback());
    let clients = [udp_socket(), udp_socket()];
    let payloads = [vec![], vec![7; 9000]];
    let started = Instant::now();
    let mut buffer = [0; 10_000];
    for (client, payload) in clients.iter().zip(&payloads) {
        client.send_to(payload, relay.address).unwrap();
        let (length, sender) = server.recv_from(&mut buffer).unwrap();
        server.send_to(&buffer[..length], sender).unwrap();
    }
    for (client, payload) in clients.iter().zip(&payloads) {
        let (length, sender) = client.recv_from(&mut buffer).unwrap();
        assert_eq!((&buffer[..length], sender), (&payload[..], relay.address));
    }
    assert!(started.elapsed() >= Duration::from_millis(170));
}

#[test]
fn tcp_arrives_whole_and_in_order_over_a_bad_link_and_then_ends() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let bad = ["--tcp", "--both-ways", "--what-if", "loss=3%,jitter=10ms,duplicates=20%"];
    let relay = Relay::start(server.local_addr().unwrap(), &bad);
    // More than the relay holds, so that the sender has to wait.
    let sent = Vec::from_iter((0..1_500_000_u32).flat_map(u32::to_le_bytes));
    let echo = thread::spawn(move || {
        let (mut stream, _) = server.accept().unwrap();
        let mut received = Vec::new();
        stream.read_to_end(&mut received).unwrap();
        stream.write_all(&received).unwrap();
    });
    let mut client = TcpStream::connect(relay.address).unwrap();
    client.set_read_timeout(PATIENCE).unwrap();
    client.write_all(&sent).unwrap();
    client.shutdown(Shutdown::Write).unwrap();
    let mut echoed = Vec::new();
    client.read_to_end(&mut echoed).unwrap();
    assert!(echoed == sent, "{} of {} bytes", echoed.len(), sent.len());
    echo.join().unwrap();
}

#[test]
fn a_server_that_has_stopped_is_pointed_out() {
    let server = udp_socket();
    let mut relay = Relay::start(server.local_addr().unwrap(), &["--seconds", "60"]);
    // It keeps its port, and refuses all but itself.
    server.connect(server.local_addr().unwrap()).unwrap();
    udp_socket().send_to(b"hello", relay.address).unwrap();
    assert!(relay.next_warning().contains("start the server"));
}

#[test]
fn it_stops_when_its_time_is_up() {
    let server = udp_socket();
    for protocol in [&[][..], &["--tcp"]] {
        let arguments = [protocol, &["--seconds", "0.2"]].concat();
        let mut relay = Relay::start(server.local_addr().unwrap(), &arguments);
        assert!(relay.process.0.wait().unwrap().success());
    }
}

#[test]
fn what_it_cannot_do_is_refused_with_the_remedy() {
    let folder = Folder::new();
    let unstamped = folder.write("arrivals.csv", "arrived_s\n0.0\n0.05\n0.1\n0.15\n");
    let sockets = [udp_socket(), udp_socket()];
    let [server, taken] = sockets.each_ref().map(|socket| socket.local_addr().unwrap().to_string());
    let cases: [(&[&str], &str); 6] = [
        (&["--listen", &server], "send to itself"),
        (&["--listen", &taken], "another address or port"),
        (&["--listen", "127.0.0.1"], "HOST:PORT"),
        (&["--listen", "0", "--what-if", "fps=30"], "leave it out"),
        (&["--listen", "0", "--what-if", "loss=200%"], "from 0 to 1"),
        (&["--listen", "0", "--link", &unstamped], "send time"),
    ];
    for (arguments, remedy) in cases {
        let message = refusal([&["relay", "--seconds", "1", "--to", &server], arguments].concat());
        assert!(message.contains(remedy), "{arguments:?}: {message}");
    }
}
