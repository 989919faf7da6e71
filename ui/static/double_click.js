// A button can be gone before the second half of a double click, which would then press whatever lay under it.
if (!window.policydeskGuardsDoubleClicks) {
  window.policydeskGuardsDoubleClicks = true;
  let first = null;
  const guard = (event) => {
    if (event.detail === 1) first = event.target.closest("button");
    else if (event.detail > 1 && first && !first.contains(event.target)) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  };
  for (const type of ["mousedown", "click"]) addEventListener(type, guard, true);
}
