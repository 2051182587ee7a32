"""A Parquet file, whose column names are row 0."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from boxexp.errors import UserError, optional, require
from boxexp.io.table import LIST, MAX_CELLS, Row, Table, as_text
from boxexp.io.text import MAX_BYTES, Remark

MAX_ROWS = 100_000_000


def read_parquet(path: Path, data: bytes) -> Table:
    arrow, parquet = optional("pyarrow", "formats"), optional("pyarrow.parquet", "formats")
    damaged = f"{path} is not a readable Parquet file. Write it again."
    failures = (arrow.ArrowException, OSError, UnicodeError, OverflowError)
    try:
        file = parquet.ParquetFile(arrow.BufferReader(data))
        fields = [field for field in file.schema_arrow if not field.type.num_fields or _is_plain_list(field.type)]
        names = [field.name for field in fields]
        # As dictionaries, a long text that is repeated in every row is held once.
        file = parquet.ParquetFile(arrow.BufferReader(data), read_dictionary=[column.path for column in file.schema])
    except failures as error:
        raise UserError(damaged) from error

    groups = [file.metadata.row_group(group) for group in range(file.num_row_groups)]
    count = sum(group.num_rows for group in groups)
    values = sum(group.column(column).num_values for group in groups for column in range(group.num_columns))
    require(
        count <= MAX_ROWS
        and max(count * len(names), values) <= MAX_CELLS
        and sum(group.total_byte_size for group in groups) <= MAX_BYTES,
        f"{path} unpacks to over {MAX_ROWS:,} rows, {MAX_CELLS:,} cells or {MAX_BYTES:,} bytes, the limits.",
    )

    def rows() -> Iterator[Row]:
        yield Row(0, [as_text(name) for name in names])
        number = 0
        try:
            for batch in file.iter_batches(1 << 18, columns=names):
                for cells in zip(*(_texts(path, column) for column in batch.columns), strict=True):
                    number += 1
                    if any(cells):
                        yield Row(number, list(cells))
        except failures as error:
            raise UserError(damaged) from error

    lists = [column for column, field in enumerate(fields) if field.type.num_fields]
    others = [name for name in file.schema_arrow.names if name not in names]
    notes = [Remark(f"The column {name!r} holds records, so it is not read.") for name in others]
    return Table(path, "Parquet", rows, notes, has_header=True, lists=lists)


def _is_plain_list(kind: Any) -> bool:
    return hasattr(kind, "value_field") and not kind.value_type.num_fields


def _texts(path: Path, column: Any) -> list[str]:
    if column.type.num_fields:
        items = _texts(path, column.flatten())
        require(sum(map(len, items)) <= MAX_BYTES, f"{path} has lists of over {MAX_BYTES:,} characters, the limit.")
        remaining = iter(items)
        return [LIST.join(islice(remaining, length or 0)) for length in column.value_lengths().to_pylist()]
    if not hasattr(column, "dictionary"):
        return [as_text(value) for value in column.to_pylist()]
    used = column.indices.unique()
    texts = dict(zip(used.to_pylist(), map(as_text, column.dictionary.take(used).to_pylist()), strict=True))
    return [texts[index] for index in column.indices.to_pylist()]
