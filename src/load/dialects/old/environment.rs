//! The editor's state, which Cline adds to each user message.

use std::ops::Range;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use crate::load::builder::timestamp;
use crate::syntax::text::{self, contains_any};
use crate::trajectory::Mode;

/// Today's tag, and that of versions before 1.7.
const TAGS: [(&str, &str); 2] = [
    ("<environment_details>", "</environment_details>"),
    (
        "<potentially_relevant_details>",
        "</potentially_relevant_details>",
    ),
];
const WORKSPACE: &str = "# Current Working Directory (";
const MODIFIED: &str = "\n# Recently Modified Files\n";
const NEW_OUTPUT: &str = "\n### New Output\n";
#[rustfmt::skip]
const AFTER_OUTPUT: [&str; 7] = [
    "\n## Original command: `", "\n\n# Inactive Terminals\n", MODIFIED, "\n\n# Current Time\n",
    "\n\n# Current Working Directory (", "\n\n# Current Mode\n", "\n</environment_details>",
];

pub struct Environment<'a>(pub &'a str);

impl<'a> Environment<'a> {
    /// A block's words, and the details that end it. The user may have pasted such details from elsewhere.
    pub fn split(block: &str) -> (&str, Option<&str>) {
        let opens = TAGS.iter().any(|(open, _)| block.starts_with(open));
        match if opens {
            Some(0)
        } else {
            Self::at_end_of(block)
        } {
            Some(at) => (&block[..at], Some(&block[at..])),
            None => (block, None),
        }
    }

    /// Where the details start that end the text.
    pub fn at_end_of(text: &str) -> Option<usize> {
        let (open, _) = TAGS
            .iter()
            .find(|(_, close)| text.trim_end().ends_with(close))?;
        text::rfind(text, open)
    }

    /// The first line under a heading. Terminal output comes earlier, and may quote one.
    fn under(&self, heading: &str) -> Option<&'a str> {
        let rest = &self.0[text::rfind(self.0, heading)? + heading.len()..];
        rest.trim_start().lines().next()
    }

    pub fn mode(&self) -> Option<Mode> {
        let is_plan = self.under("# Current Mode")?.starts_with("PLAN MODE");
        Some(if is_plan { Mode::Plan } else { Mode::Act })
    }

    pub fn is_roos(&self) -> bool {
        let mode = self.under("# Current Mode");
        mode.is_some_and(|mode| !mode.starts_with("PLAN MODE") && !mode.starts_with("ACT MODE"))
            || contains_any(self.0, &["\n# Current Cost\n", "\n# Current Context Size"])
    }

    /// Each command that has printed something since the last message, and where that lies.
    pub fn terminals(&self) -> Vec<(&'a str, Range<usize>)> {
        let starts: Vec<usize> = memchr::memmem::find_iter(self.0.as_bytes(), NEW_OUTPUT).collect();
        let limits = starts.iter().skip(1).copied().chain([self.0.len()]);
        let terminal = |(&at, limit): (&usize, usize)| {
            let heading = &self.0
                [memchr::memmem::rfind(&self.0.as_bytes()[..at], b"\n## ")? + "\n## ".len()..at];
            let command = heading
                .strip_prefix("Original command: `")
                .and_then(|it| it.strip_suffix('`'));
            let start = (at + NEW_OUTPUT.len()).min(limit);
            let rest = &self.0[start..limit];
            let next = if limit < self.0.len() {
                text::rfind(rest, "\n## ")
            } else {
                None
            };
            let ends = AFTER_OUTPUT.iter().filter_map(|end| text::find(rest, end));
            Some((
                command.unwrap_or(heading),
                start..start + ends.chain(next).min().unwrap_or(rest.len()),
            ))
        };
        starts.iter().zip(limits).filter_map(terminal).collect()
    }

    /// The files that changed since the agent last saw them.
    pub fn modified_files(&self) -> impl Iterator<Item = &'a str> {
        let section = text::rfind(self.0, MODIFIED).map_or("", |at| &self.0[at + MODIFIED.len()..]);
        section
            .lines()
            .skip(1)
            .take_while(|line| !line.is_empty() && !line.starts_with("</"))
    }

    /// The workspace's path, and the lines below it.
    fn listing(&self) -> Option<(&'a str, &'a str)> {
        let rest = &self.0[text::find(self.0, WORKSPACE)? + WORKSPACE.len()..];
        let (heading, files) = rest.split_once('\n').unwrap_or((rest, ""));
        Some((heading.rsplit_once(") File")?.0.trim_matches('\''), files))
    }

    pub fn workspace(&self) -> Option<&'a str> {
        let (path, _) = self.listing()?;
        (!path.starts_with("Primary: ")).then_some(path)
    }

    pub fn files(&self) -> impl Iterator<Item = &'a str> {
        let files = self.listing().map_or("", |(_, files)| files);
        files.lines().take_while(|line| !line.is_empty())
    }

    /// From a line such as `3/5/2025, 3:04:05 PM (Europe/Rome, UTC+1:00)`, in the user's locale.
    pub fn time(&self) -> Option<Timestamp> {
        let (local, zone) = self.under("# Current Time")?.rsplit_once(" (")?;
        let (_, offset) = zone.rsplit_once("UTC")?;
        let (hours, minutes) = offset.trim_end_matches([')', '\r']).split_once(':')?;
        let (hours, minutes): (f64, f64) = (hours.parse().ok()?, minutes.parse().ok()?);
        // Some versions write half an hour as `5.5:00`, some as `5:30`, and some as both.
        let seconds =
            (hours.fract().abs() * 3600.0).max(minutes * 60.0) + hours.trunc().abs() * 3600.0;
        let offset = Offset::from_seconds(seconds.copysign(hours) as i32).ok()?;
        timestamp(
            offset
                .to_timestamp(local_time(local)?)
                .ok()?
                .as_millisecond(),
        )
    }
}

