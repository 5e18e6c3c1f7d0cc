// The experiments whose figures are the same on every machine.

import { describeStreamNode, type StreamNodeDescription } from '@russet/containers/internals';
import { readDump, streamNodesOf } from '@russet/rdb';
import { type Fields, KEY, Lab, type Shape, shapeOf } from './lab';

export const FOUR_FIELDS: Fields = () => ['a', 1, 'b', 2, 'c', 'x', 'd', 'y'];

export interface Anatomy {
  bytes: number;
  type: number;
  nodes: StreamNodeDescription[];
}

/** `variable` is what the experiment varies. */
export type Row = Shape & { variable: number | string; entries: number };

async function measure<Variable extends Row['variable']>(
  variables: Variable[],
  setUp: (variable: Variable) => Parameters<typeof shapeOf>,
): Promise<Row[]> {
  const rows: Row[] = [];
  for (const variable of variables) {
    const [entries, fields, config] = setUp(variable);
    rows.push({ variable, entries, ...(await shapeOf(entries, fields, config)) });
  }
  return rows;
}

export function dumpTakenApart(): Promise<Anatomy> {
  return Lab.with({ 'stream-node-max-entries': 4 }, async (lab) => {
    await lab.fill(
      10,
      (i) => ['temp', 20 + i],
      (i) => `${1000 + 7 * i}-${i % 3}`,
    );
    const payload = (await lab.client.call('DUMP', KEY)) as Buffer;
    const nodes = streamNodesOf(readDump(payload).value).map(({ masterId, listpack }) =>
      describeStreamNode(masterId, listpack.view()),
    );
    return { bytes: payload.length, type: payload[0], nodes };
  });
}

export function byLength(): Promise<Row[]> {
  return measure([1, 50, 100, 101, 1000, 10_000, 100_000], (length) => [length, FOUR_FIELDS]);
}

export function byNodeEntries(): Promise<Row[]> {
  return measure([1, 10, 100, 1000, 10_000], (limit) => [
    10_000,
    FOUR_FIELDS,
    { 'stream-node-max-entries': limit, 'stream-node-max-bytes': 0 },
  ]);
}

export function byValueSize(): Promise<Row[]> {
  return measure([10, 100, 500, 2000], (size) => [1000, () => ['f', 'x'.repeat(size)]]);
}

export function byFieldNames(): Promise<Row[]> {
  const fields: Record<string, Fields> = {
    shared: (i) => ['a', i, 'b', 'v1'],
    distinct: (i) => [`a${i}`, i, `b${i}`, 'v1'],
  };
  return measure(Object.keys(fields), (names) => [10_000, fields[names]]);
}
