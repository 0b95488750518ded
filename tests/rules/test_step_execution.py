from textwrap import indent

import pytest

from support.rules import marks

STEP = "FLOW:\n  advise:\n    REASONING: true\n    EXECUTION:\n"


def in_step(settings):
    return marks(STEP + indent(settings, "      ") + "\n")


def test_a_step_takes_the_models_settings():
    settings = 'model: "{{config.MODEL}}"\ntemperature: 1.4\nseed: -3\nenable_thinking: true\nstop_sequences:\n  - END'
    assert in_step(settings) == []


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("max_tokens: 0", "W564 0"),
        ("stop_sequences: []", "W564 stop_sequences"),
        ('stop_sequences: [""]', 'W564 ""'),
        ("top_k: 1.5", "W565 1.5"),
        ("temperature: null", "W565 null"),
        ("temperature:", "W565 temperature"),
        ("enable_thinking: True", "W565 True"),
        ("enable_thinking: yes", "W565 yes"),
        ("verbosity: terse", "W565 terse"),
        ("stop_sequences: END", "W565 END"),
        ("fallback_model: small", "W567 fallback_model"),
        ("inline_gather: true", "W568 inline_gather"),
        ("voice:\n  speed: 1", "W569 voice"),
        ("seed: 1\n- top_k: 3", "W573 top_k"),
        ("seed: 1\nbe careful", "W573 be careful"),
    ],
)
def test_each_mistake_is_one_warning(settings, expected):
    assert in_step(settings) == [f"warning {expected}"]


def test_a_map_on_one_line_is_no_block():
    assert marks(STEP.rstrip() + " {seed: 1}\n") == ["warning W563 {seed: 1}"]


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("prompt_version: auto", []),
        ("prompt_cache_key: shop-faq:v2", []),
        ("promptCacheRetention: 24h", []),
        ("set_expression_failure: keep_text", []),
        ("pipeline:\n    parentReturn:\n      answerFirst: true", []),
        ("prompt_cache_key: my shop", ["warning W497 my shop"]),
        ("guardrail_builtins: maybe", ["warning W497 maybe"]),
        ("compaction_threshold: 80", ["warning CONFIGURATION_INVALID_VALUE 80"]),
        ("seed:\n    value: 3", ["warning CONFIGURATION_INVALID_VALUE value"]),
    ],
)
def test_the_agents_settings(setting, expected):
    assert marks(f"EXECUTION:\n  {setting}\n") == expected


def test_the_earlier_name_of_a_code_still_covers_it():
    source = "EXECUTION:\n  sparkle: true\n"
    assert marks(source) == ["warning CONFIGURATION_UNKNOWN_KEY sparkle"]
    assert marks("# abl: ignore[unknown-key]\n" + source) == []
    assert marks(source, config='severity.unknown-key = "error"') == ["error CONFIGURATION_UNKNOWN_KEY sparkle"]
    assert marks(source, config='known.keys = ["EXECUTION.sparkle"]') == []
