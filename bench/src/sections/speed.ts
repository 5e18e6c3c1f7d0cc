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

/** Of Russet, the peer and perhaps Valkey, on one load. */
type Contest = Measurement[];

function speedsOf(contests: Contest[]): Row {
  const against = (rival: number) =>
    times(geometricMean(contests.map((each) => each[rival].cpuMicroseconds / each[0].cpuMicroseconds)));
  return { Speed: against(1), ...(contests[0].length > 2 && { 'Against Valkey': against(2) }) };
}

function comparing(all: Load[], withMean = false): Section {
  return async ({ peer, valkey, runs, only }) => {
    const loads = all.filter(({ name }) => only.test(name));
    const results = await inTurn(runs, valkey ? [RUSSET, peer, valkey] : [RUSSET, peer], (program) =>
      Server.with(program, (server) => measureAll(server, loads)),
    );
    const contests = loads.map((_, i) => results.map((ofOne) => medians(ofOne.map((run) => run[i]))));
    const rows = contests.map((contest, i): Row => {
      const [ours, theirs] = contest;
      return {
        Load: loads[i].name,
        ...speedsOf([contest]),
        'CPU µs': ours.cpuMicroseconds,
        'Peer CPU µs': theirs.cpuMicroseconds,
        'Requests/s': ours.perSecond,
        'Peer requests/s': theirs.perSecond,
        'p99 ms': ours.p99Milliseconds,
        'Peer p99 ms': theirs.p99Milliseconds,
      };
    });
    return withMean && rows.length > 0 ? [...rows, { Load: 'Geometric mean', ...speedsOf(contests) }] : rows;
  };
}

export const pipelined = comparing(POINT_LOADS, true);
export const heavy = comparing([...HEAVY_LOADS, UNPIPELINED_GET]);
