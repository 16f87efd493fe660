-- In DuckDB: from rows as they were read to one row per repo, person and star.

CREATE TABLE secret AS SELECT lower(name) AS key, github_id AS id FROM details WHERE private;
DELETE FROM star WHERE lower(name) IN (SELECT key FROM secret) OR github_id IN (SELECT id FROM secret);
DELETE FROM details WHERE lower(name) IN (SELECT key FROM secret) OR github_id IN (SELECT id FROM secret);

-- Rows with an id are that id, and rows without are whoever last had their name. `mention` counts up with time.
CREATE MACRO identified(mentions) AS TABLE
    WITH pairs AS (
        SELECT lower(name) AS key, id, arg_max(name, row) AS name, max(seen_at) AS seen_at, max(row) AS row
        FROM query_table(mentions) GROUP BY ALL
    ), ordered AS (
        SELECT *, row_number() OVER (ORDER BY seen_at NULLS FIRST, row, key, id) AS mention FROM pairs
    ), held AS (
        SELECT *, coalesce(id, arg_max(id, mention) OVER (PARTITION BY key)) AS github_id FROM ordered
    )
    -- Numbered by a hash, so that primary keys say nothing about the order of a file.
    SELECT *, dense_rank() OVER (ORDER BY hash(coalesce(github_id::TEXT, '/' || key)), coalesce(github_id::TEXT, '/' || key)) AS number
    FROM held;

-- Each goes by its latest name. Of several with one name, the latest has it and the others are marked with their ids.
CREATE MACRO named(identities) AS TABLE
    WITH latest AS (
        SELECT number, any_value(github_id) AS github_id, arg_max(name, (id IS NOT NULL, mention)) AS name,
            max(seen_at) AS seen_at, max((id IS NOT NULL, mention)) AS mention
        FROM query_table(identities) GROUP BY number
    )
    SELECT number, github_id, seen_at, row_number() OVER (PARTITION BY lower(name) ORDER BY mention DESC) > 1 AS displaced,
        if(displaced, name || '~' || github_id, name) AS name
    FROM latest;

CREATE VIEW repo_mention AS
    SELECT name, github_id AS id, starred_at AS seen_at, row FROM star
    UNION ALL SELECT name, github_id, seen_at, row FROM details;
CREATE TABLE repo_identity AS FROM identified(repo_mention);

CREATE VIEW person_mention AS
    SELECT login AS name, person_id AS id, starred_at AS seen_at, row FROM star
    UNION ALL SELECT login, person_id, NULL, 0 FROM person;
CREATE TABLE person_identity AS FROM identified(person_mention);

CREATE TABLE new_person AS SELECT number, github_id, name AS login FROM named(person_identity);

CREATE TABLE new_repo AS
    WITH described AS (
        SELECT number, arg_max(COLUMNS(* EXCLUDE (number, row, name, github_id, seen_at, private)), row)
        FROM (
            SELECT number, details.* FROM details
            JOIN repo_identity ON key = lower(details.name) AND id IS NOT DISTINCT FROM details.github_id
        ) GROUP BY number
    )
    SELECT number, github_id, contest_id, name, seen_at, displaced, description, language, array_to_string(topics, ' '),
        created_at, pushed_at, stargazers_count, forks_count, size, archived,
        if(parent IS NULL, fork, true), parent, coalesce(imported, false)
    FROM named(repo_identity) LEFT JOIN described USING (number);

-- The best date is an exact one, and otherwise the earliest bound.
CREATE TABLE new_star AS
    SELECT person_identity.number AS person, repo_identity.number AS repo,
        coalesce(min(starred_at) FILTER (exact), min(starred_at)) AS starred_at, bool_or(exact) AS exact
    FROM star
    JOIN person_identity ON person_identity.key = lower(login) AND person_identity.id IS NOT DISTINCT FROM person_id
    JOIN repo_identity ON repo_identity.key = lower(star.name) AND repo_identity.id IS NOT DISTINCT FROM star.github_id
    GROUP BY ALL;
