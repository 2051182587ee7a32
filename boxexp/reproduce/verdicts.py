"""Whether the runs support a claim, by Student's 95% interval over paired seeds, and whether they reproduce a table."""

from collections import Counter
from statistics import mean
from typing import NamedTuple

from boxexp.metrics.metric import FRACTION
from boxexp.reproduce.results import TableResults
from boxexp.reproduce.spec import Claim
from boxexp.tables.comparison import t_interval
from boxexp.tables.wording import capitalised, count, extent, listed

SUPPORTED, CONTRADICTED, UNDECIDED = "Supported", "Contradicted", "Not decided"
_TOLERANCE = 1.0  # how many points a figure may fall short of the published one
_TRAILS, _ALONE, _UNCLEAR, _LEADS = range(4)  # from the worst for a claim to the best


class Verdict(NamedTuple):
    outcome: str
    reason: str

    def __str__(self) -> str:
        return f"{self.outcome}. {self.reason}"


class _Lead(NamedTuple):
    kind: int
    size: float


def _lead(gaps: list[float]) -> _Lead:
    size, reach = mean(gaps), t_interval(gaps)
    return _Lead(_ALONE if reach is None else _LEADS if size > reach else _TRAILS if -size > reach else _UNCLEAR, size)


def _leads(results: TableResults, claim: Claim) -> dict[str, _Lead]:
    """In each column that has runs, over the rival that does the claim most harm."""
    leads, sign = {}, results.scale_of(results.rows[claim.row]).sign
    for column in results.table.columns:
        claimed, *rivals = (results.values(results.rows[name], column) for name in (claim.row, *claim.above))
        rivals += [dict.fromkeys(claimed, claim.exceeds)] if claim.exceeds is not None else []
        gaps = [[sign * (claimed[seed] - rival[seed]) for seed in claimed if seed in rival] for rival in rivals]
        if all(gaps):
            leads[column] = min(map(_lead, gaps))
    return leads


def _account(results: TableResults, claim: Claim, leads: dict[str, _Lead]) -> str:
    """As in "Boxes led by 26.6 points at 0%, and trailed by 1.4 to 2.1 in the other three columns."."""
    unit, digits = results.scale_of(results.rows[claim.row]).unit, results.table.digits
    unit, clauses, left = (
        " points" if unit == FRACTION else f" {unit}".rstrip(),
        list[str](),
        len(results.table.columns),
    )
    for kind, words in {
        _LEADS: "led by {}",
        _TRAILS: "trailed by {}",
        _UNCLEAR: "differed by {}, which is within the noise of the seeds",
        _ALONE: "differed by {}, with one seed and so no interval",
    }.items():
        if not (sizes := {column: lead.size for column, lead in leads.items() if lead.kind == kind}):
            continue
        if kind in (_UNCLEAR, _ALONE):
            size = extent([*sizes.values()], f"+z.{digits}f")
        else:
            size = extent([*map(abs, sizes.values())], f"z.{digits}f")
        if len(sizes) == len(results.table.columns):
            where = " in every column" if len(sizes) > 1 else ""
        else:
            names = listed([column.replace(",", "") for column in sizes])
            where = f" in the other {count(left, 'column')}" if len(sizes) == left > 1 else f" at {names}"
        clauses.append(words.format(size + ("" if clauses else unit) + where))
        left -= len(sizes)
    joint = "; " if len(clauses) > 2 else ", "
    if len(clauses) > 1:
        clauses[-1] = f"and {clauses[-1]}"
    return f"{claim.subject or claim.row} {joint.join(clauses)}."


