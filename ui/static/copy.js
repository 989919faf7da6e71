// A label holds a word joiner wherever Streamlit would make a link of it. In a copied address, that would be a typo.
if (!window.policydeskCopiesPlainly) {
  window.policydeskCopiesPlainly = true;
  addEventListener('copy', event => {
    const text = getSelection().toString();
    if (!text.includes('\u2060')) return;
    event.clipboardData.setData('text/plain', text.replaceAll('\u2060', ''));
    event.preventDefault();
  });
}
