// Streamlit keeps the address when the link to the open page is pressed, and with it the run or file in view.
// Following the link's own address would reload the tab, and lose an unsaved conversation.
if (!window.policydeskLeadsBack) {
  window.policydeskLeadsBack = true;
  addEventListener('click', event => {
    if (!event.target.closest('[data-testid="stSidebarNavLink"][aria-current="page"]')) return;
    const address = new URL(location.href);
    const inView = ['run', 'view', 'compare', 'file', 'item', 'answer'].filter(name => address.searchParams.has(name));
    if (!inView.length) return;
    inView.forEach(name => address.searchParams.delete(name));
    history.pushState({}, '', address);
    dispatchEvent(new PopStateEvent('popstate'));
  }, true);
}
