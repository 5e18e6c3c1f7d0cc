// A time series: its chunks, and the bits of each sample.
import { type Int64, parseInt64, type Slice } from '@russet/bytes/internals';
import { type ChunkDescription, describeSamples, type SampleDescription } from '@russet/time-series';
import { SERIES, type StoredSeriesDescription } from '@russet/time-series/extension';
import { formatCount, plural } from '../common/text';
import { firstDifference } from './changes';
import { shown } from './fields';
import type { Changeable, Dissection, PackedNode, View } from './model';
import { type Numbered, numbered, pageOfNodes } from './pages';
import { type BitField, bitFieldsOf, numberText } from './sample-bits';
import { extensionAnatomist, type Occasion, type Specimen, type Spot } from './specimen';

const PAGE_SAMPLES = 10;
/** A chunk's line keeps the least and the greatest value of this many stretches. */
const STRETCHES = 60;
const MOST_LISTED = 8;

export interface SeriesChunk extends PackedNode {
  firstTime: string;
  lastTime: string;
  bits: number;
  /** `x` runs from 0 at its first time to 1 at its last. */
  line: { x: number; value: number }[];
}

export interface SeriesSample extends Changeable {
  at: number;
  time: string;
  value: string;
  bits: number;
  fields: BitField[];
  /** Past the retention: no query sees it, and it goes with its chunk. */
  isExpired: boolean;
  /** Read only to reach the one that was sought. */
  isPassed: boolean;
}

export interface SeriesStructure {
  kind: 'time-series';
  isCompressed: boolean;
  chunkCount: number;
  chunks: SeriesChunk[];
  /** Of each chunk that has a share of the page. */
  shares: { index: number; samples: SeriesSample[] }[];
}

type Layout = StoredSeriesDescription;
type Chunk = Numbered<ChunkDescription>;

interface Search {
  time: Int64;
  chunk: Chunk;
  /** The samples of the chunk that are before the time. */
  passed: number;
}

class Series implements Specimen<Layout> {
  private readonly chunks: Chunk[];
  private readonly byFirstTime: Map<Int64, Chunk>;

  constructor(private readonly layout: Layout) {
    this.chunks = [...numbered(layout.chunks)];
    this.byFirstTime = new Map(this.chunks.map((chunk) => [chunk.firstTime, chunk]));
  }

  remember(): Layout {
    return this.layout;
  }

  locate(view: View, occasion: Occasion<Layout>): Spot | undefined {
    const search = this.search(view, occasion);
    if (search) return { position: search.chunk.first + search.passed, isFound: true };
    const before = view.sought ? undefined : occasion.change?.before;
    const position = before && this.changeSince(new Series(before));
    return position === undefined ? undefined : { position };
  }

  dissect(view: View, occasion: Occasion<Layout>): Dissection {
    const { isCompressed, horizon, chunks } = this.layout;
    const before = occasion.change && new Series(occasion.change.before);
    const search = this.search(view, occasion);
    const count = view.isAligned ? PAGE_SAMPLES : view.count;
    const { page, around } = pageOfNodes(() => chunks, { ...view, count }, 'samples');
    const shares = around.flatMap(({ node, share }) => {
      if (share === undefined) return [];
      const read = samplesAt(node, share.from, share.count);
      const oldPrintAt = before?.printsFrom(read[0].time, bitsPrint);
      const passed = search?.chunk.index === node.index ? search.passed : 0;
      const samples = read.map((sample, i) => ({
        at: node.first + share.from + i,
        time: `${sample.time}`,
        value: numberText(sample.value),
        bits: sample.bits,
        fields: bitFieldsOf(node, sample),
        isExpired: sample.time < horizon,
        isPassed: isCompressed && share.from + i < passed,
        isChanged: oldPrintAt && oldPrintAt(sample.time) !== bitsPrint(sample, node),
      }));
      return [{ index: node.index, samples }];
    });
    // A chunk on show has its rings on its samples.
    const listed = around.map(({ node, share }) => ({
      ...summaryOf(node),
      isChanged: before && !share && !before.holds(node),
    }));
    return {
      facts: factsOf(this.layout, view.clip),
      headroom: [],
      page,
      structure: { kind: 'time-series', isCompressed, chunkCount: chunks.length, chunks: listed, shares },
      seeks: 'time',
      finding: search && findingOf(search, isCompressed),
    };
  }

  /** For the first sample at or after the time that was asked for, or that a range began at. */
  private search({ sought }: View, { command }: Occasion<Layout>): Search | undefined {
    const from = command?.name === 'ts.range' ? parseInt64(command.args[2]) : undefined;
    const { horizon } = this.layout;
    const time = sought ? timeOf(sought) : from !== undefined && from < horizon ? horizon : from;
    if (time === undefined) return undefined;
    const chunk = this.chunks.find(({ count, lastTime }) => count > 0 && lastTime >= time);
    if (chunk === undefined) return undefined;
    let passed = 0;
    for (const sample of describeSamples(chunk)) if (sample.time < time) passed++;
    return { time, chunk, passed };
  }

  /** The last new sample, or else where the first went missing. */
  private changeSince(before: Series): number | undefined {
    let position: number | undefined;
    for (position of this.positionsNotIn(before));
    return position ?? before.positionsNotIn(this).next().value;
  }

