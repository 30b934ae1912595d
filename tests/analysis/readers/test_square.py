import numpy as np
import pytest

SQUARE = ",a,class,c\na,0,1,2.5\nclass,1,0,3\nc,2.5,3,0\n"
SIMILAR = ",a,b,c\na,1,0.5,-0.25\nb,0.5,1,0\nc,-0.25,0,1\n"


@pytest.mark.parametrize("options", [{}, {"type": "distances"}, {"items": "rows"}])
@pytest.mark.parametrize(
    "text",
    [
        SQUARE,
        ",a,class,c\na,0,,\nclass,1,0,\nc,2.5,3,0\n",
        ",c,a,class\na,2.5,0,1\nclass,3,1,0\nc,0,2.5,3\n",
    ],
)
def test_distances_are_read_as_such(read, text, options):
    contents, table = read(text, **options)
    assert (contents.type, table.ids) == ("distances", ["a", "class", "c"])
    assert table.values.tolist() == [[0, 1, 2.5], [1, 0, 3], [2.5, 3, 0]]


@pytest.mark.parametrize("header", ["", "p,q,r,s,t,u\n"])
def test_distances_need_no_row_names(read, header):
    line = np.abs(np.subtract.outer(np.arange(6), np.arange(6)))
    text = header + "\n".join(",".join(map(str, row)) for row in line)
    _, table = read(text, type="distances")
    assert np.array_equal(table.values, line)
    assert table.ids == list("pqrstu" if header else "123456")


def test_a_symmetric_table_is_features_only_if_the_user_says_so(read, refusal):
    assert "`matrix=similarities`" in refusal(SIMILAR)
    assert read(SIMILAR, type="table")[0].type == "table"
    assert read(SIMILAR, matrix="similarities")[1].values.tolist() == [[0, 0.5, 1.25], [0.5, 0, 1], [1.25, 1, 0]]
    assert read(SQUARE.replace("2.5,3", "9,3"))[0].type == "table"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (SQUARE.replace("2.5,3", "9,3"), "Row 'a', column 'c' is 2.5 and its mirror image is 9"),
        (SQUARE.replace("2.5", "-2.5"), "Row 'a', column 'c' is -2.5, but a distance cannot be negative"),
        (SQUARE.replace("2.5", "NA"), "Row 'a', column 'c' is missing"),
        (SIMILAR, "Row 'a', column 'a' is 1, but the diagonal"),
        (SQUARE + "d,1,1,1\n", "4 rows and 3 columns"),
        (SQUARE.replace(",a,class,c", ",c,class,z"), "different items"),
    ],
)
def test_faulty_distances_name_the_cell(refusal, text, words):
    assert words in refusal(text, type="distances")
