"""Members, enum values and literals against the types that a project declares."""

from textwrap import indent

import pytest

from abl_lsp.rules.engine import check
from abl_lsp.text import Text
from support.projects import MAIN, build, files_of
from support.rules import findings, findings_in, fixed, text

CODES = ("unknown-member", "unknown-enum-value", "type-mismatch")
DESK = text("""
    TOOLS:
      find(kind: enum(routine, urgent), count?: number, near?: {city: string, km: number}, tags?: string[]) -> {found: boolean, state: 'free' | 'held', doctor: {name: string}, slots: {id: string, fee: number}[]}
      anything() -> object
    ENTITIES:
      size:
        TYPE: enum
        VALUES: [small, large]
    MEMORY:
      session:
        - tries
          TYPE: number
        - note
          TYPE: string
        - slot
          TYPE: object
    GATHER:
      kind:
        options: [routine, urgent]
      floor:
        validate: enum(1, 2)
      box:
        entity_ref: size
      extras:
        options: [tea, wifi]
        list: true
      budget:
        type: number
        range: true
      agreed:
        type: boolean
      remark:
        prompt: "Anything else?"
    FLOW:
      search:
        CALL: find
          AS: slot
      other:
        CALL: anything
          AS: loose
""")  # noqa: E501


def slips(source):
    return [found.subject for found in findings(source) if found.code.name in CODES]


