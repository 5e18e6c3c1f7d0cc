import {
  between,
  command,
  FAR_FUTURE,
  type Generator,
  keyOf,
  many,
  mostly,
  oneOf,
  sequence,
  text,
  value,
} from '../harness';

const key = keyOf('sketch', 4);
const element = mostly(between(0, 100_000), between(0, 5), value, text(0, 20, '\0\x80\xffab'));

const STALE_HEADER = `HYLL\x01${'\0'.repeat(10)}\x80`;
/** Whole sketches with long runs of one value, then ones that cover too few registers or too many. */
const forged = oneOf(
  `${STALE_HEADER}\x83\x83\x81\x7f\xf5`,
  `${STALE_HEADER}\x7f\xfb\xff`,
  `${STALE_HEADER}\x7f\xfe`,
  `${STALE_HEADER}\x7f\xff\x80`,
  `${STALE_HEADER}\x7f\xff\x00`,
  STALE_HEADER,
  STALE_HEADER.replace('\x01', '\0'),
  STALE_HEADER.replace('\x01', '\x02'),
  'HYLL',
);

export default {
  settings: { 'hll-sparse-max-bytes': [0, 40, 200, 3000, 3000] },
  rules: [
    command('PFADD', key, many(element, 0, 3)).weight(6),
    command('PFADD', key, many(element, 10, 40)).weight(2),
    command('PFCOUNT', key).weight(4),
    command('PFCOUNT', many(key, 2, 3)).weight(2),
    command('PFMERGE', many(key, 1, 3)).weight(2),
    command('PFDEBUG', mostly(oneOf('ENCODING', 'DECODE'), 'TODENSE', 'OTHER'), key).weight(2),
    command('PFDEBUG', 'GETREG', key).weight(0.02),
    command(oneOf('DIGEST', 'STRLEN', 'EXPIRETIME', 'DEL'), key).weight(4),
    command('EXPIREAT', key, FAR_FUTURE),
    sequence([
      command('SET', 'forged:0', forged).intact(),
      command(
        oneOf('PFCOUNT', ['PFCOUNT', key], ['PFMERGE', key], ['PFDEBUG', oneOf('DECODE', 'TODENSE')]),
        'forged:0',
      ),
      command('DEL', 'forged:0').intact(),
    ]),
  ],
} satisfies Generator;
