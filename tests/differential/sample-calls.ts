// Calls whose replies the transcripts lack, or hold only in part. `$LAST` is the last bulk reply, `$PORT` the server's own.

import { server } from '../../scripts/reference/catalogs';

const LIBRARY = "#!lua name=lib\nredis.register_function('one', function() return 1 end)";
const lines = (text: string) => text.split(/[;\n]/).map((line) => line.trim().split(' '));

export const SAMPLE_CALLS: string[][] = [
  ...server.all
    .filter(({ name, group, parent }) => name === 'help' && group !== 'cluster' && parent?.name !== 'himport')
    .map(({ fullName }) => fullName.split('|')),
  ['function', 'load', LIBRARY],
  ...lines(`function list; function dump; function restore $LAST replace; script debug no
    set s 1; ttl s; pttl s; dump s; restore-asking copy 0 $LAST; randomkey; keys *; scan 0
    config set maxmemory-policy allkeys-lfu; object freq s; config get maxmemory; config resetstat
    hset h f 1; hgetall h; hkeys h; hvals h; hrandfield h; hrandfield h 1 withvalues; hscan h 0
    httl h fields 1 f; hpttl h fields 1 f
    sadd set a; smembers set; sinter set; sunion set; sdiff set; sscan set 0; srandmember set 1; spop set 1
    geoadd z 13 38 a; georadiusbymember_ro z a 1 km; zrandmember z; zscan z 0
    xadd x 1-1 f v; xcfgset x idmp-maxsize 5; xgroup create x g $; xgroup setid x g 0; xgroup createconsumer x g c
    xreadgroup group g c streams x >; xpending x g - + 9; xinfo consumers x g; xinfo stream x; xgroup delconsumer x g c
    vadd v values 2 3 4 a; vadd v values 2 1 0 b; vsetattr v a {}; vgetattr v a; vcard v; vdim v; vinfo v
    vismember v a; vemb v a; vemb v a raw; vlinks v a; vsim v ele a; vsim v ele a withattribs
    vrandmember v; vrandmember v 2; vrange v - +; vrem v b
    publish c m; spublish c m; pubsub channels; pubsub numsub c; pubsub shardchannels; pubsub shardnumsub c; pubsub numpat
    subscribe c; unsubscribe; ssubscribe c; sunsubscribe; punsubscribe
    client id; client info; client pause 0; client tracking on optin; client caching yes; client getredir
    client trackinginfo; client tracking off
    info; time; lolwut; command; command count; command info get; command docs get; command list
    command getkeys get k; command getkeysandflags get k
    memory stats; memory doctor; memory malloc-stats; memory purge; module list
    config set latency-monitor-threshold 1 slowlog-log-slower-than 0; debug sleep 0.01; slowlog get; slowlog len
    slowlog reset; latency latest; latency history command; latency graph command; latency doctor
    latency histogram; latency reset
    acl setuser ann on nopass +acl; acl getuser ann; acl list; acl users; acl whoami; acl cat; acl genpass
    acl dryrun ann get k; acl dryrun default get k; acl log; acl log reset; acl deluser ann
    save; lastsave; bgsave; bgrewriteaof; role; replicaof no one; slaveof no one; wait 0 0; waitaof 0 0 0
    migrate 127.0.0.1 $PORT missing 0 100; quit`),
];

/** The server that the tests compare with, 8.8 with no time series, lacks these. */
export const NEWEST_SAMPLE_CALLS =
  lines(`rpush from a b; lmovem from to left left; blmovem from to left left 0
  sunioncard 1 set; sdiffcard 1 set; ts.create series; ts.info series
  himport help; himport prepare u f; himport set imported u v; himport discard u; himport discardall`);

/** For the first primary of a cluster. */
export const CLUSTER_SAMPLE_CALLS =
  lines(`cluster help; cluster info; cluster slots; cluster shards; cluster nodes
  cluster links; cluster myshardid; cluster myid; cluster count-failure-reports $LAST; cluster replicas $LAST
  cluster slaves $LAST; cluster keyslot b; set b 1; cluster countkeysinslot 3300; cluster getkeysinslot 3300 1
  cluster delslots 0; cluster addslots 0; cluster delslotsrange 0 1; cluster addslotsrange 0 1
  cluster setslot 0 stable; cluster bumpepoch; cluster saveconfig; asking; readonly; readwrite`);

/** Their success needs a file of settings, a module or a script that hangs, ends the replies, or takes Redis seconds. */
export const WITHOUT_SAMPLE = [
  'acl|load',
  'acl|save',
  'config|rewrite',
  'function|kill',
  'script|kill',
  'module|load',
  'module|loadex',
  'module|unload',
  'monitor',
  'pfselftest',
  'shutdown',
];
