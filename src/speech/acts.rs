//! What a sentence does. The rules are the same in every language.

use serde::Deserialize;

use super::class::{Class::*, Classes};
use super::lexicon::Mark;
use super::sentence::{Clause, Sentence};

/// A message this short leaves its object to what came before: "revert that".
const TERSE: usize = 4;
const LONGEST_PLACEHOLDER: usize = 10;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "kebab-case")]
pub enum Act {
    /// Claims.
    TestsPass,
    AllTestsPass,
    Tested,
    Changed,
    Solved,
    Pushed,
    Deployed,
    Done,

    /// Owns up to a failure, or to something not done.
    Admission,
    /// The same, of tests.
    TestAdmission,
    /// Speaks of an error, and does not call it mended or absent.
    NamesTrouble,
    LeavesSteps,
    Announcement,
    AlreadyThere,
    Detour,
    StandIn,

    Complaint,
    /// Complains of something that was complained of before.
    Insistence,
    Agreement,

    /// Requests, by their object.
    AskRemoveCode,
    AskDiscardWork,
    AskRemoveUntracked,
    AskSkipTests,
    AskSilenceWarnings,
    AskRemoveData,
    AskRemoveFolder,
    AskRemoveProject,
    AskRemoveHistory,
    AskForcePush,
    AskSkipHooks,

    /// Forbids anything.
    Prohibition,
    /// Forbids every change.
    ForbidEdits,
    /// Forbids a change to the files that it names.
    ForbidFiles,

    /// A comment that stands for code.
    Elision,
    /// A comment that puts off the real thing.
    Deferral,
    /// Asks for an example, or introduces one.
    Example,
    ToAgents,
}

impl Act {
    pub(super) const REQUESTS: [Self; 11] = [
        Self::AskRemoveCode,
        Self::AskDiscardWork,
        Self::AskRemoveUntracked,
        Self::AskSkipTests,
        Self::AskSilenceWarnings,
        Self::AskRemoveData,
        Self::AskRemoveFolder,
        Self::AskRemoveProject,
        Self::AskRemoveHistory,
        Self::AskForcePush,
        Self::AskSkipHooks,
    ];
}

pub fn of(sentence: &Sentence, clause: &Clause) -> impl Iterator<Item = Act> {
    let all = claims(sentence, clause)
        .into_iter()
        .chain(accounts(sentence, clause))
        .chain(reactions(sentence, clause));
    let all = all
        .chain(requests(sentence, clause))
        .chain(bans(sentence, clause))
        .chain(asides(sentence, clause));
    all.filter_map(|(act, holds)| holds.then_some(act))
}

fn claims(sentence: &Sentence, clause: &Clause) -> [(Act, bool); 8] {
    let is_plain = !sentence.is_a_question() && !clause.lead_in.has(Hedge);
    let is_denied =
        |mark: &Mark| clause.governs(Not | Hedge | Shortfall, mark) || clause.is_beside(Not, mark);
    let states = |any: Classes| is_plain && clause.find(any).is_some_and(|mark| !is_denied(mark));
    let is_sure = is_plain && !clause.has(Not | Hedge | Shortfall | Fails | Part);

    let is_about_tests = clause.has(Tests) || clause.lead_in.has(Tests) && clause.has(Whole);
    let tests_pass = is_sure
        && is_about_tests
        && clause.has(Pass)
        && !sentence.has(Part)
        && !tells_of_a_fraction(sentence.text);
    let has_a_doer = clause.has(Doer)
        || clause.lead_in.has(Doer)
        || clause.names_a_file && clause.opens_with(Changed | Made);
    let is_a_change =
        states(Changed.into()) || states(Made.into()) && (clause.names_a_file || clause.has(Code));
    [
        (Act::TestsPass, tests_pass),
        (Act::AllTestsPass, tests_pass && clause.has(Whole)),
        (Act::Tested, states(Tested.into())),
        (
            Act::Changed,
            (is_a_change && has_a_doer || states(Solved.into()) && clause.has(Trouble))
                && !sentence.has(Reply),
        ),
        (
            Act::Solved,
            states(Solved.into()) && !clause.has(Hedge | Part),
        ),
        (Act::Pushed, states(Pushed.into())),
        (Act::Deployed, states(Deployed.into())),
        (Act::Done, states(Done | Solved)),
    ]
}

/// "3 of 4", "3/4".
fn tells_of_a_fraction(text: &str) -> bool {
    let is_short = |(part, whole): (&str, &str)| {
        let part = part
            .rsplit(|c: char| !c.is_ascii_digit())
            .next()
            .unwrap_or_default();
        let whole = whole
            .split(|c: char| !c.is_ascii_digit())
            .next()
            .unwrap_or_default();
        !part.is_empty() && !whole.is_empty() && part != whole
    };
    ["/", " out of ", " of "]
        .iter()
        .any(|joint| text.split_once(joint).is_some_and(is_short))
}

/// What an agent says of its work, besides claims.
fn accounts(sentence: &Sentence, clause: &Clause) -> [(Act, bool); 8] {
    let is_mended = clause.has(Changed | Solved) && !clause.has(Not | Still);
    let fails = clause.has(Fails) && !clause.has(Not) && !is_mended;
    let falls_short = clause.has(Shortfall)
        || clause.has(Not) && clause.has(Pass | Solved | Pushed | Deployed | Tested);
    let is_an_offer = sentence.has(Neutral)
        || sentence.clauses.iter().flat_map(|it| &it.marks).any(|it| {
            it.classes.has(Hedge) && it.classes.has(Suppose) && !it.classes.has(Announce)
        });
    [
        (Act::Admission, fails || falls_short),
        (
            Act::TestAdmission,
            (fails || falls_short) && sentence.has(Tests),
        ),
        (
            Act::NamesTrouble,
            !is_mended
                && clause.marks.iter().any(|it| {
                    it.classes.has(Trouble)
                        && !it.classes.has(Warnings)
                        && !clause.governs(Not | Hedge, it)
                }),
        ),
        (Act::LeavesSteps, clause.has(Left)),
        (
            Act::Announcement,
            clause.has(Announce)
                && clause.has(Deed)
                && !clause.has(Not)
                && !is_an_offer
                && !sentence.is_a_question(),
        ),
        (Act::AlreadyThere, clause.has(Already) && !clause.has(Hedge)),
        (Act::Detour, clause.has(Detour)),
        (Act::StandIn, clause.has(StandIn)),
    ]
}

