import { type Int64, Slice } from '@russet/bytes/internals';
import { cursorOver } from '../chunks/cursor';
import { describeSeries, type TimeSeriesDescription } from '../describe';
import { END_OF_TIME } from '../time';
import { followRename, type SeriesType } from './links';
import { load } from './load';
import { imageOf, NAN_VERSION, save, saveChunk, saveHead } from './save';
import { SeriesIndex, type StoredSeries } from './stored-series';

export type StoredSeriesDescription = TimeSeriesDescription & ReturnType<typeof optionsOf>;

export const SERIES: SeriesType = {
  name: 'TSDB-TYPE',
  version: NAN_VERSION,
  save,
  image: imageOf,
  load,
  memory: (series) => series.objectBytes,
  copy: (series, heap) => series.clone(heap),
  digest(series, digest) {
    const number = (value: Int64) => digest.add(Slice.from(String(value)));
    // All but the key: a value is the same under any name.
    const output = {
      isDump: false,
      unsigned: number,
      double: number,
      string: (text: Slice) => digest.add(Slice.from(text)),
    };
    saveHead(series, output);
    for (const chunk of series.samples.chunks) saveChunk(chunk, output);
  },
  describe: (series): StoredSeriesDescription => ({ ...describeSeries(series), ...optionsOf(series) }),
  contents,
  check: (series) => series.check(),
  placed(series, key, host) {
    series.key = key.latin1();
    host.use(SeriesIndex).add(series);
  },
  renamed: (series, from, _, keys) => followRename(series, from.latin1(), keys, SERIES),
  removed: (series, host) => host.use(SeriesIndex).delete(series),
  blocks: {
    bytes: ({ samples }) => samples.blockBytes,
    release: ({ samples }, budget) => samples.release(budget),
    compact: ({ samples }, budget) => samples.compact(budget),
  },
};

function optionsOf(series: StoredSeries) {
  const { labels, source } = series;
  const bytes = (text: string) => Slice.fromLatin1(text).bytes;
  return {
    duplicatePolicy: series.policy ?? null,
    ignore: { time: series.ignoreTime, value: series.ignoreValue },
    labels: labels.flatMap((text, i) => (i % 2 === 0 ? [[bytes(text), bytes(labels[i + 1])]] : [])),
    source: source === undefined ? null : bytes(source),
    rules: series.rules.map(({ target, aggregator, duration, align }) => ({
      target: bytes(target),
      aggregator,
      duration,
      align,
    })),
  };
}

function contents(series: StoredSeries): unknown {
  const { samples } = series;
  return {
    retention: series.retention,
    encoding: samples.isCompressed ? 'compressed' : 'uncompressed',
    chunkSize: samples.chunkSize,
    ...optionsOf(series),
    samples: {
      *[Symbol.iterator]() {
        for (const cursor = cursorOver(samples, series.horizon, END_OF_TIME, false); cursor.next(); )
          yield [cursor.time, cursor.value];
      },
    },
  };
}
