CREATE TABLE log (
    id    TEXT    NOT NULL, -- tells this log from one that replaced it
    epoch INTEGER NOT NULL  -- of the newest agent
) STRICT;

INSERT INTO log VALUES (lower(hex(randomblob(12))), 0);

CREATE TABLE events (
    seq     INTEGER PRIMARY KEY, -- not AUTOINCREMENT, which skips numbers on a conflict
    id      TEXT    NOT NULL UNIQUE,
    time    TEXT    NOT NULL,
    type    TEXT    NOT NULL,
    v       INTEGER NOT NULL,
    session TEXT    NOT NULL, -- empty for none
    data    TEXT    NOT NULL,
    blob    TEXT,
    body    TEXT
) STRICT;

CREATE INDEX events_by_session ON events (session);

CREATE INDEX events_by_blob ON events (blob) WHERE blob IS NOT NULL;

-- The sessions that take no bodies until they start again.
CREATE TABLE deleted (
    session TEXT    NOT NULL PRIMARY KEY,
    erased  INTEGER NOT NULL -- the other stores have forgotten it too
) STRICT, WITHOUT ROWID;

CREATE TABLE blobs (
    hash  TEXT,             -- null once it is erased
    start INTEGER NOT NULL,
    size  INTEGER NOT NULL, -- of the whole blob
    chunk BLOB    NOT NULL,
    UNIQUE (hash, start)
) STRICT;
