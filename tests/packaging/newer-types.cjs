// Every project gets this file. It uses Redis 8's newer types, with no module of Node's, and throws at a wrong reply.

/** Long enough for the SIMD kernels, where the runtime has them. */
const vector = (seed) => ['VALUES', 96, ...Array.from({ length: 96 }, (_, i) => Math.sin(seed * (i + 1)))];

const READS = [
  [['JSON.GET', 'doc', '$.tags[?(@ =~ "^é")]'], '["été"]'],
  [
    ['BF.MEXISTS', 'filter', 'a', 'b'],
    [1, 0],
  ],
  [['TDIGEST.MAX', 'digest'], '3'],
  [['TS.RANGE', 'series', '-', '+', 'AGGREGATION', 'sum', 100], [[0, '3.5']]],
  [['VSIM', 'vectors', ...vector(7), 'COUNT', 1], ['item 7']],
  [['ARGREP', 'array', '-', '+', 'RE', 'b+'], [1000]],
];

module.exports = (createEngine) => {
  const db = createEngine();
  db.call('JSON.SET', 'doc', '$', '{"tags":["été","hiver"]}');
  db.call('BF.ADD', 'filter', 'a');
  db.call('TDIGEST.CREATE', 'digest');
  db.call('TDIGEST.ADD', 'digest', 1, 3, 2);
  db.call('TS.ADD', 'series', 10, 1);
  db.call('TS.ADD', 'series', 20, 2.5);
  for (let i = 1; i < 20; i++) db.call('VADD', 'vectors', ...vector(i), `item ${i}`);
  db.call('ARMSET', 'array', 0, 'a', 1000, 'bb');
  for (const engine of [db, createEngine({ rdb: db.snapshot() })]) {
    for (const [command, expected] of READS) {
      const reply = JSON.stringify(engine.call(...command));
      if (reply !== JSON.stringify(expected)) throw new Error(`${command[0]} gave ${reply}`);
    }
    engine.close();
  }
};
