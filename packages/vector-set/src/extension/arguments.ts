import { dataViewOf, parseDouble, parseInt64, type Slice } from '@russet/bytes/internals';
import { type ExtensionCommand, ReplyError } from '@russet/keyspace';
import { MAX_DIMENSIONS } from '../limits';

export type Args = readonly Slice[];

type Declaration = Omit<ExtensionCommand, 'keys' | 'categories' | 'event'>;

/** Redis puts these commands in no ACL category, so that even `-@write` lets them through. */
export function command(declaration: Declaration): ExtensionCommand {
  const { flags = '' } = declaration;
  return {
    shownName: declaration.name.toUpperCase(),
    keys: [{ first: 1, flags: 'RW access update' }],
    categories: `${flags.includes('write') ? 'write' : 'read'} ${flags.includes('fast') ? 'fast' : 'slow'}`,
    event: false,
    ...declaration,
  };
}

export function refuse(reason: string): never {
  throw new ReplyError(`ERR ${reason}`);
}

export function refuseArity(name: string): never {
  refuse(`wrong number of arguments for '${name}' command`);
}

export function refuseVector(): never {
  refuse('invalid vector specification');
}

export function refuseDimensions(given: number, held: number): never {
  refuse(`Vector dimension mismatch - got ${given} but set has ${held}`);
}

export function refuseInputDimensions(given: number, expected: number): never {
  refuse(`Input dimension mismatch for projection - got ${given} but projection expects ${expected}`);
}

/** NaN for anything but a whole number within the bounds. Beyond 2^53 it is rounded. */
export function integerIn(text: Slice | undefined, min: number, max = Number.POSITIVE_INFINITY): number {
  const value = Number(text && parseInt64(text));
  return value >= min && value <= max ? value : Number.NaN;
}

/** Reads `FP32 blob` or `VALUES count value...`, and gives the index after it too. */
export function readVector(args: Args, at: number): { vector: Float32Array; next: number } {
  if (at + 2 > args.length) refuseVector();
  if (args[at].is('fp32')) {
    const { bytes, start, length } = args[at + 1];
    if (length === 0 || length % 4 !== 0 || length > MAX_DIMENSIONS * 4) refuseVector();
    const view = dataViewOf(bytes);
    const vector = new Float32Array(length / 4);
    for (let i = 0; i < vector.length; i++) vector[i] = view.getFloat32(start + i * 4, true);
    return { vector, next: at + 2 };
  }
  if (!args[at].is('values')) refuseVector();
  const first = at + 2;
  const vector = new Float32Array(
    integerIn(args[at + 1], 1, Math.min(MAX_DIMENSIONS, args.length - first)) || refuseVector(),
  );
  for (let i = 0; i < vector.length; i++) vector[i] = parseDouble(args[first + i]) ?? refuseVector();
  return { vector, next: first + vector.length };
}
