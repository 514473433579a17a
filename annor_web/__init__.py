"""The site, the API and the command line."""
