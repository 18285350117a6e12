//! Where a run's tokens and money went.
//!
//! A log counts the tokens of each request, and not of each piece in it. So each request's growth is shared among what
//! the request before it added, and its cost among all that the context then held. Every share is an estimate.

use std::collections::VecDeque;

use crate::trajectory::{Action, Call, Request, Trajectory, Usage};

/// Prices as multiples of that of an input token. They are about the same at most providers.
const OUTPUT: f64 = 5.0;
const CACHE_READ: f64 = 0.1;
const CACHE_WRITE: f64 = 1.25;
/// Code and logs are dense, so a text is never put down for more tokens than this allows.
const MIN_BYTES_PER_TOKEN: f64 = 3.0;
/// A context that shrinks to less than this part of itself was cut.
const CUT: f64 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr, serde::Serialize)]
#[strum(serialize_all = "snake_case", const_into_str)]
#[serde(into = "&str")]
pub enum Spending {
    /// The system prompt, the rules and the task.
    Start,
    Reads,
    #[strum(serialize = "edit_results")]
    Echoes,
    Commands,
    OtherResults,
    User,
    /// What the model wrote, when it wrote it and each time that it was sent back.
    Writing,
    /// Lists of files, reminders, images, and whatever else the log's text does not account for.
    Additions,
    Subagents,
    /// Requests that the log has only as a sum.
    Unitemised,
}

pub struct Bill {
    pub usage: Usage,
    pub requests: usize,
    /// The size of each request, in tokens.
    pub contexts: Vec<u64>,
    pub cuts: usize,
    /// In dollars, or in tokens if the log has no cost. Largest first, and they add up to the total.
    pub shares: Vec<(Spending, f64)>,
    /// The results that cost most to carry, likewise.
    pub heaviest: Vec<Piece>,
    /// What went on sending the text of earlier turns along with later ones.
    pub on_earlier_turns: f64,
}

/// Something that entered the context.
#[derive(Clone)]
pub struct Piece {
    pub source: Spending,
    pub call: Option<usize>,
    pub tokens: f64,
    /// In how many requests it was sent.
    pub sendings: usize,
    pub amount: f64,
    turn: usize,
    entered: usize,
}

/// The pieces that the context holds, oldest first, and those that have left it.
#[derive(Default)]
struct Context {
    held: VecDeque<Piece>,
    gone: Vec<Piece>,
    size: f64,
    /// What it cost to carry one token through the requests before each.
    carriage: Vec<f64>,
}

