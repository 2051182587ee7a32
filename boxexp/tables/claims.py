"""Whether a paper's claim held, in words."""

from statistics import mean

from boxexp.tables.declared import Claim
from boxexp.tables.filled import Filled


def verdict(filled: Filled, claim: Claim) -> str:
    """The lead in a column is the least mean gain over a rival, paired by seed."""
    leads, sign = {}, filled.scale(filled.rows[claim.row].metric or filled.table.metric).sign
    for column in filled.table.columns:
        ours, *rivals = (filled.values(filled.rows[name], column) for name in (claim.row, *claim.above))
        gaps = [[sign * (ours[seed] - rival[seed]) for seed in ours if seed in rival] for rival in rivals]
        if all(gaps):
            leads[column] = min(map(mean, gaps)), all(len(some) > 1 and min(some) > 0 for some in gaps)
    if not leads:
        return f'Claim: "{claim.says}" Untested, as its runs failed.'
    lost, clear = [column for column, (gap, _) in leads.items() if gap <= 0], sum(c for _, c in leads.values())
    least, most = (f"{pick(gap for gap, _ in leads.values()):+z.2f}" for pick in (min, max))
    words = "Did not hold" if len(lost) == len(leads) else "Held" if not lost else "Held only in part"
    where = f", not at {'; '.join(lost)}" if 0 < len(lost) < len(leads) else ""
    size = f"the lead is {least}" if len(leads) == 1 else f"the lead is from {least} to {most}"
    sure = f"Every seed shows it in {clear} of {len(leads)} columns." if clear else "That may be the chance of a seed."
    return f'Claim: "{claim.says}" {words}{where}: {size}. {"" if words == "Did not hold" else sure}'.strip()
