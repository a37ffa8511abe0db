"""Three public data sets. `LICENSES.md` in this directory holds their credits and licences."""

from importlib.resources import files

from risklab.data.parsing.reading import read_table
from risklab.data.parsing.table import Table

SAMPLES = {"credit": "Balance", "diabetes": "progression", "longley": "TOTEMP"}  # with responses


def read_sample_bytes(name: str) -> bytes:
    if name not in SAMPLES:
        raise ValueError(f"name must be one of {', '.join(SAMPLES)}; got {name!r}")
    return (files(__name__) / f"{name}.csv").read_bytes()


def load_sample(name: str) -> Table:
    """One of `SAMPLES`, read as any other file is."""
    return read_table(read_sample_bytes(name), f"{name}.csv")
