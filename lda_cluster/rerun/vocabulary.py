"""The next version's words. Nothing stays that only a deleted or replaced record held."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lda_cluster.core.texts import Texts
from lda_cluster.ingest.batch import Bags, batches_of
from lda_cluster.ingest.encoder import Encoder
from lda_cluster.ingest.lexicon import Lexicon
from lda_cluster.ingest.preprocessing import Preprocessing
from lda_cluster.ingest.pruning import Pruning, word_frequencies
from lda_cluster.ingest.scanning import EXCERPT_CHARACTERS
from lda_cluster.ingest.shards import cut_rows, read_bags
from lda_cluster.rerun.changes import Changes, InputReader
from lda_cluster.rerun.stored import among, bags_at, rows_of_keys
from lda_cluster.rerun.tuning import RESPELLING_LOST_SHARE
from lda_cluster.store.vocabulary import Vocabulary

Phrases = dict[int, list[int]]  # the ids of each one's two words, by its own id


def next_vocabulary(reader: InputReader, changes: Changes, pruning: Pruning) -> tuple[Vocabulary, Preprocessing]:
    """Prune the words again. Shards hold pruned words too, so a word that is now kept counts in old documents.

    A word that no document holds becomes blank. Its id stays, so that the old shards need not change.
    """
    preprocessing, terms = reader.encoder.preprocessing, reader.encoder.lexicon.terms
    documents, tokens, spellings = _word_totals(reader, changes)
    unwanted = preprocessing.stopped(terms)
    if not preprocessing.counts:  # counts keep every word of their vocabulary, used or not
        phrases = _phrases(reader.encoder)
        used = _with_phrases(documents, phrases) > 0
        _respell(spellings, _with_phrases(tokens, phrases), phrases, reader, changes)
        remaining = {
            name: spellings[word] for name, word in zip(preprocessing.phrases, phrases, strict=True) if documents[word]
        }
        preprocessing, terms = replace(preprocessing, phrases=remaining), list(terms)
        for word in np.flatnonzero(~used).tolist():
            terms[word] = spellings[word] = ""
            unwanted.append(word)
    rows = len(changes.spool_rows) + (reader.base.manifest.documents - len(changes.leaving) if reader.base else 0)
    protected = reader.encoder.lexicon.protected()
    kept = pruning.kept(documents, rows, counts=preprocessing.counts, stopped=unwanted, protected=protected)
    return Vocabulary(Texts.of(terms), Texts.of(spellings), documents, tokens, kept), preprocessing


def _word_totals(reader: InputReader, changes: Changes) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Each word's documents, tokens and spelling."""
    spellings = reader.encoder.spellings()
    documents, tokens = word_frequencies(read_bags(reader.spool, changes.spool_rows), len(spellings))
    if reader.base is not None:
        old = reader.base.vocabulary
        known = len(old.terms)
        lost_documents, lost_tokens = word_frequencies(_stored_bags(reader, changes.leaving), known)
        # A word keeps its spelling unless it now arrives more often than it had ever been seen.
        respelled = {word: spellings[word] for word in np.flatnonzero(tokens[:known] > old.token_counts).tolist()}
        spellings[:known] = map(respelled.get, range(known), old.spellings.tolist(), strict=True)
        documents[:known] += old.document_counts - lost_documents
        tokens[:known] += old.token_counts - lost_tokens
        tokens[documents == 0] = 0  # fractional weights need not cancel
    return documents, tokens, spellings


def _stored_bags(reader: InputReader, keys: np.ndarray) -> Iterator[Bags]:
    return (bags_at(*found) for found in (rows_of_keys(reader.base, keys) if reader.base else ()))


def _phrases(encoder: Encoder) -> Phrases:
    ids = encoder.lexicon.ids
    return {ids([name.replace(" ", "_")])[0]: ids(name.split(" ")) for name in encoder.preprocessing.phrases}


def _with_phrases(counts: np.ndarray, phrases: Phrases) -> np.ndarray:
    """Each word's count, with its uses inside phrases."""
    total = counts.copy()
    for phrase, words in phrases.items():
        total[words] += counts[phrase]
    return total


