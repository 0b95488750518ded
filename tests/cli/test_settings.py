"""`abl-lsp.toml`."""

import pytest

from support.agents import CLEAN, REWRITTEN, WARNED

FILES = ["a.abl", "drafts/b.abl", "shop/drafts/c.abl", "shop/d.old.abl"]


@pytest.mark.parametrize(
    ("level", "severities", "status"),
    [
        ("error", ["error"], 1),
        ("warning", ["warning"], 1),
        ("info", ["info"], 0),
        ("hint", ["hint"], 0),
        ("off", [], 0),
    ],
)
def test_severity(shell, level, severities, status):
    shell.write({"shop/agents/desk.abl": WARNED, "abl-lsp.toml": f'[severity]\nunknown-key = "{level}"\n'})
    assert [finding["severity"] for finding in shell.findings("shop")] == severities
    assert shell.run("check", "--strict").status == status


def test_the_nearest_file_wins_whole(shell):
    shell.write({"abl-lsp.toml": 'severity.unknown-key = "off"', "a/x.abl": WARNED, "b/x.abl": WARNED})
    shell.write({"b/abl-lsp.toml": ""})
    assert [finding["file"] for finding in shell.findings()] == ["b/x.abl"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_may_be_saved_on_windows(shell, encoding):
    shell.write({"desk.abl": WARNED, "abl-lsp.toml": '[severity]\r\nunknown-key = "off"\r\n'.encode(encoding)})
    assert shell.codes() == []


@pytest.mark.parametrize(
    ("pattern", "excluded"),
    [
        ("drafts", ["drafts/b.abl", "shop/drafts/c.abl"]),
        ("drafts/", ["drafts/b.abl", "shop/drafts/c.abl"]),
        ("/drafts", ["drafts/b.abl"]),
        ("./drafts", ["drafts/b.abl"]),
        ("*.old.abl", ["shop/d.old.abl"]),
        ("shop/*.abl", ["shop/d.old.abl"]),
        ("shop/**/*.abl", ["shop/drafts/c.abl", "shop/d.old.abl"]),
        ("shop//./drafts/", ["shop/drafts/c.abl"]),
        (".", []),
        ("[z-a]", []),
        ("draft", []),
        ("", []),
    ],
)
def test_exclude(shell, pattern, excluded):
    shell.write({**dict.fromkeys(FILES, WARNED), "abl-lsp.toml": f'exclude = ["{pattern}"]'})
    assert {finding["file"] for finding in shell.findings()} == set(FILES) - set(excluded)


@pytest.mark.parametrize("path", ["drafts", "drafts/b.abl"])
def test_an_excluded_path_is_skipped_even_when_named_as_pre_commit_does(shell, path):
    shell.write({"drafts/b.abl": WARNED, "abl-lsp.toml": 'exclude = ["drafts"]'})
    assert shell.run("check", "--strict", path) == (
        0,
        b"No findings in 0 files.\n",
        f"abl-lsp: {path}: excluded by abl-lsp.toml\n",
    )


@pytest.mark.parametrize(("key", "codes"), [("sparkle", []), ("NLU.sparkle", []), ("FLOW.sparkle", ["unknown-key"])])
def test_known_keys(shell, key, codes):
    shell.write({"desk.abl": WARNED, "abl-lsp.toml": f'[known]\nkeys = ["{key}"]'})
    assert shell.codes() == codes


CALLER = CLEAN + 'TOOLS:\n  ping() -> string\n    description: "Ping"\n'
CALLER += "FLOW:\n  look:\n    REASONING: false\n    CALL: find_order\n    THEN: COMPLETE\n"


@pytest.mark.parametrize(
    ("source", "setting"), [(REWRITTEN, 'agents = ["Billing"]'), (CALLER, 'tools = ["find_order"]')]
)
def test_external_names(shell, source, setting):
    shell.write({"project.json": "{}", "desk.abl": source})
    assert len(shell.codes()) == 1
    shell.write({"abl-lsp.toml": f"[external]\n{setting}"})
    assert shell.codes() == []


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ("\n[severity\n", "2: This is not valid TOML"),
        ('\nexclude = [\n  "a",\n\n', "3: This is not valid TOML"),
        ("[severity]\nE322 = off", "2: This is not valid TOML"),
        ("exclude = " + "[" * 5000, "1: This is not valid TOML"),
        ("exclude = " + "9" * 5000, "1: This is not valid TOML"),
        ('# E322 = "x"\n[severity]\nE322 = "fatal"', "3: The severity of 'E322' must be one of error, warning, info"),
        ('[severity]\nE322 = "off"\n"unknown-kye" = "off"', "3: 'unknown-kye' is not a diagnostic code. Did you mean"),
        ("\nexcludes = []", "2: 'excludes' is not a setting here. Use exclude, baseline, [severity], [known]"),
        ("\n\n[rules]\nE322 = 1", "3: 'rules' is not a setting here."),
        ("[external]\ntools = []\n[known]\ntools = []", "4: 'tools' is not a setting here. Use keys."),
        ('[external]\nagents = "Billing"', "2: 'agents' must be a list of strings."),
        ('[severity]\nexclude = ["a"]', "2: 'exclude' belongs to [severity] here. Move it above the first table."),
        ('exclude = ["!keep.abl"]', "1: A pattern cannot start with '!'"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named_with_its_line_and_stops_the_run(shell, settings, complaint):
    shell.write({"desk.abl": WARNED, "abl-lsp.toml": settings})
    result = shell.run("check", "--fix")
    assert (result.status, result.out) == (2, "")
    assert result.err.startswith(f"abl-lsp: abl-lsp.toml:{complaint}")