def with_step(lines):
    return DESK + "  next:\n" + indent(lines, "    ") + "\n"


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("slot.fond", ["fond"]),
        ("slot.doctor.nme.first IS SET", ["nme"]),
        ("slot.doctor.name.first IS SET", ["first"]),
        ("slot.slots[0].fe > 1", ["fe"]),
        ('slot["fond"]', ["fond"]),
        ("slot.slots.fee > 1", ["fee"]),
        ("slot.slots.exists(s, s.fe > 1)", ["fe"]),
        ("slot.slots.filter(s, s.fee > 1)[0].idd IS SET", ["idd"]),
        ('ARRAY_FIND(slot.slots, "idd", "a").fe > 1', ["idd", "fe"]),
        ("last_find_result.fond OR find.fond", ["fond", "fond"]),
        ("session.data.values.slot.fond", ["fond"]),
        ("budget.hi > 5", ["hi"]),
        ('slot.success AND slot.error.code == "X" AND slot._error IS SET', []),
        ("slot.slots.length > slot.doctor.name.length AND slot.slots.0.fee > budget.low", []),
        ("loose.whatever.deep AND unheard.of AND remark.city", []),
        ('kind == "urgnt" OR "Routine" != kind', ["urgnt", "Routine"]),
        ('kind NOT IN ["urgent", "later"]', ["later"]),
        ('slot.state == "fre" OR box == "medium"', ["fre", "medium"]),
        ('"cake" IN extras OR extras[0] == "te"', ["cake", "te"]),
        ('intent.confidence > "high" OR intent.unclear == "no"', ['"high"', '"no"']),
        ("floor == 3 OR floor == 2.0", ["3"]),
        ('MATCH_RESULT(note, remark) == "matched"', ["matched"]),
        ('kind == "" OR kind == null OR UPPER(kind) == "URGENT" OR kind contains "urg" OR kind > "a"', []),
        ('agreed == "true" OR slot.found == 1', ['"true"', "1"]),
        ('tries > "three" OR tries == true', ['"three"', "true"]),
        ('kind == true OR note == false OR extras == "tea"', ["true", "false", '"tea"']),
        ('LENGTH(note) == "long"', ['"long"']),
        ('tries == "3" OR note == 3 OR note > 3 OR extras > 0 OR agreed > 0 OR remark == true', []),
        ('ROUND(tries, "two") > ADD("1", true)', ['"two"', "true"]),
        ('JOIN("a", 1) == PAD_START(7, 3, 0)', ['"a"', "1"]),
        ('MATCHES(note, remark, "nmae")', ["nmae"]),
    ],
)
def test_conditions(condition, expected):
    assert slips(with_step(f"CHECK: {condition}")) == expected


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ('RESPOND: "{{slot.fond}} {{#if slot.stat}}{{UPPER(slot.doctor.nam)}}{{/if}}"', ["fond", "stat", "nam"]),
        (
            'RESPOND: "{{#each slot.slots}}{{this.fe}} {{Fee}} {{fee}} {{note}} {{host}} {{@index}}{{/each}}"',
            ["fe", "Fee"],
        ),
        ('RESPOND: "{{#each loose.rows}}{{slot.other}}{{/each}}"', []),
        ('RESPOND: "{{#each slot.slots}}{{else}}{{slot.fond}}{{/each}}"', ["fond"]),
        ("SET:\n  who = slot.doctor\n  label = who.nam", ["nam"]),
        ("SET: first = COALESCE(slot.slots[0], null)\nCHECK: first.fe > 1", ["fe"]),
        ("SET: slot.extra = 1\nCHECK: slot.extra > 0 AND slot.fond", ["fond"]),
        ("SET: slot = loose\nCHECK: slot.fond", []),
        ("SET: slot = {other: 1}\nCHECK: slot.other > 0", []),
        ("SET: pair = {city: 1}\nCHECK: pair.country OR pair.ctiy", ["ctiy"]),
        ("SET:\n  a = b\n  b = a.next\n  a = slot\nCHECK: b.anything", []),
        ('SET: kind = "urgnt"\nCHECK: kind == "urgnt"', ["urgnt"]),
        ('SET: kind = agreed ? "urgent" : "rutine"', ["rutine"]),
        ('SET: kind = loose.kind\nCHECK: kind == "other" OR kind == "urgnt"', ["urgnt"]),
        ('SET: stage = "booked"\nCHECK: stage == "boked" OR stage == "cancelled"', ["boked"]),
        ('SET: stage = "stage1"\nCHECK: stage == "stage2" OR stage == "unstage1"', []),
        ('SET:\n  tries = "0"\n  note = 5\n  agreed = "yes"', ['"0"', "5", '"yes"']),
        ('SET:\n  tries = null\n  tries = ""\n  tries = "{{note}}"\n  extras[0] = "tea"', []),
        ('ON_INPUT:\n  - ELSE:\n    SET:\n      kind = "remark"\n      tries = "0"\n      box = "big"', ["big"]),
        ('CALL: find\n  WITH:\n    kind: "urgnt"\n    count: "2"\n    tags: ["a", 1]', ["urgnt", '"2"', "1"]),
        ('CALL: find\n  WITH:\n    near:\n      km: "far"', ['"far"']),
        ('CALL: find(kind: "urgent", near: {city: 5}, tags: "a")', ["5", '"a"']),
        ('CALL: find\nCHECK: doctor.nam == "x" OR found == "yes"', ["nam", '"yes"']),
        ("CALL: find\nON_SUCCESS:\n  SET: x = result.fond", ["fond"]),
        ("PARALLEL:\n  - CALL: find\n    AS: a\n    SET: x = result.fond\nCHECK: a.stat", ["fond", "stat"]),
        ('PARALLEL:\n  - CALL: find\n    AS: a\n    DEFAULT: {"none": true}\nCHECK: a.none', []),
        (
            "PARALLEL:\n  - CALL: find\n    FOR_EACH: slot.slots\n    FILTER: item.fe\n    AS: a\nCHECK: a[0].stat",
            ["fe", "stat"],
        ),
        ('SET: tag = en-US\nCHECK: tag == "en-US"', []),
        ("GATHER:\n  - ok:\n      type: boolean\n      options: [Yes, No]\nCHECK: ok == true", []),
        ("GATHER:\n  - room:\n      options: [no-smoking, sea view]\n      default: sea veiw", ["sea veiw"]),
        ('GATHER:\n  - at:\n      options: [10:30, a: b]\nCHECK: at IN ["10:30", "a: b"]', []),
        ('GATHER:\n  - at:\n      options:\n        - 10:30\n        - "a, b"\nCHECK: at IN ["10:30", "a, b"]', []),
        ("TRANSFORM: slot.slot AS s INTO cheap", ["slot"]),
        ("TRANSFORM: slot.slots AS s INTO cheap\n  FILTER: s.fe < 9\n  SORT_BY: fea asc", ["fe", "fea"]),
        (
            "TRANSFORM: slot.slots AS s INTO cheap\n  MAP:\n    cost: s.fee\n  SORT_BY: cost\nCHECK: cheap[0].fee",
            ["fee"],
        ),
        ("TRANSFORM:\n  SOURCE: slot.slots\n  AS: slot\n  INTO: cheap\n  FILTER: slot.fee\nCHECK: cheap[0].fe", ["fe"]),
        ('GATHER:\n  - kind: required\nCHECK: kind == "later"', ["later"]),
        ('GATHER:\n  - kind:\n      options: [later]\nCHECK: kind == "later"', []),
        ("GATHER:\n  - kind: default=later\n  - n:\n      type: number\n      default: many", ["later", "many"]),
        ('GATHER:\n  - n:\n      type: number\n      default: "2"\n  - extras: default=tea', []),
    ],
)
def test_steps(lines, expected):
    assert slips(with_step(lines)) == expected


