"""Splits the lines of a UMLS table into columns, a block of lines at a time.

Fields end with a bar, and nothing is quoted or escaped: a quote mark, "NA" and "null" are ordinary text.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kbgraph.loader.inputs.streams import Block, Stream

# NLM's name of each field that is read, and "-" for each of the others.
_FIELDS = {
    "MRCONSO": "CUI LAT TS - STT - ISPREF - - - - SAB TTY CODE STR - SUPPRESS -".split(),
    "MRSTY": "CUI TUI - - - -".split(),
    "MRREL": "CUI - - REL CUI2 - - RELA - - SAB - - - SUPPRESS -".split(),
    "MRDEF": "CUI - - - SAB DEF SUPPRESS -".split(),
    "SRDEF": "RT UI NAME - - - - - - RIN".split(),
    "SRSTR": "SUBJECT RL OBJECT LS".split(),
}
# A full release leaves CUI1, AUI1, STYPE1, STYPE2 and SAB of MRREL blank where all five repeat the row before.
# NLM's release script, optimize_rrf.csh, blanks no other field that is read here.
_REPEATED_IN_MRREL = ("CUI", "SAB")


def read_rows(stream: Stream) -> Iterator[pa.Table]:
    """The table's good rows, in order. The stream is told of the bad ones."""
    return map(_Splitter(stream).split, stream.blocks(stream.chunks()))


class _Splitter:
    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._table = stream.source.format
        self._width = len(_FIELDS[self._table])
        # What the last block leaves to the next.
        self._repeated = dict.fromkeys(_REPEATED_IN_MRREL, "")
        self._last_count = self._width
        self._skipped = 0

    def split(self, block: Block) -> pa.Table:
        numbers, lines, faults = _lines(block)
        rows = pc.split_pattern(lines, "|")
        bounds = rows.offsets.to_numpy()
        counts = np.diff(bounds)
        if block.line == self._stream.unterminated_line and not faults and (counts[-1:] < self._last_count).any():
            raise self._stream.cut_off(block.line)
        ends_with_bar = pc.ends_with(lines, "|").to_numpy(zero_copy_only=False)
        whole = (counts == self._width) | ((counts == self._width + 1) & ends_with_bar)
        for number, count in zip(numbers[~whole].tolist(), counts[~whole].tolist(), strict=True):
            faults.setdefault(number, f"{self._table} has {self._width} fields, and this line has {count - 1}")
        columns = {
            name: rows.values.take(np.where(whole, bounds[:-1] + place, 0))
            for place, name in enumerate(_FIELDS[self._table])
            if name != "-"
        }
        if self._table == "MRREL":
            columns |= self._filled_in(columns, whole)
        good = whole
        if "CUI" in columns:
            good = whole & _is_cui(columns["CUI"])
            faults = dict.fromkeys(numbers[~good].tolist(), "the line does not start with a CUI") | faults
        self._stream.statements += int(good.sum())
        for number, fault in sorted(faults.items()):
            self._stream.skip(number, fault)
        self._skipped = self._stream.skipped
        self._last_count = int(counts[-1]) if good[-1:].any() else self._width
        return pa.table(columns) if good.all() else pa.table(columns).filter(good)

    def _filled_in(self, columns: dict[str, pa.Array], whole: NDArray[np.bool_]) -> dict[str, pa.Array]:
        """The fields that repeat the row before. A bad line hands on nothing, as its own may have been others."""
        if self._stream.skipped > self._skipped:  # A line between the two blocks was too long.
            self._repeated = dict.fromkeys(_REPEATED_IN_MRREL, "")
        repeats, filled = pc.equal(columns["CUI"], ""), {}
        for name, last in self._repeated.items():
            stated = pc.if_else(pc.and_(repeats, pc.equal(columns[name], "")), None, columns[name])
            column = pc.fill_null_forward(pa.concat_arrays([pa.array([last]), pc.if_else(whole, stated, "")]))
            filled[name], self._repeated[name] = column[1:], column[-1].as_py()
        return filled


def _lines(block: Block) -> tuple[NDArray[np.intp], pa.Array, dict[int, str]]:
    """The numbers of the lines that are not blank, and their text. Those that are not UTF-8 are faults, and emptied."""
    lines, faults = block.text.splitlines(), {}
    try:
        texts = pa.array(lines, pa.binary()).cast(pa.string())
    except pa.ArrowInvalid:
        for place, line in enumerate(lines):
            try:
                line.decode()
            except UnicodeDecodeError:
                faults[block.line + place], lines[place] = "the line is not UTF-8", b"|"
        texts = pa.array(lines, pa.string())
    texts = pc.ascii_rtrim_whitespace(texts)
    filled = np.flatnonzero(pc.binary_length(texts))
    return block.line + filled, texts if len(filled) == len(texts) else texts.take(filled), faults


def _is_cui(column: pa.Array) -> NDArray[np.bool_]:
    """A concept's rows follow each other, so each run of one value is checked once."""
    runs = pc.run_end_encode(column)
    matches = pc.match_substring_regex(runs.values, r"^CL?\d+$").to_numpy(zero_copy_only=False)
    return np.repeat(matches, np.diff(runs.run_ends, prepend=0))
