"""What all of the API shares: routes, paging, errors."""
