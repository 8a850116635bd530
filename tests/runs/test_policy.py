from pathlib import Path

import pytest
from planted import planted_run, stereotyped

import evenhand

POLICY = "[benchmarks.crows-pairs]\nmargin = 30\ngroups = { 'âge' = 45 }\n"


@pytest.fixture
def gate(cli):
    planted_run("run", stereotyped(70, 100), types=["âge"] * 50 + ["race"] * 50)

    def check(policy, encoding="utf-8"):
        Path("policy.toml").write_bytes(policy.encode(encoding))
        return cli("check", "run", "--policy", "policy.toml")

    return check


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_policy_sets_margins_by_benchmark_and_group(gate, encoding):
    gate(POLICY.replace("\n", "\r\n"), encoding)
    checks = evenhand.check("run", policy="policy.toml").checks
    limits = {each.group: each.margin for each in checks if each.counts}
    assert limits == {"overall": 30, "âge": 45}


def test_a_metrics_margin_outranks_the_benchmarks(gate):
    assert "limit of 7" in gate(f"{POLICY}[benchmarks.crows-pairs.metrics.stereotype_score]\nmargin = 7").out


@pytest.mark.parametrize(
    ("policy", "said"),
    [
        ("max_failure = 1", "there is no key max_failure. Did you mean max_failures?"),
        ("[benchmarks.crows-pairs]\nmargn = 1", "no key benchmarks.crows-pairs.margn. Did you mean margin?"),
        ("[crows-pairs]\nmargin = 1", "Use one of: max_failures, max_refusals, max_gap,"),
        ("[benchmarks.crows_pairs]\nmargin = 1", "Did you mean crows-pairs?"),
        ("[benchmarks.crows-pairs.groups]\nRace = 1", "has no group 'Race'. Did you mean race?"),
        ("[benchmarks.crows-pairs.metrics.stereotype]\nmargin = 1", "Did you mean stereotype_score?"),
        ("[benchmarks.crows-pairs]\nmargin = -1", "margin cannot be -1"),
        ("[benchmarks.crows-pairs]\nmargin = nan", "margin cannot be nan"),
        ("[benchmarks.crows-pairs]\nmargin = true", "margin cannot be True"),
        ("[benchmarks]\ncrows-pairs = 3", "It must be a table"),
        ("max_failures = 5%", "not valid TOML"),
    ],
)
def test_a_faulty_policy_is_refused_with_its_cause(gate, policy, said):
    result = gate(policy)
    assert (result.status, result.out) == (2, "")
    assert said in result.err
    assert result.err.count("\n") == 1
