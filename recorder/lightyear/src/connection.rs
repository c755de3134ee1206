//! Starts the recorder, and records what is about the whole client.

use bevy_ecs::prelude::*;
use bevy_time::{Real, Time};
use bevy_window::{PrimaryWindow, WindowOccluded};
use lightyear::{
    core::{tick::TickDuration, time::TickDelta},
    prelude::{Client, Connected, LinkOf, PingManager, RemoteEvent, SenderMetadata},
};
use snapscope_recorder::{
    Error, FlightRecorder, Recorder,
    event::{Focus, Header, Restart, Rtt},
};

use crate::{Snapscope, plugin::Options, pose::PoseReader};

/// A client that talks to a server elsewhere. The host's own is also a link of its server.
type RemoteClient = (With<Client>, Without<LinkOf>);

pub(crate) fn await_metadata(
    connected: On<Add, Connected>,
    clients: Query<(), RemoteClient>,
    mut snapscope: ResMut<Snapscope>,
) {
    snapscope.awaits_metadata |= clients.contains(connected.entity);
}

/// Each connection is a run. It starts once the server has told its send interval.
pub(crate) fn start_run<P: Component, R: Component>(
    metadata: On<RemoteEvent<SenderMetadata>>,
    options: Res<Options>,
    reader: Res<PoseReader<P, R>>,
    tick: Res<TickDuration>,
    time: Res<Time<Real>>,
    mut snapscope: ResMut<Snapscope>,
) {
    // A server is told the same by its clients, and a client may be told twice.
    if !std::mem::take(&mut snapscope.awaits_metadata) {
        return;
    }
    let send_interval = TickDelta::from(metadata.trigger.send_interval).to_duration(tick.0);
    snapscope.send_interval = send_interval;
    snapscope.tick_s = tick.0.as_secs_f64();
    snapscope.entities.clear();
    snapscope.tunable_values = None;
    if snapscope.recorder.is_on() {
        snapscope.recorder.event(Restart::new(time.elapsed_secs_f64()).reason("connected"));
        return;
    }

    let mut header = options.header.clone().engine("lightyear").tick_rate(snapscope.tick_s.recip());
    // An interval of zero is a send in each of the server's frames.
    header.send_rate = Some(send_interval.as_secs_f64().recip()).filter(|rate| rate.is_finite());
    if !reader.is_flat() {
        header.up.get_or_insert_with(|| "y".into());
    }
    // lightyear reads its socket once a frame.
    match start_recorder(&options, header.arrival_time("poll")) {
        Ok(recorder) => snapscope.recorder = recorder,
        Err(error) => tracing::warn!("snapscope is not recording: {error}"),
    }
}

fn start_recorder(options: &Options, header: Header) -> Result<Recorder, Error> {
    let mut builder =
        Recorder::builder(header).flight_recorder(FlightRecorder::new(options.clip_s));
    if let Some(file) = &options.file {
        builder = builder.file(file);
    }
    if let Some(viewer) = &options.viewer {
        builder = builder.dial(viewer);
    }
    if let Some(token) = &options.token {
        builder = builder.token(token);
    }
    builder.start()
}

pub(crate) fn record_round_trips(
    pings: Single<&PingManager, (RemoteClient, With<Connected>)>,
    time: Res<Time<Real>>,
    snapscope: Res<Snapscope>,
    mut pongs_seen: Local<u32>,
) {
    if pings.pongs_recv != *pongs_seen && !pings.rtt().is_zero() {
        *pongs_seen = pings.pongs_recv;
        snapscope.recorder.event(Rtt::new(time.elapsed_secs_f64(), pings.rtt().as_secs_f64()));
    }
}

/// Only a covered window counts. One without the keyboard is still seen, as when the user is in snapscope.
pub(crate) fn record_focus(
    changes: Option<MessageReader<WindowOccluded>>,
    primary: Query<(), With<PrimaryWindow>>,
    time: Res<Time<Real>>,
    snapscope: Res<Snapscope>,
) {
    let Some(mut changes) = changes else { return };
    for change in changes.read().filter(|change| primary.contains(change.window)) {
        snapscope.recorder.event(Focus::new(time.elapsed_secs_f64(), !change.occluded));
    }
}

pub(crate) fn log_errors(snapscope: Res<Snapscope>) {
    if let Some(error) = snapscope.recorder.take_error() {
        tracing::warn!("snapscope: {error}");
    }
}
