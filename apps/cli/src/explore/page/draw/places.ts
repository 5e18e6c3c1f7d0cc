import { binary } from '../../../anatomy/fields';
import type { Place } from '../../../anatomy/model';
import { type Child, html, shortened, svg } from '../dom';
import { box, canvas, changed, type Easel, figure, label, Room } from './shapes';

const SCORE_BITS = 52;
const AXIS_BITS = SCORE_BITS / 2;
/** Each map cuts the chosen cell of the one before into 8 by 8, which takes three bits of each axis. */
const ZOOM_BITS = 3;
const CELLS = 2 ** ZOOM_BITS;
const MAPS = 4;
const GAP = 12;
const RADIUS = 4.5;
const LINE = 14;
const LETTER = 6.7;
/** Of the names at one dot. */
const MOST_LINES = 3;

/** Places too close to tell apart share a dot. */
interface Dot {
  x: number;
  y: number;
  places: Place[];
}

const bitsOf = ({ score }: Place) => binary(score, SCORE_BITS);

/** In maps from the corner of the world. Axis 0 is longitude and axis 1 latitude. */
function distanceOf(place: Place, axis: number, zoom: number): number {
  const bits = [...bitsOf(place)].filter((_, i) => i % 2 === axis).join('');
  return (Number.parseInt(bits, 2) / 2 ** AXIS_BITS) * CELLS ** zoom;
}

/** The first place decides which map it is. A margin of one cell shows the places just over its edge. */
function dotsOf(places: Place[], zoom: number, side: number): Dot[] {
  const cell = side / (CELLS + 2);
  const offsetOf = (place: Place, axis: number) =>
    (1 + (distanceOf(place, axis, zoom) - Math.floor(distanceOf(places[0], axis, zoom))) * CELLS) * cell;
  const dots: Dot[] = [];
  for (const place of places) {
    const [x, y] = [offsetOf(place, 0), side - offsetOf(place, 1)];
    if (Math.min(x, y) < 0 || Math.max(x, y) > side) continue;
    const near = dots.find((dot) => Math.max(Math.abs(dot.x - x), Math.abs(dot.y - y)) < 2 * RADIUS);
    if (near) near.places.push(place);
    else dots.push({ x, y, places: [place] });
  }
  return dots;
}

/** On the first side of the dot that has room. Where none has, its tip is left to name it. */
function drawNames({ x, y, places }: Dot, room: Room, side: number): Child {
  const names = places.map(({ member }) => shortened(member, 10));
  if (names.length > MOST_LINES)
    names.splice(MOST_LINES - 1, names.length, `+${names.length - MOST_LINES + 1} more`);
  const [width, height] = [Math.max(...names.map((name) => [...name].length)) * LETTER, names.length * LINE];
  const corner = [
    [x + 8, y - height / 2],
    [x - 8 - width, y - height / 2],
    [x - width / 2, y - 7 - height],
    [x - width / 2, y + 7],
  ]
    .map(([left, top]) => [
      Math.max(0, Math.min(left, side - width)),
      Math.max(0, Math.min(top, side - height)),
    ])
    .find(([left, top]) => room.claim(left, top, width, height));
  return (
    corner && names.map((name, i) => label(corner[0], corner[1] + (i + 0.5) * LINE, name, 'start.mono.small'))
  );
}

function drawMap(places: Place[], focus: Place, zoom: number, side: number): Child {
  const known = zoom * ZOOM_BITS * 2;
  const cell = side / (CELLS + 2);
  const inner = CELLS * cell;
  const [column, row] = [0, 1].map((axis) => Math.floor(distanceOf(focus, axis, zoom + 1)) % CELLS);
  const lines = Array.from(
    { length: CELLS - 1 },
    (_, i) => `M${(i + 2) * cell} ${cell}v${inner}M${cell} ${(i + 2) * cell}h${inner}`,
  );
  const dots = dotsOf([focus, ...places.filter((place) => place !== focus)], zoom, side);
  const room = new Room();
  const drawDot = ({ x, y, places: here }: Dot) => {
    room.claim(x - RADIUS, y - RADIUS, 2 * RADIUS, 2 * RADIUS);
    const [{ longitude, latitude, geohash }] = here;
    const tip = `${here.map(({ member }) => member).join(', ')}\nlongitude ${longitude.toFixed(5)}, latitude ${latitude.toFixed(5)}\ngeohash ${geohash}`;
    return svg(`circle.place.${here[0] === focus ? 'focus' : ''}`, {
      cx: x,
      cy: y,
      r: RADIUS,
      'data-tip': tip,
    });
  };
  return html(
    'div',
    {},
    html('b', {}, zoom === 0 ? 'the world' : `${+(360 / CELLS ** zoom).toPrecision(2)}° wide`),
    canvas(
      side,
      side,
      box(0, 0, side, side, 'rule'),
      svg('rect.track', { x: cell, y: cell, width: inner, height: inner }),
      svg('path.rule', { d: lines.join('') }),
      svg('rect.chosen-cell', {
        x: (column + 1) * cell,
        y: side - (row + 2) * cell,
        width: cell,
        height: cell,
      }),
      dots.map(drawDot),
      dots.map((dot) => drawNames(dot, room, side)),
    ),
    html(
      'small',
      {},
      `bits ${known + 1}–${known + ZOOM_BITS * 2}: ${bitsOf(focus).slice(known, known + ZOOM_BITS * 2)}`,
    ),
  );
}

function drawScore(place: Place, focus: Place): Child {
  const [bits, focusBits] = [[...bitsOf(place)], bitsOf(focus)];
  const differsAt = bits.findIndex((bit, i) => bit !== focusBits[i]);
  const shared = differsAt < 0 ? SCORE_BITS : differsAt;
  const tip = `${place.member}: score ${place.score}\nshares its first ${shared} bits with ${focus.member}`;
  const drawBit = (bit: string, i: number) =>
    html(`span.${i % 2 === 0 ? 'longitude' : 'latitude'}.${i < shared ? 'shared' : ''}`, {}, bit);
  return html(
    `div.score.${changed(place)}`,
    { 'data-tip': tip, 'data-shared': shared },
    html(place === focus ? 'b.member' : 'span.member', {}, shortened(place.member, 13)),
    html('div.halvings', {}, bits.map(drawBit)),
    html('small', {}, place.geohash),
  );
}

/** The maps close in on the member that has just changed or was looked up, or else on the first. */
export function drawPlaces(places: Place[], { width }: Easel): Child {
  const focus =
    places.findLast(({ isChanged }) => isChanged) ?? places.find(({ isSought }) => isSought) ?? places[0];
  const across = width >= 640 ? MAPS : MAPS / 2;
  const side = Math.min(208, Math.floor((width + GAP) / across - GAP));
  const maps = Array.from({ length: MAPS }, (_, zoom) => drawMap(places, focus, zoom, side));
  return [
    figure(
      'Geohash cells',
      `each map is the marked cell of the one before, closing in on ${focus.member}`,
      html('div.maps', {}, maps),
    ),
    figure(
      'Scores',
      `longitude and latitude bits alternate; those shared with ${focus.member} are shaded`,
      places.map((place) => drawScore(place, focus)),
    ),
  ];
}
