//! Tells the escape sequences of ordinary logs from those that hide text or command a terminal.

/// Longer than the parameters of any real sequence.
const MAX_PARAMETERS: usize = 64;

/// A control sequence (CSI), which styles text, erases it or moves the cursor.
pub(super) struct ControlSequence<'a> {
    parameters: &'a str,
    command: u8,
    /// The text that follows it.
    pub(super) after: &'a str,
}

impl ControlSequence<'_> {
    pub(super) fn hides_text(&self) -> bool {
        match self.command {
            b'm' => conceals(self.parameters),
            // Erasing what lies below the cursor hides nothing that was written.
            b'J' => !matches!(self.parameters, "" | "0"),
            // The alternate screen takes its text away with it.
            b'h' => matches!(self.parameters, "?47" | "?1047" | "?1049"),
            // Moves to an earlier line, scrolling, deletion of lines, printing, window commands.
            b'A' | b'F' | b'H' | b'f' | b'd' | b'S' | b'T' | b'M' | b'i' | b't' => true,
            _ => false,
        }
    }
}

/// Whether `text`, which starts with no control sequence, starts with a command to the terminal.
pub(super) fn is_command(text: &str) -> bool {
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

/// The control sequence that starts `text`.
#[inline]
pub(super) fn control_sequence(text: &str) -> Option<ControlSequence<'_>> {
    let rest = text.strip_prefix("\x1b[").or_else(|| {
        text.strip_prefix('\u{9b}')
            .filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    })?;
    let length = parameters_length(rest.as_bytes());
    let command = *rest.as_bytes().get(length)?;
    matches!(command, b'@'..=b'~').then(|| ControlSequence {
        parameters: &rest[..length],
        command,
        after: &rest[length + 1..],
    })
}

fn parameters_length(bytes: &[u8]) -> usize {
    let bytes = bytes.iter().take(MAX_PARAMETERS);
    bytes.take_while(|byte| matches!(byte, b'0'..=b'?')).count()
}

/// Whether a style has the attribute 8, "concealed", and not just a colour of that number.
fn conceals(parameters: &str) -> bool {
    if parameters.bytes().all(|byte| byte != b'8') {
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
