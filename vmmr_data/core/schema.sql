-- The catalog, format version 1. Times are UTC in ISO 8601.

-- A site, folder or table that the user named.
CREATE TABLE sources (
    address  TEXT PRIMARY KEY,
    kind     TEXT NOT NULL CHECK (kind IN ('site', 'folder', 'table')),
    as_is    INTEGER NOT NULL,              -- a published benchmark: names and splits stay
    added_at TEXT NOT NULL
);

-- One advert, and so one physical car.
CREATE TABLE listings (
    id       TEXT PRIMARY KEY,              -- what users see and type
    name     TEXT NOT NULL,                 -- the id that its source gave it, which may recur
    origin   TEXT NOT NULL UNIQUE,          -- the page, folder or table entry that it came from
    source   TEXT NOT NULL REFERENCES sources ON DELETE CASCADE,
    vin      TEXT,
    stock    TEXT,                          -- the source's own id for the car
    added_at TEXT NOT NULL
);
CREATE INDEX listings_by_source ON listings (source);
CREATE INDEX listings_by_name ON listings (name);

-- One file that came in. The columns from `make` on repeat the winning decisions.
CREATE TABLE photos (
    id           TEXT PRIMARY KEY,
    listing      TEXT NOT NULL REFERENCES listings ON DELETE CASCADE,
    source       TEXT NOT NULL,             -- its address or original path
    stamp        TEXT,                      -- tells, without reading it, that the original is unchanged
    path         TEXT NOT NULL,             -- relative to the workspace
    sha256       TEXT NOT NULL,
    size         INTEGER NOT NULL,
    checked      TEXT,                      -- the stamp of `path` when it last had that hash
    added_at     TEXT NOT NULL,
    misplaced    INTEGER NOT NULL DEFAULT 0, -- relabelled, and not yet moved within raw/
    make         TEXT,
    model        TEXT,
    year         INTEGER,
    color        TEXT,
    color_source TEXT,
    view         TEXT,
    box          TEXT,                      -- JSON: [left, top, right, bottom] in upright pixels
    split        TEXT,                      -- given by the source
    duplicate_of TEXT,
    status       TEXT NOT NULL DEFAULT 'new' CHECK (status IN ('new', 'kept', 'rejected')),
    reason       TEXT,
    score        REAL
);
CREATE INDEX photos_by_listing ON photos (listing);
CREATE INDEX photos_by_source ON photos (source);
CREATE INDEX photos_by_best_copy ON photos (duplicate_of) WHERE duplicate_of IS NOT NULL;
CREATE INDEX photos_misplaced ON photos (id) WHERE misplaced;

-- A source's own words about a listing or one photo, so that names can be read again.
CREATE TABLE statements (
    scope     TEXT NOT NULL CHECK (scope IN ('listing', 'photo')),
    subject   TEXT NOT NULL,
    exact     INTEGER NOT NULL,             -- published names, never merged into a family
    title     TEXT,
    make      TEXT,
    model     TEXT,
    year      TEXT,
    year_kind TEXT CHECK (year_kind IN ('model', 'registration')),
    color     TEXT,
    body      TEXT,
    PRIMARY KEY (scope, subject)
) WITHOUT ROWID;

-- Each author's latest word on each field of a listing or photo.
CREATE TABLE decisions (
    scope   TEXT NOT NULL CHECK (scope IN ('listing', 'photo')),
    subject TEXT NOT NULL,
    field   TEXT NOT NULL,
    author  TEXT NOT NULL CHECK (author IN ('person', 'source', 'model')),
    value,
    reason  TEXT NOT NULL,
    score   REAL,
    made_at TEXT NOT NULL,
    PRIMARY KEY (scope, subject, field, author)
) WITHOUT ROWID;
-- What `review` asks for. A query uses one of these only if it repeats the condition to the letter.
CREATE INDEX decisions_by_people ON decisions (field) WHERE author = 'person';
CREATE INDEX decisions_in_doubt ON decisions (field, reason, score)
    WHERE field = 'unsure_color' OR field = 'suspect';
CREATE INDEX decisions_near_views ON decisions (field, score)
    WHERE field = 'view' AND abs(score) < 0.75;

CREATE TRIGGER photo_forgotten AFTER DELETE ON photos BEGIN
    DELETE FROM decisions WHERE scope = 'photo' AND subject = old.id;
    DELETE FROM statements WHERE scope = 'photo' AND subject = old.id;
END;
CREATE TRIGGER listing_forgotten AFTER DELETE ON listings BEGIN
    DELETE FROM decisions WHERE scope = 'listing' AND subject = old.id;
    DELETE FROM statements WHERE scope = 'listing' AND subject = old.id;
END;

-- Photos that are known by address and not stored yet.
CREATE TABLE downloads (
    listing TEXT NOT NULL REFERENCES listings ON DELETE CASCADE,
    url     TEXT NOT NULL,
    facts   TEXT,                           -- JSON: what the source says of this photo alone
    failure TEXT,                           -- why the last attempt failed
    final   INTEGER NOT NULL DEFAULT 0,     -- trying again would not help
    PRIMARY KEY (listing, url)
) WITHOUT ROWID;

-- What the crawler found behind a link, so that it need not ask again.
CREATE TABLE visits (
    key        TEXT PRIMARY KEY,            -- the address, without what does not tell pages apart
    source     TEXT NOT NULL REFERENCES sources ON DELETE CASCADE,
    found      TEXT NOT NULL CHECK (found IN ('car', 'no_photos', 'list', 'nothing')),
    origin     TEXT,                        -- the advert's own address, whether or not it was taken
    statement  TEXT,                        -- JSON: what an advert that was left out says
    reader     TEXT NOT NULL,               -- a digest of the profile, spider and rendering used
    visited_at TEXT NOT NULL
) WITHOUT ROWID;

-- Sources and listing origins that were removed for good.
CREATE TABLE forgotten (
    address      TEXT PRIMARY KEY,
    forgotten_at TEXT NOT NULL
) WITHOUT ROWID;

-- Where each dataset put each photo, so that it stays there when photos are added.
CREATE TABLE placements (
    dataset TEXT NOT NULL,                  -- its name and the settings that shape its splits
    photo   TEXT NOT NULL REFERENCES photos ON DELETE CASCADE,
    split   TEXT NOT NULL CHECK (split IN ('train', 'val', 'test')),
    PRIMARY KEY (photo, dataset)
) WITHOUT ROWID;

CREATE TABLE runs (
    id          INTEGER PRIMARY KEY,
    stage       TEXT NOT NULL,
    options     TEXT NOT NULL,              -- JSON
    started_at  TEXT NOT NULL,
    finished_at TEXT                        -- null while it runs, and where it failed
);

-- What a stage needs to know to tell that its results are stale.
CREATE TABLE notes (
    key   TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;
