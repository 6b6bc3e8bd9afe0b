--
-- PostgreSQL database dump
--


-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: rollbook; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA rollbook;


--
-- Name: rollbook_store; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA rollbook_store;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: checkpoints; Type: TABLE; Schema: rollbook_store; Owner: -
--

CREATE TABLE rollbook_store.checkpoints (
    entry bigint NOT NULL,
    "time" timestamp with time zone NOT NULL,
    size bigint NOT NULL,
    root bytea NOT NULL,
    note text NOT NULL
);


--
-- Name: checkpoints; Type: VIEW; Schema: rollbook; Owner: -
--

CREATE VIEW rollbook.checkpoints AS
 SELECT checkpoints.entry,
    checkpoints."time",
    checkpoints.size,
    checkpoints.root,
    checkpoints.note
   FROM rollbook_store.checkpoints;


--
-- Name: cube_actions; Type: TABLE; Schema: rollbook_store; Owner: -
--

CREATE TABLE rollbook_store.cube_actions (
    game bigint NOT NULL,
    entry bigint NOT NULL,
    "time" timestamp with time zone NOT NULL,
    n smallint NOT NULL,
    seat smallint NOT NULL,
    action text NOT NULL
);


--
-- Name: cube_actions; Type: VIEW; Schema: rollbook; Owner: -
--

CREATE VIEW rollbook.cube_actions AS
 SELECT cube_actions.game,
    cube_actions.entry,
    cube_actions."time",
    cube_actions.n,
    cube_actions.seat,
    cube_actions.action
   FROM rollbook_store.cube_actions;


--
-- Name: anchors; Type: TABLE; Schema: rollbook_store; Owner: -
--

CREATE TABLE rollbook_store.anchors (
    game bigint NOT NULL,
    entry bigint NOT NULL,
    "time" timestamp with time zone NOT NULL,
    n smallint NOT NULL,
    round integer NOT NULL,
    signature bytea NOT NULL
);


--
-- Name: contributions; Type: TABLE; Schema: rollbook_store; Owner: -
--

CREATE TABLE rollbook_store.contributions (
    game bigint NOT NULL,
    entry bigint NOT NULL,
    "time" timestamp with time zone NOT NULL,
    n smallint NOT NULL,
    seat smallint NOT NULL,
    round integer,
    by_server boolean NOT NULL,
    signed boolean NOT NULL,
    value bytea NOT NULL
);


--
-- Name: games; Type: TABLE; Schema: rollbook_store; Owner: -
--

CREATE TABLE rollbook_store.games (
    game bigint NOT NULL,
    sealed_at timestamp with time zone NOT NULL,
    server text NOT NULL COLLATE pg_catalog."C",
    match text NOT NULL COLLATE pg_catalog."C",
    number bigint NOT NULL,
    player0 text NOT NULL COLLATE pg_catalog."C",
    player1 text NOT NULL COLLATE pg_catalog."C",
    house smallint,
    tags0 text[] NOT NULL,
    tags1 text[] NOT NULL,
    key0 bytea,
    key1 bytea,
    scheme text NOT NULL,
    rules text NOT NULL,
    variant text,
    crawford boolean NOT NULL,
    jacoby boolean NOT NULL,
    reroll boolean NOT NULL,
    first smallint,
    length integer,
    score0 bigint,
    score1 bigint,
    custody text NOT NULL,
    ttl integer NOT NULL,
    commitment bytea NOT NULL,
    verdict text NOT NULL,
    precedence text NOT NULL,
    late boolean NOT NULL,
    fault text,
    fault_entry bigint,
    fault_detail text,
    ended_at timestamp with time zone,
    reveal_entry bigint,
    ending text,
    winner smallint,
    points integer,
    seed bytea
);


--
-- Name: rolls; Type: TABLE; Schema: rollbook_store; Owner: -
--

CREATE TABLE rollbook_store.rolls (
    game bigint NOT NULL,
    entry bigint NOT NULL,
    "time" timestamp with time zone NOT NULL,
    n smallint NOT NULL,
    seat smallint,
    die1 smallint NOT NULL,
    die2 smallint NOT NULL,
    chances integer,
    seed bytea,
    next bytea
);


--
-- Name: draws; Type: VIEW; Schema: rollbook; Owner: -
--

CREATE VIEW rollbook.draws AS
 SELECT c.game,
    c.n,
    c.entry,
    c."time",
    c.value0,
    c.value1,
    c.by_server,
    c.signed,
    c.round,
    sha256(a.signature) AS anchor,
        CASE c.n
            WHEN 1 THEN g.commitment
            ELSE before.next
        END AS commitment,
    COALESCE(r.seed, g.seed) AS seed,
    (r.entry IS NOT NULL) AS rolled
   FROM ((((( SELECT contributions.game,
            contributions.n,
            min(contributions.entry) AS entry,
            min(contributions."time") AS "time",
            (array_agg(contributions.value ORDER BY contributions.entry) FILTER (WHERE (contributions.seat = 0)))[1] AS value0,
            (array_agg(contributions.value ORDER BY contributions.entry) FILTER (WHERE (contributions.seat = 1)))[1] AS value1,
            bool_or(contributions.by_server) AS by_server,
            bool_and(contributions.signed) AS signed,
            max(contributions.round) AS round
           FROM rollbook_store.contributions
          GROUP BY contributions.game, contributions.n) c
     LEFT JOIN rollbook_store.games g ON ((g.game = c.game)))
     LEFT JOIN rollbook_store.anchors a ON (((a.game = c.game) AND (a.n = c.n))))
     LEFT JOIN rollbook_store.rolls r ON (((r.game = c.game) AND (r.n = c.n))))
     LEFT JOIN rollbook_store.rolls before ON (((before.game = c.game) AND (before.n = (c.n - 1)))));


--
-- Name: tallies; Type: TABLE; Schema: rollbook_store; Owner: -
--

CREATE TABLE rollbook_store.tallies (
    game bigint NOT NULL,
    rolls bigint NOT NULL,
    deadline timestamp with time zone,
    labels text NOT NULL COLLATE pg_catalog."C",
    tally bytea NOT NULL
);


--
-- Name: games; Type: VIEW; Schema: rollbook; Owner: -
--

