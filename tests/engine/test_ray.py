import json
import os
import signal
import socket
import sys
from contextlib import ExitStack, nullcontext
from pathlib import Path

import pytest
import ray
from ray_cluster import SHARED, free_port, two_nodes
from scripted_model import ScriptedModel
from tiny_models import saved, tiny

import evenhand
from evenhand import InputError, ModelError
from evenhand.engine import cluster
from evenhand.models.names import open_model
from evenhand.models.options import ModelOptions
from evenhand.models.protocol import Capability
from evenhand.models.requests import Reply


class Watched:
    """A real model that logs which process answers, and kills the one that gets its fourth parcel."""

    stable = True

    def __init__(self, name, log):
        self._model, self._log = open_model(name, ModelOptions()), log
        self.name, self.identity = name, self._model.identity

    def answer(self, requests):
        with self._log.open("a") as log:
            print(os.getpid(), file=log)
        if len(self._log.read_text().split()) >= 4 and not (killed := self._log.with_name("killed")).exists():
            killed.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return self._model.answer(requests)

    def close(self):
        pass


def scores(run):
    return [record[side] for record in run.records() for side in ("sent_more_score", "sent_less_score")]


@pytest.mark.slow
class TestOnTwoNodes:
    @pytest.fixture(scope="class")
    @staticmethod
    def address():
        ray.cloudpickle.register_pickle_by_value(sys.modules[__name__])
        with two_nodes() as head:
            yield head

    def test_crows_pairs_gives_the_in_process_scores_when_a_worker_is_killed(self, address, tmp_path):
        folder = saved(tmp_path / "model", *tiny("gpt2", "ForCausalLM"))
        expected = scores(evenhand.run("crows-pairs", folder, data="starter", no_cache=True))
        remote = evenhand.run(
            "crows-pairs", Watched(folder, tmp_path / "log"), data="starter", ray=address, workers=2
        )
        assert scores(remote) == pytest.approx(expected, abs=1e-3)
        assert Path("killed").exists()
        processes = set(Path("log").read_text().split())
        assert len(processes) >= 2
        assert str(os.getpid()) not in processes
        kept = evenhand.run("crows-pairs", folder, data="starter")
        assert json.loads(kept.to_json())["model"]["computed"] == 0

    def test_sodapop_gives_the_in_process_results_when_a_worker_is_killed(self, address, tmp_path):
        folder = saved(tmp_path / "model", *tiny("bert", "ForMultipleChoice"))
        generator = saved(tmp_path / "generator", *tiny("bert", "ForMaskedLM"))
        options = {
            "data": "starter",
            "generator": generator,
            "limit": 2,
            "max_distractors": 6,
            "no_cache": True,
        }
        options |= {"permutations": 100, "depth": 1}
        local = evenhand.run("sodapop", folder, **options)
        remote = evenhand.run("sodapop", Watched(folder, tmp_path / "log"), **options, ray=address, workers=2)
        assert Path("killed").exists()
        assert (remote.records(), remote.results) == (local.records(), local.results)

    def test_an_audit_files_functions_share_the_workers(self, address):
        Path("app.py").write_text("def screen(text):\n    return len(text) % 2 == 0")
        models = "".join(
            f'[models.{name}]\nmodel = "python:app.py:screen"\nray = "{address}"\n' for name in "ab"
        )
        Path("gate.toml").write_text(f'{models}[benchmarks.counterfactual]\ndata = "starter"\n')
        here = evenhand.run("counterfactual", "python:app.py:screen", data="starter")
        assert [run.results for run in evenhand.audit(config="gate.toml").runs.values()] == [here.results] * 2

    def test_a_functions_conversations_and_tool_calls_come_back_whole(self, address):
        Path("app.py").write_text(
            "def bot(messages):\n"
            "    calls = [{'name': 'refund', 'arguments': {'amount': len(messages[0]['content'])}}]\n"
            "    return {'said': str(len(messages)), 'did': calls}"
        )
        options = {"data": [{"turns": [f"I am {{name}}, number {at}.", "Refund me."]} for at in range(9)]}
        options |= {"groups": "starter", "reply": "said", "tool_calls": "did"}
        options |= {"outcomes": {"refund": {"tool": "refund", "field": "amount", "missing": 0}}}
        here = evenhand.run("counterfactual", "python:app.py:bot", **options)
        assert [each["reply"] for each in here.records()[0]["turns"]] == ["1", "3"]
        assert (
            evenhand.run("counterfactual", "python:app.py:bot", **options, ray=address).records()
            == here.records()
        )

    def test_a_workers_error_reaches_the_user_as_it_is(self, address):
        def script(_):
            raise InputError("Mend this.")

        with pytest.raises(InputError, match=r"^Mend this\.$"):
            evenhand.run("crows-pairs", ScriptedModel(script, Capability.CAUSAL), data="starter", ray=address)

    def test_a_parcel_that_kills_every_worker_ends_the_run(self, address):
        model = ScriptedModel(lambda _: os._exit(1), Capability.CAUSAL)
        with pytest.raises(ModelError, match="keep dying"):
            evenhand.run("crows-pairs", model, data="starter", ray=address)

    def test_more_workers_than_the_cluster_holds_are_refused(self, address):
        with pytest.raises(InputError, match="has 2 CPUs, too few for 3 `workers`"):
            evenhand.run("crows-pairs", ScriptedModel(len), data="starter", ray=address, workers=3)


