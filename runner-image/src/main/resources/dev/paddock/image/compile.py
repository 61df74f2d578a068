"""Compiles Python sources for an image.

The argument is a JSON file of [source on disk, path in the image]. The working folder gets 0.pyc, 1.pyc and so on, and
the interpreter's cache tag. An output is never checked against its source, so the image's file times don't matter.
"""

import json
import py_compile
import sys

with open(sys.argv[1], encoding="utf-8") as jobs:
    for number, (source, shown_as) in enumerate(json.load(jobs)):
        # A file that this version can't compile gets no output, and fails on import as it would anywhere.
        py_compile.compile(source, f"{number}.pyc", shown_as, quiet=2, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
with open("tag", "w", encoding="utf-8") as tag:
    tag.write(sys.implementation.cache_tag)
