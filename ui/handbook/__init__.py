"""The Handbook page: policies to browse, search and read."""
