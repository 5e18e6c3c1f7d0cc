import { parseDouble, type Slice } from '@russet/bytes/internals';
import { Filter } from '../filter/filter';
import { FilterError } from '../filter/tokens';
import { NONE } from '../graph/nodes';
import { DEFAULT_COUNT, MAX_EF } from '../limits';
import { type Query, scoreOf, type VectorIndex } from '../vector-index';
import {
  type Args,
  command,
  integerIn,
  readVector,
  refuse,
  refuseDimensions,
  refuseInputDimensions,
} from './arguments';
import { VECTOR_SET } from './type';

export interface Search extends Query {
  withScores: boolean;
  withAttributes: boolean;
}

function readTarget(set: VectorIndex, args: Args): { vector: Float32Array; next: number } {
  if (args[2].is('ele')) {
    const slot = set.find(args[3]);
    return slot === NONE ? refuse('element not found in set') : { vector: set.vector(slot), next: 4 };
  }
  const { projection, rows } = set;
  const { vector, next } = readVector(args, 2);
  if (vector.length === projection?.inputs) return { vector: projection.apply(vector), next };
  if (vector.length === rows.dimensions) return { vector, next };
  if (projection !== undefined) refuseInputDimensions(vector.length, projection.inputs);
  refuseDimensions(vector.length, rows.dimensions);
}

function readEpsilon(text: Slice): number {
  const epsilon = parseDouble(text) ?? 0;
  return epsilon > 0 ? epsilon : refuse('invalid EPSILON');
}

/** Reads the arguments of VSIM. Throws `ReplyError` or `FilterError`. */
export function readSearch(set: VectorIndex, args: Args): Search {
  const { vector, next } = readTarget(set, args);
  const search: Search = { vector, count: DEFAULT_COUNT, withScores: false, withAttributes: false };
  for (let i = next; i < args.length; i++) {
    const option = args[i];
    const hasValue = i + 1 < args.length;
    if (option.is('withscores')) search.withScores = true;
    else if (option.is('withattribs')) search.withAttributes = true;
    else if (option.is('truth')) search.isExact = true;
    else if (hasValue && option.is('count'))
      search.count = integerIn(args[++i], 1) || refuse('invalid COUNT');
    else if (hasValue && option.is('epsilon')) search.epsilon = readEpsilon(args[++i]);
    else if (hasValue && option.is('ef')) search.ef = integerIn(args[++i], 1, MAX_EF) || refuse('invalid EF');
    else if (hasValue && option.is('filter')) search.filter = new Filter(args[++i]);
    else if (hasValue && option.is('filter-ef'))
      search.filterEf = integerIn(args[++i], 1) || refuse('invalid FILTER-EF');
    else if (!option.is('nothread')) refuse('syntax error in VSIM command');
  }
  return search;
}

export const VSIM = command({
  name: 'vsim',
  arity: -4,
  flags: 'readonly',
  syntax:
    'key <ELE element | FP32 vector | VALUES num value [value ...]> [WITHSCORES] [WITHATTRIBS] [COUNT count] [EPSILON delta] [EF ef] [FILTER expression] [FILTER-EF effort] [TRUTH] [NOTHREAD]',
  reply: 'WITHATTRIBS: text?[]; text[]',
  summary: 'Finds the elements whose vectors are most like a given one.',
  run(call, args) {
    const { reply } = call;
    const set = call.read(args[1], VECTOR_SET);
    if (set === undefined) return reply.array(0);
    let search: Search;
    try {
      search = readSearch(set, args);
    } catch (error) {
      // The message quotes the filter byte for byte, which a `ReplyError` would encode as UTF-8.
      if (error instanceof FilterError) return reply.error(`ERR ${error.message}`);
      throw error;
    }
    const { withScores, withAttributes } = search;
    const found = set.search(search);
    const extras = Number(withScores) + Number(withAttributes);
    const isMap = extras > 0 && reply.protocol === 3;
    if (isMap) reply.map(found.length);
    else reply.array(found.length * (1 + extras));
    for (const { slot, distance } of found) {
      reply.bulk(set.nodes.name(slot));
      if (isMap && extras === 2) reply.array(2);
      if (withScores) reply.double(scoreOf(distance));
      if (withAttributes) reply.bulkOrNull(set.nodes.attributes(slot));
    }
  },
});
