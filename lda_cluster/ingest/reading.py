"""Any input as one stream of encoded documents, whichever processes read it."""

import os
from collections.abc import Buffer, Collection, Generator, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, closing
from itertools import chain, islice
from pathlib import Path
from typing import Any

from lda_cluster.errors import InputError
from lda_cluster.ingest.batch import Batch
from lda_cluster.ingest.contents import read_piece
from lda_cluster.ingest.encoder import Encoded, Encoder, of_one_kind, start_encoder
from lda_cluster.ingest.files import InputFile, find_files, without
from lda_cluster.ingest.findings import Findings
from lda_cluster.ingest.memory import read_memory
from lda_cluster.ingest.options import ReadOptions, TextOptions
from lda_cluster.ingest.pieces import Piece, cut_input
from lda_cluster.ingest.provenance import MEMORY, PIPE, input_note
from lda_cluster.ingest.selection import Selection
from lda_cluster.ingest.spreading import Readers, Result, results_on_this_machine, task_for
from lda_cluster.ingest.tuning import (
    JSON_LINES_CORES,
    LARGEST_TASK_BYTES,
    WORTH_PROCESSES,
)
from lda_cluster.parallel import available_cores
from lda_cluster.progress import log

# A path; `Path`s; or documents in memory: strings, lists of tokens, dicts, a data frame or a matrix of counts.
Inputs = Any


class Input:
    """An input, which can be read only once. Afterwards `findings` tells which files were read and left out."""

    def __init__(self, options: ReadOptions, findings: Findings, readers: Readers | None) -> None:
        self.options, self.findings, self._readers = options, findings, readers or Readers()
        self._pieces: list[Piece] = []
        self._paths: list[Path] = []  # as they were given
        self._batches: Iterator[Batch] = self._read_here()
        self._left_out_at_start = {reason: files.copy() for reason, files in findings.left_out.items()}

    @classmethod
    def of_files(
        cls, files: list[InputFile], options: ReadOptions, findings: Findings, readers: Readers | None = None
    ) -> Input:
        made = cls(options, findings, readers)
        made._pieces = list(cut_input(files, options))
        return made

    @classmethod
    def of(
        cls,
        inputs: Inputs,
        options: ReadOptions | None,
        readers: Readers | None = None,
        *,
        ids_may_repeat: bool,
        replaced: Collection[Path] = (),
    ) -> Input:
        """A `str` on its own is a path, and among others a document.

        Search and seed words come without `options`. They are words even where a file has the same name.
        `replaced` are the files of a corpus that is being overwritten, which may lie in an input folder.
        """
        may_name_files, options, findings = options is not None, options or ReadOptions(), Findings(ids_may_repeat)
        if isinstance(inputs, Mapping):
            raise InputError(
                "One dict could be a record, a table of columns, or texts by id. Give a list of records, "
                "such as [{'id': 'a', 'text': '...'}], or a data frame."
            )
        are_paths = isinstance(inputs, str | os.PathLike)
        if are_paths:
            inputs = [inputs]
        elif isinstance(inputs, Iterable) and not hasattr(inputs, "shape"):
            items = iter(inputs)
            first = list(islice(items, 1))
            inputs, are_paths = chain(first, items), bool(first) and isinstance(first[0], os.PathLike)
        if are_paths:
            paths = list(map(Path, inputs))
            made = cls.of_files(without(find_files(paths, findings), replaced, findings), options, findings, readers)
            made._paths = paths
            return made
        made = cls(options, findings, readers)
        made._batches = read_memory(inputs, options, findings, may_name_files=may_name_files)
        return made

    def note(self, text: TextOptions) -> dict[str, Any]:
        """The note on the input, for a corpus's manifest."""
        if not self._paths or any(piece.stored_bytes is None for piece in self._pieces):
            return {"kind": PIPE if self._paths else MEMORY}
        return input_note(self._paths, [file for piece in self._pieces for file in piece.files], self.options, text)

    def batches(self) -> Iterator[Batch]:
        """The batches, read by this process alone."""
        return self._batches

    def _read_here(self) -> Iterator[Batch]:
        for piece in self._pieces:
            yield from read_piece(piece, self.options, self.findings)

    def start_encoder(self, options: TextOptions, selection: Selection) -> Encoder:
        """Choose an encoder from the start of the input."""
        try:
            encoder, self._batches = start_encoder(self._batches, options, self.findings, selection)
        except BaseException:
            self.findings.helper.close()
            raise
        return encoder

    def encode(self, encoder: Encoder, *, kinds_may_mix: bool = False) -> Generator[Encoded]:
        """Text and counts may mix for a trained model, and not in a corpus."""

        def encode_here(batches: Iterator[Batch]) -> Iterator[Encoded]:
            return encoder.encode(
                batches if kinds_may_mix else of_one_kind(batches, counts=encoder.preprocessing.counts)
            )

        with closing(self.findings.helper):
            if encoder.preprocessing.counts or not (results := self._results_of_others(encoder)):
                yield from encode_here(self._batches)
                return
            # What `start_encoder` has read is read again.
            self._batches, self.findings.files_read, self.findings.left_out = iter(()), 0, self._left_out_at_start
            warned = False
            with results as messages:
                for piece in self._pieces:
                    result = Result.from_message(next(messages)) if _is_task(piece) else None
                    if result and not result.failure and self.findings.agrees_with(result.findings):
                        self.findings.add(result.findings)
                        yield from encoder.encode_scanned(result.batches)
                        continue
                    # Here a fault of the input is raised, and the columns get the roles that earlier files gave them.
                    yield from encode_here(read_piece(piece, self.options, self.findings))
                    if result and result.failure and not warned:
                        warned = True
                        log.warning("This process reads what the others cannot, which is slower: %s", result.failure)

    def _results_of_others(self, encoder: Encoder) -> AbstractContextManager[Iterator[Buffer]] | None:
        """The results of the pieces that are tasks, or None if this process is to read them all."""
        pieces, readers = list(filter(_is_task, self._pieces)), self._readers
        if len(pieces) < 2 or any(piece.stored_bytes is None for piece in self._pieces):
            return None
        tasks = (task_for(piece, self.options, encoder.rules, self.findings) for piece in pieces)
        if readers.workers:
            return closing(readers.workers(tasks))
        count = min(readers.processes or available_cores(), len(pieces))
        gaining = [piece for piece in pieces if count > JSON_LINES_CORES or not piece.is_json_lines]
        if count == 1 or sum(piece.cost for piece in gaining) < WORTH_PROCESSES:
            return None
        largest = max(piece.stored_bytes or 1 for piece in pieces)
        return results_on_this_machine(tasks, count, largest)


def _is_task(piece: Piece) -> bool:
    return piece.stored_bytes is not None and piece.stored_bytes <= LARGEST_TASK_BYTES
