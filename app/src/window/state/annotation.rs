//! Moments that are drawn as a labelled line across the tracks.

#[derive(Clone, Debug)]
pub struct Annotation {
    pub time: f64,
    pub kind: AnnotationKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AnnotationKind {
    /// A note by the player or by the user.
    Mark,
    /// The game changed a setting.
    Setting,
    /// The game restarted or went to the background, or the recorder dropped events.
    Interruption,
}
