//! Tokens and cost, any of which a log may leave out.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    /// Input that a classic task counts apart, because it went through the provider's cache.
    pub cache_tokens: Option<u64>,
    pub cost: Option<f64>,
}

impl Usage {
    pub fn tokens(self) -> Option<u64> {
        [self.input_tokens, self.output_tokens, self.cache_tokens]
            .into_iter()
            .flatten()
            .reduce(u64::saturating_add)
    }

    /// Each figure from `self` where it is known, else from `other`.
    pub fn or(self, other: Self) -> Self {
        Self {
            input_tokens: self.input_tokens.or(other.input_tokens),
            output_tokens: self.output_tokens.or(other.output_tokens),
            cache_tokens: self.cache_tokens.or(other.cache_tokens),
            cost: self.cost.or(other.cost),
        }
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
            input_tokens: sum(self.input_tokens, other.input_tokens, u64::saturating_add),
            output_tokens: sum(self.output_tokens, other.output_tokens, u64::saturating_add),
            cache_tokens: sum(self.cache_tokens, other.cache_tokens, u64::saturating_add),
            cost: sum(self.cost, other.cost, f64::add),
        }
    }
}

/// Unknown only if both are.
fn sum<T>(a: Option<T>, b: Option<T>, add: fn(T, T) -> T) -> Option<T> {
    a.into_iter().chain(b).reduce(add)
}
