"""The texts that a record holds, each with its language."""

import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.records import Kind, kind_of, require_text_column


def are_instructions(records: pa.Table) -> bool:
    return kind_of(records.column_names) is Kind.INSTRUCTION


def prompts(instructions: pa.Table) -> pa.ChunkedArray:
    """What the user says: the instruction, a space and the inputs, as one would type them."""
    instruction, inputs = _strings(instructions, "instruction"), _strings(instructions, "inputs")
    has_both = pc.and_(pc.not_equal(instruction, ""), pc.not_equal(inputs, ""))
    return pc.binary_join_element_wise(instruction, inputs, pc.if_else(has_both, " ", ""))


def modelled_texts(records: pa.Table) -> pa.Table:
    """The `text` and `lang` that a model predicts: documents, both sides of pairs, or targets."""
    if are_instructions(records):
        return _texts(_strings(records, "targets"), _languages(records, "tgt_lang"))
    if kind_of(records.column_names) is Kind.PAIR:
        sides = [
            _texts(_strings(records, side), _languages(records, f"{side}_lang"))
            for side in ("src", "tgt")
        ]
        return pa.concat_tables(sides)
    require_text_column(records.column_names)
    return _texts(_strings(records, "text"), _languages(records, "lang"))


def modelled_sources(records: pa.Table) -> pa.ChunkedArray:
    """The `source` of each row of `modelled_texts`, where all second sides follow all first."""
    sides = 2 if kind_of(records.column_names) is Kind.PAIR else 1
    return pa.chunked_array(records["source"].chunks * sides, records["source"].type)


def all_texts(records: pa.Table) -> pa.Table:
    """The `text` and `lang` that a model reads, which for instructions includes the prompts."""
    if not are_instructions(records):
        return modelled_texts(records)
    asked = _texts(prompts(records), _languages(records, "src_lang"))
    return pa.concat_tables([asked, modelled_texts(records)])


def _texts(texts: pa.ChunkedArray, languages: pa.ChunkedArray) -> pa.Table:
    return pa.table({"text": texts, "lang": languages})


def _strings(records: pa.Table, column: str) -> pa.ChunkedArray:
    return records[column].cast(pa.string()).fill_null("")


def _languages(records: pa.Table, preferred: str) -> pa.ChunkedArray:
    stated = [
        records[name].cast(pa.string())
        for name in (preferred, "lang")
        if name in records.column_names
    ]
    return pc.coalesce(*stated, pa.chunked_array([pa.repeat("und", len(records))]))
