"""Users, their roles, invitations and API tokens."""
