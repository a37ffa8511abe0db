"""Code and text that several lessons use."""

from risklab.text import Text


def get_shared_text(text: Text) -> Text:
    """Return this package's catalogue in the language of `text`."""
    return Text(text.lang, "lessons.shared")