@pytest.mark.parametrize(
    ("declared", "value", "expected"),
    [
        ("number", '"0"', ['"0"']),
        ("boolean", "yes", ["yes"]),
        ("array", "0", ["0"]),
        ("string", "[]", ["[]"]),
        ("array<number>", '[1, "b"]', ['"b"']),
        ("enum<[low, high]>", "hihg", ["hihg"]),
        ("date", "NOW()", []),
        ("string", "pending", []),
        ("nullable<number>", "null", []),
        ("Hotel", "1", []),
    ],
)
def test_initial_values(declared, value, expected):
    assert slips(f"MEMORY:\n  session:\n    - x\n      TYPE: {declared}\n      INITIAL: {value}\n") == expected


def test_a_tool_in_a_library_is_judged_there_and_where_it_is_called():
    source = """
        ON_START:
          CALL: quote
            WITH:
              nights: "two"
            AS: offer
          RESPOND: "{{offer.totl}} {{offer.tax}}"
        # file: tools/shop.tools.abl
        TOOLS:
          quote(nights: number = "1") -> {total: number, rooms: {id: string}[]} | null
            MODEL_CONTEXT:
              FIELDS:
                - rooms[].idd
            process:
              after:
                result:
                  tax: "result.raw_tax"
            on_result:
              set:
                price: result.price
                long: nights == "many"
    """
    assert slips(source) == ['"two"', "totl", '"1"', "idd", "price", '"many"']


def test_what_a_librarys_tool_assigns_has_its_type_in_the_agent():
    source = """
        TOOLS:
          file: "../tools/shop.tools.abl"
        COMPLETE:
          - WHEN: guest.nmae IS SET
        # file: tools/shop.tools.abl
        TOOLS:
          find() -> {person: {name: string}}
            on_result:
              set:
                guest: result.person
    """
    assert slips(source) == ["nmae"]


def test_a_tools_arguments_are_a_record_in_its_checks():
    source = """
        EXECUTION:
          guardrail_builtins: true
        TOOLS:
          pay(amount: number) -> {id: string}
            process:
              before:
                params:
                  cents: "params.amount * 100"
                require: [params.cents > 0, params.amont > 0]
        CONSTRAINTS:
          - REQUIRE tool_args.amunt > 0 BEFORE calling pay
            WHEN: tool_args.amount > "ten"
    """
    assert [found.subject for found in findings(source) if "am" in found.message] == ["amont", "amunt", '"ten"']


def test_a_workflow_that_answers_later_may_give_other_fields():
    tool = "TOOLS:\n  start() -> {total: number}\n    type: workflow\n    mode: async\n"
    assert slips(tool + "COMPLETE:\n  - WHEN: start.run_id IS SET AND start.totl > 0\n") == ["totl"]


def test_secure_results_and_attachments():
    source = """
        TOOLS:
          pay(card: string) -> {receipt: string, paid: boolean}
        ATTACHMENTS:
          photo:
            category: image
        FLOW:
          ask:
            SECURE_INPUT:
              CALL pay WITH: {card: "{{secure.card}}"}
                AS: payment
                RESULT_FIELDS: [receipt, paid, totl]
            CHECK: payment.reciept IS SET AND payment.paid == "yes" AND photo.extractd_text != photo.url
    """
    assert slips(source) == ["totl", "reciept", '"yes"', "extractd_text"]


def test_a_profile_and_a_handoffs_target_read_the_agents_variables():
    source = """
        USE BEHAVIOR_PROFILE: young
        TOOLS:
          find() -> {name: string}
        GATHER:
          card:
            options: [junior, adult]
        ON_START:
          CALL: find AS reader
        HANDOFF:
          - TO: Billing
        # file: agents/billing.agent.abl
        AGENT: Billing
        GOAL: "Bill {{reader.nmae}} by {{other.name}}"
        # file: young.behavior_profile.abl
        BEHAVIOR_PROFILE: young
        WHEN: card == "junor"
    """
    assert slips(source) == ["nmae", "junor"]


