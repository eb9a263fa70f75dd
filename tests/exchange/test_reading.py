import csv
import io
import json

import docx
import openpyxl
import pypdf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluations.exchange.corpus import read_corpus
from evaluations.exchange.documents import read_document
from evaluations.exchange.files import BadFile, File
from evaluations.exchange.mapping import guess_roles
from evaluations.exchange.tables import read_table
from tests.factories import archive_of

HEADER = ["id", "source", "output"]
ROWS = [
    ["007", "The café, “Größe”; opens.\nIt costs €5.", 'It is "open".'],
    ["8", "Naïve, too.", "- Yes."],
]
EXPECTED = [(identifier, source, {"output": output}) for identifier, source, output in ROWS]


def read(**files):
    table = read_table([File(name.replace("_", "."), data) for name, data in files.items()])
    return read_corpus(table, guess_roles(table))


def summary(**files):
    return [(text.id, text.source, text.outputs) for text in read(**files)]


def as_csv(rows, encoding="utf-8", **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue().encode(encoding)


def saved(document):
    stream = io.BytesIO()
    (document.save if hasattr(document, "save") else document.write)(stream)
    return stream.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "rows",
    [
        [HEADER, *ROWS],
        [
            ["My corpus, final"],
            [],
            ["Made in May", "", ""],
            HEADER,
            ROWS[0],
            ["", "", ""],
            [],
            ROWS[1],
        ],
        [[f" {cell} " for cell in row] for row in [HEADER, *ROWS]],
        [["Text ID", "Original Text", "output", ""], *[[*row, ""] for row in ROWS]],
    ],
    ids=["clean", "title", "spaces", "names"],
)
def test_a_csv_as_people_save_it_reads_like_a_clean_one(rows, delimiter, encoding):
    assert summary(a_csv=as_csv(rows, encoding, delimiter=delimiter)) == EXPECTED


def test_the_empty_rows_that_excel_saves_do_not_count_towards_the_limit():
    assert len(read(a_csv=b"id;source\n1;A text.\n" + b";\n" * 1_048_574)) == 1


def test_json_in_every_usual_shape_reads_alike():
    objects = [dict(zip(["ID", "Source", "output"], row, strict=True)) for row in ROWS]
    assert summary(a_jsonl="\r\n\r\n".join(map(json.dumps, objects)).encode()) == EXPECTED
    assert summary(a_json=json.dumps(objects, indent=2).encode("utf-8-sig")) == EXPECTED
    assert summary(a_json=json.dumps({"name": "x", "data": objects}).encode()) == EXPECTED


def test_the_sheet_with_the_data_is_found_in_a_workbook():
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in [["A title"], [], HEADER, ROWS[0], [8, *ROWS[1][1:]]]:
        sheet.append([None, *row])
    assert summary(a_xlsx=saved(book)) == EXPECTED


def test_unquoted_files_keep_their_commas_and_quotation_marks():
    assert [t.source for t in read(a_csv=b'text\nOne, two; three.\n"Go," she said.')] == [
        "One, two; three.",
        '"Go," she said.',
    ]
    assert summary(a_tsv=b'source\toutput\n"Go," she said.\tGo.') == [
        ("", '"Go," she said.', {"output": "Go."})
    ]


def test_long_and_wide_outputs_read_alike():
    long = [
        ["text_id", "system", "source", "output", "ref1"],
        [1, "x", "A cat sat.", "A cat.", "Cat."],
        [1, "y", "", "It sat.", "Cat."],
    ]
    wide = [
        ["id", "complex", "x", "y", "title", "reference"],
        [1, "A cat sat.", "A cat.", "It sat.", "On cats", "Cat."],
    ]
    for rows in [long, wide]:
        [text] = read(a_csv=as_csv(rows))
        assert (text.outputs, text.references) == ({"x": "A cat.", "y": "It sat."}, ["Cat."])


def test_line_parallel_files_are_told_apart_by_their_names():
    texts = read(
        asset_test_orig=b"One a.\nTwo b.\n",
        asset_test_simp_0=b"1\n2",
        asset_test_simp_1=b"1\n2",
        mine=b"x\ny",
    )
    assert [(t.source, t.references, t.outputs) for t in texts] == [
        ("One a.", ["1", "1"], {"mine": "x"}),
        ("Two b.", ["2", "2"], {"mine": "y"}),
    ]
    with pytest.raises(BadFile, match=r"it has 1 lines, but test\.orig has 2"):
        read(test_orig=b"a\nb", test_simp=b"a")


