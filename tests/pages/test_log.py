from importlib import import_module

from streamlit import config, error_util

from agent.errors import InputError


def test_a_fault_is_logged_and_a_users_mistake_is_not(monkeypatch):
    import_module("ui.site")
    logged, option = [], config.get_option
    monkeypatch.setattr(config, "get_option", lambda key: key != "logger.enableRich" and option(key))
    monkeypatch.setattr(error_util._LOGGER, "callHandlers", lambda record: logged.append(record.exc_info[0]))
    for error in (InputError("Type a draft."), KeyError("run")):
        error_util.handle_user_script_exception(error, lambda error: True)
    assert logged == [KeyError]
