"""A corpus read in a model's words, which need not be its own."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from lda_cluster.analysis.fitting import chunks
from lda_cluster.core.documents import Documents
from lda_cluster.core.texts import Texts
from lda_cluster.errors import InputError
from lda_cluster.methods.hashing import scramble, stream
from lda_cluster.paths import is_file
from lda_cluster.progress import log
from lda_cluster.store.corpus import MANIFEST, VOCABULARY_FILE, Corpus, Part, Span
from lda_cluster.store.passages import is_chunked
from lda_cluster.store.run import Run
from lda_cluster.store.trained import TrainedModel
from lda_cluster.store.vocabulary import rows_of_terms


def paths_in(inputs: Any) -> list[Path]:
    """Empty for documents in memory. As for `split`, a string is a path only on its own."""
    if isinstance(inputs, list | tuple) and inputs and isinstance(inputs[0], os.PathLike):
        return list(map(Path, inputs))
    return [Path(inputs)] if isinstance(inputs, str | os.PathLike) else []


def as_corpus(inputs: Any) -> Corpus | None:
    """The corpus that the inputs are or name, if they do."""
    if isinstance(inputs, Corpus):
        return inputs
    paths = paths_in(inputs)
    corpora = [path for path in paths if is_file(path / MANIFEST)]
    if corpora and len(paths) > 1:
        raise InputError(f"{corpora[0]} is a corpus, and must be the only input.")
    return Corpus(corpora[0]) if corpora else None


def rows_of_words(trained: TrainedModel, words: list[str]) -> np.ndarray:
    """The model's row for each word of a vocabulary, or -1. A model of text knows a word by its stem too."""
    from lda_cluster.ingest.unseen import read_unseen

    given = Texts.of(words)
    rows = rows_of_terms(trained.spellings, given)
    if (rows < 0).any():
        as_terms = rows_of_terms(trained.terms, given)
        # A vocabulary of stems must not be read as spellings: one word's stem can be another's spelling.
        rows = as_terms if (as_terms >= 0).all() else np.where(rows < 0, as_terms, rows)
    # Only single words: "the retina" would become "retina", and count it twice.
    lacking = np.array([index for index in np.flatnonzero(rows < 0) if words[index].isalnum()], int)
    if len(lacking) and not trained.preprocessing.get("counts"):
        for batch in read_unseen([words[index] for index in lacking], trained.preprocessing, trained.terms):
            offsets, found, _ = batch.documents.entries()
            whole = (np.diff(offsets) == 1) & (batch.unknown_tokens == 0)
            keys, starts = batch.documents.keys[whole], offsets[:-1][whole]
            rows[lacking[keys]] = found[starts]
    return rows


def has_numbers_for_words(preprocessing: dict[str, Any]) -> bool:
    """True of counts that came without a vocabulary."""
    return bool(preprocessing.get("counts")) and not preprocessing.get("named_words")


def preprocessing_of_new(trained: TrainedModel) -> dict[str, Any]:
    """The model's, but new counts must name their words if its own did: as many columns may be other words."""
    if trained.preprocessing.get("named_words"):
        return trained.preprocessing | {"counts": False, "named_words": 0}
    return trained.preprocessing


def _require_same_word_forms(trained: TrainedModel, corpus: Corpus) -> None:
    from lda_cluster.ingest.preprocessing import LEMMA, Preprocessing

    if has_numbers_for_words(corpus.manifest.preprocessing) and not has_numbers_for_words(trained.preprocessing):
        raise InputError(f"{corpus.folder} has no vocabulary, so its words cannot be matched. Split it with --vocab.")
    ours, theirs = map(Preprocessing.from_dict, (trained.preprocessing, corpus.manifest.preprocessing))
    # The language chooses the dictionary.
    for name in ("stem", "tokenised", "phrases", "replacements", *(["language"] if ours.stem == LEMMA else [])):
        if getattr(ours, name) != getattr(theirs, name) and not (ours.counts or theirs.counts):
            option = name.removesuffix("ments")
            raise InputError(
                f"{corpus.folder} differs from the model's corpus in --{option}, so their words do not match. "
                "Give its source files instead: they get the model's own treatment."
            )


def model_rows(trained: TrainedModel, corpus: Corpus) -> np.ndarray:
    """The model's row for each of the corpus's stored words, pruned ones included, or -1."""
    vocabulary = corpus.vocabulary
    kept = vocabulary.terms.take(vocabulary.kept_ids)
    if np.array_equal(kept.offsets, trained.terms.offsets) and np.array_equal(kept.utf8, trained.terms.utf8):
        return vocabulary.word_rows
    _require_same_word_forms(trained, corpus)
    if corpus.manifest.preprocessing.get("counts"):
        rows = rows_of_words(trained, vocabulary.terms.tolist())
    else:
        rows = rows_of_terms(trained.terms, vocabulary.terms)
    if (rows < 0).all():
        raise InputError(f"The model and {corpus.folder} have no words in common. Was it split with the right --vocab?")
    return rows


@dataclass(frozen=True, eq=False)
class Piece:
    """Some documents of one shard."""

    shard: int
    rows: np.ndarray
    documents: Documents


def pieces(
    corpus: Corpus,
    word_rows: np.ndarray,
    n_topics: int,
    part: Part = "all",
    *,
    span: Span | None = None,
    at_most: int | None = None,
    whole: bool = False,
) -> Iterator[Piece]:
    """The part's documents by position. Beyond about `at_most`, a sample: of passages, or of `whole` documents."""
    for index, in_span in corpus.locate(span):
        shard = corpus.shard(index)
        chosen = corpus.members(shard, in_span, part)
        if at_most is not None and at_most < corpus.manifest.documents:
            names = shard.id_hashes if whole and is_chunked(corpus) else shard.keys
            chosen &= scramble(names[in_span], stream("sample")) % np.uint64(corpus.manifest.documents) < at_most
        rows = in_span.start + np.flatnonzero(chosen)
        documents = shard.documents(rows, word_rows)
        for chunk in chunks(len(rows), n_topics):
            yield Piece(index, rows[chunk], documents.select(chunk))


def write_view(corpus: Corpus, kept: np.ndarray, folder: Path) -> Corpus:
    """The same shards as a corpus that keeps other words. It lasts as long as the original."""
    folder.mkdir()
    manifest = corpus.manifest
    replace(
        manifest,
        shards=[replace(info, name=str(corpus.folder / info.name)) for info in manifest.shards],
        deletions=manifest.deletions and str(corpus.folder / manifest.deletions),
        vocabulary=VOCABULARY_FILE,
        vocabulary_checksum=replace(corpus.vocabulary, kept=kept).write(folder / VOCABULARY_FILE),
        words=int(kept.sum()),
    ).write(folder)
    return Corpus(folder)


def corpus_if_present(run: Run, consequence: str) -> Corpus | None:
    """The run's corpus or, with a warning, None."""
    try:
        return run.corpus()
    except InputError as error:
        log.warning("%s %s", error, consequence)
        return None
