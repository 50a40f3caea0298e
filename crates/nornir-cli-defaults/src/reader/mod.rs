//! Reads a command as a device would.
