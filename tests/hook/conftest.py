import pytest


@pytest.fixture(autouse=True)
def hooks_start_afresh(newcomer):
    """Here it matters what a hook loads, so none is forked from a process that has done that."""
    newcomer.starts_hooks_afresh = True
