// What the fuzzer knows of Redis 8's modules. Each family's keys are named by its commands' prefix.

import { type Command, words } from '@russet/keyspace/host';

export const MODULE_FAMILIES = words('json bf cf cms topk tdigest ts vector');

export function familyOf({ name }: Command): string {
  return name.includes('.') ? name.slice(0, name.indexOf('.')) : 'vector';
}

const AGGREGATORS = words('avg sum min max range count first last std.p var.s twa');
const TIMES = words('0 1 2 5 10 11 25 999000 1000000 - + *');
const FRACTIONS = words('0.001 0.1 0.5 0.9 1');

/** Likely values, by the family and the name of the argument. The first match counts. */
export const MODULE_VALUES: [RegExp, string[]][] = [
  [/^json path$/, words('$ $ . $.a $.n $.s $.b $.o $.o.x .a n $..a $.* $.a[0] $.a[-1:] $..[?(@>1)] $.new')],
  [/^json value$/, words('1 -2.5 null true "a" [] [1,"b",{}] {"a":[1,2],"n":3,"s":"t"} {"o":{"x":null}}')],
  [/^tdigest compression$/, words('1 10 100')],
  [/ (error_rate|error|probability|decay|.*quantile)$/, FRACTIONS],
  [/ (item|element)$/, words('a b c d e f 1 2')],
  [/^cms width$/, words('10 10 10 3')],
  [/^cms depth$/, words('2 2 2 1')],
  [/^ts size$/, words('48 64 4096')],
  [/^ts policy$/, words('block first last min max sum')],
  [/^ts (aggregators?|reducer)$/, AGGREGATORS],
  [/^ts .*timestamp$/i, TIMES],
  [/^ts label$/, words('a b')],
  [/^ts filter$/, words('a=1 a=1 a=(1,2) b!=1 b= a!=')],
];

export const MODULE_REFILL = [
  'json.set json0 $ {"a":[1,2,3],"n":1,"s":"text","b":true,"o":{"x":1,"a":[]}}',
  `json.set json1 $ {"a":[${Array(300).fill('"element"')}],"n":2.5}`,
  'bf.madd bf0 a b c',
  'cf.insert cf0 capacity 8 items a b c',
  'cms.initbydim cms0 10 2',
  'cms.initbydim cms1 10 2',
  'topk.reserve topk0 2 4 2 0.9',
  'tdigest.create tdigest0 compression 10',
  'ts.add ts0 10 1 chunk_size 48 labels a 1',
  'ts.add ts1 * 2 on_duplicate last labels a 1 b 2',
];
