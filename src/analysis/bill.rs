//! Where a run's tokens and money went.
//!
//! A log counts the tokens of each request, and not of each piece in it. So each request's growth is shared among what
//! the request before it added, and its cost among all that the context then held. Every share is an estimate.

use std::collections::VecDeque;

use strum::IntoEnumIterator;

use crate::trajectory::{Action, Call, Request, Trajectory, Usage};

/// Prices as multiples of that of an input token. They are about the same at most providers.
const OUTPUT: f64 = 5.0;
const CACHE_READ: f64 = 0.1;
const CACHE_WRITE: f64 = 1.25;
/// Code and logs are dense, so a text is never counted as more tokens than this allows.
const MIN_BYTES_PER_TOKEN: f64 = 3.0;
/// A context that shrinks to less than this part of itself was cut.
const CUT: f64 = 0.8;
/// Prices within this factor are one price, since that of output is only a guess. A cache moves them several times as far.
const SAME_PRICE: f64 = 1.5;
/// Fewer requests may be alike by chance.
const MIN_PRICES: usize = 4;

#[derive(
    Clone, Copy, Debug, PartialEq, strum::EnumIter, strum::IntoStaticStr, serde::Serialize,
)]
#[strum(serialize_all = "snake_case", const_into_str)]
#[serde(into = "&str")]
pub enum Spending {
    /// The system prompt, the rules and the task.
    Start,
    Reads,
    EditResults,
    Commands,
    OtherResults,
    User,
    /// Lists of files, reminders, images, and whatever else the log's text does not account for.
    Additions,
    /// What the model wrote, when it wrote it and each time that it was sent back.
    Writing,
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
    /// For each request, what it had cost so far to send one token with every request.
    cost_per_token: Vec<f64>,
}

impl Bill {
    /// `None` if the log counts neither tokens nor money.
    pub fn of(run: &Trajectory) -> Option<Self> {
        let usage = run.session.usage;
        let is_priced = usage.cost > Some(0.0);
        let total = amount_of(usage, is_priced);
        if total <= 0.0 {
            return None;
        }
        let mut requests: Vec<&Request> = run.requests.iter().collect();
        requests.retain(|it| !it.is_a_sum && it.usage.prompt_tokens() > Some(0));
        let sizes = requests.iter().filter_map(|it| it.usage.prompt_tokens());
        let contexts: Vec<u64> = sizes.collect();

        let mut context = Context {
            cost_per_token: vec![0.0],
            ..Context::default()
        };
        let mut written = 0.0;
        for (at, request) in requests.iter().enumerate() {
            let size = contexts[at] as f64;
            let fresh = match at.checked_sub(1) {
                Some(before) => additions(run, requests[before], request, size - context.size),
                None => vec![(Spending::Start, None, size)],
            };
            let new_tokens = fresh.iter().map(|it| it.2).sum();
            let [on_new, on_all, on_output] = parts(request.usage, is_priced, new_tokens);
            context.take_in(fresh, on_new, request.turn);
            context.shrink_to(size);
            context.carry(on_all);
            written += on_output;
        }
        context.shrink_to(0.0);
        let mut pieces = context.gone;

        let mut shares = Vec::new();
        for source in Spending::iter() {
            let own = pieces.iter().filter(|it| it.source == source);
            let mut share: f64 = own.map(|it| it.amount).sum();
            if source == Spending::Writing {
                share += written;
            } else if source == Spending::Subagents {
                let usages = run.subagents.iter().map(|it| it.session.usage);
                share += usages.map(|it| amount_of(it, is_priced)).sum::<f64>();
            }
            shares.push((source, share));
        }
        let counted: f64 = shares.iter().map(|it| it.1).sum();
        // Cline's own total may be less than the sum of the requests.
        let scale = (total / counted).min(1.0);
        shares.iter_mut().for_each(|it| it.1 *= scale);
        shares.push((Spending::Unitemised, total - counted));
        shares.retain(|it| it.1 > total * 1e-9);
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));

        let mut on_earlier_turns = 0.0;
        for piece in pieces.iter().filter(|it| it.source != Spending::Start) {
            let next_turn = requests.partition_point(|it| it.turn <= piece.turn);
            let (from, until) = (next_turn.max(piece.entered), piece.entered + piece.sendings);
            if from < until {
                let price = context.cost_per_token[until] - context.cost_per_token[from];
                on_earlier_turns += piece.tokens * price;
            }
        }
        pieces.retain(|it| it.call.is_some());
        pieces.iter_mut().for_each(|it| it.amount *= scale);
        pieces.sort_by(|a, b| b.amount.total_cmp(&a.amount));
        let pairs = contexts.windows(2);
        let cuts = pairs.filter(|it| (it[1] as f64) < CUT * it[0] as f64);
        Some(Self {
            usage,
            requests: requests.len(),
            cuts: cuts.count(),
            contexts,
            shares,
            heaviest: pieces,
            on_earlier_turns: scale * on_earlier_turns,
        })
    }

    pub fn is_priced(&self) -> bool {
        self.usage.cost > Some(0.0)
    }

    pub fn total(&self) -> f64 {
        self.shares.iter().map(|it| it.1).sum()
    }

    pub fn share_of(&self, source: Spending) -> f64 {
        let share = self.shares.iter().find(|it| it.0 == source);
        share.map_or(0.0, |it| it.1)
    }
}

