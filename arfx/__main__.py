import os
import sys

if __name__ == "__main__":
    # `python -m` would import any numpy.py that lies in the current folder.
    if not sys.flags.safe_path and sys.path[0] == os.getcwd():  # noqa: PTH109 (nothing is imported yet)
        del sys.path[0]

    from arfx.cli.main import main

    main(prog_name="arfx")
