"""From a `Table` to a design matrix, and to the model that each criterion selects."""
