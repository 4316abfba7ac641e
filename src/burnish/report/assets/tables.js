// A long table shows one page of its rows, under a search box. On paper it shows all that match.
const PAGE_ROWS = 15;
const LONG_TABLE = 20; // rows; a shorter one is read at once
const words = JSON.parse(document.getElementById("words").textContent);

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function addPaging(table) {
  const rows = [...table.tBodies[0].rows];
  const search = element("input", { type: "search", placeholder: words.search, ariaLabel: words.search });
  const place = element("span", { ariaLive: "polite" });
  const previous = element("button", { textContent: words.previous });
  const next = element("button", { textContent: words.next });
  let matching = rows;

  function showFrom(start) {
    const end = Math.min(start + PAGE_ROWS, matching.length);
    matching.forEach((row, at) => row.classList.toggle("paged-out", at < start || at >= end));
    const figures = { first: start + 1, last: end, total: matching.length };
    const range = words.range.replace(/{(\w+)}/g, (_, name) => figures[name].toLocaleString("en"));
    place.textContent = matching.length ? range : words.none;
    previous.disabled = start === 0;
    next.disabled = end === matching.length;
    previous.onclick = () => showFrom(start - PAGE_ROWS);
    next.onclick = () => showFrom(end);
  }

  search.oninput = () => {
    const wanted = search.value.trim().toLowerCase();
    const holds = (cell) => cell.textContent.toLowerCase().includes(wanted);
    for (const row of rows) row.hidden = ![...row.cells].some(holds);
    matching = rows.filter((row) => !row.hidden);
    showFrom(0);
  };
  const controls = element("div", { className: "paging" });
  controls.append(search, place, previous, next);
  table.parentElement.before(controls);
  showFrom(0);
}

for (const table of document.querySelectorAll("table")) {
  if (table.tBodies[0].rows.length > LONG_TABLE) addPaging(table);
}
