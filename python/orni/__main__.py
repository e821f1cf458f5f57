"""`python -m orni` is the `orni` command."""

import sys

from _orni import main

if __name__ == "__main__":
    sys.exit(main())
