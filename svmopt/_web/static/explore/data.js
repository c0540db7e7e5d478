// From a table's rows to points in the plane.

const MOST_CLASSES = 10;

/** A table with one feature or many different targets is a curve, which has the target upwards. */
export function isCurve({ names, targets }) {
  return Boolean(targets?.every((t) => typeof t === "number") && (names.length === 1 || new Set(targets).size > MOST_CLASSES));
}

/** `columns` are the features that run across and up. A point keeps its row, for data to bind. */
export function pointsOf(table, [across, up]) {
  const { names, rows, targets } = table;
  const curve = isCurve(table);
  const classes = curve ? [1] : [...new Set(targets ?? [1])].sort((a, b) => (a < b ? -1 : 1));
  if (classes.length > MOST_CLASSES) {
    throw new Error(`The target has ${classes.length} different values, and Explore draws up to ${MOST_CLASSES} classes. Name another target column.`);
  }
  const points = rows.map((row, i) => ({
    x: row[across],
    y: curve ? targets[i] : (row[up] ?? 0),
    label: curve ? 1 : (targets?.[i] ?? 1),
    data: Object.fromEntries(names.map((name, k) => [name, `${row[k]}`])),
  }));
  return { points, classes, isCurve: curve, axes: [names[across], curve ? "target" : (names[up] ?? "")] };
}

export function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split("base64,")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
