-- What the memory was made with, and figures derived from all of it. Values are JSON.
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- What was seen. A photo is its content; files are the places where it was met.
CREATE TABLE photos (
    id INTEGER PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    searched_from REAL  -- The narrowest face looked for. NULL if only the main face was taken.
);
CREATE TABLE files (
    key BLOB PRIMARY KEY,  -- The path's hash, which outlives a path that `forget` erased.
    path BLOB,
    stamp TEXT NOT NULL,
    photo INTEGER NOT NULL REFERENCES photos
) WITHOUT ROWID;
CREATE INDEX files_by_photo ON files (photo);
CREATE TABLE faces (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    photo INTEGER NOT NULL REFERENCES photos,
    x REAL NOT NULL,  -- The centre, in displayed pixels.
    y REAL NOT NULL,
    width REAL NOT NULL,
    tilt REAL NOT NULL,  -- Radians clockwise.
    score REAL NOT NULL
);
CREATE INDEX faces_by_photo ON faces (photo);
CREATE TABLE thumbnails (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    jpeg BLOB NOT NULL
);

-- What people said. Nothing automatic writes here.
CREATE TABLE people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    key TEXT NOT NULL UNIQUE
);
CREATE TABLE labels (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    person INTEGER NOT NULL REFERENCES people DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX labels_by_person ON labels (person);
CREATE TABLE rejections (
    face INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    person INTEGER NOT NULL REFERENCES people DEFERRABLE INITIALLY DEFERRED,
    PRIMARY KEY (face, person)
) WITHOUT ROWID;
CREATE INDEX rejections_by_person ON rejections (person);
CREATE TABLE separations (  -- `face` was rejected from a group that held `other`.
    face INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    other INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    PRIMARY KEY (face, other)
) WITHOUT ROWID;
CREATE INDEX separations_by_other ON separations (other);
CREATE TABLE forgotten (  -- Where in a photo not to look again.
    photo INTEGER NOT NULL REFERENCES photos,
    x REAL NOT NULL,
    y REAL NOT NULL,
    width REAL NOT NULL
);
CREATE INDEX forgotten_by_photo ON forgotten (photo);
CREATE TABLE history (id INTEGER PRIMARY KEY, summary TEXT NOT NULL, changes TEXT NOT NULL);

-- What can be recomputed. Vectors are little-endian float32.
CREATE TABLE signatures (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    vector BLOB NOT NULL
);
CREATE TABLE placements (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    person INTEGER,  -- The label if there is one, else a guess.
    stranger INTEGER,  -- The face's group, or while it has a person, the group to return to.
    confidence REAL NOT NULL DEFAULT 1
);
CREATE INDEX placements_by_person ON placements (person, stranger);
CREATE TABLE strangers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    size INTEGER NOT NULL,
    total BLOB NOT NULL
);
CREATE TABLE prototypes (  -- Sums over labelled faces alone.
    id INTEGER PRIMARY KEY,
    size INTEGER NOT NULL,
    total BLOB NOT NULL,
    weights BLOB  -- The classifier's row. NULL until the next sleep.
);
