"""Word and OpenDocument text: the body, with its tables, text boxes and notes, and with tracked changes accepted."""

from lda_cluster.errors import InputError
from lda_cluster.ingest.batch import FileText
from lda_cluster.ingest.formats.markup import TextCollector
from lda_cluster.ingest.limits import RECORD_LIMIT, TOO_LONG
from lda_cluster.ingest.source import Source
from lda_cluster.ingest.unpacking import seekable

WORD_BODIES = ("word/document.xml", "word/document2.xml")  # Word for the web writes the second
WORD_NOTES = ("word/footnotes.xml", "word/endnotes.xml")
OPEN_BODY = "content.xml"
# `Fallback` repeats a text box for old readers.
HIDDEN = {"Fallback", "moveFrom", "tracked-changes", "annotation", "note-citation"}
SEPARATORS = dict.fromkeys(("p", "h", "br", "cr", "line-break"), "\n") | {"tab": " ", "s": " ", "noBreakHyphen": " "}


def read_document(source: Source) -> FileText | None:
    from zipfile import ZipFile

    from lxml import etree

    with seekable(source) as file:
        try:
            archive = ZipFile(file)
            names = [name for name in (*WORD_BODIES, OPEN_BODY, *WORD_NOTES) if name in archive.namelist()]
            if not set(names) - set(WORD_NOTES):
                raise source.error(None, "this is not a Word or OpenDocument text")
            if sum(archive.getinfo(name).file_size for name in names) > RECORD_LIMIT:
                raise source.error(None, f"unpacked, {TOO_LONG}")
            texts = []
            for name in names:
                collector = TextCollector(
                    lambda tag, _: tag in HIDDEN,
                    lambda tag: SEPARATORS.get(tag, ""),
                    () if name == OPEN_BODY else {"t"},
                )
                with archive.open(name) as part:
                    texts.append(etree.fromstring(part.read(RECORD_LIMIT), etree.XMLParser(target=collector)))
        except InputError:
            raise
        except Exception as error:  # from zipfile, zlib or lxml
            problem = f"cannot read this document ({error}). Is it cut short, or does it have a password?"
            raise source.failure(error, None, problem) from error
    text = "\n".join(filter(None, texts))
    return (text, {}) if text else None
