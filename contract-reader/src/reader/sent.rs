//! What the model was sent, as far as it settles a doubt about the reply.

use std::sync::{Arc, OnceLock};

use super::{Input, reasoning};

/// The input of one reply. It is searched only when asked, and once for each kind of question.
#[derive(Clone, Default)]
pub(super) struct Sent {
    searched: Option<Arc<Searched>>,
    /// A program wrote the text, so it means what JSON says and leaves no doubt.
    pub(super) is_strict: bool,
}

struct Searched {
    input: Arc<dyn Input>,
    markers: OnceLock<Vec<&'static str>>,
    controls: OnceLock<Vec<char>>,
    unspaced: OnceLock<Vec<String>>,
}

impl Sent {
    pub(super) fn new(input: Option<Arc<dyn Input>>, is_strict: bool) -> Self {
        let unsearched = |input| Searched {
            input,
            markers: OnceLock::new(),
            controls: OnceLock::new(),
            unspaced: OnceLock::new(),
        };
        Self { searched: input.map(unsearched).map(Arc::new), is_strict }
    }

    /// Whether it holds the reasoning marker of this name.
    pub(super) fn has_marker(&self, name: &str) -> bool {
        let Some(sent) = &self.searched else { return false };
        let search = || sent.input.texts().into_iter().flat_map(reasoning::names_in).collect();
        sent.markers.get_or_init(search).contains(&name)
    }

    /// Whether it holds this control character, as it is or as JSON spells it.
    pub(super) fn has_control(&self, control: char) -> bool {
        let Some(sent) = &self.searched else { return false };
        let search = || {
            let texts = sent.input.texts();
            let is_held = |&c: &char| {
                let spelling = format!("\\u{:04x}", u32::from(c));
                texts.iter().any(|text| text.contains(c) || text.contains(&spelling))
            };
            ['\0', '\u{8}'].into_iter().filter(is_held).collect()
        };
        sent.controls.get_or_init(search).contains(&control)
    }

    /// Whether it holds `text`, however that is spaced.
    pub(super) fn has_text(&self, text: &str) -> bool {
        let Some(sent) = &self.searched else { return false };
        let texts =
            sent.unspaced.get_or_init(|| sent.input.texts().into_iter().map(unspaced).collect());
        let wanted = unspaced(text);
        texts.iter().any(|text| text.contains(&wanted))
    }
}

pub(super) fn unspaced(text: &str) -> String {
    text.split_whitespace().collect()
}
