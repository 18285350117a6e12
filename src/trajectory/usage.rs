//! Tokens and cost, any of which a log may leave out.

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Usage {
    /// As the provider counted them, with or without those that went through its cache.
    pub input_tokens: Option<u64>,
    /// The cached input that `input_tokens` leaves out.
    pub cache_tokens: Option<u64>,
    pub cache_read_tokens: Option<u64>,
    pub cache_write_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub cost: Option<f64>,
}

impl Usage {
    /// All input, cached or not, once. For one request, the size of its context.
    pub fn prompt_tokens(self) -> Option<u64> {
        add_counts(self.input_tokens, self.cache_tokens)
    }

    pub fn tokens(self) -> Option<u64> {
        add_counts(self.prompt_tokens(), self.output_tokens)
    }

    pub fn reads_the_cache(self) -> bool {
        self.cache_read_tokens > Some(0)
    }

    /// Reads and writes together.
    pub fn through_cache(self) -> Option<u64> {
        add_counts(self.cache_read_tokens, self.cache_write_tokens)
    }

    /// The tokens and the cost, each from `self` where it is known, else from `other`.
    pub fn or(self, other: Self) -> Self {
        let tokens = if self.tokens().is_some() { self } else { other };
        let cost = self.cost.or(other.cost);
        Self { cost, ..tokens }
    }
}

impl std::iter::Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |a, b| a + b)
    }
}

impl std::ops::Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input_tokens: add_counts(self.input_tokens, other.input_tokens),
            cache_tokens: add_counts(self.cache_tokens, other.cache_tokens),
            cache_read_tokens: add_counts(self.cache_read_tokens, other.cache_read_tokens),
            cache_write_tokens: add_counts(self.cache_write_tokens, other.cache_write_tokens),
            output_tokens: add_counts(self.output_tokens, other.output_tokens),
            cost: total_cost([self.cost, other.cost]),
        }
    }
}

/// Unknown only if all are.
pub fn total_cost(costs: impl IntoIterator<Item = Option<f64>>) -> Option<f64> {
    costs.into_iter().flatten().reduce(|a, b| a + b)
}

fn add_counts(a: Option<u64>, b: Option<u64>) -> Option<u64> {
    a.into_iter().chain(b).reduce(u64::saturating_add)
}

impl std::ops::Sub for Usage {
    type Output = Self;

    fn sub(self, part: Self) -> Self {
        let less =
            |all: Option<u64>, part: Option<u64>| Some(all?.saturating_sub(part.unwrap_or(0)));
        Self {
            input_tokens: less(self.input_tokens, part.input_tokens),
            cache_tokens: less(self.cache_tokens, part.cache_tokens),
            cache_read_tokens: less(self.cache_read_tokens, part.cache_read_tokens),
            cache_write_tokens: less(self.cache_write_tokens, part.cache_write_tokens),
            output_tokens: less(self.output_tokens, part.output_tokens),
            cost: self
                .cost
                .map(|cost| (cost - part.cost.unwrap_or(0.0)).max(0.0)),
        }
    }
}
