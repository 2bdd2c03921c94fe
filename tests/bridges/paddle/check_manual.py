"""check_manual.py PROGRAM PAGE: the page must show all that the program prints, and no more."""

import subprocess
import sys
from pathlib import Path

printed = subprocess.check_output([sys.argv[1]], text=True)
if f"```text\n{printed}```" not in Path(sys.argv[2]).read_text():
    sys.exit(f"{sys.argv[2]} does not show:\n{printed}")
