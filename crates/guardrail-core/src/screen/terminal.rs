//! Tells the escape sequences of ordinary logs from those that hide text or command a terminal.

/// Longer than the parameters of any real sequence.
const MAX_PARAMETERS: usize = 64;

/// Whether the sequence at the start of `text` is harmful.
pub(super) fn is_harmful(text: &str) -> bool {
    if let Some((parameters, command, _)) = control_sequence(text) {
        return match command {
            b'm' => conceals(parameters),
            // Erasing what lies below the cursor hides nothing that was written.
            b'J' => !matches!(parameters, "" | "0"),
            // The alternate screen takes its text away with it.
            b'h' => matches!(parameters, "?47" | "?1047" | "?1049"),
            // Moves to an earlier line, scrolling, deletion of lines, printing, window commands.
            b'A' | b'F' | b'H' | b'f' | b'd' | b'S' | b'T' | b'M' | b'i' | b't' => true,
            _ => false,
        };
    }
    match text.as_bytes() {
        // Command strings (OSC, DCS, SOS, PM, APC), a reset, a move up, an endless sequence.
        [0x1b, b']' | b'P' | b'X' | b'^' | b'_' | b'c' | b'M', ..] => true,
        [0x1b, b'[', rest @ ..] => parameters_length(rest) == MAX_PARAMETERS,
        // The one-character OSC and DCS also turn up in wrongly decoded text, without a number.
        [0xc2, 0x9d | 0x90, rest @ ..] => {
            matches!(
                rest,
                [b'0'..=b'9', b';', ..] | [b'0'..=b'9', b'0'..=b'9', b';', ..]
            )
        }
        _ => false,
    }
}

/// The parameters, command and whole length of the control sequence (CSI) that starts `text`.
pub(super) fn control_sequence(text: &str) -> Option<(&str, u8, usize)> {
    let rest = text.strip_prefix("\x1b[").or_else(|| {
        text.strip_prefix('\u{9b}')
            .filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    })?;
    let length = parameters_length(rest.as_bytes());
    let command = *rest.as_bytes().get(length)?;
    matches!(command, b'@'..=b'~').then(|| (&rest[..length], command, length + 3))
}

fn parameters_length(bytes: &[u8]) -> usize {
    let bytes = bytes.iter().take(MAX_PARAMETERS);
    bytes.take_while(|byte| matches!(byte, b'0'..=b'?')).count()
}

/// Whether a style has the attribute 8, "concealed", and not just a colour of that number.
fn conceals(parameters: &str) -> bool {
    if !parameters.contains('8') {
        return false;
    }
    let mut numbers = parameters.split(';').map(|n| n.trim_start_matches('0'));
    while let Some(number) = numbers.next() {
        match number {
            "8" => return true,
            "38" | "48" | "58" => {
                let components = if numbers.next() == Some("2") { 3 } else { 1 };
                numbers.nth(components - 1);
            }
            _ => {}
        }
    }
    false
}
