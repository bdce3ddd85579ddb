const rounded = (value) => (Number.isFinite(value) && !Number.isInteger(value) ? Number(value.toPrecision(4)) : value);

export const asJson = (report) => JSON.stringify(report, (_, value) => rounded(value), 2);

function table(rows) {
  const cells = rows.map((row) => row.map((cell) => String(rounded(cell) ?? "-")));
  const widths = (cells[0] ?? []).map((_, column) => Math.max(...cells.map((row) => row[column].length)));
  const pad = (cell, column) => (column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column]));
  return cells.map((row) => row.map(pad).join("  ")).join("\n");
}

const inline = (record) =>
  Object.entries(record)
    .map(([key, value]) => `${key} ${rounded(value)}`)
    .join(", ");

export function asText({ scenario, settings, hardware, contenders, ratios, warnings }) {
  const results = Object.values(contenders);
  const figures = new Set(results.flatMap(({ median }) => Object.keys(median)));
  const sections = [
    `${scenario}: ${inline(settings)}\n${inline(hardware)}`,
    table([
      ["median", ...Object.keys(contenders)],
      ...[...figures].map((figure) => [figure, ...results.map(({ median }) => median[figure])]),
    ]),
    table(Object.entries(ratios)),
    Object.entries(contenders)
      .map(([name, { about }]) => `${name}: ${about}`)
      .join("\n"),
    warnings.map((warning) => `warning: ${warning}`).join("\n"),
  ];
  return sections.filter(Boolean).join("\n\n");
}
