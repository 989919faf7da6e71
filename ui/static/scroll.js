// Keeps the newest turn in view from its question down, and always the start of its answer, until the reader takes over.
if (!window.policydeskScrolls) {
  window.policydeskScrolls = true;
  const TURNS = '[class*="st-key-run-"], [class*="st-key-late-reply-"], .st-key-not-sent';
  const HEADER = 64, FIRST_LINES = 190;  // pixels
  let state = "", following = false, shown = "", pressed = null;
  const page = () => document.querySelector(".stMain");
  const floor = () => document.querySelector(".stBottom")?.getBoundingClientRect().top ?? innerHeight;
  for (const type of ["wheel", "touchmove", "pointerdown", "keydown"]) {
    addEventListener(type, (event) => { following = false; pressed = event.target.closest?.("a, summary"); }, { capture: true, passive: true });
  }
  const followTurn = () => {
    const turn = [...document.querySelectorAll(TURNS)].at(-1);
    const isLive = turn?.querySelector('[class*="st-key-stop-"]'), answer = turn?.querySelector(".pd-answer");
    const now = turn ? `${turn.className.match(/st-key-\S+/)} ${!isLive} ${!answer}` : "";
    if (now !== state) following = true;
    state = now;
    if (!turn || !following) return;
    const menu = document.querySelector(`:is(${TURNS}) [data-testid="stPopoverButton"][aria-expanded="true"]`);
    if (menu) {  // text that arrives above an open menu must not push it out of the window
      page().scrollBy(0, Math.max(0, menu.getBoundingClientRect().bottom - floor()));
      return;
    }
    const { top, bottom } = turn.getBoundingClientRect();
    const mustShow = answer ? Math.min(answer.getBoundingClientRect().top + FIRST_LINES, bottom) : isLive ? bottom : top;
    page().scrollBy(0, Math.max(top - HEADER - parseFloat(getComputedStyle(turn).scrollMarginTop), mustShow - floor()));
  };
  // The reader narrows the chat or covers its foot, which could take the citation that was pressed out of view.
  const showCitedWords = () => {
    const reader = document.querySelector(".st-key-reader"), now = reader ? `${reader.textContent} ${!reader.querySelector("img")?.height}` : "";
    if (reader && now !== shown) {
      const pane = reader.getBoundingClientRect(), words = reader.querySelector("mark, .pd-marked");
      reader.scrollTo(0, 0);
      if (words?.offsetParent) reader.scrollBy(0, words.getBoundingClientRect().top - pane.top - pane.height / 2);
      const below = (pressed?.getBoundingClientRect().bottom ?? 0) + 24 - Math.min(floor(), pane.top || innerHeight);
      if (below > 0) page().scrollBy(0, below);
    }
    shown = now;
  };
  let asked = 0;
  const soon = () => { asked ||= requestAnimationFrame(() => { asked = 0; followTurn(); showCitedWords(); }); };
  new MutationObserver(soon).observe(document.body, { childList: true, subtree: true, attributeFilter: ["class", "style"] });
  addEventListener("load", soon, true);  // a page's picture has no height until then
  soon();
}