impl Bill {
    /// `None` if the log counts neither tokens nor money.
    pub fn of(run: &Trajectory) -> Option<Self> {
        let usage = run.session.usage;
        let total = usage
            .cost
            .filter(|&it| it > 0.0)
            .or(usage.tokens().filter(|&it| it > 0).map(|it| it as f64))?;
        let is_priced = usage.cost > Some(0.0);
        let amount_of = |usage: Usage| {
            if is_priced {
                usage.cost.unwrap_or(0.0)
            } else {
                usage.tokens().unwrap_or(0) as f64
            }
        };
        let requests: Vec<&Request> = run
            .requests
            .iter()
            .filter(|it| !it.is_a_sum && it.usage.prompt_tokens() > Some(0))
            .collect();
        let contexts: Vec<u64> = requests
            .iter()
            .filter_map(|it| it.usage.prompt_tokens())
            .collect();

        let mut context = Context {
            carriage: vec![0.0],
            ..Context::default()
        };
        let mut written = 0.0;
        for (at, request) in requests.iter().enumerate() {
            let size = contexts[at] as f64;
            let fresh = match at.checked_sub(1) {
                Some(before) => additions(run, requests[before], request, size - context.size),
                None => vec![(Spending::Start, None, size)],
            };
            let [on_new, on_all, on_output] = parts(
                request.usage,
                amount_of(request.usage),
                is_priced,
                fresh.iter().map(|it| it.2).sum(),
            );
            context.take_in(fresh, on_new, request.turn);
            context.shrink_to(size);
            context.carry(on_all);
            written += on_output;
        }
        context.shrink_to(0.0);
        let mut pieces = context.gone;

        let of_subagents: f64 = run
            .subagents
            .iter()
            .map(|it| amount_of(it.session.usage))
            .sum();
        let of_source = |source| {
            pieces
                .iter()
                .filter(|it| it.source == source)
                .map(|it| it.amount)
                .sum::<f64>()
        };
        use Spending::*;
        let mut shares = [
            Start,
            Reads,
            Echoes,
            Commands,
            OtherResults,
            User,
            Additions,
        ]
        .map(|it| (it, of_source(it)))
        .to_vec();
        shares.extend([
            (Writing, of_source(Writing) + written),
            (Subagents, of_subagents),
        ]);
        let counted: f64 = shares.iter().map(|it| it.1).sum();
        // Cline's own total may be less than the sum of the requests.
        let scale = (total / counted).min(1.0);
        shares.iter_mut().for_each(|it| it.1 *= scale);
        shares.push((Unitemised, total - counted));
        shares.retain(|it| it.1 > total * 1e-9);
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));

        let carried_on = |piece: &Piece| {
            let next_turn = requests.partition_point(|it| it.turn <= piece.turn);
            let (from, until) = (next_turn.max(piece.entered), piece.entered + piece.sendings);
            if piece.source == Start || from >= until {
                0.0
            } else {
                piece.tokens * (context.carriage[until] - context.carriage[from])
            }
        };
        let on_earlier_turns = scale * pieces.iter().map(carried_on).sum::<f64>();
        pieces.retain(|it| it.call.is_some());
        pieces.iter_mut().for_each(|it| it.amount *= scale);
        pieces.sort_by(|a, b| b.amount.total_cmp(&a.amount));
        let cuts = contexts
            .windows(2)
            .filter(|pair| (pair[1] as f64) < CUT * pair[0] as f64)
            .count();
        Some(Self {
            usage,
            requests: requests.len(),
            cuts,
            contexts,
            shares,
            heaviest: pieces,
            on_earlier_turns,
        })
    }

    pub fn is_priced(&self) -> bool {
        self.usage.cost > Some(0.0)
    }

    pub fn total(&self) -> f64 {
        self.shares.iter().map(|it| it.1).sum()
    }

    pub fn share_of(&self, source: Spending) -> f64 {
        self.shares
            .iter()
            .find(|it| it.0 == source)
            .map_or(0.0, |it| it.1)
    }
}

/// What came between two requests, in tokens. After a cut the growth tells nothing, and the texts' sizes stand in.
fn additions(
    run: &Trajectory,
    before: &Request,
    now: &Request,
    growth: f64,
) -> Vec<(Spending, Option<usize>, f64)> {
    let tokens = |bytes: usize| bytes as f64 / MIN_BYTES_PER_TOKEN;
    let calls = before.calls.start..now.calls.start.max(before.calls.end);
    let result = |index: usize| {
        let call = &run.calls[index];
        (
            source_of(call),
            Some(index),
            tokens(call.response.iter().map(|it| it.stored_len()).sum()),
        )
    };
    let late = &run.late_outputs[run
        .late_outputs
        .partition_point(|it| it.calls_before <= calls.start)..];
    let late = late
        .iter()
        .take_while(|it| it.calls_before <= calls.end)
        .map(|it| (Spending::Commands, it.call, tokens(it.text.stored_len())));
    let of_the_user = run
        .turns
        .get(before.turn + 1..=now.turn)
        .unwrap_or_default()
        .iter()
        .map(|turn| {
            let attached = turn
                .attachments
                .iter()
                .filter_map(|it| it.content.as_ref())
                .map(|it| it.text.stored_len());
            (
                Spending::User,
                None,
                tokens(turn.words().len() + attached.sum::<usize>()),
            )
        });
    let mut all: Vec<_> = calls
        .clone()
        .map(result)
        .chain(late)
        .chain(of_the_user)
        .collect();
    let (output, texts) = (
        before.usage.output_tokens.unwrap_or(0) as f64,
        all.iter().map(|it| it.2).sum::<f64>(),
    );
    let size = now.usage.prompt_tokens().unwrap_or(0) as f64;
    let room = if growth > 0.0 {
        growth
    } else {
        (output + texts).min(size / 2.0)
    };
    let scale = (room / (output + texts)).min(1.0);
    all.push((Spending::Writing, None, output));
    all.iter_mut().for_each(|it| it.2 *= scale);
    all.push((Spending::Additions, None, room - (output + texts) * scale));
    all.retain(|it| it.2 > 0.0);
    all
}

