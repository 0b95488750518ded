from abl_lsp.semantics.cycles import cycles


def found(graph, most=8):
    return [("".join(cycle.names), cycle.length, cycle.edge) for cycle in cycles(graph, str, most=most)]


def test_two_ways_to_one_name_are_no_cycle():
    assert found({"a": "bc", "b": "d", "c": "d", "d": "x"}) == []


def test_each_cycle_comes_with_the_edge_that_starts_it():
    assert found({"s": "a", "a": "xb", "b": "a", "c": "c"}) == [("ab", 2, "b"), ("c", 1, "c")]


def test_a_cycle_longer_than_the_stack_gives_its_first_names():
    ring = {str(number): [str((number + 1) % 20_000)] for number in range(20_000)}
    assert found(ring, most=3) == [("012", 20_000, "1")]
