import type { Centroid, CentroidsStructure } from '../../../anatomy/centroids';
import { formatCount, plural } from '../../../common/text';
import { type Child, html, svg } from '../dom';
import { CHARACTER_WIDTH, canvas, changed, type Easel, figure, label, Room } from './shapes';

const MARGIN = 4;
const MOST_PITCH = 64;
const BAR_HEIGHT = 130;
const LINE = 16;

const rounded = (value: number, digits: number) => `${Number(value.toPrecision(digits))}`;

function drawBars(centroids: Centroid[], heaviest: number, width: number): Element {
  const pitch = Math.min(MOST_PITCH, (width - 2 * MARGIN) / centroids.length);
  const across = Math.max(centroids.length * pitch + 2 * MARGIN, Math.min(width, 4 * MOST_PITCH));
  const floor = LINE + BAR_HEIGHT;
  const room = new Room();
  const caption = (centre: number, y: number, text: string, classes: string) => {
    const size = text.length * CHARACTER_WIDTH + 2;
    const left = Math.max(0, Math.min(centre - size / 2, across - size));
    return room.claim(left, y - LINE / 2, size, LINE) && label(left + size / 2, y, text, classes);
  };
  const bars = centroids.map((centroid, i) => {
    const { at, mean, weight, isSought } = centroid;
    const height = Math.max(4, (weight / heaviest) * BAR_HEIGHT);
    const centre = MARGIN + (i + 0.5) * pitch;
    const count = formatCount(weight);
    return svg(
      `g.shape.entry.cells-bar.${isSought ? 'found' : ''}.${changed(centroid)}`,
      { 'data-at': at, 'data-tip': `Centroid ${at}\n${plural(weight, 'value')}, with the mean ${mean}` },
      svg('rect', { x: centre - pitch * 0.43, y: floor - height, width: pitch * 0.86, height, rx: 2 }),
      count.length * CHARACTER_WIDTH <= pitch &&
        caption(centre, floor - height - LINE / 2, count, 'faint.small'),
      caption(centre, floor + LINE * 0.75, rounded(mean, 3), 'mono.small'),
    );
  });
  return canvas(across, floor + LINE * 1.5, bars);
}

function drawWaiting(centroid: Centroid): Child {
  const { at, mean, weight } = centroid;
  return html(
    `span.chip.${changed(centroid)}`,
    { 'data-at': at, 'data-tip': `${mean}\nwaits in place ${at}, and stands for ${plural(weight, 'value')}` },
    rounded(mean, 6) + (weight > 1 ? ` ×${formatCount(weight)}` : ''),
  );
}

export function drawCentroids({ merged, waiting, heaviest }: CentroidsStructure, { width }: Easel): Child {
  return [
    merged.length > 0 &&
      figure(
        'Centroids',
        'as tall as their number of values, above their mean',
        drawBars(merged, heaviest, width),
      ),
    (waiting.length > 0 || merged.length === 0) &&
      figure(
        'Waiting',
        waiting.length > 0 ? 'unsorted, until a read or a full list merges them' : 'no value has been added',
        html('div.cells-chips', {}, waiting.map(drawWaiting)),
      ),
  ];
}
