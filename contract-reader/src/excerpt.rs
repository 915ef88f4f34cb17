/// The first `characters` of `text` on one line, so that it cannot pose as part of the message
/// around it.
///
/// ```
/// assert_eq!(contract_reader::excerpt("one\ntwo three", 7), "one\\ntwo…");
/// ```
pub fn excerpt(text: &str, characters: usize) -> String {
    let mut rest = text.chars();
    let mut line = String::new();
    for c in rest.by_ref().take(characters) {
        if c.is_control() { line.extend(c.escape_default()) } else { line.push(c) }
    }
    if rest.next().is_some() {
        line.push('…');
    }
    line
}
