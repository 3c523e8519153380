"""PubMed XML, MEDLINE, RIS and Web of Science."""

import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lda_cluster.errors import InputError
from lda_cluster.ingest.formats import pubmed as pubmed_format
from tests.ingest.test_text_formats import batches


def article(pmid, *sections, title=""):
    abstract = "".join(f'<AbstractText Label="RESULTS">{section}</AbstractText>' for section in sections)
    return f"""<PubmedArticle><MedlineCitation><PMID Version="1">{pmid}</PMID><Article>
    <Journal><JournalIssue><PubDate><MedlineDate>1998 Dec-1999 Jan</MedlineDate></PubDate></JournalIssue>
    <Title>Mycoses</Title></Journal><ArticleTitle>{title}</ArticleTitle>
    <Abstract>{abstract}<CopyrightInformation>Publisher</CopyrightInformation></Abstract></Article>
    <CommentsCorrectionsList><CommentsCorrections><PMID>999</PMID></CommentsCorrections></CommentsCorrectionsList>
    </MedlineCitation></PubmedArticle>"""


def pubmed(*records, deleted=(), doctype=""):
    deletions = f"<DeleteCitation>{''.join(f'<PMID>{pmid}</PMID>' for pmid in deleted)}</DeleteCitation>"
    return f'<?xml version="1.0"?>\n{doctype}<PubmedArticleSet>{"".join(records)}{deletions}</PubmedArticleSet>'


def test_text_is_not_cut_at_markup(corpus_of, save):
    sections = "Raised CO<sub>2</sub> slowed <i>Candida</i> growth", "Spores survived"
    found = corpus_of(save("a.xml", pubmed(article(5, *sections, title="<i>Yeast</i> cells"))))
    assert found.words == ["yeast", "cells", "raised", "co2", "slowed", "candida", "growth", "spores", "survived"]
    assert (found.ids, found.columns) == (["5"], [{"year": "1998", "journal": "Mycoses", "title": "Yeast cells"}])


def test_books(corpus_of, save):
    book = """<PubmedBookArticle><BookDocument><PMID>8</PMID><Book><BookTitle>Genes</BookTitle>
    <PubDate><Year>1993</Year></PubDate></Book>{}<Abstract><AbstractText>Ataxia</AbstractText></Abstract>
    </BookDocument></PubmedBookArticle>"""
    chapter = book.format("<ArticleTitle>Tremor</ArticleTitle>").replace(">8<", ">9<")
    found = corpus_of(save("a.xml", pubmed(book.format(""), chapter)))
    assert found.bags == [{"genes": 1, "ataxia": 1}, {"tremor": 1, "ataxia": 1}]
    assert found.columns[1] == {"year": "1993", "journal": "Genes", "title": "Tremor"}


def test_updates_revise_and_delete(corpus_of, save):
    baseline = save("base.xml", pubmed(article(1, "ion"), article(2, "gate"), article(3, "bone")))
    update = pubmed(article(2, "graft"), deleted=[3, 77])
    for updates in 1, 2:
        found = corpus_of([baseline, *(save("update.xml", update) for _ in range(updates))])
        assert (found.keys, found.ids, found.bags) == ([0, 1], ["1", "2"], [{"ion": 1}, {"graft": 1}])
        assert (found.words, found.account.deleted) == (["ion", "graft"], 1)
    restored = corpus_of([baseline, save("update.xml", update), save("later.xml", pubmed(article(3, "skin")))])
    assert restored.bags[2] == {"skin": 1}


def test_outside_entities_are_never_loaded(corpus_of, refusal, save):
    secret, definitions = save("secret.txt", "password"), save("outside.dtd", "<not a DTD")
    doctype = f'<!DOCTYPE PubmedArticleSet [<!ENTITY x SYSTEM "{secret.as_uri()}">]>'
    assert "password" not in refusal(save("a.xml", pubmed(article(1, "ion &x;"), doctype=doctype)))
    doctype = f'<!DOCTYPE PubmedArticleSet SYSTEM "{definitions.as_uri()}">'
    assert corpus_of(save("a.xml", pubmed(article(1, "ion"), doctype=doctype))).words == ["ion"]


