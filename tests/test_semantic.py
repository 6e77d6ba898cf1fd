"""Search by meaning, with the real embedding model."""

from pathlib import Path

import pytest


@pytest.fixture
def reader(user):
    """Someone whose model is fetched. Only what reaches the model hub is taken from the real environment."""
    reach = {
        key: value
        for key, value in user.outside.items()
        if key.upper().startswith(("HF_", "SSL_", "HTTP", "REQUESTS_"))
    }
    done = user.process("harvest", env={**reach, "HF_HOME": str(Path(__file__).parents[1] / ".cache/huggingface")})
    assert done.returncode == 0 and "could not be fetched" not in done.stdout
    return user


@pytest.mark.semantic
def test_meaning_finds_what_words_miss_and_identifiers_still_come_first(reader):
    for text in (
        "The automobile needs new tyres",
        "Soup is served at noon",
        "Ticket ERR-4417 is open",
        "A ticket about an error",
    ):
        reader.remember(text)
    reader.run("capture", reader.talk("My puppy chewed the sofa"))
    assert reader.found("car wheels")[0] == "The automobile needs new tyres"
    assert reader.found("dog damaged furniture", "--source", "talks") == ["My puppy chewed the sofa"]
    assert reader.found("which error ticket is ERR-4417")[0] == "Ticket ERR-4417 is open"


def test_without_the_model_search_says_so_once(user):
    assert ["words only" in user.run("search", "anything") for _ in range(2)] == [True, False]
