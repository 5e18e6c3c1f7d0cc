// `--bigkeys` and `--memkeys`, in redis-cli's words.

import { setTimeout as sleep } from 'node:timers/promises';
import { Slice } from '@russet/bytes';
import type { CommandArgument, Frame } from '@russet/resp';
import { print, warn } from '../common/output';
import { harmless, quoted } from '../common/text';
import { scanPages } from './bulk-modes';
import type { ShellFlags } from './flags';
import { textOf } from './format';
import type { Link } from './link';
import type { Session } from './session';

const INTRODUCTION = `
# Scanning the entire keyspace to find biggest keys as well as
# average sizes per key type.  You can use -i 0.1 to sleep 0.1 sec
# per 100 SCAN commands (not usually needed).

`;

const PAGES_BETWEEN_PAUSES = 100;

const MEASURES = new Map([
  ['string', { command: 'STRLEN', unit: 'bytes' }],
  ['list', { command: 'LLEN', unit: 'items' }],
  ['set', { command: 'SCARD', unit: 'members' }],
  ['hash', { command: 'HLEN', unit: 'fields' }],
  ['zset', { command: 'ZCARD', unit: 'members' }],
  ['stream', { command: 'XLEN', unit: 'entries' }],
]);

interface Tally {
  unit: string;
  keys: number;
  total: number;
  biggest?: { name: string; size: number };
}

export async function findBigKeys(session: Session, flags: ShellFlags): Promise<void> {
  const link = await session.connect();
  // A cluster's replica would otherwise send every key to its primary. Any other server refuses it.
  await link.pipeline([['READONLY']]);
  const census = new Census(link, flags, Number(textOf(await link.call('DBSIZE'))));
  await print(INTRODUCTION);
  let pages = 0;
  for await (const keys of scanPages(link, flags.pattern, flags.count ?? 10)) {
    await census.add(keys.map((key) => Slice.fromLatin1(textOf(key)).bytes));
    if (++pages % PAGES_BETWEEN_PAUSES === 0 && flags.interval > 0) await sleep(flags.interval);
  }
  await print(census.summary());
}

class Census {
  private readonly byType = new Map<string, Tally>();
  private keys = 0;
  private nameBytes = 0;

  constructor(
    private readonly link: Link,
    private readonly flags: ShellFlags,
    private readonly expectedKeys: number,
  ) {
    for (const type of MEASURES.keys()) this.tallyOf(type);
  }

  async add(keys: Uint8Array[]): Promise<void> {
    const progress = percent(this.keys, this.expectedKeys);
    const types = await this.link.pipeline(keys.map((key) => ['TYPE', key]));
    const found = keys
      .map((key, i) => ({ key, type: typeIn(types[i], key) }))
      .filter(({ type }) => type !== 'none')
      .map((each) => ({ ...each, command: this.measuring(each.type, each.key) }));
    const replies = (
      await this.link.pipeline(found.flatMap(({ command }) => (command ? [command] : [])))
    ).values();
    for (const { key, type, command } of found) {
      const size = command ? sizeIn(replies.next().value as Frame, key) : 0;
      const tally = this.tallyOf(type);
      this.keys++;
      this.nameBytes += key.length;
      tally.keys++;
      tally.total += size;
      if (size <= (tally.biggest?.size ?? 0)) continue;
      tally.biggest = { name: `'${quoted(key)}'`, size };
      await print(
        `[${progress}%] Biggest ${type.padEnd(6)} found so far ${tally.biggest.name} with ${size} ${tally.unit}\n`,
      );
    }
  }

  summary(): string {
    const tallies = [...this.byType];
    return [
      '\n-------- summary -------\n',
      `Sampled ${this.keys} keys in the keyspace!`,
      `Total key length in bytes is ${this.nameBytes} (avg len ${mean(this.nameBytes, this.keys)})\n`,
      ...tallies.flatMap(([type, { biggest, unit }]) =>
        biggest ? `Biggest ${type.padStart(6)} found ${biggest.name} has ${biggest.size} ${unit}` : [],
      ),
      '',
      ...tallies.map(
        ([type, { keys, total, unit }]) =>
          `${keys} ${type}s with ${total} ${unit} (${percent(keys, this.keys)}% of keys, avg size ${mean(total, keys)})`,
      ),
      '',
    ].join('\n');
  }

  private measuring(type: string, key: Uint8Array): CommandArgument[] | undefined {
    const { memkeys, memkeysSamples } = this.flags;
    if (memkeys)
      return ['MEMORY', 'USAGE', key, ...(memkeysSamples === undefined ? [] : ['SAMPLES', memkeysSamples])];
    const measure = MEASURES.get(type);
    return measure && [measure.command, key];
  }

  private tallyOf(type: string): Tally {
    const unit = this.flags.memkeys ? 'bytes' : (MEASURES.get(type)?.unit ?? '?');
    const tally = this.byType.get(type) ?? { unit, keys: 0, total: 0 };
    this.byType.set(type, tally);
    return tally;
  }
}

function typeIn(reply: Frame, key: Uint8Array): string {
  if (reply.type === 'error') throw new Error(`TYPE failed for ${quoted(key)}: ${textOf(reply)}`);
  return harmless(textOf(reply));
}

/** A key may go, or change its type, between two commands. */
function sizeIn(reply: Frame, key: Uint8Array): number {
  if (reply.type !== 'error') return Number(textOf(reply));
  const problem = `Could not measure ${quoted(key)}: ${textOf(reply)}`;
  if (!textOf(reply).startsWith('WRONGTYPE')) throw new Error(problem);
  warn(problem);
  return 0;
}

function mean(total: number, count: number): string {
  return (count === 0 ? 0 : total / count).toFixed(2);
}

function percent(part: number, whole: number): string {
  return mean(100 * part, whole).padStart(5, '0');
}
