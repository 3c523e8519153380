"""Runs in a helper, within limits: a small PDF can ask for any amount of memory and time."""

from contextlib import closing


def page_texts(data: bytes, most_characters: int) -> list[str]:
    """It stops after the page that passes the limit."""
    import pypdfium2

    texts: list[str] = []
    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            for page in document:
                with closing(page):
                    texts.append(page.get_textpage().get_text_range())
                if (most_characters := most_characters - len(texts[-1])) < 0:
                    break
    except pypdfium2.PdfiumError as error:
        raise ValueError(str(error).rstrip(".")) from None
    return texts
