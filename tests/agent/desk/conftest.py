from tests.support.postgres import database_url, new_postgres_url, postgres, postgres_url  # noqa: F401
