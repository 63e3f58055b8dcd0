-- The current format. A change here needs a migration in migrations.py.

-- What the memory was made with, and figures derived from all of it. Values are JSON.
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- What was seen. A photo is its content; files are the places where it was met.
CREATE TABLE photos (
    id INTEGER PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    min_face REAL,  -- The narrowest face looked for. NULL if only the main face was taken.
    finder TEXT,  -- The one that looked last.
    pixel_digest BLOB,  -- The same for files that differ only in their tags.
    miniature BLOB,  -- 4 x 4 mean colours, which outlast resizing and compression.
    taken TEXT,  -- As 2019-05-31T18:04:00, by the camera's clock. NULL if that is not known.
    is_date_read INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX photos_by_date ON photos (taken);
CREATE INDEX photos_by_pixels ON photos (pixel_digest);
CREATE TABLE files (
    key BLOB PRIMARY KEY,  -- The path's hash, which outlives a path that `forget` erased.
    path BLOB,
    stamp TEXT NOT NULL,  -- Changes whenever the content may have.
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
    score REAL NOT NULL,
    quality REAL NOT NULL DEFAULT 0,
    landmarks BLOB,  -- Five points, as little-endian float32. NULL if they are an average face's.
    start_time REAL,  -- In a video, the seconds between which it is seen.
    end_time REAL,
    time REAL,  -- The second of its best view, which the columns above describe.
    page INTEGER  -- In a file of several, from 1.
);
CREATE INDEX faces_by_photo ON faces (photo);
CREATE TABLE thumbnails (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    jpeg BLOB NOT NULL
);

-- Facts: what users said. Nothing automatic writes here.
CREATE TABLE people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    key TEXT NOT NULL UNIQUE  -- The name without its case, spacing and Unicode form.
);
CREATE TABLE confirmations (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    person INTEGER NOT NULL REFERENCES people DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX confirmations_by_person ON confirmations (person);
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
CREATE TABLE dismissals (  -- Hidden faces. They have no row in `assignments`.
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE
);
CREATE TABLE forgotten (  -- Where in a photo not to look again.
    photo INTEGER NOT NULL REFERENCES photos,
    x REAL NOT NULL,
    y REAL NOT NULL,
    width REAL NOT NULL,
    start_time REAL,
    end_time REAL,
    time REAL,
    page INTEGER
);
CREATE INDEX forgotten_by_photo ON forgotten (photo);
CREATE TABLE history (  -- The steps that `undo` can take back.
    id INTEGER PRIMARY KEY,
    summary TEXT NOT NULL,
    changes TEXT NOT NULL,  -- JSON, as history.py writes it.
    is_undone INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE snapshots (  -- The rows that undoing a step, or redoing it, puts back.
    step INTEGER PRIMARY KEY REFERENCES history ON DELETE CASCADE,
    content BLOB NOT NULL  -- Compressed JSON, as snapshots.py writes it.
);

-- What can be recomputed. Vectors are little-endian float32. A row `is_settled` from a sleep until it
-- next changes, so that the next sleep knows where to look.
CREATE TABLE signatures (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    vector BLOB NOT NULL
);
CREATE TABLE assignments (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    person INTEGER,  -- The confirmed one if there is one, else a guess.
    stranger_group INTEGER,  -- While the face has a person, this is the group to return to.
    confidence REAL NOT NULL DEFAULT 1,  -- That it is the person or, with none, nobody known.
    membership REAL NOT NULL DEFAULT 1,  -- The probability that it belongs to that group.
    is_settled INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX unsettled_assignments ON assignments (face) WHERE NOT is_settled;
CREATE INDEX assignments_by_person ON assignments (person, stranger_group);
CREATE TABLE stranger_groups (  -- Sums of the distinct members' signatures, weighted by quality.
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    total BLOB NOT NULL,
    support REAL NOT NULL DEFAULT 0,  -- The sum of the weights.
    is_settled INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE looks (  -- The same for each cluster of a person's confirmed faces and exemplars.
    id INTEGER PRIMARY KEY,
    person INTEGER NOT NULL,
    support REAL NOT NULL,
    total BLOB NOT NULL,
    is_settled INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX looks_by_person ON looks (person);
CREATE TABLE exemplars (  -- Guesses beyond doubt. A row outlives its face until the looks are redone.
    face INTEGER PRIMARY KEY,
    person INTEGER NOT NULL
);
CREATE INDEX exemplars_by_person ON exemplars (person);
CREATE TABLE prototypes (  -- Plain sums of confirmed signatures, for the entropy gate.
    id INTEGER PRIMARY KEY,  -- The person.
    size INTEGER NOT NULL,
    total BLOB NOT NULL,
    weights BLOB  -- The classifier's row. NULL until the next sleep.
);
CREATE TABLE heads (  -- What a 3D fit of one face says about its person's head.
    id INTEGER PRIMARY KEY,
    face INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    model TEXT NOT NULL,  -- The fingerprint of the face model, which alone can read the evidence.
    evidence BLOB NOT NULL,
    UNIQUE (face, model)
);
