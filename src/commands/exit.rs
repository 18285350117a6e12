//! The exit codes that all commands share.

#[derive(Clone, Copy)]
pub enum Exit {
    Success = 0,
    /// The command ran, and what it looked at is not in order.
    Failure = 1,
    /// The command could not do its job.
    Trouble = 2,
}

impl Exit {
    pub fn success_if(is_in_order: bool) -> Self {
        if is_in_order {
            Self::Success
        } else {
            Self::Failure
        }
    }
}
