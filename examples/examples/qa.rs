//! A contract on an impl block: `act` finds a passage, the model answers from it, and `post` holds
//! the answer to it.
//!
//! `cargo run --example qa -- "In which city is the Colosseum?"`

use contract_runtime::{Error, Model, Result, Violation, contract};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

struct Question(String);

/// What the model is sent, in place of the question alone.
#[derive(Serialize)]
struct Evidence {
    passage: String,
    question: String,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Answer {
    /// A few words, copied from the passage.
    #[schemars(length(min = 1, max = 60))]
    answer: String,
}

struct Qa {
    model: Model,
    passages: Vec<&'static str>,
}

#[contract(
    tries = 4, delay = 0.1, backoff = 2.0, jitter = (0.0, 0.05), max_delay = 2.0,
    examples = [worked_example()],
)]
impl Qa {
    fn prompt(&self) -> String {
        "Answer the question with words from the passage.".into()
    }

    fn model(&self) -> &Model {
        &self.model
    }

    fn pre(&self, question: &Question) -> Result<(), Violation> {
        if question.0.ends_with('?') { Ok(()) } else { Err(Violation::new("must end in `?`")) }
    }

    /// Stands where a search of your own would. It runs once, however many remedies follow.
    async fn act(&self, Question(question): &Question) -> Result<Evidence> {
        let words = question.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 3);
        let shared = |passage: &str| words.clone().filter(|word| passage.contains(word)).count();
        let relevant = self.passages.iter().filter(|passage| shared(passage) > 0);
        let best = relevant.max_by_key(|passage| shared(passage));
        let passage = best.ok_or_else(|| Error::other("no passage bears on the question"))?;
        Ok(Evidence { passage: passage.to_string(), question: question.clone() })
    }

    fn post(&self, answer: &Answer, sent: &Evidence) -> Result<(), Violation> {
        if sent.passage.contains(&answer.answer) {
            return Ok(());
        }
        Err(Violation::new("must be copied from the passage").at("/answer"))
    }

    pub async fn forward(&self, question: Question) -> Result<Answer>;
}

fn worked_example() -> (Evidence, Answer) {
    let passage = "The Prado is a museum in Madrid.".into();
    let question = "In which city is the Prado?".into();
    (Evidence { passage, question }, Answer { answer: "Madrid".into() })
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let question = std::env::args().nth(1).unwrap_or("In which city is the Louvre?".into());
    let passages = vec![
        "The Colosseum is an amphitheatre in Rome.",
        "The Louvre is a museum in Paris.",
        "The Parthenon is a temple in Athens.",
    ];

    let qa = Qa { model: contract_examples::model().await?, passages };
    println!("{}", qa.forward(Question(question)).await?.answer);
    Ok(())
}
