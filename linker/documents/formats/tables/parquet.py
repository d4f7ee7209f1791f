"""Reading Parquet."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from geolinker.disk import files
from geolinker.documents.formats.tables.model import NO_ROWS, Row, Table
from geolinker.errors import InputError

_BATCH_ROWS = 1024


@contextmanager
def open_parquet(path: Path, file: str) -> Iterator[Table]:
    with _naming_damage(file):
        parquet = ParquetFile(path, pre_buffer=False)
        schema = parquet.schema_arrow
        table = Table(file, schema.names, _rows(parquet, file), schema.types, is_typed=True)
        if not parquet.metadata.num_rows:
            table.notices.append(NO_ROWS)
        groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
        files.refuse_bomb(path.stat().st_size, sum(group.total_byte_size for group in groups), file)
    with parquet:
        yield table


def _rows(parquet: ParquetFile, file: str) -> Iterator[Row]:
    number = 0
    with _naming_damage(file):
        for batch in parquet.iter_batches(_BATCH_ROWS, use_threads=False):
            for cells in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                number += 1
                yield Row(number, list(cells))


@contextmanager
def _naming_damage(file: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"not a readable Parquet file ({error})", file) from None
