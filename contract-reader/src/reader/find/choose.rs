//! Picks the answer from among a reply's candidates, or says why it cannot.

use super::candidate::{Candidate, Content, Flaw};
use super::echo::{self, Echoes};
use super::rivals::Rivals;
use super::setting::{Lead, Setting};
use super::{Scanner, afterword, ambiguous, label, scalar, wrapper};
use crate::Violation;
use crate::reader::fit::{Draft, Fit, Guide};
use crate::reader::syntax::Halt;
use crate::reader::tape::{Form, Value};

/// A whole candidate, the value that it is or wraps, and how that fits.
pub(super) struct Pick<'t> {
    pub(super) candidate: &'t Candidate,
    pub(super) value: Value<'t>,
    pub(super) fit: Fit,
}

/// The candidate that is the answer, whether or not it fits, and whether it has no rival.
pub(super) fn choose<'t>(
    scan: &'t Scanner<'_>,
    guide: Guide<'_>,
) -> Result<(Pick<'t>, bool), Violation> {
    let mut echoes = Echoes::new(scan, guide);
    let mut pick = match first_that_fits(scan, guide, &mut echoes) {
        Some(pick) => pick,
        None => likeliest(scan, guide)?,
    };
    pick.check_whole(scan, guide)?;
    if !scan.sent.is_strict
        && pick.fit.is_sound()
        && let Some(key) = wrapper::excuse(guide, pick.value)
    {
        let rule =
            "an answer whose fields are all empty must have no key that its type does not list";
        return Err(Violation::new(rule).with_found(key.excerpt()));
    }
    // `null`, and then `A record would look like {…}`.
    let Setting { before, after } = scan.setting(pick.candidate);
    let mut scalars = scalar::on_lines(guide, before).chain(scalar::on_lines(guide, after));
    let mut reading = None;
    if scalars.any(|scalar| *reading.get_or_insert_with(|| pick.reading(guide)) != Some(scalar)) {
        return Err(ambiguous());
    }
    if pick.fit.is_sound()
        && (afterword::amends(scan, &pick, &echoes) || echoes.may_be_quoted(pick.candidate))
    {
        return Err(ambiguous());
    }
    if scan.candidates.len() == 1 {
        return Ok((pick, true));
    }
    match Rivals::new(scan, guide, &mut pick, echoes).first() {
        None => Ok((pick, true)),
        // Its own faults are the better thing to tell.
        Some(_) if !pick.fit.is_sound() => Ok((pick, false)),
        Some(Candidate { flaw: Some(flaw), .. }) => Err(flaw.violation(&scan.tape.source)),
        Some(_) => Err(ambiguous()),
    }
}

/// A copy of an example gives way to a later candidate. Without one, it is the answer itself.
fn first_that_fits<'t>(
    scan: &'t Scanner<'_>,
    guide: Guide<'_>,
    echoes: &mut Echoes<'_>,
) -> Option<Pick<'t>> {
    let picks = scan.candidates.iter().filter_map(|it| Pick::new(scan, it, guide).ok());
    let mut fitting = picks.filter(|pick| pick.fit.is_sound() && pick.is_put_forward(scan, guide));
    let mut pick = fitting.next()?;
    for later in fitting {
        if !echoes.is_declared_copy(pick.candidate) {
            break;
        }
        pick = later;
    }
    Some(pick)
}

/// Of candidates that all fail, the one whose faults are most worth telling.
fn likeliest<'t>(scan: &'t Scanner<'_>, guide: Guide<'_>) -> Result<Pick<'t>, Violation> {
    let root = guide.shape.root();
    let no_answer = || {
        let expected = guide.shape.describe(root);
        Violation::new(format!("the reply must be the answer alone, as JSON: expected {expected}"))
            .with_found(crate::excerpt(scan.body(), 120))
    };
    let is_schema = |it: &Candidate| it.value(&scan.tape).is_some_and(echo::is_schema);
    let longest = scan.candidates.iter().max_by_key(|it| (!is_schema(it), it.span.len()));
    let candidate = longest.ok_or_else(no_answer)?;
    if is_schema(candidate) && !wrapper::has_field(guide, root, "type") {
        return Err(Violation::new("the reply must be a value of the type, not its schema"));
    }
    let pick =
        Pick::new(scan, candidate, guide).map_err(|flaw| flaw.violation(&scan.tape.source))?;
    if pick.fit.is_sound() || !pick.is_put_forward(scan, guide) {
        Err(no_answer())
    } else {
        Ok(pick)
    }
}

