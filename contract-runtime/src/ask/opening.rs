//! The first request of an `ask!`.

use crate::model::Request;
use crate::options::{Options, Settings, UserInput};
use crate::prompt::{Arguments, Part, Role, Turn};
use crate::remedy::{listing, user};
use crate::{Shape, Violations};

pub(super) struct Opening {
    pub(super) request: Request,
    /// How many of its first turns are examples.
    pub(super) example_turns: usize,
}

impl Opening {
    /// Without a shape, it asks for plain text.
    pub(super) fn new(
        options: &Options<'_>,
        settings: &Settings,
        shape: Option<Shape>,
        input: UserInput,
    ) -> Result<Self, String> {
        let mut request = Request::from(settings.sampling);
        for example in &options.examples {
            request.turns.extend(user_turns(example.input.clone())?);
            let answer = example_answer(example.answer.as_ref()?, shape.as_ref());
            request.turns.push(Turn::new(Role::Assistant, vec![Part::Text(answer)]));
        }
        let example_turns = request.turns.len();
        request.turns.extend(user_turns(input)?);
        request.tools = options.tools.specs()?;
        let instruction = settings.prompt.as_deref().unwrap_or(&options.instruction);
        request.system = system(instruction, shape.as_ref(), !request.tools.is_empty()).into();
        request.shape = shape;
        Ok(Self { request, example_turns })
    }
}

/// An example's answer as the model is to write its own: plain text without quotes, and JSON with
/// its fields in the type's order.
fn example_answer(json: &str, shape: Option<&Shape>) -> String {
    let written = match shape {
        Some(shape) => shape.in_declared_order(json),
        None => serde_json::from_str(json).ok(),
    };
    written.unwrap_or_else(|| json.to_owned())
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
fn user_turns(input: UserInput) -> Result<Vec<Turn>, String> {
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
) -> (Options<'a>, UserInput) {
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
