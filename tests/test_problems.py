import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pandas as pd
import pytest
from helpers import write_jsonl

from judgelab import InputError, lesson_problems, load_problems
from judgelab.datasets.gold import read_gold
from judgelab.datasets.gsm8k import fetch, fetch_quickly

EXPECTED = [("Zoë has 3, then 4; how many?", 7), ('Two "lines"\nhere?', Fraction(5, 2))]
ONE, TWO = '"Zoë has 3, then 4; how many?"', '"Two ""lines""\nhere?"'
CLEAN = f"question,answer\n{ONE},7\n{TWO},2.5\n"
SAVED = {
    "clean": CLEAN,
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "semicolons": f"question;answer\n{ONE};7\n{TWO};2,5\n",
    "Excel's sep line": f"sep=;\nquestion;answer\n{ONE};7\n{TWO};2,50\n",
    "tabs": f"question\tanswer\n{ONE}\t7\n{TWO}\t2.5",
    "title, empty rows": f"A question list,\n\n Question , ANSWER \n{ONE},7\n,\n\n{TWO},2.5\n,\n",
    "other columns": f'id,"answer","question",\n1,7.0,{ONE},\n2,$2.50,{TWO},\n',
}


def pairs(path):
    return [(problem.question, problem.gold) for problem in load_problems(path)]


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_csv_as_people_save_it(text):
    Path("own.CSV").write_bytes(text.encode())
    assert pairs("own.CSV") == EXPECTED


def test_jsonl_and_parquet_read_alike():
    rows = [{"Question": question, "Answer": float(gold)} for question, gold in EXPECTED]
    pd.DataFrame(rows).to_parquet("own.parquet")
    assert pairs(write_jsonl("own.jsonl", rows)) == pairs("own.parquet") == EXPECTED


@pytest.mark.parametrize(
    ("answer", "gold"),
    [
        ("2 + 2 = 4\n#### 1,250", "1250"),
        ("-$1,250.50", "-1250.5"),
        ("1.250,50 €", "1250.5"),
        ("1\u00a0250", "1250"),
        ("1'250", "1250"),
        ("0,125", "0.125"),
        ("(40)", "-40"),
        ("−4", "-4"),
        ("18 dollars.", "18"),
        ("1.2E+3", "1200"),
        ("3/4", "3/4"),
        ("25%", "25"),
    ],
)
def test_gold_spellings(answer, gold):
    assert read_gold(answer) == Fraction(gold)


@pytest.mark.parametrize(
    "answer", ["many", "3 or 4", "1/2/2024", "2 million", "1/0", "nan", "3, 4"]
)
def test_gold_is_never_guessed(answer):
    with pytest.raises(ValueError, match="not one number"):
        read_gold(answer)


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("a.csv", b"prompt,answer\nq,1\n", "a.csv, row 1: no 'question' column (found: prompt, "),
        ("a.csv", b"question,answer,Answer\nq,1,2\n", "two columns are called 'answer'"),
        ("a.csv", b"Title\nquestion,answer\nq,1\nr,lots\n", "a.csv, row 4: the answer 'lots'"),
        ("a.csv", b"question,answer\nq,1\nTotal,1\n", "row 3: this is a row of totals"),
        ("a.csv", b"question,answer\nq,\n", "row 2: the answer is empty"),
        ("a.csv", b"question,answer\nq,1,250\n", "row 2: more cells than the header"),
        ("a.csv", b'question,answer\n"q,1\nr,2\n', "row 2: unexpected end of data"),
        ("a.csv", b"question;answer\nq;1.250\n", "row 2: '1.250' could be 1250 or a decimal"),
        ("a.csv", b"question,answer\nZo\xeb,1\n", "line 2: not UTF-8"),
        ("a.csv", b"question,answer\n", "holds no problems"),
        ("a.csv", b"", "no 'question' column"),
        ("a.jsonl", b'{"question": "q", "answer": 1}\n{"quest', "line 2: not a whole JSON object"),
        ("a.jsonl", b'{"question": ["q"], "answer": 1}', "line 1: the question is not text"),
        ("a.parquet", b"PAR1", "not a whole Parquet file"),
        ("a.xlsx", b"PK", "Save it as .jsonl, .csv or .parquet"),
    ],
)
def test_bad_files_are_named_with_their_row(name, content, says):
    Path(name).write_bytes(content)
    with pytest.raises(InputError) as caught:
        load_problems(name)
    assert says in str(caught.value)


@pytest.mark.parametrize("quote", ["", '"'])
@pytest.mark.parametrize("length", [140_000, 3_000_000])
def test_a_long_cell_is_read(quote, length):
    Path("long.csv").write_text(f"question,answer\n{quote}{'q' * length}{quote},1\n")
    assert pairs("long.csv") == [("q" * length, 1)]


