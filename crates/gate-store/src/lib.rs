//! Durable state for the gate.
