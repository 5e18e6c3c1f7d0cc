import { expect, test } from 'vitest';
import { mountingIn } from './fake-opfs';
import { POLICIES, Simulation } from './simulation';

const CUTS = Number(process.env.POWER_CUTS ?? 1200);
const SEED = Number(process.env.POWER_CUTS_SEED ?? 1);

test.for(POLICIES)(
  'no power cut or kill loses what %s has promised',
  { timeout: 120_000 + CUTS * 20 },
  async (policy) => {
    const total = { cuts: 0, kills: 0, duringRecovery: 0, fullSyncs: 0 };
    const isEnough = () => total.cuts - total.duringRecovery >= CUTS / POLICIES.length && total.fullSyncs > 0;
    for (let seed = SEED; !isEnough(); seed++) {
      // It throws at the first broken promise.
      const counts = await new Simulation(seed, policy).run();
      for (const name in total) total[name] += counts[name];
    }
    if (process.env.POWER_CUTS) console.log(policy, total);
  },
);

test.for([[['worker']], [['page']], [['worker', 'page']]])(
  'nor does one at any operation on OPFS, in %j',
  { timeout: 120_000 + CUTS * 40 },
  async ([places]) => {
    const total = { cuts: 0, kills: 0, duringRecovery: 0, fullSyncs: 0 };
    for (let seed = SEED; total.kills < CUTS / 2; seed++) {
      const policy = POLICIES[(seed - 1) % POLICIES.length];
      const counts = await new Simulation(seed, policy, mountingIn(places, seed)).run();
      for (const name in total) total[name] += counts[name];
    }
    if (process.env.POWER_CUTS) console.log(places, total);
  },
);

function withoutFileSyncs(names) {
  return (disk) => {
    const open = disk.open.bind(disk);
    disk.open = (path, access) =>
      names.test(path)
        ? { ...open(path, access), sync() {}, async syncInBackground() {} }
        : open(path, access);
    return disk;
  };
}

test.for([
  ['increments', withoutFileSyncs(/incr/)],
  ['bases', withoutFileSyncs(/base/)],
  ['folders', (disk) => Object.assign(disk, { syncFolder() {} })],
  ["OPFS's tables", (disk) => mountingIn(['worker'], 1)(withoutFileSyncs(/table/)(disk))],
])('the simulation fails on a disk that does not sync %s', async ([, tamper]) => {
  await expect(new Simulation(1, 'always', tamper).run()).rejects.toThrow(
    /cuts after .*(was promised|does not start)/,
  );
});
