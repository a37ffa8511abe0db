import os
import sys

if __name__ == "__main__":
    # `python -m` searches the working directory first, so a `random.py` there would be executed.
    # If risklab itself was found there, it is a checkout: search it after the standard library.
    if not sys.flags.safe_path:
        working_directory = sys.path.pop(0)
        if working_directory == os.path.dirname(os.path.dirname(__file__)):  # noqa: PTH120
            sys.path.append(working_directory)

    from risklab.cli import main

    sys.exit(main())
