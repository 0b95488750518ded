"""Projects of the sizes at which a graph gets hard to read, as `{path: text}`."""

from textwrap import indent

TOPICS = (
    "Billing Claims Policies Renewals Payments Refunds Fraud Quotes Address Documents Travel Motor Home Health Pets "
    "Life Pensions Complaints Callbacks Repairs Glass Towing Hire_Cars Medical Dental Luggage Flood Fire Theft Legal "
    "Brokers Discounts Loyalty Surveys Privacy Identity Letters Arrears Valuations"
).split()
MEMORY = """\
MEMORY:
  persistent:
    - PATH: case.customer_id
      SCOPE: execution_tree
    - PATH: case.status
      SCOPE: execution_tree
    - PATH: case.iban
      SCOPE: execution_tree
      SENSITIVE: true
"""
GRANTS = (
    "- path: case.customer_id\n",
    "- path: case.customer_id\n- path: case.status\n  access: readwrite\n",
    "- path: case.iban\n",
)


def file_of(agent: str) -> str:
    return f"agents/{agent.lower()}.agent.abl"


def _route(target: str, number: int) -> str:
    return (
        f'  - TO: {target}\n    WHEN: intent.category == "{target.lower()}"\n    RETURN: true\n'
        "    CONTEXT:\n      pass: [case.customer_id]\n      history: last_4\n      memory_grants:\n"
        + indent(GRANTS[number % len(GRANTS)], " " * 8)
    )


def insurer(agents: int, desks: int) -> dict[str, str]:
    """Front_Door routes to the desks, and they to the others."""
    names = TOPICS[: agents - 1]
    targets = {"Front_Door": names[:desks]}
    targets |= {desk: names[desks + at :: desks] for at, desk in enumerate(names[:desks])}
    files = {}
    for name in ["Front_Door", *names]:
        routes = "".join(_route(target, names.index(target)) for target in targets.get(name, []))
        header = "SUPERVISOR" if name == "Front_Door" else "AGENT"
        files[file_of(name)] = f'{header}: {name}\nGOAL: "Help"\n' + (f"{MEMORY}HANDOFF:\n{routes}" if routes else "")
    files[file_of("Claims")] += claim_flow()
    return files


STEPS = (
    "greet identify verify find_policy check_cover ask_date ask_place describe_loss ask_photos ask_police check_fraud "
    "estimate check_limit offer_cash offer_repair pick_garage book_repair ask_iban check_iban pay_out ask_hire_car "
    "book_hire_car summarise confirm file_claim send_letter ask_rating thank decline apologise"
).split()
_BRANCHES = {
    "verify": "CALL: verify_caller\nON_SUCCESS: find_policy\nON_FAILURE: identify",
    "check_cover": "ON_RESULT:\n  - IF: policy.is_active == true\n    THEN: ask_date\n  - ELSE:\n    THEN: decline",
    "ask_photos": "AWAIT_ATTACHMENT:\n  NAME: photo\n  ON_TIMEOUT: check_fraud\nTHEN: ask_police",
    "check_fraud": "ON_RESULT:\n  - IF: risk > 0.8\n    THEN: HANDOFF Fraud\n  - ELSE:\n    THEN: estimate",
    "estimate": "DO:\n  - DELEGATE: Payments\nTHEN: check_limit",
    "check_limit": (
        'ON_RESULT:\n  - IF: amount > 5000 AND policy.tier != "premium"\n    THEN: ESCALATE\n'
        "  - IF: amount < 500\n    THEN: offer_cash\n  - ELSE:\n    THEN: offer_repair"
    ),
    "offer_cash": 'ON_INPUT:\n  - IF: input contains "yes"\n    THEN: ask_iban\n  - ELSE:\n    THEN: offer_repair',
    "book_repair": "CALL: book_garage\nON_SUCCESS: ask_hire_car\nON_FAILURE: pick_garage",
    "check_iban": "CHECK: LENGTH(iban) > 14\nON_FAIL: ask_iban\nTHEN: pay_out",
    "pay_out": "CALL: send_money\nTHEN: summarise",
    "file_claim": "CALL: file_claim\nON_SUCCESS: send_letter\nON_FAILURE: apologise",
    "thank": "THEN: COMPLETE",
    "decline": "THEN: COMPLETE",
    "apologise": "THEN: ESCALATE",
}


def claim_flow() -> str:
    text = "FLOW:\n"
    for step, following in zip(STEPS, [*STEPS[1:], "COMPLETE"], strict=True):
        work = f"GATHER: {step.removeprefix('ask_')}\n" if step.startswith("ask_") else ""
        body = _BRANCHES.get(step, f"{work}THEN: {following}")
        text += f"  {step}:\n    REASONING: false\n{indent(body, '    ')}\n"
    return text
