// What every page does. STOPPED holds the lines that say that the server is gone.
addEventListener("DOMContentLoaded", () => {
  STOPPED.forEach((words, at) => (document.getElementById("popup").children[at].textContent = words));
});
addEventListener("popstate", () => location.reload());

// A file dropped beside a drop zone would otherwise replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());

addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.target.matches("input:not([readonly]), textarea")) return;
  const action = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[event.key.toLowerCase()];
  if (action) document.querySelector(`button.${action}`)?.click();
});
