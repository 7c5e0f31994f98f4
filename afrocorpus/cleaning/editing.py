"""Running edits over records until they have nothing more to change."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.cleaning.labels import has_tokens, is_list, with_items, with_moved_offsets
from afrocorpus.cleaning.masks import TOKEN_BREAK, are_phones
from afrocorpus.cleaning.rewriting import changed_where, differing, flags, matching
from afrocorpus.cleaning.rules import Edit, Flags, Group
from afrocorpus.cleaning.settings import Settings
from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import (
    Kind,
    by_language,
    flat,
    kind_of,
    language_column,
    text_columns,
    with_columns,
)
from afrocorpus.errors import InputError
from afrocorpus.languages import Profiles
from afrocorpus.text.normalization import to_nfc

_MOST_ROUNDS = 20
_ALSO_PROSE = ("title", "headline", "context")
# Records are joined by these, and they hold nothing that a person typed.
_KEYS = {
    "id", "parent_id", "doc_id", "tgt_doc_id", "duplicate_of", "lang", "src_lang", "tgt_lang",
    "split", "ref", "printed_ref", "reason",
}  # fmt: skip
# A column whose name says what its numbers are, by rule: its pattern and its mask.
_TELLING_NAMES = {
    "phones": (r"(^|[\W_])(tele?|cell|mobile|msisdn|simu)($|[\W_]|n)|phone(?![mt])", "[PHONE]"),
    "id_numbers": (r"national.?id|(^|[\W_])(id.?(no|number)|nin|bvn)($|[\W_])|passport", "[ID]"),
    "accounts": (r"account.?(no|num)|paybill|till.?(no|num)|iban", "[ACCOUNT]"),
    "cards": (r"card.?(no|num)", "[CARD]"),
}
_ANY_NUMBER = r"^[A-Z]{0,2}\PL*(?:\pN\PL*){5}(?:[eE]\+\d+)?$"
# The people of a chat that was saved as a table. A cell may be a name, an id or a phone number.
_PARTIES = (
    r"(^|[\W_])(sender|from|to|recipient|contact|author|user|participant|speaker|name|number|"
    r"whats.?app|wa|jid|mtumaji|exp[eé]diteur|remetente)($|[\W_]|id|n[aou])"
)
_IDENTIFIERS = r"(?i:(^|[\W_])id)$|[a-z]Id$"


def edited(batch: Batch, settings: Settings, profiles: Profiles, stripping: bool = False) -> Batch:
    """Repair the text and mask each column. With `stripping`, EthioMT's rules run too."""
    kind = kind_of(batch.records.column_names) or Kind.DOCUMENT
    doing = [group for group in Group if stripping or group is not Group.STRIPS]
    editor = _Editor(batch.records, settings.edits(kind, *doing), profiles)
    records = editor.edited()
    for name, touched in editor.touched.items():
        batch = batch.with_change(name, touched.sum())
    return batch.with_records(records)


def with_masked_rejections(batch: Batch, settings: Settings, profiles: Profiles) -> Batch:
    """What a reader rejected has been through no stage, and is written out all the same."""
    masks = settings.edits(Kind.DOCUMENT, Group.MASKS)
    rejected = tuple(
        _Editor(table, masks, profiles).edited() for table in filter(len, batch.rejected)
    )
    return replace(batch, rejected=rejected)


