//! `snapscope relay`: gives a real game a recorded or simulated link.

use std::{
    collections::HashSet,
    io::{self, Write},
    net::{Ipv4Addr, SocketAddr, TcpListener, ToSocketAddrs, UdpSocket},
    path::PathBuf,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use snapscope_core::what_if::WhatIf;

use super::{
    args::{not_negative, parse_what_if},
    import_args::ImportArgs,
    output::remark,
    record::parse_seconds,
};
use crate::{
    figures,
    relay::{LinkPlan, Notice, Tally, Trace, tcp, udp},
};

/// What-ifs that change the game and not its link, which a relay cannot do.
const NOT_OF_THE_LINK: [&str; 3] = ["skew", "send_rate", "fps"];

const EXAMPLES: &str = "\
Examples:
  snapscope relay --listen 7778 --to 7777 --link train.ron.zst
  snapscope relay --listen 7778 --to 7777 --what-if loss=5%,jitter=20ms --both-ways
  snapscope relay --listen 0.0.0.0:2568 --to 2567 --tcp --what-if stalls=6 --latency-ms 40";

/// Carries a real game's packets over a recorded or simulated link, until Ctrl-C
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Where clients connect, in place of the server: HOST:PORT, or a port on loopback
    #[arg(long, value_name = "ADDR", value_parser = parse_address)]
    listen: SocketAddr,
    /// The server: HOST:PORT, or a port on loopback
    #[arg(long, value_name = "ADDR", value_parser = parse_address)]
    to: SocketAddr,
    /// Carry TCP, which includes WebSocket, and not UDP
    #[arg(long)]
    tcp: bool,
    /// Play the delays and losses of this capture or importable file, over and over
    #[arg(long, value_name = "FILE")]
    link: Option<PathBuf>,
    /// Simulate faults, such as loss=5% or jitter=20ms,seed=2
    #[arg(long, value_name = "KEY=VALUE", long_help = what_if_help())]
    what_if: Vec<String>,
    /// Play --link and --what-if on the way to the server too
    #[arg(long)]
    both_ways: bool,
    /// Add this to every packet, in each direction
    #[arg(long, value_name = "N", default_value_t = 0.0, value_parser = not_negative)]
    latency_ms: f64,
    /// Stop after this long
    #[arg(long, value_name = "N", value_parser = parse_seconds)]
    seconds: Option<Duration>,
    #[command(flatten)]
    import: ImportArgs,
}

fn what_if_help() -> String {
    let changes = WhatIf::changes().filter(|spec| !NOT_OF_THE_LINK.contains(&spec.key));
    let lines = changes.map(|spec| format!("\n  {:13} {}", spec.key, spec.help));
    "Simulate faults, such as loss=5%,jitter=20ms:".to_owned() + &String::from_iter(lines)
}

fn parse_address(text: &str) -> Result<SocketAddr, String> {
    if let Ok(port) = text.trim_start_matches(':').parse() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let addresses = text.to_socket_addrs().map_err(|error| {
        format!("{error}; give HOST:PORT, such as 127.0.0.1:7777, or only a port")
    })?;
    // `localhost` has both kinds, and most games listen on IPv4.
    addresses.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| "the host has no address".into())
}

pub fn run(args: Args) -> Result<()> {
    let Args { listen, to, .. } = args;
    ensure!(to.port() != 0, "--to needs the server's port, which cannot be 0");
    let is_own_ip = listen.ip() == to.ip()
        || to.ip().is_unspecified()
        || (listen.ip().is_unspecified() && to.ip().is_loopback());
    ensure!(
        !is_own_ip || listen.port() != to.port(),
        "the relay would send to itself; give --listen another port, and connect the client to that"
    );
    let plan = plan(&args)?;

    static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
    ctrlc::set_handler(|| IS_INTERRUPTED.store(true, Ordering::Relaxed))?;
    let started = Instant::now();
    let is_over = || {
        IS_INTERRUPTED.load(Ordering::Relaxed)
            || args.seconds.is_some_and(|limit| started.elapsed() >= limit)
    };
    let problems = Mutex::default();
    let notify = |notice| print_notice(notice, &problems);
    let cannot_listen = || format!("cannot listen on {listen}; choose another address or port");
    let announce = |protocol: &str, address: SocketAddr| {
        say(&format!("Relaying {protocol} to {to}. Connect the client to {address}"));
    };
    if args.tcp {
        let listener = TcpListener::bind(listen).with_context(cannot_listen)?;
        announce("TCP", listener.local_addr()?);
        tcp::run(listener, to, &plan, &is_over, &notify)?;
    } else {
        let listener = UdpSocket::bind(listen).with_context(cannot_listen)?;
        announce("UDP", listener.local_addr()?);
        udp::run(listener, to, &plan, &is_over, &notify)?;
    }
    Ok(())
}

fn plan(args: &Args) -> Result<LinkPlan> {
    let (what_if, link) = parse_what_if(&args.what_if)?;
    if let Some(key) = NOT_OF_THE_LINK.into_iter().find(|key| what_if.get(key) != 0.0.into()) {
        bail!("a relay cannot change `{key}`, which is up to the game; leave it out of --what-if");
    }
    ensure!(link.is_none() || args.link.is_none(), "give either --link or link=, and not both");
    let mut trace = None;
    if let Some(path) = args.link.as_deref().or(link) {
        let loaded = trace.insert(Trace::load(path, &args.import.options())?);
        if !loaded.knows_losses() {
            let name = path.display();
            remark("warning", &format!("{name} has no `seq`, so only its delays are played"));
        }
    }
    Ok(LinkPlan { trace, what_if, latency_s: args.latency_ms / 1e3, is_both_ways: args.both_ways })
}

/// Prints each problem only once, since it may come with every packet.
fn print_notice(notice: Notice, problems: &Mutex<HashSet<String>>) {
    match notice {
        Notice::Joined(client) => say(&format!("{client} joined")),
        Notice::Left(client, Tally { packets, lost, overflowed }) => {
            let packets = figures::count(packets as usize, "packet", "packets");
            say(&format!("{client}: {packets}, of which the link lost {lost}"));
            if overflowed > 0 {
                let advice = "its queue was full; send less, or shorten the delays";
                remark("warning", &format!("the relay dropped {overflowed} more, as {advice}"));
            }
        }
        Notice::Problem(problem) => {
            if problems.lock().is_ok_and(|mut problems| problems.insert(problem.clone())) {
                remark("warning", &problem);
            }
        }
    }
}

/// Not `eprintln!`, which would panic, and cut the game off, once a terminal has closed.
fn say(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}
