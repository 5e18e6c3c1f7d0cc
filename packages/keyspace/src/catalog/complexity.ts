// How the time of each command on keys grows, for COMMAND DOCS. Small packed values count as of constant size.

const COMMANDS_BY_COMPLEXITY = {
  'O(1)': `get getdel getex strlen set setex psetex setnx getset incr decr incrby decrby incrbyfloat increx getbit setbit
    hget hexists hstrlen hlen hsetnx hincrby hincrbyfloat himport|discard llen lmove rpoplpush blmove brpoplpush
    smove sismember scard zcard zscore geodist xlen xcfgset xidmprecord xgroup|create xgroup|createconsumer xgroup|setid
    arlen arcount arnext arseek type randomkey rename renamenx move ttl pttl expiretime pexpiretime
    expire pexpire expireat pexpireat persist object|encoding object|refcount object|idletime object|freq`,
  'O(N) for N arguments': `mget mset msetnx msetex bitfield bitfield_ro pfadd pfcount pfmerge hmget hset hmset hdel httl hpttl
    hexpiretime hpexpiretime hgetdel himport|set lpush lpushx rpush rpushx blpop brpop sadd srem smismember zmscore geopos
    geohash del unlink exists touch`,
  'O(N log N) for N arguments': 'himport|prepare',
  'O(N) for N fieldsets': 'himport|discardall',
  'O(N) for N bytes': 'digest delex getrange substr setrange append bitcount bitpos bitop pfdebug',
  'O(N*M) for strings of N and M bytes': 'lcs',
  'O(N) for N elements returned': `hgetall hkeys hvals hrandfield lpop rpop lmpop blmpop lmovem blmovem smembers spop
    srandmember xinfo|consumers xinfo|groups`,
  'O(N) for N elements passed over': 'lindex lrange lpos linsert lset lrem ltrim',
  'O(N) for a COUNT of N': 'scan hscan sscan zscan',
  'O(N) for N keys in the database': 'keys',
  'O(N) for a value of N elements': 'copy dump migrate arinfo',
  'O(N log N) at most, for a value of N elements': 'restore restore-asking sort sort_ro',
  'O(N) for N members in all the sets': 'sunion sunionstore sunioncard sdiff sdiffstore sdiffcard',
  'O(N*K) for K sets, the smallest of N members': 'sinter sinterstore sintercard zintercard',
  'O(N log N) for N members in all the sets': 'zunion zunionstore zinter zinterstore zdiff zdiffstore',
  'O(log N) for a value of N elements': 'zincrby zrank zrevrank zcount zlexcount xsetid arget',
  'O(M log N) for M arguments and a value of N elements': `hexpire hpexpire hexpireat hpexpireat hpersist hgetex hsetex
    zadd zrem bzpopmin bzpopmax geoadd xdel xdelex xack xackdel xnack xclaim arset armset arinsert ardel armget`,
  'O(log N + M) for M of N elements passed over': `zrange zrevrange zrangebyscore zrevrangebyscore zrangebylex
    zrevrangebylex xrange xrevrange xread xpending xinfo|stream arscan argrep arop ardelrange`,
  'O(M log N) for M of N elements passed over': `zrangestore zremrangebyrank zremrangebyscore zremrangebylex zpopmin zpopmax
    zmpop bzmpop zrandmember geosearch geosearchstore georadius georadius_ro georadiusbymember georadiusbymember_ro
    xreadgroup xautoclaim argetrange arlastitems`,
  'O(1), and O(N) for N entries trimmed': 'xadd xtrim',
  'O(N) for N pending entries': 'xgroup|delconsumer xgroup|destroy',
  'O(M) for M values, and O(N) for N elements when the size changes': 'arring',
};

export class Complexities {
  readonly byCommand = new Map(
    Object.entries(COMMANDS_BY_COMPLEXITY).flatMap(([complexity, names]) =>
      names.split(/\s+/).map((name) => [name, complexity]),
    ),
  );
}
