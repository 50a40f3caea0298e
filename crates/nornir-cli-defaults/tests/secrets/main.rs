//! Redaction of device output, structured results and Python failures.

mod causes;
mod lines;
mod values;
