"""Search and the gate, with the real models of the `semantic` extra."""

import json
import math
import shutil
from pathlib import Path

import pytest
from statement_pairs import BOTH_TRUE, CONTRADICTIONS

from worklore import Workspace
from worklore.index import entailment, hub, vectors
from worklore.index.vocabulary import Vocabulary
from worklore.workspace import memo

REWORDED = ("The API is open to anyone", "Every call to the API needs a key")


def harvest(user, cache=Path(__file__).parents[2] / ".cache/huggingface"):
    """Only what reaches the model hub is taken from the real environment."""
    reach = {
        key: value
        for key, value in user.outside.items()
        if key.upper().startswith(("HF_", "SSL_", "HTTP", "REQUESTS_"))
    }
    done = user.process("harvest", env={**reach, "HF_HOME": str(cache)})
    assert done.returncode == 0
    assert "model" not in done.stdout


@pytest.fixture
def reader(user):
    """Someone whose model is fetched."""
    harvest(user)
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


@pytest.mark.semantic
def test_search_goes_by_words_while_most_notes_have_no_vector(reader):
    notes = ["The automobile needs new tyres", *(f"Shelf {number} holds jars" for number in range(60))]
    reader.write("memory/facts.md", "".join(f"- {note}\n" for note in reversed(notes)))
    assert "searched by words alone" in reader.run("search", "car wheels")
    assert reader.found("car wheels") == []
    reader.run("harvest")
    assert "words alone" not in reader.run("search", "car wheels")
    assert reader.found("car wheels")[0] == "The automobile needs new tyres"


@pytest.mark.semantic
def test_a_search_embeds_its_own_project_before_the_newer_notes_of_others(reader):
    reader.run("project", "add", "store")
    reader.write("projects/shop/PROJECT.md", "## Facts\n- The automobile needs new tyres\n")
    reader.write("projects/store/PROJECT.md", "## Facts\n" + "".join(f"- Shelf {n} holds jars\n" for n in range(60)))
    assert reader.found("car wheels") == []
    assert reader.found("car wheels", "-p", "shop") == ["The automobile needs new tyres"]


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
@pytest.mark.parametrize(
    ("premise", "claim", "expected"),
    [
        ("A man is eating pizza", "A man eats something", "entailed"),
        ("A man eats something", "A man is eating pizza", "neutral"),
        ("A man is eating pizza", "Nobody is eating", "contradicted"),
        ("A man is eating pizza. " * 100, "A man eats something", "entailed"),
    ],
)
def test_the_entailment_model_reads_plain_cases_right(reader, premise, claim, expected):
    reading = entailment.reader().compare(premise, claim).of_second
    assert math.exp(getattr(reading, expected)) > 0.8


@pytest.mark.semantic
def test_the_vocabulary_cuts_text_as_the_whole_tokenizer_does_also_after_its_index_is_damaged(reader):
    from tokenizers import Tokenizer

    file = json.loads(entailment.MODEL.record.read_text())[hub.TOKENIZER]
    whole = Tokenizer.from_file(file)
    vocabulary = Vocabulary(file)
    (reader.home / ".cache/worklore/vocabulary.db").write_text("half a file")
    for text in (
        "",
        " Tea  is at 4:30,\nnot ½ past ",
        "naïve ﬁles ☃𒀀𒀁 日本語",
        "internationalisation" * 5,
        'it\'s "so"',
    ):
        assert vocabulary.ids(text) == whole.encode(text, add_special_tokens=False).ids


@pytest.mark.semantic
def test_a_hook_stores_without_the_entailment_model_and_tidy_catches_up(reader):
    reader.remember(REWORDED[0], project=None)
    stored = memo.run(Workspace.open(), f"store {REWORDED[1]}")
    assert "contradict" not in stored
    reader.run("tidy")
    assert REWORDED[1] in reader.run("inbox")


@pytest.mark.semantic
def test_with_a_damaged_entailment_model_the_rules_decide(reader):
    damaged = str(reader.write(reader.home / "hub/model/snapshots/1/file", "half a download"))
    entailment.MODEL.record.write_text(json.dumps({entailment.MODEL.weights: damaged, hub.TOKENIZER: damaged}))
    assert relations(reader, "Tea is at 3", "Tea is at 4") == ["conflict"]


@pytest.mark.semantic
def test_a_damaged_file_in_the_hubs_cache_is_fetched_again(reader):
    paths = json.loads(vectors.ENGLISH.record.read_text())
    cache = reader.home / "cache"
    for model in (vectors.ENGLISH, entailment.MODEL):
        folder = Path(json.loads(model.record.read_text())[hub.TOKENIZER]).parents[2]
        shutil.copytree(folder, cache / "hub" / folder.name, symlinks=True)
    (weights,) = cache.glob(f"hub/*/snapshots/*/{vectors.ENGLISH.weights}")
    weights.resolve().write_text("half a download")
    vectors.ENGLISH.record.write_text(json.dumps(paths | {vectors.ENGLISH.weights: str(weights)}))
    harvest(reader, cache)
    assert weights.read_bytes() == Path(paths[vectors.ENGLISH.weights]).read_bytes()


@pytest.mark.semantic
def test_meaning_is_matched_across_languages_once_one_is_in_use(reader):
    for text in ("Orders ship on Fridays", "Soup is served at noon", "The oven needs a new door"):
        reader.remember(text)
    question = "Wann werden die Bestellungen verschickt?"
    assert "only in English so far" in reader.run("search", question)
    harvest(reader)
    for asked in (question, "Когда отправляют заказы?", "订单什么时候发货？"):
        assert reader.found(asked, "--source", "notes")[:1] == ["Orders ship on Fridays"]


def test_without_the_model_search_says_so_once(user):
    assert ["words only" in user.run("search", "anything") for _ in range(2)] == [True, False]
