const axis = { automargin: true, gridcolor: "#e9ecef", zerolinecolor: "#ced4da", title: { standoff: 10 } };
const template = {
  layout: {
    font: { family: getComputedStyle(document.body).fontFamily, size: 13, color: "#1f2933" },
    colorway: ["#b4561f", "#2a6f97", "#4c956c", "#8e5ea2", "#d9a404", "#c2456b", "#3aa6a6", "#6c757d"],
    margin: { t: 30, r: 15, b: 45, l: 50 },
    legend: { orientation: "h", yanchor: "bottom", y: 1.02 },
    xaxis: axis,
    yaxis: axis,
  },
};
const charts = document.querySelectorAll(".chart");
for (const chart of charts) {
  const { data, layout } = JSON.parse(chart.nextElementSibling.textContent);
  chart.style.height = `${layout.height ?? 400}px`;
  Plotly.newPlot(chart, data, { template, ...layout, height: undefined }, { responsive: true, displaylogo: false, showSendToCloud: false });
}
// Paper is narrower than the screen that the charts were drawn for.
matchMedia("print").addEventListener("change", () => {
  for (const chart of charts) Plotly.relayout(chart, { autosize: true });
});
