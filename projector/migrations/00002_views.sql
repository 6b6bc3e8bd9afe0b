-- The views are the stable interface, which docs/analysts.md describes.
-- A later migration may add columns at their ends, and never removes one.

-- +goose Up

CREATE SCHEMA IF NOT EXISTS rollbook;

CREATE VIEW rollbook.log AS
SELECT origin, key, chain, size, time, convert_from(checkpoint, 'UTF8') AS checkpoint
FROM rollbook_store.cursor;

CREATE VIEW rollbook.checkpoints AS
SELECT entry, time, size, root, note FROM rollbook_store.checkpoints;

CREATE VIEW rollbook.games AS
SELECT g.*, t.rolls
FROM rollbook_store.games g LEFT JOIN rollbook_store.tallies t USING (game);

CREATE VIEW rollbook.seats AS
SELECT game, 0 AS seat, server, match, player0 AS player, player1 AS opponent,
    house IS NOT DISTINCT FROM 0 AS house, tags0 AS tags, sealed_at, verdict, ending, winner = 0 AS won, points
FROM rollbook_store.games
UNION ALL
SELECT game, 1, server, match, player1, player0,
    house IS NOT DISTINCT FROM 1, tags1, sealed_at, verdict, ending, winner = 1, points
FROM rollbook_store.games;

CREATE VIEW rollbook.rolls AS
SELECT r.game, r.entry, r.time, r.n, r.seat, r.die1, r.die2,
    r.seat IS NULL AS opening,
    r.die1 = r.die2 AS is_double,
    CASE WHEN r.die1 = r.die2 THEN 4 * r.die1 ELSE r.die1 + r.die2 END AS pips,
    g.server, g.match, g.scheme,
    CASE r.seat WHEN 0 THEN g.player0 WHEN 1 THEN g.player1 END AS player,
    CASE r.seat WHEN 0 THEN g.player1 WHEN 1 THEN g.player0 END AS opponent,
    r.seat = coalesce(g.house, -1) AS house,
    CASE r.seat WHEN 0 THEN g.tags0 WHEN 1 THEN g.tags1 END AS tags,
    r.chances & 1 > 0 AS on_bar,
    CASE WHEN r.chances & 1 > 0 THEN (r.chances >> 8) & 255 END AS enter_ways,
    CASE WHEN r.chances & 1 > 0 THEN r.chances & 2 > 0 END AS entered,
    r.chances >> 16 AS hit_ways,
    r.chances & 4 > 0 AS can_hit,
    r.chances & 8 > 0 AS bearing_off
FROM rollbook_store.rolls r LEFT JOIN rollbook_store.games g USING (game);

CREATE VIEW rollbook.moves AS
SELECT game, entry, time, n, seat, coalesce(play, '') AS play FROM rollbook_store.moves;

CREATE VIEW rollbook.cube_actions AS
SELECT game, entry, time, n, seat, action FROM rollbook_store.cube_actions;

CREATE VIEW rollbook.lapses AS
SELECT game, entry, time FROM rollbook_store.lapses;

-- A draw's n is that of its first roll. Its commitment came with the seal or with
-- the roll before, and its seed with its roll or with the reveal.
CREATE VIEW rollbook.draws AS
SELECT c.*, sha256(a.signature) AS anchor,
    CASE c.n WHEN 1 THEN g.commitment ELSE before.next END AS commitment,
    coalesce(r.seed, g.seed) AS seed,
    r.entry IS NOT NULL AS rolled
FROM (
    SELECT game, n, min(entry) AS entry, min(time) AS time,
        (array_agg(value ORDER BY entry) FILTER (WHERE seat = 0))[1] AS value0,
        (array_agg(value ORDER BY entry) FILTER (WHERE seat = 1))[1] AS value1,
        bool_or(by_server) AS by_server, bool_and(signed) AS signed, max(round) AS round
    FROM rollbook_store.contributions GROUP BY game, n
) c
LEFT JOIN rollbook_store.games g ON g.game = c.game
LEFT JOIN rollbook_store.anchors a ON a.game = c.game AND a.n = c.n
LEFT JOIN rollbook_store.rolls r ON r.game = c.game AND r.n = c.n
LEFT JOIN rollbook_store.rolls before ON before.game = c.game AND before.n = c.n - 1;

-- Players may change seats between games, so a and b are the two in the order of their names.
CREATE VIEW rollbook.match_games AS
SELECT g.*,
    CASE
        WHEN lag(game) OVER earlier IS NULL THEN coalesce(score0 + score1 > 0, false)
        WHEN length IS NULL AND lag(length) OVER earlier IS NULL THEN false
        ELSE (a, b, length, score_a, score_b) IS DISTINCT FROM (
            lag(a) OVER earlier, lag(b) OVER earlier, lag(length) OVER earlier,
            lag(score_a + won_a) OVER earlier, lag(score_b + won_b) OVER earlier)
    END AS flagged
FROM rollbook.games g, LATERAL (
    SELECT least(player0, player1) AS a, greatest(player0, player1) AS b,
        CASE WHEN player0 < player1 THEN score0 ELSE score1 END AS score_a,
        CASE WHEN player0 < player1 THEN score1 ELSE score0 END AS score_b,
        CASE WHEN (winner = 0) = (player0 < player1) THEN coalesce(points, 0) ELSE 0 END AS won_a,
        CASE WHEN (winner = 1) = (player0 < player1) THEN coalesce(points, 0) ELSE 0 END AS won_b
) by_name
WINDOW earlier AS (PARTITION BY g.server, g.match ORDER BY number, game);

CREATE VIEW rollbook.matches AS
SELECT *,
    CASE WHEN score0 >= length AND score0 > score1 THEN player0
         WHEN score1 >= length AND score1 > score0 THEN player1 END AS winner
FROM (
    SELECT server, match, player0, player1, length,
        coalesce(sum(points) FILTER (WHERE won_by = player0), 0) AS score0,
        coalesce(sum(points) FILTER (WHERE won_by = player1), 0) AS score1,
        count(*) AS games, min(sealed_at) AS began_at, bool_or(flagged) AS flagged
    FROM (
        SELECT server, match, points, sealed_at, flagged,
            CASE winner WHEN 0 THEN player0 WHEN 1 THEN player1 END AS won_by,
            first_value(player0) OVER earlier AS player0,
            first_value(player1) OVER earlier AS player1,
            first_value(length) OVER earlier AS length
        FROM rollbook.match_games
        WINDOW earlier AS (PARTITION BY server, match ORDER BY number, game)
    ) games
    GROUP BY server, match, player0, player1, length
) totals;

CREATE VIEW rollbook.players AS
SELECT server, player, count(*) AS games,
    count(*) FILTER (WHERE won) AS won, count(*) FILTER (WHERE NOT won) AS lost,
    bool_or(house) AS house, min(sealed_at) AS first_at, max(sealed_at) AS last_at
FROM rollbook.seats GROUP BY server, player;

CREATE VIEW rollbook.servers AS
SELECT server, count(*) AS games,
    count(*) FILTER (WHERE verdict = 'verified') AS verified,
    count(*) FILTER (WHERE verdict = 'failed') AS failed,
    count(*) FILTER (WHERE verdict = 'withheld') AS withheld,
    count(*) FILTER (WHERE verdict = 'open') AS open,
    min(sealed_at) AS first_at, max(sealed_at) AS last_at
FROM rollbook_store.games GROUP BY server;
