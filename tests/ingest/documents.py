"""Small formatted documents, made from nothing."""

import zlib
from email.message import EmailMessage

from tests.ingest.test_text_formats import zipped

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def pdf(*pages, stream=None):
    """Each page is a list of lines. `stream` replaces what the pages draw."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>".encode(),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for lines in pages:
        drawn = f"BT /F 10 Tf 12 TL 50 780 Td {' '.join(f'({line}) Tj T*' for line in lines)} ET"
        packed = stream or zlib.compress(drawn.encode("cp1252"))
        page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>"
        objects.append(page % (len(objects) + 2))
        objects.append(b"<</Length %d/Filter/FlateDecode>>stream\n%s\nendstream" % (len(packed), packed))
    data, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    return data + table + b"trailer<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (len(objects) + 1, len(data))


def docx(body, **parts):
    parts = {"document": f"<w:body>{body}</w:body>"} | parts
    return zipped({f"word/{name}.xml": f'<w:{name} xmlns:w="{WORD}">{xml}</w:{name}>' for name, xml in parts.items()})


def paragraph(*runs):
    return f"<w:p>{''.join(f'<w:r><w:t>{run}</w:t></w:r>' for run in runs)}</w:p>"


def mail(subject, text, *, html=None, attached=None, **encoding):
    message = EmailMessage()
    message["From"], message["Subject"], message["Date"] = "a@example.org", subject, "Wed, 01 Jan 2020 10:00:00 +0100"
    message.set_content(text, **encoding)
    if html:
        message.add_alternative(html, subtype="html")
    if attached:
        message.add_attachment(attached, filename="a.txt")
    return message
