"""From a file's bytes to its text, whatever program saved it."""

import codecs
import gzip
import io
import re
import zlib

from semie.errors import SemieError

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_BYTE_ORDER_MARKS = [
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    ((codecs.BOM_UTF8,), "utf-8"),
]
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def decode(data: bytes, name: str, max_megabytes: int) -> str:
    """Unpack gzip, then read UTF-8, UTF-16, UTF-32 or Windows-1252. Every kind of line break becomes "\\n"."""
    limit = max_megabytes * 1_000_000
    if data.startswith(b"\x1f\x8b") and len(data) <= limit:
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
        except (OSError, EOFError, zlib.error):
            raise SemieError(f"{name} is a damaged gzip file") from None
    if len(data) > limit:
        raise SemieError(f"{name} is over the limit of {max_megabytes} MB")
    if data.startswith(_WORKBOOKS):
        raise SemieError(f"{name} is a workbook or a zip file; save the table as CSV")
    try:
        text = data.decode(_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise SemieError(f"{name}, line {line}: not valid {error.encoding} text; save the file as UTF-8") from None
    if "\0" in text:
        raise SemieError(f"{name} is not a text file; save the table as CSV or JSON Lines")
    text = re.sub("\r\r?\n?", lambda match: "\n\n" if match[0] == "\r\r" else "\n", text)
    # Files joined end to end keep a byte-order mark each, and DOS programs end theirs with Ctrl-Z.
    return text.lstrip("\ufeff").replace("\n\ufeff", "\n").removesuffix("\x1a")


def _encoding(data: bytes) -> str:
    for marks, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(marks):
            return encoding
    even, odd = data[0:400:2].count(0), data[1:400:2].count(0)
    if abs(even - odd) > len(data[:400]) / 4:  # Latin letters in UTF-16 have a zero in every other byte
        return "utf-16-be" if even > odd else "utf-16-le"
    # Windows-1252 text is almost never valid UTF-8 beyond ASCII. A mix of the two is damage, and gets a message.
    if data.isascii() or not data.decode("utf-8", "ignore").isascii():
        return "utf-8"
    return "cp1252"
