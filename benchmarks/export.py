"""The export's time and size. `benchmarks.drag --site DIRECTORY` then times its pages.

python -m benchmarks.export DIRECTORY
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    output_directory = parser.parse_args().directory
    start_time = time.perf_counter()
    subprocess.run([sys.executable, "-m", "risklab", "export", output_directory], check=True)
    seconds = time.perf_counter() - start_time
    sizes = [path.stat().st_size for path in output_directory.rglob("*") if path.is_file()]
    print(f"{seconds:.0f} s; {sum(sizes) / 1e6:.1f} MB in {len(sizes)} files")
