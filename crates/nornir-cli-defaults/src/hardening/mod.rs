//! The guards that are on by default, beyond the declared rules.
