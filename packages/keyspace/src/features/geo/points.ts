import {
  distanceBetween,
  encodeGeohash,
  GeoPoint,
  geohashText,
  type Int64,
  type Slice,
  wholeDouble,
} from '@russet/bytes/internals';
import { SORTED_SET, Update } from '@russet/containers/internals';
import type { ReplyWriter } from '@russet/resp';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { SYNTAX_ERROR } from '../../errors';
import type { Client } from '../../runtime/client';
import type { FeedArgument } from '../../runtime/feed';
import { addMembers, addOption, COUNT_RESCORED, Scores } from '../sorted-set/add';
import { readPosition, replyDistance, replyPosition, UNITS, unitArgument } from './measures';
import { UPPER_CASE_UNITS } from './unit-case';

const CONDITIONS = Update.OnlyNew | Update.OnlyExisting;
const OPTIONS = CONDITIONS | COUNT_RESCORED;

function geoadd(client: Client, args: Slice[]): void {
  let flags = 0;
  let first = 2;
  for (; first < args.length && addOption(args[first]) & OPTIONS; first++) flags |= addOption(args[first]);
  const count = (args.length - first) / 3;
  if (count === 0 || !Number.isInteger(count) || (flags & CONDITIONS) === CONDITIONS) throw SYNTAX_ERROR;
  const scores = client.core.reuse(Scores).roomFor(count);
  const point = new GeoPoint();
  for (let i = 0; i < count; i++) {
    const { longitude, latitude } = readPosition(args, first + i * 3, point);
    scores[i] = encodeGeohash(longitude, latitude);
  }
  const { changes, feed } = client.core;
  addMembers(client, args, first + 2, 3, scores, flags);
  if (!feed.isActive || client.core.changes === changes) return;
  const zadd: FeedArgument[] = ['zadd', ...args.slice(1, first)];
  for (let i = 0; i < count; i++) zadd.push(wholeDouble(scores[i]) as Int64, args[first + i * 3 + 2]);
  client.propagateAll(zadd);
}

function lookUpCommand(
  name: string,
  reply: string,
  summary: string,
  show: (reply: ReplyWriter, position: GeoPoint | undefined) => void,
): CommandSpec {
  return {
    name,
    since: '3.2.0',
    arity: -2,
    flags: 'readonly',
    keys: [keyAt(1, 'RO access')],
    syntax: 'key [member [member ...]]',
    reply,
    summary,
    run({ db, reply }, args) {
      const set = db.read(args[1])?.as(SORTED_SET);
      const point = new GeoPoint();
      reply.array(args.length - 2);
      for (let i = 2; i < args.length; i++) {
        const score = set?.score(args[i]);
        show(reply, score === undefined ? undefined : point.decode(score));
      }
    },
  };
}

export const pointCommands: CommandSpec[] = [
  {
    name: 'geoadd',
    since: '3.2.0',
    arity: -5,
    flags: 'write denyoom',
    keys: [keyAt(1, 'RW update')],
    syntax: 'key [NX | XX] [CH] longitude latitude member [longitude latitude member ...]',
    reply: 'int',
    summary: 'Gives members positions, which a sorted set keeps as their scores.',
    run: geoadd,
  },
  lookUpCommand(
    'geopos',
    '[text, text]?[]',
    'Reads the longitudes and latitudes of members.',
    (reply, position) => (position ? replyPosition(reply, position) : reply.nullArray()),
  ),
  lookUpCommand(
    'geohash',
    'text?[]',
    'Reads the positions of members as standard geohash text.',
    (reply, position) => (position ? reply.text(geohashText(position)) : reply.null()),
  ),
  {
    name: 'geodist',
    since: '3.2.0',
    arity: -4,
    flags: 'readonly',
    keys: [keyAt(1, 'RO access')],
    syntax: `key member1 member2 [${UNITS}]`,
    additions: [UPPER_CASE_UNITS],
    reply: 'text?',
    summary: 'Measures the distance between two members.',
    run({ db, reply }, args) {
      if (args.length > 5) throw SYNTAX_ERROR;
      const unit = args.length === 5 ? unitArgument(args[4]) : 1;
      const set = db.read(args[1])?.as(SORTED_SET);
      const first = set?.score(args[2]);
      const second = set?.score(args[3]);
      if (first === undefined || second === undefined) return reply.null();
      replyDistance(
        reply,
        distanceBetween(new GeoPoint().decode(first), new GeoPoint().decode(second)) / unit,
      );
    },
  },
];
