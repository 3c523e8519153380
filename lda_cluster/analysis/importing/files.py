"""Which tool's model a path names, and where its words come from."""

import shlex
from dataclasses import replace
from pathlib import Path

from lda_cluster.analysis.importing.arrays import read_ldac, read_npy
from lda_cluster.analysis.importing.foreign import Foreign
from lda_cluster.analysis.importing.mallet import read_mallet
from lda_cluster.errors import InputError
from lda_cluster.ingest.counts import load_vocabulary
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import open_source
from lda_cluster.paths import is_file, is_folder
from lda_cluster.progress import log
from lda_cluster.store import npy
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.ldac import is_ldac_model

NUMPY, JAVA, PICKLE, ZIP = b"\x93NUMPY", b"\xac\xed\x00\x05", b"\x80", b"PK\x03\x04"  # how such files start
SAVE_ADVICE = (
    'Save its topics with numpy.save("topics.npy", model.components_) in scikit-learn, or with model.get_topics() '
    "in gensim, and its words one on each line."
)
KNOWN = (
    "Give MALLET's --output-state, --word-topic-counts-file or --topic-word-weights-file, "
    "lda-c's final.beta, or a .npy file of topics × words."
)


def model_file(path: Path) -> Path:
    """From a folder or an lda-c prefix too."""
    if is_folder(path):
        found = list(filter(is_file, (path / npy.TOPICS, path / "final.beta")))
        if len(found) != 1:
            raise InputError(f"{path} is a folder. Name the model's file. {KNOWN}")
        return found[0]
    if path.suffix in (".other", ".gamma") and is_ldac_model(path.with_suffix("")):
        return path.with_suffix(".beta")
    return Path(f"{path}.beta") if is_ldac_model(path) and not is_file(path) else path


def read_model(path: Path, encoding: str | None) -> Foreign:
    with open_source(path, encoding) as source:
        if source.start.startswith(NUMPY):
            return read_npy(path)
        if source.start.startswith(JAVA):
            raise InputError(
                f"{path} is a Java object, which only MALLET can read. If it is an --output-model, import the file "
                f"that this writes: mallet train-topics --input-model {shlex.quote(str(path))} --no-inference true "
                "--output-state state.gz"
            )
        if source.start.startswith((PICKLE, ZIP)):
            kind = "an archive" if source.start.startswith(ZIP) else "a pickle, which could run any code"
            raise InputError(f"{path} is {kind}, and is not opened. {SAVE_ADVICE}")
        if path.suffix == ".beta":
            return read_ldac(path.with_suffix(""))
        if foreign := read_mallet(source):
            return foreign
    raise InputError(f"{path} is not a file that holds every word of every topic. {KNOWN}")


def with_words(foreign: Foreign, path: Path, reading: ReadOptions, corpus: Corpus | None) -> Foreign:
    """Its own, or those of --vocab, of a vocabulary beside it, or of the counts that it was trained on.

    They stay None under `--vocab none`.
    """
    if foreign.words is not None:
        if reading.vocab is not None:
            raise InputError(f"{path} names its own words. Leave out --vocab.")
        return foreign
    if reading.vocab is None and is_file(beside := path.with_name(npy.SPELLINGS)):
        log.info("Words from %s. To change that, give --vocab FILE.", beside)
        reading = replace(reading, vocab=beside)
    width, words = len(foreign.rows), load_vocabulary(reading)
    source = reading.vocab if isinstance(reading.vocab, str | Path) else "the vocabulary"
    if corpus and corpus.manifest.preprocessing.get("counts"):
        columns = corpus.vocabulary.terms.tolist()
        if words is None:
            words, source = columns, corpus.folder
        # lda-c leaves out the unused ids at the end.
        if words == columns and not corpus.vocabulary.token_counts[width:].any():
            words = words[:width]
    elif words is None:
        if reading.vocab is None or corpus:
            raise InputError(f"{path} holds no words. Give --vocab FILE, with the word of each column on a line.")
        return foreign
    if len(words) != width:
        advice = "Topics must be rows: transpose it." if len(words) == foreign.rows.width else ""
        raise InputError(
            f"{path} has {width:,} words, and {source} {len(words):,}. "
            + (advice or "Give the --vocab that the model was trained with.")
        )
    if tabbed := next((word for word in words if "\t" in word), None):
        raise InputError(f"A vocabulary has one word on each line and nothing else, but {source} has {tabbed!r}.")
    return replace(foreign, words=words)
