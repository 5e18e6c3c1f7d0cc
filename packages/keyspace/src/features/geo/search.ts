import { distanceBetween, GeoPoint, type Slice, wholeDouble } from '@russet/bytes/internals';
import type { ReadonlyRanking, ScoredList } from '@russet/containers/internals';
import { SORTED_SET } from '@russet/containers/internals';
import type { ReplyWriter } from '@russet/resp';
import type { CommandSpec } from '../../catalog/command';
import { keyAt, keysAfter } from '../../catalog/key-specs';
import type { Client } from '../../runtime/client';
import { storeResult, withResult } from '../sorted-set/results';
import { Matches } from './matches';
import { replyDistance, replyPosition, UNITS } from './measures';
import { type SearchForm, SearchQuery } from './search-query';
import { UPPER_CASE_UNITS } from './unit-case';

const RADIUS = `radius <${UNITS}>`;
const MATCHES = 'WITHCOORD WITHDIST WITHHASH: [text, ...(text | int | [text, text])[]][]; text[]';
const DETAILS = '[WITHCOORD] [WITHDIST] [WITHHASH]';
const COUNT = '[COUNT count [ANY]]';
const AREA = `<FROMMEMBER member | FROMLONLAT longitude latitude> <BYRADIUS ${RADIUS} | BYBOX width height <${UNITS}>>`;

function search(client: Client, args: Slice[], form: SearchForm): void {
  const isSearchStore = form.centre === 'options' && form.stores;
  const set = client.db.read(args[isSearchStore ? 2 : 1])?.as(SORTED_SET);
  const query = client.core.reuse(SearchQuery).read(args, form, set);
  const { area, any, count, order, destination } = query;
  const event = isSearchStore ? 'geosearchstore' : 'georadiusstore';
  if (set === undefined) {
    if (destination === undefined) client.reply.array(0);
    else withResult(client, (nothing) => storeResult(client, destination, nothing, event));
    return;
  }
  const matches = client.core.reuse(Matches);
  try {
    matches.collect(set.ranking, area, any ? count : Number.POSITIVE_INFINITY);
    matches.keep(count, order);
    if (destination === undefined) replyMatches(client.reply, set.ranking, query, matches);
    else
      withResult(client, (result) =>
        storeResult(
          client,
          destination,
          copyMatches(set.ranking, query, matches, result),
          event,
          matches.count,
        ),
      );
  } finally {
    matches.clear();
  }
}

function replyMatches(
  reply: ReplyWriter,
  ranking: ReadonlyRanking,
  query: SearchQuery,
  matches: Matches,
): void {
  const point = new GeoPoint();
  const { detailCount } = query;
  reply.array(matches.count);
  for (let i = 0; i < matches.count; i++) {
    const place = matches.placeAt(i);
    if (detailCount > 0) reply.array(1 + detailCount);
    reply.bulk(ranking.memberAt(place));
    if (query.withDistance) replyDistance(reply, matches.distanceAt(i) / query.area.unit);
    if (query.withHash) reply.integer(wholeDouble(Math.trunc(ranking.scoreAt(place))) ?? 0);
    if (query.withPosition) replyPosition(reply, point.decode(ranking.scoreAt(place)));
  }
}

function copyMatches(
  ranking: ReadonlyRanking,
  query: SearchQuery,
  matches: Matches,
  result: ScoredList,
): ScoredList {
  const point = new GeoPoint();
  const { centre, unit } = query.area;
  for (let i = 0; i < matches.count; i++) {
    const place = matches.placeAt(i);
    const hash = ranking.scoreAt(place);
    const score = query.storesDistance ? distanceBetween(centre, point.decode(hash), true) / unit : hash;
    result.push(ranking.memberAt(place), score);
  }
  return result.sort();
}

function searchCommand(spec: Omit<CommandSpec, 'flags' | 'run'>, form: SearchForm): CommandSpec {
  return {
    keys: [keyAt(1, 'RO access')],
    additions: [UPPER_CASE_UNITS],
    ...spec,
    flags: form.stores ? 'write denyoom' : 'readonly',
    run: (client, args) => search(client, args, form),
  };
}

/** A radius command, which can store its matches, and its read-only twin. */
function radiusCommands(name: string, centre: 'position' | 'member'): CommandSpec[] {
  const optionsAt = centre === 'position' ? 6 : 5;
  const arity = -optionsAt;
  const syntax = `key ${centre === 'position' ? 'longitude latitude' : 'member'} ${RADIUS} ${DETAILS} ${COUNT} [ASC | DESC]`;
  const matched = `the members within a distance of a ${centre}`;
  const destinations = ['STORE', 'STOREDIST'].map((word) =>
    keysAfter(word, optionsAt, 'OW update', { last: 0 }),
  );
  return [
    searchCommand(
      {
        name,
        since: '3.2.0',
        arity,
        keys: [keyAt(1, 'RO access'), ...destinations],
        syntax: `${syntax} [STORE key | STOREDIST key]`,
        reply: `STORE STOREDIST: int; ${MATCHES}`,
        summary: `Lists or stores ${matched}.`,
      },
      { centre, stores: true },
    ),
    searchCommand(
      { name: `${name}_ro`, since: '3.2.10', arity, syntax, reply: MATCHES, summary: `Lists ${matched}.` },
      { centre, stores: false },
    ),
  ];
}

export const searchCommands: CommandSpec[] = [
  searchCommand(
    {
      name: 'geosearch',
      since: '6.2.0',
      arity: -7,
      syntax: `key ${AREA} [ASC | DESC] ${COUNT} ${DETAILS}`,
      reply: MATCHES,
      summary: 'Lists the members inside a circle or a box.',
    },
    { centre: 'options', stores: false },
  ),
  searchCommand(
    {
      name: 'geosearchstore',
      since: '6.2.0',
      arity: -8,
      keys: [keyAt(1, 'OW update'), keyAt(2, 'RO access')],
      syntax: `destination source ${AREA} [ASC | DESC] ${COUNT} [STOREDIST]`,
      reply: 'int',
      summary: 'Stores the members inside a circle or a box, with their positions or distances.',
    },
    { centre: 'options', stores: true },
  ),
  ...radiusCommands('georadius', 'position'),
  ...radiusCommands('georadiusbymember', 'member'),
];
