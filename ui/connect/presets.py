"""The common servers. A preset only fills in the address and a line of help."""

from dataclasses import dataclass

from agent.settings import OLLAMA_URL

TO_FILL_IN = "<resource>"
OTHER = "Other"


@dataclass(frozen=True)
class Preset:
    url: str
    help: str


PRESETS = {
    "Ollama": Preset(OLLAMA_URL, "Start Ollama, and install a chat model in it. It needs no key."),
    "LM Studio": Preset("http://localhost:1234/v1", "Load a model, and start the server on the Developer page."),
    "llama.cpp": Preset("http://localhost:8080/v1", "Start llama-server with a model."),
    "vLLM": Preset("http://localhost:8000/v1", "It needs a key only if it was started with one."),
    "OpenAI": Preset("https://api.openai.com/v1", "Paste an API key. Questions and passages go to OpenAI."),
    "Azure OpenAI": Preset(
        f"https://{TO_FILL_IN}.openai.azure.com/openai/v1",
        "Put your resource's name in the address. As the model, type your deployment's name, which is not listed.",
    ),
    "Anthropic": Preset(
        "https://api.anthropic.com/v1",
        "Paste an API key, and type the model's name. Questions and passages go to Anthropic.",
    ),
    "Groq": Preset("https://api.groq.com/openai/v1", "Paste an API key. Questions and passages go to Groq."),
    "OpenRouter": Preset(
        "https://openrouter.ai/api/v1",
        "Paste an API key. Questions and passages go to OpenRouter, and on to whoever runs the model.",
    ),
    OTHER: Preset("", "Any server that works like OpenAI's. Its address usually ends in /v1."),
}


def preset_of(url: str) -> str:
    if url.endswith(".openai.azure.com/openai/v1"):
        return "Azure OpenAI"
    return next((name for name, preset in PRESETS.items() if preset.url == url), OTHER)
