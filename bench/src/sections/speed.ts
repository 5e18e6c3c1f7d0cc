import { type Load, type Measurement, measure } from '../support/load';
import { HEAVY_LOADS, POINT_LOADS, UNPIPELINED_GET, warmUp } from '../support/loads';
import { geometricMean, inTurn, medians, type Row, type Section, times } from '../support/report';
import { RUSSET, Server } from '../support/server';

async function measureAll(server: Server, loads: Load[]): Promise<Measurement[]> {
  await warmUp(server);
  const measurements: Measurement[] = [];
  for (const load of loads) {
    await server.client.call('FLUSHALL');
    await load.prepare?.(server);
    measurements.push(await measure(server, load));
  }
  return measurements;
}

function comparing(all: Load[], withMean = false): Section {
  return async ({ peer, runs, only }) => {
    const loads = all.filter(({ name }) => only.test(name));
    const results = await inTurn(runs, [RUSSET, peer], (program) =>
      Server.with(program, (server) => measureAll(server, loads)),
    );
    const pairs = loads.map((_, i) => results.map((ofOne) => medians(ofOne.map((run) => run[i]))));
    const speeds = pairs.map(([ours, theirs]) => theirs.cpuMicroseconds / ours.cpuMicroseconds);
    const rows = pairs.map(
      ([ours, theirs], i): Row => ({
        Load: loads[i].name,
        Speed: times(speeds[i]),
        'CPU µs': ours.cpuMicroseconds,
        'Peer CPU µs': theirs.cpuMicroseconds,
        'Requests/s': ours.perSecond,
        'Peer requests/s': theirs.perSecond,
        'p99 ms': ours.p99Milliseconds,
        'Peer p99 ms': theirs.p99Milliseconds,
      }),
    );
    return withMean ? [...rows, { Load: 'Geometric mean', Speed: times(geometricMean(speeds)) }] : rows;
  };
}

export const pipelined = comparing(POINT_LOADS, true);
export const heavy = comparing([...HEAVY_LOADS, UNPIPELINED_GET]);
