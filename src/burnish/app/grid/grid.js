// AG Grid's infinite row model over the server's blocks. It puts every cell and name in as text.
import { AllCommunityModule, ModuleRegistry, createGrid, themeQuartz } from "nicegui-aggrid";
import { TickFilter } from "/ticks.js";

ModuleRegistry.registerModules([AllCommunityModule]);

const BLOCK_CELLS = 20_000; // a wide table gets shorter blocks, down to about a screen
const WIDEST = 280; // pixels, unless the grid has room to spare
const NUMBER = /^-?\d[\d,]*(\.\d+)?(e-?\d+)?$/i;
const FILTERS = { number: "agNumberColumnFilter", date: "agDateColumnFilter", text: TickFilter };
const theme = themeQuartz.withParams({
  accentColor: "#b4561f",
  foregroundColor: "#1f2933",
  borderColor: "#e2e5e9",
  headerBackgroundColor: "#faf6f1",
  rowHoverColor: "#1f293308",
  fontFamily: "inherit",
  fontSize: 13,
  headerFontSize: 13,
  headerFontWeight: 600,
  spacing: 5,
  cellHorizontalPadding: 10,
  columnBorder: { color: "#eef0f2" },
  rowBorder: { color: "#eef0f2" },
  wrapperBorder: false,
  wrapperBorderRadius: 0,
});

const ruler = document.createElement("canvas").getContext("2d");
function widthOf(text, weight = 400, size = 13) {
  ruler.font = `${weight} ${size}px ${getComputedStyle(document.body).fontFamily}`;
  return Math.ceil(ruler.measureText(text).width);
}

// Ten significant digits, as a spreadsheet shows them. The cell's tooltip and editor have them all.
function rounded(text) {
  const hasFraction = /^-?\d{1,9}\.\d/.test(text);
  return hasFraction ? String(Number(Number(text).toPrecision(10))) : text;
}

// The server's answer, or null if it has none.
async function post(url, question) {
  const headers = { "Content-Type": "application/json" };
  const reply = await fetch(url, { method: "POST", headers, body: JSON.stringify(question) }).catch(() => null);
  return reply?.ok ? reply.json() : null;
}

// A column's name, with its caption under it.
class Heading {
  init({ displayName, caption }) {
    this.gui = Object.assign(document.createElement("div"), { className: "column-heading" });
    for (const textContent of [displayName, caption]) {
      this.gui.append(Object.assign(document.createElement("div"), { textContent }));
    }
  }
  getGui() {
    return this.gui;
  }
  refresh() {
    return false;
  }
}

