import json
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import lda_cluster
from lda_cluster import InputError
from lda_cluster.analysis.topics import overview
from tests.analysis.runs import theme_counts, themed_records, write_run
from tests.corpora import planted, write_corpus


def test_topics_show_their_ids_sizes_and_labels(themed, ldacluster):
    ldacluster("topics", "run", "--label", "7=Eyes = vision\x1b[2J")
    lines = ldacluster("topics", "run", "--words", 3, "--sort", "size").stdout.splitlines()
    assert [" ".join(line.split()) for line in lines[1:]] == [
        "7 7,000 70.0% [Eyes = vision [2J] patients retina scan",
        "9 2,000 20.0% patients bone graft",
        "4 1,000 10.0% patients insulin glucose",
    ]


def test_search_lists_topics_with_their_documents(themed, ldacluster):
    found = json.loads(ldacluster("topics", "run", "--search", "Fractures", "--documents", 2, "--json").stdout)
    (topic,) = found["topics"]
    assert (topic["id"], topic["word_share"]) == (9, 1)
    assert [int(document["id"][3:]) % 3 for document in topic["documents"]] == [2, 2]
    assert themed.search("patient") == pytest.approx({7: 0.7, 9: 0.2, 4: 0.1})
    assert list(themed.search("patient")) == [7, 9, 4]
    with pytest.raises(InputError, match=r"no word 'retinna'. Did you mean 'retina'"):
        themed.search("retinna")


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ("retina zzzz", "'zzzz'"),
        ("zzzz,retina yyyy zzzz", "'zzzz' or 'yyyy'"),
        ("retina b", "'b'"),
        ("the", "'the'"),
        ("retina+zzzz", "'retina+zzzz'"),
        ("", "''"),
    ],
)
def test_a_search_names_the_words_that_the_model_lacks(themed, query, named):
    with pytest.raises(InputError, match=re.escape(f"no word {named}.")):
        themed.search(query)


def test_a_search_passes_over_function_words_and_needs_no_accents(tmp_path):
    lda_cluster.split(["The quality of life in a café"] * 4, tmp_path / "corpus", language="english")
    model = write_run(tmp_path / "run", tmp_path / "corpus", np.eye(3) * 100)
    assert model.search("quality of life") == {0: 0.5, 1: 0.5}
    assert model.search("cafe") == model.search("“Cafes”") == {2: 1}


def test_a_search_for_several_words_says_what_it_counted(themed, ldacluster):
    shown = ldacluster("topics", "run", "--search", "Retinas bone bone").stdout
    assert shown.count("50%  of the uses of 'retina' and 'bone', on average") == 2
    assert "no word 'zzzz'" in ldacluster("topics", "run", "--search", "retina zzzz", status=2).stderr


def test_a_phrase_is_found_though_its_words_are_not(tmp_path):
    texts = [f"United States. {record['text']}" for record in themed_records()]
    lda_cluster.split(texts, tmp_path / "corpus", phrases=True)
    model = lda_cluster.train(tmp_path / "corpus", tmp_path / "run", topics=3)
    assert "United_States" in model.vocabulary and "States" not in model.vocabulary
    assert model.search("United States") == model.search("united_states")
    with pytest.raises(InputError, match=r"no word 'zzzz'\."):
        model.search("united states zzzz")


def test_labels_are_added_removed_and_checked(themed):
    themed.label({4: "Diabetes", 9: "Bones"})
    themed.label({4: None})
    for bad, message in [({9: "x", 5: "y"}, "no topic 5"), ({9: "x" * 201}, "at most 200"), ({9: "\udc80"}, "valid")]:
        with pytest.raises(InputError, match=message):
            themed.label(bad)
    assert [topic.label for topic in lda_cluster.load(themed.run.folder).topics()] == [None, None, "Bones"]


def test_labels_that_are_given_at_once_are_all_kept(themed):
    labels = {4: "Diabetes", 7: "Eyes", 9: "Bones"}
    with ThreadPoolExecutor(len(labels)) as pool:
        list(pool.map(lambda topic_id: themed.label({topic_id: labels[topic_id]}), labels))
    assert lda_cluster.load(themed.run.folder).trained.labels == labels


@pytest.mark.parametrize("relevance", [0, 0.3, 1])
def test_relevance_follows_its_definition(tmp_path, relevance):
    counts = np.random.default_rng(0).gamma(1, 50, (4, 60)) + 1
    model = write_run(tmp_path / "run", write_corpus(tmp_path / "corpus", np.ones((1, 60))).folder, counts)
    topics, sizes = model.topic_word(), model.trained.model.topic_tokens
    scores = relevance * np.log(topics) + (1 - relevance) * np.log(topics / (sizes @ topics / sizes.sum()))
    for topic, row, chances in zip(model.topics(8, relevance), scores, topics, strict=True):
        best = np.argsort(-row)[:8]
        assert topic.words == [f"w{word}" for word in best]
        assert topic.probabilities == pytest.approx(chances[best])


@pytest.mark.parametrize(
    ("used", "expected"),
    [
        (21, [range(20, 15, -1), range(12, 7, -1), range(4, -1, -1)]),
        (4, [[3, 2], [1], [0]]),
        (1, [[0], [], []]),
    ],
)
def test_the_overview_passes_over_unused_topics(tmp_path, used, expected):
    counts = np.vstack([np.arange(1, used + 1)[:, None] * np.ones(3), np.zeros((2, 3))])
    topics = write_run(tmp_path / "run", write_corpus(tmp_path / "corpus", np.ones((1, 3))).folder, counts).topics()
    assert [(topic.unused, topic.words) for topic in topics[used:]] == [(True, [])] * 2
    assert [[topic.id for topic in group] for group in overview(topics).values()] == list(map(list, expected))


def test_best_documents_are_those_with_the_highest_proportions(tmp_path):
    matrix, truth = planted(documents=5000, length=30)
    model = write_run(tmp_path / "run", write_corpus(tmp_path / "corpus", matrix, shards=2).folder, truth * 1e4)
    proportions = model.transform()
    for topic, best in model.best_documents(7).items():
        assert [int(document.id) for document in best] == np.argsort(-proportions[:, topic], kind="stable")[:7].tolist()


def test_empty_documents_and_stubs_are_not_ranked(tmp_path):
    extra = [{"id": "stop", "text": "the of"}, {"id": "blank", "text": ""}, {"id": "stub", "text": "retina"}]
    lda_cluster.split(themed_records(6) + extra, tmp_path / "corpus")
    model = write_run(tmp_path / "run", tmp_path / "corpus", theme_counts(tmp_path / "corpus", [100] * 3))
    ranked = [{document.id for document in best} for best in model.best_documents(100).values()]
    assert ranked == [{"doc0", "doc3"}, {"doc1", "doc4"}, {"doc2", "doc5"}]


def test_small_weights_do_not_make_a_topic_unused(tmp_path):
    model = write_run(tmp_path / "run", write_corpus(tmp_path / "corpus", [[0.2, 0.1]]).folder, [[0.2, 0], [0, 0.1]])
    assert [topic.words for topic in model.topics()] == [["w0"], ["w1"]]