fn source_of(call: &Call) -> Spending {
    match call.action {
        Action::Read(_) => Spending::Reads,
        Action::Edit(_) => Spending::Echoes,
        Action::Run(_) => Spending::Commands,
        Action::Delegate(_) | Action::External | Action::Inert => Spending::OtherResults,
    }
}

/// A request's amount in three parts: for putting its new tokens into the cache, for sending all of it, and for its output.
fn parts(usage: Usage, amount: f64, is_priced: bool, new_tokens: f64) -> [f64; 3] {
    let count = |tokens: Option<u64>| tokens.unwrap_or(0) as f64;
    let (size, output) = (count(usage.prompt_tokens()), count(usage.output_tokens));
    let read = count(usage.cache_read_tokens).min(size);
    let written = count(usage.cache_write_tokens).min(size - read);
    let weights = if is_priced {
        let uncached = (size - read - written) + CACHE_WRITE * written;
        let new = if read > 0.0 {
            uncached * (new_tokens / (size - read).max(1.0)).min(1.0)
        } else {
            0.0
        };
        [new, uncached - new + CACHE_READ * read, OUTPUT * output]
    } else {
        [0.0, size, output]
    };
    weights.map(|it| amount * it / weights.iter().sum::<f64>())
}

impl Context {
    fn take_in(&mut self, fresh: Vec<(Spending, Option<usize>, f64)>, amount: f64, turn: usize) {
        let all: f64 = fresh.iter().map(|it| it.2).sum();
        let entered = self.carriage.len() - 1;
        self.size += all;
        let piece = |(source, call, tokens)| Piece {
            source,
            call,
            tokens,
            sendings: 0,
            amount: amount * tokens / all,
            turn,
            entered,
        };
        self.held.extend(fresh.into_iter().map(piece));
    }

    fn carry(&mut self, amount: f64) {
        let so_far = self.carriage[self.carriage.len() - 1];
        self.carriage.push(so_far + amount / self.size.max(1.0));
    }

    /// Cline keeps the start, and drops the oldest of the rest.
    fn shrink_to(&mut self, size: f64) {
        let now = self.carriage.len() - 1;
        while self.size > size + 0.5 || size == 0.0 {
            let oldest = usize::from(self.held.len() > 1);
            let Some(mut piece) = self.held.remove(oldest) else {
                break;
            };
            let excess = self.size - size;
            if size > 0.0 && piece.tokens > excess {
                let kept = piece.tokens - excess;
                // Only its place stays with the part that is kept, so that no call is listed twice.
                self.held.insert(
                    oldest,
                    Piece {
                        tokens: kept,
                        ..piece.clone()
                    },
                );
                piece = Piece {
                    tokens: excess,
                    amount: 0.0,
                    call: None,
                    ..piece
                };
            }
            self.size -= piece.tokens;
            piece.sendings = now - piece.entered;
            piece.amount += piece.tokens * (self.carriage[now] - self.carriage[piece.entered]);
            self.gone.push(piece);
        }
    }
}