def _respell(spellings: list[str], tokens: np.ndarray, phrases: Phrases, reader: InputReader, changes: Changes) -> None:
    """Replace the spellings that only lost text may have had.

    Shards hold stems, so a form is known to be in use only from the files just read and from excerpts.
    Failing both, the word is shown as its stem.
    """
    lexicon = reader.encoder.lexicon
    unused_bags, gone_bags = read_bags(reader.spool, changes.unused_rows), _stored_bags(reader, changes.erased)
    unused, gone = (_with_phrases(word_frequencies(bags, len(tokens))[1], phrases) for bags in (unused_bags, gone_bags))
    lost = unused + gone
    at_risk = set(np.flatnonzero((tokens > 0) & (lost >= RESPELLING_LOST_SHARE * (tokens + lost))).tolist())
    doubtful = {word for word in at_risk - phrases.keys() if spellings[word] != lexicon.terms[word]}
    others: dict[int, str] = {}

    def note(found: list[tuple[int, str]]) -> None:
        for word, form in found:
            others.setdefault(word, form)
            if form == spellings[word]:
                doubtful.discard(word)

    note(_forms(lexicon, least_uses=unused))
    word_of_term = {lexicon.terms[word]: word for word in doubtful}
    for excerpts in _excerpts(reader, changes, doubtful):
        seen = _scanned(excerpts, reader.encoder.preprocessing)
        forms = _forms(seen, least_uses=np.zeros(len(seen.terms)))
        note([(word_of_term[seen.terms[word]], form) for word, form in forms if seen.terms[word] in word_of_term])
    for word in doubtful:
        spellings[word] = others.get(word, lexicon.terms[word])
    for phrase in at_risk & phrases.keys():
        spellings[phrase] = "_".join(spellings[word] for word in phrases[phrase])


def _forms(lexicon: Lexicon, least_uses: np.ndarray) -> list[tuple[int, str]]:
    """Pairs of a word and a form, the commonest first, for forms with more uses than the word's `least_uses`."""
    forms = np.flatnonzero(lexicon.word_of[: len(lexicon.forms)] >= 0)
    words = lexicon.word_of[forms]
    is_used = lexicon.uses[forms] > least_uses[words]
    forms = forms[is_used]
    forms = forms[np.argsort(-lexicon.uses[forms], kind="stable")]
    return [
        (word, lexicon.forms[form]) for word, form in zip(lexicon.word_of[forms].tolist(), forms.tolist(), strict=True)
    ]


def _excerpts(reader: InputReader, changes: Changes, words: set[int]) -> Iterator[list[str]]:
    """The excerpts of remaining documents that hold any of `words`, which the caller may shrink between batches."""

    def holding(offsets: np.ndarray, entries: np.ndarray) -> np.ndarray:
        wanted = np.zeros(len(reader.encoder.lexicon.terms), bool)
        wanted[list(words)] = True
        return np.unique(np.searchsorted(offsets, np.flatnonzero(wanted[entries]), "right") - 1)

    spool, base = reader.spool, reader.base
    for part in cut_rows(spool, changes.spool_rows):
        if words:
            rows = changes.spool_rows[part]
            yield spool.excerpts(rows[holding(*spool.words(rows))]).tolist()
    for shard in (base.shard(index) for index, _ in base.locate()) if base else ():
        if words:
            rows = holding(shard.offsets, shard.words)
            yield shard.excerpts().take(rows[~among(shard.keys[rows], changes.erased)]).tolist()


def _scanned(excerpts: list[str], preprocessing: Preprocessing) -> Lexicon:
    # An excerpt may end inside a word.
    texts = (text if len(text) < EXCERPT_CHARACTERS else text.rpartition(" ")[0] for text in excerpts)
    encoder = Encoder(replace(preprocessing, phrases={}))
    for _ in encoder.encode(batches_of(("", text, {}) for text in texts)):
        pass
    return encoder.lexicon
