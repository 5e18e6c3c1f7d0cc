import type { CommandSpec } from '../../catalog/command';
import { Offer } from '../../catalog/offer';

const LEVELS = 6;
const NODES = 24;

export const lolwut: CommandSpec = {
  name: 'lolwut',
  since: '5.0.0',
  arity: -1,
  flags: 'readonly fast',
  syntax: '[VERSION version]',
  reply: 'text',
  summary: 'Draws a random skiplist, and names the version.',
  run({ core, reply }) {
    const heights = Array.from({ length: NODES }, () => 1 + Math.clz32(core.context.random.int32()));
    const rows = Array.from({ length: LEVELS }, (_, row) =>
      heights.map((height) => (height >= LEVELS - row ? '>o' : '--')).join('-'),
    );
    reply.verbatim(
      `${rows.map((row) => `o-${row}->|\n`).join('')}\nRusset, as Redis ver. ${core.use(Offer).version}\n`,
    );
  },
};
