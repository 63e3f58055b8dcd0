// Where tiles go. A layout is a list of rows, each with its `top` and `height`, and either a
// `section` to head or the `first` index and the `lefts` and `widths` of its tiles.

const HEADING = 52;

/** Equal tiles at least `least` wide, with `extra(width)` pixels under a square picture. */
export const columns = (least, extra = () => 0, gap = 10) => (width) => {
  const count = Math.max(Math.floor((width + gap) / ((width < 480 ? 0.8 : 1) * least + gap)), 1);
  const side = Math.floor((width - gap * (count - 1)) / count);
  const widths = Array(count).fill(side);
  return { gap, row: (items, start) => ({ height: side + extra(side), widths: widths.slice(0, items.length - start) }) };
};

/** Rows that fill the width, and keep each item's `aspect`. */
export const justified = (tallest, gap = 4) => (width) => ({
  gap,
  row(items, start) {
    const [aspects, limit] = [[], Math.min(tallest, width / 2.4)];
    let height = Infinity;
    for (let at = start; at < items.length && height > limit; at++) {
      aspects.push(Math.min(Math.max(items[at].aspect, 0.5), 3));
      height = (width - gap * (aspects.length - 1)) / aspects.reduce((sum, one) => sum + one);
    }
    height = Math.min(height, limit);
    return { height: Math.round(height), widths: aspects.map((aspect) => Math.floor(aspect * height)) };
  },
});

export function layOut(sections, { gap, row }) {
  const rows = [];
  let [top, first] = [0, 0];
  for (const section of sections.filter(({ items }) => items.length)) {
    if (section.title) {
      rows.push({ top, height: HEADING, section, first, widths: [] });
      top += HEADING;
    }
    for (let start = 0; start < section.items.length;) {
      const { height, widths } = row(section.items, start);
      let right = 0;
      const lefts = widths.map((width) => (right += width + gap) - width - gap);
      rows.push({ top, height, first, lefts, widths });
      [top, first, start] = [top + height + gap, first + widths.length, start + widths.length];
    }
  }
  return { rows, height: top };
}

/** The index of the first of `rows` that `passes`, given that all later ones do. */
export function firstRow(rows, passes) {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(rows[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}
