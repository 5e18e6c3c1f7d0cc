// Commands are separated by semicolons. Those before the last only prepare for it.

import type { Version } from '../../packages/keyspace/src/version';

const GROUP = 'XADD x 1-1 f v; XGROUP CREATE x g 0';
const PLACE = 'GEOADD z 13 38 a';

/** Calls, each with the first Redis to accept it. */
export const NEWER_CALLS: [since: Version, line: string][] = [
  ['7.0.0', 'LMPOP 1 l LEFT'],
  ['7.0.0', 'FUNCTION LIST'],
  ['7.0.0', 'CLIENT NO-EVICT on'],
  ['7.0.0', 'SET k v; EXPIRE k 100 NX'],
  ['7.0.0', 'SET k v; pexpireat k 9999999999999 gt'],
  ['7.0.0', 'SET k v; BITCOUNT k 0 1 BIT'],
  ['7.0.0', 'SET k v; BITPOS k 1 0 1 byte'],
  ['7.0.0', 'SET k v NX GET'],
  ['7.0.0', 'SET k v get EX 100 nx'],
  ['7.0.0', 'XADD x 5-* f v'],
  ['7.0.0', 'XADD x LIMIT 5 MAXLEN ~ 9 5-* f v'],
  ['7.0.0', `${GROUP}; XSETID x 2-2 ENTRIESADDED 5`],
  ['7.0.0', `${GROUP}; XGROUP SETID x g 0 ENTRIESREAD 0`],
  ['7.0.0', `${GROUP}; XGROUP CREATE x h 0 MKSTREAM ENTRIESREAD 0`],
  ['7.0.0', 'CONFIG GET maxmemory timeout'],
  ['7.0.0', 'CONFIG SET maxmemory 0 slowlog-max-len 5'],
  ['7.0.0', 'INFO server clients'],
  ['7.0.0', `${PLACE}; GEODIST z a a KM`],
  ['7.0.0', `${PLACE}; GEORADIUS z 13 38 5 Mi`],
  ['7.0.0', `${PLACE}; GEOSEARCH z ASC BYBOX 1 1 M FROMMEMBER a`],
  ['7.0.0', 'EVAL #!lua\nreturn(1) 0'],
  ['7.0.0', 'SCRIPT LOAD #!lua\nreturn(1)'],
  ['7.0.0', 'ACL SETUSER ann on %R~*'],
  ['7.0.0', 'ACL SETUSER ann (+get ~*)'],
  ['7.0.0', 'ACL SETUSER ann -config|set'],
  ['7.2.0', 'CLIENT SETINFO LIB-NAME a'],
  ['7.2.0', 'ZADD z 1 a; ZRANK z a WITHSCORE'],
  ['7.2.0', 'ZADD z 1 a; ZREVRANK z a withscore'],
  ['7.2.0', "EVAL return(redis.call('BLPOP','l',0)) 0"],
  ['7.2.0', "EVAL return(redis.call('WAIT',0,0)) 0"],
  ['7.4.0', "EVAL return(redis.call('XREAD','BLOCK',1,'STREAMS','x',0)) 0"],
  ['7.4.0', 'HSET h f v; HEXPIRE h 100 FIELDS 1 f'],
  ['7.4.0', 'HSET h f v; HSCAN h 0 COUNT 5 NOVALUES'],
  ['7.4.0', 'XREAD COUNT 1 STREAMS x y 0 +'],
  ['7.4.0', 'CLIENT KILL SKIPME yes MAXAGE 9999'],
  ['8.0.0', 'HGETDEL h FIELDS 1 f'],
  ['8.0.0', 'HSETEX h EX 100 FIELDS 2 FIELDS 1 EX 100'],
  ['8.2.0', 'BITOP DIFF d a b'],
  ['8.2.0', 'BITOP one d a b'],
  ['8.2.0', 'XADD x MAXLEN 5 KEEPREF * f v'],
  ['8.2.0', 'XTRIM x ACKED MAXLEN = 5'],
  ['8.2.0', 'XTRIM x MINID ~ 5 LIMIT 3 DELREF'],
  ['8.4.0', 'SET k v EX 100 IFEQ w'],
  ['8.4.0', 'HSET h f v; HEXPIRE h 100 FIELDS 1 f NX'],
  ['8.4.0', 'HSETEX h FIELDS 1 f v EX 100'],
  ['8.4.0', 'MSETEX 1 k v'],
  ['8.4.0', `${GROUP}; XREADGROUP GROUP g c COUNT 1 CLAIM 5 STREAMS x >`],
  ['8.4.0', `${GROUP}; XREADGROUP CLAIM 5 GROUP g c STREAMS x >`],
  ['8.6.0', 'XADD x IDMP p i * f v'],
  ['8.6.0', 'XADD x NOMKSTREAM IDMPAUTO p * f v'],
  ['8.8.0', 'INCREX k'],
  ['8.8.0', 'ZUNION 2 a b WEIGHTS 1 2 AGGREGATE COUNT'],
  ['8.8.0', 'ZINTERSTORE d 1 a AGGREGATE count WEIGHTS 1'],
  ['8.8.0', 'ARSET a 0 v'],
  ['8.10.0', 'LMOVEM l m LEFT RIGHT'],
  ['8.10.0', 'SUNIONCARD 1 s'],
  ['8.10.0', 'HIMPORT DISCARDALL'],
  ['8.10.0', 'XREAD COUNT 1 MAXCOUNT 2 STREAMS x 0'],
  ['8.10.0', `${GROUP}; XREADGROUP GROUP g c maxsize 9 STREAMS x >`],
];

/** Calls of Redis 6.2 whose keys and values are spelt like newer options. */
export const LOOK_ALIKES = [
  'SET k IFEQ',
  'SET IFNE IFEQ XX GET',
  'SET NX GET',
  'SET k NX GET',
  'SET k GET NX',
  'EXPIRE NX 100',
  'BITCOUNT BIT 0 1',
  'BITOP AND DIFF ONE ANDOR',
  'ZRANK WITHSCORE WITHSCORE',
  'ZUNION 2 AGGREGATE COUNT',
  'ZUNIONSTORE COUNT 2 AGGREGATE COUNT WEIGHTS 1 2 AGGREGATE MAX',
  'HSET NOVALUES f v; HSCAN NOVALUES 0 MATCH NOVALUES',
  'CLIENT KILL ADDR MAXAGE',
  'XADD KEEPREF * ACKED 5-*',
  'XADD 5-* MAXLEN ~ 5 1-1 IDMP DELREF',
  'XTRIM ACKED MAXLEN 5',
  'XREAD STREAMS STREAMS + 0 0',
  'XREAD STREAMS MAXCOUNT MAXSIZE 0 0',
  'XGROUP CREATE ENTRIESREAD ENTRIESREAD 0 MKSTREAM',
  'XGROUP CREATE CLAIM CLAIM 0 MKSTREAM; XREADGROUP COUNT 1 GROUP CLAIM CLAIM STREAMS CLAIM >',
  'GEOADD KM 13 38 M; GEODIST KM M M; GEORADIUSBYMEMBER KM M 5 km STORE MI',
  'GEOADD KM 13 38 M; GEOSEARCHSTORE FT KM FROMMEMBER M BYRADIUS 5 m',
  'EVAL return(1) 1 #!lua',
  'ACL SETUSER %ann >(secret +config|get',
];

/** How Redis says that it has no such command or option. */
export const LACKING =
  /^-ERR (unknown (sub)?command|wrong number of arguments for|syntax error\s*$|Invalid stream ID|unsupported unit)/i;

export const wordsOf = (line: string) => line.split('; ').map((command) => command.split(' '));