CREATE VIEW rollbook.games AS
 SELECT g.game,
    g.sealed_at,
    g.server,
    g.match,
    g.number,
    g.player0,
    g.player1,
    g.house,
    g.tags0,
    g.tags1,
    g.key0,
    g.key1,
    g.scheme,
    g.rules,
    g.variant,
    g.crawford,
    g.jacoby,
    g.reroll,
    g.first,
    g.length,
    g.score0,
    g.score1,
    g.custody,
    g.ttl,
    g.commitment,
    g.verdict,
    g.precedence,
    g.late,
    g.fault,
    g.fault_entry,
    g.fault_detail,
    g.ended_at,
    g.reveal_entry,
    g.ending,
    g.winner,
    g.points,
    g.seed,
    t.rolls
   FROM (rollbook_store.games g
     LEFT JOIN rollbook_store.tallies t USING (game));


--
-- Name: lapses; Type: TABLE; Schema: rollbook_store; Owner: -
--

CREATE TABLE rollbook_store.lapses (
    game bigint NOT NULL,
    entry bigint NOT NULL,
    "time" timestamp with time zone NOT NULL
);


--
-- Name: lapses; Type: VIEW; Schema: rollbook; Owner: -
--

CREATE VIEW rollbook.lapses AS
 SELECT lapses.game,
    lapses.entry,
    lapses."time"
   FROM rollbook_store.lapses;


--
-- Name: cursor; Type: TABLE; Schema: rollbook_store; Owner: -
--

CREATE TABLE rollbook_store.cursor (
    key text NOT NULL COLLATE pg_catalog."C",
    origin text NOT NULL,
    chain bytea NOT NULL,
    size bigint NOT NULL,
    "time" timestamp with time zone NOT NULL,
    checkpoint bytea NOT NULL,
    audit bytea NOT NULL
);


--
-- Name: log; Type: VIEW; Schema: rollbook; Owner: -
--

CREATE VIEW rollbook.log AS
 SELECT cursor.origin,
    cursor.key,
    cursor.chain,
    cursor.size,
    cursor."time",
    convert_from(cursor.checkpoint, 'UTF8'::name) AS checkpoint
   FROM rollbook_store.cursor;


--
-- Name: match_games; Type: VIEW; Schema: rollbook; Owner: -
--

CREATE VIEW rollbook.match_games AS
 SELECT g.game,
    g.sealed_at,
    g.server,
    g.match,
    g.number,
    g.player0,
    g.player1,
    g.house,
    g.tags0,
    g.tags1,
    g.key0,
    g.key1,
    g.scheme,
    g.rules,
    g.variant,
    g.crawford,
    g.jacoby,
    g.reroll,
    g.first,
    g.length,
    g.score0,
    g.score1,
    g.custody,
    g.ttl,
    g.commitment,
    g.verdict,
    g.precedence,
    g.late,
    g.fault,
    g.fault_entry,
    g.fault_detail,
    g.ended_at,
    g.reveal_entry,
    g.ending,
    g.winner,
    g.points,
    g.seed,
    g.rolls,
        CASE
            WHEN (lag(g.game) OVER earlier IS NULL) THEN COALESCE(((g.score0 + g.score1) > 0), false)
            WHEN ((g.length IS NULL) AND (lag(g.length) OVER earlier IS NULL)) THEN false
            ELSE (((((by_name.a IS DISTINCT FROM lag(by_name.a) OVER earlier) OR (by_name.b IS DISTINCT FROM lag(by_name.b) OVER earlier)) OR (g.length IS DISTINCT FROM lag(g.length) OVER earlier)) OR (by_name.score_a IS DISTINCT FROM lag((by_name.score_a + by_name.won_a)) OVER earlier)) OR (by_name.score_b IS DISTINCT FROM lag((by_name.score_b + by_name.won_b)) OVER earlier))
        END AS flagged
   FROM rollbook.games g,
    LATERAL ( SELECT LEAST(g.player0, g.player1) AS a,
            GREATEST(g.player0, g.player1) AS b,
                CASE
                    WHEN (g.player0 < g.player1) THEN g.score0
                    ELSE g.score1
                END AS score_a,
                CASE
                    WHEN (g.player0 < g.player1) THEN g.score1
                    ELSE g.score0
                END AS score_b,
                CASE
                    WHEN ((g.winner = 0) = (g.player0 < g.player1)) THEN COALESCE(g.points, 0)
                    ELSE 0
                END AS won_a,
                CASE
                    WHEN ((g.winner = 1) = (g.player0 < g.player1)) THEN COALESCE(g.points, 0)
                    ELSE 0
                END AS won_b) by_name
  WINDOW earlier AS (PARTITION BY g.server, g.match ORDER BY g.number, g.game);


--
-- Name: matches; Type: VIEW; Schema: rollbook; Owner: -
--

CREATE VIEW rollbook.matches AS
 SELECT totals.server,
    totals.match,
    totals.player0,
    totals.player1,
    totals.length,
    totals.score0,
    totals.score1,
    totals.games,
    totals.began_at,
    totals.flagged,
        CASE
            WHEN ((totals.score0 >= totals.length) AND (totals.score0 > totals.score1)) THEN totals.player0
            WHEN ((totals.score1 >= totals.length) AND (totals.score1 > totals.score0)) THEN totals.player1
            ELSE NULL::text
        END AS winner
   FROM ( SELECT games.server,
            games.match,
            games.player0,
            games.player1,
            games.length,
            COALESCE(sum(games.points) FILTER (WHERE (games.won_by = games.player0)), (0)::bigint) AS score0,
            COALESCE(sum(games.points) FILTER (WHERE (games.won_by = games.player1)), (0)::bigint) AS score1,
            count(*) AS games,
            min(games.sealed_at) AS began_at,
            bool_or(games.flagged) AS flagged
           FROM ( SELECT match_games.server,
                    match_games.match,
                    match_games.points,
                    match_games.sealed_at,
                    match_games.flagged,
                        CASE match_games.winner
                            WHEN 0 THEN match_games.player0
                            WHEN 1 THEN match_games.player1
                            ELSE NULL::text
                        END AS won_by,
                    first_value(match_games.player0) OVER earlier AS player0,
                    first_value(match_games.player1) OVER earlier AS player1,
                    first_value(match_games.length) OVER earlier AS length
                   FROM rollbook.match_games
                  WINDOW earlier AS (PARTITION BY match_games.server, match_games.match ORDER BY match_games.number, match_games.game)) games
          GROUP BY games.server, games.match, games.player0, games.player1, games.length) totals;


