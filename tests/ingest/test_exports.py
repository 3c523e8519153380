"""The exports of databases, reference managers, surveys and social media."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import io, sparse

from lda_cluster.analysis.facets import OWN_DATE
from lda_cluster.ingest.cells import without_notice
from lda_cluster.ingest.columns import plain_name
from lda_cluster.ingest.dates import parse_date
from lda_cluster.ingest.formats import json_document
from tests.ingest.test_bibliographies import article, pubmed
from tests.ingest.test_counts import written
from tests.ingest.test_files import write
from tests.ingest.test_text_formats import read

BOTH = "Ion\nThe gate opens."
INVERTED = {"gate": [1], "The": [0], "opens.": [2]}
WORK = {"id": "a", "title": "Ion", "abstract": "The gate opens."}
EXPORTS = {
    "wos.txt": ("PT\tTI\tID\tAB\tUT\nJ\tIon\tSOIL\tThe gate opens.\ta\n", "a"),
    "dimensions.csv": ('"About"\nPublication ID,PMID,Title,Abstract\na,,Ion,The gate opens.\n', "a"),
    "articles.csv": ("PMID,article_id,title,abstract\nNA,a,Ion,The gate opens.\n", "a"),
    "zotero.csv": ("Key,Item Type,Title,Abstract Note\na,book,Ion,The gate opens.\n", "a"),
    "notice.csv": ("EID,Title,Abstract\na,Ion,The gate opens. © 2020 Example Ltd. All rights reserved.\n", "a"),
    "openalex.csv": ("id,abstract,display_name,publication_year\na,The gate opens.,Ion,2020\n", "a"),
    "openalex.jsonl": ({"id": "a", "title": "Ion", "abstract_inverted_index": INVERTED}, "a"),
    "openalex.json": ({"meta": {}, "results": [{"id": "a", "title": "Ion", "abstract_inverted_index": INVERTED}]}, "a"),
    "crossref.json": ({"message": {"items": [WORK | {"title": ["Ion"]}], "facets": [{"n": 1}]}}, "a"),
    "pages.jsonl": ({"meta": {"next": "x"}, "data": [WORK]}, "a"),
    "pages.json": ([{"results": [WORK]}], "a"),
    "search.json": ({"hits": {"hits": [{"_score": 1, "_source": WORK}]}}, "a"),
    "array.jsonl": ([WORK], "a"),
    "reddit.jsonl": ({"id": "a", "title": "Ion", "selftext": "The gate opens.", "created_utc": 1}, "a"),
    "tweet.jsonl": ({"id": "a", "text": "Io…", "truncated": True, "extended_tweet": {"full_text": BOTH}}, "a"),
    "tweets.js": ("window.YTD.tweets.part0 = " + json.dumps([{"tweet": {"id": "a", "full_text": BOTH}}]), "a"),
    "retweet.jsonl": (
        {
            "data": {"id": "a", "text": "RT Io…", "referenced_tweets": [{"type": "retweeted", "id": "b"}]},
            "includes": {"tweets": [{"id": "b", "text": BOTH}], "users": [{"description": "x"}]},
        },
        "a",
    ),
    "bot.json": ([{"type": "message", "ts": "1", "attachments": [{"title": "Ion", "text": "The gate opens."}]}], "1"),
    "listing.json": (
        {"data": {"children": [{"data": {"id": "a", "body": BOTH, "selftext": "", "created_utc": 1}}]}},
        "a",
    ),
    "monkey.csv": (f'Respondent ID,Collector ID,Say.\n,,Open-Ended Response\n1.1E+10,2,"{BOTH}"\n', "1.1E+10"),
    "title first.txt": ("%T Ion\n%0 Book\n%X The gate opens.\n", "1"),
    "twice.bib": ("@article{K, title={Ion}, abstract={The gate opens.}, x={1}, x={2}, doi={a}}", "a"),
    "qualtrics.csv": (
        'StartDate,ResponseId,Q1\nStart Date,Response ID,Say what you saw.\n"{""ImportId"":1}","{""a"":1}","{}"\n'
        f'2020-01-01,a,"{BOTH}"\n',
        "a",
    ),
    "ebsco.ris": (
        "TY  - JOUR\nT1  - Ion\nAB  - The gate opens. [ABSTRACT FROM AUTHOR]\n"
        "AB  - Copyright of Examples is the property of Example Press. Users may print.\nER  -\n",
        "1",
    ),
    "ovid.ris": ("1.\nTY  - JOUR\nID  - a\nT1  - Ion\nN2  - The gate opens.\nER  -\nNL  - J Ex\n\nLink: x\n", "a"),
    "wos.ris": ("FN Clarivate\nVR 1.0\nPT J\nTI Ion\nAB The gate opens.\nUT a\nER\n", "a"),
    "a.enw": ("%0 Journal Article\n%T Ion\n%X The gate\nopens.\n%M a\n", "a"),
    "a.bib": ('% note\n@string{t="Ion"}\n@Article{K,\n Title=t, abstract={The {g}ate\n \\emph{opens}.}, doi={a}}', "a"),
    "bibtex.txt": ("@article{K,\ntitle={Ion},\nabstract={The gate opens.}}", "1"),
    "arxiv.xml": (
        '<feed xmlns="urn:a"><title>Query</title><entry><id>a</id><title>Ion</title>'
        "<summary>The gate opens.</summary><published/><updated/><comment>9 pages</comment></entry></feed>",
        "a",
    ),
    "news.rss": (
        '<rss xmlns:m="http://example.org/mrss/"><item><title>Ion</title><description>The gate opens.</description>'
        '<m:content url="a.png"/></item></rss>',
        "1",
    ),
    "blog.rss": (
        '<rss xmlns:c="urn:c"><item><title>Ion</title><description>The</description>'
        "<c:encoded>The gate opens&period;</c:encoded></item></rss>",
        "1",
    ),
    "own text.jsonl": ({"id": "a", "title": "Ion", "summary": "x", "updated": 1, "text": "The gate opens."}, "a"),
    "comments.jsonl": ({"id": "a", "post": BOTH, "data": [{"text": "bone"}]}, "a"),
    "endnote.xml": (
        "<xml><records><record><rec-number>1</rec-number><titles><title><style>I</style><style>on</style></title>"
        "</titles><abstract><style>The gate opens.</style></abstract></record></records></xml>",
        "1",
    ),
    "a.nxml": (
        "<article><front><article-meta><title-group><article-title>Ion</article-title></title-group></article-meta>"
        "</front><body><p>The <italic>g</italic>ate opens.</p></body><back><ref>bone</ref></back></article>",
        "1",
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_text_and_id_with_no_options(save, name):
    content, id_ = EXPORTS[name]
    path = save(name, content if isinstance(content, str) else json.dumps(content))
    assert read(path) == [(id_, BOTH)]
    assert [text for _, text in read(path.parent)] == [BOTH]


def test_titles_alone_are_announced(save, caplog):
    path = save("a.csv", 'PMID,Title,Authors,Journal/Book\n7,Ion,"Author A, Writer B.",Cell\n')
    assert read(path) == [("7", "Ion")] and "no abstracts" in caplog.text


@pytest.mark.parametrize("ids", [["7", "7", "8"], ["7", "", "8"], ["7", "NA", "N/A"]])
def test_an_id_column_must_be_filled_and_distinct(corpus_of, ids):
    found = corpus_of([{"id": id_, "text": f"ion{number}"} for number, id_ in enumerate(ids)])
    assert (found.ids, found.columns) == (["0", "1", "2"], [{"id": id_} for id_ in ids])


def test_the_first_file_of_a_kind_decides_for_all(corpus_of, tmp_path):
    write(tmp_path, {"a.csv": "id,q1,q2\n1,yes,an ion gate opens\n2,no,\n", "b.csv": "id,q1,q2\n3,a bone graft,\n"})
    assert corpus_of(tmp_path).bags == [{"ion": 1, "gate": 1, "opens": 1}, {}, {}]


def test_placeholders_are_empty_and_unix_times_are_dates(corpus_of):
    found = corpus_of([{"body": body, "created_utc": 1577836800} for body in ("[deleted]", "NA", " N/A ", "Na ion")])
    assert found.bags == [{}, {}, {}, {"na": 1, "ion": 1}]
    assert OWN_DATE.fullmatch(plain_name("created_utc")) and parse_date(found.columns[0]["created_utc"]) == (2020, 1, 1)


def test_a_slack_export(corpus_of, tmp_path):
    messages = json.dumps([{"type": "message", "text": "ion", "ts": "1577836800.000100"}])
    write(tmp_path, {"posts.json": '["gate"]'})
    write(tmp_path, {"users.json": '[{"id": "U1"}]', "channels.json": "[]", "general/2020-01-01.json": messages})
    account = corpus_of(tmp_path).account
    assert (account.documents, account.files, sum(map(len, account.left_out.values()))) == (2, 2, 2)


@pytest.mark.parametrize(
    "notice",
    [
        "© 2020 Example Ltd. All rights reserved.",
        "(C) 2015 Example B.V. All rights reserved.",
        "Copyright © 2019, The Author(s).",
        "[copyright] 2008 Example B.V. All rights reserved.",
        "(English) [ABSTRACT FROM AUTHOR]",
        "(ABSTRACT TRUNCATED AT 250 WORDS) [References: 38]",
        f"Copyright: © 2020 Author. {'Anyone may use it. ' * 20}See the Creative Commons License.",
        "Crown Copyright (c) 2011 Published by Example.",
        "(PsycINFO Database Record (c) 2016 APA, all rights reserved)",
    ],
)
def test_a_closing_notice_goes(notice):
    assert without_notice(f"The gate opens. {notice}") == "The gate opens."


@pytest.mark.parametrize(
    "text",
    [
        "We count. Copyright law has changed.",
        "We used the Test© in 2020.",
        "We used the SF-36<sup>©</sup> in 300 patients. Scores fell.",
        "We used the Inventory (BPI)© Short Form in licensed clinics. Scores fell.",
        "(a) 2010 Census; (b) 2015 Survey. (c) 2020 Census data show growth.",
        "(b) Ten left. (c) 2000 patients stayed.",
        "© 2020 Example Ltd. The gate opens.",
    ],
)
def test_a_sentence_is_no_notice(text):
    assert without_notice(text) == text


def test_latex_becomes_characters(save):
    abstract = (
        r"5% of caf{\'e}s, Stra\ss e na\"\i ve Fran\c{c}ois \& \"Uber $\alpha$-helix~\unknown{ion}\href{} costs $5"
    )
    assert read(save("a.bib", f"@misc{{a, abstract={{{abstract}}}}}\n@misc{{a, abstract={{x}}}}")) == [
        ("1", "5% of cafés, Straße naïve François & Über $α$-helix ion costs $5"),
        ("2", "x"),
    ]


def test_a_cut_bibtex_entry_is_named(refusal, save):
    assert "line 3: this BibTeX entry" in refusal(save("a.bib", "@misc{a,title={x}}\n\n@misc{b,title={cut"))


def test_records_names_the_list(save, refusal):
    threads = {"threads": [{"posts": [{"text": "ion"}, {"text": "gate"}]}, {"posts": [{"text": "bone"}]}]}
    path = save("a.json", json.dumps({"a": {"old": [{"text": "x"}], "new": [{"text": "y"}]}, "b": threads}))
    assert "--records: a.old, a.new" in refusal(path) and "The keys there are: a, b" in refusal(path, records="c")
    assert [text for _, text in read(path, records="b.threads.posts")] == ["ion", "gate", "bone"]
    path = save("a.xml", '<r><old><p>x</p></old><new><p id="7">ion <b>g</b>ate</p></new></r>')
    assert read(path, records="new/p") == [("7", "ion gate")]
    assert "no element 'q'" in refusal(path, records="q")


VALUES = st.recursive(st.text('aé\n"') | st.integers() | st.none(), lambda inner: st.lists(inner, max_size=3))


@given(st.lists(st.fixed_dictionaries({"text": st.text('aé\n"'), "x": VALUES}), min_size=1), st.booleans())
def test_streamed_json_equals_json_that_is_held(save, records, wrapped):
    path = save(
        "a.json", json.dumps({"a": [{"b": [record]} for record in records]} if wrapped else [{"results": records}])
    )
    options = {"records": "a.b"} if wrapped else {}
    held = read(path, **options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_document, "has_too_many_values", lambda text: True)
        assert read(path, **options) == held == [(str(n), each["text"]) for n, each in enumerate(records, 1)]


def test_odd_but_sound_files(corpus_of, save):
    times = pa.array([1577836800_000_000_001], pa.timestamp("ns"))
    parquet = written(lambda file: pq.write_table(pa.table({"text": ["ion"], "date": times}), file))
    assert corpus_of(save("a.parquet", parquet)).columns == [{"date": "2020-01-01 00:00:00"}]
    matrix = written(lambda file: io.mmwrite(file, sparse.coo_array(np.array([[0, 2]], np.uint32))))
    assert b"unsigned-integer" in matrix and corpus_of(save("a.mtx", matrix)).bags == [{"1": 2}]
    assert corpus_of(save("a.csv", "id,text\n1,ion\0gate\n")).words == ["ion", "gate"]


def test_encodings_are_not_garbled(corpus_of, refusal, save):
    mixed = b"The baker\x92s shop\n" + "The café by the château\n".encode() * 3
    assert "line 1: this file mixes UTF-8" in refusal(save("a.txt", mixed))
    assert corpus_of(save("a.txt", b"We followed the pruning for a year.\n\xff\n").parent).account.documents == 1


def test_greek_loses_its_function_words(corpus_of):
    found = corpus_of(["Οι μαθητές διαβάζουν τα βιβλία και γράφουν για την ιστορία της πόλης με το δάσκαλο."] * 3)  # noqa: RUF001
    assert found.account.language == "greek"
    assert found.words == ["μαθητές", "διαβάζουν", "βιβλία", "γράφουν", "ιστορία", "πόλης", "δάσκαλο"]


def test_the_account_adds_up(ldacluster, tmp_path):
    files = {"a.xml": pubmed(*(article(n, "ion") for n in range(4))), "b.xml": pubmed(article(1, "gate"), deleted=[2])}
    write(tmp_path / "in", files | {"a.xml.md5": ""})
    account = json.loads(ldacluster("split", "in", "--json").stdout)
    assert (account["files"], account["left_out"]) == (2, {"about the other files": ["in/a.xml.md5"]})
    assert (account["records"], account["documents"], list(account["dropped"].values())) == (5, 3, [1, 1])
    text = ldacluster("split", "in", "--out", "again").stdout
    assert "2 read, 1 left out" in text and "in/a.xml.md5" in text
    assert all(f"1 ({reason})" in text for reason in account["dropped"])


def test_markup_of_publishers_terminals_and_emoji_makes_no_words(corpus_of):
    text = '<jats:p><scp>S</scp>lovenia <jats:inline-graphic xlink:href="a1.png"/></jats:p>'
    text += " \x1b[32mion\x1b[0m ❤\ufe0f\ufe0f"
    assert corpus_of([text]).words == ["slovenia", "ion"]


def test_an_older_survey_export_has_no_document_of_questions(save):
    path = save("a.csv", "V1,V8,Q2\nResponseID,StartDate,Say what you saw.\nR_1,2020,ion\n")
    assert read(path, text_column=["Q2"]) == [("1", "ion")]
