"""Background work: rows in SQL, which Celery wakes workers to claim."""

# A worker can be limited to some of these. The first two are kinds of job, and the last has every other kind.
QUEUES = ("embed", "describe", "other")
