/**
 * One step for each row of the sweep: the command that is measured, then after `;` whatever puts the data back.
 * Keys are named after the fixtures in `data.ts`, which also explains the `{placeholders}`. Words after `#` only name fixtures.
 */
export const STEPS = `
APPEND string {value}; SET string {text}
DECR key:{index}
DECRBY key:{index} 7
DELEX string IFEQ {text}; SET string {text}
DIGEST string
GET string
GETDEL string; SET string {text}
GETEX string EX 3600
GETRANGE string 2 -3
GETSET string {text}
INCR key:{index}
INCRBY key:{index} 7
INCRBYFLOAT key:{index} {price}
INCREX key:{index} BYINT 7 EX 3600
LCS line line2
MGET key:{index} key:{otherIndex} string
MSET key:{index} {value} key:{otherIndex} {value} string {text}
MSETEX 2 key:{index} {value} string {text} EX 3600
MSETNX copy {text} copy2 {value}; DEL copy copy2
PSETEX string 3600000 {text}
SET string {text}
SET string {text} XX GET EX 3600
SET copy {text} NX PX 30000; DEL copy
SETEX string 3600 {text}
SETNX copy {text}; DEL copy
SETRANGE string {index} patch
STRLEN string
SUBSTR string 2 -3

BITCOUNT bits
BITCOUNT bits 5 -5 BIT
BITFIELD bits INCRBY u8 {index} 1 SET i16 {otherIndex} 300 GET u32 0
BITFIELD bits INCRBY i64 {index} 1
BITFIELD_RO bits GET u8 {index} GET i32 {otherIndex}
BITOP AND copy bits bits2
BITOP XOR copy bits bits2 string
BITOP NOT copy bits
BITPOS zeros 1
GETBIT bits {index}
SETBIT bits {index} {bit}

ARCOUNT array
ARDEL array {index}; ARSET array {index} {member}
ARDELRANGE array {index} {index}; ARSET array {index} {member}
ARGET array {index}
ARGET scattered {id}000000
ARGETRANGE array 0 {size}
ARGREP array - + MATCH :7
ARGREP array - + RE :[0-9]*7$ NOCASE
ARINFO array FULL
ARINSERT array {member}; ARSEEK array {index}
ARLASTITEMS array 10
ARLEN array
ARMGET array {index} {otherIndex} {size}
ARMSET array {index} {member} {otherIndex} {other}
ARNEXT array
AROP prices 0 {size} SUM
AROP array 0 {size} MATCH {member}
ARRING array {size} {member}
ARSCAN array 0 {size}
ARSCAN scattered 0 {size}000000
ARSEEK array {index}
ARSET array {index} {value}

PFADD sketch {member}
PFADD sparse {member}
PFCOUNT sketch
PFCOUNT sketch sketch2
PFCOUNT copy; DEL copy; PFADD copy {member} {other}
PFDEBUG ENCODING sketch
PFMERGE copy sketch sketch2

HDEL hash {member}; HSET hash {member} {value}
HEXISTS hash {member}
HEXPIRE hash 3600 FIELDS 1 {member}
HEXPIREAT hash 4000000000 FIELDS 1 {member}
HEXPIRETIME expiring FIELDS 1 {member}
HGET hash {member}
HGETALL hash
HGETDEL hash FIELDS 1 {member}; HSET hash {member} {value}
HGETEX hash EX 3600 FIELDS 1 {member}
HIMPORT DISCARD absent
HIMPORT DISCARDALL
HIMPORT PREPARE absent name email visits
HIMPORT PREPARE fieldset name email visits; HIMPORT SET copy fieldset {member} {value} {index}
HINCRBY counts {member} 7
HINCRBYFLOAT counts {member} {price}
HKEYS hash
HLEN hash
HMGET hash {member} {other} absent
HMSET hash {member} {value} {other} {value}
HPERSIST expiring FIELDS 1 {member}; HEXPIRE expiring 3600 FIELDS 1 {member}
HPEXPIRE hash 3600000 FIELDS 1 {member}
HPEXPIREAT hash 4000000000000 FIELDS 1 {member}
HPEXPIRETIME expiring FIELDS 1 {member}
HPTTL expiring FIELDS 1 {member}
HRANDFIELD hash
HRANDFIELD hash 5 WITHVALUES
HSCAN hash 0 COUNT 100
HSET hash {member} {value}
HSETEX hash EX 3600 FIELDS 1 {member} {value}
HSETNX hash absent {value}; HDEL hash absent
HSTRLEN hash {member}
HTTL expiring FIELDS 1 {member}
HVALS hash

BLMOVE list list2 LEFT RIGHT 0; RPOPLPUSH list2 list
BLMOVEM list list LEFT RIGHT 0 EXACTLY 4 OBO
BLMPOP 0 1 list LEFT COUNT 2; RPUSH list {member} {other}
BLPOP list 0; RPUSH list {member}
BRPOP list 0; LPUSH list {member}
BRPOPLPUSH list list 0
LINDEX list {index}
LINSERT list BEFORE {member} absent; LREM list 1 absent
LLEN list
LMOVE list list2 LEFT RIGHT; LMOVE list2 list LEFT RIGHT
LMOVEM list list2 LEFT RIGHT COUNT 4 BULK; LMOVEM list2 list LEFT RIGHT COUNT 4 BULK
LMPOP 1 list LEFT COUNT 2; RPUSH list {member} {other}
LPOP list; RPUSH list {member}
LPOP list 3; RPUSH list {member} {other} {member}
LPOS list {member}
LPUSH list {member}; RPOP list
LPUSHX list {member}; RPOP list
LRANGE list 0 -1
LREM list 0 {member}; RPUSH list {member}
LSET list {index} {other}
LTRIM list 1 -1; RPUSH list {member}
RPOP list; LPUSH list {member}
RPOPLPUSH list list
RPUSH list {member}; LPOP list
RPUSHX list {member}; LPOP list

SADD set absent; SREM set absent
SADD integers -1; SREM integers -1
SCARD set
SDIFF set set2
SDIFFCARD 2 set set2
SDIFFSTORE copy set set2
SINTER set set2
SINTER integers integers2
SINTERCARD 2 set set2
SINTERSTORE copy set set2
SISMEMBER set {member}
SISMEMBER integers {index}
SMEMBERS set
SMEMBERS integers
SMISMEMBER set {member} {other} absent
SMOVE set set2 member:0; SMOVE set2 set member:0
SPOP set; SADD set new:{new}
SPOP set 3; SADD set a:{new} b:{new} c:{new}
SRANDMEMBER set
SRANDMEMBER set 5
SREM set {member}; SADD set {member}
SSCAN set 0 COUNT 100
SUNION set set2
SUNIONCARD 2 set set2
SUNIONCARD 2 set set2 APPROX
SUNIONSTORE copy set set2
SUNIONSTORE copy integers integers2

BZMPOP 0 1 zset MIN; ZADD zset 0 member:0
BZPOPMAX zset 0; ZADD zset 9999 last
BZPOPMIN zset 0; ZADD zset 0 member:0
ZADD zset {otherScore} {member}
ZADD zset NX {score} absent; ZREM zset absent
ZCARD zset
ZCOUNT zset {score} +inf
ZDIFF 2 zset zset2 WITHSCORES
ZDIFFSTORE copy 2 zset zset2
ZINCRBY zset {price} {member}
ZINTER 2 zset zset2 WITHSCORES
ZINTERCARD 2 zset zset2
ZINTERSTORE copy 2 zset zset2
ZLEXCOUNT words [{member} +
ZMPOP 1 zset MIN; ZADD zset 0 member:0
ZMSCORE zset {member} {other} absent
ZPOPMAX zset; ZADD zset 9999 last
ZPOPMIN zset; ZADD zset 0 member:0
ZRANDMEMBER zset
ZRANDMEMBER zset 5 WITHSCORES
ZRANGE zset 0 -1
ZRANGE zset 0 -1 WITHSCORES
ZRANGE zset {score} +inf BYSCORE LIMIT 0 10
ZRANGEBYLEX words [{member} + LIMIT 0 10
ZRANGEBYSCORE zset {score} +inf WITHSCORES LIMIT 0 10
ZRANGESTORE copy zset 0 -1
ZRANK zset {member}
ZREM zset {member}; ZADD zset {score} {member}
ZREMRANGEBYLEX words [{member} [{member}; ZADD words 0 {member}
ZREMRANGEBYRANK zset {index} {index}; ZADD zset {score} {member}
ZREMRANGEBYSCORE zset {score} {score}; ZADD zset {score} {member}
ZREVRANGE zset 0 9 WITHSCORES
ZREVRANGEBYLEX words [{member} - LIMIT 0 10
ZREVRANGEBYSCORE zset {score} -inf LIMIT 0 10
ZREVRANK zset {member}
ZSCAN zset 0 COUNT 100
ZSCORE zset {member}
ZUNION 2 zset zset2 WITHSCORES
ZUNIONSTORE copy 2 zset zset2 WEIGHTS 1 2

GEOADD places {longitude} {latitude} {other}
GEODIST places {member} {other} km
GEOHASH places {member}
GEOPOS places {member}
GEORADIUS places {longitude} {latitude} 3 km WITHDIST ASC
GEORADIUSBYMEMBER places {member} 3 km
GEORADIUSBYMEMBER_RO places {member} 3 km COUNT 5
GEORADIUS_RO places {longitude} {latitude} 3 km WITHCOORD
GEOSEARCH places FROMLONLAT {longitude} {latitude} BYRADIUS 3 km ASC COUNT 10
GEOSEARCH places FROMMEMBER {member} BYBOX 6 6 km WITHDIST
GEOSEARCHSTORE copy places FROMMEMBER {member} BYRADIUS 3 km

XACK pending group {id}; XCLAIM pending group reader 0 {id} FORCE JUSTID
XACKDEL pending group IDS 1 {old}; XADD pending {new} kind click body {value}; XREADGROUP GROUP group reader STREAMS pending >
XADD stream MAXLEN {size} * kind click body {value}
XADD stream MAXLEN ~ {size} * kind click body {value}
XAUTOCLAIM pending group reader 0 {id} COUNT 10
XCFGSET stream IDMP-MAXSIZE 200
XCLAIM pending group reader{bit} 0 {id}
XDEL stream {old}; XADD stream {new} kind click body {value}
XDELEX stream IDS 1 {old}; XADD stream {new} kind click body {value}
XGROUP CREATE stream others $; XGROUP DESTROY stream others
XGROUP CREATECONSUMER pending group other; XGROUP DELCONSUMER pending group other
XGROUP DELCONSUMER pending group other; XCLAIM pending group other 0 {id} FORCE JUSTID
XGROUP DESTROY stream group; XGROUP CREATE stream group 0
XGROUP SETID stream group {id}
XIDMPRECORD stream producer {new} {id}
XINFO CONSUMERS pending group
XINFO GROUPS pending
XINFO STREAM pending
XINFO STREAM pending FULL
XLEN stream
XNACK pending group FAIL IDS 1 {id}; XCLAIM pending group reader 0 {id} JUSTID
XPENDING pending group
XPENDING pending group {id} + 10
XRANGE stream - +
XRANGE stream {id} + COUNT 1
XREAD COUNT 10 BLOCK 0 STREAMS stream {index}
XREADGROUP GROUP group reader COUNT 1 STREAMS stream >; XACK stream group {old}; XADD stream MAXLEN {size} {new} kind click body {value}
XREADGROUP GROUP group reader COUNT 10 STREAMS pending {index}
XREVRANGE stream + - COUNT 10
XSETID stream {new}
XTRIM stream MINID {old}; XADD stream {new} kind click body {value}

COPY string copy REPLACE
COPY hash copy REPLACE
COPY list copy REPLACE
COPY set copy REPLACE
COPY zset copy REPLACE
COPY pending copy REPLACE
DEL key:{index}; SET key:{index} {value}
DEL hash2; COPY hash hash2
DUMP string
DUMP hash
DUMP list
DUMP set
DUMP zset
DUMP pending
EXISTS key:{index}
EXPIRE key:{index} 3600
EXPIREAT key:{index} 4000000000
EXPIRETIME lease:{index}
KEYS key:*1
MOVE hash 1; SELECT 1; MOVE hash 0; SELECT 0
OBJECT ENCODING hash
OBJECT FREQ counted
OBJECT IDLETIME hash
OBJECT REFCOUNT hash
PERSIST lease:{index}; EXPIRE lease:{index} 3600
PEXPIRE key:{index} 3600000
PEXPIREAT key:{index} 4000000000000
PEXPIRETIME lease:{index}
PTTL lease:{index}
RANDOMKEY # key
RENAME hash copy; RENAME copy hash
RENAMENX string copy; RENAMENX copy string
RESTORE string 0 {dump} REPLACE
RESTORE hash 0 {dump} REPLACE
RESTORE list 0 {dump} REPLACE
RESTORE set 0 {dump} REPLACE
RESTORE zset 0 {dump} REPLACE
RESTORE pending 0 {dump} REPLACE
RESTORE-ASKING string 0 {dump} REPLACE
SCAN 0 MATCH key:* COUNT 100
SORT numbers
SORT numbers BY key:* GET key:* LIMIT 0 10
SORT set ALPHA STORE copy
SORT_RO list ALPHA DESC
TOUCH key:{index}
TTL lease:{index}
TYPE key:{index}
UNLINK key:{index}; SET key:{index} {value}
UNLINK zset2; COPY zset zset2
WAIT 0 0
WAITAOF 0 0 0
`
  .split('\n')
  .filter((line) => line !== '');

/** The first command, unless that only sets the connection up for the second. */
export function measuredIn(step: string): string {
  const [first, second = first] = step.split('; ');
  return first.startsWith('HIMPORT PREPARE') ? second : first;
}

/** MIGRATE waits for another server, and PFSELFTEST reads no key. */
export const UNMEASURED = ['MIGRATE', 'PFSELFTEST'];
