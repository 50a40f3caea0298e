//! Hand real tools to an AI client without handing it the power to do harm.

fn main() {}
