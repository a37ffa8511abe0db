"""Sizes past which data is refused. They bound the time and memory of one analysis."""

MEGABYTES = 64  # of a file or an unpacked workbook; admits 100,000 × 30 at full precision
BYTES = MEGABYTES * 2**20
ROWS = 2_000_000
FILE_COLUMNS = 5_000
DESIGN_COLUMNS = 2_000
CELLS = 20_000_000  # of a file, and of the design after text columns become dummies
