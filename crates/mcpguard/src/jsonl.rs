//! The `--jsonl` mode: one row in, one row out.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::process::ExitCode;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::failure::{Failure, Outcome};

/// Answers each row of `input`. A bad row gets an `error` row, so that the others keep their places.
pub(crate) fn answer_rows<Row: DeserializeOwned, Answer: Serialize>(
    input: impl Read,
    expected: &str,
    mut answer: impl FnMut(Row) -> Answer,
) -> Outcome {
    let (mut input, mut output) = (BufReader::new(input), BufWriter::new(io::stdout().lock()));
    let (mut line, mut first_error) = (Vec::new(), None);
    for number in 1.. {
        // A program that waits for each answer gets it, and a bulk run is still buffered.
        if !input.buffer().contains(&b'\n') {
            output.flush()?;
        }
        line.clear();
        if input.read_until(b'\n', &mut line)? == 0 {
            break;
        }
        let row = line
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(&line)
            .trim_ascii();
        if row.is_empty() {
            continue;
        }
        let written = match serde_json::from_slice(row) {
            Ok(row) => serde_json::to_writer(&mut output, &answer(row)),
            // serde's own words would quote the row, which may hold a secret.
            Err(error) => {
                let error = format!(
                    "line {number}, column {}: expected {expected}, in UTF-8",
                    error.column()
                );
                let written = serde_json::to_writer(&mut output, &json!({"error": error}));
                first_error.get_or_insert(error);
                written
            }
        };
        written.map_err(io::Error::from)?;
        output.write_all(b"\n")?;
    }
    first_error.map_or(Ok(ExitCode::SUCCESS), |error| Err(Failure::Usage(error)))
}
