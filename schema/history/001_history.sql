-- Format 1 of the benchmark history. A released migration never changes: add the next number.
-- Dates are seconds since 1970 UTC.

-- Results that may be compared with each other.
CREATE TABLE series (
    id INTEGER PRIMARY KEY,
    benchmark TEXT NOT NULL,
    input_hash TEXT NOT NULL, -- empty for imported results
    settings TEXT NOT NULL,
    machine TEXT NOT NULL,
    device TEXT NOT NULL,
    quantity TEXT NOT NULL, -- 's' for any unit of time, else the unit
    unit TEXT NOT NULL,     -- that of the first result, and of the points
    revision_count INTEGER NOT NULL DEFAULT 0,
    sample_count INTEGER NOT NULL DEFAULT 0,
    failure_count INTEGER NOT NULL DEFAULT 0,
    UNIQUE (benchmark, input_hash, settings, machine, device, quantity)
) STRICT;

-- The measured commits and their ancestors, so that the file answers without the repository.
CREATE TABLE commits (
    hash TEXT PRIMARY KEY,
    parents TEXT NOT NULL, -- a JSON list of hashes
    committed_at REAL NOT NULL,
    ordered_at REAL NOT NULL -- committed_at, raised until it is later than every parent's
) STRICT, WITHOUT ROWID;

CREATE TABLE revisions (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    commit_hash TEXT, -- NULL for a name that git does not know
    dirty INTEGER NOT NULL,
    ordered_at REAL NOT NULL -- the commit's, or else the date of the first result; ties go by id
) STRICT;
CREATE INDEX revisions_by_commit ON revisions (commit_hash) WHERE commit_hash IS NOT NULL;

-- One run of one benchmark.
CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    series INTEGER NOT NULL REFERENCES series,
    revision INTEGER NOT NULL REFERENCES revisions,
    fingerprint TEXT NOT NULL, -- the same result has the same one in every database
    measured_at REAL NOT NULL,
    source TEXT NOT NULL, -- weft, gbench, hyperfine or csv
    unit TEXT NOT NULL,   -- of the metric 'value'
    scale REAL NOT NULL,  -- from that unit to the series'
    failure TEXT,         -- why there are no samples; a missing result has neither
    details TEXT,         -- a JSON object: hashes, the unit of work, the other side
    UNIQUE (series, revision, fingerprint)
) STRICT;

CREATE TABLE measurements (
    result INTEGER NOT NULL REFERENCES results,
    metric TEXT NOT NULL,
    position INTEGER NOT NULL, -- measurements of one position were taken together
    value REAL NOT NULL,
    PRIMARY KEY (result, metric, position)
) STRICT, WITHOUT ROWID;

-- Summaries, in order, so that no query reads every sample. They can be made again from the tables above.
CREATE TABLE points (
    series INTEGER NOT NULL REFERENCES series,
    metric TEXT NOT NULL,
    ordered_at REAL NOT NULL,
    revision INTEGER NOT NULL REFERENCES revisions,
    measured_at REAL NOT NULL,
    sample_count INTEGER NOT NULL,
    failure_count INTEGER NOT NULL,
    median REAL,
    lower_quartile REAL,
    upper_quartile REAL,
    relative REAL, -- the median of a time over the yardstick's time beside it
    PRIMARY KEY (series, metric, ordered_at, revision)
) STRICT, WITHOUT ROWID;
CREATE UNIQUE INDEX points_by_revision ON points (revision, series, metric);

CREATE TRIGGER commit_moved AFTER UPDATE OF ordered_at ON commits WHEN new.ordered_at <> old.ordered_at BEGIN
    UPDATE revisions SET ordered_at = new.ordered_at + 0.5 * dirty WHERE commit_hash = new.hash;
END;
CREATE TRIGGER revision_moved AFTER UPDATE OF ordered_at ON revisions WHEN new.ordered_at <> old.ordered_at BEGIN
    UPDATE points SET ordered_at = new.ordered_at WHERE revision = new.id;
END;

-- Shifts that someone has agreed to live with.
CREATE TABLE accepted (
    series INTEGER NOT NULL REFERENCES series,
    revision INTEGER NOT NULL REFERENCES revisions,
    note TEXT NOT NULL,
    accepted_at REAL NOT NULL,
    PRIMARY KEY (series, revision)
) STRICT, WITHOUT ROWID;

-- The fastest tuning found for a plan on a device.
CREATE TABLE tunings (
    kernel_hash TEXT NOT NULL,
    plan_hash TEXT NOT NULL, -- of the default plan
    device TEXT NOT NULL,
    tuning TEXT NOT NULL, -- as --tuning takes it
    seconds REAL NOT NULL,
    tuned_at REAL NOT NULL,
    PRIMARY KEY (kernel_hash, plan_hash, device)
) STRICT, WITHOUT ROWID;

-- The views keep their columns in every later format.
CREATE VIEW samples (benchmark, revision, measured_at, machine, device, value, unit) AS
SELECT s.benchmark, v.name, strftime('%Y-%m-%dT%H:%M:%SZ', r.measured_at, 'unixepoch'), s.machine, s.device,
       m.value, r.unit
FROM series s
JOIN results r ON r.series = s.id
JOIN revisions v ON v.id = r.revision
JOIN measurements m ON m.result = r.id AND m.metric = 'value';

CREATE VIEW metrics (benchmark, settings, revision, dirty, measured_at, machine, device, run, sample, metric, value) AS
SELECT s.benchmark, s.settings, v.name, v.dirty, strftime('%Y-%m-%dT%H:%M:%SZ', r.measured_at, 'unixepoch'),
       s.machine, s.device, r.id, m.position, m.metric, m.value
FROM series s
JOIN results r ON r.series = s.id
JOIN revisions v ON v.id = r.revision
JOIN measurements m ON m.result = r.id;

CREATE VIEW failures (benchmark, revision, measured_at, machine, device, reason) AS
SELECT s.benchmark, v.name, strftime('%Y-%m-%dT%H:%M:%SZ', r.measured_at, 'unixepoch'), s.machine, s.device,
       r.failure
FROM series s
JOIN results r ON r.series = s.id
JOIN revisions v ON v.id = r.revision
WHERE r.failure IS NOT NULL;
