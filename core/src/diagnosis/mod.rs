//! Finds what a player could see go wrong, and names the cause.

mod cause;
mod causes;
mod result;

pub use self::{
    cause::{Cause, Evidence, Owner, Symptom},
    result::{Check, Diagnosis, Doubt, Finding, Incident, Severity},
};
