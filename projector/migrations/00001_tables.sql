-- The tables are the projector's own, and a later version may change them.
-- Their columns are in the order in which rows.go spells them for COPY.
-- They have no foreign keys: the audit has checked more than those would.

-- +goose Up

-- One row: the log that the database holds, and how much of it.
CREATE TABLE rollbook_store.cursor (
    key        text COLLATE "C" NOT NULL,
    origin     text NOT NULL,
    chain      bytea NOT NULL,
    size       bigint NOT NULL,
    time       timestamptz NOT NULL,
    checkpoint bytea NOT NULL, -- the signed note that the entries were proven under
    audit      bytea NOT NULL  -- from which the audit resumes
);
CREATE UNIQUE INDEX cursor_is_one_row ON rollbook_store.cursor ((true));

CREATE TABLE rollbook_store.games (
    game         bigint PRIMARY KEY,
    sealed_at    timestamptz NOT NULL,
    server       text COLLATE "C" NOT NULL,
    match        text COLLATE "C" NOT NULL,
    number       bigint NOT NULL,
    player0      text COLLATE "C" NOT NULL,
    player1      text COLLATE "C" NOT NULL,
    house        smallint,
    tags0        text[] NOT NULL,
    tags1        text[] NOT NULL,
    key0         bytea,
    key1         bytea,
    scheme       text NOT NULL,
    rules        text NOT NULL,
    variant      text,
    crawford     boolean NOT NULL,
    jacoby       boolean NOT NULL,
    reroll       boolean NOT NULL,
    first        smallint,
    length       integer,
    score0       bigint,
    score1       bigint,
    custody      text NOT NULL,
    ttl          integer NOT NULL,
    commitment   bytea NOT NULL,
    verdict      text NOT NULL,
    precedence   text NOT NULL,
    late         boolean NOT NULL,
    fault        text,
    fault_entry  bigint,
    fault_detail text,
    ended_at     timestamptz,
    reveal_entry bigint,
    ending       text,
    winner       smallint,
    points       integer,
    seed         bytea
);
CREATE INDEX games_by_time ON rollbook_store.games (sealed_at, game);
CREATE INDEX games_by_server ON rollbook_store.games (server, game);
CREATE INDEX games_by_match ON rollbook_store.games (match, server, number);
CREATE INDEX games_by_player0 ON rollbook_store.games (player0, game);
CREATE INDEX games_by_player1 ON rollbook_store.games (player1, game);
CREATE INDEX games_by_commitment ON rollbook_store.games (commitment, server);
CREATE INDEX games_not_verified ON rollbook_store.games (verdict, game) WHERE verdict <> 'verified';

-- Every entry between a seal and its reveal is one row of the next six tables.

CREATE TABLE rollbook_store.contributions (
    game      bigint,
    entry     bigint,
    time      timestamptz NOT NULL,
    n         smallint NOT NULL,
    seat      smallint NOT NULL,
    round     integer,
    by_server boolean NOT NULL,
    signed    boolean NOT NULL,
    value     bytea NOT NULL,
    PRIMARY KEY (game, entry)
);

CREATE TABLE rollbook_store.anchors (
    game      bigint,
    entry     bigint,
    time      timestamptz NOT NULL,
    n         smallint NOT NULL,
    round     integer NOT NULL,
    signature bytea NOT NULL,
    PRIMARY KEY (game, entry)
);

CREATE TABLE rollbook_store.rolls (
    game    bigint,
    entry   bigint,
    time    timestamptz NOT NULL,
    n       smallint NOT NULL,
    seat    smallint,
    die1    smallint NOT NULL,
    die2    smallint NOT NULL,
    chances integer, -- bits, which the view takes apart
    seed    bytea,
    next    bytea,
    PRIMARY KEY (game, entry)
);

CREATE TABLE rollbook_store.moves (
    game  bigint,
    entry bigint,
    time  timestamptz NOT NULL,
    n     smallint NOT NULL,
    seat  smallint NOT NULL,
    play  text,
    PRIMARY KEY (game, entry)
);

CREATE TABLE rollbook_store.cube_actions (
    game   bigint,
    entry  bigint,
    time   timestamptz NOT NULL,
    n      smallint NOT NULL,
    seat   smallint NOT NULL,
    action text NOT NULL,
    PRIMARY KEY (game, entry)
);

CREATE TABLE rollbook_store.lapses (
    game  bigint,
    entry bigint,
    time  timestamptz NOT NULL,
    PRIMARY KEY (game, entry)
);

-- Those of witness entries.
CREATE TABLE rollbook_store.checkpoints (
    entry bigint PRIMARY KEY,
    time  timestamptz NOT NULL,
    size  bigint NOT NULL,
    root  bytea NOT NULL,
    note  text NOT NULL
);

-- What changes with each entry of a game, apart from its wide and much indexed row.
CREATE TABLE rollbook_store.tallies (
    game     bigint PRIMARY KEY,
    rolls    bigint NOT NULL,
    deadline timestamptz, -- while the game can pass its ttl
    labels   text COLLATE "C" NOT NULL,
    tally    bytea NOT NULL
);
CREATE INDEX tallies_by_deadline ON rollbook_store.tallies (deadline) WHERE deadline IS NOT NULL;

-- The sum of the tallies with some labels, of the games with game >> shift = block.
CREATE TABLE rollbook_store.sums (
    shift  integer,
    block  bigint,
    labels text COLLATE "C",
    tally  bytea NOT NULL,
    PRIMARY KEY (shift, block, labels)
);
-- A sum is rewritten often, and is compact already.
ALTER TABLE rollbook_store.sums ALTER tally SET STORAGE EXTERNAL;