def test_a_cell_past_the_limit_is_blamed_on_its_length(monkeypatch):
    monkeypatch.setattr("judgelab.tables._MAX_CELL_CHARACTERS", 200_000)
    Path("long.csv").write_text(f"question,answer\n{'q' * 200_001},1\n")
    with pytest.raises(InputError, match=r"row 2: a cell has over 200,000 characters\. Shorten"):
        load_problems("long.csv")


def test_a_file_past_the_limit_is_refused():
    with Path("huge.csv").open("wb") as file:
        file.truncate(100_000_001)
    with pytest.raises(InputError, match="limit of 100 MB"):
        load_problems("huge.csv")


def python(code):
    """In a new process, because `datasets` reads its settings once."""
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def lay_out_like_the_hub():
    card = "---\nconfigs:\n"
    for config in ("socratic", "main"):
        card += f"- config_name: {config}\n  data_files:\n"
        Path("openai/gsm8k", config).mkdir(parents=True)
        for split in ("train", "test"):
            card += f"  - split: {split}\n    path: {config}/{split}-*\n"
            table = pd.DataFrame([{"question": f"{config} {split}?", "answer": "#### 1,000"}])
            table.to_parquet(f"openai/gsm8k/{config}/{split}-00000-of-00001.parquet")
    Path("openai/gsm8k/README.md").write_text(card + "---\n")


def test_the_datasets_route_on_a_folder_laid_out_like_the_hub():
    lay_out_like_the_hub()
    for source in ("'gsm8k'", "None"):
        done = python(
            "import judgelab.gsm8k; judgelab.gsm8k.PATIENCE_SECONDS = 300\n"
            f"[p] = judgelab.load_problems({source}); print(p.question, p.gold)"
        )
        assert done.stdout == "Loaded 1 problem from the GSM8K test split.\nmain test? 1000\n"


@pytest.mark.parametrize("setting", ["HF_HOME", "HF_DATASETS_CACHE", "XDG_CACHE_HOME"])
def test_the_datasets_cache_is_used_with_no_wait(setting, monkeypatch, tmp_path):
    for name in ("HF_HOME", "HF_DATASETS_CACHE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv(setting, str(tmp_path / "kept"))
    lay_out_like_the_hub()
    # `datasets` writes the cache, and proves that it takes it for the hub's copy.
    done = python(
        "import datasets, shutil\n"
        "datasets.load_dataset('openai/gsm8k', 'main'); shutil.rmtree('openai')\n"
        "cache = datasets.config.HF_DATASETS_CACHE\n"
        "(cache / 'gsm8k').rename(cache / 'openai___gsm8k')\n"
        "print(datasets.load_dataset('openai/gsm8k', 'main', split='test')[0]['question'])"
    )
    assert done.stdout == "main test?\n"
    monkeypatch.setattr("judgelab.datasets.gsm8k.PATIENCE_SECONDS", 0)
    monkeypatch.setitem(sys.modules, "datasets", None)
    assert pairs(None) == [("main test?", 1000)]
    assert fetch() == [{"question": "main test?", "answer": "#### 1,000"}]

    [kept] = tmp_path.rglob("gsm8k-test.arrow")
    whole = kept.read_bytes()
    kept.write_bytes(whole[:-40])
    assert fetch_quickly() is None
    kept.write_bytes(whole)
    kept.parent.rename(f"{kept.parent}.incomplete")
    assert fetch_quickly() is None


def test_only_the_default_falls_back(capsys):
    assert load_problems().source == "practice"
    assert "100 problems from the practice set. GSM8K could not" in capsys.readouterr().out
    named = python("import judgelab; judgelab.load_problems('gsm8k')")
    assert "InputError: GSM8K could not be loaded" in named.stderr


def test_a_slow_hub_is_given_up_on(monkeypatch):
    monkeypatch.setattr("judgelab.datasets.gsm8k.PATIENCE_SECONDS", 0.001)
    assert load_problems().source == "practice"


def test_a_wrong_gsm8k_path_is_an_error_and_no_fallback(monkeypatch):
    monkeypatch.setenv("JUDGELAB_GSM8K", "absent.jsonl")
    with pytest.raises(InputError, match=r"absent\.jsonl: no such file.*JUDGELAB_GSM8K"):
        load_problems()


def test_gsm8k_is_recorded_whole_and_the_lessons_keep_to_its_first_150(gsm8k):
    assert len(load_problems()) == 1319
    recorded = [problem.index for problem in load_problems(recorded=True)]
    assert recorded == list(range(1319))
    assert [problem.index for problem in lesson_problems()] == recorded[:150]
