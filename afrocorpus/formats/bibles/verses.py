"""What the Bible readers share: gathering verse text, and turning it into records."""

import pyarrow as pa
import pyarrow.compute as pc

MOST_BIBLE_BYTES = 128 << 20


def tidy(texts: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """No pilcrows, and one space for each run of spaces and line breaks."""
    untidy = r"[ \t\n\r¶]{2,}|[\t\n\r¶]"
    return pc.utf8_trim_whitespace(pc.replace_substring_regex(texts, untidy, " "))
