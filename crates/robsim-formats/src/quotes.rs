//! Scans text in which single or double quotes shield what they hold.

/// The places of the letters that are `wanted`, outside quotes.
pub(crate) fn unquoted(text: &str, wanted: impl Fn(char) -> bool) -> impl Iterator<Item = usize> {
    let mut open = None;
    text.char_indices().filter_map(move |(index, letter)| {
        match open {
            None if letter == '"' || letter == '\'' => open = Some(letter),
            Some(quote) if letter == quote => open = None,
            _ => {}
        }
        (open.is_none() && wanted(letter)).then_some(index)
    })
}
