//! An MCP server on stdio that costs next to nothing, for measuring what a proxy adds.
//!
//! Its tool `echo` returns its `text` argument, and `document` returns the file that was named
//! on the command line.

use std::io::{self, BufRead, BufReader, BufWriter, Write};

use serde_json::{Value, json};

fn main() -> io::Result<()> {
    let document = std::env::args().nth(1).map(std::fs::read_to_string);
    let document = text(&document.transpose()?.unwrap_or_default().into()).to_string();
    let (mut input, mut output) = (
        BufReader::new(io::stdin()),
        BufWriter::new(io::stdout().lock()),
    );
    let mut line = String::new();
    while input.read_line(&mut line)? > 0 {
        let request: Value = serde_json::from_str(&line)?;
        line.clear();
        let (id, params) = (&request["id"], &request["params"]);
        let mut answer = |key: &str, body: &dyn std::fmt::Display| {
            writeln!(output, r#"{{"jsonrpc":"2.0","id":{id},"{key}":{body}}}"#)
        };
        match request["method"].as_str() {
            _ if id.is_null() => {}
            Some("tools/call") if params["name"] == "document" => answer("result", &document)?,
            Some("tools/call") => answer("result", &text(&params["arguments"]["text"]))?,
            Some("tools/list") => answer("result", &tools())?,
            Some("initialize") => answer("result", &greeting(params))?,
            Some("ping") => answer("result", &"{}")?,
            _ => answer(
                "error",
                &json!({"code": -32601, "message": "no such method"}),
            )?,
        }
        if input.buffer().is_empty() {
            output.flush()?;
        }
    }
    Ok(())
}

fn text(text: &Value) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

fn greeting(params: &Value) -> Value {
    json!({
        "protocolVersion": params["protocolVersion"],
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "echo", "version": "1"},
    })
}

fn tools() -> Value {
    let takes_text =
        json!({"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]});
    json!({"tools": [
        {"name": "echo", "description": "Returns the text.", "inputSchema": takes_text},
        {"name": "document", "description": "Returns a document.", "inputSchema": {"type": "object"}},
    ]})
}
