// What the drawings share. `data-id` says what an item is and holds: one that the last drawing lacked is marked as changed.
import type { PackedNode } from '../../../anatomy/model';
import { type Child, html, svg } from '../dom';

/** Which node of a stream or quicklist has its bytes on show. */
export interface Choice {
  index: number | undefined;
  choose(node: PackedNode): void;
}

export function figure(title: string, remark: string, ...content: Child[]): HTMLElement {
  const caption = html('figcaption', {}, html('h3', {}, title), html('span', {}, remark));
  return html('figure', {}, caption, html('div.drawing', {}, content));
}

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

/** A level link from `from` to `to`, pointing either way. */
export function arrow(from: number, to: number, y: number, classes = ''): Element {
  const back = to > from ? -5 : 5;
  return svg(`path.link.${classes}`, { d: `M${from} ${y}H${to}m${back} -3.5L${to} ${y}l${back} 3.5` });
}

/** The attributes of a shape that stands for a node and shows its bytes when chosen. */
export function choosable(node: PackedNode, choice: Choice) {
  return {
    role: 'button',
    'aria-pressed': `${node.index === choice.index}`,
    'data-node': node.index,
    click: () => choice.choose(node),
  };
}
