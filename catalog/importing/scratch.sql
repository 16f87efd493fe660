-- What every reader fills. `seen_at` is when the file vouches for a name, if it says.
CREATE TABLE star (row BIGINT, login TEXT, person_id BIGINT, name TEXT, github_id BIGINT, starred_at TIMESTAMPTZ, exact BOOLEAN);
CREATE TABLE person (login TEXT, person_id BIGINT);  -- Only those who may have no star.
CREATE TABLE doubtful_id (field TEXT, place TEXT, name TEXT, id BIGINT);  -- GitHub's, or perhaps the file's own.
CREATE TABLE details (
    row BIGINT, name TEXT, github_id BIGINT, contest_id INTEGER, seen_at TIMESTAMPTZ, private BOOLEAN, imported BOOLEAN,
    description TEXT, language TEXT, topics TEXT[], created_at TIMESTAMPTZ, pushed_at TIMESTAMPTZ,
    stargazers_count INTEGER, forks_count INTEGER, size INTEGER, archived BOOLEAN, fork BOOLEAN, parent TEXT
);

-- Each `as_` macro turns a cell into a value, or into NULL if it is not one.
CREATE MACRO cell(x) AS nullif(trim(replace(x, chr(0), ''), ' ' || chr(9) || chr(10) || chr(13) || chr(160)), '');
CREATE MACRO known(x) AS if(lower(x) IN ('null', 'none', 'na', 'n/a', '#n/a', 'nan', 'nat', '<na>', '\n', '-'), NULL, x);
CREATE MACRO matching(x, pattern) AS if(regexp_full_match(x, pattern), x, NULL);

CREATE MACRO as_text(x) AS x;
CREATE MACRO as_user(x) AS
    matching(regexp_replace(nfc_normalize(x), '(?i)^@|^(?:https?://)?(?:www\.)?github\.com/([^/?#]+)/?([?#].*)?$', '\1'), '[^/\pC]{1,150}');
CREATE MACRO as_login(x) AS matching(as_user(x), '[[:alnum:]][\w-]{0,38}(\[bot\])?');
-- Where an owner would stand in an address, GitHub's own pages have these, and other sites have their hosts.
CREATE MACRO no_owner(x) AS regexp_matches(x, '(?i)^(about|account|apps|codespaces|collections|enterprises?|events|explore|'
    || 'features|issues|login|marketplace|notifications|organizations|orgs|pulls|repositories|resources|search|security|'
    || 'settings|site|solutions|sponsors|stars|topics|trending|user-attachments|users|[^/]*\.(com|org|net|io|ht|co|dev))/');
CREATE MACRO repo_name(x) AS if(no_owner(x), NULL, matching(x, '[\w-][\w.-]{0,49}/(\.{0,20}[\w-][\w.-]{0,99}|\.{3,100})'));
CREATE MACRO as_repo(x) AS repo_name(
    if(contains(lower(x), 'github.com'), regexp_replace(x,
        '(?i)^(?:\w+://)?(?:git@|www\.|api\.)?github\.com[/:](?:repos/)?([^/]+/[^/?#]+?)(?:\.git)?(?:[/?#].*)?$', '\1'
    ), regexp_replace(x, '(\.git)?/*$', ''))
);
CREATE MACRO as_event(x) AS CASE
    WHEN regexp_full_match(x, '(?i)star(red)?|started|(watch|star)[ _-]?event') THEN 'star'
    WHEN regexp_full_match(x, '(?i)un-?star(red|[ _-]?event)?') THEN 'unstar'
    WHEN regexp_full_match(x, '(?i).+event|fork(ed)?|push(ed)?|commit|comment|issues?|pull[ _-]?request|release|follow') THEN 'other'
END;
CREATE MACRO as_visibility(x) AS matching(lower(x), 'public|private|internal');
CREATE MACRO as_topics(x) AS [left(topic, 100) FOR topic IN regexp_extract_all(lower(x), '[^\s,;|"''\[\]{}\\]+')[:50]];
CREATE MACRO as_flag(x) AS CASE
    WHEN lower(x) IN ('true', 't', 'yes', 'y', '1', '1.0') THEN true
    WHEN lower(x) IN ('false', 'f', 'no', 'n', '0', '0.0') THEN false
END;
CREATE MACRO as_id(x) AS CASE
    WHEN regexp_full_match(x, '[1-9]\d{0,2}([,.''’\pZ]\d{3})+') THEN try_cast(regexp_replace(x, '\D', '', 'g') AS BIGINT)
    WHEN regexp_full_match(x, '\d+([.,]0+)?') THEN try_cast(regexp_extract(x, '\d+') AS BIGINT)
END;
CREATE MACRO as_count(x) AS try_cast(as_id(x) AS INTEGER);
