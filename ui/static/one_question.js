// Of two questions that wait together, Streamlit keeps only the last. So the box sends one for each mark that the page
// draws, and any other stays in it. Disabling the box instead would drop what is typed meanwhile.
if (!window.policydeskSendsOne) {
  window.policydeskSendsOne = true;
  const BOX = '[data-testid="stChatInputTextArea"]', SEND = '[data-testid="stChatInputSubmitButton"]';
  let used = null;
  const guard = (event) => {
    const mark = document.getElementById("pd-ready")?.dataset.mark, box = document.querySelector(BOX), typed = box.value;
    if (!mark || mark === used) {
      event.preventDefault();
      event.stopImmediatePropagation();
      return;
    }
    used = mark;
    setTimeout(() => { if (box.value === typed) used = null; });  // nothing was sent
  };
  addEventListener("click", (event) => { if (event.target.closest(SEND)) guard(event); }, true);
  addEventListener("keydown", (event) => {
    const breaksLine = event.shiftKey || event.ctrlKey || event.metaKey;
    if (event.key === "Enter" && !breaksLine && !event.isComposing && event.target.matches(BOX)) guard(event);
  }, true);
}
