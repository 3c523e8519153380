"""A run in the files of other tools. docs/exchange.md lists them."""

import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from lda_cluster.analysis import ldavis
from lda_cluster.analysis.infer import Inference
from lda_cluster.analysis.matched import corpus_if_present
from lda_cluster.analysis.outputs import require_lasting_place
from lda_cluster.analysis.spreadsheet import inert
from lda_cluster.analysis.tables import number_lines
from lda_cluster.analysis.tuning import MOST_WEIGHT_LINES
from lda_cluster.analysis.words import TopicWords
from lda_cluster.core.texts import Texts
from lda_cluster.errors import InputError
from lda_cluster.progress import log
from lda_cluster.store import npy
from lda_cluster.store.files import atomic_folder
from lda_cluster.store.ldac import write_ldac_model
from lda_cluster.store.run import Run
from lda_cluster.store.trained import TrainedModel

KEY_WORDS, ALPHA_DECIMALS = 20, 5  # as in MALLET's topic keys


def _write_lines(path: Path, lines: Iterable[object]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)


def _write_words(folder: Path, spellings: Texts, terms: Texts) -> None:
    shown, matched = spellings.tolist(), terms.tolist()
    for name, words in {npy.SPELLINGS: shown, **({npy.TERMS: matched} if matched != shown else {})}.items():
        _write_lines(folder / name, (" ".join(word.splitlines()) for word in words))


def _write_npy(run: Run, trained: TrainedModel, folder: Path) -> None:
    model = trained.model
    with (folder / npy.TOPICS).open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (model.n_topics, model.n_words)}
        np.lib.format.write_array_header_1_0(file, header)
        file.writelines(row.data for row in TopicWords(model).dense_rows())
    np.save(folder / npy.TOPIC_IDS, trained.topic_ids)
    np.save(folder / npy.ALPHA, model.alpha)
    npy.Description(model.topic_tokens.tolist(), model.eta, model.unit, trained.preprocessing).write(folder)
    _write_words(folder, trained.spellings, trained.terms)


def _write_ldac(run: Run, trained: TrainedModel, folder: Path) -> None:
    alpha = trained.model.alpha
    if np.ptp(alpha) > 0:
        log.info("lda-c has one α for all topics. final.other holds their mean, and alpha.txt each topic's.")
    _write_lines(folder / "alpha.txt", alpha.tolist())
    write_ldac_model(folder / "final", TopicWords(trained.model).dense_rows(), alpha.mean())
    _write_words(folder, trained.spellings, trained.terms)
    _write_lines(folder / "topic_ids.txt", trained.topic_ids)
    if corpus := corpus_if_present(run, "final.gamma is left out."):
        with (folder / "final.gamma").open("wb") as file:
            for batch in Inference(trained, corpus, scratch=folder):
                gamma = batch.proportions * (batch.tokens + alpha.sum()).astype(np.float32)[:, None]
                file.write(b"\n".join(number_lines(gamma, b" ")) + b"\n")


def _field(text: str) -> str:
    """MALLET's files have no quoting, and people open them in spreadsheets."""
    return inert(re.sub(r"\s", "_", text).replace('"', "'"))


def _write_mallet(run: Run, trained: TrainedModel, folder: Path) -> None:
    model, ranked, ids = trained.model, TopicWords(trained.model), trained.topic_ids.tolist()
    words = np.array(list(map(_field, trained.spellings.tolist())), object)
    keys = ("".join(words[ranked.top(topic, KEY_WORDS)[0]] + " ") for topic in range(model.n_topics))
    alphas = (np.format_float_positional(alpha, ALPHA_DECIMALS, trim="-") for alpha in model.alpha)
    _write_lines(folder / "topic-keys.txt", map("{}\t{}\t{}".format, ids, alphas, keys, strict=True))
    _write_lines(folder / "topic_ids.txt", ids)

    if model.n_topics * model.n_words > MOST_WEIGHT_LINES:
        log.warning("topic-word-weights.txt is left out: it would have over %s lines.", f"{MOST_WEIGHT_LINES:,}")
    else:
        unseen = words + f"\t{model.eta!r}"

        def weights(topic: int) -> str:
            rows, tokens = ranked.of(topic)
            lines = unseen.copy()
            lines[rows] = list(map("{}\t{!r}".format, words[rows], (tokens + model.eta).tolist(), strict=True))
            return f"{ids[topic]}\t" + f"\n{ids[topic]}\t".join(lines)

        _write_lines(folder / "topic-word-weights.txt", map(weights, range(model.n_topics)))

    if corpus := corpus_if_present(run, "doc-topics.txt is left out."):
        with (folder / "doc-topics.txt").open("wb") as file:
            first = 0
            for batch in Inference(trained, corpus, scratch=folder):
                names = (_field(id_).encode() for id_ in batch.ids.tolist())
                rows = enumerate(zip(names, number_lines(batch.proportions, b"\t"), strict=True), first)
                file.writelines(b"%d\t%s\t%s\n" % (number, name, values) for number, (name, values) in rows)
                first += len(batch.ids)


def _write_ldavis(run: Run, trained: TrainedModel, folder: Path) -> None:
    (folder / "lda.json").write_text(json.dumps(ldavis.prepare(trained), allow_nan=False))


def _write_counts(run: Run, trained: TrainedModel, folder: Path) -> None:
    from lda_cluster.analysis.matrix import write_matrix

    corpus = run.corpus()
    words = corpus.vocabulary
    _write_words(folder, words.spellings.take(words.kept_ids), words.terms.take(words.kept_ids))
    write_matrix(corpus, folder)


FORMATS: dict[str, Callable[[Run, TrainedModel, Path], None]] = {
    "npy": _write_npy,
    "lda-c": _write_ldac,
    "mallet": _write_mallet,
    "ldavis": _write_ldavis,
    "counts": _write_counts,
}


def export(run: Run, format: str, out: Path) -> list[str]:
    """Write the new folder `out`. Returns the names of its files."""
    if format not in FORMATS:
        raise InputError(f"--format must be one of {', '.join(FORMATS)}, not {format!r}.")
    require_lasting_place(out)
    trained = run.model()
    with atomic_folder(out) as folder:
        FORMATS[format](run, trained, folder)
        if trained.labels and format != "counts":
            (folder / npy.LABELS).write_text(json.dumps(trained.labels, indent=1))
        return sorted(path.name for path in folder.iterdir())
