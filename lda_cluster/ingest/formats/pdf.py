"""PDF: the text of all pages."""

from lda_cluster.helper import HelperEndedError, limited
from lda_cluster.ingest.batch import FileText
from lda_cluster.ingest.formats.pdf_loader import page_texts
from lda_cluster.ingest.limits import PDF_BYTES, PDF_MEMORY, PDF_SECONDS, RECORD_LIMIT, TOO_LONG
from lda_cluster.ingest.source import Source
from lda_cluster.ingest.tuning import PDF_COPIES

END_BYTES = 4096  # the mark of the end lies within these. Without it, the library would read what pages are left
# The library marks a hyphen at the end of a line, and drops the line break.
REPLACED = str.maketrans({"\r": "", "\x02": "-\n", "\ufffe": "-\n"})


def read_document(source: Source) -> FileText | None:
    data = source.whole(PDF_BYTES)
    if b"%%EOF" not in data.rstrip(b"\0")[-END_BYTES:]:
        raise source.error(None, "this PDF is cut short, or is not a PDF. Copy or download it again")
    try:
        limits = PDF_MEMORY + PDF_COPIES * len(data), PDF_SECONDS
        pages = source.findings.helper.call(limited, *limits, page_texts, data, RECORD_LIMIT)
    except HelperEndedError as error:
        problem = (
            f"this PDF is damaged, or over the limit of {PDF_SECONDS} seconds or {PDF_MEMORY >> 20:,} MB of memory"
        )
        raise source.error(None, f"{problem} ({error})") from error
    except ValueError as error:
        raise source.error(None, f"cannot read this PDF ({error})") from error
    if sum(map(len, pages)) > RECORD_LIMIT:
        raise source.error(None, TOO_LONG)
    text = "\n".join(pages).translate(REPLACED)
    return (text, {}) if any(map(str.isalpha, text)) else None