impl<'t> Pick<'t> {
    pub(super) fn new(
        scan: &'t Scanner<'_>,
        candidate: &'t Candidate,
        guide: Guide<'_>,
    ) -> Result<Self, Flaw> {
        if let Some(flaw) = candidate.flaw {
            return Err(flaw);
        }
        let outer = scan.tape.value(candidate.tokens.start);
        let (value, fit) = if scan.sent.is_strict {
            (outer, guide.fit(outer, guide.shape.root()))
        } else {
            wrapper::unwrap(guide, outer)
        };
        Ok(Self { candidate, value, fit })
    }

    /// Whether it was taken as a list of one.
    pub(super) fn is_item(&self) -> bool {
        self.fit.wraps(self.value)
    }

    /// What it reads as, in a form that is equal for equal values. A faulty value has none, and nor
    /// has one item, since two equal items are not one list said twice.
    pub(super) fn reading(&mut self, guide: Guide<'_>) -> Option<String> {
        let is_whole = self.fit.is_sound() && !self.is_item();
        is_whole.then(|| Draft::canonical(self.value, &mut self.fit, guide.shape))
    }

    /// Whether the reply gives it as an answer, and does not just mention it. The less it looks like
    /// JSON, the more it must stand apart.
    fn is_put_forward(&self, scan: &Scanner<'_>, guide: Guide<'_>) -> bool {
        let setting = scan.setting(self.candidate);
        if !label::is_known_element(guide, setting) {
            return false;
        }
        let lead = setting.lead();
        let starts = || {
            !matches!(lead, Lead::Words | Lead::Name) || label::introduces(guide, setting.before)
        };
        match self.candidate.content(&scan.tape) {
            // `I get {"a": 1}.`, but not `a record like {"a": 1} would do`.
            Content::Records => starts() || setting.ends_sentence(),
            // The same, but not `it reads row["name"].`
            Content::Strings => lead != Lead::Name && (starts() || setting.ends_sentence()),
            // `They are [2, 3, 5].`, but not `it lies in [1, 10].` or `[1] Smith, 2020`.
            Content::Plain { items } => {
                setting.ends_sentence() && (starts() || lead == Lead::Words && items > 2)
            }
            Content::Text if self.is_encoded() => true,
            // A string is a scalar like any other: `Fehler: "kein Text"` is no answer.
            Content::Text => {
                scan.candidates.last().is_some_and(|last| last.span == self.candidate.span)
                    && scalar::may_follow(guide, setting.before)
                    && scalar::content(setting.after).trim_matches('.').is_empty()
            }
        }
    }

    /// Whether it is a string that was read as the JSON in it.
    fn is_encoded(&self) -> bool {
        self.value.text().trim_start().starts_with(['{', '[', '"']) && !self.fit.is_exact()
    }

    /// Refuses a candidate that the text around it shows to be only a part of the answer.
    fn check_whole(&self, scan: &Scanner<'_>, guide: Guide<'_>) -> Result<(), Violation> {
        let setting = scan.setting(self.candidate);
        let is_list = self.is_item() || self.value.form() == Form::List;
        let root = guide.kind(guide.shape.root()).as_object();
        let is_map = root.is_some_and(|object| object.fields.is_empty());
        let halt = if (is_list || is_map) && setting.trails_off() {
            Halt::Elision
        } else if setting.is_fragment() || self.is_item() && setting.has_comma() {
            Halt::WrongBracket
        } else {
            return Ok(());
        };
        Err(Flaw { halt, at: self.candidate.span.end }.violation(&scan.tape.source))
    }
}