fn local_time(text: &str) -> Option<DateTime> {
    let numbers = text
        .split(|c: char| !c.is_ascii_digit())
        .filter_map(|it| it.parse().ok());
    let [a, b, c, hour, minute, second] = numbers.collect::<Vec<i16>>()[..] else {
        return None;
    };
    // Only the American form puts the month first, and only it has slashes with AM or PM in capitals.
    let is_american = text.contains('/') && contains_any(text, &["AM", "PM"]) && a <= 12;
    let (year, month, day) = match a {
        1000.. => (a, b, c),
        _ if is_american => (c, a, b),
        _ => (c, b, a),
    };
    let lower = text.to_lowercase();
    let hour = if contains_any(&lower, &["pm", "p.m", "p. m", "下午", "午後", "오후"]) {
        hour % 12 + 12
    } else if contains_any(&lower, &["am", "a.m", "a. m", "上午", "午前", "오전"]) {
        hour % 12
    } else {
        hour
    };
    let [month, day, hour, minute, second] =
        [month, day, hour, minute, second].map(|n| n.min(99) as i8);
    DateTime::new(year, month, day, hour, minute, second, 0).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_time_in_several_locales() {
        for line in [
            "3/5/2025, 9:04:05 AM (America/Chicago, UTC-6:00)",
            "05/03/2025, 3:04:05 pm (Europe/London, UTC+0:00)",
            "5.3.2025, 16:04:05 (Europe/Berlin, UTC+1:00)",
            "2025/3/5 下午11:04:05 (Asia/Taipei, UTC+8:00)",
            "5/3/2025, 8:34:05 pm (Asia/Calcutta, UTC+5.5:00)",
        ] {
            let time = Environment(&format!("# Current Time\n{line}\n")).time();
            assert_eq!(time.unwrap().to_string(), "2025-03-05T15:04:05Z", "{line}");
        }
    }
}