export default {
  props: { source: Object, words: Object, sortable: Boolean, editable: Boolean },
  emits: ["cell", "edit", "count"],
  template: "<div></div>",
  mounted() {
    this.api = createGrid(this.$el, {
      theme,
      localeText: this.words,
      columnDefs: this.definitions(),
      rowModelType: "infinite",
      datasource: { getRows: (asked) => this.fetchRows(asked) },
      cacheBlockSize: Math.max(30, Math.min(100, Math.round(BLOCK_CELLS / this.source.columns.length))),
      maxBlocksInCache: 6,
      rowHeight: 28,
      headerHeight: this.source.columns.some((column) => column.caption) ? 44 : 32,
      animateRows: false,
      suppressMovableColumns: true,
      suppressScrollOnNewData: true,
      tooltipShowDelay: 250,
      readOnlyEdit: true,
      stopEditingWhenCellsLoseFocus: true,
      enterNavigatesVerticallyAfterEdit: true,
      tabToNextCell: () => false, // the arrows move within the grid, and Tab leaves it
      tabToNextHeader: () => false,
      focusGridInnerElement: ({ api }) => {
        const cell = api.getFocusedCell();
        api.setFocusedCell(cell?.rowIndex ?? api.getFirstDisplayedRowIndex(), cell?.column ?? "0");
        return api.getDisplayedRowCount() > 0;
      },
      onCellFocused: ({ rowIndex, column }) => this.focused(rowIndex, column),
      onHeaderFocused: ({ column }) => this.focused(null, column),
      onCellEditRequest: (edit) => this.edited(edit),
      onCellKeyDown: ({ event, value }) => {
        const isCopy = (event.ctrlKey || event.metaKey) && event.key === "c";
        if (isCopy && event.target.tagName !== "INPUT") navigator.clipboard.writeText(value ?? "");
      },
    });
    addEventListener("paste", this.pasted);
  },
  unmounted() {
    removeEventListener("paste", this.pasted);
    this.api.destroy();
  },
  watch: {
    source(now, before) {
      if (now.url === before.url) return;
      const shape = ({ columns }) => JSON.stringify(columns.map((c) => [c.name, c.filter, c.caption]));
      if (shape(now) !== shape(before)) {
        this.api.setFilterModel(null);
        this.api.applyColumnState({ defaultState: { sort: null } });
        this.api.setGridOption("columnDefs", this.definitions());
      }
      this.api.setRowCount(Math.max(this.api.getDisplayedRowCount(), 1), false);
      // Refreshing keeps the old cells in view until the new ones come, but also keeps their spans.
      if (this.sortable) this.api.refreshInfiniteCache();
      else this.api.purgeInfiniteCache();
    },
  },
  methods: {
    definitions() {
      const numbers = {
        colId: "row",
        headerName: "",
        pinned: "left",
        width: Math.max(44, widthOf(`${this.source.rows + 20}`, 400, 12) + 22),
        sortable: false,
        resizable: false,
        cellClass: "row-number",
        valueGetter: ({ data }) => data?.label,
      };
      return [numbers, ...this.source.columns.map((column, at) => this.definition(column, at))];
    },
    definition({ name, caption, filter, longest }, at) {
      const mark = (data) => data?.marks[at] ?? data?.marks.row ?? [];
      // The filter's button stands beside the caption, or else beside the name. In a sheet the
      // caption is the column's header, which is also a bold cell of it.
      const lowest = caption ? widthOf(caption, 400, 11) : widthOf(name, 600);
      const named = Math.max(widthOf(name, 600), this.sortable ? lowest + 20 : widthOf(caption, 700));
      const shown = filter === "number" ? rounded : (text) => text;
      const wanted = Math.max(named + 24, widthOf(shown(longest)) + 26, 64);
      const size = wanted > WIDEST ? { flex: 1, minWidth: WIDEST } : { width: wanted };
      const styles = ["changed", "suggested", "flagged", "dropped", "set-aside", "header-row", "added"];
      return {
        colId: String(at),
        headerName: name,
        headerComponentParams: caption ? { innerHeaderComponent: Heading, innerHeaderComponentParams: { caption } } : {},
        ...size,
        headerClass: caption && "captioned",
        headerTooltip: widthOf(name, 600) > WIDEST - 24 ? name : undefined,
        sortable: this.sortable,
        filter: this.sortable && FILTERS[filter],
        filterParams:
          filter === "text"
            ? { words: this.words, fetchValues: (search) => this.fetchValues(at, search) }
            : { maxNumConditions: 1, buttons: ["reset"], debounceMs: 200, inRangeInclusive: true },
        colSpan: this.sortable ? undefined : ({ data }) => this.span(data, at),
        editable: ({ data }) => this.editable && Boolean(data),
        cellDataType: false,
        cellClassRules: {
          number: ({ data, value }) => filter === "number" || (!this.sortable && !data?.marks.row && NUMBER.test(value)),
          ...Object.fromEntries(styles.map((style) => [style, ({ data }) => mark(data)[0] === style])),
        },
        valueFormatter: ({ value }) => shown(value ?? ""),
        valueGetter: ({ data }) => data?.cells[at],
        tooltipValueGetter: ({ data, value, column }) => {
          const isCut = value && (shown(value) !== value || widthOf(value) > column.getActualWidth() - 20);
          return [isCut && value, mark(data)[1]].filter(Boolean).join("\n") || undefined;
        },
      };
    },
    span(data, at) {
      if (data?.marks.row?.[0] !== "set-aside" || !data.cells[at]) return 1;
      const next = data.cells.findIndex((cell, other) => other > at && cell);
      return (next < 0 ? data.cells.length : next) - at;
    },
    async fetchRows({ startRow, endRow, sortModel, filterModel, successCallback, failCallback }) {
      const { url } = this.source;
      const block = await post(url, { start: startRow, count: endRow - startRow, sort: sortModel, filter: filterModel });
      if (this.api.isDestroyed()) return;
      if (url !== this.source.url) return this.fetchRows(...arguments); // the table changed meanwhile
      if (!block) return failCallback();
      successCallback(block.rows, block.total);
      this.$el.dataset.rows = block.total;
      if (block.total !== this.total) this.$emit("count", (this.total = block.total));
    },
    fetchValues(at, search) {
      return post(`${this.source.url}/values`, { column: String(at), search, filter: this.api.getFilterModel() });
    },
    clearFilters() {
      this.api.setFilterModel(null);
    },
    // Ctrl+V outside an editor corrects the chosen cell, with the first cell of what was copied.
    pasted(event) {
      const cell = this.api.getFocusedCell();
      if (!this.editable || !cell || !document.activeElement.matches(".ag-cell")) return;
      const node = this.api.getDisplayedRowAtIndex(cell.rowIndex);
      if (!node?.data || this.nameOf(cell.column) === undefined) return;
      const oldValue = node.data.cells[cell.column.getColId()];
      const [newValue] = event.clipboardData.getData("text").split(/[\t\r\n]/);
      if (newValue) this.edited({ data: node.data, node, column: cell.column, oldValue, newValue });
    },
    nameOf(column) {
      return this.source.columns[column?.getColId?.()]?.name;
    },
    focused(index, column) {
      const row = index === null ? null : (this.api.getDisplayedRowAtIndex(index)?.data?.row ?? null);
      if (this.nameOf(column) !== undefined) this.$emit("cell", { row, column: this.nameOf(column) });
    },
    edited({ data, node, column, oldValue, newValue }) {
      if ((newValue ?? "") === (oldValue ?? "")) return;
      data.cells[column.getColId()] = newValue;
      this.api.refreshCells({ rowNodes: [node] });
      this.$emit("edit", { row: data.row, column: this.nameOf(column), text: newValue ?? "" });
    },
    reveal(name) {
      const at = this.source.columns.findIndex((column) => column.name === name);
      if (at >= 0) this.api.ensureColumnVisible(String(at), "middle");
    },
  },
};
