"""Whether the runs support a claim, by Student's 95% interval of the differences paired by seed."""

from statistics import mean
from typing import NamedTuple

from boxexp.metrics.metric import FRACTION
from boxexp.tables.comparison import t_interval
from boxexp.tables.declared import Claim
from boxexp.tables.filled import Filled
from boxexp.tables.wording import count, extent, listed

SUPPORTED, CONTRADICTED, UNDECIDED = "Supported", "Contradicted", "Not decided"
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


def _leads(filled: Filled, claim: Claim) -> dict[str, _Lead]:
    """In each column that has runs, over the rival that does the claim most harm."""
    leads, sign = {}, filled.scale_of(filled.rows[claim.row]).sign
    for column in filled.table.columns:
        ours, *rivals = (filled.values(filled.rows[name], column) for name in (claim.row, *claim.above))
        rivals += [dict.fromkeys(ours, claim.exceeds)] if claim.exceeds is not None else []
        gaps = [[sign * (ours[seed] - rival[seed]) for seed in ours if seed in rival] for rival in rivals]
        if all(gaps):
            leads[column] = min(map(_lead, gaps))
    return leads


def _account(filled: Filled, claim: Claim, leads: dict[str, _Lead]) -> str:
    """As in "Boxes led by 26.6 points at 0%, and trailed by 1.4 to 2.1 in the other three columns."."""
    unit, digits = filled.scale_of(filled.rows[claim.row]).unit, filled.table.digits
    unit, clauses, left = " points" if unit == FRACTION else f" {unit}".rstrip(), list[str](), len(filled.table.columns)
    for kind, words in {
        _LEADS: "led by {}",
        _TRAILS: "trailed by {}",
        _UNCLEAR: "differed by {}, which is within the noise of the seeds",
        _ALONE: "differed by {}, with one seed and so no interval",
    }.items():
        if not (sizes := {column: lead.size for column, lead in leads.items() if lead.kind == kind}):
            continue
        signed = kind in (_UNCLEAR, _ALONE)
        size = extent([size if signed else abs(size) for size in sizes.values()], f"{'+' * signed}z.{digits}f")
        if len(sizes) == len(filled.table.columns):
            where = " in every column" * (len(sizes) > 1)
        else:
            names = listed([column.replace(",", "") for column in sizes])
            where = f" in the other {count(left, 'column')}" if len(sizes) == left > 1 else f" at {names}"
        clauses.append(words.format(size + ("" if clauses else unit) + where))
        left -= len(sizes)
    joint = "; " if len(clauses) > 2 else ", "
    return f"{claim.subject or claim.row} {joint.join([*clauses[:-1], 'and ' * bool(clauses[1:]) + clauses[-1]])}."


def judge(filled: Filled, claim: Claim) -> Verdict:
    """One comparable column contradicts a claim, and it takes all the columns to support one."""
    if not (leads := _leads(filled, claim)):
        return Verdict(UNDECIDED, "Its runs failed.")
    rows, account = (claim.row, *claim.above), _account(filled, claim, leads)
    for column in filled.table.columns:
        if unlike := filled.mismatch(rows, column):
            return Verdict(UNDECIDED, f"Its rows {unlike}, so none is named the winner.")
        if column in leads and any(filled.failures(filled.rows[row], column) for row in rows):
            return Verdict(UNDECIDED, "Some of its runs failed.")
    fair = {column: all(filled.is_comparable(filled.rows[row], column) for row in rows) for column in leads}
    if against := [column for column, lead in leads.items() if lead.kind == _TRAILS]:
        if any(map(fair.get, against)):
            return Verdict(CONTRADICTED, account)
        return Verdict(UNDECIDED, f"{account} Those runs are not comparable, so they cannot refute the claim.")
    if len(leads) < len(filled.table.columns):
        return Verdict(UNDECIDED, f"{account} The runs of the other columns failed.")
    if any(lead.kind != _LEADS for lead in leads.values()):
        return Verdict(UNDECIDED, account)
    return Verdict(SUPPORTED, account + " That is on runs that are not comparable." * (not all(fair.values())))
