//! Every cause: how it is recognised, whose it is, and how to fix it.

mod buffer_cap;
mod bunching;
mod burst_loss;
mod camera;
mod clock_skew;
mod delay_too_high;
mod delay_too_low;
mod double_smoothing;
mod dropped_before_wire;
mod f32_time;
mod frame_hitch;
mod frame_polling;
mod idle_gap;
mod late_packet;
mod loss;
mod no_interpolation;
mod oscillation;
mod outage;
mod overshoot;
mod parent;
mod periodic_stall;
mod quantisation;
mod reordering;
mod rotation;
mod route_change;
mod slow_entity;
mod stale_state;
mod stepped_clock;
mod suspended;
mod teleport;
mod tick_aliasing;
mod time_scale;
mod two_writers;
mod uneven_send;
mod unknown;
mod wrong_stamp;
mod wrong_timeline;

pub(super) use self::unknown::CAUSE as UNKNOWN;
use super::Cause;

/// In the order of blame. Each glitch goes to the first that explains it, so a root stands before
/// the causes that it looks like.
pub(super) static ALL: &[&Cause] = &[
    &suspended::CAUSE,
    &frame_hitch::CAUSE,
    &parent::CAUSE,
    &teleport::CAUSE,
    &idle_gap::CAUSE,
    &f32_time::CAUSE,
    &quantisation::CAUSE,
    &stale_state::CAUSE,
    &tick_aliasing::CAUSE,
    &reordering::CAUSE,
    &overshoot::CAUSE,
    &periodic_stall::CAUSE,
    &outage::CAUSE,
    &burst_loss::CAUSE,
    &loss::CAUSE,
    &slow_entity::CAUSE,
    &dropped_before_wire::CAUSE,
    &uneven_send::CAUSE,
    &time_scale::CAUSE,
    &clock_skew::CAUSE,
    &route_change::CAUSE,
    &bunching::CAUSE,
    &late_packet::CAUSE,
    &no_interpolation::CAUSE,
    &double_smoothing::CAUSE,
    &wrong_timeline::CAUSE,
    &buffer_cap::CAUSE,
    &frame_polling::CAUSE,
    &wrong_stamp::CAUSE,
    &two_writers::CAUSE,
    &oscillation::CAUSE,
    &stepped_clock::CAUSE,
    &delay_too_low::CAUSE,
    &delay_too_high::CAUSE,
    &camera::CAUSE,
    &rotation::CAUSE,
];
