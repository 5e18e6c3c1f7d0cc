import {
  between,
  command,
  draw,
  edgeFloat,
  edgeInteger,
  float,
  type Generator,
  integer,
  joined,
  keyOf,
  many,
  maybe,
  member,
  mostly,
  notInteger,
  oneOf,
  options,
  type Part,
  sequence,
  text,
  value,
} from '../harness';

const key = keyOf('array', 2);

function around(centre: bigint, reach: number): Part {
  return (random) => centre + BigInt(draw(between(-reach, reach), random)[0]);
}

/** Either side of a slice, of the first table of slices, of a double's integers, and of the last index. */
const far = oneOf(
  ...[256n, 4096n, 2n ** 19n, 2n ** 23n, 2n ** 32n, 2n ** 53n, 2n ** 64n - 8n].map((centre) =>
    around(centre, 9),
  ),
  joined(between(1, 9), '000000000000'),
);
const low = oneOf(between(0, 14), between(0, 70), between(0, 700));
const index = mostly(oneOf(low, low, low, far), edgeInteger, notInteger);
const range = oneOf([index, index], [index, index], [0, 2n ** 64n - 2n], [2n ** 64n - 2n, low]);
const decimal = joined(maybe('-'), text(1, 9, '0123456789'), '.', text(1, 9, '0125'));
const element = oneOf(
  member,
  value,
  float,
  decimal,
  mostly(between(-9, 9), edgeFloat, '-0.0', '1e4932', '2027/01/01'),
);
const needle = oneOf(text(0, 2, 'abAB1.'), member);
/** No `$`, which Redis also matches before a zero byte. */
const predicate = oneOf(
  [oneOf('EXACT', 'MATCH'), needle],
  ['GLOB', text(0, 4, 'aA1**?[]-')],
  [
    'RE',
    mostly(
      joined(many(oneOf(...'aAb1.^', 'a+', '[0-9]*', '(a|b)', '\\.', 'c?'))),
      '',
      '(',
      '(a)\\1',
      'r'.repeat(2049),
    ),
  ],
);
const bound = oneOf('-', '+', index);

export default {
  settings: {
    'array-slice-size': [256, 256, 4096],
    'array-sparse-kmax': [0],
    'array-sparse-kmin': [0, 1, 2, 5],
  },
  setup: [command('CONFIG', 'SET', 'array-sparse-kmax', oneOf(0, 6, 10, 10, 40)).intact()],
  rules: [
    command('ARSET', key, index, oneOf(many(element), many(element, 1, 24))).weight(4),
    command('ARMSET', key, many([index, element], 1, 6)).weight(4),
    command('ARINSERT', key, many(element, 1, 12)).weight(2),
    command('ARRING', key, mostly(oneOf(5, 5, between(1, 30)), integer), many(element, 1, 7)).weight(1.5),
    command('ARSEEK', key, mostly(index, 0, 2n ** 64n - 1n)),
    command('ARDEL', key, many(index, 1, 8)).weight(3),
    command('ARDELRANGE', key, many(mostly([low, low], range), 1, 2)).weight(2),
    command('ARGET', key, index),
    command('ARMGET', key, many(index)),
    command('ARGETRANGE', key, oneOf([between(0, 40), between(0, 40)], [low, 2_000_000])).intact(),
    sequence((random) => {
      const from = BigInt(draw(far, random)[0]);
      return [command('ARGETRANGE', key, from, around(from, 12)).intact()];
    }),
    command('ARSCAN', key, range, maybe('LIMIT', integer)).weight(2),
    command('ARLASTITEMS', key, integer, maybe('REV')).weight(2),
    command(oneOf('ARLEN', 'ARCOUNT', 'ARNEXT'), key).weight(2),
    command('ARINFO', key, mostly('FULL', [])).weight(5),
    command(
      'AROP',
      key,
      range,
      oneOf('SUM', 'SUM', 'MIN', 'MAX', 'AND', 'OR', 'XOR', 'USED', ['MATCH', member]),
    ).weight(5),
    command(
      'ARGREP',
      key,
      bound,
      bound,
      predicate,
      options(predicate, predicate, 'AND', 'OR', ['LIMIT', integer], 'WITHVALUES', 'NOCASE'),
    ).weight(4),
    command('COPY', key, key, 'REPLACE').weight(0.3),
    command('DEBUG', 'RELOAD').intact().weight(0.03),
    command('CONFIG', 'SET', oneOf('array-sparse-kmax', 'array-sparse-kmin'), between(0, 12))
      .intact()
      .weight(0.2),
    command('CONFIG', 'SET', 'array-slice-size', oneOf(100, 300, 512))
      .intact()
      .weight(0.1),
    // Redis digests each hole, so only a short array is safe to ask it about.
    sequence(
      [
        command('ARMSET', 'short:0', many([between(0, 50), element])).intact(),
        command('DEBUG', 'DIGEST-VALUE', 'short:0').intact(),
      ],
      0.3,
    ),
  ],
} satisfies Generator;
