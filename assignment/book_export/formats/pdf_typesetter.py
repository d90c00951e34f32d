"""A script that runs Typst: FOLDER OUTPUT FONT_FOLDER..., with the code on standard input.

It is a process of its own because Typst cannot be interrupted, and keeps gigabytes after a long book.
"""

import sys
from pathlib import Path
from typing import cast

import typst

if __name__ == "__main__":
    folder, output, *font_folders = sys.argv[1:]
    try:
        compiler = typst.Compiler(root=folder, font_paths=font_folders)
        Path(output).write_bytes(cast(bytes, compiler.compile(sys.stdin.buffer.read())))
    except typst.TypstError as error:
        sys.exit(error.message)
