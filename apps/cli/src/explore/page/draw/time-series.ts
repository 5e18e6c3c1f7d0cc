import type { BitField } from '../../../anatomy/sample-bits';
import { nodesText } from '../../../anatomy/sentences';
import {
  chunkText,
  type SeriesChunk,
  type SeriesSample,
  type SeriesStructure,
} from '../../../anatomy/time-series';
import { formatCount, plural } from '../../../common/text';
import { type Child, html, svg } from '../dom';
import { canvas, changed, choosable, type Easel, figure } from './shapes';

const NARROWEST_TABLE = 680;
const NARROWEST_CHUNK = 76;
const CHUNK_GAP = 8;
/** A chunk's padding and border, on both sides. */
const CHUNK_FRAME = 18;
const LINE_HEIGHT = 28;
/** With no more samples than this, each gets a dot. */
const MOST_DOTS = 24;

/** All chunks share one scale. Halves, since a difference of two doubles can overflow. */
function scaleOf(chunks: SeriesChunk[]): (value: number) => number {
  const halves = chunks.flatMap(({ line }) => line.map(({ value }) => value / 2));
  const [least, greatest] = [Math.min(...halves), Math.max(...halves)];
  return (value) =>
    3 + (LINE_HEIGHT - 6) * (least === greatest ? 0.5 : (greatest - value / 2) / (greatest - least));
}

function drawChunks({ chunks, shares }: SeriesStructure, easel: Easel): Child {
  const room = easel.width + CHUNK_GAP;
  const columns = Math.min(chunks.length, Math.floor(room / (NARROWEST_CHUNK + CHUNK_GAP)));
  const width = Math.floor(room / columns) - CHUNK_GAP - CHUNK_FRAME;
  const heightOf = scaleOf(chunks);
  const drawChunk = (chunk: SeriesChunk) => {
    const { index, count, firstTime, lastTime, bits, size, line } = chunk;
    const points = line.map(({ x, value }) => [3 + x * (width - 6), heightOf(value)]);
    const times = count > 0 ? `\nfrom ${firstTime} to ${lastTime}` : '';
    return html(
      `div.chip.leaf.series-chunk.${changed(chunk)}`,
      {
        ...choosable(chunk, easel),
        'aria-pressed': `${shares.some((share) => share.index === index)}`,
        'data-tip': `Chunk ${index}\n${chunkText(chunk)}${times}`,
      },
      html('b', {}, width < 70 ? formatCount(index) : `chunk ${formatCount(index)}`),
      canvas(
        width,
        LINE_HEIGHT,
        svg('polyline.series-line', { points: points.join(' ') }),
        count <= MOST_DOTS && points.map(([cx, cy]) => svg('circle.series-dot', { cx, cy, r: 1.8 })),
      ),
      html('progress', { value: bits, max: size * 8, 'aria-hidden': true }),
    );
  };
  return html('div.series-chunks', {}, chunks.map(drawChunk));
}

function drawField({ part, role, bits, text, meaning }: BitField): Child {
  const colour =
    role === 'data' ? (part === 'time' ? 'entry' : 'series-value') : role === 'tag' ? 'branch' : '';
  const heading = `${part === 'time' ? 'Time' : 'Value'}, ${plural(bits, 'bit')}`;
  return html(`span.chip.${colour}`, { 'data-tip': `${heading}\n${meaning}` }, text);
}

function drawSample(sample: SeriesSample): Child {
  const { at, time, value, bits, fields, isExpired, isPassed } = sample;
  const partOf = (part: BitField['part']) =>
    html('span.series-bits', {}, fields.filter((field) => field.part === part).map(drawField));
  return html(
    `div.chip.series-sample.${changed(sample)}.${isPassed ? 'taken' : ''}.${isExpired ? 'moved' : ''}`,
    {
      'data-at': at,
      'data-tip': isExpired
        ? 'Past the retention\nNo query sees it. It goes when its whole chunk can.'
        : undefined,
    },
    html('span', {}, time),
    html('b', {}, value),
    bits === 0
      ? html('small.series-first', {}, 'kept whole, in the header')
      : [partOf('time'), partOf('value')],
    html('small.series-cost', {}, bits > 0 && plural(bits, 'bit')),
  );
}

export function drawSeries(structure: SeriesStructure, easel: Easel): Child {
  const { chunks, chunkCount, shares, isCompressed } = structure;
  const remark = isCompressed
    ? 'each sample as its difference from the one before; point at any bits'
    : '16 bytes a sample';
  const headings = ['timestamp', 'value', 'time bits', 'value bits'].map((text) => html('small', {}, text));
  return [
    figure(
      'Chunks',
      `${nodesText(chunks, chunkCount, 'chunk')}; a bar shows how full each is`,
      drawChunks(structure, easel),
    ),
    shares.map(({ index, samples }) =>
      figure(
        `Chunk ${formatCount(index)}`,
        remark,
        html(
          `div.series-samples.${easel.width < NARROWEST_TABLE ? 'series-narrow' : ''}`,
          {},
          html('div.series-headings', {}, headings),
          samples.map(drawSample),
        ),
      ),
    ),
  ];
}
