// What comes of a press is often told just below its button, which may be the last thing in the window.
if (!window.policydeskShowsAlerts) {
  window.policydeskShowsAlerts = true;
  const NEAR = 300;  // pixels
  const alerts = () => [...document.querySelectorAll(".stAlert")];
  let pressed = null, before = [];
  addEventListener("click", (event) => { pressed = event.target.closest(".stButton"); before = alerts(); }, true);
  for (const type of ["wheel", "touchmove"]) addEventListener(type, () => { pressed = null; }, { passive: true });
  new MutationObserver(() => {
    if (!pressed?.isConnected) return;
    const { top } = pressed.getBoundingClientRect();
    const isNear = (alert) => Math.abs(alert.getBoundingClientRect().top - top) < NEAR;
    alerts().find((alert) => !before.includes(alert) && isNear(alert))?.scrollIntoView({ block: "nearest" });
  }).observe(document.body, { childList: true, subtree: true });
}
