"""The --controls file."""

import pytest
from numpy.testing import assert_allclose, assert_array_equal


def follow(trine, text, *arguments):
    (trine.folder / "u.csv").write_bytes(text.encode())
    return trine.simulate("--controls", "u.csv", "--steps", 6, *arguments)


def test_each_row_holds_until_the_next(trine):
    run = follow(trine, 'push,time,"lift, gently"\n2,0.01,0\n-4,0.03,1\n6,0.045,2\n', "--keyframe", "hover")
    assert_array_equal(run["ctrl"][:, 0], [[0, 20], [2, 0], [2, 0], [-4, 1], [-4, 1], [6, 2], [6, 2]])
    assert_allclose(run["qvel"][:, 0, 0], [0, 0, 0.01, 0.02, 0, -0.02, 0.01], atol=1e-7)


def test_an_actuator_without_a_column_keeps_its_control_and_is_mentioned(trine):
    assert_array_equal(follow(trine, "time,push\n0,1\n", "--keyframe", "hover")["ctrl"][-1, 0], [1, 20])
    assert "no column for lift, gently" in trine("run", "slider.xml", "--out", "b", "--controls", "u.csv").stderr


def test_names_that_differ_only_by_case_must_be_spelt_exactly(trine):
    model = trine.folder / "slider.xml"
    model.write_text(model.read_text().replace("lift, gently", "Push"))
    assert_array_equal(follow(trine, "time,Push,push\n0,1,2\n")["ctrl"][-1, 0], [2, 1])
    (trine.folder / "u.csv").write_text("time,PUSH\n0,1\n")
    assert "no actuator 'PUSH'" in trine.refuses("run", model, "--out", "b", "--controls", "u.csv")


def test_controls_may_come_through_a_pipe(trine):
    trine("run", "slider.xml", "--out", "run", "--steps", 1, "--controls", "/dev/stdin", input="time,push\n0,7\n")
    assert trine.export()["ctrl"][-1, 0, 0] == 7


@pytest.mark.parametrize(
    "text",
    [
        "\ufefftime,push\r\n0,1\r\n0.02,5\r\n",
        "time,push\r0,1\r0.02,5",
        "time;push;\n0;1;\n0.02;5;\n",
        "time\tpush\n0\t1\n0.02\t5\n",
        '"time", "push"\n\n 0 ,\t+1.\n"2e-2",5\n,\n',
        "time,push\n-1,9\n0,1\n0.015,7\n0.02,5\n1e30,0\n",
        "sep=;\nTime;PUSH\n0;1,000\n0,02;5\n",
        'time," push "\n\u22121,0\n0,1\n"0,02",5\n',
        "# time,push\n0.0D+00,1.0d0\n2.0D-02,.5D1\n",
        "# time, then a force\ntime,push\n0,1\n0.02,5\n",
        'A 5" stroke,,,,\n,,,,\n,time,push,,\n,0,1,,\n,0.02,5,,\n',
        "time;push;lift, gently\r\r\n0;1;0\r\r\n0.02;5;0\r\r\n",
    ],
)
def test_spellings_of_one_table(trine, text):
    assert_array_equal(follow(trine, text)["ctrl"][:, 0, 0], [1, 1, 5, 5, 5, 5, 5])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("time,push\n", "no rows"),
        ("t,push\n0,1\n", "u.csv:1: the header has no 'time'"),
        ("time;push\n0;1,500\n", "u.csv:2: the comma in '1,500' may mark decimals or thousands"),
        ("time;push\n0,5;1.500\n", "u.csv:2: the file has both '1.500' and '0,5'"),
        ("time;push\n0;1.500,5\n", "leave out the marks for thousands"),
        ("time,push\n0,1,5\n", "decimal commas need semicolons or tabs"),
        ("time push\n0 1\n", "between commas, semicolons or tabs; it is 'time push'"),
        (",time,push\n0,0,1\n", "u.csv:2: column 1 has a value and no name"),
        ("time,,push\n0,0,1\n", "u.csv:1: column 2 has no name"),
        ("0,1\ntime,push\n1,2\n", "u.csv:1: the header has no 'time'"),
        ("Trial 3\n\ntime,push\ns,N\n0,1\n", "u.csv:4: 's' in the column 'time'"),
        ("time,push,PUSH\n0,1,2\n", "twice"),
        ("time,psuh\n0,1\n", "no actuator 'psuh'; the model has push"),
        ("time,push,push\n0,1,2\n", "twice"),
        ("time,push\n0,1\n1\n", "u.csv:3: the row has 1 values"),
        ("time,push\n,1\n", "u.csv:2: '' in the column 'time'"),
        ("time,push\n0,nan\n", "finite"),
        ("time,push\n0,1e39\n", "finite"),
        ("time,push\n0,1x\n", "'1x'"),
        ("time,push\n1,0\n0.5,0\n", "0.5 follows 1"),
        ('time,push\n0,"1\n', "quote"),
        ("t\0i\0m\0e\0", "UTF-8"),
    ],
)
def test_a_bad_table_is_named_with_its_line(trine, text, message):
    (trine.folder / "u.csv").write_text(text)
    assert message in trine.refuses("run", "slider.xml", "--out", "run", "--controls", "u.csv")
