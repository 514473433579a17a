"""Running the site: the pages and API for datasets, the bin, words, jobs and tagging quality."""
