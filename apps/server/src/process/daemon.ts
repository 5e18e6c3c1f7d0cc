import { type Core, type Feature, oneOf, setting, YES_OR_NO } from '@russet/keyspace/host';

const daemonize = setting({
  name: 'daemonize',
  type: YES_OR_NO,
  default: false,
  access: 'startup',
  summary: 'Whether `russet-server` goes to the background, and returns once the server listens.',
});

const supervised = setting({
  name: 'supervised',
  type: oneOf('no', 'auto', 'systemd', 'upstart'),
  default: 'no',
  access: 'startup',
  summary: 'Keeps `russet-server` in the foreground under that supervisor, in spite of `daemonize`.',
});

export const daemon: Feature = { group: 'server', settings: [daemonize, supervised] };

/** A supervisor is known by the variable that it sets. */
function isSupervised({ config }: Core): boolean {
  const { NOTIFY_SOCKET: systemd, UPSTART_JOB: upstart } = process.env;
  return { no: undefined, auto: systemd ?? upstart, systemd, upstart }[config.get(supervised)] !== undefined;
}

export function wantsBackground(core: Core): boolean {
  return core.config.get(daemonize) && !isSupervised(core);
}
