//! Captures as text, in RON or JSON Lines.

#[cfg(feature = "analysis")]
mod fast;
#[cfg(feature = "analysis")]
mod line;
#[cfg(feature = "analysis")]
mod parse;
#[cfg(feature = "analysis")]
mod read;
#[cfg(feature = "analysis")]
mod split;
#[cfg(all(test, feature = "analysis"))]
mod tests;
pub(crate) mod write;

#[cfg(feature = "analysis")]
pub use self::{
    line::Line,
    read::{ReadError, Reader},
};

/// The two spellings of a capture.
///
/// ```
/// use snapscope_core::{event::{Header, Mark}, text::Syntax};
/// let mut text = String::new();
/// Syntax::Ron.write_header(&mut text, &Header::new().game("arena"));
/// Syntax::Ron.write_event(&mut text, &Mark::new(3.2).text("felt a hitch").into());
/// text += Syntax::Ron.ending();
/// assert!(text.ends_with("Mark(at: 3.2, text: \"felt a hitch\"),\n])\n"));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Syntax {
    /// One RON document, an event a line.
    #[default]
    Ron,
    /// JSON Lines.
    Json,
}