def claim_verdict(results: TableResults, claim: Claim) -> Verdict:
    """One comparable column contradicts a claim, and it takes all the columns to support one."""
    if not (leads := _leads(results, claim)):
        return Verdict(UNDECIDED, "Its runs failed.")
    rows, account = (claim.row, *claim.above), _account(results, claim, leads)
    for column in results.table.columns:
        if unlike := results.mismatch(rows, column):
            return Verdict(UNDECIDED, f"Its rows {unlike}, so none is named the winner.")
        if column in leads and any(results.failures(results.rows[row], column) for row in rows):
            return Verdict(UNDECIDED, "Some of its runs failed.")
    fair = {column: all(results.is_comparable(results.rows[row], column) for row in rows) for column in leads}
    if against := [column for column, lead in leads.items() if lead.kind == _TRAILS]:
        if any(map(fair.get, against)):
            return Verdict(CONTRADICTED, account)
        return Verdict(UNDECIDED, f"{account} Those runs are not comparable, so they cannot refute the claim.")
    if len(leads) < len(results.table.columns):
        return Verdict(UNDECIDED, f"{account} The runs of the other columns failed.")
    if any(lead.kind != _LEADS for lead in leads.values()):
        return Verdict(UNDECIDED, account)
    return Verdict(SUPPORTED, account if all(fair.values()) else f"{account} That is on runs that are not comparable.")


def _figures(gaps: list[float], published: int) -> str:
    short = [-gap for gap in gaps if gap < -_TOLERANCE]
    noun = "figure" if len(gaps) == published else "comparable figure"
    subject = f"our {count(len(gaps), noun) if gaps[1:] else noun}"
    if short:
        which = f"{count(len(short))} of {subject}" if len(short) < len(gaps) else subject
        return f"{capitalised(which)} fell short by {extent(short, '.1f')} points."
    return f"{capitalised(subject)} differed from the published by {extent(gaps, '+z.1f')} points."


def _claims(outcomes: list[str]) -> str:
    if outcomes[1:] and set(outcomes) == {UNDECIDED}:
        return "No claim is decided."
    if len(set(outcomes)) == 1:
        return f"{'Every claim' if outcomes[1:] else 'The claim'} is {outcomes[0].lower()}."
    tally = Counter(outcomes)
    kinds = [kind for kind in (SUPPORTED, CONTRADICTED, UNDECIDED) if tally[kind]]
    parts = [f"{count(tally[kind])} {'is' if tally[kind] == 1 else 'are'} {kind.lower()}" for kind in kinds]
    return f"Of {count(len(outcomes), 'claim')}, {listed(parts)}."


def table_verdict(results: TableResults) -> Verdict | None:
    """A table is reproduced if every figure is reached, to within a point, and every claim is supported."""
    table, places = results.table, [(results.rows[row], column) for row, column in results.cells]
    quoted = [place for place in places if results.published(*place) is not None]
    is_reproduction = bool(quoted) if table.reproduces is None else table.reproduces
    if not (is_reproduction or table.is_built_in):
        return None
    obstacles = list(dict.fromkeys(reason for place in quoted or places for reason in results.obstacles(*place)))
    failed = sum(bool(results.failures(*place)) for place in places)
    if results.budget == "smoke" and not failed:
        return Verdict("Not comparable", " ".join(obstacles))

    gaps = [gap for place in quoted if (gap := results.difference(*place)) is not None]
    outcomes = [claim_verdict(results, claim).outcome for claim in table.claims if failed < len(places)]
    sentences = [f"{capitalised(count(failed, 'cell'))} failed."] if failed else []
    sentences += [_figures(gaps, len(quoted))] if gaps else []
    sentences += [_claims(outcomes)] if outcomes and results.budget != "smoke" else []
    if not is_reproduction:
        return Verdict("Not a reproduction", " ".join(["This table is our own.", *sentences]))
    if not failed and not any(results.is_comparable(*place) for place in quoted or places):
        return Verdict("Not comparable", " ".join(obstacles))
    refuted = failed or CONTRADICTED in outcomes or min(gaps, default=0) < -_TOLERANCE
    caveats = [*obstacles, *filter(None, [table.caveat]), *results.tolerated()]
    outcome = "Not reproduced" if refuted or (UNDECIDED in outcomes and not obstacles) else "Reproduced"
    return Verdict("Not comparable" if obstacles and not refuted else outcome, " ".join(sentences + caveats))
