"""The tables of a campaign file. docs/campaign-file.md explains them.

A released format never changes. A change adds a step to `MIGRATIONS`, which raises the version.
"""

APPLICATION_ID = int.from_bytes(b"SHMG", "big")

_VERSION_1 = """
CREATE TABLE value (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    json TEXT NOT NULL,
    deleted INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE layout (
    id INTEGER PRIMARY KEY,
    json TEXT NOT NULL UNIQUE
);
CREATE TABLE trial (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    state TEXT NOT NULL,
    layout_id INTEGER NOT NULL REFERENCES layout,
    whole INTEGER NOT NULL DEFAULT 0,
    excluded INTEGER NOT NULL DEFAULT 0,
    simulated INTEGER NOT NULL,
    temperature_c REAL,
    recorded_at TEXT NOT NULL,
    origin TEXT NOT NULL,
    deleted INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE shot (
    id INTEGER PRIMARY KEY,
    trial_id INTEGER NOT NULL REFERENCES trial ON DELETE CASCADE,
    phase INTEGER NOT NULL,
    channels TEXT NOT NULL,
    sample_type TEXT NOT NULL CHECK (sample_type IN ('<f4', '<f8')),
    temperature_c REAL,
    recorded_at TEXT NOT NULL,
    origin TEXT NOT NULL,
    source_digest TEXT
);
CREATE INDEX shot_of_trial ON shot (trial_id, phase);
CREATE INDEX shot_of_source ON shot (source_digest);
CREATE TABLE waveform (
    id INTEGER PRIMARY KEY,
    shot_id INTEGER NOT NULL REFERENCES shot ON DELETE CASCADE,
    first_sample INTEGER NOT NULL,
    end_sample INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    samples BLOB NOT NULL
);
CREATE INDEX waveform_of_shot ON waveform (shot_id, first_sample, end_sample);
CREATE TABLE baseline (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    trial_ids TEXT NOT NULL,
    retired INTEGER NOT NULL DEFAULT 0,
    created_at TEXT NOT NULL,
    deleted INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE result (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    record TEXT NOT NULL,
    checksum INTEGER NOT NULL,
    payload BLOB NOT NULL,
    UNIQUE (kind, subject)
);
"""

MIGRATIONS = (_VERSION_1,)
"""Step k takes a file from version k to k + 1; an empty file has version 0."""
FORMAT_VERSION = len(MIGRATIONS)
