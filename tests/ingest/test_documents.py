"""Files that are each one document, and mailboxes."""

import mailbox
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lda_cluster.ingest import source
from lda_cluster.ingest.formats import pdf as pdf_format
from tests.ingest.documents import docx, mail, paragraph, pdf
from tests.ingest.test_files import write
from tests.ingest.test_text_formats import read, zipped

OPEN_DOCUMENT = """<o:document-content xmlns:o="urn:o" xmlns:t="urn:t"><o:body><t:tracked-changes><t:p>old</t:p>
</t:tracked-changes><t:h>Ion</t:h><t:p>ga<t:span>te</t:span><t:s/>café</t:p></o:body></o:document-content>"""
PAGE = """<!DOCTYPE html><title>Ion</title><style>p {margin: 0}</style><script>var menu</script><!-- note -->
<div hidden>old</div><p>ga<b>te</b></p><p>caf&eacute;<br></p>"""
DOCUMENTS = {
    "a.pdf": pdf(["Ion ga-", "te"], ["café"]),
    "a pdf without its suffix": pdf(["Ion gate café"]),
    "a.docx": docx(
        f"{paragraph('Ion')}<w:tbl><w:tr><w:tc>{paragraph('ga', 'te')}</w:tc></w:tr></w:tbl>"
        "<w:del><w:r><w:delText>old</w:delText></w:r></w:del><w:instrText>HYPERLINK</w:instrText>",
        footnotes=paragraph("café"),
    ),
    "a.odt": zipped({"content.xml": OPEN_DOCUMENT}),
    "a.html": PAGE,
    "a page": PAGE,
    "deep.html": "<div>" * 5000 + "Ion gate" + "</div>" * 5000 + "<p>café",
    "windows.htm": PAGE.replace("&eacute;", "é").encode("cp1252"),
    "base64.eml": bytes(mail("Ion", "gate café", cte="base64", attached="bone")),
    "quoted.eml": bytes(mail("Ion", "gate café", cte="quoted-printable", charset="latin-1", html="<p>gate</p>")),
    "html.eml": bytes(mail("Ion", "", html="<style>p {}</style><p>gate café</p>")),
    "subject.eml": bytes(mail("Ion gate café", "")),
    "old mac.eml": "Subject: Ion\rContent-Transfer-Encoding: quoted-printable\r\rga= \rte caf=C3=A9",
    "damaged.eml": b"Subject: Ion\nContent-Type: text/plain; charset=utf-8\n\ngate \xff caf\xc3\xa9",
    "mislabelled.eml": b"Subject: Ion\nContent-Type: text/plain; charset=iso-8859-1\n\n\x93gate\x94 caf\xe9",
    "undeclared.eml": "Subject: Ion\n\ngate café",
    "raw subject.eml": "Subject: Ion gate café\nContent-Type: text/plain; charset=latin-1\n\n".encode("latin-1"),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_only_the_text_is_read(corpus_of, save, name):
    path = save(name, DOCUMENTS[name])
    for given_as in path, path.parent:
        found = corpus_of(given_as)
        assert (found.ids, found.bags) == ([name], [{"ion": 1, "gate": 1, "café": 1}])


def test_a_scan_is_named_and_not_counted(corpus_of, refusal, save):
    scan = save("scan.pdf", pdf([]))
    assert f"Left out: {scan} (no text" in refusal(scan)
    scan.with_name("paper.pdf").write_bytes(pdf(["Ion"]))
    account = corpus_of(scan.parent).account
    assert (account.files, account.documents, account.left_out) == (1, 1, {"no text, as in a scan": [str(scan)]})


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", pdf(["Ion"], ["gate"])[:-200], "cut short"),
        ("a.pdf", b"%PDF-1.4\n%%EOF", "cannot read this PDF"),
        ("a.docx", docx(paragraph("Ion"))[:-30], "cut short"),
        ("a.docx", docx("<w:p>"), "cannot read this document"),
        ("a.docx", zipped({"xl/workbook.xml": ""}), "not a Word"),
        ("a.docx", docx(" " * (65 << 20)), "limit of 64 MB"),
        ("a.html", "<p>" * 2_000_001, "limit of 1,000,000 elements"),
        ("a.eml", "Subject: x" + "\nContent-Type: text/plain" * 10_001, "limit of 10,000 parts"),
        ("a.eml", "Content-Type: message/rfc822\n\n" * 5000, "nested too deeply"),
        ("a.mbox", "Subject: Ion\n\ngate", "a mailbox should start"),
        ("a.doc", b"\xd0\xcf\x11\xe0\0", "Save it as .docx"),
        ("a.txt", "{\\rtf1 Ion}", "RTF"),
        ("a.sgm", "<STORY>Ion</STORY>", "SGML"),
        ("a.mallet", b"\xac\xed\0\5sr", "MALLET's binary"),
        ("a.xls", "<html><table><tr><td>Ion", "web page"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_file_that_cannot_be_read_is_named(refusal, save, name, content, cause):
    path = save(name, content)
    path.with_name("0.txt").write_text("bone")
    message = refusal(path.parent)
    assert message.startswith(str(path)) and cause in message


def test_a_pdf_that_asks_for_too_much_memory(refusal, save, monkeypatch):
    monkeypatch.setattr(pdf_format, "PDF_MEMORY", 100 << 20)
    bomb = pdf([], stream=zlib.compress(b" " * (200 << 20), 1))
    assert "over the limit of 30 seconds or 100 MB" in refusal(save("a.pdf", bomb))


def test_a_pdf_that_asks_for_too_much_time(refusal, save, monkeypatch):
    monkeypatch.setattr(pdf_format, "PDF_SECONDS", 0)
    endless = pdf(*[[]] * 200, stream=zlib.compress(b"q Q " * 2_000_000))
    assert "CPU time limit" in refusal(save("a.pdf", endless))


BODIES = st.lists(st.sampled_from(["ion", "From here on", "From a 10:30 call", "café", "To: you", ""]), min_size=1)


@given(st.lists(BODIES.map("\n".join), min_size=1, max_size=4), st.sampled_from([7, 1 << 16]))
def test_any_mailbox_comes_back(scratch, bodies, piece):
    box = mailbox.mbox(path := scratch() / "Inbox")
    for body in bodies:
        box.add(mail("Gate", body))
    box.close()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "BATCH_BYTES", piece)
        patch.setattr(source, "HEAD_BYTES", 100)
        texts = [text.replace(">From", "From") for _, text in read(path)]
    assert texts == [f"Gate\n{body.strip()}".strip() for body in bodies]


def test_mail_keeps_its_date_and_id(corpus_of, save):
    message = mail("Ion", "gate\nFrom the 10:30 train\nTo: gate")
    message["Message-ID"] = "<7@example.org>"
    found = corpus_of(save("a.mbox", b"From - Wed Jan 01 10:00:00 2020\n" + bytes(message)))
    assert (found.ids, found.columns) == (["7@example.org"], [{"title": "Ion", "date": "2020-01-01T10:00:00+01:00"}])
    assert found.words == ["ion", "gate", "train"]


@pytest.mark.parametrize(
    "letter",
    [
        "Dear all,\n\nExample Lab, Box 1, Sampletown, AB, Canada, A1A 1A1\n",
        "Sampletown, AB, Canada\nIon, gate, bone\n",
        "Times 10:30 11:45\nion\n",
        "1\tnote\tthe ion gate opens at night\n",
    ],
)
def test_a_plain_file_in_a_folder_is_one_document(corpus_of, save, letter):
    found = corpus_of(save("101", letter).parent)
    assert (found.ids, found.excerpts) == (["101"], [letter.rstrip()])


def test_a_saved_pages_parts_are_left_out(corpus_of, tmp_path):
    write(tmp_path, {"a.html": "<p>ion", "a_files/menu.js": "var x", "b.PNG": "\0\0", "my_files/c.txt": "gate"})
    found = corpus_of(tmp_path)
    assert found.words == ["ion", "gate"]
    assert sorted(map(len, found.account.left_out.values())) == [1, 1]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("tempera-\nture and distribu-\n  tion", "temperature distribution"),
        ("double-\nblind or double-blind", "double blind"),
        ("anti-\nAmerican IL-\nsix", "anti american il"),
    ],
)
def test_hyphens_at_line_ends(corpus_of, text, words):
    assert corpus_of([text]).words == words.split()


@pytest.mark.parametrize("name", ["a.doc", "a.msg"])
def test_plain_text_is_read_under_any_name(corpus_of, save, name):
    assert corpus_of(save(name, "ion gate").parent).words == ["ion", "gate"]
    assert len(read(save("a.txt", "<html>ion</html>\n<html>gate</html>"))) == 2