--
-- Name: moves; Type: TABLE; Schema: rollbook_store; Owner: -
--

CREATE TABLE rollbook_store.moves (
    game bigint NOT NULL,
    entry bigint NOT NULL,
    "time" timestamp with time zone NOT NULL,
    n smallint NOT NULL,
    seat smallint NOT NULL,
    play text
);


--
-- Name: moves; Type: VIEW; Schema: rollbook; Owner: -
--

CREATE VIEW rollbook.moves AS
 SELECT moves.game,
    moves.entry,
    moves."time",
    moves.n,
    moves.seat,
    COALESCE(moves.play, ''::text) AS play
   FROM rollbook_store.moves;


--
-- Name: seats; Type: VIEW; Schema: rollbook; Owner: -
--

CREATE VIEW rollbook.seats AS
 SELECT games.game,
    0 AS seat,
    games.server,
    games.match,
    games.player0 AS player,
    games.player1 AS opponent,
    (NOT (games.house IS DISTINCT FROM 0)) AS house,
    games.tags0 AS tags,
    games.sealed_at,
    games.verdict,
    games.ending,
    (games.winner = 0) AS won,
    games.points
   FROM rollbook_store.games
UNION ALL
 SELECT games.game,
    1 AS seat,
    games.server,
    games.match,
    games.player1 AS player,
    games.player0 AS opponent,
    (NOT (games.house IS DISTINCT FROM 1)) AS house,
    games.tags1 AS tags,
    games.sealed_at,
    games.verdict,
    games.ending,
    (games.winner = 1) AS won,
    games.points
   FROM rollbook_store.games;


--
-- Name: players; Type: VIEW; Schema: rollbook; Owner: -
--

CREATE VIEW rollbook.players AS
 SELECT seats.server,
    seats.player,
    count(*) AS games,
    count(*) FILTER (WHERE seats.won) AS won,
    count(*) FILTER (WHERE (NOT seats.won)) AS lost,
    bool_or(seats.house) AS house,
    min(seats.sealed_at) AS first_at,
    max(seats.sealed_at) AS last_at
   FROM rollbook.seats
  GROUP BY seats.server, seats.player;


--
-- Name: rolls; Type: VIEW; Schema: rollbook; Owner: -
--

CREATE VIEW rollbook.rolls AS
 SELECT r.game,
    r.entry,
    r."time",
    r.n,
    r.seat,
    r.die1,
    r.die2,
    (r.seat IS NULL) AS opening,
    (r.die1 = r.die2) AS is_double,
        CASE
            WHEN (r.die1 = r.die2) THEN (4 * r.die1)
            ELSE ((r.die1 + r.die2))::integer
        END AS pips,
    g.server,
    g.match,
    g.scheme,
        CASE r.seat
            WHEN 0 THEN g.player0
            WHEN 1 THEN g.player1
            ELSE NULL::text
        END AS player,
        CASE r.seat
            WHEN 0 THEN g.player1
            WHEN 1 THEN g.player0
            ELSE NULL::text
        END AS opponent,
    (r.seat = COALESCE((g.house)::integer, '-1'::integer)) AS house,
        CASE r.seat
            WHEN 0 THEN g.tags0
            WHEN 1 THEN g.tags1
            ELSE NULL::text[]
        END AS tags,
    ((r.chances & 1) > 0) AS on_bar,
        CASE
            WHEN ((r.chances & 1) > 0) THEN ((r.chances >> 8) & 255)
            ELSE NULL::integer
        END AS enter_ways,
        CASE
            WHEN ((r.chances & 1) > 0) THEN ((r.chances & 2) > 0)
            ELSE NULL::boolean
        END AS entered,
    (r.chances >> 16) AS hit_ways,
    ((r.chances & 4) > 0) AS can_hit,
    ((r.chances & 8) > 0) AS bearing_off
   FROM (rollbook_store.rolls r
     LEFT JOIN rollbook_store.games g USING (game));


--
-- Name: servers; Type: VIEW; Schema: rollbook; Owner: -
--

CREATE VIEW rollbook.servers AS
 SELECT games.server,
    count(*) AS games,
    count(*) FILTER (WHERE (games.verdict = 'verified'::text)) AS verified,
    count(*) FILTER (WHERE (games.verdict = 'failed'::text)) AS failed,
    count(*) FILTER (WHERE (games.verdict = 'withheld'::text)) AS withheld,
    count(*) FILTER (WHERE (games.verdict = 'open'::text)) AS open,
    min(games.sealed_at) AS first_at,
    max(games.sealed_at) AS last_at
   FROM rollbook_store.games
  GROUP BY games.server;


--
-- Name: migrations; Type: TABLE; Schema: rollbook_store; Owner: -
--

CREATE TABLE rollbook_store.migrations (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);


--
-- Name: migrations_id_seq; Type: SEQUENCE; Schema: rollbook_store; Owner: -
--

ALTER TABLE rollbook_store.migrations ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME rollbook_store.migrations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: sums; Type: TABLE; Schema: rollbook_store; Owner: -
--

CREATE TABLE rollbook_store.sums (
    shift integer NOT NULL,
    block bigint NOT NULL,
    labels text NOT NULL COLLATE pg_catalog."C",
    tally bytea NOT NULL
);
ALTER TABLE ONLY rollbook_store.sums ALTER COLUMN tally SET STORAGE EXTERNAL;


--
-- Data for Name: anchors; Type: TABLE DATA; Schema: rollbook_store; Owner: -
--

INSERT INTO rollbook_store.anchors VALUES
	(1, 17, '2027-01-15 08:00:06+00', 1, 1203, '\x8fe289796e8a57bfbb58609898a848a0bdc7f0cb72c16df281be5967c6b3a09e1893dbc6151c54f92f70a64c2d83f216'),
	(13, 18, '2027-01-15 08:00:06.001+00', 1, 1203, '\x8fe289796e8a57bfbb58609898a848a0bdc7f0cb72c16df281be5967c6b3a09e1893dbc6151c54f92f70a64c2d83f216'),
	(13, 26, '2027-01-15 08:00:12+00', 2, 1205, '\x848ca5ba3efd5fc3b2e15f6eea2293578226804d52127c682d8c399fdb1987fe50799efdc0bcfd66555da2146e1a2a7d'),
	(13, 30, '2027-01-15 08:00:18+00', 3, 1207, '\xa7984d53281bdabd588085800b31c0f1836803e2bdfdab999ded46c3215811b605e1a8a25c3737c87a5678ae4a16b826');


