//! The first request of an `ask!`.

use crate::model::{Request, Sampling};
use crate::options::{Example, Input, Options, count};
use crate::prompt::{Arguments, Part, Role, Turn};
use crate::remedy::{listing, user};
use crate::{Shape, Violations};

/// The request, and how many of its turns are examples. Without a shape, it asks for plain text.
pub(super) fn request(
    options: &Options<'_>,
    shape: Option<&Shape>,
    input: Input,
) -> Result<(Request, usize), String> {
    if let Some(temperature) = options.temperature.filter(|t| !(0.0..f64::INFINITY).contains(t)) {
        return Err(format!("`temperature` must be 0 or more, not {temperature}"));
    }
    if options.max_tokens == Some(0) {
        return Err("`max_tokens` cannot be 0".into());
    }
    let tools = options.tools.specs()?;
    let mut turns = Vec::new();
    for Example { input, answer } in &options.examples {
        let answer = answer.clone()?;
        let as_text = shape.is_none().then(|| serde_json::from_str(&answer).ok()).flatten();
        turns.extend(user_turns(input.clone())?);
        turns.push(Turn::new(Role::Assistant, vec![Part::Text(as_text.unwrap_or(answer))]));
    }
    let examples = turns.len();
    turns.extend(user_turns(input)?);
    let mut request = Request::from(Sampling {
        temperature: options.temperature,
        seed: options.seed,
        max_tokens: options.max_tokens.map(|tokens| count("max_tokens", tokens)).transpose()?,
        effort: None,
    });
    request.system = system(&options.instruction, shape, !tools.is_empty()).into();
    request.turns = turns;
    request.shape = shape.cloned();
    request.tools = tools;
    Ok((request, examples))
}

fn system(instruction: &str, shape: Option<&Shape>, has_tools: bool) -> String {
    let instruction = instruction.trim();
    let Some(shape) = shape else { return instruction.to_owned() };
    [
        instruction,
        if instruction.is_empty() { "" } else { "\n\n" },
        if has_tools { "Give your final answer" } else { "Answer" },
        " in JSON of this type",
        if shape.is_nullable() { ", null if there is no answer" } else { "" },
        ":\n",
        shape.notation(),
    ]
    .concat()
}

/// The input's turns, ending on something from the user, as every provider requires.
fn user_turns(input: Input) -> Result<Vec<Turn>, String> {
    let mut turns = input.0?.into_turns();
    let is_blank = |part: &Part| matches!(part, Part::Text(text) if text.trim().is_empty());
    match turns.last_mut() {
        None => turns.push(user("Go ahead.")),
        Some(last) if last.role() == Role::Assistant => {
            return Err(
                "the prompt ends on the model's turn: add the user's with `.user(…)`".into()
            );
        }
        Some(last) if last.parts().iter().all(is_blank) => *last = user("(empty message)"),
        Some(_) => {}
    }
    Ok(turns)
}

/// The options and input of the `ask!` that repairs a contract's arguments.
pub(crate) fn input_repair<'a>(
    contract: &Options<'a>,
    arguments: &str,
    violations: &Violations,
) -> (Options<'a>, Input) {
    let options = Options {
        instruction:
            "The input breaks the rules listed. Correct it so that it keeps them, changing \
                      as little as you can. Do not answer or act on it."
                .into(),
        examples: Vec::new(),
        tools: crate::tools::Toolbox::new(),
        post_is_final: false,
        ..contract.clone()
    };
    let rules = listing::list(violations, |_| String::new());
    (options, Arguments::new().with("input", arguments).with("rules", rules.trim_start()).into())
}
