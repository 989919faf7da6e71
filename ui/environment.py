"""Import this before the server starts: Streamlit then copies secrets.toml over the environment, which must win."""

import os

AT_START = dict(os.environ)