/// Some providers cache and do not say so. But then what a token costs falls and rises from one request to the next.
pub fn shows_no_cache(run: &Trajectory) -> bool {
    if run.session.usage.through_cache() > Some(0) {
        return false;
    }
    let requests = run.requests.iter().filter(|it| !it.is_a_sum);
    let prices = Vec::from_iter(requests.filter_map(|it| price_per_token(it.usage)));
    let lowest = prices.iter().copied().fold(f64::MAX, f64::min);
    prices.len() >= MIN_PRICES && prices.iter().all(|&it| it <= SAME_PRICE * lowest)
}

fn price_per_token(usage: Usage) -> Option<f64> {
    let input = usage.prompt_tokens().filter(|&it| it > 0)? as f64;
    let output = OUTPUT * usage.output_tokens.unwrap_or(0) as f64;
    Some(usage.cost.filter(|&it| it > 0.0)? / (input + output))
}

/// In dollars, or else in tokens.
fn amount_of(usage: Usage, is_priced: bool) -> f64 {
    if is_priced {
        usage.cost.unwrap_or(0.0)
    } else {
        usage.tokens().unwrap_or(0) as f64
    }
}

fn tokens_in(bytes: usize) -> f64 {
    bytes as f64 / MIN_BYTES_PER_TOKEN
}

/// Something new in the context: where it came from, the call whose result it is, and its tokens.
type Addition = (Spending, Option<usize>, f64);

/// What came between two requests, in tokens. After a cut the growth tells nothing, and the texts' sizes stand in.
fn additions(run: &Trajectory, before: &Request, now: &Request, growth: f64) -> Vec<Addition> {
    let calls = before.calls.start..now.calls.start.max(before.calls.end);
    let mut all = Vec::new();
    for index in calls.clone() {
        let call = &run.calls[index];
        let bytes = call.response.iter().map(|it| it.stored_len()).sum();
        all.push((source_of(call), Some(index), tokens_in(bytes)));
    }
    let late = &run.late_outputs;
    let late = &late[late.partition_point(|it| it.calls_before <= calls.start)..];
    for output in late.iter().take_while(|it| it.calls_before <= calls.end) {
        let tokens = tokens_in(output.text.stored_len());
        all.push((Spending::Commands, output.call, tokens));
    }
    for turn in run.turns.get(before.turn + 1..=now.turn).unwrap_or(&[]) {
        let attached = turn.attachments.iter().filter_map(|it| it.content.as_ref());
        let bytes: usize = attached.map(|it| it.text.stored_len()).sum();
        all.push((Spending::User, None, tokens_in(turn.words().len() + bytes)));
    }
    let output = before.usage.output_tokens.unwrap_or(0) as f64;
    let texts: f64 = all.iter().map(|it| it.2).sum();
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
        Action::Edit(_) => Spending::EditResults,
        Action::Run(_) => Spending::Commands,
        Action::Delegate(_) | Action::External | Action::Inert => Spending::OtherResults,
    }
}

/// A request's amount in three parts: for putting its new tokens into the cache, for sending all of it, and for its output.
fn parts(usage: Usage, is_priced: bool, new_tokens: f64) -> [f64; 3] {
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
    let amount = amount_of(usage, is_priced);
    weights.map(|it| amount * it / weights.iter().sum::<f64>())
}

impl Context {
    fn take_in(&mut self, fresh: Vec<Addition>, amount: f64, turn: usize) {
        let all: f64 = fresh.iter().map(|it| it.2).sum();
        let entered = self.cost_per_token.len() - 1;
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
        let so_far = self.cost_per_token[self.cost_per_token.len() - 1];
        self.cost_per_token
            .push(so_far + amount / self.size.max(1.0));
    }

    /// Cline keeps the start, and drops the oldest of the rest.
    fn shrink_to(&mut self, size: f64) {
        let now = self.cost_per_token.len() - 1;
        while self.size > size + 0.5 || size == 0.0 {
            let oldest = usize::from(self.held.len() > 1);
            let Some(mut piece) = self.held.remove(oldest) else {
                break;
            };
            let excess = self.size - size;
            if size > 0.0 && piece.tokens > excess {
                let kept = piece.tokens - excess;
                let mut rest = piece.clone();
                rest.tokens = kept;
                self.held.insert(oldest, rest);
                // The call and the cost stay with the part that is kept, so that no call is listed twice.
                (piece.tokens, piece.amount, piece.call) = (excess, 0.0, None);
            }
            self.size -= piece.tokens;
            piece.sendings = now - piece.entered;
            piece.amount +=
                piece.tokens * (self.cost_per_token[now] - self.cost_per_token[piece.entered]);
            self.gone.push(piece);
        }
    }
}
