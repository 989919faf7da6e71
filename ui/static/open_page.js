// Streamlit keeps the address when the link to the open page is pressed, and with it the run or file in view.
// Following the link's own address would reload the tab, and lose an unsaved conversation.
if (!window.policydeskLeadsBack) {
  window.policydeskLeadsBack = true;
  const go = address => {
    history.pushState({}, '', address);
    dispatchEvent(new PopStateEvent('popstate'));
  };
  addEventListener('click', event => {
    if (!event.target.closest('[data-testid="stSidebarNavLink"][aria-current="page"]')) return;
    const address = new URL(location.href);
    const inView = ['run', 'view', 'compare', 'file', 'item', 'answer', 'folder', 'policy', 'edition', 'section']
      .filter(name => address.searchParams.has(name));
    if (!inView.length) return;
    inView.forEach(name => address.searchParams.delete(name));
    go(address);
  }, true);
  // So too with a link within a page. Its address is one to pass on, so it does not name the conversation.
  addEventListener('click', event => {
    const link = event.target.closest('a.pd-go');
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const address = new URL(link.href), now = new URLSearchParams(location.search);
    ['chat', 'unsaved'].filter(name => now.has(name)).forEach(name => address.searchParams.set(name, now.get(name)));
    if (link.closest('.pd-contents')) document.getElementById(`section-${address.searchParams.get('section')}`)?.scrollIntoView();
    go(address);
  }, true);
  // On a phone the sidebar covers the chat that is chosen in it.
  addEventListener('click', event => {
    if (innerWidth <= 768 && event.target.closest('.st-key-chats button')) document.querySelector('[data-testid="stSidebarCollapseButton"] button')?.click();
  });
}
