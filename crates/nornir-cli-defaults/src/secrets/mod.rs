//! Finds secrets by their form, and removes them.
