"""From the bytes of a file, or a DataFrame, to a `Table` of named and typed columns."""
