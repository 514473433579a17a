"""The API behind the admin pages. That of jobs is with the jobs."""