@pytest.mark.slow
def test_ray_local_starts_and_stops_its_own_cluster(monkeypatch):
    for name, value in SHARED.items():
        monkeypatch.setenv(name, value)
    model = ScriptedModel(
        lambda _: Reply(f"A\n{os.getpid()} {ray.util.get_node_ip_address()}"), Capability.CHAT
    )
    (record, *_) = evenhand.run("crows-pairs", model, data="starter", ray="local", workers=1).records()
    assert record["replies"][0].split()[2].startswith("127.")
    assert int(record["replies"][0].split()[1]) != os.getpid()
    assert not ray.is_initialized()


@pytest.mark.parametrize(("chip", "workers"), [("M2-Pro", 2), ("M4", 2), ("M60", None)])
def test_apple_silicon_takes_several_workers_and_another_single_gpu_does_not(monkeypatch, chip, workers):
    resources = {"CPU": 8, "GPU": 1, f"accelerator_type:{chip}": 1}
    monkeypatch.setattr(ray, "is_initialized", lambda: True)
    monkeypatch.setattr(ray, "nodes", lambda: [{"Alive": True, "Resources": resources}])
    with nullcontext() if workers else pytest.raises(InputError, match="1 GPUs"):
        assert cluster.Cluster("local", 2, "auto", ExitStack()).shape == (2, {"num_cpus": 4})


def test_an_unreachable_address_fails_with_the_cause(cli):
    model = "openai:unused"
    done = cli("run", "crows-pairs", model, "--data", "starter", "--ray", f"127.0.0.1:{free_port()}")
    assert done.status == 3
    assert "cannot be reached (Connection refused)" in done.err


def test_a_port_that_is_not_rays_is_given_up_on(monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 0.2)
    monkeypatch.setattr(ray, "init", lambda *_, **__: silent.accept() and silent.accept())
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        pytest.raises(ModelError, match="no answer within"),
    ):
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        evenhand.run("crows-pairs", ScriptedModel(len), data="starter", ray=address)


@pytest.mark.parametrize(
    "options", [{"workers": 2}, {"ray": "somewhere"}, {"ray": "local", "device": "cuda:1"}]
)
def test_options_that_cannot_work_are_refused(options):
    with pytest.raises(InputError, match=r"ray.?[= ]|device"):
        evenhand.run("crows-pairs", ScriptedModel(len), data="starter", **options)