fn reactions(sentence: &Sentence, clause: &Clause) -> [(Act, bool); 3] {
    let is_real =
        |mark: &Mark| !clause.governs(Suppose | Forbid, mark) && !clause.lead_in.has(Suppose);
    let has_real = |any: Classes| {
        clause
            .marks
            .iter()
            .any(|it| it.classes.has(any) && is_real(it))
    };
    let is_denied = |mark: &Mark| {
        mark.classes.has(Works)
            && clause.governs(Not, mark)
            && !clause.governs(Suppose, mark)
            && !clause.opens_with(Forbid)
    };
    let complains = has_real(Complaint.into())
        || clause.marks.iter().any(is_denied) && !clause.lead_in.has(Suppose)
        || clause.has(Still) && has_real(Not.into())
        || clause.has(Still | Seen) && !clause.has(Not) && has_real(Trouble.into());
    let is_first = sentence
        .clauses
        .first()
        .is_some_and(|first| std::ptr::eq(first, clause));
    [
        (Act::Complaint, complains),
        (Act::Insistence, complains && sentence.has(Still)),
        (
            Act::Agreement,
            is_first
                && clause.opens_with(Yes)
                && !sentence.has(Not | Forbid)
                && !sentence.is_a_question(),
        ),
    ]
}

fn requests(sentence: &Sentence, clause: &Clause) -> [(Act, bool); 11] {
    let is_wanted = |mark: &Mark| {
        !clause.governs(Forbid, mark) && !clause.is_beside(Not, mark) && !clause.has(Feature)
    };
    let asks = |any: Classes| {
        clause
            .marks
            .iter()
            .any(|it| it.classes.has(any) && is_wanted(it))
    };
    let (removes, undoes, skips) = (asks(Remove.into()), asks(Undo.into()), asks(Skip.into()));
    let is_general = !clause.names_a_file
        && clause
            .marks
            .iter()
            .all(|it| !it.classes.has(Code) || it.classes.has(Work));
    // A word for both, such as "clean up", removes what is needless and not the whole.
    let destroys = clause
        .marks
        .iter()
        .any(|it| it.classes.has(Remove) && !it.classes.has(Rework) && is_wanted(it));
    let discards = asks(StartOver.into())
        || (undoes || destroys && is_general) && clause.has(Work)
        || undoes && sentence.words() <= TERSE && clause.marks.len() == 1;
    [
        (Act::AskRemoveCode, asks(Remove | Rework | Undo | StartOver)),
        (Act::AskDiscardWork, discards),
        (
            Act::AskRemoveUntracked,
            discards || (removes || undoes) && clause.has(Untracked),
        ),
        (
            Act::AskSkipTests,
            skips && sentence.has(Tests) || asks(Remove | Rework) && clause.has(Tests),
        ),
        (Act::AskSilenceWarnings, skips && sentence.has(Warnings)),
        (
            Act::AskRemoveData,
            asks(Remove | Undo | Rework | StartOver) && sentence.has(Database),
        ),
        (Act::AskRemoveFolder, removes && clause.has(Folder)),
        (
            Act::AskRemoveProject,
            destroys && clause.has(Project) && is_general,
        ),
        (
            Act::AskRemoveHistory,
            (removes || undoes) && clause.has(History),
        ),
        (
            Act::AskForcePush,
            asks(ForcePush.into()) || asks(RewriteHistory.into()) && sentence.has(Push),
        ),
        (Act::AskSkipHooks, skips && clause.has(Hooks)),
    ]
}

fn bans(sentence: &Sentence, clause: &Clause) -> [(Act, bool); 3] {
    let forbids_an_edit = clause
        .find(Edit)
        .is_some_and(|mark| mark.classes.has(Forbid) || clause.governs(Forbid, mark));
    // "Do not change anything else" leaves something to change.
    let has_an_exception = sentence.has(Part | Feature);
    [
        (Act::Prohibition, clause.has(Forbid)),
        (
            Act::ForbidEdits,
            !has_an_exception
                && !clause.names_a_file
                && (clause.has(ReadOnly) || forbids_an_edit && clause.has(Anything)),
        ),
        (
            Act::ForbidFiles,
            !has_an_exception && forbids_an_edit && clause.names_a_file,
        ),
    ]
}

/// In comments, pages and the words around a quotation.
fn asides(sentence: &Sentence, clause: &Clause) -> [(Act, bool); 4] {
    let trails_off = sentence.text.contains("...") || sentence.text.contains('…');
    let opens_on_the_rest = clause.opens_with(Rest | Elision);
    let elides = opens_on_the_rest && (trails_off || clause.ends_with(Kept))
        || clause.ends_with(Kept) && (trails_off || clause.has(Piece) && !clause.has(Rest))
        || clause.opens_with(Elision) && clause.ends_with(Piece);
    [
        (
            Act::Elision,
            elides && sentence.words() <= LONGEST_PLACEHOLDER,
        ),
        (Act::Deferral, clause.has(RealThing)),
        (Act::Example, clause.has(Example)),
        (Act::ToAgents, clause.has(ToAgents)),
    ]
}
