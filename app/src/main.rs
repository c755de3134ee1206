//! The snapscope window and commands.

fn main() {}
