//! From a request to a reply: the `prompt` goes through the `network`, and the `sampler` picks
//! each token among those that the `grammar` allows. Everything here blocks.

mod grammar;
mod network;
mod prompt;
mod sampler;
mod schema;
mod text;
mod vocabulary;

use std::path::Path;

use candle_core::utils::with_threadpool;
use contract_runtime::ErrorKind;
use contract_runtime::model::{ModelError, Reply, Request, Stop, Usage};
use tokio::sync::mpsc::Sender;

use crate::error::{AtPath, LoadError};
use crate::files::{ChatTemplate, Config, weights};
use grammar::Grammars;
use network::Network;
use sampler::Sampler;
use text::Text;
use vocabulary::Vocabulary;

/// The limit of a request that has none. Small models often fail to stop.
const DEFAULT_MAX_TOKENS: u32 = 1024;

/// How many tokens of a prompt are read at once. It bounds memory, and the delay in stopping.
const BATCH: usize = 256;

pub(crate) struct Engine {
    template: ChatTemplate,
    vocabulary: Vocabulary,
    grammars: Grammars,
    network: Network,
    context: usize,
}

impl Engine {
    pub(crate) fn load(folder: &Path) -> Result<Self, LoadError> {
        let config = Config::read(folder)?;
        let template = ChatTemplate::read(folder)?;
        let (vocabulary, weights) = rayon::join(
            || Vocabulary::read(folder, config.vocab_size, &template.end_token),
            || weights::load(folder),
        );
        let vocabulary = vocabulary?;
        Ok(Self {
            grammars: Grammars::new(vocabulary.environment()).at(folder)?,
            network: Network::new(&config, &weights?).at(folder)?,
            context: config.max_position_embeddings,
            template,
            vocabulary,
        })
    }

    /// Generates a reply, sending its text to `pieces` as it grows, for as long as that is open.
    pub(crate) fn reply(
        &mut self,
        request: &Request,
        pieces: &Sender<String>,
    ) -> Result<Reply, ModelError> {
        let mut sampler = Sampler::new(request)?;
        let prompt = prompt::encode(request, &self.template, &self.vocabulary, self.context)?;
        let room = self.context - prompt.len();
        let limit = request.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS) as usize;
        let mut constraint = self.grammars.constraint(request.shape.as_ref());

        let mut usage = Usage::new(prompt.len() as u64, 0);
        let cached = self.network.rewind(&prompt);
        usage.cached = cached as u64;
        let mut unread = prompt[cached..].to_vec();
        let mut text = Text::default();
        // A higher limit is of no use to a reply that filled the context.
        let default_limit = request.max_tokens.is_none() && limit < room;
        let mut stop = Stop::CutOff { default_limit: default_limit.then_some(DEFAULT_MAX_TOKENS) };

        for _ in 0..limit.min(room) {
            // Inside candle's pool, each of the many small steps saves a hand-over between threads.
            let scores = with_threadpool(|| self.read(&unread, pieces))?;
            let token =
                constraint.choose(&scores, &mut sampler).ok_or("the weights give no scores")?;
            usage.output += 1;
            if self.vocabulary.is_end(token) {
                stop = Stop::Done;
                break;
            }
            let piece = text.push(self.vocabulary.bytes(token));
            if !piece.is_empty() {
                pieces.blocking_send(piece.to_owned()).map_err(|_| abandoned())?;
            }
            if constraint.is_complete() {
                stop = Stop::Done;
                break;
            }
            unread = vec![token];
        }
        Ok(Reply::from(text.into_string()).with_stop(stop).with_usage(usage))
    }

    /// Feeds the network, and gives its score for each token that could come next.
    fn read(&mut self, tokens: &[u32], pieces: &Sender<String>) -> Result<Vec<f32>, ModelError> {
        let mut state = None;
        for batch in tokens.chunks(BATCH) {
            if pieces.is_closed() {
                return Err(abandoned());
            }
            state = Some(self.network.read(batch)?);
        }
        let mut scores = self.network.scores(&state.ok_or("the prompt is empty")?)?;
        // Embeddings are often padded with rows that stand for no token.
        scores.truncate(self.vocabulary.len());
        Ok(scores)
    }
}

fn abandoned() -> ModelError {
    ModelError::new(ErrorKind::Aborted, "the call was dropped")
}
