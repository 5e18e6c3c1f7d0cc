import {
  between,
  command,
  draw,
  edgeFloat,
  type Generator,
  integer,
  joined,
  keyOf,
  many,
  maybe,
  mostly,
  oneOf,
  options,
  type Part,
  pick,
  sequence,
  text,
} from '../harness';

/** What VADD must repeat for each key. Redis sums floats in another order from 8, 16 and 32 dimensions on. */
const SHAPES = [
  { dimensions: 3, words: [] },
  { dimensions: 37, words: ['Q8', 'M', 8] },
  { dimensions: 11, words: ['NOQUANT'] },
  { dimensions: 70, words: ['BIN'] },
  { dimensions: 9, words: ['NOQUANT'], reduce: ['REDUCE', 4] },
];

const key = keyOf('vectors', SHAPES.length);
/** No more than a search gives by default, so that ties cannot decide which are given. */
const name = oneOf('a', 'b', 'c', 'ab', 'b\0', '\xff', '', '10', '9');
const component: Part = (random) => (random.fraction() * 4 - 1.5).toFixed(1 + random.below(6));

function vector(dimensions: number): Part {
  const blob: Part = (random) =>
    Buffer.from(Float32Array.from({ length: dimensions }, () => random.fraction() - 0.4).buffer).toString(
      'latin1',
    );
  return mostly(oneOf(['VALUES', dimensions, many(component, dimensions, dimensions)], ['FP32', blob]), [
    'VALUES',
    between(0, 4),
    many(component, 2, 2),
  ]);
}

const field = oneOf('n', 's', 'list', 'x-1', 'flag');
const jsonScalar = oneOf(
  between(-2, 5),
  '2.5',
  '1e1',
  '"a"',
  '"ab"',
  '"3"',
  '""',
  '"a\\"\\n"',
  'true',
  'false',
  'null',
);
const commaSeparated =
  (item: Part, min: number, max: number): Part =>
  (random) =>
    draw(many(item, min, max), random).join(pick([',', ', '], random));
const jsonList = joined('[', commaSeparated(mostly(jsonScalar, '[1,[]]', '{}'), 0, 3), ']');
const jsonMember = joined(
  '"',
  field,
  oneOf('":', '" : '),
  mostly(oneOf(jsonScalar, jsonScalar, jsonList), '{"n":"}"}'),
);

/** Now and then with one character replaced, added or dropped. */
function typo(part: Part, alphabet: string): Part {
  return (random) => {
    const [whole] = draw(part, random);
    const at = random.below(whole.length * 5);
    if (at >= whole.length) return whole;
    return whole.slice(0, at) + draw(text(0, 1, alphabet), random)[0] + whole.slice(at + random.below(2));
  };
}

const attributes = typo(joined('{', commaSeparated(jsonMember, 3, 8), '}'), '{}[]",:\\ .e+-x\0');
const literal = oneOf(between(-2, 5), '2.5', '1e1', '"a"', "'ab'", '"3"', '""', '"0x3"', '" nan"');
const operator = oneOf(...'+ - * / % ** < <= > >= == == != in in and or && ||'.split(' '));
const gap = oneOf(' ', ' ', ' ', '');

function expression(depth: number): Part {
  const leaf = oneOf(
    joined('.', field),
    joined('.', field),
    literal,
    mostly(joined('[', commaSeparated(literal, 0, 3), ']'), 'null'),
  );
  if (depth === 0) return leaf;
  const inner = expression(depth - 1);
  const pair = joined(inner, gap, operator, gap, inner);
  return oneOf(leaf, pair, pair, joined('(', pair, ')'), joined(oneOf('!', 'not '), inner));
}

const filter = typo(expression(2), '()[]"\'\\,.-!=e1 \n\0\xe9');
const bound = mostly(joined(oneOf('[', '('), name), '-', '+', 'a', '-a');

const onSet = (
  frequency: number,
  rule: (key: Part, shape: (typeof SHAPES)[number]) => ReturnType<typeof command>,
) =>
  sequence((random) => {
    const index = random.below(SHAPES.length);
    return [rule(mostly(`vectors:${index}`, key), SHAPES[index])];
  }, frequency);

const target = (dimensions: number) => oneOf(['ELE', name], vector(dimensions));

export default {
  // Redis draws each node's level at random.
  dump: false,
  rules: [
    onSet(14, (key, { dimensions, words, reduce = [] }) =>
      command(
        'VADD',
        key,
        reduce,
        vector(dimensions),
        name,
        words,
        options(['EF', between(50, 300)], ['SETATTR', attributes]),
      ),
    ),
    command(
      'VADD',
      key,
      maybe('REDUCE', between(0, 2)),
      vector(3),
      name,
      options('BIN', ['M', between(3, 5)]),
    ).weight(0.3),
    sequence([
      command('VADD', 'edge', 'VALUES', 2, edgeFloat, component, 'a', oneOf('Q8', 'BIN')),
      command('VEMB', 'edge', 'a', maybe('RAW')),
      command('DEL', 'edge').intact(),
    ]),
    command('VREM', key, name).weight(2),
    command('VSETATTR', key, name, mostly(attributes, '')).weight(4),
    command(oneOf('VGETATTR', 'VISMEMBER'), key, name).weight(2),
    command('VEMB', key, name, maybe('RAW')).weight(3),
    command(oneOf('VCARD', 'VDIM'), key),
    command('VINFO', key).compare('shape'),
    command('VLINKS', key, name, maybe('WITHSCORES')).compare('succeeds'),
    command('VRANDMEMBER', key, maybe(between(-12, 12))).compare('shape'),
    command('VRANDMEMBER', key, 9).intact().compare('unordered'),
    command('VRANGE', key, oneOf('-', bound), oneOf('+', bound), maybe(integer)).weight(3),
    onSet(5, (key, { dimensions }) =>
      command(
        'VSIM',
        key,
        target(dimensions),
        'TRUTH',
        options(
          'WITHSCORES',
          'WITHATTRIBS',
          'NOTHREAD',
          ['COUNT', between(1, 6)],
          ['EPSILON', oneOf(0.05, 0.3, 0.5, 1)],
        ),
      ).compare('unordered'),
    ),
    onSet(3, (key, { dimensions }) =>
      command('VSIM', key, target(dimensions), options('WITHSCORES', 'WITHATTRIBS', ['EF', 200])).compare(
        'unordered',
      ),
    ),
    onSet(3, (key, { dimensions }) => command('VSIM', key, vector(dimensions), 'TRUTH', maybe('WITHSCORES'))),
    onSet(12, (key, { dimensions }) =>
      command('VSIM', key, vector(dimensions), 'FILTER', filter, maybe('FILTER-EF', 500)).compare(
        'unordered',
      ),
    ),
  ],
} satisfies Generator;