  private *positionsNotIn(other: Series): Generator<number, undefined> {
    for (const chunk of this.chunks) {
      if (other.holds(chunk)) continue;
      const printAt = other.printsFrom(chunk.firstTime, valuePrint);
      let position = chunk.first;
      for (const sample of describeSamples(chunk)) {
        if (printAt(sample.time) !== valuePrint(sample)) yield position;
        position++;
      }
    }
  }

  /** Whether it has just this chunk. */
  private holds({ firstTime, count, bits, bytes, firstValue }: ChunkDescription): boolean {
    const twin = this.byFirstTime.get(firstTime);
    return (
      twin?.count === count &&
      twin.bits === bits &&
      `${twin.firstValue}` === `${firstValue}` &&
      firstDifference(twin.bytes, bytes) === undefined
    );
  }

  /** The function that it gives must be asked in order of time. */
  private printsFrom(from: Int64, print: typeof bitsPrint): (time: Int64) => string | undefined {
    const { chunks } = this;
    const samples = (function* () {
      for (const chunk of chunks)
        if (chunk.lastTime >= from) for (const sample of describeSamples(chunk)) yield { sample, chunk };
    })();
    let next = samples.next().value;
    return (time) => {
      while (next && next.sample.time < time) next = samples.next().value;
      return next && next.sample.time === time ? print(next.sample, next.chunk) : undefined;
    };
  }
}

export function chunkText({ count, bits, size }: SeriesChunk): string {
  return `${plural(count, 'sample')} in ${plural(bits, 'bit')}, of room for ${plural(size, 'byte')}`;
}

function timeOf(sought: Slice): Int64 {
  const time = parseInt64(sought);
  if (time === undefined) throw new RangeError('A time is a whole number of milliseconds.');
  return time;
}

function samplesAt(chunk: ChunkDescription, from: number, count: number): SampleDescription[] {
  const samples: SampleDescription[] = [];
  let index = 0;
  for (const sample of describeSamples(chunk)) if (index++ >= from && samples.push(sample) === count) break;
  return samples;
}

const valuePrint = ({ time, value }: SampleDescription) => `${time} ${numberText(value)}`;

/** A sample is also changed when a new neighbour makes it be written differently. */
function bitsPrint(sample: SampleDescription, chunk: ChunkDescription): string {
  return [valuePrint(sample), ...bitFieldsOf(chunk, sample).map(({ text }) => text)].join(' ');
}

function summaryOf(chunk: Chunk): SeriesChunk {
  const { index, first, count, size, bits, firstTime, lastTime } = chunk;
  return {
    index,
    first,
    count,
    size,
    bits,
    firstTime: `${firstTime}`,
    lastTime: `${lastTime}`,
    line: lineOf(chunk),
  };
}

function lineOf(chunk: ChunkDescription): SeriesChunk['line'] {
  const stretches: SampleDescription[][] = [];
  let index = 0;
  for (const sample of describeSamples(chunk)) {
    const at = Math.floor((index++ * STRETCHES) / chunk.count);
    if (!Number.isFinite(sample.value)) continue;
    const [least, greatest] = stretches[at] ?? [sample, sample];
    stretches[at] = [
      sample.value < least.value ? sample : least,
      sample.value > greatest.value ? sample : greatest,
    ];
  }
  const since = (time: Int64) => Number(BigInt(time) - BigInt(chunk.firstTime));
  const length = since(chunk.lastTime);
  return [...new Set(stretches.flat())]
    .map(({ time, value }) => ({ x: length === 0 ? 0 : since(time) / length, value }))
    .sort((a, b) => a.x - b.x);
}

function findingOf({ time, chunk, passed }: Search, isCompressed: boolean): string {
  const home = `Samples from ${time} on begin in chunk ${formatCount(chunk.index)}`;
  return isCompressed && passed > 0
    ? `${home}, behind ${formatCount(passed)} that must be decoded first.`
    : `${home}.`;
}

function factsOf(layout: Layout, clip: number): Dissection['facts'] {
  const { count, chunks, retention, labels, rules, source } = layout;
  const bits = chunks.reduce((sum, chunk) => sum + chunk.bits, 0);
  const coded = layout.isCompressed ? count - chunks.length : count;
  const list = <Item>(items: Item[], text: (item: Item) => string) =>
    items.slice(0, MOST_LISTED).map(text).join(', ') + (items.length > MOST_LISTED ? ', …' : '');
  const facts = {
    samples: count,
    'bits a sample': coded > 0 && (bits / coded).toFixed(1),
    retention: retention > 0 && `${retention} ms`,
    labels: list(labels, ([name, value]) => `${shown(name, clip)}=${shown(value, clip)}`),
    'compacted into': list(
      rules,
      ({ target, aggregator, duration }) => `${shown(target, clip)} (${aggregator} of ${duration} ms)`,
    ),
    'compaction of': source !== null && shown(source, clip),
  };
  return Object.fromEntries(
    Object.entries(facts).filter(
      (fact): fact is [string, string | number] => fact[1] !== false && fact[1] !== '',
    ),
  );
}

export const TIME_SERIES = extensionAnatomist(
  SERIES,
  (series) => new Series(SERIES.describe?.(series) as Layout),
);
