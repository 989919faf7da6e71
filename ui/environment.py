"""The environment as it was at the start. Streamlit copies secrets.toml over it, though it must win."""

import os

AT_START = dict(os.environ)
