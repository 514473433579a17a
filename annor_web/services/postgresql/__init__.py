"""A database backend, as Django finds one."""
