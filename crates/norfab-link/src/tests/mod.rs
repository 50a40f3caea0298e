//! Tests against a fake broker.
