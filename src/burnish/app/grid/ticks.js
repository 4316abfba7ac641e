// A spreadsheet's filter for text: a search box, over the column's values with a tick for each.
const TYPING_MILLISECONDS = 200;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export class TickFilter {
  // `fetchValues(search)` gives the values to list. The server does the filtering.
  init({ words, fetchValues, filterChangedCallback }) {
    Object.assign(this, { words, fetchValues, changed: filterChangedCallback });
    this.search = element("input", { type: "text", placeholder: words.searchOoo, ariaLabel: words.searchOoo });
    this.search.oninput = () => {
      clearTimeout(this.typing);
      this.typing = setTimeout(() => this.restart(), TYPING_MILLISECONDS);
    };
    this.list = element("div", { className: "values" });
    const clear = element("button", { textContent: words.resetFilter });
    clear.onclick = () => {
      this.search.value = "";
      this.restart();
    };
    this.gui = element("div", { className: "ticks" }, this.search, this.list, clear);
    this.setModel(null);
  }
  getGui() {
    return this.gui;
  }
  afterGuiAttached() {
    this.search.focus();
    this.drawList();
  }
  isFilterActive() {
    return Boolean(this.search.value) || !this.all || this.exceptions.size > 0;
  }
  doesFilterPass() {
    return true;
  }
  getModel() {
    return this.isFilterActive() ? { search: this.search.value, all: this.all, exceptions: [...this.exceptions] } : null;
  }
  setModel(model) {
    this.search.value = model?.search ?? "";
    this.all = model?.all ?? true;
    this.exceptions = new Set(model?.exceptions);
  }
  restart() {
    this.setModel({ search: this.search.value });
    this.changed();
    this.drawList();
  }
  async drawList() {
    const search = this.search.value;
    const found = await this.fetchValues(search);
    if (!found || search !== this.search.value) return;
    const everything = this.line(this.words.selectAll, "", () => {
      this.all = everything.control.checked;
      this.exceptions.clear();
    });
    const lines = found.values.map(([value, count]) =>
      this.line(value || this.words.blanks, count.toLocaleString("en"), () => {
        if (!this.exceptions.delete(value)) this.exceptions.add(value);
      }),
    );
    this.drawTicks = () => {
      everything.control.checked = this.all && !this.exceptions.size;
      everything.control.indeterminate = this.exceptions.size > 0;
      found.values.forEach(([value], at) => (lines[at].control.checked = this.all !== this.exceptions.has(value)));
    };
    const more = found.has_more ? [element("div", { className: "aside", textContent: this.words.moreValues })] : [];
    this.list.replaceChildren(everything, ...lines, ...more);
    this.drawTicks();
  }
  line(text, count, onTick) {
    const tick = element("input", { type: "checkbox" });
    tick.onchange = () => {
      onTick();
      this.drawTicks();
      this.changed();
    };
    const name = element("span", { className: "grow ellipsis", textContent: text, title: text });
    return element("label", {}, tick, name, element("span", { className: "aside", textContent: count }));
  }
}
