"""Marks the tests that need a browser, a server or a model, by the fixtures, helpers and parameters that they name."""

NEEDS = {
    "browser": {"chromium"},
    "server": {
        *("AppServer", "site", "site_with", "postgres", "WebDav", "synced_from", "processes", "subprocess", "uvicorn"),
        *("ModelServer", "WebServer", "MailServer", "Collector", "SlackService", "TeamsService", "service", "nginx"),
    },
    "model": {"real_models"},
}
# The parameters by which a test that is also run with the local models goes without them.
WITHOUT_MODELS = {"off", "no models", "words", "words only"}


def marks_of(test):
    fixtures = [fixture.func for fixtures in test._fixtureinfo.name2fixturedefs.values() for fixture in fixtures]
    given = test.callspec.params.values() if hasattr(test, "callspec") else ()
    names = {*test.fixturenames, *(value for value in given if isinstance(value, str))}
    names.update(name for function in (test.function, *fixtures) for name in function.__code__.co_names)
    if names & WITHOUT_MODELS:
        names -= NEEDS["model"]
    return [mark for mark, signs in NEEDS.items() if names & signs]
