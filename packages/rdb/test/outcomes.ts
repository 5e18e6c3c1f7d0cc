// What comes of building a file's values, in a form that can be compared between the two ways of reading it.
import { ARRAY, HASH, LIST, LooseCell, SET, SORTED_SET, STREAM } from '@russet/containers/internals';
import { dump, locate, RdbError, RdbReader, readDump, toData, ValueLoader } from '@russet/rdb';

export function checkCell(cell, typeName) {
  const wrapper = [ARRAY, HASH, LIST, SET, SORTED_SET, STREAM]
    .find(({ name }) => name === typeName)
    ?.wrap(cell);
  (wrapper?.stream ?? wrapper?.array ?? wrapper)?.check();
}

function keyOutcome({ key, value, offset, size, expiresAt }, loader) {
  const { cell } = loader;
  try {
    if (!value.isEmpty) loader.load(value);
  } catch (error) {
    throw locate(error, offset, key);
  }
  const outcome = { key: key.latin1(), offset, size, expiresAt, length: value.length };
  if (value.isEmpty) return outcome;
  checkCell(cell, value.typeName);
  const data = toData(readDump(dump(cell)).value, (text) => text.latin1());
  if (data.type === 'set' || data.type === 'hash') data.value.sort();
  return { ...outcome, encoding: cell.encoding, data };
}

/** The keys, and then the fault if there is one. With `cuts`, values are built in pieces, from chunks that end there. */
export function outcomesOf(file, context, cuts = undefined) {
  const loader = new ValueLoader(new LooseCell(context));
  const reader = new RdbReader({}, cuts && { loader, roomForString: () => undefined });
  const outcomes = [];
  const drain = () => {
    for (let record = reader.next(); record !== undefined; record = reader.next()) {
      if (record.kind === 'key') outcomes.push(keyOutcome(record, loader));
      loader.cell.release();
    }
  };
  try {
    let start = 0;
    for (const end of [...(cuts ?? []), file.length]) {
      reader.feed(file.subarray(start, end));
      drain();
      start = end;
    }
    reader.end();
    drain();
  } catch (error) {
    if (!(error instanceof RdbError)) throw error;
    outcomes.push({ code: error.code, fault: error.message });
  }
  loader.cell.release();
  return outcomes;
}

export function cutsEvery(step, { length }) {
  return Array.from({ length: Math.ceil(length / step) }, (_, i) => i * step);
}