ROUTES = """
    TOOLS:
      find() -> {found: boolean}
    MEMORY:
      persistent:
        - PATH: workflow.slot
          SCOPE: execution_tree
          TYPE: object
        - PATH: workflow.count
          SCOPE: execution_tree
          TYPE: number
    GATHER:
      kind:
        options: [routine, urgent]
    ON_START:
      CALL: find
        AS: slot
      SET: workflow.slot = slot
    HANDOFF:
      - TO: Billing
        CONTEXT:
          pass: [kind, slot.fond]
          set:
            copy: slot
            plan: "gld"
          memory_grants:
            - path: workflow.slot
            - path: workflow.count
              access: readwrite
        ON_RETURN:
          MAP:
            plan: chosen
    DELEGATE:
      - TO: Billing
        INPUT:
          given: slot
        RETURNS:
          plan: returned
          kind: kind
    COMPLETE:
      - WHEN: chosen == "silver" OR returned == "bronze" OR kind == "rutine"
    # file: agents/billing.agent.abl
    AGENT: Billing
    GATHER:
      plan:
        options: [basic, gold]
    ON_START:
      SET: granted_memory.workflow.count = "one"
    COMPLETE:
      - WHEN: kind == "later" OR copy.a OR given.b OR granted_memory.workflow.slot.c
"""


def test_types_cross_routes_in_both_directions():
    assert slips(ROUTES) == ["fond", "gld", "silver", "bronze", "rutine", '"one"', "later", "a", "b", "c"]


def test_a_second_source_of_an_unknown_type_silences_a_value_from_a_route():
    other = """
    # file: agents/other.agent.abl
    AGENT: Other
    ON_START:
      SET: execution_tree.workflow.slot = from_the_host
    HANDOFF:
      - TO: Billing
        PASS: [kind, copy, given]
    """
    assert not {"later", "a", "b", "c"} & set(slips(ROUTES + other))


def test_a_remote_agent_is_not_the_local_one_of_its_name():
    remote = ROUTES.replace("      - TO: Billing\n", "      - TO: Billing\n        LOCATION: remote\n")
    assert slips(remote) == ["fond", "rutine"]


@pytest.mark.parametrize(
    ("code", "wrong", "right"),
    [
        ("unknown-member", 'RESPOND: "{{slot.doctor.nme}}"', 'RESPOND: "{{slot.doctor.name}}"'),
        ("unknown-enum-value", "CHECK: kind IN ['Urgent']", "CHECK: kind IN ['urgent']"),
        ("type-mismatch", 'CHECK: agreed == "yes"', "CHECK: agreed == true"),
        ("type-mismatch", 'SET: tries = "0"', "SET: tries = 0"),
        ("type-mismatch", "SET: note = 5", 'SET: note = "5"'),
        ("type-mismatch", 'RESPOND: "{{JOIN(extras, 1)}}"', "RESPOND: \"{{JOIN(extras, '1')}}\""),
    ],
)
def test_fixes(code, wrong, right):
    assert fixed(with_step(wrong), code) == with_step(right)


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("slot.doctor.age", "'slot.doctor' has no field 'age'. It has 'name'."),
        ("slot.slots.id", "'slot.slots' is a list, and 'id' is a field of its items. Pick one, as with `[0]`."),
        ('kind == "later"', "'kind' is never 'later'. It is one of 'routine' or 'urgent'."),
        ('agreed == "yes"', "'agreed' is a boolean, but it is compared with text. Write `true`."),
    ],
)
def test_messages(condition, message):
    assert [found.message for found in findings(with_step(f"CHECK: {condition}")) if found.code.name in CODES] == [
        message
    ]


def _marks(members):
    return [(found.place.span, found.message) for found in findings_in(members) if found.code.name in CODES]


def test_after_any_line_goes_or_comes_the_findings_are_those_of_a_fresh_check():
    files = files_of(ROUTES)
    members = build(files)
    for name, content in files.items():
        lines = content.split("\n")
        for at in range(1, len(lines)):
            for now in ("\n".join(lines[:at] + lines[at + 1 :]), content):
                members[name].document.update(Text(now))
                members[name].project.changed(members[name])
                assert _marks(members) == _marks(build({**files, name: now})), lines[at]


