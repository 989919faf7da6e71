// A box hands over its text when it is left. One that is disabled, as the connection drops, loses the cursor without
// being left, and a later Save would go without the text that it still shows.
if (!window.policydeskKeepsText) {
  window.policydeskKeepsText = true;
  let box = document.activeElement;
  addEventListener('focusin', event => { box = event.target; }, true);
  new MutationObserver(() => {
    if (box?.matches('input, textarea')) box.dispatchEvent(new FocusEvent('focusout', { bubbles: true }));
  }).observe(document.body, { subtree: true, attributeFilter: ['data-test-connection-state'] });
}