def test_xml_limits(refusal, save):
    entities = "".join(f'<!ENTITY e{level} "{f"&e{level - 1};" * 10}">' for level in range(1, 10))
    doctype = f'<!DOCTYPE PubmedArticleSet [<!ENTITY e0 "ion ">{entities}]>'
    assert "a.xml" in refusal(save("a.xml", pubmed(article(1, "&e9;"), doctype=doctype)))
    assert "depth" in refusal(save("a.xml", pubmed(article(1, "<i>" * 5000 + "</i>" * 5000))))


TAGGED = {
    "medline": ("", "PMID- {id}\nDP  - 2002 Sep\nTI  - Ion\nAB  - {text}\nAD  - Some\n      where\nJT  - Cell\n\n", 6),
    "ris": (
        "Provider: x\n\n",
        "TY  - JOUR\nT1  - Ion\nAN  - {id}\nPY  - 2002/09//\nJO  - Cell\nAB  - {text}\nER  -\n",
        0,
    ),
    "wos": ("FN Web of Science\nVR 1.0\n", "PT J\nTI Ion\nSO Cell\nAB {text}\nPY 2002\nUT {id}\nER\n\n", 3),
}


@pytest.mark.parametrize("name", TAGGED)
@given(texts=st.lists(st.lists(st.sampled_from(["gate", "ER", "PT", "é", "x-"]), min_size=1).map(" ".join), min_size=1))
def test_any_tagged_records_come_back(save, name, texts):
    start, record, indent = TAGGED[name]
    texts = texts if indent else [text.lower() for text in texts]
    wrapped = [f"\n{' ' * indent}".join(textwrap.wrap(text, 12, break_on_hyphens=False)) for text in texts]
    content = start + "".join(record.format(id=f"0{number}", text=text) for number, text in enumerate(wrapped))
    (batch,) = batches(save("export.txt", content.replace("\n", "\r\n").encode("utf-8-sig")))
    assert batch.texts == [f"Ion\n{text}" for text in texts]
    assert batch.ids == [f"0{number}" for number in range(len(texts))]
    assert (set(batch.columns["year"]), set(batch.columns["journal"])) == ({"2002"}, {"Cell"})


def test_tags_can_be_chosen(corpus_of, refusal, save):
    path = save("a.nbib", "PMID- 1\nTI  - Ion\nMH  - Bone\nMH  - Skin\n")
    assert corpus_of(path, text_column="mh").words == ["bone", "skin"]
    assert "XX" in refusal(path, text_column="XX")


def test_ris_tags_as_editors_leave_them(corpus_of, save):
    assert corpus_of(save("a.txt", "TY - JOUR\nTI  \u2013 Ion\nAB\u00a0 - gate\nER -\n")).words == ["ion", "gate"]


ENDINGS = ["", "<Abstract><AbstractText>gate</AbstractText></Abstract>", "<Abstract/>", "<AuthorList>\n</AuthorList>"]
OTHERS = ["", "<OtherAbstract><AbstractText>bone</AbstractText></OtherAbstract>", "<!-- </Abstract> -->"]


@given(
    st.lists(st.tuples(st.sampled_from(ENDINGS), st.sampled_from(OTHERS), st.sampled_from(["", ' a="1"'])), min_size=1)
)
def test_skipping_authors_and_references_changes_nothing(save, shapes):
    records = [
        f"<PubmedArticle{attribute}><MedlineCitation><PMID>{pmid}</PMID><Article><Journal><Title>Cell</Title></Journal>\n"
        f"<ArticleTitle>Ion</ArticleTitle>{ending}</Article>\n{other}</MedlineCitation></PubmedArticle>"
        for pmid, (ending, other, attribute) in enumerate(shapes)
    ]
    content = pubmed(*records, deleted=[1])
    shortened = batches(path := save("a.xml", content))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pubmed_format, "_shortened", bytes)
        assert batches(path) == shortened
    with pytest.raises(InputError, match=f"line {content.count(chr(10)) + 1}:"):
        batches(save("a.xml", content + "<"))
