"""Conditions and formulas: their syntax, functions and variables."""

from abl_lsp.rules.expressions import (
    condition_variables,
    conditions,
    constant_conditions,
    functions,
    templates,
    types,
    variable_names,
)

MODULES = (condition_variables, conditions, constant_conditions, functions, templates, types, variable_names)
