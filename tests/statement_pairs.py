"""Pairs, the older first, that the gate has to get right with or without the `semantic` extra."""

CONTRADICTIONS = [
    ("We decided to shard the events table by month", "shard by quarter instead of by month"),
    ("Ana loves the blue logo", "Ana hates the blue logo"),
    ("The job queue runs on Redis", "Switch from Redis to Postgres"),
    ("Parcels go out with DHL", "We no longer use DHL"),
    ("Install packages with npm", "we use pnpm here, not npm"),
    ("Tests are written with Jest", "Replace Jest with Vitest"),
]
BOTH_TRUE = [
    ("Always run the tests first", "run prettier before you commit"),
    ("Always run the tests before you commit", "Always run prettier before you commit"),
    ("Use tabs in Go files", "Use spaces in YAML files"),
    ("Use tabs in Go", "Use spaces in YAML"),
    ("Write commit messages in English", "Write commit messages in the imperative"),
    ("The session cache lives in Redis", "Use Postgres for the job queue instead of Redis"),
    ("Bo owns the label printer", "Ana no longer owns the label printer"),
    ("We use pnpm here not npm", "Use dataclasses instead of dicts"),
    ("Use a mock file system so that tests can run in parallel", "Use mstest instead of custom tests"),
    ("Install dependencies with uv sync", "Use uv instead of pip"),
]
