import pytest
from slips.checkers import InProcess
from slips.sample import VALID_EXAMPLES, Sample


@pytest.mark.parametrize("folder", VALID_EXAMPLES, ids=lambda folder: folder.name)
def test_a_valid_example_has_no_findings_and_no_hints(folder):
    assert InProcess(Sample(folder).files).findings() == []
