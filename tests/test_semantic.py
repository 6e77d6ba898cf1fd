"""Search and the gate, with the real models of the `semantic` extra."""

import json
from pathlib import Path

import pytest
from statement_pairs import BOTH_TRUE, CONTRADICTIONS

from worklore.index import entailment

REWORDED = ("The API is open to anyone", "Every call to the API needs a key")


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


def relations(user, older, newer):
    user.remember(older)
    return [each["relation"] for each in user.remember(newer)["related"]]


@pytest.mark.semantic
@pytest.mark.parametrize(("older", "newer"), [*CONTRADICTIONS, REWORDED])
def test_a_contradiction_is_flagged_also_in_other_words(reader, older, newer):
    assert relations(reader, older, newer) == ["conflict"]


@pytest.mark.semantic
@pytest.mark.parametrize(("older", "newer"), BOTH_TRUE)
def test_a_mere_difference_is_no_contradiction(reader, older, newer):
    assert relations(reader, older, newer) in ([], ["similar"])


@pytest.mark.semantic
def test_the_entailment_model_gives_what_its_reference_implementation_gives(reader):
    """The figures are from transformers on torch."""
    forward, backward = entailment.reader().both_ways(
        "Always run the linter before you push", "Always run the type checker before you push"
    )
    assert forward == pytest.approx(FORWARD, abs=0.02)
    assert backward == pytest.approx(BACKWARD, abs=0.02)


@pytest.mark.semantic
def test_with_a_damaged_entailment_model_the_rules_decide_and_harvest_says_so(reader):
    damaged = str(reader.write(reader.home / "hub/model/snapshots/1/file", "half a download"))
    record = reader.home / ".local/share/worklore/entailment-model.json"
    record.write_text(json.dumps({entailment.WEIGHTS: damaged, entailment.TOKENIZER: damaged}))
    assert relations(reader, "Tea is at 3", "Tea is at 4") == ["conflict"]
    assert "does not load" in reader.run("harvest")


def test_without_the_model_search_says_so_once(user):
    assert ["words only" in user.run("search", "anything") for _ in range(2)] == [True, False]
