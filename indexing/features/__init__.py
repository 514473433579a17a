"""What is measured in a photo: one descriptor a file."""
