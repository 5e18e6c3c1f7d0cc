import { badSubcommand, timeoutArgument } from '../../arguments';
import { type CommandSpec, Flag } from '../../catalog/command';
import { ADMIN_FLAGS } from '../../catalog/common';
import { failure } from '../../errors';
import { type Attempt, Scope, Stage } from '../../runtime/admission';
import type { Client } from '../../runtime/client';
import type { Core } from '../../runtime/core';
import type { Alarm } from '../../time/clock';

class Pause {
  private holdsReads = false;
  private alarm: Alarm | undefined = undefined;
  private readonly held = new Set<Client>();

  constructor(private readonly core: Core) {}

  /** A second pause can only lengthen or tighten the first. */
  begin(until: number, holdsReads: boolean): void {
    const { clock, admission } = this.core;
    const end = Math.max(until, this.alarm?.time ?? 0);
    clock.cancelAlarm(this.alarm);
    this.alarm = clock.setAlarm(end, () => this.end());
    this.holdsReads ||= holdsReads;
    this.core.demands.set(this, { areWritesPaused: true });
    admission.set(
      Stage.Paused,
      this.hold,
      this.holdsReads ? Scope.Everything : Flag.Write | Flag.MayReplicate,
    );
  }

  end(): void {
    this.core.clock.cancelAlarm(this.alarm);
    this.alarm = undefined;
    this.holdsReads = false;
    this.core.demands.set(this, {});
    this.core.admission.set(Stage.Paused, undefined);
    for (const client of this.held) client.resume();
    this.held.clear();
  }

  private readonly hold = ({ client }: Attempt): 'postpone' | undefined => {
    if (client.kind === 'replica') return;
    this.held.add(client);
    return 'postpone';
  };
}

export const pauseSubcommands: CommandSpec[] = [
  {
    name: 'pause',
    since: '3.0.0',
    arity: -3,
    flags: ADMIN_FLAGS,
    syntax: 'timeout [WRITE | ALL]',
    reply: 'ok',
    summary: "Holds back every client's commands, or only writes, for some milliseconds.",
    run(client, args) {
      const [, , timeout, mode] = args;
      if (args.length > 4) throw badSubcommand(args);
      if (mode !== undefined && !mode.is('write') && !mode.is('all'))
        throw failure('CLIENT PAUSE mode must be WRITE or ALL');
      const until = timeoutArgument(client, timeout, 'milliseconds');
      if (until > 0) client.core.use(Pause).begin(until, !mode?.is('write'));
      client.reply.ok();
    },
  },
  {
    name: 'unpause',
    since: '6.2.0',
    arity: 2,
    reply: 'ok',
    flags: ADMIN_FLAGS,
    summary: 'Ends a pause.',
    run({ core, reply }) {
      core.peek(Pause)?.end();
      reply.ok();
    },
  },
];
