"""Real PostgreSQL, Redis, Cassandra and S3 servers on loopback, for the tests and the benchmarks."""
