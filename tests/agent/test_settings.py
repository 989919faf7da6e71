import os
from pathlib import Path

import pytest

from agent.errors import SettingsError
from agent.settings import OLLAMA_URL, load_settings, save_settings
from cli.main import main


def test_the_environment_beats_dotenv_beats_secrets_beats_saved(monkeypatch):
    save_settings(load_settings(), max_steps=2)
    assert load_settings().max_steps == 2
    Path(".streamlit").mkdir()
    Path(".streamlit/secrets.toml").write_text("POLICYDESK_MAX_STEPS = 3")
    assert load_settings().max_steps == 3
    Path(".env").write_text("POLICYDESK_MAX_STEPS=4")
    assert load_settings().max_steps == 4
    monkeypatch.setenv("POLICYDESK_MAX_STEPS", "6")
    assert load_settings().max_steps == 6


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_dotenv_as_windows_saves_it(encoding):
    Path(".env").write_bytes('POLICYDESK_WEB=Off\r\nGEMINI_API_KEY="abc$def"\r\n'.encode(encoding))
    settings = load_settings()
    assert (settings.web, settings.gemini_key, settings.model) == (False, "abc$def", "gemini")


def test_an_address_belongs_to_the_named_provider_alone(monkeypatch):
    monkeypatch.setenv("POLICYDESK_BASE_URL", "http://127.0.0.1:9/v1")
    monkeypatch.setenv("POLICYDESK_MODEL", "openai:llama3:8b")
    local = load_settings()
    assert (local.model_name, local.server_url, local.gemini_url) == ("llama3:8b", "http://127.0.0.1:9/v1", "")
    monkeypatch.setenv("POLICYDESK_MODEL", "gemini")
    assert load_settings().server_url == OLLAMA_URL


@pytest.mark.parametrize(
    ("name", "value", "told"),
    [
        ("POLICYDESK_MODEL", "gpt", "quotes, gemini"),
        ("POLICYDESK_WEB", "perhaps", "on or off"),
        ("POLICYDESK_MAX_STEPS", "0", "whole number"),
        ("POLICYDESK_BASE_URL", "localhost:11434", "an address"),
        ("POLICYDESK_MODLE", "quotes", "Did you mean POLICYDESK_MODEL"),
        ("GEMINI_API_KEY", "secret with spaces", "no spaces"),
    ],
)
def test_a_bad_setting_is_named_with_what_it_takes(monkeypatch, name, value, told):
    monkeypatch.setenv(name, value)
    with pytest.raises(SettingsError, match=f"{name}.*{told}") as refusal:
        load_settings()
    assert "secret" not in str(refusal.value)


def test_a_saved_key_is_private_and_can_be_forgotten(home):
    save_settings(load_settings(), gemini_key="a-long-secret-key")
    assert load_settings().model == "gemini" and "secret" not in repr(load_settings())
    assert os.name == "nt" or (home / "settings.json").stat().st_mode & 0o077 == 0
    save_settings(load_settings(), gemini_key=None)
    assert load_settings().model == "quotes"


def test_a_bad_database_address_is_a_wrong_setting_at_the_command_line(monkeypatch):
    monkeypatch.setenv("POLICYDESK_DATABASE_URL", "nonsense")
    assert main(["runs", "list"]) == 2
