// Holds replies to the shapes that their commands declare, from which the types of `call` are made.

import { Slice } from '@russet/bytes';
import type { Command } from '@russet/keyspace/host';
import type { Frame } from '@russet/resp';
import { server } from '../../../scripts/reference/catalogs';
import { type Atom, type Condition, parseReply, type Shape } from '../../../scripts/reference/reply-shape';
import { toTree } from './comparisons';

const isStatus = (frame: Frame, text: string) =>
  frame.type === 'status' && toTree(frame) === `status ${text}`;

const ATOMS: Record<Atom, (frame: Frame) => boolean> = {
  ok: (frame) => isStatus(frame, 'OK'),
  status: ({ type }) => type === 'status',
  text: ({ type }) => type === 'bulk' || type === 'verbatim' || type === 'bignumber',
  int: ({ type }) => type === 'integer',
  null: ({ type }) => type === 'null',
  error: ({ type }) => type === 'error',
  any: () => true,
  subcommand: () => false,
};

function fits(frame: Frame, shape: Shape): boolean {
  if (shape.kind === 'atom') return ATOMS[shape.atom](frame);
  if (shape.kind === 'union') return shape.choices.some((choice) => fits(frame, choice));
  const { first, rest } = shape;
  if (!('items' in frame) || frame.items.length < first.length) return false;
  return frame.items.every(
    (item, i) => (i < first.length || rest !== undefined) && fits(item, first[i] ?? rest),
  );
}

/** The types are those of RESP2. docs/typescript.md names these differences. */
function hasResp3Form(frame: Frame, { name }: Command): boolean {
  const hasOwnType = (part: Frame) =>
    ['map', 'double', 'boolean'].includes(part.type) || ('items' in part && part.items.some(hasOwnType));
  return hasOwnType(frame) || (name === 'hrandfield' && 'items' in frame && frame.items[0]?.type === 'array');
}

/** As the compiler decides it. Undefined where it can be misled, by an option's value that is spelt like an option. */
function isMet(
  { options, before }: Condition,
  words: string[],
  { arity, spec }: Command,
): boolean | undefined {
  if (words.length <= -arity) return false;
  if (options.length === 0) return true;
  const upper = words.map((word) => word.toUpperCase());
  for (let i = before === undefined ? -arity : 2; i < words.length; i++) {
    if (before === 'number' ? /\d|INF/.test(upper[i]) : upper[i] === before) break;
    if (!options.includes(upper[i])) continue;
    const takingValues = spec.syntax.match(/[A-Z]+(?= [a-z])/g) ?? [];
    return takingValues.includes(upper[i - 1]) ? undefined : true;
  }
  return false;
}

/** Each reply that a command declares, as `lpop 0`, `lpop 1`. */
export function variantsOf({ fullName, spec }: Command): string[] {
  return [...parseReply(spec.reply).cases, 'otherwise'].map((_, i) => `${fullName} ${i}`);
}

/** Follows one connection, so that it can check what EXEC gives for each queued command. */
export class ShapeCheck {
  private queued: string[][] = [];

  /** `seen` gets each variant that a reply has shown to be right. */
  constructor(private readonly seen = new Set<string>()) {}

  /** Says what is wrong, if anything is. */
  faultIn(words: string[], frame: Frame, protocol = 2): string | undefined {
    const command = server.resolve(words.map(Slice.fromLatin1));
    if (command === undefined || frame.type === 'error') return undefined;
    if (isStatus(frame, 'QUEUED')) return void this.queued.push(words);
    if (command.name === 'multi') this.queued = [];
    if (command.name === 'exec' && 'items' in frame && frame.items.length === this.queued.length) {
      const faults = this.queued.splice(0).map((each, i) => this.faultIn(each, frame.items[i], protocol));
      if (faults.some(Boolean)) return faults.find(Boolean);
    }
    if (hasResp3Form(frame, command) || (protocol === 3 && command.group === 'module')) return undefined;
    // A subscriber's PING, which `call` cannot send.
    if (command.name === 'ping' && frame.type === 'array') return undefined;
    const { cases, otherwise } = parseReply(command.spec.reply);
    const met = [...cases.map(({ when }) => isMet(when, words, command)), true];
    const chosen = met.findIndex((each) => each !== false);
    if (met[chosen] === undefined) return undefined;
    if (fits(frame, cases[chosen]?.shape ?? otherwise))
      return void this.seen.add(`${command.fullName} ${chosen}`);
    const [call, reply] = [words, toTree(frame)].map((part) => JSON.stringify(part).slice(0, 300));
    return `${call} gave ${reply}, but declares '${command.spec.reply}'`;
  }
}
