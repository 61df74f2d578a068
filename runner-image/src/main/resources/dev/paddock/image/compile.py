"""Compiles Python sources for an image.

The argument is a JSON file of [source on disk, path in the image, output on disk]. Prints the interpreter's cache tag.
The output is never checked against its source again, so it stays valid whatever times the image's files carry.
"""

import json
import py_compile
import sys

with open(sys.argv[1], encoding="utf-8") as jobs:
    for source, shown_as, output in json.load(jobs):
        # A file that this version can't compile gets no output, and fails on import as it would anywhere.
        py_compile.compile(source, output, shown_as, quiet=2, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
print(sys.implementation.cache_tag)
