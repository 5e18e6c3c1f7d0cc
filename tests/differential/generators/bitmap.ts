import {
  between,
  command,
  edgeInteger,
  FAR_FUTURE,
  type Generator,
  integer,
  joined,
  keyOf,
  many,
  maybe,
  mostly,
  notInteger,
  oneOf,
  text,
  value,
} from '../harness';

const key = mostly(keyOf('string'), 'missing:1');
const bit = mostly(between(0, 1), 2, -1, notInteger);
const offset = mostly(between(0, 90), between(0, 4000), -1, 2 ** 32, notInteger, '#1');
const index = oneOf(integer, between(-100, 100), between(-2000, 2000));
const unit = maybe(mostly(oneOf('BIT', 'BYTE'), 'WORD'));

const fieldType = mostly(
  oneOf(joined(oneOf('i', 'u'), between(1, 63)), oneOf('i8', 'u8', 'i64', 'u63', 'i53', 'u53', 'i54', 'u32')),
  oneOf('i1', 'u1', 'i33', 'u64', 'i65', 'i0', 'I8', 'u08', 'u', ''),
);
const field = [
  fieldType,
  mostly(oneOf(between(0, 70), joined('#', between(0, 5))), offset, '#-1', '#', `#${2 ** 32}`),
];
const overflow = ['OVERFLOW', mostly(oneOf('WRAP', 'SAT', 'FAIL'), 'SAT', 'FAIL', 'NONE')];
const write = [
  maybe(overflow),
  oneOf('SET', 'INCRBY'),
  field,
  oneOf(between(-300, 300), edgeInteger, integer),
];

export default {
  rules: [
    command('SET', key, oneOf(value, text(0, 5, '\0\xff'), text(0, 5, '\0\xff\x10\xef'))).weight(2),
    command('SET', key, joined(oneOf('\0'.repeat(150), '\xff'.repeat(150)), text(0, 9, '\0\xff\x18'))),
    command('SET', key, integer, 'EXAT', FAR_FUTURE),
    command(oneOf('GET', 'EXPIRETIME', 'DEL'), key),
    command('SETBIT', key, offset, bit).weight(3),
    command('GETBIT', key, mostly(offset, 2 ** 32 - 1)).weight(2),
    command('BITCOUNT', key, mostly([index, index, unit], [], [], index)).weight(3),
    command('BITPOS', key, bit, oneOf([], index, [index, index, unit], [index, index, 'BIT'])).weight(4),
    command('BITOP', oneOf('AND', 'OR', 'XOR', 'DIFF', 'DIFF1', 'ANDOR', 'ONE'), key, many(key)).weight(3),
    command('BITOP', 'NOT', key, mostly(key, [key, key])),
    command('BITFIELD', key, many(oneOf(['GET', field], write, write), 0, 3)).weight(6),
    command('BITFIELD_RO', key, many(mostly(['GET', field], overflow, write), 0, 3)),
  ],
} satisfies Generator;
