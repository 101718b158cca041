-- The pairs of concepts that share an id across two knowledge bases: `same` if that settles it, else `doubtful_pairs`.
-- On each side, an id belongs to its holders of the best rank: its own concept, its main heading, or any with the xref.
CREATE OR REPLACE TABLE our_holders AS
FROM our_ids SEMI JOIN their_ids USING (id) QUALIFY rank = min(rank) OVER (PARTITION BY id);

CREATE OR REPLACE TABLE their_holders AS
FROM their_ids SEMI JOIN our_ids USING (id) QUALIFY rank = min(rank) OVER (PARTITION BY id);

-- `strength` counts the strong ids of a pair, and one that is a concept's own id counts twice. An id is weak if:
-- several concepts on one side hold it;
-- it is an xref to OMIM, whose entries are often one gene's form of a disease, or only a susceptibility to it;
-- or both sides are users' tables, whose own ids start from 1 in every file.
CREATE OR REPLACE TABLE pairs AS
WITH shared AS (
    SELECT n, node AS theirs, id, least(o.rank, t.rank) = 0 AS own, greatest(o.rank, t.rank) = 0 AS same_id,
           count(*) OVER (PARTITION BY id) AS ties
    FROM our_holders o JOIN their_holders t USING (id)
), weighed AS (
    SELECT n, theirs, bool_or(same_id) AS same_id, sum(CASE
        WHEN ties > 1 OR id LIKE 'OMIM:%' AND NOT same_id AND NOT getvariable('either_table') THEN 0
        WHEN getvariable('both_tables') AND NOT list_contains(getvariable('vocabularies'), split_part(id, ':', 1)) THEN 0
        ELSE 1 + own::INTEGER
    END)::INTEGER AS strength
    FROM shared GROUP BY n, theirs
)
SELECT n AS ours, theirs, same_id, strength FROM weighed;

CREATE OR REPLACE TABLE same AS
SELECT ours, theirs FROM pairs
QUALIFY strength > 0 AND count(*) OVER (PARTITION BY ours) = 1 AND count(*) OVER (PARTITION BY theirs) = 1;

CREATE OR REPLACE VIEW doubtful_pairs AS FROM pairs ANTI JOIN same USING (ours);
