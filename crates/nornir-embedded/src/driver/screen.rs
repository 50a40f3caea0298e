//! Turns a terminal's bytes into the lines that a person would see.

use vte::{Params, Parser, Perform};

/// The width of the terminal that we ask for: the most that many devices accept.
pub(crate) const COLUMNS: usize = 511;

/// A terminal that is one endless line high.
#[derive(Default)]
pub(crate) struct Screen {
    parser: Parser,
    row: Row,
}

/// A finished line.
pub(super) struct Line<'a> {
    /// What was left on the screen.
    pub(super) text: &'a str,
    /// Every character that was printed, even if it was overwritten later.
    pub(super) strokes: &'a str,
    /// Whether any was.
    pub(super) redrawn: bool,
}

#[derive(Default)]
struct Row {
    cells: Vec<char>,
    cursor: usize,
    strokes: String,
    redrawn: bool,
}

impl Screen {
    /// Takes bytes, cut anywhere, and passes on each line that they finish.
    pub(super) fn feed(&mut self, bytes: &[u8], on_line: impl FnMut(Line<'_>)) {
        let row = &mut self.row;
        let mut pen = Pen { row, on_line };
        // vte 0.15 can lose the character after one that was cut, unless its end comes alone.
        let cut_end = bytes
            .iter()
            .take_while(|byte| matches!(byte, 0x80..=0xbf))
            .count();
        for part in bytes[..cut_end].chunks(1).chain([&bytes[cut_end..]]) {
            self.parser.advance(&mut pen, part);
        }
    }

    /// The unfinished line, trimmed, unless it is too long to be a prompt or a question.
    pub(crate) fn tail(&self) -> Option<String> {
        let cells = &self.row.cells;
        (cells.len() <= COLUMNS).then(|| String::from_iter(cells).trim().to_owned())
    }

    /// Forgets the unfinished line.
    pub(super) fn clear(&mut self) {
        self.row.clear();
    }
}

impl Row {
    fn clear(&mut self) {
        self.cells.clear();
        self.cells.shrink_to(COLUMNS);
        self.strokes.clear();
        self.strokes.shrink_to(COLUMNS);
        self.cursor = 0;
        self.redrawn = false;
    }

    fn move_to(&mut self, column: usize) {
        self.cursor = column.min(self.cells.len().max(COLUMNS));
    }
}

struct Pen<'a, F> {
    row: &'a mut Row,
    on_line: F,
}

impl<F: FnMut(Line<'_>)> Pen<'_, F> {
    fn finish_line(&mut self) {
        let row = &*self.row;
        let drawn;
        let text = if row.redrawn {
            drawn = String::from_iter(&row.cells);
            // Devices erase by printing spaces.
            drawn.trim_end_matches(' ')
        } else {
            &row.strokes
        };
        (self.on_line)(Line {
            text,
            strokes: &row.strokes,
            redrawn: row.redrawn,
        });
        self.row.clear();
    }
}

impl<F: FnMut(Line<'_>)> Perform for Pen<'_, F> {
    fn print(&mut self, character: char) {
        if character.is_control() && character != '\t' {
            return;
        }
        let row = &mut *self.row;
        row.strokes.push(character);
        if row.cursor == row.cells.len() {
            row.cells.push(character);
        } else {
            row.redrawn = true;
            row.cells.resize(row.cells.len().max(row.cursor + 1), ' ');
            row.cells[row.cursor] = character;
        }
        row.cursor += 1;
    }

    fn execute(&mut self, control: u8) {
        match control {
            b'\n' => self.finish_line(),
            b'\r' => self.row.cursor = 0,
            b'\t' => self.print('\t'),
            0x08 => self.row.cursor = self.row.cursor.saturating_sub(1),
            // The parser reports these stray bytes as controls, but they are broken UTF-8.
            0x80.. => self.print(char::REPLACEMENT_CHARACTER),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &Params, _: &[u8], _: bool, action: char) {
        let number = |index| params.iter().nth(index).and_then(|n| n.first().copied());
        let count = |index| usize::from(number(index).unwrap_or(1).max(1));
        let row = &mut *self.row;
        match action {
            'C' => row.move_to(row.cursor + count(0)),
            'D' => row.move_to(row.cursor.saturating_sub(count(0))),
            'G' => row.move_to(count(0) - 1),
            'H' => row.move_to(count(1) - 1),
            'K' | 'J' => {
                let kept = if number(0).unwrap_or(0) == 0 {
                    row.cursor
                } else {
                    0
                };
                row.redrawn |= kept < row.cells.len();
                row.cells.truncate(kept);
            }
            _ => {}
        }
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], _: bool, action: u8) {
        if intermediates.is_empty() && action == b'E' {
            self.finish_line();
        }
    }
}
