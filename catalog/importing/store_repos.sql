-- In PostgreSQL, once names are settled: `new_repo` into the catalogue.

CREATE TEMPORARY TABLE repo_key AS
SELECT number, coalesce(by_id.id, by_contest.id, by_name.id) IS NULL AS fresh,
    coalesce(by_id.id, by_contest.id, by_name.id, nextval(pg_get_serial_sequence('catalog_repo', 'id')))::int AS id
FROM new_repo
LEFT JOIN catalog_repo AS by_id ON by_id.github_id = new_repo.github_id
LEFT JOIN catalog_repo AS by_contest ON by_contest.contest_id = new_repo.contest_id
LEFT JOIN catalog_repo AS by_name ON lower(by_name.full_name) = lower(name)
ORDER BY number;
ANALYZE repo_key;

INSERT INTO catalog_repo (
    id, github_id, contest_id, full_name, gone, description, language, topics, created_at, pushed_at, stargazers_count,
    archived, fork, imported
)
SELECT id, github_id, contest_id, name, displaced, coalesce(description, ''), coalesce(language, ''),
    coalesce(string_to_array(topics, ' '), '{}'), created_at, pushed_at, stars, coalesce(archived, false), coalesce(fork, false),
    imported
FROM new_repo JOIN repo_key USING (number) WHERE fresh ORDER BY id;

UPDATE catalog_repo AS repo SET imported = true FROM new_repo JOIN repo_key USING (number)
WHERE repo.id = repo_key.id AND new_repo.imported AND NOT repo.imported;

UPDATE catalog_repo AS repo SET file_id = found.id FROM doubtful_id AS found
WHERE field = 'repo_id' AND lower(full_name) = lower(name) AND github_id IS NULL AND file_id IS NULL;

-- Real details replace the sample's altogether.
UPDATE catalog_repo SET description = '', language = '', topics = '{}', text_id = NULL, sample = false
WHERE sample AND id IN (
    SELECT id FROM new_repo JOIN repo_key USING (number) WHERE num_nonnulls(description, language, topics, stars) > 0
);

-- A file that is older than what we know of a repo only fills its blanks. Rows that stay the same are not written.
WITH wanted AS (
    SELECT repo.id, repo.description AS old_description,
        coalesce(repo.github_id, found.github_id) AS github_id,
        coalesce(repo.contest_id, found.contest_id) AS contest_id,
        coalesce(CASE WHEN stale THEN nullif(repo.description, '') END, found.description, repo.description) AS description,
        coalesce(CASE WHEN stale THEN nullif(repo.language, '') END, found.language, repo.language) AS language,
        coalesce(CASE WHEN stale THEN nullif(repo.topics, '{}') END, string_to_array(found.topics, ' '), repo.topics) AS topics,
        coalesce(CASE WHEN stale THEN repo.created_at END, found.created_at, repo.created_at) AS created_at,
        greatest(found.pushed_at, repo.pushed_at) AS pushed_at,
        coalesce(CASE WHEN stale THEN repo.stargazers_count END, found.stars, repo.stargazers_count) AS stargazers_count,
        coalesce(CASE WHEN NOT stale THEN found.archived END, repo.archived) AS archived,
        coalesce(CASE WHEN NOT stale THEN found.fork END, repo.fork) AS fork
    FROM new_repo AS found JOIN repo_key USING (number) JOIN catalog_repo AS repo USING (id)
    JOIN LATERAL (SELECT id IN (SELECT repo_id FROM catalog_repocount WHERE seen_at > %(as_of)s) AS stale) AS age ON true
    WHERE NOT fresh
), changed AS (
    UPDATE catalog_repo AS repo SET github_id = wanted.github_id, contest_id = wanted.contest_id,
        description = wanted.description, language = wanted.language, topics = wanted.topics,
        created_at = wanted.created_at, pushed_at = wanted.pushed_at, stargazers_count = wanted.stargazers_count,
        archived = wanted.archived, fork = wanted.fork, listed = true,
        text_id = CASE WHEN wanted.description = repo.description THEN repo.text_id END
    FROM wanted WHERE wanted.id = repo.id AND (
        repo.github_id, repo.contest_id, repo.description, repo.language, repo.topics, repo.created_at, repo.pushed_at,
        repo.stargazers_count, repo.archived, repo.fork, repo.listed
    ) IS DISTINCT FROM (
        wanted.github_id, wanted.contest_id, wanted.description, wanted.language, wanted.topics::varchar[],
        wanted.created_at, wanted.pushed_at, wanted.stargazers_count, wanted.archived, wanted.fork, true
    )
    RETURNING repo.id, wanted.description <> old_description AS reworded
)
UPDATE catalog_fingerprint SET text_id = NULL WHERE repo_id IN (SELECT id FROM changed WHERE reworded);

UPDATE catalog_repo AS repo SET parent_id = origin.id
FROM new_repo JOIN repo_key USING (number) JOIN catalog_repo AS origin ON lower(origin.full_name) = lower(new_repo.parent)
WHERE repo.id = repo_key.id AND repo.parent_id IS NULL AND origin.id <> repo.id;

INSERT INTO catalog_repocount (repo_id, month, seen_at, stars, forks, size)
SELECT id, %(month)s, %(as_of)s, stars, forks, size FROM new_repo JOIN repo_key USING (number)
WHERE num_nonnulls(stars, forks, size) > 0 ORDER BY id
ON CONFLICT DO NOTHING;
