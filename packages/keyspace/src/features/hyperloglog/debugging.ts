import {
  HLL_REGISTERS,
  hllAdd,
  hllEstimate,
  hllInit,
  hllIsDense,
  hllRegistersOf,
  hllSparseRuns,
  hllToDense,
  Sds,
  Slice,
  writeInt32,
} from '@russet/bytes/internals';
import { quoted } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import type { Entry } from '../../data/entry';
import { failure } from '../../errors';
import type { Client } from '../../runtime/client';
import { makeRaw } from '../string/in-place';
import { asSketch, reportingDamage, sparseMaxBytes } from './sketches';

const TEST_ELEMENTS = 1_000_000;
/** Six standard errors. */
const TOLERANCE = (6 * 1.04) / Math.sqrt(HLL_REGISTERS);

/** Says whether it was sparse. */
function densify({ core }: Client, sketch: Entry): boolean {
  if (hllIsDense(sketch)) return false;
  hllToDense(sketch);
  sketch.shrinkToFit();
  core.countChanges();
  return true;
}

function replyRegisters(client: Client, sketch: Entry): void {
  densify(client, sketch);
  const registers = hllRegistersOf(sketch);
  client.reply.array(HLL_REGISTERS);
  for (const rank of registers) client.reply.integer(rank);
}

function runsAsText(sketch: Entry): string {
  if (hllIsDense(sketch)) throw failure('HLL encoding is not sparse');
  return hllSparseRuns(sketch)
    .map(({ value, length, size }) =>
      value > 0 ? `v:${value},${length}` : `${size > 1 ? 'Z' : 'z'}:${length}`,
    )
    .join(' ');
}

const pfdebug: CommandSpec = {
  name: 'pfdebug',
  since: '2.8.9',
  arity: 3,
  flags: 'write denyoom admin',
  keys: [keyAt(2, 'RW access')],
  syntax: '<GETREG | DECODE | ENCODING | TODENSE> key',
  reply: 'any',
  summary: "Shows a HyperLogLog's registers, runs or encoding, or makes it dense.",
  run: reportingDamage((client, [, subcommand, key]) => {
    const { db, reply } = client;
    if (subcommand.is('simd'))
      throw failure('PFDEBUG SIMD is not supported: there is no SIMD code to switch');
    const sketch = asSketch(db.write(key));
    if (sketch === undefined) throw failure('The specified key does not exist');
    makeRaw(sketch);
    if (subcommand.is('getreg')) replyRegisters(client, sketch);
    else if (subcommand.is('decode')) reply.text(runsAsText(sketch));
    else if (subcommand.is('encoding')) reply.status(hllIsDense(sketch) ? 'dense' : 'sparse');
    else if (subcommand.is('todense')) reply.integer(densify(client, sketch) ? 1 : 0);
    else throw failure(`Unknown PFDEBUG subcommand '${quoted(subcommand)}'`);
  }),
};

function compareEstimates(sparse: Sds, dense: Sds, count: number): void {
  const estimate = hllEstimate(dense);
  const error = Math.abs(Number(estimate) - count);
  if (hllEstimate(sparse) !== estimate) throw failure('TESTFAILED dense/sparse disagree');
  if (error > Math.ceil(count * TOLERANCE))
    throw failure(`TESTFAILED Too big error. card:${count} abserr:${error}`);
}

const pfselftest: CommandSpec = {
  name: 'pfselftest',
  since: '2.8.9',
  arity: 1,
  reply: 'ok',
  flags: 'admin',
  summary: 'Checks on a million random elements that both encodings agree, and that the estimate is close.',
  run({ core, reply }) {
    const maxBytes = core.config.get(sparseMaxBytes);
    const [sparse, dense] = [new Sds(), new Sds()];
    hllInit(sparse);
    hllInit(dense);
    hllToDense(dense);
    const element = new Slice(new Uint8Array(8));
    writeInt32(element.bytes, 4, core.context.random.int32());
    for (let count = 1, checkpoint = 1; count <= TEST_ELEMENTS; count++) {
      writeInt32(element.bytes, 0, count);
      hllAdd(sparse, element, maxBytes);
      hllAdd(dense, element, maxBytes);
      if (count < checkpoint) continue;
      compareEstimates(sparse, dense, count);
      checkpoint *= 10;
    }
    reply.ok();
  },
};

export const debuggingCommands = [pfdebug, pfselftest];
