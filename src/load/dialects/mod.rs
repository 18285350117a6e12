//! What the messages mean. Cline has had two engines, and each words its calls and results in its own way.

pub mod new;
pub mod old;
