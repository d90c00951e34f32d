import pytest

from tests.factories.prolific import serve_prolific


@pytest.fixture(autouse=True)
def prolific():
    with serve_prolific() as stand_in:
        yield stand_in
