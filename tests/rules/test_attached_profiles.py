"""Profiles that a step attaches, and those that attach themselves to every agent."""

from support.live import LiveProject
from support.rules import marks

STEP = "FLOW:\n  advise:\n    REASONING: true\n    USE BEHAVIOR_PROFILE: brief\n"
FOR_ALL = "APPLIES_TO: all_agents\n"


def profile(name, rest="", priority=10):
    head = f"# file: behavior_profiles/{name}.behavior_profile.abl\nBEHAVIOR_PROFILE: {name}\n"
    return f"{head}PRIORITY: {priority}\nWHEN: true\n{rest}"


def test_a_step_may_attach_several_and_repeat_one():
    uses = "    USE_BEHAVIOR_PROFILE: formal\n    USE BEHAVIOR_PROFILE: brief\n"
    assert marks(STEP + uses + profile("brief") + profile("formal", priority=20)) == []


def test_a_steps_profile_does_not_tie_with_the_agents():
    assert marks("USE BEHAVIOR_PROFILE: formal\n" + STEP + profile("brief") + profile("formal")) == []


def test_what_a_steps_profile_names_is_judged_at_the_step():
    rest = "TOOLS:\n  HIDE: [show_map]\nFLOW:\n  SKIP: [greet]\n"
    expected = ["warning STEP_PROFILE_UNKNOWN_TOOL brief", "warning STEP_PROFILE_UNSUPPORTED_FIELD brief"]
    assert marks(STEP + profile("brief", rest)) == expected


def test_a_profile_for_all_agents_is_attached_already():
    assert marks(STEP + profile("brief", FOR_ALL)) == ["warning STEP_PROFILE_ALREADY_AGENT_LEVEL brief"]
    assert marks("USE BEHAVIOR_PROFILE: brief\n" + profile("brief", FOR_ALL)) == []


def test_a_profile_for_all_agents_is_checked_against_each():
    source = "TOOLS:\n  show_map() -> object\n" + profile("brief", FOR_ALL + "TOOLS:\n  HIDE: [show_map]\n")
    assert marks(source) == ["error PROFILE_UNKNOWN_TOOL show_map"]


def test_a_profile_for_all_agents_ties_with_any_other():
    both = profile("brief", FOR_ALL) + profile("formal")
    assert marks(both) == []
    assert marks("USE BEHAVIOR_PROFILE: formal\n" + both) == ["error PROFILE_PRIORITY_CONFLICT formal"]
    assert marks(both + FOR_ALL) == ["error PROFILE_PRIORITY_CONFLICT 10"] * 2


def test_an_inline_profile_cannot_apply_to_all():
    source = f"AGENT: Desk\nGOAL: x\nBEHAVIOR_PROFILE: brief\n{FOR_ALL}PRIORITY: 1\nWHEN: true\n"
    assert marks(source) == ["warning ignored-key APPLIES_TO"]


def test_renaming_a_skipped_step_shows_in_the_profile():
    flow = "USE BEHAVIOR_PROFILE: brief\nFLOW:\n  greet:\n    REASONING: false\n    THEN: COMPLETE\n"
    skips = profile("brief", "FLOW:\n  SKIP: [greet]\n")
    shown = LiveProject(flow + skips).change_to(flow.replace("greet", "hello") + skips)
    assert [code for found in shown.values() for code, *_ in found] == ["PROFILE_UNKNOWN_STEP"]
