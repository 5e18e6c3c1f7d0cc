import type { Feature } from '../../catalog/catalog';
import { xadd } from './add';
import { xautoclaim, xclaim } from './claim';
import { xcfgset, xidmprecord } from './idempotency';
import { xinfo } from './info';
import { xgroup, xsetid } from './manage';
import { xack, xnack, xpending } from './pending';
import { xlen, xrange, xrevrange } from './range';
import { xread } from './read';
import { xreadgroup } from './read-group';
import { xackdel, xdel, xdelex, xtrim } from './remove';
import { streamType } from './type';

export const streams: Feature = {
  group: 'stream',
  types: [streamType],
  commands: [
    ...[xadd, xdel, xdelex, xtrim, xsetid, xcfgset, xidmprecord],
    ...[xlen, xrange, xrevrange, xread, xinfo],
    ...[xgroup, xreadgroup, xack, xackdel, xnack, xpending, xclaim, xautoclaim],
  ],
};
