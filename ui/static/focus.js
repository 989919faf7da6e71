// The question box loses the focus while it is disabled. Not on a phone, where its keyboard would cover the answer.
if (!window.policydeskRefocuses && matchMedia("(pointer: fine)").matches) {
  window.policydeskRefocuses = true;
  const BOX = '[data-testid="stChatInputTextArea"]';
  let wasInUse = false;
  addEventListener("focusin", (event) => { wasInUse = event.target.matches(BOX); });
  addEventListener("pointerdown", (event) => { wasInUse = event.target.matches(BOX); });
  new MutationObserver(() => {
    if (wasInUse && document.activeElement === document.body) document.querySelector(BOX)?.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true, attributeFilter: ["disabled"] });
}
