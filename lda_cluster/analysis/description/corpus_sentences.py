"""The methods paragraph's sentences on documents and words."""

from collections.abc import Iterator
from typing import Any

from lda_cluster.analysis.description.facts import Facts, counted, listed, was
from lda_cluster.analysis.description.sources import NPMI, SIMPLEMMA
from lda_cluster.ingest.provenance import count_documents
from lda_cluster.ingest.pruning import Pruning
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.passages import NOTE


def sentences(facts: Facts) -> Iterator[str]:
    recorded, corpus, words = facts.trained.preprocessing, facts.corpus, counted(facts.trained.model.n_words, "word")
    if corpus:
        yield from _documents(corpus)
    # An imported model's own record says only how new text is matched to its words.
    if corpus or not facts.is_imported:
        recorded = corpus.manifest.preprocessing if corpus else recorded
        yield from _counts(recorded) if recorded.get("counts") else _text(recorded) if recorded else ()
    if corpus:
        yield from _pruning(corpus)
        manifest = corpus.manifest
        yield f"The corpus had {counted(manifest.tokens, 'token')} of {counted(manifest.words, 'distinct word')}."
    elif "documents" in facts.progress and not facts.is_imported:
        texts = f"{counted(facts.progress['documents'], 'text')} (documents, or passages of them)"
        tokens = counted(facts.progress["tokens"], "token")
        yield f"After any pruning, the corpus had {texts}, with {tokens} and a vocabulary of {words}."


def _documents(corpus: Corpus) -> Iterator[str]:
    notes, documents = corpus.manifest.notes, counted(count_documents(corpus.manifest), "document")
    reasons = [(count, reason) for count, reason in _reasons(notes) if count] if "account" in notes else []
    if reasons:
        total = sum(count for count, _ in reasons)
        parts = listed([f"{count:,} {reason}" for count, reason in reasons])
        why = f": {parts}" if len(reasons) > 1 else f" {reasons[0][1]}"
        yield f"Of the {notes['account']['records']:,} records that were read, {total:,} {was(total)} dropped{why}."
        yield f"That left {documents}."
    else:
        yield f"The collection consisted of {documents}."
    if words := notes.get(NOTE):
        passages = counted(corpus.manifest.documents, "passage")
        yield (
            f"The text was cut into {passages} of about {counted(words, 'word')}, at the ends of paragraphs or "
            "sentences where possible, and the model treated each passage as a document."
        )


def _reasons(notes: dict[str, Any]) -> list[tuple[int, str]]:
    dropped, selection = notes["account"]["dropped"], notes["selection"]
    unmet = (f"for not meeting the condition {condition}" for condition in selection["where"])
    return [
        (dropped["repeated"], "for having the id of another record"),
        (dropped["deleted"], "for having been withdrawn"),
        *zip(dropped["unmet"], unmet, strict=True),
        (dropped["short"], f"for having fewer than {counted(selection['min_tokens'] or 0, 'token')}"),
        (dropped["same_paper"], "for repeating an earlier paper's DOI, or its title and year"),
    ]


def _counts(recorded: dict[str, Any]) -> Iterator[str]:
    yield "The documents were given as counts of words."
    yield from _stop_words(recorded)


def _text(recorded: dict[str, Any]) -> Iterator[str]:
    if recorded.get("strip"):
        yield "Mail headers other than the subject, quoted text, signatures and addresses were removed."
    if patterns := recorded.get("drop_patterns"):
        which = "a regular expression" if len(patterns) == 1 else f"any of {len(patterns)} regular expressions"
        yield f"Text that matched {which} was removed."
    if recorded["tokenised"]:
        yield "The text was given as tokens, and was cut only at white space."
    elif recorded.get("context"):
        nouns = "nouns, " * (recorded["language"] == "german")
        yield (
            f"Words were put in lower case, except for {nouns}acronyms and names that spell a common word. Numbers and "
            "single letters were dropped, unless they named a kind, as in “type 2”."
        )
    else:
        yield "Words were put in lower case, and numbers and single letters were dropped."
    if replacements := len(recorded.get("replacements", ())):
        rows = counted(replacements, "row")
        yield f"Phrases and synonyms were replaced by single words, according to a custom table of {rows}."
    yield from _stop_words(recorded)
    if recorded["stem"] == "lemma":
        release = recorded["dictionary"].split()[0].partition("==")[2]
        yield f"Words were lemmatised with the {recorded['language'].title()} dictionary of {SIMPLEMMA} {release}."
    elif recorded["stem"] != "none":
        yield f"Words were reduced to their stems by the {recorded['stem'].title()} Snowball stemmer."
    if phrases := len(recorded["phrases"]):
        yield (
            f"Normalised pointwise mutual information ({NPMI}) identified {counted(phrases, 'pair')} of adjacent "
            "words, and such a pair was counted as one word."
        )


def _stop_words(recorded: dict[str, Any]) -> Iterator[str]:
    lengths = {name: len(recorded.get(name, ())) for name in ("stopwords", "extra_stopwords", "stop_phrases")}
    own = {
        "further word" if lengths["stopwords"] else "word": lengths["extra_stopwords"],
        "phrase": lengths["stop_phrases"],
    }
    if lengths["stopwords"]:
        yield f"Stop words were removed with a list of {counted(lengths['stopwords'], 'word')}."
    if total := sum(own.values()):
        entries = listed([counted(count, noun) for noun, count in own.items() if count])
        yield f"A custom list removed {entries}, in all {'its' if total == 1 else 'their'} forms."
    if not any(lengths.values()):
        yield "No stop words were removed."
    if kept := len(recorded.get("keep_words", ())):
        yield f"A list of {counted(kept, 'word')} was exempt from stop lists and pruning."


def _pruning(corpus: Corpus) -> Iterator[str]:
    manifest = corpus.manifest
    if "pruning" not in manifest.notes:
        return
    pruning, unit = Pruning(**manifest.notes["pruning"]), "passage" if manifest.notes.get(NOTE) else "document"
    fewest, most, words = pruning.limits(manifest.documents, counts=bool(manifest.preprocessing["counts"]))
    limits = [f"in fewer than {counted(fewest, unit)}"] if fewest > 1 else []
    if most < manifest.documents:
        share = pruning.max_df or 1
        bound = f"{100 * share:g}% of the {unit}s" if share <= 1 else counted(int(most), unit)
        limits.append(f"in more than {bound}")
    if limits:
        yield f"Words that occurred {' or '.join(limits)} were dropped."
    if words and manifest.words >= words:
        yield f"The vocabulary was limited to the {counted(words, 'word')} that occurred in the most {unit}s."
