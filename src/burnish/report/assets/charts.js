// Plotly abbreviates by thousands (200k, 3M), where a Chinese reader expects 20万 and 300万.
const compact = new Intl.NumberFormat("zh", { notation: "compact", maximumSignificantDigits: 6 });
const THOUSANDS = { k: 1e3, M: 1e6, B: 1e9, G: 1e9, T: 1e12 };
function countInTenThousands(chart) {
  for (const tick of chart.querySelectorAll("[class$=tick] text")) {
    const [, digits, prefix] = tick.textContent.match(/^(−?[\d.]+)([kMBGT])$/) ?? [];
    const value = digits && digits.replace("−", "-") * THOUSANDS[prefix];
    // A category called "5k" stands at 0, 1 or 2 along its axis, and not at 5,000.
    const isNumber = digits && Math.abs(tick.__data__.x / value - 1) < 1e-6;
    if (isNumber) tick.textContent = compact.format(value);
  }
}
const charts = document.querySelectorAll(".chart");
for (const chart of charts) {
  const { data, layout, config } = JSON.parse(chart.nextElementSibling.textContent);
  chart.style.height = `${layout.height ?? 400}px`;
  Plotly.newPlot(chart, data, { ...layout, height: undefined }, { ...config, responsive: true, displaylogo: false, showSendToCloud: false })
    .then(() => {
      if (document.documentElement.lang !== "zh") return;
      countInTenThousands(chart);
      chart.on("plotly_afterplot", () => countInTenThousands(chart));
    });
}
// Paper is narrower than the screen that the charts were drawn for.
matchMedia("print").addEventListener("change", () => {
  for (const chart of charts) Plotly.relayout(chart, { autosize: true });
});
