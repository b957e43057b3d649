-- An index by session dirties a page for each session in every commit. So events
-- are filed by session 1,024 at a time, and a reader looks through those since.
CREATE TABLE filed (
    session TEXT    NOT NULL,
    seq     INTEGER NOT NULL,
    PRIMARY KEY (session, seq)
) STRICT, WITHOUT ROWID;

CREATE VIEW last_filed (seq) AS SELECT ifnull(max(seq), 0) / 1024 * 1024 FROM events;

CREATE TRIGGER filing AFTER INSERT ON events WHEN new.seq % 1024 = 0 BEGIN
    INSERT INTO filed SELECT session, seq FROM events WHERE seq > new.seq - 1024;
END;

-- Every event's session, for a search by session.
CREATE VIEW places (session, seq) AS
    SELECT session, seq FROM filed
    UNION ALL
    SELECT session, seq FROM events WHERE seq > (SELECT seq FROM last_filed);

INSERT INTO filed SELECT session, seq FROM events WHERE +seq <= (SELECT seq FROM last_filed) ORDER BY session, seq;

DROP INDEX events_by_session;
