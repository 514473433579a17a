"""Background work: rows in SQL, which Celery wakes workers to claim."""
