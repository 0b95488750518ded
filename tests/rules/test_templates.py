import pytest

from support.rules import findings, fixed, fixes, marks, underlined


def saying(words):
    return f'ON_START:\n  SET: name = "Ann"\n  RESPOND: "{words}"\n'


@pytest.mark.parametrize(
    ("broken", "subject", "mended"),
    [
        ("Hi {{name}.", "{{", "Hi {{name}}."),
        ("Hi {{name. Bye {{name}}", "{{", "Hi {{name}}. Bye {{name}}"),
        ("{{name} and {name}}", "{{", None),
        ("{{#if name}Hi{{/if}}", "{{", "{{#if name}}Hi{{/if}}"),
        ("{{#if name}}Hi", "{{#if name}}", "{{#if name}}Hi{{/if}}"),
        ("{{#if name}}Hi{{/each}}", "{{/each}}", "{{#if name}}Hi{{/if}}"),
        ("Hi{{/if}}", "{{/if}}", "Hi"),
        ("{{#fi name}}Hi{{/if}}", "fi", "{{#if name}}Hi{{/if}}"),
        ("{{#each name}}Hi{{/eahc}}", "eahc", "{{#each name}}Hi{{/each}}"),
        ("{{if name}}Hi{{/if}}", "if", "{{#if name}}Hi{{/if}}"),
        ("{{#if name}}Hi{{esle}}Ho{{/if}}", "{{esle}}", "{{#if name}}Hi{{else}}Ho{{/if}}"),
        ("{{name | uper}}", "uper", "{{name | upper}}"),
        ("Hi {{ }}", "{{ }}", None),
        ("Hi {{name}}}.", "}", "Hi {{name}}."),
        ("Hi {{{name}}.", "{", "Hi {{name}}."),
    ],
)
def test_a_broken_template_has_one_finding(broken, subject, mended):
    assert marks(saying(broken)) == [f"warning broken-template {subject}"]
    if mended:
        assert fixed(saying(broken), "broken-template") == saying(mended)


def test_a_block_is_closed_on_its_last_line():
    source = "PERSONA: |\n  {{#if user.name}}\n  Be warm.\n\nON_START:\n  RESPOND: Hi\n"
    assert fixed(source, "broken-template") == source.replace("warm.", "warm.{{/if}}")


@pytest.mark.parametrize("written", ["{name}", "${name}", "{ name }", "{name}}", "name}}"])
def test_single_braces_around_a_known_name(written):
    assert marks(saying(f"Hi {written}.")) == [f"warning single-braces {written}"]
    assert fixed(saying(f"Hi {written}."), "single-braces") == saying("Hi {{name}}.")


@pytest.mark.parametrize("written", ["first name", "first-name"])
def test_a_known_name_in_two_pieces(written):
    source = 'ON_START:\n  SET: first_name = "Ann"\n  RESPOND: "Hi {{NAME}}, {{upper first_name}} {{a-b}}"\n'
    assert marks(source.replace("NAME", written)) == [f"warning broken-template {written}"]
    assert fixed(source.replace("NAME", written), "broken-template") == source.replace("NAME", "first_name")


def test_json_that_a_formula_joins_may_close_in_another_string():
    assert marks("ON_START:\n  SET: body = '{\"a\": ' + '{{input}}}'\n") == []


def test_a_dollar_sign_may_be_money():
    titles = [fix.title for fix in fixes(saying("${name}"), "single-braces")]
    assert titles == ["Change to '{{name}}'", "Change to '${{name}}'"]


@pytest.mark.parametrize("written", ["{session.plan}", "{input}", "{nickname}}", "{UPPER(name)}", "{this.id}"])
def test_single_braces_around_what_the_agent_does_not_define(written):
    assert underlined(saying(written), "single-braces") == [written]


def test_single_braces_in_a_string_of_a_formula():
    assert underlined('ON_START:\n  SET:\n    name = "Ann"\n    line = "Hi {name}"\n', "single-braces") == ["{name}"]


@pytest.mark.parametrize(
    "words",
    [
        "Write {nickname} or {date}.",
        "It is ${{name}}.",
        "{{{name}}}",
        "{'a': {{name}}}",
        "It ends in true}}",
        "{'a': {'b': {{name}}}}",
        "{{#if name}}a{{else if input}}b{{else}}c{{/if}}",
        "{{#custom name}}a{{/custom}} {{name | title}} {{lookup:cities:oslo}} {{! a note }}",
    ],
)
def test_valid_text(words):
    assert marks(saying(words)) == []


@pytest.mark.parametrize(
    "place",
    [
        "COMPLETE:\n  - WHEN: NAME > 3\n",
        'HANDOFF:\n  - TO: Billing\n    WHEN: "NAME > 3"\n',
        "TOOLS:\n  find(n: number) -> object\nON_START:\n  CALL: find\n    WITH:\n      n: NAME + 1\n",
    ],
)
@pytest.mark.parametrize("written", ["{{user.visits}}", "${user.visits}"])
def test_a_tag_in_an_expression(place, written):
    assert marks(place.replace("NAME", written)) == [f"warning placeholder-in-expression {written}"]
    assert fixed(place.replace("NAME", written), "placeholder-in-expression") == place.replace("NAME", "user.visits")


def test_a_tag_may_be_a_value_or_a_setting():
    call = "TOOLS:\n  find(n: string) -> object\nON_START:\n  CALL: find\n    WITH:\n      n: job-{{user.id}}\n"
    assert marks(call + "COMPLETE:\n  - WHEN: user.visits > {{config.MOST}}\n") == []


@pytest.mark.parametrize(("written", "meant"), [("UPER", "UPPER"), ("abl.uper", "abl.upper"), ("Trm", "TRIM")])
def test_a_function_in_a_tag(written, meant):
    assert fixed(saying(f"{{{{{written}(name)}}}}"), "invalid-value") == saying(f"{{{{{meant}(name)}}}}")


def test_a_misspelt_method():
    source = 'COMPLETE:\n  - WHEN: input.contians("bye")\n'
    assert fixed(source, "CEL_CONDITION_UNRESOLVED_CALL") == source.replace("contians", "contains")


def test_typing_a_template_draws_at_most_one_finding():
    words = "Hi {{#if name}}{{name}}{{else}}there{{/if}}."
    for length in range(len(words) + 1):
        assert len(findings(saying(words[:length]))) <= 1, words[:length]


@pytest.mark.parametrize(
    ("value", "codes"),
    [
        ("{{user.price}} * user.count", ["placeholder-in-expression"]),
        ("{{user.price}} * 2", ["SET_PLACEHOLDER_IN_EXPRESSION"]),
        ("{{user.day}}/{{user.month}}", []),
    ],
)
def test_a_tag_in_a_set_has_one_code(value, codes):
    assert [finding.code.name for finding in findings(f"ON_START:\n  SET: total = {value}\n")] == codes
