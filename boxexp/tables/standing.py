"""The one line that says whether a table was reproduced, and why."""

from collections import Counter

from boxexp.tables.claims import CONTRADICTED, SUPPORTED, UNDECIDED, Verdict, judge
from boxexp.tables.filled import Filled
from boxexp.tables.wording import capitalised, count, extent, listed

_TOLERANCE = 1.0  # how many points a figure may fall short of the published one


def _figures(gaps: list[float], published: int) -> str:
    short = [-gap for gap in gaps if gap < -_TOLERANCE]
    noun = "figure" if len(gaps) == published else "comparable figure"
    ours = f"our {count(len(gaps), noun) if gaps[1:] else noun}"
    if short:
        which = f"{count(len(short))} of {ours}" if len(short) < len(gaps) else ours
        return f"{capitalised(which)} fell short by {extent(short, '.1f')} points."
    return f"{capitalised(ours)} differed from the published by {extent(gaps, '+z.1f')} points."


def _claims(outcomes: list[str]) -> str:
    if outcomes[1:] and set(outcomes) == {UNDECIDED}:
        return "No claim is decided."
    if len(set(outcomes)) == 1:
        return f"{'Every claim' if outcomes[1:] else 'The claim'} is {outcomes[0].lower()}."
    tally = Counter(outcomes)
    kinds = [kind for kind in (SUPPORTED, CONTRADICTED, UNDECIDED) if tally[kind]]
    parts = [f"{count(tally[kind])} {'is' if tally[kind] == 1 else 'are'} {kind.lower()}" for kind in kinds]
    return f"Of {count(len(outcomes), 'claim')}, {listed(parts)}."


def standing(filled: Filled) -> Verdict:
    """A table is reproduced if every figure is reached, to within a point, and every claim is supported."""
    table, places = filled.table, [(filled.rows[row], column) for row, column in filled.cells]
    quoted = [place for place in places if filled.published(*place) is not None]
    obstacles = list(dict.fromkeys(reason for place in quoted or places for reason in filled.obstacles(*place)))
    failed = sum(bool(filled.failures(*place)) for place in places)
    if filled.budget == "smoke" and not failed:
        return Verdict("Not comparable", " ".join(obstacles))

    gaps = [gap for place in quoted if (gap := filled.difference(*place)) is not None]
    outcomes = [judge(filled, claim).outcome for claim in table.claims if failed < len(places)]
    found = [f"{capitalised(count(failed, 'cell'))} failed."] * bool(failed)
    found += [_figures(gaps, len(quoted))] if gaps else []
    found += [_claims(outcomes)] if outcomes and filled.budget != "smoke" else []
    if not (bool(quoted) if table.reproduces is None else table.reproduces):
        return Verdict("Not a reproduction", " ".join(["This table is our own.", *found]))
    if not failed and not any(filled.is_comparable(*place) for place in quoted or places):
        return Verdict("Not comparable", " ".join(obstacles))
    refuted = failed or CONTRADICTED in outcomes or min(gaps, default=0) < -_TOLERANCE
    caveats = [*obstacles, *filter(None, [table.caveat]), *filled.tolerated()]
    outcome = "Not reproduced" if refuted or (UNDECIDED in outcomes and not obstacles) else "Reproduced"
    return Verdict("Not comparable" if obstacles and not refuted else outcome, " ".join(found + caveats))