--
-- Data for Name: checkpoints; Type: TABLE DATA; Schema: rollbook_store; Owner: -
--

INSERT INTO rollbook_store.checkpoints VALUES
	(16, '2027-01-15 08:00:00.016+00', 16, '\x0d6e32bd19e4b2f81bad467f2999de60a4a38b370c64b351cda44e7d7548d97e', 'logtest.example/log
16
DW4yvRnksvgbrUZ/KZneYKSjizcMZLNRzaROfXVI2X4=

— logtest.example/log pfyaSYfpQz3m+ndziaL3usDTnUidNDM0jTppFJyrbjuA1QvjfQvI6z2JQPXx7MsdCRkC/DyvWgy9Q6F/krdxJRj9Iw0=
— witness.example qf+ueQAAAABrSdIAyTtpVeKbV7wQHlrTYX6ef5Y3l8Vj8mXhnGd3GbocWNiG7FvSejaD7P1AcpeLuYUT6MXDVA3jFNU7+D+eWO5vDw==
'),
	(25, '2027-01-15 08:00:06.008+00', 25, '\x12bee20de648bc236483889b1a5be21603f7b885e3ce4ec55cf6eea798a7638f', 'logtest.example/log
25
Er7iDeZIvCNkg4ibGlviFgP3uIXjzk7FXPbup5inY48=

— logtest.example/log pfyaSW/RwRd0zkjol7JVjMNJWZtSJFl+d8AjpO+HSi9IBFQib/Z79kOsFUUgSkLyOkAOed6Qzda4/JvnToQuCsrewQY=
— witness.example qf+ueQAAAABrSdIGJKWqV9rYbYjyySXc5X5FlbkOYPUOvhmavNNNlQUijDB+OYN0bm8PGK4B92v5qKc8berutWM1t8LCDZGFYX4tDQ==
'),
	(29, '2027-01-15 08:00:12.003+00', 29, '\x4687ac7fcc7fe1f44a280f2800868dc412aab2f20cda5d5bf5bc350632421f80', 'logtest.example/log
29
Roesf8x/4fRKKA8oAIaNxBKqsvIM2l1b9bw1BjJCH4A=

— logtest.example/log pfyaSRb+ge+W9sDhHGJkrgSZP/wexVZhPQ6OvyrIe7vqJUKi5YOlZZAHGdd33nW+iK8PyVQteVZ9lkk2FBtUf6uZnwk=
— witness.example qf+ueQAAAABrSdIMqa+i+AVjxKfpKNdH4hpbn10b32JMD+u8OsZ3DAjrQ4RcyWAzsR5CDZuRMuVQesU9yk7q7HtfrGs7hhCQhnyBCQ==
');


--
-- Data for Name: contributions; Type: TABLE DATA; Schema: rollbook_store; Owner: -
--

INSERT INTO rollbook_store.contributions VALUES
	(2, 3, '2027-01-15 08:00:00.003+00', 1, 1, NULL, false, false, '\x0c95463060c52edd21aabb68990fec64'),
	(2, 4, '2027-01-15 08:00:00.004+00', 1, 0, NULL, false, false, '\x1f68972accfca7789e3b989bb600c4bd'),
	(1, 5, '2027-01-15 08:00:00.005+00', 1, 1, NULL, false, false, '\x813182df2f31c92a86ea2cc8cb0cc29b'),
	(1, 7, '2027-01-15 08:00:00.007+00', 1, 0, 1203, false, false, '\x56b342a2128556fe332ec0346ef77c18'),
	(2, 8, '2027-01-15 08:00:00.008+00', 2, 1, NULL, false, false, '\x5e8b3539c94cf44b8125eb7cb858f8f3'),
	(2, 10, '2027-01-15 08:00:00.01+00', 3, 0, NULL, false, false, '\xa483057666538fe135093d32dc83f3b9'),
	(13, 14, '2027-01-15 08:00:00.014+00', 1, 0, NULL, false, false, '\x3ec37298fd3d28e6a908a016ce8ef579'),
	(13, 15, '2027-01-15 08:00:00.015+00', 1, 1, 1203, false, false, '\x8d63013569a6d916d406cba84abe7060'),
	(13, 21, '2027-01-15 08:00:06.004+00', 2, 0, 1205, false, false, '\x71941d310b2a5ca08d4572d4316facf9'),
	(13, 28, '2027-01-15 08:00:12.002+00', 3, 1, 1207, false, false, '\xe552c2f1df81f2070ee437edc85febe1'),
	(34, 35, '2027-01-15 08:00:18.005+00', 1, 1, NULL, false, false, '\x5dc4e2a556aa3333c9ffae48dc8e34b1'),
	(33, 36, '2027-01-15 08:00:18.006+00', 1, 0, NULL, false, false, '\x291a890aea4f8bed0293bf85e3c4fa83'),
	(34, 37, '2027-01-15 08:00:18.007+00', 1, 0, NULL, false, false, '\x34b1f609b012d235e570be2e51447857'),
	(33, 38, '2027-01-15 08:00:18.008+00', 1, 1, 1209, false, false, '\x6ed1d5f47238b5101e55d779fecd5fb5'),
	(34, 41, '2027-01-15 08:00:18.011+00', 2, 1, NULL, false, false, '\xcc08a54e8fb54fb6f0f554f069a26231'),
	(34, 44, '2027-01-15 08:00:18.014+00', 3, 0, NULL, false, false, '\x6753a7a7697b06c84ea0884fc34c3ad7'),
	(34, 47, '2027-01-15 08:00:18.017+00', 4, 1, NULL, false, false, '\x228d0c3cc346e836e2d831a7fac820a3'),
	(34, 50, '2027-01-15 08:00:18.02+00', 5, 0, NULL, false, false, '\x7d28b005ef749683c34fcd811288b925'),
	(34, 53, '2027-01-15 08:00:18.023+00', 6, 1, NULL, false, false, '\xcd23a8ea52247db2d9e97e74f4d9b255'),
	(34, 56, '2027-01-15 08:00:18.026+00', 7, 0, NULL, false, false, '\x611ba28f82b7940ee5897f66effefab2'),
	(34, 59, '2027-01-15 08:00:18.029+00', 8, 1, NULL, false, false, '\xb99cd1237d00c9ee81be6b99d9fcd6bc'),
	(34, 62, '2027-01-15 08:00:18.032+00', 9, 0, NULL, false, false, '\x24b472bb668dce2556ea15fa9ab73959');


--
-- Data for Name: cube_actions; Type: TABLE DATA; Schema: rollbook_store; Owner: -
--



--
-- Data for Name: cursor; Type: TABLE DATA; Schema: rollbook_store; Owner: -
--

INSERT INTO rollbook_store.cursor VALUES
	('logtest.example/log+a5fc9a49+AcNkIf+powHPwC0KUHZr7hvLUlFbBDQeCg8R0mWRPjNV', 'logtest.example/log', '\x808c4ba66c67fc97e9bf9871ce3db61f627d2ed463afe532058ea3e99dab9001', 63, '2027-01-15 08:00:18.032+00', '\x6c6f67746573742e6578616d706c652f6c6f670a36330a7966356c4d68586a7434686e634d676249304d5461366a6c6963487835694552592b34347a6f6d626a4b733d0a0ae28094206c6f67746573742e6578616d706c652f6c6f672070667961536164667571724f2f7a4c744b70666b4d523269706149646336684e6a737a4b7132323266386d553363314e437a555a716755766653533479712f6964334c5a52697a686852514e4d464d4c7a4d534f526149414c676b3d0ae28094207769746e6573732e6578616d706c652071662b7565514141414142725364495366444d6b33784966343632344c746b505474544a4a7134534864336a326a65382b4c41667275756d6e6d446a54694e6e63642f2f7a475434524562636e582b39326d7574414b49712f5578464d4d366347616d6543513d3d0a', '\x3dff9d03010108736e617073686f7401ff9e000103010747656e65736973010a00010a436865636b706f696e74010a00010741756469746f72010a000000fe0881ff9e01fe028f7b2269223a302c2274223a313830303030303030303030302c2270726576223a2230303030303030303030303030303030303030303030303030303030303030303030303030303030303030303030303030303030303030303030303030303030222c226b696e64223a2267656e65736973222c2276657273696f6e223a312c226f726967696e223a226c6f67746573742e6578616d706c652f6c6f67222c226b6579223a226c6f67746573742e6578616d706c652f6c6f672b61356663396134392b41634e6b49662b706f7748507743304b55485a723768764c556c46624244516543673852306d5752506a4e56222c22626561636f6e223a7b22636861696e223a2238303863346261363663363766633937653962663938373163653364623631663632376432656434363361666535333230353865613365393964616239303031222c226b6579223a22386638303735373839623162343237376437313833666661313134656262333865646264393939356565663562333964373036653264626538653066636666633534396230343433393162386132353339303966366363393632323133303238313738383466613438636461353861613137623566656163636531613662343333363130633834643332373866306463623462363663373433656236356565396630333934636338663731343261653232393735356264356265643662633836222c2267656e65736973223a313739393939363430302c22706572696f64223a332c2267726f7570223a2263646665393637376336623335366466383064356136383135336362306661636331303565373866323262383936626538393235633331646133326366653137222c226964223a22726f6c6c626f6f6b2d646576227d7d01fe01376c6f67746573742e6578616d706c652f6c6f670a36330a7966356c4d68586a7434686e634d676249304d5461366a6c6963487835694552592b34347a6f6d626a4b733d0a0ae28094206c6f67746573742e6578616d706c652f6c6f672070667961536164667571724f2f7a4c744b70666b4d523269706149646336684e6a737a4b7132323266386d553363314e437a555a716755766653533479712f6964334c5a52697a686852514e4d464d4c7a4d534f526149414c676b3d0ae28094207769746e6573732e6578616d706c652071662b7565514141414142725364495366444d6b33784966343632344c746b505474544a4a7134534864336a326a65382b4c41667275756d6e6d446a54694e6e63642f2f7a475434524562636e582b39326d7574414b49712f5578464d4d366347616d6543513d3d0a01fe04ac7e7f03010108736e617073686f7401ff80000109010756657273696f6e010400010747726164696e6701ff820001064e657765737401ff840001044861736801ff82000106436f756e747301ff86000108556e70726f76656e01ff8c0001065265706c617901ff9600010453616c7401ff9c0001055365616c73010a00000014ff81010101044861736801ff820001060140000029ff83030101055374616d7001ff8400010301014901040001015401040001045072657601ff820000003bff8503010106436f756e747301ff86000103010547616d657301ff8800010a507265636564656e636501ff8a000107416e63686f72730104000000ffcaff87030101ff8d737472756374207b20566572696669656420696e74363420226a736f6e3a5c2276657269666965645c22223b204661696c656420696e74363420226a736f6e3a5c226661696c65645c22223b205769746868656c6420696e74363420226a736f6e3a5c227769746868656c645c22223b204f70656e20696e74363420226a736f6e3a5c226f70656e5c2222207d01ff880001040108566572696669656401040001064661696c656401040001085769746868656c6401040001044f70656e0104000000ff9eff890301016d737472756374207b2050726f76656e20696e74363420226a736f6e3a5c2270726f76656e5c22223b205369676e656420696e74363420226a736f6e3a5c227369676e65645c22223b20417373657274656420696e74363420226a736f6e3a5c2261737365727465645c2222207d01ff8a000103010650726f76656e01040001065369676e65640104000108417373657274656401040000002eff8b03010108756e70726f76656e01ff8c0001020105447261777301ff90000107486f706566756c01ff9400000024ff8f020101155b5d7665726966792e756e70726f76656e4472617701ff900001ff8e00004cff8d0301010c756e70726f76656e4472617701ff8e00010501054e616d6564010400010447616d650104000105526f756e6401040001064c617465737401040001054772616465010600000029ff93040101186d61705b696e7436345d7665726966792e686f706566756c01ff9400010401ff9200000eff91010102ff92000104010400002dff95030101067265706c617901ff960001020107456e74726965730104000107436c617368657301ff9a00000028ff99040101176d61705b696e7436345d2a6576656e74732e4661756c7401ff9a00010401ff98000034ff97030102ff980001040104436f6465010c000105456e747279010400010644657461696c010c0001054361757365010c00000019ff9b010101095b31365d75696e743801ff9c00010601200000ffc4ff8001020120000000000000000000000000000000000000000000000000000000000000000001017c01fa034630b92ce0012062ffbaffa34affc349754d56ffe7ffa0fff72cff9cffddffe434ffdbffebff8efffdfffb0b291d243b3c6b486cffd4000120fff71b71ffed73ff98ffb4521cff90ffc9fff6ff880fffb510ffaf0f4477ffefffa53fffb85931ffd37bffd7ff8a1a6801010106030400010306000108000102000001013c01000001101566ffc83b57761a38ffe656714d7563ffe6ffb600000e61712c6995f8eeeb6761cc6585a867d2668c76b5f1f81b9d3f8a0730901926');


--
-- Data for Name: games; Type: TABLE DATA; Schema: rollbook_store; Owner: -
--

INSERT INTO rollbook_store.games VALUES
	(2, '2027-01-15 08:00:00.002+00', 'club', 'm1', 1, 'player8', 'player7', NULL, '{}', '{}', NULL, NULL, 'live', 'dice', NULL, false, false, false, NULL, NULL, NULL, NULL, 'ledger', 3600, '\x847482840ee1c63b433cbb81461fdc4f8c7fabca3cddef7db95d3e76370dad9d', 'verified', 'asserted', false, NULL, NULL, NULL, '2027-01-15 08:00:00.012+00', 12, 'resign', 1, 1, '\x352f6e90445d3e550189b3af4b33572a060b914bfeb94d38a422ed299f8b1675'),
	(1, '2027-01-15 08:00:00.001+00', 'club', 'm0', 1, 'player2', 'player9', NULL, '{}', '{}', NULL, NULL, 'sealed', 'dice', NULL, false, false, false, NULL, NULL, NULL, NULL, 'ledger', 3600, '\xbe7e2494a5d8cd9323d6c560dcca2986a69eb48655ad15f14717a9698690293f', 'verified', 'asserted', false, NULL, NULL, NULL, '2027-01-15 08:00:06.007+00', 24, 'resign', 1, 1, '\x19b67e0d3cadf57f5ea7cfe92494841f78c3c6d72cfc178bf4e35cbbe4e2be33'),
	(13, '2027-01-15 08:00:00.013+00', 'club', 'm2', 1, 'player1', 'player12', NULL, '{}', '{}', NULL, NULL, 'correspondence', 'dice', NULL, false, false, false, NULL, NULL, NULL, NULL, 'ledger', 2592000, '\x08d90c0041a89e9d9a4a9691eaabf43f48d5d7dc6b89fe0d56cd7278812b526e', 'verified', 'asserted', false, NULL, NULL, NULL, '2027-01-15 08:00:18.002+00', 32, 'resign', 0, 1, '\x650bee1f344e405fc89023b49f144ac1e1ea5c021d1a7718e9e0eefd37190354'),
	(33, '2027-01-15 08:00:18.003+00', 'club', 'm3', 1, 'player7', 'player11', NULL, '{}', '{}', NULL, NULL, 'sealed', 'backgammon', NULL, false, false, false, NULL, NULL, NULL, NULL, 'ledger', 3600, '\xfac5c7af224dd1ef378d375dbc8db1eaee55fe600b561aacd11a03b6c2a82786', 'open', 'asserted', false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(34, '2027-01-15 08:00:18.004+00', 'club', 'm4', 1, 'player8', 'player15', NULL, '{}', '{}', NULL, NULL, 'live', 'backgammon', NULL, false, false, false, NULL, NULL, NULL, NULL, 'ledger', 3600, '\x95483963992b6a59ff2a0386df9cdf6e1ea5194a804a5fe336f5fef8ff565644', 'open', 'asserted', false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);


--
-- Data for Name: lapses; Type: TABLE DATA; Schema: rollbook_store; Owner: -
--



--
-- Data for Name: migrations; Type: TABLE DATA; Schema: rollbook_store; Owner: -
--

INSERT INTO rollbook_store.migrations VALUES
	(1, 0, true, '2027-01-02 10:06:36.326747'),
	(2, 1, true, '2027-01-02 10:06:36.334265'),
	(3, 2, true, '2027-01-02 10:06:36.36542');


--
-- Data for Name: moves; Type: TABLE DATA; Schema: rollbook_store; Owner: -
--

INSERT INTO rollbook_store.moves VALUES
	(34, 40, '2027-01-15 08:00:18.01+00', 1, 0, '8/3 24/21'),
	(34, 43, '2027-01-15 08:00:18.013+00', 2, 1, '8/2 6/1'),
	(34, 46, '2027-01-15 08:00:18.016+00', 3, 0, '25/22 13/10 10/7 7/4'),
	(34, 49, '2027-01-15 08:00:18.019+00', 4, 1, '8/4 13/10'),
	(34, 52, '2027-01-15 08:00:18.022+00', 5, 0, '25/21 6/3'),
	(34, 55, '2027-01-15 08:00:18.025+00', 6, 1, '25/21 6/4'),
	(34, 58, '2027-01-15 08:00:18.028+00', 7, 0, '25/20 25/21'),
	(34, 61, '2027-01-15 08:00:18.031+00', 8, 1, '25/24 24/18');


--
-- Data for Name: rolls; Type: TABLE DATA; Schema: rollbook_store; Owner: -
--

INSERT INTO rollbook_store.rolls VALUES
	(2, 6, '2027-01-15 08:00:00.006+00', 1, NULL, 6, 5, NULL, '\x10587c02efab646e8a76461082310950b1827f8e4ae1bef671f3c05acf9c6fa8', '\x227e366e698b5464ce7d646824cbbe593968e8e6c70ac13096282f58ff64ebb7'),
	(2, 9, '2027-01-15 08:00:00.009+00', 2, 1, 5, 1, NULL, '\x606d8a3885fe82c9f0f569a952d0752a4d758bb51f048801a68f0016619c41aa', '\x6e5b71042f9b7c7d554e81898e6a54ef05311dbddec96db48a1ad8fc84916bd8'),
	(2, 11, '2027-01-15 08:00:00.011+00', 3, 0, 5, 5, NULL, '\xb2cf8f637eee1685384847a2e3e296199ef09b87a0eebf7a4b0b5f0842ef2d75', '\x79852efcfe7e5795ad0faac2d0d1178ddca2ecca943c189ed293802eed7168e1'),
	(1, 19, '2027-01-15 08:00:06.002+00', 1, NULL, 5, 5, NULL, NULL, NULL),
	(13, 20, '2027-01-15 08:00:06.003+00', 1, NULL, 1, 2, NULL, '\xa466d031475c2378a95b7977aa243a4c8cbfde816898fe0e58be0c9519bb0881', '\xa3df98c53f8769cf2b9bb8b7d98d674e9376c460133720088ba4492046b52949'),
	(1, 22, '2027-01-15 08:00:06.005+00', 2, NULL, 5, 4, NULL, NULL, NULL),
	(1, 23, '2027-01-15 08:00:06.006+00', 3, 1, 4, 1, NULL, NULL, NULL),
	(13, 27, '2027-01-15 08:00:12.001+00', 2, 0, 5, 3, NULL, '\x0b601ed6beb7948a575ed3e4e31b648619ef219f5196d602355239a0d68bee4b', '\xfa7d10234d01e3807405b8139aa4cb93858e7ab6ab5bdfffe0826170a309d175'),
	(13, 31, '2027-01-15 08:00:18.001+00', 3, 1, 6, 5, NULL, '\x842ee4b6ebdf7c3dba348a806e8f53f2db9966b69f0ec484bebf77d0e93aa151', '\xf5d299bc33a52f7971eac89d33085b52c7039b02124850e70818014999267cce'),
	(34, 39, '2027-01-15 08:00:18.009+00', 1, NULL, 5, 3, NULL, '\x04966531178242e66349f7bca2c0153e2fb8de46742725b85fe95321973e62e3', '\xecea3662c0f23efc6cf568ec53d68d3734f60fe850e400eac79258e77a8052f3'),
	(34, 42, '2027-01-15 08:00:18.012+00', 2, 1, 6, 5, 2359316, '\x6199a85792f9de73bf67236727486a65f1c52d5682d8facc0d7e4f9f703b8a41', '\x8fc009abe1e4bfc5b9e39579fba1b0cf7fd0bee9abad2048a47228b4b12d6164'),
	(34, 45, '2027-01-15 08:00:18.015+00', 3, 0, 3, 3, 1319699, '\xa429acbd2d966b74275ba080d4895adcb3f42abf234883228087072c99b2579b', '\x7f7b7e4d37284b80a435dcf64821d2d7fdd603b94a3d357b59bc305d3093db0a'),
	(34, 48, '2027-01-15 08:00:18.018+00', 4, 1, 3, 4, 2162708, '\xf68cd98213730182c47af3f888abf5d5672b2e7b1f99116c3e523a2e3b8ec7a1', '\x4e9ca3b292524654cdcb38101e3fb47e7402de6b50e3a604e5b8c233f3b43aac'),
	(34, 51, '2027-01-15 08:00:18.021+00', 5, 0, 3, 4, 1975063, '\x5bb3c37ecbd1b2f365c5aa8d5380d51ed3ea138007e99457810f5fcda75f0ea2', '\xe15401972f6ce91950c735049d56a41ccad4d0226904f700a489e008d1d9905b'),
	(34, 54, '2027-01-15 08:00:18.024+00', 6, 1, 2, 4, 2105367, '\x14f5bec78d6bab5a5ed9ac59d9d28625cb3230ed515ef1838e482920aaa19ad7', '\xfb73baded5389ee09a0fbe221097b109885d458f5caa5fb521c28214454f6e12'),
	(34, 57, '2027-01-15 08:00:18.027+00', 7, 0, 4, 5, 1843991, '\xd823cd42d3d07f990bc575411528c94a385551d98a159ff8fb6049aef213a209', '\x36e1ba3f353a247f0d0d0d743cc1125827ef44bdeea1e862e87b57884455f707'),
	(34, 60, '2027-01-15 08:00:18.03+00', 8, 1, 1, 6, 2105367, '\x21f27157c61c1478fee840b2a4fcf584f1792c9137008a96c096f3c745e526f4', '\xb0f9d10e6567b4bfd6deb53d4484d63bb1822d3aa118c8225ecf8f26fa0e38bb');


--
-- Data for Name: sums; Type: TABLE DATA; Schema: rollbook_store; Owner: -
--

INSERT INTO rollbook_store.sums VALUES
	(53, 0, 'club live   ', '\x010300028004018004010ea51c02e0030103010501010192050110013001b401017801bb0803e10301110104010ca41c02e303010101020105010401de04013e017101a10a028004020201'),
	(15, 0, 'club sealed   ', '\x0104000280040180040180100102a51c01ec270103a41c01e203018b2401'),
	(19, 0, 'club sealed   ', '\x0104000280040180040180100102a51c01ec270103a41c01e203018b2401'),
	(23, 0, 'club sealed   ', '\x0104000280040180040180100102a51c01ec270103a41c01e203018b2401'),
	(53, 0, 'club sealed   ', '\x0104000280040180040180100102a51c01ec270103a41c01e203018b2401'),
	(15, 0, 'club correspondence   ', '\x0103000180040180040102a41c01e8030103a51c01ee0301fc0501'),
	(23, 0, 'club correspondence   ', '\x0103000180040180040102a41c01e8030103a51c01ee0301fc0501'),
	(53, 0, 'club correspondence   ', '\x0103000180040180040102a41c01e8030103a51c01ee0301fc0501'),
	(15, 0, 'club live   ', '\x010300028004018004010ea51c02e0030103010501010192050110013001b401017801bb0803e10301110104010ca41c02e303010101020105010401de04013e017101a10a028004020201'),
	(19, 0, 'club live   ', '\x010300028004018004010ea51c02e0030103010501010192050110013001b401017801bb0803e10301110104010ca41c02e303010101020105010401de04013e017101a10a028004020201'),
	(23, 0, 'club live   ', '\x010300028004018004010ea51c02e0030103010501010192050110013001b401017801bb0803e10301110104010ca41c02e303010101020105010401de04013e017101a10a028004020201'),
	(19, 0, 'club correspondence   ', '\x0103000180040180040102a41c01e8030103a51c01ee0301fc0501');


--
-- Data for Name: tallies; Type: TABLE DATA; Schema: rollbook_store; Owner: -
--

INSERT INTO rollbook_store.tallies VALUES
	(2, 3, NULL, 'club live   ', '\x0103000180040180040103a51c01e90301d2050102a41c01e60301'),
	(1, 3, NULL, 'club sealed   ', '\x0104000180040180040180100102a51c01ec270103a41c01e203018b2401'),
	(13, 3, NULL, 'club correspondence   ', '\x0103000180040180040102a41c01e8030103a51c01ee0301fc0501'),
	(33, 0, '2027-01-15 09:00:18.008+00', 'club sealed   ', '\x010100010000'),
	(34, 8, '2027-01-15 09:00:18.032+00', 'club live   ', '\x010100010ca51c01e00301030105019305011001e401017801bb0803e10301110104010ba41c01e30301010107010401de04013e017101a10a028004020201');


--
-- Name: migrations_id_seq; Type: SEQUENCE SET; Schema: rollbook_store; Owner: -
--

SELECT pg_catalog.setval('rollbook_store.migrations_id_seq', 3, true);


--
-- Name: anchors anchors_pkey; Type: CONSTRAINT; Schema: rollbook_store; Owner: -
--

ALTER TABLE ONLY rollbook_store.anchors
    ADD CONSTRAINT anchors_pkey PRIMARY KEY (game, entry);


--
-- Name: checkpoints checkpoints_pkey; Type: CONSTRAINT; Schema: rollbook_store; Owner: -
--

ALTER TABLE ONLY rollbook_store.checkpoints
    ADD CONSTRAINT checkpoints_pkey PRIMARY KEY (entry);


--
-- Name: contributions contributions_pkey; Type: CONSTRAINT; Schema: rollbook_store; Owner: -
--

ALTER TABLE ONLY rollbook_store.contributions
    ADD CONSTRAINT contributions_pkey PRIMARY KEY (game, entry);


--
-- Name: cube_actions cube_actions_pkey; Type: CONSTRAINT; Schema: rollbook_store; Owner: -
--

ALTER TABLE ONLY rollbook_store.cube_actions
    ADD CONSTRAINT cube_actions_pkey PRIMARY KEY (game, entry);


--
-- Name: games games_pkey; Type: CONSTRAINT; Schema: rollbook_store; Owner: -
--

ALTER TABLE ONLY rollbook_store.games
    ADD CONSTRAINT games_pkey PRIMARY KEY (game);


--
-- Name: lapses lapses_pkey; Type: CONSTRAINT; Schema: rollbook_store; Owner: -
--

ALTER TABLE ONLY rollbook_store.lapses
    ADD CONSTRAINT lapses_pkey PRIMARY KEY (game, entry);


--
-- Name: migrations migrations_pkey; Type: CONSTRAINT; Schema: rollbook_store; Owner: -
--

ALTER TABLE ONLY rollbook_store.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (id);


--
-- Name: moves moves_pkey; Type: CONSTRAINT; Schema: rollbook_store; Owner: -
--

ALTER TABLE ONLY rollbook_store.moves
    ADD CONSTRAINT moves_pkey PRIMARY KEY (game, entry);


--
-- Name: rolls rolls_pkey; Type: CONSTRAINT; Schema: rollbook_store; Owner: -
--

ALTER TABLE ONLY rollbook_store.rolls
    ADD CONSTRAINT rolls_pkey PRIMARY KEY (game, entry);


--
-- Name: sums sums_pkey; Type: CONSTRAINT; Schema: rollbook_store; Owner: -
--

ALTER TABLE ONLY rollbook_store.sums
    ADD CONSTRAINT sums_pkey PRIMARY KEY (shift, block, labels);


--
-- Name: tallies tallies_pkey; Type: CONSTRAINT; Schema: rollbook_store; Owner: -
--

ALTER TABLE ONLY rollbook_store.tallies
    ADD CONSTRAINT tallies_pkey PRIMARY KEY (game);


--
-- Name: cursor_is_one_row; Type: INDEX; Schema: rollbook_store; Owner: -
--

CREATE UNIQUE INDEX cursor_is_one_row ON rollbook_store.cursor USING btree ((true));


--
-- Name: games_by_commitment; Type: INDEX; Schema: rollbook_store; Owner: -
--

CREATE INDEX games_by_commitment ON rollbook_store.games USING btree (commitment, server);


--
-- Name: games_by_match; Type: INDEX; Schema: rollbook_store; Owner: -
--

CREATE INDEX games_by_match ON rollbook_store.games USING btree (match, server, number);


--
-- Name: games_by_player0; Type: INDEX; Schema: rollbook_store; Owner: -
--

CREATE INDEX games_by_player0 ON rollbook_store.games USING btree (player0, game);


--
-- Name: games_by_player1; Type: INDEX; Schema: rollbook_store; Owner: -
--

CREATE INDEX games_by_player1 ON rollbook_store.games USING btree (player1, game);


--
-- Name: games_by_server; Type: INDEX; Schema: rollbook_store; Owner: -
--

CREATE INDEX games_by_server ON rollbook_store.games USING btree (server, game);


--
-- Name: games_by_time; Type: INDEX; Schema: rollbook_store; Owner: -
--

CREATE INDEX games_by_time ON rollbook_store.games USING btree (sealed_at, game);


--
-- Name: games_not_verified; Type: INDEX; Schema: rollbook_store; Owner: -
--

CREATE INDEX games_not_verified ON rollbook_store.games USING btree (verdict, game) WHERE (verdict <> 'verified'::text);


--
-- Name: tallies_by_deadline; Type: INDEX; Schema: rollbook_store; Owner: -
--

CREATE INDEX tallies_by_deadline ON rollbook_store.tallies USING btree (deadline) WHERE (deadline IS NOT NULL);


--
-- PostgreSQL database dump complete
--


