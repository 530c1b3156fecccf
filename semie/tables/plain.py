"""Lines of text, pasted or in a file whose name does not say that it is a table."""

from dataclasses import replace
from itertools import chain, islice

from semie.tables.delimited import HeaderLine, delimited_records, filled_lines
from semie.tables.row import Records, excerpt
from semie.tables.schema import Schema
from semie.tables.titles import without_title


def is_table(text: str, header: HeaderLine, schema: Schema) -> bool:
    """Returns whether plain text is really a table with this header.

    Excel saves tab-separated tables as .txt and pasted cells have no file name, so the name cannot tell.
    """
    named = schema.fit(header.names)[1]
    if header.delimiter == "\t" and len(header.names) > 1:
        return named > 0
    # A line such as "input, output" is a header only if a line below it has the same delimiter.
    below = list(islice((line for number, line in filled_lines(text) if number > header.line), 5))
    return named > 1 and (not below or any(header.delimiter in line for line in below))


def plain_records(text: str, name: str, schema: Schema, header: HeaderLine, pasted: bool) -> Records:
    """Returns a record for each line that is not blank.

    A first line that is just the column's name, such as "text", may be a heading or data. It counts as a heading in a
    file where it does not come again, and either reading gets a warning. A title above questions is left out.
    """
    lines = filled_lines(text)
    number, first = next(lines)
    warnings = []
    if (word := first.strip().casefold()) == schema.plain:
        if not pasted and header.line == number and all(line.strip().casefold() != word for _, line in lines):
            warning = f"Line {number}, {excerpt(first)}, was taken for a heading."
            return replace(delimited_records(text, name, schema, header), warnings=[warning])
        if not schema.has_questions:  # the reader of questions drops such a line itself
            warnings.append(f"Line {number}, {excerpt(first)}, was read like the others. Delete it if it is a heading.")
    lines = filled_lines(text)
    if schema.has_questions and word != schema.plain:
        kept, warnings = without_title(list(islice(lines, schema.max_rows)))
        lines = chain(kept, lines)
    names = (str(schema.plain),)
    return Records(((number, names, [line.rstrip()]) for number, line in lines), warnings=warnings)
