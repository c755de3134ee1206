//! Records what a networked game received and drew.
