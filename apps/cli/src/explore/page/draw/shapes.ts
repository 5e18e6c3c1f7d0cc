// What the drawings share. An item's `data-tip` explains it, and its `data-at` is the position of the element that it stands for.
import type { Changeable, PackedNode } from '../../../anatomy/model';
import { type Child, html, svg } from '../dom';

/** The width of a character of `mono` text, at its usual size. */
export const CHARACTER_WIDTH = 7.3;

/** The room that a drawing has, and what a click in it can do. */
export interface Easel {
  /** In pixels, inside a figure: from about 320 on a phone. */
  width: number;
  /** Shows the page that holds a position. */
  turnTo(position: number, part?: string): void;
  /** As if the user had typed this to go there. */
  jumpTo(text: string): void;
}

/** The class that rings an item. */
export const changed = ({ isChanged }: Changeable) => (isChanged ? 'changed' : '');

export function figure(title: string, remark: string, ...content: Child[]): HTMLElement {
  const caption = html('figcaption', {}, html('h3', {}, title), html('span', {}, remark));
  return html('figure', {}, caption, html('div.drawing', {}, content));
}

/** Figures share a row where there is room. */
export function sideBySide(...figures: Child[]): HTMLElement {
  return html('div.side-by-side', {}, figures);
}

/** One that is wider than its easel is shrunk, text and all. */
export function canvas(width: number, height: number, ...content: Child[]): Element {
  return svg('svg', { width, height, viewBox: `0 0 ${width} ${height}` }, content);
}

export function box(x: number, y: number, width: number, height: number, classes = ''): Element {
  return svg(`rect.${classes}`, { x, y, width, height, rx: Math.min(6, height / 4) });
}

/** Centred on `y`, and on `x` too unless its classes include `start` or `end`. */
export function label(x: number, y: number, text: string, classes = ''): Element {
  return svg(`text.${classes}`, { x, y }, text);
}

/** A level link from `from` to `to`, pointing either way. A very short one has no head. */
export function arrow(from: number, to: number, y: number, classes = ''): Element {
  const back = to > from ? -5 : 5;
  const head = Math.abs(to - from) < 8 ? '' : `m${back} -3.5L${to} ${y}l${back} 3.5`;
  return svg(`path.link.${classes}`, { d: `M${from} ${y}H${to}${head}` });
}

/** The attributes of an item that stands for a node, and shows its bytes when chosen. */
export function choosable({ index, first, block }: PackedNode, { turnTo }: Easel) {
  return {
    role: 'button',
    'aria-pressed': `${block !== undefined}`,
    'data-handle': `node ${index}`,
    click: () => turnTo(first),
  };
}

/** A table whose rows are elements of the page. */
export function grid(
  headings: string[],
  rows: (Changeable & { at: number; cells: string[] })[],
): HTMLElement {
  const line = (row: (typeof rows)[number]) =>
    html(
      `tr.${changed(row)}`,
      { 'data-at': row.at },
      row.cells.map((cell) => html('td', {}, cell)),
    );
  const head = html(
    'tr',
    {},
    headings.map((heading) => html('th', { scope: 'col' }, heading)),
  );
  return html('table.grid', {}, html('thead', {}, head), html('tbody', {}, rows.map(line)));
}

type Area = [x: number, y: number, width: number, height: number];

/** Keeps labels off each other. */
export class Room {
  private readonly taken: Area[] = [];

  /** Takes an area, by its top left corner, if it is free. */
  claim(...area: Area): boolean {
    const [x, y, width, height] = area;
    const isFree = this.taken.every(
      ([left, top, w, h]) => x >= left + w || left >= x + width || y >= top + h || top >= y + height,
    );
    if (isFree) this.taken.push(area);
    return isFree;
  }
}
