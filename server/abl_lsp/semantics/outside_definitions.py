"""The definitions that reach an agent from outside its own text: from its tools, its callers and its grants."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from abl_lsp.document.entry import GRANTED
from abl_lsp.index.view import View
from abl_lsp.semantics.definitions import Definition, Definitions, Sort, by_name, definitions_by_tool
from abl_lsp.semantics.links import Link, incoming, knows_all_callers
from abl_lsp.semantics.profiles import attachments
from abl_lsp.semantics.routes import TransferKind
from abl_lsp.semantics.terms import ANYTHING, Op, Term, in_agent, known, member_of, variable_name
from abl_lsp.semantics.toolbox import Toolbox, shared_tools
from abl_lsp.semantics.tools import Signature
from abl_lsp.semantics.types import record_of, type_named


def from_tools(view: View, box: Toolbox) -> Definitions:
    names = box.mentioned.union(box.names(view)) if box.whole_libraries else box.mentioned | box.imported
    shared = tuple(fact.signature for name in sorted(names) for fact in view.lookup(shared_tools, name))
    reactions = tuple(listed for signature in shared for listed in view.lookup(definitions_by_tool, signature.name))
    return _of_tools(box.declared + shared, reactions, box.spread)


def from_users(view: View, profile: str) -> Definitions:
    """A profile reads the variables of the agents that use it."""
    return tuple(_lender(attachment.agent) for attachment in view.lookup(attachments, profile))


def _lender(agent: str) -> Definition:
    return Definition("", Sort.LENDER, in_agent(agent, ANYTHING))


def from_callers(view: View, agent: str) -> Definitions:
    links = tuple(incoming(view, agent))
    return _of_links(links, knows_all_callers(view, agent)) if links else ()


# Every check asks for these, and few edits change what they are made of.
@lru_cache(maxsize=32)
def _of_tools(
    signatures: tuple[Signature, ...], reactions: tuple[Definitions, ...], spread: frozenset[str]
) -> Definitions:
    of_signatures = (_of_signature(signature, signature.name in spread) for signature in signatures)
    return by_name(chain(*of_signatures, *reactions))


def _of_signature(signature: Signature, is_spread: bool) -> Iterator[Definition]:
    tool, result = signature.name, Term(Op.RESULT, signature.name)
    yield Definition(tool, Sort.RESULT, known(signature.result_type))
    if signature.parameters is not None:
        parameters = record_of((each.name, type_named(each.type)) for each in signature.parameters)
        yield Definition(tool, Sort.PARAMETERS, known(parameters))
    for name in (tool, f"last_{tool}_result", f"_{tool}_result"):
        yield Definition(name, Sort.IMPLIED, result)
    for field in signature.results or ():
        yield Definition(field, Sort.ASSIGNED if is_spread else Sort.IMPLIED, member_of(result, field))


@lru_cache(maxsize=32)
def _of_links(links: tuple[Link, ...], are_all: bool) -> Definitions:
    return by_name(each for link in links for each in _of_link(link, are_all))


def _of_link(link: Link, is_sure: bool) -> Iterator[Definition]:
    def of_caller(op: Op, name: str) -> Term:
        return in_agent(link.caller, Term(op, name)) if is_sure else ANYTHING

    # A handoff also copies the caller's other values.
    if link.kind is TransferKind.HANDOFF and is_sure:
        yield _lender(link.caller)
    for sent in link.sent:
        if not sent.is_dropped:
            yield Definition(variable_name(sent.name), Sort.ASSIGNED, of_caller(Op.SENT, sent.source))
    for grant in link.grants:
        source = GRANTED + grant.path if grant.is_onward else grant.path
        yield Definition(GRANTED + grant.path, Sort.ASSIGNED, of_caller(Op.VARIABLE, source))
        yield Definition(GRANTED + grant.path, Sort.DECLARED, of_caller(Op.DECLARED, source))
