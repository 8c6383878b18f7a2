"""Parquet files, a batch of rows at a time."""

from collections.abc import Iterator, Sequence
from typing import IO

from topiccheck.corpus.columns import Record, distinct_names, listing
from topiccheck.errors import InputError, import_extra


def parquet_records(stream: IO[bytes], name: str, needed: Sequence[str | None]) -> Iterator[Record]:
    parquet = import_extra("pyarrow.parquet", "parquet", f"Reading the Parquet file {name}")
    try:
        file = parquet.ParquetFile(stream)
        names = distinct_names(file.schema_arrow.names, name, needed)
        for batch in file.iter_batches(2048):
            for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                yield {n: cell for n, cell in zip(names, row, strict=True) if not n.startswith("__index_level_")}
    except InputError:
        raise
    except (OSError, ValueError, OverflowError, NotImplementedError) as error:
        raise InputError(f"{name} is not a whole Parquet file ({listing([error])}). Export it again.") from error
