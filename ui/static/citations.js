// In the chat, a citation or a folded source opens in the reader. Anywhere else it unfolds where it stands.
export default function ({ setTriggerValue }) {
  const listening = new AbortController();
  addEventListener("click", (event) => {
    const pressed = event.target.closest('[class*="st-key-run-"] :is(a.pd-cite, .pd-sources details:not([open]) > summary)');
    if (!pressed) return;
    event.preventDefault();
    event.stopPropagation();
    setTriggerValue("pressed", pressed.hash ? pressed.hash.slice(1) : pressed.nextElementSibling.id);
  }, { capture: true, signal: listening.signal });
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") document.querySelector(".st-key-close-reader button")?.click();
  }, { signal: listening.signal });
  return () => listening.abort();
}