class _Editor:
    """`touched` says which records each edit changed."""

    def __init__(self, records: pa.Table, edits: list[Edit], profiles: Profiles) -> None:
        self._records, self._edits, self._profiles = records, edits, profiles
        self._masks, self._repairs = (
            [e for e in edits if e.group is group] for group in (Group.MASKS, Group.REPAIRS)
        )
        self._rows = np.arange(len(records))
        self.touched: dict[str, Flags] = defaultdict(lambda: np.zeros(len(records), bool))

    def edited(self) -> pa.Table:
        records, columns = self._records, {}
        own = text_columns(records.column_names)
        for name in records.column_names:
            column = flat(records[name])
            if name in own:
                columns[name] = self._settled(column, self._rows, self._edits, name)
            elif name == "tokens" and has_tokens(records):
                columns[name] = self._tokens(column)
            elif (
                name in _ALSO_PROSE
                and pa.types.is_string(column.type)
                and "lang" in records.column_names
            ):
                columns[name] = self._settled(column, self._rows, self._repairs + self._masks)
            elif name not in _KEYS and self._masks:
                columns[name] = self._masked(column, self._rows, name)
        if has_tokens(records) and "text" in own:
            old, new = (pc.binary_join(flat(table["tokens"]), " ") for table in (records, columns))
            were_equal = flags(pc.equal(old, flat(records["text"])))
            columns["text"] = pc.if_else(were_equal, new, columns["text"])
        return with_moved_offsets(records, with_columns(records, **columns))

    def _tokens(self, tokens: pa.Array) -> pa.Array:
        """Tokens change but never go, so each tag keeps its own."""
        if strips := [rule.name for rule in self._edits if rule.group is Group.STRIPS]:
            raise InputError(f"{strips[0]} would remove tokens that have tags. Leave it out.")
        words, owners = tokens.flatten(), pc.list_parent_indices(tokens).to_numpy()
        repaired = self._settled(words, owners, self._repairs)
        tokens = with_items(tokens, pc.if_else(pc.equal(repaired, ""), words, repaired))
        joined = pc.binary_join(tokens, TOKEN_BREAK)
        masked = self._settled(joined, self._rows, self._masks)
        split = pc.split_pattern(masked, TOKEN_BREAK).cast(tokens.type)
        usable = differing(joined, masked) & flags(
            pc.equal(*map(pc.list_value_length, (split, tokens)))
        )
        return pc.if_else(usable, split, tokens)

    def _masked(self, column: pa.Array, owners: np.ndarray, name: str) -> pa.Array:
        kind = column.type
        if column.null_count == len(column):
            return column
        if is_list(kind):
            parents = owners[pc.list_parent_indices(column).to_numpy()]
            return with_items(column, self._masked(column.flatten(), parents, name))
        if pa.types.is_struct(kind) and kind.num_fields:
            names = [field.name for field in kind]
            fields = [
                self._masked(f, owners, n) for f, n in zip(column.flatten(), names, strict=True)
            ]
            return pa.StructArray.from_arrays(fields, names, mask=column.is_null())
        for rule in self._masks:
            pattern, mask = _TELLING_NAMES.get(rule.name, ("(?!)", ""))
            if re.search(pattern, name.lower()) and not pa.types.is_nested(kind):
                is_number = partial(matching, pattern=_ANY_NUMBER)
                column = self._blanked(column, owners, rule.name, is_number, mask)
            elif rule.name == "phones" and re.search(_PARTIES, name.lower()):
                is_phone = partial(are_phones, national=not re.search(_IDENTIFIERS, name))
                column = self._blanked(column, owners, rule.name, is_phone, mask)
        if not (pa.types.is_string(column.type) or pa.types.is_large_string(column.type)):
            return column
        # A bare number in a column of identifiers is one of them.
        chosen = matching(column, r"[+@]|(^|\s)0") if re.search(_IDENTIFIERS, name) else None
        return self._settled(column, owners, self._masks, chosen=chosen)

    def _blanked(
        self,
        column: pa.Array,
        owners: np.ndarray,
        rule: str,
        choose: Callable[[pa.Array], Flags],
        mask: str,
    ) -> pa.Array:
        is_number = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
        if not (is_number or pa.types.is_string(column.type)):
            return column
        written = column.cast(pa.string())
        chosen = choose(written)
        self.touched[rule][owners[chosen]] = True
        return pc.if_else(chosen, mask, written) if chosen.any() else column

    def _settled(
        self,
        texts: pa.Array,
        owners: np.ndarray,
        edits: list[Edit],
        side: str = "text",
        chosen: Flags | None = None,
    ) -> pa.Array:
        """One edit can uncover work for another, and cleaning twice must change nothing."""
        active = np.ones(len(texts), bool) if chosen is None else chosen
        for _ in range(_MOST_ROUNDS):
            if not (edits and active.any()):
                break
            before = after = texts if active.all() else texts.filter(active)
            rows = owners[active]
            for _, some in groupby(edits, lambda rule: rule.screen is not None):
                after = self._through(list(some), after, rows, side)
            changed = differing(before, after)
            active[active] = changed
            if changed.any():
                texts = pc.replace_with_mask(texts, pa.array(active), to_nfc(after.filter(changed)))
        return texts

    def _through(self, edits: list[Edit], texts: pa.Array, rows: np.ndarray, side: str) -> pa.Array:
        """One search serves all the edits that have a screen, since few texts need any."""
        screens = dict.fromkeys(f"(?:{rule.screen})" for rule in edits if rule.screen)
        chosen = matching(texts, "|".join(screens)) if screens else np.ones(len(texts), bool)

        def edit(some: pa.Array) -> pa.Array:
            for rule in edits:
                some, previous = self._applied(rule, some, rows[chosen], side), some
                self.touched[rule.name][rows[chosen][differing(previous, some)]] = True
            return some

        return changed_where(texts, chosen, edit)

    def _applied(self, rule: Edit, texts: pa.Array, rows: np.ndarray, side: str) -> pa.Array:
        if not rule.by_profile:
            return rule.apply(texts)
        languages = language_column(side)
        table = pa.table({side: texts, languages: self._records[languages].take(rows)})
        return by_language(
            table, side, lambda some, code: rule.apply(some, self._profiles.get(code))
        )
