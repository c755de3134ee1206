//! What is shown over the window, one at a time.

mod attach;
mod compare;
mod import_options;
mod key_help;
mod modal;
mod new_mark;
mod tune;
mod typed_path;
mod which_column;

pub use self::{
    attach::Attach,
    compare::Compare,
    import_options::ImportOptions,
    key_help::KeyHelp,
    modal::{Dialog, show},
    new_mark::NewMark,
    tune::Tune,
    typed_path::TypedPath,
    which_column::WhichColumn,
};
