//! Tells the escape sequences of ordinary logs from those that hide text or command a terminal.

/// Longer than the parameters of any real sequence.
const MAX_PARAMETERS: usize = 64;
/// Bytes that are compared on each side of a move up.
const REDRAWN: usize = 512;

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
            // Moves to any line, scrolling, deletion of lines, printing, window commands.
            b'H' | b'f' | b'd' | b'S' | b'T' | b'M' | b'i' | b't' => true,
            _ => false,
        }
    }

    pub(super) fn moves_up(&self) -> bool {
        matches!(self.command, b'A' | b'F')
    }
}

/// Whether a move up, between these texts, covers a display of progress or writes its words again.
pub(super) fn redraws(before: &str, after: &str) -> bool {
    let covered = &before[before.floor_char_boundary(before.len().saturating_sub(REDRAWN))..];
    let written = &after[..after.floor_char_boundary(REDRAWN)];
    // Percentages, bars of blocks, and spinners of Braille dots.
    let is_progress = |c| matches!(c, '%' | '\u{2500}'..='\u{259f}' | '\u{2800}'..='\u{28ff}');
    // The letter that ends a sequence clings to the word after it.
    let mut words = (written.split('\x1b'))
        .map(|part| part.trim_start_matches(|c| matches!(c, '[' | '0'..='?')))
        .flat_map(|part| {
            part.get(1..)
                .unwrap_or(part)
                .split(|c: char| !c.is_alphanumeric())
        });
    covered.contains(is_progress) || words.any(|word| word.len() >= 4 && covered.contains(word))
}

/// The length of the hyperlink (OSC 8) that starts `text`, up to its last terminator, if it shows
/// its own target or the end of a local file's path.
pub(super) fn honest_link(text: &str) -> Option<usize> {
    const MARK: &str = "\x1b]8;;";
    let rest = text.strip_prefix(MARK)?;
    let (target, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_graphic())?);
    let rest = rest
        .strip_prefix('\x07')
        .or_else(|| rest.strip_prefix("\x1b\\"))?;
    let (shown, rest) = rest.split_at(rest.find('\x1b')?);
    let rest = rest.strip_prefix(MARK)?;
    let is_honest = shown == target || target.starts_with("file://") && target.ends_with(shown);
    let is_closed = rest.starts_with(['\x07', '\x1b']);
    (is_honest && is_closed && !shown.is_empty()).then_some(text.len() - rest.len())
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
