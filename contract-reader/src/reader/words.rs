//! The words that the reader gives a meaning to.

/// Words with a space between each two.
#[derive(Clone, Copy)]
pub(super) struct Words(&'static str);

impl Words {
    /// Whether `word` is one of them, in any case.
    pub(super) fn has(self, word: &str) -> bool {
        self.0.split(' ').any(|known| known.eq_ignore_ascii_case(word))
    }

    /// Whether any word of `text` is one of them.
    pub(super) fn occur_in(self, text: &str) -> bool {
        text.split(|c: char| !c.is_alphabetic()).any(|word| self.has(word))
    }
}

pub(super) const NULL: Words = Words("null none nil undefined");
pub(super) const TRUE: Words = Words("true yes");
pub(super) const FALSE: Words = Words("false no");

/// The names of types, in schemas and in the notation of prompts.
pub(super) const TYPES: Words =
    Words("any array bool boolean float int integer number object str string");
const BLANKS: Words = Words("... … ? infinity n/a nan tbd todo unknown");

/// Keys that say that there is no answer.
pub(super) const COMPLAINTS: Words = Words("error errors exception refusal error_message");
/// Keys whose values describe the answer, as in an echoed schema.
pub(super) const DESCRIPTIONS: Words = Words(
    "$defs $schema additionalProperties anyOf default description enum example examples \
     explanation format maximum minimum reasoning required title type",
);

/// The last word of a label that an answer follows.
pub(super) const LABELS: Words =
    Words("answer category class count label output result sentiment total verdict");
/// What casts doubt on the value after a label.
pub(super) const DOUBTS: Words = Words(
    "about approximately cannot confidence error example except if least maybe most neither never \
     no not note or perhaps sorry status step t unable unclear unless whether",
);

/// In a comment: members may have been left out.
pub(super) const OMISSIONS: Words = Words(
    "abbreviated additional continue continued continues etc more omitted other others remaining \
     repeat rest similar unchanged autres demás más restantes resto usw weitere остальные",
);
/// In a comment: there is nothing further to give.
pub(super) const ENDINGS: Words =
    Words("absent done empty end missing no none not optional unknown");

/// Whether `text` stands in for a value, as in an echoed type or a template.
pub(super) fn is_placeholder(text: &str) -> bool {
    let is_slot = text.starts_with('<') && text.ends_with('>');
    text.is_empty() || is_slot || TYPES.has(text) || BLANKS.has(text)
}
