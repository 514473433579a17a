"""The API of campaigns, of a worker's assignments, and of a photo's regions."""
