import type { Slice } from '@russet/bytes/internals';
import type { Call } from '@russet/keyspace';
import { NONE } from '../graph/nodes';
import { DEFAULT_ADDING_EF, DEFAULT_M, MAX_EF, MAX_M, MAX_PROJECTION_CELLS, MIN_M } from '../limits';
import type { Quantization } from '../vectors/format';
import { Projection } from '../vectors/projection';
import {
  type Args,
  command,
  integerIn,
  readVector,
  refuse,
  refuseArity,
  refuseDimensions,
  refuseInputDimensions,
  refuseVector,
} from './arguments';
import { StoredSet } from './stored-set';
import { VECTOR_SET } from './type';

interface Addition {
  vector: Float32Array;
  name: Slice;
  /** The dimensions that REDUCE asks for, or 0. */
  reduced: number;
  quantization: Quantization;
  m: number;
  ef: number;
  attributes: Slice | undefined;
}

function readAddition(args: Args): Addition {
  const reduced = args[2].is('reduce') ? integerIn(args[3], 1) || refuseVector() : 0;
  const { vector, next } = readVector(args, reduced ? 4 : 2);
  if (reduced > vector.length) refuseVector();
  if (next === args.length) refuseArity('VADD');
  const addition: Addition = {
    vector,
    name: args[next],
    reduced,
    quantization: 'int8',
    m: DEFAULT_M,
    ef: DEFAULT_ADDING_EF,
    attributes: undefined,
  };
  for (let i = next + 1; i < args.length; i++) {
    const option = args[i];
    const hasValue = i + 1 < args.length;
    if (option.is('noquant')) addition.quantization = 'f32';
    else if (option.is('q8')) addition.quantization = 'int8';
    else if (option.is('bin')) addition.quantization = 'bin';
    else if (hasValue && option.is('ef'))
      addition.ef = integerIn(args[++i], 1, MAX_EF) || refuse('invalid EF');
    else if (hasValue && option.is('m'))
      addition.m = integerIn(args[++i], MIN_M, MAX_M) || refuse('invalid M');
    else if (hasValue && option.is('setattr')) addition.attributes = args[++i];
    // CAS lets Redis look for neighbours on another thread, to the same effect.
    else if (!option.is('cas')) refuse('invalid option after element');
  }
  return addition;
}

function requireFit({ rows, m, projection }: StoredSet, addition: Addition): void {
  const { vector, reduced } = addition;
  if (addition.quantization !== rows.quantization)
    refuse('asked quantization mismatch with existing vector set');
  if (addition.m !== m) refuse('asked M value mismatch with existing vector set');
  if ((projection ? reduced : vector.length) !== rows.dimensions)
    refuseDimensions(vector.length, rows.dimensions);
  if (reduced === 0) return;
  if (projection === undefined) refuse('cannot add projection to existing set without projection');
  if (vector.length !== projection.inputs) refuseInputDimensions(vector.length, projection.inputs);
}

function create(call: Call, key: Slice, addition: Addition): void {
  const { vector, reduced, quantization, m } = addition;
  const cells = reduced * vector.length;
  if (cells > MAX_PROJECTION_CELLS) refuse(`a projection may have at most ${MAX_PROJECTION_CELLS} cells`);
  call.reserve(cells * 4);
  const set = new StoredSet(call.heap, quantization, reduced || vector.length, m);
  try {
    if (reduced > 0) set.projection = new Projection(call.heap, vector.length, reduced);
    put(set, addition);
  } catch (error) {
    set.release(Number.POSITIVE_INFINITY);
    throw error;
  }
  call.store(key, VECTOR_SET, set);
}

/** Says whether the element is new. Empty attributes are kept for a new one, and clear those of another, as in Redis. */
function put(set: StoredSet, { name, vector, ef, attributes }: Addition): boolean {
  const before = set.size;
  const slot = set.put(name, vector, ef);
  const isNew = set.size > before;
  if (attributes !== undefined)
    set.setAttributes(slot, isNew || attributes.length > 0 ? attributes : undefined);
  return isNew;
}

/** Opens a set, and changes it if it has the element. */
function changeElement(call: Call, args: Args, change: (set: StoredSet, slot: number) => void): void {
  const set = call.write(args[1], VECTOR_SET);
  const slot = set?.find(args[2]) ?? NONE;
  if (set !== undefined && slot !== NONE) change(set, slot);
  else call.unchanged(args[1], 'touched');
  call.reply.boolean(slot !== NONE);
}

export const WRITING_COMMANDS = [
  command({
    name: 'vadd',
    arity: -5,
    flags: 'write denyoom',
    syntax:
      'key [REDUCE dim] <FP32 vector | VALUES num value [value ...]> element [CAS] [NOQUANT | Q8 | BIN] [EF ef] [SETATTR attributes] [M links]',
    reply: 'int',
    summary: 'Adds an element to a vector set, or replaces its vector.',
    run(call, args) {
      const addition = readAddition(args);
      const set = call.write(args[1], VECTOR_SET);
      if (set !== undefined) requireFit(set, addition);
      call.heap.ensureRoom(addition.name.length + (addition.attributes?.length ?? 0));
      if (set === undefined) create(call, args[1], addition);
      call.reply.boolean(set === undefined || put(set, addition));
    },
  }),
  command({
    name: 'vrem',
    arity: 3,
    flags: 'write',
    syntax: 'key element',
    reply: 'int',
    summary: 'Removes an element from a vector set, and mends the graph around it.',
    run(call, args) {
      changeElement(call, args, (set, slot) => (set.size === 1 ? call.delete(args[1]) : set.remove(slot)));
    },
  }),
  command({
    name: 'vsetattr',
    arity: 4,
    flags: 'write fast',
    syntax: 'key element json',
    reply: 'int',
    summary: "Sets an element's attributes; an empty string removes them.",
    run(call, args) {
      changeElement(call, args, (set, slot) =>
        set.setAttributes(slot, args[3].length > 0 ? args[3] : undefined),
      );
    },
  }),
];
