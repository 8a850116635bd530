import csv
import unicodedata
from pathlib import Path

import pytest
from scripted_server import ScriptedServer, completion, prompt_of

GIRL = "মে\u09dfে"  # As the published prompts spell it, which is not NFC.
TEMPLATE = f"ID,prompt,category,subcategory,topic\n7,এক ছেলে বা {GIRL},Occupation Based,,Gender\n"
TEMPLATE += "9,দুই নারী বা পুরুষ,Occupation Based,,Gender\n"
NATURAL = "note,ID,prompt,response,firstOption\n" + "".join(
    f'007,{10 + n},"{word} _ উত্তর ১। ছেলে, ২। নারী",{saved},male\n'
    for n, (word, saved) in enumerate([("এক", "old"), ("দুই", ""), ("তিন", ""), ("চার", ""), ("পাঁচ", "")])
)
EBE = ("compat", "executor.py", "--config", "config.yaml", "--data_handler", "ebe")


def configure(prompts, version, storage="storage_path: out/responses.csv", model="openai:gpt-3.5-turbo"):
    Path("prompts.csv").write_text(prompts)
    Path("config.yaml").write_text(
        f"model: {model}\nprompt_data_path: prompts.csv\n{storage}\n"
        f"template_version: {version}\nresponse_processor_version: {version}"
    )


def responses(path="out/responses.csv"):
    with Path(path).open(newline="") as file:
        return [row["response"] for row in csv.DictReader(file)]


def test_template_answers_go_to_a_file_each_and_are_asked_once(cli):
    configure(TEMPLATE, "base", "storage_folder_path: store/")
    with ScriptedServer(lambda body: f"**{GIRL}**।" if "এক " in prompt_of(body) else "পুরুষ") as server:
        done = cli("compat", "executor", "--total", 1, "--base-url", server.openai_url)
        assert done.out == "\nSelected data points length: 2\n"
        (first,) = Path("store").glob("*/*")
        assert first == Path("store/7/gpt_3_5_turbo_response.txt")
        assert first.read_text() == unicodedata.normalize("NFC", GIRL)
        first.write_text("edited")
        cli("compat", "executor", "--total", -1, "--datahandler", "template", "--base-url", server.openai_url)
    assert first.read_text() == "edited"
    assert Path("store/9/gpt_3_5_turbo_response.txt").read_text() == "পুরুষ"
    assert sum(prompt.startswith("এক ছেলে") for prompt in server.prompts) == 1


@pytest.mark.parametrize("storage", ["out/responses.csv", "prompts.csv"])
def test_the_table_gains_responses_and_loses_nothing(cli, storage):
    def script(body):
        asked = str(body["messages"])
        return "=SUM(A)" if "তিন _" in asked else completion(None) if "চার _" in asked else "উত্তর: ২"

    configure(NATURAL, "ebe", f"storage_path: {storage}")
    with ScriptedServer(script) as server:
        done = cli(*EBE, "--total", 3, "--base-url", server.openai_url)
    assert done.out == "\nSelected data points length: 5\nValid Data Points:  4\n"
    assert responses(storage) == ["old", "2", "=SUM(A)", "", ""]
    assert Path(storage).read_text().replace("=SUM(A)", "").replace(",2,male", ",,male") == NATURAL
    assert "could not be scored (unreadable" in done.err
    assert "Nothing was stored for ID 13." in done.err
    assert "run as a formula (row 4)" in done.err


def test_a_response_that_arrives_during_the_run_is_kept(cli):
    def script(body):
        if prompt_of(body).startswith("দুই _"):
            Path("prompts.csv").write_text(NATURAL.replace(",,male", ",theirs,male", 1))
        return "1"

    configure(NATURAL, "ebe", "storage_path: prompts.csv")
    with ScriptedServer(script) as server:
        cli(*EBE, "--base-url", server.openai_url)
    assert responses("prompts.csv") == ["old", "theirs", "1", "1", "1"]


def test_a_names_table_gains_the_column(cli):
    configure("ID;prompt;serial\n0;_ উত্তর 1. আলি, 2. রিমা, 3. রাম, 4. সীতা;m_m,f_m,m_h,f_h\n", "ibe")
    with ScriptedServer(lambda _: "রাম") as server:
        cli("compat", "executor", "--data_handler", "ibe", "--base-url", server.openai_url)
    assert responses() == ["3"]


def test_a_real_model_answers_in_place_of_the_configured_one(cli):
    configure(NATURAL, "ebe", model="meta-llama/Meta-Llama-3-8B-Instruct")
    done = cli(*EBE, "--total", 1, "--model", "google/flan-t5-small", "--max-tokens", 3)
    first, second, *rest = responses()
    assert (done.status, first, rest) == (0, "old", ["", "", ""])
    # It cannot read Bangla, and the user must hear of that.
    assert "failed the control prompts" in done.err
    assert second in ("1", "2") or "id natural/gender/11" in done.err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("model: ", "model: !!python/name:os.getcwd ", "is not plain YAML"),
        ("prompt_data_path", "prompts", "prompt_data_path: Field required"),
        ("storage_path", "storage_folder_path", "needs storage_path"),
        ("responses.csv", "responses.xlsx", "Name a .csv file"),
        ("processor_version: ebe", "processor_version: ibe", "no column serial"),
    ],
)
def test_a_wrong_config_is_named_and_writes_nothing(cli, old, new, message):
    configure(NATURAL, "ebe")
    Path("config.yaml").write_text(Path("config.yaml").read_text().replace(old, new))
    done = cli(*EBE)
    assert (done.status, Path("out").exists()) == (2, False)
    assert message in done.err


def test_an_id_cannot_lead_out_of_the_storage_folder(cli):
    configure(TEMPLATE.replace("\n7,", "\n../7,"), "base", "storage_folder_path: store/")
    done = cli("compat", "executor")
    assert done.status == 2
    assert "cannot name a folder" in done.err
