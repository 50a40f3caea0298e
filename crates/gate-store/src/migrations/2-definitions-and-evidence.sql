CREATE TABLE definitions (
    digest TEXT PRIMARY KEY,
    identity TEXT NOT NULL,
    server TEXT NOT NULL,
    origin TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    definition TEXT NOT NULL,
    standing TEXT NOT NULL CHECK (standing IN ('pending', 'accepted', 'rejected'))
);
CREATE INDEX definitions_by_name ON definitions (identity, kind, name);

-- One row, which counts decisions so that running proxies notice them cheaply.
CREATE TABLE review_revision (revision BIGINT NOT NULL);
INSERT INTO review_revision VALUES (0);

CREATE TABLE evidence (
    id TEXT PRIMARY KEY,
    server TEXT NOT NULL,
    tool TEXT NOT NULL,
    actor TEXT NOT NULL,
    reason TEXT NOT NULL,
    seen_ms BIGINT NOT NULL,
    bytes BIGINT NOT NULL,
    text TEXT NOT NULL
);

CREATE TABLE released_texts (id TEXT PRIMARY KEY);
