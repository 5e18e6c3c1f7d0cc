import { binary } from '../../../anatomy/fields';
import type { Place } from '../../../anatomy/model';
import { type Child, shortened, svg } from '../dom';
import { arrow, box, canvas, figure, label } from './shapes';

const SCORE_BITS = 52;
const AXIS_BITS = SCORE_BITS / 2;
/** Each map cuts the chosen cell of the one before into 8 by 8, which takes three bits of each axis. */
const ZOOM_BITS = 3;
const CELLS = 2 ** ZOOM_BITS;
const MAPS = 4;
const SIDE = 208;
const PITCH = SIDE + 32;
const TOP = 24;
const BIT_WIDTH = 14;

const bitsOf = ({ score }: Place) => binary(score, SCORE_BITS);

/** How far across the world a place lies, from 0 to 1. Axis 0 is longitude and axis 1 latitude. */
function shareOf(place: Place, axis: number): number {
  return Number.parseInt([...bitsOf(place)].filter((_, i) => i % 2 === axis).join(''), 2) / 2 ** AXIS_BITS;
}

function drawMap(places: Place[], focus: Place, zoom: number): Child {
  const left = 4 + zoom * PITCH;
  const known = zoom * ZOOM_BITS * 2;
  const within = (place: Place, axis: number) => (shareOf(place, axis) * CELLS ** zoom) % 1;
  const cell = SIDE / CELLS;
  const [column, row] = [0, 1].map((axis) => Math.floor(within(focus, axis) * CELLS));
  const lines = Array.from(
    { length: CELLS - 1 },
    (_, i) => `M${left + (i + 1) * cell} ${TOP}v${SIDE}M${left} ${TOP + (i + 1) * cell}h${SIDE}`,
  );
  const named: { cx: number; cy: number }[] = [];
  const dot = (place: Place) => {
    const [cx, cy] = [left + within(place, 0) * SIDE, TOP + (1 - within(place, 1)) * SIDE];
    const hasRoom = named.every((other) => Math.abs(other.cx - cx) > 70 || Math.abs(other.cy - cy) > 14);
    if (hasRoom) named.push({ cx, cy });
    const [offset, anchor] = within(place, 0) < 0.6 ? [9, 'start'] : [-9, 'end'];
    const tip = `${place.member}\nlongitude ${place.longitude.toFixed(5)}, latitude ${place.latitude.toFixed(5)}\ngeohash ${place.geohash}`;
    return [
      svg(`circle.place.${place === focus ? 'focus' : ''}`, { cx, cy, r: 4.5, 'data-tip': tip }),
      hasRoom && label(cx + offset, cy, shortened(place.member, 10), `small.${anchor}`),
    ];
  };
  const prefix = bitsOf(focus).slice(0, known);
  return [
    label(
      left,
      10,
      `${zoom === 0 ? 'the world' : `${+(360 / CELLS ** zoom).toPrecision(2)}° wide`}`,
      'start.strong',
    ),
    label(
      left + SIDE,
      10,
      `bits ${known + 1}–${known + ZOOM_BITS * 2}: ${bitsOf(focus).slice(known, known + ZOOM_BITS * 2)}`,
      'end.faint',
    ),
    box(left, TOP, SIDE, SIDE, 'track'),
    svg('path.rule', { d: lines.join('') }),
    svg('rect.chosen-cell', {
      x: left + column * cell,
      y: TOP + SIDE - (row + 1) * cell,
      width: cell,
      height: cell,
    }),
    // The focus is named first and drawn last.
    [focus, ...places.filter((place) => place !== focus && bitsOf(place).startsWith(prefix))]
      .map(dot)
      .reverse(),
    zoom < MAPS - 1 && arrow(left + SIDE + 5, left + PITCH - 5, TOP + SIDE / 2, 'taken'),
  ];
}

function drawScores(places: Place[], focus: Place): Element {
  const rows = places.map((place, row) => {
    const [y, bits] = [14 + row * 26, [...bitsOf(place)]];
    const differsAt = bits.findIndex((bit, i) => bit !== bitsOf(focus)[i]);
    const shared = differsAt < 0 ? SCORE_BITS : differsAt;
    const tip = `${place.member}: score ${place.score}\nshares its first ${shared} bits with ${focus.member}`;
    return svg(
      'g.score',
      { 'data-tip': tip, 'data-shared': shared },
      label(0, y, shortened(place.member, 13), `start.mono.${place === focus ? 'strong' : ''}`),
      box(106, y - 10, shared * BIT_WIDTH, 20, 'shared'),
      bits.map((bit, i) =>
        label(106 + (i + 0.5) * BIT_WIDTH, y, bit, `mono.${i % 2 === 0 ? 'longitude' : 'latitude'}`),
      ),
      label(120 + SCORE_BITS * BIT_WIDTH, y, place.geohash, 'start.mono.faint'),
    );
  });
  return canvas(MAPS * PITCH - 20, places.length * 26 + 4, rows);
}

/** The maps close in on the member named `newest`, or else on the first. */
export function drawPlaces(places: Place[], newest: string | undefined): Child {
  const focus = places.find(({ member }) => member === newest) ?? places[0];
  const maps = Array.from({ length: MAPS }, (_, zoom) => drawMap(places, focus, zoom));
  return [
    figure(
      'Geohash cells',
      `the scores read as places, closing in on ${focus.member}`,
      canvas(MAPS * PITCH - 20, TOP + SIDE + 6, maps),
    ),
    figure(
      'Scores',
      `longitude and latitude bits alternate; those shared with ${focus.member} are shaded`,
      drawScores(places, focus),
    ),
  ];
}
