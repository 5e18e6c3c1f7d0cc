import {
  between,
  command,
  counted,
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
} from '../harness';

const key = keyOf('zset');
/** Ranges of members are defined only among equal scores, so these keys get no others. */
/** It shares no key with `key`: over mixed scores, Redis's answer to a lex range depends on chance. */
const lexKey = keyOf('lex', 2, 'missing:1');
const source = oneOf(key, key, key, lexKey, keyOf('set', 2));
const score = mostly(
  float,
  '-0',
  'inf',
  '-inf',
  joined(between(1, 99999), '.', between(1, 1e9), 'e', between(-30, 30)),
);
const scoreBound = joined(maybe('('), mostly(oneOf(float, float, '-inf', '+inf'), edgeFloat, '1\0', '(1'));
const lexBound = mostly(oneOf(joined(oneOf('[', '('), member), '-', '+'), '', 'a', '+a', '-\0', '[', '(');
const limit = ['LIMIT', mostly(between(0, 3), integer), integer];
const end = mostly(oneOf('MIN', 'MAX'), 'LEFT');
const multiPop = [counted(key), end, maybe('COUNT', integer), mostly([], ['COUNT', 1])];
const timeout = mostly(oneOf(0, 0.01, 5), -1, 'x', '1e100');
const pattern = oneOf('*', '[a-d]', '?', '*1*', '');

const weighed: Part = (random) => {
  const count = 1 + random.below(4);
  const weights = ['WEIGHTS', many(mostly(between(-2, 3), score), count, count)];
  return [
    count,
    many(source, count, count),
    options(weights, ['AGGREGATE', oneOf('SUM', 'MIN', 'MAX', 'COUNT')]),
  ];
};

export default {
  settings: { 'zset-max-listpack-entries': [0, 4, 10, 128], 'zset-max-listpack-value': [3, 64, 100] },
  rules: [
    command('ZADD', key, many([score, member], 1, 7)).weight(9),
    command('ZADD', key, options('NX', 'XX', 'GT', 'LT', 'CH', 'INCR'), many([score, member], 1, 2)).weight(
      3,
    ),
    command('ZADD', key, oneOf('NX', 'XX', 'GT', 'LT'), maybe('CH'), maybe('INCR'), score, member).weight(3),
    command('ZADD', lexKey, many([0, member], 1, 7))
      .intact()
      .weight(3),
    command('SADD', keyOf('set', 2), many(member, 1, 6)),
    command('ZINCRBY', key, mostly(score, 'NX'), member).weight(2),
    command('ZREM', key, many(member)),
    command('ZCARD', key),
    command('ZSCORE', key, member),
    command('ZMSCORE', key, many(member)),
    command(oneOf('ZRANK', 'ZREVRANK'), key, member, maybe('WITHSCORE')).weight(2),
    command('ZRANGE', key, 0, -1, 'WITHSCORES').weight(2),
    command(
      oneOf('ZRANGE', 'ZREVRANGE'),
      key,
      integer,
      integer,
      options('REV', 'WITHSCORES'),
      mostly([], limit),
    ).weight(2),
    command('ZRANGE', key, scoreBound, scoreBound, 'BYSCORE', options('REV', 'WITHSCORES', limit)).weight(2),
    command(
      'ZRANGE',
      lexKey,
      lexBound,
      lexBound,
      'BYLEX',
      options('REV', limit),
      mostly([], 'WITHSCORES', 'BYSCORE', 'REV'),
    ).weight(2),
    command(
      oneOf('ZRANGEBYSCORE', 'ZREVRANGEBYSCORE'),
      key,
      scoreBound,
      scoreBound,
      options('WITHSCORES', limit),
      mostly([], 'REV'),
    ).weight(2),
    command(oneOf('ZRANGEBYLEX', 'ZREVRANGEBYLEX'), lexKey, lexBound, lexBound, maybe(limit)).weight(2),
    command('ZCOUNT', key, scoreBound, scoreBound),
    command('ZLEXCOUNT', lexKey, lexBound, lexBound),
    command(
      'ZRANGESTORE',
      key,
      key,
      oneOf([integer, integer], [scoreBound, scoreBound, 'BYSCORE', maybe(limit)]),
      maybe('REV'),
    ),
    command('ZRANGESTORE', key, lexKey, lexBound, lexBound, 'BYLEX', options('REV', limit)).weight(0.5),
    command('ZREMRANGEBYRANK', key, integer, integer),
    command('ZREMRANGEBYSCORE', key, scoreBound, scoreBound),
    command('ZREMRANGEBYLEX', lexKey, lexBound, lexBound),
    command(oneOf('ZPOPMIN', 'ZPOPMAX'), key, maybe(integer)),
    command('ZMPOP', multiPop),
    command('BZMPOP', timeout, multiPop).inTransaction(),
    command(oneOf('BZPOPMIN', 'BZPOPMAX'), many(key, 1, 3), timeout).inTransaction(),
    command(oneOf('ZUNION', 'ZINTER'), weighed, maybe('WITHSCORES')).weight(4),
    command(oneOf('ZUNIONSTORE', 'ZINTERSTORE'), key, weighed).weight(2),
    command('ZDIFF', counted(source), maybe('WITHSCORES'), mostly([], ['AGGREGATE', 'MIN'])),
    command('ZDIFFSTORE', key, counted(source)),
    command('ZINTERCARD', counted(source), maybe('LIMIT', integer)),
    command('ZRANDMEMBER', key, maybe(mostly(between(-6, 12), notInteger), maybe('WITHSCORES'))).compare(
      'shape',
    ),
    command('ZRANDMEMBER', key, 1000, maybe('WITHSCORES')).intact(),
    command('ZRANDMEMBER', 'nothing', edgeInteger, maybe('WITHSCORES')).weight(0.3),
    command('ZSCAN', key, 0, 'COUNT', 1000, maybe('MATCH', pattern)).compare('unorderedPairs').intact(),
    command('ZSCAN', key, oneOf(0, 'x'), options(['COUNT', integer], 'NOVALUES', 'MATCH')).compare(
      'succeeds',
    ),
    // A listpack gives a definite answer even where its scores differ.
    sequence((random) => {
      const members = draw(many([between(0, 3), oneOf(...'abcdefgh')], 4, 4), random);
      const bounds = many(oneOf(joined(oneOf('[', '('), oneOf(...'abcdefgh')), '-', '+'), 2, 2);
      return [
        command('CONFIG', 'SET', 'zset-max-listpack-entries', 10).intact(),
        command('ZADD', 'mixed', members).intact(),
        command(oneOf('ZRANGEBYLEX', 'ZREVRANGEBYLEX'), 'mixed', bounds, maybe(limit)),
        command(oneOf('ZLEXCOUNT', 'ZREMRANGEBYLEX'), 'mixed', bounds),
        command('DEL', 'mixed').intact(),
      ];
    }, 0.2),
  ],
} satisfies Generator;