def test_documents_are_one_text_each():
    document = docx.Document()
    document.add_heading("Bees")
    document.add_paragraph("They fly.", style="List Bullet")
    document.add_table(1, 1).cell(0, 0).text = "In a table."
    assert summary(bees_docx=saved(document), ants_md=b"Ants.\r\n") == [
        ("bees", "# Bees\n\n- They fly.\n\nIn a table.", {}),
        ("ants", "Ants.", {}),
    ]


def test_a_scanned_pdf_says_that_it_has_no_text():
    scan = pypdf.PdfWriter()
    scan.add_blank_page(100, 100)
    with pytest.raises(BadFile, match=r"scan\.pdf: it has no text; if it is a scan"):
        read_document(File("scan.pdf", saved(scan)))


def huge_archive():
    return archive_of(60)


def sparse_sheet():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = "text"
    return saved(book)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        (
            "a_csv",
            b"id,source\n1,fine\n2,one, two",
            "a.csv, row 3: it has 3 cells under 2 headings",
        ),
        ("a_csv", b'id,source\n1,"open\n2,b', "row 2: a quotation mark is not closed"),
        ("a_csv", b"id,source\n1,a\n1,b", "row 3: the id “1” has another source than in row 2"),
        ("a_csv", b"source,lang\na,en\nb,xx", "row 3: “xx” is not a language"),
        ("a_csv", b"source,level\na,Z9", "row 2: “Z9” is not a CEFR level"),
        ("a_csv", b"id,system,source,output\n1,x,a,b\n1,x,a,c", "row 3: .* from “x” already"),
        ("a_csv", b"foo,bar\n1,2", "no column is called “source”; it has foo, bar"),
        ("a_csv", b"source\n" + b"a\n" * 10_001, "10,001 texts; the limit is 10,000"),
        ("a_csv", lambda: b"a\n" * 9_000_000, "more than 1,000,000 rows"),
        ("a_jsonl", lambda: b"{}\n" * 9_000_000, "more than 1,000,000 rows"),
        ("a_json", lambda: b"[" + b'"a",' * 1_000_000 + b'"a"]', "more than 1,000,000 rows"),
        ("a_csv", b"", "no rows"),
        ("a_csv", bytes(range(256)), "not text"),
        ("a_jsonl", b'{"source": "a"}\n[1]', "row 2: it is not a JSON object"),
        ("a_jsonl", b'{"source": "\\ud800"}', "broken character"),
        ("a_json", b"[" * 100_000, "nested too deeply"),
        ("a_xlsx", b"junk", "damaged"),
        ("a_pdf", b"junk", "damaged"),
        ("a_xls", b"junk", "save it as .xlsx"),
        ("a_docx", huge_archive, "60 MB unpacked; the limit is 50 MB"),
        ("a_xlsx", huge_archive, "60 MB unpacked"),
        ("a_xlsx", sparse_sheet, "very far from the rest"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_row_and_cause(name, data, message):
    with pytest.raises(BadFile, match=message):
        read(**{name: data() if callable(data) else data})


CELLS = st.text(st.sampled_from([*'ab ,;\t"\n|é€']), max_size=12).map(
    lambda text: f"x{text}".strip()
)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_whatever_a_csv_writer_writes_is_read_back(rows, delimiter):
    data = as_csv([["source", "output"], *rows], delimiter=delimiter)
    assert [(text.source, text.outputs["output"]) for text in read(a_csv=data)] == rows


@given(
    st.lists(
        st.sampled_from(
            [
                b"source",
                b"id",
                b",",
                b";",
                b'"',
                b"\n",
                b"{",
                b"}",
                b":",
                b"[",
                b"]",
                b"\xff",
                b"1",
                b" ",
            ]
        )
    ),
    st.sampled_from(["csv", "json", "tsv", "txt", "x"]),
)
def test_any_bytes_are_read_or_refused_but_never_crash(pieces, suffix):
    try:
        assert read(**{f"a_{suffix}": b"".join(pieces)})
    except BadFile as error:
        assert str(error).startswith(f"a.{suffix}")  # noqa: PT017


def test_a_quotation_across_rows_does_not_merge_them():
    data = b'source\toutput\n"We will win.\tWin.\nIt is sure.\tSure.\nThat is all."\tAll.'
    assert [text.outputs["output"] for text in read(a_tsv=data)] == ["Win.", "Sure.", "All."]


def test_a_usual_name_among_the_data_is_not_taken_for_the_header():
    table = read_table([File("a.csv", b"Nr,Satz,Typ\n1,A,neu\n2,B,original\n3,C,neu")])
    assert (table.columns, len(table.rows)) == (["Nr", "Satz", "Typ"], 3)


def test_a_document_that_happens_to_say_source_is_still_a_document():
    assert len(read(**{"open-source_txt": b"Code.", "volcanoes_txt": b"Lava."})) == 2
