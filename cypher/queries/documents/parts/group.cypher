// The group of `document`: its value in the column to split by, or that date's month.
CASE WHEN $by IS NULL THEN null
     ELSE coalesce($months[left(coalesce(document[$by], ''), $date_width)], document[$by], '') END
