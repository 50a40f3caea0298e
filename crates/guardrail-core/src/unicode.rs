//! Sets of characters as Python 3.11, which has Unicode 14, defines them.

use std::sync::LazyLock;

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

static ASSIGNED: LazyLock<ClassUnicode> = LazyLock::new(|| table(r"\p{Age=14.0}"));
pub(crate) static WORD: LazyLock<ClassUnicode> = LazyLock::new(|| assigned(r"[\pL\pN_]"));
pub(crate) static DIGIT: LazyLock<ClassUnicode> = LazyLock::new(|| assigned(r"\p{Nd}"));
pub(crate) static SPACE: LazyLock<ClassUnicode> = LazyLock::new(|| table(r"[\s\x1c-\x1f]"));
pub(crate) static PRINTABLE: LazyLock<ClassUnicode> =
    LazyLock::new(|| assigned(r"[\pL\pM\pN\pP\pS ]"));

/// Python takes these four for one letter; Unicode's simple case folding does not.
const FORMS_OF_I: [char; 4] = ['I', 'i', 'İ', 'ı'];

fn table(class: &str) -> ClassUnicode {
    match regex_syntax::parse(class).map(|hir| hir.into_kind()) {
        Ok(HirKind::Class(Class::Unicode(set))) => set,
        _ => unreachable!("{class} is a constant class"),
    }
}

fn assigned(class: &str) -> ClassUnicode {
    intersection(&table(class), &ASSIGNED)
}

pub(crate) fn range(low: char, high: char) -> ClassUnicode {
    ClassUnicode::new([ClassUnicodeRange::new(low, high)])
}

pub(crate) fn set_of(chars: impl IntoIterator<Item = char>) -> ClassUnicode {
    ClassUnicode::new(chars.into_iter().map(|c| ClassUnicodeRange::new(c, c)))
}

pub(crate) fn ascii_part(set: &ClassUnicode) -> ClassUnicode {
    intersection(&range('\0', '\x7f'), set)
}

fn intersection(left: &ClassUnicode, right: &ClassUnicode) -> ClassUnicode {
    let mut both = left.clone();
    both.intersect(right);
    both
}

pub(crate) fn contains(set: &ClassUnicode, c: char) -> bool {
    let index = set.ranges().partition_point(|range| range.end() < c);
    set.ranges().get(index).is_some_and(|r| r.start() <= c)
}

/// Adds the other cases of each member, as `re.IGNORECASE` sees them.
pub(crate) fn add_other_cases(set: &mut ClassUnicode, ascii_only: bool) {
    // The tables are only consulted where they can matter, which keeps compiling quick.
    let plain = ascii_only || set.is_ascii();
    let mut cases = if plain {
        ascii_part(set)
    } else {
        intersection(set, &ASSIGNED)
    };
    cases.case_fold_simple();
    if !plain {
        cases.intersect(&ASSIGNED);
    }
    if FORMS_OF_I.iter().any(|&c| contains(&cases, c)) {
        cases.union(&set_of(FORMS_OF_I));
    }
    set.union(&if ascii_only {
        ascii_part(&cases)
    } else {
        cases
    });
}
