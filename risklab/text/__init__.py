"""The message catalogue, number formatting, and Markdown with mathematics."""

from risklab.text.catalogue import LANGUAGES, Message, Text, load_entries
from risklab.text.numbers import format_number

__all__ = ["LANGUAGES", "Message", "Text", "format_number", "load_entries"]
