import pytest

from snnlearn import engine


@pytest.fixture(autouse=True)
def numpy_reference():
    with engine.numpy_target():
        yield
