//! Reads NorFab inventory files as NorFab does.
