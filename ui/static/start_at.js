// Streamlit keeps the scroll while the page is the same, whatever that now shows.
if (window.policydeskView !== view) {
  window.policydeskView = view;
  const began = Date.now();
  const scroll = () => {
    const element = id && document.getElementById(decodeURIComponent(id));
    if (window.policydeskView !== view) return;
    if (id && !element && Date.now() < began + 3000) requestAnimationFrame(scroll);
    else if (element) element.scrollIntoView();
    else document.querySelector('[data-testid="stMain"]')?.scrollTo(0, 0);
  };
  requestAnimationFrame(scroll);
}
