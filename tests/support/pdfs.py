"""Reading PDF files with Poppler."""

import subprocess
from xml.etree import ElementTree

from tests.support.browsers import require_program


def list_pdf_pages(pdf):
    """Return the width, in points, and the words of each page. A word is `(text, right edge)`."""
    command = [require_program("pdftotext"), "-bbox", "-", "-"]
    output = subprocess.run(command, input=pdf, capture_output=True, check=True).stdout
    printable = bytes(byte for byte in output if byte >= 32)  # some math glyphs map to controls
    return [
        (float(page.get("width")), [(word.text or "", float(word.get("xMax"))) for word in page])
        for page in ElementTree.fromstring(printable).iterfind(".//{*}page")
    ]
