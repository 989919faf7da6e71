"""The HTTP API: a front end for programs, over the same door as the pages."""
