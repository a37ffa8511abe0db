"""The questions, one module for each section of the sheet."""