@pytest.mark.parametrize(
    "line", ["  find() -> {found: boolean, doctor: {name: string}}", "    options: [routine, urgent]", "    list: true"]
)
def test_typing_a_declaration_causes_no_finding_where_it_is_used(line):
    source = text("""
        AGENT: Desk
        TOOLS:
          find() -> {found: boolean, doctor: {name: string}}
        GATHER:
          kind:
            options: [routine, urgent]
          extras:
            options: [tea]
            list: true
        COMPLETE:
          - WHEN: find.found AND find.doctor.name == "x" AND kind == "urgent" AND extras[0] == "tea"
    """)
    member = build(source)[MAIN]
    for length in range(len(line) + 1):
        member.document.update(Text(source.replace(line, line[:length])))
        member.project.changed(member)
        found, crashes = check(member)
        assert not crashes
        assert [each.message for each in found if each.code.name in CODES] == [], line[:length]


def test_long_chains_and_webs_of_assignments_end():
    chain = "".join(f"  v{n + 1} = [v{n}, v{n}.a, v{n // 2}]\n" for n in range(300))
    assert slips(with_step(f"SET:\n{chain}CHECK: slot.fond" + " + 1" * 400)).count("fond") == 1


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("CALL: find(count: slot.slots)", ["slot.slots"]),
        ("CALL: find\n  WITH:\n    count: agreed", ["agreed"]),
        ("CALL: find\n  WITH:\n    kind: box", ["box"]),
        ("CALL: find\n  WITH:\n    near:\n      km: slot.doctor", ["slot.doctor"]),
        ("SET: note = slot.doctor", ["slot.doctor"]),
        ('SET: wish = "urgnt"\nCALL: find(kind: wish)', ["urgnt"]),
        ('SET: wish = "later"\nCALL: find(kind: wish)', []),
        ("CALL: find(kind: kind, count: floor, tags: kind, near: loose)", []),
        ("CALL: find(kind: note, count: remark, tags: extras, near: slot.doctor)", []),
        ("CALL: find(kind: from_the_host, count: slot.slots.length)", []),
        ("SET: note = tries", []),
        ("SET: agreed = yes", ["yes"]),
        ("SET: note = yes", []),
        ('SET: tries = tries * "two" - "1"', ['"two"']),
    ],
)
def test_a_variable_is_reported_where_no_conversion_makes_it_fit(lines, expected):
    assert slips(with_step(lines)) == expected


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ('kind > "routine"', ['"routine"']),
        ('session.age >= "many"', ['"many"']),
        ('session.day < "2030-01-01" AND session.age > "18" AND session.initial < "M"', []),
        ('LOWER(kind) == "urgnt"', ["urgnt"]),
        ('UPPER(kind) == "urgent"', ["urgent"]),
        ('UPPER(kind) == "URGENT" OR TRIM(kind) == "other"', []),
        ('session.kind == "urgnt"', ["urgnt"]),
        ('session.kind == "other" OR session.agreed == "yes"', []),
    ],
)
def test_comparisons_of_derived_and_undeclared_values(condition, expected):
    assert slips(with_step(f"CHECK: {condition}")) == expected


TILL = text("""
    # file: agents/till.agent.abl
    AGENT: Till
    GOAL: "Take payment"
    GATHER:
      mode:
        options: [card, cash]
""")


def test_a_literal_that_is_passed_on_is_mended_where_it_is_set():
    source = 'ON_START:\n  SET: mode = "crad"\nHANDOFF:\n  - TO: Till\n    PASS: [mode]\n' + TILL
    assert slips(source) == ["crad"]
    assert fixed(source, "unknown-enum-value") == source.replace("crad", "card")


def test_an_option_that_the_target_spells_otherwise_is_reported_on_the_route():
    source = "GATHER:\n  way:\n    options: [card, csah]\nDELEGATE:\n  - TO: Till\n    INPUT:\n      mode: way\n" + TILL
    assert slips(source) == ["way"]
    assert slips(source.replace("csah", "voucher")) == []


def test_types_cross_an_alias_both_ways():
    source = text("""
        SUPERVISOR: Desk
        AGENTS:
          pay: Till
        DELEGATE:
          - TO: pay
            INPUT:
              mode: "csah"
            RETURNS:
              mode: paid_by
        COMPLETE:
          - WHEN: paid_by == "crad"
    """)
    assert sorted(slips(source + TILL)) == ["crad", "csah"]
