"""The app under Streamlit's AppTest."""

import html
import os
import re
from functools import cache

from streamlit.components.v2 import manifest_scanner
from streamlit.runtime.scriptrunner.script_cache import ScriptCache
from streamlit.testing.v1 import AppTest

from tests.support.waiting import until
from ui import environment

# Each AppTest would read the metadata of every installed package again, and each of its runs compile the page again.
manifest_scanner.scan_component_manifests = cache(manifest_scanner.scan_component_manifests)
ScriptCache.get_bytecode = ScriptCache().get_bytecode


def _entry():
    from app import explain, main

    try:
        main()
    except Exception as error:  # AppTest has no on_script_error
        if not explain(error):
            raise


def open_app(page=None, **query):
    """Reads the test's environment, as a starting server would."""
    environment.AT_START = dict(os.environ)
    app = AppTest.from_function(_entry, default_timeout=60).run()
    if page:
        app.switch_page(str(page))
    if page or query:
        app.query_params.update(query)
        app.run()
    assert not app.exception
    return app


def reloaded(app, page=None):
    """A new session at the same address."""
    again = AppTest.from_function(_entry, default_timeout=60)
    again.query_params.update(app.query_params)
    again.run()
    if page:
        again.switch_page(str(page)).run()
    assert not again.exception
    return again


def ask(app, question):
    return finish(app.chat_input[0].set_value(question).run())


def finish(app):
    return rerun_while(app, lambda: not takes_a_question(app))


def takes_a_question(app):
    return any('id="pd-ready"' in each.proto.body for each in app.get("html"))


def settled(app):
    """Once the work in the background has ended, and has gone well."""
    assert not rerun_while(app, lambda: app.get("progress")).error
    return app


def rerun_while(app, is_busy):
    """AppTest runs no fragment by its timer."""

    def is_done():
        if was_busy := is_busy():
            app.run()
        return not was_busy

    until(is_done)
    assert not app.exception
    return app


def button(app, label):
    return next(button for button in app.button if label in button.label.replace("\\", ""))


def shown(app):
    """The page's words, without tags or Markdown's backslashes."""
    bodies = [element.proto.body for element in app.get("html") if not element.proto.body.startswith("<s")]
    words = [html.unescape(re.sub(r"<[^>]+>", "", body)) for body in bodies]
    for kind in ("markdown", "caption", "error", "warning", "info", "success"):
        words += [element.value.replace("\\", "").replace("\u2060", "") for element in getattr(app, kind)]
    return "\n".join(words)
